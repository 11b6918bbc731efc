from datetime import date

import pytest

from ostend.base.dates import read_date, read_dates
from ostend.base.values import axis_of, canonical, codes, placeholders, read_number, read_numbers, read_point


@pytest.mark.parametrize(
    "text",
    [
        "1953-08-06",
        "19530806",
        "1953/8/6",
        "6.8.1953",
        "6 August 1953",
        "Aug. 6th, 1953",
        "06-AUG-1953",
        "6 août 1953",
        "6 de agosto de 1953",
        "1953年8月6日",
        "1953년 8월 6일",
        "1953-08-06T10:00:00+02:00",
        "Thursday, 6 Aug 1953 10:00 PM",
        "1953-08-06Z",
    ],
)
def test_one_day_in_many_spellings(text):
    assert read_date(text) == date(1953, 8, 6)


def test_a_column_shows_whether_the_day_comes_first():
    assert read_date("06/08/1953") is None
    assert read_dates(["06/08/1953", "25/08/1953"])[0] == date(1953, 8, 6)
    assert read_dates(["06/08/1953", "08/25/1953"])[0] == date(1953, 6, 8)
    assert read_dates(["1953-02-30", "1.2.3", "3 Boka 1953", "12345678"]) == [None] * 4


def test_numbers_keep_their_sign_and_rounding():
    texts = ["-1,234.50", "\u22121.234,5", "-$1234.5", "-1 234,5 €", "-1.2345e3"]
    assert {str(read_number(text)) for text in texts} == {"-1234.5"}
    assert [read_number(text) for text in ("007", "1.2.3", "12 34", ".", "1-2", "nan")] == [None] * 6
    assert [str(each) for each in read_numbers(["1,234", "12,5"])] == ["1.234", "12.5"]
    assert read_number("59.12").agrees(read_number("59.1207"))
    assert not any(read_number("59.12").agrees(read_number(text)) for text in ("-59.12", "59.13", "59.126"))


def test_places():
    for text in ("-59.5, 18.25", "POINT(18.25 -59.5)", "geo:-59.5,18.25", "59°30'S 18°15'0\"E"):
        assert read_point(text) == (-59.5, 18.25)
    assert read_point("99.5, 18.2") is None
    assert [axis_of(name) for name in ("siteLat", "site lng", "plate", "longest")] == [
        ("latitude", "site "),
        ("longitude", "site "),
        None,
        None,
    ]


def test_codes_inside_text():
    assert codes("Sony 2-speed turntable PS-LX350H, 1999") == ["2speed", "pslx350h"]


def test_placeholders_are_missing_values():
    missing = {"None", "nan", "N/A", "#N/A", " ", "--", "?", "1900-01-01", "0000-00-00", "(unknown)", "00000"}
    assert placeholders({*missing, "0", "Nancy", "+", "1900", "1900-01-02", "no"}) == missing
    assert placeholders({"NA", "DE", "FR", "ZA"}) == set()


def test_a_column_in_one_spelling():
    assert canonical(["19530806", "n/a", "7 Aug 1953"]) == ["1953-08-06", None, "1953-08-07"]
    assert canonical(["19530806", "12.50", "Q&amp;A  x", "0"]) == ["19530806", "12.5", "q&a x", "0"]
