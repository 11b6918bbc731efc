"""What an agent keeps of its lessons: a class for each meaning, annotated with its word, teachers and labels.

A word is the IRI under which a teacher offers a class.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..base.errors import InputError
from ..base.options import option
from ..base.records import Record
from ..ontologies.index import Ids
from ..ontologies.index.extensions import extension
from ..ontologies.knowledge_base import Definition, KnowledgeBase, catalog, ontology_turtle
from ..ontologies.model.concepts import Concept, Named, class_names, substituted
from ..ontologies.model.plain import from_plain, to_plain
from ..ontologies.vocabulary import decoded, local_name
from .folder import RunFolder
from .journal import Journal

LEARNED = "urn:ostend:learned:"
JOURNAL = "memory.jsonl"
MAX_RECORDED_LABELS = 1000
"""Of the members, and of the non-members."""


def name_of(word: str) -> str:
    """Its local name, without the prefix that a learner adds. An expression or a query has none."""
    if word.startswith("urn:ostend:") and "#" not in word:
        return ""
    name = decoded(local_name(word))
    if word.startswith(LEARNED):
        return "" if name == "LearnedClass" else name.removeprefix("Learned")
    return name


def fresh_iri(kb: KnowledgeBase, word: str, concept: Concept) -> str:
    """It depends on the definition, so two meanings of one word stay apart when ontologies are merged."""
    name, seed = re.sub(r"[^\w-]", "", name_of(word))[:80], json.dumps([word, to_plain(concept)])
    while True:
        seed = hashlib.sha256(seed.encode()).hexdigest()
        if (iri := f"{LEARNED}{seed[:12]}#Learned{name or 'Class'}") not in kb.index.class_rows:
            return iri


def recall(kb: KnowledgeBase) -> dict[str, tuple[str, ...]]:
    """For each word that has been taught, the classes that were learned for it."""
    classes: dict[str, tuple[str, ...]] = {}
    for iri, annotations in sorted(kb.annotations.items()):
        for word in annotations.get("word", ()):
            classes[word] = (*classes.get(word, ()), iri)
    return classes


def provenance(
    kb: KnowledgeBase, word: str, teachers: Iterable[str], members: Ids, non_members: Ids
) -> dict[str, tuple[str, ...]]:
    names = kb.index.individuals
    return {
        "word": (word,),
        "teacher": tuple(sorted(set(filter(None, teachers)))),
        "member": tuple(names[individual] for individual in members[:MAX_RECORDED_LABELS].tolist()),
        "nonMember": tuple(names[individual] for individual in non_members[:MAX_RECORDED_LABELS].tolist()),
    }


@dataclass(frozen=True)
class Remembered:
    kb: KnowledgeBase
    iri: str
    """The class that now stands for the word."""
    changes: Mapping[str, Definition]
    """What was added or revised. It is empty when the lesson only confirmed what the agent knew."""
    notes: tuple[str, ...] = ()


def remember(
    kb: KnowledgeBase,
    word: str,
    concept: Concept,
    members: Ids,
    non_members: Ids,
    *,
    teacher: str = "",
    revise: bool = False,
) -> Remembered:
    """Keep the outcome of a lesson. With `revise`, it replaces the definition that the agent had for the word."""
    earlier, annotations = recall(kb).get(word, ()), kb.annotations
    covered = extension(kb.index, concept)
    own = [word] if word in kb.index.class_rows else []
    present = [iri for iri in (word, *earlier) if iri in kb.index.class_rows]
    same = [iri for iri in present if np.array_equal(kb.index.instances(iri), covered)]
    of_teacher = [iri for iri in earlier if teacher in annotations[iri].get("teacher", ())]
    replaceable = own or of_teacher or list(earlier)
    is_revised = revise and len(replaceable) == 1 and replaceable[0] not in same
    if not is_revised and (known := [iri for iri in same if iri in earlier]):
        return _confirmed(kb, known[0], teacher)
    # The new meaning must not change when an older one is revised.
    older = {iri: told for iri in class_names(concept).intersection(earlier) if (told := kb.definition(iri))}
    concept = substituted(concept, older)
    iri = replaceable[0] if is_revised else fresh_iri(kb, word, concept)
    label = "" if own else name_of(word)
    changes = {iri: Definition(concept, label, provenance(kb, word, [teacher], members, non_members))}
    notes: tuple[str, ...] = ()
    if replaceable and not same and not is_revised:
        names = ", ".join(map(kb.vocabulary.prefixed, replaceable))
        advice = "replaces it instead" if len(replaceable) == 1 else "cannot choose among those"
        notes = (f"the new class is added beside {names}, with other members; {option('revise', True)} {advice}",)
    return Remembered(kb.define(changes), iri, changes, notes)


def _confirmed(kb: KnowledgeBase, iri: str, teacher: str) -> Remembered:
    concept, annotations = kb.definition(iri) or Named(iri), kb.annotations[iri]
    teachers = annotations.get("teacher", ())
    if not teacher or teacher in teachers:
        return Remembered(kb, iri, {})
    label = next(iter(kb.vocabulary.labels.get(iri, ())), "")
    changes = {iri: Definition(concept, label, {**annotations, "teacher": (*teachers, teacher)})}
    return Remembered(kb.define(changes), iri, changes)


class _Learned(Record):
    format: Literal[1] = 1
    iri: str
    concept: Any
    label: str
    annotations: dict[str, tuple[str, ...]]


def _lines(changes: Iterable[tuple[str, Definition]]) -> list[str]:
    records = (
        _Learned(iri=iri, concept=to_plain(each.concept), label=each.label, annotations=dict(each.annotations))
        for iri, each in changes
    )
    return [json.dumps(record.to_json()) for record in records]


def changes_text(changes: Iterable[tuple[str, Definition]]) -> str:
    return "".join(f"{line}\n" for line in _lines(changes))


def read_changes(path: Path) -> list[tuple[str, Definition]]:
    changes = []
    for number, text in enumerate(Journal(path).read(), start=1):
        try:
            line = _Learned.read(json.loads(text), f"{path}, line {number}")
            if not isinstance(concept := from_plain(line.concept), Concept):
                raise TypeError
        except (ValueError, LookupError, TypeError, RecursionError):
            raise InputError(f"{path}, line {number} is damaged") from None
        changes.append((line.iri, Definition(concept, line.label, line.annotations)))
    return changes


def with_memory(kb: KnowledgeBase, folder: Path) -> KnowledgeBase:
    """With the classes that the agent had learned when the conversation in this folder began."""
    for iri, definition in read_changes(folder / JOURNAL):
        kb = kb.define({iri: definition})
    return kb


class Memory:
    """The lessons of an agent that holds many conversations, kept in its folder so that they outlast a restart.

    The folder's ontology.ttl is the agent's ontology with all that it has learned. Only the agent's worker uses it.
    """

    def __init__(self, kb: KnowledgeBase, folder: Path | None = None) -> None:
        self._loaded, self._folder = kb, RunFolder(folder)
        self._folder.journal(JOURNAL).recover()
        self._changes = read_changes(folder / JOURNAL) if folder else []
        self.kb = with_memory(kb, folder) if folder else kb

    def before(self, conversation: Path | None) -> KnowledgeBase:
        """The knowledge base for the conversation in this folder. A resumed one has what it began with."""
        if conversation is None:
            return self.kb
        if (conversation / "run.json").exists():
            return with_memory(self._loaded, conversation)
        if self._changes:
            without_labels = (
                (iri, replace(each, annotations={k: each.annotations.get(k, ()) for k in ("word", "teacher")}))
                for iri, each in self._changes
            )
            Journal(conversation / JOURNAL).replace(_lines(without_labels))
        return self.kb

    def keep(self, changes: Mapping[str, Definition]) -> None:
        for iri, definition in changes.items():
            # A resumed conversation had the class without its labels.
            annotations = {**self.kb.annotations.get(iri, {}), **definition.annotations}
            change = iri, replace(definition, annotations=annotations)
            self._folder.journal(JOURNAL).append(_lines([change]))
            self._changes.append(change)
            self.kb = self.kb.define(dict([change]))
        if changes and self._folder.path:
            self._folder.write({"ontology.ttl": ontology_turtle(self.kb), "catalog-v001.xml": catalog(self.kb)})
