"""What becomes a class, a property, an individual and a value."""

import random
import subprocess
import sys
from pathlib import Path

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import DataSome, DataValue, Named, Role, Some
from ostend.ontologies.model.literals import BOOLEAN, DATE, DOUBLE, Datatype, Facet, Literal
from support.graphs import EX, contents, instances, links, load_turtle, write_turtle

INPUTS = Path(__file__).parents[1] / "inputs"
A = Named(EX + "A")


def above(lexical, datatype):
    return DataSome(EX + "d", Datatype(datatype, (Facet(">", Literal(lexical, datatype)),)))


@pytest.mark.parametrize(
    ("name", "concept", "note"),
    [
        ("undeclared", A, None),
        ("subclasses", A, None),
        ("punning", A, None),
        ("blank-fillers", Some(Role(EX + "r"), A), None),
        ("missing-import", A, "the import http://127.0.0.1:9/gone.owl was not found"),
        ("same-local-name", Named("http://example.org/other#A"), None),
        ("odd-names", Named("http://example.org/t/Gr%C3%B6%C3%9Fe%20(x)/and"), None),
        ("doubles-no-range", above("10", DOUBLE), None),
        ("booleans", DataValue(EX + "d", Literal("true", BOOLEAN)), None),
        ("dates", above("1993-12-01", DATE), None),
        ("ill-typed", A, "1 value could not be read"),
        ("disjoint-clash", A, f"{EX}p1 is in two disjoint classes, {EX}A and {EX}B"),
    ],
)
def test_awkward_inputs_hold_the_right_members(name, concept, note):
    kb = load(INPUTS / f"{name}.ttl")
    assert [kb.index.individuals[n] for n in members(kb.index, concept)] == (INPUTS / "pos.txt").read_text().split()
    assert [note in found for found in kb.notes] == ([True] if note else [])


def test_values_keep_their_precision_and_merge_by_value(tmp_path):
    kb = load_turtle(
        tmp_path,
        """:a :d 1234567890123456789012345, 0.1000000000000000000000001, 0.00000001, "07"^^xsd:int .
        :b :d 7.0, "2002 "^^xsd:gYear, "INF"^^xsd:double, "x"@EN-gb, "x@en-GB"^^rdf:PlainLiteral, " x " .""",
    )
    assert [[literal.lexical for literal in column.literals] for column in kb.index.columns[EX + "d"]] == [
        ["x"],
        ["0.00000001", "0.1000000000000000000000001", "7", "1234567890123456789012345"],
        ["INF"],
        ["2002"],
        [" x "],
    ]
    assert kb.notes == ()


def test_the_schema_and_its_annotations_are_not_individuals(tmp_path):
    kb = load_turtle(
        tmp_path,
        """<urn:o> a owl:Ontology, :Vocabulary ; :creator "me" ; :license <urn:license> .
        :creator a owl:DatatypeProperty . :note a owl:AnnotationProperty ; rdfs:range :Text .
        :remark rdfs:subPropertyOf rdfs:comment .
        :A a owl:Class ; :source <urn:book> ; :since 2020 ; owl:disjointUnionOf (:B :C) ; owl:sameAs :B .
        :r :since 2021 . :labelled rdfs:label "only a label" ; :note "and a note" ; :remark "more" .
        [] a owl:Axiom ; owl:annotatedSource :B ; owl:annotatedProperty rdfs:subClassOf ; owl:annotatedTarget :A ;
            :creator "me" ; :source <urn:book> .
        [] a owl:NegativePropertyAssertion ; owl:sourceIndividual :x ; owl:assertionProperty :r ;
            owl:targetIndividual :x .
        [] a rdf:Statement ; rdf:subject :x ; rdf:predicate :r ; rdf:object :x ; :since 2022 .
        [] a owl:AllDifferent ; owl:distinctMembers (:x :y) .
        :x :r :y ; :note :z ; rdfs:seeAlso :z .""",
    )
    assert kb.index.individuals == (EX + "x", EX + "y")
    assert list(kb.index.roles) == [EX + "r"]
    assert links(kb, "r") == "x>y"
    assert kb.index.columns == {EX + "creator": ()}
    assert "negative property assertions" in kb.unused_axioms


def test_true_puns_are_individuals(tmp_path):
    kb = load_turtle(tmp_path, ":Dog a owl:Class, :Species ; :legs 4 . :Cat a owl:Class . :book :about :Cat .")
    assert kb.index.individuals == (EX + "Cat", EX + "Dog", EX + "book")
    assert instances(kb, "Species") == "Dog"
    assert len(kb.index.columns[EX + "legs"]) == 1


def test_lists_are_data_only_where_facts_lead_to_them(tmp_path):
    kb = load_turtle(
        tmp_path,
        """rdf:List a owl:Class . rdf:nil a rdf:List . rdf:first a owl:ObjectProperty ; rdfs:domain rdf:List .
        :A owl:equivalentClass [ owl:unionOf (:B :C) ] . :paper :authors (:ann :bob) .""",
    )
    assert kb.index.individuals == (EX + "ann", EX + "bob", EX + "paper", "_:b0", "_:b1", "_:b2")
    assert kb.index.roles["http://www.w3.org/1999/02/22-rdf-syntax-ns#first"].nnz == 2


def test_the_order_of_statements_and_the_labels_of_blank_nodes_change_nothing(tmp_path):
    lines = [
        *(f":x :r _:n{n} . _:n{n} :r _:m{n} . _:m{n} :d {n} ." for n in range(6)),
        *(f"_:c{n} :next _:c{n + 1} ." for n in range(6)),
        ":y owl:sameAs :x . :z owl:sameAs _:n0 . :x :d 1.0 . :w :d 1 .",
    ]
    expected = contents(load_turtle(tmp_path, "\n".join(lines)).index)
    for seed in range(5):
        random.Random(seed).shuffle(lines)
        assert contents(load_turtle(tmp_path, "\n".join(lines).replace("_:", f"_:s{seed}")).index) == expected


def test_hash_seeds_change_nothing(tmp_path):
    from support.expressions import ZOO

    (path := tmp_path / "zoo.ttl").write_text(ZOO)
    entries = []
    for seed in "12":
        script = "import sys; from ostend.ontologies.knowledge_base import load; load(sys.argv[1])"
        environment = {"PYTHONHASHSEED": seed, "OSTEND_CACHE": str(tmp_path / seed)}
        subprocess.run([sys.executable, "-c", script, path], env=environment, check=True)
        entries.append(max((entry.read_bytes() for entry in (tmp_path / seed).rglob("*.entry")), key=len))
    assert entries[0] == entries[1]


def test_several_files_make_one_side_and_share_no_blank_nodes(tmp_path):
    schema = write_turtle(
        tmp_path / "schema.ttl", "<urn:schema> a owl:Ontology . :B rdfs:subClassOf :A . _:n a :C ."
    )
    facts = write_turtle(tmp_path / "facts.ttl", ":x a :B . _:n a :D .")
    kb = load([schema, facts, schema])
    assert (instances(kb, "A"), kb.index.size) == ("x", 3)
    assert kb.ontology_iris == ("urn:schema", facts.as_uri())
    assert [source.path for source in kb.sources] == [schema, facts]


def test_labels_come_in_order_of_preference(tmp_path):
    kb = load_turtle(
        tmp_path,
        ':A a owl:Class ; rdfs:label "Ah"@de, "Ay"@en ; <http://www.w3.org/2004/02/skos/core#prefLabel> "A" .',
    )
    assert kb.vocabulary.labels == {EX + "A": ("Ay", "Ah", "A")}


def test_a_skos_xl_label_names_a_coded_class(tmp_path):
    kb = load_turtle(
        tmp_path,
        """@prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
        :c_6599 a owl:Class ; xl:prefLabel :de, :en, :textless .
        :de xl:literalForm "Reis"@de . :en xl:literalForm "rice"@en .""",
    )
    assert kb.vocabulary.labels == {EX + "c_6599": ("rice", "Reis")}
    assert kb.vocabulary.short(EX + "c_6599") == "'rice'"


def test_a_note_names_a_property_that_mixes_dates_and_birthdays(tmp_path):
    facts = ':a :born "1950-03-01"^^xsd:date ; :died "2001"^^xsd:gYear .'
    facts += ':b :born "--03-01"^^xsd:gMonthDay ; :died "2002-01-01"^^xsd:date .'
    (note,) = load_turtle(tmp_path, facts).notes
    assert note.startswith(f"the values of {EX}born (date, gMonthDay) have datatypes that do not compare")


def test_each_knowledge_base_has_a_world_of_its_own(tmp_path):
    first = load_turtle(
        tmp_path, ":A a owl:Class . :x a owl:NamedIndividual, :A ; :d 5 . :d a owl:DatatypeProperty ."
    )
    second = load_turtle(tmp_path, ":B a owl:Class .")
    assert [individual.iri for individual in first.world[EX + "A"].instances()] == [EX + "x"]
    assert first.world[EX + "x"].d == [5]
    assert load(INPUTS / "punning.ttl").world[EX + "Item"].iri == EX + "Item"
    assert second.world[EX + "A"] is None


def test_an_ontology_cannot_run_code(tmp_path, monkeypatch):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    directive = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#python_module"
    kb = load_turtle(tmp_path, f'<urn:o> a owl:Ontology ; <{directive}> "planted" ; owl:imports <urn:gone> .')
    assert not kb.world.graph.execute("SELECT * FROM datas").fetchall()
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read .*: No such file"),
        (b"", "holds no statements"),
        (b"<urn:a> <urn:p> .\n", "as Turtle: .*line 1"),
        (b'<urn:a> <urn:p> "caf\xe9" .', "not UTF-8"),
        (b"<urn:a> <urn:p> <urn:b .\n<urn:c> .", "as Turtle"),
        (b'<?xml version="1.0"?>\n<a>\n</b>', "as XML: mismatched tag: line 3"),
        (b"<!DOCTYPE html><html><body>Not found</body></html>", "neither RDF/XML nor OWL/XML"),
        (b"Ontology(\nSubClassOf(<urn:a>)\n)", "as functional syntax: .* line 2"),
        (b"Ontology:\nClass: no:A", "as Manchester syntax: undefined prefix on line 2"),
        (b"Ontology:\nClass: A SubClassOf: B\0", "as Manchester syntax: unexpected text on line 2"),
        (b'{"@id": }', "as JSON-LD: .*line 1"),
        (b"\x1f\x8b\x08broken", "as gzip"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_it(tmp_path, content, message):
    path = tmp_path / "bad.owl"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=message) as raised:
        load(path)
    assert str(path) in str(raised.value)
    assert "\n" not in str(raised.value)
