import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.learner.clock import Clock
from ostend.learner.features.bitsets import pack_bits, transpose, unpack_bits
from ostend.learner.features.holes import holes
from ostend.learner.features.pool import Pool
from ostend.learner.problem import Problem
from ostend.learner.scoring.score import cost
from ostend.learner.search.edits import Editor
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import And, AtLeast, AtMost, Named, Not, Only, Or, Role, Some, is_alc
from ostend.scenarios.generated import generate_index
from support.lessons import labelled_by


@given(st.integers(1, 900), st.integers(1, 700))
def test_packed_transposition_is_transposition(height, width):
    bits = np.random.default_rng(height).integers(2, size=(height, width), dtype=np.bool_)
    assert np.array_equal(unpack_bits(transpose(pack_bits(bits), width), height), bits.T)


def built(language):
    pool = Pool(generate_index(150, 3, ""), language)
    assert pool.ready(Clock())
    return pool


@pytest.mark.parametrize("language", ["full", "alc"])
def test_each_literal_has_its_concepts_members_and_cost(language):
    pool = built(language)
    features = pool.features(np.arange(150))
    alc = set(pool.alc_literals(open_world=False).tolist())
    for row in range(0, len(features), 7):
        concept = features.concept(row)
        assert np.array_equal(unpack_bits(features.words[row], 150), extension(pool.index, concept))
        assert features.costs[row] == cost(concept)
        assert is_alc(concept) == (row in alc)
    assert (len(alc) == len(features)) == (language == "alc")


def test_each_edit_has_the_members_that_were_worked_out_in_bulk():
    pool, t1, t2 = built("full"), Named("T1"), Named("T2")
    inner = Or((Not(t1), AtLeast(2, Role("r4"), t2)))
    concept = Or((And((t1, Only(Role("r1"), inner))), AtMost(1, Role("r3"), Some(Role("r6", inverse=True), t2))))
    problem = Problem(pool, labelled_by(pool.index, t1, 100), np.random.default_rng(0), Clock())
    editor, checked = Editor(pool, problem.frontier, problem.scoring), 0

    def some_rows(_, costs):
        return np.arange(0, len(costs), 1 + len(costs) // 12)

    for hole in holes(concept, problem.frontier):
        for edits in (*editor.edits(hole, 0, some_rows), *editor.requantified(hole, 0, some_rows)):
            for row in range(len(edits)):
                assert np.array_equal(
                    unpack_bits(edits.words[row], 100), extension(pool.index, edits.concept(row))[:100]
                )
                checked += 1
    assert checked > 100
