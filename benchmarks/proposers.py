"""What each proposer adds: the mean F1 of one fit on generated problems, with each left out in turn.

A fit sees 200 examples, or for the union 2,000. Its time does not include building the feature pool.

Usage: python benchmarks/proposers.py [--runs N] [--seed N]
"""

import argparse
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from statistics import mean

import numpy as np
from scipy.sparse import csr_array, random_array

from ostend.learner import ClassLearner, Clock, Parts
from ostend.learner.proposers import METHODS
from ostend.ontologies.index import Index
from ostend.ontologies.model.concepts import Named, disjunction, length
from ostend.scenarios import hard_problems
from ostend.scenarios.generated import generate_index, random_concept
from ostend.scenarios.hard_problems import HardProblem

SIZE = 2000


def concept(seed: int) -> HardProblem:
    index = generate_index(SIZE, seed)
    return HardProblem(index, random_concept(index, np.random.default_rng(seed), parts=4), np.arange(SIZE))


def large_vocabulary(seed: int) -> HardProblem:
    """Up to two parts over 60 classes and 20 properties, whose restrictions of depth 2 overflow the pool."""
    rng = np.random.default_rng(seed)
    links = (random_array((SIZE, SIZE), density=1.5 / SIZE, rng=rng) > 0 for _ in range(20))
    roles = {f"r{n:02}": csr_array(pairs, dtype=np.float32) for n, pairs in enumerate(links)}
    index = replace(_classes(rng.random((60, SIZE)) < 0.2), roles=roles)
    return HardProblem(index, random_concept(index, rng, parts=2), np.arange(SIZE))


def wide_union(seed: int) -> HardProblem:
    rng = np.random.default_rng(seed)
    index = _classes(rng.integers(200, size=SIZE) == np.arange(200)[:, None])
    return HardProblem(index, disjunction(map(Named, index.classes[:100])), np.arange(SIZE))


def _classes(types: np.ndarray) -> Index:
    names = tuple(f"C{n:02}" for n in range(len(types)))
    return Index(tuple(f"i{n:04}" for n in range(SIZE)), SIZE, names, csr_array(types), {}, {})


PROBLEMS: dict[str, Callable[[int], HardProblem]] = {
    "Random concepts": concept,
    "Large vocabulary": large_vocabulary,
    "Union of 100": wide_union,
    "Depth 6": partial(hard_problems.path, 6),
    "Filler of 12": partial(hard_problems.wide_filler, 12),
    "Parity of 4": partial(hard_problems.parity, 4),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1000, help="the first seed")
    arguments = parser.parse_args()
    seeds = range(arguments.seed, arguments.seed + arguments.runs)
    problems = [[(generate(seed), seed) for seed in seeds] for generate in PROBLEMS.values()]
    learners = {problem.index: ClassLearner(problem.index) for kind in problems for problem, _ in kind}
    for learner in learners.values():
        learner.pool.ready(Clock())
    print(f"| Left out | {' | '.join(PROBLEMS)} | CPU seconds a fit |\n" + "|---" * (len(PROBLEMS) + 2) + "|")
    for left_out in ("nothing", *METHODS["default"]):
        parts, began = Parts(tuple(name for name in METHODS["default"] if name != left_out)), time.process_time()
        cells = [f"{mean(_f1(learners[p.index], parts, p, seed) for p, seed in kind):.3f}" for kind in problems]
        seconds = (time.process_time() - began) / len(learners)
        print(f"| {left_out} | {' | '.join(cells)} | {seconds:.3f} |", flush=True)


def _f1(learner: ClassLearner, parts: Parts, problem: HardProblem, seed: int) -> float:
    learner.parts, count = parts, SIZE if length(problem.target) > 150 else 200
    return problem.f1(learner.fit(problem.examples(count, seed), np.random.default_rng(seed), Clock()).definition)


if __name__ == "__main__":
    main()
