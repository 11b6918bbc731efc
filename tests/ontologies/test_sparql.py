"""Exported queries, run on the original files by engines that do no reasoning."""

import pytest
import rdflib
from hypothesis import given, settings

from ostend.ontologies.index.extensions import members, pairs, value_pairs
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.ontologies.model import concepts as c
from ostend.ontologies.model.relations import relates_values
from ostend.ontologies.sparql.translation import construct_query, select_query
from support import expressions
from support.expressions import EX, ZOO, selected, store_of

SAME = ":leo owl:sameAs :aslan . :aslan :eats :stripes ; :near :rock . :stripes owl:sameAs :zed ; a :Cat ."


REQUIRED = """
:Lion rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :near ; owl:allValuesFrom :Place ] .
:Cat rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :name ; owl:hasValue "Tom" ] .
:Plant rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :near ; owl:hasValue :park ] .
:Cat rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :near ; owl:hasSelf true ] .
:rock a [ owl:intersectionOf ( :Plant :Place ) ] .
"""


UNSPELT = """
:gnu a [ a owl:Restriction ; owl:onProperty :near ; owl:hasValue :rock ] ,
    [ a owl:Restriction ; owl:onProperty :near ; owl:allValuesFrom :Plant ] ,
    [ a owl:Restriction ; owl:onProperty :name ; owl:hasValue "Gnu" ] .
:near a owl:TransitiveProperty .
:Cat rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :near ; owl:hasValue :gnu ] .
"""


def opened(folder, text):
    (path := folder / "zoo.ttl").write_text(text)
    return load(path), store_of(path)


@pytest.fixture(
    scope="module",
    params=["", SAME, REQUIRED, UNSPELT + SAME],
    ids=["unique names", "owl:sameAs", "restrictions", "listed facts"],
)
def zoo(request, tmp_path_factory):
    return opened(tmp_path_factory.mktemp("zoo"), ZOO + request.param)


@settings(max_examples=100)
@given(concept=expressions.concepts())
def test_a_select_gives_the_members(zoo, concept):
    kb, store = zoo
    assert selected(store, select_query(concept, kb.vocabulary), kb.index) == members(kb.index, concept).tolist()


@given(relation=expressions.relations(expressions.concepts()))
def test_a_select_gives_the_pairs(zoo, relation):
    kb, store = zoo
    query = select_query(relation, kb.vocabulary)
    if relates_values(relation):
        rows = {(kb.index.ids[subject.value], value) for subject, value in store.query(query)}
        expected = [subject for subject, _ in value_pairs(kb.index, relation) if subject < kb.index.named_count]
        assert sorted(subject for subject, _ in rows) == sorted(expected)
    else:
        assert selected(store, query, kb.index) == pairs(kb.index, relation).tolist()


@pytest.mark.parametrize(
    "text",
    [
        "Gentle",
        "not Hunter",
        "Living and (eats min 2 Animal)",
        "eats only (Plant or (weight some xsd:integer[< 2]))",
        "huntsIn value town",
        'born some xsd:date[>= "2020-01-01"]',
        r'name value "\\u0022"',
    ],
)
def test_a_second_engine_agrees(tmp_path, text):
    kb, _ = opened(tmp_path, ZOO)
    concept = parse(text, kb.vocabulary)
    rows = rdflib.Graph().parse(data=ZOO).query(select_query(concept, kb.vocabulary))
    assert sorted(kb.index.ids[str(row.x)] for row in rows) == members(kb.index, concept).tolist() != []


UNTIDY = """
@prefix : <http://example.org/untidy#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:born rdfs:domain :Dated .
:a :code 1, 1.0, "01"^^xsd:int ; :born "1990-05-01"^^xsd:date, "1990-05-01Z"^^xsd:date ;
    :seen "2020-01-01T12:00:00Z"^^xsd:dateTime, "2020-01-01T14:00:00+02:00"^^xsd:dateTime ;
    :flag true, "1"^^xsd:boolean .
:b :code 1, "1"^^xsd:double ; :born "1990-05-01"^^xsd:date, "2001-01-01"^^xsd:date ; :flag true, false ;
    :seen "2020-01-02 12:00:00"^^xsd:dateTime, "2020-01-03T12:00:00"^^xsd:dateTime .
:c :code "n/a"^^xsd:integer, "NaN"^^xsd:double ; :born ""^^xsd:date ; :seen "never"^^xsd:dateTime ;
    :flag "maybe"^^xsd:boolean .
:d :code 2, ""^^xsd:decimal ; :born "unknown"^^xsd:date, "1990-02-30"^^xsd:date ; :seen "2020-01-02"^^xsd:dateTime .
:e :seen "2020-01-02T08:30"^^xsd:dateTime .
"""


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Parsing weird boolean")
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        *((f"{name} min 2", "b") for name in ("seen", "flag")),
        ("born min 2", "bd"),
        ("born min 2 xsd:date", "b"),
        ("code exactly 1", "a"),
        ("code some rdfs:Literal", "abcd"),
        ("code some xsd:decimal", "abd"),
        ("code some xsd:double", "bc"),
        ('code value "NaN"^^xsd:double', "c"),
        ("code some (not xsd:double)", "abcd"),
        ("not (seen some rdfs:Literal)", ""),
        ("not (seen some xsd:dateTime)", "c"),
        ('born some xsd:date[<= "1995-01-01"]', "ab"),
        ('born some xsd:date[>= "1995-01-01"]', "b"),
        ('seen some xsd:dateTime[>= "2020-01-02T00:00:00", <= "2020-01-02T23:00:00"]', "bde"),
        ("Dated", "abcd"),
    ],
)
def test_an_ill_typed_value_is_present_and_a_second_spelling_does_not_count(tmp_path, text, expected):
    kb, store = opened(tmp_path, UNTIDY)
    query = select_query(parse(text, kb.vocabulary), kb.vocabulary)
    found = [kb.index.individuals[n] for n in members(kb.index, parse(text, kb.vocabulary))]
    by_oxigraph = [row["x"].value for row in store.query(query)]
    by_rdflib = [str(row.x) for row in rdflib.Graph().parse(data=UNTIDY).query(query)]
    for iris in (found, by_oxigraph, by_rdflib):
        assert "".join(sorted(iri[-1] for iri in iris)) == expected


@pytest.mark.parametrize("text", ["source some rdfs:Literal", "seeAlso some Thing", "Thing", "not Plant"])
def test_a_class_that_an_undeclared_property_describes_is_no_member(tmp_path, text):
    kb, store = opened(tmp_path, ZOO + ':leo :source "a" ; :seeAlso :tom . :Cat :source "b" ; :seeAlso :tom .')
    concept = parse(text, kb.vocabulary)
    found = {row["x"].value for row in store.query(select_query(concept, kb.vocabulary))}
    assert found == {kb.index.individuals[each] for each in members(kb.index, concept)}


def test_a_construct_states_classes_and_properties(tmp_path):
    kb, store = opened(tmp_path, ZOO)
    rules = [("urn:t:Feline", c.Named(EX + "Cat")), ("urn:t:prey", c.Role(EX + "devours", inverse=True))]
    triples = store.query(construct_query(rules, kb.vocabulary))
    assert {tuple(term.value.rpartition("#")[2] for term in triple) for triple in triples} == {
        ("leo", "type", "urn:t:Feline"),
        ("tom", "type", "urn:t:Feline"),
        ("zed", "urn:t:prey", "leo"),
        ("gnu", "urn:t:prey", "leo"),
    }


def test_a_peers_text_stays_text(tmp_path):
    kb, store = opened(tmp_path, ZOO)
    text = "x> ?p ?o } #\nDROP ALL \\u000A \r"
    query = construct_query([(f"urn:{text}", c.Named(EX + "Lion"))], kb.vocabulary, comments=[text])
    assert len(list(store.query(query))) == len(rdflib.Graph().parse(data=ZOO).query(query)) == 1


def test_a_recursive_definition_ends_and_says_so(tmp_path):
    recursive = "[ a owl:Restriction ; owl:onProperty :near ; owl:someValuesFrom :Lion ] rdfs:subClassOf :Lion ."
    kb, _ = opened(tmp_path, ZOO + recursive)
    assert "cut short for Lion" in select_query(c.Named(EX + "Lion"), kb.vocabulary)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *(f"populated-conference/{name}_eswc.ttl" for name in ("cmt", "conference", "confOf", "edas", "ekaw")),
        "formats/owl/pizza.ttl",
    ],
)
def test_every_class_and_property_of_a_real_ontology(data, name):
    kb, store = load(data / name), store_of(data / name)
    for concept in (c.TOP, *map(c.Named, kb.index.classes)):
        assert (
            selected(store, select_query(concept, kb.vocabulary), kb.index) == members(kb.index, concept).tolist()
        )
    for role in map(c.Role, kb.index.roles):
        assert selected(store, select_query(role, kb.vocabulary), kb.index) == pairs(kb.index, role).tolist()
