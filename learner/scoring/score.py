"""The one score that chooses among definitions: the cost of stating one, plus that of listing its errors.

Scores are whole tenths of a symbol, and lower is better.
"""

import math
from functools import cache, lru_cache

import numpy as np

from ...ontologies.index import Bits, Ids
from ...ontologies.model.concepts import (
    TOP,
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    Top,
    is_alc,
    subconcepts,
)
from ...ontologies.model.literals import BOOLEAN, DataOr, Datatype
from ...ontologies.model.relations import Chain, Computed, DataProperty, Expression, Restricted, Union
from ..features.bitsets import Mask, Words, pack_bits, tally, to_mask

SYMBOL = 10
JOIN = 25
"""A connective costs more than a symbol, because each further part is another chance to fit by luck."""
# Small surcharges make the plainer construct win a tie: ∃r.A beats ¬A, and both beat a value.
CLOSED_WORLD = 11
COUNT = 12
INVERSE = 18
FLAG = 32
VALUE = 38
INTERVAL = 2 * VALUE + JOIN
NOT_ALC, NOT_OPEN_WORLD = 60, 20
"""Between definitions with as many errors, ALC wins even if it takes one more part."""
DEAREST_ERROR = 7 * SYMBOL
"""While searching, an error is worth no more than this, so that short formulas stay in the running."""

# Chosen on generated problems, from clean to very noisy.
_NAT = 9.5
_CHEAPEST_ERROR = 10.0
_FIRST_ERROR = 60.0
_INEXACT = 10**6


def step_cost(role: Role) -> int:
    return 2 * SYMBOL + role.inverse * INVERSE


@cache
def _joins(operands: int) -> int:
    """The cost of the connectives in a junction of this many operands.

    Their order carries no information, so each operand past the fourth costs less to add than the one before.
    """
    return sum(round(max(JOIN - _NAT * math.log(max(nth / 4, 1)), JOIN / 5)) for nth in range(2, operands + 1))


@lru_cache(1 << 12)
def cost(expression: Expression) -> int:
    match expression:
        case And(operands) | Or(operands) | Union(operands) | Chain(operands):
            return sum(map(cost, operands)) + _joins(len(operands))
        case Role(_, inverse):
            return SYMBOL + inverse * INVERSE
        case DataProperty():
            return SYMBOL
        case Computed(operands=operands):
            return SYMBOL + sum(map(cost, operands))
        case Restricted(relation, domain, range_):
            return cost(relation) + sum(JOIN + cost(end) for end in (domain, range_) if end != TOP)
        case _:
            return open_cost(expression) + CLOSED_WORLD * needs_closed_world(expression)


def open_cost(concept: Concept) -> int:
    """The cost without the surcharge for ¬, ∀ and counts, which a restriction pays only once."""
    match concept:
        case Named():
            return SYMBOL
        case Some(role, filler) | Only(role, filler):
            return step_cost(role) + open_cost(filler)
        case Top() | Bottom():
            return SYMBOL - 1
        case Not(operand):
            return SYMBOL + open_cost(operand)
        case And(operands) | Or(operands):
            return sum(map(open_cost, operands)) + _joins(len(operands))
        case AtLeast(_, role, filler) | AtMost(_, role, filler):
            return COUNT + step_cost(role) + open_cost(filler)
        case HasValue(role, _) | HasSelf(role):
            return VALUE + step_cost(role) - SYMBOL
        case DataValue(_, literal):
            return FLAG if literal.datatype == BOOLEAN else VALUE
        case DataSome(_, Datatype(_, (_, _)) | DataOr((Datatype(_, (_, _)), *_))):
            return INTERVAL
        case DataSome(_, _, count):
            return VALUE + COUNT * (count > 1)
        case OneOf(individuals):
            return VALUE * len(individuals)


def needs_closed_world(concept: Concept) -> bool:
    return any(isinstance(part, Not | Only | AtLeast | AtMost) for part in subconcepts(concept))


def is_vacuous(concept: Concept) -> bool:
    """Whether it holds of an individual of which nothing is known."""
    match concept:
        case And(operands):
            return all(map(is_vacuous, operands))
        case Or(operands):
            return any(map(is_vacuous, operands))
        case _:
            return isinstance(concept, Top | Not | Only | AtMost)


def plainness(concept: Concept) -> int:
    """The surcharge for leaving ALC, and for ¬, ∀ and counts, which an OWL reasoner cannot confirm."""
    return NOT_ALC * (not is_alc(concept)) + NOT_OPEN_WORLD * needs_closed_world(concept)


class Scoring:
    """Scores definitions by what they say of the examples, which are the first bits of a row."""

    def __init__(self, labels: Bits, *, exact: bool = False) -> None:
        self.labels = labels
        self.exact = exact
        self.positives = pack_bits(labels)
        self.negatives = pack_bits(~labels)
        self.width = len(self.positives)
        self.members, self.labelled = to_mask(self.positives), (1 << len(labels)) - 1
        # Naming e errors among n examples takes ln C(n, e) nats, so errors get cheaper as the data proves noisier.
        # The first few cost extra, because most teachers make none.
        nth = np.arange(1, len(labels) + 2)
        odds = np.maximum(len(labels) + 1 - nth, 1) / nth
        prices = np.maximum(_NAT * np.log(odds), _CHEAPEST_ERROR) + _FIRST_ERROR / nth**3.0
        self._prices = np.rint(prices).astype(int)
        self._losses = np.concatenate([[0], np.cumsum(self._prices) + exact * _INEXACT])

    def errors(self, words: Words) -> Ids:
        return tally((words[..., : self.width] ^ self.positives) & (self.positives | self.negatives))

    def errors_of(self, mask: Mask) -> int:
        return ((mask ^ self.members) & self.labelled).bit_count()

    def disagreements(self, words: Words) -> Words:
        """A column for each row: the examples that it gets wrong."""
        return np.ascontiguousarray((words[:, : self.width] ^ self.positives).T)

    def score(self, errors: Ids | int, costs: Ids | list[int] | int) -> Ids:
        return np.add(self._losses.take(errors, mode="clip"), costs)

    def price(self, errors: int) -> int:
        """The cost that a search may add to fix one of this many errors.

        It is up to twice what the error adds to the score, so that the search can pass through steps that gain
        nothing.
        """
        return min(2 * int(self._prices.take(errors - 1, mode="clip")), DEAREST_ERROR)
