"""Accuracy, length and time of one fit on SML-Bench and Family, for the default learner and its ablations.

Usage: python benchmarks/learning.py [METHOD ...] [--shuffles N], with OSTEND_DATA set. Each fit starts from a new
learner, so its time includes building the feature pool. Ablations get the peers' 10 s.
"""

import argparse
import json
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import get_args

import numpy as np
from sklearn.model_selection import StratifiedKFold

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples, Method
from ostend.learner.validation.approximation import covering_fit
from ostend.ontologies.index import Ids, Index
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import length

SML_BENCH = ("lymphography", "mammographic", "pyrimidine", "mutagenesis", "carcinogenesis", "nctrer")
SECONDS = 10


@dataclass(frozen=True)
class Problem:
    name: str
    index: Index
    individuals: Ids
    labels: np.ndarray

    def examples(self, rows: Ids) -> Examples:
        individuals, labels = self.individuals[rows], self.labels[rows]
        return Examples(np.sort(individuals[labels]), np.sort(individuals[~labels]))

    def folds(self, shuffles: int) -> Iterator[tuple[Ids, Ids]]:
        for seed in range(shuffles):
            yield from StratifiedKFold(5, shuffle=True, random_state=seed).split(self.individuals, self.labels)


@dataclass(frozen=True)
class Result:
    accuracy: float
    f1: float
    length: float
    seconds: float


def problem(name: str, index: Index, positives: list[str], negatives: list[str]) -> Problem:
    individuals = np.array([index.ids[iri] for iri in sorted(positives) + sorted(negatives)])
    return Problem(name, index, individuals, np.arange(len(individuals)) < len(positives))


def sml_bench(data: Path) -> Iterator[Problem]:
    for name in SML_BENCH:
        folder = data / "sml-bench" / name
        positives, negatives = ((folder / file).read_text().split() for file in ("pos.txt", "neg.txt"))
        yield problem(name, load(folder / f"{name}.owl").index, positives, negatives)


def family(data: Path) -> Iterator[Problem]:
    index = load(data / "family" / "family-benchmark_rich_background.owl").index
    for name, task in json.loads((data / "family" / "lp_dl_learner_family.json").read_text())["problems"].items():
        yield problem(name, index, task["positive_examples"], task["negative_examples"])


def evaluate(task: Problem, method: Method, train: Ids, test: Ids) -> Result:
    began = time.process_time()
    learner = ClassLearner(task.index, method=method)
    definition = covering_fit(learner, task.examples(train), np.random.default_rng(0), Clock(SECONDS)).definition
    seconds = time.process_time() - began
    said, true = np.isin(task.individuals[test], learner.members(definition)), task.labels[test]
    f1 = 2 * (said & true).sum() / (said.sum() + true.sum())
    return Result(float((said == true).mean()), float(f1), length(definition), seconds)


def averaged(results: list[Result]) -> Result:
    return Result(*(mean(column) for column in zip(*(vars(result).values() for result in results), strict=True)))


def cross_validate(task: Problem, method: Method, shuffles: int) -> Result:
    return averaged([evaluate(task, method, train, test) for train, test in task.folds(shuffles)])


def show(name: str, result: Result) -> None:
    print(f"| {name} | {result.accuracy:.3f} | {result.f1:.3f} | {result.length:.1f} | {result.seconds:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", metavar="METHOD", help=", ".join(get_args(Method)))
    parser.add_argument("--shuffles", type=int, default=1, help="average over this many splits into folds")
    arguments = parser.parse_args()
    data = Path(os.environ["OSTEND_DATA"])
    sets, relatives = list(sml_bench(data)), list(family(data))
    for method in arguments.methods or get_args(Method):
        print(f"\n| `{method}`, 5-fold | Accuracy | F1 | Length | CPU seconds a fit |\n|---|---|---|---|---|")
        results = [cross_validate(task, method, arguments.shuffles) for task in sets]
        for task, result in zip(sets, results, strict=True):
            show(task.name, result)
        show("SML-Bench, mean", averaged(results))
        results = [cross_validate(task, method, arguments.shuffles) for task in relatives]
        show(f"Family, mean of {len(relatives)}", averaged(results))


if __name__ == "__main__":
    main()
