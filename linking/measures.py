"""Which fields to compare and how, as the first links show it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..ontologies.index import Floats, Ids, pack, unpack
from .arrays import ranks, sums
from .comparisons import CODE, DISTANCE, MEANING, NUMBERS, OF_FIELDS, RECORD, Comparison
from .profiles import Profiles, Sides

LEVELS = 9
"""Eight from nothing alike to nearly the same, and then the same."""
SAME = 0.999
MOST_MEASURES = 40
_LEAST_EXCESS = 0.15
"""How much more alike two fields must be on the links than by chance, to be compared at all."""
_STRAYS = 2
_TRIALS = 40_000
_DRAWS = 2_000


@dataclass(frozen=True, slots=True, eq=False)
class Measure:
    """A comparison of one field on each side or, with no fields, of whole records."""

    comparison: Comparison
    fields: tuple[int, int] | None
    entries: tuple[Ids, Ids]
    """For each individual on each side, what is compared; -1 if it has nothing."""
    by_chance: Floats
    """The share of random pairs at each level."""

    def likeness(self, sides: Sides, pairs: Ids) -> Floats:
        left, right = (entries[end] for entries, end in zip(self.entries, unpack(pairs), strict=True))
        found, both = np.full(len(pairs), np.nan), (left >= 0) & (right >= 0)
        found[both] = self.comparison.compare(sides, left[both], right[both])
        return found


def positions(likeness: Floats) -> Floats:
    """On the scale of levels, where 2.5 lies midway between two of them."""
    return np.where(likeness >= SAME, LEVELS - 1, likeness * (LEVELS - 2))


def tally(likeness: Floats, weights: Floats | float = 1) -> Floats:
    """How many lie at each level. One between two levels is shared between them."""
    known = ~np.isnan(likeness)
    parts, levels = np.modf(positions(likeness[known]))
    levels, weights = levels.astype(np.int64), np.broadcast_to(weights, len(known))[known]
    return (sums(levels, weights * (1 - parts), LEVELS + 1) + sums(levels + 1, weights * parts, LEVELS + 1))[
        :LEVELS
    ]


def choose_measures(
    sides: Sides, links: Ids, rivals: Ids, own: Sequence[Comparison], rng: np.random.Generator
) -> list[Measure]:
    """`rivals` are wrong pairs that look likely. The first measure is always that of whole records."""

    def measure(comparison: Comparison, fields: tuple[int, int] | None) -> Measure:
        ours, theirs = (
            side.entry_in(fields[n]) if fields else np.arange(side.size) for n, side in enumerate(sides.profiles)
        )
        drawn = tally(comparison.compare(sides, *(rng.choice(each[each >= 0], _DRAWS) for each in (ours, theirs))))
        # One lucky draw would put a rare level at a hundred times its real share.
        return Measure(comparison, fields, (ours, theirs), np.maximum(drawn - _STRAYS, 0) / max(drawn.sum(), 1))

    def worth(each: Measure) -> float:
        """How far it sets the links apart from wrong pairs, in all."""
        true, false = tally(each.likeness(sides, links)), tally(each.likeness(sides, rivals))
        chance = (each.by_chance + (false + 0.5) / (false.sum() + 0.5 * LEVELS)) / 2
        return float(true @ np.log((true + 0.2) / (true.sum() + 0.2 * LEVELS) / chance))

    chosen: list[Measure] = []
    for fields, comparisons in _matching_fields(sides, links, (*OF_FIELDS, *own), rng).items():
        if DISTANCE in comparisons:  # A place's digits say nothing that its distance does not.
            comparisons = [each for each in comparisons if each is DISTANCE or each.is_own]
        tried = [measure(comparison, fields) for comparison in comparisons]
        chosen += [each for each in tried if each.comparison.is_own]
        chosen += sorted((each for each in tried if not each.comparison.is_own), key=lambda each: -worth(each))[:1]
    whole = [measure(each, None) for each in (CODE, NUMBERS, MEANING)[: 2 + (sides.embed is not None)]]
    useful = [each for each in whole if worth(each) > each.comparison.least_worth * len(links)]
    return [measure(RECORD, None), *useful, *chosen]


def _matching_fields(
    sides: Sides, links: Ids, comparisons: Sequence[Comparison], rng: np.random.Generator
) -> dict[tuple[int, int], list[Comparison]]:
    """The pairs of fields whose values are alike on the links, each with the comparisons that show it."""
    first, second = sides.profiles
    ours, theirs = unpack(rng.permutation(links))
    sizes = _entry_counts(first)[ours] * _entry_counts(second)[theirs]
    count = np.searchsorted(np.cumsum(sizes), _TRIALS) + 1
    places, left = first.entries_of(ours[:count])
    rows, right = second.entries_of(theirs[places])
    fields = first.fields[left[rows]], second.fields[right]
    # Two neighbours are compared through the link between them.
    valued = np.flatnonzero(~(first.borrowed[fields[0]] & second.borrowed[fields[1]]))
    valued = valued[np.argsort(pack(*fields)[valued], kind="stable")]
    left, right = left[rows][valued], right[valued]
    pairs, groups, counts = np.unique(pack(*fields)[valued], return_inverse=True, return_counts=True)
    by_field = np.argsort(second.fields, kind="stable")
    starts = np.cumsum(second.holders) - second.holders
    others = by_field[starts[second.fields[right]] + rng.integers(second.holders[second.fields[right]])]
    excess = np.array(
        [
            sums(groups, np.nan_to_num(each.compare(sides, left, right)), len(pairs))
            - sums(groups, np.nan_to_num(each.compare(sides, left, others)), len(pairs))
            for each in comparisons
        ]
    )
    most, enough = excess.max(axis=0), excess >= _LEAST_EXCESS * counts + np.minimum(np.sqrt(counts) / 2, 1.5)
    ends = unpack(pairs)
    # A neighbour's name often resembles one's own, as a team's does its season's. So a neighbour's value is
    # compared only with a field that has no better counterpart.
    best = (ranks(ends[0], most) == 0) & ~first.borrowed[ends[0]]
    best |= (ranks(ends[1], most) == 0) & ~second.borrowed[ends[1]]
    kept = np.flatnonzero(best & enough.any(axis=0))
    return {
        divmod(int(pairs[at]), 2**32): [each for each, good in zip(comparisons, enough[:, at], strict=True) if good]
        for at in kept[np.argsort(-most[kept], kind="stable")[:MOST_MEASURES]]
    }


def _entry_counts(side: Profiles) -> Ids:
    return np.bincount(side.owners, minlength=side.size)
