import numpy as np
import pytest

from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.search.simplification import simplify
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import TOP, And, AtLeast, Named, Not, Only, Or, Role, Some
from support.indexes import make_index

A, B, C, D = map(Named, "ABCD")
r = Role("r")


@pytest.fixture(scope="module")
def index():
    rng = np.random.default_rng(0)
    names = [f"x{n:03}" for n in range(300)]
    types = {name: rng.choice(names, 120, replace=False).tolist() for name in "ABCD"}
    types |= {"Left": names[:40], "Right": names[40:80], "Thing": names}
    edges = {"r": rng.choice(names, (600, 2)).tolist()}
    return make_index(types, edges, superclasses={"Left": ["Side"], "Right": ["Side"]})


def examples_of(index, concept):
    held = extension(index, concept)
    return Examples(np.flatnonzero(held), np.flatnonzero(~held))


@pytest.mark.parametrize(
    ("long", "short"),
    [
        (And((A, B, Named("Thing"))), And((A, B))),
        (Or((A, B, And((A, C)))), Or((A, B))),
        (Some(r, And((A, Or((B, Not(B)))))), Some(r, A)),
        (Some(r, Or((Named("Left"), Named("Right")))), Some(r, Named("Side"))),
        (Or((Some(r, A), Some(r, B))), Some(r, Or((A, B)))),
        (And((Only(r, A), Only(r, B))), Only(r, And((A, B)))),
        (Or((And((A, B)), And((A, C)))), And((A, Or((B, C))))),
        (And((Or((A, B)), Or((A, C)))), Or((A, And((B, C))))),
        (And((A, B, C)), And((A, B))),
        (Some(r, Named("Left")), Some(r, Named("Side"))),
        (AtLeast(2, r, A), Some(r, A)),
        (Not(And((Not(A), Not(B)))), Or((A, B))),
    ],
)
def test_a_definition_is_shortened_or_lifted_to_what_the_examples_need(index, long, short):
    assert simplify(index, long, examples_of(index, short), Clock()) == short


@pytest.mark.parametrize("concept", [And((A, Some(r, And((B, Not(C)))))), AtLeast(2, r, A), Only(r, A)])
def test_a_definition_whose_parts_are_all_needed_is_kept(index, concept):
    assert simplify(index, concept, examples_of(index, concept), Clock()) == concept


def test_the_class_with_the_same_extension_beats_one_that_merely_fits():
    index = make_index({"Mother": ["a"], "Parent": ["a", "b"], "Child": ["c"]}, {"r": [("a", "c"), ("b", "c")]})
    examples = Examples(np.array([0]), np.array([2]))
    assert simplify(index, Some(r, TOP), examples, Clock()) == Named("Parent")


def test_an_expired_clock_leaves_the_definition_as_it_is(index):
    long = And((A, B, Named("Thing")))
    assert simplify(index, long, examples_of(index, long), Clock(last_step=1)) == long
