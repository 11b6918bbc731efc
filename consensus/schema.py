"""The result.json of `ostend consensus`."""

from pydantic import Field

from ..base.records import Count, Record, Share


class Score(Record):
    precision: Share
    recall: Share
    f1: Share
    correct: Count
    found: Count
    expected: Count


class Matcher(Record):
    name: str
    mappings: Count
    estimated_precision: float | None = None
    estimated_recall: float | None = None
    score: Score | None = None


class Agreement(Record):
    mean: Share
    matrix: list[list[Share]]


class Verdict(Record):
    kind: str
    jaccard: Share | None
    support: Count
    counterexamples: list[str]
    definition: str | None
    conflict: str | None = None


class Candidate(Record):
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
    verdict: Verdict | None = None


class Votes(Record):
    tasks: list[str]
    matchers: list[Matcher]
    agreement: Agreement
    baselines: dict[str, Score] = Field(default_factory=dict)


class Consensus(Votes):
    action: str = ""
    method: str
    accepted: Count | None = None
    score: Score | None = None
    candidates: list[Candidate] = Field(default_factory=list)
