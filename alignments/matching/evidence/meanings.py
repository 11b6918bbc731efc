"""What a language model says of a pair: whether the two labels mean the same, in whatever languages."""

import re
from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from ....base.embeddings import Embed, Vectors, nearest
from ....ontologies.index import Floats, Ids
from .. import weights
from ..entity_tables import KINDS, EntityTable
from . import Evidence, Pairs
from .names import ALIKE, Names

_NEAREST = 8
_MOST_LABELS = 3
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_")


class Meanings(Evidence):
    name, weights = "embeddings", weights.EMBEDDINGS

    def __init__(self, names: Names, embed: Embed) -> None:
        super().__init__(teacher := names.teacher, learner := names.learner)
        self._names = names
        self._ours, self._theirs = _vectors(teacher, embed), _vectors(learner, embed)
        sources, targets, self._usual = self._nearest(self._ours, teacher, self._theirs, learner)
        back_targets, back_sources, self._their_usual = self._nearest(self._theirs, learner, self._ours, teacher)
        self._candidates = np.append(sources, back_sources), np.append(targets, back_targets)

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._candidates

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        sources, targets = pairs.sources, pairs.targets
        cosines = np.einsum("ij,ij->i", self._ours[sources], self._theirs[targets]).astype(np.float64)
        # Some labels are close to everything, so what counts is the lead over each one's other neighbours.
        lead = cosines - (self._usual[sources] + self._their_usual[targets]) / 2
        facts = self._names.facts(sources, targets)
        # A model puts "type 1" beside "type 2" and "left arm" beside "right arm", so it has no say on those.
        likeness = self._names.likeness(sources, targets)
        unlike = (1 - likeness**2) * (1 - facts["other number"])
        is_near_miss = self._names.differ(sources, targets) & (np.maximum(facts["words"], facts["letters"]) > ALIKE)
        foreign, native = unlike * facts["foreign"], unlike * (1 - facts["foreign"]) * ~is_near_miss
        return {
            "translation": foreign * np.maximum(2 * cosines - 1, 0) ** 2,
            "translation's lead": foreign * 4 * np.clip(lead, -0.25, 0.25),
            "paraphrase": native * np.maximum(2 * cosines - 1, 0) ** 2,
        }

    @staticmethod
    def _nearest(ours: Vectors, own: EntityTable, theirs: Vectors, other: EntityTable) -> tuple[Ids, Ids, Floats]:
        """Each entity with its nearest of the same kind, and their mean cosine."""
        found, usual = [np.zeros((2, 0), np.int64)], np.zeros(len(own))
        for kind in range(len(KINDS)):
            rows, columns = (np.flatnonzero((side.kinds == kind) & ~side.inverted) for side in (own, other))
            places, cosines = nearest(ours[rows], theirs[columns], _NEAREST)
            # In a tiny ontology, unrelated labels stand in for the missing neighbours.
            usual[rows] = (cosines.sum(axis=1) + 0.4 * (_NEAREST - places.shape[1])) / _NEAREST
            found.append(np.array([np.repeat(rows, places.shape[1]), columns[places].ravel()]))
        first, second = np.hstack(found)
        return first, second, usual


def _vectors(side: EntityTable, embed: Embed) -> Vectors:
    """For each entity, the mean of its first few labels' vectors. Lower case gives the best F1 on MultiFarm."""
    texts = [
        [_HUMP.sub(" ", each.text).lower() for each in own if each.scope == "label"][:_MOST_LABELS] or [""]
        for own in side.names.of
    ]
    vectors = embed([text for own in texts for text in own])
    if texts:
        vectors = np.add.reduceat(vectors, np.cumsum([0, *map(len, texts[:-1])]))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
