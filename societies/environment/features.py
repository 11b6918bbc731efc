"""Each individual's facts as a set of short texts, for members that learn from plain features."""

from collections.abc import Iterator

import numpy as np

from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import TOP, Concept, DataSome, DataValue, Named, Role, Some
from ...ontologies.model.literals import Datatype, Facet
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary

_FEW_VALUES = 12
"""A property with more values than this is cut at its quartiles, or left out if they are texts."""


def features_of(vocabulary: Vocabulary) -> list[frozenset[str]]:
    found: list[list[str]] = [[] for _ in range(vocabulary.index.size)]
    for concept in _concepts(vocabulary):
        if len(holders := np.flatnonzero(extension(vocabulary.index, concept))):
            text = manchester(concept, vocabulary)
            for individual in holders.tolist():
                found[individual].append(text)
    distinct: dict[frozenset[str], frozenset[str]] = {}
    return [distinct.setdefault(each, each) for each in map(frozenset, found)]


def _concepts(vocabulary: Vocabulary) -> Iterator[Concept]:
    index = vocabulary.index
    yield from map(Named, index.classes)
    for role in (Role(iri, inverse) for iri in index.roles for inverse in (False, True)):
        fillers = np.unique(index.matrix(role).indices)
        yield Some(role, TOP)
        yield from (Some(role, Named(index.classes[at])) for at in np.flatnonzero(index.types[:, fillers].sum(1)))
    for iri, columns in index.columns.items():
        for column in columns:
            if len(column.literals) <= _FEW_VALUES:
                yield from (DataValue(iri, literal) for literal in column.literals)
            elif not isinstance(column.values[0], str):
                for rank in np.unique(np.quantile(column.ranks, (0.25, 0.5, 0.75), method="lower")).tolist():
                    bound = column.literals[rank]
                    yield DataSome(iri, Datatype(bound.datatype, (Facet(">=", bound),)))
