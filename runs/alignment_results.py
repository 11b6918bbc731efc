"""The result of an alignment, and the files that it becomes."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..alignments.correspondences import Alignment, Comparison, Correspondence
from ..alignments.entities import iri_of
from ..base.wording import counted
from ..ontologies.knowledge_base import Definition, KnowledgeBase
from ..ontologies.manchester import parse_expression
from ..ontologies.model.concepts import Concept
from ..ontologies.model.relations import ENTITIES, Expression
from ..ontologies.vocabulary import Vocabulary
from .alignment_schema import AlignmentRow, AlignmentSummary
from .folder import RunFolder
from .memory import fresh_iri, name_of
from .results import Files, Learner, Result, frame

if TYPE_CHECKING:
    from pandas import DataFrame

    from ..agents.aligning.review import Review

_COLUMNS = (
    "id", "source", "source_label", "kind", "relation", "definition", "target", "confidence",
    "support", "precision", "recall", "evidence", "doubtful", "decision", "reason",
    "decided_by", "priority", "skos_only", "subsumption_count", "precision_bound", "recall_bound",
)  # fmt: skip
_OPTIONAL_FILES = ("queries/*", "expressions.ttl", "translate-individuals.sparql", "view.sql")


class AlignmentResult(Result[AlignmentSummary]):
    """The result of `align`. `kb` has a new class for each of the teacher's that has an equivalent.

    >>> result = ostend.align("library.ttl", "shop.ttl", link="local-name")
    >>> result.to_frame().set_index("source_label").loc["writtenBy", "definition"]
    'inverse created'
    >>> "alignment.ttl" in result.files()
    True
    """

    _schema = AlignmentSummary
    _exports = ("alignment.*", "mappings.*", "translate*", "ontology.ttl", "catalog-v001.xml", *_OPTIONAL_FILES)
    reverse: "AlignmentResult | None" = None
    """With `both_ways`, the other direction."""

    def __init__(
        self,
        record: AlignmentSummary | Mapping[str, Any],
        folder: Path | None = None,
        *,
        learner: Learner,
        review: Callable[[], "Review"],
        files: Callable[[], Files] | None = None,
        alignment: Alignment | None = None,
        reverse: "AlignmentResult | None" = None,
    ) -> None:
        super().__init__(record, folder, learner=learner, files=files)
        self.reverse, self._review = reverse, review
        if alignment is not None:
            vars(self)["alignment"] = alignment

    @cached_property
    def alignment(self) -> Alignment:
        """The accepted rows, with their expressions as data."""
        summary, learner = self.summary, self.learner
        cells = tuple(correspondence_of(row, target_of(row, learner.vocabulary)) for row in summary.correspondences)
        return Alignment(cells, summary.teacher_ontology, learner.ontology_iris[0])

    def review(self) -> "Review":
        """Start deciding rows. A run folder gets each decision at once; this result stays as it is."""
        return self._review()

    def to_frame(self, *, rejected: bool = False) -> "DataFrame":
        """The accepted rows and, with `rejected`, the other candidates after them."""
        columns = (*_COLUMNS, "accepted") if rejected else _COLUMNS
        rows = [
            {name: getattr(row, name) for name in _COLUMNS}
            | {"evidence": ", ".join(row.evidence), "accepted": accepted}
            for accepted, each in ((True, self.summary.correspondences), (False, self.summary.rejected * rejected))
            for row in each
        ]
        return frame(rows, columns)

    def write(self, folder: RunFolder, seconds: Callable[[], dict[str, float]] | None = None) -> None:
        """`seconds` gives the timings. It is asked last, so that they include making the exports."""
        files = self.files() if folder.path is not None else {}
        if seconds:
            self["seconds"] = seconds()
            vars(self)["summary"] = self.summary.model_copy(update={"seconds": self["seconds"]})
        if folder.path is not None:
            folder.finish(self, files, obsolete=_OPTIONAL_FILES)

    def view(self) -> dict[str, str]:
        """`view.sql`, if the learner's side is a table and the teacher named any columns."""
        if self.learner.index.tabular is None or not self.summary.columns:
            return {}
        from .conversion_plan import plan_of
        from .conversion_view import view_query

        return {"view.sql": view_query(plan_of(self.summary, self.learner.vocabulary), self.learner.vocabulary)}

    def _with_learned(self) -> KnowledgeBase:
        return with_equivalents(self.learner, self.alignment)

    def _headline(self) -> str:
        summary = self.summary
        doubtful = sum(row.doubtful for row in (*summary.correspondences, *summary.rejected))
        rows = counted(len(summary.correspondences), "row")
        rows += f", {counted(len(summary.stale), 'stale decision')}" * bool(summary.stale)
        return f"{summary.status}: {rows}, {doubtful:,} to review, {len(summary.untaught):,} without a counterpart"

    def _preview(self) -> "DataFrame":
        return self.to_frame().loc[
            :, ["source_label", "relation", "definition", "confidence", "support", "evidence"]
        ]


def target_of(row: AlignmentRow, learner: Vocabulary) -> Expression:
    if row.target is None:
        return parse_expression(row.definition, learner)
    known = learner.index
    if known.tabular and not any(row.target in each for each in (known.class_rows, known.roles, known.columns)):
        # Newer data may be in a file of another name, and may lack a category.
        return parse_expression(row.definition, learner)
    return ENTITIES[row.kind](row.target)


def correspondence_of(row: AlignmentRow, target: Expression) -> Correspondence:
    return Correspondence(
        source=ENTITIES[row.kind](row.source),
        target=target,
        comparison=Comparison[row.relation.upper()],
        confidence=row.confidence,
        support=row.support,
        counterexamples=tuple(row.counterexamples),
        closed_world=row.closed_world,
        precision=row.precision,
        recall=row.recall,
        precision_bound=row.precision_bound,
        recall_bound=row.recall_bound,
        evidence=tuple(row.evidence),
        skos_only=row.skos_only,
        decided_by=row.decided_by,
    )


def with_equivalents(kb: KnowledgeBase, alignment: Alignment) -> KnowledgeBase:
    definitions = {
        fresh_iri(kb, iri, cell.target): Definition(
            cell.target, name_of(iri), {"word": (iri,), "teacher": (alignment.source_ontology,)}
        )
        for cell in alignment.correspondences
        if cell.comparison is Comparison.EQUIVALENT and isinstance(cell.target, Concept)
        if (iri := iri_of(cell.source)) and not cell.skos_only
    }
    return kb.define(definitions) if definitions else kb
