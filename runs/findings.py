"""What the learner has found out about one class or property."""

from dataclasses import dataclass, field
from typing import Any

from ..learner.fits import Examples
from ..learner.validation.audit import Audit, Disagreement
from ..learner.validation.cross_validation import Assessment
from ..learner.validation.evidence import NO_ITEMS, Evidence
from ..learner.validation.loop import Inquiry
from ..learner.validation.similarity import neighbours
from ..ontologies.explanations import explain_each, explain_pairs
from ..ontologies.index import Ids
from ..ontologies.index.extensions import depends_on_closed_world
from ..ontologies.model.concepts import BOTTOM, Concept, Named
from ..ontologies.model.relations import Expression, Relation, expression_length
from ..ontologies.notation import dl, manchester
from ..ontologies.vocabulary import Vocabulary
from ..protocols.disclosure import Totals
from ..protocols.messages import LessonKind
from .schema import CrossValidation, DisputedIndividual, LessonResult, Lookalikes, Quality, ResultStatus

MAX_DISPUTES = 20
LISTED = 10
"""How many individuals, groups or classes a result lists of each kind."""


@dataclass(frozen=True, kw_only=True)
class Finding:
    """`expression` is None only for a property of which no shared pair was seen."""

    vocabulary: Vocabulary = field(repr=False, compare=False)
    iri: str
    kind: LessonKind = "class"
    status: ResultStatus
    reason: str = ""
    expression: Expression | None
    covered: Ids = field(default_factory=lambda: NO_ITEMS, repr=False, compare=False)
    """The definition's members, as ids in the learner's index or packed pairs."""
    evidence: Evidence = field(repr=False, compare=False)
    audit: Audit | None = None
    assessment: Assessment | None = None
    rounds: int = 0
    ties: tuple[str, ...] = ()
    lookalikes: tuple[Examples, ...] = field(default=(), repr=False, compare=False)
    disclosed: Totals = field(default_factory=dict)

    @classmethod
    def of(
        cls, inquiry: Inquiry[Any], vocabulary: Vocabulary, iri: str, kind: LessonKind, status: ResultStatus
    ) -> "Finding":
        return cls(
            vocabulary=vocabulary,
            iri=iri,
            kind=kind,
            status=status,
            reason=inquiry.reason,
            expression=inquiry.fit.definition if inquiry.fit else BOTTOM if kind == "class" else None,
            covered=inquiry.covered,
            evidence=inquiry.evidence,
            audit=inquiry.audit,
            rounds=inquiry.rounds,
            ties=tuple(entity.iri for entity in inquiry.ties),
            lookalikes=tuple(inquiry.lookalikes),
        )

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
    def overlap(self) -> Disagreement:
        return Disagreement.of(self.evidence, self.covered)

    @property
    def quality(self) -> Quality:
        return Quality.of_audit(self.audit) if self.audit else Quality.of_labels(self.overlap)

    def names(self, items: Ids) -> tuple[str, ...]:
        return tuple(item_name(self.vocabulary, self.kind, item) for item in items.tolist())

    def _name_of(self, iri: str) -> str:
        """As a definition writes it, which for a table's category is `fuel = "Coal"`."""
        return manchester(Named(iri), self.vocabulary) if self.kind == "class" else self.vocabulary.short(iri)

    def record(self) -> LessonResult:
        """As result.json has it: with names for ids, and with the errors explained."""
        expression, vocabulary, assessment = self.expression, self.vocabulary, self.assessment
        related = neighbours(vocabulary.index, expression)[:LISTED] if isinstance(expression, Concept) else []
        mistakes = self.evidence.mistakes(self.covered)
        return LessonResult(
            iri=self.iri,
            kind=self.kind,
            status=self.status,
            reason=self.reason,
            definition=self.definition,
            dl="" if expression is None else dl(expression, vocabulary),
            length=0 if expression is None else expression_length(expression),
            labels=self.labels,
            rounds=self.rounds,
            ties=list(self.ties),
            support=self.overlap.both,
            members=len(self.covered),
            refuted=len(self.overlap.extra),
            closed_world=expression is not None and depends_on_closed_world(vocabulary.index, expression),
            quality=self.quality,
            cross_validation=CrossValidation.of(assessment) if assessment and assessment.folds else None,
            shortest=assessment is not None and assessment.shortest,
            disputed=disputes(vocabulary, self.kind, expression, mistakes, self.evidence),
            indistinguishable=[
                Lookalikes(
                    members=list(self.names(group.positives[:LISTED])),
                    non_members=list(self.names(group.negatives[:LISTED])),
                )
                for group in self.lookalikes[:LISTED]
            ],
            related=related,
            names={iri: self._name_of(iri) for iri in (*self.ties, *(other.iri for other in related))},
            disclosed=self.disclosed,
        )


def item_name(vocabulary: Vocabulary, kind: LessonKind, item: int) -> str:
    """An IRI; for a pair, two with a space between; for a value, the IRI of the individual that has it."""
    individuals = vocabulary.index.individuals
    if kind == "class":
        return individuals[item]
    first, second = divmod(item, 2**32)
    return f"{individuals[first]} {individuals[second]}" if kind == "property" else individuals[first]


def disputes(
    vocabulary: Vocabulary, kind: LessonKind, expression: Expression | None, items: Ids, evidence: Evidence
) -> list[DisputedIndividual]:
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
        DisputedIndividual(
            individual=(name := item_name(vocabulary, kind, item)),
            label=" → ".join(map(vocabulary.label, name.split(" "))),
            member=bool(item in evidence.positives),
            explanation=list(lines),
        )
        for item, lines in zip(listed, reasons, strict=True)
    ]
