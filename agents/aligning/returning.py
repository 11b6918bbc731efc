"""An alignment's rows on their way back: how the learner words them, and what the teacher makes of them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ...alignments.axiom_terms import tbox_from
from ...alignments.coherence.merge import Schema
from ...alignments.coherence.repair import merged
from ...alignments.correspondences import Alignment, Comparison, Correspondence
from ...alignments.entities import iri_of, signature
from ...alignments.formats.exports import alignment_files
from ...alignments.matching.selecting import SIDES
from ...alignments.outline import Outline, OutlineEntry, outline_of, self_contained, tbox_of
from ...alignments.outline_axioms import axioms_among, unnamed_in
from ...base.errors import InputError
from ...ontologies.index import Index
from ...ontologies.manchester import parse_expression
from ...ontologies.model.concepts import HasValue, OneOf, subconcepts
from ...ontologies.model.relations import (
    ENTITIES,
    Chain,
    Computed,
    Expression,
    Relation,
    Restricted,
    TermKind,
    Union,
    relates_values,
)
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary
from ...protocols import payloads
from ...protocols.payloads import ReturnedRows
from ...runs.schema import ReturnedRow

_FIGURES = ("confidence", "support", "precision", "recall", "precision_bound", "recall_bound")
_CARRIED = (*_FIGURES, "closed_world", "skos_only")


def worded(alignment: Alignment, learner: Vocabulary) -> ReturnedRows:
    """With the labels and axioms of the learner's entities that the rows use, and the name of no other."""
    cells = [(cell, cell.source, cell.target) for cell in alignment.correspondences]
    targets = [target for _, _, target in cells if not isinstance(target, str)]
    used = {name for target in targets for name in signature(target)}
    outline = outline_of(learner, only={name.iri for name in used})
    individuals = sorted({iri for target in targets for iri in _individuals(target)})
    skeleton = _skeleton(outline, individuals)
    rows = [
        payloads.Row(
            source=iri_of(source) or "",
            kind=_kind(target),
            relation=cell.comparison.name.lower(),  # pyright: ignore[reportArgumentType]
            definition=manchester(target, skeleton),
            evidence=cell.evidence,
            **{name: getattr(cell, name) for name in _CARRIED},
        )
        for (cell, source, _), target in zip(cells, targets, strict=True)
    ]
    return ReturnedRows(
        rows=rows,
        ontology=alignment.target_ontology,
        entities=[payloads.OutlineEntry.model_validate(entry, from_attributes=True) for entry in outline],
        individuals=individuals,
        axioms=axioms_among(learner.index.tbox, used),
    )


@dataclass(frozen=True)
class Checked:
    accepted: list[ReturnedRow]
    rejected: list[ReturnedRow]
    files: dict[str, str]


def checked(returned: ReturnedRows, teacher: Vocabulary, ontology: str, named: Sequence[str]) -> Checked:
    """Takes the rows in turn, and refuses each that would make one of either side's entities unsatisfiable.

    `named` are the entities that the learner was told of. Rows that cannot be read raise InputError.
    """
    outline = self_contained([OutlineEntry(**dict(entry)) for entry in returned.entities])
    try:
        axioms = tbox_of(outline, tbox_from(returned.axioms))
    except (ValueError, RecursionError):
        raise InputError("their axioms are not well formed") from None
    skeleton, own = _skeleton(outline, returned.individuals), Schema.of(teacher.index)
    offered = {entity for entity in own.entities if entity.iri in set(named)}
    bridges = []
    for row in returned.rows:
        source, target = ENTITIES[row.kind](row.source), parse_expression(row.definition, skeleton)
        if source not in offered or _kind(target) != row.kind:
            raise InputError(f"one is about no {row.kind} that was offered")
        bridges.append((source, Comparison[row.relation.upper()], target))
    theirs = Schema([*(entry.entity for entry in outline), *unnamed_in(axioms)], axioms)
    merge, reasons = merged(own, theirs, bridges), {}
    for at, row in sorted(
        enumerate(returned.rows), key=lambda each: (each[1].relation != "equivalent", -each[1].confidence)
    ):
        refusal = None if row.skos_only else merge.admit(bridges[at], tolerated=math.inf).refusal
        reasons[at] = f"it would {refusal.effect(SIDES)}" if refusal else ""
    rows, cells = [], []
    for at, (row, (source, comparison, target)) in enumerate(zip(returned.rows, bridges, strict=True)):
        said = row.model_dump(include={"source", "relation", *_FIGURES})
        rows.append(
            ReturnedRow(**said, definition=manchester(target, skeleton), target=iri_of(target), reason=reasons[at])
        )
        cell = Correspondence(source, target, comparison, evidence=row.evidence)
        cells += [] if reasons[at] else [replace(cell, **{name: getattr(row, name) for name in _CARRIED})]
    labels = {entity.iri: found[0] for entity in offered if (found := teacher.labels.get(entity.iri))}
    alignment = Alignment(tuple(cells), ontology, returned.ontology)
    files = alignment_files(alignment, labels, skeleton, counted=merge.counted())
    return Checked([row for row in rows if not row.reason], [row for row in rows if row.reason], files)


def _kind(expression: Expression) -> TermKind:
    if not isinstance(expression, Relation):
        return "class"
    return "data-property" if relates_values(expression) else "property"


def _individuals(expression: Expression) -> Iterator[str]:
    match expression:
        case Chain(parts) | Union(parts) | Computed(operands=parts):
            yield from (iri for part in parts for iri in _individuals(part))
        case Restricted(relation, domain, range_):
            yield from (iri for part in (relation, domain, range_) for iri in _individuals(part))
        case _ if not isinstance(expression, Relation):
            for part in subconcepts(expression):
                yield from part.individuals if isinstance(part, OneOf) else ()
                yield from (part.individual,) if isinstance(part, HasValue) else ()


def _skeleton(outline: Outline, individuals: Sequence[str]) -> Vocabulary:
    """The learner's vocabulary as far as the rows show it, with no facts. Both sides spell the rows in it."""
    classes, roles, columns = (sorted({each.iri for each in outline if each.kind == kind}) for kind in ENTITIES)
    iris = tuple(sorted(set(individuals)))
    index = Index(
        individuals=iris,
        named_count=len(iris),
        classes=tuple(classes),
        types=csr_array((len(classes), len(iris)), dtype=np.bool_),
        roles={iri: csr_array((len(iris), len(iris)), dtype=np.float32) for iri in roles},
        columns=dict.fromkeys(columns, ()),
    )
    return Vocabulary(index, {entry.iri: entry.labels for entry in outline if entry.labels})
