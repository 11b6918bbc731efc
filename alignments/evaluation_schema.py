"""The result.json of `ostend evaluate`."""

from dataclasses import dataclass
from typing import Literal

from pydantic import Field

from ..base.records import Count, Record, Share
from ..ontologies.model.relations import TermKind
from .scoring import Score


class StatedCell(Record):
    """Each side is an IRI, or an expression in Manchester syntax."""

    source: str
    relation: str
    target: str


@dataclass(frozen=True, slots=True)
class ReferenceScore(Score):
    wrong: tuple[StatedCell, ...] = ()
    missed: tuple[StatedCell, ...] = ()


class MemberCounts(Record):
    source: Count = 0
    target: Count = 0
    both: Count = 0


class CheckedCell(StatedCell):
    verdict: Literal["holds", "refuted", "untestable"]
    reason: str | None = None
    members: MemberCounts = Field(default_factory=MemberCounts)
    jaccard: Share | None = None
    counterexamples: list[str] = Field(default_factory=list)
    """The first ontology's IRIs. A pair is two with a space between, or an IRI and a value."""


class Recovered(Record):
    """Of the reference's testable correspondences, how many the alignment has with the same members."""

    found: Count
    testable: Count


class InstanceChecks(Record):
    shared: Count
    holds: Count
    refuted: Count
    untestable: Count
    precision: Share | None
    mean_jaccard: Share | None
    recovered: Recovered | None
    checks: list[CheckedCell]


class ViolatingEntity(Record):
    ontology: int
    kind: TermKind
    iri: str


class NewSubsumption(ViolatingEntity):
    under: str


class Coherence(Record):
    """What the two ontologies and the alignment entail together, and neither ontology does alone."""

    unsatisfiable: list[ViolatingEntity]
    subsumptions: list[NewSubsumption]
    counted: list[ViolatingEntity]


class Evaluation(Record):
    correspondences: Count
    reference: ReferenceScore | None = None
    instances: InstanceChecks | None = None
    coherence: Coherence | None = None
    notes: list[str]

    @property
    def score(self) -> Score | None:
        """Against the reference, as OAEI scores it."""
        return self.reference and Score(self.reference.correct, self.reference.found, self.reference.expected)

    @property
    def checks(self) -> list[CheckedCell]:
        """Each correspondence, on the shared individuals."""
        return self.instances.checks if self.instances else []
