"""What a society's run stores: trace.jsonl and result.json. Its messages are in protocols/games.py."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from ..base.records import Count, Record, Share

Measurements = dict[str, float | None]
"""The value of each measure at one time."""
GameObserver = Callable[[int, int, Measurements], None]
"""Is told the game, the last game and the latest measures, as a run goes."""
Cause = Literal["sight", "hearing", "repair", "lesson"]
"""Why an agent changed a definition. `hearing` is its first meeting with the word, which leaves it empty."""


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


class Left(Record):
    event: Literal["leave"] = "leave"
    game: Count
    agent: str
    links: list[tuple[str, str]] = Field(default_factory=list)
    """New edges, which keep its neighbours connected."""


class Drifted(Record):
    event: Literal["drift"] = "drift"
    game: Count
    word: str
    meaning: str
    groups: list[str]


class Revised(Record):
    """Definitions with the same `meaning` have the same members."""

    event: Literal["revision"] = "revision"
    game: Count
    agent: str
    word: str
    cause: Cause
    peer: str | None = None
    definition: str
    meaning: str
    members: Count
    labels: Count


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
    teachers: list[str]
    witnesses: dict[str, float]
    """The weight of each witness that the definition rests on."""
    core: Count
    disputed: Count
    dissenters: list[str]
    other_meanings: list[OtherMeaning]


class AgentSummary(Record):
    name: str
    group: str
    lying: Share
    f1: Share | None
    words: dict[str, WordUsage]


class Sense(Record):
    """The agents for which a word has the same members, with the shortest of their definitions."""

    agents: list[str]
    definition: str
    members: Count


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
