"""What two individuals' values say for a link, as Fellegi and Sunter's log-likelihood ratios."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from ..ontologies.index import Floats, Ids, unpack
from .arrays import NO_IDS, Singles, among, ranking, sums, table
from .measures import LEVELS, SAME, Measure, positions, tally
from .profiles import Profiles, Sides

UNSEEN = 3.0
"""So many wrong pairs are assumed at each level, beyond those seen."""
_GRADES = np.array([1, 2.5, 4, 6, 8])
"""Weights are told apart by which of these they exceed: a shared house says more of a name than a shared town."""


class ValueModel:
    def __init__(self, sides: Sides, measures: Sequence[Measure]) -> None:
        self.sides, self.measures = sides, measures
        self._pairs, self._likeness = NO_IDS, np.zeros((len(measures), 0), np.float32)
        self._repeats = [
            [_chance_of_equal(side, each.entries[n]) for n, side in enumerate(sides.profiles)]
            if each.fields
            else []
            for each in measures
        ]

    def likeness(self, pairs: Ids) -> Singles:
        """A row for each measure. Most pairs are the same from round to round, and are compared once."""
        if len(new := pairs[~among(pairs, self._pairs)]):
            found = np.array([each.likeness(self.sides, new) for each in self.measures], np.float32)
            order = np.argsort(known := np.concatenate([self._pairs, new]), kind="stable")
            self._pairs, self._likeness = known[order], np.hstack([self._likeness, found])[:, order]
        return self._likeness[:, np.searchsorted(self._pairs, pairs)]

    def evidence(self, pairs: Ids, right: Floats, wrong: Floats) -> Singles:
        """A row of weights for each measure, learned from how far each pair counts as a link and as a wrong pair.

        A wrong pair stands for as many as `wrong` says, of all the pairs that the two sides could form.
        """
        likeness, ends = self.likeness(pairs), unpack(pairs)
        weights = np.zeros(likeness.shape, np.float32)
        links, rivals = np.flatnonzero(right > 0.01), np.flatnonzero(wrong > 0.01)
        for row, measure in enumerate(self.measures):
            true = tally(likeness[row, links], right[links]) + 0.1
            true = (true / true.sum() + measure.comparison.slip) / (1 + measure.comparison.slip * LEVELS)
            # Random pairs show how often chance gives a little likeness, and the rivals how often it gives much.
            possible = np.prod([np.count_nonzero(each >= 0) for each in measure.entries], dtype=float)
            false = np.maximum(measure.by_chance, (tally(likeness[row, rivals], wrong[rivals]) + UNSEEN) / possible)
            ratios = _rising(true, false)
            known = np.flatnonzero(~np.isnan(likeness[row]))
            found = np.interp(positions(likeness[row, known]), np.arange(LEVELS), ratios)
            if measure.fields:
                # Equal values weigh by how rare they are, and like values never weigh more than equal ones.
                ours, theirs = (chances[end[known]] for chances, end in zip(self._repeats[row], ends, strict=True))
                equal = np.log(max(true[-1], 0.5) / np.maximum(ours, theirs))
                found = np.where(likeness[row, known] >= SAME, equal, np.minimum(found, equal))
            weights[row, known] = found
        _count_once(weights, 1, wrong)
        _count_once(weights, -1, right)
        return weights


def _rising(true: Floats, false: Floats) -> Floats:
    """The log of their ratio at each level. Where more likeness would count for less, levels are pooled."""
    return np.log(isotonic_regression(true / false, weights=false).x)


def _count_once(weights: Singles, sign: int, sample: Floats) -> None:
    """Lower the weights of one sign where a stronger one goes with them.

    Wrong pairs that share a street nearly always share a postcode too, which then adds nearly nothing. In the same
    way, the links of people who have moved differ in both.
    """
    pairs, rows = np.nonzero(sign * weights.T > _GRADES[0])
    strength, size = sign * weights[rows, pairs], len(_GRADES)
    order, places = ranking(pairs, strength)
    rows, strength = rows[order], strength[order]
    states = rows * size + np.searchsorted(_GRADES, strength) - 1
    seen = np.flatnonzero(sample[pairs] > 0.01)
    shape = len(sample), size * len(weights)
    found = table(pairs[seen], states[seen], shape, np.sqrt(np.minimum(sample[pairs[seen]], 1)))
    reaches = np.kron(np.eye(len(weights)), np.tri(size))  # A weight of one grade reaches the lower ones too.
    together = reaches.T @ (found.T @ found).toarray() @ reaches
    surprise = -np.log((together + 1e-9) / (together.diagonal()[:, None] + UNSEEN))
    weaker = np.arange(len(pairs))  # Each weight meets every stronger one of its pair, which stand just before it.
    for gap in range(1, len(weights)):
        weaker = weaker[places[weaker] >= gap]
        strength[weaker] = np.minimum(strength[weaker], surprise[states[weaker - gap], states[weaker]])
    weights[rows, pairs] = sign * strength


def _chance_of_equal(side: Profiles, entries: Ids) -> Floats:
    """That another individual has an entry's values. Good and Turing's estimate serves for those seen once."""
    frequencies = side.frequencies[entries]
    held = frequencies[entries >= 0]
    once, twice = sums(np.minimum(held, 3), np.ones(len(held)), 3)[1:3]
    return (frequencies - 1 + min((twice + 0.5) / (once + 1), 1)) / len(held)
