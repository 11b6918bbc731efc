"""The members of both sides' classes and properties, among the shared individuals."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Bits, Ids, pack, unpack
from ...ontologies.index.extensions import members, pairs, value_pairs
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import Entity, Expression, Relation, relates_values
from ...ontologies.vocabulary import Vocabulary
from ..entities import signature
from .survey import TeacherSurvey

NONE = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True, eq=False)
class Overlap:
    both: Ids
    teacher_only: Ids
    learner_only: Ids

    @property
    def precision(self) -> float | None:
        claimed = len(self.both) + len(self.learner_only)
        return len(self.both) / claimed if claimed else None

    @property
    def recall(self) -> float | None:
        wanted = len(self.both) + len(self.teacher_only)
        return len(self.both) / wanted if wanted else None

    @property
    def errors(self) -> int:
        return len(self.teacher_only) + len(self.learner_only)

    @property
    def counts(self) -> tuple[int, int, int]:
        return len(self.both), len(self.teacher_only), len(self.learner_only)


NO_OVERLAP = Overlap(NONE, NONE, NONE)


class Extents:
    """`made_from` holds, for a property of either side, the individuals that were linked by its facts."""

    def __init__(
        self,
        survey: TeacherSurvey,
        learner: Vocabulary,
        value_code: Callable[[Literal], int],
        made_from: Mapping[str, Ids] = {},
    ) -> None:
        self.survey, self.learner, self.made_from = survey, learner, made_from
        self._code = value_code
        self._is_shared = np.zeros(learner.index.size, np.bool_)
        self._is_shared[survey.shared] = True
        self.has_values = any(e.kind == "data-property" and e.iri in survey.members for e in survey.outline)
        """Whether the teacher sent values. If not, a data property's members are the holders of a value."""

    def of_source(self, source: Entity) -> Ids:
        told = self.survey.holders if self.by_holders(source) else self.survey.members
        return told.get(source.iri, NONE)

    def by_holders(self, expression: Expression) -> bool:
        return isinstance(expression, Relation) and relates_values(expression) and not self.has_values

    def of_target(self, target: Expression) -> Ids:
        index = self.learner.index
        if isinstance(target, Named) and (row := index.class_rows.get(target.iri)) is not None:
            items = index.types.indices[index.types.indptr[row] : index.types.indptr[row + 1]].astype(np.int64)
        elif not isinstance(target, Relation):
            items = members(index, target)
        elif not relates_values(target):
            items = pairs(index, target)
            return items[np.logical_and(*(self._is_shared[end] for end in unpack(items)))]
        elif self.has_values:
            facts = [(holder, value) for holder, value in value_pairs(index, target) if self._is_shared[holder]]
            return np.unique(pack([holder for holder, _ in facts], [self._code(value) for _, value in facts]))
        else:
            items = np.unique(np.array([holder for holder, _ in value_pairs(index, target)], np.int64))
        return items[self._is_shared[items]]

    def overlap(self, source: Entity, target: Expression, theirs: Ids | None = None) -> Overlap:
        """`theirs` is the target's members, if the caller already has them."""
        if source.iri in self.survey.withheld:
            return NO_OVERLAP
        iris = [source.iri, *(name.iri for name in signature(target))] if self.made_from else []
        ours, theirs = (
            self.independent(source, items, iris)
            for items in (self.of_source(source), self.of_target(target) if theirs is None else theirs)
        )
        is_common = _among(ours, theirs)
        return Overlap(ours[is_common], ours[~is_common], theirs[~_among(theirs, ours)])

    def independent(self, source: Entity, items: Ids, iris: list[str]) -> Ids:
        """Without the facts about individuals that these properties linked, which agree by construction."""
        linked = [self.made_from[iri] for iri in iris if iri in self.made_from]
        if not linked or isinstance(source, Named):
            return items
        ends = (items,) if self.by_holders(source) else unpack(items)[: 2 if isinstance(source, Role) else 1]
        return items[~np.any([np.isin(end, np.concatenate(linked)) for end in ends], axis=0)]


def _among(items: Ids, sorted_items: Ids) -> Bits:
    return np.searchsorted(sorted_items, items, "right") > np.searchsorted(sorted_items, items)
