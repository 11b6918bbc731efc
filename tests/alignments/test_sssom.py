import csv
import subprocess
import sys
from pathlib import Path

import pytest

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.formats.reading import read_alignment
from ostend.alignments.formats.sssom import sssom_tsv
from ostend.base.errors import InputError

AWKWARD = Alignment(
    (
        Correspondence(
            "http://a#x(1),b", "http://purl.obolibrary.org/obo/GO_1", confidence=0.5, voters=("-A", "=B")
        ),
        Correspondence("http://a#Éditeur", "urn:x:1", Comparison.NARROWER, refuted=True, support=3),
        Correspondence("http://a/x", "http://owl/y", Comparison.BROADER, counterexamples=("@i", "+j")),
        Correspondence("http://a#a|b c", "http://b#y", Comparison.DISJOINT),
    )
)
LABELS = {"http://a/x": "=1+1", "http://owl/y": 'x\t@SUM(1)\n-2;"+3'}
CLEAN = (
    '#curie_map:\n#  a: "http://a#"\n#  b: "http://b#"\n'
    "subject_id\tpredicate_id\tobject_id\tconfidence\na:x\tskos:broadMatch\tb:y\t0.5\n"
)


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (path := tmp_path / "set.sssom.tsv").write_bytes(text.encode())
        return path

    return saved


def written(alignment):
    return sssom_tsv(alignment, justification="semapv:CompositeMatching", labels=LABELS)


def test_what_is_written_reads_back(saved):
    assert read_alignment(saved(written(AWKWARD))) == AWKWARD
    assert read_alignment(saved(written(Alignment(())))) == Alignment(())


@pytest.mark.slow
def test_sssom_validate_accepts_every_row(saved):
    command = [Path(sys.executable).with_name("sssom"), "validate", saved(written(AWKWARD))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert "not well-formed" not in done.stderr  # It drops such a row, and still exits with 0.


@pytest.mark.parametrize("separator", "\t,;")
def test_no_cell_is_a_formula(separator):
    hostile = Alignment((*AWKWARD.correspondences, Correspondence("=cmd|x", "http://b#y,=1;@2")))
    cells = [cell for row in csv.reader(written(hostile).splitlines(), delimiter=separator) for cell in row]
    assert [cell for cell in cells if cell.lstrip(' "').startswith(("=", "+", "-", "@"))] == []


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\t", ";").replace("0.5", "0,5"),
        CLEAN.replace("\t", ",").replace("0.5", "50%"),
        CLEAN.replace("subject_id", "Subject ID").replace("predicate_id", " PREDICATE_ID"),
        "Our mappings\n# to do: check: these\n" + CLEAN + "\t\t\t\n",
        CLEAN.replace('#  a: "http://a#"', '"#  a: ""http://a#"""\t\t\t'),
        CLEAN.replace("#curie", "# curie").replace("#  ", "#   "),
        "subject_id\tpredicate_id\tobject_id\tconfidence\n<http://a#x>\trdfs:subClassOf\thttp://b#y\t.5",
    ],
)
def test_files_as_people_save_them(saved, text):
    expected = Correspondence("http://a#x", "http://b#y", Comparison.NARROWER, 0.5)
    assert read_alignment(saved(text)).correspondences == (expected,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("b:y", "c:y"), "line 5: the prefix of 'c:y'"),
        (CLEAN.replace("0.5", "high"), "line 5: the confidence 'high'"),
        (CLEAN.replace("\t", ",").replace("0.5", "0,5"), "more cells than the header"),
        (CLEAN.replace("object_id", "other_id"), "no column object_id"),
        (CLEAN.replace("b:y", '"b:y'), "line"),
        (CLEAN.replace('"http://a#"', "!!python/object/apply:os.getcwd []"), "one IRI for each prefix"),
        (CLEAN.replace('"http://a#"', "[" * 2000), "not valid YAML"),
        ("a:x\tb:y\n", "neither Alignment XML nor SSSOM"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals_name_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_alignment(saved(text))


def test_the_real_files(data):
    found = {file.name.partition(".")[0]: read_alignment(file) for file in data.glob("formats/sssom/*.tsv")}
    sizes = {name: len(alignment.correspondences) for name, alignment in found.items()}
    assert sizes == {
        "basic": 91, "basic-meta-external": 91, "cob-to-external": 89, "literals": 0, "mondo-nando": 4,
        "trailing-tabs": 8,
    }  # fmt: skip
    assert "literal" in found["literals"].notes[0]
    assert found["basic-meta-external"].correspondences[0].source == "http://example.org/x/appendage"
