"""How often the learner passes off luck as a definition.

Usage: python benchmarks/accidents.py [random] [mistyped] [--runs N] [--seed N]
"""

import argparse
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from ostend.agents import Settings, Syllabus, simulate
from ostend.learner import ClassLearner, Clock, Examples
from ostend.learner.validation.approximation import covering_fit
from ostend.learner.validation.cross_validation import assess
from ostend.ontologies.index import Index
from ostend.ontologies.index.extensions import members
from ostend.ontologies.model.concepts import Named
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.generated import generate_index

EXAMPLES = 200


def random_labels(seeds: range) -> None:
    claimed = 0
    for seed in seeds:
        rng = np.random.default_rng(seed)
        types, labels = csr_array(rng.random((50, EXAMPLES)) < 0.5), rng.random(EXAMPLES) < 0.5
        individuals, classes = tuple(f"i{n:03}" for n in range(EXAMPLES)), tuple(f"F{n:02}" for n in range(50))
        learner = ClassLearner(Index(individuals, EXAMPLES, classes, types, {}, {}))
        examples = Examples(np.flatnonzero(labels), np.flatnonzero(~labels))
        claimed += assess(
            learner, examples, covering_fit(learner, examples, rng, Clock()).definition, rng, Clock()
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


def main() -> None:
    measures = {"random": random_labels, "mistyped": mistyped}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", metavar="MEASURE", help=", ".join(measures))
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    arguments = parser.parse_args()
    for name in arguments.measures or measures:
        measures[name](range(arguments.seed, arguments.seed + arguments.runs))


if __name__ == "__main__":
    main()
