"""A possible row of an alignment, before and after it is judged."""

import hashlib
from dataclasses import dataclass
from typing import Literal

from ...ontologies.model.relations import Expression
from ...ontologies.outline import Entity
from ..correspondences import Comparison

Evidence = Literal["individuals", "values", "holders", "names", "outline", "matchers", "reviewer"]
Claim = tuple[Entity, Comparison, Expression]

LIKELY = 0.4
"""The confidence from which a row is accepted. It is under a half so that one of two tied names can be."""
SURE = 0.9


@dataclass(frozen=True, slots=True)
class Candidate:
    source: Entity
    comparison: Comparison
    target: Expression
    confidence: float
    evidence: tuple[Evidence, ...] = ()
    ties: tuple[str, ...] = ()
    """The learner's other names with the same shared members."""
    rejected: bool = False
    reason: str = ""
    decision: Literal["accepted", "rejected", "written"] | None = None
    fallback: Expression | None = None
    """The target within the source's domain and range, to try if the target itself is incoherent."""

    @property
    def claim(self) -> Claim:
        return self.source, self.comparison, self.target

    @property
    def id(self) -> str:
        return hashlib.sha256(repr(self.claim).encode(errors="replace")).hexdigest()[:12]
