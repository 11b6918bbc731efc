"""Reading a name as words, in any script, and measuring how alike two names are."""

import unicodedata
from collections.abc import Mapping
from functools import lru_cache

import regex
from rapidfuzz.distance import Indel, Prefix

Tokens = tuple[str, ...]
Weights = Mapping[str, float]
"""How much each word counts. One that is not listed counts 1."""

FUNCTION_WORDS = frozenset("a an and at by for has have in is of on or the to was with".split())  # noqa: SIM905
_EVEN: Weights = {}
_HEAD_WEIGHT = 1.5
"""The last word most often says what kind of thing a name stands for."""
_MAX_LENGTH = 200
_FUNCTION_WEIGHT = 0.15
_CHANCE_SPELLING = 0.7

UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED_RUN = regex.compile(rf"[{UNSPACED}]")
_OPTIONAL_MARKS = regex.compile(r"(?<=[\p{Latin}\p{Greek}\p{Arabic}\p{Hebrew}еЕ])\p{Mn}+|[ـ\p{Cf}]")
"""Marks that writers often leave out, and invisible characters. In other scripts a mark makes another word."""
_TOKEN = regex.compile(
    rf"""(?V1x)
    (?P<number> (?:(?<![^\s(\[=<>])-)? \d+ (?:[.,]\d+)* ) (?:(?:st|nd|rd|th)\b)?
    | \p{{Lu}}{{2,}}s(?!\p{{Ll}})                # the plural of an acronym: URLs
    | \p{{Lu}}+(?!\p{{Ll}})\p{{M}}*              # capitals up to the next word: the PC of PCMember
    | \p{{Lu}}?[\p{{Ll}}\p{{M}}]+
    | [[{UNSPACED}]&&[\p{{L}}\p{{M}}]]+
    | [[\p{{L}}\p{{M}}]--[\p{{Lu}}\p{{Ll}}{UNSPACED}]] [[\p{{L}}\p{{M}}]--[\p{{Lu}}\p{{Ll}}{UNSPACED}]]*
    | (?<=[\d\p{{Lu}}(])-(?![^\s)/,;]) | (?<=\b\p{{Lu}}\p{{Ll}})-$   # a minus, and no hyphen: CD4-, (-), Rh-
    | [\p{{Sm}}\p{{Sc}}%\#&--[|~]]
    """
)
_POSSESSIVE = regex.compile(r"(?<=\p{L})['’]s\b")
_THOUSANDS = regex.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")
_UNITS = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = {"x" * (number // 10) + _UNITS[number % 10]: str(number) for number in range(1, 40) if number != 10}
"""X alone is more often a letter, as in chromosome X."""
_SPELT = {
    word: str(number)
    for series in (
        "one two three four five six seven eight nine ten eleven twelve",
        "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth",
    )
    for number, word in enumerate(series.split(), start=1)
} | {"&": "and"}


def words(name: str) -> Tokens:
    """Words in lower case, numbers and signs: "CD4+ TCells, type II" gives cd, 4, +, t, cells, type, 2.

    In a script with no spaces, a whole run of letters is one word. `terms` splits those.
    """
    text = name[:_MAX_LENGTH]
    if text.isascii() and text.isalpha() and text.islower():  # The commonest case, which needs none of the rest.
        return (_SPELT.get(text, text),)
    if not text.isascii():
        text = unicodedata.normalize("NFKD", text).replace("−", "-").replace("–", "-")
        text = unicodedata.normalize("NFC", _OPTIONAL_MARKS.sub("", text))
    found: list[str] = []
    for match in _TOKEN.finditer(_POSSESSIVE.sub("", text)):
        token = match[0]
        word = token.casefold()
        if number := match["number"]:
            word = _number(number)
        elif word in _ROMAN and (token.isupper() or token.islower()) and (found or (token.isupper() and token[1:])):
            word = _ROMAN[word]
        found.append(_SPELT.get(word, word))
    return tuple(found)


def _number(text: str) -> str:
    """One spelling for 1,5 and 1.5, and for 1,000 and ١٠٠٠."""
    if not text.isascii():
        text = "".join(str(unicodedata.decimal(character, character)) for character in text)
    text = text.replace(",", "" if _THOUSANDS.fullmatch(text) else ".")
    if text.isdigit():
        return text.lstrip("0") or "0"
    return text.removesuffix(".0") if text.count(".") == 1 else text


def terms(name: str) -> Tokens:
    """Like `words`, but a run in a script with no spaces gives each pair of neighbouring letters."""
    if name.isascii():
        return words(name)
    found: list[str] = []
    for word in words(name):
        letters = regex.findall(r"\X", word) if _UNSPACED_RUN.match(word) else [word]
        found += map(str.__add__, letters, letters[1:]) if letters[1:] else letters
    return tuple(found)


def is_marker(word: str) -> bool:
    """Whether a word is a number, a sign or a single letter. Such words tell like names apart."""
    return not word[0].isalpha() or (len(word) == 1 and word.islower())


def similarity(ours: Tokens, theirs: Tokens, our_weights: Weights = _EVEN, their_weights: Weights = _EVEN) -> float:
    """From 0 to 1, whatever the case, accents, separators and order of the words."""
    if not ours or not theirs:
        return 0.0
    our_markers, their_markers = (set(filter(is_marker, each)) for each in (ours, theirs))
    if our_markers - their_markers and their_markers - our_markers:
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
    weights = [_FUNCTION_WEIGHT if word in FUNCTION_WORDS else our_weights.get(word, 1.0) for word in ours]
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
