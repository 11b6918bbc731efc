"""The part of the graph that some individuals reach, and the places in a concept where it can be edited."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    And,
    AtLeast,
    AtMost,
    Concept,
    Not,
    Only,
    Or,
    Role,
    Some,
    conjunction,
    disjunction,
    negation,
)
from .bitsets import Words, pack_bits, spread, transpose, unpack_bits
from .frontiers import Frontier


class Scope:
    """A frontier whose individuals have a `lean`, which is above zero where positives reach them most."""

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
    """A place in a concept. `lift` says what the whole would hold of, for many things put there at once."""

    part: Concept
    scope: Scope
    put: Callable[[Concept], Concept]
    lift: Callable[[Words], Words]
    """Takes a row for each individual of `scope`, and gives one for each individual of the outermost scope."""
    parent: Concept | None = None
    pairs: int = 0
    """How many pairs `lift` has to follow."""

    def outcomes(self) -> Words:
        """Three rows: what the whole holds of now, with ⊤ in the hole, and with ⊥."""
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
