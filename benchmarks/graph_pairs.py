"""Pairs of graphs with their true links, for the linking benchmark."""

import csv
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np

from ostend.alignments import read_alignment
from ostend.scenarios.records import LinkColumn, Records, build

DATA = Path(os.environ.get("OSTEND_DATA", "data"))


@dataclass(frozen=True)
class GraphPair:
    teacher: Path
    learner: Path
    links: set[tuple[str, str]]
    judged: str = ""
    """Only links whose teacher's IRI holds this are scored, as the reference covers no others."""


def restaurants(_: Path) -> GraphPair:
    folder = DATA / "oaei-instances/restaurants"
    links = _reference(folder / "restaurant1_restaurant2_goldstandard.rdf")
    return GraphPair(folder / "restaurant1.rdf", folder / "restaurant2.rdf", links, "-Restaurant")


def persons(_: Path) -> GraphPair:
    folder = DATA / "oaei-instances/person1"
    links = _reference(folder / "dataset11_dataset12_goldstandard_person.xml")
    respelt = {(ours.replace("/person1-", "/Person1-"), theirs) for ours, theirs in links}
    return GraphPair(folder / "person11.rdf", folder / "person12.rdf", respelt, "-Person")


def papers(_: Path) -> GraphPair:
    files = []
    for name, table, encoding, author in (
        ("acm", "ACM", "utf-8", "writtenBy"),
        ("dblp", "DBLP2", "latin-1", "author"),
    ):
        records = Records(
            name=name,
            csv="",
            encoding=encoding,
            namespace=f"http://example.org/{name}#",
            subclasses=["venue"],
            values=["title", "year"],
            links=[LinkColumn.model_validate({"column": "authors", "property": author, "class": "Person"})],
        )
        files.append(build(records, DATA / f"dblp-acm/{table}.csv"))
    with (DATA / "dblp-acm/DBLP-ACM_perfectMapping.csv").open() as file:
        links = {
            (f"http://example.org/acm/records/{acm}", f"http://example.org/dblp/records/{quote(dblp, safe='')}")
            for dblp, acm in list(csv.reader(file))[1:]
        }
    return GraphPair(*files, links, "/records/")


def dbpedias(scratch: Path, name: str = "dbpedia-en-fr") -> GraphPair:
    def table(file: str) -> list[list[str]]:
        return [line.split("\t") for line in (DATA / name / file).read_text().splitlines()]

    iris = {}
    for side in "12":
        for kind in ("ent", "rel"):
            for number, text in table(f"{kind}_ids_{side}"):
                iri = text if "://" in text else f"http://yago-knowledge.org/resource/{text}"
                iris[kind, number] = "".join(quote(c) if c in ' "<>\\^`{|}' else c for c in iri)
        facts = (
            f"<{iris['ent', s]}> <{iris['rel', p]}> <{iris['ent', o]}> .\n" for s, p, o in table(f"triples_{side}")
        )
        (scratch / f"{name}-{side}.nt").write_text("".join(facts))
    links = {(iris["ent", ours], iris["ent", theirs]) for ours, theirs in table("ref_ent_ids")}
    return GraphPair(scratch / f"{name}-1.nt", scratch / f"{name}-2.nt", links)


def yago(scratch: Path) -> GraphPair:
    return dbpedias(scratch, "dbpedia-yago")


def generated(scratch: Path, size: int, overlap: float, seed: int) -> GraphPair:
    """People with a name, year, phone, town and acquaintances. Each side drops facts and mistypes some."""
    rng = np.random.default_rng(seed)
    total = round(size * (2 - overlap))
    syllables = [start + vowel + end for start in "bdfghklmnprstvw" for vowel in "aeiou" for end in ("", "n", "r")]

    def words(kinds: int) -> list[str]:
        pool = ["".join(rng.choice(syllables, rng.integers(2, 4))) for _ in range(kinds)]
        shares = 1 / np.arange(10, kinds + 10)
        return [pool[at] for at in rng.choice(kinds, total, p=shares / shares.sum())]

    names = list(map(" ".join, zip(words(3_000), words(30_000), strict=True)))
    columns = {"name": names, "town": words(500), "year": list(map(str, rng.integers(1930, 2010, total)))}
    columns["phone"] = [f"{number // 10**4}/{number % 10**4:04}" for number in rng.integers(10**8, 10**9, total)]
    friends = (np.arange(total)[:, None] + rng.integers(1, 200, (total, 2))) % total
    iris = []
    for side, kept in (("a", np.arange(size)), ("b", np.arange(total - size, total))):
        space = f"http://{side}.example/"
        iris.append({int(person): f"{space}person{at}" for at, person in enumerate(rng.permutation(kept))})
        with (scratch / f"{side}.nt").open("w") as file:
            for person, iri in iris[-1].items():
                for (field, values), luck in zip(columns.items(), rng.random(len(columns)), strict=True):
                    text = values[person].replace("/", "-") if side == "b" else values[person]
                    if luck < 0.1:
                        slip = rng.integers(len(text))
                        text = text[:slip] + text[slip + 1 :]
                    if luck < (0.7 if field == "phone" else 0.95):
                        file.write(f'<{iri}> <{space}{field}-{side}> "{text}" .\n')
                for friend in friends[person].tolist():
                    if friend in iris[-1] and rng.random() < 0.8:
                        file.write(f"<{iri}> <{space}knows-{side}> <{iris[-1][friend]}> .\n")
    links = {(iri, iris[1][person]) for person, iri in iris[0].items() if person in iris[1]}
    return GraphPair(scratch / "a.nt", scratch / "b.nt", links)


def _reference(path: Path) -> set[tuple[str, str]]:
    return {(str(cell.source), str(cell.target)) for cell in read_alignment(path).correspondences}
