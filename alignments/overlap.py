"""Testing a row on the shared individuals: the members of each side, and how the two compare."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..ontologies.index import Bits, Column, Ids, Index, pack, unpack
from ..ontologies.index.extensions import members, pairs, value_pairs
from ..ontologies.index.matrices import row
from ..ontologies.model.concepts import Named
from ..ontologies.model.literals import Literal
from ..ontologies.model.relations import DataProperty, Expression, Relation, relates_values
from .correspondences import Comparison

NONE = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class Overlap:
    """The teacher has a row's source, and the learner its target."""

    both: Ids
    teacher_only: Ids
    learner_only: Ids

    @classmethod
    def of(cls, source: Ids, target: Ids) -> Self:
        """From the sorted members of a row's two sides."""
        is_common = _among(source, target)
        return cls(source[is_common], source[~is_common], target[~_among(target, source)])

    def against(self, comparison: Comparison) -> list[Ids]:
        """The groups of members that refute a row with this relation."""
        match comparison:
            case Comparison.EQUIVALENT:
                return [self.teacher_only, self.learner_only]
            case Comparison.NARROWER:
                return [self.teacher_only]
            case Comparison.BROADER:
                return [self.learner_only]
            case Comparison.DISJOINT:
                return [self.both]
            case _:
                return []

    def could_refute(self, comparison: Comparison) -> bool:
        """An empty class is narrower than anything, and disjoint from it, which is no evidence."""
        if comparison is Comparison.DISJOINT:
            return self.precision is not None and self.recall is not None
        return any(len(each) + len(self.both) for each in self.against(comparison))

    @property
    def jaccard(self) -> float | None:
        either = sum(self.counts)
        return len(self.both) / either if either else None

    @property
    def precision(self) -> float | None:
        claimed = len(self.both) + len(self.learner_only)
        return len(self.both) / claimed if claimed else None

    @property
    def recall(self) -> float | None:
        wanted = len(self.both) + len(self.teacher_only)
        return len(self.both) / wanted if wanted else None

    @property
    def errors(self) -> int:
        return len(self.teacher_only) + len(self.learner_only)

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.both), len(self.teacher_only), len(self.learner_only)


NO_OVERLAP = Overlap(NONE, NONE, NONE)


def shared_members(
    index: Index, expression: Expression, numbers: Ids, code: Callable[[Literal], int] | None
) -> Ids:
    """An expression's sorted members, among the individuals that both sides have.

    `numbers` gives each individual the number that both sides use for it, or -1 if it is not shared. `code` does
    that for a value. With no `code`, the members of a data property are the individuals that have a value.
    """
    if not isinstance(expression, Relation):
        place = index.class_rows.get(expression.iri) if isinstance(expression, Named) else None
        found = numbers[members(index, expression) if place is None else row(index.types, place)]
    elif not relates_values(expression):
        firsts, seconds = (numbers[end] for end in unpack(pairs(index, expression)))
        found = np.where((firsts >= 0) & (seconds >= 0), pack(firsts, seconds), -1)
    elif isinstance(expression, DataProperty):  # A large table has few shared rows, and only their values are read.
        found = np.concatenate(
            [NONE, *(_shared_values(each, numbers, code) for each in index.values(expression.iri))]
        )
    else:
        facts = [(holder, value) for holder, value in value_pairs(index, expression) if numbers[holder] >= 0]
        found = numbers[np.array([holder for holder, _ in facts], np.int64)]
        if code is not None:
            found = pack(found, [code(value) for _, value in facts])
    return np.unique(found[found >= 0])


def _shared_values(column: Column, numbers: Ids, code: Callable[[Literal], int] | None) -> Ids:
    holders = numbers[column.subjects]
    if code is None:
        return holders
    ranks, places = np.unique(column.ranks[holders >= 0], return_inverse=True)
    return pack(
        holders[holders >= 0], np.array([code(column.literals[rank]) for rank in ranks.tolist()], np.int64)[places]
    )


def _among(items: Ids, sorted_items: Ids) -> Bits:
    return np.searchsorted(sorted_items, items, "right") > np.searchsorted(sorted_items, items)
