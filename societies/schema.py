"""What a society's run stores: trace.jsonl and result.json. Its messages are in protocols/games.py."""

import base64
from collections.abc import Callable
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field, PlainSerializer, PlainValidator

from ..base.records import Count, Record, Share
from ..ontologies.index import Bits

Measurements = dict[str, float | None]
"""The value of each measure at one time."""
GameObserver = Callable[[int, int, Measurements], None]
"""Is told the game, the last game and the latest measures, as a run goes."""
Cause = Literal["sight", "hearing", "repair", "lesson", "answer"]
"""Why an agent changed a definition. `hearing` is its first meeting with the word, and `answer` is a judge's."""


def _packed(bits: Bits) -> str:
    return f"{len(bits)}:{base64.b64encode(np.packbits(bits).tobytes()).decode()}"


def _unpacked(given: Any) -> Bits:
    if isinstance(given, np.ndarray):
        return given
    count, _, text = str(given).partition(":")
    bits = np.unpackbits(np.frombuffer(base64.b64decode(text, validate=True), np.uint8)).astype(np.bool_)
    if not 0 <= len(bits) - int(count) < 8:
        raise ValueError("the bits are not as many as stated")
    return bits[: int(count)]


PackedBits = Annotated[Bits, PlainValidator(_unpacked), PlainSerializer(_packed)]
"""Stored as their number, a colon, and the bits in base64."""


class Joined(Record):
    """`links` are its neighbours. On a complete network there are none to list."""

    event: Literal["join"] = "join"
    game: Count
    agent: str
    group: str
    lying: Share = 0.0
    links: list[str] = Field(default_factory=list)
    elder: str | None = None
    """The agent that it learns from, and then replaces."""
    member: str = "ostend"
    """The kind of member that it is."""


class Left(Record):
    event: Literal["leave"] = "leave"
    game: Count
    agent: str
    links: list[tuple[str, str]] = Field(default_factory=list)
    """New edges, which keep its neighbours connected."""
    silent: bool = False
    """Whether it is a member that ran apart and stopped answering, and did not leave as planned."""


class Drifted(Record):
    event: Literal["drift"] = "drift"
    game: Count
    word: str
    meaning: str
    groups: list[str]


class Revised(Record):
    """Definitions with the same `meaning` have the same members, among the individuals that all sources have."""

    event: Literal["revision"] = "revision"
    game: Count
    agent: str
    word: str
    cause: Cause
    peer: str | None = None
    definition: str
    meaning: str
    members: Count
    """Among the agent's own individuals. Where `compared` is None, as ostend 0.2.0 left it, among those that all
    sources have."""
    labels: Count
    compared: Count | None = None
    """How many of the members all sources have."""


class Measured(Record):
    event: Literal["measures"] = "measures"
    game: Count
    values: Measurements


ScheduledEvent = Joined | Left | Drifted
SocietyEvent = Annotated[ScheduledEvent | Revised | Measured, Field(discriminator="event")]


class OtherMeaning(Record):
    witnesses: list[str]
    definition: str


class WordUsage(Record):
    """What one agent makes of one word. disputes.csv names the individuals that are counted here."""

    definition: str
    labels: Count
    teachers: list[str] = Field(default_factory=list)
    witnesses: dict[str, float] = Field(default_factory=dict)
    """The weight of each witness that the definition rests on."""
    core: Count | None = None
    """None, like `disputed`, for a kind of member that keeps no account of who said what."""
    disputed: Count | None = None
    dissenters: list[str] = Field(default_factory=list)
    other_meanings: list[OtherMeaning] = Field(default_factory=list)


class AgentSummary(Record):
    name: str
    group: str
    lying: Share
    f1: Share | None
    words: dict[str, WordUsage]
    member: str = "ostend"


class Sense(Record):
    """The agents for which a word has the same members, with the shortest of their definitions."""

    agents: list[str]
    definition: str
    members: Count
    by: str | None = None
    """The agent whose definition and count of members these are."""


class WordSummary(Record):
    word: str
    f1: Share | None
    meanings: list[Sense]


class Scores(Record):
    alone: Share | None
    society: Share | None
    pooled: Share | None


class SocietySummary(Record):
    format: Literal[1] = 1
    command: Literal["society"] = "society"
    status: Literal["finished"] = "finished"
    title: str
    seed: Count
    games: Count
    success: Share | None
    f1: Scores
    measures: Measurements
    words: list[WordSummary]
    agents: list[AgentSummary]
    curves: list[Measurements]
    held_out: list[str]
    notes: list[str]
    seconds: float
