"""How few labels the dialogue needs: on random concepts, and on the restaurant in both directions.

Usage: python benchmarks/questions.py [--seed N] [VARIANT ...]. Another seed gives other data and concepts.
"""

import argparse
import time
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from statistics import mean, median

import numpy as np

from ostend.agents.api import simulate
from ostend.agents.runs.findings import Finding
from ostend.agents.settings import Settings
from ostend.agents.teacher.syllabus import Syllabus
from ostend.ontologies.index import Ids
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.generated import generate_index, random_concept

VARIANTS = {
    "default": Settings(),
    "beam": Settings(method="beam"),
    "yinyang": Settings(method="yinyang"),
    "random-questions": Settings(questions="random"),
    "random-all": Settings(questions="random", examples="random"),
    "paper": Settings(method="paper"),
}
BUDGETS = (20, 30, 40, 60)
CONCEPTS, INDIVIDUALS, RESTAURANT_SEEDS = 30, 2000, 10


def dialogue(teacher: Vocabulary, learner: Vocabulary, taught: Ids, settings: Settings) -> Finding:
    return simulate(Syllabus(teacher, settings).offer_members("urn:taught", taught), learner)[0]


def f1(found: Ids, true: Ids) -> float:
    return 2 * len(np.intersect1d(found, true)) / (len(found) + len(true))


def random_concepts(variants: list[str], seed: int) -> None:
    teacher = Vocabulary(generate_index(INDIVIDUALS, seed))
    learner = Vocabulary(generate_index(INDIVIDUALS, seed, "http://example.org/learner#"))
    rng = np.random.default_rng(seed)
    classes = [members(teacher.index, random_concept(teacher.index, rng)) for _ in range(CONCEPTS)]
    print(f"| Mean F1 on {CONCEPTS} random concepts, after labels | {' | '.join(map(str, BUDGETS))} |")
    print("|---" * (1 + len(BUDGETS)) + "|")
    for variant in variants:
        cells = []
        for budget in BUDGETS:
            runs = [replace(VARIANTS[variant], seed=seed + run, max_labels=budget) for run in range(CONCEPTS)]
            scores = (
                f1(dialogue(teacher, learner, c, run).covered, c) for c, run in zip(classes, runs, strict=True)
            )
            cells.append(f"{mean(scores):.3f}")
        print(f"| {variant} | {' | '.join(cells)} |", flush=True)


def restaurant(variants: list[str], seed: int) -> None:
    folder = Path(str(files("ostend.scenarios") / "data" / "restaurant"))
    owner, dietician = (load(folder / f"{side}.ttl").vocabulary for side in ("owner", "dietician"))
    print(f"\n| Restaurant, {2 * RESTAURANT_SEEDS} runs | Exact | Mean F1 | Median labels | Median seconds |")
    print("|---" * 5 + "|")
    for variant in variants:
        scores, labels, seconds = [], [], []
        for teacher, learner in ((owner, dietician), (dietician, owner)):
            taught = members(teacher.index, Named(teacher.find("HighQuality", "class")))
            true = np.array([learner.index.ids[teacher.index.individuals[member]] for member in taught])
            for run in range(RESTAURANT_SEEDS):
                began = time.perf_counter()
                finding = dialogue(teacher, learner, taught, replace(VARIANTS[variant], seed=seed + run))
                seconds.append(time.perf_counter() - began)
                scores.append(f1(finding.covered, true))
                labels.append(finding.labels)
        cells = f"{scores.count(1)} | {mean(scores):.3f} | {median(labels):.0f} | {median(seconds):.2f}"
        print(f"| {variant} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help=", ".join(VARIANTS))
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    random_concepts(arguments.variants or list(VARIANTS), arguments.seed)
    restaurant(arguments.variants or list(VARIANTS), arguments.seed)


if __name__ == "__main__":
    main()
