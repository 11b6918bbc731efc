"""What is measured as a society plays. Only here are held-out individuals looked at."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from numbers import Real
from statistics import fmean

import numpy as np

from ..base import plugins
from ..base.errors import InputError
from ..learner import ClassLearner
from ..ontologies.index import Bits
from ..ontologies.model.concepts import BOTTOM, Concept, length
from .agent import Agent, learner_for
from .lexicon import fit
from .schema import Values
from .society import Measure, Society
from .trust import Labels, Witness, vote
from .views import View
from .world import Meaning, Source, naming_the_key


def success(society: Society) -> float | None:
    return fmean(society.outcomes) if society.outcomes else None


def diversity(society: Society) -> float | None:
    """Of the individuals that either of two agents calls by a word, the share that only one of them does."""
    distances = []
    for table in _meanings_by_word(society):
        calling = np.sum(table, axis=0, dtype=np.int64)
        disputed, agreed = (calling * (len(table) - calling)).sum(), (calling * (calling - 1) // 2).sum()
        distances += [disputed / (disputed + agreed)] if disputed + agreed else []
    return _mean(distances)


def meanings(society: Society) -> float | None:
    return _mean(len({bits.tobytes() for bits in table}) for table in _meanings_by_word(society))


def definition_length(society: Society) -> float | None:
    return _mean(length(entry.definition) for agent in _honest(society) for entry in agent.lexicon.entries.values())


def labels(society: Society) -> int:
    return society.departed["labels"] + sum(agent.labels_heard for agent in society.agents.values())


def lessons(society: Society) -> int:
    return society.departed["lessons"] + sum(agent.lessons_taken for agent in society.agents.values())


def converged_at(curves: Sequence[Values], level: float) -> float | None:
    """The first measurement from which success stays at this level."""
    game = None
    for point in reversed(curves):
        if (point["success"] or 0) < level:
            break
        game = point["game"]
    return game


class Scorer:
    """Held-out F1: over all words for each honest agent, and then the mean of the agents.

    An agent is scored against the meaning that it sees. One that only hears a word is scored against the nearest
    of the meanings that others see. Classes of an agent's own ontology are left out.
    """

    def __init__(self, society: Society) -> None:
        self._society, self._world = society, society.world
        self._held = np.flatnonzero(society.world.held_out)
        self._truths: dict[Meaning, tuple[int, int]] = {}
        self._pools: dict[Source, tuple[View, ClassLearner]] = {}
        self._pooled: dict[tuple[Source, str], tuple[Labels, int]] = {}
        self._alone: dict[tuple[str, str], tuple[Concept, int]] = {}
        self._has = {
            source: self._mask(society.world.public(source, source.topics))
            for source in self._world.distinct_sources
        }

    def society(self, agents: Iterable[Agent] | None = None, words: Sequence[str] = ()) -> float | None:
        def predicted(agent: Agent, word: str) -> int:
            covered = self._society.meanings[agent.name].get(word)
            return 0 if covered is None else self._mask(covered)

        return self._f1(predicted, agents, words)

    def alone(self) -> float | None:
        def predicted(agent: Agent, word: str) -> int:
            entry, key = agent.lexicon.entries.get(word), (agent.name, word)
            definition = entry.alone if entry else BOTTOM
            if key not in self._alone or self._alone[key][0] is not definition:
                self._alone[key] = definition, self._mask(self._society.covered(agent, definition))
            return self._alone[key][1]

        return self._f1(predicted)

    def pooled(self) -> float | None:
        """One learner with the whole vocabulary, given the majority of what all the agents present saw."""
        found: dict[tuple[Source, str], int] = {}

        def predicted(agent: Agent, word: str) -> int:
            key = self._world.sources[agent.group.name], word
            if key not in found:
                found[key] = self._fit_pooled(*key)
            return found[key]

        return self._f1(predicted)

    def _fit_pooled(self, source: Source, word: str) -> int:
        world = self._world
        if source not in self._pools:
            view = world.whole_view(source)
            self._pools[source] = view, learner_for(view.vocabulary.index, self._society.settings)
        view, learner = self._pools[source]
        ids, seen = view.scope.ids, []
        for agent in self._society.agents.values():
            if entry := agent.lexicon.entries.get(word):
                own, names = entry.own, agent.view.scope.names
                if agent.view.scope is not view.scope:
                    own = {ids[names[at]]: label for at, label in own.items() if names[at] in ids}
                seen.append(Witness(agent.name, 1.0, own))
        voted = vote(seen)
        if (source, word) not in self._pooled or self._pooled[source, word][0] != voted:
            covered = world.public(source, view.extension(fit(learner, voted, world.seed)))
            self._pooled[source, word] = voted, self._mask(covered)
        return self._pooled[source, word][1]

    def _f1(
        self,
        predicted: Callable[[Agent, str], int],
        agents: Iterable[Agent] | None = None,
        words: Sequence[str] = (),
    ) -> float | None:
        scores, standards = [], {}
        for agent in _honest(self._society) if agents is None else agents:
            if (group := agent.group.name) not in standards:
                standards[group] = {word: self._standards(group, word) for word in words or self._world.words}
            right = wrong = 0
            for word, candidates in standards[group].items():
                if candidates:
                    calls = predicted(agent, word)
                    errors, hits = min(
                        (((calls & known) ^ members).bit_count(), (calls & members).bit_count())
                        for members, known in candidates
                    )
                    right, wrong = right + 2 * hits, wrong + errors
            scores += [right / (right + wrong)] if right + wrong else []
        return _mean(scores)

    def _standards(self, group: str, word: str) -> list[tuple[int, int]]:
        """The members of each meaning that counts as right, and the individuals on which it can be judged."""
        world, source = self._world, self._world.sources[group]
        seeing = [name for name, each in world.meanings.items() if word in each and world.groups[name].sample]
        if group in seeing and not source.is_world:
            return []
        standards = []
        for meaning in (world.meanings[name][word] for name in ([group] if group in seeing else seeing)):
            if meaning not in self._truths:
                members = self._mask(world.public(meaning.source, meaning.members))
                self._truths[meaning] = members, self._has[meaning.source]
            members, known = self._truths[meaning]
            standards.append((members & self._has[source], known & self._has[source]))
        return standards

    def _mask(self, covered: Bits) -> int:
        return int.from_bytes(np.packbits(covered[self._held]).tobytes())


class Measures:
    def __init__(self, society: Society) -> None:
        self._society = society
        self.scorer = scorer = Scorer(society)
        self._measures: dict[str, Measure] = {
            "success": success,
            "f1": lambda _: scorer.society(),
            "f1_alone": lambda _: scorer.alone(),
            "f1_pooled": lambda _: scorer.pooled(),
            "diversity": diversity,
            "meanings": meanings,
            "length": definition_length,
            "labels": labels,
            "lessons": lessons,
            "agents": lambda society: len(society.agents),
        }
        with naming_the_key("measures"):
            for name in society.world.spec.measures:
                if name in ("game", "converged_at"):
                    raise InputError(f"{name} is measured already")
                self._measures[name] = plugins.load("measures", name, self._measures)

    def take(self) -> Values:
        return {name: _number(name, measure(self._society)) for name, measure in self._measures.items()}


def _number(name: str, value: object) -> float | None:
    if value is not None and not isinstance(value, Real):
        raise InputError(f"measures: {name} gave {type(value).__name__}, not a number or None")
    return round(float(value), 6) if value is not None and math.isfinite(value) else None


def _honest(society: Society) -> Iterator[Agent]:
    return (agent for agent in society.agents.values() if not agent.group.lying)


def _meanings_by_word(society: Society) -> Iterator[list[Bits]]:
    own, common = [society.meanings[agent.name] for agent in _honest(society)], society.world.common
    for word in society.world.words:
        if table := [each[word][common] for each in own if word in each]:
            yield table


def _mean(values: Iterable[float]) -> float | None:
    return fmean(listed) if (listed := list(values)) else None
