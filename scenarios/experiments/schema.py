"""What an experiment stores: the lines of runs.jsonl, and result.json."""

from typing import Any, Literal

from pydantic import Field

from ...base.records import Count, Record

TableRow = dict[str, Any]
"""A row of one of the CSV files. Its columns depend on the experiment's factors and measures."""


class TrialResult(Record):
    format: Literal[1] = 1
    run: Count
    final: TableRow = Field(default_factory=dict)
    curve: list[TableRow] = Field(default_factory=list)
    """A row for each new definition, with the labels that it was learned from; or for each measurement."""
    error: str = ""


class Presentation(Record):
    """The keys of the experiment's file that change its tables and figures, and not its runs."""

    title: str
    measure: str
    plot: list[str] | None
    figures: list[str]


class ExperimentSummary(Record):
    """The fields with defaults are those that ostend 0.1.0 did not store."""

    format: Literal[1] = 1
    command: Literal["experiment"] = "experiment"
    title: str
    kind: Literal["dialogue", "society"] = "dialogue"
    runs: Count
    resumed: Count
    failed: Count
    statuses: dict[str, Count] = Field(default_factory=dict)
    errors: dict[str, Count]
    varied: list[str]
    summary: list[TableRow]
    comparisons: list[TableRow] = Field(default_factory=list)
    presentation: Presentation | None = None
    files: list[str] = Field(default=["runs.csv", "rounds.csv", "summary.csv", "curves.png"])
    seconds: dict[str, float]

    @property
    def measure(self) -> str:
        return self.presentation.measure if self.presentation else "true_f1"
