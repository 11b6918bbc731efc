import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.base.errors import InputError
from ostend.base.wording import printable
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.manchester import parse, parse_expression
from ostend.ontologies.model import concepts as c
from ostend.ontologies.model import literals as lit
from ostend.ontologies.model.literals import Datatype, Facet, Literal
from ostend.ontologies.model.relations import Chain, DataProperty, Restricted, Union
from ostend.ontologies.notation import dl, manchester
from ostend.ontologies.reading.manchester_tree import MAX_CHARACTERS, MAX_DEPTH
from ostend.ontologies.vocabulary import Vocabulary
from support import expressions
from support.expressions import EX
from support.indexes import make_index

A, B, PAPER, VALUE = (c.Named(EX + name) for name in ("A", "B", "Accepted_Paper", "Value"))
R, S, D, MIXED = c.Role(EX + "r"), c.Role(EX + "s"), EX + "d", EX + "mixed"
ANY = Datatype(lit.ANY_LITERAL)
FIVE = Literal("5", lit.INTEGER)


def vocabulary_of(classes, roles, properties, individuals, labels={}, prefixes={"": EX}):  # noqa: B006
    index = make_index(dict.fromkeys(classes, individuals), dict.fromkeys(roles, ()), dict.fromkeys(properties, ()))
    return Vocabulary(index, labels, prefixes)


NAMES = Vocabulary(
    make_index(
        {concept.iri: [EX + "i"] for concept in (A, B, PAPER, VALUE)},
        {R.iri: [], S.iri: [], MIXED: [(EX + "i", EX + "i")]},
        {
            D: [(EX + "i", FIVE)],
            MIXED: [(EX + "i", FIVE)],
            EX + "mass": [(EX + "i", Literal("1.5", lit.DOUBLE))],
            EX + "born": [(EX + "i", Literal("2000-01-01", lit.DATE))],
        },
    ),
    {PAPER.iri: ("paper that was accepted",), R.iri: ("has part",), B.iri: ("A and A",)},
    {"": EX, "zoo": EX},
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A or B and not A", c.Or((A, c.And((B, c.Not(A)))))),
        ("A that r SOME B", c.And((A, c.Some(R, B)))),
        ("r some A and B", c.And((c.Some(R, A), B))),
        ("r some s only not(A)", c.Some(R, c.Only(S, c.Not(A)))),
        ("not r some A", c.Not(c.Some(R, A))),
        ("inverse(r) min 2", c.AtLeast(2, R.inverted(), c.TOP)),
        ("(Inverse r) max 1 Thing", c.AtMost(1, R.inverted(), c.TOP)),
        ("r min 2 and A", c.And((c.AtLeast(2, R, c.TOP), A))),
        ("r exactly 2 A", c.And((c.AtLeast(2, R, A), c.AtMost(2, R, A)))),
        ("'has part' some 'paper that was accepted'", c.Some(R, PAPER)),
        (f"zoo:r some <{A.iri}>\n  or :B", c.Or((c.Some(R, A), B))),
        ("r some Value", c.Some(R, VALUE)),
        ("r only owl:Nothing", c.Only(R, c.BOTTOM)),
        ("r value i", c.HasValue(R, EX + "i")),
        ("r some {i}", c.Some(R, c.OneOf((EX + "i",)))),
        ("r Self", c.HasSelf(R)),
        ("r some Self", c.HasSelf(R)),
        ("d value TRUE", c.DataValue(D, Literal("true", lit.BOOLEAN))),
        ('d value "x"@en-GB', c.DataValue(D, Literal("x", lit.LANG_STRING, "en-GB"))),
        ('d value "5"^^xsd:int', c.DataValue(D, Literal("5", lit.XSD + "int"))),
        ("d value 1.5f", c.DataValue(D, Literal("1.5", lit.FLOAT))),
        ("mass value 1.5", c.DataValue(EX + "mass", Literal("1.5", lit.DOUBLE))),
        ("born value 2000-01-01", c.DataValue(EX + "born", Literal("2000-01-01", lit.DATE))),
        ("d some integer[>5,<=5]", c.DataSome(D, Datatype(lit.INTEGER, (Facet(">", FIVE), Facet("<=", FIVE))))),
        ("d some xsd:double[< 5]", c.DataSome(D, Datatype(lit.DOUBLE, (Facet("<", Literal("5", lit.DOUBLE)),)))),
        (
            'd some xsd:date[>= "2000-01-01"]',
            c.DataSome(D, Datatype(lit.DATE, (Facet(">=", Literal("2000-01-01", lit.DATE)),))),
        ),
        ("d some string[minLength 5]", c.DataSome(D, Datatype(lit.STRING, (Facet("minLength", FIVE),)))),
        ("d only {5}", c.Not(c.DataSome(D, lit.DataNot(lit.DataOneOf((FIVE,)))))),
        ("d min 2", c.DataSome(D, ANY, 2)),
        ("d max 1 Literal", c.Not(c.DataSome(D, ANY, 2))),
        ("d exactly 1", c.And((c.DataSome(D, ANY), c.Not(c.DataSome(D, ANY, 2))))),
        ("mixed value 5", c.DataValue(MIXED, FIVE)),
        ("mixed value i", c.HasValue(c.Role(MIXED), EX + "i")),
        ("mixed some xsd:integer", c.DataSome(MIXED, Datatype(lit.INTEGER))),
    ],
)
def test_reads_what_protege_users_type(text, expected):
    assert parse(text, NAMES) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (PAPER.iri, PAPER),
        ("paper that was accepted", PAPER),
        ("accepted paper", PAPER),
        ("A and A", c.And((A, A))),
        ("'A and A'", B),
        ("has part", R),
        ("d", DataProperty(D)),
        ("r or inverse s", Union((R, S.inverted()))),
        ("r o d from A", Restricted(Chain((R, DataProperty(D))), A)),
        ("(r to (A or B)) o s", Chain((Restricted(R, c.TOP, c.Or((A, B))), S))),
    ],
)
def test_reads_lone_names_and_relations(text, expected):
    assert parse_expression(text, NAMES) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Acepted_Paper", "unknown class or property Acepted_Paper; did you mean Accepted_Paper?"),
        ("Acepted Paper", "did you mean Accepted_Paper?"),
        ("http://elsewhere.org/Accepted_Paper", "did you mean :Accepted_Paper?"),
        (
            "A and\n r some Acepted_Paper",
            "line 2, column 9: unknown class Acepted_Paper; did you mean Accepted_Paper?",
        ),
        ("r som A", "column 3: unexpected som"),
        ("r onyl A", "did you mean only?"),
        ("(A and B", "column 9: it ends too soon"),
        ("A and 'B", "column 7: ' is never closed"),
        ("r some d", "d is a data property, not a class"),
        ("i", "i is an individual, not a class or property"),
        ("r min two", "expected a count"),
        ("d value five", "text goes in double quotes"),
        ("d some xsd:interger", "did you mean xsd:integer?"),
        ('d some xsd:date[> "May"]', "May is not a valid xsd:date"),
        ('d some xsd:string[pattern "a"]', "the facet pattern is not supported"),
        ("d o r", "only the last step"),
        ("∃r.A", "write Manchester syntax"),
        ("A\x1b", "unknown class or property A\\u001b"),
        (" ", "the expression is empty"),
    ],
)
def test_errors_name_the_place_and_the_cause(text, message):
    with pytest.raises(InputError) as error:
        parse_expression(text, NAMES)
    assert message in str(error.value)
    assert str(error.value).isprintable()


def test_limits():
    assert c.depth(parse("r some " * MAX_DEPTH + "A", NAMES)) == MAX_DEPTH
    assert parse("(" * 5000 + "A" + ")" * 5000, NAMES) == A
    for text in ("r some " * (MAX_DEPTH + 1) + "A", "not " * 20_000 + "A"):
        with pytest.raises(InputError, match=f"limit of {MAX_DEPTH} levels"):
            parse_expression(text, NAMES)
    with pytest.raises(InputError, match="longer than the limit"):
        parse_expression("A" * (MAX_CHARACTERS + 1), NAMES)


def test_a_property_of_both_kinds_does_not_make_nesting_exponential():
    with pytest.raises(InputError, match="unknown class Missing"):
        parse("mixed some " * 60 + "Missing", NAMES)


@pytest.mark.parametrize(
    ("text", "notation"),
    [
        ("A and not B and (r some (A or B))", "A ⊓ ¬B ⊓ ∃r.(A ⊔ B)"),
        ("inverse r only (s min 2 owl:Thing)", "∀r⁻.≥2 s.⊤"),
        ("d value true", "∃d.{true}"),
        ('mass some xsd:double[>= "51.5"^^xsd:double]', "∃mass.xsd:double[>= 51.5]"),
        ("d only xsd:integer", "∀d.xsd:integer"),
        ("r exactly 1 A", "≥1 r.A ⊓ ≤1 r.A"),
        ("d max 1 rdfs:Literal", "≤1 d.rdfs:Literal"),
        ("d exactly 2 rdfs:Literal", "≤2 d.rdfs:Literal ⊓ ≥2 d.rdfs:Literal"),
        ("(r o inverse s) from A to B", "(r ∘ s⁻) ⊓ (A × B)"),
    ],
)
def test_both_notations(text, notation):
    expression = parse_expression(text, NAMES)
    assert (manchester(expression, NAMES), dl(expression, NAMES)) == (text, notation)


ODD = [
    "and",
    "Value",
    "o",
    "Thing",
    "12",
    "1e5",
    "true",
    "a b",
    "it's",
    "x>y",
    "Größe",
    "a.",
    "%20(x)",
    "\x1b\n",
    "",
]
ODD += ["string", "BFO_0000050", "a:b", "\\u0041", "⊓", "'q'"]
ODD_KINDS = [
    [EX + name for name in ODD] + ["http://example.org/t/Thing", "http://example.org/t/A", "urn:x:A"],
    ["http://roles.org/" + name for name in [*ODD[::2], "inverse", "r", "from"]],
    ["urn:data:" + name for name in [*ODD[::3], "length", "d", "min"]],
    [EX + name for name in ODD] + ["http://people.org/" + name for name in ("12", "ann", "false", "-1")],
]
ODD_LABELS = {EX + "BFO_0000050": ("part's \\ of",), EX + "Größe": ("from", "a b"), "urn:x:A": ("min",)}


@pytest.mark.slow
@pytest.mark.parametrize("prefixes", [{}, {"": EX, "urn": "http://roles.org/", "xsd": "urn:data:", "a b": "urn:"}])
@given(expressions.concepts(*ODD_KINDS, st.sampled_from(expressions.LITERALS) | st.text(max_size=5).map(Literal)))
def test_printing_then_parsing_is_the_identity_whatever_the_names(prefixes, concept):
    names = vocabulary_of(*ODD_KINDS, labels=ODD_LABELS, prefixes=prefixes)
    text = manchester(concept, names)
    assert parse(text, names) == parse_expression(text, names) == concept
    assert text.isprintable()
    assert dl(concept, names).isprintable()


ZOO = vocabulary_of(expressions.CLASSES, expressions.ROLES, expressions.DATA_PROPERTIES, expressions.INDIVIDUALS)


@given(expressions.relations(expressions.concepts()))
def test_relations_parse_back(relation):
    assert parse_expression(manchester(relation, ZOO), ZOO) == relation


WORDS = [
    "A",
    "B",
    "r",
    "s",
    "d",
    "mixed",
    "i",
    "and",
    "or",
    "not",
    "that",
    "some",
    "only",
    "value",
    "min",
    "max",
    "exactly",
    "Self",
    "inverse",
    "o",
    "from",
    "to",
    "2",
    "1.5",
    "true",
]
WORDS += [
    *"()[]{},<>'\"^@",
    ">=",
    "^^",
    "xsd:int",
    "xsd:date",
    "length",
    '"x"',
    "@en",
    "'has part'",
    "\\",
    "\ud800",
]


VALID = [
    "A and ( r some not { i } ) or inverse r min 2 ( d some ( xsd:int [ >= 2 ] or { 2 } ) ) and d value 2",
    """mixed only { "x" @en } or d exactly 1 string [ length 2 ] that 'has part' Self""",
    "( r o d ) from A or ( s to B ) o d",
    "",
]


def test_fuzzed_text_gives_an_expression_that_works_or_a_one_line_error():
    rng, parsed = random.Random(0), 0
    for _ in range(1500):
        words = rng.choice(VALID).split()
        for _ in range(rng.randint(1, 2)):
            at = rng.randint(0, len(words))
            words[at : at + rng.randint(0, 2)] = rng.choices(
                [*WORDS, chr(rng.randrange(0x3000))], k=rng.randint(0, 2)
            )
        try:
            expression = parse_expression(rng.choice([" ", " ", ""]).join(words), NAMES)
        except InputError as error:
            assert str(error).isprintable()
            continue
        parsed += 1
        if isinstance(expression, c.Concept):
            assert len(extension(NAMES.index, expression)) == 1
        text = manchester(expression, NAMES)
        assert manchester(parse_expression(text, NAMES), NAMES) == text
    assert parsed > 50


def test_printable_keeps_letters_and_disarms_controls():
    assert printable("Éditeur \x1b[2J\u202e\n") == "Éditeur \\u001b[2J\\u202e\\u000a"
