"""What a scenario adds to its steps' result.json, and the result.json of one with several steps."""

from typing import Any, Literal

from ..alignments.scoring import Score
from ..base.records import Count, Record


class MembersCheck(Record):
    """On how many of the shared `individuals` the learned definition differs from the expected one."""

    definition: str
    individuals: Count
    differing: Count


class DefinitionsCheck(Record):
    count: Count
    unmet: list[str]


class Checks(Record):
    """Only those that the step asked for are stored."""

    links: Score | None = None
    expect: MembersCheck | None = None
    expect_each: DefinitionsCheck | None = None
    reference: Score | None = None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class ScenarioSummary(Record):
    format: Literal[1] = 1
    command: Literal["scenario"] = "scenario"
    scenario: str
    status: str
    steps: list[dict[str, Any]]
