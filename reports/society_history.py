"""A society's logs read back: each game with its messages, among the other events."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ..agents.runs.journal import MAX_JOURNAL_BYTES
from ..base.errors import InputError
from ..base.files import reading
from ..protocols.errors import PeerFault
from ..protocols.games import Claim, Envelope, Report, Teaching, Testimony, Verdict, decode
from ..protocols.messages import Examples, Offer, Outcome, Proposal, Sample, Validation
from ..societies import schema
from ..societies.running import TRACE, TRANSCRIPT
from .terminal import brief, counted


@dataclass(frozen=True, slots=True)
class Exchange:
    """A game with the lesson that it may lead to, or a lesson that an elder gives to a newcomer."""

    messages: list[Envelope]

    @property
    def game(self) -> int:
        return self.messages[0].game

    @property
    def agents(self) -> tuple[str, str]:
        return self.messages[0].sender, self.messages[0].receiver

    @property
    def claim(self) -> Claim | None:
        return first if isinstance(first := self.messages[0].content, Claim) else None

    @property
    def word(self) -> str:
        return first.word if isinstance(first := self.messages[0].content, Claim | Teaching) else ""

    @property
    def answer(self) -> str:
        """The verdict's, or `lesson` where there was no game."""
        second = self.messages[1].content if len(self.messages) > 1 else None
        return second.answer if isinstance(second, Verdict) else "lesson"


Happening = Exchange | schema.SocietyEvent


class History:
    """Each call of `read` gives what has been written since the last."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._read = {TRANSCRIPT: (0, 0), TRACE: (0, 0)}

    def read(self) -> Iterator[Happening]:
        return heapq.merge(self._exchanges(), self._events(), key=_moment)

    def _lines(self, name: str) -> Iterator[tuple[str, bytes]]:
        path, (offset, number) = self._folder / name, self._read[name]
        if not path.exists():
            return
        with reading(path, 16 * MAX_JOURNAL_BYTES), path.open("rb") as file:
            file.seek(offset)
            for line in file:
                if line.endswith(b"\n"):
                    offset, number = offset + len(line), number + 1
                    yield f"{name}, line {number}", line
        self._read[name] = offset, number

    def _exchanges(self) -> Iterator[Exchange]:
        messages: list[Envelope] = []
        for place, line in self._lines(TRANSCRIPT):
            try:
                message = decode(line)
            except PeerFault as fault:
                raise InputError(f"{self._folder / place} is damaged: {fault}") from None
            if messages and _opens(message, messages[-1]):
                yield Exchange(messages)
                messages = []
            messages.append(message)
        if messages:
            yield Exchange(messages)

    def _events(self) -> Iterator[schema.SocietyEvent]:
        for place, line in self._lines(TRACE):
            try:
                yield schema.EVENTS.validate_json(line)
            except ValidationError:
                raise InputError(f"{self._folder / place} is damaged") from None


def _opens(message: Envelope, previous: Envelope) -> bool:
    if isinstance(move := message.content, Teaching) and move.message.seq == 0:
        asked = isinstance(previous.content, Verdict) and previous.content.answer == "teach"
        return not (asked and (previous.sender, previous.receiver) == (message.receiver, message.sender))
    return isinstance(move, Claim)


def _moment(happening: Happening) -> tuple[int, int]:
    if isinstance(happening, Exchange):
        return happening.game, 0 if happening.claim else 2
    follows_lesson = isinstance(happening, schema.Revised) and happening.cause == "lesson"
    return happening.game, 3 if follows_lesson or isinstance(happening, schema.Left) else 1


@dataclass(frozen=True, slots=True)
class Line:
    """One thing that an agent said, with the individuals that it called members and non-members."""

    sender: str
    sentence: str
    members: tuple[str, ...] = ()
    non_members: tuple[str, ...] = ()


_ANSWERS = {"yes": "agrees", "no": "disagrees", "teach": "asks for a lesson", "unshared": "does not have it"}


def lines_of(exchange: Exchange) -> Iterator[Line]:
    for message in exchange.messages:
        sender = message.sender
        match message.content:
            case Claim(word=word, individual=individual, holds=holds):
                yield Line(sender, f"says {brief(individual)} is {'' if holds else 'not '}{word}")
            case Verdict(answer=answer, reports=reports):
                yield Line(sender, _ANSWERS[answer])
                yield from (_report_line(sender, report) for report in reports)
            case Testimony(reports=reports):
                yield from (_report_line(sender, report) for report in reports)
            case Teaching() as teaching:
                yield _lesson_line(sender, teaching)


def _report_line(teller: str, report: Report) -> Line:
    labels = counted(len(report.members) + len(report.non_members), "label")
    sentence = (
        f"gives {labels} that it saw" if report.source == teller else f"passes on {labels} that {report.source} saw"
    )
    return Line(teller, sentence, report.members, report.non_members)


def _lesson_line(sender: str, teaching: Teaching) -> Line:
    def names(listed: tuple[object, ...]) -> tuple[str, ...]:
        return tuple(map(str, listed))

    match content := teaching.message.content:
        case Offer():
            return Line(sender, f"offers a lesson on {teaching.word}")
        case Examples() | Proposal():
            verb = "gives examples" if isinstance(content, Examples) else "guesses"
            return Line(sender, verb, names(content.members), names(content.non_members))
        case Sample():
            return Line(sender, "draws members at random", names(content.members))
        case Validation(wrong=wrong):
            return Line(
                sender, f"says these are wrong: {', '.join(map(brief, names(wrong)))}" if wrong else "confirms"
            )
        case Outcome(status=status, labels=labels):
            return Line(sender, f"ends the lesson as {status}, after {counted(labels, 'label')}")
        case _:
            return Line(sender, _PLAIN.get(content.type, content.type))


_PLAIN = {
    "reply": "asks for examples",
    "more-examples": "asks for more examples",
    "sample-request": "asks for a sample",
    "done": "is done",
}
