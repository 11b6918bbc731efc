"""Unions of many short rules, such as the eight lines of tic-tac-toe.

The beam follows the number of errors, and so prefers a broad mixture to any true rule. Here rules are grown and
chosen for their purity, as in RIPPER and SLIPPER, and only the finished union is judged by its errors.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Floats, Ids
from ...ontologies.model.concepts import Concept, conjunction, disjunction
from ..features.batches import Features
from ..features.bitsets import Words, fingerprints, firsts, lowest, overlaps, tally
from ..problem import Problem
from ..scoring.score import JOIN, SYMBOL, Scoring

_WIDTH = 32
_SHORT, _LONGEST = 3, 6
"""Rules grow past the first length only while they are at least half as good as the best."""
_MOST_RULES = 64
_EXAMPLE = 3 * SYMBOL
"""What mending one more error is worth, until the union is revised by the score."""


@dataclass(frozen=True, eq=False)
class _Rules:
    """Conjunctions, each given by the rows of its features. A shorter one repeats its last."""

    parts: Ids
    covers: Words
    costs: Ids

    def __add__(self, other: "_Rules") -> "_Rules":
        parts, covers = np.vstack([self.parts, other.parts]), np.vstack([self.covers, other.covers])
        return _Rules(parts, covers, np.append(self.costs, other.costs))


def alternatives(problem: Problem, features: Features, *, dual: bool) -> Concept | None:
    """A union of conjunctions or, with `dual`, a conjunction of unions."""
    wanted, unwanted = (problem.scoring.positives, problem.scoring.negatives)[:: -1 if dual else 1]
    columns = np.ascontiguousarray((~features.words if dual else features.words).T)
    rules, chosen, covered = None, [], np.zeros_like(wanted)
    while len(chosen) < _MOST_RULES and (wanted & ~covered).any() and not problem.clock.tick():
        grown = _grow(columns, features.costs, wanted & ~covered, unwanted & ~covered)
        rules = grown if rules is None else rules + grown
        if not (more := _choose(rules, wanted & ~covered, unwanted & ~covered)):
            break
        chosen += more
        covered = np.bitwise_or.reduce(rules.covers[chosen])
    if rules is None or len(chosen := _revise(rules, chosen, wanted, unwanted, problem.scoring)) < 2:
        return None
    errors = _errors(np.bitwise_or.reduce(rules.covers[chosen]), wanted, unwanted)
    if problem.scoring.score(errors, _factored(rules.costs[chosen].sum())) >= problem.best.score:
        return None
    outer, inner = (disjunction, conjunction)[:: -1 if dual else 1]
    return outer([inner(map(features.concept, rule)) for rule in rules.parts[chosen].tolist()])


def _purity(hits: NDArray[np.signedinteger], strays: NDArray[np.signedinteger], share: float) -> Floats:
    """About the G statistic, taken as symbols, by which rules beat the `share` of wanted examples.

    Square roots, unlike logarithms, round alike on every machine. A fraction of a stray is added, so that shutting
    out the last one is worth less.
    """
    lead = np.sqrt(hits * (1 - share)) - np.sqrt((strays + 0.25) * share)
    return 4 * SYMBOL * lead * np.abs(lead)


def _share(wanted: Words, unwanted: Words) -> float:
    return float(tally(wanted) / max(tally(wanted | unwanted), 1))


def _grow(columns: Words, costs: Ids, wanted: Words, unwanted: Words) -> _Rules:
    """The purest rules of each length, each grown from one of the length before."""
    share, best = _share(wanted, unwanted), 0.0
    last = _Rules(np.zeros((1, _LONGEST), np.int64), ~np.zeros_like(wanted)[None], np.zeros(1, np.int64))
    found: list[_Rules] = []
    for length in range(_LONGEST):
        hits, strays = overlaps(last.covers & wanted, columns), overlaps(last.covers & unwanted, columns)
        is_narrower = (hits > 0) & (strays < tally(last.covers & unwanted)[:, None])
        parents, rows = np.nonzero(is_narrower)
        totals = last.costs[parents] + costs[rows] + JOIN
        worth = _purity(hits[is_narrower], strays[is_narrower], share) - totals
        kept = lowest(-worth, 3 * _WIDTH)  # The same rule is reached in several orders.
        covers = last.covers[parents[kept]] & columns[:, rows[kept]].T
        distinct = firsts(fingerprints(covers))[:_WIDTH]
        kept = kept[distinct]
        parts = last.parts[parents[kept]]
        parts[:, length:] = rows[kept, None]
        found.append(last := _Rules(parts, covers[distinct], totals[kept]))
        if not len(kept) or (2 * worth.max() <= best and length + 1 >= _SHORT):
            break
        best = max(best, worth.max())
    return sum(found[1:], found[0])


def _choose(rules: _Rules, wanted: Words, unwanted: Words) -> list[int]:
    """The purest rules that pay for themselves, until what is left has changed enough to grow rules afresh."""
    chosen: list[int] = []
    least = 0.0
    while len(rules.costs):
        hits, strays = tally(rules.covers & wanted), tally(rules.covers & unwanted)
        worth = _purity(hits, strays, _share(wanted, unwanted)) - rules.costs
        worth[(hits - strays) * _EXAMPLE <= rules.costs] = 0
        if worth[row := int(worth.argmax())] <= least:
            break
        chosen.append(row)
        least = least or worth[row] / 2
        wanted, unwanted = wanted & ~rules.covers[row], unwanted & ~rules.covers[row]
    return chosen


def _revise(rules: _Rules, chosen: list[int], wanted: Words, unwanted: Words, scoring: Scoring) -> list[int]:
    """Each rule in turn gives way to the one that scores best beside the others, or is dropped if none pays."""
    kept = chosen.copy()
    for row in chosen:
        kept.remove(row)
        others = np.bitwise_or.reduce(rules.covers[kept])
        scores = scoring.score(_errors(rules.covers | others, wanted, unwanted), _factored(rules.costs))
        if scores.min() < scoring.score(_errors(others, wanted, unwanted), 0):
            kept.append(int(scores.argmin()))
    return kept


def _errors(covers: Words, wanted: Words, unwanted: Words) -> Ids:
    return tally((covers ^ wanted) & (wanted | unwanted))


def _factored(costs: Ids) -> Ids:
    """A long union's connectives cost less, and its rules share parts that are written only once."""
    return costs * 2 // 3
