"""Classes that can be expressed only in part: four UCI tables, taught; and tic-tac-toe in five folds.

Usage: python benchmarks/approximation.py [--seeds N], with OSTEND_DATA set. The learner has each table without the
column of the class.
"""

import argparse
import os
import time
from pathlib import Path
from statistics import mean

import numpy as np
from learning import Problem, cross_validate
from questions import f1

from ostend.agents import Settings, Syllabus, simulate
from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.learner.validation.approximation import covering_fit
from ostend.ontologies.index import Ids
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.vocabulary import Vocabulary

TABLES = {
    "titanic": ("survived", "yes"),
    "heart_disease": ("diameter narrowing", "1"),
    "voting": ("party", "republican"),
    "tic_tac_toe": ("y", "p"),
}


def table(name: str) -> tuple[Vocabulary, Ids]:
    path, (column, value) = Path(os.environ["OSTEND_DATA"], "uci", f"{name}.tab"), TABLES[name]
    header, _, _, *rows = (line.split("\t") for line in path.read_text().splitlines())
    vocabulary = load(path, columns={column: "ignore"}).vocabulary
    numbers = [int(iri.rpartition("-")[2]) - 1 for iri in vocabulary.index.individuals]
    return vocabulary, np.flatnonzero([rows[number][header.index(column)] == value for number in numbers])


def taught(name: str, seeds: int) -> str:
    vocabulary, members = table(name)
    learner, everybody = ClassLearner(vocabulary.index), np.arange(vocabulary.index.named_count)

    def fitted(labelled: Ids) -> float:
        examples = Examples(np.intersect1d(labelled, members), np.setdiff1d(labelled, members))
        fit = covering_fit(learner, examples, np.random.default_rng(0), Clock())
        return f1(learner.members(fit.definition), members)

    runs, statuses = [], set()
    for seed in range(seeds):
        began = time.process_time()
        [found] = simulate(Syllabus(vocabulary, Settings(seed=seed)).offer_members("urn:c", members), vocabulary)
        seconds, quality = time.process_time() - began, found.quality
        at_random = fitted(np.random.default_rng(seed).permutation(everybody)[: found.labels])
        margin = max(each.estimate - each.lower_bound for each in (quality.precision, quality.recall))
        runs.append((f1(found.covered, members), at_random, found.labels, margin, seconds))
        statuses.add(found.status)
    cells = "{:.3f} | {:.3f} | {:.0f} | {:.3f} | {:.1f}".format(*map(mean, zip(*runs, strict=True)))
    return f"| {name} | {', '.join(sorted(statuses))} | {fitted(everybody):.3f} | {cells} |"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    seeds = parser.parse_args().seeds
    print("| Table | Status | One fit to all | Taught | As many random labels | Labels | Margin | CPU seconds |")
    print("|---" * 8 + "|")
    for name in TABLES:
        print(taught(name, seeds), flush=True)
    boards, wins = table("tic_tac_toe")
    rows = np.arange(boards.index.named_count)
    result = cross_validate(Problem("", boards.index, rows, np.isin(rows, wins)), "default", seeds)
    print(f"\nTic-tac-toe in five folds: accuracy {result.accuracy:.3f}, {result.seconds:.2f} CPU seconds a fit")
