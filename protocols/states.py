"""The one table of legal moves, which judges both sides."""

from enum import StrEnum

from .disclosure import Disclosure
from .errors import LocalFault, PeerFault
from .messages import (
    VERSION,
    Blinded,
    Content,
    Done,
    Evaluated,
    Examples,
    Meet,
    Message,
    MoreExamples,
    MoreMembers,
    Offer,
    OfferAll,
    Outcome,
    Page,
    Proposal,
    ProtocolVersion,
    Refusal,
    Reply,
    Restart,
    Rows,
    Sample,
    SampleRequest,
    Shared,
    Side,
    Survey,
    Validation,
    names_in,
)
from .payloads import MAX_PAGES

MAX_LESSON_MESSAGES = 100_000
MAX_RESTARTS = 20
MAX_REQUESTS_FOR_MEMBERS = 200
MAX_MEETING_ROUNDS = 10


class State(StrEnum):
    START = "start"
    MEETING = "meeting"
    BLINDED = "blinded"
    MATCHING = "matching"
    MATCHED = "matched"
    CONFIRMING = "confirming"
    CONFIRMED = "confirmed"
    MET = "met"
    REFUSED = "refused"
    IDLE = "idle"
    OFFERED = "offered"
    EXAMPLES_WANTED = "examples_wanted"
    LEARNING = "learning"
    SAMPLE_WANTED = "sample_wanted"
    PROPOSED = "proposed"
    ALL_OFFERED = "all_offered"
    SURVEY_WANTED = "survey_wanted"
    SURVEYING = "surveying"
    SURVEYED = "surveyed"
    RETURNING = "returning"
    ROWS_WANTED = "rows_wanted"
    RETURNED = "returned"
    TAKEN = "taken"
    RESTARTING = "restarting"
    OVER = "over"
    CLOSED = "closed"


MOVES: dict[tuple[State, Side, str], State] = {
    (State.START, "teacher", "meet"): State.MEETING,
    (State.START, "teacher", "offer"): State.OFFERED,
    (State.START, "teacher", "offer-all"): State.ALL_OFFERED,
    # The meeting.
    (State.MEETING, "learner", "blinded"): State.BLINDED,
    (State.MEETING, "learner", "shared (more)"): State.MATCHING,
    (State.MEETING, "learner", "shared"): State.MATCHED,
    (State.MEETING, "learner", "refusal"): State.OVER,
    (State.BLINDED, "teacher", "evaluated"): State.MEETING,
    (State.MATCHING, "teacher", "next"): State.MEETING,
    (State.MATCHED, "teacher", "shared (more)"): State.CONFIRMING,
    (State.MATCHED, "teacher", "shared"): State.CONFIRMED,
    (State.MATCHED, "teacher", "refusal"): State.REFUSED,
    (State.CONFIRMING, "learner", "next"): State.MATCHED,
    (State.CONFIRMED, "learner", "next"): State.MET,
    (State.CONFIRMED, "learner", "refusal"): State.OVER,
    (State.REFUSED, "learner", "refusal"): State.OVER,
    (State.MET, "teacher", "meet"): State.MEETING,
    (State.MET, "teacher", "offer"): State.OFFERED,
    (State.MET, "teacher", "offer-all"): State.ALL_OFFERED,
    # A lesson.
    (State.OFFERED, "learner", "reply"): State.EXAMPLES_WANTED,
    (State.OFFERED, "learner", "outcome"): State.IDLE,
    (State.OFFERED, "learner", "refusal"): State.OVER,
    (State.EXAMPLES_WANTED, "teacher", "examples"): State.LEARNING,
    (State.EXAMPLES_WANTED, "teacher", "refusal"): State.LEARNING,
    (State.LEARNING, "learner", "more-examples"): State.EXAMPLES_WANTED,
    (State.LEARNING, "learner", "sample-request"): State.SAMPLE_WANTED,
    (State.LEARNING, "learner", "proposal"): State.PROPOSED,
    (State.LEARNING, "learner", "outcome"): State.IDLE,
    (State.SAMPLE_WANTED, "teacher", "sample"): State.LEARNING,
    (State.SAMPLE_WANTED, "teacher", "refusal"): State.LEARNING,
    (State.PROPOSED, "teacher", "validation"): State.LEARNING,
    (State.PROPOSED, "teacher", "refusal"): State.LEARNING,
    (State.IDLE, "teacher", "offer"): State.OFFERED,
    (State.IDLE, "teacher", "done"): State.CLOSED,
    # A whole ontology.
    (State.ALL_OFFERED, "learner", "survey-request"): State.SURVEY_WANTED,
    (State.ALL_OFFERED, "learner", "refusal"): State.OVER,
    (State.SURVEY_WANTED, "teacher", "survey (more)"): State.SURVEYING,
    (State.SURVEY_WANTED, "teacher", "survey"): State.SURVEYED,
    (State.SURVEY_WANTED, "teacher", "refusal"): State.REFUSED,
    (State.SURVEYING, "learner", "next"): State.SURVEY_WANTED,
    (State.SURVEYED, "learner", "more-members"): State.SURVEY_WANTED,
    (State.SURVEYED, "learner", "rows (more)"): State.RETURNING,
    (State.SURVEYED, "learner", "rows"): State.RETURNED,
    (State.RETURNING, "teacher", "next"): State.ROWS_WANTED,
    (State.ROWS_WANTED, "learner", "rows (more)"): State.RETURNING,
    (State.ROWS_WANTED, "learner", "rows"): State.RETURNED,
    (State.RETURNED, "teacher", "next"): State.TAKEN,
    (State.RETURNED, "teacher", "refusal"): State.REFUSED,
    (State.TAKEN, "learner", "outcome"): State.OVER,
    (State.SURVEYED, "learner", "outcome"): State.OVER,
    (State.SURVEYED, "learner", "refusal"): State.OVER,
    (State.OVER, "teacher", "done"): State.CLOSED,
}


def opens(message: Message) -> bool:
    """Whether a conversation can begin with this message."""
    return message.seq == 0 and (State.START, message.sender, message.content.type) in MOVES


class Conversation:
    """One side's view of a conversation: whose turn it is, and what has been disclosed."""

    def __init__(self) -> None:
        self.state = State.START
        self.next_seq = 0
        self.disclosure = Disclosure()
        self._restarts = 0
        self._previous: Content | None = None
        self._open(0)

    def _open(self, seq: int) -> None:
        """Set all that a restart forgets."""
        self.opened_at = seq
        """The number of the first message since the last restart."""
        self.version: ProtocolVersion = VERSION
        """That of the opening message, which the other side answers in."""
        self.opening: Meet | Offer | OfferAll | None = None
        self.offer: Offer | None = None
        self.refusal: tuple[Side, str] | None = None
        """Who ended the conversation before its time, and why."""
        self._offered_at = self._pages = self._meeting_rounds = self._requests = 0
        self._totals: dict[Side, int] = {}
        self._unsent: dict[Side, int] = {}
        """How many of its keys each side has yet to send in this round of the meeting."""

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
        if isinstance(message.content, Blinded | Evaluated):
            from .intersection import are_points  # Loading libsodium is slow, and only a meeting needs it.

            if not are_points(message.content.points):
                raise PeerFault("`points` holds something that is no element of ristretto255")
        self._advance(message)

    def check(self, message: Message) -> None:
        if fault := self._fault(message):
            raise PeerFault(fault)

    def _after(self, message: Message) -> State | None:
        content = message.content
        if isinstance(content, Restart) and message.sender == self.turn and self.state is not State.START:
            return State.START if message.sender == "learner" else State.RESTARTING
        more = isinstance(content, Page) and content.more
        return MOVES.get((self.state, message.sender, content.type + " (more)" * more))

    def _advance(self, message: Message) -> None:
        content, after = message.content, self._after(message)
        assert after is not None
        if self.opening is None and isinstance(content, Meet | Offer | OfferAll):
            self.opening, self.version = content, message.version
        match content:
            case Meet():
                self._totals, self._unsent, self._meeting_rounds = {}, {}, self._meeting_rounds + 1
                if self._meeting_rounds == 1:
                    self.disclosure.keys = {"teacher": 0, "learner": 0}
            case Offer():
                self.offer, self._offered_at = content, message.seq
            case MoreMembers():
                self._requests += 1
            case Restart():
                self._open(message.seq + 1)
                self._restarts += after is State.START
            case Refusal() if after in (State.REFUSED, State.OVER):
                self.refusal = self.refusal or (message.sender, content.reason)
            case Blinded() | Evaluated():
                self.disclosure.keys[message.sender] += content.total * (message.sender not in self._totals)
                self._totals[message.sender] = content.total
                self._unsent[message.sender] = self._unsent.get(message.sender, content.total) - content.key_count
            case Shared() | Survey() | Rows():
                self._pages = self._pages + 1 if content.more else 0
        self.disclosure.add(message.sender, content)
        if self.offer is not None:
            self.disclosure.lesson(self.offer).add(content, self._previous)
        self.state, self._previous = after, content
        self.next_seq += 1

    def _fault(self, message: Message) -> str | None:
        content = message.content
        if message.seq != self.next_seq:
            return f"message {message.seq} is out of turn: the next is {self.next_seq}"
        if self._after(message) is None:
            return f"the {message.sender}'s {content.type} is out of turn in the state {self.state}"
        match content, self.opening:
            case Restart(), _ if self._restarts >= MAX_RESTARTS:
                return f"the conversation has passed the limit of {MAX_RESTARTS} restarts"
            case Meet(), Meet(link=link) if link != "auto" or self._meeting_rounds >= MAX_MEETING_ROUNDS:
                return f"only a meeting by match keys has further rounds, and at most {MAX_MEETING_ROUNDS} in all"
            case Meet() | Offer() | OfferAll(), Meet() | Offer() as first if (content.link, content.salt) != (
                first.link,
                first.salt,
            ):
                return "`link` and `salt` must stay the same throughout a conversation"
            case Blinded() | Evaluated(), _:
                return self._meeting_fault(content, message.sender)
            case Shared(), _ if not self._keys_are_sent():
                return "`shared` must wait until both sides have sent all their keys"
            case MoreMembers(), _ if self._requests >= MAX_REQUESTS_FOR_MEMBERS:
                return f"the survey has passed the limit of {MAX_REQUESTS_FOR_MEMBERS} requests for more members"
            case Shared() | Survey() | Rows(), _ if self._pages >= MAX_PAGES:
                return f"the {content.type} has passed the limit of {MAX_PAGES} pages"
            case Outcome(status="surveyed"), _ if self.offer is not None:
                return "a lesson cannot end as surveyed"
        return None if self.offer is None else self._lesson_fault(content, self.offer)

    def _keys_are_sent(self) -> bool:
        return self._unsent == {"learner": 0, "teacher": 0}

    def _meeting_fault(self, content: Blinded | Evaluated, sender: Side) -> str | None:
        unsent, count = self._unsent.get(sender, content.total), content.key_count
        if isinstance(content, Blinded) and self._keys_are_sent():
            return "both sides have sent all their keys"
        if content.total != self._totals.get(sender, content.total):
            return "`total` must stay the same throughout a meeting"
        if count > unsent or (unsent and not count):
            return f"{unsent} keys remain to be sent, and this {content.type} has {count}"
        if isinstance(self._previous, Blinded) and len(content.points) != len(self._previous.points):
            return "each blinded point must be evaluated"
        return None

    def _lesson_fault(self, content: Content, offer: Offer) -> str | None:
        names = names_in(content)
        if self.next_seq - self._offered_at > MAX_LESSON_MESSAGES:
            return f"the lesson has passed the limit of {MAX_LESSON_MESSAGES} messages"
        in_pairs = offer.kind == "property" or (
            offer.kind == "data-property" and isinstance(content, Examples | Sample)
        )
        if any(isinstance(name, tuple) != in_pairs for name in names):
            return f"this {content.type} must hold {'pairs' if in_pairs else 'single names'}"
        match content, self._previous:
            case Offer(), _ if content.remaining != offer.remaining - 1:
                return "`remaining` must fall by one with each offer"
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
