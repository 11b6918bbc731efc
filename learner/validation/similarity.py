"""How a learned class stands to the existing ones, and which of several names with the same members is meant."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ...base.names import Tokens, similarity, words
from ...ontologies.index import Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import Concept
from ...ontologies.vocabulary import decoded, local_name

Standing = Literal["equivalent", "narrower", "broader", "overlapping"]

# Unrelated names share a few letters by chance, and that must not outrank the hierarchy.
_CHANCE_SIMILARITY = 0.5


@dataclass(frozen=True, slots=True)
class Neighbour:
    """An existing class. `narrower` says that the new class is the narrower of the two."""

    iri: str
    relation: Standing
    similarity: float
    """The Jaccard index of the two sets of named members."""


def neighbours(index: Index, concept: Concept) -> list[Neighbour]:
    """Each class that shares a named member with the concept, the most similar first."""
    named = np.arange(index.size) < index.named_count
    own = extension(index, concept) & named
    own_size = int(np.count_nonzero(own))
    sizes, overlaps = (index.types @ bits.astype(np.int64) for bits in (named, own))
    found = []
    for row in np.flatnonzero(overlaps).tolist():
        size, shared = int(sizes[row]), int(overlaps[row])
        standing: Standing
        if shared == own_size:
            standing = "equivalent" if shared == size else "narrower"
        else:
            standing = "broader" if shared == size else "overlapping"
        found.append(Neighbour(index.classes[row], standing, shared / (own_size + size - shared)))
    return sorted(found, key=lambda other: (-other.similarity, -_depth(index, other.iri), other.iri))


def rank_ties(
    index: Index, taught_iri: str, tied: Sequence[str], labels: Mapping[str, tuple[str, ...]] = {}
) -> list[str]:
    """Classes or properties with the same members, best first: by name, then the most specific.

    `labels` may hold the taught IRI's labels as well as theirs.
    """

    def rank(iri: str) -> tuple[bool, bool, float, int, str]:
        likeness = max(
            similarity(taught, name) for taught in _names(taught_iri, labels) for name in _names(iri, labels)
        )
        return (
            iri != taught_iri,
            iri in index.deprecated,
            -likeness if likeness >= _CHANCE_SIMILARITY else 0,
            -_depth(index, iri),
            iri,
        )

    return sorted(tied, key=rank)


def _names(iri: str, labels: Mapping[str, tuple[str, ...]]) -> list[Tokens]:
    return [words(name) for name in (decoded(local_name(iri)), *labels.get(iri, ()))]


def _depth(index: Index, iri: str) -> int:
    return len(index.superclasses.get(iri) or index.superproperties.get(iri, ()))
