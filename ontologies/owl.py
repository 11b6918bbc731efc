"""Writing class expressions as OWL 2, in Turtle."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import count
from typing import Any

import rdflib
from rdflib import OWL, RDF, RDFS, XSD, BNode, URIRef
from rdflib.term import Node

from .definitions import CLOSED_WORLD_COMMENT, Definition
from .index.extensions import depends_on_closed_world
from .model.concepts import (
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
    subconcepts,
)
from .model.literals import (
    ANY_LITERAL,
    INTEGER_BOUNDS,
    LANG_STRING,
    STRING,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Literal,
    value_of,
)
from .model.relations import DataProperty
from .model.zones import in_both_zones
from .reading.expressions import FACETS
from .reading.terms import BLANK, OSTEND, TYPE
from .reading.triples import Triples
from .spelling import legal_iri
from .turtle import Term, turtle
from .vocabulary import Vocabulary

_FACETS = {operator: iri for iri, operator in FACETS.items()}
_OWL_DATATYPES = {
    *INTEGER_BOUNDS,
    *(str(XSD[name]) for name in ("decimal", "double", "float", "boolean", "dateTime", "dateTimeStamp", "anyURI")),
    *(str(XSD[name]) for name in ("string", "normalizedString", "token", "language", "Name", "NCName", "NMTOKEN")),
    *map(str, (XSD.hexBinary, XSD.base64Binary, RDF.XMLLiteral, RDFS.Literal)),
}


def definitions_turtle(
    definitions: Mapping[str, Definition | Concept], vocabulary: Vocabulary, **header: Any
) -> str:
    return definitions_document(definitions, vocabulary, **header).turtle()


def definitions_document(
    definitions: Mapping[str, Definition | Concept],
    vocabulary: Vocabulary,
    imports: Sequence[str] = (),
    ontology_iri: str | None = None,
) -> "OwlDocument":
    """An ontology with one owl:equivalentClass axiom for each class."""
    document = OwlDocument(vocabulary, ontology_iri)
    for imported in imports:
        document.add(document.ontology, OWL.imports, resource(imported))
    for iri, given in sorted(definitions.items()):
        definition = given if isinstance(given, Definition) else Definition(given)
        subject = document.concept(Named(iri))
        document.add(subject, OWL.equivalentClass, document.concept(definition.concept))
        if definition.label:
            document.add(subject, RDFS.label, rdflib.Literal(definition.label))
        if depends_on_closed_world(vocabulary.index, definition.concept):
            document.add(subject, RDFS.comment, rdflib.Literal(CLOSED_WORLD_COMMENT))
        for name, texts in definition.annotations.items():
            document.bind("ostend", OSTEND)
            for text in texts:
                document.add(
                    subject, document.declared(OSTEND + name, OWL.AnnotationProperty), rdflib.Literal(text)
                )
    return document


def has_owl_datatypes(concept: Concept) -> bool:
    """Whether OWL 2 has every datatype in it. HermiT refuses a whole file for one xsd:date."""

    def is_in_owl(range_: DataRange) -> bool:
        match range_:
            case Datatype(iri):
                return iri in _OWL_DATATYPES
            case DataOneOf(literals):
                return all(literal.language or literal.datatype in _OWL_DATATYPES for literal in literals)
            case DataNot(operand):
                return is_in_owl(operand)
            case DataAnd(operands) | DataOr(operands):
                return all(map(is_in_owl, operands))

    return all(
        is_in_owl(part.range if isinstance(part, DataSome) else DataOneOf((part.literal,)))
        for part in subconcepts(concept)
        if isinstance(part, DataSome | DataValue)
    )


def resource(iri: str) -> URIRef:
    return URIRef(legal_iri(iri))


def literal_node(literal: Literal) -> rdflib.Literal:
    if literal.language:
        return rdflib.Literal(literal.lexical, lang=literal.language)
    if literal.datatype == STRING:
        return rdflib.Literal(literal.lexical, datatype=XSD.string)
    lexical = str(value_of(literal)).lower() if literal.datatype == str(XSD.boolean) else literal.lexical
    return rdflib.Literal(lexical, datatype=resource(literal.datatype), normalize=False)


class OwlDocument:
    """A graph that declares each entity that it mentions, as the OWL API needs to read a restriction."""

    def __init__(self, vocabulary: Vocabulary, iri: str | None = None) -> None:
        self.statements: dict[str, dict[tuple[str, Term], None]] = defaultdict(dict)
        self._namespaces = dict(vocabulary.namespaces)
        self._index = vocabulary.index
        self._numbers = count()
        self.ontology = resource(iri) if iri else self.blank()
        self.add(self.ontology, RDF.type, OWL.Ontology)

    def add(self, subject: Node, predicate: URIRef, object_: Node) -> None:
        own = self.statements[str(_term(subject))]
        own[str(predicate), _term(object_)] = None

    def bind(self, prefix: str, namespace: str) -> None:
        self._namespaces.setdefault(prefix, namespace)

    def blank(self, *statements: tuple[URIRef, Node]) -> BNode:
        # The text is sorted by these labels, so random ones would make it vary.
        node = BNode(f"b{next(self._numbers):08}")
        for predicate, object_ in statements:
            self.add(node, predicate, object_)
        return node

    def collection(self, items: Iterable[Node]) -> Node:
        rest: Node = RDF.nil
        for item in reversed(list(items)):
            rest = self.blank((RDF.first, item), (RDF.rest, rest))
        return rest

    def declared(self, iri: str, kind: URIRef) -> URIRef:
        node = resource(iri)
        self.statements[str(node)][TYPE, str(kind)] = None
        return node

    def property(self, property_: Role | DataProperty) -> Node:
        if isinstance(property_, DataProperty):
            return self.declared(property_.iri, OWL.DatatypeProperty)
        named = self.declared(property_.iri, OWL.ObjectProperty)
        return self.blank((OWL.inverseOf, named)) if property_.inverse else named

    def concept(self, concept: Concept) -> Node:
        match concept:
            case Top():
                return OWL.Thing
            case Bottom() | OneOf(()):
                return OWL.Nothing
            case Named(iri):
                return self.declared(iri, OWL.Class)
            case Not(DataSome(iri, DataNot(range_), 1)):
                return self._restriction(DataProperty(iri), (OWL.allValuesFrom, self._values(iri, range_)))
            case Not(DataSome(iri, range_, number)) if number > 1:
                bound = (OWL.maxQualifiedCardinality, _count(number - 1))
                return self._restriction(DataProperty(iri), bound, (OWL.onDataRange, self._values(iri, range_)))
            case Not(operand):
                return self.blank((RDF.type, OWL.Class), (OWL.complementOf, self.concept(operand)))
            case And(operands) | Or(operands):
                junction = OWL.intersectionOf if isinstance(concept, And) else OWL.unionOf
                return self.blank((RDF.type, OWL.Class), (junction, self.collection(map(self.concept, operands))))
            case OneOf(individuals):
                listed = self.collection(self.declared(iri, OWL.NamedIndividual) for iri in individuals)
                return self.blank((RDF.type, OWL.Class), (OWL.oneOf, listed))
            case Some(role, filler):
                return self._restriction(role, (OWL.someValuesFrom, self.concept(filler)))
            case Only(role, filler):
                return self._restriction(role, (OWL.allValuesFrom, self.concept(filler)))
            case AtLeast(number, role, Top()) | AtMost(number, role, Top()):
                bound = OWL.minCardinality if isinstance(concept, AtLeast) else OWL.maxCardinality
                return self._restriction(role, (bound, _count(number)))
            case AtLeast(number, role, filler) | AtMost(number, role, filler):
                bound = OWL.minQualifiedCardinality if isinstance(concept, AtLeast) else OWL.maxQualifiedCardinality
                return self._restriction(role, (bound, _count(number)), (OWL.onClass, self.concept(filler)))
            case HasValue(role, individual):
                return self._restriction(role, (OWL.hasValue, self.declared(individual, OWL.NamedIndividual)))
            case HasSelf(role):
                return self._restriction(role, (OWL.hasSelf, rdflib.Literal(True)))
            case DataValue(iri, literal):
                return self._restriction(DataProperty(iri), (OWL.hasValue, literal_node(literal)))
            case DataSome(iri, range_, 1):
                return self._restriction(DataProperty(iri), (OWL.someValuesFrom, self._values(iri, range_)))
            case DataSome(iri, range_, number):
                bound = (OWL.minQualifiedCardinality, _count(number))
                return self._restriction(DataProperty(iri), bound, (OWL.onDataRange, self._values(iri, range_)))

    def _values(self, property_: str, range_: DataRange) -> Node:
        return self.data_range(in_both_zones(range_, property_, self._index))

    def data_range(self, range_: DataRange) -> Node:
        match range_:
            case Datatype(iri, facets):
                base = resource(iri) if iri in _OWL_DATATYPES else self.declared(iri, RDFS.Datatype)
                if not facets:
                    return base
                bounds = (self.blank((URIRef(_FACETS[f.operator]), literal_node(f.bound))) for f in facets)
                return self._datatype((OWL.onDatatype, base), (OWL.withRestrictions, self.collection(bounds)))
            case DataOneOf(()):
                return self.data_range(DataNot(Datatype(ANY_LITERAL)))
            case DataOneOf(literals):
                return self._datatype((OWL.oneOf, self.collection(map(literal_node, literals))))
            case DataNot(operand):
                return self._datatype((OWL.datatypeComplementOf, self.data_range(operand)))
            case DataAnd(operands) | DataOr(operands):
                junction = OWL.intersectionOf if isinstance(range_, DataAnd) else OWL.unionOf
                return self._datatype((junction, self.collection(map(self.data_range, operands))))

    def _restriction(self, property_: Role | DataProperty, *statements: tuple[URIRef, Node]) -> Node:
        return self.blank((RDF.type, OWL.Restriction), (OWL.onProperty, self.property(property_)), *statements)

    def _datatype(self, *statements: tuple[URIRef, Node]) -> Node:
        return self.blank((RDF.type, RDFS.Datatype), *statements)

    def turtle(self) -> str:
        return turtle(self.statements, self._namespaces, str(_term(self.ontology)))

    def triples(self) -> Triples:
        """Without the header."""
        header = _term(self.ontology)
        return Triples.of((s, p, o) for s, own in self.statements.items() if s != header for p, o in own)


def _term(node: Node) -> Term:
    if type(node) is rdflib.Literal:
        return Literal(
            str(node), LANG_STRING if node.language else str(node.datatype or STRING), node.language or ""
        )
    return BLANK + str(node) if type(node) is BNode else str(node)


def _count(number: int) -> rdflib.Literal:
    return rdflib.Literal(number, datatype=XSD.nonNegativeInteger)
