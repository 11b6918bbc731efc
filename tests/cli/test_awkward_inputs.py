"""Knowledge bases of the kinds that break other learners, each with three positives and three negatives."""

import re
from datetime import date
from pathlib import Path

import pytest

from ostend.agents import Settings, learn
from ostend.base.errors import InputError
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.concepts import Named, is_alc

INPUTS = Path(__file__).parents[1] / "inputs"
POSITIVES = tuple(f"http://example.org/t#p{number}" for number in (1, 2, 3))


def learned(name, **settings):
    return learn(INPUTS / f"{name}.ttl", INPUTS / "pos.txt", INPUTS / "neg.txt", Settings(**settings))


@pytest.mark.parametrize(
    ("name", "definition", "note"),
    [
        ("undeclared", "A", None),
        ("subclasses", "A", None),
        ("punning", "A", None),
        ("blank-fillers", "r some A", None),
        ("booleans", "d value true", None),
        ("same-local-name", "other:A", None),
        ("missing-import", "A", r"gone\.owl"),
        ("ill-typed", "A", r"\b1 value"),
        ("disjoint-clash", "A", r"p1.*disjoint"),
    ],
)
def test_the_definition_and_the_note(name, definition, note):
    result = learned(name)
    assert (result.status, result.definition, result.members) == ("fitted", definition, POSITIVES)
    notes = result.to_json()["notes"]
    assert any(re.search(note, text) for text in notes) if note else not notes


def test_an_odd_name_parses_back():
    result = learned("odd-names")
    assert parse(result.definition, result.kb.vocabulary) == Named("http://example.org/t/Gr%C3%B6%C3%9Fe%20(x)/and")


def test_thresholds_fall_inside_the_gap():
    [facet] = learned("doubles-no-range").expression.range.facets
    assert 10 < float(facet.bound.lexical) < 51.5
    assert "xsd:double" in learned("doubles-no-range").files()["definition.ttl"]
    [facet] = learned("dates").expression.range.facets
    assert date(1993, 12, 1) < date.fromisoformat(facet.bound.lexical) < date(2021, 1, 31)


def test_an_indistinguishable_negative_is_named():
    result = learned("indistinguishable").to_json()
    assert result["definition"] == "A"
    assert result["indistinguishable"] == [{"members": list(POSITIVES), "non_members": ["http://example.org/t#n1"]}]


@pytest.mark.parametrize("name", sorted(path.stem for path in INPUTS.glob("*.ttl")))
def test_alc_holds_strictly(name):
    assert is_alc(learned(name, language="alc").expression)


@pytest.mark.parametrize(
    ("files", "definition", "note"),
    [
        ("bc-dates/date.ttl", r'born some xsd:date\[<= "0500-', None),
        ("wikidata-types/kb.ttl", "'bridge'$", "P31 as rdf:type"),
        ("opaque-names/short-obo.ttl", "'leaf spot'$", None),
        ("opaque-names/individual.ttl", "site value 'north pond'$", None),
        ("unordered-values/duration.ttl", r'cookTime some xsd:duration\[<= "PT1H"', None),
        ("unordered-values/dollars.ttl", r'budget some <.*usDollar>\[>= "4\d{7}"', None),
        ("deprecated/kb.ttl", "Truck$", None),
        ("backslash-iri/quote.nt", "A$", None),
        ("obo/t.obo obo/kb.ttl", "'leaf disease'$", None),
        ("json-ld-context/kb.jsonld", "Bakery$", None),
        ("annotation-facts/kb.ttl", "", "subject.*left out"),
    ],
)
def test_files_as_they_are_published(files, definition, note):
    paths = [INPUTS / file for file in files.split()]
    result = learn(paths, paths[0].with_name("pos.txt"), paths[0].with_name("neg.txt"))
    assert re.match(definition, result.definition)
    assert parse(result.definition, result.kb.vocabulary) == result.expression
    notes = result.to_json()["notes"]
    assert any(re.search(note, text) for text in notes) if note else not notes


def test_classes_given_as_examples_are_called_that():
    with pytest.raises(InputError, match="names classes, such as p1, but examples must be individuals"):
        learn(*(INPUTS / "classes-as-examples" / name for name in ("kb.ttl", "pos.txt", "neg.txt")))
