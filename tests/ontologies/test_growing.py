import io

import owlready2
import pytest
import rdflib

from ostend.base.errors import InputError
from ostend.ontologies.knowledge_base import Definition, load, ontology_turtle
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.concepts import Named, Role
from ostend.ontologies.model.plain import from_plain, to_plain
from ostend.ontologies.model.relations import DataProperty
from ostend.ontologies.sparql.translation import select_query
from support.graphs import EX, PREFIXES, contents, instances, load_turtle, restriction

FARM = f"""<http://example.org/t> a owl:Ontology .
:Cow rdfs:subClassOf :Animal . :Fox rdfs:subClassOf :Animal . :Hen rdfs:subClassOf :Animal ; rdfs:label "hen" .
:eats a owl:ObjectProperty . :legs a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:range xsd:integer .
:Hunter a owl:Class ; rdfs:label "hunter" ; owl:equivalentClass {restriction(":eats", "someValuesFrom", ":Hen")} .
:Prey owl:equivalentClass {restriction("[ owl:inverseOf :eats ]", "someValuesFrom", ":Hunter")} .
:Cow owl:disjointWith :Fox .
:cow a :Cow ; :eats :grass ; :legs 4 . :fox a :Fox ; :eats :hen ; :legs 4 . :hen a :Hen ; :eats :worm ; :legs 2 .
"""


@pytest.fixture
def farm(tmp_path):
    return load_turtle(tmp_path, FARM)


def defined(kb, name, text, **record):
    return kb.define({EX + name: Definition(parse(text, kb.vocabulary), **record)})


def restarted(kb, folder):
    (path := folder / f"{kb.digest}.ttl").write_text(ontology_turtle(kb), encoding="utf-8")
    return load(path)


@pytest.mark.parametrize(
    "text",
    [
        "Hen",
        "Cow or Fox",
        "Animal and not Hunter",
        "Hen or (eats some Animal)",
        "legs some xsd:integer[< 10000000000000000000000000]",
    ],
)
def test_a_new_class_is_as_a_reload_would_make_it(farm, tmp_path, text):
    grown = defined(farm, "Kept", text)
    assert EX + "Kept" not in farm.index.classes
    expected, found = contents(restarted(grown, tmp_path).index), contents(grown.index)
    for key in ("classes", "types", "superclasses", "closed_classes"):
        assert found[key] == expected[key]
    assert set(found["tbox"].inclusions) == set(expected["tbox"].inclusions)
    assert len(farm.world[EX + "Kept"].equivalent_to) == 1


def test_what_is_recorded_survives_a_restart_and_a_cache_hit(farm, tmp_path):
    record = {"teacher": ('zoë "the \\ vet"\n🐄',), "positive": (EX + "fox", EX + "cow")}
    grown = defined(farm, "Big", "Cow or Fox", label="big one", annotations=record)
    for kb in (grown, restarted(grown, tmp_path), restarted(grown, tmp_path)):
        assert kb.annotations == {EX + "Big": record | {"positive": (EX + "cow", EX + "fox")}}
        assert kb.vocabulary.find("big one", "class") == EX + "Big"
        assert kb.definition(EX + "Big") == parse("Cow or Fox", kb.vocabulary)
        assert kb.index.individuals == farm.index.individuals
        assert tuple(kb.world[EX + "Big"].teacher) == record["teacher"]
    again = restarted(defined(kb, "Big", "Cow", annotations={"teacher": ("ann",)}), tmp_path)
    assert again.annotations == {EX + "Big": {"teacher": ("ann",)}}
    assert (instances(again, "Big"), again.vocabulary.label(EX + "Big")) == ("cow", "big one")


def test_a_replaced_definition_changes_the_classes_that_use_it(farm):
    world = farm.world
    first = defined(defined(farm, "Big", "Cow"), "Small", "Animal and not Big")
    second = defined(first, "Big", "Big or (Small and (eats some Hen))")
    assert [instances(first, name) for name in ("Big", "Small")] == ["cow", "fox hen"]
    assert [instances(second, name) for name in ("Big", "Small")] == ["cow fox", "hen"]
    assert [type(found) for found in world[EX + "Big"].equivalent_to] == [owlready2.Or]
    assert instances(load(world), "Small") == "hen"


def test_a_defined_class_is_revised_in_a_copy(farm, tmp_path):
    revised = defined(farm, "Hunter", "Hunter or Hen")
    for kb in (revised, restarted(revised, tmp_path)):
        assert [instances(kb, name) for name in ("Hunter", "Prey")] == ["fox hen", "hen worm"]
        assert kb.index.classes == farm.index.classes
        assert kb.vocabulary.label(EX + "Hunter") == "hunter"
    assert ontology_turtle(defined(revised, "Hunter", "Cow")).count("owl:Restriction") == 1
    assert instances(load(farm.world), "Hunter") == "fox"


def test_a_class_with_told_members_keeps_them_under_a_deprecated_name(farm, tmp_path):
    revised = defined(farm, "Hen", "Animal and not Hen")
    assert "Hen_former" in revised.notes[-1]
    for kb in (revised, restarted(revised, tmp_path)):
        assert [instances(kb, name) for name in ("Hen", "Hen_former", "Hunter")] == ["cow fox", "hen", "fox"]
        assert kb.vocabulary.labels[EX + "Hen"] == ("hen",)


def test_writing_changes_nothing(farm):
    grown = defined(farm, "Big", "Cow")
    before = len(grown.world.as_rdflib_graph())
    assert ontology_turtle(grown) == ontology_turtle(grown)
    assert len(grown.world.as_rdflib_graph()) == before


def test_an_rdflib_graph_gives_what_its_file_gives(farm, tmp_path):
    graph = rdflib.Graph().parse(data=PREFIXES + FARM)
    size, kb = len(graph), load(graph)
    assert contents(kb.index) == contents(farm.index)
    assert kb.sources == load(rdflib.Graph().parse(data=PREFIXES + FARM)).sources
    assert instances(restarted(defined(kb, "Big", "Cow or Fox"), tmp_path), "Big") == "cow fox"
    assert len(graph) == size


def test_a_learned_class_arrives_in_the_users_own_world(farm):
    world = owlready2.World()
    triples = rdflib.Graph().parse(data=PREFIXES + FARM).serialize(format="nt", encoding="utf-8")
    ontology = world.get_ontology(EX).load(fileobj=io.BytesIO(triples))
    assert contents(load(world).index) == contents(farm.index)
    with (extra := world.get_ontology("http://example.org/extra#")):

        class weight(owlready2.DataProperty):
            pass

        ontology.Cow("daisy bell", namespace=extra, weight=[512.5, True, "heavy", owlready2.locstr("lourd", "FR")])
    assert instances(load(ontology), "Cow") == "cow"
    kb = load(world)
    assert instances(defined(kb, "Heavy", "weight some xsd:decimal[> 500]"), "Heavy").endswith("daisy%20bell")
    assert world[EX + "Heavy"].equivalent_to[0].property is weight
    assert kb.world is world


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (lambda: 5, "not int"),
        (lambda: b"farm.ttl", "not bytes"),
        (lambda: ["farm.ttl", rdflib.Graph()], "must all be files"),
        (lambda: owlready2.World().get_ontology("farm.owl"), "ontology holds no statements; was it loaded"),
    ],
)
def test_anything_else_is_refused(given, message):
    with pytest.raises(InputError, match=message):
        load(given())


def test_the_told_axioms(farm):
    tbox = farm.index.tbox
    assert tbox.disjoint == ((Named(EX + "Cow"), Named(EX + "Fox")),)
    assert tbox.functional == (DataProperty(EX + "legs"),) != (Role(EX + "legs"),)
    assert [iri for iri, _ in tbox.data_ranges] == [EX + "legs"]
    assert from_plain(to_plain(tbox)) == tbox


def test_the_world_works_as_one_that_owlready2_loaded(tmp_path):
    schema = "@prefix s: <http://example.org/s/> . <http://example.org/s> a owl:Ontology ; owl:imports <urn:gone> ."
    kb = load_turtle(tmp_path, schema + "s:Cow a owl:Class . s:daisy a s:Cow, owl:NamedIndividual .")
    ontology = kb.world.get_ontology(kb.ontology_iris[0]).load(only_local=True)
    assert list(kb.world.search(type=ontology.Cow)) == [ontology.daisy]
    ontology.Cow("bella")
    assert load(kb.world).index.instances("http://example.org/s/Cow").sum() == 2
    assert "owl:imports <urn:gone>" in ontology_turtle(
        defined(kb, "x", "Cow").define({ontology.Cow.iri: Named(EX + "x")})
    )


def test_a_standalone_copy_needs_no_other_file(farm, tmp_path):
    grown = defined(farm.standalone(), "Big", "Cow or Fox")
    assert "owl:imports" not in ontology_turtle(grown)
    (tmp_path / "test.ttl").unlink()
    assert instances(restarted(grown, tmp_path), "Big") == "cow fox"


def test_a_class_learned_earlier_is_replaced_in_the_users_world(farm):
    world = defined(farm, "Big", "Cow", label="big").world
    revised = defined(defined(load(world), "Small", "Hen"), "Big", "Big or Fox")
    assert revised.world is world
    for kb in (revised, load(world), defined(revised, "Hunter", "eats some Animal")):
        assert [instances(kb, name) for name in ("Big", "Small")] == ["cow fox", "hen"]
    assert world[EX + "Big"].label == ["big"]


def test_a_replacement_keeps_the_label_and_a_new_class_cannot_use_itself(farm, tmp_path):
    replaced = defined(defined(farm, "Big", "Cow", label="big"), "Big", "Fox")
    assert restarted(replaced, tmp_path).vocabulary.label(EX + "Big") == "big"
    with pytest.raises(InputError, match="defined through itself"):
        farm.define({EX + "New": Named(EX + "New")})


@pytest.mark.parametrize("text", ["Cow", "Animal and (eats some Hen)"])
def test_a_query_does_not_rest_on_the_class_that_it_defines(farm, text):
    concept = parse(text, farm.vocabulary)
    grown = farm.define({EX + "New": concept})
    assert select_query(concept, grown.vocabulary, defines=EX + "New") == select_query(concept, farm.vocabulary)
