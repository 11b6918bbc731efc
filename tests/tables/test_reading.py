import gzip
import sqlite3
from contextlib import closing
from datetime import date, datetime

import numpy as np
import openpyxl
import pandas as pd
import pytest
import sqlalchemy

import ostend
from ostend import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.manchester import parse
from ostend.tables import files
from support.databases import PASSWORD

CLEAN = "id,fuel,mw,built,town|a,Coal,1.5,2001-03-25,Mâcon|b,Gas,1200,1999-12-01,Besançon|"
CLEAN += "c,Coal,,2010-07-04,Orléans|d,Gas,7,,Nîmes"
CELLS = {
    "id": ["a", "b", "c", "d"],
    "fuel": ["Coal", "Gas", "Coal", "Gas"],
    "mw": ["1.5", "1200", None, "7"],
    "built": ["2001-03-25", "1999-12-01", "2010-07-04", None],
    "town": ["Mâcon", "Besançon", "Orléans", "Nîmes"],
}
FRAME = pd.DataFrame(CELLS | {"mw": [1.5, 1200, np.nan, 7], "built": pd.to_datetime(CELLS["built"])})


def cells(source, **options):
    kb = ostend.load(source, **options)
    return {field.name: field.cells().to_pylist() for _, field in kb.index.tabular.fields.values()}


def named(kb, text):
    return [kb.index.individuals[each].rpartition("/")[2] for each in members(kb.index, parse(text, kb.vocabulary))]


def test_it_says_what_it_took_each_column_for(saved):
    kb = ostend.load(saved("plants.csv", CLEAN))
    assert kb.notes == ("plants: 4 rows; key: id; categories: fuel; numbers: mw; dates: built; text: town",)
    assert named(kb, "Coal") == named(kb, 'fuel="Coal"') == ["a", "c"]
    assert named(kb, "mw >= 7 and built is not empty") == ["b"]
    assert len(list(kb.world.individuals())) == 4


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", "\t"),
        CLEAN.replace("|", "\r\n"),
        "sep=;|" + CLEAN.replace(",", ";").replace("1.5", "1,5").replace("1200", "1.200"),
        "Our plants,,,,|Exported on Monday||" + CLEAN + "||Source: our own survey",
        CLEAN.replace("|c", "||,,,,|id,fuel,mw,built,town|c") + "|Total,,1208.5,,",
        CLEAN.replace("c,Coal,,", "c, COAL ,n/a,").replace("1200", '"1,200"'),
        CLEAN.replace("2001-03-25", "25/03/2001")
        .replace("1999-12-01", "01/12/1999")
        .replace("2010-07-04", "4 July 2010"),
        f"```csv|{CLEAN}|```",
        CLEAN.replace("town|", "town|,,MW,,|").replace("c,Coal,,", "c,Ｃｏａｌ,#DIV/0!,"),
        CLEAN.replace("town|", "town|string,d,c,t,string|meta,class,,,|"),
    ],
)
@pytest.mark.parametrize("sample", [2**18, 180])
def test_a_file_as_people_save_it(saved, monkeypatch, text, sample):
    monkeypatch.setattr(files, "_SAMPLE_BYTES", sample)  # Past it, a regular file is read by Arrow.
    assert cells(saved("plants.csv", text + "|" * 100)) == CELLS


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_usual_encodings(saved, encoding):
    assert cells(saved("plants.csv", CLEAN, encoding)) == CELLS


def test_every_format_gives_the_same_cells(tmp_path):
    (tmp_path / "plants.csv.gz").write_bytes(gzip.compress(CLEAN.replace("|", "\n").encode()))
    FRAME.to_excel(tmp_path / "plants.xlsx", index=False, startrow=2, startcol=1)
    FRAME.to_parquet(tmp_path / "plants.parquet")
    with closing(sqlite3.connect(tmp_path / "plants.db")) as connection:
        FRAME.to_sql("plants", connection, index=False)
    paths = [tmp_path / f"plants.{ending}" for ending in ("csv.gz", "xlsx", "parquet", "db", "db#plants")]
    for source in (*paths, FRAME, FRAME.set_index("id"), f"sqlite:///{tmp_path}/plants.db"):
        assert cells(source) == CELLS, source


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("id,x|7,1.5|7,2.5|,3.5|7_2,4.5", ["7", "7_2", "7_2_2", "row-3"]),
        ("x,y|1.5,a|1.5,a|2.5,b", ["row-1", "row-2", "row-3"]),
        ("1.5,a|1.5,a|2.5,b", ["row-1", "row-2", "row-3"]),
        ("x,x,name|1.5,1,a b/c|2.5,1,d", ["a%20b%2Fc", "d"]),
    ],
)
def test_every_row_is_an_individual_whatever_its_key(saved, text, names):
    assert named(ostend.load(saved("t.csv", text)), "Thing") == names


def test_codes_stay_as_they_are_written(saved):
    text = "zip,land,phone,long|007,NA,+4712345678,12345678901234567891|"
    text += "120,DE,+4787654321,12345678901234567890|130,FR,,1"
    assert cells(saved("t.csv", text)) == {
        "zip": ["007", "120", "130"],
        "land": ["NA", "DE", "FR"],
        "phone": ["+4712345678", "+4787654321", None],
        "long": ["12345678901234567891", "12345678901234567890", "1"],
    }


@pytest.mark.parametrize(
    ("text", "message", "kind", "expected"),
    [
        ("id;x|a;1,250|b;2", "line 2: 1,250, in the column x, has no clear decimal mark", "decimal-comma", "1.25"),
        (
            "id;x|a;01/02/2020|b;03/04/2020",
            "line 2: 01/02/2020, in the column x, could be",
            "day-first",
            "2020-02-01",
        ),
    ],
)
def test_what_is_ambiguous_is_refused_until_an_option_settles_it(saved, text, message, kind, expected):
    with pytest.raises(InputError, match=f"{message}.*{kind}"):
        ostend.load(path := saved("t.csv", text))
    assert cells(path, columns={"X": kind})["x"][0] == expected


def test_options_correct_the_reading(saved):
    path = saved("plants.csv", CLEAN)
    kb = ostend.load(path, columns={"town": "key", "mw": "text", "built": "ignore", "fuel": "text"})
    assert kb.notes == ("plants: 4 rows; key: town; text: id, fuel, mw",)
    with pytest.raises(InputError, match="no column feul; did you mean fuel"):
        ostend.load(path, columns={"feul": "text"})


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "a,b", "no rows under its header"),
        ("t.csv", 'a,b|1,"x|2,y', "line 2: a quotation mark is never closed"),
        ("t.csv", "a,b|1,x|2,y,z|3,w", "line 3: the row has more cells than the header"),
        ("t.csv", "id,b|1,x\0", "line 2: it holds a NUL"),
        ("t.xlsx", "a,b", "as a workbook"),
        ("t.parquet", "a,b", "as Parquet"),
        ("t.db", "a,b" * 100, "not a database"),
    ],
)
def test_a_bad_file_is_named(saved, name, text, message):
    with pytest.raises(InputError, match=message):
        ostend.load(saved(name, text))


def test_a_missing_database_is_not_created(tmp_path):
    with pytest.raises(InputError, match="No such file"):
        ostend.load(f"sqlite:///{tmp_path}/absent.db")
    assert not list(tmp_path.iterdir())


def fill(engine):
    with engine.begin() as connection:
        for statement in (
            "CREATE TABLE firms (code INTEGER PRIMARY KEY, land TEXT)",
            "CREATE TABLE sites (id TEXT PRIMARY KEY, run_by INTEGER REFERENCES firms, "
            "mw NUMERIC(6, 2), at TIMESTAMP)",
            "INSERT INTO firms VALUES (1, 'NO'), (2, 'SE')",
            "INSERT INTO sites VALUES ('a', 1, 1.5, '2020-01-02 03:04:05'), "
            "('b', 2, 20, NULL), ('c', NULL, NULL, NULL)",
        ):
            connection.exec_driver_sql(statement)
    engine.dispose()


def test_a_foreign_key_is_a_link(tmp_path):
    fill(sqlalchemy.create_engine(f"sqlite:///{tmp_path}/shop.db"))
    before = (tmp_path / "shop.db").read_bytes()
    assert named(ostend.load(tmp_path / "shop.db"), "'has run_by' some (land = \"NO\")") == ["a"]
    assert (tmp_path / "shop.db").read_bytes() == before


def test_a_frame_of_mixed_objects():
    frame = pd.DataFrame(
        {"x": [1, "two", None], "on": [date(2020, 1, 2), None, datetime(2021, 3, 4)], 5: [[1], [2], []]}
    )
    assert cells(frame) == {
        "x": ["1", "two", None],
        "on": ["2020-01-02", None, "2021-03-04"],
        "5": ["[1]", "[2]", "[]"],
    }


@pytest.mark.slow
def test_postgresql_is_read_and_its_password_kept_out_of_everything(postgresql_url, tmp_path, monkeypatch, saved):
    from click.testing import CliRunner

    from ostend.cli import ostend as command

    fill(engine := sqlalchemy.create_engine(postgresql_url))
    try:
        assert cells(engine)["at"] == ["2020-01-02T03:04:05", None, None]
        assert named(ostend.load(f"{postgresql_url}#sites"), "mw > 1 and 'has run_by' some (land = \"SE\")") == [
            "b"
        ]
        teacher = saved("theirs.csv", "id,mw|a,1.5|b,20|c,")
        arguments = ["align", str(teacher), postgresql_url, "--transport", "memory", "--out", str(tmp_path / "run")]
        ran = CliRunner().invoke(command, arguments, catch_exceptions=False)
        assert ran.exit_code == 0 and PASSWORD not in ran.output
        assert not [
            path for path in tmp_path.rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()
        ]
        with pytest.raises(InputError, match=r"password.*name the data to use with learner="):
            ostend.convert(tmp_path / "run")
        monkeypatch.setenv("PGPASSWORD", PASSWORD)
        assert ostend.convert(tmp_path / "run").to_frame()["id"].tolist() == ["a", "b", "c"]
        for wrong in (postgresql_url.replace(PASSWORD, "Wr0ng"), postgresql_url.replace(PASSWORD, "Wr0ng@Wr0ng")):
            with pytest.raises(InputError) as raised:
                ostend.load(wrong)
            assert "Wr0ng" not in str(raised.value)
    finally:
        with engine.begin() as connection:
            connection.exec_driver_sql("DROP TABLE sites, firms")
        engine.dispose()


def test_a_cell_that_is_merged_down_a_column_fills_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in ([], ["Plants"], ["id", "land", "mw"], ["a", "Norway", 1], ["b", None, 2], ["c", None, 3]):
        book.active.append([None, *row])
    book.active.merge_cells("B2:D2")
    book.active.merge_cells("C4:C5")
    book.save(tmp_path / "plants.xlsx")
    assert cells(tmp_path / "plants.xlsx")["land"] == ["Norway", "Norway", None]


@pytest.mark.parametrize("negative", ["(1250.5)", "1250.5-", '"($1,250.50)"'])
def test_an_accountants_negative_is_a_number(saved, negative):
    assert cells(saved("t.csv", f"id,sum|a,3.25|b,{negative}|c,7"))["sum"] == ["3.25", "-1250.5", "7"]
