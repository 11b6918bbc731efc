"""The learner's private record of its steps, which also drives the live view."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from ...base.errors import InputError
from ...learner.fits import Step
from ...learner.validation.evidence import Evidence
from ...learner.validation.loop import Round
from ...ontologies.model.relations import expression_length
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Kind
from .findings import Quality, disputes
from .folder import FORMAT
from .journal import Journal

Event = dict[str, Any]
Observer = Callable[[Event], None]


def parse_events(lines: Iterable[str]) -> list[Event]:
    events = []
    for number, line in enumerate(lines, start=1):
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            event = None
        if not isinstance(event, dict) or "event" not in event:
            raise InputError(f"line {number} of trace.jsonl is not an event")
        if event["event"] == "start" and event.get("format") != FORMAT:
            raise InputError(
                f"trace.jsonl has format {event.get('format')!r}, and this version of ostend reads {FORMAT}"
            )
        events.append(event)
    return events


def expiry_step(events: Iterable[Event]) -> int | None:
    """The step at which the time limit struck, if it did."""
    return next(
        (step for event in events if event["event"] == "time-limit" and isinstance(step := event.get("step"), int)),
        None,
    )


class Trace:
    """A resumed run works its steps out again, so the first flush writes the file afresh."""

    def __init__(
        self, vocabulary: Vocabulary, journal: Journal | None = None, observe: Observer | None = None
    ) -> None:
        self._vocabulary = vocabulary
        self._journal = journal or Journal()
        self._observe = observe
        self._pending: list[Event] = [{"event": "start", "format": FORMAT}]
        self._flushed = False

    def recorded_expiry(self) -> int | None:
        return expiry_step(parse_events(self._journal.recover()))

    def add(self, event: str, **fields: Any) -> None:
        self._pending.append({"event": event, **fields})
        if self._observe:
            self._observe(self._pending[-1])

    def add_steps(self, iri: str, round_: int, steps: Iterable[Step]) -> None:
        for step in steps:
            definition = manchester(step.definition, self._vocabulary)
            self.add("step", iri=iri, round=round_, operator=step.operator, definition=definition)

    def add_round(self, iri: str, kind: Kind, round_: Round, evidence: Evidence, *, seq: int, steps: int) -> None:
        stored = self._journal.path is not None
        if not (stored or self._observe):
            return
        self.add_steps(iri, round_.number, round_.steps)
        self.add(
            "round",
            iri=iri,
            round=round_.number,
            phase=round_.phase,
            definition=manchester(round_.definition, self._vocabulary),
            length=expression_length(round_.definition),
            labels=round_.labels,
            answered=round_.answered,
            wrong=len(round_.wrong),
            known=evidence.size,
            errors=round_.errors,
            disputed=disputes(self._vocabulary, kind, round_.definition, round_.wrong, evidence) if stored else [],
            audit=round_.audit and asdict(Quality.of_audit(round_.audit)) | {"number": round_.audit.number},
            seq=seq,
            steps=steps,
        )

    def flush(self) -> None:
        write = self._journal.append if self._flushed else self._journal.replace
        write(json.dumps(event) for event in self._pending)
        self._pending, self._flushed = [], True
