"""Judging an alignment: against a reference, and on the individuals of its two ontologies."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..base.errors import InputError
from ..ontologies.index import Index
from ..ontologies.notation import manchester
from ..ontologies.outline import ENTITIES
from ..ontologies.vocabulary import Vocabulary
from .coherence.merge import Violation
from .coherence.repair import violations
from .correspondences import Alignment, Comparison, Correspondence, Entity
from .entities import identity, iri_of
from .instances import Check, SharedIndividuals, Untestable
from .links import Link, parse_link, resolved
from .orientation import conformed, fitted, reverse, rewritten
from .reading import alignment_file, read_alignment
from .scoring import Score, compared, score

_KINDS = {entity: kind for kind, entity in ENTITIES.items()}

Claim = tuple[Entity, Entity, Comparison]


@dataclass(frozen=True, slots=True)
class Evaluation:
    alignment: Alignment
    notes: tuple[str, ...] = ()
    score: Score | None = None
    """Against the reference, as OAEI scores it."""
    wrong: tuple[Claim, ...] = ()
    missed: tuple[Claim, ...] = ()
    shared: int | None = None
    checks: tuple[Check, ...] = ()
    """Each correspondence, on the shared individuals."""
    recovered: tuple[int, int] | None = None
    """Of the reference's testable correspondences, how many the alignment has with the same members."""
    violations: tuple[Violation, ...] | None = None
    """What the two ontologies and the alignment entail together, and neither does alone."""
    vocabularies: tuple[Vocabulary, Vocabulary] | None = None

    def to_json(self) -> dict[str, Any]:
        return {
            "correspondences": sum(not cell.refuted for cell in self.alignment.correspondences),
            "reference": self.score and self._reference(self.score),
            "instances": None if self.shared is None else self._instances(),
            "coherence": None if self.violations is None else _coherence(self.violations),
            "notes": list(self.notes),
        }

    def _reference(self, scored: Score) -> dict[str, Any]:
        measures = ("precision", "recall", "f1", "correct", "found", "expected")
        return {name: getattr(scored, name) for name in measures} | {
            name: sorted((self._claim(*claim) for claim in claims), key=lambda claim: tuple(claim.values()))
            for name, claims in (("wrong", self.wrong), ("missed", self.missed))
        }

    def _instances(self) -> dict[str, Any]:
        verdicts = Counter(check.verdict for check in self.checks)
        tested = [check for check in self.checks if check.verdict != "untestable"]
        overlaps = [c.jaccard or 0.0 for c in tested if c.correspondence.comparison == Comparison.EQUIVALENT]
        return {
            "shared": self.shared,
            **{verdict: verdicts[verdict] for verdict in ("holds", "refuted", "untestable")},
            "precision": verdicts["holds"] / len(tested) if tested else None,
            "mean_jaccard": sum(overlaps) / len(overlaps) if overlaps else None,
            "recovered": self.recovered and dict(zip(("found", "testable"), self.recovered, strict=True)),
            "checks": [self._check(check) for check in self.checks],
        }

    def _check(self, check: Check) -> dict[str, Any]:
        cell = check.correspondence
        return self._claim(cell.source, cell.target, cell.comparison) | {
            "verdict": check.verdict,
            "reason": check.reason or None,
            "members": {"source": check.source_members, "target": check.target_members, "both": check.common},
            "jaccard": check.jaccard,
            "counterexamples": list(check.counterexamples),
        }

    def _claim(self, source: Entity, target: Entity, comparison: Comparison) -> dict[str, Any]:
        first, second = self.vocabularies or (_no_names(), _no_names())
        return {"source": _text(source, first), "relation": comparison.value, "target": _text(target, second)}


def _coherence(found: Sequence[Violation]) -> dict[str, Any]:
    def listed(kind: str) -> list[dict[str, Any]]:
        return [
            {"ontology": each.side + 1, "kind": _KINDS[type(each.entity)], "iri": each.entity.iri}
            | ({"under": each.parent.iri} if each.parent else {})
            for each in found
            if each.kind == kind
        ]

    return {
        "unsatisfiable": listed("unsatisfiable"),
        "subsumptions": listed("subsumption"),
        "counted": listed("counted"),
    }


def _text(entity: Entity, vocabulary: Vocabulary) -> str:
    return entity if isinstance(entity, str) else iri_of(entity) or manchester(entity, vocabulary)


@cache
def _no_names() -> Vocabulary:
    return Vocabulary(Index((), 0, (), csr_array((0, 0)), {}, {}))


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
    found = rewritten(_loaded(alignment), rewrites)
    expected = None if reference is None else rewritten(_loaded(reference), rewrites)
    evaluation = Evaluation(found)
    if ontologies is not None:
        individuals = SharedIndividuals(*ontologies, resolved(parse_link(link), *ontologies))
        found = _fitted(found, "the alignment", ontologies, individuals)
        expected = expected and _fitted(expected, "the reference", ontologies, individuals)
        rng = np.random.default_rng(seed)
        checks = tuple(individuals.check(cell, rng) for cell in found.correspondences if not cell.refuted)
        recovered = expected and _recovered(found, expected, individuals)
        evaluation = Evaluation(
            found,
            individuals.notes,
            shared=individuals.count,
            checks=checks,
            recovered=recovered,
            violations=tuple(violations(found.correspondences, ontologies[0].index, ontologies[1].index)),
            vocabularies=ontologies,
        )
    elif expected is not None:
        found = conformed(found, expected, "the alignment", "the reference's mappings")
    notes = [*evaluation.notes, *(f"the alignment: {note}" for note in found.notes)]
    if expected is not None:
        ours, theirs = compared(found, expected)
        if not theirs:
            raise InputError("the reference has no correspondences to score against")
        evaluation = replace(
            evaluation, score=score(found, expected), wrong=_ordered(ours - theirs), missed=_ordered(theirs - ours)
        )
        notes += [f"the reference: {note}" for note in expected.notes]
    return replace(evaluation, alignment=found, notes=tuple(notes))


def _ordered(claims: set[Claim]) -> tuple[Claim, ...]:
    return tuple(sorted(claims, key=repr))


def _loaded(alignment: Alignment | Path | str) -> Alignment:
    return alignment if isinstance(alignment, Alignment) else read_alignment(alignment_file(Path(alignment)))


def _fitted(
    alignment: Alignment, name: str, ontologies: tuple[Vocabulary, Vocabulary], individuals: SharedIndividuals
) -> Alignment:
    """With each source in the first ontology, and each target in the second."""
    alignment = fitted(alignment, name, ontologies[0].index, ontologies[1].index)

    def placed(cell: Correspondence) -> Correspondence:
        turned = replace(cell, source=cell.target, target=cell.source, comparison=reverse(cell.comparison))
        return turned if not individuals.fits(cell) and individuals.fits(turned) else cell

    return replace(alignment, correspondences=tuple(map(placed, alignment.correspondences)))


def _recovered(alignment: Alignment, reference: Alignment, individuals: SharedIndividuals) -> tuple[int, int]:
    """Two cells are one if they share an entity and a relation, and the other entities have equal members."""

    def meanings(cell: Correspondence) -> set[object]:
        try:
            _, source, target = individuals.members(cell)
        except Untestable:
            return set()
        if cell.refuted or cell.comparison == Comparison.UNSURE or not (len(source) and len(target)):
            return set()
        return {
            (identity(cell.source), cell.comparison, target.tobytes()),
            (source.tobytes(), cell.comparison, identity(cell.target)),
        }

    offered = set().union(*map(meanings, alignment.correspondences))
    testable = [each for each in map(meanings, reference.correspondences) if each]
    return sum(not each.isdisjoint(offered) for each in testable), len(testable)
