"""How few labels the dialogue needs: on random concepts, and on the restaurant in both directions.

Usage: python benchmarks/questions.py [VARIANT ...] [--seed N] [--seeds N] [--budget N ...]. Each seed gives other
data and 30 other concepts.
"""

import argparse
import time
from dataclasses import replace
from importlib.resources import files
from itertools import product
from pathlib import Path
from statistics import mean, median

import numpy as np

from ostend.agents.api import simulate
from ostend.agents.settings import Settings
from ostend.agents.teacher.syllabus import Syllabus
from ostend.ontologies.index import Ids
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named
from ostend.ontologies.vocabulary import Vocabulary
from ostend.runs.findings import Finding
from ostend.scenarios.generated import generate_index, random_concept

VARIANTS = {
    "default": Settings(),
    "beam": Settings(method="beam"),
    "yinyang": Settings(method="yinyang"),
    "random-questions": Settings(questions="random"),
    "random-all": Settings(questions="random", examples="random"),
    "paper": Settings(method="paper"),
}
BUDGETS = [20, 30, 40]
CONCEPTS, INDIVIDUALS, RESTAURANT_SEEDS = 30, 2000, 10


def dialogue(teacher: Vocabulary, learner: Vocabulary, taught: Ids, settings: Settings) -> Finding:
    return simulate(Syllabus(teacher, settings).offer_members("urn:taught", taught), learner)[0]


def f1(found: Ids, true: Ids) -> float:
    return 2 * len(np.intersect1d(found, true)) / (len(found) + len(true))


def random_concepts(variants: list[str], seeds: range, budgets: list[int]) -> None:
    lessons = []
    for seed in seeds:
        teacher = Vocabulary(generate_index(INDIVIDUALS, seed))
        learner = Vocabulary(generate_index(INDIVIDUALS, seed, "http://example.org/learner#"))
        rng = np.random.default_rng(seed)
        for run in range(CONCEPTS):
            lessons.append(
                (teacher, learner, members(teacher.index, random_concept(teacher.index, rng)), seed + run)
            )
    print(f"| Mean F1 on {len(lessons)} random concepts, after labels | {' | '.join(map(str, budgets))} |")
    print("|---" * (1 + len(budgets)) + "|")
    for variant in variants:
        cells = []
        for budget in budgets:
            settings = replace(VARIANTS[variant], max_labels=budget)
            scores = (
                f1(dialogue(teacher, learner, taught, replace(settings, seed=seed)).covered, taught)
                for teacher, learner, taught, seed in lessons
            )
            cells.append(f"{mean(scores):.3f}")
        print(f"| {variant} | {' | '.join(cells)} |", flush=True)
    whole = [dialogue(*lesson, Settings(seed=seed)).labels for *lesson, seed in lessons]
    print(f"\nWith the audit, by default: a median of {median(whole):.0f} labels, a mean of {mean(whole):.0f}")


def restaurant(variants: list[str], seed: int) -> None:
    folder = Path(str(files("ostend.scenarios") / "data" / "restaurant"))
    owner, dietician = (load(folder / f"{side}.ttl").vocabulary for side in ("owner", "dietician"))
    print(f"\n| Restaurant, {RESTAURANT_SEEDS} runs | Teacher | Exact | Mean F1 | Median labels | CPU seconds |")
    print("|---" * 6 + "|")
    sides = {"owner": (owner, dietician), "dietician": (dietician, owner)}
    for variant, (side, (teacher, learner)) in product(variants, sides.items()):
        scores, labels, seconds = [], [], []
        taught = members(teacher.index, Named(teacher.find("HighQuality", "class")))
        true = np.array([learner.index.ids[teacher.index.individuals[member]] for member in taught])
        for run in range(RESTAURANT_SEEDS):
            began = time.process_time()
            finding = dialogue(teacher, learner, taught, replace(VARIANTS[variant], seed=seed + run))
            seconds.append(time.process_time() - began)
            scores.append(f1(finding.covered, true))
            labels.append(finding.labels)
        cells = f"{scores.count(1)} | {mean(scores):.3f} | {median(labels):.0f} | {median(seconds):.2f}"
        print(f"| {variant} | {side} | {cells} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", metavar="VARIANT", help=", ".join(VARIANTS))
    parser.add_argument("--seed", type=int, default=2000, help="the first seed")
    parser.add_argument("--seeds", type=int, default=4)
    parser.add_argument("--budget", type=int, action="append", help="a number of labels")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.seeds)
    random_concepts(arguments.variants or list(VARIANTS), seeds, arguments.budget or BUDGETS)
    restaurant(arguments.variants or list(VARIANTS), arguments.seed)


if __name__ == "__main__":
    main()
