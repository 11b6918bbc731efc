"""How alike the names and labels of two ontologies' entities are."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from scipy.sparse import csr_array, diags_array

from ...base.names import Tokens, found_among, similarity, words
from ...ontologies.index import Ids
from ...ontologies.vocabulary import decoded, local_name
from ..outline import OutlineEntry
from .sparse import best_in_rows, incidence

ALIKE = 0.3
"""The similarity above which names count as evidence."""
_MAX_LABELS = 8
_CANDIDATES = 6
_COMMON_TRIGRAM = 200
"""A trigram of more names than this picks out none, and would make the search quadratic."""


class NameIndex:
    """The names and labels of one ontology's entities. A word counts for less the more of its entities have it."""

    def __init__(self, entries: Sequence[OutlineEntry]) -> None:
        self.of = [_spellings(entry) for entry in entries]
        counts = Counter(word for spellings in self.of for word in {w for each in spellings for w in each})
        self._weights = {word: 1 / (1 + math.log(count) / 3) for word, count in counts.items()}

    def similarity(self, own: int, others: "NameIndex", other: int) -> float:
        """From 0 to 1, whatever the case, accents, separators and order of the words."""
        pairs = ((ours, theirs) for ours in self.of[own] for theirs in others.of[other])
        return max(
            (similarity(ours, theirs, self._weights, others._weights) for ours, theirs in pairs), default=0.0
        )

    def mentioned(self, own: int, others: "NameIndex", parts: Iterable[int]) -> float:
        """How much of a name is found among the names of an expression's parts."""
        theirs = tuple(word for part in parts for spelling in others.of[part] for word in spelling)
        shares = (
            found / total for found, total in (found_among(ours, theirs, self._weights) for ours in self.of[own])
        )
        return max(shares, default=0.0)

    def candidates(self, others: "NameIndex") -> tuple[Ids, Ids]:
        """For each entity of either side, the few of the other that share its rarest trigrams."""
        numbers: dict[str, int] = {}
        grams = [
            [sorted({numbers.setdefault(g, len(numbers)) for g in _trigrams(each)}) for each in side.of]
            for side in (self, others)
        ]
        ours, theirs = (incidence(side, len(numbers)) for side in grams)
        counts = ours.sum(axis=0) + theirs.sum(axis=0)
        weights = diags_array(np.where(counts <= _COMMON_TRIGRAM, 1 / np.log1p(counts + 1), 0))
        scores = csr_array(_unit(ours @ weights) @ _unit(theirs @ weights).T)
        rows, columns = best_in_rows(scores, _CANDIDATES)
        back_columns, back_rows = best_in_rows(csr_array(scores.T), _CANDIDATES // 2)
        return np.concatenate([rows, back_rows]), np.concatenate([columns, back_columns])


def _spellings(entry: OutlineEntry) -> list[Tokens]:
    names = (decoded(local_name(entry.iri)), *entry.labels[:_MAX_LABELS])
    return [each for each in dict.fromkeys(map(words, names)) if each]


def _trigrams(spellings: list[Tokens]) -> Iterable[str]:
    """Whole names are included, so that equal names are compared however common their trigrams are."""
    for spelling in spellings:
        yield "=" + "".join(spelling)
        yield "=" + "".join(sorted(spelling))
        for word in spelling:
            padded = f" {word} "
            yield padded
            yield from (padded[at : at + 3] for at in range(len(word)) if word.isalpha())


def _unit(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return csr_array(diags_array(1 / np.maximum(norms, 1e-9)) @ matrix)
