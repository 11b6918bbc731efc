"""Experiment files, and the conditions that they sweep."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

import itertools
import json
import math
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from ...agents.settings import DEFAULT_THRESHOLD, Openings
from ...base.plugins import distinctly_named, portable, short_name
from ...base.wording import excerpt
from ...learner.fits import Language, Method
from ...societies.spec import PART_KEYS, Spec
from ...societies.toml_files import OneOrMore, PartSetting, T, TomlFile, as_key, as_name, folded
from .schema import Presentation

MAX_RUNS = 1_000_000
DIALOGUE_FACTORS = (
    "learner", "examples", "questions", "language", "max_labels", "threshold", "noise", "shared", "missing",
    "gaps", "held_out", "proposers", "selector",
)  # fmt: skip
"""Runs are numbered in this order, and a journal knows them by number, so a new factor goes last."""
PRESENTATION = ("measure", "plot", "figures")
"""The keys that change what is shown of the runs, and not the runs."""

Condition = Mapping[str, Any]
"""A level for each factor."""
FactorLevel = str | int | float | None


def as_cell(level: Any) -> FactorLevel:
    """A level as one cell of a table."""
    if callable(level):
        return short_name(level)
    if isinstance(level, list) and all(isinstance(item, str) or callable(item) for item in level):
        return " + ".join(map(short_name, level))
    if isinstance(level, list | dict):
        return json.dumps(
            level, ensure_ascii=False, default=lambda item: as_cell(item) if callable(item) else str(item)
        )
    return level


def level_text(level: object) -> str:
    return "none" if level is None or level == "" else f"{level:g}" if isinstance(level, float) else str(level)


def _distinct(values: list[T]) -> list[T]:
    if not values or len(set(map(as_cell, values))) < len(values):
        raise ValueError("should list one or more values, each of them once")
    return values


def _counted(seeds: Any) -> Any:
    if type(seeds) is int and 1 <= seeds <= MAX_RUNS:
        return list(range(seeds))
    if not isinstance(seeds, list):
        raise ValueError(f"should be a list of seeds, or how many to take (1 to {MAX_RUNS:,}, with no quotes)")
    return seeds


def _with_plain_keys(table: dict[str, T]) -> dict[str, T]:
    if len(renamed := {as_key(name): levels for name, levels in table.items()}) < len(table):
        raise ValueError("a key is given twice")
    return renamed


def _measure_name(measure: Any) -> Any:
    return short_name(measure) if callable(measure) else as_name(measure, as_key)


def _with_named_parts(sweep: Any) -> Any:
    if not isinstance(sweep, dict):
        return sweep
    return {
        key: distinctly_named(portable(levels)) if as_key(key) in PART_KEYS else levels
        for key, levels in sweep.items()
    }


Distinct = Annotated[OneOrMore[T], AfterValidator(_distinct)]
Levels = Distinct[Annotated[T, BeforeValidator(folded)]]
PartLevels = Annotated[Distinct[T], BeforeValidator(distinctly_named)]
Rate = Annotated[float, Field(ge=0, lt=1)]
Budget = Annotated[
    Annotated[int, Field(ge=1)] | None, BeforeValidator(lambda value: None if value == "none" else value)
]


class Design(TomlFile):
    scenarios: Distinct[str] = []
    society: Distinct[str] = []
    seeds: Annotated[list[Annotated[int, Field(ge=0)]], BeforeValidator(_counted), AfterValidator(_distinct)] = (
        Field(default_factory=lambda: list(range(10)))
    )
    learner: Levels[Method] = ["default"]
    examples: Levels[Openings] = ["chosen"]
    questions: PartLevels[PartSetting] = ["committee"]
    language: Levels[Language] = ["full"]
    max_labels: Levels[Budget] = [None]
    threshold: Levels[Rate] = [DEFAULT_THRESHOLD]
    noise: Levels[Rate] = [0.0]
    shared: Levels[Annotated[float, Field(gt=0, le=1)]] = [1.0]
    missing: Levels[Rate] = [0.0]
    gaps: Levels[Rate] = [0.0]
    held_out: Levels[Rate] = [0.0]
    proposers: PartLevels[OneOrMore[PartSetting]] = [[]]
    selector: PartLevels[PartSetting] = ["score"]
    sweep: Annotated[
        dict[str, Distinct[Any]], BeforeValidator(_with_named_parts), AfterValidator(_with_plain_keys)
    ] = {}
    """The levels of a society's keys."""
    measure: Annotated[str, BeforeValidator(_measure_name)] | None = None
    plot: OneOrMore[Annotated[str, BeforeValidator(as_key)]] | None = None
    figures: OneOrMore[Annotated[Literal["png", "svg", "pdf"], BeforeValidator(folded)]] = ["png", "svg", "pdf"]

    @model_validator(mode="before")
    @classmethod
    def _sweeps_in_place(cls, table: Any) -> Any:
        keys = list(map(as_key, table)) if isinstance(table, dict) else []
        stray = [
            key
            for key in keys
            if key in (*DIALOGUE_FACTORS, *Spec.model_fields) and key not in TomlFile.model_fields
        ]
        if "society" in keys and stray:
            raise ValueError(f"{stray[0]}: a society's keys go under [sweep]")
        return table

    @model_validator(mode="after")
    def _is_feasible(self) -> Self:
        if bool(self.scenarios) == bool(self.society):
            raise ValueError("give scenarios or society, not both" if self.society else "scenarios is missing")
        if self.sweep and not self.society:
            raise ValueError("[sweep] is for a society's keys; the factors of a dialogue go at the top")
        if misplaced := [name for name in self.sweep if name in ("seeds", "society", *PRESENTATION)]:
            raise ValueError(f"{misplaced[0]} goes above [sweep]")
        if unswept := [name for name in self.plot or () if name not in self.varied]:
            raise ValueError(f"plot: {excerpt(unswept[0])} is no factor with two or more values")
        if self.runs_per_class > MAX_RUNS:
            raise ValueError(f"{self.runs_per_class:,} runs are past the limit of {MAX_RUNS:,}")
        return self

    @property
    def factors(self) -> Mapping[str, list[Any]]:
        return self.sweep if self.society else {name: getattr(self, name) for name in DIALOGUE_FACTORS}

    @property
    def parts(self) -> list[Any]:
        groups = (group for level in self.sweep.get("groups", ()) if isinstance(level, list) for group in level)
        members = [group.get("member") for group in groups if isinstance(group, dict)]
        return [levels for name, levels in self.factors.items() if name in PART_KEYS] + members

    @property
    def presentation(self) -> Presentation:
        return Presentation(title=self.title, measure=self.main_measure, plot=self.plot, figures=list(self.figures))

    @property
    def varied(self) -> list[str]:
        return [name for name, levels in self.factors.items() if len(levels) > 1]

    @property
    def runs_per_class(self) -> int:
        return len(self.seeds) * math.prod(map(len, self.factors.values()))

    @property
    def usual_measure(self) -> str:
        return "f1" if self.society else "held_out_f1" if all(self.held_out) else "true_f1"

    @property
    def main_measure(self) -> str:
        return self.measure or self.usual_measure

    def crossed(self) -> Iterator[Condition]:
        """Every combination, as the file has it."""
        factors = self.factors
        return (dict(zip(factors, levels, strict=True)) for levels in itertools.product(*factors.values()))

    def in_effect(self, condition: Condition) -> Condition:
        """The condition as it is run. The paper's method fixes some factors, and the results must say so."""
        if self.society or condition["learner"] != "paper":
            return condition
        fixed = {"examples": "random", "questions": "random", "language": "alc"}
        return {**condition, **fixed, "proposers": [], "selector": "score"}

    def conditions(self) -> list[Condition]:
        return list({levels_of(condition): condition for condition in map(self.in_effect, self.crossed())}.values())


def levels_of(condition: Condition) -> tuple[tuple[str, FactorLevel], ...]:
    """A condition in a form that can be hashed and printed."""
    return tuple((name, as_cell(level)) for name, level in condition.items())
