"""The stop rule: draws from each side's members, and a sequential test that the error rate is under a threshold."""

import math
import sys
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import harmonic_mean

import numpy as np
from scipy.special import bdtrc, betaincinv, xlogy

from ...ontologies.index import Ids
from ..fits import NO_ITEMS
from .evidence import Evidence, Oracle, Talk, contains

RISK = 0.05
MAX_AUDITS = 12
DRAWS_A_BATCH = 20
DRAWS_TO_MEASURE = 60
FIRST_MEASUREMENT = 200
"""Draws a side. Each further measurement takes twice as many."""
TIGHT = 0.05
FIRST_BATCH = 256

# The test bets on several error rates at once, each a share of the rate under test. Half of the stake is on
# no errors, which keeps a clean audit short; the rest lets a definition that is nearly always right pass too.
_SHARES = np.array([0.0, 0.1, 0.3, 0.5, 0.7, 0.85])
_STAKES = np.array([0.5, 0.15, 0.15, 0.1, 0.05, 0.05])


def risk_of(audit: int) -> float:
    """The chance of a wrong pass that audit 1, 2, … may take. Together they stay under RISK.

    Most lessons need only one audit, so the first takes three quarters.
    """
    return RISK * (0.75 if audit == 1 else 0.5 / 2**audit)


def rules_out(rate: float, draws: int, errors: int, risk: float, most_right: int | None = None) -> bool:
    """Whether the draws show that the error rate is below `rate`, if at most `most_right` items are right.

    The mixed likelihood ratio is a supermartingale at that rate or above, so by Ville's inequality it reaches
    1/risk with probability at most `risk`, however often it is looked at.
    """
    ratios = xlogy(errors, _SHARES) + (draws - errors) * np.log((1 - _SHARES * rate) / (1 - rate))
    if most_right is not None and not errors:
        # Nothing is drawn twice, so each right draw leaves fewer right items, and makes an error more likely.
        taken = np.arange(min(draws, most_right))
        ratios[0] = np.log((most_right / (1 - rate) - taken) / (most_right - taken)).sum()
    return float(np.logaddexp.reduce(ratios + np.log(_STAKES))) >= -math.log(risk)


@dataclass(frozen=True, slots=True)
class Tally:
    """Uniform draws from one side's members, and how many of them the other side denies."""

    draws: int = 0
    errors: int = 0
    exact: bool = False
    """The side ran out of members, so this is a full count."""
    most_right: int | None = None
    """How many members the definition has, since only those can be right."""

    @property
    def estimate(self) -> float | None:
        return 1 - self.errors / self.draws if self.draws else None

    def passes(self, threshold: float, risk: float) -> bool:
        if self.exact:
            return self.errors <= threshold * self.draws + 1e-9
        return threshold > 0 and rules_out(threshold, self.draws, self.errors, risk, self.most_right)

    def is_hopeless(self, threshold: float) -> bool:
        """Whether more draws are unlikely to bring a pass. Giving up is always safe; it only costs labels."""
        too_many = self.errors > threshold * self.draws + 1e-9
        if self.exact:
            return too_many
        unlikely = too_many and bdtrc(self.errors - 1, self.draws, threshold / 2) < 0.01
        return unlikely or self.draws * threshold >= 30

    def draws_to_pass(self, threshold: float, risk: float, most: int) -> int:
        """How many more draws would bring a pass if all were right, or `most` if that is fewer."""
        return 1 + bisect_left(
            range(1, most), True, key=lambda more: replace(self, draws=self.draws + more).passes(threshold, risk)
        )

    def lower_bound(self, risk: float, *, planned: bool = False) -> float:
        """On the share that is right; it is too high with probability at most `risk`.

        If the number of draws was `planned` beforehand, the tighter bound of Clopper and Pearson holds.
        """
        if self.exact or self.errors == self.draws:
            return self.estimate or 0.0
        if planned:
            return float(betaincinv(self.draws - self.errors, self.errors + 1, risk))
        low, high = self.errors / max(self.draws, 1), 1.0
        for _ in range(30):
            middle = (low + high) / 2
            if middle < 1 and rules_out(middle, self.draws, self.errors, risk, self.most_right):
                high = middle
            else:
                low = middle
        return 1 - high


@dataclass(frozen=True, slots=True)
class Audit:
    number: int
    precision: Tally
    recall: Tally
    measurement: int = 0
    """If its number of draws was planned beforehand, which such audit of the lesson it is: 1, 2, …"""

    @classmethod
    def of_all(cls, evidence: Evidence, covered: Ids) -> "Audit":
        """A full count, for when all the definition's members and all the teacher's are labelled."""
        missed, extra = len(evidence.missed(covered)), len(evidence.wrongly_covered(covered))
        positives = len(evidence.positives)
        return cls(1, Tally(positives - missed + extra, extra, True), Tally(positives, missed, True))

    @property
    def f1(self) -> float:
        return harmonic_mean([self.precision.estimate or 0, self.recall.estimate or 0])

    @property
    def lower_bounds(self) -> tuple[float, float]:
        """On precision and on recall."""
        risk, planned = risk_of(self.measurement or self.number), self.measurement > 0
        return self.precision.lower_bound(risk, planned=planned), self.recall.lower_bound(risk, planned=planned)

    @property
    def is_tight(self) -> bool:
        sides = zip((self.precision, self.recall), self.lower_bounds, strict=True)
        return self.measurement > 0 or all((side.estimate or 0) - bound <= TIGHT for side, bound in sides)

    def passes(self, threshold: float) -> bool:
        return all(side.passes(threshold, risk_of(self.number)) for side in (self.precision, self.recall))


def cannot_agree(groups: Sequence[tuple[int, int]], most_members: int, threshold: float) -> bool:
    """Whether these groups of (members, non-members) prove that no definition can pass the audit.

    A definition covers all of a group or none of it. The threshold on recall lets it leave out a few members. At
    best it leaves out the groups with the most non-members for each member, counting fractions of a group. If the
    rest still hold more non-members than precision allows, agreement is impossible. A group with no non-members
    holds members that no definition can cover.
    """
    may_miss = threshold * most_members
    allowance = may_miss - sum(members for members, non_members in groups if not non_members)
    if allowance < -1e-9:
        return True
    wrongly_taken = 0.0
    for members, non_members in sorted(filter(all, groups), key=lambda group: group[0] / group[1]):
        left_out = min(members, allowance) if members <= may_miss + 1e-9 else 0
        allowance -= left_out
        wrongly_taken += non_members * (1 - left_out / members)
    return wrongly_taken > may_miss / (1 - threshold) + 1e-9


class Draws:
    """One audit's two samples: the learner's members for precision, and the teacher's for recall.

    The teacher draws first. If it does so in a common order, its draws label the learner's too.
    """

    def __init__(self, oracle: Oracle, audit: int, covered: Ids, rng: np.random.Generator) -> None:
        self.audit = audit
        self.recall = Tally()
        self._oracle, self._covered, self._rng = oracle, covered, rng
        self._arranged: Ids | None = None
        self._taken = self._requested = 0
        self._teachers = NO_ITEMS

    def precision(self, most: int | None = None) -> Tally:
        """Over the first `most` draws, or all that are labelled before the first that is not.

        It is counted afresh, since a non-member may turn out to be a member under another name.
        """
        if self._arranged is None:
            return Tally()
        evidence, drawn = self._oracle.evidence, self._arranged[: self._taken]
        drawn, is_exact = drawn[~contains(evidence.unknown, drawn)], self._taken == len(self._arranged)
        drawn = drawn if is_exact else drawn[:most]
        return Tally(len(drawn), int(contains(evidence.negatives, drawn).sum()), is_exact, len(self._arranged))

    def next_batch(self, threshold: float, least: int) -> Talk[None] | None:
        """While the audit can pass, each side draws until it has passed. Once it cannot, until it has `least`."""
        risk, sides = risk_of(self.audit), [(self.recall, self._draw_teachers), (self.precision(), self._draw_own)]
        if not self._requested and not self.recall.exact:
            return self._draw_teachers(DRAWS_A_BATCH)
        wanted = [side for side in sides if not side[0].passes(threshold, risk)]
        if is_hopeless := any(tally.is_hopeless(threshold) for tally, _ in wanted):
            wanted = [side for side in sides if not side[0].exact and side[0].draws < least]
        if not wanted:
            return None
        tally, draw = min(wanted, key=lambda side: side[0].draws)
        # Batches grow with a long audit, so that it takes few messages.
        most = max(DRAWS_A_BATCH, tally.draws // 5)
        return draw(min(most, least - tally.draws) if is_hopeless else tally.draws_to_pass(threshold, risk, most))

    def next_planned(self, count: int) -> Talk[None] | None:
        """Each side draws `count`, whatever they show."""
        for tally, draw in ((self.recall, self._draw_teachers), (self.precision(), self._draw_own)):
            if not tally.exact and tally.draws < count:
                return draw(count - tally.draws)
        return None

    def _take_labelled(self) -> None:
        assert self._arranged is not None
        while len(ahead := self._arranged[self._taken :][: self._taken + FIRST_BATCH]):
            is_open = self._oracle.evidence.is_open(ahead)
            self._taken += int(np.append(is_open, True).argmax())
            if is_open.any():
                return

    def _draw_own(self, count: int) -> Talk[None]:
        assert self._arranged is not None
        batch = self._arranged[self._taken :][: _to_keep(count, self._taken, self.precision().draws)]
        yield from self._oracle.check(batch, self._covered)
        self._take_labelled()

    def _draw_teachers(self, count: int) -> Talk[None]:
        evidence = self._oracle.evidence
        if not evidence.complete:
            count = _to_keep(count, self._requested, self.recall.draws)
            drawn = yield from self._oracle.sample(self.audit, count)
            self._requested += count
            self._teachers = np.union1d(self._teachers, drawn)
        drawn = evidence.positives if evidence.complete else self._teachers
        if self._arranged is None:
            arrange = self._oracle.arranged if self._requested else self._rng.permutation
            arranged = arrange(self._covered)
            self._arranged = arranged[~contains(evidence.unknown, arranged)]
        self._take_labelled()
        missed = int((~contains(self._covered, drawn)).sum())
        self.recall = Tally(len(drawn), missed, evidence.complete, len(self._arranged))


def _to_keep(count: int, drawn: int, kept: int) -> int:
    """How many to draw so that about `count` turn out to be shared."""
    return count * (drawn + 1) // (kept + 1)


def list_members(oracle: Oracle) -> Talk[None]:
    while not oracle.evidence.complete:
        yield from oracle.sample(0, sys.maxsize)


def ask_at_random(oracle: Oracle, items: Ids, covered: Ids, count: int, rng: np.random.Generator) -> Talk[None]:
    """Asks until `count` more of the items are labelled, or none are left."""
    evidence = oracle.evidence
    unasked, goal = rng.permutation(items[evidence.is_open(items)]), evidence.size + count
    while len(unasked) and (lacking := goal - evidence.size) > 0:
        yield from oracle.check(unasked[:lacking], covered)
        unasked = unasked[lacking:]


def refute(oracle: Oracle, covered: Ids, rng: np.random.Generator) -> Talk[None]:
    """Asks about the covered items, in growing batches, until one proves to be a non-member."""
    unasked, size = rng.permutation(covered[oracle.evidence.is_open(covered)]), FIRST_BATCH
    while len(unasked):
        batch, unasked, size = unasked[:size], unasked[size:], 4 * size
        yield from oracle.check(batch, covered)
        if contains(oracle.evidence.negatives, batch).any():
            return


@dataclass(frozen=True, slots=True)
class Disagreement:
    """How a definition's members stand to the taught ones, among the labelled items."""

    both: int
    missed: Ids
    extra: Ids

    @classmethod
    def of(cls, evidence: Evidence, covered: Ids) -> "Disagreement":
        missed = evidence.missed(covered)
        return cls(len(evidence.positives) - len(missed), missed, evidence.wrongly_covered(covered))

    @property
    def jaccard(self) -> float:
        return self.both / max(1, self.both + len(self.missed) + len(self.extra))
