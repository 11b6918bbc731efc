"""The ground truth of a society: its ontologies, what each word means, and which individuals are held out.

A *topic* is an individual that games may be about. No agent sees the whole world, only its view of one ontology.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from ...alignments.links import Link, keys
from ...base.errors import InputError, located
from ...base.records import Count, Record
from ...base.wording import excerpt
from ...ontologies.index import Bits, Ids
from ...ontologies.index.extensions import extension
from ...ontologies.knowledge_base import KnowledgeBase, load
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import Concept, Named
from ...ontologies.vocabulary import Vocabulary, decoded, local_name
from ..schema import PackedBits
from ..spec import AgentGroup, Spec
from .views import AgentView, IndividualScope, private_terms, renamed, scope_of


def generator(seed: int, *purpose: object) -> np.random.Generator:
    """One stream for each purpose, so that no choice depends on how many others came before it."""
    return np.random.default_rng([seed, int.from_bytes(hashlib.sha256(repr(purpose).encode()).digest()[:8])])


@dataclass(eq=False)
class Source:
    """Where agents come from. Of a member that runs apart, nothing more than this is known."""

    is_world: bool
    topics: Bits
    numbers: Ids
    """Each topic's number in the whole society, or -1."""


@dataclass(eq=False)
class SourceOntology(Source):
    """The world, or a group's own files."""

    kb: KnowledgeBase
    names: dict[int, tuple[str, ...]]
    """The public names of the individuals that have any."""
    hidden: frozenset[str] = frozenset()
    """The classes that are words, which no agent is given."""
    whole: IndividualScope | None = None
    """The scope of an agent that can name every individual but the held-out ones. Such agents share it."""


@dataclass(frozen=True, eq=False)
class Meaning:
    source: Source
    concept: Concept | None
    """None for a member that runs apart."""
    members: Bits
    """Over the source's individuals."""


class Overlap(Record):
    """What a private meeting found: the ids that two groups' sources have for the individuals that they share."""

    groups: tuple[str, str]
    ids: tuple[list[Count], list[Count]]


class Outside(Record):
    """What the members that run apart have told of themselves. Their individuals are only numbers."""

    format: Literal[1] = 1
    topics: dict[str, PackedBits] = Field(default_factory=dict)
    """By group. One that never answered is missing."""
    words: dict[str, dict[str, PackedBits]] = Field(default_factory=dict)
    kinds: dict[str, str] = Field(default_factory=dict)
    overlaps: list[Overlap] = Field(default_factory=list)


def load_ontologies(spec: Spec, locate: Callable[[str], Path], **loading: Any) -> dict[str, SourceOntology]:
    """For each group that runs in this process. Groups with the same files share one."""
    ontologies: dict[str, SourceOntology] = {}
    loaded: dict[tuple[bool, tuple[str, ...]], SourceOntology] = {}
    for number, group in enumerate(spec.population, start=1):
        if group.jids:
            continue
        identity = (not group.files, tuple(group.files or spec.world))
        if identity not in loaded:
            with located(f"groups {number}, files" if group.files else "world"):
                kb = load([locate(file) for file in identity[1]], **loading)
            loaded[identity] = source_of(kb, spec, is_world=identity[0])
        ontologies[group.name] = loaded[identity]
    return ontologies


def source_of(kb: KnowledgeBase, spec: Spec, *, is_world: bool) -> SourceOntology:
    linked = keys(kb.vocabulary, Link(spec.link), "teacher", "")
    names = {individual: linked.of(individual) for individual in linked.linkable.tolist()}
    topics = np.zeros(kb.index.size, dtype=np.bool_)
    topics[linked.linkable] = True
    source = SourceOntology(is_world, topics, np.full(kb.index.size, -1), kb, names)
    with located("about"):
        source.topics = meaning_in(source, spec.about).members if spec.about else topics
    if not source.topics.any():
        key = "about" if spec.about else "world" if is_world else "groups, files"
        raise InputError(f"{key}: {kb.sources[0].path.name} has no named individual to speak of")
    return source


def meaning_in(source: SourceOntology, text: str) -> Meaning:
    concept = parse_expression(text, source.kb.vocabulary)
    if not isinstance(concept, Concept):
        raise InputError(f"{excerpt(text)} is a property, not a class")
    return Meaning(source, concept, extension(source.kb.index, concept) & source.topics)


class World:
    """Topics are numbered across all sources by their public names, and the arrays here run over those numbers."""

    def __init__(
        self, spec: Spec, seed: int, ontologies: dict[str, SourceOntology], outside: Outside | None = None
    ) -> None:
        self.spec, self.seed, self.ontologies = spec, seed, ontologies
        self._outside = outside or Outside()
        self.groups = {group.name: group for group in spec.population}
        self.sources = {name: ontologies.get(name) or self._source_outside(name) for name in self.groups}
        """By group."""
        self.distinct_sources = list(dict.fromkeys(ontologies.values()))
        """Those in this process."""
        self.size = self._number_topics()
        self.common = self._common_topics()
        """The topics that the most sources have, on which meanings are compared."""
        self.held_out = self._hold_out()
        self.meanings = {name: self._meanings_of(name, number) for number, name in enumerate(self.groups, start=1)}
        """For each group, the words that it sees for itself."""
        for source in self.distinct_sources:
            if source.is_world:
                classes = (source.kb.vocabulary.matches(word, ("class",)) for word in self.words)
                source.hidden = frozenset(iri for found in classes for iri in found)

    @cached_property
    def words(self) -> list[str]:
        """Those that the file names come first, and then the classes of agents' own files."""
        seen = dict.fromkeys(word for each in self.meanings.values() for word in each)
        is_anybody_absent = len(self._outside.topics) < len(self.spec.jids)
        if not is_anybody_absent and (lacking := [word for word in self.spec.named_words if word not in seen]):
            raise InputError(f"words: no agent has {excerpt(lacking[0])}")
        if not seen:
            raise InputError("words: no class has a member to speak of")
        return [word for word in dict.fromkeys((*self.spec.named_words, *seen)) if word in seen]

    def public(self, source: Source, bits: Bits) -> Bits:
        """Bits over a source's individuals, as bits over the society's topics."""
        public = np.zeros(self.size, dtype=np.bool_)
        public[source.numbers[bits & source.topics]] = True
        return public

    def sense(self, covered: Bits) -> bytes:
        """What two meanings have in common if they count as the same: their members among the `common` topics.

        Meanings with no member there could be anything, so those are compared on all topics.
        """
        compared = covered[self.common]
        return np.packbits(compared if compared.any() else covered).tobytes()

    def held_out_iris(self) -> list[str]:
        return sorted({iri for source in self.distinct_sources for iri in self.held_out_of(source).values()})

    def held_out_of(self, source: SourceOntology) -> dict[int, str]:
        """The IRI that a source has for each held-out topic, by its number."""
        held = np.flatnonzero(source.topics & self.held_out[source.numbers]).tolist()
        return {int(source.numbers[individual]): source.kb.index.individuals[individual] for individual in held}

    def view(self, group: AgentGroup, agent: str) -> AgentView:
        """The agent's random share of its source's individuals and vocabulary."""
        source = self.ontologies[group.name]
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

    def _source_outside(self, group: str) -> Source:
        topics = self._outside.topics.get(group, np.zeros(0, dtype=np.bool_))
        return Source(False, topics, np.full(len(topics), -1))

    def _number_topics(self) -> int:
        """Gives their count. Individuals with a name in common, or that a meeting paired, get one number."""
        numbers: dict[str, int] = {}
        count = 0
        for source in dict.fromkeys(self.sources.values()):
            source.numbers = np.full(len(source.topics), -1)
            for overlap in self._outside.overlaps:
                earlier, later = (self.sources[group] for group in overlap.groups)
                if later is source:
                    source.numbers[overlap.ids[1]] = earlier.numbers[overlap.ids[0]]
            for individual in np.flatnonzero(source.topics).tolist():
                names = source.names[individual] if isinstance(source, SourceOntology) else ()
                number = next((numbers[name] for name in names if name in numbers), int(source.numbers[individual]))
                if number < 0:
                    number, count = count, count + 1
                numbers.update(dict.fromkeys(names, number))
                source.numbers[individual] = number
        return count

    def _common_topics(self) -> Bits:
        sources = set(self.sources.values())
        counts = np.sum([self.public(source, source.topics) for source in sources], axis=0)
        if len(sources) > 1 and counts.max() == 1:
            hint = '; try link = "local-name"' if self.spec.link == "iri" else ""
            raise InputError(f"link: the ontologies share no individual{hint}")
        return counts == counts.max()

    def _hold_out(self) -> Bits:
        count = round(self.spec.held_out * self.size)
        if count == self.size:
            raise InputError(f"held_out: that leaves none of the {count:,} individuals to speak of")
        held = np.zeros(self.size, dtype=np.bool_)
        held[generator(self.seed, "held out").permutation(self.size)[:count]] = True
        return held

    def _meanings_of(self, name: str, number: int) -> dict[str, Meaning]:
        """The words that a group sees. `number` is its place in the file, for error messages."""
        if name not in self.ontologies:
            told = self._outside.words.get(name, {})
            return {word: Meaning(self.sources[name], None, members) for word, members in told.items()}
        spec, group, source = self.spec, self.groups[name], self.ontologies[name]
        if group.judge:
            return {}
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
                meanings[word] = meaning_in(source, text)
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
