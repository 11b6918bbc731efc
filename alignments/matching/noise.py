"""How much disagreement between two sides is noise, and what their agreement is worth."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc, expit, logit

from ...ontologies.index import Bits, Floats
from . import weights

HANDFUL = 5
"""This many cases, or fewer, are too few to estimate a share from."""
_LEAST_TOLERANCE, _MOST_TOLERANCE = 0.1, 0.3
_INCLUSION_MARGIN = 0.07
_SURPRISE = 0.005
_MANY_TWINS = 0.2
_SMOOTHING = 4.5


@dataclass(frozen=True, slots=True)
class Noise:
    rate: float
    """The share of its members that an entity's true counterpart typically lacks."""
    threshold: float | None = None
    """The user's limit on that share, in place of the estimate."""
    coincidence: float = 0.0
    """The share of entities that have the same members as another of their own ontology."""
    surprise: float = _SURPRISE
    """The p-value below which errors are too many for `rate`. It falls as more entities are tested."""

    @staticmethod
    def estimate(counts: Floats, threshold: float | None, coincidence: float) -> "Noise":
        """From the pairs that are each other's best: the members of both, and of each side alone."""
        both, first, second = counts[:, counts[0] > HANDFUL]
        fewer, more = np.sort([first / (both + first), second / (both + second)], axis=0)
        # A large surplus on one side suggests a subclass, so it is capped.
        # The mean counts one extra pair with no errors, so that a single odd pair cannot set the rate.
        rates = (fewer + np.minimum(more, fewer + _LEAST_TOLERANCE)) / 2
        return Noise(
            float(rates.sum() / (len(rates) + 1)), threshold, coincidence, min(_SURPRISE, 0.2 / (len(both) + 1))
        )

    @property
    def tolerance(self) -> float:
        return min(_LEAST_TOLERANCE + 2 * self.rate, _MOST_TOLERANCE) if self.threshold is None else self.threshold

    def allows(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """Whether a set with `both` members inside another, and `errors` outside, counts as contained."""
        size = np.add(both, errors)
        within = np.less_equal(errors, self.tolerance * size + 1e-9)
        if self.threshold is not None:
            return within
        return within | (self.is_typical(both, errors) & np.less_equal(errors, np.divide(both, 2)))

    def fits(self, both: int, first: int, second: int) -> bool:
        """Whether two sets are equal within the noise."""
        return bool(both and self.allows(both, first) and self.allows(both, second))

    def contains(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """Like `allows`, but stricter, since members are the only evidence for a bound."""
        if self.threshold is not None:
            return self.allows(both, errors)
        share = np.divide(errors, np.maximum(np.add(both, errors), 1))
        return self.allows(both, errors) & (
            self.is_typical(both, errors) | (share <= self.tolerance - _INCLUSION_MARGIN)
        )

    def is_typical(self, both: ArrayLike, errors: ArrayLike) -> Bits:
        """Whether the usual rate gives this many errors often enough to be no surprise."""
        size, fewer = np.add(both, errors).astype(np.int64), np.subtract(errors, 1).astype(np.int64)
        return np.equal(errors, 0) | (bdtrc(fewer, size, self.rate) >= self.surprise)

    def agreement(self, both: ArrayLike) -> Floats:
        """The log odds that common members add. They add less in data where entities often coincide."""
        cap = weights.MOST_FROM_MEMBERS + weights.MORE_IF_NO_TWINS * max(1 - self.coincidence / _MANY_TWINS, 0)
        odds = weights.FIRST_MEMBER + weights.MORE_MEMBERS * np.log(np.maximum(both, 1))
        return np.minimum(odds, cap) * np.greater(both, 0)

    def disagreement(self, both: ArrayLike, errors: ArrayLike) -> Floats:
        """The log odds that counterexamples add, which are negative."""
        wrong = np.asarray(errors, np.float64)
        size = 2 * np.asarray(both, np.float64) + wrong
        excess = np.maximum(wrong - 2 * self.rate * size, 0) / (size + _SMOOTHING)
        share = wrong / (size + _SMOOTHING)
        return weights.EXCESS_ERRORS * np.power(excess, 0.55) + weights.ALL_ERRORS * (share - self.rate)

    def tempered(self, probability: float, pivot: float, *, has_members: bool = True) -> float:
        """A probability above `pivot`, moved towards it.

        Summed log odds overstate, as the kinds of evidence are not independent, least so where entities coincide.
        Those of names and outlines alone overstate little, since their weights are fitted together.
        """
        if probability <= pivot:
            return probability
        gap = logit(min(probability, 1 - 1e-9)) - logit(pivot)
        return float(expit(logit(pivot) + gap / (1.3 + 3.6 * self.coincidence if has_members else 1.12)))
