import pytest
import rdflib
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import Definition, load
from ostend.ontologies.manchester import parse
from ostend.ontologies.writing.owl import definitions_turtle
from support import expressions
from support.expressions import ZOO
from support.owl_api import hermit_members

ODD = "http://example.org/t/Gr%C3%B6%C3%9Fe%20(x)/and"
FARM = f"""
@prefix : <http://example.org/farm#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
:eats a owl:ObjectProperty . :mass a owl:DatatypeProperty . :legs a owl:DatatypeProperty .
:tame a owl:DatatypeProperty . :name a owl:DatatypeProperty . :seen a owl:DatatypeProperty .
:cow a <http://example.org/farm#1st.> ; :eats :hay ; :mass "51.5000001"^^xsd:double ; :legs "4"^^xsd:int ;
    :tame "true"^^xsd:boolean ; :name "Bess \\"B\\"" ; :seen "2021-01-01T12:00:00Z"^^xsd:dateTime .
:hen a :Bird ; :eats :hen ; :mass "51.5"^^xsd:double ; :legs "2"^^xsd:integer ; :name "Poule"@fr ;
    :seen "2021-01-01T13:00:00"^^xsd:dateTime .
:hay a <{ODD}> ; :seen "2021-01-01T12:00:00"^^xsd:dateTime .
"""


def opened(folder, text):
    (path := folder / "ontology.ttl").write_text(text)
    return load(path, cache=False)


@pytest.mark.slow
def test_hermit_finds_the_same_members(tmp_path):
    kb = opened(tmp_path, FARM)
    texts = [
        "eats some 'and'",
        "'1st.' or Bird",
        "inverse eats some '1st.'",
        "eats value hay",
        "eats Self and {hen, cow}",
        "mass some xsd:double[>= 51.5000001]",
        "legs some (xsd:integer[> 1, < 4] or {7})",
        "legs value 4",
        "tame value true",
        r'name value "Bess \"B\""',
        'name value "Poule"@fr',
        "name some xsd:string[minLength 6]",
        'seen some xsd:dateTime[> "2020-01-01T00:00:00Z"]',
        'seen some xsd:dateTime[>= "2021-01-01T11:00:00", <= "2021-01-01T16:00:00+02:00"]',
        'seen some xsd:dateTime[>= "2021-01-01T12:30:00Z"]',
        'seen some xsd:dateTime[<= "2021-01-01T12:30:00"]',
        "eats min 1 Bird",
    ]
    definitions = {f"urn:new:C{number}": parse(text, kb.vocabulary) for number, text in enumerate(texts)}
    closed = "(eats only Bird) and (eats max 1) and not (legs min 2) and (legs only not {3}) and eats min 2 Bird"
    turtle = definitions_turtle({**definitions, "urn:new:Closed": parse(closed, kb.vocabulary)}, kb.vocabulary)
    (path := tmp_path / "both.ttl").write_text(turtle + FARM)
    confirmed = hermit_members(path)
    for (iri, concept), text in zip(definitions.items(), texts, strict=True):
        assert confirmed[iri] == {kb.index.individuals[i] for i in members(kb.index, concept)} != set(), text


@pytest.mark.slow
@settings(max_examples=10)
@given(concepts=st.lists(expressions.concepts(), min_size=8, max_size=8))
def test_a_definition_keeps_its_members_when_it_is_loaded(tmp_path_factory, concepts):
    folder = tmp_path_factory.mktemp("owl")
    kb = opened(folder, ZOO)
    definitions = {f"urn:new:C{number}": concept for number, concept in enumerate(concepts)}
    index = opened(folder, ZOO + definitions_turtle(definitions, kb.vocabulary)).index
    for iri, concept in definitions.items():
        assert (
            index.instances(iri)[: index.named_count].nonzero()[0].tolist() == members(kb.index, concept).tolist()
        )


def test_one_axiom_with_its_label_imports_and_closed_world_comment(tmp_path):
    names = opened(tmp_path, FARM).vocabulary
    label = 'a """ label\\\n" . <urn:x> a <urn:y> . #'

    def written(text):
        return definitions_turtle(
            {"urn:new:a b>": Definition(parse(text, names), label)},
            names,
            imports=["file:///farm.ttl"],
        )

    graph = rdflib.Graph().parse(data=written("eats only Bird"))
    (subject,) = graph.subjects(rdflib.OWL.equivalentClass)
    assert (str(subject), str(graph.value(subject, rdflib.RDFS.label))) == ("urn:new:a%20b%3E", label)
    assert "closed world" in graph.value(subject, rdflib.RDFS.comment)
    assert list(graph.objects(None, rdflib.OWL.imports)) == [rdflib.URIRef("file:///farm.ttl")]
    assert "closed world" not in written("eats some Bird")
    assert written("eats some Bird and eats Self") == written("eats Self and eats some Bird")
