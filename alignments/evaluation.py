"""Judging an alignment: against a reference, and on the individuals of its two ontologies."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ..base.errors import InputError
from ..ontologies.index import Index
from ..ontologies.model.relations import ENTITIES, Entity, TermKind
from ..ontologies.vocabulary import Vocabulary
from .coherence.merge import Violation
from .coherence.repair import violations
from .correspondences import Alignment, Comparison, Correspondence
from .entities import untyped
from .evaluation_schema import (
    Coherence,
    Evaluation,
    InstanceChecks,
    NewSubsumption,
    Recovered,
    ReferenceScore,
    StatedCell,
    ViolatingEntity,
)
from .formats.reading import loaded_alignment
from .instances import SharedIndividuals, Untestable, stated
from .links import Link, parse_link, resolved
from .orientation import conformed, orient, rewritten, turned
from .scoring import CellKey, compared

_KINDS: dict[type[Entity], TermKind] = {entity: kind for kind, entity in ENTITIES.items()}


def evaluate(
    alignment: Alignment | Path | str,
    *,
    reference: Alignment | Path | str | None = None,
    ontologies: tuple[Vocabulary, Vocabulary] | None = None,
    link: Link | str = "iri",
    rewrites: Mapping[str, str] = {},
    seed: int = 0,
) -> Evaluation:
    """`ontologies` are the `vocabulary` of each knowledge base. `seed` picks the counterexamples to list."""
    if reference is None and ontologies is None:
        raise InputError("there is nothing to evaluate against: give a reference, the two ontologies, or both")
    found = rewritten(loaded_alignment(alignment), rewrites)
    expected = None if reference is None else rewritten(loaded_alignment(reference), rewrites)
    notes, instances, coherence = [], None, None
    if ontologies is not None:
        individuals = SharedIndividuals(*ontologies, resolved(parse_link(link), *ontologies))
        found = _oriented(found, "the alignment", individuals)
        expected = expected and _oriented(expected, "the reference", individuals)
        instances = _on_instances(found, expected, individuals, np.random.default_rng(seed))
        coherence = _coherence(violations(found.correspondences, ontologies[0].index, ontologies[1].index))
        notes += individuals.notes
    elif expected is not None:
        found = conformed(found, expected, "the alignment", "the reference's mappings")
    notes += [f"the alignment: {note}" for note in found.notes]
    notes += [f"the reference: {note}" for note in (expected.notes if expected else ())]
    return Evaluation(
        correspondences=sum(not cell.refuted for cell in found.correspondences),
        reference=expected and _against(found, expected, ontologies or (_no_names(), _no_names())),
        instances=instances,
        coherence=coherence,
        notes=notes,
    )


def _no_names() -> Vocabulary:
    """With it, an expression is written with whole IRIs."""
    return Vocabulary(Index((), 0, (), csr_array((0, 0)), {}, {}))


def _oriented(alignment: Alignment, name: str, individuals: SharedIndividuals) -> Alignment:
    """With each source in the first ontology and each target in the second, even if the file mixes the two ways."""
    first, second = individuals.vocabularies
    alignment = orient(alignment, name, first.index, second.index)
    cells = (
        turned(cell) if not individuals.fits(cell) and individuals.fits(turned(cell)) else cell
        for cell in alignment.correspondences
    )
    return replace(alignment, correspondences=tuple(cells))


def _against(found: Alignment, expected: Alignment, vocabularies: tuple[Vocabulary, Vocabulary]) -> ReferenceScore:
    def listed(keys: Iterable[CellKey]) -> tuple[StatedCell, ...]:
        cells = (stated(Correspondence(*key), vocabularies) for key in keys)
        return tuple(sorted(cells, key=lambda cell: (cell.source, cell.relation, cell.target)))

    ours, theirs = compared(found, expected)
    if not theirs:
        raise InputError("the reference has no correspondences to score against")
    return ReferenceScore(len(ours & theirs), len(ours), len(theirs), listed(ours - theirs), listed(theirs - ours))


def _on_instances(
    found: Alignment, expected: Alignment | None, individuals: SharedIndividuals, rng: np.random.Generator
) -> InstanceChecks:
    checks = [individuals.check(cell, rng) for cell in found.correspondences if not cell.refuted]
    verdicts = Counter(check.verdict for check in checks)
    tested = [check for check in checks if check.verdict != "untestable"]
    overlaps = [check.jaccard or 0.0 for check in tested if check.relation == Comparison.EQUIVALENT]
    return InstanceChecks(
        shared=individuals.count,
        holds=verdicts["holds"],
        refuted=verdicts["refuted"],
        untestable=verdicts["untestable"],
        precision=verdicts["holds"] / len(tested) if tested else None,
        mean_jaccard=sum(overlaps) / len(overlaps) if overlaps else None,
        recovered=expected and _recovered(found, expected, individuals),
        checks=checks,
    )


def _coherence(found: Sequence[Violation]) -> Coherence:
    def entity(each: Violation) -> ViolatingEntity:
        return ViolatingEntity(ontology=each.side + 1, kind=_KINDS[type(each.entity)], iri=each.entity.iri)

    return Coherence(
        unsatisfiable=[entity(each) for each in found if each.kind == "unsatisfiable"],
        subsumptions=[NewSubsumption(**dict(entity(each)), under=each.parent.iri) for each in found if each.parent],
        counted=[entity(each) for each in found if each.kind == "counted"],
    )


def _recovered(alignment: Alignment, reference: Alignment, individuals: SharedIndividuals) -> Recovered:
    """Two cells are one if they share an entity and a relation, and the other entities have equal members."""

    def meanings(cell: Correspondence) -> set[object]:
        try:
            _, source, target = individuals.members(cell)
        except Untestable:
            return set()
        if cell.refuted or cell.comparison == Comparison.UNSURE or not (len(source) and len(target)):
            return set()
        return {
            (untyped(cell.source), cell.comparison, target.tobytes()),
            (source.tobytes(), cell.comparison, untyped(cell.target)),
        }

    offered = set().union(*map(meanings, alignment.correspondences))
    testable = [each for each in map(meanings, reference.correspondences) if each]
    return Recovered(found=sum(not each.isdisjoint(offered) for each in testable), testable=len(testable))
