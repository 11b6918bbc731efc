"""Writing expressions in EDOAL, the Alignment format's language for complex correspondences."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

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
)
from ...ontologies.model.literals import (
    ANY_LITERAL,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
)
from ...ontologies.model.relations import (
    Chain,
    Computed,
    DataProperty,
    Expression,
    Relation,
    Restricted,
    Union,
    relates_values,
)

_NAMESPACE = "http://ns.inria.org/edoal/1.0/#"
_STRICT = {"<": "lower-than", ">": "greater-than"}


def entity_element(expression: Expression) -> Element:
    """Raises ValueError for the one thing that EDOAL cannot say, a bound on the length of a text."""
    return _relation(expression) if isinstance(expression, Relation) else _class(expression)


def _element(tag: str, *children: Element) -> Element:
    element = Element(f"edoal:{tag}")
    element.extend(children)
    return element


def _named(tag: str, iri: str) -> Element:
    return Element(f"edoal:{tag}", {"rdf:about": iri})


def _built(tag: str, constructor: str, operands: Iterable[Element]) -> Element:
    collection = _element(constructor, *operands)
    collection.set("rdf:parseType", "Collection")
    return _element(tag, collection)


def _compared(tag: str, comparator: str, value: Element | int, *on: Element) -> Element:
    holder = _element("value") if isinstance(value, int) else _element("value", value)
    holder.text = str(value) if isinstance(value, int) else None
    comparison = Element("edoal:comparator", {"rdf:resource": _NAMESPACE + comparator})
    return _element(tag, *(_element("onAttribute", attribute) for attribute in on), comparison, holder)


def _quantified(attribute: Element, quantifier: str, filler: Concept) -> Element:
    on = _element("onAttribute", attribute)
    return _element("AttributeDomainRestriction", on, _element(quantifier, _class(filler)))


def _identity() -> Element:
    """A path of no steps. It lets EDOAL speak of the individual itself."""
    return _built("Relation", "compose", ())


def _class(concept: Concept) -> Element:
    occurrences, valued = "AttributeOccurenceRestriction", "AttributeValueRestriction"
    match concept:
        case Named(iri):
            return _named("Class", iri)
        case Top() | Bottom():
            return _built("Class", "and" if concept == TOP else "or", ())
        case And(operands) | Or(operands):
            return _built("Class", "and" if isinstance(concept, And) else "or", map(_class, operands))
        case Not(operand):
            return _element("Class", _element("not", _class(operand)))
        case Some(role, filler):
            return _quantified(_relation(role), "exists", filler)
        case Only(role, filler):
            return _quantified(_relation(role), "all", filler)
        case AtLeast(0) | DataSome(count=0):
            return _class(TOP)
        case AtLeast(count, role, filler):
            return _compared(occurrences, "greater-than", count - 1, _relation(Restricted(role, TOP, filler)))
        case AtMost(count, role, filler):
            return _compared(occurrences, "lower-than", count + 1, _relation(Restricted(role, TOP, filler)))
        case HasValue(role, individual):
            return _compared(valued, "equals", _named("Instance", individual), _relation(role))
        case HasSelf(role):
            return _quantified(_built("Relation", "and", (_relation(role), _identity())), "exists", TOP)
        case OneOf(individuals):
            each = (_compared(valued, "equals", _named("Instance", iri), _identity()) for iri in individuals)
            return _built("Class", "or", each)
        case DataValue(iri, literal):
            return _compared(valued, "equals", _literal(literal), _named("Property", iri))
        case DataSome(iri, range_, count):
            attribute = _named("Property", iri)
            if range_ != Datatype(ANY_LITERAL):
                attribute = _built("Property", "and", (attribute, _values(range_)))
            return _compared(occurrences, "greater-than", count - 1, attribute)


def _relation(relation: Relation) -> Element:
    tag = "Property" if relates_values(relation) else "Relation"
    match relation:
        case Role(iri, True):
            return _element(tag, _element("inverse", _named(tag, iri)))
        case Role(iri) | DataProperty(iri):
            return _named(tag, iri)
        case Chain(steps):
            return _built(tag, "compose", map(_relation, steps))
        case Computed():
            raise ValueError("EDOAL has no functions of its own")
        case Union(operands):
            return _built(tag, "or", map(_relation, operands))
        case Restricted(inner, domain, range_):
            ends = [
                _element(f"{tag}{end}Restriction", _element("class", _class(concept)))
                for end, concept in (("Domain", domain), ("CoDomain", range_))
                if concept != TOP
            ]
            return _built(tag, "and", (_relation(inner), *ends)) if ends else _relation(inner)


def _values(range_: DataRange) -> Element:
    """The property that joins everything to the values of a range."""
    match range_:
        case Datatype(iri, facets):
            typed = _element("PropertyTypeRestriction", _element("datatype", _named("Datatype", iri)))
            return _built("Property", "and", (typed, *map(_facet, facets))) if facets else typed
        case DataOneOf(literals):
            return _built("Property", "or", (_value("equals", literal) for literal in literals))
        case DataNot(operand):
            return _element("Property", _element("not", _values(operand)))
        case DataAnd(operands) | DataOr(operands):
            return _built("Property", "and" if isinstance(range_, DataAnd) else "or", map(_values, operands))


def _facet(facet: Facet) -> Element:
    if facet.operator[0] not in _STRICT:
        raise ValueError(f"EDOAL has no {facet.operator}")
    strict = _value(_STRICT[facet.operator[0]], facet.bound)
    return (
        strict if facet.operator in _STRICT else _built("Property", "or", (strict, _value("equals", facet.bound)))
    )


def _value(comparator: str, literal: Literal) -> Element:
    return _compared("PropertyValueRestriction", comparator, _literal(literal))


def _literal(literal: Literal) -> Element:
    kind = {"edoal:lang": literal.language} if literal.language else {"edoal:type": literal.datatype}
    return Element("edoal:Literal", {"edoal:string": literal.lexical, **kind})
