"""The convener's stand-in for a member that runs apart. It checks each reply, since it did not write the member."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pydantic import ValidationError

from ...base.wording import excerpt, printable
from ...protocols.codec import malformed
from ...protocols.games import Claim, Move, Teaching, Testimony, Verdict
from .. import schema
from ..member import Member, MemberError
from ..player import Participant, Silent
from ..society import Society
from .requests import Finish, Hear, Reply, Request, Save, Speak, TakeSeat, Teach


class Line:
    """The way to one member. `call` sends a text and gives the answer, or None if none comes in time."""

    def __init__(self, name: str, jid: str, call: Callable[[str, str], str | None]) -> None:
        self.name, self.jid, self.is_silent, self._call = name, jid, False, call

    def ask(self, request: Request) -> Reply:
        if self.is_silent or (text := self._call(self.jid, request.model_dump_json())) is None:
            self.is_silent = True
            raise Silent(self.name)
        try:
            reply = Reply.model_validate_json(text)
        except ValidationError as error:
            raise self.fault(f"sent a {malformed(error)}") from None
        if reply.fault is not None:
            raise self.fault(f"has stopped: {excerpt(printable(reply.fault), 500)}")
        return reply

    def fault(self, what: str) -> MemberError:
        return MemberError(f"the member {self.name} ({self.jid}) {what}")


class RemoteMember(Member):
    """What a measure finds in `Society.agents`. It has a name and a group, and no seat."""


class RemotePlayer(Participant):
    def __init__(self, line: Line, kind: str, society: Society, met_as: Callable[[str], str]) -> None:
        world, member = society.world, RemoteMember()
        member.name, member.group = line.name, world.groups[line.name]
        super().__init__(line.name, member.group, kind, member, world.words)
        self._line, self._society, self._met_as = line, society, met_as
        self._source = world.sources[line.name]
        self._held_out = self._source.topics & world.held_out[self._source.numbers]
        self.topics = list(range(int((self._source.topics & ~self._held_out).sum())))

    def begin(self, game: int) -> None:
        self.restore(None)

    def restore(self, state: Any) -> None:
        self.on_demand = self._ask(TakeSeat(held_out=self._held_out, words=self._words, state=state)).on_demand

    def state(self) -> Any:
        return self._ask(Save()).state or ""

    def finish(self) -> dict[str, schema.WordUsage]:
        return self._ask(Finish()).usage

    def claim(self, word: str, individual: int, hearer: str) -> Claim:
        self._check_claim(word, individual, word in self.members and 0 <= individual < len(self.topics))
        move = self._ask(Speak(word=word, individual=individual, **self._with(hearer))).move
        if not isinstance(move, Claim) or move.word != word:
            raise self._line.fault("did not make the claim that it was asked for")
        return move

    def teach(self, word: str, pupil: str, game: int) -> Move | None:
        move = self._ask(Teach(word=word, **self._with(pupil))).move
        if move is not None and not (isinstance(move, Teaching) and move.word == word and move.message.seq == 0):
            raise self._line.fault("did not offer the lesson that it was asked for")
        return move

    def receive(self, peer: str, move: Move, game: int) -> Move | None:
        if isinstance(move, Verdict) and move.answer != "no":
            return None  # Nothing follows from it, which spares most games a round trip.
        answer = self._ask(Hear(move=move, **self._with(peer))).move
        if not _follows(answer, move):
            raise self._line.fault(f"answered a {move.type} with {answer.type if answer else 'nothing'}")
        return answer

    def _with(self, peer: str) -> dict[str, Any]:
        society = self._society
        return {"peer": peer, "group": self._met_as(society.players[peer].group.name), "game": society.game}

    def _ask(self, request: Request) -> Reply:
        reply = self._line.ask(request)
        over_source = [*(revision.covered for revision in reply.revisions), *reply.alone.values()]
        words = {*(revision.word for revision in reply.revisions), *reply.speech, *reply.usage}
        if (
            any(len(bits) != len(self._source.topics) for bits in over_source)
            or any(len(bits) != len(self.topics) for bits in reply.speech.values())
            or not words.issubset(self._words)
        ):
            raise self._line.fault("spoke of words or individuals that the society does not have")
        self.labels_heard, self.lessons_taken = reply.labels, reply.lessons
        self.alone |= reply.alone
        for word, bits in reply.speech.items():
            self._speak_of(word, np.flatnonzero(bits).tolist())
        for revision in reply.revisions:
            self._society.revised(self, revision)
        return reply


def _follows(answer: Move | None, move: Move) -> bool:
    match move:
        case Claim():
            return isinstance(answer, Verdict)
        case Verdict():
            return isinstance(answer, Testimony)
        case Testimony():
            return answer is None
        case Teaching(word=word, message=message):
            is_next = isinstance(answer, Teaching) and (answer.word, answer.message.seq) == (word, message.seq + 1)
            return answer is None or is_next
