import pytest
from hypothesis import given

from ostend.ontologies.explanations import MAX_LINES, explain, explain_pairs
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse, parse_expression
from support import expressions
from support.expressions import EX, ZOO


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    (path := tmp_path_factory.mktemp("zoo") / "zoo.ttl").write_text(ZOO)
    return load(path).vocabulary


@pytest.mark.parametrize(
    ("text", "name", "member", "lines"),
    [
        ("Cat and eats some Hunter", "tom", True, ["tom is a Cat", "tom eats tom", "  tom is a Hunter"]),
        ("Plant or Animal", "leo", True, ["leo is an Animal"]),
        ("Plant or Place", "leo", False, ["leo is not a Place", "leo is not a Plant"]),
        ("Cat and not Lion", "leo", False, ["leo fails not Lion", "  leo is a Lion"]),
        ("eats only Plant", "rock", True, ["rock has no eats"]),
        (
            "Animal and eats only Cat",
            "tom",
            False,
            ["tom fails eats only Cat", "  tom eats [unnamed]", "    [unnamed] is not a Cat"],
        ),
        (
            "eats max 1",
            "leo",
            False,
            ["leo fails eats max 1 owl:Thing", "  leo has 2 eats", "  leo eats gnu", "  leo eats zed"],
        ),
        ("inverse devours value leo", "zed", True, ["leo devours zed"]),
        ("weight some xsd:decimal[> 190]", "leo", True, ["leo weight 190.5"]),
        ("tame value true", "leo", False, ["leo fails tame value true", "  leo tame false"]),
        ("tame value true", "zed", False, ["zed fails tame value true", "  zed has no tame"]),
    ],
)
def test_the_facts_or_the_part_that_fails(zoo, text, name, member, lines):
    explanation = explain(zoo, parse(text, zoo), zoo.index.ids[EX + name])
    assert (explanation.member, list(explanation.lines)) == (member, lines)


@given(concept=expressions.concepts())
def test_every_verdict_has_a_reason(zoo, concept):
    for individual, member in enumerate(extension(zoo.index, concept)):
        explanation = explain(zoo, concept, individual)
        assert explanation.member == member
        assert 0 < len(explanation.lines) <= MAX_LINES + 1


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("n exactly 2", ["b has 2 n", "b n 1", "b n 2"]),
        ("n min 4", ["a has 5 n", "a n 1", "a n 2", "a n 3", "… and 2 more n"]),
        (
            "n min 2 xsd:integer[>= 2]",
            ["b fails n min 2 xsd:integer[>= 2]", "  b has 1 n in xsd:integer[>= 2]", "  b n 1", "  b n 2"],
        ),
    ],
)
def test_a_count_of_values_is_stated_once(tmp_path, text, lines):
    (path := tmp_path / "counts.ttl").write_text(f"@prefix : <{EX}> . :a :n 1, 2, 3, 4, 5 . :b :n 1, 2 .")
    names = load(path).vocabulary
    assert list(explain(names, parse(text, names), names.index.ids[EX + lines[0][0]]).lines) == lines


def test_a_deep_explanation_is_cut_short(zoo):
    concept = parse("inverse within only within only " * 30 + "Place", zoo)
    explanation = explain(zoo, concept, zoo.index.ids[EX + "town"])
    assert len(explanation.lines) == MAX_LINES + 1


@pytest.mark.parametrize(
    ("text", "member", "lines"),
    [
        ("(eats o within) from Lion", True, ["leo eats zed", "zed within park", "leo is a Lion"]),
        ("(eats o within) from Plant", False, ["leo is not a Plant"]),
        (
            "near or (near o within)",
            False,
            ["no path near o within leads from leo to park", "there is no fact leo near park"],
        ),
    ],
)
def test_a_pair(zoo, text, member, lines):
    ids = zoo.index.ids
    (explanation,) = explain_pairs(zoo, parse_expression(text, zoo), [(ids[EX + "leo"], ids[EX + "park"])])
    assert (explanation.member, list(explanation.lines)) == (member, lines)
