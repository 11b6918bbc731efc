import gzip

import pytest
from pyoxigraph import Literal, RdfFormat, parse

from ostend.base.errors import InputError
from ostend.scenarios.records import Records, build


def built(tmp_path, rows, header="id;price", **keys):
    (table := tmp_path / "table.csv.gz").write_bytes(gzip.compress(f"{header}\n{rows}".replace("|", "\n").encode()))
    records = Records(name="shop", csv="", namespace="http://example.org/shop#", **(keys or {"values": ["price"]}))
    return list(parse(path=build(records, table), format=RdfFormat.TURTLE))


def prices(tmp_path, rows, **keys):
    return {
        quad.subject.value.rpartition("/")[2]: (quad.object.value, quad.object.datatype.value.rpartition("#")[2])
        for quad in built(tmp_path, rows, **keys)
        if isinstance(quad.object, Literal)
    }


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("a;1.5|b;n/a|c;20|d;-", {"a": "1.5", "c": "20"}),
        ("a;1,5|b;1.250,75|c;2,125", {"a": "1.5", "b": "1250.75", "c": "2.125"}),
        ("a;1.5|b;2,5", {"a": "1.5", "b": "2.5"}),
        ("a;1,250.5|b;2,000", {"a": "1250.5", "b": "2000"}),
        ("a;1.5E+00|b;2e3", {"a": "1.5", "b": "2000"}),
        ("a;$1.5|b;$2|c;n/a", {"a": "1.5", "b": "2"}),
        ("a;1.250|b;2", {"a": "1.25", "b": "2"}),
        ("a;1,5|b;2|Total;3,5", {"a": "1.5", "b": "2"}),
        ("a;1.5|b;2|Subtotal;3.5|c;1|d;1|Subtotal;2|GRAND TOTAL:;5.5", {"a": "1.5", "b": "2", "c": "1", "d": "1"}),
        ("a;1.5|b;2|Average;1.8", {"a": "1.5", "b": "2"}),
        ("a;1.5|b;2|Total;9|c;1", {"a": "1.5", "b": "2", "Total": "9", "c": "1"}),
    ],
)
def test_numbers_as_people_type_them(tmp_path, rows, expected):
    assert prices(tmp_path, rows) == {name: (value, "decimal") for name, value in expected.items()}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("a;1,250|b;2", "line 2: 1,250, in the column price, has no clear decimal mark"),
        ("a;1|b;2|c;about 3|d;4", "line 4: about 3, in the column price, is not a number"),
        ("a;1|b;2|Total;7", "line 4: the row Total looks like a total, but does not add up"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, rows, message):
    with pytest.raises(InputError, match=message):
        prices(tmp_path, rows)


def test_the_user_can_settle_what_is_unclear(tmp_path):
    assert prices(tmp_path, "a;1,250", values=["price"], decimal=".") == {"a": ("1250", "integer")}
    assert prices(tmp_path, "a;1|b;2|c;3b", text=["price"])["c"] == ("3b", "string")


def test_codes_and_words_stay_text(tmp_path):
    assert prices(tmp_path, "a;007|b;12|c;13|d;14")["b"] == ("12", "string")
    assert prices(tmp_path, "a;NA|b;DE|c;FR")["a"] == ("NA", "string")


def test_flags_become_classes(tmp_path):
    quads = built(tmp_path, "text;d|frog;1|frog;0|newt;yes", "id;wet", flags=["wet"], skip=1, numbered=True)
    members = {kind: [] for kind in ("wet", "Record")}
    for quad in quads:
        members.get(quad.object.value.rpartition("#")[2], []).append(quad.subject.value.rpartition("/")[2])
    assert members == {"wet": ["frog", "newt"], "Record": ["frog", "frog_2", "newt"]}


def test_values_that_differ_only_in_case_are_one_class(tmp_path):
    quads = built(tmp_path, "a;TEA|b;Tea|c;Tea.|d;Tea", "id;kind", subclasses=["kind"])
    assert [quad.object.value for quad in quads if isinstance(quad.object, Literal)] == ["Tea"]
