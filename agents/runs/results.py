"""The results that the API returns, and the files that they become."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ...base.errors import InputError
from ...ontologies.explanations import Explanation, explain
from ...ontologies.index.extensions import members
from ...ontologies.knowledge_base import Definition, KnowledgeBase, catalog, ontology_turtle
from ...ontologies.model.concepts import Concept, Named
from ...ontologies.owl import definitions_turtle
from ...ontologies.sparql.translation import select_query
from ...protocols.accounts import Account
from ...protocols.messages import Kind
from ..learner.memory import remember
from ..teacher.role import Taught
from .findings import Finding
from .folder import RunFolder
from .schema import Disclosed, LessonSummary, Seen, TaughtLesson, TeacherSummary, Untaught


def check_explainable(kind: Kind) -> None:
    if kind != "class":
        raise InputError("only a class has individuals to explain, and this is a property")


@dataclass(frozen=True, kw_only=True)
class Result:
    """Of `teach` or `learn`. `kb` is the learner's knowledge base with the new class, which is in its World too."""

    command: str
    kb: KnowledgeBase = field(repr=False)
    load_seconds: float
    learn_seconds: float
    notes: tuple[str, ...] = ()
    finding: Finding
    new_class: str | None = None
    changes: Mapping[str, Definition] = field(default_factory=dict, repr=False)
    """The classes that were added to `kb`, or revised."""
    shared: int | None = None
    """How many individuals the two sides have in common, if they met."""

    @classmethod
    def of(
        cls, kb: KnowledgeBase, finding: Finding, teacher: str = "", revise: bool = False, **rest: Any
    ) -> "Result":
        """A learned class is added to `kb`, with the labels that it was learned from."""
        if not isinstance(finding.expression, Concept):
            return cls(kb=kb, finding=finding, **rest)
        labels = finding.evidence.positives, finding.evidence.negatives
        revise = revise and finding.status in ("agreed", "known")
        kept = remember(kb, finding.iri, finding.expression, *labels, teacher=teacher, revise=revise)
        rest["notes"] = (*rest.get("notes", ()), *kept.notes)
        return cls(kb=kept.kb, finding=finding, new_class=kept.iri, changes=kept.changes, **rest)

    @classmethod
    def restored(cls, kb: KnowledgeBase, document: Mapping[str, Any]) -> "Result":
        """From the result.json of a finished run, whichever version wrote it."""
        stored = LessonSummary.read(document)
        finding, iri = Finding.restored(kb.vocabulary, stored), stored.new_class
        if iri and isinstance(concept := finding.expression, Concept):
            is_known = iri in kb.index.class_rows and np.array_equal(members(kb.index, Named(iri)), finding.covered)
            kb = kb if is_known else kb.define({iri: concept})
        return cls(
            kb=kb,
            finding=finding,
            new_class=iri,
            command=stored.command,
            shared=stored.shared,
            load_seconds=stored.seconds.get("load", 0),
            learn_seconds=stored.learn_seconds,
        )

    @property
    def status(self) -> str:
        return self.finding.status

    @property
    def definition(self) -> str:
        return self.finding.definition

    @property
    def members(self) -> tuple[str, ...]:
        return self.finding.members

    def explain(self, individual: str) -> Explanation:
        """Why an individual, given by IRI, local name or label, is a member or is not."""
        expression, vocabulary = self.finding.expression, self.finding.vocabulary
        check_explainable(self.finding.kind)
        assert isinstance(expression, Concept)
        return explain(vocabulary, expression, vocabulary.index.ids[vocabulary.find(individual, "individual")])

    def to_json(self, explained: Iterable[str] = ()) -> dict[str, Any]:
        if stored := self.finding.stored:
            document = stored.model_dump(by_alias=True, exclude_unset=True)
        else:
            document = LessonSummary(
                **dict(self.finding.record()),
                command=self.command,
                new_class=self.new_class,
                shared=self.shared,
                notes=[*self.kb.notes, *self.notes],
                unused_axioms=list(self.kb.unused_axioms),
                seconds={"load": round(self.load_seconds, 3), "learn": round(self.learn_seconds, 3)},
            ).to_json()
        explanations = {name: asdict(self.explain(name)) for name in explained}
        return document | ({"explanations": explanations} if explanations else {})

    def write(self, folder: RunFolder) -> None:
        if folder.path is not None:
            folder.write(self.files())
            folder.finish(self.to_json())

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


def teacher_summary(
    taught: Sequence[Taught], not_offered: Mapping[str, str], notes: Iterable[str], account: Account
) -> TeacherSummary:
    lessons = [
        TaughtLesson(
            iri=each.lesson.iri,
            title=each.lesson.title,
            kind=each.lesson.kind,
            disclosed=dict(each.disclosed.items()),
            seen=Seen(**each.seen),
            **each.outcome.model_dump(exclude={"type"}),
        )
        for each in taught
    ]
    statuses = [lesson.status for lesson in lessons]
    overall = "budget" if "budget" in statuses else "aligned"
    return TeacherSummary(
        status=statuses[0] if len(statuses) == 1 and statuses != ["surveyed"] else overall,
        lessons=lessons,
        untaught=[Untaught(iri=iri, status="not offered", reason=why) for iri, why in not_offered.items()],
        labels=sum(lesson.labels for lesson in lessons),
        rounds=sum(lesson.rounds for lesson in lessons),
        disclosed=Disclosed(**sum((Counter(lesson.disclosed) for lesson in lessons), Counter())),
        shared=account.shared,
        outlined=account.outlined,
        notes=list(notes),
    )
