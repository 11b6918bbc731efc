"""The learner's replaceable parts: proposers, one selector and a question strategy. See docs/extending.md."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np

from ..base import plugins
from ..base.errors import OstendError
from ..ontologies.index import Ids
from ..ontologies.model.concepts import Concept, is_alc, normal_form
from .fits import Fit, Method
from .problem import Candidate, Problem, Proposal, Proposer, QuestionStrategy, Selector
from .proposers import METHODS, PROPOSERS
from .questions.committee import at_random, by_committee
from .scoring.selector import by_score

__all__ = [
    "Candidate",
    "PartError",
    "Parts",
    "Problem",
    "Proposal",
    "Proposer",
    "QuestionStrategy",
    "Selector",
    "by_score",
]

_BUILT_IN = {
    "proposers": PROPOSERS,
    "selectors": {"score": by_score},
    "questions": {"committee": by_committee, "random": at_random},
}


class PartError(OstendError):
    """A part failed, or broke the rules of its interface."""


@dataclass(frozen=True, slots=True)
class Parts:
    """Each part is a function, or a name for `plugins.load`. With no `proposers`, the method's own are used."""

    proposers: tuple[str | Proposer, ...] = ()
    selector: str | Selector = "score"
    questions: str | QuestionStrategy = "committee"

    def __post_init__(self) -> None:
        for proposer in self._proposers("default"):
            _function("proposers", proposer)
        _function("selectors", self.selector)
        _function("questions", self.questions)

    def propose(self, problem: Problem, method: Method) -> None:
        """Runs the proposers in order, and enters what they yield."""
        for part in self._proposers(method):
            if problem.clock.tick():
                return
            with _running("proposers", part) as (proposer, name):
                for offer in proposer(problem):
                    proposal = offer if isinstance(offer, Proposal) else Proposal(offer, name)
                    if not isinstance(proposal.definition, get_args(Concept)):
                        raise TypeError(f"it proposed {proposal.definition!r}, which is no class expression")
                    if problem.language != "alc" or is_alc(proposal.definition):
                        problem.enter(normal_form(proposal.definition), proposal.operator, proposal.before)
                    if problem.clock.expired:
                        return

    def select(self, problem: Problem) -> Candidate:
        with _running("selectors", self.selector) as (selector, _):
            chosen = selector(problem, problem.ranking())
            if chosen not in problem.ranking():
                raise ValueError(f"it chose {chosen!r}, which is none of the candidates")
            return chosen

    def ask(self, problem: Problem, fit: Fit[Concept], askable: Ids, count: int) -> Ids:
        with _running("questions", self.questions) as (strategy, _):
            chosen = np.unique(np.fromiter(strategy(problem, fit, askable, count), np.int64))
            if len(chosen) > count or not np.isin(chosen, askable).all():
                raise ValueError(f"it must choose at most {count} of the askable individuals")
            return chosen

    def _proposers(self, method: Method) -> list[str | Proposer]:
        given = self.proposers or METHODS[method]
        return [each for part in given for each in (METHODS["default"] if part == "default" else (part,))]


def _function(group: str, part: Any) -> Any:
    return plugins.load(group, part, _BUILT_IN[group])


@contextmanager
def _running(group: str, part: Any) -> Iterator[tuple[Any, str]]:
    """Gives the function and its name, and turns a fault in a user's part into an error that names the part."""
    name = plugins.short_name(part)
    try:
        yield _function(group, part), name
    except Exception as error:
        if isinstance(part, str) and part in _BUILT_IN[group]:
            raise
        raise PartError(f"{name} failed: {type(error).__name__}: {error}") from error
