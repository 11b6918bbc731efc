"""How well and how fast `ostend link` finds shared individuals.

python benchmarks/linking.py real|asking|controls|left-out [FAMILY or SET ...] [--seeds N]
python benchmarks/linking.py languages|unrelated|align
python benchmarks/linking.py scale [INDIVIDUALS ...]
python benchmarks/linking.py splink PYTHON_WITH_SPLINK
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import graph_pairs
import numpy as np
import table_pairs
from graph_pairs import GraphPair

import ostend
from ostend.agents import Settings, align
from ostend.alignments.links.seeds import read_seeds, seed_pairs
from ostend.linking import census, linker
from ostend.linking.arrays import NO_IDS
from ostend.linking.comparisons import record
from ostend.linking.found import find_links, linking_of
from ostend.ontologies import load
from ostend.ontologies.index import unpack
from ostend.ontologies.knowledge_base import KnowledgeBase
from ostend.ontologies.model.iris import ROW
from ostend.ontologies.notation import manchester
from ostend.ontologies.vocabulary import local_name

SEEDS = range(3)


FAMILIES = {
    "products": (graph_pairs.abt_buy, graph_pairs.walmart_amazon),
    "places": (
        graph_pairs.power_plants,
        graph_pairs.restaurants,
        table_pairs.fodors_zagat,
        table_pairs.restaurant_names,
        table_pairs.airports,
        table_pairs.airport_names,
        table_pairs.addresses,
    ),
    "works": (graph_pairs.works, graph_pairs.look_alike_works, graph_pairs.papers),
    "people": (
        graph_pairs.persons,
        graph_pairs.copied_persons,
        graph_pairs.febrl,
        graph_pairs.households,
        table_pairs.census,
        table_pairs.german_names,
    ),
    "firms": (table_pairs.japanese_firms,),
    "encyclopaedias": (graph_pairs.dbpedias, graph_pairs.yago, graph_pairs.chinese_seeded),
    "unread": (table_pairs.restaurant_listings,),
}
SETTINGS = [
    {},
    {(linker, "MOST_LIFT"): 0.0},
    {(linker, "SLOPE"): 0.0},
    {(linker, "SPREAD"): 0.04},
    {(census, "LEAST_UNSHARED"): 0.1},
]


def judged(pair: GraphPair, found: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """The links on which the reference has a say."""
    ours, theirs = map(set, zip(*(pair.links - pair.seeds), strict=True))
    named = {pair.named(link) for link in found if pair.judged in link[0]} - pair.seeds
    return {link for link in named if not pair.partial or link[0] in ours or link[1] in theirs}


def scores(pair: GraphPair, found: Iterable[tuple[str, str]]) -> tuple[float, float, float]:
    found, true = judged(pair, found), pair.links - pair.seeds
    right = len(found & true)
    return right / max(len(found), 1), right / len(true), 2 * right / (len(found) + len(true))


def linked(pair: GraphPair, sides: list[KnowledgeBase], **settings: Any) -> dict[tuple[str, str], float]:
    result = ostend.link(*sides, seeds=pair.seeds or None, **settings)
    return {(link.teacher, link.learner): link.confidence for link in result.links}


def plain_cosine(pair: GraphPair, sides: list[KnowledgeBase]) -> tuple[float, float]:
    """The F1 of taking the most alike records first, one to one: down to a cosine of 0.5, and to the best place."""
    found = linker.Linker(*(side.vocabulary for side in sides))
    ends = unpack(found.candidates.pairs)
    cosines = np.nan_to_num(record(found.sides, *ends))
    order = np.argsort(-cosines, kind="stable")
    chosen, taken, above = [], set(), 0
    for cosine, ours, theirs in zip(*(each[order].tolist() for each in (cosines, *ends)), strict=True):
        if not taken & {(0, ours), (1, theirs)}:
            taken |= {(0, ours), (1, theirs)}
            chosen.append((sides[0].index.individuals[ours], sides[1].index.individuals[theirs]))
            above += cosine > 0.5
    best = max(scores(pair, chosen[: len(chosen) * share // 40])[2] for share in range(1, 41))
    return scores(pair, chosen[:above])[2], best


def loaded_sets(scratch: Path, names: list[str]) -> Iterator[tuple[str, str, GraphPair, list[KnowledgeBase]]]:
    for family, makers in FAMILIES.items():
        for make in makers:
            if not names or {family, make.__name__} & set(names):
                pair = make(scratch)
                yield family, make.__name__, pair, [load(pair.teacher), load(pair.learner)]


def real(scratch: Path, names: list[str]) -> None:
    for _, name, pair, sides in loaded_sets(scratch, names):
        began = time.process_time()
        runs = [linked(pair, sides, seed=seed) for seed in SEEDS]
        seconds = (time.process_time() - began) / len(runs)
        precision, recall, f1 = np.mean([scores(pair, run) for run in runs], axis=0)
        sure = mean(scores(pair, [link for link in run if run[link] > 0.9])[0] for run in runs)
        fixed, best = plain_cosine(pair, sides)
        print(
            f"{name:16} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}  "
            f"plain cosine {fixed:.3f}, at best {best:.3f}  right above 0.9: {sure:.3f}  {seconds:.1f} CPU s"
        )


def asking(scratch: Path, names: list[str]) -> None:
    """The judge cannot tell where the reference is silent, and that uses up a question too."""
    for _, name, pair, sides in loaded_sets(scratch, names):

        def judge(question: ostend.Question, pair: GraphPair = pair) -> bool | None:
            return pair.named(question.iris) in pair.links if judged(pair, [question.iris]) else None

        f1 = mean(scores(pair, linked(pair, sides, judge=judge, ask=50, seed=seed))[2] for seed in SEEDS)
        print(f"{name:16} F1 with 50 questions {f1:.3f}")


def controls(scratch: Path, names: list[str]) -> None:
    for _, name, pair, _ in loaded_sets(scratch, names):
        rest = replace(graph_pairs.without_partners(pair, scratch), partial=True)
        wrong = judged(rest, linked(rest, [load(rest.teacher), load(rest.learner)]))
        print(f"{name:16} {len(wrong) / len(rest.links):.1%} of those that lost their partner are linked")


def left_out(scratch: Path, names: list[str]) -> None:
    """Each family's F1 under the settings that are best on the other families."""
    found = defaultdict(list)
    for family, _, pair, sides in loaded_sets(scratch, names):
        found[family].append([])
        vocabularies = [side.vocabulary for side in sides]
        known = seed_pairs(read_seeds(pair.seeds), *vocabularies)[0] if pair.seeds else NO_IDS
        searched = linker.Linker(*vocabularies, known=known)
        for settings in SETTINGS:
            with ExitStack() as changes:
                for (module, name), value in settings.items():
                    changes.enter_context(patch.object(module, name, value))
                searched.run()
                links = linking_of(searched).links
                found[family][-1].append(scores(pair, [(link.teacher, link.learner) for link in links])[2])
    means = {family: np.mean(rows, axis=0) for family, rows in found.items()}
    for family, own in means.items():
        best = int(np.mean([f1 for other, f1 in means.items() if other != family], axis=0).argmax())
        changed = {name: value for (_, name), value in SETTINGS[best].items()}
        print(f"{family:16} F1 {own[best]:.3f} with {changed or 'the defaults'}; the defaults give {own[0]:.3f}")


def languages(scratch: Path, _: list[str]) -> None:
    pair = graph_pairs.chinese(scratch)
    sides = [load(pair.teacher), load(pair.learner)]
    runs = [scores(pair, linked(pair, sides, embeddings=True, seed=seed)) for seed in SEEDS]
    print("precision {:.3f}  recall {:.3f}  F1 {:.3f}".format(*np.mean(runs, axis=0)))


def unrelated(scratch: Path, _: list[str]) -> None:
    def share(teacher: Path, learner: Path) -> float:
        found = find_links(load(teacher).vocabulary, load(learner).vocabulary)
        return len(found.links) / min(found.teacher_individuals, found.learner_individuals)

    pairs = (graph_pairs.generated(scratch, 5_000, 0, seed) for seed in range(1, 6))
    print(f"generated, from one population: {mean(share(pair.teacher, pair.learner) for pair in pairs):.2%}")
    makers = (graph_pairs.restaurants, graph_pairs.persons, graph_pairs.papers, graph_pairs.dbpedias)
    for first, second in zip(makers, (*makers[1:], makers[0]), strict=True):
        print(
            f"{first.__name__} and {second.__name__}: {share(first(scratch).teacher, second(scratch).learner):.2%}"
        )


def splink(scratch: Path, pythons: list[str]) -> None:
    """Both read the two files and link them. Neither is charged for its imports."""
    pair, script = graph_pairs.febrl(scratch), Path(__file__).parent / "peers/splink_febrl.py"
    for seed in SEEDS:
        command = [pythons[0], script, pair.teacher, pair.learner]
        seconds, *rows = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
        theirs = [(f"{ROW}febrl-a/{a}", f"{ROW}febrl-b/{b}") for a, b in (row.split(",") for row in rows)]
        began = time.process_time()
        ours = linked(pair, [load(pair.teacher, cache=False), load(pair.learner, cache=False)], seed=seed)
        print(f"ostend: {time.process_time() - began:.1f} CPU s, F1 {scores(pair, ours)[2]:.4f}", end="; ")
        print(f"Splink: {float(seconds):.1f} CPU s, F1 {scores(pair, theirs)[2]:.4f}")


def scale(scratch: Path, sizes: list[str]) -> None:
    for size in map(int, sizes or (20_000, 200_000)):
        pair, out = graph_pairs.generated(scratch, size, 0.5, 1), scratch / f"run-{size}"
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        command = [
            sys.executable,
            "-m",
            "ostend.cli",
            "link",
            pair.teacher,
            pair.learner,
            "--no-cache",
            "--out",
            out,
        ]
        subprocess.run(command, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        rows = (line.split("\t") for line in (out / "links.tsv").read_text().splitlines()[1:])
        f1 = scores(pair, {(row[0], row[1]) for row in rows})[2]
        print(f"{size:,} a side: {seconds:.0f} CPU s, {after.ru_maxrss / 2**20:.2f} GB, F1 {f1:.3f}")


def aligned(scratch: Path, _: list[str]) -> None:
    for make in (graph_pairs.restaurants, graph_pairs.dbpedias):
        pair, table = make(scratch), scratch / "true.tsv"
        links = pair.links | {
            (a.replace("-Restaurant", "-Address"), b.replace("-Restaurant", "-Address")) for a, b in pair.links
        }
        table.write_text("".join(f"<{ours}>\t<{theirs}>\n" for ours, theirs in sorted(links)))
        sides = load(pair.teacher), load(pair.learner)
        true, guessed = (
            {
                (c.source, c.comparison, c.target)
                for c in align(*sides, Settings(link=link), transport="memory").alignment.correspondences
            }
            for link in (table, "auto")
        )
        print(f"{make.__name__}: {len(true & guessed)} of {len(true)} rows, and {len(guessed - true)} others")
        for source, comparison, target in sorted(guessed - true, key=str):
            print(f"    {local_name(source.iri)} {comparison} {manchester(target, sides[1].vocabulary)}")


if __name__ == "__main__":
    parts = {"real": real, "asking": asking, "controls": controls, "left-out": left_out, "languages": languages}
    parts |= {"unrelated": unrelated, "scale": scale, "splink": splink, "align": aligned}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seeds", type=int, default=len(SEEDS))
    given = parser.parse_args()
    SEEDS = range(given.seeds)
    with tempfile.TemporaryDirectory() as folder:
        parts[given.part](Path(folder), given.names)
