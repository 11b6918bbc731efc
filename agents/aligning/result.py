"""The result of an alignment, and the files that it becomes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from ...alignments.correspondences import Alignment, Comparison, Correspondence
from ...alignments.entities import iri_of
from ...alignments.exports import alignment_files
from ...alignments.homonyms import homonyms
from ...learner.scoring.similarity import name_similarity
from ...learner.validation.audit import Overlap
from ...ontologies.index.extensions import depends_on_closed_world
from ...ontologies.knowledge_base import catalog, with_classes
from ...ontologies.model.concepts import BOTTOM, TOP, Named, Role
from ...ontologies.model.relations import DataProperty, Expression, Relation, expression_length
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import local_name
from ..runs.findings import LISTED, Finding
from ..runs.folder import FORMAT
from ..runs.results import LearnerResult, fresh_iri, total_disclosed

_ENTITIES = {"class": Named, "property": Role, "data-property": DataProperty}


@dataclass(frozen=True, kw_only=True)
class AlignmentResult(LearnerResult):
    findings: tuple[Finding, ...]
    teacher_ontology: str = ""
    not_offered: Mapping[str, str] = field(default_factory=dict)
    """Known only where one process holds both ontologies."""
    reverse: "AlignmentResult | None" = None

    @property
    def status(self) -> str:
        ran_out = any(finding.status == "budget" for finding in self.findings)
        return "budget" if ran_out or (self.reverse and self.reverse.status == "budget") else "aligned"

    @cached_property
    def alignment(self) -> Alignment:
        correspondences = tuple(found for finding in self.findings for found in correspondences_of(finding))
        return Alignment(correspondences, self.teacher_ontology, self.kb.ontology_iris[0])

    def to_json(self) -> dict[str, Any]:
        rows, untaught = [], []
        for finding in self.findings:
            found = list(correspondences_of(finding))
            rows += [_row(finding, correspondence) for correspondence in found]
            if not found:
                untaught.append({"iri": finding.iri, "status": finding.status, "reason": _why_untaught(finding)})
        untaught += [{"iri": iri, "status": "not offered", "reason": why} for iri, why in self.not_offered.items()]
        notes = [
            f"the two ontologies use {iri} in different senses, so alignment.ttl has a comment on it and no axiom"
            for iri in homonyms(self.alignment.correspondences, self.kb.index)
        ]
        return {
            "format": FORMAT,
            "command": "align",
            "status": self.status,
            "correspondences": rows,
            "untaught": untaught,
            "lessons": [finding.to_json() for finding in self.findings if finding.status != "unshared"],
            "labels": sum(finding.labels for finding in self.findings),
            "disclosed": total_disclosed([finding.disclosed for finding in self.findings]),
            "reverse": self.reverse and self.reverse.to_json(),
        } | self._closing_keys(*notes)

    def files(self) -> dict[str, str]:
        definitions = {
            fresh_iri(self.kb, finding.iri): finding.expression
            for finding in self.findings
            if finding.is_equivalence
            and not _is_a_leap(finding)
            and finding.expression is not None
            and not isinstance(finding.expression, Relation)
        }
        own = {"ontology.ttl": with_classes(self.kb, definitions), "catalog-v001.xml": catalog(self.kb)}
        return alignment_files(self.alignment, {}, self.kb.vocabulary) | own


def correspondences_of(finding: Finding) -> Iterator[Correspondence]:
    """An equivalence if nothing refutes it and it is no leap, and otherwise whichever bounds were found."""
    if finding.is_equivalence and finding.expression not in (None, TOP, BOTTOM):
        assert finding.expression is not None
        comparison = Comparison.NARROWER if _is_a_leap(finding) else Comparison.EQUIVALENT
        yield _correspondence(finding, comparison, finding.expression, finding.overlap)
    for found in finding.approximations:
        yield _correspondence(finding, found.comparison, found.expression, found.overlap)


def _is_a_leap(finding: Finding) -> bool:
    """One member fits every class above it, so it says nothing of others that the teacher could not check."""
    if finding.overlap.both > 1 or len(finding.covered) == 1:
        return False
    name = finding.expression and iri_of(finding.expression)
    return not name or name_similarity(local_name(finding.iri), local_name(name)) < 1


def _correspondence(
    finding: Finding, comparison: Comparison, target: Expression, overlap: Overlap
) -> Correspondence:
    # Each symbol of a definition is a chance to fit by accident, so it must be paid for with individuals.
    confidence = overlap.jaccard * overlap.both / (overlap.both + expression_length(target))
    if comparison is Comparison.EQUIVALENT and finding.audit:
        quality = finding.quality
        confidence *= min(quality.precision.lower_bound or 0, quality.recall.lower_bound or 0)
    return Correspondence(
        source=_ENTITIES[finding.kind](finding.iri),
        target=target,
        comparison=comparison,
        confidence=round(confidence, 4),
        support=overlap.both,
        counterexamples=(finding.names(overlap.missed[:LISTED]) + finding.names(overlap.extra[:LISTED]))[:LISTED],
        closed_world=depends_on_closed_world(finding.vocabulary.index, target),
    )


def _row(finding: Finding, correspondence: Correspondence) -> dict[str, Any]:
    assert not isinstance(correspondence.target, str)
    return {
        "source": finding.iri,
        "kind": finding.kind,
        "relation": correspondence.comparison.name.lower(),
        "definition": manchester(correspondence.target, finding.vocabulary),
        "length": expression_length(correspondence.target),
        "confidence": correspondence.confidence,
        "support": correspondence.support,
        "counterexamples": correspondence.counterexamples,
        "ties": finding.ties if correspondence.comparison is Comparison.EQUIVALENT else (),
        "closed_world": correspondence.closed_world,
    }


def _why_untaught(finding: Finding) -> str:
    if finding.status == "unshared":
        return "the learner has none of its members"
    if finding.is_equivalence:
        return "every shared individual is a member, so nothing sets it apart"
    return finding.reason or "the best definition has counterexamples"
