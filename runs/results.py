"""The results that the API returns, and the files that they become."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..ontologies.explanations import Explanation, explain
from ..ontologies.index.extensions import members
from ..ontologies.knowledge_base import Definition, KnowledgeBase, catalog, ontology_turtle
from ..ontologies.model.concepts import Concept, Named
from ..ontologies.sparql.translation import select_query
from ..ontologies.vocabulary import individual_id
from ..ontologies.writing.owl import definitions_turtle
from ..protocols.messages import LessonKind
from .findings import Finding
from .folder import RunFolder
from .manifest import FORMAT
from .memory import remember
from .schema import LessonSummary


def check_explainable(kind: LessonKind) -> None:
    if kind != "class":
        raise InputError("only a class has individuals to explain, and this is a property")


@dataclass(frozen=True, kw_only=True)
class Result:
    """Of `teach` or `learn`. `kb` is the learner's knowledge base with the new class, which is in its World too."""

    kb: KnowledgeBase = field(repr=False)
    finding: Finding
    summary: LessonSummary = field(repr=False)
    changes: Mapping[str, Definition] = field(default_factory=dict, repr=False)
    """The classes that were added to `kb`, or revised."""

    @classmethod
    def of(
        cls,
        command: str,
        kb: KnowledgeBase,
        finding: Finding,
        seconds: Mapping[str, float],
        *,
        notes: Sequence[str] = (),
        shared: int | None = None,
        teacher: str = "",
        revise: bool = False,
    ) -> "Result":
        """A learned class is added to `kb`, with the labels that it was learned from."""
        new_class, changes = None, {}
        if isinstance(finding.expression, Concept):
            labels = finding.evidence.positives, finding.evidence.negatives
            revise = revise and finding.status in ("agreed", "known")
            kept = remember(kb, finding.iri, finding.expression, *labels, teacher=teacher, revise=revise)
            kb, new_class, changes, notes = kept.kb, kept.iri, kept.changes, (*notes, *kept.notes)
        summary = LessonSummary(
            **dict(finding.record()),
            format=FORMAT,
            command=command,
            new_class=new_class,
            shared=shared,
            notes=[*kb.notes, *notes],
            unused_axioms=list(kb.unused_axioms),
            seconds={name: round(value, 3) for name, value in seconds.items()},
        )
        return cls(kb=kb, finding=finding, summary=summary, changes=changes)

    @classmethod
    def restored(cls, kb: KnowledgeBase, document: Mapping[str, Any]) -> "Result":
        """From the result.json of a finished run, whichever version wrote it."""
        summary = LessonSummary.read(document)
        finding, iri = Finding.restored(kb.vocabulary, summary), summary.new_class
        if iri and isinstance(concept := finding.expression, Concept):
            is_known = iri in kb.index.class_rows and np.array_equal(members(kb.index, Named(iri)), finding.covered)
            kb = kb if is_known else kb.define({iri: concept})
        return cls(kb=kb, finding=finding, summary=summary)

    @property
    def status(self) -> str:
        return self.summary.status

    @property
    def definition(self) -> str:
        return self.summary.definition

    @property
    def new_class(self) -> str | None:
        return self.summary.new_class

    @property
    def members(self) -> tuple[str, ...]:
        return self.finding.members

    def explain(self, individual: Any) -> Explanation:
        """Why an individual, given by IRI, local name, label or owlready2 object, is a member or is not."""
        expression, vocabulary = self.finding.expression, self.finding.vocabulary
        check_explainable(self.finding.kind)
        assert isinstance(expression, Concept)
        return explain(vocabulary, expression, individual_id(vocabulary, individual))

    def to_json(self, explained: Iterable[str] = ()) -> dict[str, Any]:
        document = self.summary.model_dump(by_alias=True, exclude_unset=True)  # An older run gains no keys.
        explanations = {name: asdict(self.explain(name)) for name in explained}
        return document | ({"explanations": explanations} if explanations else {})

    def write(self, folder: RunFolder, more: Mapping[str, str] = {}) -> None:
        if folder.path is not None:
            folder.finish(self.to_json(), {**self.files(), **more})

    def files(self) -> dict[str, str]:
        expression = self.finding.expression
        if expression is None:
            return {}
        files = {"definition.sparql": select_query(expression, self.kb.vocabulary, defines=self.new_class)}
        if self.new_class is None or not isinstance(expression, Concept):
            return files
        definition = self.kb.definition(self.new_class) or expression
        return files | {
            "definition.ttl": definitions_turtle({self.new_class: definition}, self.kb.vocabulary),
            "ontology.ttl": ontology_turtle(self.kb),
            "catalog-v001.xml": catalog(self.kb),
        }
