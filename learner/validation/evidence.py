"""What the learner has been told about one class, and the source that it asks."""

import sys
from collections.abc import Generator
from typing import Any, Protocol, TypeVar

import numpy as np

from ...ontologies.index import Bits, Ids
from ..clock import Clock
from ..fits import NO_ITEMS, Examples

T = TypeVar("T")
Talk = Generator[Any, Any, T]
"""A generator that pauses for the teacher's answers. Only the oracle reads what it yields and is sent."""


class OutOfBudget(Exception):
    """Labels, rounds or time ran out. The message says which."""


class Evidence:
    def __init__(self, clock: Clock, max_labels: int | None = None) -> None:
        self.positives = self.negatives = self.unknown = NO_ITEMS
        self.told = 0
        """How many of the labels were given outright, not implied by a complete list or by a cut."""
        self.complete = False
        """Whether every shared member is among the positives."""
        self._clock = clock
        self._max_labels = sys.maxsize if max_labels is None else max_labels

    @property
    def examples(self) -> Examples:
        return Examples(self.positives, self.negatives, self.complete)

    @property
    def size(self) -> int:
        return len(self.positives) + len(self.negatives)

    @property
    def counts(self) -> tuple[int, int]:
        """They change whenever a label does."""
        return len(self.positives), len(self.negatives)

    @property
    def left(self) -> int:
        """Of the label budget."""
        return self._max_labels - self.told

    def allowance(self) -> int:
        """How many labels the next request may bring."""
        if self._clock.tick():
            raise OutOfBudget("the time limit was reached")
        if self.told >= self._max_labels:
            raise OutOfBudget(f"the label budget of {self._max_labels} is spent")
        return self.left

    def is_open(self, items: Ids) -> Bits:
        """Which items have not been answered."""
        return ~(contains(self.positives, items) | contains(self.negatives, items) | contains(self.unknown, items))

    def record(self, positives: Ids = NO_ITEMS, negatives: Ids = NO_ITEMS, *, told: bool = True) -> None:
        """An item with several names is a member if any of them is, so that label outranks the other."""
        before = self.size
        self.positives = _merged(self.positives, positives)
        if contains(self.negatives, positives).any():
            self.negatives = np.setdiff1d(self.negatives, positives)
        self.negatives = _merged(self.negatives, negatives[~contains(self.positives, negatives)])
        if told:
            self.told += self.size - before
        if len(self.unknown):
            self.unknown = self.unknown[
                ~(contains(self.positives, self.unknown) | contains(self.negatives, self.unknown))
            ]

    def record_unknown(self, items: Ids) -> None:
        self.unknown = _merged(self.unknown, items[self.is_open(items)])

    def missed(self, covered: Ids) -> Ids:
        return self.positives[~contains(covered, self.positives)]

    def wrongly_covered(self, covered: Ids) -> Ids:
        return self.negatives[contains(covered, self.negatives)]

    def mistakes(self, covered: Ids) -> Ids:
        return np.concatenate([self.missed(covered), self.wrongly_covered(covered)])

    def errors(self, covered: Ids) -> int:
        return len(self.mistakes(covered))


class Oracle(Protocol):
    """The teacher, as the learner sees it. Each call records what it hears, and may raise OutOfBudget."""

    evidence: Evidence
    has_common_order: bool
    """Whether it expects both samples of an audit to be drawn in one order."""

    def examples(self, count: int) -> Talk[None]:
        """Up to `count` examples of the teacher's choice, of which the learner may own few."""
        ...

    def check(self, items: Ids, covered: Ids) -> Talk[None]:
        """Have every item answered, guessing that those in `covered` are members."""
        ...

    def sample(self, audit: int, count: int) -> Talk[Ids]:
        """Those of the next `count` or fewer draws of this audit that the learner has."""
        ...

    def arranged(self, items: Ids) -> Ids:
        """The items in a random order: that of the last sample, if the learner knows it."""
        ...


def contains(ordered: Ids, items: Ids) -> Bits:
    """Which items are in the sorted array."""
    if not len(ordered):
        return np.zeros(len(items), dtype=np.bool_)
    return ordered[np.minimum(np.searchsorted(ordered, items), len(ordered) - 1)] == items


def _merged(ordered: Ids, items: Ids) -> Ids:
    fresh = np.unique(items[~contains(ordered, items)])
    return np.insert(ordered, np.searchsorted(ordered, fresh), fresh) if len(fresh) else ordered
