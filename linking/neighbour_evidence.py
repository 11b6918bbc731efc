"""What linked neighbours say for a link, along the properties that turn out to match."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..ontologies.index import Bits, Floats, Ids, Index, pack, unpack
from .arrays import join, ranks, spans, sums

MAX_FAN = 25
"""The most pairs that one link proposes along one pair of properties."""
_MOST_COMPLETE = 0.9
"""However well two properties have agreed, a missing fact is no proof against a link."""
NO_SUPPORT = np.zeros(0, np.int64), np.zeros(0)


class Adjacency:
    """One side's facts between named individuals, each in both directions. An odd role is an inverse."""

    def __init__(self, index: Index) -> None:
        self.size, self.properties = index.named_count, tuple(index.roles)
        keys, roles = [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        for number, matrix in enumerate(index.roles.values()):
            subjects, objects = matrix[: self.size, : self.size].nonzero()
            subjects, objects = subjects[subjects != objects], objects[subjects != objects]
            keys += [pack(subjects, objects), pack(objects, subjects)]
            roles += [np.full(len(subjects), 2 * number + inverse) for inverse in (0, 1)]
        order = np.argsort(np.concatenate(keys), kind="stable")
        self.keys, self.roles = np.concatenate(keys)[order], np.concatenate(roles)[order]
        self.sources, self.targets = unpack(self.keys)
        _, same, counts = np.unique(pack(self.targets, self.roles), return_inverse=True, return_counts=True)
        self.fans = counts[same]
        """For each edge, how many individuals reach its target by its role."""

    def leaving(self, individuals: Ids) -> tuple[Ids, Ids]:
        starts = np.searchsorted(self.sources, np.arange(self.size + 1))
        return spans(starts[individuals], starts[individuals + 1])


@dataclass(frozen=True, slots=True, eq=False)
class NeighbourEvidence:
    """A row for each candidate and each linked neighbour that both its individuals have."""

    candidates: Ids
    ours: Ids
    theirs: Ids
    """The two edges."""
    weights: Floats
    against: Floats
    """For each candidate, the weight of the linked neighbours that only one of the two has."""


class NeighbourModel:
    """Learned from `links`. `support` holds each link's log odds from a neighbour, by the teacher's edge."""

    def __init__(
        self,
        first: Adjacency,
        second: Adjacency,
        links: Ids,
        odds: Floats | float = 0,
        support: tuple[Ids, Floats] = NO_SUPPORT,
    ) -> None:
        self._edges = first, second
        self._partners = np.full(first.size, -1), np.full(second.size, -1)
        ours, theirs = unpack(links)
        self._partners[0][ours], self._partners[1][theirs] = theirs, ours
        _, left, right = self._common(links)
        self._roles, groups, counts = np.unique(pack(first.roles[left], second.roles[right]), False, True, True)
        settled, self._agreement = [], []
        for edges, partners, matched in zip(self._edges, self._partners, (left, right), strict=True):
            both = (partners[edges.sources] >= 0) & (partners[edges.targets] >= 0)
            settled.append(sums(edges.roles, both, 2 * len(edges.properties)) + 1)
            agreed = np.bincount(edges.roles[np.unique(matched[counts[groups] > 1])], minlength=len(settled[-1]))
            self._agreement.append(np.minimum(agreed / settled[-1], _MOST_COMPLETE))
        sizes = [each[roles] for each, roles in zip(settled, unpack(self._roles), strict=True)]
        self._likeness = (counts - 1) / np.sqrt(sizes[0] * sizes[1])
        # Two doubtful links must not prove each other, so take away what the neighbour got from this one.
        strength = np.zeros(first.size)
        strength[ours] = odds
        own = strength[first.targets]
        found, places = join(pack(first.targets, first.sources), support[0])
        own[found] -= support[1][places]
        self._trust = expit(own)

    def proposals(self) -> Ids:
        """Pairs that reach linked individuals by matching properties."""
        (first, second), partners = self._edges, self._partners[0]
        left = np.flatnonzero((partners[first.targets] >= 0) & (first.fans <= MAX_FAN))
        good = self._roles[self._likeness >= 0.1]
        rows, matching = join(first.roles[left], unpack(good)[0])
        left = left[rows]
        arrivals = pack(second.targets, second.roles)
        order = np.flatnonzero(second.fans <= MAX_FAN)
        order = order[np.argsort(arrivals[order], kind="stable")]
        wanted, keys = pack(partners[first.targets[left]], unpack(good)[1][matching]), arrivals[order]
        starts, ends = np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right")
        rows, places = spans(starts, np.where((ends - starts) * first.fans[left] <= MAX_FAN, ends, starts))
        ours, theirs = first.sources[left[rows]], second.sources[order[places]]
        open_ = (partners[ours] < 0) | (self._partners[1][theirs] < 0)
        return np.unique(pack(ours[open_], theirs[open_]))

    def adjoins_link(self, pairs: Ids) -> Bits:
        """Whether both individuals reach one link that few others do, by any properties."""
        candidates, left, right = self._common(pairs)
        close = self._edges[0].fans[left] * self._edges[1].fans[right] <= MAX_FAN
        return np.isin(np.arange(len(pairs)), candidates[close])

    def evidence(self, pairs: Ids, populations: Floats) -> NeighbourEvidence:
        """`populations` says, for each candidate, among how many individuals a chance partner would be drawn."""
        first, second = self._edges
        candidates, left, right = self._common(pairs)
        known, roles = join(pack(first.roles[left], second.roles[right]), self._roles)
        candidates, left, right = candidates[known], left[known], right[known]
        ratios = self._likeness[roles] * populations[candidates] / np.maximum(first.fans[left], second.fans[right])
        against = np.zeros(len(pairs))
        for side, (edges, matched, end) in enumerate(zip(self._edges, (left, right), unpack(pairs), strict=True)):
            lost = np.log1p(-self._agreement[side][edges.roles]) * (self._partners[side][edges.targets] >= 0)
            rows, met = unpack(np.unique(pack(candidates, matched)))
            against += (sums(edges.sources, lost, edges.size)[end] - sums(rows, lost[met], len(pairs))) / 2
        best = ranks(pack(candidates, first.targets[left]), ratios) == 0
        weights = np.log1p(self._trust[left] * np.maximum(ratios - 1, 0))
        return NeighbourEvidence(candidates[best], left[best], right[best], weights[best], against)

    def _common(self, pairs: Ids) -> tuple[Ids, Ids, Ids]:
        """Each pair with the two edges by which it reaches a link. The end with fewer edges is walked."""
        ends = unpack(pairs)
        degrees = [
            np.bincount(edges.sources, minlength=edges.size)[end]
            for edges, end in zip(self._edges, ends, strict=True)
        ]
        found = []
        for side, chosen in enumerate((degrees[0] <= degrees[1], degrees[0] > degrees[1])):
            near, far, chosen = self._edges[side], self._edges[1 - side], np.flatnonzero(chosen)
            rows, walked = near.leaving(ends[side][chosen])
            partners = self._partners[side][near.targets[walked]]
            rows, walked, partners = chosen[rows[partners >= 0]], walked[partners >= 0], partners[partners >= 0]
            hits, met = join(pack(ends[1 - side][rows], partners), far.keys)
            found.append((rows[hits], *((met, walked[hits]) if side else (walked[hits], met))))
        candidates, left, right = map(np.concatenate, zip(*found, strict=True))
        return candidates, left, right
