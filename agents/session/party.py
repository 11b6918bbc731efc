"""One side of a conversation: a role, its turn-taking and its transcript. Every transport carries these."""

from collections.abc import Generator, Sequence
from typing import Protocol

from ...base.errors import InputError, OstendError
from ...base.wording import printable
from ...protocols.codec import MAX_BODY_BYTES, decode_stored, encode
from ...protocols.errors import LocalFault, PeerFault
from ...protocols.messages import Cancel, Content, Done, Message, NotUnderstood, Restart, Side
from ...protocols.states import Conversation, State
from ...runs.journal import Journal

Script = Generator[Content | None, Content, None]


class AgentRole(Protocol):
    side: Side

    def script(self, conversation: Conversation) -> Script:
        """Yields what this side says, and is sent what the other answers. A learner first yields None.

        It is called again after each restart.
        """
        ...

    def salvage(self, conversation: Conversation) -> None:
        """Make a result from a finished conversation's labels, if this version would have asked otherwise."""
        ...

    def go_live(self) -> None:
        """Called once, when what follows is no longer a replay."""
        ...

    def checkpoint(self) -> None:
        """Called before each live message is recorded, to store what a replay of it will need."""
        ...


def raise_refusal(conversation: Conversation) -> None:
    if conversation.refusal:
        side, reason = conversation.refusal
        raise InputError(f"the {side} refused: {printable(reason)}")


class Divergence(OstendError):
    """A transcript is not what this side would have said and heard."""


class Party:
    """Not thread-safe. A call may take as long as a fit, so keep it off the event loop."""

    def __init__(self, role: AgentRole, transcript: Journal | None = None) -> None:
        self.role = role
        self.side: Side = role.side
        self.peer: Side = "learner" if role.side == "teacher" else "teacher"
        self.conversation = Conversation()
        self.last_sent: Message | None = None
        self._transcript = transcript or Journal()
        self._script: Script | None = None
        self._heard: Content | None = None
        self._begun = self._live = False
        self._must_restart = False
        """Set on resuming, if this side must send `restart` at its next turn."""

    @property
    def closed(self) -> bool:
        return self.conversation.state is State.CLOSED and not self._must_restart

    @property
    def finished(self) -> bool:
        """Whether this side's result is complete. The learner may still be waiting to hear `done`."""
        return self.conversation.finished and not self._must_restart

    @property
    def restarting(self) -> bool:
        return self._must_restart or self.conversation.state is State.RESTARTING

    def begin(self, *, peer_waits: bool = False) -> None:
        """Pick up where the transcript leaves off, or restart if this side would have said something else.

        A finished conversation is restarted only if `peer_waits`, since a peer elsewhere may have left.
        """
        if self._begun:
            return
        self._begun, conversation = True, self.conversation
        differs = self._follow(self._transcript.recover(), strictly=False)
        if conversation.refusal:
            self._must_restart = self.closed  # Somebody ran the command again, perhaps on other terms.
            self._script = None
        elif differs and conversation.finished and not (peer_waits and self.side == "learner"):
            self.role.salvage(conversation)
        else:
            self._must_restart = differs
        self._speak()

    def replay(self, lines: Sequence[str]) -> None:
        """Go through recorded messages, and check this side's since the last restart."""
        self._follow(lines, strictly=True)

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
        if message.seq < self.conversation.next_seq:
            return None
        if len(line := encode(message)) > MAX_BODY_BYTES:  # The transcript could not be read back.
            raise PeerFault(f"in ASCII, the message is larger than the limit of {MAX_BODY_BYTES} bytes")
        self.conversation.receive(message)
        self._transcript.append([line])
        self._heard = content
        return self._speak()

    def _follow(self, lines: Sequence[str], *, strictly: bool) -> bool:
        """Feed recorded messages to the role, and return whether it would have said something else."""
        differs, number = False, 0
        try:
            messages: list[Message] = []
            for number, line in enumerate(lines, start=1):  # noqa: B007 (an error names the line)
                messages.append(decode_stored(line))
            restarts = [each.seq for each in messages if each.sender == "learner" and each.content == Restart()]
            for number, message in enumerate(messages, start=1):
                if message.sender == self.side and not differs and message.seq > max(restarts, default=-1):
                    self.conversation.check(message)
                    differs = (own := self._answer()) != message.content
                    if differs and strictly:
                        raise Divergence(_difference(number, message, own))
                self.conversation.receive(message)
                if message.sender == self.side:
                    self.last_sent = message
                self._heard = message.content
        except PeerFault as fault:
            raise Divergence(f"line {number} of the transcript: {fault}") from fault
        if differs:
            self._script = None
        return differs

    def _answer(self) -> Content:
        """What this side says at its turn."""
        conversation = self.conversation
        is_first_turn = conversation.next_seq <= conversation.opened_at + 1
        if is_first_turn and conversation.state is not State.RESTARTING:
            self._must_restart = False
            self._script = self.role.script(conversation)
            if (opening := next(self._script)) is not None:
                return opening
        if self.side == "teacher" and conversation.finished and self._must_restart:
            self._must_restart = False
            self.role.salvage(conversation)
        if self.restarting:
            self._must_restart = False
            return Restart()
        if self._script is None:  # The conversation was finished or refused before this side resumed.
            return Done()
        assert self._heard is not None
        content = self._script.send(self._heard)
        assert content is not None
        return content

    def _speak(self) -> Message | None:
        if self.conversation.turn != self.side or self.closed:
            return None
        if not self._live:
            self._live = True
            self.role.go_live()
        content = self._answer()
        try:
            message = self.conversation.send(self.side, content)
        except LocalFault as fault:
            raise OstendError(f"the {self.side} cannot go on: {fault}") from fault
        self.role.checkpoint()
        self._transcript.append([encode(message)])
        self.last_sent = message
        return message


def _difference(line: int, recorded: Message, own: Content) -> str:
    old, new = encode(recorded), encode(Message.of(recorded.seq, recorded.sender, own, recorded.version))
    start = max(0, next(i for i, (a, b) in enumerate(zip(old + " ", new + "\0", strict=False)) if a != b) - 60)
    return (
        f"message {recorded.seq} (line {line} of the transcript) differs: "
        f"recorded {old[start : start + 160]} but the {recorded.sender} now says {new[start : start + 160]}"
    )
