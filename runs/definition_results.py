"""The result of `teach` and `learn`, and the files that it becomes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ..base.errors import InputError
from ..base.wording import counted
from ..ontologies.explanations import Explanation, explain
from ..ontologies.index import Ids
from ..ontologies.index.extensions import members, pairs, value_pairs
from ..ontologies.knowledge_base import Definition, KnowledgeBase, catalog, ontology_turtle
from ..ontologies.manchester import parse_expression
from ..ontologies.model.concepts import Concept, Named
from ..ontologies.model.relations import Expression, Relation, TermKind
from ..ontologies.sparql.translation import select_query
from ..ontologies.vocabulary import individual_id
from ..ontologies.writing.owl import definitions_turtle
from .findings import Finding, item_name
from .folder import RunFolder
from .manifest import FORMAT
from .memory import changes_text, read_changes, remember
from .results import Result, frame
from .schema import LessonSummary

if TYPE_CHECKING:
    from pandas import DataFrame

LEARNED = "learned.jsonl"
"""The class that the lesson added or revised, with its word, teachers and labels."""


def check_explainable(kind: TermKind) -> None:
    if kind != "class":
        raise InputError("only a class has individuals to explain, and this is a property")


class DefinitionResult(Result[LessonSummary]):
    """The result of `teach` and `learn`. The new class is in `kb`, and in the learner's owlready2 World.

    >>> result = ostend.teach("library.ttl", "shop.ttl", "Novel", link="local-name")
    >>> result.status, result.definition, result.quality.recall.estimate
    ('agreed', 'shelf some FictionShelf', 1.0)
    >>> result.explain("emma").lines
    ('emma shelf fiction', '  fiction is a FictionShelf')
    """

    _schema = LessonSummary
    _exports = ("definition.*", "ontology.ttl", "catalog-v001.xml")

    @classmethod
    def written(
        cls,
        command: str,
        learner: KnowledgeBase,
        finding: Finding,
        folder: RunFolder,
        seconds: Mapping[str, float],
        *,
        notes: Sequence[str] = (),
        teacher: str = "",
        revise: bool = False,
        keep: Callable[[Mapping[str, Definition]], None] = lambda _: None,
        more_files: Mapping[str, str] = {},
        **more_fields: Any,
    ) -> Self:
        """Add a learned class to the knowledge base, give that change to `keep`, and finish the folder."""
        kb, new_class, changes = learner, None, {}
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
            notes=[*kb.notes, *notes],
            unused_axioms=list(kb.unused_axioms),
            seconds={name: round(value, 3) for name, value in seconds.items()},
            **more_fields,
        )
        files = partial(_files, kb, finding.expression, new_class)
        result = cls(summary, folder.path, learner=lambda: learner, files=files)
        vars(result).update(kb=kb, expression=finding.expression)
        keep(changes)
        if folder.path is not None:
            folder.finish(result, {**files(), LEARNED: changes_text(changes.items()), **more_files})
        return result

    @classmethod
    def repeated(cls, learner: KnowledgeBase, folder: RunFolder) -> Self:
        """Of a finished run, whichever version wrote it. The class arrives in the learner's World again."""
        assert folder.result is not None
        result = cls(folder.result, folder.path, learner=lambda: learner)
        _ = result.kb
        return result

    @property
    def finding(self) -> LessonSummary:
        """What the learner found: the same as `summary`."""
        return self.summary

    @cached_property
    def expression(self) -> Expression | None:
        """The definition as data. It is None only for a property of which no shared pair was seen."""
        text = self.summary.definition
        return parse_expression(text, self.learner.vocabulary) if text else None

    @cached_property
    def covered(self) -> Ids:
        """The definition's members, as ids in the learner's index, or as packed pairs."""
        index, expression = self.learner.index, self.expression
        if expression is None:
            return np.empty(0, np.int64)
        if not isinstance(expression, Relation):
            return members(index, expression)
        if self.summary.kind == "property":
            return pairs(index, expression)
        holders = (holder for holder, _ in value_pairs(index, expression) if holder < index.named_count)
        return np.array(sorted(holder << 32 for holder in holders), np.int64)

    @property
    def members(self) -> tuple[str, ...]:
        """Their IRIs. A pair has two, with a space between. `result["members"]` is their number."""
        return tuple(item_name(self.learner.vocabulary, self.summary.kind, item) for item in self.covered.tolist())

    def explain(self, individual: Any) -> Explanation:
        """Why an individual, given by IRI, local name, label or owlready2 object, is a member or is not."""
        check_explainable(self.summary.kind)
        assert isinstance(self.expression, Concept)
        vocabulary = self.learner.vocabulary
        return explain(vocabulary, self.expression, individual_id(vocabulary, individual))

    def to_json(self, explained: Sequence[str] = ()) -> dict[str, Any]:
        """What `result.json` holds, with the `explanations` of any individuals that are named."""
        explanations = {name: asdict(self.explain(name)) for name in explained}
        return dict(self) | ({"explanations": explanations} if explanations else {})

    def to_frame(self) -> "DataFrame":
        """For a class, each individual and whether it is a `member`. For a property, its facts."""
        vocabulary, kind, expression = self.learner.vocabulary, self.summary.kind, self.expression
        iris = vocabulary.index.individuals[: vocabulary.index.named_count]
        if kind == "class":
            inside = set(self.covered.tolist())
            rows = (
                {"individual": iri, "label": vocabulary.label(iri), "member": number in inside}
                for number, iri in enumerate(iris)
            )
            return frame(rows, ("individual", "label", "member"))
        if kind == "data-property" and isinstance(expression, Relation):
            values = value_pairs(vocabulary.index, expression)
            facts = sorted((iris[holder], value.lexical) for holder, value in values if holder < len(iris))
        else:
            facts = [(iris[item >> 32], iris[item & 0xFFFFFFFF]) for item in self.covered.tolist()]
        return frame(({"subject": first, "object": second} for first, second in facts), ("subject", "object"))

    def _with_learned(self) -> KnowledgeBase:
        kb, iri, concept = self.learner, self.summary.new_class, self.expression
        if not iri or not isinstance(concept, Concept):
            return kb
        if iri in kb.index.class_rows and np.array_equal(members(kb.index, Named(iri)), self.covered):
            return kb
        stored = dict(read_changes(self.folder / LEARNED)) if self.folder else {}
        return kb.define({iri: stored.get(iri, Definition(concept))})

    def _headline(self) -> str:
        summary = self.summary
        return f"{summary.status} on {counted(summary.labels, 'label')}: {summary.definition or 'no definition'}"

    def _facts(self) -> list[tuple[str, str]]:
        summary = self.summary
        noun = "individual" if summary.kind == "class" else "pair"
        return [
            *([("why", summary.reason)] if summary.reason else []),
            ("members", f"{counted(summary.members, noun)}: {summary.members_text}"),
            ("precision", summary.quality.precision.text),
            ("recall", summary.quality.recall.text),
        ]

    def _preview(self) -> "DataFrame":
        table = self.to_frame()
        return table.sort_values("member", ascending=False, kind="stable") if "member" in table else table


def _files(kb: KnowledgeBase, expression: Expression | None, new_class: str | None) -> dict[str, str]:
    if expression is None:
        return {}
    files = {"definition.sparql": select_query(expression, kb.vocabulary, defines=new_class)}
    if kb.index.tabular and isinstance(expression, Concept):
        from ..ontologies.sql.conditions import definition_query  # It imports Arrow, which is slow.

        files["definition.sql"] = definition_query(expression, kb.vocabulary)
    if new_class is None or not isinstance(expression, Concept):
        return files
    return files | {
        "definition.ttl": definitions_turtle({new_class: kb.definition(new_class) or expression}, kb.vocabulary),
        "ontology.ttl": ontology_turtle(kb),
        "catalog-v001.xml": catalog(kb),
    }
