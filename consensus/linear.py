"""Logistic regression that corrects given log-odds, and so returns them unchanged when there is no label."""

import numpy as np
from scipy.special import expit, logit

from ..ontologies.index import Bits, Floats

_MAX_STEPS = 100
_CERTAINTY = 0.999
_FEW_LABELS = 20


def caution(labels: int) -> float:
    """A factor that raises the penalty when there are few labels.

    A few labels may all point one way by chance, and that must not overturn the vote.
    """
    return max(1, (_FEW_LABELS / max(1, labels)) ** 2)


def fit_correction(features: Floats, prior: Floats, correct: Bits, penalty: float = 1.0) -> tuple[Floats, Floats]:
    """The weights, and their posterior precision matrix. scikit-learn's regression takes no offset."""
    weights = np.zeros(features.shape[1])
    precision = ridge = penalty * np.eye(len(weights))
    for _ in range(_MAX_STEPS):
        probabilities = expit(prior + features @ weights)
        precision = (features.T * probabilities * (1 - probabilities)) @ features + ridge
        step = np.linalg.solve(precision, features.T @ (correct - probabilities) - penalty * weights)
        size = np.abs(step).max()
        weights += step / max(1, size)  # A full Newton step overshoots when the labels are separable.
        if size < 1e-5:
            break
    return weights, precision


def from_confirmed(features: Floats, prior: Floats, confirmed: Bits) -> Floats:
    """New log-odds from some correct mappings and no wrong one, which is positive-unlabelled learning.

    The confirmed mappings are taken as a sample of the correct ones. So the more often a kind of candidate is
    confirmed, the likelier it is. The size of that sample is estimated as the share that is confirmed among the
    candidates that the prior accepts.
    """
    from scipy.optimize import minimize

    likely = prior > 0
    coverage = np.clip(confirmed[likely].sum() / max(expit(prior[likely]).sum(), 1), 1e-4, 0.99)

    def loss(weights: Floats) -> tuple[float, Floats]:
        probabilities = expit(np.clip(prior + features @ weights, -30, 30))
        listed = coverage * probabilities
        slope = (1 - probabilities) * np.where(confirmed, -1, listed / (1 - listed))
        misfit = -np.log(np.where(confirmed, listed, 1 - listed)).sum()
        return misfit + weights @ weights / 2, features.T @ slope + weights

    weights = minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return prior + features @ weights + np.log1p(-coverage)  # The last term: given that it was not confirmed.


def to_log_odds(probabilities: Floats) -> Floats:
    return logit(np.clip(probabilities, 1 - _CERTAINTY, _CERTAINTY))


def best_threshold(probabilities: Floats) -> float:
    """The probability from which to accept, for the highest expected F1. That cut is always half of that F1."""
    found = np.cumsum(np.sort(probabilities)[::-1])
    expected_f1 = 2 * found / (np.arange(1, len(found) + 1) + found[-1])
    # Never cut below 0.25. A lower cut could raise the expected F1, but only by accepting mappings that are very
    # likely wrong.
    return max(float(expected_f1.max()) / 2, 0.25)
