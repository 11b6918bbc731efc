"""Pairs of tables from data that other packages ship. docs/benchmarks.md says where each file comes from.

The column that tells which rows are the same is left out, and the rows are shuffled.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from graph_pairs import DATA, GraphPair, numbered, table

FOLDER = DATA / "link-tables"


def fodors_zagat(scratch: Path, columns: Sequence[str] = ("name", "addr", "city", "phone", "type")) -> GraphPair:
    ours, theirs, links = (table(FOLDER / f"{name}.csv") for name in ("fodors", "zagats", "matches_fodors_zagats"))
    partners = ours["id"].map(dict(links.to_numpy())).fillna("")
    return _pair(scratch, (ours[list(columns)], partners), (theirs[list(columns)], theirs["id"]))


def restaurant_names(scratch: Path) -> GraphPair:
    return fodors_zagat(scratch, ["name"])


def restaurant_listings(scratch: Path) -> GraphPair:
    """Two listings are the same if they have a phone number that no other listing has."""
    sides = []
    for name in ("restA", "restB"):
        rows = table(FOLDER / f"{name}.csv")
        phones = rows["PHONENUMBER"].str.replace(r"\D", "", regex=True)
        sides.append((rows.drop(columns=["ID", "PHONENUMBER"]), phones.mask(phones.duplicated(keep=False), "")))
    return _pair(scratch, *sides, partial=True)


def census(scratch: Path) -> GraphPair:
    """Half of the people on each side, so that many have only a relative on the other."""
    columns = ["PERNAME1", "PERNAME2", "SEX", "DOB_DAY", "DOB_MON", "DOB_YEAR", "ENUMCAP", "ENUMPC"]
    halves = (rows.sample(frac=0.5, random_state=n) for n, rows in enumerate(_fifth_of_postcodes()))
    return _pair(scratch, *((rows[columns], rows["PERSON_ID"]) for rows in halves))


def addresses(scratch: Path) -> GraphPair:
    """The census's houses, each as one line of text. One side abbreviates."""
    sides = []
    for n, people in enumerate(_fifth_of_postcodes()):
        rows = people.assign(house=people["PERSON_ID"].str[:-3]).query("ENUMCAP != ''")
        rows = rows.sample(frac=1, random_state=n).drop_duplicates("house").sample(frac=0.65, random_state=n)
        lines = rows["ENUMCAP"] + ", " + rows["ENUMPC"]
        if n:
            lines = lines.replace({"ROAD": "Rd", "STREET": "St", "LANE": "Ln"}, regex=True) + ", UK"
        sides.append((lines.to_frame("address"), rows["house"]))
    return _pair(scratch, *sides)


def german_names(scratch: Path) -> GraphPair:
    """RLdata10000, dealt out so that the two records of a person are on different sides."""
    rows = table(FOLDER / "rldata10000.csv").sample(frac=1, random_state=0)
    people = rows["true_id"]
    first = np.where(people.duplicated(keep=False), people.duplicated(), np.arange(len(rows)) % 2 == 0)
    return _pair(scratch, *((rows[side].iloc[:, :7], people[side]) for side in (first, ~first)))


def airports(scratch: Path, count: int = 3) -> GraphPair:
    """Name, town and state in an old and a new list. Two are the same if they have the same code and place."""
    states = ["Texas", "California", "Ohio", "Alaska", "Georgia", "Kansas", "Oregon", "Maine"]
    old, new = table(FOLDER / "vega-airports.csv"), table(FOLDER / "airports.csv")
    old = old[old["state"].isin(["TX", "CA", "OH", "AK", "GA", "KS", "OR", "ME", "NY", "FL"])]
    new = new[new["subd"].isin(states) & (new["country"] == "US")]
    both = old.merge(new, left_on="iata", right_on="lid")
    kept = both["lid"][(both["latitude"].astype(float) - both["lat"].astype(float)).abs() < 0.1]
    ours = old[["name", "city", "state"][:count]], old["iata"].where(old["iata"].isin(kept), "")
    return _pair(scratch, ours, (new[["name", "city", "subd"][:count]], new["lid"]), partial=True)


def airport_names(scratch: Path) -> GraphPair:
    return airports(scratch, 1)


def japanese_firms(scratch: Path) -> GraphPair:
    """Two directories of the 1950s, as OCR read them."""
    rows = table(FOLDER / "jp_pr_tkv2.csv")
    ours, theirs = rows.drop_duplicates("source"), rows.drop_duplicates("tk_path_value")
    true = dict(rows[rows["tk_truth"].astype(float) == 1][["source", "tk_path_value"]].to_numpy())
    sides = (ours.iloc[:, :7], ours["source"].map(true).fillna("")), (theirs.iloc[:, 7:14], theirs["tk_path_value"])
    return _pair(scratch, *sides, partial=True)


def _fifth_of_postcodes() -> list[pd.DataFrame]:
    sides = [table(FOLDER / f"{name}.csv") for name in ("census", "cis")]
    postcodes = sorted(set(sides[0]["PERSON_ID"].str[:-6]))[::5]
    return [rows[rows["PERSON_ID"].str[:-6].isin(postcodes)] for rows in sides]


def _pair(scratch: Path, *sides: tuple[pd.DataFrame, pd.Series], partial: bool = False) -> GraphPair:
    """Each side is its rows, and for each the thing that it describes, or nothing if that is not known."""
    files, named = (scratch / "a.csv", scratch / "b.csv"), []
    for n, (rows, things) in enumerate(sides):
        shuffled = rows.assign(thing=things).sample(frac=1, random_state=n)
        known = pd.DataFrame({"thing": shuffled.pop("thing").to_numpy(), "iri": numbered(shuffled, files[n])})
        named.append(known[known["thing"] != ""])
    links = named[0].merge(named[1], on="thing")
    return GraphPair(*files, set(zip(links["iri_x"], links["iri_y"], strict=True)), partial=partial)
