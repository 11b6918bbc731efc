"""Logistic regression that stays near given weights unless the examples show better ones."""

import numpy as np
from scipy.special import expit

from ..ontologies.index import Floats
from .arrays import Singles

_STEPS = 25


def fit(measured: Singles, offsets: Floats, right: Floats, wrong: Floats, start: Floats, spread: Floats) -> Floats:
    """By Newton's method. `measured` has a row for each weight, and `spread` is the deviation of its prior.

    Each example counts `right` times as true, and `wrong` times as false.
    """
    features, weights = measured.astype(np.float64), start

    def loss(weights: Floats) -> float:
        odds = offsets + weights @ features
        misfit = right @ np.logaddexp(0, -odds) + wrong @ np.logaddexp(0, odds)
        return float(misfit + (((weights - start) / spread) ** 2).sum() / 2)

    least = loss(weights)
    for _ in range(_STEPS):
        chances = expit(offsets + weights @ features)
        slope = features @ (chances * (right + wrong) - right) + (weights - start) / spread**2
        curve = (features * (chances * (1 - chances) * (right + wrong))) @ features.T + np.diag(1 / spread**2)
        step = np.linalg.solve(curve, slope)
        while (found := loss(weights - step)) > least and np.abs(step).max() > 1e-6:
            step /= 2
        weights, gain, least = weights - step, least - found, found
        if gain < 1e-4 * least:
            break
    return weights
