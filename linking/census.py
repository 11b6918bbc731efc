"""What the links so far say of each pair before its own evidence is heard."""

import numpy as np

from ..ontologies.index import Floats, Ids, unpack
from .arrays import is_best, maxima, sums
from .profiles import Profiles

LEAST_UNSHARED = 0.03
"""However many are linked, this share of each kind is assumed to have no partner."""
MOST_PRIOR = 0.135
"""The last two individuals left over are not the same for that reason alone."""
FIRST_DUPLICATES = 0.02
"""The share of links that are assumed to have a duplicate, until the first round has counted them."""


class Census:
    """Each attribute has a value for each pair, and depends on the kinds of its two individuals."""

    def __init__(
        self, profiles: tuple[Profiles, Profiles], pairs: Ids, chances: Floats, quiet: int, *, first: bool
    ) -> None:
        """`chances` are those of the last round. The rivals at the end `quiet` serve as examples of wrong pairs."""
        self.is_first = first
        sizes, linked, further, taken = [], [], [], []
        for side, end in zip(profiles, unpack(pairs), strict=True):
            kinds, best, has = side.kinds[end], is_best(end, chances), maxima(end, chances, side.size)
            sizes.append(np.bincount(side.kinds)[kinds])
            linked.append(sums(side.kinds, has, 1)[kinds])
            further.append(sums(kinds, chances * (chances > 0.5) * ~best, 1)[kinds])
            taken.append((has * (has > 0.5))[end] * ~best)
        free = [
            np.maximum(size - count, LEAST_UNSHARED * size + 1) for size, count in zip(sizes, linked, strict=True)
        ]
        shared = np.minimum(*linked) + 0.01
        self.population = np.maximum(*sizes)
        self.base = np.log((shared + sum(further)) / sizes[0] / sizes[1])
        """The log odds that a random pair is a link."""
        self.prior = np.minimum(shared / free[0] / free[1], MOST_PRIOR)
        """The odds of a link between two individuals that have no other."""
        # One is left out, so that a lone duplicate cannot vouch for itself.
        duplicates = np.maximum(np.array(further) - 1, 0) + FIRST_DUPLICATES * shared * first + 0.05
        self.duplicates = duplicates / (shared + 1)
        """For each end, how many further partners a linked individual has."""
        self.again = self.duplicates / np.array(free[::-1]) / self.prior
        """For each end, the odds of a further partner against those of the first."""
        self.wrong = taken[quiet] * (1 - chances) * sizes[quiet] / (linked[quiet] + 1)
        """How many wrong pairs it stands for. Individuals with no link have rivals too, which cannot be told."""
