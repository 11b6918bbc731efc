"""A society between two games, as a file from which its run can go on."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal

from ..agents.runs.folder import read_document
from ..base.errors import InputError
from ..base.records import Count, Record
from ..ontologies.model.plain import from_plain, to_plain
from .lexicon import Entry
from .schema import Values
from .society import Society
from .trust import Account, Labels

CHECKPOINT = "checkpoint.json"


class Checkpoint(Record):
    format: Literal[1] = 1
    game: Count
    sizes: dict[str, Count]
    """How long each log was, in bytes. What came after is played again."""
    seconds: float
    curves: list[Values]
    outcomes: list[bool]
    departed: dict[str, Count]
    random: list[int]
    agents: dict[str, Any]


def saved(society: Society, sizes: dict[str, int], curves: list[Values], seconds: float) -> str:
    agents = {
        name: {
            "labels": agent.labels_heard,
            "lessons": agent.lessons_taken,
            "words": {word: _plain_entry(entry) for word, entry in agent.lexicon.entries.items()},
        }
        for name, agent in society.agents.items()
    }
    checkpoint = Checkpoint(
        game=society.game,
        sizes=sizes,
        seconds=seconds,
        curves=curves,
        outcomes=list(society.outcomes),
        departed=society.departed,
        random=list(society.rng.getstate()[1]),
        agents=agents,
    )
    return json.dumps(dict(checkpoint), separators=(",", ":"))


def restore(society: Society, path: Path) -> Checkpoint:
    checkpoint = Checkpoint.read(read_document(path), path)
    society.skip_to(checkpoint.game)
    society.outcomes.extend(checkpoint.outcomes)
    society.departed = dict(checkpoint.departed)
    try:
        society.rng.setstate((3, tuple(checkpoint.random), None))
        for name, agent in society.agents.items():
            state = checkpoint.agents[name]
            agent.labels_heard, agent.lessons_taken = state["labels"], state["lessons"]
            agent.restore({word: _entry(plain) for word, plain in state["words"].items()})
            society.meanings[name] = {
                word: society.covered(agent, entry.definition) for word, entry in agent.lexicon.entries.items()
            }
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise InputError(f"{path} is damaged; delete it, and the run starts again") from None
    return checkpoint


def _plain(record: Entry | Account) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _plain_labels(labels: Labels) -> list[int]:
    """A non-member is stored as the complement of its id."""
    return [individual if label else ~individual for individual, label in labels.items()]


def _labels(plain: list[int]) -> Labels:
    return {max(number, ~number): number >= 0 for number in plain}


def _plain_entry(entry: Entry) -> dict[str, Any]:
    return _plain(entry) | {
        "definition": to_plain(entry.definition),
        "alone": to_plain(entry.alone),
        "own": _plain_labels(entry.own),
        "accounts": [_plain(account) | {"labels": _plain_labels(account.labels)} for account in entry.accounts],
    }


def _entry(plain: dict[str, Any]) -> Entry:
    decoded = {
        "definition": from_plain(plain["definition"]),
        "alone": from_plain(plain["alone"]),
        "own": _labels(plain["own"]),
        "accounts": [Account(**each | {"labels": _labels(each["labels"])}) for each in plain["accounts"]],
    }
    return Entry(**plain | decoded)
