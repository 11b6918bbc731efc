"""F1 on the held-out individuals, for the society and for its two baselines."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from ...learner import ClassLearner
from ...ontologies.index import Bits
from ...ontologies.model.concepts import BOTTOM, Concept
from ..environment.views import AgentView
from ..environment.world import Meaning, SourceOntology
from ..learning.agent import Agent, learner_for
from ..learning.lexicon import fit
from ..learning.trust import Labelling, Witness, vote
from ..society import Society


class Scorer:
    """Held-out F1: over all words for each honest agent, and then the mean of the agents.

    An agent is scored against the meaning that it sees. One that only hears a word is scored against the nearest
    of the meanings that others see. Classes of an agent's own ontology are left out.

    A set of held-out individuals is an integer with a bit for each, since every agent is scored on every word at
    each measurement, and small arrays are slow.
    """

    def __init__(self, society: Society) -> None:
        self._society, self._world = society, society.world
        self._held = np.flatnonzero(society.world.held_out)
        self._truths: dict[Meaning, tuple[int, int]] = {}
        self._pools: dict[SourceOntology, tuple[AgentView, ClassLearner]] = {}
        self._pooled: dict[tuple[SourceOntology, str], tuple[Labelling, int]] = {}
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
        """Of the definitions that the agents' own samples gave."""

        def predicted(agent: Agent, word: str) -> int:
            entry, key = agent.lexicon.entries.get(word), (agent.name, word)
            definition = entry.alone if entry else BOTTOM
            if key not in self._alone or self._alone[key][0] is not definition:
                self._alone[key] = definition, self._mask(self._society.covered(agent, definition))
            return self._alone[key][1]

        return self._f1(predicted)

    def pooled(self) -> float | None:
        """One learner with the whole vocabulary, given the majority of what all the agents present saw."""
        found: dict[tuple[SourceOntology, str], int] = {}

        def predicted(agent: Agent, word: str) -> int:
            key = self._world.sources[agent.group.name], word
            if key not in found:
                found[key] = self._fit_pooled(*key)
            return found[key]

        return self._f1(predicted)

    def _fit_pooled(self, source: SourceOntology, word: str) -> int:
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
        scores, answers = [], {}
        for agent in self._society.honest_agents() if agents is None else agents:
            if (group := agent.group.name) not in answers:
                answers[group] = {word: self._right_answers(group, word) for word in words or self._world.words}
            right = wrong = 0
            for word, candidates in answers[group].items():
                if candidates:
                    calls = predicted(agent, word)
                    errors, hits = min(
                        (((calls & known) ^ members).bit_count(), (calls & members).bit_count())
                        for members, known in candidates
                    )
                    right, wrong = right + 2 * hits, wrong + errors
            scores += [right / (right + wrong)] if right + wrong else []
        return fmean(scores) if scores else None

    def _right_answers(self, group: str, word: str) -> list[tuple[int, int]]:
        """The members of each meaning that counts as right, and the individuals on which it can be judged."""
        world, source = self._world, self._world.sources[group]
        seeing = [name for name, each in world.meanings.items() if word in each and world.groups[name].sample]
        if group in seeing and not source.is_world:
            return []
        answers = []
        for meaning in (world.meanings[name][word] for name in ([group] if group in seeing else seeing)):
            if meaning not in self._truths:
                members = self._mask(world.public(meaning.source, meaning.members))
                self._truths[meaning] = members, self._has[meaning.source]
            members, known = self._truths[meaning]
            answers.append((members & self._has[source], known & self._has[source]))
        return answers

    def _mask(self, covered: Bits) -> int:
        return int.from_bytes(np.packbits(covered[self._held]).tobytes())
