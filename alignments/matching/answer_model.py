"""What a decision on one row says about the others, and which row is most worth asking about."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from ...ontologies.index import Floats
from ...ontologies.model.relations import Entity, Restricted
from ..correspondences import Comparison
from ..outline import Outline
from .candidates import LIKELY, CandidateRow, RowKey
from .decisions import Decision

_SHIFT_SPREAD, _SCALE_SPREAD = 0.5, 0.3
"""How far answers are expected to move all log odds together, and the weight of one part of the evidence."""
_RIVAL = -4.0
"""Added to the log odds of a pair that shares one end with an accepted one."""
_NEIGHBOUR = 1.0
"""Times how far an answer was from the row's confidence, for the pairs of its parents, children and ends."""
_MOST_FREED = 0.8
"""At most this much probability passes from rejected pairs to their rivals."""
_BOUND = 0.1
"""What a narrower or broader row is worth, where an equivalence is worth 1."""
_EXTREME = 1e-4
_NEWTON_STEPS = 8

_End = tuple[int, str]
"""A side, and one of its IRIs."""


class AnswerModel:
    """It covers the equivalences between two names whose evidence is known part by part.

    `outlines` gives the teacher's and the learner's, and is called only once there is a decision.
    """

    def __init__(self, candidates: Sequence[CandidateRow], outlines: Callable[[], tuple[Outline, Outline]]) -> None:
        self._candidates, self._outlines = candidates, outlines
        self._pairs = [each for each in candidates if each.odds and len(_ends(each.key)) == 2]
        self._places = {each.key: place for place, each in enumerate(self._pairs)}
        self._at_end: dict[_End, list[int]] = defaultdict(list)
        for place, pair in enumerate(self._pairs):
            for end in _ends(pair.key):
                self._at_end[end].append(place)
        self._start = np.clip([each.confidence for each in self._pairs], _EXTREME, 1 - _EXTREME)
        proposed = (
            [self._pairs[at].key for at in places if not self._pairs[at].rejected]
            for places in self._at_end.values()
        )
        self.joint = {key for keys in proposed if len(keys) > 1 for key in keys}
        """The pairs that were proposed although they share an end, as where one term has two synonyms' meanings."""

    def reweighed(self, standing: Mapping[RowKey, Decision]) -> list[CandidateRow]:
        """The candidates with new confidences, and chosen again. Decided ones are left as they were proposed."""
        truths = {key: each.verdict == "accepted" for key, each in standing.items() if each.verdict != "withdrawn"}
        if not truths or not self._pairs:
            return list(self._candidates)
        # A person who picks rows may pick only wrong ones, so only answers to questions are a fair sample.
        asked = {
            self._places[key]: truth for key, truth in truths.items() if key in self._places and standing[key].by
        }
        shifts = self._refitted(asked) + self._passed_on(truths)
        rows = [
            pair.with_odds("answers", shift) if shift and pair.key not in truths else pair
            for pair, shift in zip(self._pairs, shifts.round(2).tolist(), strict=True)
        ]
        chosen = {row.key: row for row in self._chosen_again(rows, truths)}
        return [chosen.get(each.key, each) for each in self._candidates]

    def _refitted(self, truths: Mapping[int, bool]) -> Floats:
        """A logistic regression from the present log odds, held near them by a normal prior."""
        if not truths:
            return np.zeros(len(self._pairs))
        places, answers = list(truths), np.array(list(truths.values()))
        features, offsets = self._features[places], logit(self._start[places])
        weights = np.zeros(features.shape[1])
        for _ in range(_NEWTON_STEPS):
            expected = expit(offsets + features @ weights)
            curvature = (features.T * (expected * (1 - expected))) @ features + np.eye(len(weights))
            step = np.linalg.solve(curvature, features.T @ (answers - expected) - weights)
            weights += step / max(1, np.abs(step).max())
        return self._features @ weights

    @cached_property
    def _features(self) -> Floats:
        """Scaled so that each weight's prior is a standard normal, and centred on the pairs that are in doubt."""
        odds = [dict(each.odds) for each in self._pairs]
        names = sorted({name for each in odds for name in each})
        parts = np.array([[each.get(name, 0.0) for name in names] for each in odds])
        parts -= np.average(parts, axis=0, weights=self._start * (1 - self._start))
        return np.column_stack([np.full(len(odds), _SHIFT_SPREAD), _SCALE_SPREAD * parts])

    def _passed_on(self, truths: Mapping[RowKey, bool]) -> Floats:
        """What each pair gains or loses as a rival or a neighbour of decided ones."""
        shifts, freed, beaten = np.zeros((3, len(self._pairs)))
        for key, truth in truths.items():
            before = self._start[self._places[key]] if key in self._places else 0.0
            rivals = {at for end in _ends(key) for at in self._at_end.get(end, ())}
            rivals = [at for at in rivals if not {key, self._pairs[at].key} <= self.joint]
            if truth:
                beaten[rivals] = 1
            else:
                freed[rivals] += before
            shifts[list(self._neighbours(key))] += _NEIGHBOUR * (truth - before)
        # Rivals exclude each other, so the rest share out the probability of one that is ruled out.
        left = np.maximum(1 - self._start - freed, (1 - _MOST_FREED) * (1 - self._start))
        return shifts + np.where(beaten, _RIVAL, np.log((1 - self._start) / left))

    def _neighbours(self, key: RowKey) -> set[int]:
        if len(ends := _ends(key)) < 2:
            return set()
        first, second = (self._links.get(end, {}) for end in ends)
        return {
            at
            for link in first.keys() & second.keys()
            for end in first[link]
            for at in self._at_end.get(end, ())
            if _ends(self._pairs[at].key)[1] in second[link]
        }

    @cached_property
    def _links(self) -> dict[_End, dict[tuple[str, bool], set[_End]]]:
        """For each entity, its neighbours by the kind of link and its direction."""
        links: dict[_End, dict[tuple[str, bool], set[_End]]] = defaultdict(lambda: defaultdict(set))
        for side, outline in enumerate(self._outlines()):
            for entry in outline:
                named = {
                    "parent": entry.parents + entry.broader,
                    "domain": sum(entry.domains, entry.usual_domains),
                    "range": sum(entry.ranges, entry.usual_ranges),
                }
                for link, iris in named.items():
                    for iri in iris:
                        links[side, entry.iri][link, True].add((side, iri))
                        links[side, iri][link, False].add((side, entry.iri))
        return links

    def _chosen_again(self, rows: Sequence[CandidateRow], truths: Mapping[RowKey, bool]) -> Iterator[CandidateRow]:
        """The likeliest first, one for each entity. A pair comes in only if it has gained."""
        others = (each.key for each in self._candidates if not each.rejected and each.key not in self._places)
        held = [key for key in others if key not in truths] + [key for key, truth in truths.items() if truth]
        taken = {end for key in held for end in _ends(key)}
        for before, row in sorted(zip(self._pairs, rows, strict=True), key=lambda both: -both[1].confidence):
            if row.key in truths:
                continue
            is_free = taken.isdisjoint(_ends(row.key)) or row.key in self.joint
            if row.rejected and is_free and row.confidence >= LIKELY and row.confidence > before.confidence:
                row = replace(row, rejected=False, reason="the decisions on other rows speak for it")
            elif not row.rejected and not is_free:
                row = row.refused("a rival is likelier, after the decisions so far")
            elif not row.rejected and row.confidence < min(LIKELY, before.confidence):
                row = row.refused("the decisions on other rows speak against it")
            if not row.rejected:
                taken.update(_ends(row.key))
            yield row


def expected_changes(rows: Sequence[CandidateRow]) -> dict[RowKey, float]:
    """How much a right answer about each row is expected to improve the alignment.

    A wrong row costs LIKELY and a missing one costs the rest, which is why rows are accepted from there.
    """
    settled = {row.source for row in rows if row.decision and not row.rejected and _ends(row.key)}

    def change(row: CandidateRow) -> float:
        if row.decision or (row.rejected and (row.source == row.target or row.source in settled)):
            return 0.0
        if row.comparison is Comparison.EQUIVALENT:
            return row.confidence * (1 - LIKELY) if row.rejected else (1 - row.confidence) * LIKELY
        return 0.0 if row.rejected else _BOUND * (1 - row.confidence) * LIKELY

    return {row.key: change(row) for row in rows}


def _ends(key: RowKey) -> tuple[_End, ...]:
    """The entities that an equivalence takes up. An expression takes none of the learner's."""
    source, comparison, target = key
    if comparison is not Comparison.EQUIVALENT:
        return ()
    name = target.relation if isinstance(target, Restricted) else target
    return ((0, source.iri), (1, name.iri)) if isinstance(name, Entity) else ((0, source.iri),)
