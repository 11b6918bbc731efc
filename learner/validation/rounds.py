"""The state of a lesson: the present definition, how it is refitted, and the record of each round."""

from collections.abc import Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Generic, Literal

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.relations import Expression
from ..clock import Clock
from ..fits import NO_ITEMS, D, Fit, Learner, Step
from .audit import Audit
from .evidence import Evidence, OutOfBudget, Talk

Phase = Literal["questions", "audit", "listing", "last fit"]


@dataclass(frozen=True, slots=True)
class Plan:
    threshold: float
    max_rounds: int
    paper: bool = False
    approximates: bool = True
    """Whether to spend labels on improving a definition that cannot be agreed."""


@dataclass(frozen=True, slots=True)
class Round:
    """A definition, and how it fared on the labels that followed."""

    number: int
    phase: Phase
    definition: Expression
    steps: tuple[Step, ...]
    labels: int
    answered: int
    wrong: Ids
    errors: int
    """On all the labels so far."""
    audit: Audit | None


class Rounds(Generic[D]):
    def __init__(
        self,
        learner: Learner[D],
        evidence: Evidence,
        plan: Plan,
        rng: np.random.Generator,
        clock: Clock,
        start: D | None,
        observe: Callable[[Round], None],
    ) -> None:
        self.fit: Fit[D] | None = None
        self.covered = NO_ITEMS
        self.audit: Audit | None = None
        """The last audit, if it was of the present definition."""
        self.rounds = 0
        self._learner, self._evidence, self._plan = learner, evidence, plan
        self._rng, self._clock, self._start, self._observe = rng, clock, start, observe
        self._fitted_on = (0, 0)
        self._unreported: tuple[Step, ...] = ()

    def _next_fit(self) -> Fit[D]:
        start, exact = self.fit.definition if self.fit else self._start, self._plan.threshold == 0
        return self._learner.fit(self._evidence.examples, self._rng, self._clock, start=start, exact=exact)

    def _best_fit(self) -> Fit[D]:
        """The better of a tuned fit and a fresh one.

        Tuning searches less widely, and after an audit there are enough new labels to make a fresh fit worth its
        time.
        """
        fresh = self._learner.fit(self._evidence.examples, self._rng, self._clock, exact=self._plan.threshold == 0)
        return min(self._next_fit(), fresh, key=attrgetter("score"))

    def _refit(self) -> Fit[D]:
        if self.fit is None or self._fitted_on != self._evidence.counts:
            return self._adopt(self._next_fit())
        return self.fit

    def _adopt(self, fit: Fit[D]) -> Fit[D]:
        if self.fit is None or fit.definition != self.fit.definition:
            self.covered, self.audit = self._learner.members(fit.definition), None
            self._unreported += fit.steps or (Step("own class", fit.definition),)
        self.fit, self._fitted_on = fit, self._evidence.counts
        return fit

    def _round(self, phase: Phase, talk: Talk[None]) -> Talk[tuple[int, int]]:
        """Gives how many new labels came, and how many of them the definition gets wrong."""
        if self.rounds >= self._plan.max_rounds:
            raise OutOfBudget(f"the cap of {self._plan.max_rounds} rounds was reached")
        if self._clock.tick():
            raise OutOfBudget("the time limit was reached")
        size, mistakes = self._evidence.size, self._evidence.mistakes(self.covered)
        spent = None
        try:
            yield from talk
        except OutOfBudget as error:
            spent = error
        answered, wrong = self._evidence.size - size, np.setdiff1d(self._evidence.mistakes(self.covered), mistakes)
        if answered or not spent:
            self.rounds += 1
            self._report(phase, answered, wrong)
        if spent:
            raise spent
        return answered, len(wrong)

    def _report(self, phase: Phase, answered: int, wrong: Ids) -> None:
        assert self.fit is not None
        steps, self._unreported = self._unreported, ()
        audit = self.audit if phase == "audit" else None
        number = self.rounds + (phase == "last fit")
        labels, errors = self._evidence.told, self._evidence.errors(self.covered)
        self._observe(Round(number, phase, self.fit.definition, steps, labels, answered, wrong, errors, audit))
