"""The result.json of an alignment."""

from typing import Literal

from ...base.records import Count, Record
from ...protocols.messages import Kind
from .schema import Disclosed, Lesson, RunSummary, Untaught


class Row(Record):
    """`relation` is how the teacher's `source` stands to the learner's `definition`."""

    source: str
    kind: Kind
    relation: Literal["equivalent", "narrower", "broader"]
    definition: str
    length: Count
    confidence: float
    support: Count
    counterexamples: list[str]
    ties: list[str]
    closed_world: bool


class AlignmentSummary(RunSummary):
    command: str = "align"
    status: str
    correspondences: list[Row]
    untaught: list[Untaught]
    lessons: list[Lesson]
    labels: Count
    disclosed: Disclosed
    reverse: "AlignmentSummary | None" = None
