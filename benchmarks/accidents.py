"""How often the learner passes off luck as a definition, and whether dialogues find deep and wide ones.

Usage: python benchmarks/accidents.py [random] [mistyped] [dialogues] [--runs N] [--seed N]
"""

import argparse
import time
from dataclasses import replace
from functools import partial
from statistics import mean, median

import numpy as np
from scipy.sparse import csr_array

from ostend.agents import Settings, Syllabus, simulate
from ostend.learner import ClassLearner, Clock, Examples
from ostend.learner.validation.cross_validation import assess
from ostend.ontologies.index import Index
from ostend.ontologies.index.extensions import members
from ostend.ontologies.model.concepts import Named
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.experiments import hard_problems
from ostend.scenarios.generated import generate_index

EXAMPLES = 200
HARD = {
    **{f"A path of depth {depth}": partial(hard_problems.path, depth) for depth in (4, 5, 6)},
    "A conjunction of 30 classes": partial(hard_problems.wide, 30),
    "`r some (…)` of 12 classes": partial(hard_problems.wide_filler, 12),
    "Parity of 3 classes": partial(hard_problems.parity, 3),
}


def random_labels(seeds: range) -> None:
    claimed = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        types, labels = csr_array(rng.random((50, EXAMPLES)) < 0.5), rng.random(EXAMPLES) < 0.5
        individuals, classes = tuple(f"i{n:03}" for n in range(EXAMPLES)), tuple(f"F{n:02}" for n in range(50))
        learner = ClassLearner(Index(individuals, EXAMPLES, classes, types, {}, {}))
        examples = Examples(np.flatnonzero(labels), np.flatnonzero(~labels))
        claimed += assess(
            learner, examples, learner.fit(examples, rng, Clock()).definition, rng, Clock()
        ).beats_chance
    print(f"Random labels among 50 random features: a definition is claimed in {claimed} of {len(seeds)}")


def mistyped(seeds: range) -> None:
    """A named class, of whose members 1% to 5% are lost, or are joined by as many others."""
    spurious = {"fit": 0, "exact fit": 0, "dialogue": 0}
    for seed in seeds:
        rng, index = np.random.default_rng(seed), generate_index(1000, seed)
        target = Named(index.classes[rng.choice(np.flatnonzero(np.diff(index.types.indptr) >= EXAMPLES // 2))])
        inside = members(index, target)
        outside = np.setdiff1d(np.arange(index.size), inside)
        sides = [rng.permutation(side) for side in (inside, outside)]
        percent, lost = 1 + seed % 5, rng.random()
        slips = partial(_slips, sides, lost)
        positives = np.setxor1d(sides[0][: EXAMPLES // 2], slips(percent))
        negatives = np.setxor1d(sides[1][: EXAMPLES // 2], slips(percent))
        learner = ClassLearner(index)
        for mode, exact in (("fit", False), ("exact fit", True)):
            spurious[mode] += (
                learner.fit(Examples(positives, negatives), rng, Clock(), exact=exact).definition != target
            )
        taught = np.setxor1d(inside, slips(len(inside) * percent // 100))
        teacher = Vocabulary(generate_index(1000, seed, "urn:teacher#"))
        [finding] = simulate(
            Syllabus(teacher, Settings(seed=seed)).offer_members("urn:taught", taught), Vocabulary(index)
        )
        spurious["dialogue"] += finding.expression != target
    for mode, count in spurious.items():
        print(f"Mistyped members, {mode}: anything but the class in {count} of {len(seeds)}")


def _slips(sides: list[np.ndarray], lost: float, count: int) -> np.ndarray:
    return np.append(sides[0][: round(lost * count)], sides[1][: count - round(lost * count)])


def dialogues(seeds: range) -> None:
    print(
        "| As a dialogue | `agreed`, with F1 of .95 | Exact | Median labels | Mean CPU seconds |\n"
        + "|---" * 5
        + "|"
    )
    for name, generate in HARD.items():
        right, exact, labels, seconds = 0, 0, [], []
        for seed in seeds:
            problem, began = generate(seed), time.process_time()
            teacher = Vocabulary(replace(problem.index, classes=(), types=problem.index.types[:0], roles={}))
            syllabus = Syllabus(teacher, Settings(seed=seed))
            [finding] = simulate(
                syllabus.offer_members("urn:taught", members(problem.index, problem.target)),
                Vocabulary(problem.index),
            )
            seconds.append(time.process_time() - began)
            f1 = problem.f1(finding.expression)
            right += finding.status == "agreed" and f1 >= 0.95
            exact += f1 == 1
            labels.append(finding.labels)
        print(
            f"| {name} | {right} of {len(seeds)} | {exact} | {median(labels):.0f} | {mean(seconds):.1f} |",
            flush=True,
        )


def main() -> None:
    measures = {"random": random_labels, "mistyped": mistyped, "dialogues": dialogues}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(measures))
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    arguments = parser.parse_args()
    for name in arguments.measures or measures:
        measures[name](range(arguments.seed, arguments.seed + arguments.runs))


if __name__ == "__main__":
    main()
