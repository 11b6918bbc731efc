"""Laws of the operators, on small random knowledge bases with cycles."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.features.neighbourhood import Frontier
from ostend.learner.fits import Examples
from ostend.learner.search.simplification import simplify
from ostend.learner.yinyang import paper
from ostend.learner.yinyang.descriptions import Algebra, Width
from ostend.learner.yinyang.representatives import Representatives
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    HasValue,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
    is_alc,
    length,
)
from support.indexes import make_index

NAMES = list("abcdefgh")
individuals = st.sampled_from(NAMES)
roles = st.builds(Role, st.sampled_from("rs"), st.booleans())
concepts = st.recursive(
    st.sampled_from([TOP, BOTTOM, *map(Named, "ABCD"), HasValue(Role("r"), "a")]),
    lambda inner: st.one_of(
        st.builds(Not, inner),
        *(st.builds(kind, st.lists(inner, min_size=2, max_size=3).map(tuple)) for kind in (And, Or)),
        *(st.builds(kind, roles, inner) for kind in (Some, Only)),
        *(st.builds(kind, st.integers(0, 3), roles, inner) for kind in (AtLeast, AtMost)),
    ),
    max_leaves=8,
)
indexes = st.builds(
    lambda types, edges: make_index({"Thing": NAMES, **types}, edges, superclasses={"A": ["C"], "B": ["C"]}),
    st.fixed_dictionaries({name: st.sets(individuals, max_size=4) for name in "ABD"}),
    st.fixed_dictionaries({name: st.sets(st.tuples(individuals, individuals), max_size=14) for name in "rs"}),
)
labellings = st.lists(st.sampled_from([1, -1, 0]), min_size=len(NAMES), max_size=len(NAMES)).map(
    lambda signs: Examples(np.flatnonzero(np.array(signs) > 0), np.flatnonzero(np.array(signs) < 0))
)


def mistakes(index, concept, examples):
    held = extension(index, concept)
    return {*examples.positives[~held[examples.positives]], *examples.negatives[held[examples.negatives]]}


def bisimulation_classes(index):
    edges = [(name, *pair) for name, matrix in index.roles.items() for pair in zip(*matrix.nonzero(), strict=True)]
    kinds = [tuple(column) for column in index.types.toarray().T]
    for _ in NAMES:
        keys = [(kind, {(r, kinds[o]) for r, s, o in edges if s == own}) for own, kind in enumerate(kinds)]
        kinds = [keys.index(key) for key in keys]
    return np.array(kinds)


@pytest.mark.slow
@given(indexes, concepts, st.lists(st.integers(0, len(NAMES) - 1)))
def test_a_frontier_agrees_with_the_whole_index(index, concept, ids):
    ids = np.array(ids, dtype=np.int64)
    assert np.array_equal(Frontier(index, ids).holds(concept), extension(index, concept)[ids])


@settings(max_examples=40)
@given(indexes, st.integers(0, 3), st.integers(1, 4))
def test_a_description_covers_its_individual_and_an_lcs_its_inputs(index, depth, width):
    algebra = Algebra(index, (Width(width, width + 1),) * 3)
    representatives = Representatives(algebra, np.arange(index.size))
    descriptions = [representatives.describe(individual, depth) for individual in range(index.size)]
    for individual, description in enumerate(descriptions):
        held = extension(index, algebra.concept(description))
        assert held[individual]
        assert np.array_equal(held, representatives.covers(description))
        for weaker in (*algebra.dropped(description), *algebra.climbed(description)):
            assert representatives.covers(weaker)[held].all()
    for first, second in combinations(descriptions[:4], 2):
        joined = algebra.lcs(first, second)
        assert algebra.subsumes(joined, first) and algebra.subsumes(joined, second)
        either = representatives.covers(first) | representatives.covers(second)
        assert extension(index, algebra.concept(joined))[either].all()


@pytest.mark.slow
@settings(max_examples=200)
@given(indexes, concepts, labellings)
def test_simplification_makes_no_example_worse_and_no_definition_longer(index, concept, examples):
    simple = simplify(index, concept, examples, Clock())
    assert mistakes(index, simple, examples) <= mistakes(index, concept, examples)
    assert length(simple) <= length(concept)


@pytest.mark.slow
@settings(max_examples=200)
@given(indexes, labellings, st.none() | concepts)
def test_the_paper_method_errs_only_where_no_alc_concept_can_do_better(index, examples, start):
    fit = paper(index, examples, Clock(), start=start)
    kinds = bisimulation_classes(index)
    counts = [np.bincount(kinds[side], minlength=len(NAMES)) for side in (examples.positives, examples.negatives)]
    assert fit.errors == len(mistakes(index, fit.definition, examples)) == np.minimum(*counts).sum()
    assert is_alc(fit.definition)


def alone(index, examples, clock, **options):
    learner = ClassLearner(index, language="alc", method="yinyang")
    return learner.fit(examples, np.random.default_rng(0), clock, **options)


@pytest.mark.slow
@settings(max_examples=60)
@given(indexes, labellings, st.none() | concepts, st.booleans())
def test_yinyang_alone_counts_its_errors_and_keeps_to_alc(index, examples, start, exact):
    fit = alone(index, examples, Clock(), start=start, exact=exact)
    assert fit.errors == len(mistakes(index, fit.definition, examples))
    assert is_alc(fit.definition)


@pytest.mark.slow
@settings(max_examples=40)
@given(indexes, labellings, st.integers(1, 30))
def test_a_run_cut_short_gives_an_honest_fit_and_can_be_replayed(index, examples, last_step):
    fit = paper(index, examples, Clock(last_step=last_step))
    assert fit.errors == len(mistakes(index, fit.definition, examples))
    assert fit == paper(index, examples, Clock(last_step=last_step))
    assert alone(index, examples, Clock(last_step=last_step)) == alone(index, examples, Clock(last_step=last_step))
