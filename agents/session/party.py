"""One side of a conversation: a role, its turn-taking and its transcript. Every transport carries these."""

from collections.abc import Generator, Sequence
from typing import Protocol

from ...base.errors import OstendError
from ...ontologies.notation import printable
from ...protocols.codec import decode, encode
from ...protocols.errors import LocalFault, PeerFault
from ...protocols.messages import Cancel, Content, Done, Message, NotUnderstood, Side
from ...protocols.states import Conversation, State
from ..runs.journal import Journal


class Role(Protocol):
    side: Side

    def script(self, conversation: Conversation) -> Generator[Content | None, Content, None]:
        """Yields what this side says, and is sent what the other answers. A learner first yields None."""
        ...

    def go_live(self) -> None:
        """Called once, when what follows is no longer a replay."""
        ...

    def checkpoint(self) -> None:
        """Called before each live message is recorded, to store what a replay of it will need."""
        ...


class Divergence(OstendError):
    """A transcript is not what this side would have said and heard."""


class Party:
    """Not thread-safe. A call may take as long as a fit, so keep it off the event loop."""

    def __init__(self, role: Role, transcript: Journal | None = None) -> None:
        self.side: Side = role.side
        self.peer: Side = "learner" if role.side == "teacher" else "teacher"
        self.last_sent: Message | None = None
        self._role = role
        self._transcript = transcript or Journal()
        self._conversation = Conversation()
        self._script = role.script(self._conversation)
        self._unsent: Content | None = None
        self._live = False

    @property
    def closed(self) -> bool:
        return self._conversation.state is State.CLOSED

    @property
    def finished(self) -> bool:
        """Whether this side's result is complete. The learner may still be waiting to hear `done`."""
        state, offer = self._conversation.state, self._conversation.offer
        last_lesson_ended = state is State.IDLE and offer is not None and offer.remaining == 0
        return self.closed or state is State.OVER or last_lesson_ended

    def begin(self) -> None:
        """Pick up where the transcript leaves off."""
        unanswered = self.replay(self._transcript.recover())
        if unanswered is not None:
            self._hear(unanswered)
        self._speak()

    def replay(self, lines: Sequence[str]) -> Message | None:
        """Go through recorded messages, checking this side's. Gives the peer's last one if it has no answer yet."""
        self._unsent = next(self._script)
        heard: Message | None = None
        for number, line in enumerate(lines, start=1):
            try:
                message = decode(line)
                if heard is not None:
                    self._unsent, heard = self._script.send(heard.content), None
                if message.sender == self.peer:
                    self._conversation.receive(message)
                    heard = None if isinstance(message.content, Done) else message
                elif (own := self._compose()) != message:
                    raise Divergence(_difference(number, message, own))
                else:
                    self.last_sent = message
            except PeerFault as fault:
                raise Divergence(f"line {number} of the transcript: {fault}") from fault
        return heard

    def receive(self, message: Message) -> Message | None:
        """The reply, already in the transcript; None for a repeat and for `done`.

        PeerFault leaves the state unchanged. OstendError means that the conversation is over.
        """
        if message.sender != self.peer:
            raise PeerFault(f"this agent is the {self.side}, and talks only to a {self.peer}")
        content = message.content
        if isinstance(content, Cancel | NotUnderstood):
            concerns_last = self.last_sent is not None and message.seq == self.last_sent.seq
            if self.finished or not (isinstance(content, Cancel) or concerns_last):
                return None
            deed = "cancelled the dialogue" if isinstance(content, Cancel) else f"rejected message {message.seq}"
            raise OstendError(f"the {self.peer} {deed}: {printable(content.reason)}")
        if message.seq < self._conversation.next_seq:
            return None
        self._conversation.receive(message)
        self._transcript.append([encode(message)])
        if isinstance(content, Done):
            return None
        self._hear(message)
        return self._speak()

    def _hear(self, message: Message) -> None:
        if not self._live:
            self._live = True
            self._role.go_live()
        self._unsent = self._script.send(message.content)

    def _speak(self) -> Message | None:
        message = self._compose()
        if message is not None:
            self._role.checkpoint()
            self._transcript.append([encode(message)])
            self.last_sent = message
        return message

    def _compose(self) -> Message | None:
        content, self._unsent = self._unsent, None
        if content is None:
            return None
        try:
            return self._conversation.send(self.side, content)
        except LocalFault as fault:
            raise OstendError(f"the {self.side} cannot go on: {fault}") from fault


def _difference(line: int, recorded: Message, own: Message | None) -> str:
    if own is None:
        return f"line {line} of the transcript: the {recorded.sender}'s message {recorded.seq} is out of turn"
    if own.seq != recorded.seq:
        return (
            f"line {line} of the transcript: message {own.seq} is missing, and {recorded.seq} stands in its place"
        )
    old, new = encode(recorded), encode(own)
    start = max(0, next(i for i, (a, b) in enumerate(zip(old + " ", new + "\0", strict=False)) if a != b) - 60)
    return (
        f"message {recorded.seq} (line {line} of the transcript) differs: "
        f"recorded {old[start : start + 160]} but the {own.sender} now says {new[start : start + 160]}"
    )
