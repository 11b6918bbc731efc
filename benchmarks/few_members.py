"""Alignment by questions, beside the same with every member.

python benchmarks/few_members.py conference|yago|growth [--seeds N] [--pairs N], with OSTEND_DATA set.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import mean

import graph_pairs
import numpy as np
from alignment import PAIRS, file_of, votes_folder

from ostend.agents import Settings, align
from ostend.agents.settings import AGENTS_MEMBERS
from ostend.alignments import read_alignment
from ostend.ontologies import load
from ostend.runs.alignment_results import AlignmentResult


def equivalences(result: AlignmentResult, *, named: bool) -> set[tuple[str, str]]:
    rows = (row for row in result.summary.correspondences if row.relation == "equivalent")
    return {(row.source, row.target or row.definition) for row in rows if row.target or not named}


def compare(title: str, pairs: list, link: str | Path, seeds: int, reference: set[frozenset[str]]) -> None:
    def run(**more: int) -> list[AlignmentResult]:
        return [align(load(ours), load(theirs), Settings(link=link, **more)) for ours, theirs in pairs]

    def pooled(results: list[AlignmentResult], named: bool) -> set:
        return {(at, *row) for at, result in enumerate(results) for row in equivalences(result, named=named)}

    def f1(results: list[AlignmentResult]) -> float:
        found = {frozenset(row[1:]) for row in pooled(results, True)}
        return 2 * len(found & reference) / (len(found) + len(reference))

    def labels(results: list[AlignmentResult]) -> int:
        return sum(result.summary.labels for result in results)

    whole, runs = run(), [run(members=AGENTS_MEMBERS, seed=seed) for seed in range(seeds)]
    kept = [
        mean(len(pooled(each, n) & pooled(whole, n)) / len(pooled(whole, n)) for each in runs)
        for n in (True, False)
    ]
    asked = mean(map(labels, runs))
    scores = f"{f1(whole):.3f} | {mean(map(f1, runs)):.3f}" if reference else " | "
    print(
        f"| {title} | {labels(whole):,} | {asked:,.0f}, {asked / labels(whole):.1%} "
        f"| {kept[0]:.1%} | {kept[1]:.1%} | {scores} |"
    )


def grown(scratch: Path, size: int) -> tuple[Path, Path]:
    """Twenty classes and five properties under other names. The learner lacks one fact in fifty."""
    rng, facts = np.random.default_rng(0), []
    for number, share in enumerate(np.linspace(0.03, 0.5, 20)):
        facts += [f"<urn:i:{n}> a <urn:SIDE#SIDEkind{number}> ." for n in np.flatnonzero(rng.random(size) < share)]
    for number in range(5):
        facts += [
            f"<urn:i:{a}> <urn:SIDE#SIDElink{number}> <urn:i:{b}> ." for a, b in rng.integers(size, size=(size, 2))
        ]
    for side, lost in (("ours", 0), ("theirs", 0.02)):
        kept = (fact.replace("SIDE", side) for fact in facts if rng.random() >= lost)
        (scratch / f"{side}-{size}.ttl").write_text("\n".join(kept))
    return scratch / f"ours-{size}.ttl", scratch / f"theirs-{size}.ttl"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("conference", "yago", "growth"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--pairs", type=int, default=len(PAIRS), help="only the first so many of Conference")
    arguments = parser.parse_args()
    print("| | All members | By questions | Same equivalences: named | All | F1, all members | F1, by questions |")
    print("|---" * 7 + "|")
    with tempfile.TemporaryDirectory() as folder:
        if arguments.part == "conference":
            pairs = PAIRS[: arguments.pairs]
            cells = [
                cell
                for pair in pairs
                for cell in read_alignment(votes_folder(*pair) / "reference.rdf").correspondences
            ]
            truth = {frozenset(getattr(end, "iri", end) for end in (cell.source, cell.target)) for cell in cells}
            files = [tuple(map(file_of, pair)) for pair in pairs]
            compare("Populated Conference", files, "local-name", arguments.seeds, truth)
        elif arguments.part == "yago":
            pair, links = graph_pairs.yago(Path(folder)), Path(folder, "links.tsv")
            links.write_text("".join(f"<{yago}>\t<{dbpedia}>\n" for dbpedia, yago in sorted(pair.links)))
            compare("YAGO to DBpedia", [(pair.learner, pair.teacher)], links, arguments.seeds, set())
        else:
            for size in (2_000, 20_000):
                compare(f"{size:,} individuals", [grown(Path(folder), size)], "iri", arguments.seeds, set())
