"""What a teacher can teach: a class, a property, an expression or a query, each as a set of items."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ...alignments.links import Keys, keys, parse_link
from ...base.errors import InputError
from ...base.files import read_text
from ...ontologies.index import Ids, pack, unpack
from ...ontologies.index.extensions import members, pairs, value_pairs
from ...ontologies.knowledge_base import KnowledgeBase
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.literals import Literal
from ...ontologies.model.relations import DataProperty, Expression, Relation, relates_values
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import MAX_LESSONS, MAX_NAME_LENGTH, Kind
from ..session.naming import value_code
from ..settings import Settings

MINTED = "urn:ostend:lesson:"
QUERY_SUFFIXES = (".sparql", ".rq")


@dataclass(frozen=True, slots=True)
class Lesson:
    iri: str
    """What the learner is told. For an expression or a query it is minted, and says nothing about it."""
    kind: Kind
    members: Ids
    title: str


class Syllabus:
    """The lessons of one conversation. `knows` narrows the teacher to some of its individuals."""

    def __init__(self, source: KnowledgeBase | Vocabulary, settings: Settings, knows: Ids | None = None) -> None:
        self._kb = source if isinstance(source, KnowledgeBase) else None
        self.vocabulary = source.vocabulary if isinstance(source, KnowledgeBase) else source
        self.index = self.vocabulary.index
        self.settings = settings
        self.link = parse_link(settings.link)
        self.lessons: list[Lesson] = []
        self.skipped: dict[str, str] = {}
        """Why each of the other classes and properties is not offered."""
        # Nobody without the teacher's files can work this out, so minted IRIs cannot be guessed.
        self._secret = "".join(file.sha256 for file in self._kb.sources) if self._kb else ""
        self.salt = self._digest(f"salt {settings.seed}")
        self.keys: Keys = keys(self.vocabulary, self.link, "teacher", self.salt)
        self.known = np.zeros(self.index.named_count, dtype=np.bool_)
        self.known[self.keys.linkable if knows is None else np.intersect1d(knows, self.keys.linkable)] = True

    def offer(self, subject: str | Path | Expression, *, allow_values: bool = False) -> "Syllabus":
        """Add an IRI, a name, a Manchester expression or a query file."""
        if isinstance(subject, Path) or (isinstance(subject, str) and is_query_file(subject)):
            lesson = self._query(Path(subject))
        elif isinstance(subject, str):
            lesson = self.lesson(parse_expression(subject, self.vocabulary), subject)
        else:
            lesson = self.lesson(subject)
        if lesson.kind == "data-property" and not allow_values:
            raise InputError(f"teaching {lesson.title} would disclose data values; allow that with --allow-values")
        if not len(lesson.members):
            raise InputError(f"{lesson.title} has {self._why_empty()}, so it cannot be taught")
        self.lessons.append(lesson)
        return self

    def offer_members(self, iri: str, individuals: Ids) -> "Syllabus":
        """Add a class given by its members alone, as a simulated teacher with wrong labels needs."""
        self.lessons.append(Lesson(iri, "class", np.unique(individuals[self.known[individuals]]), iri))
        return self

    def offer_everything(self, *, properties: bool = True, allow_values: bool = False) -> "Syllabus":
        entities: list[Named | Role | DataProperty] = [Named(iri) for iri in self.index.classes]
        if properties:
            entities += [*map(Role, self.index.roles), *map(DataProperty, self.index.columns)]
        self.offer_each(entities, allow_values=allow_values)
        if not self.lessons:
            raise InputError(
                "no class or property of the teacher's ontology has a named member, so none can be taught"
            )
        return self

    def offer_each(self, entities: Iterable[Named | Role | DataProperty], *, allow_values: bool) -> None:
        for entity in entities:
            if isinstance(entity, DataProperty) and not allow_values:
                self.skipped[entity.iri] = "a data property, which is taught only with --allow-values"
            elif len((lesson := self.lesson(entity)).members):
                self.lessons.append(lesson)
            else:
                self.skipped[entity.iri] = self._why_empty()
        if len(self.lessons) > MAX_LESSONS:
            raise InputError(f"{len(self.lessons)} classes and properties are past the limit of {MAX_LESSONS}")

    def lesson(self, expression: Expression, title: str | None = None) -> Lesson:
        match expression:
            case Named(iri) | Role(iri, False) | DataProperty(iri) if len(iri) <= MAX_NAME_LENGTH:
                title = self.vocabulary.short(iri)
            case _:
                iri = self._mint(repr(expression))
        if not isinstance(expression, Relation):
            return self._of_individuals(iri, members(self.index, expression), title or iri)
        if relates_values(expression):
            return self._of_values(iri, value_pairs(self.index, expression), title or iri)
        return self._of_pairs(iri, pairs(self.index, expression), title or iri)

    def _why_empty(self) -> str:
        aside = ", blank nodes aside" if self.index.size > self.index.named_count else ""
        linkable = "" if self.known.all() else f" that --link {self.link} can name"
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
            return self._of_individuals(iri, answers.items, path.name)
        if answers.values and len(answers.items):
            raise InputError(f"{path}: the second variable has both individuals and data values; keep one kind")
        if answers.values:
            return self._of_values(iri, answers.values, path.name)
        return self._of_pairs(iri, answers.items, path.name)

    def _of_individuals(self, iri: str, items: Ids, title: str) -> Lesson:
        return Lesson(iri, "class", items[self.known[items]], title)

    def _of_pairs(self, iri: str, items: Ids, title: str) -> Lesson:
        firsts, seconds = unpack(items)
        return Lesson(iri, "property", items[self.known[firsts] & self.known[seconds]], title)

    def _of_values(self, iri: str, facts: Iterable[tuple[int, Literal]], title: str) -> Lesson:
        shown = [
            (subject, literal) for subject, literal in facts if subject < len(self.known) and self.known[subject]
        ]
        items = pack([subject for subject, _ in shown], [value_code(literal, self.salt) for _, literal in shown])
        return Lesson(iri, "data-property", np.unique(items), title)

    def _mint(self, text: str) -> str:
        return MINTED + self._digest(text)

    def _digest(self, text: str) -> str:
        return hashlib.sha256(f"{self._secret} {text}".encode(errors="replace")).hexdigest()[:32]


def is_query_file(subject: str) -> bool:
    return subject.lower().endswith(QUERY_SUFFIXES)
