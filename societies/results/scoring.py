"""F1 on the held-out individuals, for the society and for its two baselines."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean

import numpy as np

from ...learner import ClassLearner
from ...ontologies.index import Bits
from ..environment.views import AgentView
from ..environment.world import Meaning, SourceOntology
from ..learning.agent import learner_for
from ..learning.lexicon import fit
from ..learning.trust import Labelling, Witness, vote
from ..player import Participant, Player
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
        self._pooled: dict[tuple[SourceOntology, str], tuple[list[Witness], Labelling, int]] = {}
        self._masks: dict[tuple[bool, str, str], tuple[Bits, int]] = {}
        self._has = {
            source: self._mask(self._world.public(source, source.topics)) for source in self._world.sources.values()
        }

    def society(self, players: Iterable[Participant] | None = None, words: Sequence[str] = ()) -> float | None:
        def predicted(player: Participant, word: str) -> int:
            revision = self._society.definitions[player.name].get(word)
            return self._calls(player, word, revision and revision.covered, is_alone=False)

        return self._f1(predicted, players, words)

    def alone(self) -> float | None:
        """Of the meanings that the agents' own samples gave."""
        return self._f1(lambda player, word: self._calls(player, word, player.alone.get(word), is_alone=True))

    def pooled(self) -> float | None:
        """One learner with the whole vocabulary, given the majority of what all the agents present saw.

        There is none where members run apart, since nobody has their files.
        """
        found: dict[tuple[SourceOntology, str], int] = {}

        def predicted(player: Participant, word: str) -> int:
            key = self._world.ontologies[player.group.name], word
            if key not in found:
                found[key] = self._fit_pooled(*key)
            return found[key]

        return None if self._society.is_apart else self._f1(predicted)

    def _calls(self, player: Participant, word: str, covered: Bits | None, *, is_alone: bool) -> int:
        """The held-out individuals among `covered`, which runs over the player's source."""
        if covered is None:
            return 0
        key = is_alone, player.name, word
        if key not in self._masks or self._masks[key][0] is not covered:
            public = self._world.public(self._world.sources[player.group.name], covered)
            self._masks[key] = covered, self._mask(public)
        return self._masks[key][1]

    def _fit_pooled(self, source: SourceOntology, word: str) -> int:
        world = self._world
        if source not in self._pools:
            view = world.whole_view(source)
            self._pools[source] = view, learner_for(view.vocabulary.index, self._society.settings)
        view, learner = self._pools[source]
        ids, seen = view.scope.ids, []
        for player in self._society.players.values():
            if isinstance(player, Player) and (own := player.seat.seen.get(word)):
                names = player.view.scope.names
                if player.view.scope is not view.scope:
                    own = {ids[names[at]]: label for at, label in own.items() if names[at] in ids}
                seen.append(Witness(player.name, 1.0, own))
        before = self._pooled.get((source, word))
        voted = before[1] if before and before[0] == seen else vote(seen)
        if before and before[1] == voted:
            mask = before[2]
        else:
            mask = self._mask(world.public(source, view.extension(fit(learner, voted, world.seed))))
        self._pooled[source, word] = seen, voted, mask
        return mask

    def _f1(
        self,
        predicted: Callable[[Participant, str], int],
        players: Iterable[Participant] | None = None,
        words: Sequence[str] = (),
    ) -> float | None:
        scores, answers = [], {}
        for player in self._society.scored_players() if players is None else players:
            if (group := player.group.name) not in answers:
                answers[group] = {word: self._right_answers(group, word) for word in words or self._world.words}
            right = wrong = 0
            for word, candidates in answers[group].items():
                if candidates:
                    calls = predicted(player, word)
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
