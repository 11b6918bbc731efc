"""What linked neighbours say for a link, along the properties that turn out to match."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..ontologies.index import Floats, Ids, Index, pack, unpack
from .arrays import NO_IDS, among, distinct, join, maxima, ranks, spans, sums

MAX_FAN = 400
"""The most pairs that one link proposes along one pair of properties."""
PROPOSED = 5
"""How many of its proposed partners an individual is compared with."""
_MOST_COMPLETE = 0.9
"""However well two properties have agreed, a missing fact is no proof against a link."""
_ANY_PROPERTY = 0.1
"""How much a shared neighbour counts if the two properties are not known to match."""
NO_SUPPORT = NO_IDS, np.zeros(0)


class Adjacency:
    """One side's facts between named individuals, each in both directions. An odd role is an inverse."""

    def __init__(self, index: Index) -> None:
        self.size, self.properties = index.named_count, tuple(index.roles)
        keys, roles = [NO_IDS], [NO_IDS]
        for number, matrix in enumerate(index.roles.values()):
            subjects, objects = matrix.nonzero()
            kept = (subjects != objects) & (subjects < self.size) & (objects < self.size)
            keys += [pack(subjects[kept], objects[kept]), pack(objects[kept], subjects[kept])]
            roles += [np.full(kept.sum(), 2 * number + inverse) for inverse in (0, 1)]
        order = np.argsort(np.concatenate(keys), kind="stable")
        self.keys, self.roles = np.concatenate(keys)[order], np.concatenate(roles)[order]
        self.sources, self.targets = unpack(self.keys)
        _, same, counts = np.unique(pack(self.targets, self.roles), return_inverse=True, return_counts=True)
        self.fans = counts[same]
        """For each edge, how many individuals reach its target by its role."""


@dataclass(frozen=True, slots=True, eq=False)
class NeighbourEvidence:
    """A row for each candidate and each linked neighbour that both its individuals have."""

    candidates: Ids
    ours: Ids
    theirs: Ids
    """The two edges."""
    weights: Floats
    against: Floats
    """For each side and candidate, the weight of the linked neighbours that the other individual lacks."""


class _Reach:
    """One side's edges that end at a link, sorted by their source and that link."""

    def __init__(self, edges: Adjacency, link_of: Ids) -> None:
        found = np.flatnonzero(link_of[edges.targets] >= 0)
        keys = pack(edges.sources[found], link_of[edges.targets[found]])
        order = np.argsort(keys, kind="stable")
        self.edges, self.keys = found[order], keys[order]
        self.sources, self.links = unpack(self.keys)
        self.roles, self.fans = edges.roles[self.edges], edges.fans[self.edges]
        self.crowds = np.bincount(self.links)[self.links]
        """For each edge, how many reach its link by any property."""
        self.degrees = np.bincount(self.sources, minlength=edges.size)
        self.starts = np.cumsum(self.degrees) - self.degrees


class NeighbourModel:
    """Learned from `links`. `support` holds each link's log odds from a neighbour, by the teacher's edge."""

    def __init__(
        self, first: Adjacency, second: Adjacency, links: Ids, odds: Floats, support: tuple[Ids, Floats]
    ) -> None:
        self._edges = first, second
        ours, theirs = unpack(links)
        # A link goes by the teacher's individual, and a duplicate by that of the link that it doubles.
        self._link_of = np.full(first.size, -1), np.full(second.size, -1)
        self._link_of[1][theirs] = ours
        self._link_of[0][ours] = self._link_of[1][theirs]
        self._reach = near, far = _Reach(first, self._link_of[0]), _Reach(second, self._link_of[1])
        _, left, right = self._common(links)
        self._roles, groups, counts = np.unique(pack(near.roles[left], far.roles[right]), False, True, True)
        settled, self._agreement = [], []
        for edges, reach, link_of, met in zip(self._edges, self._reach, self._link_of, (left, right), strict=True):
            settled.append(sums(reach.roles, link_of[reach.sources] >= 0, 2 * len(edges.properties)) + 1)
            agreed = np.bincount(reach.roles[distinct(met[counts[groups] > 1])], minlength=len(settled[-1]))
            self._agreement.append(np.minimum(agreed / settled[-1], _MOST_COMPLETE))
        sizes = [each[roles] for each, roles in zip(settled, unpack(self._roles), strict=True)]
        self._likeness = np.minimum((counts - 1) / np.sqrt(sizes[0] * sizes[1]), 1)
        self._overlap = (
            np.concatenate(self._agreement) @ np.concatenate(settled) / (np.concatenate(settled).sum() + 1)
        )
        strength = maxima(ours, odds, first.size, -np.inf)
        self._linked = strength >= 0
        # Two doubtful links must not prove each other, so take away what the neighbour got from this one.
        own = strength[first.targets[near.edges]]
        found, places = join(pack(first.targets[near.edges], near.sources), support[0])
        own[found] -= support[1][places]
        self._trust = expit(own)

    def proposals(self) -> Ids:
        """For each individual with no link, the few that reach most of the same links by matching properties."""
        near, far = self._reach
        good = self._likeness >= 0.02
        roles, likeness = unpack(self._roles[good]), self._likeness[good]
        left, matching = join(near.roles, roles[0])
        order = np.argsort(pack(far.links, far.roles), kind="stable")
        wanted, keys = pack(near.links[left], roles[1][matching]), pack(far.links, far.roles)[order]
        starts, ends = np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right")
        fans = (ends - starts) * near.fans[left]
        rows, places = spans(starts, np.where(fans <= MAX_FAN, ends, starts))
        ours, theirs = near.sources[left[rows]], far.sources[order[places]]
        pairs, same = np.unique(pack(ours, theirs), return_inverse=True)
        scores = sums(same, np.log1p(likeness[matching[rows]] * 1000 / np.sqrt(fans[rows])), len(pairs))
        ours, theirs = unpack(pairs)
        return pairs[(ranks(ours, scores) < PROPOSED) | (ranks(theirs, scores) < PROPOSED)]

    def adjoining(self, pairs: Ids) -> Ids:
        """Those whose individuals both reach one link that few others do, by any properties."""
        candidates, left, right = self._common(pairs)
        return pairs[distinct(candidates[self._reach[0].fans[left] * self._reach[1].fans[right] <= 25])]

    def evidence(self, pairs: Ids, populations: Floats) -> NeighbourEvidence:
        """`populations` says, for each candidate, among how many individuals a chance partner would be drawn."""
        near, far = self._reach
        candidates, left, right = self._common(pairs)
        roles = pack(near.roles[left], far.roles[right])
        likeness = np.append(self._likeness, 0)[np.searchsorted(self._roles, roles)] * among(roles, self._roles)
        ratios = likeness * populations[candidates] / np.maximum(near.fans[left], far.fans[right])
        crowds = np.maximum(near.crowds[left], far.crowds[right])
        ratios += _ANY_PROPERTY * self._overlap * populations[candidates] / crowds
        against = np.zeros((2, len(pairs)))
        for side, (reach, matched, end) in enumerate(zip(self._reach, (left, right), unpack(pairs), strict=True)):
            lost = np.log1p(-self._agreement[side][reach.roles]) / 2 * self._linked[reach.links]
            rows, met = unpack(distinct(pack(candidates, matched)))
            against[side] = sums(reach.sources, lost, len(reach.degrees))[end] - sums(rows, lost[met], len(pairs))
        best = np.flatnonzero(ranks(pack(candidates, near.links[left]), ratios) == 0)
        weights = np.log1p(self._trust[left] * np.maximum(ratios - 1, 0))
        return NeighbourEvidence(
            candidates[best], near.edges[left[best]], far.edges[right[best]], weights[best], against
        )

    def _common(self, pairs: Ids) -> tuple[Ids, Ids, Ids]:
        """Each pair with the two edges by which it reaches a link. The end with fewer edges is walked."""
        ends = unpack(pairs)
        degrees = [reach.degrees[end] for reach, end in zip(self._reach, ends, strict=True)]
        found = []
        for side, chosen in enumerate((degrees[0] <= degrees[1], degrees[0] > degrees[1])):
            near, far, chosen = self._reach[side], self._reach[1 - side], np.flatnonzero(chosen)
            starts = near.starts[ends[side][chosen]]
            rows, walked = spans(starts, starts + degrees[side][chosen])
            hits, met = join(pack(ends[1 - side][chosen[rows]], near.links[walked]), far.keys)
            found.append((chosen[rows[hits]], *((met, walked[hits]) if side else (walked[hits], met))))
        candidates, left, right = map(np.concatenate, zip(*found, strict=True))
        return candidates, left, right
