"""Definitions that give a greedy search no gradient: deep paths, wide conjunctions and parity.

    python benchmarks/no_gradient.py [fits] [dialogues] [alone] [--seeds N] [--noise SHARE] [--proposer NAME]

A definition is right if it has the target's members among all the problem's individuals, not only the examples.
`alone` is YinYang with no other proposer, on SML-Bench (set OSTEND_DATA) and the restaurant.
"""

import argparse
import os
import time
from functools import partial
from pathlib import Path
from statistics import mean, median

import numpy as np
from learning import sml_bench
from questions import restaurant

from ostend.agents.api import simulate
from ostend.agents.settings import Settings
from ostend.agents.teacher.syllabus import Syllabus
from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.parts import Parts
from ostend.ontologies.index.extensions import members
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.hard_problems import parity, path, twins, wide, wide_filler

EXAMPLES, SPLITS = 200, 10
PATHS = {depth: (f"A path of depth {depth}", partial(path, depth)) for depth in range(4, 9)}
FILLER = "`r some` a conjunction of 12", partial(wide_filler, 12)
PARITY = "Parity of 3 classes among 10", partial(parity, 3)
TWINS = "One against one at depth 12, exact", partial(twins, 12)
# Of 2,000 individuals, 100 random non-members would leave some class with nothing to show that it is needed.
FITS = (*PATHS.values(), ("A conjunction of 30", partial(wide, 30, size=EXAMPLES)), FILLER, PARITY, TWINS)
DIALOGUES = (PATHS[4], PATHS[5], PATHS[6], ("A conjunction of 30", partial(wide, 30)), FILLER, PARITY)


def fits(seeds: range, proposers: tuple[str, ...], noise: float) -> None:
    print(f"| One fit | Right, of {len(seeds)} | Mean F1 | Mean CPU s | Most |\n" + "|---" * 5 + "|")
    for name, make in FITS:
        scores, seconds = [], []
        for seed in seeds:
            problem = make(seed)
            examples, began = problem.examples(EXAMPLES, seed, noise), time.process_time()
            learner = ClassLearner(problem.index, parts=Parts(proposers))
            fit = learner.fit(examples, np.random.default_rng(seed), Clock(), exact=name == TWINS[0])
            seconds.append(time.process_time() - began)
            scores.append(problem.f1(fit.definition))
        print(f"| {name} | {scores.count(1)} | {mean(scores):.3f} | {mean(seconds):.2f} | {max(seconds):.2f} |")


def dialogues(seeds: range, proposers: tuple[str, ...]) -> None:
    print(f"| A dialogue | `agreed`, of {len(seeds)} | And right | Mean F1 | Median labels | Mean CPU s |")
    print("|---" * 6 + "|")
    for name, make in DIALOGUES:
        runs, began = [], time.process_time()
        for seed in seeds:
            problem = make(seed)
            vocabulary = Vocabulary(problem.index)
            syllabus = Syllabus(vocabulary, Settings(seed=seed, proposers=proposers), knows=problem.subjects)
            syllabus.offer_members("urn:taught", members(problem.index, problem.target))
            (finding,) = simulate(syllabus, vocabulary)
            runs.append((finding.status == "agreed", problem.f1(finding.expression), finding.labels))
        agreed, scores, labels = zip(*runs, strict=True)
        right, seconds = sum(run[:2] == (True, 1) for run in runs), (time.process_time() - began) / len(seeds)
        print(f"| {name} | {sum(agreed)} | {right} | {mean(scores):.3f} | {median(labels):.0f} | {seconds:.2f} |")


def alone() -> None:
    tasks = list(sml_bench(Path(os.environ["OSTEND_DATA"])))
    print(f"| Accuracy, {SPLITS} splits into 5 folds |", *(f"{task.name} |" for task in tasks), "Mean |")
    print("|---" * (len(tasks) + 2) + "|")
    for language in ("full", "alc"):
        means = []
        for task in tasks:
            learner, scores = ClassLearner(task.index, language=language, method="yinyang"), []
            for train, test in task.folds(SPLITS):
                definition = learner.fit(task.examples(train), np.random.default_rng(0), Clock()).definition
                said = np.isin(task.individuals[test], learner.members(definition))
                scores.append(float((said == task.labels[test]).mean()))
            means.append(mean(scores))
        print(f"| {language} |", *(f"{each:.3f} |" for each in (*means, mean(means))), flush=True)
    restaurant(["yinyang"], 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="fits|dialogues|alone")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=100, help="the first seed; those under 100 served for tuning")
    parser.add_argument("--noise", type=float, default=0, help="the share of wrong labels in a fit")
    parser.add_argument("--proposer", action="append", default=[], help="in place of the default ones")
    arguments = parser.parse_args()
    seeds, proposers = range(arguments.first, arguments.first + arguments.seeds), tuple(arguments.proposer)
    if "fits" in (tables := arguments.tables or ("fits", "dialogues")):
        fits(seeds, proposers, arguments.noise)
    if "dialogues" in tables:
        dialogues(seeds, proposers)
    if "alone" in tables:
        alone()


if __name__ == "__main__":
    main()
