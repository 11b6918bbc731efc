"""How well and how fast `ostend link` finds shared individuals.

python benchmarks/linking.py real|unrelated|scale|align
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

import graph_pairs
from graph_pairs import GraphPair

from ostend.agents import Settings, align
from ostend.linking.found import find_links
from ostend.ontologies import load
from ostend.ontologies.notation import manchester
from ostend.ontologies.vocabulary import local_name

SEEDS = range(3)


def scores(pair: GraphPair, found: set[tuple[str, str]]) -> tuple[float, float, float]:
    found = {link for link in found if pair.judged in link[0]}
    right = len(found & pair.links)
    return right / max(len(found), 1), right / len(pair.links), 2 * right / (len(found) + len(pair.links))


def real(scratch: Path) -> None:
    for make in (
        graph_pairs.restaurants,
        graph_pairs.persons,
        graph_pairs.papers,
        graph_pairs.dbpedias,
        graph_pairs.yago,
    ):
        pair = make(scratch)
        sides, began = (load(pair.teacher).vocabulary, load(pair.learner).vocabulary), time.process_time()
        runs = [scores(pair, {(x.teacher, x.learner) for x in find_links(*sides, seed).links}) for seed in SEEDS]
        precision, recall, f1 = map(mean, zip(*runs, strict=True))
        seconds = (time.process_time() - began) / len(SEEDS)
        print(
            f"{make.__name__:12} precision {precision:.3f}  recall {recall:.3f}  F1 {f1:.3f}  {seconds:.1f} CPU s"
        )


def unrelated(scratch: Path) -> None:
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


def scale(scratch: Path) -> None:
    for size in (20_000, 200_000):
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


def aligned(scratch: Path) -> None:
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
    parts = {"real": real, "unrelated": unrelated, "scale": scale, "align": aligned}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    with tempfile.TemporaryDirectory() as folder:
        parts[parser.parse_args().part](Path(folder))
