"""Duplicates, seeds, questions, users' comparisons and explanations, as a user meets them."""

import codecs
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import ostend
from ostend.base.errors import InputError
from ostend.linking.found import linking_of
from ostend.linking.linker import Linker
from support.runs import command

INPUTS = Path(__file__).parents[1] / "inputs"


def word(rng):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))


def people(count, seed=0):
    rng = random.Random(seed)
    return [
        {"given": word(rng), "family": word(rng), "street": word(rng), "sort": "ab"[n % 2]} for n in range(count)
    ]


def graph(path, rows):
    lines = [
        f":p{n} a :{path.stem.upper()}{row['sort']}; "
        + "; ".join(f':{name} "{value}"' for name, value in row.items() if name != "sort")
        + " ."
        for n, row in enumerate(rows)
    ]
    path.write_text(f"@prefix : <http://{path.stem}.example/> .\n" + "\n".join(lines), encoding="utf-8")
    return path


def numbers(links):
    return {(int(link.teacher.rpartition("/p")[2]), int(link.learner.rpartition("/p")[2])) for link in links}


@pytest.mark.parametrize("side", [0, 1])
def test_duplicates_link_and_are_taught_as_one(tmp_path, side):
    rows = people(60)
    sides = [rows, rows]
    sides[side] = rows + [row | {"street": row["street"] + "x"} for row in rows[:20]]
    files = graph(tmp_path / "t.ttl", sides[0]), graph(tmp_path / "l.ttl", sides[1])
    found = ostend.link(*files)
    assert numbers(found.links) == {(n, n % 60)[:: 1 - 2 * side] for n in range(80)}
    lesson = ostend.teach(*files, "Ta", link=found)
    assert (lesson.definition, lesson["shared"]) == ("La", 60)
    assert len(ostend.align(*files, link=found).to_frame()) >= 2


def test_two_tables_of_one_name_are_not_linked_by_row_number(tmp_path):
    files = []
    for seed in (1, 2):
        (tmp_path / str(seed)).mkdir()
        pd.DataFrame(people(40, seed)).to_csv(file := tmp_path / str(seed) / "people.csv", index_label="id")
        files.append(file)
    found = ostend.link(*files)
    assert found.links == []
    assert "seeds=" in found.cause
    assert not any("local-name" in note for note in found.notes)


def test_links_spread_from_seeds_through_bare_structure(tmp_path):
    rng = random.Random(0)
    edges = [(rng.randrange(120), rng.randrange(3), rng.randrange(120)) for _ in range(500)]
    for name, turn in (("t", 0), ("l", 7)):
        lines = [f":p{(s + turn) % 120} :r{p} :p{(o + turn) % 120} ." for s, p, o in edges if rng.random() < 0.9]
        (tmp_path / f"{name}.ttl").write_text(f"@prefix : <http://{name}.example/> .\n" + "\n".join(lines))
    files = tmp_path / "t.ttl", tmp_path / "l.ttl"
    assert "no names or values" in " ".join(command("link", *files).out.split())
    found = numbers(ostend.link(*files, seeds=[(f"p{n}", f"p{n + 7}") for n in range(30)]).links)
    assert len(found ^ {(n, (n + 7) % 120) for n in range(120)}) <= 6
    with pytest.raises(InputError, match="names no pair"):
        ostend.link(*files, seeds=[("nobody", "p1")])


def test_a_judge_settles_doubts_and_is_never_asked_twice(tmp_path):
    rows = [{"given": row["given"], "sort": "a"} for row in people(20)]
    files = graph(tmp_path / "t.ttl", rows), graph(tmp_path / "l.ttl", [*rows, rows[0]])
    asked = []

    def judge(question):
        asked.append(question)
        return question.iris[0][-3:] == question.iris[1][-3:]

    assert len(ostend.link(*files, out=tmp_path / "run").links) == 19
    found = ostend.link(*files, judge=judge, ask=2, out=tmp_path / "run")
    assert numbers(found.links) == {(n, n) for n in range(20)}
    assert asked[0].text.count(f"given {rows[0]['given']}") == 2
    assert "\tyes\t" in found.files()["links.tsv"]
    assert (
        ostend.link(*files, judge=judge, ask=2, out=tmp_path / "run") == found == ostend.open_run(tmp_path / "run")
    )
    assert len(asked) == len({question.iris for question in asked}) == 2


def test_a_users_comparison_is_applied_where_it_helps(tmp_path):
    rows = people(40)
    theirs = [
        {"given": row["given"] if n < 30 else "n/a", "secret": codecs.encode(row["family"], "rot13"), "sort": "a"}
        for n, row in enumerate(rows)
    ]
    files = graph(tmp_path / "t.ttl", rows), graph(tmp_path / "l.ttl", theirs)

    def rot13(ours, theirs):
        return codecs.encode(ours, "rot13") == theirs

    assert len(ostend.link(*files).links) == 30
    found = ostend.link(*files, comparisons=[rot13])
    assert numbers(found.links) == {(n, n) for n in range(40)}
    assert any("(rot13)" in reason for reason in found.links[-1].reasons)
    with pytest.raises(InputError, match="not a number from 0 to 1"):
        ostend.link(*files, comparisons=lambda ours, theirs: 7)


def test_other_scripts_are_named_as_the_cause_and_embeddings_link_them(tmp_path):
    ours = [{"given": row["given"], "sort": "a"} for row in people(30)]
    theirs = [{"given": chr(0x4E00 + 2 * n) + chr(0x4E01 + 2 * n), "sort": "a"} for n in range(30)]
    files = graph(tmp_path / "t.ttl", ours), graph(tmp_path / "l.ttl", theirs)
    assert "(Latin, Chinese); use --embeddings" in " ".join(command("link", *files).out.split())
    vectors = {
        row["given"]: np.eye(30, dtype=np.float32)[n] for side in (ours, theirs) for n, row in enumerate(side)
    }
    linker = Linker(
        *(ostend.load(file).vocabulary for file in files),
        embed=lambda texts: np.array([vectors[text] for text in texts]),
    )
    linker.run()
    assert numbers(linking_of(linker).links) == {(n, n) for n in range(30)}


def test_names_in_two_languages_link_where_their_neighbours_do_too(tmp_path):
    """Each name has a near synonym on its own side, so that likeness alone does not beat luck."""
    rng, count = np.random.default_rng(0), 120
    names = [row["given"] for row in people(count)], [chr(0x4E00 + 2 * n) * 2 for n in range(count)]
    topics, own = rng.normal(size=(count // 2, 64)), 0.5 * rng.normal(size=(count, 64))
    vectors = {}
    for side in names:
        in_language = topics + 0.7 * rng.normal(size=topics.shape)
        vectors |= dict(zip(side, np.repeat(in_language, 2, axis=0) + own, strict=True))

    def linked(edges):
        sides = []
        for stem, side, facts in zip("tl", names, edges, strict=True):
            file = graph(tmp_path / f"{stem}.ttl", [{"name": name, "sort": "a"} for name in side])
            text = file.read_text(encoding="utf-8").replace(":name", "<http://www.w3.org/2000/01/rdf-schema#label>")
            file.write_text(text + "".join(f"\n:p{a} :knows :p{b} ." for a, b in facts), encoding="utf-8")
            sides.append(ostend.load(file).vocabulary)
        linker = Linker(*sides, embed=lambda texts: np.array([vectors[text] for text in texts], np.float32))
        assert len(linker.candidates.anchors) == 0
        linker.run()
        return numbers(linking_of(linker).links)

    same, other = rng.integers(count, size=(2, 150, 2)).tolist()
    assert len(linked([same, same]) ^ {(n, n) for n in range(count)}) <= 12
    assert linked([same, other]) == set()


def test_house_numbers_tell_neighbours_apart(tmp_path):
    rng = random.Random(0)
    houses = [
        f"{n} {street} Road, {town}"
        for street, town in ((word(rng), word(rng)) for _ in range(30))
        for n in range(1, 25)
    ]
    sides = [rng.sample(range(len(houses)), 480) for _ in "tl"]
    ours = [{"address": houses[n], "sort": "a"} for n in sides[0]]
    theirs = [{"address": houses[n].replace("Road", "Rd") + ", UK", "sort": "a"} for n in sides[1]]
    found = ostend.link(graph(tmp_path / "t.ttl", ours), graph(tmp_path / "l.ttl", theirs))
    assert {(sides[0][i], sides[1][j]) for i, j in numbers(found.links)} == {
        (n, n) for n in {*sides[0]} & {*sides[1]}
    }
