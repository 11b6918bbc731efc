"""Descriptions as rows of a table, so that an lcs is an intersection and its coverage is a matrix product."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...ontologies.index import Bits, Ids, pack, unpack
from ...ontologies.model.concepts import Concept, Named, Role
from ..features.batches import Features
from ..features.bitsets import lowest, pack_bits, tally, unpack_bits
from ..features.neighbourhood import Frontier, spans
from ..scoring.score import SYMBOL, cost

Matrix = NDArray[np.float32]
"""Zeros and ones. Their products are small whole numbers, which are the same on every machine."""


@dataclass(frozen=True)
class Place:
    """The examples themselves, or the fillers that a path from them reaches.

    A *witness* is an individual at the place, with the example that reaches it. A description of the place covers
    an example if it holds of any one of the example's witnesses.
    """

    frontier: Frontier
    positions: Ids
    """Each witness's individual, in the frontier."""
    owners: Ids
    """Each witness's example, ascending."""
    labels: Bits
    """A bit for each example, whether or not it has a witness."""
    depth: int = 0

    @cached_property
    def totals(self) -> tuple[int, int]:
        return int(self.labels.sum()), int((~self.labels).sum())

    @cached_property
    def _sides(self) -> Matrix:
        return np.array([self.labels, ~self.labels], np.float32)

    @cached_property
    def _witnesses(self) -> csr_array:
        starts = np.searchsorted(self.owners, np.arange(len(self.labels) + 1))
        return csr_array((np.ones(len(self.owners), np.float32), np.arange(len(self.owners)), starts))

    def counts(self, held: np.ndarray) -> Ids:
        """How many positives, and how many negatives, each column of witnesses covers."""
        return (self._sides @ (self._witnesses @ held > 0 if self.depth else held)).astype(np.int64)

    def covered(self, held: Bits) -> Bits:
        return np.bincount(self.owners[held], minlength=len(self.labels)) > 0

    def evidence(self, counts: Ids) -> Ids:
        return evidence(counts[0], counts[1], *self.totals)

    def follow(self, role: Role, held: Bits) -> "Place":
        """The fillers of these witnesses. The examples that have none of the witnesses are left out."""
        hop, kept = self.frontier.hop(role), self.covered(held)
        witnesses, edges = spans(*np.searchsorted(hop.subjects, [self.positions[held], self.positions[held] + 1]))
        owners = (np.cumsum(kept) - 1)[self.owners[held]][witnesses]
        owners, positions = unpack(np.unique(pack(owners, hop.fillers[edges])))
        return Place(hop.beyond, positions, owners, self.labels[kept], self.depth + 1)


@dataclass(frozen=True)
class Table:
    """A row for each witness at a place, and a column for each conjunct. A hypothesis is a list of columns."""

    place: Place
    holds: Matrix
    costs: Ids
    concept: Callable[[int], Concept]

    def held(self, hypothesis: Ids) -> Bits:
        return np.asarray(self.holds[:, hypothesis].all(axis=1))

    def among(self, examples: Bits, *, swapped: bool = False) -> "Table":
        """At the top, where each example is its own witness: only these examples."""
        place = self.place
        own = Place(
            place.frontier, place.positions[examples], np.arange(examples.sum()), place.labels[examples] ^ swapped
        )
        return replace(self, place=own, holds=self.holds[examples])

    def plus(self, conjuncts: Sequence[Concept]) -> tuple["Table", Ids]:
        """With a column for each of these concepts, and the numbers of those columns."""
        count, place = len(self.costs), self.place
        columns = [place.frontier.holds(concept)[place.positions] for concept in conjuncts]
        table = Table(
            place,
            np.column_stack([self.holds, *columns]).astype(np.float32, copy=False),
            np.append(self.costs, list(map(cost, conjuncts))).astype(np.int64),
            lambda column: self.concept(column) if column < count else conjuncts[column - count],
        )
        return table, count + np.arange(len(conjuncts))


def evidence(positives: Ids, negatives: Ids, all_positives: int, all_negatives: int) -> Ids:
    """The log-likelihood ratio of covering this many positives and negatives, against chance.

    One nat counts as one symbol of cost. It is negative if the negatives are covered more often.
    """
    x_log_x = _x_log_x(1 << (all_positives + all_negatives).bit_length())

    def entropy(first: Ids | int, second: Ids | int) -> Ids:
        return x_log_x[first + second] - x_log_x[first] - x_log_x[second]

    left = entropy(positives, negatives) + entropy(all_positives - positives, all_negatives - negatives)
    return (entropy(all_positives, all_negatives) - left) * np.sign(
        positives * all_negatives - negatives * all_positives
    )


@lru_cache
def _x_log_x(size: int) -> Ids:
    counts = np.arange(size)
    return np.rint(SYMBOL * counts * np.log(np.maximum(counts, 1))).astype(np.int64)


def describe(place: Place, features: Features, room: int) -> Table:
    """A table of those features of the frontier that hold of some witnesses and not of all.

    At the top there are too many, so half of the room goes to the cheapest. The rest goes to those that say most
    by themselves, and to those that keep nearly every positive, as each part of a wide conjunction does.
    """
    features = features.distinct()
    if len(features) > room and not place.depth:
        counts = np.array([tally(features.words & pack_bits(place.labels == label)) for label in (True, False)])
        says = place.evidence(counts) - features.costs
        keeps = 8 * counts[0] - counts[1] - features.costs // SYMBOL
        best = np.append(lowest(-says, room // 4), lowest(-keeps, room // 4))
        features = features.take(np.union1d(best, np.arange(min(room // 2, len(features)))))
    held = unpack_bits(features.words, place.frontier.size)[:, place.positions]
    rows = np.flatnonzero(held.any(axis=1) & ~held.all(axis=1))
    return Table(
        place, np.asfortranarray(held[rows].T, np.float32), features.costs[rows], features.take(rows).concept
    )


def common_classes(place: Place, count: int) -> list[Concept]:
    """The classes that most of the positives' witnesses have."""
    frontier = place.frontier
    counts = frontier.class_counts(frontier.marked(place.positions[place.labels[place.owners]]))
    return [Named(frontier.index.classes[row]) for row in lowest(-counts, count) if counts[row]]
