"""From each pair's own odds to its odds when each end has at most one partner."""

import numpy as np

from ..ontologies.index import Floats, Ids, unpack
from .arrays import is_best, maxima, sums

_LIMIT = 200.0  # Keeps the exponentials finite.


def one_to_one(pairs: Ids, log_odds: Floats, passes: int = 2) -> Floats:
    """By belief propagation over packed pairs. A rival counts for less if it has another likely partner."""
    ours, theirs = unpack(pairs)
    odds = np.exp(np.clip(log_odds, -_LIMIT, _LIMIT))
    free_there = free_here = 1 / (1 + _others(ours, odds))
    for _ in range(passes):
        free_there = 1 / (1 + _others(theirs, odds * free_here))
        free_here = 1 / (1 + _others(ours, odds * free_there))
    return np.log(odds) + np.log(free_here) + np.log(free_there)


def with_duplicates(pairs: Ids, log_odds: Floats, again: Floats) -> Floats:
    """Like `one_to_one`, but an individual's further partners may be duplicates of its best.

    `again` holds, for each side and pair, the odds of a further partner against those of the first.
    """
    ends, odds = unpack(pairs), np.exp(np.clip(log_odds, -_LIMIT, _LIMIT))

    def free(side: int, odds: Floats) -> Floats:
        best = is_best(ends[side], odds)
        # A likely duplicate is no rival. Nor does it add to the evidence, which it only repeats.
        rivals = _others(ends[side], np.where(best, odds, odds / (1 + again[side] * odds)))
        return np.where(best, 1, 1 + again[side] * rivals) / (1 + rivals)

    here = there = free(0, odds)
    for _ in range(2):
        there = free(1, odds * here)
        here = free(0, odds * there)
    found = np.log(odds) + np.log(here) + np.log(there)
    for end, other in zip(ends, (there, here), strict=True):  # No duplicate is surer than the link that it doubles.
        best = is_best(end, odds * other)
        found = np.minimum(found, maxima(end[best], found[best], int(end.max(initial=0)) + 1, -np.inf)[end])
    return found


def _others(groups: Ids, values: Floats) -> Floats:
    """The sum of the other values in each one's group. Taking a huge value from the total would lose them."""
    size = int(groups.max(initial=0)) + 1
    largest = np.zeros(size)
    np.maximum.at(largest, groups, values)
    leads = values == largest[groups]
    rest, leaders = sums(groups, values * ~leads, size)[groups], sums(groups, leads, size)[groups]
    return np.where(leads, rest + (leaders - 1) * values, rest - values + leaders * largest[groups])
