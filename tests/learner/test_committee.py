import numpy as np
import pytest

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.questions.teaching_set import opening
from ostend.ontologies.index.extensions import members
from ostend.ontologies.model.concepts import And, Named, Only, Or, Role, Some
from ostend.scenarios.generated import generate_index
from support.indexes import make_index
from support.lessons import examples_of

NOBODY = np.zeros(0, np.int64)


def ask(index, examples, unknown=NOBODY, count=5):
    learner, rng = ClassLearner(index), np.random.default_rng(0)
    return learner.questions(learner.fit(examples, rng, Clock()), examples, unknown, count, rng, Clock())


def two_rivals():
    both, neither = [f"p{number}" for number in range(40)], [f"n{number}" for number in range(40)]
    index = make_index({"A": [*both, "a"], "B": [*both, "b"], "Item": [*both, *neither, "a", "b"]})
    return index, examples_of(index, both[:5], neither[:5])


def test_the_individuals_that_tell_rivals_apart_are_asked():
    index, examples = two_rivals()
    assert {index.individuals[item] for item in ask(index, examples, count=2)} == {"a", "b"}


def test_nothing_is_asked_when_only_unknown_individuals_are_disputed():
    index, examples = two_rivals()
    assert not len(ask(index, examples, np.array([index.ids["a"], index.ids["b"]])))


def test_a_class_that_the_teacher_does_not_have_is_left_alone():
    index = generate_index(600, 0, "")
    shared, target = members(index, Named("A"))[:12], members(index, Named("T1"))
    examples = Examples(np.intersect1d(shared, target), np.setdiff1d(shared, target))
    unknown = np.union1d(members(index, Named("B"))[:8], members(index, Named("C"))[:8])
    asked = ask(index, examples, unknown, 10)
    assert len(asked)
    assert np.isin(asked, members(index, Named("A"))).all()


@pytest.mark.parametrize(
    "target",
    [
        And((Named("T1"), Some(Role("r1"), Named("T2")))),
        Or((Named("T4"), Some(Role("r1"), Some(Role("r4"), Named("T5"))))),
        And((Named("B"), Only(Role("r4"), Named("T1")))),
    ],
)
def test_questions_lead_to_the_class_and_then_stop(target):
    index, rng = generate_index(800, 2, ""), np.random.default_rng(0)
    learner, true = ClassLearner(index), members(index, target)
    examples, start = opening(index, true, np.arange(800), 10, rng), None
    for _ in range(20):
        fit = learner.fit(examples, rng, Clock(), start=start)
        asked = learner.questions(fit, examples, NOBODY, 5, rng, Clock())
        if not len(asked):
            break
        labelled = np.concatenate([examples.positives, examples.negatives, asked])
        assert len(asked) <= 5
        assert len(set(labelled)) == len(labelled)
        examples, start = Examples(np.intersect1d(labelled, true), np.setdiff1d(labelled, true)), fit.definition
    assert not len(asked)
    assert np.array_equal(learner.members(fit.definition), true)
