"""The one table of legal moves, which judges both sides."""

from enum import StrEnum

from .accounts import Account
from .errors import LocalFault, PeerFault
from .messages import (
    VERSION,
    Content,
    Done,
    Examples,
    Message,
    MoreExamples,
    Offer,
    Outcome,
    Proposal,
    Refusal,
    Reply,
    Restart,
    Sample,
    SampleRequest,
    Side,
    Validation,
    Version,
    names_in,
)

MAX_LESSON_MESSAGES = 100_000
MAX_RESTARTS = 20


class State(StrEnum):
    START = "start"
    IDLE = "idle"
    OFFERED = "offered"
    EXAMPLES_WANTED = "examples_wanted"
    LEARNING = "learning"
    SAMPLE_WANTED = "sample_wanted"
    PROPOSED = "proposed"
    RESTARTING = "restarting"
    OVER = "over"
    CLOSED = "closed"


MOVES: dict[tuple[State, Side, type[Content]], State] = {
    (State.START, "teacher", Offer): State.OFFERED,
    (State.IDLE, "teacher", Offer): State.OFFERED,
    (State.IDLE, "teacher", Done): State.CLOSED,
    (State.OFFERED, "learner", Reply): State.EXAMPLES_WANTED,
    (State.OFFERED, "learner", Outcome): State.IDLE,
    (State.OFFERED, "learner", Refusal): State.OVER,
    (State.EXAMPLES_WANTED, "teacher", Examples): State.LEARNING,
    (State.EXAMPLES_WANTED, "teacher", Refusal): State.LEARNING,
    (State.LEARNING, "learner", MoreExamples): State.EXAMPLES_WANTED,
    (State.LEARNING, "learner", SampleRequest): State.SAMPLE_WANTED,
    (State.LEARNING, "learner", Proposal): State.PROPOSED,
    (State.LEARNING, "learner", Outcome): State.IDLE,
    (State.SAMPLE_WANTED, "teacher", Sample): State.LEARNING,
    (State.SAMPLE_WANTED, "teacher", Refusal): State.LEARNING,
    (State.PROPOSED, "teacher", Validation): State.LEARNING,
    (State.PROPOSED, "teacher", Refusal): State.LEARNING,
    (State.OVER, "teacher", Done): State.CLOSED,
}


def opens(message: Message) -> bool:
    """Whether a conversation can begin with this message."""
    return message.seq == 0 and (State.START, message.sender, type(message.content)) in MOVES


class Conversation:
    """One side's view of a conversation: whose turn it is, and what has been disclosed."""

    def __init__(self) -> None:
        self.state = State.START
        self.next_seq = 0
        self.version: Version = VERSION
        """That of the opening message, which the other side answers in."""
        self.opened_at = 0
        """The number of the first message since the last restart."""
        self.offer: Offer | None = None
        self.refusal: tuple[Side, str] | None = None
        """Who ended the conversation before any lesson, and why."""
        self.account = Account()
        self._offered_at = self._restarts = 0
        self._previous: Content | None = None

    @property
    def turn(self) -> Side:
        return "learner" if self.next_seq % 2 else "teacher"

    @property
    def finished(self) -> bool:
        """Whether nothing is left to say but `done`."""
        last_lesson_ended = self.state is State.IDLE and self.offer is not None and self.offer.remaining == 0
        return last_lesson_ended or self.state in (State.OVER, State.CLOSED)

    def send(self, sender: Side, content: Content) -> Message:
        message = Message.of(self.next_seq, sender, content, self.version)
        if fault := self._fault(message):
            raise LocalFault(fault)
        self._advance(message)
        return message

    def receive(self, message: Message) -> None:
        self.check(message)
        self._advance(message)

    def check(self, message: Message) -> None:
        if fault := self._fault(message):
            raise PeerFault(fault)

    def _after(self, message: Message) -> State | None:
        if isinstance(message.content, Restart) and message.sender == self.turn and self.state is not State.START:
            return State.START if message.sender == "learner" else State.RESTARTING
        return MOVES.get((self.state, message.sender, type(message.content)))

    def _advance(self, message: Message) -> None:
        content, after = message.content, self._after(message)
        assert after is not None
        if self.state is State.START:
            self.version = message.version
        if isinstance(content, Offer):
            self.offer, self._offered_at = content, message.seq
        elif isinstance(content, Restart):
            self.offer, self.refusal, self.version, self.opened_at = None, None, VERSION, message.seq + 1
            self._restarts += after is State.START
        elif isinstance(content, Refusal) and after is State.OVER:
            self.refusal = message.sender, content.reason
        if self.offer is not None:
            self.account.lesson(self.offer).add(content, self._previous)
        self.state, self._previous = after, content
        self.next_seq += 1

    def _fault(self, message: Message) -> str | None:
        content = message.content
        if message.seq != self.next_seq:
            return f"message {message.seq} is out of turn: the next is {self.next_seq}"
        if self._after(message) is None:
            return f"the {message.sender}'s {content.type} is out of turn in the state {self.state}"
        if isinstance(content, Restart) and self._restarts >= MAX_RESTARTS:
            return f"the conversation has passed the limit of {MAX_RESTARTS} restarts"
        if self.offer is None:
            return None
        if message.seq - self._offered_at > MAX_LESSON_MESSAGES:
            return f"the lesson has passed the limit of {MAX_LESSON_MESSAGES} messages"
        in_pairs = self.offer.kind == "property" or (
            self.offer.kind == "data-property" and isinstance(content, Examples | Sample)
        )
        if any(isinstance(name, tuple) != in_pairs for name in names_in(content)):
            return f"this {content.type} must hold {'pairs' if in_pairs else 'single names'}"
        return self._mismatch(content, self.offer)

    def _mismatch(self, content: Content, offer: Offer) -> str | None:
        """Why the content does not answer what came before it."""
        names = names_in(content)
        match content, self._previous:
            case Offer(), _ if content.remaining != offer.remaining - 1:
                return "`remaining` must fall by one with each offer"
            case Offer(), _ if (content.link, content.salt) != (offer.link, offer.salt):
                return "`link` and `salt` must stay the same throughout a conversation"
            case Done(), Outcome() if offer.remaining:
                return f"{offer.remaining} announced lessons remain"
            case Proposal(), _ if not names:
                return "a proposal must hold a name"
            case Examples() | Sample(), Reply(count=count) | MoreExamples(count=count) | SampleRequest(count=count):
                if len(names) > count:
                    return f"{count} names were asked for, and {len(names)} given"
                if count and not names and not content.exhausted:
                    return "an answer with no names must be marked exhausted"
            case Validation(), Proposal() as proposal:
                if len(set(names)) < len(names) or not set(names) <= set(names_in(proposal)):
                    return "a validation may hold only proposed names, once each"
        return None
