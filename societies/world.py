"""What is so, which no agent sees whole: the ontologies, the words' meanings and the held-out individuals."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..alignments.links import Link, keys
from ..base.errors import InputError
from ..ontologies.index import Bits, Ids
from ..ontologies.index.extensions import extension
from ..ontologies.knowledge_base import KnowledgeBase, load
from ..ontologies.manchester import parse_expression
from ..ontologies.model.concepts import Concept, Named
from ..ontologies.spelling import excerpt
from ..ontologies.vocabulary import Vocabulary, decoded, local_name
from .spec import Group, Spec
from .views import Scope, View, private_terms, renamed, scope_of


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """One stream for each purpose, so that no choice depends on how many others came before it."""
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8])])


@contextmanager
def naming_the_key(key: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{key}: {error}") from error


@dataclass(eq=False)
class Source:
    """An ontology that agents come from: the world, or a group's own files."""

    kb: KnowledgeBase
    is_world: bool
    names: dict[int, tuple[str, ...]]
    """The public names of the individuals that have any."""
    topics: Bits
    numbers: Ids
    """Each topic's number in the whole society, or -1."""
    hidden: frozenset[str] = frozenset()
    whole: Scope | None = None


@dataclass(frozen=True, eq=False)
class Meaning:
    source: Source
    concept: Concept
    members: Bits
    """Over the source's individuals."""


class World:
    """Topics are numbered across all sources by their public names, and the arrays here run over those numbers."""

    def __init__(self, spec: Spec, seed: int, locate: Callable[[str], Path], **loading: Any) -> None:
        self.spec, self.seed = spec, seed
        self.groups = {group.name: group for group in spec.population}
        self.sources: dict[str, Source] = {}
        """By group."""
        loaded: dict[tuple[bool, tuple[str, ...]], Source] = {}
        for number, group in enumerate(self.groups.values(), start=1):
            identity = (not group.files, tuple(group.files or spec.world))
            if identity not in loaded:
                with naming_the_key(f"groups {number}, files" if group.files else "world"):
                    kb = load([locate(file) for file in identity[1]], **loading)
                loaded[identity] = self._source(kb, is_world=identity[0])
            self.sources[group.name] = loaded[identity]
        self.distinct_sources = list(loaded.values())
        self.topics = self._number_topics()
        self.held_out = self._hold_out()
        self.meanings = {name: self._meanings_of(name, number) for number, name in enumerate(self.groups, start=1)}
        """For each group, the words that it sees for itself."""
        self.words = spec.named_words or list(dict.fromkeys(w for each in self.meanings.values() for w in each))
        self._check_words()
        for source in self.distinct_sources:
            if source.is_world:
                classes = (source.kb.vocabulary.matches(word, ("class",)) for word in self.words)
                source.hidden = frozenset(iri for found in classes for iri in found)

    def meaning(self, source: Source, text: str) -> Meaning:
        concept = parse_expression(text, source.kb.vocabulary)
        if not isinstance(concept, Concept):
            raise InputError(f"{excerpt(text)} is a property, not a class")
        return Meaning(source, concept, extension(source.kb.index, concept) & source.topics)

    def public(self, source: Source, bits: Bits) -> Bits:
        """Bits over a source's individuals, as bits over the society's topics."""
        public = np.zeros(len(self.topics), dtype=np.bool_)
        public[source.numbers[bits & source.topics]] = True
        return public

    def held_out_iris(self) -> list[str]:
        return sorted({iri for source in self.distinct_sources for iri in self.held_out_of(source).values()})

    def held_out_of(self, source: Source) -> dict[int, str]:
        """The IRI that a source has for each held-out topic, by its number."""
        held = np.flatnonzero(source.topics & self.held_out[source.numbers]).tolist()
        return {int(source.numbers[individual]): source.kb.index.individuals[individual] for individual in held}

    def view(self, group: Group, agent: str) -> View:
        source = self.sources[group.name]
        scope, whole = self._whole(source), source.kb.vocabulary
        if group.individuals < 1:
            topics = scope.origins[: len(scope.names)][scope.topics]
            lacking = generator(self.seed, "individuals", agent).permutation(topics)
            lacking = set(lacking[max(1, round(group.individuals * len(topics))) :].tolist())
            kept = (origin for origin in scope.origins[: len(scope.names)].tolist() if origin not in lacking)
            scope = scope_of(whole.index, {origin: source.names[origin] for origin in kept}, source.topics)
        iris = self._terms(source)
        if group.vocabulary < 1:
            drawn = generator(self.seed, "vocabulary", agent).permutation(len(iris))
            iris = [iris[at] for at in drawn[: max(1, round(group.vocabulary * len(iris)))]]
        terms = private_terms(whole, iris, agent) if source.is_world else {iri: iri for iri in iris}
        return self._view(source, scope, terms)

    def whole_view(self, source: Source) -> View:
        """All that an agent from this source could have."""
        return self._view(source, self._whole(source), {iri: iri for iri in self._terms(source)})

    def _view(self, source: Source, scope: Scope, terms: dict[str, str]) -> View:
        whole = source.kb.vocabulary
        labels = {} if source.is_world else whole.labels
        return View(scope, Vocabulary(renamed(scope.index, terms), labels, whole.prefixes), terms)

    def _terms(self, source: Source) -> list[str]:
        index = source.kb.index
        return sorted({*index.classes, *index.roles, *index.columns} - source.hidden)

    def _whole(self, source: Source) -> Scope:
        if source.whole is None:
            held = source.topics & self.held_out[source.numbers]
            names = {individual: names for individual, names in source.names.items() if not held[individual]}
            source.whole = scope_of(source.kb.index, names, source.topics)
        return source.whole

    def _source(self, kb: KnowledgeBase, *, is_world: bool) -> Source:
        linked = keys(kb.vocabulary, Link(self.spec.link), "teacher", "")
        names = {individual: linked.of(individual) for individual in linked.linkable.tolist()}
        topics = np.zeros(kb.index.size, dtype=np.bool_)
        topics[linked.linkable] = True
        source = Source(kb, is_world, names, topics, np.full(kb.index.size, -1))
        with naming_the_key("about"):
            source.topics = self.meaning(source, self.spec.about).members if self.spec.about else topics
        if not source.topics.any():
            key = "about" if self.spec.about else "world" if is_world else "groups, files"
            raise InputError(f"{key}: {kb.sources[0].path.name} has no named individual to speak of")
        return source

    def _number_topics(self) -> list[str]:
        """Individuals that have a name in common get one number."""
        numbers: dict[str, int] = {}
        topics: list[str] = []
        for source in self.distinct_sources:
            for individual in np.flatnonzero(source.topics).tolist():
                names = source.names[individual]
                number = next((numbers[name] for name in names if name in numbers), len(topics))
                if number == len(topics):
                    topics.append(names[0])
                numbers.update(dict.fromkeys(names, number))
                source.numbers[individual] = number
        counts = np.zeros(len(topics), dtype=np.int64)
        for source in self.distinct_sources:
            counts += np.bincount(source.numbers[source.topics], minlength=len(topics)) > 0
        self.common: Bits = counts == counts.max()
        """The topics that the most sources have, on which meanings are compared."""
        if len(self.distinct_sources) > 1 and counts.max() == 1:
            hint = '; try link = "local-name"' if self.spec.link == "iri" else ""
            raise InputError(f"link: the ontologies share no individual{hint}")
        return topics

    def _hold_out(self) -> Bits:
        count = round(self.spec.held_out * len(self.topics))
        if count == len(self.topics):
            raise InputError(f"held_out: that leaves none of the {count:,} individuals to speak of")
        held = np.zeros(len(self.topics), dtype=np.bool_)
        held[generator(self.seed, "held out").permutation(len(self.topics))[:count]] = True
        return held

    def _meanings_of(self, name: str, number: int) -> dict[str, Meaning]:
        spec, group, source = self.spec, self.groups[name], self.sources[name]
        vocabulary, texts = source.kb.vocabulary, spec.meanings if source.is_world else {}
        words: Sequence[str] = spec.named_words if group.words is None else [*group.words, *group.meanings]
        if not source.is_world and group.words is None:
            if not spec.words and not group.meanings:
                return self._classes_of(source)
            words = [*(word for word in spec.words if vocabulary.matches(word, ("class",))), *group.meanings]
        elif group.words is None:
            # A word that only some group has is not the world's.
            words = [*spec.words, *spec.meanings, *group.meanings]
        meanings = {}
        for word in words:
            key = "meanings" if word in texts or word in group.meanings else "words"
            is_own = word in group.meanings or (group.words is not None and word not in texts)
            with naming_the_key(f"groups {number}, {key}" if is_own else key):
                text = group.meanings.get(word) or texts.get(word) or f"<{vocabulary.find(word, 'class')}>"
                meanings[word] = self.meaning(source, text)
                if not meanings[word].members.any():
                    raise InputError(f"{excerpt(word)} has no member to speak of")
        return meanings

    def _classes_of(self, source: Source) -> dict[str, Meaning]:
        index = source.kb.index
        meanings = (Meaning(source, Named(iri), index.instances(iri) & source.topics) for iri in index.classes)
        return {
            decoded(local_name(meaning.concept.iri)): meaning
            for meaning in meanings
            if isinstance(meaning.concept, Named) and meaning.members.any()
        }

    def _check_words(self) -> None:
        had = dict.fromkeys(word for each in self.meanings.values() for word in each)
        if lacking := [word for word in self.words if word not in had]:
            raise InputError(f"words: no agent has {excerpt(lacking[0])}")
        self.words = list(dict.fromkeys((*self.words, *had)))
        if not self.words:
            raise InputError("words: no class has a member to speak of")
