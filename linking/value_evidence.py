"""What two individuals' values say for a link, as Fellegi and Sunter's log-likelihood ratios."""

from dataclasses import dataclass

import numpy as np

from ..ontologies.index import Bits, Floats, Ids, pack, unpack
from .arrays import join, ranks, spans, sums
from .profiles import Profiles, Texts

SAME = 0.999
_LEVELS = np.array([0.1, 0.3, 0.5, 0.7, 0.85, SAME])
_WIDTH = len(_LEVELS) + 1
_LEAST_EXCESS = 0.15
"""How much more alike two fields must be on the links than by chance, to be compared at all."""
_SLIP = 0.01
"""The least share of true links at any level. The links so far are the easy ones, and hide the rest."""
_COMPARISONS = 100_000


@dataclass(frozen=True, slots=True, eq=False)
class ValueEvidence:
    """A row for each candidate and each pair of fields in which both its individuals have values."""

    candidates: Ids
    ours: Ids
    theirs: Ids
    """The two entries."""
    cosines: Floats
    weights: Floats


class ValueModel:
    """How often values agree is learned from the anchors alone. Later links would confirm their own errors."""

    def __init__(
        self, first: Profiles, second: Profiles, texts: Texts, anchors: Ids, rng: np.random.Generator
    ) -> None:
        self._first, self._second, self._texts, self._anchors, self._rng = first, second, texts, anchors, rng
        self._fields = first.entry_fields, second.entry_fields
        self._known, self._cosines = np.zeros(0, np.int64), np.zeros(0)
        self._matching = self._matching_fields(*unpack(anchors))
        self._by_chance = self._random_levels(self._matching)

    def evidence(self, pairs: Ids, linked: Bits) -> ValueEvidence:
        """`pairs` must hold the anchors."""
        first, second, fields = self._first, self._second, self._matching
        ours, theirs = unpack(pairs)
        candidates, left = _entries_of(first, ours)
        rows, compared = join(self._fields[0][left], unpack(fields)[0])
        found, right = join(pack(theirs[candidates[rows]], unpack(fields)[1][compared]), second.keys)
        candidates, left, compared = candidates[rows[found]], left[rows[found]], compared[found]
        cosines = self._remembered(left, right)
        cells = compared * _WIDTH + np.searchsorted(_LEVELS, cosines, "right")

        def tally(rows: Bits) -> Floats:
            return sums(cells, rows, len(fields) * _WIDTH).reshape(-1, _WIDTH)

        true = tally(np.isin(pairs, self._anchors)[candidates]) + 0.2
        among_links = (true / true.sum(axis=1, keepdims=True) + _SLIP) / (1 + _SLIP * _WIDTH)
        links = tally(linked[candidates]).sum(axis=1, keepdims=True)
        holders = [np.bincount(f)[side] for f, side in zip(self._fields, unpack(fields), strict=True)]
        # The other candidates of a linked individual are surely wrong, and show how often chance comes close.
        rivals = [tally(np.isin(end, end[linked])[candidates] & ~linked[candidates]) for end in (ours, theirs)]
        close = (rivals[0] + rivals[1] + 1) / (np.maximum(links, 1) * (holders[0] + holders[1])[:, None])
        table = np.log(among_links / np.maximum(self._by_chance, close))
        table[:, -1] = np.inf
        table = np.maximum.accumulate(table, axis=1)
        # Similar values never weigh more than equal ones, and a common value weighs little.
        common = np.maximum(self._chance_of_equal(first, left, 0), self._chance_of_equal(second, right, 1))
        weights = np.minimum(table.ravel()[cells], np.log(np.maximum(among_links[compared, -1], 0.5) / common))
        return ValueEvidence(candidates, left, right, cosines, weights)

    def _matching_fields(self, ours: Ids, theirs: Ids) -> Ids:
        """The pairs of fields, packed and sorted, whose values are alike on the links."""
        first, second = self._first, self._second
        order = self._rng.permutation(len(ours))
        sizes = [
            np.bincount(unpack(s.keys)[0], minlength=s.size)[i[order]] for s, i in ((first, ours), (second, theirs))
        ]
        chosen = order[: np.searchsorted(np.cumsum(sizes[0] * sizes[1]), _COMPARISONS) + 1]
        links, left = _entries_of(first, ours[chosen])
        rows, right = _entries_of(second, theirs[chosen][links])
        fields = self._fields[0][left[rows]], self._fields[1][right]
        # Two object properties are compared through the links between what they point to.
        valued = np.flatnonzero((fields[0] < first.own_fields) | (fields[1] < second.own_fields))
        valued = valued[np.argsort(pack(*fields)[valued], kind="stable")]
        left, right = left[rows][valued], right[valued]
        pairs, starts, groups, counts = np.unique(pack(*fields)[valued], True, True, True)
        shuffled = right[starts[groups] + (np.arange(len(right)) - starts[groups] + 1) % counts[groups]]
        excess = sums(groups, self._compared(left, right) - self._compared(left, shuffled), len(pairs))
        best = (ranks(unpack(pairs)[0], excess) == 0) | (ranks(unpack(pairs)[1], excess) == 0)
        return pairs[best & (excess >= _LEAST_EXCESS * counts + 1)]

    def _random_levels(self, fields: Ids) -> Floats:
        """For each pair of fields, the share of random pairs of entries at each level."""
        draws = min(5_000, _COMPARISONS // max(len(fields), 1) + 100)
        entries = []
        for own, wanted in zip(self._fields, unpack(fields), strict=True):
            order = np.argsort(own, kind="stable")
            low, high = (np.repeat(np.searchsorted(own[order], wanted, side), draws) for side in ("left", "right"))
            entries.append(order[self._rng.integers(low, high)])
        levels = np.searchsorted(_LEVELS, self._compared(*entries), "right")
        cells = np.repeat(np.arange(len(fields)), draws) * _WIDTH + levels
        return np.bincount(cells, minlength=len(fields) * _WIDTH).reshape(-1, _WIDTH) / draws

    def _chance_of_equal(self, side: Profiles, entries: Ids, which: int) -> Floats:
        """That another individual has an entry's values. Good and Turing's estimate serves for those seen once."""
        fields = self._fields[which]
        once, twice = (sums(fields, side.frequencies == count, len(side.fields)) for count in (1, 2))
        repeats = np.minimum((twice + 0.5) / (once + 1), 1)
        return (side.frequencies[entries] - 1 + repeats[fields[entries]]) / np.bincount(fields)[fields[entries]]

    def _compared(self, left: Ids, right: Ids) -> Floats:
        return self._texts.cosines(self._first.values, left, self._second.values, right)

    def _remembered(self, left: Ids, right: Ids) -> Floats:
        """Most candidates are the same from round to round."""
        wanted, cosines = pack(left, right), np.full(len(left), np.nan)
        found, places = join(wanted, self._known)
        cosines[found] = self._cosines[places]
        new = np.isnan(cosines)
        cosines[new] = self._compared(left[new], right[new])
        order = np.argsort(wanted)
        self._known, self._cosines = wanted[order], cosines[order]
        return cosines


def _entries_of(side: Profiles, individuals: Ids) -> tuple[Ids, Ids]:
    starts = np.searchsorted(side.keys, pack(np.arange(side.size + 1), 0))
    return spans(starts[individuals], starts[individuals + 1])
