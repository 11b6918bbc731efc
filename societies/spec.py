"""A society's file. docs/societies.md describes the keys."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ..base.plugins import Renamed
from ..base.records import Share
from ..base.wording import excerpt
from .toml_files import (
    NameOrFunction,
    OneOrMore,
    PartSetting,
    Section,
    TomlFile,
    as_key,
    as_name,
    folded,
    read_toml,
    validated,
)

MAX_AGENTS = 10_000
"""In a whole run, with those that join."""
MAX_GAMES = 10**8
MAX_MEASUREMENTS = 10_000
PART_KEYS = ("game", "repair", "proposers", "selector", "questions", "measures", "member")

_NOT_APART = ("files", "count", "member", "judge", "meanings")

PositiveShare = Annotated[float, Field(gt=0, le=1)]
Headcount = Annotated[int, Field(ge=0, le=MAX_AGENTS)]
Word = Annotated[str, Field(min_length=1, max_length=500)]
AgentName = Annotated[str, Field(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,39}$")]


def _hyphenated(value: Any) -> Any:
    return folded(value).replace("_", "-").replace(" ", "-") if isinstance(value, str) else value


def _named_by_keys(measures: Any) -> Any:
    """From Python, measures may be a dictionary from names to functions."""
    if isinstance(measures, dict) and all(map(callable, measures.values())):
        return [Renamed(function, str(name)) for name, function in measures.items()]
    return measures


class Traits(Section):
    """What an agent is like. The top of the file sets them for all, and a group for its own."""

    sample: Share = 0.2
    vocabulary: PositiveShare = 1.0
    individuals: PositiveShare = 1.0
    noise: Annotated[float, Field(ge=0, lt=0.5)] = 0.0
    noise_at: Annotated[Literal["random", "boundary"], BeforeValidator(folded)] = "random"
    member: Annotated[OneOrMore[PartSetting], Field(min_length=1)] = ["ostend"]
    """Several kinds are dealt to the agents in turn."""

    @property
    def given(self) -> dict[str, Any]:
        """The keys that were given, with functions and classes as they are."""
        return {key: getattr(self, key) for key in type(self).model_fields if key in self.model_fields_set}


class AgentGroup(Traits):
    name: AgentName
    count: Annotated[int, Field(ge=1, le=MAX_AGENTS)] = 1
    files: OneOrMore[str] = []
    words: OneOrMore[Word] | None = None
    meanings: dict[Word, str] = {}
    lying: Share = 0.0
    judge: PartSetting | None = None
    ask: Annotated[int, Field(ge=1)] | None = None
    jids: OneOrMore[str] = []

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        excluded = {"jids": _NOT_APART, "judge": ("member", "sample", "noise", "meanings", "words")}
        for key, others in excluded.items():
            if getattr(self, key) and (clash := [other for other in others if other in self.model_fields_set]):
                where = "; the member's own command chooses what it is and has" * (key == "jids")
                raise ValueError(f"{clash[0]} does not go with {key}{where}")
        if self.ask and not self.judge:
            raise ValueError("ask needs a judge")
        return self

    def one_for_each_jid(self) -> list["AgentGroup"]:
        """Members that run apart have files of their own, so each is a group."""
        if len(self.jids) < 2:
            return [self]
        numbered = enumerate(self.jids, start=1)
        return [self.model_copy(update={"name": self.numbered(n), "jids": [jid]}) for n, jid in numbered]

    @property
    def names(self) -> list[str]:
        return [self.name] if self.count == 1 else [self.numbered(n) for n in range(1, self.count + 1)]

    def numbered(self, number: int) -> str:
        return f"{self.name}{number}"


class Change(Section):
    at: Annotated[int, Field(ge=1)]
    every: Annotated[int, Field(ge=1)] | None = None
    group: str | None = None
    word: Word | None = None
    meaning: Annotated[OneOrMore[str], Field(min_length=1)] = []
    join: Headcount = 0
    leave: Headcount = 0

    @model_validator(mode="after")
    def _changes_something(self) -> Self:
        if (self.word is None) != (not self.meaning):
            raise ValueError("word and meaning go together")
        if not (self.word or self.join or self.leave):
            raise ValueError("give word and meaning, join or leave")
        return self

    def games(self, last: int) -> range:
        """The games after which the change happens."""
        return range(self.at, last, self.every or last)


class Spec(Traits, TomlFile):
    world: OneOrMore[str] = []
    words: OneOrMore[Word] = []
    meanings: dict[Word, str] = {}
    about: str | None = None
    agents: Headcount = 0
    groups: list[AgentGroup] = []
    liars: Headcount = 0
    lying: PositiveShare = 1.0
    link: Annotated[Literal["iri", "local-name"], BeforeValidator(_hyphenated)] = "iri"
    games: Annotated[int, Field(ge=0, le=MAX_GAMES)]
    held_out: Annotated[float, Field(ge=0, lt=1)] = 0.1
    network: Annotated[
        Literal["complete", "ring", "chain", "small-world", "scale-free"], BeforeValidator(_hyphenated)
    ] = "complete"
    edges: list[Annotated[list[str], Field(min_length=2, max_length=2)]] = []
    degree: Annotated[int, Field(ge=2, le=1000)] = 4
    rewiring: Share = 0.1
    game: Annotated[NameOrFunction, BeforeValidator(lambda name: as_name(name, _hyphenated))] = "naming"
    repair: PartSetting = "member"
    teachers: Annotated[int, Field(ge=1, le=1000)] = 3
    threshold: Annotated[float, Field(ge=0, lt=1)] | None = None
    max_labels: Annotated[int, Field(ge=1)] | None = None
    language: Annotated[Literal["alc", "full"], BeforeValidator(folded)] = "full"
    proposers: OneOrMore[PartSetting] = []
    selector: PartSetting = "score"
    questions: PartSetting = "committee"
    generations: Annotated[int, Field(ge=1, le=1000)] = 1
    changes: list[Change] = []
    measures: Annotated[OneOrMore[NameOrFunction], BeforeValidator(_named_by_keys)] = []
    measure_every: Annotated[int, Field(ge=1)] | None = None
    converged: PositiveShare = 0.98

    @model_validator(mode="before")
    @classmethod
    def _edges_as_network(cls, table: Any) -> Any:
        """`network` may be the list of edges itself."""
        if isinstance(table, dict) and isinstance(table.get("network"), list):
            return {"edges" if key == "network" else key: value for key, value in table.items()}
        return table

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.liars > self.agents:
            raise ValueError(f"liars: {self.liars} is more than the {self.agents} agents")
        if self.edges and self.network != "complete":
            raise ValueError("network: give a kind of network or edges, not both")
        if not self.world and (self.agents or not all(group.files or group.jids for group in self.groups)):
            raise ValueError("world is missing")
        if self.world and not self.named_words:
            raise ValueError("words is missing")
        if repeated := [word for word, uses in Counter(self.words).items() if uses > 1]:
            raise ValueError(f"words: {excerpt(repeated[0])} is given twice")
        if self.games // self.interval > MAX_MEASUREMENTS:
            raise ValueError(f"measure_every: that is past the limit of {MAX_MEASUREMENTS:,} measurements")
        self._check_population()
        self._check_edges()
        self._check_changes()
        self._check_apart()
        return self

    def _check_population(self) -> None:
        groups = self.population
        founders = sum(group.count for group in groups)
        if founders < 2:
            raise ValueError(f"agents: a society needs at least 2, not {founders}")
        joining = sum(change.join * len(change.games(self.games)) for change in self.changes)
        if founders * self.generations + joining > MAX_AGENTS:
            keys = "agents, generations and join" if founders <= MAX_AGENTS else "agents"
            raise ValueError(f"{keys}: a run may have at most {MAX_AGENTS:,} agents in all")
        if not any(group.sample for group in groups):
            raise ValueError("sample: no agent sees anything, so none has a word to say")
        if self.generations > 1 and any(group.judge or group.jids for group in groups):
            raise ValueError("generations: a judge or a member that runs apart can have no successor")
        names = [name for group in groups for name in group.names]
        for kind, listed in (("groups", [group.name for group in groups]), ("agents", names)):
            if len({name.lower() for name in listed}) < len(listed):
                raise ValueError(f"groups, name: two {kind} have the same name")

    def _check_edges(self) -> None:
        names = [name for group in self.population for name in group.names]
        known = set(names)
        for number, edge in enumerate(self.edges, start=1):
            if strangers := set(edge) - known:
                some = ", ".join(names[:3])
                raise ValueError(f"edges {number}: no agent is named {excerpt(min(strangers))}; they are {some}, …")
            if edge[0] == edge[1]:
                raise ValueError(f"edges {number}: an agent cannot meet itself")
        if self.edges and (lonely := known.difference(*self.edges)):
            raise ValueError(f"edges: {min(lonely)} meets nobody")

    def _check_changes(self) -> None:
        groups = {group.name for group in self.population}
        for number, change in enumerate(self.changes, start=1):
            if change.at >= self.games:
                raise ValueError(f"changes {number}, at: {change.at:,} is not before the last game, {self.games:,}")
            if len(change.games(self.games)) > MAX_MEASUREMENTS:
                raise ValueError(f"changes {number}, every: that is past the limit of {MAX_MEASUREMENTS:,} times")
            if change.group is not None and change.group not in groups:
                raise ValueError(f"changes {number}, group: no group is named {excerpt(change.group)}")

    def _check_apart(self) -> None:
        """A member that runs apart evaluates no expression and imports no code that another process names."""
        if not (jids := [jid.strip().lower() for jid in self.jids]):
            return
        if len(set(jids)) < len(jids):
            raise ValueError("groups, jids: two members have the same JID")
        for key in ("about", "proposers", "selector", "questions"):
            if getattr(self, key) != Spec.model_fields[key].default:
                raise ValueError(f"{key} cannot be set where members run apart")
        if self.repair not in ("member", "witness", "label", "none"):
            raise ValueError("repair: members that run apart take only the built-in rules")
        if any(group.individuals < 1 for group in self.population):
            raise ValueError("individuals must be 1 where members run apart")

    @property
    def jids(self) -> list[str]:
        return [jid for group in self.groups for jid in group.jids]

    @property
    def members(self) -> list[Any]:
        """The kinds of member that the groups name."""
        return [part for group in self.population if not group.jids for part in group.member]

    @property
    def named_words(self) -> list[str]:
        of_groups = (word for group in self.groups for word in (*(group.words or ()), *group.meanings))
        return list(dict.fromkeys((*self.words, *self.meanings, *of_groups)))

    @property
    def population(self) -> list[AgentGroup]:
        """The groups, then the plain agents and the liars among them, each with all its traits filled in."""
        shared = {key: getattr(self, key) for key in Traits.model_fields if key in self.model_fields_set}
        plain = [("a", self.agents - self.liars, 0.0), ("liar", self.liars, self.lying)]
        groups = [
            *(each for group in self.groups for each in group.one_for_each_jid()),
            *(AgentGroup(name=name, count=count, lying=lying) for name, count, lying in plain if count),
        ]
        return [
            # An agent with files of its own sees all that they say, unless told otherwise. A judge sees none.
            group.model_copy(
                update=({"sample": 1.0} if group.files or group.jids else {})
                | shared
                | group.given
                | ({"sample": 0.0} if group.judge else {})
            )
            for group in groups
        ]

    @property
    def is_complete(self) -> bool:
        """Whether every agent meets every other."""
        return self.network == "complete" and not self.edges

    @property
    def interval(self) -> int:
        """The number of games between two measurements."""
        return self.measure_every or max(1, self.games // 100)

    @property
    def parts(self) -> dict[str, Any]:
        """All but the members."""
        return {key: getattr(self, key) for key in PART_KEYS if key != "member"}

    @property
    def table(self) -> dict[str, Any]:
        """The keys that were given. Functions stay as they are."""
        table = self.given
        if "groups" in table:
            table["groups"] = [group.given for group in self.groups]
        if "changes" in table:
            table["changes"] = [change.model_dump(exclude_unset=True) for change in self.changes]
        return table

    def changed(self, changes: Mapping[str, Any], place: object = "the society") -> "Spec":
        """With other values for some keys at the top of the file."""
        table = self.table
        given = {as_key(key): value for key, value in changes.items()}
        if given.keys() & {"network", "edges"}:
            table = {key: value for key, value in table.items() if key not in ("network", "edges")}
        return validated(Spec, table | given, place)


def read_spec(path: str | Path, changes: Mapping[str, Any] = {}) -> Spec:
    return read_toml(Path(path), Spec).changed(changes, path)
