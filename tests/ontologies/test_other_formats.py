"""What other tools write. The files saved.* in inputs/owl-api are source.ofn as the OWL API 4.1 saved it."""

import json
from pathlib import Path

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.literals import value_of
from ostend.ontologies.notation import manchester
from support.graphs import EX, PREFIXES, contents, instances, links
from support.owl_api import hermit_members

INPUTS = Path(__file__).parents[1] / "inputs"


def loaded(folder, text):
    (path := folder / "saved.owl").write_text(text, encoding="utf-8")
    return load(path, cache=False)


def meaning(kb):
    found = {key: value for key, value in contents(kb.index).items() if key not in ("rules", "tbox", "types")}
    found["columns"] = {iri: [list(map(value_of, c[1])) for c in columns] for iri, columns in found["columns"]}
    return found | {"labels": kb.vocabulary.labels, "unused": kb.unused_axioms, "deprecated": kb.index.deprecated}


@pytest.mark.parametrize(("name", "emptied"), [("saved.ofn", []), ("saved.omn", ["Hater", "Lucky"])])
def test_what_the_owl_api_saved_means_the_same(name, emptied):
    """Its Manchester writer leaves out the axioms with an anonymous subclass."""
    source, saved = load(INPUTS / "owl-api/source.ofn"), load(INPUTS / "owl-api" / name)
    assert meaning(saved) == meaning(source)
    names = [iri.removeprefix(EX) for iri in source.index.classes]
    assert [name for name in names if instances(saved, name) != instances(source, name)] == emptied
    assert [instances(saved, name) for name in ("Narcissist", "Heavy", "Child", "Fan")] == ["a", "a", "b", "b"]


def test_self_and_floats_in_manchester_syntax():
    index = load(INPUTS / "owl-api-manchester/self.omn").index
    assert index.classes == ("http://ex.org/o#Heavy", "http://ex.org/o#Narcissist")
    assert [index.instances(iri).tolist() for iri in index.classes] == [[True, False]] * 2


def test_manchester_names_that_look_like_keywords(tmp_path):
    kb = loaded(
        tmp_path,
        f"""Prefix: : <{EX}> # A comment
        Ontology: ObjectProperty: to Class: Value SubClassOf: Thing
        Class: to some Value SubClassOf: Max
        Individual: Max Types: Value Facts: to Min, inverse to Only""",
    )
    assert (links(kb, "to"), instances(kb, "Max")) == ("Max>Min Only>Max", "Only")


def test_obo():
    kb = load(INPUTS / "obo/full.obo")
    find, index = kb.vocabulary.find, kb.index
    assert [source.path.name for source in kb.sources] == ["full.obo", "t.obo"]
    assert index.deprecated == {find("obsolete rust", "class")}
    assert index.superclasses[find("YO_0000002", "class")] == {find("XO_0000001", "class")}
    definition = manchester(kb.definition(find("spotted part", "class")), kb.vocabulary)
    assert definition == "YO_0000005 and (part_of some 'leaf spot (YO_0000002)')"
    assert (index.individuals, index.columns, kb.notes) == ((EX + "a", EX + "b"), {}, ())
    assert [index.individuals[n] for n in members(index, parse("'spotted part'", kb.vocabulary))] == [EX + "a"]
    assert kb.vocabulary.label(EX + "a") == "first"


def test_obo_instances_have_values(tmp_path):
    frames = (f'[Instance]\nid: X:{n}\ninstance_of: X:0\nproperty_value: age "{n}0" xsd:integer\n' for n in (1, 2))
    kb = loaded(tmp_path, "format-version: 1.2\n\n" + "\n".join(frames))
    old = members(kb.index, parse("X_0 and age some xsd:integer[> 15]", kb.vocabulary))
    assert [kb.vocabulary.short(kb.index.individuals[n]) for n in old] == ["X_2"]


def test_obo_keeps_the_axioms_that_only_owl_can_state():
    assert instances(load(INPUTS / "owl-api/saved.obo"), "Narcissist") == "a"


def test_the_draft_of_owl_xml(tmp_path):
    kb = loaded(
        tmp_path,
        f"""<!DOCTYPE Ontology [<!ENTITY t "{EX}"><!ENTITY xsd "http://www.w3.org/2001/XMLSchema#">]>
        <Ontology xmlns="http://www.w3.org/2006/12/owl2-xml#" URI="http://example.org/t">
        <EntityAnnotation><Class URI="&t;A"/><Annotation annotationURI="http://www.w3.org/2000/01/rdf-schema#label">
          <Constant>Ay</Constant></Annotation></EntityAnnotation>
        <ClassAssertion><Individual URI="&t;x"/><Class URI="&t;A"/></ClassAssertion>
        <ObjectPropertyAssertion><ObjectProperty URI="&t;r"/><Individual URI="&t;y"/><Individual URI="&t;x"/>
        </ObjectPropertyAssertion>
        <DataPropertyAssertion><DataProperty URI="&t;d"/><Individual URI="&t;y"/>
          <Constant datatypeURI="&xsd;integer">5</Constant></DataPropertyAssertion>
        <EquivalentClasses><Class URI="&t;B"/><DataSomeValuesFrom><DataProperty URI="&t;d"/><DatatypeRestriction>
          <Datatype URI="&xsd;integer"/><DatatypeFacetRestriction facet="minInclusive">
          <Constant datatypeURI="&xsd;integer">3</Constant></DatatypeFacetRestriction>
        </DatatypeRestriction></DataSomeValuesFrom></EquivalentClasses></Ontology>""",
    )
    assert (instances(kb, "A"), instances(kb, "B"), links(kb, "r")) == ("x", "y", "y>x")
    assert (kb.vocabulary.labels, kb.ontology_iris) == ({EX + "A": ("Ay",)}, ("http://example.org/t",))


def test_the_oaei_restaurants_ontology(data):
    kb = load(
        [data / "oaei-instances/restaurants" / name for name in ("restaurant1.rdf", "ontology_restaurant1.owl")]
    )
    assert kb.index.instances(kb.vocabulary.find("Location", "class")).sum() > 113


@pytest.mark.parametrize(
    "context", ["terms.jsonld", {"@import": "terms.jsonld"}, ["http://schema.org/", "terms.jsonld"]]
)
def test_a_json_ld_context_in_a_local_file(tmp_path, context):
    (path := tmp_path / "kb.jsonld").write_text(json.dumps({"@context": context, "@id": EX + "x", "@type": "Kind"}))
    for name in "AB":
        (tmp_path / "terms.jsonld").write_text(json.dumps({"@context": {"Kind": EX + name}}))
        assert instances(load(path), name) == "x"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(define-concept A (and B C))", "it is KRSS"),
        ("\\documentclass{article}", "it is LaTeX"),
        ("A ⊑ ∃ r.B", "it is DL notation"),
        ("name;age\nAnn;3\n", "it is a table"),
        ('{"urn:x": {"urn:p": [{"type": "uri", "value": "urn:y"}]}}', "it is RDF/JSON"),
        ('{"graphs": [{"nodes": []}]}', "it is OBO Graphs JSON"),
        ('[{"name": "Ann"}]', "it is plain JSON"),
        ('<TriX xmlns="http://www.w3.org/2004/03/trix/trix-1/"/>', "it is TriX"),
        (PREFIXES + ":x a :Ltd. .", "line 6.*ends in a dot"),
        ("format-version: 1.2\n\n[Term]\nid: X:1\nis_a X:2\n", "as OBO: line 5.*OWL release"),
        ("date: 01:02:2020 10:00\n\n[Term]\nis_a X:2\n", "as OBO: line 4"),
        ("id: schema\nclasses: {}\n", "it is YAML"),
        ("<!DOCTYPE html><meta charset=utf-8>", "it is a web page"),
        ('{"@id": "urn:x"}\n{"@id": "urn:y"}', "line 2.*one array"),
        ("<urn:x> <urn:p> <urn:y> <urn:g> .\n<urn:x> <urn:p> .\n", "line 2"),
    ],
)
def test_what_is_not_read_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, text)


def test_schema_org_dates_are_ordered(tmp_path):
    events = [{"id": EX + name, "startDate": day} for name, day in (("a", "2020-05-01"), ("b", "2024-01-01T19:30"))]
    kb = loaded(tmp_path, json.dumps({"@context": "https://schema.org", "@graph": events}))
    late = parse("startDate some <http://schema.org/Date>[>= 2022-01-01]", kb.vocabulary)
    assert instances(kb.define({EX + "Late": late}), "Late") == "b"


def test_the_owl_api_reads_our_numbers_as_we_do(tmp_path):
    facts = f"""Prefix: : <{EX}> Ontology: <urn:t> Datatype: xsd:double Datatype: xsd:float
        DataProperty: mass DataProperty: size
        Individual: a Facts: mass 2.5f, size "2.5"^^xsd:double
        Individual: b Facts: mass 1.0f, size "1"^^xsd:double"""
    texts = ["mass some xsd:float[>= 2]", "mass value 2.5", "size some xsd:double[>= 2]", "size value 2.5"]
    names = loaded(tmp_path, facts).vocabulary
    classes = (
        f" Class: C{n} EquivalentTo: {manchester(parse(text, names), names)}" for n, text in enumerate(texts)
    )
    (path := tmp_path / "printed.omn").write_text(facts + "".join(classes))
    found = hermit_members(path)
    assert [found[f"{EX}C{n}"] for n in range(len(texts))] == [{EX + "a"}] * len(texts)


@pytest.mark.parametrize("ending", ["\r", " \r\n"])
def test_obo_as_editors_save_it(tmp_path, ending):
    lines = ["! A comment", *(INPUTS / "obo/t.obo").read_text().splitlines()]
    (path := tmp_path / "t.obo").write_bytes(ending.join(lines).encode())
    assert meaning(load(path)) == meaning(load(INPUTS / "obo/t.obo"))
