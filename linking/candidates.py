"""The pairs worth comparing, found through rare terms, and the first links among them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import coo_array, csr_array

from ..ontologies.index import Bits, Floats, Ids, pack, unpack
from .arrays import ranks, sample, sums
from .profiles import Profiles, Texts

POSTINGS = 300
"""An individual is compared with at most this many others that share its rarest terms."""
NEAREST = 4
_CHUNK = 5_000
_LUCK_SAMPLE = 3_000
_LEAST_LEAD = 0.15
_MOST_SORTS = 30
_ODDS = 3
"""The first links must be this many times as many as luck would give."""


@dataclass(frozen=True, slots=True, eq=False)
class Candidates:
    pairs: Ids
    """Packed and sorted."""
    plausible: Bits
    """The pairs that are alike, and clearly each other's best."""
    anchors: Bits
    """The pairs whose lead over their rivals is more than luck."""


def find_candidates(first: Profiles, second: Profiles, texts: Texts, rng: np.random.Generator) -> Candidates:
    sides = _TermIndex(first, texts), _TermIndex(second, texts)
    forward, backward = sides[1].nearest(sides[0].terms), sides[0].nearest(sides[1].terms)
    pairs = np.union1d(pack(*forward), pack(*backward[::-1]))
    ends = unpack(pairs)
    cosines = texts.cosines(first.described, ends[0], second.described, ends[1])
    leads = np.minimum(*(_leads(end, cosines) for end in ends))
    anchors = leads >= _LEAST_LEAD
    for side, end, other in zip(sides, ends, (second, first), strict=True):
        anchors &= side.beats_luck(end, leads, other.size, rng)
    return Candidates(pairs, (leads >= _LEAST_LEAD) & (cosines >= 0.5), anchors)


def _leads(individuals: Ids, cosines: Floats) -> Floats:
    """How far each pair is ahead of its individual's next best; 0 unless it is the best."""
    places = ranks(individuals, cosines)
    runners_up = sums(individuals, cosines * (places == 1), 1)
    return (cosines - runners_up[individuals]) * (places == 0)


class _TermIndex:
    def __init__(self, profiles: Profiles, texts: Texts) -> None:
        self.profiles, self.texts = profiles, texts
        self.terms = csr_array(profiles.described @ texts.terms, dtype=np.bool_)
        self.postings = csr_array(self.terms.T)

    def nearest(self, queries: Any, count: int = NEAREST) -> tuple[Ids, Ids]:
        """For each query, the individuals here that share most of its rarest terms."""
        holders, found = np.diff(self.postings.indptr), [np.zeros(0, np.int64)]
        postings = self.postings.astype(np.float32)
        for start in range(0, queries.shape[0], _CHUNK):
            rows, terms = queries[start : start + _CHUNK].nonzero()
            useful = (holders[terms] > 0) & (holders[terms] <= POSTINGS)
            order = np.argsort(pack(rows, holders[terms])[useful], kind="stable")
            rows, terms = rows[useful][order], terms[useful][order]
            spent = np.cumsum(holders[terms])
            kept = spent - (spent - holders[terms])[np.searchsorted(rows, rows)] <= POSTINGS
            rarity = np.log1p(self.profiles.size / holders[terms[kept]]).astype(np.float32)
            shape = (_CHUNK, len(holders))
            shared = coo_array(csr_array((rarity, (rows[kept], terms[kept])), shape=shape) @ postings)
            best = ranks(np.asarray(shared.row, np.int64), np.asarray(shared.data, np.float64)) < count
            found.append(pack(shared.row[best] + start, shared.col[best]))
        return unpack(np.concatenate(found))

    def beats_luck(self, individuals: Ids, leads: Floats, others: int, rng: np.random.Generator) -> Bits:
        """Which leads are more frequent than among this side's own individuals, where any lead is luck."""
        profiles = self.profiles
        chosen = sample(profiles.size, _LUCK_SAMPLE, rng)
        rows, near = self.nearest(self.terms[chosen], NEAREST + 1)
        distinct = chosen[rows] != near
        rows, near = chosen[rows][distinct], near[distinct]
        lucky = _leads(rows, self.texts.cosines(profiles.described, rows, profiles.described, near))
        scale = min(profiles.size, others) / max(len(chosen), 1)
        unseen = scale * (1 - len(chosen) / max(profiles.size, 1))  # How many the sample could have missed.
        passed = np.zeros(len(leads), np.bool_)
        ahead = np.flatnonzero(leads >= _LEAST_LEAD)
        # Luck differs between sorts of individual: many towns share a name, and few restaurants a phone number.
        for sorts in (profiles.kinds, profiles.classes):
            present, counts = np.unique(sorts[individuals[ahead]], return_counts=True)
            for sort in present[np.argsort(-counts, kind="stable")[:_MOST_SORTS]]:
                own = ahead[sorts[individuals[ahead]] == sort]
                found, chance = np.sort(-leads[own]) + 1e-6, np.sort(-lucky[sorts[rows] == sort])
                expected = scale * np.searchsorted(chance, found, "right")
                luck = expected + np.sqrt(scale * (expected + unseen))
                surplus = np.searchsorted(found, found, "right") - _ODDS * luck
                if surplus.max() > 2:
                    passed[own[-leads[own] <= found[surplus.argmax()]]] = True
        return passed
