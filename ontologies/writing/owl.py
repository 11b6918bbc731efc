"""Writing class expressions as OWL 2, in Turtle."""

from collections.abc import Mapping, Sequence

from ..index.extensions import depends_on_closed_world
from ..model.concepts import (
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
from ..model.iris import OSTEND, OWL, RDF, RDFS, TYPE, XSD, legal_iri
from ..model.literals import (
    ANY_LITERAL,
    BOOLEAN,
    OWL_DATATYPES,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Literal,
    value_of,
)
from ..model.relations import DataProperty
from ..model.tbox import Definition
from ..reading.expressions import FACET_IRIS
from ..reading.triples import GraphBuilder, Statement, Term
from ..vocabulary import Vocabulary
from .turtle import turtle
from .zones import in_both_zones

CLOSED_WORLD_COMMENT = (
    "Depends on the closed world: what the data does not state was taken to be false, and different names to be "
    "different things. An OWL reasoner may confirm fewer members."
)

_CLASS, _INDIVIDUAL, _DATATYPE = OWL + "Class", OWL + "NamedIndividual", RDFS + "Datatype"
_BUILT_IN = {*OWL_DATATYPES, RDF + "XMLLiteral", ANY_LITERAL}


def definitions_turtle(
    definitions: Mapping[str, Definition | Concept],
    vocabulary: Vocabulary,
    imports: Sequence[str] = (),
    ontology_iri: str | None = None,
) -> str:
    """An ontology with one owl:equivalentClass axiom for each class."""
    document = OwlDocument(vocabulary, ontology_iri)
    for imported in imports:
        document.add(document.ontology, OWL + "imports", legal_iri(imported))
    document.define(definitions)
    return document.turtle()


def definition_statements(definitions: Mapping[str, Definition], vocabulary: Vocabulary) -> list[Statement]:
    """The same axioms, with no header."""
    document = OwlDocument(vocabulary)
    document.define(definitions)
    return [statement for statement in dict.fromkeys(document.statements) if statement[0] != document.ontology]


def has_owl_datatypes(concept: Concept) -> bool:
    """Whether OWL 2 has every datatype in it. HermiT refuses a whole file for one xsd:date."""

    def is_in_owl(range_: DataRange) -> bool:
        match range_:
            case Datatype(iri):
                return iri in _BUILT_IN
            case DataOneOf(literals):
                return all(literal.language or literal.datatype in _BUILT_IN for literal in literals)
            case DataNot(operand):
                return is_in_owl(operand)
            case DataAnd(operands) | DataOr(operands):
                return all(map(is_in_owl, operands))

    return all(
        is_in_owl(part.range if isinstance(part, DataSome) else DataOneOf((part.literal,)))
        for part in subconcepts(concept)
        if isinstance(part, DataSome | DataValue)
    )


class OwlDocument(GraphBuilder):
    """A graph that declares each entity that it mentions, as the OWL API needs to read a restriction."""

    def __init__(self, vocabulary: Vocabulary, iri: str | None = None) -> None:
        super().__init__()
        self._namespaces = dict(vocabulary.namespaces)
        self._index = vocabulary.index
        self.ontology = legal_iri(iri) if iri else self.blank()
        self.add(self.ontology, TYPE, OWL + "Ontology")

    def bind(self, prefix: str, namespace: str) -> None:
        self._namespaces.setdefault(prefix, namespace)

    def define(self, definitions: Mapping[str, Definition | Concept]) -> None:
        for iri, given in sorted(definitions.items()):
            definition = given if isinstance(given, Definition) else Definition(given)
            subject = self.concept(Named(iri))
            self.add(subject, OWL + "equivalentClass", self.concept(definition.concept))
            if definition.label:
                self.add(subject, RDFS + "label", Literal(definition.label))
            if depends_on_closed_world(self._index, definition.concept):
                self.add(subject, RDFS + "comment", Literal(CLOSED_WORLD_COMMENT))
            for name, texts in definition.annotations.items():
                self.bind("ostend", OSTEND)
                for text in texts:
                    self.add(subject, self.declared(OSTEND + name, OWL + "AnnotationProperty"), Literal(text))

    def declared(self, iri: str, kind: str) -> str:
        self.add(node := legal_iri(iri), TYPE, kind)
        return node

    def property(self, property_: Role | DataProperty) -> str:
        if isinstance(property_, DataProperty):
            return self.declared(property_.iri, OWL + "DatatypeProperty")
        named = self.declared(property_.iri, OWL + "ObjectProperty")
        return self.blank((OWL + "inverseOf", named)) if property_.inverse else named

    def concept(self, concept: Concept) -> str:
        match concept:
            case Top():
                return OWL + "Thing"
            case Bottom() | OneOf(()):
                return OWL + "Nothing"
            case Named(iri):
                return self.declared(iri, _CLASS)
            case Not(DataSome(iri, DataNot(range_), 1)):
                return self._restriction(DataProperty(iri), allValuesFrom=self._values(iri, range_))
            case Not(DataSome(iri, range_, number)) if number > 1:
                values, most = self._values(iri, range_), _count(number - 1)
                return self._restriction(DataProperty(iri), maxQualifiedCardinality=most, onDataRange=values)
            case Not(operand):
                return self._node(_CLASS, complementOf=self.concept(operand))
            case And(operands):
                return self._node(_CLASS, intersectionOf=self.collection(map(self.concept, operands)))
            case Or(operands):
                return self._node(_CLASS, unionOf=self.collection(map(self.concept, operands)))
            case OneOf(individuals):
                return self._node(_CLASS, oneOf=self.collection(self.declared(i, _INDIVIDUAL) for i in individuals))
            case Some(role, filler):
                return self._restriction(role, someValuesFrom=self.concept(filler))
            case Only(role, filler):
                return self._restriction(role, allValuesFrom=self.concept(filler))
            case AtLeast(number, role, Top()):
                return self._restriction(role, minCardinality=_count(number))
            case AtMost(number, role, Top()):
                return self._restriction(role, maxCardinality=_count(number))
            case AtLeast(number, role, filler):
                return self._restriction(role, minQualifiedCardinality=_count(number), onClass=self.concept(filler))
            case AtMost(number, role, filler):
                return self._restriction(role, maxQualifiedCardinality=_count(number), onClass=self.concept(filler))
            case HasValue(role, individual):
                return self._restriction(role, hasValue=self.declared(individual, _INDIVIDUAL))
            case HasSelf(role):
                return self._restriction(role, hasSelf=Literal("true", BOOLEAN))
            case DataValue(iri, literal):
                return self._restriction(DataProperty(iri), hasValue=_canonical(literal))
            case DataSome(iri, range_, 1):
                return self._restriction(DataProperty(iri), someValuesFrom=self._values(iri, range_))
            case DataSome(iri, range_, number):
                values, least = self._values(iri, range_), _count(number)
                return self._restriction(DataProperty(iri), minQualifiedCardinality=least, onDataRange=values)

    def _values(self, property_: str, range_: DataRange) -> str:
        return self.data_range(in_both_zones(range_, property_, self._index))

    def data_range(self, range_: DataRange) -> str:
        match range_:
            case Datatype(iri, ()):
                return iri if iri in _BUILT_IN else self.declared(iri, _DATATYPE)
            case Datatype(iri, facets):
                bounds = self.collection(self.blank((FACET_IRIS[f.operator], _canonical(f.bound))) for f in facets)
                return self._node(_DATATYPE, onDatatype=self.data_range(Datatype(iri)), withRestrictions=bounds)
            case DataOneOf(()):
                return self.data_range(DataNot(Datatype(ANY_LITERAL)))
            case DataOneOf(literals):
                return self._node(_DATATYPE, oneOf=self.collection(map(_canonical, literals)))
            case DataNot(operand):
                return self._node(_DATATYPE, datatypeComplementOf=self.data_range(operand))
            case DataAnd(operands):
                return self._node(_DATATYPE, intersectionOf=self.collection(map(self.data_range, operands)))
            case DataOr(operands):
                return self._node(_DATATYPE, unionOf=self.collection(map(self.data_range, operands)))

    def _restriction(self, property_: Role | DataProperty, **parts: Term) -> str:
        return self._node(OWL + "Restriction", onProperty=self.property(property_), **parts)

    def _node(self, kind: str, **parts: Term) -> str:
        """A blank node of a type. Each keyword is a predicate in OWL's namespace."""
        return self.blank((TYPE, kind), *((OWL + name, part) for name, part in parts.items()))

    def turtle(self) -> str:
        return turtle(self.statements, self._namespaces, self.ontology)


def _canonical(literal: Literal) -> Literal:
    lexical = str(value_of(literal)).lower() if literal.datatype == BOOLEAN else literal.lexical
    return Literal(lexical, legal_iri(literal.datatype), literal.language)


def _count(number: int) -> Literal:
    return Literal(str(number), XSD + "nonNegativeInteger")
