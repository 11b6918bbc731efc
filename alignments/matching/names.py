"""How alike the names and labels of two ontologies' entities are."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Indel, Prefix
from scipy.sparse import csr_array, diags_array

from ...ontologies.index import Ids
from ...ontologies.vocabulary import decoded, local_name
from ..outline import OutlineEntry
from .sparse import best_in_rows, incidence

Tokens = tuple[str, ...]

ALIKE = 0.3
"""The similarity above which names count as evidence."""
_HEAD_WEIGHT = 1.5
"""The last word most often says what kind of thing a name stands for."""
_MAX_LENGTH = 200
_MAX_LABELS = 8
_FUNCTION_WORDS = frozenset("a an and at by for has have in is of on or the to was with".split())  # noqa: SIM905
_FUNCTION_WEIGHT = 0.15
_CHANCE_SPELLING = 0.7
_CANDIDATES = 6
_COMMON_TRIGRAM = 200
"""A trigram of more names than this picks out none, and would make the search quadratic."""


def words(name: str) -> Tokens:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name[:_MAX_LENGTH]) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


class NameIndex:
    """The names and labels of one ontology's entities. A word counts for less the more of its entities have it."""

    def __init__(self, entries: Sequence[OutlineEntry]) -> None:
        self.of = [_spellings(entry) for entry in entries]
        counts = Counter(word for spellings in self.of for word in {w for each in spellings for w in each})
        self._weights = {word: 1 / (1 + math.log(count) / 3) for word, count in counts.items()}
        self._weights |= dict.fromkeys(_FUNCTION_WORDS, _FUNCTION_WEIGHT)

    def similarity(self, own: int, others: "NameIndex", other: int) -> float:
        """From 0 to 1, whatever the case, accents, separators and order of the words."""
        pairs = ((ours, theirs) for ours in self.of[own] for theirs in others.of[other])
        return max((self._similarity(ours, others, theirs) for ours, theirs in pairs), default=0.0)

    def mentioned(self, own: int, others: "NameIndex", parts: Iterable[int]) -> float:
        """How much of a name is found among the names of an expression's parts."""
        theirs = tuple(word for part in parts for spelling in others.of[part] for word in spelling)
        shares = (found / total for found, total in (self._found(ours, theirs) for ours in self.of[own]))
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

    def _similarity(self, ours: Tokens, others: "NameIndex", theirs: Tokens) -> float:
        if "".join(ours) == "".join(theirs):
            return 1.0
        if len(ours) == len(theirs) == 1:
            return 0.97 * _spelling(ours[0], theirs[0])
        (found, total), (back, back_total) = self._found(ours, theirs), others._found(theirs, ours)
        return 0.97 * (found + back) / (total + back_total)

    def _found(self, ours: Tokens, theirs: Tokens) -> tuple[float, float]:
        """The weight of our words that they have, and of all our words."""
        matches = [max((_spelling(word, other) for other in theirs), default=0.0) for word in ours]
        # A word may be the initials of several, or two written as one.
        for first, second, is_ours in ((ours, theirs, True), (theirs, ours, False)):
            for position, word in enumerate(first):
                for span in _expansions(word, second):
                    for at in (position,) if is_ours else span:
                        matches[at] = max(matches[at], 0.9)
        weights = [self._weights[word] for word in ours]
        weights[-1] *= _HEAD_WEIGHT
        return sum(match * weight for match, weight in zip(matches, weights, strict=True)), sum(weights)


def _spellings(entry: OutlineEntry) -> list[Tokens]:
    names = (decoded(local_name(entry.iri)), *entry.labels[:_MAX_LABELS])
    return [each for each in dict.fromkeys(map(words, names)) if each]


def _expansions(word: str, others: Tokens) -> list[range]:
    """The runs of `others` that `word` abbreviates by their initials, or writes as one."""
    spans = []
    for start, other in enumerate(others[:-1]):
        if other[0] == word[0]:
            if word == other + others[start + 1]:
                spans.append(range(start, start + 2))
            elif len(word) > 1 and word == "".join(each[0] for each in others[start : start + len(word)]):
                spans.append(range(start, start + len(word)))
    return spans


@lru_cache(2**16)
def _spelling(first: str, second: str) -> float:
    """Codes must be equal. Tokens may share a stem, or differ by a few letters."""
    if first == second:
        return 1.0
    if min(len(first), len(second)) < 3 or not (first.isalpha() and second.isalpha()):
        return 0.0
    if first.rstrip("s") == second.rstrip("s"):
        return 0.97
    ratio, stem = Indel.normalized_similarity(first, second), Prefix.similarity(first, second)
    has_stem = stem >= 4 and stem >= 0.6 * min(len(first), len(second))
    if ratio >= 0.9 and len(first) == len(second):
        return 0.97
    return max(ratio, _CHANCE_SPELLING) * 0.95 if has_stem or ratio >= _CHANCE_SPELLING else 0.0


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
