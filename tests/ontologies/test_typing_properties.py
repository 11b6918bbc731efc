from pathlib import Path

import pytest

from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.ontologies.notation import manchester
from ostend.ontologies.sparql.queries import answer
from ostend.ontologies.sparql.translation import select_query
from support.expressions import selected, store_of
from support.graphs import load_turtle, write_turtle

INPUTS = Path(__file__).parents[1] / "inputs"
THESAURUS = """@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:rye skos:broader :grain . :spelt skos:broader :wheat . :wheat skos:broader :grain . :pear skos:broader :fruit .
:a :about :spelt . :b :about :grain . :c :about :pear .
"""


def names(kb, text):
    """The members, which the exported query must find in the file too."""
    concept = parse(text, kb.vocabulary)
    ids = members(kb.index, concept).tolist()
    assert selected(store_of(kb.sources[0].path), select_query(concept, kb.vocabulary), kb.index) == ids
    return " ".join(kb.vocabulary.label(kb.index.individuals[n]) for n in ids)


def test_wikidata_has_classes_and_keeps_its_properties():
    kb = load(INPUTS / "wikidata-types/kb.ttl")
    bridges = (INPUTS / "wikidata-types/pos.txt").read_text().split()
    assert names(kb, "bridge").split() == bridges
    assert len(answer(kb, "SELECT ?x { ?x wdt:P31/wdt:P279* wd:Q800001 }").items) == len(bridges)
    assert manchester(parse("P31 value Q800001", kb.vocabulary), kb.vocabulary) == "'instance of' value 'bridge'"


def test_a_users_own_properties(tmp_path):
    path = write_turtle(tmp_path / "kb.ttl", THESAURUS)
    assert load(path).index.types.nnz == 0
    assert names(load(path, subclass_properties=["skos:broader"]), "about some grain") == "a b"
    assert names(load(path, type_properties=[":about"], subclass_properties=["broader"]), "grain") == "a b"


def test_a_mistyped_property_is_an_error(tmp_path):
    with pytest.raises(InputError, match=r"with skos:boarder; did you mean broader\?"):
        load_turtle(tmp_path, THESAURUS, subclass_properties=["skos:boarder"])


def test_annotations_are_left_out_with_a_note_unless_named():
    path = INPUTS / "annotation-facts/kb.ttl"
    (note,) = load(path).notes
    assert "terms/subject, http://www.w3.org/2004/02/skos/core#broader were left out" in note
    kb = load(path, type_properties=["dct:subject"], subclass_properties=["skos:broader"])
    assert names(kb, "cereals") == "p1 p2 p3 p4 p5 p6"
    assert not any("left out" in note for note in kb.notes)


def test_a_name_that_may_be_the_other_sides_gives_a_note(tmp_path):
    kb = load_turtle(tmp_path, THESAURUS, type_properties=["kind"], lenient_names=True)
    assert (kb.notes, kb.index.types.nnz) == (("no statement links two things with kind",), 0)


@pytest.mark.parametrize(
    ("facts", "name", "printed"),
    [
        (':a wdt:P84 :b . wd:P84 rdfs:label "architect"@en .', "wdt:P84", "'architect'"),
        (':a p:P84 :b . wd:P84 rdfs:label "architect"@en .', "p:P84", "'architect statement'"),
        (':a a wdno:P84 . wd:P84 rdfs:label "architect"@en .', "wdno:P84", "'no architect'"),
        (':a :in wd:Q64 . wd:Q64 rdfs:label "Berlyn"@af, "Berlin"@mul .', "wd:Q64", "'Berlin'"),
        (':x7 <http://schema.org/name> "Leeds" .', ":x7", "'Leeds'"),
        (':a a :ECO_0000352 . :ECO_0000352 rdfs:label "record" .', ":ECO_0000352", "'record'"),
        (':a a :OWLClass_5fe1a3c2 . :OWLClass_5fe1a3c2 rdfs:label "class A" .', ":OWLClass_5fe1a3c2", "'class A'"),
        (':a a :Windows2000 . :Windows2000 rdfs:label "Windows 2000" .', ":Windows2000", "Windows2000"),
        (':RBqzXkTwpLmNvCdsHyJeKu a owl:Class ; rdfs:label "cabin" .', ":RBqzXkTwpLmNvCdsHyJeKu", "'cabin'"),
    ],
)
def test_coded_names_print_as_words_that_parse_back(tmp_path, facts, name, printed):
    paths = {"wd": "entity", "wdt": "prop/direct", "p": "prop", "wdno": "prop/novalue"}
    prefixes = "".join(f"@prefix {prefix}: <http://www.wikidata.org/{path}/> ." for prefix, path in paths.items())
    vocabulary = load_turtle(tmp_path, prefixes + facts).vocabulary
    iri = vocabulary.expanded(name)
    assert vocabulary.short(iri) == printed
    assert [iri] in (vocabulary.matches(printed, (kind,)) for kind in ("class", "object property", "individual"))
