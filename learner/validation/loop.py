"""The learner's side of one lesson: fit, ask, audit and repair, until the two agree or cannot."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.relations import expression_length
from ..clock import Clock
from ..fits import NO_ITEMS, D, Examples, Fit, Learner, Step
from .approximation import WORTHWHILE, closest, f1_on, is_good, may_agree
from .audit import (
    DRAWS_A_BATCH,
    DRAWS_TO_MEASURE,
    FIRST_MEASUREMENT,
    MAX_AUDITS,
    Audit,
    Draws,
    ask_at_random,
    cannot_agree,
    list_members,
    refute,
)
from .evidence import Evidence, Oracle, OutOfBudget, Talk, contains
from .rounds import Plan, Round, Rounds
from .ties import ties

Status = Literal["agreed", "known", "approximate", "budget", "stalled", "inexpressible", "unshared"]

OPENING_EXAMPLES = 10
ENOUGH_POSITIVES = 3
QUESTIONS_A_ROUND = 5
MAX_QUESTION_ROUNDS = 15
"""Between two audits. Noisy labels can keep a committee split for ever."""
STEADY_ROUNDS = 2
MAX_INEXACT_FITS = 6
CLEAN_AUDIT = 60
"""About the fewest labels that an audit takes."""
MAX_MEASUREMENTS = 4


class Inquiry(Rounds[D]):
    """`universe` is what random questions are drawn from, if the items can be listed.

    `names` are the learner's classes or properties with their members. `prefer` ranks those that have the same
    members as the definition, since no label can choose among them.
    """

    def __init__(
        self,
        learner: Learner[D],
        oracle: Oracle,
        plan: Plan,
        rng: np.random.Generator,
        clock: Clock,
        *,
        start: D | None = None,
        universe: Ids | None = None,
        names: Sequence[tuple[D, Ids]] = (),
        prefer: Callable[[list[D]], list[D]] = list,
        observe: Callable[[Round], None] = lambda _: None,
    ) -> None:
        super().__init__(learner, oracle.evidence, plan, rng, clock, start, observe)
        self.reason = ""
        self.lookalikes: list[Examples] = []
        self.ties: list[D] = []
        self._audits = 0
        self._oracle, self._universe, self._names, self._prefer = oracle, universe, names, prefer

    @property
    def evidence(self) -> Evidence:
        return self._evidence

    def run(self) -> Talk[Status]:
        try:
            is_confirmed = yield from self._open()
            if not len(self._evidence.positives):
                return "unshared"
            if is_confirmed:
                status = "agreed"
            elif self._plan.paper:
                status = yield from self._follow_paper()
            elif self._plan.threshold == 0:
                status = yield from self._check_everything()
            else:
                status = yield from self._question_and_audit()
        except OutOfBudget as spent:
            status, self.reason = "budget", str(spent)
            if len(self._evidence.positives) and not (self.fit and self._clock.expired):
                fit = self._next_fit()
                self._adopt(self._closest(fit) if self._audits and self._plan.approximates else fit)
        self._break_ties()
        if self._unreported:
            self._report("last fit", 0, NO_ITEMS)
        if status != "inexpressible" and self.fit and self._evidence.errors(self.covered):
            self.lookalikes = self._learner.lookalikes(self._evidence.examples, self._clock)
        return status

    def _refit_and_confirm(self) -> bool:
        """Fits again on all the labels, adopts a better definition, and says whether the audit still holds.

        The agreed definition grew from a few labels, so a fresh fit may say the same more plainly, or drop a part
        that only explained wrong labels. One with other members needs another audit, so it is adopted only if it
        is not longer.
        """
        assert self.fit is not None
        evidence, audit, size = self._evidence, self.audit, expression_length(self.fit.definition)
        if size == 1 or self.fit.definition == self._start:
            return True
        best = self._best_fit()
        if contains(evidence.unknown, np.setxor1d(self._learner.members(best.definition), self.covered)).all():
            self._adopt(best)
            self.audit = audit
        elif expression_length(best.definition) <= size:
            self._adopt(best)
            return False
        return True

    def _break_ties(self) -> None:
        if self.fit is None:
            return
        fit, audit, tied = self.fit, self.audit, self._prefer(ties(self._names, self.covered, self._evidence))
        if tied and tied[0] != fit.definition and not self._plan.paper:
            fit, self.audit = self._adopt(replace(fit, definition=tied[0], steps=(Step("tie", tied[0]),))), audit
        self.ties = [name for name in tied if name != fit.definition]

    def _open(self) -> Talk[bool]:
        """Gets the first labels. A class that is taught again is audited at once; this says whether it passed."""
        plan, count = self._plan, OPENING_EXAMPLES
        is_auditable = plan.threshold > 0 and not plan.paper and self._oracle.has_common_order
        is_class = self._universe is not None
        if self._start and is_class and is_auditable and self._evidence.left >= 2 * CLEAN_AUDIT:
            self._adopt(Fit(self._start, 0, (Step("start", self._start),)))
            if len(self.covered):
                yield from self._round("audit", self._draw(least=0))
                if self.audit and self.audit.passes(plan.threshold):
                    return True
        yield from self._oracle.examples(count)
        while len(self._evidence.positives) < ENOUGH_POSITIVES and not self._evidence.complete:
            yield from self._oracle.examples(count)
            count = min(2 * count, 2**20)
        return False

    def _follow_paper(self) -> Talk[Status]:
        """Random batches, until one of them disagrees no more than the threshold."""
        while True:
            self._refit()
            universe = self.covered if self._universe is None else self._universe
            batch = ask_at_random(self._oracle, universe, self.covered, QUESTIONS_A_ROUND, self._rng)
            answered, wrong = yield from self._round("questions", batch)
            if answered and wrong <= self._plan.threshold * answered:
                return "agreed"
            if not answered:
                return self._give_up() if self._evidence.errors(self.covered) else "agreed"

    def _check_everything(self) -> Talk[Status]:
        """Both sides list their members, and each new counterexample brings a new fit."""
        yield from list_members(self._oracle)
        inexact_fits = 0
        while True:
            errors = self._refit().errors
            inexact_fits += errors > 0
            # If the fit already has errors, more labels would not help to find an exact one. So stop looking for
            # counterexamples, and have all its members checked to measure it.
            listing = (
                self._oracle.check(self.covered, self.covered)
                if errors
                else refute(self._oracle, self.covered, self._rng)
            )
            _, wrong = yield from self._round("listing", listing)
            settled = wrong <= errors // 4 or (errors and inexact_fits >= MAX_INEXACT_FITS)
            if settled and (errors or self._refit_and_confirm()):
                break
        if self._plan.approximates and self._evidence.errors(self.covered):
            self._adopt(self._closest(self._refit()))
            if self._evidence.is_open(self.covered).any():
                yield from self._round("listing", self._oracle.check(self.covered, self.covered))
        self.audit = Audit.of_all(self._evidence, self.covered)
        return self._give_up() if self._evidence.errors(self.covered) else "agreed"

    def _question_and_audit(self) -> Talk[Status]:
        """Audits and refits until an audit passes, or more labels no longer pay.

        A definition that may agree is questioned and audited. One that makes too many errors for that is replaced
        by the one with the best F1, and measured on a larger sample, from which the next fit learns.
        """
        plan, fit = self._plan, self._refit()
        # A class that the learner has already, and that gets the first examples right, is only checked.
        needs_questions = fit.definition != self._start or fit.errors > 0
        is_promising, measurements = True, 0
        while True:
            if is_promising:
                if needs_questions:
                    yield from self._question()
                # A failed audit need not give a useful estimate, if a measurement can follow it.
                least = DRAWS_A_BATCH * (self._audits + 1) if plan.approximates else DRAWS_TO_MEASURE
                yield from self._round("audit", self._draw(least=min(least, DRAWS_TO_MEASURE)))
            else:
                measurements += 1
                yield from self._round("audit", self._measure(measurements))
            assert self.audit is not None
            is_last, needs_questions = self._audits >= MAX_AUDITS or measurements == MAX_MEASUREMENTS, True
            if self.audit.passes(plan.threshold):
                if is_last or self._refit_and_confirm():
                    return "agreed"
                is_promising = True
                continue
            if is_last:
                break
            better = self._best_fit()
            is_promising = better.errors < 0.9 * self._evidence.errors(self.covered)
            if plan.approximates:
                is_promising &= may_agree(self._evidence, self._learner.members(better.definition), plan.threshold)
            if is_promising:
                self._adopt(better)
                continue
            if not plan.approximates:
                break
            better = self._closest(better)
            if self.audit.is_tight and not self._pays(better):
                break
            self._adopt(better)
        return self._approximate() if plan.approximates else self._give_up()

    def _approximate(self) -> Status:
        """Of a small class, a proof that no definition can agree says more than the figures do."""
        assert self.audit is not None
        evidence, universe = self._evidence, self._universe
        shared = None if universe is None else universe[~contains(evidence.unknown, universe)]
        is_small = evidence.complete and len(evidence.positives) <= FIRST_MEASUREMENT
        if not is_good(self.audit, self.covered, shared) or (is_small and self._is_inexpressible()):
            return self._give_up()
        self.reason = f"F1 is {self.audit.f1:.3f}, and more labels no longer led to a better definition"
        return "approximate"

    def _closest(self, fit: Fit[D]) -> Fit[D]:
        rivals = [fit] if self.fit is None else [self.fit, fit]
        return closest(self._learner, self._evidence, rivals, self._rng, self._clock)

    def _pays(self, rival: Fit[D]) -> bool:
        """Whether it gains enough to be worth another measurement, which is free once the list is complete."""
        gain = f1_on(self._evidence, self._learner.members(rival.definition)) - f1_on(self._evidence, self.covered)
        return gain > (0 if self._evidence.complete else WORTHWHILE)

    def _question(self) -> Talk[None]:
        steady = 0
        for _ in range(MAX_QUESTION_ROUNDS):
            fit, evidence = self._refit(), self._evidence
            if self._plan.approximates and fit.errors > QUESTIONS_A_ROUND and evidence.left >= CLEAN_AUDIT:
                return  # Rivals dispute noisy labels for ever, and random draws then teach more.
            items = self._learner.questions(
                fit, evidence.examples, evidence.unknown, QUESTIONS_A_ROUND, self._rng, self._clock
            )
            if not len(items):
                return
            _, wrong = yield from self._round("questions", self._oracle.check(items, self.covered))
            steady = 0 if wrong else steady + 1
            # Labels that cannot pay for an audit are better spent on questions.
            if steady >= STEADY_ROUNDS and evidence.left >= CLEAN_AUDIT:
                break
        self._refit()

    def _draw(self, *, least: int) -> Talk[None]:
        """Samples until both sides pass, or one cannot and each has `least` draws."""
        self._audits += 1
        draws = Draws(self._oracle, self._audits, self.covered, self._rng)
        while batch := draws.next_batch(self._plan.threshold, least):
            yield from batch
            self.audit = Audit(self._audits, draws.precision(), draws.recall)

    def _measure(self, measurement: int) -> Talk[None]:
        """An audit with a planned number of draws, which gives tighter bounds."""
        self._audits += 1
        draws, count = (
            Draws(self._oracle, self._audits, self.covered, self._rng),
            FIRST_MEASUREMENT << measurement - 1,
        )
        while batch := draws.next_planned(count):
            yield from batch
            self.audit = Audit(self._audits, draws.precision(), draws.recall)
        self.audit = Audit(self._audits, draws.precision(count), draws.recall, measurement)

    def _is_inexpressible(self) -> bool:
        evidence = self._evidence
        self.lookalikes = self._learner.lookalikes(evidence.examples, self._clock)
        if evidence.complete:
            most_members = len(evidence.positives)
        elif self._universe is not None:
            most_members = len(self._universe) - len(evidence.negatives) - len(evidence.unknown)
        else:
            return False
        groups = [(len(group.positives), len(group.negatives)) for group in self.lookalikes]
        return cannot_agree(groups, most_members, self._plan.threshold)

    def _give_up(self) -> Status:
        if self._is_inexpressible():
            self.reason = "the learner's vocabulary cannot tell some members from some non-members"
            return "inexpressible"
        if self._clock.expired:
            raise OutOfBudget("the time limit was reached")
        self.reason = "more labels no longer led to a better definition"
        return "stalled"
