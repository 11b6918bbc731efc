import numpy as np

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.model.concepts import And, Named, Or, Role, Some
from ostend.scenarios.generated import generate_index

INDEX = generate_index(1500, 4, "")
COIN = np.random.default_rng(0).random(1500) < 0.5


def both(labels):
    learner, examples = ClassLearner(INDEX), Examples(np.flatnonzero(labels), np.flatnonzero(~labels))
    return learner.narrower(examples, Clock()), learner.broader(examples, Clock())


def test_a_class_is_bracketed():
    surely, at_most = And((Named("T1"), Named("A"))), Named("A")
    assert both(extension(INDEX, surely) | extension(INDEX, at_most) & COIN) == (surely, at_most)


def test_bounds_may_be_unions_and_restrictions():
    surely = Or((Named("T4"), Some(Role("r1"), Named("T3"))))
    assert both(extension(INDEX, surely) | COIN)[0] == surely
    assert both(extension(INDEX, surely) & COIN)[1] == surely


def test_chance_gives_no_bound():
    assert both(COIN) == (None, None)
