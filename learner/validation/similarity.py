"""How a learned class stands to the existing ones, and which of several names with the same members is meant."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal
from urllib.parse import unquote

import numpy as np

from ...ontologies.index import Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import Concept

Standing = Literal["equivalent", "narrower", "broader", "overlapping"]

# Unrelated names share a few letters by chance, and that must not outrank the hierarchy.
_CHANCE_SIMILARITY = 0.5
_CHANCE_SPELLING = 0.7
_MAX_NAME_LENGTH = 200
_FILLER_WORDS = frozenset({"a", "an", "the", "has", "is"})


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
        similarity = max(
            name_similarity(taught, name) for taught in _names(taught_iri, labels) for name in _names(iri, labels)
        )
        return (
            iri != taught_iri,
            iri in index.deprecated,
            -similarity if similarity >= _CHANCE_SIMILARITY else 0,
            -_depth(index, iri),
            iri,
        )

    return sorted(tied, key=rank)


def name_similarity(first: str, second: str) -> float:
    """From 0 to 1, whatever the case, accents, separators and order of the words."""
    ours, theirs = _words(first), _words(second)
    if not ours or not theirs:
        return 0.0
    matched = sum(max(_spelling(word, other) for other in theirs) for word in ours)
    matched += sum(max(_spelling(word, other) for other in ours) for word in theirs)
    return max(matched / (len(ours) + len(theirs)), _spelling("".join(ours), "".join(theirs)))


def _spelling(first: str, second: str) -> float:
    ratio = SequenceMatcher(None, *sorted((first, second)), autojunk=False).ratio()
    return ratio if ratio >= _CHANCE_SPELLING else 0.0


def _words(name: str) -> list[str]:
    plain = "".join(
        c for c in unicodedata.normalize("NFKD", name[:_MAX_NAME_LENGTH]) if not unicodedata.combining(c)
    )
    spaced = re.sub(r"(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    words = re.findall(r"[^\W_]+", spaced.casefold())
    return [word for word in words if word not in _FILLER_WORDS] or words


def _names(iri: str, labels: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    return unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1]), *labels.get(iri, ())


def _depth(index: Index, iri: str) -> int:
    return len(index.superclasses.get(iri) or index.superproperties.get(iri, ()))
