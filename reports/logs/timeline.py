"""A run's transcripts and its trace, merged into one sequence, which may still be growing."""

import time
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path

from ...agents.session.shared import MEETING_FILE
from ...base.errors import InputError
from ...base.wording import printable
from ...protocols.codec import decode_stored
from ...protocols.messages import Blinded, Done, Evaluated, Message, Names, Next, Offer, Outcome, Page, Survey
from ...protocols.payloads import Listing, Listings, assembled
from ...protocols.states import Conversation
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.folder import TRACE, TRANSCRIPT, read_document
from ...runs.schema import Disclosed, LessonEnd, LessonResult, RoundEvent, StepEvent, TimeLimit, read_event
from .runs import StoredRun, made_printable
from .tail import POLL_SECONDS, Tail, damaged_at


@dataclass(frozen=True, slots=True)
class Turn:
    """A message, with the one that it answers. `offer` opened its lesson, if it is in one."""

    message: Message
    offer: Offer | None
    previous: Message | None
    routine: bool = False
    """Whether it only carries a further page of a meeting or a survey, or asks for one."""


@dataclass(frozen=True, slots=True)
class Listed:
    """One entity of a teacher's survey, with the rows that the learner made of it."""

    listing: Listing
    shared: Sequence[str]
    """The sorted names of the shared individuals; none if this folder does not have them."""
    link: str
    rows: list[AlignmentRow]

    @property
    def members(self) -> Names:
        def name(place: int) -> str:
            return self.shared[place] if place < len(self.shared) else f"individual-{place + 1}"

        subjects = map(name, accumulate(self.listing.subjects))
        if self.listing.entity.kind != "property":
            return tuple(dict.fromkeys(subjects))
        return tuple(zip(subjects, map(name, self.listing.objects), strict=False))


@dataclass(frozen=True, slots=True)
class Attempt:
    """A round, with the steps that led to its definition."""

    round: RoundEvent
    derivation: list[StepEvent]


@dataclass(frozen=True, slots=True)
class Conclusion:
    """How a lesson ended, with the steps since its last round and its result, if the run has one yet."""

    end: LessonEnd | LessonResult
    derivation: list[StepEvent]
    finding: LessonResult | None = None


LogEntry = Turn | Listed | Attempt | Conclusion


class Timeline:
    def __init__(self, run: StoredRun) -> None:
        self.run = run
        self._was_finished = run.finished
        self.outcome = run.outcome()
        self.closed = False
        self.timed_out = False
        self.heard = dict.fromkeys(run.folders, 0)
        """How many messages each folder's transcript has."""
        self._transcripts = {folder: Tail(folder / TRANSCRIPT) for folder in run.folders}
        self._trace = Tail(run.folders[0] / TRACE, restarts=True)
        findings = self.outcome.lessons if isinstance(self.outcome, AlignmentSummary) else [self.outcome]
        self._findings = {finding.iri: finding for finding in findings if finding}
        self._unmatched: deque[Message] = deque()
        """The messages that one agent's transcript has and the other's does not have yet."""
        self._events: deque[Attempt | Conclusion] = deque()
        self._steps: list[StepEvent] = []
        self.conversation = Conversation()
        self._previous: Message | None = None
        self._pages: list[str] = []
        self._paging: set[tuple[str, str]] = set()
        """Each sender with each type of message that it has sent, to tell a first page from further ones."""
        self._without_teacher = run.manifest.command == "learn"
        for name, kept in ((TRANSCRIPT, not self._without_teacher), (TRACE, run.has_trace)):
            if kept and self._was_finished and not (run.home / name).exists():
                raise InputError(f"{run.home / name} is missing")

    def read(self) -> Iterator[LogEntry]:
        """What is new since the last call."""
        # The learner writes its trace before its message, so in this order no round can turn up late.
        messages = [found for folder in self._transcripts for found in self._new_messages(folder)]
        self._read_trace()
        for place, message in messages:
            yield from self._rounds_before(message.seq)
            yield self._turn(place, message)
            if isinstance(message.content, Survey):
                yield from self._listed(place, message.content)
            elif isinstance(message.content, Outcome):
                yield from self._conclusion()
        yield from self._rounds_before(self.conversation.next_seq)
        if self._was_finished and not (self._without_teacher or self.conversation.finished):
            raise InputError(f"{self.run.home / TRANSCRIPT} is damaged: it ends before the dialogue does")
        if self._without_teacher and isinstance(self.outcome, LessonResult):
            yield Conclusion(self.outcome, [], self.outcome)

    def disclosed(self) -> Disclosed:
        """By the messages read so far."""
        disclosure = self.conversation.disclosure
        if disclosure.shared is None:  # The transcripts of `teach` and `align` hold no meeting.
            disclosure.shared = len(self._shared_names()) or None
        return Disclosed.read(disclosure.totals)

    def follow(self) -> Iterator[LogEntry]:
        """Until the run has a result. It outlasts a restart of either agent."""
        while True:
            finished = self.run.finished
            yield from self.read()
            if self.closed or finished:
                return
            time.sleep(POLL_SECONDS)

    def _new_messages(self, folder: Path) -> Iterator[tuple[str, Message]]:
        """Those that the other folder has not given already."""
        for place, line in self._transcripts[folder].read():
            with damaged_at(place):
                message = decode_stored(line)
            if self.heard[folder] == max(self.heard.values()):
                if len(self.heard) > 1:
                    self._unmatched.append(message)
                yield place, message
            elif message != self._unmatched.popleft():
                raise InputError(f"the two agents' logs are not of one dialogue: they part at {place}")
            self.heard[folder] += 1

    def _turn(self, place: str, message: Message) -> Turn:
        with damaged_at(place):
            self.conversation.receive(message)
        content, kind = message.content, (message.sender, message.content.type)
        routine = isinstance(content, Next) or (
            isinstance(content, Blinded | Evaluated | Page) and kind in self._paging
        )
        self._paging.add(kind)
        if isinstance(content, Survey) and not content.more:  # Another may follow, with more members.
            self._paging.discard(kind)
        if self.conversation.opening is None:  # It has been restarted.
            self._pages, self._paging = [], set()
        turn, self._previous = Turn(message, self.conversation.offer, self._previous, routine), message
        self.closed = isinstance(content, Done)
        return turn

    def _listed(self, place: str, page: Survey) -> Iterator[Listed]:
        self._pages.append(page.data)
        if page.more:
            return
        with damaged_at(place):
            listings, self._pages = assembled(Listings, self._pages).listings, []
        shared, rows = self._shared_names(), defaultdict(list)
        for row in self.outcome.correspondences if isinstance(self.outcome, AlignmentSummary) else ():
            rows[row.source].append(row)
        assert self.conversation.opening is not None
        for listing in listings:
            yield Listed(listing, shared, self.conversation.opening.link, rows[printable(listing.entity.iri)])

    def _shared_names(self) -> list[str]:
        meeting = self.run.home / MEETING_FILE
        return sorted(map(str, (meeting.exists() and read_document(meeting).get("shared")) or ()))

    def _rounds_before(self, seq: int) -> Iterator[Attempt]:
        while self._events and isinstance(event := self._events[0], Attempt) and event.round.seq <= seq:
            self._events.popleft()
            yield event

    def _conclusion(self) -> Iterator[Conclusion]:
        """The end of the lesson under way, if that is what the trace has next."""
        offer, event = self.conversation.offer, self._events[0] if self._events else None
        if offer and isinstance(event, Conclusion) and event.end.iri == printable(offer.iri):
            self._events.popleft()
            yield replace(event, finding=self._findings.get(event.end.iri))

    def _read_trace(self) -> None:
        for place, line in self._trace.read():
            match event := read_event(line, place, object_hook=made_printable):
                case StepEvent():
                    self._steps.append(event)
                case RoundEvent() | LessonEnd():
                    steps, self._steps = self._steps, []
                    self._events.append(
                        Attempt(event, steps) if isinstance(event, RoundEvent) else Conclusion(event, steps)
                    )
                case _:
                    self.timed_out |= isinstance(event, TimeLimit)


def opens_lesson(entry: LogEntry) -> bool:
    return isinstance(entry, Turn) and isinstance(entry.message.content, Offer)


def lessons(entries: Iterable[LogEntry]) -> tuple[list[list[LogEntry]], list[LogEntry]]:
    """The entries of each lesson, those before a restart included, and the rest. A lone lesson has them all."""
    everything, taught, rest = list(entries), defaultdict(list), []
    current = taught[None]
    for entry in everything:
        if isinstance(entry, Turn):
            current = rest if entry.offer is None else taught[entry.offer.iri, entry.offer.kind]
        current.append(entry)
    found = [lesson for lesson in taught.values() if lesson]
    return ([everything], []) if len(found) == 1 else (found, rest)
