"""Finds definitions that memorise the examples: they list them, or count how often a filler occurs."""

from collections.abc import Iterator, Mapping

from ...ontologies.index import Bits
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import (
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasValue,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    subconcepts,
)
from ...ontologies.model.literals import ANY_LITERAL, BOOLEAN, Datatype
from ..features.atoms import MANY
from ..features.holes import holes
from ..features.neighbourhood import Frontier

_HANDFUL = 8
_Restriction = Some | Only | AtLeast | AtMost


def leaves(concept: Concept) -> Iterator[Concept]:
    """The parts that the outer ⊓ and ⊔ combine."""
    if isinstance(concept, And | Or):
        for operand in concept.operands:
            yield from leaves(operand)
    else:
        yield concept


def names_a_value(part: Concept) -> bool:
    match part:
        case DataValue(_, literal):
            return literal.datatype != BOOLEAN
        case DataSome(_, range_, count):
            return range_ != Datatype(ANY_LITERAL) or count > MANY
        case AtLeast(count):
            return count > MANY
        case AtMost(count):
            return count >= MANY
        case _:
            return isinstance(part, HasValue | OneOf)


def is_valued(concept: Concept) -> bool:
    return any(map(names_a_value, subconcepts(concept)))


def several(examples: Bits) -> int:
    """How many examples a value must decide to be used in a definition. Two will do if there are only a handful."""
    count = int(examples.sum())
    return min(count, 2) if count < _HANDFUL else MANY


def lists_examples(concept: Concept, frontier: Frontier, labels: Bits) -> bool:
    """Whether some value, individual or threshold in it is there for the sake of one or two examples.

    Each must let in several positives that would be out without it, and shut out several negatives.
    """
    if not is_valued(concept):
        return False
    least_in, least_out = max(2, several(labels)), several(~labels)
    for hole in holes(concept, frontier):
        if isinstance(hole.part, OneOf):
            return True
        if not names_a_value(hole.part):
            continue
        now, always, never = hole.outcomes()
        let_in, shut_out = labels & now & ~(always & never), ~labels & ~now & (always | never)
        if let_in.sum() < least_in or shut_out.sum() < least_out:
            return True
        if isinstance(hole.part, DataValue | HasValue) and (
            ((now != never) & (now == labels)).sum() < MANY or extension(frontier.index, hole.part).sum() < MANY
        ):
            return True
    return False


def counts_the_sample(concept: Concept, popular: Mapping[Role, Role]) -> bool:
    """Whether a filler depends on the many individuals that point to it, which change as the data grows.

    That is a count along a `popular` inverse, or a step straight back along one: ∃r.(≤23 r⁻.⊤), or ∃r.∃r⁻.A.
    """
    return bool(popular) and any(
        isinstance(inner, _Restriction)
        and inner.role in popular
        and (isinstance(inner, AtLeast | AtMost) or popular[inner.role] == outer.role)
        for outer in subconcepts(concept)
        if isinstance(outer, _Restriction)
        for inner in leaves(outer.filler)
    )
