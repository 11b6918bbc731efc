"""The learner's side of one lesson: fit, ask, audit and repair, until the two agree or cannot."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.relations import expression_length
from ..clock import Clock
from ..fits import NO_ITEMS, D, Examples, Fit, Learner, Step
from .audit import MAX_AUDITS, Audit, Draws, ask_at_random, cannot_agree, list_members, refute
from .evidence import Evidence, Oracle, OutOfBudget, Talk, contains
from .rounds import Plan, Round, Rounds
from .ties import ties

Status = Literal["agreed", "known", "budget", "stalled", "inexpressible", "unshared"]

OPENING_EXAMPLES = 10
ENOUGH_POSITIVES = 3
QUESTIONS_A_ROUND = 5
MAX_QUESTION_ROUNDS = 15
"""Between two audits. Noisy labels can keep a committee split for ever."""
STEADY_ROUNDS = 5
MAX_INEXACT_FITS = 6
POOR_RECALL = 0.7
MAX_WIDENINGS = 3
THINNING = 3
"""With only one in this many non-members kept, a fit takes in any group that is a quarter members."""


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
        self._oracle, self._universe, self._names, self._prefer = oracle, universe, names, prefer

    @property
    def evidence(self) -> Evidence:
        return self._evidence

    def run(self) -> Talk[Status]:
        try:
            yield from self._open()
            if not len(self._evidence.positives):
                return "unshared"
            if self._plan.paper:
                status = yield from self._follow_paper()
            elif self._plan.threshold == 0:
                status = yield from self._check_everything()
            else:
                status = yield from self._question_and_audit()
            if status != "agreed" and self._plan.approximates:
                yield from self._widen()
                if self.audit and self.audit.passes(self._plan.threshold):
                    status, self.reason = "agreed", ""
        except OutOfBudget as spent:
            status, self.reason = "budget", str(spent)
            if len(self._evidence.positives) and not (self.fit and self._clock.expired):
                self._adopt(self._next_fit())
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

    def _open(self) -> Talk[None]:
        count = OPENING_EXAMPLES
        yield from self._oracle.examples(count)
        while len(self._evidence.positives) < ENOUGH_POSITIVES and not self._evidence.complete:
            yield from self._oracle.examples(count)
            count = min(2 * count, 2**20)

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
        self.audit = Audit.of_all(self._evidence, self.covered)
        return self._give_up() if self._evidence.errors(self.covered) else "agreed"

    def _question_and_audit(self) -> Talk[Status]:
        """Audits and refits until an audit passes, or the new labels no longer lead to clearly fewer errors."""
        fit = self._refit()
        # A class that the learner has already, and that gets the first examples right, is only checked.
        needs_questions = fit.definition != self._start or fit.errors > 0
        for number in range(1, MAX_AUDITS + 1):
            if needs_questions:
                yield from self._question()
            yield from self._round("audit", self._draw(number))
            if self.audit and self.audit.passes(self._plan.threshold):
                if number == MAX_AUDITS or self._refit_and_confirm():
                    return "agreed"
                continue
            errors = self._evidence.errors(self.covered)
            if number == MAX_AUDITS or (better := self._best_fit()).errors >= 0.9 * errors:
                break
            self._adopt(better)
            needs_questions = True
        return self._give_up()

    def _widen(self) -> Talk[None]:
        """Tries wider definitions, since the one with the fewest errors may cover only a corner of the class."""
        evidence, narrow = self._evidence, self.covered
        if self.audit is None or (self.audit.recall.estimate or 0) >= POOR_RECALL:
            return
        tried: list[D] = []
        for number in range(self.audit.number + 1, self.audit.number + 1 + MAX_WIDENINGS):
            thinned = np.sort(self._rng.permutation(evidence.negatives)[::THINNING])
            wider = self._learner.fit(Examples(evidence.positives, thinned), self._rng, self._clock)
            covered = self._learner.members(wider.definition)
            if wider.definition in tried or len(evidence.missed(covered)) >= len(evidence.missed(narrow)):
                return
            tried.append(wider.definition)
            yield from self._adopt_if_closer(replace(wider, errors=evidence.errors(covered)), number)

    def _adopt_if_closer(self, rival: Fit[D], number: int) -> Talk[None]:
        """Measures the rival in an audit of this number, and keeps it if its F1 is higher."""
        fit, audit, is_closer = self.fit, self.audit, False
        assert fit is not None and audit is not None
        self._adopt(rival)
        try:
            if self._plan.threshold == 0:
                yield from self._round("listing", self._oracle.check(self.covered, self.covered))
                self.audit = Audit.of_all(self._evidence, self.covered)
            else:
                yield from self._round("audit", self._draw(number))
            is_closer = self.audit is not None and self.audit.f1 > audit.f1
        finally:
            if not is_closer:
                self._adopt(replace(fit, steps=(Step("start", fit.definition),)))
                self.audit = audit

    def _question(self) -> Talk[None]:
        steady = 0
        for _ in range(MAX_QUESTION_ROUNDS):
            fit, evidence = self._refit(), self._evidence
            items = self._learner.questions(
                fit, evidence.examples, evidence.unknown, QUESTIONS_A_ROUND, self._rng, self._clock
            )
            if not len(items):
                return
            _, wrong = yield from self._round("questions", self._oracle.check(items, self.covered))
            steady = 0 if wrong else steady + 1
            if steady >= STEADY_ROUNDS:
                break
        self._refit()

    def _draw(self, number: int) -> Talk[None]:
        """Samples until both sides pass, or one cannot."""
        draws = Draws(self._oracle, number, self.covered, self._rng)
        while batches := draws.next_batches(self._plan.threshold):
            for batch in batches:
                yield from batch
                self.audit = Audit(number, draws.precision, draws.recall)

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
