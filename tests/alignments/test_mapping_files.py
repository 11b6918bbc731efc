import bz2
import json
import lzma

import pytest

from ostend.alignments import Comparison, read_alignment
from ostend.base.errors import InputError
from ostend.consensus.labels import CORRECT, UNSURE, WRONG, read_labels
from ostend.consensus.tables import read_votes
from support.runs import command

A, B = "http://a.example/o#", "http://b.example/o#"
SKOS = "http://www.w3.org/2004/02/skos/core#"


def sssom(path, rows, more=""):
    header = (
        f"#curie_map:\n#  a: {A}\n#  b: {B}\n#  x: http://x.example/\nsubject_id\tpredicate_id\tobject_id\t{more}\n"
    )
    path.write_text(header + "\n".join("\t".join(row.split()) for row in rows))
    return path


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("logmap.txt", f"{A}Paper|{B}Article|=|0.8|CLS\n{A}Chair|{B}Head|<|0.5|CLS"),
        ("logmap.tsv", f"{A}Paper\t{B}Article\t=\t0.8\tCLS\n{A}Chair\t{B}Head\t<\t0.5\tCLS"),
        (
            "a.tsv",
            f"SrcEntity\tTgtEntity\tScore\tRelation\n{A}Paper\t{B}Article\t0.8\t=\n{A}Chair\t{B}Head\t0.5\t<",
        ),
        (
            "aml.tsv",
            "#AgreementMakerLight Alignment File\nSource URI\tSource Label\tTarget URI\tTarget Label\tSimilarity\t"
            f"Relationship\n{A}Paper\tpaper\t{B}Article\tarticle\t0.8\t=\n{A}Chair\tchair\t{B}Head\thead\t0.5\t<",
        ),
        (
            "a.csv",
            f"Results\n\nfirst;second;relation;confidence\n{A}Paper;{B}Article;=;0,8\n{A}Chair;{B}Head;<;50%",
        ),
    ],
)
def test_plain_tables(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    assert [(c.source, c.target, c.comparison, c.confidence) for c in read_alignment(path).correspondences] == [
        (A + "Paper", B + "Article", Comparison.EQUIVALENT, 0.8),
        (A + "Chair", B + "Head", Comparison.NARROWER, 0.5),
    ]


@pytest.mark.parametrize(("suffix", "compress"), [(".bz2", bz2.compress), (".xz", lzma.compress)])
def test_skos_statements_keep_their_relation(tmp_path, suffix, compress):
    text = f"<{A}Paper> <{SKOS}closeMatch> <{B}Article> . <{A}Chair> <{SKOS}narrowMatch> <{B}Head> ."
    (path := tmp_path / f"links.ttl{suffix}").write_bytes(compress(text.encode()))
    assert [cell.comparison for cell in read_alignment(path).correspondences] == [
        Comparison.CLOSE,
        Comparison.BROADER,
    ]


def test_a_bare_ampersand_is_named_with_its_mend(tmp_path):
    (path := tmp_path / "a.rdf").write_text(f'<Alignment xmlns="urn:a">\n<Cell><entity1 resource="{A}R&D"/></Cell>')
    with pytest.raises(InputError, match=r"line 2 .*&amp;"):
        read_alignment(path)


def test_a_consensus_keeps_each_relation_and_counts_no_denial(tmp_path):
    rows = ["a:Paper skos:closeMatch b:Article", "a:Chair skos:noMatch b:Seat", "a:Review x:seeAlso b:Report"]
    files = [sssom(tmp_path / f"{name}.sssom.tsv", rows) for name in "xy"]
    result = json.loads(command("consensus", "merge", *files, "--out", tmp_path / "run", "--json").out)
    assert len(result["candidates"]) == 2
    written = read_alignment(tmp_path / "run/mappings.sssom.tsv").correspondences
    assert {(cell.source, cell.comparison, cell.predicate) for cell in written} == {
        (A + "Paper", Comparison.CLOSE, ""),
        (A + "Review", Comparison.OTHER, "http://x.example/seeAlso"),
    }


def test_a_reviewer_who_disagrees_or_doubts(tmp_path):
    rows = [f"a:{name} skos:exactMatch b:{name}" for name in ("Author", "Chair", "Paper")]
    table = read_votes([sssom(tmp_path / f"{name}.tsv", rows) for name in "xy"])
    marked = [f"{row} {agreement}" for row, agreement in zip(rows, ("1.0", "-1.0", "0.0"), strict=True)]
    labels = read_labels(table, sssom(tmp_path / "reviewed.tsv", marked, "reviewer_agreement"))
    assert labels.truth.tolist() == [CORRECT, WRONG, UNSURE]


def test_a_file_among_the_systems_is_never_skipped_in_silence(tmp_path):
    (systems := tmp_path / "systems").mkdir()
    for name in ("x.tsv", "y.tsv", "logmap.txt"):
        (systems / name).write_text(f"{A}Paper\t{B}Article\t=\t0.8")
    table = read_votes([tmp_path])
    assert table.matchers == ("x", "y")
    assert "logmap.txt casts no vote" in table.notes[0]
