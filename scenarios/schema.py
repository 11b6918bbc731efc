"""What a scenario adds to its steps' result.json, and the result.json of one with several steps."""

from typing import Any, Literal

from ..base.records import Count, Record, Share


class ScoreCheck(Record):
    correct: Count
    found: Count
    expected: Count
    precision: Share
    recall: Share
    f1: Share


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

    links: ScoreCheck | None = None
    expect: MembersCheck | None = None
    expect_each: DefinitionsCheck | None = None
    reference: ScoreCheck | None = None

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


class ScenarioResult(Record):
    format: Literal[1] = 1
    command: Literal["scenario"] = "scenario"
    scenario: str
    status: str
    steps: list[dict[str, Any]]
