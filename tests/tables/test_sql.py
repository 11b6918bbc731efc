"""Every query runs in SQLite, DuckDB and PostgreSQL, and gives what ostend itself does."""

import csv
from collections import Counter

import numpy as np
import pytest

import ostend
from ostend.ontologies.index.extensions import members
from ostend.ontologies.index.formulas import Evaluator
from ostend.ontologies.manchester import parse, parse_expression
from ostend.ontologies.notation import manchester
from ostend.ontologies.sql.conditions import Rows, definition_query
from ostend.ontologies.sql.formulas import value
from support.databases import import_csv, plain
from support.table_pairs import table_pair

HOSTILE = "x'); DROP TABLE plants; --"
PLANTS = [
    ["id", "fuel", 'the "size"; --', "built", "name", "price", "owner_id", "wet", "seen"],
    ["p1", "Coal", "50", "3/11/1970", "Åse o'neil-strauß", "1,250.50", "1", "yes", "2020-01-05 10:00:00"],
    ["p2", "coal", "49.995", "25/1/1999", "ÉCLUSE du nord", "$7", "1", "no", "2020-01-05 09:30:00"],
    ["p3", "", "", "", "solo", "n/a", "2", "", ""],
    ["p4", HOSTILE, "-2.5", "1/12/2005", "", "", "", "yes", "2021-07-01 00:00:01"],
    ["p5", HOSTILE, "1200", "n/a", "a b c", "0.125", "2", "no", "2019-03-01 23:00:00"],
    ["p6", "Gas", " 7 ", "9/9/2009", "100% \\ b", "(12)", "3", "no", ""],
    ["p7", "Gas", "0", "30/6/1985", "x y", "3", "1", "yes", "2022-01-01 12:00:00"],
    ["p8", "n/a", "88.8", "2/2/2002", "y z", "4", "3", "yes", "2018-01-01 12:00:00"],
]
OWNERS = [["id", "land", "staff"], ["1", "NO", "10"], ["2", "SE", ""], ["3", "NO", "30"], ["4", "SE", "5"]]
SIZE = """'the "size"; --'"""
CLASSES = [
    'fuel = "Coal"',
    'fuel != "Coal"',
    f'fuel = "{HOSTILE}" or wet = "no"',
    f'fuel = "Coal" and {SIZE} >= 50',
    f"not ({SIZE} < 50)",
    f'not (fuel = "Gas" or {SIZE} > 0)',
    "built < 2000-01-01",
    "built is empty",
    "price is not empty and price > 5",
    "price = 0.125",
    "seen >= 2020-01-05T10:00:00",
    'name = "solo"',
    'owner some (land = "NO")',
    "owner only (staff > 20)",
    'inverse owner min 2 (wet = "yes")',
    "inverse owner max 1 plants",
    "owner value <urn:ostend:row:owners/2>",
]
FORMULAS = [
    f"round({SIZE}, 2)",
    f"round({SIZE}, 0)",
    f"round({SIZE}, -2)",
    f"truncate({SIZE}, 1)",
    "round(scale(price, 1.8, -32), 2)",
    *(f"{function}(name)" for function in ("upper", "lower", "title")),
    *(f'{function}(name, " ")' for function in ("before", "after", "before_last", "after_last")),
    "left(name, 3)",
    "right(name, 4)",
    "pad(owner_id, 3)",
    "year(built)",
    "month(built)",
    'date(built, "Month D, YYYY")',
    'date(built, "DD-MON-YY")',
    'join(name, "\'s ", fuel, price)',
    f'recode(fuel, "Coal" -> "{HOSTILE}", "{HOSTILE}" -> "b")',
    'respell(fuel, "Gas" -> "Methane")',
    f'bands({SIZE}, "low", 0, "mid", 50, "high")',
    "owner o land",
]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    for name, rows in (("plants", PLANTS), ("owners", OWNERS)):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    return [folder / "plants.csv", folder / "owners.csv"]


@pytest.mark.parametrize("types", [{}, {"owner_id": "INTEGER", "staff": "INTEGER", "seen": "TIMESTAMP"}])
def test_a_where_clause_gives_the_members_of_its_class(files, database, types):
    kb = ostend.load(files)
    for path in files:
        import_csv(database, path, types)
    for text in CLASSES:
        concept = parse(text, kb.vocabulary)
        own = members(kb.index, concept)
        queries = definition_query(concept, kb.vocabulary).split(";\n\n")
        found = [str(row[0]) for query in queries for row in database.execute(query).fetchall()]
        assert sorted(found) == sorted(kb.index.individuals[each].rpartition("/")[2] for each in own), text
        assert 0 < len(own) < kb.index.size, text
        assert np.array_equal(members(kb.index, parse(manchester(concept, kb.vocabulary), kb.vocabulary)), own)


def test_a_formula_gives_the_same_cells(files, database):
    kb = ostend.load(files)
    for path in files:
        import_csv(database, path)
    rows = Rows(
        kb.index,
        "urn:ostend:table:plants",
        cleaned={"id": kb.index.tabular.fields["urn:ostend:table:plants#id"][1]},
    )
    evaluator = Evaluator(kb.index, kb.index.tabular.ids[rows.table])
    for text in FORMULAS:
        formula = parse_expression(text, kb.vocabulary)
        assert manchester(formula, kb.vocabulary) == text
        expression = value(formula, rows)
        found = database.execute(f"SELECT {expression.sql} FROM {rows.source} ORDER BY id").fetchall()
        own = [
            each and plain(float(each)) if expression.is_number else each
            for each in evaluator.values(formula).to_pylist()
        ]
        assert [plain(each) for (each,) in found] == own, text
        assert None in own and any(own), text


@pytest.fixture(scope="module")
def aligned(tmp_path_factory):
    pair = table_pair(tmp_path_factory.mktemp("pair"), seed=1, rows=200)
    return pair, ostend.align(pair.teacher, pair.learner)


@pytest.mark.slow
def test_the_view_gives_the_converted_table(aligned, database):
    pair, result = aligned
    import_csv(database, pair.learner)
    review = result.review()
    [coarser] = (heading for heading, kind in pair.kinds.items() if kind == "coarser")
    review.reject(next(row.id for row in result.correspondences if f"#{coarser}=" in row.source))
    for each in (result, review.result()):
        database.execute(f"CREATE VIEW converted AS {each.files()['view.sql']}")
        cursor, frame = database.execute("SELECT * FROM converted"), ostend.convert(each).to_frame()
        assert [column[0] for column in cursor.description] == list(frame)
        found = Counter(tuple(map(plain, row)) for row in cursor.fetchall())
        assert found == Counter(tuple(map(plain, row)) for row in frame.itertuples(index=False))
        assert frame[coarser].isna().any() == (each is not result)
        database.execute("DROP VIEW converted")
