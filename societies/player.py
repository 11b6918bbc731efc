"""A member's side of games and lessons. It turns the member's answers into moves, and peers' moves into calls."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import lru_cache
from numbers import Integral
from types import TracebackType
from typing import Any, Protocol

import numpy as np
from pydantic import Field, JsonValue, ValidationError

from ..agents.session.shared import SharedNames
from ..base.errors import InputError, OstendError
from ..base.records import Count, Record
from ..base.wording import excerpt
from ..ontologies.index import Bits
from ..ontologies.model.concepts import Concept, length
from ..ontologies.notation import manchester
from ..protocols.games import UNNAMED, Claim, Move, Report, Teaching, Testimony, Verdict
from .environment import sight
from .environment.world import World
from .learning.lessons import WordLesson
from .learning.trust import Witness
from .member import Member, MemberError, Nonsense, truth
from .rules import Dispute, Repair
from .schema import Cause, PackedBits
from .seat import UNTAUGHT, Labels, Seat
from .spec import AgentGroup

UNDESCRIBED = "(not described)"
_YES, _UNSHARED, _TEACH = (Verdict(answer=answer) for answer in ("yes", "unshared", "teach"))
_claim_of = lru_cache(2**14)(Claim)
"""Most claims have been made before, and building one costs as much as the rest of a game."""


@dataclass(frozen=True, slots=True)
class Revision:
    """What a member means by a word from now on."""

    word: str
    cause: Cause
    peer: str | None
    definition: str
    length: int | None
    """None unless the definition is a class expression."""
    labels: int
    covered: PackedBits
    """Over the individuals of the member's source, held-out ones included."""


class Silent(Exception):
    """A member that runs apart has stopped answering."""

    def __init__(self, name: str) -> None:
        self.name = name


class Host(Protocol):
    """What a player needs of the society around it."""

    @property
    def is_apart(self) -> bool:
        """Whether members run apart. A player then names to a peer only the individuals that both have."""
        ...

    def shared_names(self, player: "Player", peer: str) -> list[str]:
        """The agreed name of each individual that both have, in order."""
        ...

    def revised(self, player: "Participant", revision: Revision) -> None: ...


class Participant(ABC):
    """A member as the society deals with it, in this process or in another. It is a game's `Speaker`."""

    def __init__(self, name: str, group: AgentGroup, kind: str, member: Member, words: list[str]) -> None:
        self.name, self.group, self.kind, self.member = name, group, kind, member
        self.on_demand = member.on_demand
        self.topics: list[int] = []
        self.members: dict[str, list[int]] = {}
        """For each word, the topics that the member would say it of, lies included."""
        self.alone: dict[str, Bits] = {}
        """For each word that it sees, what its own sample would lead it to mean, over its source's individuals."""
        self.labels_heard = self.lessons_taken = 0
        self._words = words

    @abstractmethod
    def begin(self, game: int) -> None:
        """Show the member its sample of each word that it sees."""

    @abstractmethod
    def claim(self, word: str, individual: int, hearer: str) -> Claim: ...

    @abstractmethod
    def teach(self, word: str, pupil: str, game: int) -> Move | None:
        """The offer that opens a lesson, unless the two have no member of the word in common."""

    @abstractmethod
    def receive(self, peer: str, move: Move, game: int) -> Move | None:
        """The answer, or None if the exchange is over."""

    @abstractmethod
    def state(self) -> Any: ...

    @abstractmethod
    def restore(self, state: Any) -> None: ...

    def _speak_of(self, word: str, individuals: list[int]) -> None:
        """The words stay in the society's order, which the games' random draws depend on."""
        members = self.members | {word: individuals}
        self.members = {each: members[each] for each in self._words if members.get(each)}

    def _check_claim(self, word: str, individual: int, is_known: bool) -> None:
        if not is_known:
            raise InputError(f"game: {self.name} cannot say {word!r} of the individual {individual}")


class _WordRecord(Record):
    """What a checkpoint holds of one word, beside the member's own state."""

    hops: Count | None = None
    given: Count = 0
    told: dict[str, list[int]] = Field(default_factory=dict)
    seen: Count | None = None
    changed: Count = 0
    alone: PackedBits | None = None


class _PlayerRecord(Record):
    labels: Count
    lessons: Count
    words: dict[str, _WordRecord]
    member: JsonValue


class _Blame(AbstractContextManager[None]):
    """Turns whatever goes wrong in a member's code into one line that names the member."""

    def __init__(self, who: str) -> None:
        self._who = who

    def __exit__(self, _: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if not isinstance(error, Exception | SystemExit) or isinstance(error, MemberError):
            return
        if isinstance(error, Nonsense | OstendError):
            what = str(error) if isinstance(error, Nonsense) else f"failed: {error}"
        else:
            while trace and trace.tb_next and trace.tb_frame.f_globals.get("__package__") == __package__:
                trace = trace.tb_next
            place = f" in {trace.tb_frame.f_code.co_name}, line {trace.tb_lineno}" if trace else ""
            what = f"failed{place}, with {type(error).__name__}: {excerpt(' '.join(str(error).split()), 300)}"
        raise MemberError(f"the member {self._who} {what}") from error


class Player(Participant):
    """A member in this process. It shares nothing with other players, and hears of them only by their moves."""

    def __init__(
        self, seat: Seat, kind: str, make: Callable[[], Member], world: World, repair: Repair, host: Host
    ) -> None:
        self.seat, self.view = seat, seat.view
        self._make, self._world, self._repair, self._host = make, world, repair, host
        self._blame = _Blame(f"{seat.name} ({kind})")
        super().__init__(seat.name, seat.group, kind, self._seated(), world.words)
        self.topics = np.flatnonzero(self.view.scope.topics).tolist()
        self.meant: dict[str, tuple[str | Concept | None, Revision]] = {}
        """For each word that it has met, its description and its last revision."""
        self._given: dict[str, int] = {}
        self._says: dict[str, bytes] = {}
        """`members` with a byte for each individual, which is quicker to look up than an array."""
        self._lies: dict[str, Bits] = {}
        self._shared: dict[str, SharedNames] = {}
        self._claim: tuple[str, int] = ("", 0)
        """What the present game is about."""
        self._lesson: WordLesson | None = None

    def begin(self, game: int) -> None:
        for word in self._world.meanings[self.group.name]:
            self.look(word, game)

    def look(self, word: str, game: int) -> None:
        before = self.seat.seen.get(word)
        if not (labels := self._sample(word, game)):
            return
        labels.changed = 0 if before is None else before.changed if before == labels else game
        self.seat.seen[word], self.seat.hops[word] = labels, int(len(labels) < len(self.topics))
        self.seat.told.pop(word, None)
        is_fresh = word not in self.meant
        self._give(word, labels)
        self._revise(word, "sight", None)
        if is_fresh:
            self.alone[word] = self.meant[word][1].covered
        elif before != labels and not self.on_demand:
            with self._blame:
                (unspoilt := self._seated()).learn(word, labels)
                self.alone[word] = self._covered(self._description(unspoilt, word), self._extension(unspoilt, word))

    def claim(self, word: str, individual: int, hearer: str) -> Claim:
        self._check_claim(word, individual, word in self._says and 0 <= individual < len(self.view.scope.names))
        self._claim = word, individual
        holds, hops = bool(self._says[word][individual]), self.seat.hops.get(word, UNTAUGHT)
        name = self._name_for(hearer, individual) or UNNAMED
        return _claim_of(word=word, individual=name, holds=holds, hops=UNTAUGHT if self.on_demand else hops)

    def teach(self, word: str, pupil: str, game: int) -> Teaching | None:
        shared, members = self._shared_with(pupil), self.members.get(word, [])
        if not any(map(shared.of, members)):
            return None
        self._lesson = WordLesson.given(word, np.array(members), shared, self.seat, game)
        assert self._lesson.party.last_sent is not None
        return Teaching(word=word, hops=self.seat.hops.get(word, UNTAUGHT), message=self._lesson.party.last_sent)

    def receive(self, peer: str, move: Move, game: int) -> Move | None:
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

    def state(self) -> Any:
        words = {
            word: _WordRecord(
                hops=self.seat.hops.get(word),
                given=self._given.get(word, 0),
                told=self.seat.told.get(word, {}),
                seen=self.seat.seen[word].seen if word in self.seat.seen else None,
                changed=self.seat.seen[word].changed if word in self.seat.seen else 0,
                alone=self.alone.get(word),
            )
            for word in self.meant
        }
        with self._blame:
            state = self.member.state()
            try:
                record = _PlayerRecord(
                    labels=self.labels_heard, lessons=self.lessons_taken, words=words, member=state
                )
            except ValidationError:
                raise Nonsense("gave a state that JSON cannot hold") from None
        return record.model_dump(mode="json")

    def restore(self, state: Any) -> None:
        record = _PlayerRecord.model_validate(state)
        self.labels_heard, self.lessons_taken = record.labels, record.lessons
        for word, saved in record.words.items():
            self._given[word], self.seat.told[word] = saved.given, saved.told
            if saved.hops is not None:
                self.seat.hops[word] = saved.hops
            if saved.seen is not None:
                self.seat.seen[word] = self._sample(word, saved.seen)
                self.seat.seen[word].changed = saved.changed
            if saved.alone is not None:
                self.alone[word] = saved.alone
        with self._blame:
            self.member.restore(record.member)
        for word in record.words:
            self._revise(word, "sight", None)

    def labels_of(self, word: str) -> int:
        with self._blame:
            count = self.member.rests_on(word)
            return self._given.get(word, 0) if count is None else max(0, int(count))

    def is_consistent(self) -> bool:
        """Whether the member, asked about each individual again, still says what its speech was made from."""
        with self._blame:
            for word in self.meant:
                answers, says = Member.extension(self.member, word), self._says[word]
                self._update_speech(word, answers)
                if self._says[word] != says:
                    return False
        return True

    def _seated(self) -> Member:
        with self._blame:
            if not isinstance(member := self._make(), Member):
                raise Nonsense(f"is a {type(member).__name__}, and not an ostend.Member")
            member.seat = self.seat
            member.begin()
        return member

    def _sample(self, word: str, game: int) -> Labels:
        meaning = self._world.meanings[self.group.name][word]
        labels = sight.observations(self._world.seed, self.name, self.group, self.view, word, meaning)
        has_the_class = not meaning.source.is_world and self.group.vocabulary == 1
        return Labels(labels, self.name, seen=game, definition=meaning.concept if has_the_class else None)

    def _give(self, word: str, labels: Labels) -> None:
        """The member gets a copy, so that it cannot change what the seat records."""
        self._given[word] = self._given.get(word, 0) + len(labels)
        with self._blame:
            self.member.learn(word, Labels(labels, **vars(labels)))

    def _judge(self, peer: str, claim: Claim) -> Verdict:
        word, individual = claim.word, self.view.scope.ids.get(claim.individual)
        if individual is None:
            return _UNSHARED
        if self.on_demand:
            with self._blame:
                truth(answer := self.member.holds(word, individual))
            if answer is None:
                return _UNSHARED
            self._revise(word, "answer", peer)
        if (says := self._says.get(word)) is not None and says[individual] == claim.holds:
            return _YES
        self._claim = word, individual
        if says is None:
            self._revise(word, "hearing", peer)
        with self._blame:
            if claim.hops < self.seat.hops.get(word, UNTAUGHT) and self.member.wants_lesson(word, peer):
                return _TEACH
        return Verdict(answer="no", reports=self._testify(peer))

    def _testify(self, peer: str) -> tuple[Report, ...]:
        """The labels that the repair rule chooses to pass on after a failed game."""
        word, individual = self._claim
        with self._blame:
            offered = self.member.testify(word, individual, peer)
            if isinstance(offered, Mapping):
                offered = [offered]
            witnesses = [self._witness(each) for each in offered or ()]
        dispute = Dispute(word, individual, self.name, peer, self.seat.untold(word, individual, peer, witnesses))
        chosen = (each for each in self._repair(dispute) if self.seat.tell(word, peer, each))
        return tuple(self._report(word, each, peer) for each in chosen)

    def _witness(self, offered: object) -> Witness:
        if isinstance(offered, Witness):
            return offered
        if not isinstance(offered, Mapping):
            raise Nonsense(f"gave {excerpt(repr(offered))} from testify, and not a dictionary of labels")
        for at, label in offered.items():
            if not (isinstance(at, Integral) and 0 <= int(at) < len(self.view.scope.names)):
                raise Nonsense(f"testified about {excerpt(repr(at))}, which is no individual that it can name")
            if not isinstance(label, bool | np.bool_):
                raise Nonsense(f"testified with the label {excerpt(repr(label))}, and not True or False")
        labels = {int(at): bool(label) for at, label in offered.items()}
        if isinstance(offered, Labels):
            return Witness(offered.source, 1.0, labels, offered.seen, changed=offered.changed)
        return Witness(self.name, 1.0, labels)

    def _report(self, word: str, witness: Witness, peer: str) -> Report:
        lies, sides = self._lies.get(word), (list[str](), list[str]())
        for individual, label in sorted(witness.labels.items()):
            if name := self._name_for(peer, individual):
                sides[bool(label if lies is None else label != lies[individual])].append(name)
        return Report(
            source=witness.name,
            seen=witness.seen,
            changed=witness.changed,
            members=tuple(sides[True]),
            non_members=tuple(sides[False]),
        )

    def _take_reports(self, peer: str, reports: Iterable[Report]) -> None:
        (word, individual), ids = self._claim, self.view.scope.ids
        for report in reports:
            labels = {ids[name]: False for name in report.non_members if name in ids}
            labels |= {ids[name]: True for name in report.members if name in ids}
            self.labels_heard += len(labels)
            self._give(word, Labels(labels, report.source, peer, seen=report.seen, changed=report.changed))
        with self._blame:
            self.member.disagree(word, individual, peer)
        self._revise(word, "repair", peer)

    def _continue_lesson(self, peer: str, move: Teaching, game: int) -> Teaching | None:
        word = move.word
        if move.message.seq == 0:
            self._lesson = WordLesson.taken(self._shared_with(peer), self.seat, game)
            if word not in self.meant:
                self._revise(word, "hearing", peer)
        if (lesson := self._lesson) is None:
            raise MemberError(f"the member {peer} went on with a lesson that had not begun")
        answer = lesson.party.receive(move.message)
        if lesson.party.closed:
            self._lesson = None
            if learned := lesson.learned():
                definition, labels, told = learned
                self.labels_heard, self.lessons_taken = self.labels_heard + told, self.lessons_taken + 1
                self.seat.hops[word] = min(self.seat.hops.get(word, UNTAUGHT), move.hops + 1)
                self._give(word, Labels(labels, peer, peer, seen=game, hops=move.hops, definition=definition))
                self._revise(word, "lesson", peer)
        return answer and Teaching(word=word, hops=self.seat.hops.get(word, UNTAUGHT), message=answer)

    def _name_for(self, peer: str, individual: int) -> str | None:
        if not self._host.is_apart:
            return self.view.scope.names[individual]
        if peer not in self._shared:
            self._shared[peer] = self._shared_with(peer)
        return next(iter(self._shared[peer].of(individual)), None)

    def _shared_with(self, peer: str) -> SharedNames:
        ids = self.view.scope.ids
        names = [name for name in self._host.shared_names(self, peer) if name in ids]  # Some are held out.
        return SharedNames(names, np.fromiter(map(ids.__getitem__, names), np.int64, len(names)))

    def _revise(self, word: str, cause: Cause, peer: str | None) -> None:
        """Speak by the member's present meaning from now on, and tell the host if that is a new one."""
        with self._blame:
            description, extension = self._description(self.member, word), self._extension(self.member, word)
        self._update_speech(word, extension)
        before = self.meant.get(word)
        if before and before[0] == description and isinstance(description, Concept):
            return
        covered = self._covered(description, extension)
        if before and before[0] == description and np.array_equal(before[1].covered, covered):
            return
        if isinstance(description, Concept):
            text, size = manchester(description, self.view.vocabulary), length(description)
        else:
            text, size = description or UNDESCRIBED, None
        self.meant[word] = description, Revision(word, cause, peer, text, size, self.labels_of(word), covered)
        self._host.revised(self, self.meant[word][1])

    def _description(self, member: Member, word: str) -> str | Concept | None:
        if (description := member.describe(word)) is None or isinstance(description, str | Concept):
            return description
        raise Nonsense(f"gave {excerpt(repr(description))} from describe, and not a text")

    def _extension(self, member: Member, word: str) -> Bits:
        extension, count = np.asarray(member.extension(word)), len(self.view.scope.origins)
        if extension.dtype != np.bool_ or extension.shape != (count,):
            raise Nonsense(f"gave something else than {count:,} Booleans from extension")
        return extension

    def _covered(self, description: str | Concept | None, extension: Bits) -> Bits:
        """A class expression is measured as it stands, without the exceptions that the member makes in speech."""
        return self.view.extension(description) if isinstance(description, Concept) else self.view.lifted(extension)

    def _update_speech(self, word: str, extension: Bits) -> None:
        scope = self.view.scope
        says = extension[: len(scope.names)] & scope.topics
        if self.group.lying:
            if word not in self._lies:
                self._lies[word] = sight.lies(self._world.seed, self.name, self.group, self.view, word)
            says ^= self._lies[word]
        if self._says.get(word) != (packed := says.tobytes()):
            self._says[word] = packed
            self._speak_of(word, np.flatnonzero(says).tolist())
