"""A conversion as RDF: the learner's individuals, in the teacher's classes and with the teacher's properties."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from ..ontologies.index.extensions import extension, relation_matrix, value_pairs
from ..ontologies.model.iris import TYPE, legal_iri
from ..ontologies.model.literals import STRING, Literal, is_valid
from ..ontologies.model.relations import Computed, Relation, relates_values
from ..ontologies.reading.triples import Statement
from ..ontologies.vocabulary import Vocabulary
from .alignment_results import target_of
from .alignment_schema import AlignmentSummary
from .conversion_plan import is_usable
from .conversion_table import ColumnReport


def converted_graph(summary: AlignmentSummary, learner: Vocabulary) -> tuple[list[Statement], list[ColumnReport]]:
    """With a report for each of the teacher's classes and properties, in which `filled` counts statements."""
    index, names = learner.index, learner.index.individuals
    datatypes = {column.iri: column.datatype for column in summary.columns}
    statements: dict[str, set[Statement]] = defaultdict(set)
    definitions: dict[str, list[str]] = defaultdict(list)
    reasons = {each.iri: each.reason for each in summary.untaught}
    for row in summary.correspondences:
        if not is_usable(row):
            doubt = "is wider than it" if row.relation == "narrower" else "is a guess until a review accepts it"
            reasons.setdefault(row.source, f"{row.definition} {doubt}")
            continue
        target, iri, found = target_of(row, learner), legal_iri(row.source), statements[row.source]
        definitions[row.source].append(row.definition)
        if not isinstance(target, Relation):
            found.update((names[each], TYPE, iri) for each in np.flatnonzero(extension(index, target)).tolist())
        elif relates_values(target):
            datatype = datatypes.get(row.source, STRING) if isinstance(target, Computed) else None
            found.update((names[each], iri, _typed(value, datatype)) for each, value in value_pairs(index, target))
        else:
            found.update(
                (names[a], iri, names[b]) for a, b in zip(*relation_matrix(index, target).nonzero(), strict=True)
            )
    reports = [
        ColumnReport(
            column=summary.names.get(iri, iri),
            definition="; ".join(definitions[iri]),
            filled=len(statements[iri]),
            empty={},
            remark="" if definitions[iri] else reasons[iri],
        )
        for iri in dict.fromkeys([*statements, *reasons])
    ]
    return sorted((each for own in statements.values() for each in own), key=str), reports


def _typed(value: Literal, datatype: str | None) -> Literal:
    """A computed value gets the teacher's datatype, if it is one of that type's."""
    typed = replace(value, datatype=datatype) if datatype and not datatype.endswith("langString") else value
    return typed if is_valid(typed) else value
