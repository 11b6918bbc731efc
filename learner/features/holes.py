"""The places in a concept, and what the whole covers when something else fills one."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from ...ontologies.index import Bits
from ...ontologies.model.concepts import (
    BOTTOM,
    TOP,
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
from .bitsets import Mask, Words, spread, to_words, transpose, unpack_bits
from .neighbourhood import Frontier


class Level(NamedTuple):
    """The whole concept, or one filler in it, with the individuals that it is evaluated on."""

    frontier: Frontier
    role: Role | None = None
    """The role whose filler it is."""
    lift: Callable[[Words], Words] = lambda columns: columns
    """Turns the truth values of many versions of this level into those of the whole concept.

    Each version has a column of bits, and each individual a row.
    """
    pairs: int = 0
    """How many pairs `lift` has to follow."""


class Hole(NamedTuple):
    """A place in a concept, where a part could be replaced by a filling.

    For an individual of which the filling holds, the level's truth value is in `high`. For any other it is in
    `low`.
    """

    part: Concept
    parent: type[Concept] | None
    level: Level
    high: Mask
    low: Mask
    put: Callable[[Concept], Concept]

    @property
    def is_outer(self) -> bool:
        """Whether it lies outside all fillers, so that a filling decides each example by itself."""
        return self.level.role is None

    def filled(self, mask: Mask) -> Mask:
        """What the level covers with a filling that covers this."""
        return mask & (self.high ^ self.low) ^ self.low

    def columns(self, fillings: Words) -> Words:
        """`filled`, for a column of bits for each filling."""
        size = self.level.frontier.size
        high, low = map(spread, unpack_bits(to_words([self.high, self.low], size), size))
        return fillings & (high ^ low) ^ low

    def evaluate(self, fillings: Words, count: int) -> Words:
        """A row for each of the first `count` columns of fillings: what the whole covers with it."""
        return transpose(self.level.lift(self.columns(fillings)), count)

    def outcomes(self) -> Bits:
        """Three rows: what the whole concept covers as it is, with ⊤ in the hole, and with ⊥ in it."""
        frontier = self.level.frontier
        rows = to_words([self.filled(frontier.mask(self.part)), self.high, self.low], frontier.size)
        if self.is_outer:
            return unpack_bits(rows, frontier.size)
        return unpack_bits(self.level.lift(transpose(rows, frontier.size)), 3).T

    def beside(self, kind: type[And | Or]) -> "Hole":
        """The empty place of F in `part ⊓ F` or `part ⊔ F`."""
        now = self.filled(self.level.frontier.mask(self.part))
        if kind is And:
            return Hole(TOP, And, self.level, now, self.low, lambda new: self.put(conjunction((self.part, new))))
        return Hole(BOTTOM, Or, self.level, self.high, now, lambda new: self.put(disjunction((self.part, new))))


def holes(concept: Concept, frontier: Frontier, *, outer: bool = False) -> Iterator[Hole]:
    """The place of each part, outermost first. With `outer`, only those outside all fillers."""
    pending = [Hole(concept, None, Level(frontier), frontier.everyone, 0, lambda part: part)]
    while pending:
        yield (hole := pending.pop())
        if isinstance(part := hole.part, And | Or):
            masks = list(map(hole.level.frontier.mask, part.operands))
            pending += [_operand(hole, part, masks, position) for position in reversed(range(len(masks)))]
        elif not outer and isinstance(part, Some | Only | AtLeast | AtMost):
            pending.append(_filler(hole, part))
        elif not outer and isinstance(part, Not):
            pending.append(_negated(hole, part))


def _operand(hole: Hole, junction: And | Or, masks: list[Mask], position: int) -> Hole:
    operands, others = junction.operands, masks[:position] + masks[position + 1 :]
    if isinstance(junction, And):
        join, high, low = conjunction, hole.filled(reduce(and_, others, -1)), hole.low
    else:
        join, high, low = disjunction, hole.high, hole.filled(reduce(or_, others, 0))

    def put(part: Concept) -> Concept:
        return hole.put(join((*operands[:position], part, *operands[position + 1 :])))

    return Hole(operands[position], type(junction), hole.level, high, low, put)


def _negated(hole: Hole, negated: Not) -> Hole:
    return Hole(negated.operand, Not, hole.level, hole.low, hole.high, lambda part: hole.put(negation(part)))


def _filler(hole: Hole, restriction: Some | Only | AtLeast | AtMost) -> Hole:
    outside = hole.level
    hop = outside.frontier.hop(restriction.role)

    def verdicts(fillers: Words) -> Words:
        match restriction:
            case Some():
                return hop.at_least(1, fillers)
            case Only():
                return ~hop.at_least(1, ~fillers)
            case AtLeast(count):
                return hop.at_least(count, fillers)
            case AtMost(count):
                return ~hop.at_least(count + 1, fillers)

    def lift(fillers: Words) -> Words:
        return outside.lift(hole.columns(verdicts(fillers)))

    def put(part: Concept) -> Concept:
        return hole.put(replace(restriction, filler=part))

    level = Level(hop.beyond, restriction.role, lift, outside.pairs + len(hop.fillers))
    return Hole(restriction.filler, type(restriction), level, hop.beyond.everyone, 0, put)
