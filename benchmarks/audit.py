"""Whether `agreed` can be trusted: 200 dialogues, with rare classes and with teachers that cannot quite be matched.

Usage: python benchmarks/audit.py [--seed N] [--dialogues N]. Another seed gives other data and concepts.
"""

import argparse
from dataclasses import dataclass
from functools import cache
from statistics import median

import numpy as np

from ostend.agents import Settings, Syllabus, simulate
from ostend.agents.settings import DEFAULT_THRESHOLD
from ostend.ontologies.index import Ids
from ostend.ontologies.index.extensions import members
from ostend.ontologies.vocabulary import Vocabulary
from ostend.scenarios.generated import generate_index, random_concept

INDIVIDUALS = 3000
CYCLE = ("common", "rare", "noisy", "common", "noisy")
TITLES = {
    "common": "Noise-free, 5% to 60% of individuals",
    "rare": "Noise-free, 0.3% to 3% of individuals",
    "noisy": "Noisy: the true concept has precision or recall of .93 to .95",
}


@dataclass(frozen=True, slots=True)
class Run:
    kind: str
    agreed: bool
    good_enough: bool
    labels: int


@cache
def sides(seed: int) -> tuple[Vocabulary, Vocabulary]:
    learner = generate_index(INDIVIDUALS, seed, "http://example.org/learner#")
    return Vocabulary(generate_index(INDIVIDUALS, seed)), Vocabulary(learner)


def just_out_of_reach(true: Ids, rng: np.random.Generator) -> Ids:
    """Flip the fewest labels, or a few more, that leave the concept's precision or its recall under the bar."""
    shortfall = DEFAULT_THRESHOLD + rng.choice([0, 0.01, 0.02])
    if rng.random() < 0.5:
        return np.setdiff1d(true, rng.choice(true, int(shortfall * len(true)) + 1, replace=False))
    others = np.setdiff1d(np.arange(INDIVIDUALS), true)
    return np.union1d(true, rng.choice(others, int(shortfall * len(true) / (1 - shortfall)) + 1, replace=False))


def run(seed: int, number: int) -> Run:
    teacher, learner = sides(seed)
    kind, rng = CYCLE[number % len(CYCLE)], np.random.default_rng([seed, number])
    share = (0.003, 0.03) if kind == "rare" else (0.05, 0.6)
    taught = members(teacher.index, random_concept(teacher.index, rng, share=share))
    if kind == "noisy":
        taught = just_out_of_reach(taught, rng)
    [finding] = simulate(Syllabus(teacher, Settings(seed=number)).offer_members("urn:taught", taught), learner)
    right = len(np.intersect1d(finding.covered, taught))
    good_enough = right >= (1 - DEFAULT_THRESHOLD) * max(len(taught), len(finding.covered)) - 1e-9
    return Run(kind, finding.status == "agreed", good_enough, finding.labels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dialogues", type=int, default=200)
    arguments = parser.parse_args()
    runs = [run(arguments.seed, number) for number in range(arguments.dialogues)]
    print("| Teacher | Dialogues | `agreed` | Wrongly `agreed` | Median labels |\n|---|---|---|---|---|")
    for kind, title in TITLES.items():
        group = [one for one in runs if one.kind == kind]
        agreed, wrong = sum(one.agreed for one in group), sum(one.agreed and not one.good_enough for one in group)
        print(f"| {title} | {len(group)} | {agreed} | {wrong} | {median(one.labels for one in group):.0f} |")


if __name__ == "__main__":
    main()
