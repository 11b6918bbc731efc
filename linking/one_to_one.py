"""From each pair's own odds to its odds when each end has at most one partner."""

import numpy as np

from ..ontologies.index import Floats, Ids, unpack
from .arrays import sums

_LIMIT = 300.0  # Keeps the exponentials finite.


def one_to_one(pairs: Ids, log_odds: Floats, passes: int = 2) -> Floats:
    """By belief propagation over packed pairs. A rival counts for less if it has another likely partner."""
    ours, theirs = unpack(pairs)
    odds = np.exp(np.clip(log_odds, -_LIMIT, _LIMIT))
    free_there = free_here = 1 / (1 + _others(ours, odds))
    for _ in range(passes):
        free_there = 1 / (1 + _others(theirs, odds * free_here))
        free_here = 1 / (1 + _others(ours, odds * free_there))
    return np.log(odds) + np.log(free_here) + np.log(free_there)


def _others(groups: Ids, values: Floats) -> Floats:
    """The sum of the other values in each one's group. Taking a huge value from the total would lose them."""
    size = int(groups.max(initial=0)) + 1
    largest = np.zeros(size)
    np.maximum.at(largest, groups, values)
    leads = values == largest[groups]
    rest, leaders = sums(groups, values * ~leads, size)[groups], sums(groups, leads, size)[groups]
    return np.where(leads, rest + (leaders - 1) * values, rest - values + leaders * largest[groups])
