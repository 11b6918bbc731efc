"""The ground truth of a society: its ontologies, what each word means, and which individuals are held out.

A *topic* is an individual that games may be about. No agent sees the whole world, only its view of one ontology.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...alignments.links import Link, keys
from ...base.errors import InputError, located
from ...base.wording import excerpt
from ...ontologies.index import Bits, Ids
from ...ontologies.index.extensions import extension
from ...ontologies.knowledge_base import KnowledgeBase, load
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Concept, Named
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from ..spec import AgentGroup, Spec
from .views import AgentView, IndividualScope, private_terms, renamed, scope_of


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """One stream for each purpose, so that no choice depends on how many others came before it."""
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8])])


@dataclass(eq=False)
class SourceOntology:
    """An ontology that agents come from: the world, or a group's own files."""

    kb: KnowledgeBase
    is_world: bool
    names: dict[int, tuple[str, ...]]
    """The public names of the individuals that have any."""
    topics: Bits
    numbers: Ids
    """Each topic's number in the whole society, or -1."""
    hidden: frozenset[str] = frozenset()
    """The classes that are words, which no agent is given."""
    whole: IndividualScope | None = None
    """The scope of an agent that can name every individual but the held-out ones. Such agents share it."""


@dataclass(frozen=True, eq=False)
class Meaning:
    source: SourceOntology
    concept: Concept
    members: Bits
    """Over the source's individuals."""


class World:
    """Topics are numbered across all sources by their public names, and the arrays here run over those numbers."""

    def __init__(self, spec: Spec, seed: int, locate: Callable[[str], Path], **loading: Any) -> None:
        self.spec, self.seed = spec, seed
        self.groups = {group.name: group for group in spec.population}
        self.sources: dict[str, SourceOntology] = {}
        """By group."""
        loaded: dict[tuple[bool, tuple[str, ...]], SourceOntology] = {}
        for number, group in enumerate(self.groups.values(), start=1):
            identity = (not group.files, tuple(group.files or spec.world))
            if identity not in loaded:
                with located(f"groups {number}, files" if group.files else "world"):
                    kb = load([locate(file) for file in identity[1]], **loading)
                loaded[identity] = self._source(kb, is_world=identity[0])
            self.sources[group.name] = loaded[identity]
        self.distinct_sources = list(loaded.values())
        self.topics = self._number_topics()
        self.common = self._common_topics()
        """The topics that the most sources have, on which meanings are compared."""
        self.held_out = self._hold_out()
        self.meanings = {name: self._meanings_of(name, number) for number, name in enumerate(self.groups, start=1)}
        """For each group, the words that it sees for itself."""
        self.words = self._all_words()
        for source in self.distinct_sources:
            if source.is_world:
                classes = (source.kb.vocabulary.matches(word, ("class",)) for word in self.words)
                source.hidden = frozenset(iri for found in classes for iri in found)

    def meaning(self, source: SourceOntology, text: str) -> Meaning:
        concept = parse_expression(text, source.kb.vocabulary)
        if not isinstance(concept, Concept):
            raise InputError(f"{excerpt(text)} is a property, not a class")
        return Meaning(source, concept, extension(source.kb.index, concept) & source.topics)

    def public(self, source: SourceOntology, bits: Bits) -> Bits:
        """Bits over a source's individuals, as bits over the society's topics."""
        public = np.zeros(len(self.topics), dtype=np.bool_)
        public[source.numbers[bits & source.topics]] = True
        return public

    def held_out_iris(self) -> list[str]:
        return sorted({iri for source in self.distinct_sources for iri in self.held_out_of(source).values()})

    def held_out_of(self, source: SourceOntology) -> dict[int, str]:
        """The IRI that a source has for each held-out topic, by its number."""
        held = np.flatnonzero(source.topics & self.held_out[source.numbers]).tolist()
        return {int(source.numbers[individual]): source.kb.index.individuals[individual] for individual in held}

    def view(self, group: AgentGroup, agent: str) -> AgentView:
        """The agent's random share of its source's individuals and vocabulary."""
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

    def whole_view(self, source: SourceOntology) -> AgentView:
        """All that an agent from this source could have."""
        return self._view(source, self._whole(source), {iri: iri for iri in self._terms(source)})

    def _view(self, source: SourceOntology, scope: IndividualScope, terms: dict[str, str]) -> AgentView:
        whole = source.kb.vocabulary
        labels = {} if source.is_world else whole.labels
        return AgentView(scope, Vocabulary(renamed(scope.index, terms), labels, whole.prefixes), terms)

    def _terms(self, source: SourceOntology) -> list[str]:
        index = source.kb.index
        return sorted({*index.classes, *index.roles, *index.columns} - source.hidden)

    def _whole(self, source: SourceOntology) -> IndividualScope:
        if source.whole is None:
            held = source.topics & self.held_out[source.numbers]
            names = {individual: names for individual, names in source.names.items() if not held[individual]}
            source.whole = scope_of(source.kb.index, names, source.topics)
        return source.whole

    def _source(self, kb: KnowledgeBase, *, is_world: bool) -> SourceOntology:
        linked = keys(kb.vocabulary, Link(self.spec.link), "teacher", "")
        names = {individual: linked.of(individual) for individual in linked.linkable.tolist()}
        topics = np.zeros(kb.index.size, dtype=np.bool_)
        topics[linked.linkable] = True
        source = SourceOntology(kb, is_world, names, topics, np.full(kb.index.size, -1))
        with located("about"):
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
        return topics

    def _common_topics(self) -> Bits:
        counts = np.sum([self.public(source, source.topics) for source in self.distinct_sources], axis=0)
        if len(self.distinct_sources) > 1 and counts.max() == 1:
            hint = '; try link = "local-name"' if self.spec.link == "iri" else ""
            raise InputError(f"link: the ontologies share no individual{hint}")
        return counts == counts.max()

    def _hold_out(self) -> Bits:
        count = round(self.spec.held_out * len(self.topics))
        if count == len(self.topics):
            raise InputError(f"held_out: that leaves none of the {count:,} individuals to speak of")
        held = np.zeros(len(self.topics), dtype=np.bool_)
        held[generator(self.seed, "held out").permutation(len(self.topics))[:count]] = True
        return held

    def _meanings_of(self, name: str, number: int) -> dict[str, Meaning]:
        """The words that a group sees. `number` is its place in the file, for error messages."""
        spec, group, source = self.spec, self.groups[name], self.sources[name]
        vocabulary, texts = source.kb.vocabulary, spec.meanings if source.is_world else {}
        if group.words is not None:
            words = group.words
        elif source.is_world:
            words = [*spec.words, *spec.meanings]
        elif spec.words or group.meanings:
            words = [word for word in spec.words if vocabulary.matches(word, ("class",))]
        else:
            return self._classes_of(source)
        meanings = {}
        for word in (*words, *group.meanings):
            key = "meanings" if word in texts or word in group.meanings else "words"
            is_own = word in group.meanings or (group.words is not None and word not in texts)
            with located(f"groups {number}, {key}" if is_own else key):
                text = group.meanings.get(word) or texts.get(word) or f"<{vocabulary.find(word, 'class')}>"
                meanings[word] = self.meaning(source, text)
                if not meanings[word].members.any():
                    raise InputError(f"{excerpt(word)} has no member to speak of")
        return meanings

    def _classes_of(self, source: SourceOntology) -> dict[str, Meaning]:
        index = source.kb.index
        members = {iri: index.instances(iri) & source.topics for iri in index.classes}
        return {
            decoded(local_name(iri)): Meaning(source, Named(iri), bits)
            for iri, bits in members.items()
            if bits.any()
        }

    def _all_words(self) -> list[str]:
        """Those that the file names come first, and then the classes of agents' own files."""
        seen = dict.fromkeys(word for each in self.meanings.values() for word in each)
        if lacking := [word for word in self.spec.named_words if word not in seen]:
            raise InputError(f"words: no agent has {excerpt(lacking[0])}")
        if not seen:
            raise InputError("words: no class has a member to speak of")
        return list(dict.fromkeys((*self.spec.named_words, *seen)))
