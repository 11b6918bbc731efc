"""A small ontology with every kind of axiom and value, and strategies for expressions over it."""

import pyoxigraph
from hypothesis import strategies as st

from ostend.ontologies.index import pack
from ostend.ontologies.model import concepts as c
from ostend.ontologies.model import literals as lit
from ostend.ontologies.model.literals import Literal
from ostend.ontologies.model.relations import Chain, DataProperty, Restricted, Union

EX = "http://example.org/zoo#"

ZOO = r"""
@prefix : <http://example.org/zoo#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

:Cat rdfs:subClassOf :Animal . :Lion rdfs:subClassOf :Cat .
:Hunter owl:equivalentClass [ a owl:Restriction ; owl:onProperty :eats ; owl:someValuesFrom :Animal ] .
:Gentle owl:equivalentClass
    [ owl:intersectionOf ( :Animal [ a owl:Restriction ; owl:onProperty :eats ; owl:allValuesFrom :Plant ] ) ] .
:Living owl:equivalentClass [ owl:unionOf ( :Animal :Plant ) ] .
:eats a owl:ObjectProperty ; rdfs:domain :Animal ; owl:inverseOf :feeds .
:devours rdfs:subPropertyOf :eats .
:near a owl:SymmetricProperty .
:within a owl:TransitiveProperty ; rdfs:range :Place .
:inside rdfs:subPropertyOf :within .
:huntsIn owl:propertyChainAxiom ( :eats :within ) .
:weight a owl:DatatypeProperty ; rdfs:domain :Living .
:birthWeight rdfs:subPropertyOf :weight .

:leo a :Lion ; :devours :zed, :gnu ; :near :tom ; :weight 190, 190.5 ; :tame false ; :inside :pen ;
    :born "2015-03-01"^^xsd:date ; :name "Leo"@en, "say \"hi\"\n" ; :speed 80.123456789e0 .
:tom a :Cat ; :eats [ a :Animal ; :weight 1 ], :tom ; :birthWeight "4"^^xsd:int ; :tame true ;
    :name "Tom", "\\u0022" ;
    :born "2020-01-01Z"^^xsd:date ; :seen "2021-01-01T12:00:00"^^xsd:dateTime ; :year "2020"^^xsd:gYear .
:zed :eats :grass ; :within :park ; :weight -3 ; :speed 5.0e1 ; :seen "2021-01-01T13:00:00+02:00"^^xsd:dateTime .
:gnu a :Animal ; :tame "1"^^xsd:boolean ; :year "1999"^^xsd:gYear ; :speed "1.5"^^xsd:float .
:grass a :Plant ; :feeds :gnu ; :near :grass .
:pen :within :park . :park :within :town .
:rock a owl:NamedIndividual .
"""

CLASSES = [EX + name for name in ("Animal", "Cat", "Lion", "Hunter", "Gentle", "Living", "Plant", "Place")]
ROLES = [EX + name for name in ("eats", "feeds", "devours", "near", "within", "huntsIn")]
DATA_PROPERTIES = [EX + name for name in ("weight", "tame", "born", "name", "speed", "seen", "year")]
INDIVIDUALS = [EX + name for name in ("leo", "tom", "zed", "grass", "park")]

ORDERED = [
    Literal("4", lit.INTEGER),
    Literal("190", lit.XSD + "int"),
    Literal("190.50", lit.DECIMAL),
    Literal("80.123456789", lit.DOUBLE),
    Literal("5E1", lit.DOUBLE),
    Literal("1.5", lit.FLOAT),
    Literal("2020-01-01", lit.DATE),
    Literal("2021-01-01T11:00:00Z", lit.DATE_TIME),
    Literal("2020", lit.YEAR),
]
LITERALS = [
    *ORDERED,
    Literal("true", lit.BOOLEAN),
    Literal("0", lit.BOOLEAN),
    Literal("Tom"),
    Literal("Leo", lit.LANG_STRING, "en"),
    Literal('say "hi"\n'),
    Literal("\\u0022"),
]


def several(strategy):
    return st.lists(strategy, min_size=2, max_size=3, unique=True).map(tuple)


def data_ranges(literals, lengths=True):
    datatypes = [lit.ANY_LITERAL, lit.INTEGER, lit.XSD + "positiveInteger", lit.STRING, lit.DOUBLE, lit.DATE]
    bounded = st.builds(
        lambda operator, bound: lit.Datatype(lit.value_space(bound.datatype), (lit.Facet(operator, bound),)),
        st.sampled_from(["<", "<=", ">", ">="]),
        st.sampled_from(ORDERED),
    )
    short = lit.Datatype(lit.STRING, (lit.Facet("maxLength", Literal("3", lit.INTEGER)),))
    plain = st.sampled_from([*map(lit.Datatype, datatypes), *[short] * lengths])
    return st.recursive(
        plain | bounded | several(literals).map(lit.DataOneOf),
        lambda inner: inner.map(lit.DataNot) | several(inner).map(lit.DataAnd) | several(inner).map(lit.DataOr),
        max_leaves=3,
    )


def concepts(
    classes=CLASSES, roles=ROLES, properties=DATA_PROPERTIES, individuals=INDIVIDUALS, literals=None, lengths=True
):
    role = st.builds(c.Role, st.sampled_from(roles), st.booleans())
    individual, property_, count = st.sampled_from(individuals), st.sampled_from(properties), st.integers(0, 3)
    literals = st.sampled_from(LITERALS) if literals is None else literals
    leaves = st.one_of(
        st.sampled_from([*map(c.Named, classes), c.TOP, c.BOTTOM]),
        st.builds(c.HasValue, role, individual) | st.builds(c.HasSelf, role) | several(individual).map(c.OneOf),
        st.builds(c.DataValue, property_, literals),
        st.builds(c.DataSome, property_, data_ranges(literals, lengths), st.sampled_from([1, 1, 2, 0])),
    )
    return st.recursive(
        leaves,
        lambda inner: st.one_of(
            inner.map(c.Not),
            several(inner).map(c.And),
            several(inner).map(c.Or),
            st.builds(c.Some, role, inner),
            st.builds(c.Only, role, inner),
            st.builds(c.AtLeast, count, role, inner),
            st.builds(c.AtMost, count, role, inner),
        ),
        max_leaves=6,
    )


def relations(ends):
    links = st.recursive(
        st.builds(c.Role, st.sampled_from(ROLES), st.booleans()),
        lambda inner: (
            several(inner).map(Chain) | several(inner).map(Union) | st.builds(Restricted, inner, ends, ends)
        ),
        max_leaves=4,
    )
    values = st.sampled_from(DATA_PROPERTIES).map(DataProperty)
    return links | values | st.tuples(links, values).map(Chain) | st.builds(Restricted, values, ends)


def store_of(*paths):
    """The files as they stand, in a SPARQL engine that does no reasoning."""
    store = pyoxigraph.Store()
    for path in paths:
        syntax = pyoxigraph.RdfFormat.TURTLE if path.suffix == ".ttl" else pyoxigraph.RdfFormat.RDF_XML
        store.load(path=path, format=syntax, base_iri=path.resolve().as_uri(), lenient=True)
    return store


def selected(store, query, index):
    """A query's answers as sorted ids, or as packed pairs."""
    rows = [[index.ids[term.value] for term in row] for row in store.query(query)]
    return sorted({row[0] if len(row) == 1 else int(pack(*row)) for row in rows})
