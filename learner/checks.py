"""Tests that anybody's part keeps the rules of its interface. Each raises PartError, which names the fault."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.sparse import csr_array

from ..ontologies.index import Index, value_columns
from ..ontologies.index.extensions import extension
from ..ontologies.model.concepts import And, Concept, Named, Not, Or, Role, Some
from ..ontologies.model.literals import INTEGER, Literal
from .classes import ClassLearner
from .clock import Clock
from .fits import Examples
from .parts import PartError, Parts, Proposer, QuestionStrategy, Selector

_SIZE = 120
_TARGETS = (And((Named("A"), Not(Named("B")))), Or((Named("C"), Some(Role("r"), Named("A")))))


def check_proposer(proposer: str | Proposer) -> None:
    _check(Parts(proposers=(proposer,)))


def check_selector(selector: str | Selector) -> None:
    _check(Parts(selector=selector))


def check_question_strategy(strategy: str | QuestionStrategy) -> None:
    _check(Parts(questions=strategy))


def _check(parts: Parts) -> None:
    """Parts holds each call to its interface. What is left to check is that the same seed gives the same result."""
    index = _small_world()
    if list(_outcomes(index, parts)) != list(_outcomes(index, parts)):
        raise PartError("the same examples and seed gave another result; take all randomness from problem.rng")


def _outcomes(index: Index, parts: Parts) -> Iterator[object]:
    """Fits and questions for two examples, for many, and for many with slips: afresh, and tuning an earlier fit."""
    for language, target in zip(("alc", "full"), _TARGETS, strict=True):
        learner, rng = ClassLearner(index, language=language, parts=parts), np.random.default_rng(0)
        for (count, slips), start in product(((1, 0), (15, 0), (30, 4)), (None, Named("B"))):
            examples = _examples(index, target, count, slips)
            fit = learner.fit(examples, rng, Clock(), start=start, exact=start is not None)
            yield fit, learner.questions(fit, examples, np.arange(_SIZE - 10, _SIZE), 3, rng, Clock()).tolist()


def _examples(index: Index, target: Concept, count: int, slips: int) -> Examples:
    held = extension(index, target)[: _SIZE - 10]
    members, others = np.flatnonzero(held)[:count], np.flatnonzero(~held)[:count]
    return Examples(np.union1d(members, others[:slips]), others[slips:])


def _small_world() -> Index:
    rng = np.random.default_rng(0)
    sizes = (Literal(str(size), INTEGER) for size in rng.integers(50, size=_SIZE))
    return Index(
        individuals=tuple(f"i{number:03}" for number in range(_SIZE)),
        named_count=_SIZE,
        classes=tuple("ABCD"),
        types=csr_array(rng.random((4, _SIZE)) < 0.4),
        roles={"r": csr_array((rng.random((_SIZE, _SIZE)) < 0.01).astype(np.float32))},
        columns={"size": value_columns(enumerate(sizes))},
    )
