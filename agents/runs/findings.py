"""What the learner has found out about one class or property."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from ...alignments.correspondences import Comparison
from ...learner.fits import Examples
from ...learner.scoring.similarity import neighbours
from ...learner.validation.audit import Audit, Tally, risk_of
from ...learner.validation.evidence import NO_ITEMS, Evidence
from ...learner.validation.sampling import Overlap
from ...ontologies.explanations import explain_each, explain_pairs
from ...ontologies.index import Ids
from ...ontologies.index.extensions import depends_on_closed_world
from ...ontologies.model.relations import Expression, Relation, expression_length
from ...ontologies.notation import dl, manchester
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import Kind, Side
from ..learner.repertoire import Entity

Status = Literal["agreed", "known", "budget", "stalled", "inexpressible", "unshared", "fitted"]
MAX_DISPUTES = 20
LISTED = 10
"""How many individuals, groups or classes a result lists of each kind."""


@dataclass(frozen=True, slots=True)
class Measure:
    """Precision or recall. The bound holds with 95% confidence; labels that were not drawn at random give none."""

    estimate: float | None
    lower_bound: float | None
    draws: int
    errors: int
    exact: bool


@dataclass(frozen=True, slots=True)
class Quality:
    basis: Literal["audit", "labels"]
    precision: Measure
    recall: Measure

    @classmethod
    def of_audit(cls, audit: Audit) -> "Quality":
        def measure(tally: Tally) -> Measure:
            bound = tally.lower_bound(risk_of(audit.number))
            return Measure(_rounded(tally.estimate), _rounded(bound), tally.draws, tally.errors, tally.exact)

        return cls("audit", measure(audit.precision), measure(audit.recall))

    @classmethod
    def of_labels(cls, overlap: Overlap) -> "Quality":
        def measure(errors: int) -> Measure:
            tally = Tally(overlap.both + errors, errors)
            return Measure(_rounded(tally.estimate), None, tally.draws, errors, False)

        return cls("labels", measure(len(overlap.extra)), measure(len(overlap.missed)))


@dataclass(frozen=True, slots=True)
class Approximation:
    """`comparison` is how the taught class stands to the expression."""

    comparison: Comparison
    expression: Expression
    overlap: Overlap


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`expression` is None only for a property of which no shared pair was seen."""

    vocabulary: Vocabulary = field(repr=False, compare=False)
    iri: str
    kind: Kind = "class"
    status: Status
    reason: str = ""
    expression: Expression | None
    covered: Ids = field(default_factory=lambda: NO_ITEMS, repr=False, compare=False)
    """The definition's members, as ids in the learner's index or packed pairs."""
    evidence: Evidence = field(repr=False, compare=False)
    audit: Audit | None = None
    rounds: int = 0
    ties: tuple[str, ...] = ()
    lookalikes: tuple[Examples, ...] = field(default=(), repr=False, compare=False)
    approximations: tuple[Approximation, ...] = field(default=(), repr=False, compare=False)
    tested: Mapping[Entity, Overlap] = field(default_factory=dict, repr=False, compare=False)
    disclosed: Mapping[Side, int] = field(default_factory=dict)

    @property
    def definition(self) -> str:
        """In Manchester syntax."""
        return "" if self.expression is None else manchester(self.expression, self.vocabulary)

    @property
    def labels(self) -> int:
        return self.evidence.told

    @property
    def members(self) -> tuple[str, ...]:
        return self.names(self.covered)

    @property
    def overlap(self) -> Overlap:
        return Overlap.of(self.evidence, self.covered)

    @property
    def quality(self) -> Quality:
        return Quality.of_audit(self.audit) if self.audit else Quality.of_labels(self.overlap)

    @property
    def is_equivalence(self) -> bool:
        """Whether the two agreed, and no label that the learner has seen speaks against it."""
        return self.status in ("agreed", "known") and not self.evidence.errors(self.covered)

    def names(self, items: Ids) -> tuple[str, ...]:
        return tuple(item_name(self.vocabulary, self.kind, item) for item in items.tolist())

    def to_json(self) -> dict[str, Any]:
        expression, index = self.expression, self.vocabulary.index
        related = [] if expression is None or isinstance(expression, Relation) else neighbours(index, expression)
        return {
            "class": self.iri,
            "kind": self.kind,
            "status": self.status,
            "reason": self.reason,
            "definition": self.definition,
            "dl": "" if expression is None else dl(expression, self.vocabulary),
            "length": 0 if expression is None else expression_length(expression),
            "labels": self.labels,
            "rounds": self.rounds,
            "ties": list(self.ties),
            "support": self.overlap.both,
            "members": len(self.covered),
            "closed_world": expression is not None and depends_on_closed_world(index, expression),
            "quality": asdict(self.quality),
            "disputed": disputes(
                self.vocabulary, self.kind, expression, self.evidence.mistakes(self.covered), self.evidence
            ),
            "indistinguishable": [
                {
                    "members": self.names(group.positives[:LISTED]),
                    "non_members": self.names(group.negatives[:LISTED]),
                }
                for group in self.lookalikes[:LISTED]
            ],
            "related": [asdict(other) for other in related[:LISTED]],
            "names": {
                iri: self.vocabulary.short(iri) for iri in (*self.ties, *(other.iri for other in related[:LISTED]))
            },
            "disclosed": dict(self.disclosed),
        }


def item_name(vocabulary: Vocabulary, kind: Kind, item: int) -> str:
    """An IRI; for a pair, two with a space between; for a value, the IRI of the individual that has it."""
    individuals = vocabulary.index.individuals
    if kind == "class":
        return individuals[item]
    first, second = divmod(item, 2**32)
    return f"{individuals[first]} {individuals[second]}" if kind == "property" else individuals[first]


def disputes(
    vocabulary: Vocabulary, kind: Kind, expression: Expression | None, items: Ids, evidence: Evidence
) -> list[dict[str, Any]]:
    """Some of the items that the definition gets wrong, from both ends of the list, each with its explanation."""
    if expression is None:
        return []
    half = MAX_DISPUTES // 2
    listed = items.tolist() if len(items) <= 2 * half else items[:half].tolist() + items[-half:].tolist()

    if not isinstance(expression, Relation):
        reasons = [explanation.lines for explanation in explain_each(vocabulary, expression, listed)]
    elif kind == "property":
        pairs = [divmod(item, 2**32) for item in listed]
        reasons = [explanation.lines for explanation in explain_pairs(vocabulary, expression, pairs)]
    else:
        reasons = [()] * len(listed)
    return [
        {
            "individual": item_name(vocabulary, kind, item),
            "label": " → ".join(map(vocabulary.label, item_name(vocabulary, kind, item).split(" "))),
            "member": bool(item in evidence.positives),
            "explanation": lines,
        }
        for item, lines in zip(listed, reasons, strict=True)
    ]


def _rounded(share: float | None) -> float | None:
    return None if share is None else round(share, 6)
