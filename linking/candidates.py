"""The pairs worth comparing, found through rare terms, and the first links among them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..base import embeddings
from ..ontologies.index import Bits, Floats, Ids, pack, unpack
from .arrays import NO_IDS, distinct, is_best, maxima, ranks, row_products, sample, sums, table
from .profiles import Sides

POSTINGS = 300
"""An individual is compared with this many others that share its rarest terms, and more in small graphs."""
NEAREST = 10
"""How many of those are kept. Large graphs keep fewer, down to four."""
ODDS = 1.3
"""The first links must be this many times as many as luck would give."""
_DEVIATIONS = 4
_LEAST_OF_MEDIAN = 2 / 3
_LEAST_TO_DIVIDE = 400
_CLEAR = 0.1
_ENOUGH = 0.8
"""Once this share of the mutual pairs are first links, the other side's luck is not worth measuring."""
_ALL_POSTINGS, _MOST_POSTINGS = 10_000_000, 1_000
_ALL_NEAREST = 200_000
_FEW_PAIRS = 2_500
"""Up to this many, all are compared."""
_AT_ONCE = 2_000_000
_LUCK_SAMPLE = 3_000
_LEAST_LEAD = 0.05
_MOST_KINDS = 30


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    pairs: Ids
    """Packed and sorted."""
    mutual: Ids
    """Those that are each other's best; by meaning, if there are embeddings."""
    clear: Ids
    """Those of them that lead clearly, the clearest first."""
    anchors: Ids
    """Those that are clearer than luck would make them."""


def find_candidates(sides: Sides, rng: np.random.Generator) -> Candidates:
    terms = [sides.search_terms(side) for side in (0, 1)]
    found = [_search(_ByTerms(sides, 0, terms), _ByTerms(sides, 1, terms), rng)]
    if sides.embed is not None:
        found.append(_search(_ByMeaning(sides, 0), _ByMeaning(sides, 1), rng))
    pairs = distinct(*(each.pairs for each in found))
    sizes = [side.size for side in sides.profiles]
    if sizes[0] * sizes[1] <= _FEW_PAIRS:
        pairs = pack(*np.indices(sizes).reshape(2, -1))
    return Candidates(pairs, found[-1].mutual, found[-1].clear, distinct(*(each.anchors for each in found)))


def _search(first: "_Search", second: "_Search", rng: np.random.Generator) -> Candidates:
    forward, backward = second.nearest(0, np.arange(first.size)), first.nearest(1, np.arange(second.size))
    pairs = distinct(pack(*forward), pack(*backward[::-1]))
    ends = unpack(pairs)
    cosines = first.cosines(ends[0], second, ends[1])
    clarity = _clarity(pairs, cosines)
    anchors = np.zeros(len(pairs), np.bool_)
    # One side's duplicates look like luck, so it is enough to beat the luck of either side.
    for side, end, other in zip((first, second), ends, (second, first), strict=True):
        if anchors.sum() >= _ENOUGH * np.count_nonzero(clarity[0]):
            break
        chosen = sample(side.size, _LUCK_SAMPLE, rng)
        luck = side.own_clarity(chosen)
        for group, signs in _groups(side.kinds, end, cosines, clarity[0] > 0):
            # A sample shows the luck of the whole group. Among more strangers there is more, and among fewer less.
            scale = np.sqrt(min(other.size / side.size, 1)) * group.sum() / max(group[chosen].sum(), 1)
            own = np.flatnonzero(group[end] & (clarity[0] > 0))
            tests = [
                _beyond_luck(found[own], lucky[group[chosen]], scale, side.size)
                for found, lucky in zip(clarity[signs], luck[signs], strict=True)
            ]
            anchors[own[max(tests, key=lambda test: test[0])[1]]] = True
    if anchors.any():
        anchors &= cosines >= np.median(cosines[anchors]) * _LEAST_OF_MEDIAN
    order = np.argsort(-clarity.prod(axis=0), kind="stable")
    mutual = is_best(ends[0], cosines) & is_best(ends[1], cosines)
    return Candidates(pairs, pairs[mutual], pairs[order[clarity.prod(axis=0)[order] >= _CLEAR]], pairs[anchors])


def _clarity(pairs: Ids, cosines: Floats) -> Floats:
    """Two signs of a link: a pair's cosine, and how far it leads the next best. Both are 0 unless it is mutual.

    The lead is that of the clearer end, since a duplicate leaves the other end no lead at all.
    """
    best, lead = np.ones(len(pairs), np.bool_), np.zeros(len(pairs))
    for end in unpack(pairs):
        places = ranks(end, cosines)
        best &= places == 0
        lead = np.maximum(lead, cosines - sums(end, cosines * (places == 1), 1)[end])
    return np.array([cosines, lead / (cosines + 0.1)]) * (best & (lead >= _LEAST_LEAD))


def _groups(kinds: Ids, individuals: Ids, cosines: Floats, clear: Bits) -> Iterator[tuple[Bits, list[int]]]:
    """Luck differs between kinds of individual: many towns share a name, and few restaurants a phone number.

    The other side may cover only a part of a kind, as Europe's plants do of the world's. That part is taken to be
    the quarter to which even the fourth best partner is most alike. As it is chosen for its high cosines, only its
    leads are tested. Each group comes with the rows of `_clarity` to test.
    """
    background = sums(individuals, cosines * (ranks(individuals, cosines) == 3), len(kinds))
    present, counts = np.unique(kinds[individuals[clear]], return_counts=True)
    for kind in present[np.argsort(-counts, kind="stable")[:_MOST_KINDS]]:
        yield (group := kinds == kind), [0, 1]
        if group.sum() >= _LEAST_TO_DIVIDE:
            yield group & (background > np.quantile(background[group], 0.75)), [1]


def _beyond_luck(found: Floats, lucky: Floats, scale: float, size: int) -> tuple[float, Bits]:
    """By how many standard deviations the clearest pairs outnumber luck, and those to take if that is enough."""
    bars = np.sort(-found) + 1e-6
    counts, expected = np.searchsorted(bars, bars, "right"), scale * np.searchsorted(np.sort(-lucky), bars, "right")
    surplus = (counts - ODDS * expected) / np.sqrt(
        (1 + 2 * scale) * (expected + max(scale - 1, 0) + np.sqrt(size) / 20)
    )
    if surplus.max(initial=0) < _DEVIATIONS:
        return 0, np.zeros(len(found), np.bool_)
    # The first links teach the model, so the bar is put where each lucky pair costs three good ones.
    return surplus.max(), -found <= bars[np.where(surplus >= _DEVIATIONS, counts - 3 * expected, -np.inf).argmax()]


class _Search(ABC):
    """One side's individuals, as vectors of some kind."""

    vectors: csr_array | embeddings.Vectors

    def __init__(self, sides: Sides, side: int) -> None:
        self.side = side
        self.kinds, self.size = sides.profiles[side].kinds, sides.profiles[side].size
        self._largest = max(each.size for each in sides.profiles) + 1
        self._count = int(np.clip(_ALL_NEAREST // self._largest, 4, NEAREST))

    @abstractmethod
    def nearest(self, side: int, individuals: Ids) -> tuple[Ids, Ids]:
        """The position of each of that side's individuals, with each of its nearest here."""

    def cosines(self, individuals: Ids, other: "_Search", others: Ids) -> Floats:
        return row_products(self.vectors, individuals, other.vectors, others)

    def own_clarity(self, chosen: Ids) -> Floats:
        """For each chosen individual, that of the pair with its nearest on its own side."""

        def around(individuals: Ids) -> tuple[Ids, Floats]:
            rows, near = self.nearest(self.side, individuals)
            rows, near = individuals[rows][individuals[rows] != near], near[individuals[rows] != near]
            return pack(rows, near), self.cosines(rows, self, near)

        pairs, cosines = around(chosen)
        rows, near = unpack(pairs)
        more, more_cosines = around(np.setdiff1d(near[ranks(rows, cosines) == 0], chosen))
        pairs, cosines = np.concatenate([pairs, more]), np.concatenate([cosines, more_cosines])
        pairs, firsts = np.unique(np.concatenate([pairs, pack(*unpack(pairs)[::-1])]), return_index=True)
        signs = _clarity(pairs, np.tile(cosines, 2)[firsts])
        return np.array([maxima(unpack(pairs)[0], sign, self.size)[chosen] for sign in signs])


class _ByTerms(_Search):
    def __init__(self, sides: Sides, side: int, terms: list[csr_array]) -> None:
        super().__init__(sides, side)
        self.vectors, self._terms = sides.records[side], terms
        self._postings = csr_array(terms[side].T)
        self._budget = int(np.clip(_ALL_POSTINGS // self._largest, POSTINGS, _MOST_POSTINGS))

    def nearest(self, side: int, individuals: Ids) -> tuple[Ids, Ids]:
        holders, found, step = np.diff(self._postings.indptr), [NO_IDS], _AT_ONCE // self._budget
        for start in range(0, len(individuals), step):
            block = self._terms[side][individuals[start : start + step]].tocoo()
            useful = np.flatnonzero((holders[block.col] > 0) & (holders[block.col] <= self._budget))
            order = useful[np.argsort(pack(block.row[useful], holders[block.col[useful]]), kind="stable")]
            rows, terms = block.row[order], block.col[order]
            spent = np.cumsum(holders[terms])
            kept = spent - (spent - holders[terms])[np.searchsorted(rows, rows)] <= self._budget
            queries = table(rows[kept], terms[kept], block.shape, block.data[order][kept])
            shared = csr_array(queries @ self._postings).tocoo()
            # Most share one stray term with the query, and need not be sorted.
            scores = np.asarray(shared.data, np.float32)
            close = np.flatnonzero(scores >= maxima(shared.row, scores, step)[shared.row] / 20)
            best = close[ranks(shared.row[close], scores[close]) < self._count]
            found.append(pack(shared.row[best] + start, shared.col[best]))
        return unpack(np.concatenate(found))


class _ByMeaning(_Search):
    def __init__(self, sides: Sides, side: int) -> None:
        super().__init__(sides, side)
        self.vectors, self._meanings = sides.meanings[side], sides.meanings

    def nearest(self, side: int, individuals: Ids) -> tuple[Ids, Ids]:
        columns, cosines = embeddings.nearest(
            self._meanings[side][individuals], self._meanings[self.side], self._count
        )
        return np.nonzero(cosines > 0)[0], columns[cosines > 0]
