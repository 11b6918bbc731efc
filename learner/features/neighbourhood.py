"""Evaluation on the part of the graph that some individuals reach, at a cost that ignores the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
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
    conjunction,
    disjunction,
    negation,
)
from ..fits import NO_ITEMS
from .bitsets import Words, pack_bits, spread, transpose, unpack_bits

_TYPES_BY_INDIVIDUAL: WeakKeyDictionary[Index, csr_array] = WeakKeyDictionary()


def row_sizes(matrix: csr_array, rows: Ids) -> Ids:
    return (matrix.indptr[rows + 1] - matrix.indptr[rows]).astype(np.int64)


def spans(starts: NDArray[np.integer], ends: NDArray[np.integer]) -> tuple[Ids, Ids]:
    """Each position from a start up to its end, as the number of its span (ascending) and the position."""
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
    beyond: "Frontier"


class Frontier:
    """Some individuals. Every array of bits has a position for each, and must not be written to."""

    def __init__(self, index: Index, ids: Ids) -> None:
        self.index = index
        self.ids = ids
        self.size = len(ids)
        self._links: dict[Role, Hop] = {}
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
        reached, fillers = np.unique(np.concatenate([NO_ITEMS, *(ids for _, ids in edges)]), return_inverse=True)
        beyond, start = Frontier(self.index, reached), 0
        for role, (subjects, _) in zip(roles, edges, strict=True):
            self._links[role] = Hop(subjects, fillers[start : start + len(subjects)], beyond)
            start += len(subjects)
        return beyond

    def link(self, role: Role) -> Hop:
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


class Scope:
    """A frontier with a `lean` for each individual: above zero if more positives than negatives reach it."""

    def __init__(self, frontier: Frontier, lean: NDArray[np.floating], role: Role | None = None) -> None:
        self.index = frontier.index
        self.individuals = frontier.ids
        self.holds = frontier.holds
        self.lean = lean
        self.role = role
        self._frontier = frontier
        self._steps: dict[Role, Passage] = {}

    def __len__(self) -> int:
        return len(self.individuals)

    def passage(self, role: Role) -> "Passage":
        if role not in self._steps:
            link = self._frontier.link(role)
            lean = np.bincount(link.fillers, self.lean[link.subjects], link.beyond.size).astype(np.float64)
            degrees = np.bincount(link.subjects, minlength=len(self))
            self._steps[role] = Passage(Scope(link.beyond, lean, role), link.subjects, link.fillers, degrees)
        return self._steps[role]


@dataclass(frozen=True, slots=True)
class Passage:
    """One role's pairs, from positions in a scope (`owners`) to positions in the next (`targets`)."""

    scope: Scope
    owners: Ids
    targets: Ids
    degrees: Ids

    def counts(self, filler: Concept) -> Ids:
        return np.bincount(self.owners[self.scope.holds(filler)[self.targets]], minlength=len(self.degrees))

    def at_least(self, count: int, fillers: Words) -> Words:
        """≥count r.F, for a column of bits for each F."""
        result = np.zeros((len(self.degrees), fillers.shape[1]), np.uint64)
        ends = np.cumsum(self.degrees)
        if count == 1:
            domain = np.flatnonzero(self.degrees)
            result[domain] = np.bitwise_or.reduceat(fillers[self.targets], (ends - self.degrees)[domain])
            return result
        kind = np.uint8 if self.degrees.max(initial=0) < 256 else np.int32
        pairs = (np.ones(len(self.targets), kind), self.targets, np.append(0, ends))
        matrix = csr_array(pairs, shape=(len(self.degrees), len(self.scope)))
        for first in range(0, fillers.shape[1], 8):
            counts = matrix @ unpack_bits(fillers[:, first : first + 8]).view(np.uint8)
            result[:, first : first + 8] = pack_bits(counts >= count)
        return result

    def up_to(self, most: int, fillers: Words) -> list[Words]:
        """`at_least` for each count from 1 to `most`, without unpacking the bits."""
        domain, starts = np.flatnonzero(self.degrees), np.cumsum(self.degrees) - self.degrees
        ranks = np.arange(len(self.targets)) - starts[self.owners]
        pairs, results = fillers[self.targets], []
        for count in range(most):
            if count:
                # Of each owner's pairs that are still counted, the first drops out.
                earlier = np.roll(pairs, 1, axis=0) & spread(ranks > 0)
                for level in range(int(ranks.max(initial=0)).bit_length()):
                    later = np.flatnonzero(ranks > 1 << level)
                    earlier[later] |= earlier[later - (1 << level)]
                pairs &= earlier
            results.append(np.zeros((len(self.degrees), fillers.shape[1]), np.uint64))
            results[-1][domain] = np.bitwise_or.reduceat(pairs, starts[domain])
        return results


@dataclass(frozen=True, slots=True)
class Hole:
    """A place in a concept. `put` fills it, and `lift` evaluates the whole for many fillings at once."""

    part: Concept
    scope: Scope
    put: Callable[[Concept], Concept]
    lift: Callable[[Words], Words]
    """Takes a row for each individual of `scope`, and gives one for each individual of the outermost scope."""
    parent: Concept | None = None
    pairs: int = 0
    """How many pairs `lift` has to follow."""

    def outcomes(self) -> Words:
        """Three rows: what the whole concept covers as it is, with ⊤ in the hole, and with ⊥."""
        return transpose(self.lift(spread(self.scope.holds(self.part)) & np.uint64(1) | np.uint64(2)), 3)


def holes(concept: Concept, scope: Scope) -> Iterator[Hole]:
    return _within(Hole(concept, scope, lambda part: part, lambda words: words))


def _within(hole: Hole) -> Iterator[Hole]:
    yield hole
    match hole.part:
        case And(operands) | Or(operands):
            for position in range(len(operands)):
                yield from _within(
                    _operand(hole, operands[position], operands[:position] + operands[position + 1 :])
                )
        case Some() | Only() | AtLeast() | AtMost():
            yield from _within(_filler(hole, hole.part))
        case Not(operand):
            put, lift = (lambda part: hole.put(negation(part))), (lambda words: hole.lift(~words))
            yield from _within(Hole(operand, hole.scope, put, lift, hole.part, hole.pairs))


def _operand(hole: Hole, operand: Concept, others: tuple[Concept, ...]) -> Hole:
    join, merge = (conjunction, np.bitwise_and) if isinstance(hole.part, And) else (disjunction, np.bitwise_or)

    def lift(words: Words) -> Words:
        return hole.lift(merge(words, spread(reduce(merge, map(hole.scope.holds, others)))) if others else words)

    return Hole(operand, hole.scope, lambda part: hole.put(join((*others, part))), lift, hole.part, hole.pairs)


def _filler(hole: Hole, restriction: Some | Only | AtLeast | AtMost) -> Hole:
    link = hole.scope.passage(restriction.role)

    def put(part: Concept) -> Concept:
        if isinstance(restriction, Some | Only):
            return hole.put(type(restriction)(restriction.role, part))
        return hole.put(type(restriction)(restriction.count, restriction.role, part))

    def lift(words: Words) -> Words:
        match restriction:
            case Some():
                return hole.lift(link.at_least(1, words))
            case Only():
                return hole.lift(~link.at_least(1, ~words))
            case AtLeast(count):
                return hole.lift(link.at_least(count, words))
            case AtMost(count):
                return hole.lift(~link.at_least(count + 1, words))

    return Hole(restriction.filler, link.scope, put, lift, restriction, hole.pairs + len(link.targets))
