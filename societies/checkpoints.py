"""A society between two games, as a file from which its run can go on."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from ..base.errors import InputError
from ..base.files import writing
from ..base.records import Count, Record
from ..protocols.errors import PeerFault
from ..protocols.games import decode
from ..runs.folder import TRACE, TRANSCRIPT, read_document
from .learning.lexicon import LexicalEntry
from .schema import Measurements, SocietyEvent
from .society import Society

CHECKPOINT = "checkpoint.json"
_OPENINGS = (b'{"version":', b'{"event":"')


class _SavedAgent(Record):
    labels: Count
    lessons: Count
    words: dict[str, LexicalEntry]


class Checkpoint(Record):
    format: Literal[1] = 1
    game: Count
    sizes: dict[str, Count]
    """How long each log was, in bytes. What came after is played again."""
    seconds: float
    curves: list[Measurements]
    outcomes: list[bool]
    departed: dict[str, Count]
    random: list[int]
    agents: dict[str, _SavedAgent]


def saved(society: Society, sizes: dict[str, int], curves: list[Measurements], seconds: float) -> str:
    return Checkpoint(
        game=society.game,
        sizes=sizes,
        seconds=seconds,
        curves=curves,
        outcomes=list(society.outcomes),
        departed=society.departed,
        random=list(society.rng.getstate()[1]),
        agents={
            name: _SavedAgent(labels=agent.labels_heard, lessons=agent.lessons_taken, words=agent.lexicon.entries)
            for name, agent in society.agents.items()
        },
    ).model_dump_json()


def restore(society: Society, path: Path) -> Checkpoint:
    """Bring a society that has not begun to where the checkpoint was made."""
    document = read_document(path)
    try:
        checkpoint = Checkpoint.model_validate(document)
        society.skip_to(checkpoint.game)
        society.outcomes.extend(checkpoint.outcomes)
        society.departed = checkpoint.departed
        society.rng.setstate((3, tuple(checkpoint.random), None))
        for name, agent in society.agents.items():
            state = checkpoint.agents[name]
            agent.labels_heard, agent.lessons_taken = state.labels, state.lessons
            agent.restore(state.words)
            society.meanings[name] = {
                word: society.covered(agent, entry.definition) for word, entry in state.words.items()
            }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError(f"{path} is damaged; delete it, and the run starts again") from None
    return checkpoint


def rewind_logs(folder: Path, sizes: Mapping[str, int]) -> None:
    """Cut the two logs back to these sizes. Only lines that will be played again are cut, never a user's."""
    events = TypeAdapter(SocietyEvent)

    def is_event(line: bytes) -> bool:
        event = events.validate_json(line)
        return event.model_dump_json(exclude=set(event.model_extra or ())).encode() == line

    for name, is_entry in ((TRANSCRIPT, decode), (TRACE, is_event)):
        with writing(log := folder / name):
            log.touch()
            _check_tail(log, sizes.get(name, 0), is_entry)
    for name in (TRANSCRIPT, TRACE):
        with writing(folder / name):
            os.truncate(folder / name, sizes.get(name, 0))


def _check_tail(log: Path, start: int, is_entry: Callable[[bytes], object]) -> None:
    if log.stat().st_size < start:
        raise InputError(f"{log} is shorter than it was; delete {CHECKPOINT} to start again")
    with log.open("rb") as file:
        file.seek(start)
        for line in file:
            if not _is_ours(line, is_entry):
                end = file.tell()
                file.seek(0)
                number = next(number for number, _ in enumerate(file, start=1) if file.tell() >= end)
                raise InputError(
                    f"{log}, line {number} is not as ostend wrote it, and resuming would remove it; "
                    "move the line elsewhere, and repeat the command"
                )


def _is_ours(line: bytes, is_entry: Callable[[bytes], object]) -> bool:
    text = line.rstrip(b"\0\r\n")  # A power cut can leave zeros.
    if not text:
        return True
    if not any(opening.startswith(text[: len(opening)]) for opening in _OPENINGS):
        return False
    with suppress(ValueError, PeerFault):
        return bool(is_entry(text))
    return not line.endswith(b"\n") and text.count(b"{") > text.count(b"}")  # A crash cut the last line short.
