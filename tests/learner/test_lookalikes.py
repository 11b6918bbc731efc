import pytest

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.ontologies.model.iris import XSD
from ostend.ontologies.model.literals import INTEGER, Literal
from support.indexes import make_index
from support.lessons import NEGATIVES, POSITIVES, examples_of


def groups(index, examples, language="full"):
    return [
        tuple([index.individuals[item] for item in side] for side in (group.positives, group.negatives))
        for group in ClassLearner(index, language=language).lookalikes(examples, Clock())
    ]


def test_a_negative_that_differs_only_by_name_is_reported():
    names = [(name, Literal(name)) for name in POSITIVES + NEGATIVES]
    index = make_index({"Item": POSITIVES + NEGATIVES, "A": [*POSITIVES, "n1"]}, values={"name": names})
    assert groups(index, examples_of(index)) == [(POSITIVES, ["n1"])]


@pytest.mark.parametrize(
    "facts",
    [
        {"edges": {"r": [("p", "x"), ("p", "y"), ("n", "z")]}},
        {"edges": {"r": [("x", "p")]}},
        {"values": {"d": [("p", Literal("1", INTEGER)), ("n", Literal("2", INTEGER))]}},
        {"values": {"d": [("p", Literal("a")), ("p", Literal("b")), ("n", Literal("c"))]}},
        {"values": {"d": [(x, Literal(v, INTEGER)) for x, own in (("p", "159"), ("n", "169")) for v in own]}},
        {"values": {"d": [("p", Literal("09:00:00", XSD + "time")), ("n", Literal("21:00:00", XSD + "time"))]}},
    ],
    ids=["count", "inverse", "value", "count of values", "middle value", "time of day"],
)
def test_what_alc_cannot_see_the_full_language_can(facts):
    index = make_index({"A": ["p", "n"]}, **facts)
    examples = examples_of(index, ["p"], ["n"])
    assert groups(index, examples, "alc") == [(["p"], ["n"])]
    assert groups(index, examples) == []


def test_a_difference_far_away_counts_and_the_length_of_a_cycle_does_not():
    chains = [(f"{side}{step}", f"{side}{step + 1}") for side in "pn" for step in range(12)]
    index = make_index({"End": ["p12"]}, {"r": chains})
    assert groups(index, examples_of(index, ["p0"], ["n0"])) == []
    cycles = [
        (f"{side}{step}", f"{side}{(step + 1) % size}")
        for side, size in (("p", 3), ("n", 4))
        for step in range(size)
    ]
    index = make_index({}, {"r": cycles})
    assert groups(index, examples_of(index, ["p0"], ["n0"])) == [(["p0"], ["n0"])]
