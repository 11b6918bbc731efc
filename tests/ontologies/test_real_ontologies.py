import numpy as np
import pytest

from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.iris import is_reserved
from ostend.ontologies.sparql.queries import answer
from ostend.ontologies.vocabulary import local_name

ONTOLOGIES = (
    "oaei-benchmark/*/onto.rdf",
    "oaei-benchmark-2005/*.rdf",
    "populated-conference/*.ttl",
    "sml-bench/*/*.owl",
    "family/*.owl",
    "formats/owl/*",
)


def members_by_name(path):
    index = load(path).index
    return {
        local_name(iri): {local_name(index.individuals[member]) for member in np.flatnonzero(index.instances(iri))}
        for iri in index.classes
    }


@pytest.mark.slow
@pytest.mark.parametrize("pattern", ONTOLOGIES)
def test_every_ontology_loads_as_it_is(data, pattern):
    paths = list(data.glob(pattern))
    assert paths
    for path in paths:
        index = load(path).index
        assert index.classes
        assert not any(map(is_reserved, index.individuals))


def test_the_oaei_benchmark_has_the_individuals_that_it_is_known_for(data):
    first, second = (load(data / "oaei-benchmark" / test / "onto.rdf").index for test in ("101", "206"))
    assert first.named_count == second.named_count == 55
    assert not first.ids.keys() & second.ids.keys()
    assert sorted(map(local_name, first.ids)) == sorted(map(local_name, second.ids))
    classes = members_by_name(data / "oaei-benchmark" / "101" / "onto.rdf")
    assert classes["Institution"] == classes["Publisher"] == classes["Organization"]
    assert len(classes["Institution"]) == 2


@pytest.mark.parametrize("name", ["pizza.ttl", "pizza.fss.owl", "pizza-2.0.owl", "pizza-protege5.owx"])
def test_pizza_agrees_across_syntaxes(data, name):
    expected, found = (members_by_name(data / "formats" / "owl" / file) for file in ("pizza.owl", name))
    common = expected.keys() & found.keys()
    assert len(common) >= (99 if name in ("pizza.ttl", "pizza.fss.owl") else 90)
    assert {name: found[name] for name in common} == {name: expected[name] for name in common}
    assert len(found["Country"]) == 5


@pytest.mark.parametrize(
    ("name", "further_classes", "absent", "otherwise_stated"),
    [
        ("primer.owlxml.xml", set(), set(), set()),
        ("family-primer.ofn", set(), set(), set()),
        ("family-primer.owl", set(), set(), set()),
        ("primer.manchestersyntax.txt", {"Happy", "X"}, set(), set()),
        ("primer.rdfxml.xml", set(), {"Susan"}, set()),
        # It says of John what the others say of Jack, and has a second definition of HappyPerson.
        ("primer.turtle.rdf", set(), {"Jack", "Susan"}, {"ChildlessPerson", "HappyPerson"}),
    ],
)
def test_the_primer_agrees_across_syntaxes(data, name, further_classes, absent, otherwise_stated):
    folder = data / "formats" / "owl"
    expected, found = members_by_name(folder / "primer.functionalsyntax.txt"), members_by_name(folder / name)
    assert expected["Person"] == {"Jack", "John", "Mary"}
    assert expected.keys() ^ found.keys() == further_classes
    assert {class_ for class_ in expected if found[class_] != expected[class_] - absent} == otherwise_stated


@pytest.mark.parametrize("name", ["cmt", "conference", "confOf", "edas", "ekaw"])
def test_every_competency_query_runs(data, name):
    kb = load(data / "populated-conference" / f"{name}_eswc.ttl")
    answers = [answer(kb, path.read_text()) for path in (data / "populated-conference" / "cqas" / name).iterdir()]
    assert sum(len(found.items) > 0 for found in answers) >= 20
