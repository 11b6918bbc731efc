"""A society between two games, as a file from which its run can go on."""

from pathlib import Path
from typing import Literal

from ..base.errors import InputError
from ..base.records import Count, Record
from ..runs.folder import read_document
from .learning.lexicon import LexicalEntry
from .schema import Measurements
from .society import Society

CHECKPOINT = "checkpoint.json"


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
