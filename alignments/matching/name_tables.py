"""Each entity's names, as the words that count, and in which language they are."""

import copy
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import combinations
from typing import NamedTuple

import regex

from ...base.names import FUNCTION_WORDS, UNSPACED, Tokens, found_among, is_marker, terms
from ...ontologies.model.descriptions import Scope
from ...ontologies.vocabulary import decoded, is_opaque, local_name
from ..outline import OutlineEntry

DIRECTIONS = ("of", "by")
"""At the end of a property's name, these reverse it: `author` and `authorOf`."""
_MOST_IN_A_LANGUAGE = 30
_ACRONYM = re.compile(r"(?<![A-Z])[A-Z]{2,4}(?![a-z])|\b[A-Z](?=\d)")
"""One letter is an initial only before a number, as in "T12 vertebra"."""
_NEEDLESS_SPACE = regex.compile(rf"(?<=[{UNSPACED}])\s+(?=[{UNSPACED}])")
_IRREGULAR = {
    "analyses": "analysis", "bacteria": "bacterium", "children": "child", "criteria": "criterion", "feet": "foot",
    "fungi": "fungus", "ganglia": "ganglion", "indices": "index", "matrices": "matrix", "men": "man",
    "mice": "mous", "people": "person", "phenomena": "phenomenon", "taxa": "taxon", "teeth": "tooth",
    "theses": "thesis", "vertices": "vertex", "women": "woman", "grey": "gray",
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa",
}  # fmt: skip
"""Plurals and spellings that follow no rule."""
_LATIN_PLURALS = ("ei", "oli", "uli", "chi", "cci", "lli")
"""Nuclei, alveoli, stimuli, bronchi, cocci and bacilli."""
_KNOWN_SHARE = 0.25
"""Names with no tag are in a language if its names have this share of their words."""


class Wording(NamedTuple):
    text: str
    language: str
    scope: Scope
    words: Tokens
    """In the singular, and with the function words."""
    content: Tokens
    """Without them."""

    @property
    def keys(self) -> tuple[str, str, str]:
        """Two names are equal if any key is: the content run together, its words in any order, or all the words."""
        joined = _joined(self.content)
        return joined, "|".join(sorted(self.content)), joined if self.words == self.content else _joined(self.words)


def _joined(words: Tokens) -> str:
    joined = "".join(words)
    return joined if joined.isalpha() else "".join(word if word.isalpha() else f" {word} " for word in words)


def wording(text: str, language: str = "", scope: Scope = "label") -> Wording:
    words = tuple(map(_singular, terms(text if text.isascii() else _NEEDLESS_SPACE.sub("", text))))
    content = tuple(word for at, word in enumerate(words) if word not in FUNCTION_WORDS or _counts(words, at))
    return Wording(text, language, scope, words, content or words)


@lru_cache(2**16)
def _singular(word: str) -> str:
    """One form for a word and its plural. It need not be a word: "abuse" loses its e, as "sinuses" does."""
    if len(word) < 4 or word in _IRREGULAR:
        return _IRREGULAR.get(word, word)
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith(("sses", "xes", "ches", "shes")):
        return word[:-2]
    if word[-1] == "s" and not word.endswith(("ss", "us", "is")):
        word = word[:-1]
    if len(word) > 4 and word.endswith(("use", "ae")):
        return word[:-1]
    return word[:-1] + "us" if word.endswith(_LATIN_PLURALS) and len(word) > 5 else word


def _counts(words: Tokens, at: int) -> bool:
    """Whether a function word tells names apart here, as in "hepatitis A virus", "author of" and "cats or dogs"."""
    if words[at] == "a":
        return at == len(words) - 1 or (at > 0 and words[at - 1] not in FUNCTION_WORDS)
    return words[at] == "or" or (words[at] in DIRECTIONS and at == len(words) - 1)


class NameTable:
    """Broad and narrow synonyms are left out, as they name other things."""

    def __init__(self, entries: Sequence[OutlineEntry]) -> None:
        self.of = [_wordings(entry) for entry in entries]

    def mentioned(self, own: int, others: "NameTable", parts: Iterable[int]) -> float:
        """How much of a name is found among the names of an expression's parts."""
        theirs = tuple(word for part in parts for each in others.of[part] for word in each.words)
        shares = (found_among(each.words, theirs, self._word_weights) for each in self.of[own])
        return max((found / total for found, total in shares), default=0.0)

    @cached_property
    def _word_weights(self) -> dict[str, float]:
        """A word counts for less the more entities have it."""
        counts = Counter(word for own in self.of for word in {word for each in own for word in each.words})
        return {word: 1 / (1 + math.log(count) / 3) for word, count in counts.items()}

    def __iter__(self) -> Iterator[Wording]:
        return (each for own in self.of for each in own)

    @cached_property
    def words_by_language(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for each in self:
            found[each.language].update(each.content)
        return dict(found)

    def untagged_language(self, other: "NameTable") -> str:
        """The language whose tagged names, on either side, share most words with this side's untagged ones."""
        untagged = {word for word in self.words_by_language.get("", ()) if not is_marker(word)}
        shares = Counter({"en": _KNOWN_SHARE})
        for side in (self, other):
            for language, words in sorted(side.words_by_language.items()):
                if language:
                    share = len(untagged & words) / max(min(len(untagged), len(words)), len(untagged) / 4, 1)
                    shares[language] = max(shares[language], share)  # pyright: ignore[reportArgumentType]
        return shares.most_common(1)[0][0]


def with_abbreviations(first: NameTable, second: NameTable) -> list[NameTable]:
    """Copies in which "program committee chair" is also "PC chair", if the other side has such a name."""
    found = []
    for own, other in ((first, second), (second, first)):
        by_rest = defaultdict(list)
        for each in other:
            for acronym in _ACRONYM.findall(each.text.replace("_", " ")) if len(each.content) > 1 else ():
                if (letters := acronym.lower()) in each.content:
                    by_rest[letters, frozenset(each.content) - {letters}].append(each)
        found.append(table := copy.copy(own))
        acronyms = {letters for letters, _ in by_rest}
        table.of = [[*names, *_abbreviations(names, acronyms, by_rest)] for names in own.of] if by_rest else own.of
    return found


def _abbreviations(
    names: Sequence[Wording], acronyms: set[str], by_rest: dict[tuple[str, frozenset[str]], list[Wording]]
) -> Iterator[Wording]:
    for name in names:
        initials = "".join([word[0] for word in name.content])
        for start, end in combinations(range(len(initials) + 1), 2) if 2 < len(initials) < 7 else ():
            if initials[start:end] in acronyms:
                rest = frozenset(name.content[:start] + name.content[end:])
                for short in by_rest.get((initials[start:end], rest), ()):
                    yield short._replace(text="", language=name.language, scope="related")


def _wordings(entry: OutlineEntry) -> list[Wording]:
    """The local name counts unless it is a serial code or repeats a label."""
    names = entry.names or tuple((label, "", "label") for label in entry.labels)
    found: dict[tuple[Tokens, str], Wording] = {}
    in_language = Counter[str]()
    for text, language, scope in names:
        if scope not in ("broad", "narrow") and in_language[language] < _MOST_IN_A_LANGUAGE:
            in_language[language] += 1
            # Every language uses Latin terms as its own, for species and for parts of the body.
            if (each := wording(text, "" if language == "la" else language, scope)).words:
                found.setdefault((each.content, each.language), each)
    local = decoded(local_name(entry.iri))
    if not (found and entry.labels and (entry.is_concept or _is_code_or_label(local, entry.labels))):
        own = wording(local.replace("_", " "))
        if own.words and all(own.keys[0] != each.keys[0] for each in found.values()):
            found[own.content, ""] = own
    return list(found.values())


def _is_code_or_label(local: str, labels: Sequence[str]) -> bool:
    return local.replace("_", " ") in labels or all(is_opaque(local, label) for label in labels)
