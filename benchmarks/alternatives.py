"""Unions of many short rules over random tables, beside a decision tree.

Usage: python benchmarks/alternatives.py [--seed N] [--seeds N]
"""

import argparse
import time

import numpy as np
from scipy.sparse import csr_array
from sklearn.tree import DecisionTreeClassifier

from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies.index import Index

HELD_OUT = 2000
CASES = [
    # Rules, conditions in a rule, columns, values in a column, examples, and the share of wrong labels.
    (10, 3, 12, 3, 1000, 0),
    (10, 3, 12, 3, 2000, 0.1),
    (10, 4, 20, 2, 2000, 0),
    (12, 5, 20, 2, 3000, 0),
    (20, 2, 40, 6, 2000, 0),
    (25, 3, 40, 4, 5000, 0),
]


def run(case: tuple[int, int, int, int, int, float], seed: int) -> tuple[float, float, float]:
    """The learner's accuracy on the held-out rows, the tree's, and the learner's CPU seconds."""
    (rules, conditions, columns, values, size, noise), rng = case, np.random.default_rng(seed)
    cells = rng.integers(values, size=(size + HELD_OUT, columns))
    true = np.zeros(len(cells), np.bool_)
    for _ in range(rules):
        tested = cells[:, rng.choice(columns, conditions, replace=False)]
        true |= (tested == rng.integers(values, size=conditions)).all(axis=1)
    labels = true[:size] ^ (rng.random(size) < noise)
    features = np.eye(values, dtype=np.bool_)[cells].reshape(len(cells), -1)
    individuals, classes = (
        tuple(f"urn:{kind}{n:05}" for n in range(count)) for kind, count in zip("ic", features.shape, strict=True)
    )
    learner = ClassLearner(Index(individuals, len(cells), classes, csr_array(features.T), {}, {}))
    began = time.process_time()
    fit = learner.fit(Examples(np.flatnonzero(labels), np.flatnonzero(~labels)), rng, Clock())
    seconds = time.process_time() - began
    said = np.isin(np.arange(size, len(cells)), learner.members(fit.definition))
    tree = DecisionTreeClassifier(min_samples_leaf=2, random_state=0).fit(features[:size], labels)
    return float((said == true[size:]).mean()), float(tree.score(features[size:], true[size:])), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2000, help="the first seed")
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    print("| Rules | Conditions | Columns | Values | Examples | Wrong labels | Accuracy | A tree's | CPU seconds |")
    print("|---" * 9 + "|")
    for case in CASES:
        means = np.mean([run(case, arguments.seed + n) for n in range(arguments.seeds)], axis=0)
        print(
            ("| {} | {} | {} | {} | {:,} | {:.0%} | {:.3f} | {:.3f} | {:.2f} |").format(*case, *means), flush=True
        )
