"""Evaluation on the part of the graph that some individuals reach, at a cost that ignores the rest."""

from dataclasses import dataclass
from functools import cached_property, reduce
from operator import and_, or_
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import (
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    Named,
    Not,
    Only,
    Or,
    Role,
    Some,
    Top,
)
from ..fits import NO_ITEMS
from .bitsets import Mask, Words, pack_bits, spread, to_mask, unpack_bits

_TYPES_BY_INDIVIDUAL: WeakKeyDictionary[Index, csr_array] = WeakKeyDictionary()


def row_sizes(matrix: csr_array, rows: Ids) -> Ids:
    return (matrix.indptr[rows + 1] - matrix.indptr[rows]).astype(np.int64)


def spans(starts: NDArray[np.integer], ends: NDArray[np.integer]) -> tuple[Ids, Ids]:
    """Lists every position in the ranges from `starts` to `ends`, and the number of the range that each is in.

    For example, starts [2, 7] and ends [4, 8] give the numbers [0, 0, 1] and the positions [2, 3, 7].
    """
    sizes = ends - starts
    numbers = np.repeat(np.arange(len(sizes)), sizes)
    return numbers, np.arange(len(numbers)) + (ends - np.cumsum(sizes))[numbers]


def row_entries(matrix: csr_array, rows: Ids) -> tuple[Ids, Ids]:
    """Each entry of the given rows, as a position in `rows` (ascending) and a column."""
    positions, entries = spans(matrix.indptr[rows], matrix.indptr[rows + 1])
    return positions, matrix.indices[entries].astype(np.int64)


@dataclass(frozen=True, slots=True)
class Hop:
    """One role's edges, from positions in a frontier to positions in the frontier `beyond` it."""

    subjects: Ids
    fillers: Ids
    degrees: Ids
    beyond: "Frontier"

    def counts(self, filler: Concept) -> Ids:
        return np.bincount(self.subjects[self.beyond.holds(filler)[self.fillers]], minlength=len(self.degrees))

    def at_least(self, count: int, fillers: Words) -> Words:
        """≥count r.F, for a column of bits for each F."""
        result = np.zeros((len(self.degrees), fillers.shape[1]), np.uint64)
        ends = np.cumsum(self.degrees)
        if count == 1:
            domain = np.flatnonzero(self.degrees)
            result[domain] = np.bitwise_or.reduceat(fillers[self.fillers], (ends - self.degrees)[domain])
            return result
        kind = np.uint8 if self.degrees.max(initial=0) < 256 else np.int32
        pairs = (np.ones(len(self.fillers), kind), self.fillers, np.append(0, ends))
        matrix = csr_array(pairs, shape=(len(self.degrees), self.beyond.size))
        for first in range(0, fillers.shape[1], 8):
            counts = matrix @ unpack_bits(fillers[:, first : first + 8]).view(np.uint8)
            result[:, first : first + 8] = pack_bits(counts >= count)
        return result

    def up_to(self, most: int, fillers: Words) -> list[Words]:
        """`at_least` for each count from 1 to `most`, without unpacking the bits."""
        domain, starts = np.flatnonzero(self.degrees), np.cumsum(self.degrees) - self.degrees
        ranks = np.arange(len(self.fillers)) - starts[self.subjects]
        pairs, results = fillers[self.fillers], []
        for count in range(most):
            if count:
                # Clear each subject's first remaining pair. A subject with any pair left then has one more filler.
                earlier = np.roll(pairs, 1, axis=0) & spread(ranks > 0)
                for level in range(int(ranks.max(initial=0)).bit_length()):
                    later = np.flatnonzero(ranks > 1 << level)
                    earlier[later] |= earlier[later - (1 << level)]
                pairs &= earlier
            results.append(np.zeros((len(self.degrees), fillers.shape[1]), np.uint64))
            results[-1][domain] = np.bitwise_or.reduceat(pairs, starts[domain])
        return results


class Frontier:
    """Some individuals. Every array of bits has a position for each, and must not be written to.

    An individual's `lean` is above zero if more positives than negatives reach it.
    """

    def __init__(self, index: Index, ids: Ids, lean: NDArray[np.floating] | None = None) -> None:
        self.index = index
        self.ids = ids
        self.size = len(ids)
        self.lean = np.zeros(len(ids)) if lean is None else lean
        self.everyone: Mask = (1 << self.size) - 1
        self._hops: dict[Role, Hop] = {}
        # Keyed by identity, since hashing an expression walks all of it. The entry keeps its key alive.
        self._held: dict[int, tuple[Concept, Bits]] = {}
        self._masks: dict[int, tuple[Concept, Mask]] = {}
        self._instances: dict[int, Bits] = {}

    @cached_property
    def types(self) -> tuple[Ids, Ids]:
        """Each class assertion, as a position (ascending) and a class's row."""
        if self.index not in _TYPES_BY_INDIVIDUAL:
            _TYPES_BY_INDIVIDUAL[self.index] = csr_array(self.index.types.T)
        return row_entries(_TYPES_BY_INDIVIDUAL[self.index], self.ids)

    def instances(self, row: int) -> Bits:
        if row not in self._instances:
            positions, rows = self.types
            self._instances[row] = self.marked(positions[rows == row])
        return self._instances[row]

    def class_counts(self, among: Bits) -> Ids:
        """For each class, how many of the marked individuals it has."""
        positions, rows = self.types
        return np.bincount(rows[among[positions]], minlength=len(self.index.classes))

    def marked(self, positions: Ids) -> Bits:
        bits = np.zeros(self.size, dtype=np.bool_)
        bits[positions] = True
        return bits

    def follow(self, roles: list[Role]) -> "Frontier":
        """The fillers of all these roles, as one frontier that their hops share."""
        edges = [row_entries(self.index.matrix(role), self.ids) for role in roles]
        reached, fillers = np.unique(np.concatenate([NO_ITEMS, *(ids for _, ids in edges)]), return_inverse=True)
        beyond, start = Frontier(self.index, reached), 0
        for role, (subjects, _) in zip(roles, edges, strict=True):
            own = fillers[start : start + len(subjects)]
            self._hops[role] = Hop(subjects, own, np.bincount(subjects, minlength=self.size), beyond)
            beyond.lean += np.bincount(own, self.lean[subjects], beyond.size)
            start += len(subjects)
        return beyond

    def hop(self, role: Role) -> Hop:
        if role not in self._hops:
            self.follow([role])
        return self._hops[role]

    def holds(self, concept: Concept) -> Bits:
        """The same as `extension(index, concept)[ids]`."""
        if (held := self._held.get(id(concept))) is None:
            held = self._held[id(concept)] = concept, self._evaluate(concept)
        return held[1]

    def mask(self, concept: Concept) -> Mask:
        """`holds`, as an integer."""
        if (known := self._masks.get(id(concept))) is not None:
            return known[1]
        if isinstance(concept, And | Or):
            mask = reduce(and_ if isinstance(concept, And) else or_, map(self.mask, concept.operands))
        else:
            mask = to_mask(pack_bits(self.holds(concept)))
        self.remember(concept, mask)
        return mask

    def remember(self, concept: Concept, mask: Mask) -> None:
        """Saves evaluating a concept whose members are known."""
        self._masks[id(concept)] = concept, mask

    def _evaluate(self, concept: Concept) -> Bits:
        match concept:
            case Named(iri):
                return self.instances(self.index.class_rows.get(iri, -1))
            case And(operands):
                return reduce(np.logical_and, map(self.holds, operands))
            case Or(operands):
                return reduce(np.logical_or, map(self.holds, operands))
            case Some(role, filler):
                hop = self.hop(role)
                return self.marked(hop.subjects[hop.beyond.holds(filler)[hop.fillers]])
            case Only(role, filler):
                hop = self.hop(role)
                return ~self.marked(hop.subjects[~hop.beyond.holds(filler)[hop.fillers]])
            case AtLeast(count, role, filler) | AtMost(count, role, filler):
                counts = self.hop(role).counts(filler)
                return counts >= count if isinstance(concept, AtLeast) else counts <= count
            case Not(operand):
                return ~self.holds(operand)
            case Top() | Bottom():
                return np.full(self.size, isinstance(concept, Top))
            case _:
                return extension(self.index, concept)[self.ids]
