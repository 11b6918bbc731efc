"""The searches that need no gradient, and the claim that a definition is shortest."""

from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.features.bitsets import unpack_bits
from ostend.learner.features.pool import Pool
from ostend.learner.fits import Examples
from ostend.learner.parts import Parts
from ostend.learner.search.complete import shortest
from ostend.learner.search.enumeration import shortest_fit
from ostend.learner.search.paths import Ball, layers
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import (
    BOTTOM,
    TOP,
    And,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
    conjunction,
    depth,
    length,
)
from ostend.ontologies.notation import manchester
from ostend.scenarios import hard_problems
from support.indexes import make_index

INPUTS = Path(__file__).parent / "no-gradient"
A, B = Named("A"), Named("B")
r, s = Role("r"), Role("s")


def fit(index, examples, *proposers, exact=False):
    return ClassLearner(index, parts=Parts(proposers)).fit(examples, np.random.default_rng(0), Clock(), exact=exact)


def read(name):
    kb = load(INPUTS / name / "kb.ttl")
    sides = ((INPUTS / name / file).read_text().split() for file in ("pos.txt", "neg.txt"))
    return kb, Examples(*(np.sort([kb.index.ids[iri] for iri in side]) for side in sides))


def small_graph(seed, size=9, edges=9):
    rng, names = np.random.default_rng(seed), [f"x{number:03}" for number in range(size)]
    types = {name: rng.choice(names, size // 2).tolist() for name in "AB"}
    pairs = {role: rng.choice(names, (edges, 2)).tolist() for role in "rs"}
    return make_index(types, {**pairs, "t": [(name, name) for name in names]} if size > 9 else pairs)


def test_a_chain_of_four_is_found_and_proved_shortest():
    kb, examples = read("chain4")
    found = fit(kb.index, examples).definition
    assert manchester(found, kb.vocabulary) == "r some (r some (r some (r some A)))"
    assert shortest(Pool(kb.index, "alc"), examples, found, Clock()) == found


def test_all_fourteen_classes_are_found():
    kb, examples = read("wide14")
    assert fit(kb.index, examples).definition == conjunction(map(Named, kb.index.classes))


def test_a_whole_truth_table_of_parity_is_fitted():
    kb, examples = read("parity3")
    assert fit(kb.index, examples).errors == 0


@pytest.mark.parametrize(("width", "noise"), [(3, 0), (3, 0.05), (4, 0)])
def test_parity_is_found_among_other_classes(width, noise):
    problem = hard_problems.parity(width, seed=0)
    assert problem.f1(fit(problem.index, problem.examples(200, 0, noise), "complete").definition) == 1


@pytest.mark.parametrize("seed", [0, 1])
@pytest.mark.parametrize(("make", "size"), [(hard_problems.path, 8), (hard_problems.wide_filler, 12)])
def test_the_default_learner_needs_no_gradient(make, size, seed):
    problem = make(size, seed)
    assert fit(problem.index, problem.examples(200, seed)).definition == problem.target


def test_thirty_classes_are_found_among_forty():
    problem = hard_problems.wide(30, seed=0, size=200)
    assert fit(problem.index, problem.examples(200, 0)).definition == problem.target


def test_one_is_told_from_one_at_depth_twelve_and_no_sooner():
    problem = hard_problems.twins(12, seed=0)
    examples = problem.examples(2, 0)
    found = fit(problem.index, examples, exact=True)
    assert (found.errors, depth(found.definition)) == (0, 12)
    assert shortest(Pool(problem.index, "alc"), examples, found.definition, Clock()) == found.definition


@pytest.mark.parametrize(
    "target", [Some(r, Only(s, Some(s, Only(r, A)))), Some(r, Some(s.inverted(), Some(s.inverted(), Some(r, A))))]
)
def test_a_path_may_mix_quantifiers_or_directions(target):
    index = small_graph(0, size=400, edges=700)
    held = extension(index, target)[:200]
    found = fit(index, Examples(np.flatnonzero(held), np.flatnonzero(~held)), "complete")
    assert np.array_equal(extension(index, found.definition), extension(index, target))


@pytest.mark.parametrize(("most_edges", "most_words"), [(10_000, 100_000), (10_000, 4000), (200, 100_000)])
def test_the_paths_say_of_the_examples_what_the_index_says(most_edges, most_words):
    index, examples = small_graph(1, size=100, edges=120), np.arange(0, 100, 10)
    found = list(layers(Ball(index, examples, [r, s.inverted()], most_edges, 30), most_words, negations=True))
    assert len(found) > 3
    for layer in found:
        for row in range(0, len(layer), len(layer) // 20 + 1):
            held = extension(index, layer.concept(row))[examples]
            assert np.array_equal(unpack_bits(layer.words[row], len(examples)), held)


@cache
def all_of_length(count):
    if count <= 2:
        return [TOP, BOTTOM, A, B] if count == 1 else [Not(A), Not(B)]
    restrictions = [
        kind(role, filler) for kind in (Some, Only) for role in (r, s) for filler in all_of_length(count - 2)
    ]
    return restrictions + [
        kind(pair)
        for kind in (And, Or)
        for left in range(1, (count + 1) // 2)
        for pair in product(all_of_length(left), all_of_length(count - 1 - left))
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_shortest_fit_is_as_short_as_brute_force_finds(seed):
    index, individuals, least = small_graph(seed), np.arange(6), {}
    for count in range(1, 7):
        for concept in all_of_length(count):
            least.setdefault(tuple(extension(index, concept)[individuals]), count)
    for labels in map(np.array, product((False, True), repeat=6)):
        found, bound = shortest_fit(index, individuals, labels, 6, 1 << 20, Clock())
        assert bound == least.get(tuple(labels), 7)
        assert (found is None) == (bound == 7)
        if found:
            assert length(found) == bound
            assert np.array_equal(extension(index, found)[individuals], labels)
        # With too little work it may prove less, but never more.
        assert shortest_fit(index, individuals, labels, 6, 1500, Clock())[1] <= bound


def test_a_definition_that_is_not_shortest_gives_way():
    index = make_index({"A": ["a"], "B": ["a", "b"], "C": ["c"]}, {"r": [("p", "a"), ("n", "b"), ("n", "c")]})
    examples = Examples(np.array([index.ids["p"]]), np.array([index.ids["n"]]))
    found = shortest(Pool(index, "alc"), examples, Some(r, And((A, B))), Clock())
    assert length(found) == 3


def test_nothing_is_claimed_beyond_the_bound_or_the_time():
    problem = hard_problems.wide(30, seed=0, size=200)
    assert shortest(Pool(problem.index, "alc"), problem.examples(200, 0), problem.target, Clock()) is None
    problem = hard_problems.wide(3, seed=0, size=200)
    pool, examples = Pool(problem.index, "alc"), problem.examples(200, 0)
    assert shortest(pool, examples, problem.target, Clock()) == problem.target
    assert shortest(pool, examples, problem.target, Clock(last_step=1)) is None
