"""A possible row of an alignment, before and after it is judged."""

import hashlib
import math
from dataclasses import dataclass, replace
from typing import Literal

from ...ontologies.model.relations import Entity, Expression
from ..correspondences import Comparison

EvidenceKind = str
"""individuals, values, holders, reviewer, or the name of another part of the evidence."""
RowKey = tuple[Entity, Comparison, Expression]
"""What a row says: the teacher's entity, a relation, and the learner's expression."""

LIKELY = 0.4
"""The confidence from which a row is accepted. It is under a half so that one of two tied names can be."""
SURE = 0.9
"""Below this confidence, a review asks about the row."""


def row_id(key: RowKey) -> str:
    return hashlib.sha256(repr(key).encode(errors="replace")).hexdigest()[:12]


@dataclass(frozen=True, slots=True)
class CandidateRow:
    source: Entity
    comparison: Comparison
    target: Expression
    confidence: float
    evidence: tuple[EvidenceKind, ...] = ()
    ties: tuple[str, ...] = ()
    """The learner's other names with the same shared members."""
    rejected: bool = False
    reason: str = ""
    decision: Literal["accepted", "rejected", "written"] | None = None
    fallback: Expression | None = None
    """The target within the source's domain and range, to try if the target itself is incoherent."""
    odds: tuple[tuple[str, float], ...] = ()
    """The log odds that each part of the evidence adds, for a pair of names. Their sum gives the confidence."""

    @property
    def key(self) -> RowKey:
        return self.source, self.comparison, self.target

    @property
    def id(self) -> str:
        return row_id(self.key)

    def with_odds(self, part: str, log_odds: float) -> "CandidateRow":
        """With more evidence, which moves the confidence."""
        odds = self.confidence * math.exp(log_odds)
        parts = (*self.odds, (part, log_odds)) if self.odds else ()
        return replace(self, confidence=odds / (odds + 1 - self.confidence), odds=parts)

    def refused(self, reason: str) -> "CandidateRow":
        return replace(self, rejected=True, reason=reason)
