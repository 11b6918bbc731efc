"""A learner for each kind of lesson, over one index."""

from functools import partial
from typing import Any

from ..ontologies.index import Ids, Index
from ..ontologies.model.concepts import Role
from ..ontologies.model.relations import ENTITIES, Entity, TermKind
from ..ontologies.model.values import value_code
from .classes import ClassLearner
from .fits import Language, Learner, Method
from .parts import Parts
from .properties.relations import RelationLearner, ValueLearner


class Repertoire:
    """Builds each on first use, so that all the lessons of a conversation share one feature pool."""

    def __init__(self, index: Index, language: Language, method: Method, parts: Parts) -> None:
        self.index = index
        self._language: Language = language
        self.classes = ClassLearner(index, language=language, method=method, parts=parts)
        self._learners: dict[TermKind, Learner[Any]] = {"class": self.classes}
        self._named: dict[TermKind, list[tuple[Entity, Ids]]] = {}

    def learner(self, kind: TermKind, salt: str) -> Learner[Any]:
        if kind not in self._learners:
            self._learners[kind] = (
                RelationLearner(self.index, self.classes, language=self._language)
                if kind == "property"
                else ValueLearner(self.index, self.classes, partial(value_code, salt=salt), language=self._language)
            )
        return self._learners[kind]

    def named(self, kind: TermKind, salt: str) -> list[tuple[Entity, Ids]]:
        """The classes or properties that have members, with them."""
        if kind not in self._named:
            learner = self.learner(kind, salt)
            names = [name for name in learner.named() if not (isinstance(name, Role) and name.inverse)]
            self._named[kind] = [(name, members) for name in names if len(members := learner.members(name))]
        return self._named[kind]

    def own(self, kind: TermKind, iri: str) -> Entity | None:
        """The class or property that the learner already has under this IRI."""
        iris = {"class": self.index.class_rows, "property": self.index.roles, "data-property": self.index.columns}
        return ENTITIES[kind](iri) if iri in iris[kind] else None
