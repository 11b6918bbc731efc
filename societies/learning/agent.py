"""ostend's own member. It weighs whoever gives it labels, and fits a class expression to those that it believes."""

from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from ...agents.settings import Settings
from ...learner import ClassLearner
from ...ontologies.index import Bits, Index
from ...ontologies.model.concepts import Concept
from ..member import Member
from ..rules import Dispute, witness
from ..seat import Labels
from .lexicon import LexicalEntry, Lexicon
from .trust import HeardLabels, Witness

_SPARING_GAMES = 2
"""After so many failed games with one peer on one word, it passes on whole samples."""
ENTRIES = TypeAdapter(dict[str, LexicalEntry], config={"defer_build": True})


def learner_for(index: Index, settings: Settings) -> ClassLearner:
    return ClassLearner(index, language=settings.language, parts=settings.parts)


class Agent(Member):
    """What it makes of the labels is in its `lexicon`."""

    def begin(self) -> None:
        seat = self.seat
        learner = learner_for(seat.view.vocabulary.index, seat.settings)
        self.lexicon = Lexicon(seat.name, seat.view, learner, seat.group.noise, seat.seed)

    def learn(self, word: str, labels: Labels) -> None:
        lexicon = self.lexicon
        if labels.teller is None:
            lexicon.see(word, dict(labels), labels.seen, labels.definition)
            lexicon.note_exceptions(word)
            return
        account = HeardLabels(labels.source, labels.teller, labels.seen, dict(labels), hearsay=bool(labels.hops))
        if labels.hops is None or labels.definition is None:
            lexicon.hear(word, account, labels.changed)
            return
        if labels.source not in (teachers := lexicon.entry(word).teachers):  # An elder teaches without being asked.
            teachers.append(labels.source)
        lexicon.learn(word, account, labels.definition, labels.hops)
        lexicon.note_exceptions(word)

    def holds(self, word: str, individual: int) -> bool:
        return bool(self.extension(word)[individual])

    def extension(self, word: str) -> Bits:
        return self.lexicon.members(word)

    def describe(self, word: str) -> Concept:
        return self.lexicon.entry(word).definition

    def rests_on(self, word: str) -> int:
        return len(self.lexicon.camp(word)[1])

    def wants_lesson(self, word: str, peer: str) -> bool:
        entry = self.lexicon.entry(word)
        teachers = [each.teller for each in entry.accounts if each.is_direct and each.teller in entry.teachers]
        lessons = sum(map(self.lexicon.believes, teachers))
        if peer in entry.teachers or lessons >= self.seat.most_lessons or not self.lexicon.believes(peer):
            return False
        entry.teachers.append(peer)
        return True

    def testify(self, word: str, individual: int, peer: str) -> list[Witness]:
        """First-hand labels that it believes. A peer that it distrusts gets only its own sample."""
        camp, changed = self.lexicon.camp(word)[0], self.lexicon.entry(word).changed
        is_trusted = self.lexicon.believes(peer)
        offered = [each for each in camp if not each.hearsay and (is_trusted or each.name == self.name)]
        if changed:
            offered = [replace(each, changed=changed) for each in offered]
        if self.seat.has_repair_rule:
            return offered
        return self._chosen(word, individual, peer, offered)

    def _chosen(self, word: str, individual: int, peer: str, offered: list[Witness]) -> list[Witness]:
        """While all labels agree, it gives the one in dispute and those that have refuted its own definitions.

        It takes whole samples to tell who errs, lies or means something else. So it gives one to a stranger, and
        follows the rule `witness` once labels are in doubt or second-hand, or if the peer goes on disagreeing.
        """
        lexicon, entry = self.lexicon, self.lexicon.entry(word)
        entry.failures[peer] = entry.failures.get(peer, 0) + 1
        is_unchecked = not entry.own or any(each.hearsay for each in entry.accounts)
        if entry.failures[peer] > _SPARING_GAMES or is_unchecked or lexicon.is_contested(word):
            return witness(
                Dispute(word, individual, self.name, peer, self.seat.untold(word, individual, peer, offered))
            )
        chosen, wanted = list[Witness](), {individual, *entry.surprises}
        backing = next((each for each in offered if individual in each.labels and each.name != peer), None)
        if backing is None:
            return chosen
        if not any(peer in each.shown for each in lexicon.entries.values()):
            entry.shown.append(peer)
            chosen.append(backing)
            wanted -= backing.labels.keys()
        for each in offered:
            if each.name != peer and (found := sorted(wanted & each.labels.keys())):
                chosen.append(replace(each, labels={at: each.labels[at] for at in found}))
                wanted.difference_update(found)
        return chosen

    def disagree(self, word: str, individual: int, peer: str) -> None:
        lexicon, entry = self.lexicon, self.lexicon.entry(word)
        if peer in entry.teachers:
            # A teacher's correction is one more label of its lesson.
            lesson = next((each for each in entry.accounts if each.is_direct and each.source == peer), None)
            if lesson and lesson.labels.get(individual) != (label := not self.holds(word, individual)):
                lexicon.hear(word, replace(lesson, labels={individual: label}))
        lexicon.reconsider(word, individual if lexicon.believes(peer) else None)
        lexicon.note_exceptions(word)

    def state(self) -> Any:
        return ENTRIES.dump_python(self.lexicon.entries, mode="json")

    def restore(self, state: Any) -> None:
        self.lexicon.entries = ENTRIES.validate_python(state)
