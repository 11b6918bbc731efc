"""Axioms as the nested lists that a survey carries. docs/protocol.md gives the grammar.

No individual and no data value is written: each is a number, as is each entity that is not offered.
"""

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable
from typing import Any

from ..ontologies.model.concepts import (
    BOTTOM,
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
    conjunction,
    disjunction,
    normal_form,
)
from ..ontologies.model.literals import DataNot, DataOneOf, DataRange, Datatype, Literal
from ..ontologies.model.relations import DataProperty, Entity
from ..ontologies.model.tbox import TBox
from .entities import UNNAMED


def terms_of(tbox: TBox, offered: Collection[Entity]) -> list[list[Any]]:
    return _Writer(offered).axioms(tbox)


class _Writer:
    def __init__(self, offered: Collection[Entity]) -> None:
        self._offered = offered
        self._numbers: dict[Hashable, int] = {}

    def axioms(self, tbox: TBox) -> list[list[Any]]:
        name, role = self._name, self._role
        return [
            *(["subclass", *map(self._concept, pair)] for pair in tbox.inclusions),
            *(["disjoint", *map(self._concept, group)] for group in tbox.disjoint),
            *(["subproperty", list(map(role, steps)), role(head)] for steps, head in tbox.role_inclusions),
            *(["data-subproperty", *(name(DataProperty(iri)) for iri in pair)] for pair in tbox.data_inclusions),
            *(
                ["functional", role(each)] if isinstance(each, Role) else ["data-functional", name(each)]
                for each in tbox.functional
            ),
            *(["data-range", name(DataProperty(iri)), self._range(range_)] for iri, range_ in tbox.data_ranges),
        ]

    def _concept(self, concept: Concept) -> Any:
        match concept:
            case Named():
                return self._name(concept)
            case Top() | Bottom():
                return ["and" if concept == TOP else "or"]
            case And(operands) | Or(operands):
                return ["and" if isinstance(concept, And) else "or", *map(self._concept, operands)]
            case Not(operand):
                return ["not", self._concept(operand)]
            case Some(role, filler):
                return self._concept(AtLeast(1, role, filler))
            case AtLeast(count, role, filler) | AtMost(count, role, filler):
                bound = "min" if isinstance(concept, AtLeast) else "max"
                return [bound, count, self._role(role), self._concept(filler)]
            case Only(role, filler):
                return ["only", self._role(role), self._concept(filler)]
            case HasSelf(role):
                return ["self", self._role(role)]
            case HasValue(role, individual):
                return self._concept(Some(role, OneOf((individual,))))
            case OneOf(individuals):
                return ["one-of", *map(self._number, individuals)]
            case DataValue(iri, literal):
                return self._concept(DataSome(iri, DataOneOf((literal,))))
            case DataSome(iri, range_, count):
                return ["data-min", count, self._name(DataProperty(iri)), self._range(range_)]

    def _role(self, role: Role) -> Any:
        name = self._name(Role(role.iri))
        return ["inverse", name] if role.inverse else name

    def _range(self, range_: DataRange) -> Any:
        match range_:
            case Datatype(iri, facets):
                return ["values", self._number(range_), iri] if facets else iri
            case DataOneOf(literals):
                return ["values", self._number(range_), *sorted({each.datatype for each in literals})]
            case _:
                return ["values", self._number(range_)]

    def _name(self, entity: Entity) -> str | int:
        return entity.iri if entity in self._offered else self._number(entity)

    def _number(self, thing: Hashable) -> int:
        return self._numbers.setdefault(thing, len(self._numbers))


def tbox_from(terms: Iterable[Any]) -> TBox:
    """Raises ValueError for anything outside the grammar."""
    fields: dict[str, list[Any]] = defaultdict(list)
    for term in terms:
        match term:
            case ["subclass", sub, sup]:
                fields["inclusions"].append((normal_form(_concept(sub)), normal_form(_concept(sup))))
            case ["disjoint", *group]:
                fields["disjoint"].append(tuple(map(_concept, group)))
            case ["subproperty", [_, *_] as steps, head]:
                fields["role_inclusions"].append((tuple(map(_role, steps)), _role(head)))
            case ["data-subproperty", sub, sup]:
                fields["data_inclusions"].append((_data_property(sub), _data_property(sup)))
            case ["functional", role]:
                fields["functional"].append(_role(role))
            case ["data-functional", name]:
                fields["functional"].append(DataProperty(_data_property(name)))
            case ["data-range", name, range_]:
                fields["data_ranges"].append((_data_property(name), _range(range_)))
            case _:
                raise ValueError("not an axiom")
    return TBox(**{name: tuple(axioms) for name, axioms in fields.items()})


def _concept(term: Any) -> Concept:
    match term:
        case ["and", *operands]:
            return conjunction(map(_concept, operands))
        case ["or", *operands]:
            return disjunction(map(_concept, operands))
        case ["not", operand]:
            return Not(_concept(operand))
        case ["min" | "max" as bound, int(count), role, filler] if count >= 0:
            return (AtLeast if bound == "min" else AtMost)(count, _role(role), _concept(filler))
        case ["only", role, filler]:
            return Only(_role(role), _concept(filler))
        case ["self", role]:
            return HasSelf(_role(role))
        case ["one-of", *individuals]:
            return OneOf(tuple(_iri(each, "individual") for each in individuals)) if individuals else BOTTOM
        case ["data-min", int(count), name, range_] if count >= 0:
            return DataSome(_data_property(name), _range(range_), count) if count else TOP
        case _:
            return Named(_iri(term, "class"))


def _role(term: Any) -> Role:
    match term:
        case ["inverse", name]:
            return Role(_iri(name, "property"), inverse=True)
        case _:
            return Role(_iri(term, "property"))


def _data_property(term: Any) -> str:
    return _iri(term, "data_property")


def _range(term: Any) -> DataRange:
    """A set of values that is known only by its number stands for itself, within its datatypes if it has any."""
    match term:
        case ["values", number]:
            return DataNot(Datatype(_iri(number, "values")))
        case ["values", number, *datatypes]:
            return DataOneOf(tuple(Literal(_iri(number, "values"), _iri(each, "datatype")) for each in datatypes))
        case _:
            return Datatype(_iri(term, "datatype"))


def _iri(term: Any, kind: str) -> str:
    if isinstance(term, str) and term:
        return term
    if isinstance(term, int):
        return f"{UNNAMED}unnamed_{kind}_{term}"
    raise ValueError("not a name")
