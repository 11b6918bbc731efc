"""The leaves of an EDOAL expression: names, literals, datatypes and comparisons."""

from xml.etree.ElementTree import Element

from ...base.wording import excerpt
from ...ontologies.model.iris import XSD
from ...ontologies.model.literals import (
    ANY_LITERAL,
    LANG_STRING,
    STRING,
    DataAnd,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
    value_of,
    value_space,
)

ANY_VALUE = Datatype(ANY_LITERAL)
_OPERATORS = {"equals": "=", "lower-than": "<", "greater-than": ">"}


def tag_of(element: Element) -> str:
    return element.tag.rpartition("}")[2].rpartition(":")[2]


def _field(element: Element, *names: str) -> str | None:
    """RDF/XML allows a text as an attribute or as a child."""
    found = [value for key, value in element.items() if key.rpartition("}")[2].rpartition(":")[2] in names]
    return next(iter(found + [child.text or "" for child in element if tag_of(child) in names]), None)


def about(element: Element) -> str:
    if tag_of(element) == "Property" and _field(element, "lang"):
        raise ValueError("a property is restricted by its values")
    return (_field(element, "about", "resource") or "").strip()


def part(element: Element, *tags: str) -> Element:
    for child in element:
        if tag_of(child) in tags:
            return child
    raise ValueError(f"{excerpt(tag_of(element), 40)} has no {' or '.join(tags)}")


def held(holder: Element) -> Element:
    """What a constructor holds, whether as a child or as its own rdf:resource."""
    return holder[0] if len(holder) else holder


def any_of(ranges: list[DataRange]) -> DataRange:
    """EDOAL spells `>= 3` as `> 3 or = 3`."""
    match ranges:
        case [Datatype(iri, (Facet("<" | ">" as strict, bound),)), DataOneOf((equal,))] if equal == bound:
            return Datatype(iri, (Facet(strict + "=", bound),))
        case _ if all(isinstance(each, DataOneOf) for each in ranges):
            return DataOneOf(tuple(x for each in ranges if isinstance(each, DataOneOf) for x in each.literals))
        case _:
            return DataOr(tuple(ranges))


def all_of(ranges: tuple[DataRange, ...]) -> DataRange:
    """A datatype and bounds on it are one range."""
    match ranges:
        case (Datatype(iri, facets), Datatype(space, bounds), *rest) if space == value_space(iri):
            return all_of((Datatype(iri, facets + bounds), *rest)) if len(rest) < 4 else DataAnd(ranges)
        case _:
            return DataAnd(ranges) if len(ranges) > 1 else next(iter(ranges), ANY_VALUE)


def comparator_of(element: Element) -> str:
    comparator = held(part(element, "comparator"))
    name = (about(comparator) or comparator.text or "").strip().rpartition("#")[2].rpartition("/")[2]
    if name not in _OPERATORS:
        raise ValueError(f"the comparator {excerpt(name, 40)} is not supported")
    return _OPERATORS[name]


def compared_values(element: Element) -> DataRange:
    operator, literal = comparator_of(element), literal_of(element)
    if operator == "=":
        return DataOneOf((literal,))
    return Datatype(value_space(literal.datatype), (Facet(operator, literal),))


def datatype_of(element: Element) -> Datatype:
    datatype = held(part(element, "datatype"))
    return Datatype(_expanded(about(datatype) or datatype.text or ANY_LITERAL))


def _expanded(datatype: str) -> str:
    datatype = datatype.strip()
    return XSD + datatype[4:] if datatype.startswith("xsd:") else datatype


def literal_of(element: Element) -> Literal:
    value = held(part(element, "value"))
    if tag_of(value) not in ("Literal", "value"):
        raise ValueError("a value is computed, or is another property's")
    text, language = _field(value, "string") or value.text or "", _field(value, "lang") or ""
    datatype = LANG_STRING if language else _expanded(_field(value, "type", "datatype") or STRING)
    literal = Literal(text, datatype, language)
    try:
        value_of(literal)
    except ValueError:
        raise ValueError("a value does not fit its datatype") from None
    return literal
