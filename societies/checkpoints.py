"""A society between two games, as a file from which its run can go on."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, TypeAdapter

from ..base.errors import InputError
from ..base.files import writing
from ..base.records import Count, Record
from ..ontologies.model.plain import from_plain
from ..protocols.errors import PeerFault
from ..protocols.games import decode
from ..runs.folder import TRACE, TRANSCRIPT, read_document
from .member import MemberError
from .player import Silent
from .schema import Measurements, SocietyEvent
from .society import Society

CHECKPOINT = "checkpoint.json"
_OPENINGS = (b'{"version":', b'{"event":"')


class Checkpoint(Record):
    format: Literal[1, 2] = 2
    game: Count
    sizes: dict[str, Count]
    """How long each log was, in bytes. What came after is played again."""
    seconds: float
    curves: list[Measurements]
    outcomes: list[bool]
    departed: dict[str, Count]
    random: list[int]
    agents: dict[str, Any]
    """The state of each agent that is present."""
    neighbours: dict[str, list[str]] | None = None
    """Kept only where members run apart, since one that falls silent changes the planned network."""
    losses: list[str] = Field(default_factory=list)


def saved(society: Society, sizes: dict[str, int], curves: list[Measurements], seconds: float) -> str:
    return Checkpoint(
        game=society.game,
        sizes=sizes,
        seconds=seconds,
        curves=curves,
        outcomes=list(society.outcomes),
        departed=society.departed,
        random=list(society.rng.getstate()[1]),
        agents={name: player.state() for name, player in society.players.items()},
        neighbours=society.neighbours if society.is_apart else None,
        losses=society.losses,
    ).model_dump_json()


def restore(society: Society, path: Path) -> Checkpoint:
    """Bring a society that has not begun to where the checkpoint was made."""
    document, silent = read_document(path, latest=2), list[str]()
    try:
        checkpoint = Checkpoint.model_validate(document)
        society.skip_to(checkpoint.game, checkpoint.agents)
        society.outcomes.extend(checkpoint.outcomes)
        society.departed, society.losses = checkpoint.departed, checkpoint.losses
        society.neighbours = checkpoint.neighbours or society.neighbours
        society.rng.setstate((3, tuple(checkpoint.random), None))
        for name, state in checkpoint.agents.items():
            try:
                society.players[name].restore(state if checkpoint.format > 1 else _migrated(society, name, state))
            except Silent:
                silent.append(name)
    except MemberError as error:
        raise InputError(f"{path} is damaged, or {error}; delete it, and the run starts again") from None
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError(f"{path} is damaged; delete it, and the run starts again") from None
    society.events.clear()  # The trace has them already.
    for name in silent:
        society.lose(name)
    return checkpoint


def _migrated(society: Society, name: str, state: dict[str, Any]) -> dict[str, Any]:
    """In format 1 every agent was ostend's own, and its lexicon also held what a player now keeps."""
    view, words = society.agents[name].seat.view, {}
    for word, entry in state["words"].items():
        words[word] = {"hops": entry["hops"], "told": entry.pop("told")}
        if entry["own"]:
            words[word] |= {"seen": entry["seen"], "alone": view.extension(from_plain(entry["alone"]))}
    return state | {"words": words, "member": state["words"]}


def rewind_logs(folder: Path, sizes: Mapping[str, int]) -> None:
    """Cut the two logs back to these sizes. Only lines that will be played again are cut, never a user's."""
    events = TypeAdapter(SocietyEvent)

    def is_event(line: bytes) -> bool:
        event = events.validate_json(line)
        return event.model_dump_json(exclude=set(event.model_extra or ()), exclude_unset=True).encode() == line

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
