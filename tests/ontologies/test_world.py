"""The agent's World, as owlready2's users see it."""

import owlready2
import pytest
import rdflib

from ostend.ontologies import Definition, load, parse
from ostend.ontologies.knowledge_base import ontology_turtle
from ostend.ontologies.reading import quadstore
from support.graphs import EX, PREFIXES, contents, instances, links, load_turtle, write_turtle
from support.requirements import program

SCHEMA = """<http://example.org/t> a owl:Ontology .
:Animal a owl:Class . :Cow a owl:Class ; rdfs:subClassOf :Animal . :Hen a owl:Class ; rdfs:subClassOf :Animal .
:eats a owl:ObjectProperty . :legs a owl:DatatypeProperty, owl:FunctionalProperty .
:tame a owl:DatatypeProperty ."""
FACTS = """<urn:facts> a owl:Ontology ; owl:imports <http://example.org/t> .
:daisy a owl:NamedIndividual, :Cow ; :legs 4 ; :eats :hen ; :tame "1"^^xsd:boolean .
:hen a owl:NamedIndividual, :Hen ; :legs 2 ."""


@pytest.fixture
def taught(tmp_path):
    write_turtle(tmp_path / "t.ttl", SCHEMA)
    kb = load(write_turtle(tmp_path / "facts.ttl", FACTS), cache=False)
    return kb.define({EX + "Hunter": Definition(parse("eats some Hen", kb.vocabulary), label="hunter")})


def test_the_world_answers_owlready2s_ordinary_calls(taught):
    own = taught.world.get_ontology(EX)
    assert sorted(c.name for c in taught.world.classes()) == ["Animal", "Cow", "Hen", "Hunter"]
    assert list(taught.world.object_properties()) == [own.eats]
    assert set(own.Animal.instances(world=taught.world)) == {own.daisy, own.hen}
    assert list(taught.world.search(legs=4)) == [own.daisy]
    assert (own.daisy.eats, own.daisy.tame) == ([own.hen], [True])
    assert list(taught.world.sparql(f"SELECT ?x {{ ?x <{EX}eats>/a <{EX}Hen> }}")) == [[own.daisy]]
    assert (own.Hunter.equivalent_to, own.Hunter.label) == ([own.eats.some(own.Hen)], ["hunter"])


def test_a_saved_world_holds_the_learned_class(taught, tmp_path):
    taught.world.save(str(tmp_path / "saved.owl"))
    saved = load(tmp_path / "saved.owl")
    assert (instances(saved, "Hunter"), saved.ontology_iris, saved.notes) == ("daisy", ("urn:facts",), ())


def test_an_ontology_of_the_world_keeps_its_imports(taught):
    kb = load(taught.world.get_ontology("urn:facts"))
    assert (instances(kb, "Animal"), kb.unused_axioms) == ("daisy hen", ("functional properties",))


def test_owlready2s_reasoner_finds_the_members_of_the_learned_class(taught):
    program("java")
    owlready2.sync_reasoner(taught.world, debug=0)
    assert taught.world[EX + "Hunter"] in taught.world[EX + "daisy"].is_a


def test_it_all_works_within_a_with_block(taught, tmp_path):
    with taught.world.get_ontology(EX):
        assert instances(load(tmp_path / "facts.ttl", cache=False), "Cow") == "daisy"
        taught.define({EX + "Big": parse("Cow", taught.vocabulary)})
    assert taught.world[EX + "Big"].equivalent_to == [taught.world[EX + "Cow"]]


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        (r'"é\\ж \\u0041 \"🐄\" \u0000\u0085\u2028\t\r\n\\"@en', 'é\\ж \\u0041 "🐄" \0\x85\u2028\t\r\n\\'),
        ('" > . "', " > . "),
        ('" 07 "^^xsd:int', "7"),
        ("-0.00000001", "-0.00000001"),
        ('"2002 "^^xsd:gYear', "2002"),
        ('"n/a"^^xsd:integer', "n/a"),
        ("1234567890123456789012345", "1234567890123456789012345"),
        ("0.1000000000000000000000001", "0.1000000000000000000000001"),
        ('"1/3"^^owl:real', "1/3"),
    ],
)
def test_the_world_keeps_each_value(tmp_path, written, kept):
    world = load_turtle(tmp_path, f":x :d {written} .").world
    assert [each.lexical for each in quadstore.read(world, world.ontologies.values()).literals] == [kept]


@pytest.mark.parametrize(
    "text",
    [
        ":p a owl:ObjectProperty, owl:Class .",
        ":p a owl:ObjectProperty ; rdfs:subPropertyOf :q . :q rdfs:subPropertyOf :p .",
        "<http://purl.org/dc/terms/> a owl:Ontology .",
        "<urn:no\u00a0break> :r :x .",
        "<urn:a> a owl:Ontology ; owl:priorVersion <urn:b> . <urn:b> a owl:Ontology .",
    ],
)
def test_what_owlready2s_own_loader_stumbles_on_loads_quietly(tmp_path, capsys, text):
    assert (links(load_turtle(tmp_path, text + " :x :p :y ."), "p"), capsys.readouterr().err) == ("x>y", "")


def test_a_read_only_world_is_copied(taught, tmp_path):
    taught.world.set_backend(filename=(path := str(tmp_path / "world.sqlite")))
    taught.world.save()
    taught.world.close()
    kb = load(given := owlready2.World(filename=path, read_only=True))
    grown = kb.define({EX + "Big": parse("Hunter or Hen", kb.vocabulary)})
    assert (instances(load(grown.world), "Big"), given[EX + "Big"]) == ("daisy hen", None)
    given.close()


def test_two_files_of_one_ontology_are_both_kept(tmp_path):
    files = [write_turtle(tmp_path / f"{name}.ttl", f"<urn:o> a owl:Ontology . :{name} a :A .") for name in "xy"]
    assert instances(load(files), "A") == "x y"


def test_a_missing_import_of_a_graph_is_no_unused_axiom():
    kb = load(rdflib.Graph().parse(data=PREFIXES + FACTS))
    assert (kb.unused_axioms, len(kb.notes)) == ((), 1)


@pytest.mark.parametrize(
    "text",
    [
        "_:a :r _:b . _:b :r _:a . _:c :r _:c .",
        ":x :r _:shared, [] . :y :r _:shared . _:shared :d 1 .",
        "".join(f"_:n{n} :r _:n{n + 1} ; :d {n} ." for n in range(1500)),
        ":x :r _:n0 ." + "".join(f"_:n{n} rdf:first {n} ; rdf:rest _:n{n + 1} ." for n in range(1500)),
        ":x :r (1 (2 :y) [ :d 3 ]), [ rdf:first 4, 5 ; rdf:rest rdf:nil ] .",
    ],
    ids=["cycles", "shared", "deep", "unfinished list", "lists"],
)
def test_a_whole_copy_keeps_every_blank_node(tmp_path, text):
    kb = load_turtle(tmp_path, text).standalone()
    (path := tmp_path / "copy.ttl").write_text(written := ontology_turtle(kb), encoding="utf-8")
    assert contents(load(path).index) == contents(kb.index)
    kb.world.get_ontology("urn:another")
    assert ontology_turtle(kb) == written
