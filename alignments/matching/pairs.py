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
from ...ontologies.model.concepts import Named
from ...ontologies.model.literals import value_space
from ..entities import copies
from . import weights
from .entity_tables import KINDS, EntityTable
from .extents import Extents
from .names import ALIKE
from .noise import Noise
from .sparse import Floats, best_in_rows, entries

NOTABLE_OUTLINE = 0.6
_ROUNDS = 5
_MESSAGES = 20
_BY_OVERLAP = 12
_FAN_OUT = 400
"""Two matched entities propose every pair of their neighbours, up to this many."""
_DECISIVE = 25.0
_NEGLIGIBLE = 0.02
_EQUAL_NAMES = 0.9
_FEW_ERRORS = 3
"""This many counterexamples may be wrong links, so they only count against a pair."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Parallel arrays, sorted by source."""

    sources: Ids
    targets: Ids
    both: Floats
    teacher_only: Floats
    learner_only: Floats
    names: Floats
    outline: Floats
    votes: Floats
    refuted: Bits
    probability: Floats


class PairScorer:
    """`votes` holds other matchers' log odds for pairs of numbers."""

    def __init__(
        self,
        extents: Extents,
        teacher: EntityTable,
        learner: EntityTable,
        threshold: float | None,
        votes: Mapping[tuple[int, int], float],
    ) -> None:
        self.extents, self.teacher, self.learner, self._votes = extents, teacher, learner, votes
        self.overlaps = teacher.overlaps(learner)
        self._dice = self.overlaps.copy()
        rows, columns = self.overlaps.tocoo().coords
        self._dice.data = 2 * self.overlaps.data / (teacher.sizes[rows] + learner.sizes[columns])
        self._similarities: dict[int, float] = {}
        self._counts: dict[int, tuple[int, int, int]] = {}
        index = extents.learner.index
        totals: dict[object, int] = dict(
            zip(map(Named, index.classes), np.diff(index.types.indptr).tolist(), strict=True)
        )
        self._totals = np.array([totals.get(entity, 0) for entity in learner.entities], np.float64)
        self._deprecated = np.array([entity.iri in index.deprecated for entity in learner.entities], np.bool_)
        self._idle = _idle(teacher, learner), _idle(learner, teacher)
        self.noise = self._estimate_noise(threshold)
        self._telling = 0.0
        """The share of matches whose names are alike. It says how much a lack of likeness counts."""

    def score(self) -> Pairs:
        teacher, learner = self.teacher, self.learner
        seeds = [best_in_rows(self._dice, _BY_OVERLAP), teacher.names.candidates(learner.names), self._same_iris]
        keys = np.unique(
            np.concatenate([pack(*each) for each in seeds] + [pack(*each)[None] for each in self._votes])
        )
        nothing = csr_array((len(teacher), len(learner)))
        pairs = self._scored(keys, nothing, weights.NAMED_PAIR)
        for _ in range(_ROUNDS):
            kept = pairs.probability > _NEGLIGIBLE
            matched = csr_array(
                (pairs.probability[kept], (pairs.sources[kept], pairs.targets[kept])), nothing.shape
            )
            pairs = self._scored(np.union1d(keys, self._neighbours(matched)), matched, self._adapt(pairs))
        return pairs

    def _estimate_noise(self, threshold: float | None) -> list[Noise]:
        best = np.intersect1d(
            pack(*best_in_rows(self._dice, 1)), pack(*best_in_rows(csr_array(self._dice.T), 1)[::-1])
        )
        sources, targets = unpack(best[entries(self._dice, *unpack(best)) >= 0.5])
        counts, kinds = self.counts(sources, targets), self.teacher.kinds[sources]
        twins = np.concatenate(
            [side.has_twin[(side.sizes > 0) & ~side.inverted] for side in (self.teacher, self.learner)]
        )
        coincidence = float(twins.sum() / (len(twins) + 1))
        return [Noise.estimate(counts[:, kinds == kind], threshold, coincidence) for kind in range(len(KINDS))]

    def counts(self, sources: Ids, targets: Ids) -> Floats:
        """Three rows: the members of both, of the source only, and of the target only."""
        teacher, learner, extents = self.teacher, self.learner, self.extents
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

    def _scored(self, keys: Ids, matched: csr_array, prior: float) -> Pairs:
        teacher, learner = self.teacher, self.learner
        sources, targets = unpack(keys)
        is_open = ~self._idle[0][sources] & ~self._idle[1][targets]
        *unwritable, their_odds = self._across_kinds(sources[is_open], targets[is_open], prior)
        is_open &= teacher.kinds[sources] == learner.kinds[targets]
        sources, targets = sources[is_open], targets[is_open]
        both, first, second = self.counts(sources, targets)
        names = self._alike(sources, targets)
        members, refuted = self._from_members(teacher.kinds[sources], both, first, second)
        outline = self._from_outlines(sources, targets, matched)
        votes = np.zeros(len(sources))
        if self._votes:
            votes += [self._votes.get(pair, 0.0) for pair in zip(sources.tolist(), targets.tolist(), strict=True)]
        if self.extents.made_from and self.noise[0].threshold is None:
            # The facts that made links all agree, so what is left without them overstates the errors.
            refuted &= (both == entries(self.overlaps, sources, targets)) | (both < first + second)
        composed = np.isin(sources, list(teacher.compositions)) != np.isin(targets, list(learner.compositions))
        odds = prior + self.from_names(names, composed) + members + outline + votes
        for at in np.flatnonzero(composed & (names <= ALIKE) & (both > 0)).tolist():
            odds[at] += weights.NAMED_PART * self._names_a_part(int(sources[at]), int(targets[at]))
        # A shared IRI is a sign of one meaning, but a name that only the teacher fills translates nothing.
        is_unfilled = (teacher.sizes[sources] > 0) & (learner.sizes[targets] == 0)
        odds += (
            weights.SAME_IRI
            * np.where(is_unfilled, -1, 1)
            * np.isin(pack(sources, targets), pack(*self._same_iris))
        )
        odds += weights.INVERSE * learner.inverted[targets] + weights.DEPRECATED * self._deprecated[targets]
        # One member fits every class above it, so it says little of a class that has others.
        odds += weights.OTHER_MEMBERS * (both == 1) * (self._totals[targets] > learner.sizes[targets])
        outranked = 1.0 * teacher.outranked[sources] + learner.outranked[targets]
        odds += weights.OUTRANKED * outranked * ((both > 0) & (names < _EQUAL_NAMES))
        has_members = (both > 0) & (
            self.extents.has_values | (teacher.kinds[sources] != KINDS.index("data-property"))
        )
        # Only members show that a property runs the other way.
        has_grounds = (
            has_members | ((names > ALIKE) | (outline > NOTABLE_OUTLINE) | (votes > 0)) & ~learner.inverted[targets]
        )
        odds = np.where(has_grounds & ~refuted, np.minimum(odds, _DECISIVE), -_DECISIVE)
        rivals = np.hstack([(sources, targets), unwritable])
        probability = _one_to_one(rivals[0], rivals[1], np.exp(np.append(odds, their_odds)))[: len(odds)]
        return Pairs(sources, targets, both, first, second, names, outline, votes, refuted, probability)

    def _across_kinds(self, sources: Ids, targets: Ids, prior: float) -> tuple[Ids, Ids, Floats]:
        """The pairs of an object property and a data property with the same name, and their log odds.

        One author's publisher is an individual, and another's a string. No row can say so, but it makes any other
        counterpart of either less likely.
        """
        ours, theirs, class_ = self.teacher.kinds[sources], self.learner.kinds[targets], KINDS.index("class")
        is_mixed = (ours != theirs) & (ours != class_) & (theirs != class_) & ~self.learner.inverted[targets]
        sources, targets = sources[is_mixed], targets[is_mixed]
        names = self._alike(sources, targets)
        kept = names >= _EQUAL_NAMES
        return sources[kept], targets[kept], prior + self.from_names(names[kept], False) - weights.DATATYPE

    def _names_a_part(self, source: int, target: int) -> bool:
        """Whether one of the two only repeats other properties, and the other is named like one of those."""
        ours, theirs = self.teacher, self.learner
        parts = [(part, target) for part in ours.compositions.get(source, ())]
        parts += [(source, part) for part in theirs.compositions.get(target, ())]
        return any(ours.names.similarity(first, theirs.names, second) > ALIKE for first, second in parts)

    def from_names(self, similarity: Floats | float, composed: Bits | bool) -> Floats:
        doubt = self._telling * (weights.UNLIKE_NAMES + weights.COMPOSED * np.asarray(composed))
        return weights.EQUAL_NAMES * np.power(similarity, 3) + doubt * np.maximum(
            1 - np.multiply(similarity, 1.5), 0
        )

    def _alike(self, sources: Ids, targets: Ids) -> Floats:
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
            odds[own] = noise.agreement(both[own]) + noise.disagreement(both[own], first[own] + second[own])
            if KINDS[kind] == "data-property" and not self.extents.has_values:
                odds[own] *= weights.HOLDERS
                continue
            beyond = ~(noise.allows(both[own], first[own]) & noise.allows(both[own], second[own]))
            refuted[own] = beyond & (
                (first + second > _FEW_ERRORS)[own] & ~one_empty[own] | (noise.threshold is not None)
            )
        return np.where(one_empty, weights.UNPOPULATED * np.log1p(first + second), odds), refuted

    @cached_property
    def _relations(self) -> list[tuple[csr_array, csr_array, float]]:
        ours, theirs = self.teacher, self.learner
        links = [(ours.parents, theirs.parents), (ours.domains, theirs.domains), (ours.ranges, theirs.ranges)]
        each_way = [
            (weights.HIERARCHY, weights.HIERARCHY),
            (weights.ENDS, weights.USES),
            (weights.ENDS, weights.USES),
        ]
        return [
            relation
            for (first, second), (forward, backward) in zip(links, each_way, strict=True)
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
        odds = weights.DATATYPE * self._datatypes(sources, targets)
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
            odds += weights.CLASHING_ENDS * np.clip(np.minimum(placed, 1) - near, 0, 1)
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
        """Learn from the matches so far how telling names are, and give a pair's prior log odds."""
        teacher, learner = self.teacher, self.learner
        own = ~np.isin(pack(pairs.sources, pairs.targets), pack(*self._same_iris))
        shown = pairs.probability * (pairs.both > 0)
        self._telling = float((shown * own) @ (pairs.names > ALIKE) / ((shown * own).sum() + 2.2))
        filled = (teacher.sizes > 0, (learner.sizes > 0) & ~learner.inverted)
        everything = teacher.sizes >= 0, ~learner.inverted
        share = max(_share(shown, *filled) * shown.any(), _share(pairs.probability, *everything))
        return weights.NAMED_PAIR + weights.PRIOR * float(logit(np.clip(share, 0.1, 0.95)))


def _idle(side: EntityTable, other: EntityTable) -> Bits:
    """The entities that a side only takes from the other, and gives no members of its own."""
    taken = copies(side.entities, other.entities)
    return np.array([entity.iri in taken for entity in side.entities], np.bool_) & (side.sizes == 0)


def _share(probabilities: Floats, first: Bits, second: Bits) -> float:
    """Of these entities, how many are matched. The smaller side counts most, since it limits the matches."""
    fewer, more = sorted((int(first.sum()), int(second.sum())))
    return float((probabilities.sum() + 1) / (fewer**0.8 * more**0.2 + 2))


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
