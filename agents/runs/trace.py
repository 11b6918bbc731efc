"""The learner's private record of its steps, which also drives the live view."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from ...learner.validation.evidence import Evidence
from ...learner.validation.loop import Round
from ...ontologies.model.relations import expression_length
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Kind
from .findings import disputes
from .folder import FORMAT
from .journal import Journal
from .schema import EVENTS, Quality, TimeLimit, read_event

Observer = Callable[[dict[str, Any]], None]


def expiry_step(lines: Iterable[str]) -> int | None:
    """The step at which a trace's time limit struck, if it did."""
    events = [read_event(line, f"line {n} of trace.jsonl") for n, line in enumerate(lines, start=1) if line.strip()]
    return next((event.step for event in events if isinstance(event, TimeLimit)), None)


class Trace:
    """A resumed run works its steps out again, so the first flush writes the file afresh."""

    def __init__(
        self, vocabulary: Vocabulary, journal: Journal | None = None, observe: Observer | None = None
    ) -> None:
        self._vocabulary = vocabulary
        self._journal = journal or Journal()
        self._observe = observe
        self.restart()

    def restart(self) -> None:
        """Forget all events."""
        self._pending: list[dict[str, Any]] = [{"event": "start", "format": FORMAT}]
        self._flushed = False

    def recorded_expiry(self) -> int | None:
        return expiry_step(self._journal.recover())

    def add(self, event: str, **fields: Any) -> None:
        self._pending.append(EVENTS[event](event=event, **fields).to_json())
        if self._observe:
            self._observe(self._pending[-1])

    def add_round(self, iri: str, kind: Kind, round_: Round, evidence: Evidence, *, seq: int, steps: int) -> None:
        stored = self._journal.path is not None
        if not (stored or self._observe):
            return
        for step in round_.steps:
            definition = manchester(step.definition, self._vocabulary)
            self.add("step", iri=iri, round=round_.number, operator=step.operator, definition=definition)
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
            audit=round_.audit and Quality.of_audit(round_.audit).to_json() | {"number": round_.audit.number},
            seq=seq,
            steps=steps,
        )

    def flush(self) -> None:
        write = self._journal.append if self._flushed else self._journal.replace
        write(json.dumps(event) for event in self._pending)
        self._pending, self._flushed = [], True
