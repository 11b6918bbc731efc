import csv
import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from ostend.alignments.links import keys, parse_link, resolved, shared
from ostend.linking.found import find_links
from ostend.linking.one_to_one import one_to_one
from ostend.ontologies import load
from ostend.ontologies.index import pack
from support.runs import command

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
import graph_pairs

A, B = "http://a.example/", "http://b.example/"


def found_in(pair):
    links = find_links(load(pair.teacher).vocabulary, load(pair.learner).vocabulary).links
    return {(link.teacher, link.learner) for link in links}


def word(rng):
    return "".join(rng.choice("bdfgklmnprstv") + rng.choice("aeiou") for _ in range(4))


def write(path, space, lines):
    path.write_text(f"@prefix : <{space}> .\n" + "\n".join(lines))
    return path


@pytest.fixture
def shops(tmp_path):
    """Thirty shops, numbered in opposite orders. The last five have different names, and two the same."""
    rng = random.Random(0)
    ours, theirs = [], []
    for n in range(30):
        name, street, other = "Corner shop" if n in (0, 2) else word(rng), word(rng), 29 - n
        kind = "Bakery" if n % 2 else "Florist"
        ours.append(f':shop{n} a :{kind}; :name "{name}"; :at :place{n} . :place{n} :street "{street} road" .')
        name = name.upper() if n < 25 else word(rng)
        theirs.append(
            f':s{other} a :The{kind}; :title "{name}" . :p{other} :hosts :s{other}; :road "{street} rd." .'
        )
    return write(tmp_path / "a.ttl", A, ours), write(tmp_path / "b.ttl", B, theirs)


TRUE = {
    (f"{A}{ours}{n}", f"{B}{theirs}{29 - n}") for n in range(30) for ours, theirs in (("shop", "s"), ("place", "p"))
}


def test_links_spread_along_matching_properties_and_say_what_they_needed(shops):
    links = {link.teacher: link for link in find_links(*(load(file).vocabulary for file in shops)).links}
    assert {(link.teacher, link.learner) for link in links.values()} <= TRUE
    assert len(links) >= 55
    assert "at ~ inverse hosts: 1 linked neighbour" in links[A + "shop0"].reasons
    assert {A + "at", B + "hosts"} <= set(links[A + "shop0"].made_from)
    assert A + "at" not in links[A + "shop9"].made_from


def test_twins_are_doubtful_and_not_linked(tmp_path):
    rng = random.Random(1)
    names = [word(rng) for _ in range(20)]
    ours = write(tmp_path / "a.ttl", A, [f':a{n} :name "{name}" .' for n, name in enumerate(names)])
    theirs = write(tmp_path / "b.ttl", B, [f':b{n} :name "{name}" .' for n, name in enumerate([*names, names[0]])])
    result = find_links(load(ours).vocabulary, load(theirs).vocabulary)
    assert len(result.links) == 19
    assert {(link.teacher, link.learner) for link in result.doubtful} == {
        (A + "a0", B + "b0"),
        (A + "a0", B + "b20"),
    }


@pytest.mark.parametrize("facts", [":item{n} a :Thing .", ":item{n} :next :item{m} .", ':item{n} :size "" .', ""])
def test_serial_names_and_bare_structure_link_nothing(tmp_path, facts):
    lines = [":Thing a <http://www.w3.org/2002/07/owl#Class> .", *(facts.format(n=n, m=n + 1) for n in range(50))]
    sides = [load(write(tmp_path / f"{space[7]}.ttl", space, lines)).vocabulary for space in (A, B)]
    assert find_links(*sides).links == []


def test_the_same_iri_is_always_a_link(tmp_path):
    vocabulary = load(write(tmp_path / "a.ttl", A, [":item1 :next :item2 ."])).vocabulary
    assert [link.reasons for link in find_links(vocabulary, vocabulary).links] == [["the same IRI"]] * 2


@pytest.mark.slow
@pytest.mark.parametrize("seed", [1, 2])
def test_graphs_with_nothing_in_common(tmp_path, seed):
    assert len(found_in(graph_pairs.generated(tmp_path, 600, 0, seed))) <= 6


@pytest.mark.slow
def test_graphs_that_share_a_third(tmp_path):
    pair = graph_pairs.generated(tmp_path, 600, 1 / 3, 3)
    assert len(found_in(pair) ^ pair.links) <= 6


def test_addresses_follow_their_restaurants(data, tmp_path):
    pair = graph_pairs.restaurants(tmp_path)
    found = found_in(pair)
    assert len({link for link in found if pair.judged in link[0]} ^ pair.links) <= 4
    assert (
        len(found & {tuple(iri.replace("-Restaurant", "-Address") for iri in link) for link in pair.links}) >= 100
    )


def test_a_rival_that_is_wanted_elsewhere_gives_way():
    pairs = pack([0, 0, 1], [0, 1, 1])
    assert (one_to_one(pairs, np.array([20.0, 20.0, 200.0])) > 2).tolist() == [True, False, True]
    assert np.allclose(one_to_one(pack([0, 0, 1, 1], [0, 1, 0, 1]), np.full(4, 80.0)), 0, atol=1.5)


def test_the_table_can_be_reviewed_and_read_back(shops, tmp_path):
    result = json.loads(command("link", *shops, "--out", tmp_path / "run", "--json").out)
    teacher, learner = (load(file).vocabulary for file in shops)
    with (table := tmp_path / "run/links.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [(row["teacher"], row["learner"]) for row in rows] == [
        (r["teacher"], r["learner"]) for r in result["links"]
    ]
    automatic = resolved(parse_link("auto"), teacher, learner)
    assert automatic.table == table.read_text()
    forward, backward = shared(teacher, learner, automatic), shared(learner, teacher, automatic.reversed())
    assert sorted(pack(*forward)) == sorted(pack(*backward[::-1]))

    rows[0]["match"], rows[1]["match"] = "no", "yes"
    with table.open("w") as file:  # As a spreadsheet might save it.
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)
    reviewed = keys(learner, parse_link(table), "learner", "")
    assert reviewed.find(rows[0]["teacher"]) is None
    assert len(reviewed.linkable) == len(rows) - 1
    assert f"rests on {len(rows) - 2} guessed links" in reviewed.notes[-1]

    edited = table.read_text()
    assert command("link", *shops, "--out", tmp_path / "run").code == 0
    assert table.read_text() == edited


def test_teaching_through_guessed_links(shops):
    result = json.loads(command("teach", *shops, "Bakery", "--link", "auto", "--transport", "memory", "--json").out)
    assert (result["status"], result["definition"]) == ("agreed", "TheBakery")
    assert any("guessed links" in note for note in result["notes"])
