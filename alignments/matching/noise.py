"""How much disagreement between two sides is noise, and what their agreement is worth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc

from ...ontologies.index import Bits
from .sparse import Floats

HANDFUL = 5
"""This many cases, or fewer, are too few to estimate a share from."""
_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.1, 0.3
_LEAST_RATE = 0.01


@dataclass(frozen=True, slots=True)
class Noise:
    rate: float
    """The share of its members that an entity's true counterpart typically lacks."""
    threshold: float | None = None
    """The user's limit on that share, in place of the estimate."""

    @staticmethod
    def estimate(both: Floats, first: Floats, second: Floats, threshold: float | None) -> "Noise":
        """From the pairs that are each other's best. One side's extra members alone may be a subclass."""
        rates = np.minimum(first / (both + first), second / (both + second))[both > HANDFUL]
        # Two clean pairs are assumed, so that one odd pair cannot pass as noise.
        return Noise(float(np.quantile([0, 0, *rates], 0.5, method="lower")), threshold)

    @property
    def tolerance(self) -> float:
        return min(_LEAST_TOLERANCE + 2 * self.rate, _MOST_TOLERANCE) if self.threshold is None else self.threshold

    def allows(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """Whether a set with this many members inside another, and outside it, is contained within the noise."""
        size = np.add(both, errors)
        within = np.less_equal(errors, self.tolerance * size + 1e-9)
        if self.threshold is not None:
            return within
        return within | (self.is_typical(both, errors) & np.less_equal(errors, np.divide(both, 2)))

    def contains(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """The stricter test for an inclusion, which has nothing but its members to stand on."""
        if self.threshold is not None:
            return self.allows(both, errors)
        share = np.divide(errors, np.maximum(np.add(both, errors), 1))
        return self.allows(both, errors) & (self.is_typical(both, errors) | (share <= self.tolerance - 0.07))

    def is_typical(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """Whether the usual rate gives this many errors at least once in a hundred times."""
        size, fewer = np.add(both, errors).astype(np.int64), np.subtract(errors, 1).astype(np.int64)
        return np.equal(errors, 0) | (bdtrc(fewer, size, self.rate) >= 0.01)

    def evidence(self, both: ArrayLike, first: ArrayLike, second: ArrayLike) -> Floats:
        """In log odds, for the two being one. Chance seldom gives a large overlap, and often a small one."""
        strength = np.minimum(W.one + W.growth * np.log(np.maximum(both, 1)), W.cap) * np.greater(both, 0)
        errors, size = np.add(first, second), np.add(np.multiply(2, both), np.add(first, second))
        excess = np.maximum(errors - 2 * self.rate * size, 0)
        return strength - W.slope * (excess / (size + W.soft)) ** W.bend


class W:
    one = 4.5
    growth = 1.35
    cap = 7.0
    slope = 17.0
    soft = 4.5
    bias = -4.0
    prior = 1.4
    name = 7.5
    power = 3.0
    nameless = 5.4
    shadow = 4.0
    empty = 0.6
    inverse = 0.7
    holders = 0.5
    parent = 2.5
    child = 2.5
    end = 1.5
    user = 2.0
    clash = 1.5
    datatype = 0.7
    tie = 1.5
    shrink = 2.2
    ramp = 1.5
    small = 0.8
    bend = 0.55
    mention = 0.8
    expression = -2.2
    pairs = 1.2
    length = 0.35
    luck = 2.0
    bound = 0.0
    least = 0.1
