"""Evaluation on the part of an index that some individuals reach, at a cost that ignores the rest."""

from dataclasses import dataclass
from functools import cached_property, reduce
from weakref import WeakKeyDictionary

import numpy as np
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

_TYPES_BY_INDIVIDUAL: WeakKeyDictionary[Index, csr_array] = WeakKeyDictionary()


def row_sizes(matrix: csr_array, rows: Ids) -> Ids:
    return (matrix.indptr[rows + 1] - matrix.indptr[rows]).astype(np.int64)


def row_entries(matrix: csr_array, rows: Ids) -> tuple[Ids, Ids]:
    """Each entry of the given rows, as a position in `rows` (ascending) and a column."""
    sizes = row_sizes(matrix, rows)
    positions = np.repeat(np.arange(len(rows)), sizes)
    shifts = matrix.indptr[rows] - (np.cumsum(sizes) - sizes)
    return positions, matrix.indices[np.arange(len(positions)) + shifts[positions]].astype(np.int64)


@dataclass(frozen=True, slots=True)
class Link:
    """One role's edges, from positions in a frontier to positions in the frontier `beyond` it."""

    subjects: Ids
    fillers: Ids
    beyond: "Frontier"


class Frontier:
    """Some individuals. Every array of bits has a position for each, and must not be written to."""

    def __init__(self, index: Index, ids: Ids) -> None:
        self.index = index
        self.ids = ids
        self.size = len(ids)
        self._links: dict[Role, Link] = {}
        # Keyed by identity, since hashing an expression walks all of it. The entry keeps its key alive.
        self._held: dict[int, tuple[Concept, Bits]] = {}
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
        """The fillers of all these roles, as one frontier that their links share."""
        edges = [row_entries(self.index.matrix(role), self.ids) for role in roles]
        reached, fillers = np.unique(
            np.concatenate([self.ids[:0], *(ids for _, ids in edges)]), return_inverse=True
        )
        beyond, start = Frontier(self.index, reached), 0
        for role, (subjects, _) in zip(roles, edges, strict=True):
            self._links[role] = Link(subjects, fillers[start : start + len(subjects)], beyond)
            start += len(subjects)
        return beyond

    def link(self, role: Role) -> Link:
        if role not in self._links:
            self.follow([role])
        return self._links[role]

    def holds(self, concept: Concept) -> Bits:
        """The same as `extension(index, concept)[ids]`."""
        if (held := self._held.get(id(concept))) is None:
            held = self._held[id(concept)] = concept, self._evaluate(concept)
        return held[1]

    def _evaluate(self, concept: Concept) -> Bits:
        match concept:
            case Named(iri):
                return self.instances(self.index.class_rows.get(iri, -1))
            case And(operands):
                return reduce(np.logical_and, map(self.holds, operands))
            case Or(operands):
                return reduce(np.logical_or, map(self.holds, operands))
            case Some(role, filler):
                link = self.link(role)
                return self.marked(link.subjects[link.beyond.holds(filler)[link.fillers]])
            case Only(role, filler):
                link = self.link(role)
                return ~self.marked(link.subjects[~link.beyond.holds(filler)[link.fillers]])
            case AtLeast(count, role, filler) | AtMost(count, role, filler):
                link = self.link(role)
                counts = np.bincount(link.subjects[link.beyond.holds(filler)[link.fillers]], minlength=self.size)
                return counts >= count if isinstance(concept, AtLeast) else counts <= count
            case Not(operand):
                return ~self.holds(operand)
            case Top() | Bottom():
                return np.full(self.size, isinstance(concept, Top))
            case _:
                return extension(self.index, concept)[self.ids]
