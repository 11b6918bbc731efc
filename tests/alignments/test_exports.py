"""Each exported file, given to a reader that is not ours where there is one."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import rdflib
from rdflib import OWL, RDFS

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.formats.exports import alignment_files
from ostend.alignments.formats.reading import read_alignment
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse_expression
from ostend.ontologies.model.concepts import Concept, Named, Role
from ostend.ontologies.model.relations import DataProperty, relates_values
from support.expressions import EX, ZOO, store_of
from support.owl_api import hermit_members

T = rdflib.Namespace("http://teacher.org/t#")
OSTEND = rdflib.Namespace("urn:ostend:alignment#")
ROWS = [
    ("Feline", "=", "Cat"),
    ("Grazer", "=", "eats some Plant"),
    ("Mild", "<", "Animal and not Hunter"),
    ("Big", ">", "weight some xsd:decimal[>= 100]"),
    ("Short", "=", "name some xsd:string[maxLength 3]"),
    ("Nested", "=", "within min 2"),
    ("Young", "=", 'born some xsd:date[> "2019-01-01"]'),
    ("consumes", "=", "eats"),
    ("prey", "=", "inverse devours"),
    ("neighbourOfPrey", "=", "devours o near"),
    ("meets", "=", "devours or inverse near"),
    ("grazes", "=", "eats from Animal to Plant"),
    ("mass", "=", "weight"),
    ("preyMass", "=", "devours o weight"),
    ("roams", ">", "(devours to Animal) o near or devours o inside"),
]


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    (path := tmp_path_factory.mktemp("zoo") / "zoo.ttl").write_text(ZOO)
    return load(path)


def cell(zoo, name, symbol, text):
    target = parse_expression(text, zoo.vocabulary)
    kind = Named if isinstance(target, Concept) else DataProperty if relates_values(target) else Role
    against = (EX + "tom",) * (symbol != "=")
    return Correspondence(kind(f"{T}{name}"), target, Comparison(symbol), 0.75, support=2, counterexamples=against)


@pytest.fixture(scope="module")
def folder(zoo, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exports")
    alignment = Alignment(tuple(cell(zoo, *row) for row in ROWS), "http://teacher.org/t", "http://example.org/zoo")
    (folder / "queries").mkdir()
    for name, text in alignment_files(alignment, {f"{T}Feline": "=feline"}, zoo.vocabulary).items():
        (folder / name).write_text(text)
    return folder


@pytest.mark.parametrize("name", ["alignment.ttl", "expressions.ttl"])
def test_hermit_loads_the_axioms_and_draws_their_conclusions(folder, name):
    facts = f"""
        @prefix : <{EX}> .
        :within a owl:ObjectProperty, owl:TransitiveProperty .
        :zed :eats :grass . :grass a :Plant . :leo a :Cat ; :devours :zed ; :weight 190 . :zed :near :pond .
        <{T}neighbourOfPrey> a owl:ObjectProperty ; rdfs:range :Pond . :Pond a owl:Class .
    """
    (path := folder / f"facts-and-{name}").write_text((folder / name).read_text() + facts)
    found = hermit_members(path)
    if name == "alignment.ttl":
        assert found[f"{T}Feline"] == found[f"{T}Big"] == {EX + "leo"}
        assert (found[f"{T}Grazer"], found[EX + "Pond"]) == ({EX + "zed"}, {EX + "pond"})
    else:
        table = read_alignment(folder / "mappings.sssom.tsv").correspondences
        assert found[next(row.target for row in table if row.source == f"{T}Grazer")] == {EX + "zed"}


def test_owl_says_no_more_than_was_found(folder):
    graph = rdflib.Graph().parse(folder / "alignment.ttl")
    zoo = rdflib.Namespace(EX)

    def said(name):
        return {p for p in graph.predicates(T[name]) if p not in (rdflib.RDF.type, RDFS.label)}

    assert (T.prey, OWL.inverseOf, zoo.devours) in graph
    assert (zoo.devours, RDFS.subPropertyOf, T.meets) in graph
    assert said("Mild") == {RDFS.subClassOf}
    assert said("Big") == set()
    assert said("neighbourOfPrey") == said("roams") == {OWL.propertyChainAxiom, RDFS.comment}
    assert len(list(graph.objects(T.roams, OWL.propertyChainAxiom))) == 1
    assert said("grazes") == {RDFS.subPropertyOf, RDFS.domain, RDFS.range, RDFS.comment}
    assert (zoo.eats, RDFS.subPropertyOf, T.grazes) not in graph
    assert said("meets") == said("preyMass") == said("Nested") == said("Young") == {RDFS.comment}
    assert "equivalent to devours o weight" in graph.value(T.preyMass, RDFS.comment)


def test_each_format_carries_the_evidence(folder):
    graph = rdflib.Graph().parse(folder / "alignment.ttl")
    axiom = graph.value(None, OWL.annotatedSource, T.Mild)
    values = [
        graph.value(axiom, OSTEND[name]).value
        for name in ("confidence", "support", "counterexample", "closedWorld")
    ]
    assert values == [0.75, 2, EX + "tom", True]
    for name in ("alignment.edoal", "mappings.sssom.tsv"):
        mild = next(cell for cell in read_alignment(folder / name).correspondences if cell.source == f"{T}Mild")
        assert [mild.confidence, mild.support, *mild.counterexamples, mild.closed_world] == values
        assert mild.comparison == Comparison.NARROWER
    query = (folder / "queries/003-Mild-broader.select.sparql").read_text()
    assert f"# Confidence 0.75; support 2; counterexamples {EX}tom; depends on the closed world." in query


def test_what_a_format_cannot_hold_is_left_out(folder):
    plain = read_alignment(folder / "alignment.rdf").correspondences
    assert [cell.target for cell in plain] == [EX + "Cat", EX + "eats", EX + "weight"]
    assert len(read_alignment(folder / "alignment.edoal").correspondences) == len(ROWS) - 1
    assert "left out" in (folder / "alignment.edoal").read_text()
    assert len(rdflib.Graph().parse(folder / "alignment.edoal", format="xml")) > 100


@pytest.mark.slow
def test_sssom_validates(folder):
    command = [Path(sys.executable).with_name("sssom"), "validate", folder / "mappings.sssom.tsv"]
    child = subprocess.run(
        command, capture_output=True, text=True, cwd=folder, env=os.environ | {"HOME": str(folder)}
    )
    assert (child.returncode, "ERROR" in child.stderr) == (0, False), child.stderr
    assert len(read_alignment(folder / "mappings.sssom.tsv").correspondences) == len(ROWS)


def test_translation_uses_equivalent_and_narrower_expressions_only(zoo, folder):
    store = store_of(zoo.sources[0].path)
    triples = {tuple(term.value for term in t) for t in store.query((folder / "translate.sparql").read_text())}
    assert {s for s, _, o in triples if o == f"{T}Big"} == {EX + "leo"}
    assert (EX + "leo", f"{T}preyMass", "-3") in triples
    assert not any(o == f"{T}Mild" for *_, o in triples)
    each = (store.query(path.read_text()) for path in folder.glob("queries/*.construct.sparql"))
    assert {tuple(term.value for term in triple) for result in each for triple in result} == triples
    assert len(list(folder.glob("queries/*.select.sparql"))) == len(ROWS)


def test_a_peers_name_never_becomes_a_path_or_markup(zoo):
    hostile = cell(zoo, '../../é/<x> "\n\x1b', "=", "eats some Plant")
    files = alignment_files(Alignment((hostile,)), {}, zoo.vocabulary)
    assert [name for name in files if "/" in name] == [
        f"queries/001-e_x-equivalent.{kind}.sparql" for kind in ("select", "construct")
    ]
    assert len(list(rdflib.Graph().parse(data=files["alignment.ttl"]).subjects(OWL.equivalentClass))) == 1
    assert len(list(store_of(zoo.sources[0].path).query(files["translate.sparql"]))) == 2


def test_an_empty_alignment(zoo):
    files = alignment_files(Alignment(()), {}, zoo.vocabulary)
    assert list(store_of(zoo.sources[0].path).query(files["translate.sparql"])) == []
