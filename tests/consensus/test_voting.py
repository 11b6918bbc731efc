import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.entities import MINTED_EXPRESSION
from ostend.alignments.formats.reading import read_alignment
from ostend.alignments.formats.sssom import sssom_tsv
from ostend.alignments.orientation import conformed
from ostend.alignments.scoring import score
from ostend.base.errors import InputError
from ostend.consensus import merge, read_labels, read_votes
from ostend.consensus.votes import best_rival
from support.matchers import LEFT, RIGHT, short, write_pairs, write_task


def files(folder, **outputs):
    return [write_pairs(folder / f"{name}.rdf", pairs.split()) for name, pairs in outputs.items()]


def accepted(table, **options):
    return {source + target for source, target in short(merge(table, **options).alignment().correspondences)}


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(1, 5)), min_size=1, max_size=15))
def test_best_rival_agrees_with_a_plain_search(rows):
    plain = [
        max((strength for n, (other, strength) in enumerate(rows) if other == group and n != at), default=0)
        for at, (group, _) in enumerate(rows)
    ]
    assert best_rival(*np.array(rows).T).tolist() == plain


def test_two_votes_suffice_unless_a_rival_has_more(tmp_path):
    table = read_votes(files(tmp_path, A="ax ay bz dv dw", B="ax ay bz dv dw", C="ax dv dw cu", D="dv dw", E="dv"))
    assert accepted(table) == {"ax", "bz", "dv", "dw"}
    assert accepted(table, votes=2) == {"ax", "ay", "bz", "dv", "dw"}
    assert accepted(table, votes="majority") == {"ax", "dv", "dw"}
    with pytest.raises(InputError, match="from 1 to 5"):
        merge(table, votes=6)


def test_a_pair_is_one_candidate_whatever_its_relations(tmp_path):
    one = write_pairs(tmp_path / "A.rdf", [("a", "x", Comparison.NARROWER), ("b", "y", Comparison.BROADER)])
    two = write_pairs(
        tmp_path / "B.rdf", [("a", "x"), ("b", "y", Comparison.BROADER), ("c", "z", Comparison.DISJOINT)]
    )
    cells = merge(read_votes([one, two])).alignment().correspondences
    assert [(cell.comparison, cell.voters) for cell in cells] == [("=", ("A", "B")), (">", ("A", "B"))]


def test_estimates_rank_the_matchers_as_the_reference_does(table, reference):
    estimated = [estimate.precision for estimate in merge(table).estimates()]
    true = [reference.score(cast).precision for cast in table.votes.cast.T]
    assert np.argmin(estimated) == np.argmin(true)
    assert np.corrcoef(estimated, true)[0, 1] > 0.9


def test_format_order_and_a_swap_change_nothing(table, tmp_path):
    first, second, *rest = table.tasks[0].files
    as_sssom = tmp_path / f"{first.stem}.sssom.tsv"
    as_sssom.write_text(sssom_tsv(read_alignment(first), justification="semapv:LexicalMatching"))
    pairs = [pair[::-1] for pair in short(read_alignment(second).correspondences)]
    mixed = read_votes([write_pairs(tmp_path / second.name, pairs, RIGHT, LEFT), *rest, as_sssom])
    assert merge(mixed).alignment() == merge(table).alignment()
    assert "turned round" in mixed.notes[0]


def test_an_empty_alignment_is_no_matcher(tmp_path):
    table = read_votes(files(tmp_path, A="ax by", B="ax by", C="ax", Empty=""))
    assert accepted(table, votes="majority") == {"ax", "by"}
    assert "Empty proposes no mapping" in table.notes[0]


@pytest.mark.parametrize(
    ("outputs", "cause"),
    [({"A": "ax"}, "only A is given"), ({"A": "ax", "B": ""}, "no mapping comes from B"),
     ({"AML": "ax", "aml": "ax"}, "both name the matcher")],
)  # fmt: skip
def test_too_few_matchers(tmp_path, outputs, cause):
    with pytest.raises(InputError, match=cause):
        read_votes(files(tmp_path, **outputs))


def test_folders_pool_on_common_matchers_in_any_letter_case(tmp_path):
    one = write_task(tmp_path / "one", 20)
    two = write_task(tmp_path / "two", 30, skills={"ALPHA": (1, 0), "beta": (1, 0), "Other": (1, 0)})
    table = read_votes([one, two])
    assert table.matchers == ("Alpha", "Beta")
    assert table.notes == ("left out, as not every task has them: Delta, Gamma, Other",)
    assert read_labels(table).expected == 50
    assert len(merge(table).alignment("two").correspondences) == 30


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "candidates", "agreement", "majority", "three", "unlabelled"),
    [
        ("anatomy", 3571, 0.6135, 0.8572, 0.9199, 0.925),
        ("fma-nci-whole", 11761, 0.4590, 0.8565, 0.8255, 0.84),
        ("fma-snomed-whole", 20616, 0.3302, 0.3415, 0.7203, 0.715),
        ("conference", 429, 0.6183, 0.6205, 0.6589, 0.69),
    ],
)
def test_the_oaei_tasks(data, name, candidates, agreement, majority, three, unlabelled):
    folders = sorted(data.glob(f"matcher-votes/{name}*"))
    table = read_votes(folders)
    reference, consensus = read_labels(table), merge(table)
    assert (len(table.candidates), round(table.votes.mean_agreement(), 4)) == (candidates, agreement)
    assert round(reference.score(merge(table, votes="majority").accepted).f1, 4) == majority
    assert round(reference.score(merge(table, votes=3).accepted).f1, 4) == three
    assert reference.score(consensus.accepted).f1 >= unlabelled
    if len(folders) == 1:
        whole = conformed(read_alignment(folders[0] / "reference.rdf"), consensus.alignment(), name)
        assert score(consensus.alignment(), whole) == reference.score(consensus.accepted)


def test_an_expression_casts_no_vote_under_its_sssom_name(tmp_path):
    targets = (RIGHT + "b0", MINTED_EXPRESSION + "01", MINTED_EXPRESSION + "02")
    cells = tuple(Correspondence(f"{LEFT}a{n}", target) for n, target in enumerate(targets))
    aligned = tmp_path / "aligned.sssom.tsv"
    aligned.write_text(sssom_tsv(Alignment(cells), justification="semapv:LexicalMatching"))
    table = read_votes([aligned, write_pairs(tmp_path / "other.rdf", [("a0", "b0")])])
    assert short(table.candidates) == {("a0", "b0")}
    assert table.notes == (f"{aligned}: complex, denied or unsure mappings cast no vote (2 of them)",)
