import csv
import json
import random
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import openpyxl
import pandas as pd
import pyoxigraph as ox
import pytest
from click.testing import CliRunner

import ostend
from ostend import InputError
from ostend.cli import ostend as command
from support.table_pairs import scored, table_pair

ROUNDED = Path(__file__).parents[1] / "inputs" / "rounded-column"
FUELS = {"Lignite": "Coal", "Hard coal": "Coal", "Dam": "Hydro", "River": "Hydro", "Fossil gas": "Gas"}


def plants(count=80):
    """The teacher has the first half."""
    rng = random.Random(0)
    ours = pd.DataFrame(
        {
            "unit": [f"u{rng.randrange(10**6)}" for _ in range(count)],
            "type": rng.choices(list(FUELS), k=count),
            "kw": [rng.randrange(100, 900_000) for _ in range(count)],
            "site": [f"{rng.choice(['=cmd', 'Sør', 'Vest'])}{rng.randrange(10**4)}" for _ in range(count)],
        }
    )
    theirs = pd.DataFrame(
        {"id": ours["unit"], "name": ours["site"], "fuel": ours["type"].map(FUELS), "mw": ours["kw"] / 1000}
    )
    return theirs, ours


def row_of(result, label):
    return next(row for row in result.correspondences if row.source_label == label)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder, (theirs, ours) = tmp_path_factory.mktemp("plants"), plants()
    theirs[:40].assign(owner=[f"o{n % 7}" for n in range(40)]).to_csv(folder / "theirs.csv", index=False)
    ours.loc[78, "type"], ours.loc[79, "kw"] = "Tidal", None
    ours.to_csv(folder / "ours.csv", index=False)
    return ostend.align(folder / "theirs.csv", folder / "ours.csv", out=folder / "run")


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 3])
def test_each_kind_of_correspondence_is_learned_and_nothing_else_is_filled(tmp_path, seed):
    pair = table_pair(tmp_path, seed)
    ostend.convert(ostend.align(pair.teacher, pair.learner), out=tmp_path / "out.csv")
    shares, wrongly = scored(pair, tmp_path / "out.csv")
    assert min(shares.values()) >= 0.98 and not wrongly, shares


def test_the_command_says_what_it_could_not_fill(run, tmp_path):
    arguments = ["convert", str(run.folder), "--out", str(tmp_path / "out.csv")]
    report = json.loads(CliRunner().invoke(command, [*arguments, "--json"], catch_exceptions=False).output)
    assert {each["column"]: each["empty"] for each in report["columns"]} == {
        "id": {},
        "name": {},
        "fuel": {"the linked rows do not settle Tidal": 1},
        "mw": {"kw is empty": 1},
        "owner": {"no column gives its values": 80},
    }
    assert "1 empty: kw is empty" in CliRunner().invoke(command, arguments).output
    found, wanted = pd.read_csv(tmp_path / "out.csv")[:78], plants()[0][:78]
    assert found[["id", "fuel", "mw"]].equals(wanted[["id", "fuel", "mw"]])
    assert ostend.open_run(run.folder).files() == run.files() and "view.sql" in run.files()


def test_a_formula_is_a_row_like_any_other(run):
    row = row_of(run, "mw")
    assert (row.definition, row.support, row.precision, row.recall) == ("scale(kw, 0.001)", 40, 1, 1)
    assert row_of(run, "Coal").definition == 'type = "Hard coal" or type = "Lignite"'


def test_text_stays_text_in_every_format(run, tmp_path):
    names = plants()[0]["name"].tolist()
    for ending in ("csv", "xlsx", "parquet", "sqlite"):
        ostend.convert(run, out=tmp_path / f"out.{ending}")
    with (tmp_path / "out.csv").open(encoding="utf-8") as file:
        assert [row["name"] for row in csv.DictReader(file)] == [name.replace("=", "'=") for name in names]
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active["B"][1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(name, "s") for name in names]
    assert pd.read_parquet(tmp_path / "out.parquet")["name"].tolist() == names
    with closing(sqlite3.connect(tmp_path / "out.sqlite")) as database:
        assert [name for (name,) in database.execute("SELECT name FROM theirs")] == names


@pytest.mark.parametrize("name", ["ours.csv", "theirs.csv", "out.docx"])
def test_no_input_is_overwritten(run, name):
    with pytest.raises(InputError, match=r"another file|cannot tell a format"):
        ostend.convert(run, out=run.folder.parent / name)


def test_newer_data_is_converted_by_the_same_run(run, tmp_path):
    (tmp_path / "march.csv").write_text("unit,type,kw,site\nu1,Dam,2500,Ås\nu2,Lignite,10,Bø\n", "utf-8")
    frame = ostend.convert(run.folder, learner=tmp_path / "march.csv").to_frame()
    assert frame[["id", "fuel", "mw"]].to_numpy().tolist() == [["u1", "Hydro", 2.5], ["u2", "Coal", 0.01]]


def test_a_review_decides_what_is_filled():
    theirs, ours = plants()
    theirs.loc[3, "mw"] = 1
    result = ostend.align(theirs[:40], ours)
    assert row_of(result, "mw").counterexamples[0].endswith(ours.loc[3, "unit"])
    review = result.review()
    review.reject(row_of(result, "mw").id)
    review.reject(row_of(result, "Hydro").id)
    review.write("name", "equivalent", 'join(upper(site), "!")')
    frame = ostend.convert(review.result()).to_frame()
    assert frame["mw"].isna().all()
    assert frame["fuel"].fillna("").tolist() == theirs["fuel"].replace("Hydro", "").tolist()
    assert frame["name"].tolist() == [f"{site.upper()}!" for site in ours["site"]]


def test_a_heading_alone_fills_nothing():
    theirs, ours = plants()
    theirs["site"], theirs["kw"] = theirs["name"][::-1].tolist(), ours["kw"][::-1].tolist()
    assert ostend.convert(ostend.align(theirs[:40], ours)).to_frame()[["site", "kw"]].isna().all().all()


def test_one_wrong_link_does_not_recode_rows_that_the_teacher_lacks():
    theirs, ours = plants(200)
    ours.loc[[0, *range(120, 200)], "type"] = "Wind"
    frame = ostend.convert(ostend.align(theirs[:100], ours)).to_frame()
    assert frame["fuel"][120:].isna().all() and frame["fuel"][1:120].equals(theirs["fuel"][1:120])


def test_row_numbers_link_only_if_the_rows_agree():
    theirs, ours = plants()
    theirs["id"] = ours["unit"] = range(80)
    assert "key:id=unit" in ostend.align(theirs.drop(columns="name"), ours).notes[0]
    shuffled = theirs.sample(frac=1, random_state=0).assign(id=range(80))
    assert "key:name=site" in ostend.align(shuffled, ours).notes[0]


def test_without_values_only_categories_and_the_key_come_over():
    theirs, ours = plants()
    frame = ostend.convert(ostend.align(theirs[:60], ours, allow_values=False)).to_frame()
    assert frame[["id", "fuel"]].equals(theirs[["id", "fuel"]]) and frame["mw"].isna().all()


@pytest.mark.parametrize(("sides", "definition"), [("ab", "latitude"), ("ba", "round(latitude, 3)")])
def test_a_rounded_property_matches(tmp_path, sides, definition):
    result = ostend.align(*(ROUNDED / f"{side}.ttl" for side in sides), link="local-name")
    row = row_of(result, "latitude")
    assert (row.relation, row.definition, row.precision) == ("equivalent", definition, 1)
    assert "owl:equivalentProperty" in result.files()["alignment.ttl"]
    ostend.convert(result, out=tmp_path / "out.nt")
    facts = {str(quad.triple) for quad in ox.parse(path=tmp_path / "out.nt")}
    assert any(
        f'<http://{sides[1]}.example/p0> <http://{sides[0]}.example/latitude> "42.687"' in each for each in facts
    )


def test_a_graph_is_converted_as_its_query_would(tmp_path):
    theirs, ours = plants(40)
    for name, frame in (("a", theirs.assign(who=ours["site"] + " / " + ours["type"])), ("b", ours)):
        lines = (
            f":{row[0]} a :Plant ; "
            + " ; ".join(f":{key} {json.dumps(cell)}" for key, cell in zip(frame.columns[1:], row[1:], strict=True))
            for row in frame.to_numpy().tolist()
        )
        (tmp_path / f"{name}.ttl").write_text(f"@prefix : <http://{name}.example/> .\n" + " .\n".join(lines) + " .")
    result = ostend.align(tmp_path / "a.ttl", tmp_path / "b.ttl", link="local-name")
    assert [row_of(result, name).definition.partition("(")[0] for name in ("fuel", "mw", "who")] == [
        "recode",
        "scale",
        "join",
    ]
    (store := ox.Store()).load(path=tmp_path / "b.ttl")
    ostend.convert(result, out=tmp_path / "out.ttl")
    queried = {
        (each.subject, each.predicate, each.object.value)
        for each in store.query(result.files()["translate.sparql"])
    }
    assert queried == {
        (each.subject, each.predicate, each.object.value) for each in ox.parse(path=tmp_path / "out.ttl")
    }
    assert len(queried) == 5 * 40


def test_learning_from_a_label(tmp_path):
    theirs, _ = plants(200)
    theirs["taxed"] = ((theirs["fuel"] == "Coal") & (theirs["mw"] >= 400)).map({True: "yes", False: "no"})
    theirs.loc[0, "taxed"] = None
    theirs.to_csv(path := tmp_path / "plants.csv", index=False)
    arguments = ["learn", str(path), "--label", "taxed=yes", "--out", str(tmp_path / "run")]
    for _ in range(2):
        output = CliRunner().invoke(command, arguments, catch_exceptions=False).output
        assert re.search(r'definition +fuel = "Coal" and mw >= (39\d|400)\n', output)
    result = ostend.open_run(tmp_path / "run")
    assert result.labels == 199 and "WHERE" in result.files()["definition.sql"]
    assert len(result.members) == ((theirs["fuel"] == "Coal") & (theirs["mw"] >= 400)).sum()
    with pytest.raises(InputError, match="no row has taxed=maybe; the column's values are no, yes"):
        ostend.learn(path, label="taxed=maybe")


def test_teaching_a_category():
    theirs, ours = plants()
    assert ostend.teach(theirs, ours, 'fuel = "Coal"').definition == 'type = "Hard coal" or type = "Lignite"'


def with_zones(blur):
    rng = random.Random(0)
    ours = pd.DataFrame(
        {"id": [f"k{n**3}" for n in range(400)], "x": [rng.randrange(9000) / 100 for _ in range(400)]}
    )
    zones = ["West", "Mid", "East"]
    moved = [min(max(x + rng.gauss(0, blur), 0), 89) for x in ours["x"]]
    cells = [rng.choice(zones) if rng.random() < 0.02 else zones[int(x // 30)] for x in moved]
    return ours[["id"]].assign(zone=cells)[:300], ours


def test_bands_of_a_number_are_learned_through_wrong_cells():
    assert ostend.convert(ostend.align(*with_zones(blur=0))).to_frame()["zone"].count() == 400


def test_a_number_that_only_goes_with_a_category_fills_no_cell_near_a_limit():
    theirs, ours = with_zones(blur=3)
    zones = ostend.convert(ostend.align(theirs, ours)).to_frame()["zone"]
    assert zones[ours["x"].between(28.5, 31.5) | ours["x"].between(58.5, 61.5)].count() == 0


def test_a_list_of_codes_is_learned_though_the_teacher_covers_few_of_the_learners_rows():
    regions = [f"Region {chr(65 + n % 5) * 3}" if n < 100 else f"Abroad {n // 3}" for n in range(400)]
    ours = pd.DataFrame({"id": [f"k{n**3}" for n in range(400)], "region": regions})
    theirs = ours[["id"]].assign(code=[f"Z{7 * n % 5}" for n in range(400)])
    converted = ostend.convert(ostend.align(theirs[:60], ours)).to_frame()
    assert converted["code"].dropna().tolist() == theirs["code"][:100].tolist()


def test_a_number_in_single_precision_is_no_other_spelling():
    ours = pd.DataFrame({"id": [f"k{n}" for n in range(120)], "years": [0.417, 1.5, 4, 7, 10, 15] * 20})
    theirs = ours.assign(years=ours["years"].astype("float32").astype("float64"))
    assert row_of(ostend.align(theirs, ours), "years").definition == "years"


def test_a_lesson_names_related_categories_as_conditions():
    theirs, ours = plants()
    taught = ostend.teach(theirs, ours, 'fuel = "Coal"')
    assert taught.definition == 'type = "Hard coal" or type = "Lignite"'
    assert {'type = "Hard coal"', 'type = "Lignite"'} <= set(taught.to_json()["names"].values())
