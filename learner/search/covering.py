"""Covers the positives with conjunctions that let no negative in, or the other way round.

The beam follows the number of errors, and so can miss (A ⊓ B ⊓ C) ⊔ D, whose first steps mend none.
"""

from collections.abc import Iterator

import numpy as np

from ...ontologies.model.concepts import Concept, Named, disjunction
from ..clock import Clock
from ..features.atoms import MANY
from ..features.bitsets import lowest
from ..problem import Problem
from ..scoring.score import JOIN
from .beam import Formula, Table, Weights, junction

_WIDTH, _RULES, _CONJUNCTS = 4, 5, 4
_EXAMPLE = 2 * JOIN
"""What covering one more example is worth."""


def coverings(
    table: Table, positives: Weights, negatives: Weights, clock: Clock, *, dual: bool = False
) -> Iterator[Formula]:
    """Ever longer unions of conjunctions or, with `dual`, conjunctions of unions.

    A rule may make a few errors, if no pure one comes close.
    """
    wanted, unwanted = (negatives, positives) if dual else (positives, negatives)
    found: list[Formula] = []
    while len(found) < _RULES and wanted.any():
        cases = np.flatnonzero(wanted + unwanted)
        matrix = table.matrix if len(cases) == len(wanted) else table.matrix[:, cases]
        rows = _rule(table, 1 - matrix if dual else matrix, wanted[cases], unwanted[cases], clock)
        if not rows:
            return
        found.append(junction(not dual, rows))
        covered = table.rows([table.cover(found[-1])])[0]
        wanted = wanted * (covered if dual else 1 - covered)
        yield junction(dual, found)


def _rule(table: Table, matrix: Weights, wanted: Weights, unwanted: Weights, clock: Clock) -> tuple[int, ...]:
    covers = np.ones((1, len(wanted)), np.float32)
    rules: list[tuple[int, ...]] = [()]
    costs = np.zeros(1, np.float32)
    best, best_worth = (), -np.inf
    for _ in range(_CONJUNCTS):
        if clock.tick():
            break
        hits, strays = np.split(np.concatenate([covers * wanted, covers * unwanted]) @ matrix.T, 2)
        totals = costs[:, None] + table.costs
        useful = (hits >= table.least_gain) & (strays + table.least_gain <= (covers @ unwanted)[:, None])
        worth = np.where(useful, (hits - 3 * strays) * _EXAMPLE - totals, -np.inf)
        rule, row = divmod(int(worth.argmax()), len(matrix))
        if worth[rule, row] > best_worth and hits[rule, row] > strays[rule, row]:
            best, best_worth = (*rules[rule], row), worth[rule, row]
        # Square roots, unlike logarithms, round alike on every machine.
        promise = np.sqrt(strays) - 2 * np.sqrt(hits) + totals / np.float32(4 * _EXAMPLE)
        promise[~useful | (strays == 0) | (hits * _EXAMPLE - totals - JOIN <= best_worth)] = np.inf
        grown: dict[frozenset[int], tuple[int, int]] = {}
        for place in lowest(promise.ravel(), 2 * _WIDTH).tolist() if promise.min() < np.inf else ():
            rule, row = divmod(place, len(matrix))
            if promise[rule, row] < np.inf and len(grown) < _WIDTH:
                grown.setdefault(frozenset((*rules[rule], row)), (rule, row))
        if not grown:
            break
        parents, rows = np.array(list(grown.values())).T
        rules = [(*rules[rule], row) for rule, row in grown.values()]
        covers, costs = covers[parents] * matrix[rows], totals[parents, rows] + JOIN
    return best


def wide_union(problem: Problem) -> Concept | None:
    """A union of classes that makes no error. A coarse class may have more parts than a beam can reach."""
    counts, left, order = problem.frontier.class_counts, problem.labels.copy(), problem.pool.class_order
    pure = order[counts(~left)[order] == 0]
    parts: list[Concept] = []
    # With fewer positives to a class, the union would be a list of the examples.
    while len(pure) and left.any() and len(parts) < problem.labels.sum() // MANY:
        gains = counts(left)[pure]
        if not gains.any() or problem.clock.expired:
            break
        parts.append(Named(problem.index.classes[pure[gains.argmax()]]))
        left &= ~problem.holds(parts[-1])
    return None if left.any() else disjunction(parts)
