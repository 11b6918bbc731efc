import numpy as np
import pytest

from ostend.learner.questions.teaching_set import opening
from ostend.ontologies.index.extensions import members
from ostend.ontologies.model.concepts import And, Named
from ostend.scenarios.generated import generate_index
from support.indexes import make_index


@pytest.mark.parametrize(
    ("inside", "outside", "count", "expected"),
    [(50, 50, 10, (5, 5)), (2, 50, 10, (2, 8)), (50, 0, 10, (10, 0)), (0, 4, 10, (0, 4)), (9, 9, 1, (1, 0))],
)
def test_the_count_is_filled_from_the_candidates(inside, outside, count, expected):
    index, candidates = generate_index(300, 0), np.arange(100 - inside, 100 + outside)
    examples = opening(index, np.arange(100), candidates, count, np.random.default_rng(0))
    assert (len(set(examples.positives)), len(set(examples.negatives))) == expected
    assert np.isin(examples.positives, candidates[:inside]).all()
    assert np.isin(examples.negatives, candidates[inside:]).all()


def test_members_vary():
    index = make_index({"A": ["a1", "a2", "a3", "a4"], "B": ["b"], "C": ["c"], "Other": ["x", "y", "z"]})
    for seed in range(5):
        examples = opening(index, np.arange(6), np.arange(9), 6, np.random.default_rng(seed))
        assert [index.individuals[member][0] for member in examples.positives] == ["a", "b", "c"]


def test_most_non_members_are_near_misses():
    index = generate_index(1000, 0, "")
    taught = members(index, And((Named("C"), Named("T1"))))
    examples = opening(index, taught, np.arange(1000), 24, np.random.default_rng(0))
    assert 8 <= np.isin(examples.negatives, members(index, Named("C"))).sum() < 12  # One in nine, by chance.
