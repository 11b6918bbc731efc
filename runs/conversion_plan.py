"""Which of an alignment's rows fill each of the teacher's columns. The table and its SQL follow the one plan."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ..alignments.entities import signature
from ..alignments.values.told import TeacherColumn
from ..base.errors import InputError
from ..base.options import option
from ..base.wording import excerpt
from ..ontologies.model.concepts import Concept
from ..ontologies.model.literals import DATE, DECIMAL, DOUBLE, FLOAT, value_space
from ..ontologies.model.relations import DataProperty, Relation
from ..ontologies.vocabulary import Vocabulary, decoded, local_name
from ..tables.dates import ISO
from .alignment_results import target_of
from .alignment_schema import AlignmentRow, AlignmentSummary

Case = tuple[Concept, str]
"""The individuals that get a value."""


@dataclass(frozen=True)
class ColumnPlan:
    column: TeacherColumn
    formula: Relation | None = None
    cases: tuple[Case, ...] = ()
    """They come before the formula. An individual in two with different values gets none."""
    vetoes: tuple[Case, ...] = ()
    """What a reviewer rejected: these individuals must not get this value."""
    definition: str = ""
    reason: str = ""
    """Why nothing fills it, or else any doubt about what does."""

    @property
    def is_numeric(self) -> bool:
        return value_space(self.column.datatype) in (DECIMAL, DOUBLE, FLOAT)

    @property
    def date_pattern(self) -> str:
        return self.column.spelling if self.column.datatype == DATE and self.column.spelling != ISO else ""


@dataclass(frozen=True)
class Plan:
    name: str
    columns: tuple[ColumnPlan, ...]
    source: str | None
    """The learner's table whose rows are converted. None for a graph."""


def is_usable(row: AlignmentRow) -> bool:
    """Of an accepted row: whether all that its definition gives is the teacher's, on more than a guess."""
    return row.relation != "narrower" and bool(row.decision or row.support or not row.doubtful)


def plan_of(summary: AlignmentSummary, learner: Vocabulary, table: str | None = None) -> Plan:
    """`table` is the one of the teacher's to fill. By default it is that with the most columns to fill."""
    accepted, rejected = defaultdict[str, list[AlignmentRow]](list), defaultdict[str, list[AlignmentRow]](list)
    for rows, by_source in ((summary.correspondences, accepted), (summary.rejected, rejected)):
        for row in rows:
            by_source[row.source].append(row)
    tables: dict[str, list[ColumnPlan]] = defaultdict(list)
    for column in summary.columns:
        tables[decoded(local_name(column.table)) or "converted"].append(
            _column(column, accepted, rejected, learner)
        )
    if not tables:
        raise InputError(
            "the teacher named no columns, so there is no table to fill; write RDF, or else align again, "
            f"with {option('allow_values', True)} on the teacher"
        )
    if table is None:
        table = max(tables, key=lambda name: sum(bool(each.definition) for each in tables[name]))
    elif (table := table.replace(" ", "_")) not in tables:
        raise InputError(f"the teacher has no table {excerpt(table)}; it has {excerpt(', '.join(tables))}")
    return Plan(table, tuple(tables[table]), _source(tables[table], learner))


def _column(
    column: TeacherColumn,
    accepted: dict[str, list[AlignmentRow]],
    rejected: dict[str, list[AlignmentRow]],
    learner: Vocabulary,
) -> ColumnPlan:
    def is_checked(row: AlignmentRow) -> bool:
        """Two columns with one heading may still have different units or codes."""
        return row.relation != "narrower" and bool(row.decision or row.support)

    def cases(rows: dict[str, list[AlignmentRow]], wanted: Callable[[AlignmentRow], bool]) -> tuple[Case, ...]:
        found = (
            (target_of(row, learner), value)
            for iri, value in column.categories.items()
            for row in rows[iri]
            if wanted(row)
        )
        return tuple((concept, value) for concept, value in found if isinstance(concept, Concept))

    own = sorted(
        filter(is_checked, accepted[column.iri]), key=lambda row: (row.relation != "equivalent", -row.confidence)
    )
    is_refused = any(row.decision == "rejected" for row in rejected[column.iri])
    # The rows of categories repeat their column's, so they count only without one, or by a reviewer's word.
    given = cases(accepted, lambda row: is_checked(row) and bool(row.decision or not (own or is_refused)))
    vetoes = cases(rejected, lambda row: row.decision == "rejected" and row.relation != "narrower")
    if own and isinstance(formula := target_of(own[0], learner), Relation):
        return ColumnPlan(column, formula, given, vetoes, own[0].definition, own[0].reason)
    if column.key and not is_refused:
        return ColumnPlan(column, DataProperty(column.key), definition=learner.short(column.key))
    if given:
        return ColumnPlan(column, None, given, vetoes, "the rows of its categories")
    if is_refused:
        return ColumnPlan(column, reason="a reviewer rejected its row")
    if accepted[column.iri]:
        row = accepted[column.iri][0]
        return ColumnPlan(
            column, reason=f"no values confirm that it is {excerpt(row.definition, 60)}; accept that in a review"
        )
    if best := max(rejected[column.iri], key=lambda row: row.confidence, default=None):
        return ColumnPlan(column, reason=f"{excerpt(best.definition, 60)} was rejected: {best.reason}")
    return ColumnPlan(
        column, reason="no column gives its values" if column.cases else "no linked row has a value for it"
    )


def _source(columns: list[ColumnPlan], learner: Vocabulary) -> str | None:
    """The table in which most of the formulas start."""
    if (tabular := learner.index.tabular) is None:
        return None
    starts = Counter(dict.fromkeys(tabular.tables, 0))
    for plan in columns:
        for expression in [plan.formula] if plan.formula else [concept for concept, _ in plan.cases[:1]]:
            first = next(signature(expression), None)
            iri = first and (tabular.categories.get(first.iri) or (first.iri,))[0]
            if iri and (found := tabular.fields.get(iri) or tabular.links.get(iri)):
                starts[found[0]] += 1
    return starts.most_common(1)[0][0]
