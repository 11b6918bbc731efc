"""The probability that two named entities are equivalent, from members, names, outlines and other matchers.

Each kind of evidence adds to a pair's log odds. An entity has at most one counterpart, so rivals share the
probability. Matches then support their neighbours in the outlines, and this repeats.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import logit

from ...ontologies.index import Bits, Ids, pack, unpack
from ...ontologies.model.literals import value_space
from .extents import Extents
from .noise import Noise, W
from .sides import KINDS, Side
from .sparse import Floats, best_in_rows, entries

_ROUNDS = 6
_MESSAGES = 20
_BY_OVERLAP = 12
_FAN_OUT = 400
"""Two matched entities propose every pair of their neighbours, up to this many."""
_RULED_OUT = -30.0


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel arrays, sorted by source."""

    sources: Ids
    targets: Ids
    both: Floats
    teacher_only: Floats
    learner_only: Floats
    names: Floats
    members: Floats
    outline: Floats
    votes: Floats
    refuted: Bits
    probability: Floats


class PairScorer:
    """`votes` holds other matchers' log odds for pairs of numbers."""

    def __init__(
        self,
        extents: Extents,
        teacher: Side,
        learner: Side,
        threshold: float | None,
        votes: Mapping[tuple[int, int], float],
    ) -> None:
        self._extents, self.teacher, self.learner, self._votes = extents, teacher, learner, votes
        self.overlaps = teacher.overlaps(learner)
        self._dice = self.overlaps.copy()
        rows, columns = self.overlaps.tocoo().coords
        self._dice.data = 2 * self.overlaps.data / (teacher.sizes[rows] + learner.sizes[columns])
        self._similarities: dict[int, float] = {}
        self._counts: dict[int, tuple[int, int, int]] = {}
        self.noise = self._estimate_noise(threshold)
        self.telling = 0.0
        """The share of matches whose names are alike. It says how much a lack of likeness counts."""

    def score(self) -> Pairs:
        teacher, learner = self.teacher, self.learner
        seeds = [best_in_rows(self._dice, _BY_OVERLAP), teacher.names.candidates(learner.names), self._same_iris]
        keys = np.unique(
            np.concatenate([pack(*each) for each in seeds] + [pack(*each)[None] for each in self._votes])
        )
        matched, prior = csr_array((len(teacher), len(learner))), 0.0
        for _ in range(_ROUNDS):
            sources, targets = unpack(np.union1d(keys, self._neighbours(matched)))
            same_kind = teacher.kinds[sources] == learner.kinds[targets]
            pairs = self._scored(sources[same_kind], targets[same_kind], matched, prior)
            likely = pairs.probability > 0.02
            ends = pairs.sources[likely], pairs.targets[likely]
            matched = csr_array((pairs.probability[likely], ends), shape=matched.shape)
            prior = self._adapt(pairs)
        return pairs

    def _estimate_noise(self, threshold: float | None) -> list[Noise]:
        best = np.intersect1d(
            pack(*best_in_rows(self._dice, 1)), pack(*best_in_rows(csr_array(self._dice.T), 1)[::-1])
        )
        sources, targets = unpack(best[entries(self._dice, *unpack(best)) >= 0.5])
        counts, kinds = self.counts(sources, targets), self.teacher.kinds[sources]
        return [Noise.estimate(*counts[:, kinds == kind], threshold) for kind in range(len(KINDS))]

    def counts(self, sources: Ids, targets: Ids) -> Floats:
        """Three rows: the members of both, of the source only, and of the target only."""
        teacher, learner, extents = self.teacher, self.learner, self._extents
        both = entries(self.overlaps, sources, targets)
        counts = np.array([both, teacher.sizes[sources] - both, learner.sizes[targets] - both])
        if special := extents.made_from.keys() | extents.survey.withheld:
            ours, theirs = (
                np.array([e.iri in special for e in side.entities], np.bool_) for side in (teacher, learner)
            )
            for at in np.flatnonzero(ours[sources] | theirs[targets]):
                source, target = sources[at], targets[at]
                if (key := int(source << 32 | target)) not in self._counts:
                    ends = teacher.entities[source], learner.entities[target]
                    self._counts[key] = extents.overlap(*ends, learner.members[target]).counts
                counts[:, at] = self._counts[key]
        return counts

    @cached_property
    def _same_iris(self) -> tuple[Ids, Ids]:
        numbers = self.learner.numbers
        found = [(number, numbers[each]) for number, each in enumerate(self.teacher.entities) if each in numbers]
        sources, targets = np.array(found, np.int64).reshape(-1, 2).T
        return sources, targets

    def _scored(self, sources: Ids, targets: Ids, matched: csr_array, prior: float) -> Pairs:
        teacher, learner = self.teacher, self.learner
        both, first, second = self.counts(sources, targets)
        names = self.similarities(sources, targets)
        members, refuted = self._from_members(teacher.kinds[sources], both, first, second)
        outline = self._from_outlines(sources, targets, matched)
        votes = np.zeros(len(sources))
        if self._votes:
            votes += [self._votes.get(pair, 0.0) for pair in zip(sources.tolist(), targets.tolist(), strict=True)]
        composed = np.isin(sources, list(teacher.compositions)) != np.isin(targets, list(learner.compositions))
        odds = W.bias + prior + self.from_names(names, composed) + members + outline + votes
        odds += (
            np.where(members < 0, -2, 2) * np.isin(pack(sources, targets), pack(*self._same_iris))
            - W.inverse * learner.inverted[targets]
        )
        odds -= W.tie * (both > 0) * (1.0 * teacher.outranked[sources] + learner.outranked[targets]) * (names < 0.9)
        probability = _one_to_one(sources, targets, np.exp(np.where(refuted, _RULED_OUT, np.minimum(odds, 25))))
        return Pairs(sources, targets, both, first, second, names, members, outline, votes, refuted, probability)

    def from_names(self, similarity: Floats | float, composed: Bits | bool) -> Floats:
        doubt = self.telling * (W.nameless + W.shadow * np.asarray(composed))
        return W.name * np.power(similarity, W.power) - doubt * np.maximum(1 - np.multiply(similarity, W.ramp), 0)

    def similarities(self, sources: Ids, targets: Ids) -> Floats:
        known, ours, theirs = self._similarities, self.teacher.names, self.learner.names
        keys = pack(sources, targets).tolist()
        known.update(
            (key, ours.similarity(key >> 32, theirs, key & 0xFFFFFFFF)) for key in keys if key not in known
        )
        return np.array([known[key] for key in keys], np.float64)

    def _from_members(self, kinds: Ids, both: Floats, first: Floats, second: Floats) -> tuple[Floats, Bits]:
        odds, refuted = np.zeros(len(kinds)), np.zeros(len(kinds), np.bool_)
        # An entity with no shared members may just be unpopulated, which refutes nothing.
        one_empty = (both == 0) & ((first == 0) | (second == 0))
        for kind, noise in enumerate(self.noise):
            own = kinds == kind
            counts = both[own], first[own], second[own]
            odds[own] = noise.evidence(*counts)
            if KINDS[kind] == "data-property" and not self._extents.has_values:
                odds[own] *= W.holders
                continue
            beyond = ~(noise.allows(both[own], first[own]) & noise.allows(both[own], second[own]))
            refuted[own] = beyond & ((first + second > 3)[own] & ~one_empty[own] | (noise.threshold is not None))
        return np.where(one_empty, -W.empty * np.log1p(first + second), odds), refuted

    @cached_property
    def _relations(self) -> list[tuple[csr_array, csr_array, float]]:
        ours, theirs = self.teacher, self.learner
        links = [(ours.parents, theirs.parents), (ours.domains, theirs.domains), (ours.ranges, theirs.ranges)]
        weights = [(W.parent, W.child), (W.end, W.user), (W.end, W.user)]
        return [
            relation
            for (first, second), (forward, backward) in zip(links, weights, strict=True)
            for relation in ((first, second, forward), (csr_array(first.T), csr_array(second.T), backward))
        ]

    def _neighbours(self, matched: csr_array) -> Ids:
        found = [np.zeros(0, np.int64)]
        likely = matched.tocoo()
        rows, columns = likely.coords
        for ours, theirs, _ in self._relations:
            kept = (likely.data > 0.3) & (ours.sum(axis=0)[rows] * theirs.sum(axis=0)[columns] <= _FAN_OUT)
            anchors = csr_array((likely.data[kept], (rows[kept], columns[kept])), shape=matched.shape)
            # An entity that is already sure of its match needs no more candidates.
            sources, targets = (ours @ anchors @ theirs.T).tocoo().coords
            open_ = (matched.max(axis=1).toarray()[sources] < 0.9) if matched.nnz else slice(None)
            found.append(pack(sources[open_], targets[open_]))
        return np.concatenate([*found, pack(rows, columns)])

    def _from_outlines(self, sources: Ids, targets: Ids, matched: csr_array) -> Floats:
        teacher, learner = self.teacher, self.learner
        odds = W.datatype * self._datatypes(sources, targets)
        if not matched.nnz:
            return odds
        for ours, theirs, weight in self._relations:
            degrees = ours.sum(axis=1)[sources] + theirs.sum(axis=1)[targets]
            common = _through(ours, matched, theirs, sources, targets)
            odds += weight * 2 * common / np.maximum(degrees, 1) * np.sqrt(np.clip(common, 1, 4))
        # Properties clash if the counterpart of one's domain is neither above nor below the other's domain.
        for ours, theirs in ((teacher.domains, learner.domains), (teacher.ranges, learner.ranges)):
            placed = np.minimum((ours @ matched.sum(axis=1))[sources], (theirs @ matched.sum(axis=0))[targets])
            near = _through(ours, matched, csr_array(theirs @ learner.lineage), sources, targets)
            odds -= W.clash * np.clip(np.minimum(placed, 1) - near, 0, 1)
        return odds

    def _datatypes(self, sources: Ids, targets: Ids) -> Floats:
        """1 for two data properties with the same kind of value, -1 for different kinds, and 0 if unknown."""
        numbers = {"": 0}
        ours, theirs = (
            np.array(
                [
                    numbers.setdefault(value_space(entry.ranges[0][0]), len(numbers))
                    if entry.kind == "data-property" and entry.ranges and entry.ranges[0]
                    else 0
                    for entry in side.entries
                ],
                np.int64,
            )[ends]
            for side, ends in ((self.teacher, sources), (self.learner, targets))
        )
        return np.where(ours == theirs, 1.0, -1.0) * (ours * theirs > 0)

    def _adapt(self, pairs: Pairs) -> float:
        """Learn from the matches so far how telling names are, and give the log odds that an entity has a match."""
        teacher, learner = self.teacher, self.learner
        own = ~np.isin(pack(pairs.sources, pairs.targets), pack(*self._same_iris))
        shown = pairs.probability * (pairs.both > 0)
        self.telling = float((shown * own) @ (pairs.names > 0.3) / ((shown * own).sum() + W.shrink))
        filled = (teacher.sizes > 0, (learner.sizes > 0) & ~learner.inverted)
        shares = [
            (weights.sum() + 1) / (_between(np.count_nonzero(first), np.count_nonzero(second)) + 2)
            for weights, first, second in (
                (shown, *filled),
                (pairs.probability, teacher.sizes >= 0, ~learner.inverted),
            )
        ]
        return W.prior * float(logit(np.clip(max(shares) if shown.any() else shares[1], W.least, 0.95)))


def _between(first: int, second: int) -> float:
    return min(first, second) ** W.small * max(first, second) ** (1 - W.small)


def _through(ours: csr_array, matched: csr_array, theirs: csr_array, sources: Ids, targets: Ids) -> Floats:
    """For each pair, how many of the source's neighbours match one of the target's."""
    return csr_array(ours @ matched)[sources].multiply(theirs[targets]).sum(axis=1)


def _one_to_one(sources: Ids, targets: Ids, odds: Floats) -> Floats:
    """Each pair's share of the weight of all one-to-one matchings, by belief propagation."""
    free = np.ones(len(odds))
    for _ in range(_MESSAGES):
        claims = odds * free
        wanted = odds / (1 + np.maximum(np.bincount(sources, claims)[sources] - claims, 0))
        free = 1 / (1 + np.maximum(np.bincount(targets, wanted)[targets] - wanted, 0))
    claims = odds * free
    return claims / (1 + np.bincount(sources, claims)[sources])
