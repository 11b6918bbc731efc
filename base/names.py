"""Reading a name as words, and measuring how alike two names are."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache

from rapidfuzz.distance import Indel, Prefix

Tokens = tuple[str, ...]
Weights = Mapping[str, float]
"""How much each word counts. One that is not listed counts 1."""

_EVEN: Weights = {}
_HEAD_WEIGHT = 1.5
"""The last word most often says what kind of thing a name stands for."""
_MAX_LENGTH = 200
_FUNCTION_WORDS = frozenset("a an and at by for has have in is of on or the to was with".split())  # noqa: SIM905
_FUNCTION_WEIGHT = 0.15
_CHANCE_SPELLING = 0.7


def words(name: str) -> Tokens:
    plain = "".join(c for c in unicodedata.normalize("NFKD", name[:_MAX_LENGTH]) if not unicodedata.combining(c))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return tuple(re.findall(r"[^\W_]+", spaced.casefold()))


def similarity(ours: Tokens, theirs: Tokens, our_weights: Weights = _EVEN, their_weights: Weights = _EVEN) -> float:
    """From 0 to 1, whatever the case, accents, separators and order of the words."""
    if not ours or not theirs:
        return 0.0
    if "".join(ours) == "".join(theirs):
        return 1.0
    if len(ours) == len(theirs) == 1:
        return 0.97 * _spelling(ours[0], theirs[0])
    found, total = found_among(ours, theirs, our_weights)
    back, back_total = found_among(theirs, ours, their_weights)
    return 0.97 * (found + back) / (total + back_total)


def found_among(ours: Tokens, theirs: Tokens, our_weights: Weights) -> tuple[float, float]:
    """The weight of our words that they have, and of all our words."""
    matches = [max((_spelling(word, other) for other in theirs), default=0.0) for word in ours]
    # A word may be the initials of several, or two written as one.
    for first, second, is_ours in ((ours, theirs, True), (theirs, ours, False)):
        for position, word in enumerate(first):
            for span in _expansions(word, second):
                for at in (position,) if is_ours else span:
                    matches[at] = max(matches[at], 0.9)
    weights = [_FUNCTION_WEIGHT if word in _FUNCTION_WORDS else our_weights.get(word, 1.0) for word in ours]
    weights[-1] *= _HEAD_WEIGHT
    return sum(match * weight for match, weight in zip(matches, weights, strict=True)), sum(weights)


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
