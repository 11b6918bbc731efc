"""Which of the teacher's samples are too small to settle a row.

It looks only at members, so it is quick, and the teacher learns nothing of the learner's names from what is asked.
"""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Floats, Ids
from ...ontologies.model.iris import TABLE
from ...ontologies.model.relations import DataProperty
from ...ontologies.vocabulary import Vocabulary
from .entity_tables import KINDS, EntityTable
from .extents import Extents
from .inputs import extents_of
from .noise import HANDFUL, Noise
from .sparse import places
from .survey import TeacherSurvey

_MARGIN = 1.5
"""In standard errors. A share of counterexamples this near to the tolerance could be on either side of it."""
_TELLING = 0.05
"""Two names whose members differ by less than this share are left to the other evidence."""


class Doubts:
    """`threshold` is the share of counterexamples to allow, in place of the noise that the data shows."""

    def __init__(self, learner: Vocabulary, threshold: float | None = None) -> None:
        self._learner, self._threshold = learner, threshold
        self._table: EntityTable | None = None

    def __call__(self, survey: TeacherSurvey) -> list[str]:
        """The IRIs of the entities for which more members might change a row."""
        if survey.samples is None:
            return []
        extents = extents_of(survey, self._learner)
        if self._table is None:
            self._table = EntityTable.of_learner(extents, inverses=True)
        comparison = _Comparison(extents, self._table, self._threshold)
        contested = comparison.contested()
        return [
            entity.iri
            for source, entity in enumerate(comparison.teacher.entities)
            if extents.is_sampled(entity) and not extents.by_holders(entity)
            if source in contested or comparison.is_open(source)
        ]


@dataclass(frozen=True, eq=False)
class _Overlapping:
    """The learner's names that have some of the members of one of the teacher's, the best fit first."""

    targets: Ids
    counts: Floats
    """Three rows: the members of both, of the source only, and of the target only, all up to the source's cut."""

    @property
    def errors(self) -> Floats:
        return self.counts[1] + self.counts[2]


class _Comparison:
    """The teacher's samples so far, beside the members of the learner's names."""

    def __init__(self, extents: Extents, learner: EntityTable, threshold: float | None) -> None:
        self.teacher = teacher = EntityTable.of_teacher(extents)
        self._extents, self._learner = extents, learner
        overlaps = teacher.overlaps(learner)
        (sources, targets), both = places(overlaps), np.asarray(overlaps.data, np.float64)
        claimed = learner.sizes_up_to(targets, teacher.cuts[sources])
        counts = np.array([both, teacher.sizes[sources] - both, claimed - both])
        order = np.lexsort((-both / counts.sum(axis=0), sources))
        groups = np.split(order, np.searchsorted(sources[order], np.arange(1, len(teacher))))
        self._names = [_Overlapping(targets[group], counts[:, group]) for group in groups]
        bests = np.array([group[0] for group in groups if len(group)], np.int64)
        bests = bests[2 * both[bests] >= counts[1:, bests].sum(axis=0)]
        self._tolerances = [
            Noise.estimate(counts[:, bests[teacher.kinds[sources[bests]] == kind]], threshold, 0).tolerance
            for kind in range(len(KINDS))
        ]

    def contested(self) -> set[int]:
        """The sources that fit best the same name as another does, where none of them fits it exactly."""
        suitors: dict[int, list[int]] = defaultdict(list)
        for source, names in enumerate(self._names):
            if len(names.targets) and self._excess(source, *names.counts[:, 0]) <= 0:
                suitors[int(names.targets[0])].append(source)
        contests = [sources for sources in suitors.values() if len(sources) > 1]
        return {each for sources in contests if all(self._names[s].errors[0] for s in sources) for each in sources}

    def is_open(self, source: int) -> bool:
        entity, names = self.teacher.entities[source], self._names[source]
        if isinstance(entity, DataProperty) and (entity.iri.startswith(TABLE) or names.errors.all()):
            # Every cell of a table is converted, so even a rare exception to a copied column matters. And a formula
            # over values may need many cases, as a table of codes does.
            return True
        if not len(names.targets):
            return False
        excess = self._excess(source, *names.counts[:, 0])
        if excess > _MARGIN:
            return self._is_union_open(source)
        return excess >= -_MARGIN or self._differ(names.targets[names.errors <= 2 * names.errors[0]])

    def _is_union_open(self, source: int) -> bool:
        """Whether a union of names may be an equivalent, and is borderline or has a part with little support."""
        entity, members, names = self.teacher.entities[source], self.teacher.members[source], self._names[source]
        inside = names.targets[names.counts[0] > names.counts[2]].tolist()
        parts = [self._extents.up_to_cut(entity, self._learner.members[target]) for target in inside]
        union, least_gain = members[:0], math.inf
        while parts:
            parts = [np.setdiff1d(part, union, assume_unique=True) for part in parts]
            gains = [2 * int(np.isin(part, members).sum()) - len(part) for part in parts]
            if max(gains) <= 0:
                break
            union, least_gain = np.union1d(union, parts[int(np.argmax(gains))]), min(least_gain, max(gains))
        both = len(np.intersect1d(union, members, assume_unique=True))
        excess = self._excess(source, both, len(members) - both, len(union) - both)
        return excess <= _MARGIN and (excess >= -_MARGIN or least_gain <= HANDFUL)

    def _excess(self, source: int, both: float, missed: float, extra: float) -> float:
        """By how many standard errors the worse side's counterexamples pass the tolerance."""
        tolerance, errors = self._tolerances[self.teacher.kinds[source]], max(missed, extra)
        size = both + errors
        return (errors - tolerance * size) / max(math.sqrt(tolerance * (1 - tolerance) * size), 1e-9)

    def _differ(self, rivals: Ids) -> bool:
        """Whether more members would tell some of these apart."""
        members = [self._learner.members[each] for each in rivals.tolist()]
        return any(len(np.setxor1d(members[0], each)) > _TELLING * len(each) for each in members[1:])
