"""Which different words may mean the same, and which are known to differ, from the two ontologies' own names."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy.sparse import csr_array, eye_array

from ....base.names import Tokens, is_marker
from ....ontologies.index import Floats, Ids
from ..name_tables import NameTable, Wording
from ..sparse import incidence, ones

_RESPELT, _SAME_STEM = 0.95, 0.75
_SPELLINGS = re.compile(r"[ao](?=e..)|(?<=o)u(?=r)|(?<=[tb])e(?=r$)|(?<=[tb]r)e$|(?<=n)i(?=um$)")
"""Letters that one spelling has and another lacks: haem, colour, aluminium, fiber and fibre."""
_SLIPS = re.compile(r"(.)(?=\1)|(?<=[cprt])h")
"""The same for long words only, since dinner is not diner: labelled, ophthalmic."""
_LONG_WORD = 7
_SAME_SOUNDS = str.maketrans("zkyf", "scip")
_LEAST_STEM, _SHORT_ENDING, _LONG_ENDING = 4, 2, 4
_NOUN_ENDINGS = frozenset(("", "a", "e", "y", "us", "um", "is", "ia", "on", "ium", "ea"))
_ENDINGS = _NOUN_ENDINGS | {"ed", "ing", "al", "ar", "ic", "ial", "eal", "ical", "ous", "eous", "ary", "ian", "ine"}
"""With those of participles and adjectives: thymus and thymic, cerebellum and cerebellar."""


class WordLinks:
    """A word's number is its value in `numbers`."""

    def __init__(self, sides: Sequence[NameTable], numbers: Mapping[str, int]) -> None:
        self._contexts, shortenings = _contexts(sides, numbers)
        differences = Counter(each for side in sides for own in side.of if own[1:] for each in _differences(own))
        swaps = Counter({words: times for words, times in differences.items() if len(words) == 2})
        dropped = np.array([differences[word,] for word in numbers], np.float64)
        self.optional = dropped / (np.maximum(shortenings, dropped) + 1)
        """For each word, how often a name without it is a synonym, and not the name of something else."""
        self.qualifying = np.maximum(shortenings - dropped, 0) / (np.maximum(shortenings, dropped) + 1)
        """And how often it is the name of something else, as "lymphoma" is beside "acute lymphoma"."""
        spelt = _spelt_alike([word for word in numbers if word.isalpha() and not is_marker(word)])
        pairs = sorted(swaps.keys() | spelt.keys())
        first, second = np.array([[numbers[word] for word in pair] for pair in pairs], np.int64).reshape(-1, 2).T
        swapped = np.array([swaps[pair] for pair in pairs], np.float64)
        alike = np.array([spelt.get(pair, 0.0) for pair in pairs])
        # A synonym shows both words in one context too, which is no contrast.
        contrasts = np.maximum(self._common_contexts(first, second) - swapped, 0)
        strength = (swapped + alike) / (swapped + contrasts + 1)
        links = csr_array((strength, (first, second)), shape=(len(numbers),) * 2)
        links.data[links.data < 0.3] = 0
        self.strengths = csr_array(links + links.T + eye_array(len(numbers)))
        """From 0 to 1, how surely two words mean the same."""

    def are_contrasted(self, first: Ids, second: Ids) -> Floats:
        """1 where an ontology has two names that differ only by these words, such as left and right."""
        return (self._common_contexts(first, second) > 0).astype(np.float64)

    def _common_contexts(self, first: Ids, second: Ids) -> Floats:
        pairs, places = np.unique(np.column_stack([first, second]), axis=0, return_inverse=True)
        return self._contexts[pairs[:, 0]].multiply(self._contexts[pairs[:, 1]]).sum(axis=1)[places.ravel()]


def _contexts(sides: Sequence[NameTable], numbers: Mapping[str, int]) -> tuple[csr_array, Floats]:
    """For each word, the rests of the names that it is in, and how many of those rests are names themselves.

    Each side's rests are kept apart, and a sum of random numbers stands for each.
    """
    marks = np.random.default_rng(0).integers(2**56, size=len(numbers) + len(sides))
    words, rests, wholes = [], [], []
    for number, side in enumerate(sides):
        bags = incidence([[numbers[word] for word in set(each.content)] for each in side], len(numbers))
        wholes.append(bags.astype(np.int64) @ marks[: len(numbers)] + marks[len(numbers) + number])
        sizes = np.diff(bags.indptr)
        has_rest = np.repeat(sizes > 1, sizes)
        words.append(bags.indices[has_rest])
        rests.append((np.repeat(wholes[-1], sizes) - marks[bags.indices])[has_rest])
    distinct, columns = np.unique(np.concatenate(rests), return_inverse=True)
    counts = csr_array((np.ones(len(columns)), (np.concatenate(words), columns)), (len(numbers), len(distinct)))
    contexts = ones(counts)
    return contexts, contexts @ np.isin(distinct, np.concatenate(wholes)).astype(np.float64)


def _differences(names: Sequence[Wording]) -> Iterator[Tokens]:
    """The word that one of an entity's names adds to another, or the two that they swap: renal and kidney."""
    for (first, language), (second, other) in combinations([(set(n.content), n.language) for n in names], 2):
        if language == other and abs(len(first) - len(second)) < 2 and 0 < len(differing := first ^ second) <= 2:
            yield from [tuple(sorted(differing))] * (len(differing) == 1 or not any(map(is_marker, differing)))


def _spelt_alike(words: Sequence[str]) -> dict[tuple[str, str], float]:
    """Other spellings of a word, and other endings on its stem. Any other changed letter makes another word."""
    by_stem, by_sound = defaultdict(list), defaultdict(list)
    for word in sorted(words):
        if len(word) > _LEAST_STEM:
            spelt = _SPELLINGS.sub("", word).replace("ph", "f")
            by_sound[spelt[0], spelt.translate(_SAME_SOUNDS)].append(word)
            if len(word) >= _LONG_WORD:
                by_sound[spelt[0], "", _SLIPS.sub("", spelt).translate(_SAME_SOUNDS)].append(word)
        for length in range(max(len(word) - _LONG_ENDING, _LEAST_STEM), len(word) + 1):
            by_stem[word[:length]].append(word)
    found = dict.fromkeys(_inflections(by_stem.items()), _SAME_STEM)
    return found | {pair: _RESPELT for group in by_sound.values() for pair in combinations(group, 2)}


def _inflections(groups: Iterable[tuple[str, list[str]]]) -> Iterator[tuple[str, str]]:
    for stem, words in groups:
        for short in (word for word in words if len(word) - len(stem) <= _SHORT_ENDING) if words[1:] else ():
            for other in words:
                if len(stem) >= 0.55 * max(len(other), len(short)) and _keep_meaning(
                    short[len(stem) :], other[len(stem) :]
                ):
                    yield min(short, other), max(short, other)


def _keep_meaning(first: str, second: str) -> bool:
    """Whether two endings only inflect a stem, or make an adjective of it. Hepatitis is not hepatic.

    Short ones inflect in any language, but two of one length make two words: employer and employee.
    """
    if first != second and {first, second} <= _ENDINGS and not {first, second} <= _NOUN_ENDINGS:
        return True
    return len(first) != len(second) and max(len(first), len(second)) <= _SHORT_ENDING


def abbreviation(first: str, second: str) -> float:
    """From 0 to 1, how well either word abbreviates the other, as Ar does argon and qty does quantity."""
    short, long = sorted((first, second), key=len)
    if short[0] != long[0] or not 2 <= len(short) <= min(4, len(long) - 2) or not (short + long).isascii():
        return 0.0
    letters = iter(long)
    if not short.isalpha() or not all(letter in letters for letter in short):
        return 0.0
    # Three letters with a vowel may be a word of their own: cat is no category.
    is_word = len(short) > 2 and not set(short[1:]).isdisjoint("aeiou")
    closeness = 1.0 if long.startswith(short) or len(short) > 2 else 0.85 if short[1] == long[2] else 0.6
    return closeness * (0.5 * long.startswith(short) if is_word else 1)
