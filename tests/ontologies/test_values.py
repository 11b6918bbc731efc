"""Every ordered type of XSD: read, sorted, given a threshold, printed, and queried on the original file."""

from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ostend.learner.features.numeric import scales_of
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.iris import XSD
from ostend.ontologies.model.literals import DATE_TIME, TIMES, Literal, is_valid, time_literal, value_of
from ostend.ontologies.notation import manchester
from ostend.ontologies.sparql.translation import select_query
from support.expressions import selected, store_of
from support.graphs import EX, instances, load_turtle

RISING = {
    "date": "-13000-01-01 -0044-03-15 -0044-11-01Z 0000-02-29 1999-12-31+02:00 12000-01-01",
    "dateTime": "-0500-06-01T00:00:00Z 2020-01-01T23:59:59.9999991Z 2020-01-01T24:00:00Z 10000-01-01T00:00:00",
    "time": "00:30:00+02:00 01:00:00+02:00 24:00:00 09:15:00.5 12:00:00+01:00 12:00:00Z 23:00:00-05:00",
    "duration": "-P1Y -PT1S PT0.5S PT20M PT90M P1DT2H3M4S P27D P1M P32D P1Y2M P3Y",
    "dayTimeDuration": "PT1M PT1H P400D",
    "yearMonthDuration": "P1M P11M P1Y P1Y6M",
    "gYear": "-13800000000 -0044 2002Z",
    "gYearMonth": "-0044-03 -0044-12 1999-12Z 2000-01",
    "gMonthDay": "--02-28 --02-29 --03-01Z --12-31",
    "gMonth": "--01 --02Z --12",
    "gDay": "---01 ---15+01:00 ---31",
    "usDollar": "-5 950 1.2E8",
    "Date": "1999-12-31 2000-01-01T19:30 2000-01-01T19:30:00-05:00 2024-02-29",
}
NAMESPACES = {"usDollar": "http://dbpedia.org/datatype/", "Date": "http://schema.org/"}


@pytest.mark.parametrize("name", RISING)
def test_a_threshold_parts_any_two_neighbours(tmp_path, name):
    values = RISING[name].split()
    datatype = f"<{NAMESPACES.get(name, XSD)}{name}>"
    kb = load_turtle(tmp_path, "".join(f':x{n:02} :d "{text}"^^{datatype} .' for n, text in enumerate(values)))
    assert kb.notes == ()
    store, (rising, _) = store_of(tmp_path / "test.ttl"), scales_of(kb.index, EX + "d")
    for cut in range(1, len(values)):
        above, below = rising.threshold(cut, cut + 1), rising.ceiling(cut, cut + 1)
        for concept, expected in ((above, range(cut, len(values))), (below, range(cut))):
            assert members(kb.index, concept).tolist() == list(expected)
            assert parse(manchester(concept, kb.vocabulary), kb.vocabulary) == concept
            assert selected(store, select_query(concept, kb.vocabulary), kb.index) == list(expected)
    kb.define({EX + "Late": above})
    assert instances(load(kb.world), "Late") == f"x{cut:02}"
    assert len(kb.world[EX + "Late"].equivalent_to) == 1


@pytest.mark.parametrize(
    "text",
    [
        *("date 2021-02-29", "date 21-01-01", "dateTime 2020-01-01T24:00:01", "dateTime 2020-13-01T00:00:00"),
        *(
            "time 24:30:00",
            "duration P",
            "duration P1YT",
            "duration P1S",
            "gMonthDay --02-30",
            "gYearMonth 2020-00",
        ),
    ],
)
def test_what_xsd_forbids_is_not_valid(text):
    name, lexical = text.split()
    assert not is_valid(Literal(lexical, XSD + name))


@given(st.datetimes())
def test_the_calendar_agrees_with_pythons(moment):
    start = datetime(1970, 1, 1, tzinfo=UTC)
    seconds = value_of(Literal(moment.isoformat(), DATE_TIME)) - value_of(Literal(start.isoformat(), DATE_TIME))
    assert seconds * 10**6 == (moment.replace(tzinfo=UTC) - start) // timedelta(microseconds=1)


@given(st.sampled_from(["date", "dateTime", "duration", "gYear", "gYearMonth"]), st.integers(-(10**12), 10**12))
def test_a_position_has_a_literal(name, position):
    assert XSD + name in TIMES and value_of(time_literal(position, XSD + name)) == position


def test_a_note_names_each_property_that_gets_no_threshold(tmp_path):
    kb = load_turtle(
        tmp_path,
        """:a :age "12" ; :name "A" ; :born "1999-00-00"^^xsd:date . :b :age "40" ; :name "B" ; :size "?"^^xsd:int .
        :c :age "7.5" ; :name "C" .""",
    )
    unreadable, unordered = kb.notes
    assert f"2 values could not be read, for {EX}born, {EX}size" in unreadable
    assert f"for {EX}age (string):" in unordered


@pytest.mark.parametrize(
    "values",
    ['"1,000", "2,500", "n/a", "3"', '"PT5M", "PT1H", "P1D"', '"3 kg", "$4", "9:30"', '"a"^^:T, "b"^^:T, "c"^^:T'],
)
def test_quantities_with_no_order_get_a_note(tmp_path, values):
    (note,) = load_turtle(
        tmp_path, f':a :d {values} ; :street "1 High Street", "2 Low Road", "3 Mill Lane" .'
    ).notes
    assert f"{EX}d (" in note and "street" not in note


def test_hex_digits_have_no_case(tmp_path):
    kb = load_turtle(
        tmp_path, ':a :d "0f"^^xsd:hexBinary . :b :d "0F"^^xsd:hexBinary . :c :d "10"^^xsd:hexBinary .'
    )
    concept = parse('d value "0f"^^xsd:hexBinary', kb.vocabulary)
    assert members(kb.index, concept).tolist() == [0, 1]
    assert selected(store_of(tmp_path / "test.ttl"), select_query(concept, kb.vocabulary), kb.index) == [0, 1]


@pytest.mark.parametrize(("range_", "expected"), [("", [0, 1]), ("[<= 5]", [0]), ("[>= 0]", [0])])
def test_nan_is_a_double_with_no_place_in_the_order(tmp_path, range_, expected):
    kb = load_turtle(tmp_path, ':a :d 1e0 . :b :d "NaN"^^xsd:double . :c :d "NaN"^^xsd:float .')
    concept = parse(f"d some xsd:double{range_}", kb.vocabulary)
    assert (members(kb.index, concept).tolist(), kb.notes) == (expected, ())
    assert selected(store_of(tmp_path / "test.ttl"), select_query(concept, kb.vocabulary), kb.index) == expected
