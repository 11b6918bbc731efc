"""What a teacher can teach: a class, a property, an expression or a query, each as a set of items."""

import copy
import hashlib
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal as OneOf

import numpy as np

from ...alignments.links import Keys, keys, parse_link, resolved
from ...alignments.outline import Outline, OutlineEntry, outline_of
from ...base.errors import InputError
from ...base.files import read_text
from ...base.options import option
from ...learner.validation.evidence import NO_ITEMS
from ...ontologies.index import Bits, Ids, pack, unpack
from ...ontologies.index.extensions import members, pairs, value_pairs
from ...ontologies.index.matrices import individuals_in
from ...ontologies.knowledge_base import KnowledgeBase
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import DataProperty, Entity, Expression, Relation, relates_values
from ...ontologies.model.values import value_code
from ...ontologies.vocabulary import Vocabulary, iri_of
from ...protocols.messages import MAX_LESSONS, MAX_NAME_LENGTH, LessonKind
from ..session.meeting import allows_open
from ..session.shared import Met
from ..settings import Settings

MINTED = "urn:ostend:lesson:"
QUERY_SUFFIXES = (".sparql", ".rq")


@dataclass(frozen=True, slots=True)
class Lesson:
    iri: str
    """What the learner is told. For an expression or a query it is a hash, which gives nothing away."""
    kind: LessonKind
    members: Ids
    title: str
    values: tuple[tuple[int, Literal], ...] = field(default=(), repr=False)
    """For a data property, the facts that `members` holds the salted hashes of."""

    def among(self, known: Bits) -> "Lesson":
        """Without the members that involve any other individual."""
        kept = np.all([known[end] for end in individuals_in(self.members, self.kind)], axis=0)
        return self if kept.all() else replace(self, members=self.members[kept])

    def as_shared(self, representatives: Ids) -> "Lesson":
        """With each individual replaced by the shared one that it is the same as. Unshared ones are dropped."""
        members = self.among(representatives >= 0).members
        if self.kind == "class":
            return replace(self, members=np.unique(representatives[members]))
        subjects, objects = unpack(members)
        objects = representatives[objects] if self.kind == "property" else objects
        return replace(self, members=np.unique(pack(representatives[subjects], objects)))


class Syllabus:
    """The lessons of one conversation. `knows` narrows the teacher to some of its individuals."""

    def __init__(self, source: KnowledgeBase | Vocabulary, settings: Settings, knows: Ids | None = None) -> None:
        self._kb = source if isinstance(source, KnowledgeBase) else None
        self.vocabulary = source.vocabulary if isinstance(source, KnowledgeBase) else source
        self.index = self.vocabulary.index
        self.settings = settings
        self.link = parse_link(settings.link)
        if self.link.is_private and settings.open_names:
            raise InputError(f"{option('link', 'auto')} needs the meeting, which {option('open_names')} leaves out")
        self.lessons: list[Lesson] = []
        self.teachable: list[Lesson] = []
        """The lessons, and those that were left out only because they have no members."""
        self.skipped: dict[str, str] = {}
        """Why each of the other classes and properties is not offered."""
        self.outline: Outline | None = None
        """Set when a whole ontology is offered at once. It is the most that a learner may be told."""
        self.is_bare = False
        """Whether the outline is only IRIs, with no labels and no axioms."""
        self.holders: dict[str, Lesson] = {}
        """For each data property whose values are not taught, the individuals that have one."""
        self.needs_shared = True
        """Whether it names only entities that have a shared member, and refuses a learner that shares nothing."""
        # Nobody without the teacher's files can work this out, so minted IRIs cannot be guessed.
        self._secret = "".join(file.sha256 for file in self._kb.sources) if self._kb else ""
        # The learner is told the salt, so it must not depend on the files.
        self.salt = hashlib.sha256(f"ostend salt {settings.seed}".encode()).hexdigest()[:32]
        self.keys: Keys = keys(self.vocabulary, self.link, "teacher", self.salt)
        self.known = np.zeros(self.index.named_count, dtype=np.bool_)
        self.known[self.keys.linkable if knows is None else np.intersect1d(knows, self.keys.linkable)] = True

    @property
    def in_the_open(self) -> bool:
        """Whether individuals are named with no meeting. For a whole ontology, only `open_names` allows that."""
        return self.settings.open_names or (
            allows_open(self.settings) and self.outline is None and not self.link.is_private
        )

    def salted(self, salt: str) -> "Syllabus":
        """A copy with another salt, to resume a conversation that was opened with that salt."""
        if salt == self.salt:
            return self
        other = copy.copy(self)
        other.salt, other.keys = salt, keys(self.vocabulary, self.link, "teacher", salt)
        other.lessons, other.teachable = (
            [other._of_values(each.iri, each.values, each.title) if each.values else each for each in lessons]
            for lessons in (self.lessons, self.teachable)
        )
        return other

    def outline_among(self, entities: Collection[tuple[str, LessonKind]]) -> Outline:
        """An outline that names no other entity."""
        if self.is_bare:
            return tuple(entry for entry in self.outline or () if (entry.iri, entry.kind) in entities)
        return outline_of(self.vocabulary, only={iri for iri, _ in entities})

    def entries(self) -> dict[str, int]:
        """The individuals that the teacher knows, by their keys."""
        known = self.known.tolist()
        return {key: individual for key, individual in self.keys.entries() if known[individual]}

    def meet(self, learner: Vocabulary) -> Met:
        """The meeting for a process that holds both ontologies, which needs no secrets and no messages."""
        link = resolved(self.link, self.vocabulary, learner) if self.link.is_private else self.link
        return Met.of(self.entries(), keys(learner, link, "learner", self.salt), link.on_wire)

    def offer(self, subject: str | Path | Expression, *, allow_values: bool = False) -> "Syllabus":
        """Add an IRI, a name, a Manchester expression, a query file or an owlready2 entity."""
        subject = iri_of(subject)
        if isinstance(subject, Path) or (isinstance(subject, str) and is_query_file(subject)):
            lesson = self._query(Path(subject))
        elif isinstance(subject, str):
            lesson = self.lesson(parse_expression(subject, self.vocabulary), subject)
        else:
            lesson = self.lesson(subject)
        if lesson.kind == "data-property" and not allow_values:
            raise InputError(
                f"teaching {lesson.title} would disclose data values; "
                f"allow that with {option('allow_values', True)}"
            )
        if not len(lesson.members):
            raise InputError(f"{lesson.title} has {self._why_empty()}, so it cannot be taught")
        self._add(lesson)
        return self

    def offer_members(self, iri: str, individuals: Ids) -> "Syllabus":
        """Add a class given by its members alone, as a simulated teacher with wrong labels needs."""
        self._add(Lesson(iri, "class", np.unique(individuals[self.known[individuals]]), iri))
        return self

    def offer_everything(
        self,
        *,
        properties: bool = True,
        allow_values: bool = False,
        outline: OneOf["offered", "all", "none"] | None = None,
        holders: bool = False,
    ) -> "Syllabus":
        """Every class and property that has members: one lesson each or, with an `outline`, all at once."""
        entities: list[Entity] = [Named(iri) for iri in self.index.classes]
        if properties:
            entities += [*map(Role, self.index.roles), *map(DataProperty, self.index.columns)]
        self.offer_each(entities, allow_values=allow_values)
        offered = [OutlineEntry(lesson.iri, lesson.kind) for lesson in self.lessons]
        if outline == "all":
            self.outline = tuple(each for each in outline_of(self.vocabulary) if properties or each.kind == "class")
            self.needs_shared = False
        elif outline == "offered":
            self.outline = outline_of(self.vocabulary, only={entry.iri for entry in offered})
        elif outline == "none":
            self.outline, self.is_bare = tuple(offered), True
        if holders and properties and not allow_values:
            for iri, columns in self.index.columns.items():
                subjects = np.unique(np.concatenate([NO_ITEMS, *(column.subjects for column in columns)]))
                self.holders[iri] = self._among_known(iri, "class", subjects[subjects < len(self.known)], iri)
        if not self.lessons and (outline != "all" or self.in_the_open):
            raise InputError(
                "no class or property of the teacher's ontology has a named member, so none can be taught"
            )
        return self

    def offer_each(self, entities: Iterable[Entity], *, allow_values: bool) -> None:
        for entity in entities:
            if isinstance(entity, DataProperty) and not allow_values:
                self.skipped[entity.iri] = (
                    f"a data property, which is taught only with {option('allow_values', True)}"
                )
            elif len((lesson := self.lesson(entity)).members):
                self._add(lesson)
            else:
                self.teachable.append(lesson)
                self.skipped[entity.iri] = self._why_empty()
        if len(self.lessons) > MAX_LESSONS:
            raise InputError(f"{len(self.lessons)} classes and properties are past the limit of {MAX_LESSONS}")

    def lesson(self, expression: Expression, title: str | None = None) -> Lesson:
        match expression:
            case Named(iri) | Role(iri, False) | DataProperty(iri) if len(iri) <= MAX_NAME_LENGTH:
                title = self.vocabulary.short(iri)
            case _:
                iri = self._mint(repr(expression))  # Stored runs are known by it, so the repr must not change.
        if not isinstance(expression, Relation):
            return self._among_known(iri, "class", members(self.index, expression), title or iri)
        if relates_values(expression):
            return self._of_values(iri, value_pairs(self.index, expression), title or iri)
        return self._among_known(iri, "property", pairs(self.index, expression), title or iri)

    def _add(self, lesson: Lesson) -> None:
        self.lessons.append(lesson)
        self.teachable.append(lesson)

    def _why_empty(self) -> str:
        aside = ", blank nodes aside" if self.index.size > self.index.named_count else ""
        linkable = "" if self.known.all() else f" that {option('link', self.link)} can name"
        return f"no members{linkable} in the teacher's ontology{aside}"

    def _query(self, path: Path) -> Lesson:
        from ...ontologies.sparql.queries import answer

        if self._kb is None:
            raise InputError("a query needs a knowledge base that was loaded from files")
        text = read_text(path)
        try:
            answers = answer(self._kb, text)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        iri = self._mint(text)
        if answers.arity == 1:
            return self._among_known(iri, "class", answers.items, path.name)
        if answers.values and len(answers.items):
            raise InputError(f"{path}: the second variable has both individuals and data values; keep one kind")
        if answers.values:
            return self._of_values(iri, answers.values, path.name)
        return self._among_known(iri, "property", answers.items, path.name)

    def _among_known(self, iri: str, kind: LessonKind, items: Ids, title: str) -> Lesson:
        return Lesson(iri, kind, items, title).among(self.known)

    def _of_values(self, iri: str, facts: Iterable[tuple[int, Literal]], title: str) -> Lesson:
        shown = [
            (subject, literal) for subject, literal in facts if subject < len(self.known) and self.known[subject]
        ]
        items = pack([subject for subject, _ in shown], [value_code(literal, self.salt) for _, literal in shown])
        return Lesson(iri, "data-property", np.unique(items), title, tuple(shown))

    def _mint(self, text: str) -> str:
        return MINTED + self._digest(text)

    def _digest(self, text: str) -> str:
        return hashlib.sha256(f"{self._secret} {text}".encode(errors="replace")).hexdigest()[:32]


def is_query_file(subject: str) -> bool:
    return subject.lower().endswith(QUERY_SUFFIXES)
