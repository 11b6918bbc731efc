"""The teacher's and the learner's parts, made afresh for each conversation."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from ...ontologies.knowledge_base import KnowledgeBase
from ..runs.trace import Observer
from ..session.sides import learner_side, teacher_side
from ..settings import Settings
from ..teacher.ledger import Ledger
from ..teacher.syllabus import Syllabus
from .sittings import Seat, Seating, peer_folder


@dataclass(frozen=True, slots=True)
class Concluded:
    peer: str
    folder: Path | None
    result: Mapping[str, Any]


def ledgers(cap: int, folder: Path | None, teacher: str) -> Callable[[str], Ledger]:
    """By default they are kept apart from any run folder, so that a new --out does not reset the count."""
    own = peer_folder(folder or user_state_path("ostend") / "ledgers", teacher)
    return lambda peer: Ledger(cap, peer_folder(own, peer) / "labels.txt")


def teaching(
    kb: KnowledgeBase,
    syllabus: Syllabus,
    report: Callable[[Concluded], None],
    ledger_of: Callable[[str], Ledger] | None = None,
) -> Seating:
    @contextmanager
    def seat(peer: str, folder: Path | None) -> Iterator[Seat]:
        with teacher_side(kb, syllabus, folder, ledger_of(peer) if ledger_of else None) as side:
            yield Seat(side.party, lambda: report(Concluded(peer, folder, side.finish().to_json())))

    return seat


def learning(
    kb: KnowledgeBase, settings: Settings, report: Callable[[Concluded], None], observe: Observer | None = None
) -> Seating:
    @contextmanager
    def seat(peer: str, folder: Path | None) -> Iterator[Seat]:
        with learner_side(kb, settings, folder, observe) as side:
            yield Seat(side.party, lambda: report(Concluded(peer, folder, side.finish().to_json())))

    return seat
