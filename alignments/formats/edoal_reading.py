"""Reading EDOAL expressions. Whatever has no counterpart here raises ValueError with the reason."""

from dataclasses import dataclass
from typing import TypeVar
from xml.etree.ElementTree import Element

from ...base.wording import excerpt
from ...ontologies.model.concepts import (
    BOTTOM,
    TOP,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Role,
    Some,
    conjunction,
    depth,
    disjunction,
)
from ...ontologies.model.iris import NOTHING, THING
from ...ontologies.model.literals import DataAnd, DataNot, DataOneOf, DataRange
from ...ontologies.model.relations import (
    Chain,
    DataProperty,
    Expression,
    Relation,
    Restricted,
    Union,
    expression_length,
    relates_values,
)
from ..correspondences import CellEntity
from .edoal_terms import (
    ANY_VALUE,
    about,
    all_of,
    any_of,
    comparator_of,
    compared_values,
    datatype_of,
    held,
    literal_of,
    part,
    tag_of,
)

E = TypeVar("E", bound=Expression)

MAX_DEPTH = 200
"""Elements within elements. A level of an expression takes two to five."""
MAX_LENGTH = 10_000
MAX_STEPS = 64


@dataclass(frozen=True, slots=True)
class _Attribute:
    """An EDOAL relation or property: the pairs of `base` (of everything, if None) that meet each condition."""

    base: Relation | None = None
    domain: Concept = TOP
    range: Concept = TOP
    values: DataRange = ANY_VALUE
    identity: bool = False


def read_entity(element: Element) -> CellEntity:
    """The IRI of a named entity, and otherwise its expression."""
    level = [element]
    for _ in range(MAX_DEPTH):
        if not (level := [child for parent in level for child in parent]):
            break
    else:
        raise ValueError(f"an expression is nested deeper than {MAX_DEPTH} elements")
    if (iri := about(element)) and not len(element):
        return iri
    if tag_of(element).startswith(("Relation", "Property")):
        return _relation(_attribute(element))
    return _class(element)


def _limited(expression: E) -> E:
    """A union or an exact count repeats what is inside it, so a small file could otherwise grow without end."""
    too_long = expression_length(expression) > MAX_LENGTH
    if too_long or (isinstance(expression, Concept) and depth(expression) > MAX_STEPS):
        raise ValueError(f"an expression has more than {MAX_LENGTH:,} symbols or {MAX_STEPS} steps")
    return expression


def _class(element: Element) -> Concept:
    if not len(element):
        if not (iri := about(element)):
            raise ValueError("a class has neither a name nor a definition")
        return {THING: TOP, NOTHING: BOTTOM}.get(iri, Named(iri))
    if tag_of(element) != "Class":
        return _limited(_restriction(element))
    constructor = part(element, "and", "or", "not")
    if tag_of(constructor) == "not":
        return Not(_class(held(constructor)))
    return (conjunction if tag_of(constructor) == "and" else disjunction)(map(_class, constructor))


def _restriction(element: Element) -> Concept:
    attribute = _attribute(held(part(element, "onAttribute")))
    match tag_of(element):
        case "AttributeDomainRestriction":
            quantifier = part(element, "exists", "all", "class")
            filler = _class(held(quantifier))
            if tag_of(quantifier) == "exists":
                return _some(attribute, filler)
            if isinstance(attribute.base, Role) and attribute == _Attribute(attribute.base):
                return Only(attribute.base, filler)
            return Not(_some(attribute, Not(filler)))
        case "AttributeTypeRestriction":
            return Not(_some(attribute, DataNot(datatype_of(element))))
        case "AttributeValueRestriction":
            value = held(part(element, "value"))
            if tag_of(value) in ("Instance", "value") and about(value) and comparator_of(element) == "=":
                return _some(attribute, OneOf((about(value),)))
            return _some(attribute, compared_values(element))
        case "AttributeOccurenceRestriction" | "AttributeOccurrenceRestriction":
            return _occurrences(attribute, comparator_of(element), literal_of(element).lexical.strip())
        case other:
            raise ValueError(f"{excerpt(other, 40)} is not a class expression")


def _occurrences(attribute: _Attribute, operator: str, number: str) -> Concept:
    if not (number.isascii() and number.isdigit() and len(number) < 10):
        raise ValueError("a count is not a whole number")
    count = int(number)
    lower = [_at_least(count + (operator == ">"), attribute)] if operator != "<" else []
    upper = [_at_least(count + (operator == "="), attribute)] if operator != ">" else []
    at_most = [AtMost(c.count - 1, c.role, c.filler) if isinstance(c, AtLeast) else Not(c) for c in upper]
    return conjunction(lower + at_most)


def _at_least(count: int, attribute: _Attribute) -> Concept:
    if count < 2:
        return _some(attribute, TOP) if count else TOP
    if isinstance(attribute.base, Role) and not attribute.identity:
        return conjunction((attribute.domain, AtLeast(count, attribute.base, attribute.range)))
    if isinstance(attribute.base, DataProperty):
        return conjunction((attribute.domain, DataSome(attribute.base.iri, attribute.values, count)))
    raise ValueError("it counts along a chain or a union")


def _some(attribute: _Attribute, filler: Concept | DataRange) -> Concept:
    if attribute.identity and isinstance(filler, Concept) and isinstance(attribute.base, Role | None):
        loop = HasSelf(attribute.base) if attribute.base else TOP
        return conjunction((attribute.domain, attribute.range, filler, loop))
    if attribute.values != ANY_VALUE:
        filler = DataAnd((attribute.values, filler)) if isinstance(filler, DataRange) else attribute.values
    return _reaching(_relation(_Attribute(attribute.base, attribute.domain, attribute.range)), filler)


def _reaching(relation: Relation, filler: Concept | DataRange) -> Concept:
    """∃relation.filler, for a relation of any shape."""
    match relation, filler:
        case Chain(steps), _:
            for step in reversed(steps[1:]):
                filler = _limited(_reaching(step, filler))
            return _reaching(steps[0], filler)
        case Union(operands), _:
            united = BOTTOM
            for operand in operands:
                united = _limited(disjunction((united, _reaching(operand, filler))))
            return united
        case Restricted(inner, domain, range_), _:
            filler = conjunction((range_, filler)) if isinstance(filler, Concept) else filler
            return conjunction((domain, _reaching(inner, filler)))
        case Role() as role, OneOf((individual,)):
            return HasValue(role, individual)
        case Role() as role, _ if isinstance(filler, Concept):
            return Some(role, filler)
        case DataProperty(iri), DataOneOf((literal,)):
            return DataValue(iri, literal)
        case DataProperty(iri), _ if filler == TOP or isinstance(filler, DataRange):
            return DataSome(iri, filler if isinstance(filler, DataRange) else ANY_VALUE)
        case _:
            raise ValueError("it mixes individuals and values")


def _relation(attribute: _Attribute) -> Relation:
    if attribute.base is None or attribute.identity:
        raise ValueError("a relation is built on no property")
    if attribute.values != ANY_VALUE:
        raise ValueError("a property is restricted by its values")
    unrestricted = attribute.domain == attribute.range == TOP
    return attribute.base if unrestricted else Restricted(attribute.base, attribute.domain, attribute.range)


def _attribute(element: Element) -> _Attribute:
    match tag_of(element):
        case "RelationDomainRestriction" | "PropertyDomainRestriction":
            return _Attribute(domain=_class(held(part(element, "class"))))
        case "RelationCoDomainRestriction":
            return _Attribute(range=_class(held(part(element, "class"))))
        case "PropertyTypeRestriction":
            return _Attribute(values=datatype_of(element))
        case "PropertyValueRestriction":
            return _Attribute(values=compared_values(element))
        case tag if not len(element):
            if not (iri := about(element)):
                raise ValueError("a property has neither a name nor a definition")
            return _Attribute(DataProperty(iri) if tag == "Property" else Role(iri))
        case _:
            return _constructed(tag_of(element[0]), [_attribute(operand) for operand in element[0]])


def _constructed(constructor: str, operands: list[_Attribute]) -> _Attribute:
    def only_restrict(field: str) -> bool:
        return all(operand == _Attribute(**{field: getattr(operand, field)}) for operand in operands)

    match constructor, operands:
        case "compose", []:
            return _Attribute(identity=True)
        case (("and" | "or" | "compose"), [operand]):
            return operand
        case "and", _:
            return _intersection(operands)
        case "or", _ if only_restrict("values"):
            return _Attribute(values=any_of([operand.values for operand in operands]))
        case "not", [operand] if only_restrict("values"):
            return _Attribute(values=DataNot(operand.values))
        case (("or" | "not"), [_, *_]) if only_restrict("domain") or only_restrict("range"):
            end = "domain" if only_restrict("domain") else "range"
            united = disjunction(getattr(operand, end) for operand in operands)
            concept = united if constructor == "or" else Not(united)
            return _Attribute(domain=concept) if end == "domain" else _Attribute(range=concept)
        case "or", _ if len({relates_values(_relation(operand)) for operand in operands}) == 1:
            return _Attribute(Union(tuple(map(_relation, operands))))
        case "compose", _ if not any(relates_values(_relation(step)) for step in operands[:-1]):
            return _Attribute(Chain(tuple(map(_relation, operands))))
        case "inverse", [operand]:
            return _Attribute(operand.base and _inverse(operand.base), operand.range, operand.domain)
        case "symmetric", [operand]:
            return _Attribute(_limited(Union((_relation(operand), _inverse(_relation(operand))))))
        case _:
            raise ValueError(f"this use of {excerpt(constructor, 40)} on a property is not supported")


def _intersection(operands: list[_Attribute]) -> _Attribute:
    bases = {operand.base for operand in operands} - {None}
    if len(bases) > 1:
        raise ValueError("it intersects two properties")
    values = tuple(operand.values for operand in operands if operand.values != ANY_VALUE)
    return _Attribute(
        next(iter(bases), None),
        conjunction(operand.domain for operand in operands),
        conjunction(operand.range for operand in operands),
        all_of(values),
        any(operand.identity for operand in operands),
    )


def _inverse(relation: Relation) -> Relation:
    match relation:
        case Role():
            return relation.inverted()
        case Chain(steps):
            return Chain(tuple(map(_inverse, reversed(steps))))
        case Union(operands):
            return Union(tuple(map(_inverse, operands)))
        case Restricted(inner, domain, range_):
            return Restricted(_inverse(inner), range_, domain)
        case _:
            raise ValueError("it inverts a data property")
