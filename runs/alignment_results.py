"""The result of an alignment, and the files that it becomes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..alignments.correspondences import Alignment, Comparison, Correspondence
from ..alignments.entities import iri_of
from ..ontologies.knowledge_base import Definition, KnowledgeBase
from ..ontologies.manchester import parse_expression
from ..ontologies.model.concepts import Concept
from ..ontologies.model.relations import ENTITIES, Expression
from ..ontologies.vocabulary import Vocabulary
from .alignment_schema import AlignmentRow, AlignmentSummary
from .folder import RunFolder
from .memory import fresh_iri, name_of

_OPTIONAL_FILES = ("queries/*", "expressions.ttl", "translate-individuals.sparql")


@dataclass(frozen=True, kw_only=True)
class AlignmentResult:
    """`kb` is the learner's knowledge base, with a new class for each of the teacher's that has an equivalent."""

    kb: KnowledgeBase = field(repr=False)
    summary: AlignmentSummary = field(repr=False)
    alignment: Alignment
    """The accepted rows."""
    reverse: "AlignmentResult | None" = None
    files: Callable[[], dict[str, str]] = field(default=dict, repr=False)
    """Gives the text of each export, unless the result was restored from a folder that already has them."""
    stored: Mapping[str, Any] | None = field(default=None, repr=False)
    """The result.json that it was restored from, which `to_json` gives back unchanged."""

    @classmethod
    def restored(
        cls, kb: KnowledgeBase, document: Mapping[str, Any], reverse: "AlignmentResult | None" = None
    ) -> "AlignmentResult":
        """From the result.json of a finished run, whichever version wrote it."""
        summary = AlignmentSummary.read(document)
        cells = tuple(correspondence_of(row, _target(row, kb.vocabulary)) for row in summary.correspondences)
        alignment = Alignment(cells, summary.teacher_ontology, kb.ontology_iris[0])
        return cls(
            kb=with_equivalents(kb, alignment),
            summary=summary,
            alignment=alignment,
            reverse=reverse,
            stored=document,
        )

    @property
    def status(self) -> str:
        return self.summary.status

    def to_json(self) -> dict[str, Any]:
        return dict(self.stored or self.summary.to_json())

    def write(self, folder: RunFolder) -> None:
        if folder.path is not None:
            folder.finish(self.to_json(), self.files(), obsolete=_OPTIONAL_FILES)


def _target(row: AlignmentRow, learner: Vocabulary) -> Expression:
    return ENTITIES[row.kind](row.target) if row.target else parse_expression(row.definition, learner)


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
        evidence=tuple(row.evidence),
    )


def with_equivalents(kb: KnowledgeBase, alignment: Alignment) -> KnowledgeBase:
    definitions = {
        fresh_iri(kb, iri, cell.target): Definition(
            cell.target, name_of(iri), {"word": (iri,), "teacher": (alignment.source_ontology,)}
        )
        for cell in alignment.correspondences
        if cell.comparison is Comparison.EQUIVALENT and isinstance(cell.target, Concept)
        if (iri := iri_of(cell.source))
    }
    return kb.define(definitions) if definitions else kb
