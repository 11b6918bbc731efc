"""The probability that two named entities are equivalent, from members, names, outlines and other matchers.

Each kind of evidence adds to a pair's log odds. An entity has at most one counterpart, so rivals share the
probability. Matches then support their neighbours in the outlines, and this repeats.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit, logit

from ...linking.one_to_one import one_to_one
from ...ontologies.index import Bits, Floats, Ids, pack, unpack
from ...ontologies.model.concepts import Named
from ..entities import imported
from . import weights
from .entity_tables import KINDS, EntityTable
from .extents import Extents
from .names import ALIKE
from .noise import Noise
from .outline_evidence import OutlineEvidence
from .sparse import best_in_rows, entries

NOTABLE_OUTLINE = 0.6
_ROUNDS = 5
_PROPAGATION_PASSES = 20
_BY_OVERLAP = 12
"""How many of its most overlapping targets each source is compared with."""
_DECISIVE = 25.0
_NEGLIGIBLE = 0.02
_EQUAL_NAMES = 0.9
_FEW_ERRORS = 3
"""This many counterexamples may be wrong links, so they only count against a pair."""


@dataclass(frozen=True, eq=False)
class ScoredPairs:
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
        totals = dict(zip(map(Named, index.classes), np.diff(index.types.indptr).tolist(), strict=True))
        self._totals = np.array([totals[each] if isinstance(each, Named) else 0 for each in learner.entities])
        """Each of the learner's classes' members, shared or not."""
        self._deprecated = np.array([entity.iri in index.deprecated for entity in learner.entities], np.bool_)
        self._outlines = OutlineEvidence(teacher, learner)
        self._unused_imports = _unused_imports(teacher, learner), _unused_imports(learner, teacher)
        self.noise = self._estimate_noise(threshold)
        self._alike_share = 0.0
        """The share of matches with like names. The higher it is, the more unlike names count against a pair."""

    def score(self) -> ScoredPairs:
        teacher, learner = self.teacher, self.learner
        by_members, by_names = best_in_rows(self._dice, _BY_OVERLAP), teacher.names.candidates(learner.names)
        keys = np.unique(
            np.concatenate([pack(*by_members), pack(*by_names), self._same_iris, _packed(self._votes)])
        )
        nothing = csr_array((len(teacher), len(learner)))
        pairs = self._scored(keys, nothing, weights.NAMED_PAIR)
        for _ in range(_ROUNDS):
            kept = pairs.probability > _NEGLIGIBLE
            matched = csr_array(
                (pairs.probability[kept], (pairs.sources[kept], pairs.targets[kept])), nothing.shape
            )
            pairs = self._scored(np.union1d(keys, self._outlines.proposals(matched)), matched, self._adapt(pairs))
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
    def _same_iris(self) -> Ids:
        numbers = self.learner.numbers
        found = [(number, numbers[each]) for number, each in enumerate(self.teacher.entities) if each in numbers]
        return _packed(found)

    def _scored(self, keys: Ids, matched: csr_array, prior: float) -> ScoredPairs:
        teacher, learner = self.teacher, self.learner
        sources, targets = unpack(keys)
        is_open = ~self._unused_imports[0][sources] & ~self._unused_imports[1][targets]
        mixed_pairs, mixed_odds = self._across_kinds(sources[is_open], targets[is_open], prior)
        is_open &= teacher.kinds[sources] == learner.kinds[targets]
        sources, targets = sources[is_open], targets[is_open]
        both, first, second = self.counts(sources, targets)
        names = self._alike(sources, targets)
        members, refuted = self._from_members(teacher.kinds[sources], both, first, second)
        outline = self._outlines.log_odds(sources, targets, matched)
        votes = np.zeros(len(sources))
        if self._votes:
            votes += [self._votes.get(pair, 0.0) for pair in zip(sources.tolist(), targets.tolist(), strict=True)]
        if self.extents.made_from and self.noise[0].threshold is None:
            # The facts that made links all agree, so what is left without them overstates the errors.
            refuted &= (both == entries(self.overlaps, sources, targets)) | (both < first + second)
        odds = prior + self._from_pair_names(sources, targets, names, both) + members + outline + votes
        odds += self._adjustments(sources, targets, names, both)
        has_members = (both > 0) & (
            self.extents.has_values | (teacher.kinds[sources] != KINDS.index("data-property"))
        )
        # Only members show that a property runs the other way.
        has_grounds = (
            has_members | ((names > ALIKE) | (outline > NOTABLE_OUTLINE) | (votes > 0)) & ~learner.inverted[targets]
        )
        odds = np.where(has_grounds & ~refuted, np.minimum(odds, _DECISIVE), -_DECISIVE)
        rivals = np.append(pack(sources, targets), mixed_pairs)
        probability = expit(one_to_one(rivals, np.append(odds, mixed_odds), _PROPAGATION_PASSES))[: len(odds)]
        return ScoredPairs(sources, targets, both, first, second, names, outline, votes, refuted, probability)

    def _from_pair_names(self, sources: Ids, targets: Ids, names: Floats, both: Floats) -> Floats:
        ours, theirs = self.teacher.compositions, self.learner.compositions
        composed = np.isin(sources, list(ours)) != np.isin(targets, list(theirs))
        odds = self.from_names(names, composed)
        for at in np.flatnonzero(composed & (names <= ALIKE) & (both > 0)).tolist():
            odds[at] += weights.NAMED_PART * self._names_a_part(int(sources[at]), int(targets[at]))
        return odds

    def _adjustments(self, sources: Ids, targets: Ids, names: Floats, both: Floats) -> Floats:
        """The log odds for a shared IRI, and against targets that fit the members but are unlikely to be meant."""
        teacher, learner = self.teacher, self.learner
        # A shared IRI suggests one meaning, but a row for a name that only the teacher populates is of no use.
        is_unfilled = (teacher.sizes[sources] > 0) & (learner.sizes[targets] == 0)
        odds = weights.SAME_IRI * np.where(is_unfilled, -1, 1) * np.isin(pack(sources, targets), self._same_iris)
        odds += weights.INVERSE * learner.inverted[targets] + weights.DEPRECATED * self._deprecated[targets]
        # One member fits every class above it, so it says little of a class that has others.
        odds += weights.OTHER_MEMBERS * (both == 1) * (self._totals[targets] > learner.sizes[targets])
        outranked = 1.0 * teacher.outranked[sources] + learner.outranked[targets]
        return odds + weights.OUTRANKED * outranked * ((both > 0) & (names < _EQUAL_NAMES))

    def _across_kinds(self, sources: Ids, targets: Ids, prior: float) -> tuple[Ids, Floats]:
        """The pairs of an object property and a data property with the same name, and their log odds.

        One author's publisher is an individual, and another's a string. No row can say so, but it makes any other
        counterpart of either less likely.
        """
        ours, theirs, class_ = self.teacher.kinds[sources], self.learner.kinds[targets], KINDS.index("class")
        is_mixed = (ours != theirs) & (ours != class_) & (theirs != class_) & ~self.learner.inverted[targets]
        sources, targets = sources[is_mixed], targets[is_mixed]
        names = self._alike(sources, targets)
        kept = names >= _EQUAL_NAMES
        return pack(sources, targets)[kept], prior + self.from_names(names[kept], False) - weights.DATATYPE

    def _names_a_part(self, source: int, target: int) -> bool:
        """Whether one of the two is in `compositions`, and the other is named like one of its parts."""
        ours, theirs = self.teacher, self.learner
        parts = [(part, target) for part in ours.compositions.get(source, ())]
        parts += [(source, part) for part in theirs.compositions.get(target, ())]
        return any(ours.names.similarity(first, theirs.names, second) > ALIKE for first, second in parts)

    def from_names(self, similarity: Floats | float, composed: Bits | bool) -> Floats:
        doubt = self._alike_share * (weights.UNLIKE_NAMES + weights.COMPOSED * np.asarray(composed))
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

    def _adapt(self, pairs: ScoredPairs) -> float:
        """Learn from the matches so far how telling names are, and give a pair's prior log odds."""
        teacher, learner = self.teacher, self.learner
        own = ~np.isin(pack(pairs.sources, pairs.targets), self._same_iris)
        shown = pairs.probability * (pairs.both > 0)
        self._alike_share = float((shown * own) @ (pairs.names > ALIKE) / ((shown * own).sum() + 2.2))
        filled = (teacher.sizes > 0, (learner.sizes > 0) & ~learner.inverted)
        everything = teacher.sizes >= 0, ~learner.inverted
        share = max(_share(shown, *filled) * shown.any(), _share(pairs.probability, *everything))
        return weights.NAMED_PAIR + weights.PRIOR * float(logit(np.clip(share, 0.1, 0.95)))


def _packed(pairs: Iterable[tuple[int, int]]) -> Ids:
    return pack(*np.array(list(pairs), np.int64).reshape(-1, 2).T)


def _unused_imports(side: EntityTable, other: EntityTable) -> Bits:
    """The entities that a side imports from the other, and gives no members."""
    taken = imported(side.entities, other.entities)
    return np.array([entity.iri in taken for entity in side.entities], np.bool_) & (side.sizes == 0)


def _share(probabilities: Floats, first: Bits, second: Bits) -> float:
    """The share of the marked entities that is matched. The smaller side counts most, as it is the limit."""
    fewer, more = sorted((int(first.sum()), int(second.sum())))
    return float((probabilities.sum() + 1) / (fewer**0.8 * more**0.2 + 2))
