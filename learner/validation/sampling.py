"""Putting a frozen definition to the test, on draws from each side's members."""

import sys
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Ids
from .audit import Tally
from .evidence import NO_ITEMS, Evidence, Oracle, Talk, contains

FIRST_BATCH = 256


class Draws:
    """One audit's two samples: the learner's members for precision, and the teacher's for recall."""

    def __init__(self, oracle: Oracle, audit: int, covered: Ids, rng: np.random.Generator) -> None:
        self.audit = audit
        self.recall = Tally()
        self._oracle = oracle
        self._covered = covered
        self._shuffled = rng.permutation(covered)
        self._taken = self._requested = 0
        self._teachers = NO_ITEMS

    @property
    def precision(self) -> Tally:
        """Counted afresh, since a non-member may turn out to be a member under another name."""
        evidence, drawn = self._oracle.evidence, self._shuffled[: self._taken]
        right, wrong = (int(contains(known, drawn).sum()) for known in (evidence.positives, evidence.negatives))
        return Tally(right + wrong, wrong, self._taken == len(self._shuffled))

    def draw_own(self, count: int) -> Talk[None]:
        batch = self._shuffled[self._taken :][: _to_keep(count, self._taken, self.precision.draws)]
        yield from self._oracle.check(batch, self._covered)
        self._taken += len(batch)

    def draw_teachers(self, count: int) -> Talk[None]:
        evidence = self._oracle.evidence
        if not evidence.complete:
            count = _to_keep(count, self._requested, self.recall.draws)
            drawn = yield from self._oracle.sample(self.audit, count)
            self._requested += count
            self._teachers = np.union1d(self._teachers, drawn)
        drawn = evidence.positives if evidence.complete else self._teachers
        self.recall = Tally(len(drawn), int((~contains(self._covered, drawn)).sum()), evidence.complete)


def _to_keep(count: int, drawn: int, kept: int) -> int:
    """How many to draw so that about `count` turn out to be shared."""
    return count * (drawn + 1) // (kept + 1)


def list_members(oracle: Oracle) -> Talk[None]:
    while not oracle.evidence.complete:
        yield from oracle.sample(0, sys.maxsize)


def refute(oracle: Oracle, covered: Ids, rng: np.random.Generator, enough: int | None = None) -> Talk[bool]:
    """Look for a new non-member among the covered items: all of them, or until `enough` prove to be members."""
    evidence = oracle.evidence
    unasked = rng.permutation(covered[evidence.is_open(covered)])
    size, confirmed = enough or FIRST_BATCH, 0
    while len(unasked) and (enough is None or confirmed < enough):
        batch, unasked = unasked[:size], unasked[size:]
        yield from oracle.check(batch, covered)
        if contains(evidence.negatives, batch).any():
            return True
        confirmed += int(contains(evidence.positives, batch).sum())
        size *= 4
    return False


@dataclass(frozen=True, slots=True)
class Overlap:
    """How a definition's members stand to the taught ones, among the labelled items."""

    both: int
    missed: Ids
    extra: Ids

    @classmethod
    def of(cls, evidence: Evidence, covered: Ids) -> "Overlap":
        missed = evidence.missed(covered)
        return cls(len(evidence.positives) - len(missed), missed, evidence.wrongly_covered(covered))

    @property
    def jaccard(self) -> float:
        return self.both / max(1, self.both + len(self.missed) + len(self.extra))
