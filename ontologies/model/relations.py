"""Expressions whose members are pairs: properties, and what is built from them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from .concepts import TOP, Concept, Named, Role, length


@dataclass(frozen=True, slots=True, order=True)
class DataProperty:
    iri: str


@dataclass(frozen=True, slots=True)
class Chain:
    """r ∘ s. Only the last step may be a data property."""

    steps: tuple["Relation", ...]


@dataclass(frozen=True, slots=True)
class Union:
    operands: tuple["Relation", ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "operands", tuple(sorted(set(self.operands), key=repr)))


@dataclass(frozen=True, slots=True)
class Restricted:
    """The pairs of `relation` whose first is in `domain` and whose second is in `range`."""

    relation: "Relation"
    domain: Concept = TOP
    range: Concept = TOP


@dataclass(frozen=True, slots=True)
class Computed:
    """Each individual with the value of a formula, such as `round(latitude, 3)`. `formulas` lists the functions."""

    function: str
    arguments: tuple["Relation | str", ...]
    """A constant is text, even if it is a number."""

    @property
    def operands(self) -> tuple["Relation", ...]:
        return tuple(each for each in self.arguments if not isinstance(each, str))


Relation = Role | DataProperty | Chain | Union | Restricted | Computed
Expression = Concept | Relation

Entity = Named | Role | DataProperty
TermKind = Literal["class", "property", "data-property"]
ENTITIES: Mapping[TermKind, type[Entity]] = {"class": Named, "property": Role, "data-property": DataProperty}


def relates_values(relation: Relation) -> bool:
    """Whether the second of each pair is a data value."""
    match relation:
        case Role() | DataProperty():
            return isinstance(relation, DataProperty)
        case Computed():
            return True
        case Chain(inner) | Union(inner):
            return relates_values(inner[-1])
        case Restricted(inner):
            return relates_values(inner)


def end_classes(expression: Expression) -> tuple[Concept, ...]:
    """The class expressions that restrict a relation; a class expression gives itself."""
    match expression:
        case Role() | DataProperty():
            return ()
        case Chain(inner) | Union(inner) | Computed(operands=inner):
            return tuple(end for part in inner for end in end_classes(part))
        case Restricted(inner, domain, range_):
            return (*end_classes(inner), *(end for end in (domain, range_) if end != TOP))
        case _:
            return (expression,)


def expression_length(expression: Expression) -> int:
    match expression:
        case Role(_, inverse):
            return 1 + inverse
        case DataProperty():
            return 1
        case Computed(_, arguments):
            return 1 + sum(1 if isinstance(each, str) else expression_length(each) for each in arguments)
        case Chain(inner) | Union(inner):
            return len(inner) - 1 + sum(map(expression_length, inner))
        case Restricted(inner, domain, range_):
            return expression_length(inner) + sum(1 + length(end) for end in (domain, range_) if end != TOP)
        case _:
            return length(expression)
