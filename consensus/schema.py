"""The result.json of `ostend consensus`."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from ..alignments.scoring import Score
from ..base.records import Count, Record, Share


class Matcher(Record):
    name: str
    mappings: Count
    estimated_precision: float | None = None
    estimated_recall: float | None = None
    score: Score | None = None


class Agreement(Record):
    mean: Share
    matrix: list[list[Share]]


class AgentVerdict(Record):
    """`narrower` says that the source is the narrower. `definition` is learned for the source."""

    kind: Literal["supported", "refuted", "narrower", "broader", "untestable"]
    jaccard: Share | None
    support: Count
    counterexamples: list[str]
    definition: str | None
    conflict: str | None = None
    """Why the repair dropped the mapping."""


class DecidedCandidate(Record):
    task: str
    source: str
    target: str
    relation: str
    probability: Share
    voters: list[str]
    accepted: bool
    decided_by: str
    label: bool | None = None
    in_reference: bool | None = None
    verdict: AgentVerdict | None = None


class ConsensusSummary(Record):
    """A field that does not apply to a run is left unset, and is not written."""

    tasks: list[str]
    matchers: list[Matcher]
    agreement: Agreement
    baselines: dict[str, Score] = Field(default_factory=dict)
    action: str = ""
    method: str
    notes: list[str] = Field(default_factory=list)
    answers: dict[str, Count] = Field(default_factory=dict)
    labels: dict[str, Count] = Field(default_factory=dict)
    model: str = ""
    parameters: dict[str, Any] = Field(default_factory=dict)
    accepted: Count | None = None
    score: Score | None = None
    candidates: list[DecidedCandidate] = Field(default_factory=list)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        names, matrix = {matcher.name for matcher in self.matchers}, self.agreement.matrix
        voters = {voter for candidate in self.candidates for voter in candidate.voters}
        is_square = {len(matrix), *map(len, matrix)} == {len(self.matchers)}
        if not (is_square and len(names) == len(self.matchers) >= 2 and voters <= names):
            raise ValueError("its votes do not fit its matchers")
        return self
