"""One agent of a society: its side of games and lessons. What it makes of the labels is in lexicon.py."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from ...agents.session.party import Party
from ...agents.settings import Settings
from ...base.errors import InputError
from ...learner import ClassLearner
from ...ontologies.index import Bits, Index
from ...ontologies.model.concepts import Concept
from ...protocols.games import Claim, Move, Report, Teaching, Testimony, Verdict
from ..environment import sight
from ..environment.world import Meaning, World
from ..rules import Dispute, Repair
from ..schema import Cause
from ..spec import AgentGroup
from .lessons import WordLesson
from .lexicon import LexicalEntry, Lexicon
from .trust import HeardLabels, Witness

REPORT_SIZE = 100
"""A witness with more labels gives about this many at a time."""
_YES, _UNSHARED, _TEACH = (Verdict(answer=answer) for answer in ("yes", "unshared", "teach"))


def learner_for(index: Index, settings: Settings) -> ClassLearner:
    return ClassLearner(index, language=settings.language, parts=settings.parts)


class Agent:
    """`on_revision` is told the word, the cause and the peer whenever a definition changes."""

    def __init__(
        self,
        name: str,
        group: AgentGroup,
        world: World,
        settings: Settings,
        repair: Repair,
        on_revision: Callable[["Agent", str, Cause, str | None], None],
    ) -> None:
        self.name, self.group = name, group
        self.view = world.view(group, name)
        self.topics: list[int] = np.flatnonzero(self.view.scope.topics).tolist()
        self.members: dict[str, list[int]] = {}
        """For each word, the topics that the agent would say it of, lies included."""
        self.labels_heard = 0
        self.lessons_taken = 0
        learner = learner_for(self.view.vocabulary.index, settings)
        self.lexicon = Lexicon(name, self.view, learner, group.noise, world.seed)
        self._world, self._settings, self._repair, self._on_revision = world, settings, repair, on_revision
        self._definitions: dict[str, Concept] = {}
        """As they were when `on_revision` was last told."""
        self._says: dict[str, bytes] = {}
        """`members` with a byte for each individual, which is quicker to look up than an array."""
        self._lies: dict[str, Bits] = {}
        self._claim: tuple[str, int] = ("", 0)
        """What the present game is about."""
        self._lesson: tuple[WordLesson, Party] | None = None

    def look(self, word: str, meaning: Meaning, game: int) -> None:
        labels = sight.observations(self._world.seed, self.name, self.group, self.view, word, meaning)
        if labels:
            has_the_class = not meaning.source.is_world and self.group.vocabulary == 1
            self.lexicon.see(word, labels, game, meaning.concept if has_the_class else None)
            self._adopt(word, "sight", None)

    def restore(self, entries: dict[str, LexicalEntry]) -> None:
        self.lexicon.entries = entries
        for word, entry in entries.items():
            self._definitions[word] = entry.definition
            self._update_speech(word)

    def claim(self, word: str, individual: int) -> Claim:
        if word not in self._says or not 0 <= individual < len(self.view.scope.names):
            raise InputError(f"game: {self.name} cannot say {word!r} of the individual {individual}")
        self._claim = word, individual
        holds, hops = bool(self._says[word][individual]), self.lexicon.entries[word].hops
        return Claim(word=word, individual=self.view.scope.names[individual], holds=holds, hops=hops)

    def teach(self, word: str, pupil: "Agent", game: int) -> Teaching | None:
        """The offer that opens a lesson, unless the two have no member of the word in common."""
        names, members = self.view.scope.names, self.members.get(word, [])
        pupil._entry_for(word, self.name).teachers.append(self.name)
        if not any(names[member] in pupil.view.scope.ids for member in members):
            return None
        settings = replace(self._settings, seed=self._world.seed * 2**32 + game)
        lesson = WordLesson(word, np.array(members), self.view.vocabulary, pupil.view.vocabulary, settings)
        self._lesson, pupil._lesson = (lesson, lesson.teacher), (lesson, lesson.pupil)
        assert lesson.teacher.last_sent is not None
        return Teaching(word=word, hops=self.lexicon.entries[word].hops, message=lesson.teacher.last_sent)

    def receive(self, peer: str, move: Move, game: int) -> Move | None:
        """The answer, or None if the exchange is over."""
        match move:
            case Claim():
                return self._judge(peer, move)
            case Verdict(answer="no", reports=reports):
                testimony = Testimony(reports=self._testify(peer))
                self._take_reports(peer, reports)
                return testimony
            case Verdict():
                return None
            case Testimony(reports=reports):
                self._take_reports(peer, reports)
                return None
            case Teaching():
                return self._continue_lesson(peer, move, game)

    def _judge(self, peer: str, claim: Claim) -> Verdict:
        word, individual = claim.word, self.view.scope.ids.get(claim.individual)
        says = self._says.get(word)
        if individual is None:
            return _UNSHARED
        if says is not None and says[individual] == claim.holds:
            return _YES
        self._claim = word, individual
        entry = self._entry_for(word, peer)
        lessons = sum(account.is_direct and account.teller in entry.teachers for account in entry.accounts)
        is_wanted = claim.hops < entry.hops and peer not in entry.teachers and lessons < self._world.spec.teachers
        if is_wanted and self.lexicon.believes(peer):
            return _TEACH
        return Verdict(answer="no", reports=self._testify(peer))

    def _entry_for(self, word: str, peer: str) -> LexicalEntry:
        if word not in self.lexicon.entries:
            self.lexicon.entries[word] = LexicalEntry()
            self._adopt(word, "hearing", peer)
        return self.lexicon.entries[word]

    def _testify(self, peer: str) -> tuple[Report, ...]:
        """The labels that the repair rule chooses to pass on after a failed game."""
        word, individual = self._claim
        entry = self.lexicon.entries[word]
        told = entry.told.get(peer, [])
        # A peer that the agent distrusts gets only the agent's own sample.
        camp = self.lexicon.camp(word)[0]
        camp = camp if self.lexicon.believes(peer) else [each for each in camp if each.name == self.name]
        pages = (_page(each, individual) for each in camp if not each.hearsay and each.name != peer)
        untold = [page for page in pages if _fingerprint(page) not in told]
        reports = []
        for chosen in self._repair(Dispute(word, individual, self.name, peer, untold)):
            if (fingerprint := _fingerprint(chosen)) not in told:
                told = entry.told[peer] = [*told, fingerprint]
                reports.append(self._report(word, chosen, entry.changed))
        return tuple(reports)

    def _report(self, word: str, witness: Witness, changed: int) -> Report:
        names, lies = self.view.scope.names, self._lies.get(word)
        said = sorted(
            (individual, label if lies is None else label != lies[individual])
            for individual, label in witness.labels.items()
        )
        return Report(
            source=witness.name,
            seen=witness.seen,
            changed=changed,
            members=tuple(names[individual] for individual, label in said if label),
            non_members=tuple(names[individual] for individual, label in said if not label),
        )

    def _take_reports(self, peer: str, reports: Iterable[Report]) -> None:
        (word, individual), ids = self._claim, self.view.scope.ids
        for report in reports:
            self.labels_heard += len(report.members) + len(report.non_members)
            labels = {ids[name]: False for name in report.non_members if name in ids}
            labels |= {ids[name]: True for name in report.members if name in ids}
            self.lexicon.hear(word, HeardLabels(report.source, peer, report.seen, labels), report.changed)
        entry = self.lexicon.entries[word]
        if peer in entry.teachers:
            # A teacher's correction is one more label of its lesson.
            believed = self._says[word][individual] ^ (word in self._lies and self._lies[word][individual])
            lesson = next((each for each in entry.accounts if each.is_direct and each.source == peer), None)
            if lesson and lesson.labels.get(individual) != (label := not believed):
                self.labels_heard += 1
                self.lexicon.hear(word, replace(lesson, labels={individual: label}))
        self.lexicon.reconsider(word, individual if self.lexicon.believes(peer) else None)
        self._adopt(word, "repair", peer)

    def _continue_lesson(self, peer: str, move: Teaching, game: int) -> Teaching | None:
        assert self._lesson is not None
        (lesson, party), word = self._lesson, move.word
        answer = party.receive(move.message)
        if party.closed:
            self._lesson = None
        if party.closed and party is lesson.pupil:
            if learned := lesson.learned():
                definition, labels, told = learned
                self.labels_heard, self.lessons_taken = self.labels_heard + told, self.lessons_taken + 1
                account = HeardLabels(peer, peer, game, labels, hearsay=move.hops > 0)
                self.lexicon.learn(word, account, definition, move.hops)
            self._adopt(word, "lesson", peer)
        return answer and Teaching(word=word, hops=self.lexicon.entries[word].hops, message=answer)

    def _adopt(self, word: str, cause: Cause, peer: str | None) -> None:
        """Speak by the lexicon's present definition from now on."""
        definition = self.lexicon.entries[word].definition
        is_revised = self._definitions.get(word) != definition
        if self.lexicon.note_exceptions(word) or is_revised:
            self._definitions[word] = definition
            self._update_speech(word)
        if is_revised:
            self._on_revision(self, word, cause, peer)

    def _update_speech(self, word: str) -> None:
        scope = self.view.scope
        says = self.lexicon.members(word)[: len(scope.names)] & scope.topics
        if self.group.lying:
            self._lies[word] = sight.lies(self._world.seed, self.name, self.group, self.view, word)
            says ^= self._lies[word]
        self._says[word] = says.tobytes()
        members = self.members | {word: np.flatnonzero(says).tolist()}
        self.members = {each: members[each] for each in self._world.words if members.get(each)}


def _page(witness: Witness, individual: int) -> Witness:
    """The part of a long report that would hold the individual."""
    pages = -(-len(witness.labels) // REPORT_SIZE)
    if pages <= 1:
        return witness
    return replace(
        witness, labels={i: label for i, label in witness.labels.items() if (i - individual) % pages == 0}
    )


def _fingerprint(witness: Witness) -> int:
    """The same in every process, which the hash of a string is not."""
    return hash((zlib.crc32(witness.name.encode()), frozenset(witness.labels.items())))
