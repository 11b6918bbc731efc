import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.learner.features.numeric import scales_of
from ostend.ontologies.index.extensions import extension, members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import And, DataSome, Named
from ostend.ontologies.model.iris import XSD
from ostend.ontologies.model.literals import (
    DATE,
    DATE_TIME,
    DECIMAL,
    DOUBLE,
    FLOAT,
    INTEGER,
    YEAR,
    DataOr,
    Datatype,
    Facet,
    Literal,
)
from ostend.ontologies.writing.owl import definitions_turtle
from support.indexes import make_index
from support.lessons import NEGATIVES, POSITIVES, examples_of, fit, labelled_by
from support.owl_api import hermit_members


def with_values(literals):
    return make_index({"Item": POSITIVES + NEGATIVES}, values={"d": zip_names(literals)})


def zip_names(literals):
    return list(zip(POSITIVES + NEGATIVES, literals, strict=True))


def bounded(datatype, operator, bound):
    return Datatype(datatype, (Facet(operator, Literal(bound, datatype)),))


@pytest.mark.parametrize(
    ("datatype", "values", "expected"),
    [
        (DOUBLE, "51.5 5.2e1 53 1 9.5 10", bounded(DOUBLE, ">=", "30")),
        (DOUBLE, "1 9.5 10 51.5 52 INF", bounded(DOUBLE, "<=", "30")),
        (DOUBLE, "INF INF INF 1 2 3", bounded(DOUBLE, ">=", "INF")),
        (DOUBLE, "3e300 4e300 5e300 1 2 1e300", bounded(DOUBLE, ">=", "2E+300")),
        (FLOAT, "0.3 0.4 0.5 0 0.1 0.2", bounded(FLOAT, ">=", "0.25")),
        (DECIMAL, "-0.5 -1 -2 0.5 1 2", bounded(DECIMAL, "<=", "0")),
        (XSD + "int", "4 5 6 1 2 3", bounded(INTEGER, ">=", "4")),
        (INTEGER, "1 2 3 4 5 6", bounded(INTEGER, "<=", "3")),
        (YEAR, "2010 2011 2012 1980 1985 1990", bounded(YEAR, ">=", "2000")),
        (
            DATE,
            "2021-01-31 2022-01-31 2023-01-31 1991-12-01 1992-12-01 1993-12-01",
            bounded(DATE, ">=", "2007-07-03"),
        ),
        (
            DATE_TIME,
            " ".join(f"2020-01-{day:02}T09:30:00Z" for day in (21, 22, 23, 1, 2, 3)),
            bounded(DATE_TIME, ">=", "2020-01-12T00:00:00+00:00"),
        ),
    ],
)
def test_a_threshold_is_round_mid_gap_and_in_the_columns_datatype(datatype, values, expected):
    index = with_values([Literal(value, datatype) for value in values.split()])
    assert fit(index, examples_of(index)).definition == DataSome("d", expected)


@pytest.mark.parametrize(
    ("datatype", "low", "high"),
    [
        (DOUBLE, "1", "1.0000000000000002"),
        (FLOAT, "1", "1.0000001"),
        (INTEGER, "1" + "0" * 40, "1" + "0" * 39 + "1"),
        (DATE, "2020-01-01", "2020-01-02"),
        (DATE_TIME, "2020-01-01T00:00:00.000001", "2020-01-01T00:00:00.000002"),
    ],
)
@pytest.mark.parametrize("rising", [True, False])
def test_neighbouring_values_are_parted(datatype, low, high, rising):
    inside, outside = (high, low) if rising else (low, high)
    index = with_values([Literal(value, datatype) for value in [inside] * 3 + [outside] * 3])
    assert (
        members(index, fit(index, examples_of(index)).definition).tolist() == examples_of(index).positives.tolist()
    )


def test_mixed_numbers_get_a_range_for_each_value_space():
    kinds = (INTEGER, DECIMAL, DOUBLE) * 2
    index = with_values(list(map(Literal, ["50", "60.5", "7e1", "10", "2.5", "3e0"], kinds)))
    expected = DataOr((bounded(DECIMAL, ">=", "30"), bounded(DOUBLE, ">=", "30")))
    assert fit(index, examples_of(index)).definition == DataSome("d", expected)


def test_dates_and_years_share_one_threshold():
    texts = ["1961-03-01", "1975", "1980-12-31", "1938", "1921-05-05", "1900"]
    index = with_values(list(map(Literal, texts, (DATE, YEAR) * 3)))
    expected = DataOr((bounded(DATE, ">=", "1950-01-01"), bounded(YEAR, ">=", "1950")))
    assert fit(index, examples_of(index)).definition == DataSome("d", expected)


@st.composite
def dates(draw):
    fields = (["-0001", "1999", "2000", "2001"], ["-01", "-12"], ["-01", "-31"], ["T00:00:00", "T23:59:59.5Z"])
    size = draw(st.integers(1, 4))
    text = "".join(draw(st.sampled_from(choices)) for choices in fields[:size])
    return Literal(text, (YEAR, XSD + "gYearMonth", DATE, DATE_TIME)[size - 1])


@given(st.lists(dates(), min_size=6, max_size=6))
def test_each_cut_among_mixed_dates_takes_exactly_the_values_beyond_it(literals):
    index = with_values(literals)
    for scale in scales_of(index, "d"):
        for level in range(1, len(scale.literals) + 1):
            threshold = scale.threshold(level - 1, level)
            assert np.array_equal(extension(index, threshold), scale.at(np.arange(index.size)) >= level)
            assert scale.level_of(threshold) == level


def test_the_gap_is_between_the_examples_that_the_threshold_decides():
    values = {"p1": 80, "p2": 85, "p3": 90, "n1": 10, "n2": 15, "n3": 20, "o1": 22, "o2": 82, "o3": 88, "o4": 95}
    facts = [(name, Literal(str(value), INTEGER)) for name, value in values.items()]
    index = make_index({"A": POSITIVES + NEGATIVES}, values={"d": facts})
    found = fit(index, examples_of(index, POSITIVES, [name for name in values if name not in POSITIVES]))
    assert found.definition == And((Named("A"), DataSome("d", bounded(INTEGER, ">=", "50"))))


def test_an_interval_is_learned_from_two_negatives_on_each_side():
    values = {"n1": 1, "n2": 2, "p1": 10, "p2": 11, "p3": 12, "n3": 28, "n4": 29}
    index = make_index({}, values={"d": [(name, Literal(str(value), INTEGER)) for name, value in values.items()]})
    found = fit(index, examples_of(index, POSITIVES, [*NEGATIVES, "n4"]))
    ends = (Facet(">=", Literal("6", INTEGER)), Facet("<=", Literal("20", INTEGER)))
    assert found.definition == DataSome("d", Datatype(INTEGER, ends))


@pytest.mark.parametrize("values_each", [1, 3])
@pytest.mark.parametrize("datatypes", [(INTEGER,), (DECIMAL, DOUBLE)])
def test_a_narrow_interval_is_found_among_other_properties(values_each, datatypes):
    rng, names = np.random.default_rng(0), [f"x{number}" for number in range(120)]

    def facts(count):
        drawn = ((name, str(rng.integers(200))) for name in names for _ in range(count))
        return [(name, Literal(value, str(rng.choice(datatypes)))) for name, value in drawn]

    index = make_index({}, values={"d": facts(values_each)} | {f"other{number}": facts(1) for number in range(12)})
    ranges = [
        Datatype(iri, (Facet(">=", Literal("90", iri)), Facet("<=", Literal("105", iri)))) for iri in datatypes
    ]
    found = fit(index, labelled_by(index, DataSome("d", DataOr(tuple(ranges)))))
    assert found.errors == 0
    assert isinstance(found.definition, DataSome)
    assert found.definition.property == "d"


def test_two_thresholds_stay_apart_where_different_values_may_meet_them():
    values = {"n1": [1], "n2": [2], "p1": [10], "p2": [11], "p3": [0, 30], "n3": [28], "n4": [29]}
    facts = [(name, Literal(str(value), INTEGER)) for name, own in values.items() for value in own]
    index = make_index({}, values={"d": facts})
    found = fit(index, examples_of(index, POSITIVES, [*NEGATIVES, "n4"]))
    assert found.errors == 0
    assert np.flatnonzero(extension(index, found.definition)).tolist() == [index.ids[name] for name in POSITIVES]


@pytest.mark.slow
def test_hermit_confirms_the_members_of_learned_thresholds(tmp_path):
    columns = {
        "mixed": ["50", "60.5", '"7e1"^^xsd:double', "10", "2.5", '"3e0"^^xsd:double'],
        "floats": [f'"0.{digit}"^^xsd:float' for digit in (7, 8, 9, 1, 2, 6)],
        "ints": [f'"{digit}"^^xsd:int' for digit in range(6)],
        "moments": [f'"2020-01-0{day}T10:00:00Z"^^xsd:dateTime' for day in range(1, 7)],
    }
    for name, values in columns.items():
        facts = f"@prefix : <urn:t:> . @prefix xsd: <{XSD}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        facts += "".join(
            f":{individual} a owl:NamedIndividual ; :d {value} .\n" for individual, value in zip_names(values)
        )
        (path := tmp_path / f"{name}.ttl").write_text(facts)
        kb = load(path)
        positives, negatives = ([f"urn:t:{one}" for one in side] for side in (POSITIVES, NEGATIVES))
        definition = fit(kb.index, examples_of(kb.index, positives, negatives)).definition
        path.write_text(definitions_turtle({"urn:t:New": definition}, kb.vocabulary) + facts)
        assert hermit_members(path)["urn:t:New"] == set(positives), name
