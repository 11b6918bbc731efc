"""The learner's private record of its steps, which also drives the live view."""

import json
from collections.abc import Callable
from typing import Any

from ..learner.clock import Clock
from ..learner.validation import loop
from ..learner.validation.evidence import Evidence
from ..ontologies.model.relations import expression_length
from ..ontologies.notation import manchester
from ..ontologies.vocabulary import Vocabulary
from ..protocols.messages import LessonKind
from .findings import disputes
from .folder import TRACE, set_aside
from .journal import Journal
from .manifest import FORMAT
from .schema import Quality, RoundEvent, StepEvent, TimeLimit, TraceEvent, TraceStart, read_event

Observer = Callable[[dict[str, Any]], None]


class Trace:
    """A resumed run works its steps out again, so the first flush writes the file afresh."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        journal: Journal | None = None,
        observe: Observer | None = None,
        *,
        detailed: bool = False,
    ) -> None:
        """A trace with no journal is `detailed` if its `text` is going to be stored."""
        self._vocabulary = vocabulary
        self._journal = journal or Journal()
        self._observe = observe
        self._is_stored = detailed or self._journal.path is not None
        self._earlier = self._journal.read()
        self.restart()

    def restart(self) -> None:
        """Forget all events."""
        self._pending: list[TraceEvent] = [TraceStart(format=FORMAT)]
        self._flushed = False

    def clock(self, seconds: float | None = None, *, afresh: bool = False) -> Clock:
        """Its expiry goes into the trace. If an earlier attempt ran out of time, it expires at the same step."""
        lines = enumerate(() if afresh else self._earlier, start=1)
        events = [read_event(line, f"line {number} of {TRACE}") for number, line in lines if line.strip()]
        last_step = next((event.step for event in events if isinstance(event, TimeLimit)), None)
        return Clock(seconds, last_step=last_step, on_expiry=lambda step: self.add(TimeLimit(step=step)))

    def add(self, event: TraceEvent) -> None:
        self._pending.append(event)
        if self._observe:
            self._observe(event.to_json())

    def add_round(
        self, iri: str, kind: LessonKind, round_: loop.Round, evidence: Evidence, *, seq: int, steps: int
    ) -> None:
        vocabulary, is_stored, audit = self._vocabulary, self._is_stored, round_.audit
        if not (is_stored or self._observe):
            return
        for step in round_.steps:
            definition = manchester(step.definition, vocabulary)
            self.add(StepEvent(iri=iri, round=round_.number, operator=step.operator, definition=definition))
        event = RoundEvent(
            iri=iri,
            round=round_.number,
            phase=round_.phase,
            definition=manchester(round_.definition, vocabulary),
            length=expression_length(round_.definition),
            labels=round_.labels,
            answered=round_.answered,
            wrong=len(round_.wrong),
            known=evidence.size,
            errors=round_.errors,
            disputed=disputes(vocabulary, kind, round_.definition, round_.wrong, evidence) if is_stored else [],
            audit=audit and Quality.of_audit(audit, number=audit.number),
            seq=seq,
            steps=steps,
        )
        self.add(event)

    def unwritten(self) -> list[str]:
        return [json.dumps(event.to_json()) for event in self._pending]

    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.unwritten())

    def flush(self) -> None:
        if (path := self._journal.path) is None:
            return
        lines = self.unwritten()
        if lines[: len(self._earlier)] != self._earlier:  # Another version wrote them, or somebody edited them.
            set_aside(path)
        (self._journal.append if self._flushed else self._journal.replace)(lines)
        self._earlier, self._pending, self._flushed = [], [], True
