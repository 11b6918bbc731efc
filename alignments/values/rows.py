"""Where the matcher's rows give way to those that values give, and which of its expressions pay for themselves."""

import math
from collections.abc import Callable
from functools import cached_property

from ...ontologies.model.concepts import Concept, DataSome, Named, conjunction, conjuncts, disjuncts
from ...ontologies.model.formulas import inputs
from ...ontologies.model.literals import Datatype
from ...ontologies.model.relations import DataProperty, Entity, Relation
from ..correspondences import Comparison
from ..matching.candidates import CandidateRow
from ..matching.expressions import FindExpressions
from ..matching.extents import Extents
from .told import TeacherColumn, column_of, teacher_columns

_LEAST_CASES = 5
_PART_BITS = 10
"""What a condition costs: the choice of a column, and of a value or a threshold in it."""
_SURE_BITS = 7
"""Beyond the best that chance gives, which leaves about one false row in a hundred alignments."""
_CATEGORY_ERRORS, _THRESHOLD_ERRORS = 0.15, 0.03
"""The share of wrong cells that a category's row may give. A threshold can move to where it gives hardly any."""


class ValueRows:
    """A table's columns are matched on values alone. In a graph, values get what names and members leave over."""

    def __init__(self, extents: Extents, search: FindExpressions, threshold: float | None) -> None:
        self._search = search
        self._extents, self._threshold, survey = extents, threshold, extents.survey
        columns = teacher_columns(survey.outline, survey.values, extents.learner)
        self._columns = {column.iri: column for column in columns if column.iri in survey.values}

    def candidates(
        self, source: Entity, proposed: Callable[[FindExpressions], list[CandidateRow]]
    ) -> list[CandidateRow]:
        """`proposed` gives the matcher's own, and is not called where values settle the matter."""
        if isinstance(source, Named) and (iri := column_of(source.iri)):
            if any(not row.rejected for row in self._of_tables.get(iri, ())):
                return self._categories.get(source.iri, [])
            return [self._vetted(row, is_category=True) for row in proposed(self._search)]
        column = self._columns.get(source.iri) if isinstance(source, DataProperty) else None
        if column is None:
            return [self._vetted(row, is_category=False) for row in proposed(self._search)]
        if column.table:
            own = self._of_tables.get(column.iri, [])
            if any(not row.rejected for row in own):
                return own
            # Between tables, the search for a formula has tried all that the search for a path would.
            search: FindExpressions = (lambda *_: ()) if self._extents.learner.index.tabular else self._search
            others = [row for row in proposed(search) if row.key not in {each.key for each in own}]
            return own + [self._unconfirmed(row) for row in others]
        found = proposed(self._search)
        is_settled = any(
            not row.rejected and row.comparison is Comparison.EQUIVALENT and "values" in row.evidence
            for row in found
        )
        if (
            is_settled
            or column.iri in self._extents.made_from
            or len(self._extents.survey.values[column.iri].texts) < _LEAST_CASES
        ):
            return found
        if not (own := [row for row in self._learned([column])[column.iri] if not row.rejected]):
            return found
        others = [row for row in found if row.target != own[0].target]
        return own + [row if row.rejected else row.refused("another row explains the values") for row in others]

    def _learned(self, columns: list[TeacherColumn]) -> dict[str, list[CandidateRow]]:
        from .columns import ColumnRows  # It imports Arrow, which is slow.

        told = [(column, self._extents.survey.values[column.iri]) for column in columns]
        return ColumnRows(told, self._extents.learner, self._threshold).rows

    @cached_property
    def _of_tables(self) -> dict[str, list[CandidateRow]]:
        told = self._extents.survey.values
        columns = [column for column in self._columns.values() if column.table and len(told[column.iri].texts)]
        return self._learned(columns) if columns else {}

    @cached_property
    def _categories(self) -> dict[str, list[CandidateRow]]:
        """Of two columns with one source only one gets rows, or they would imply a hierarchy of categories."""
        from .columns import category_concepts

        found, used = {}, set[Relation]()
        accepted = (row for rows in self._of_tables.values() for row in rows if not row.rejected)
        for row in sorted(accepted, key=lambda row: not isinstance(row.target, DataProperty)):
            classes = {value: iri for iri, value in self._columns[row.source.iri].categories.items()}
            if not classes or not isinstance(row.target, Relation) or used.intersection(inputs(row.target)):
                continue
            used.update(inputs(row.target))
            for value, concept in category_concepts(row.target, self._extents.learner):
                if (
                    value in classes
                    and (overlap := self._extents.overlap(Named(classes[value]), concept)).precision
                ):
                    is_whole = (overlap.recall or 0) >= 0.75 or len(overlap.teacher_only) <= 1
                    comparison = Comparison.EQUIVALENT if is_whole else Comparison.BROADER
                    confidence = min(row.confidence, overlap.precision + 0.1)
                    key = Named(classes[value]), comparison, concept
                    found[classes[value]] = [CandidateRow(*key, confidence, ("individuals", "values"))]
        return found

    @cached_property
    def _category_bits(self) -> float:
        """Every category is tried against every condition, so the best of all those pairs fits well by chance."""
        learner = self._extents.learner
        conditions = len(learner.entities("class")) + len(learner.entities("data property"))
        categories = sum(column_of(each.iri) is not None for each in self._extents.survey.outline)
        return _SURE_BITS + math.log2(max(conditions * categories, 1))

    def _unconfirmed(self, row: CandidateRow) -> CandidateRow:
        """A column that only its heading speaks for stands while too few values can be compared, or all agree."""
        both, _, against = self._extents.overlap(row.source, row.target).counts
        is_refuted = (
            against > both / 10 or (row.comparison is not Comparison.EQUIVALENT) or "names" not in row.evidence
        )
        return row.refused("the values do not bear it out") if is_refuted and not row.rejected else row

    def _vetted(self, row: CandidateRow, *, is_category: bool) -> CandidateRow:
        """Each threshold, and for a category each condition, must save more bits than it costs."""
        if row.rejected or not isinstance(row.target, Concept) or "matchers" in row.evidence:
            return row

        def counted(concept: Concept) -> tuple[int, float]:
            overlap = self._extents.overlap(row.source, concept)
            return len(overlap.both), overlap.precision or 0

        for part in disjuncts(row.target):
            for condition in conjuncts(part):
                is_threshold = (
                    isinstance(condition, DataSome)
                    and isinstance(condition.range, Datatype)
                    and condition.range.facets
                )
                if is_category or (is_threshold and condition != part):
                    hits, precision = counted(part)
                    _, without = counted(conjunction(each for each in conjuncts(part) if each != condition))
                    cost = self._category_bits if is_category else _PART_BITS
                    cost /= 1 + ("names" in row.evidence and condition == row.target)
                    if not hits or hits * math.log2(precision / without) < cost:
                        return row.refused(f"on {hits:,} cases, one of its conditions may fit by chance")
                    allowed = min(_THRESHOLD_ERRORS if is_threshold else _CATEGORY_ERRORS, (1 - without) / 4)
                    if is_category and row.comparison is not Comparison.NARROWER and 1 - precision > allowed:
                        return row.refused(f"only {precision:.0%} of the rows that one part covers have this value")
        return row
