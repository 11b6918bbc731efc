"""Which of the teacher's samples are too small to settle a row. It looks only at members, so it is quick."""

import math

import numpy as np

from ...ontologies.model.iris import TABLE
from ...ontologies.vocabulary import Vocabulary
from .entity_tables import EntityTable
from .extents import Extents
from .inputs import extents_of
from .survey import TeacherSurvey

_BORDER = 0.2
"""About the share of counterexamples at which a name stops being an equivalent."""
_ENOUGH = 30
"""So many members are enough to learn an expression from, and to choose among names that nearly fit."""
_TELLING = 0.05
"""Two names whose members differ by less than this share are left to the other evidence."""


class Doubts:
    def __init__(self, learner: Vocabulary) -> None:
        self._learner = learner
        self._table: EntityTable | None = None

    def __call__(self, survey: TeacherSurvey) -> list[str]:
        """The IRIs of the entities for which more members might change a row."""
        if survey.samples is None:
            return []
        extents = extents_of(survey, self._learner)
        if self._table is None:
            self._table = EntityTable.of_learner(extents, inverses=True)
        return _in_doubt(extents, self._table)


def _in_doubt(extents: Extents, learner: EntityTable) -> list[str]:
    teacher = EntityTable.of_teacher(extents)
    overlaps = teacher.overlaps(learner).tocoo()
    (sources, targets), both = overlaps.coords, overlaps.data
    errors = teacher.sizes[sources] + learner.sizes_up_to(targets, teacher.cuts[sources]) - 2 * both
    shares = errors / (errors + both)
    suitors = np.bincount(targets[shares <= _BORDER], minlength=len(learner))
    found = []
    for source, entity in enumerate(teacher.entities):
        if not extents.is_sampled(entity) or extents.by_holders(entity):
            continue
        own = slice(*np.searchsorted(sources, [source, source + 1]))
        size, best, close = teacher.sizes[source], shares[own].min(initial=1), targets[own][shares[own] <= _BORDER]
        if teacher.entries[source].kind == "data-property" and entity.iri.startswith(TABLE):
            is_open = True  # Every cell is converted, so even a rare exception to a copied column matters.
        elif best == 0:
            is_open = _differ(learner, targets[own][shares[own] == 0].tolist())
        elif teacher.entries[source].kind == "data-property":
            is_open = True  # A formula over values may need many cases, as a table of codes does.
        else:
            is_open = abs(best - _BORDER) < 2 * math.sqrt(_BORDER * (1 - _BORDER) / size)
        if size < _ENOUGH:
            may_be_expressed = best > 0 and both[own].max(initial=0) >= size / 2
            is_open |= may_be_expressed or _differ(learner, close.tolist()) or (suitors[close] > 1).any()
        if is_open:
            found.append(entity.iri)
    return found


def _differ(learner: EntityTable, rivals: list[int]) -> bool:
    """Whether more members would tell some of these apart."""
    members = [learner.members[each] for each in rivals]
    return any(len(np.setxor1d(members[0], each)) > _TELLING * len(each) for each in members[1:])
