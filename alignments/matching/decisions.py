"""What a person decided about an alignment's rows. On each row the latest decision stands."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ...base.judges import Labeller
from .candidates import CandidateRow, RowKey

Verdict = Literal["accepted", "rejected", "withdrawn"]
_EVIDENCE: dict[Labeller, str] = {"person": "reviewer", "model": "model-labelled", "function": "judge"}
DECIDED = frozenset(_EVIDENCE.values())
"""The kinds of evidence that a decision gives."""


@dataclass(frozen=True, slots=True)
class Decision:
    key: RowKey
    verdict: Verdict
    time: int
    """In milliseconds since 1970."""
    dated_by: str = ""
    """If its line gave no time, an id of the file whose time it took."""
    by: str = ""
    """The judge who was asked. It is empty where a person picked the row."""
    labeller: Labeller = "person"
    labels: tuple[str, str] = field(default=("", ""), compare=False)
    """As its line gave them, for a term that is gone."""

    @property
    def evidence(self) -> str:
        return _EVIDENCE[self.labeller]


def next_time(decisions: Iterable[Decision]) -> int:
    """The present, or just after the last decision if that was made on a clock that runs ahead."""
    return max(time.time_ns() // 10**6, 1 + max((each.time for each in decisions), default=0))


def latest(decisions: Iterable[Decision]) -> dict[RowKey, Decision]:
    """The last decision on each row, oldest first. Of two with the same time, the later in the list is the last."""
    found: dict[RowKey, Decision] = {}
    for decision in sorted(decisions, key=lambda each: each.time):
        found.pop(decision.key, None)
        found[decision.key] = decision
    return found


def applied(candidates: Sequence[CandidateRow], standing: Mapping[RowKey, Decision]) -> list[CandidateRow]:
    """The candidates, with the decided ones last, oldest first.

    A row that a person rejected is marked, and otherwise left as it was proposed.
    """
    rows = {candidate.key: candidate for candidate in candidates}
    pairs = {(each.source, each.target) for each in candidates}
    for key, decision in standing.items():
        if decision.verdict == "withdrawn":
            continue
        row = rows.pop(key, None) or CandidateRow(*key, 0.0, rejected=True)
        row = replace(row, evidence=(*row.evidence, decision.evidence), decision="rejected")
        if decision.verdict == "accepted":
            kind = "accepted" if (row.source, row.target) in pairs else "written"
            row = replace(row, confidence=1.0, rejected=False, reason="", decision=kind)
        rows[key] = row
    return list(rows.values())


@dataclass(frozen=True, slots=True)
class Intake:
    """What a file's decisions do to those that a run has. Each pair is the file's decision, then the run's."""

    taken: list[tuple[Decision, Decision | None]] = field(default_factory=list)
    outdated: list[tuple[Decision, Decision]] = field(default_factory=list)
    """Those that a later decision of the run contradicts."""
    known: list[Decision] = field(default_factory=list)
    """Those that the run already follows."""


def intake(own: Sequence[Decision], given: Sequence[Decision]) -> Intake:
    standing, found = latest(own), Intake()
    undated = {(each.key, each.verdict) for each in own if each.dated_by}
    for key, decision in latest(given).items():
        current = standing.get(key)
        # Copying a file renews its time, so a line with no time of its own counts only once. The exception is a
        # file that gave the current decision and now says otherwise: somebody has edited it.
        is_edit = current and current.dated_by == decision.dated_by and current.verdict != decision.verdict
        is_repeat = decision.dated_by and (key, decision.verdict) in undated and not is_edit
        if current is None or (decision.time > current.time and not is_repeat):
            found.taken.append((decision, current))
        elif current.verdict == decision.verdict:
            found.known.append(decision)
        else:
            found.outdated.append((decision, current))
    return found
