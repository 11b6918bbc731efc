"""Covers the positives with conjunctions that let no negative in, or the other way round.

The beam follows the number of errors, and so can miss (A ⊓ B ⊓ C) ⊔ D, whose first steps mend none.
"""

from collections.abc import Iterator

import numpy as np

from ...ontologies.model.concepts import Concept, Named, conjunction, disjunction
from ..features.atoms import MANY
from ..features.batches import Features
from ..features.bitsets import Words, lowest, overlaps, tally
from ..problem import Problem
from ..scoring.score import JOIN

_WIDTH, _RULES, _CONJUNCTS = 4, 5, 4
_EXAMPLE = 2 * JOIN
"""What covering one more example is worth."""


def coverings(problem: Problem, features: Features, *, dual: bool) -> Iterator[Concept]:
    """Ever longer unions of conjunctions or, with `dual`, conjunctions of unions.

    A rule may make a few errors, if no pure one comes close.
    """
    scoring, (outer, inner) = problem.scoring, (disjunction, conjunction)[:: -1 if dual else 1]
    wanted, unwanted = (scoring.negatives, scoring.positives) if dual else (scoring.positives, scoring.negatives)
    columns = np.ascontiguousarray((~features.words if dual else features.words).T)
    found: list[Concept] = []
    while len(found) < _RULES and wanted.any() and (rows := _rule(problem, features, columns, wanted, unwanted)):
        found.append(inner(map(features.concept, rows)))
        wanted = wanted & ~np.bitwise_and.reduce(columns[:, rows], axis=1)
        yield outer(found)


def _rule(problem: Problem, features: Features, columns: Words, wanted: Words, unwanted: Words) -> list[int]:
    covers = (wanted | unwanted)[None]
    rules: list[list[int]] = [[]]
    costs = np.zeros(1, np.int64)
    best, best_worth = [], -np.inf
    for _ in range(_CONJUNCTS):
        if problem.clock.tick():
            break
        hits, strays = np.split(overlaps(np.concatenate([covers & wanted, covers & unwanted]), columns), 2)
        totals = costs[:, None] + features.costs
        useful = (hits > 0) & (strays < tally(covers & unwanted)[:, None])
        worth = np.where(useful, (hits - 3 * strays) * _EXAMPLE - totals, -np.inf)
        rule, row = divmod(int(worth.argmax()), len(features))
        if worth[rule, row] > best_worth and hits[rule, row] > strays[rule, row]:
            best, best_worth = [*rules[rule], row], worth[rule, row]
        # Square roots, unlike logarithms, round alike on every machine.
        promise = np.sqrt(strays) - 2 * np.sqrt(hits) + totals / (4 * _EXAMPLE)
        promise[~useful | (strays == 0) | (hits * _EXAMPLE - totals - JOIN <= best_worth)] = np.inf
        grown: dict[frozenset[int], tuple[int, int]] = {}
        for place in lowest(promise.ravel(), 2 * _WIDTH).tolist() if promise.min() < np.inf else ():
            rule, row = divmod(place, len(features))
            if promise[rule, row] < np.inf and len(grown) < _WIDTH:
                grown.setdefault(frozenset((*rules[rule], row)), (rule, row))
        if not grown:
            break
        parents, rows = np.array(list(grown.values())).T
        rules = [[*rules[rule], row] for rule, row in grown.values()]
        covers, costs = covers[parents] & columns[:, rows].T, totals[parents, rows] + JOIN
    return best


def wide_union(problem: Problem) -> Concept | None:
    """A union of classes that makes no error. A coarse class may have more parts than a beam can reach."""
    counts, left, order = problem.frontier.class_counts, problem.labels.copy(), problem.pool.class_order
    pure = order[counts(~left)[order] == 0]
    parts: list[Concept] = []
    # With fewer positives for each class, the union would only memorise the examples.
    while len(pure) and left.any() and len(parts) < problem.labels.sum() // MANY:
        gains = counts(left)[pure]
        if not gains.any() or problem.clock.expired:
            break
        parts.append(Named(problem.index.classes[pure[gains.argmax()]]))
        left &= ~problem.holds(parts[-1])
    return None if left.any() else disjunction(parts)
