"""A society's logs read back: each game with its messages, among the other events."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...base.errors import InputError
from ...protocols.games import UNNAMED, Claim, Envelope, Report, Teaching, Testimony, Verdict, decode
from ...runs.folder import TRACE, TRANSCRIPT
from ...runs.journal import MAX_JOURNAL_BYTES
from ...societies import schema
from ..terminal import counted
from .speech import Speech, labelled, short_name, speech_of
from .tail import Tail, damaged_at

_EVENTS: TypeAdapter[schema.SocietyEvent] = TypeAdapter(schema.SocietyEvent)
ANSWERS = {
    "yes": "I agree.",
    "no": "I disagree.",
    "teach": "Teach me that word.",
    "unshared": "I cannot tell, or do not have that individual.",
}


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
        """The verdict's. Otherwise `unanswered` if the hearer fell silent, or `lesson` where there was no game."""
        second = self.messages[1].content if len(self.messages) > 1 else None
        return second.answer if isinstance(second, Verdict) else "unanswered" if self.claim else "lesson"

    def speeches(self) -> Iterator[tuple[str, Speech]]:
        """Each thing that was said, after its speaker. A lesson's right guesses are not listed twice."""
        previous = None
        for envelope in self.messages:
            sender = envelope.sender
            match envelope.content:
                case Claim(word=word, individual=individual, holds=holds):
                    yield sender, Speech(f"{claimed_name(individual)} is {'' if holds else 'not '}{word}.")
                case Verdict(answer=answer, reports=reports):
                    yield sender, Speech(ANSWERS[answer])
                    yield from ((sender, _report_speech(sender, report)) for report in reports)
                case Testimony(reports=reports):
                    yield from ((sender, _report_speech(sender, report)) for report in reports)
                case Teaching(message=message):
                    speech, previous = speech_of(message, previous, {}), message
                    yield sender, replace(speech, groups=tuple(g for g in speech.groups if g.tone != "right"))


def claimed_name(individual: str) -> str:
    return "An individual that you lack" if individual == UNNAMED else short_name(individual)


def _report_speech(teller: str, report: Report) -> Speech:
    source, size = "I" if report.source == teller else report.source, len(report.members) + len(report.non_members)
    groups = tuple(group for group in labelled(report.members, report.non_members) if group.names)
    return Speech(f"{source} saw {counted(size, 'label')}.", groups)


Happening = Exchange | schema.SocietyEvent


class History:
    def __init__(self, folder: Path) -> None:
        self._transcript = Tail(folder / TRANSCRIPT, max_bytes=16 * MAX_JOURNAL_BYTES)
        self._trace = Tail(folder / TRACE, max_bytes=16 * MAX_JOURNAL_BYTES)

    def read(self) -> Iterator[Happening]:
        """What is new since the last call."""
        exchanges = self._exchanges()
        exchange = next(exchanges, None)
        for event in self._events():
            while exchange and _comes_before(exchange, event):
                yield exchange
                exchange = next(exchanges, None)
            yield event
        if exchange:
            yield exchange
            yield from exchanges

    def _exchanges(self) -> Iterator[Exchange]:
        messages: list[Envelope] = []
        for place, line in self._transcript.read():
            with damaged_at(place):
                message = decode(line)
            if messages and _opens(message, messages[-1]):
                yield Exchange(messages)
                messages = []
            messages.append(message)
        if messages:
            yield Exchange(messages)

    def _events(self) -> Iterator[schema.SocietyEvent]:
        for place, line in self._trace.read():
            try:
                yield _EVENTS.validate_json(line)
            except ValidationError:
                raise InputError(f"{place} is damaged: it is not an event") from None


def _opens(message: Envelope, previous: Envelope) -> bool:
    """A claim opens an exchange, and so does a lesson that the last game did not ask for."""
    if isinstance(move := message.content, Teaching) and move.message.seq == 0:
        asked = isinstance(previous.content, Verdict) and previous.content.answer == "teach"
        return not (asked and (previous.sender, previous.receiver) == (message.receiver, message.sender))
    return isinstance(move, Claim)


def _comes_before(exchange: Exchange, event: schema.SocietyEvent) -> bool:
    if exchange.game != event.game or exchange.claim:
        return exchange.game <= event.game
    # An elder teaches after its successor has joined. The successor then revises its words, and the elder leaves.
    elder, successor = exchange.agents
    match event:
        case schema.Revised(cause="lesson"):
            return event.agent == successor
        case schema.Left():
            return event.agent == elder
        case _:
            return False
