"""Correspondences between two ontologies, whatever file they come from."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum

from ..ontologies.model.relations import Expression

CellEntity = str | Expression
"""One side of a correspondence: an expression, or a bare IRI if the file does not give its kind."""


class Comparison(StrEnum):
    """How the source stands to the target, in the Alignment format's symbols."""

    EQUIVALENT = "="
    NARROWER = "<"
    BROADER = ">"
    DISJOINT = "%"
    UNSURE = "?"
    CLOSE = "≈"
    OTHER = "~"


@dataclass(frozen=True, slots=True)
class Correspondence:
    source: CellEntity
    target: CellEntity
    comparison: Comparison = Comparison.EQUIVALENT
    confidence: float = 1.0
    refuted: bool = False
    support: int | None = None
    """How many shared individuals, or pairs, belong to both."""
    counterexamples: tuple[str, ...] = ()
    """Names of some that belong to only one."""
    closed_world: bool = False
    voters: tuple[str, ...] = ()
    precision: float | None = None
    recall: float | None = None
    evidence: tuple[str, ...] = ()
    """What it rests on, such as individuals or names."""
    predicate: str = ""
    """The IRI that its file gave as the relation, where no comparison means the same."""
    skos_only: bool = field(default=False, repr=False)
    """Whether it is a SKOS mapping, from which nothing follows in OWL."""
    decided_by: str = field(default="", repr=False)
    """The judge who accepted it."""
    target_label: str = field(default="", compare=False)
    precision_bound: float | None = field(default=None, repr=False)
    recall_bound: float | None = field(default=None, repr=False)
    """Lower bounds, where precision and recall are from a sample."""


@dataclass(frozen=True, slots=True)
class Alignment:
    correspondences: tuple[Correspondence, ...]
    source_ontology: str = ""
    target_ontology: str = ""
    notes: tuple[str, ...] = ()
    """What a reader skipped or repaired."""

    @property
    def digest(self) -> str:
        """For run.json, which has no file to know it by."""
        return hashlib.sha256(repr(self.correspondences).encode(errors="replace")).hexdigest()[:16]
