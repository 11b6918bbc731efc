from pathlib import Path

import numpy as np
import pyoxigraph as ox
import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import depends_on_closed_world, members
from ostend.ontologies.knowledge_base import load, ontology_turtle
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.iris import OWL, RDFS
from ostend.ontologies.reading import quadstore
from ostend.ontologies.reasoning.hermit import with_entailments
from support.graphs import EX, PREFIXES, instances, links, load_turtle, restriction
from support.requirements import program

INPUTS = Path(__file__).parents[1] / "inputs"
FACTS = """
:B rdfs:subClassOf :A . :s owl:inverseOf :r . :t a owl:TransitiveProperty ; rdfs:range :C .
:x a :B ; :r :y, [ a :C ] ; :t :y ; :double 51.5e0 ; :float "0.1"^^xsd:float ; :number 7 ; :flag "1"^^xsd:boolean ;
    :text "é \\"x\\"" ; :moment "2021-01-01T12:00:00Z"^^xsd:dateTime .
:y a :A ; :t :z ; :r :y ; :double "10"^^xsd:double ; :float "2"^^xsd:float ; :number 7.5 ; :flag false ;
    :text "y"@en ; :moment "2021-01-01T13:00:00+02:00"^^xsd:dateTime .
:z :double 10.000000001e0 ; :number "-3"^^xsd:int ; :text "y" ; owl:sameAs :zed . :zed :r :x .
"""
DEFINITIONS = [
    "A and r some C",
    "B or s some A",
    "inverse r some (r some B)",
    "t value z",
    "r some Self",
    "r some {x, z}",
    'double some xsd:double[> "10"^^xsd:double]',
    "float some xsd:float[<= 0.1f]",
    "number some xsd:integer[>= -3]",
    "number some xsd:decimal[> 7.0]",
    "number value 7",
    "flag value true",
    'text value "y"',
    'text value "y"@en',
    'text value "é \\"x\\""',
    'moment some xsd:dateTime[>= "2021-01-01T11:30:00Z"^^xsd:dateTime]',
]


@pytest.fixture
def java():
    program("java")


def confirmed(kb, definitions):
    """The members that HermiT alone gives the exported definitions."""
    triples = quadstore.read(kb.define(definitions).world, kb.world.ontologies.values())
    # It prints the most specific types, and its own class hierarchy.
    store = ox.Store()
    entailed, _ = with_entailments(triples, Path("test"))
    for s, p, o in entailed.links[len(triples.links) :].tolist():
        if not triples.blanks[[s, o]].any():
            store.add(ox.Quad(*map(ox.NamedNode, (entailed.names[node] for node in (s, p, o)))))
    path = f"a/(<{RDFS}subClassOf>|<{OWL}equivalentClass>|^<{OWL}equivalentClass>)*"
    return {
        iri: sorted({kb.index.ids[row[0].value] for row in store.query(f"SELECT ?x {{ ?x {path} <{iri}> }}")})
        for iri in definitions
    }


@pytest.mark.slow
def test_hermit_confirms_the_members_of_exported_open_world_definitions(java, tmp_path):
    kb = load_turtle(tmp_path, FACTS)
    definitions = {f"{EX}New{n}": parse(text, kb.vocabulary) for n, text in enumerate(DEFINITIONS)}
    expected = {iri: members(kb.index, concept).tolist() for iri, concept in definitions.items()}
    assert all(0 < len(ids) < kb.index.named_count for ids in expected.values())
    assert not any(depends_on_closed_world(kb.index, concept) for concept in definitions.values())
    assert confirmed(kb, definitions) == expected


@pytest.mark.slow
def test_hermit_confirms_a_threshold_on_doubles_with_no_range(java):
    kb = load(INPUTS / "doubles-no-range.ttl")
    found = confirmed(kb, {EX + "New": parse("d some xsd:double[>= 51.5e0]", kb.vocabulary)})
    assert [kb.index.individuals[n] for n in found[EX + "New"]] == [EX + name for name in ("p1", "p2", "p3")]


def test_a_sparql_engine_confirms_an_exported_threshold_on_dates():
    kb = load(INPUTS / "dates.ttl")
    concept = parse('d some xsd:date[>= "2021-01-31"^^xsd:date]', kb.vocabulary)
    store = ox.Store()
    store.load(path=INPUTS / "dates.ttl")
    store.load(ontology_turtle(kb.define({EX + "New": concept})), ox.RdfFormat.TURTLE)
    rows = store.query(
        PREFIXES.replace("@prefix", "PREFIX").replace("> .", ">")
        + """SELECT ?x { :New owl:equivalentClass [ owl:onProperty ?p ; owl:someValuesFrom [ owl:onDatatype ?type ;
            owl:withRestrictions ([ xsd:minInclusive ?bound ]) ] ] . ?x ?p ?value .
            FILTER(datatype(?value) = ?type && ?value >= ?bound) }"""
    )
    assert sorted(kb.index.ids[row[0].value] for row in rows) == members(kb.index, concept).tolist() == [3, 4, 5]


@pytest.mark.slow
def test_hermit_adds_what_the_closure_cannot_derive(java, tmp_path):
    text = f"""
    :B rdfs:subClassOf :A . :C rdfs:subClassOf :A . :cases a [ a owl:Class ; owl:unionOf (:B :C) ] .
    :r a owl:FunctionalProperty . :x :r :y, :z ; :born "2020-01-01"^^xsd:date . :z :s <urn:odd%20é/1> .
    :D rdfs:subClassOf {restriction(":t", "someValuesFrom", ":B")} . :x :u [ a :D ] .
    :E owl:equivalentClass {restriction(":t", "someValuesFrom", ":A")} .
    """
    plain = load_turtle(tmp_path, text, cache=True)
    assert (instances(plain, "A"), instances(plain, "E"), plain.index.aliases) == ("", "", {})
    kb = load_turtle(tmp_path, text, cache=True, reasoner="hermit")
    assert (instances(kb, "A"), instances(kb, "E"), links(kb, "s")) == ("cases", "_:b0", "y>urn:odd%20é/1")
    assert EX + "E" in kb.index.superclasses[EX + "D"]
    assert kb.index.classes == plain.index.classes
    assert kb.notes == ("HermiT does not support xsd:date, so it reasoned without those values",)
    assert (kb.unused_axioms, np.size(kb.index.columns[EX + "born"])) == ((), 1)


@pytest.mark.slow
def test_an_inconsistent_ontology_is_an_error(java):
    with pytest.raises(InputError, match=r"finds .*disjoint-clash.ttl inconsistent"):
        load(INPUTS / "disjoint-clash.ttl", reasoner="hermit")


@pytest.mark.slow
def test_an_axiom_on_an_unsupported_datatype_is_named(java, tmp_path):
    facet = '[ xsd:minInclusive "2020-01-01"^^xsd:date ]'
    recent = f"[ a rdfs:Datatype ; owl:onDatatype xsd:date ; owl:withRestrictions ({facet}) ]"
    text = f':A owl:equivalentClass {restriction(":d", "someValuesFrom", recent)} . :x :d "2021-01-01"^^xsd:date .'
    assert instances(load_turtle(tmp_path, text), "A") == "x"
    with pytest.raises(InputError, match="does not support the datatype xsd:date"):
        load_turtle(tmp_path, text, reasoner="hermit")


def test_no_java_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(InputError, match="needs Java"):
        load_turtle(tmp_path, ":x a :A .", reasoner="hermit")
