"""What two names share, and what sets them apart, for many pairs of names at once."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import count, pairwise

import numpy as np
from scipy.sparse import csr_array, diags_array

from ....base.names import FUNCTION_WORDS, is_marker
from ....linking.arrays import join, sums
from ....ontologies.index import Bits, Floats, Ids, pack, unpack
from ..name_tables import DIRECTIONS, NameTable, Wording, wording
from ..sparse import entries, incidence, nearest_rows, ones, unit_rows
from .word_links import WordLinks, abbreviation

_NEGATIONS = frozenset(
    wording(word).words[0]
    for word in "anti except excluding free frei kein keine never nicht niet no non not ohne pas sans sem "  # noqa: SIM905
    "senza sin un without zonder bez nao nie без не غير بدون गैर".split()
)
_NEGATING_LETTERS = tuple("非不无無未")
_HEAD = 1.5
"""The weight of the word that says what kind of thing is named: the last, or the last before a preposition."""
_NEAREST = 5
_COMMON_WORD, _COMMON_TRIGRAM = 400, 100
"""One that more names have picks out none, and would make the search quadratic."""


class NamePairs:
    """A name's number is its place in `names`, which holds the distinct names of both sides."""

    def __init__(self, names: Sequence[Wording], sides: Sequence[NameTable]) -> None:
        self.names = names
        numbers: dict[str, int] = defaultdict(count().__next__)
        self.words = incidence([sorted({numbers[w] for w in each.content}) for each in names], None)
        self._spellings = list(numbers)
        self._links = WordLinks(sides, numbers)
        self._reach = csr_array(csr_array(self.words @ self._links.strengths).minimum(1))
        self._rarity = np.log(1 + (len(names) + 10) / np.maximum(self.words.sum(axis=0), 1))
        heads = incidence([[numbers[_head(each)]] for each in names], len(numbers))
        # Under random whole numbers, different sets of words all but never have the same sum.
        self._marks = np.random.default_rng(0).integers(1, 2**44, size=len(numbers)).astype(np.float64)
        self._weighed = csr_array((self.words + (_HEAD - 1) * heads) @ diags_array(self._rarity))
        self.is_marker = np.array([is_marker(word) for word in numbers], np.float64)
        self._is_number = np.array([word[-1].isdigit() for word in numbers], np.float64)
        self._is_sign = np.array([not word[-1].isalnum() and is_marker(word) for word in numbers], np.float64)
        self._negates = np.array([w in _NEGATIONS or w.startswith(_NEGATING_LETTERS) for w in numbers], np.float64)
        self._reverses = np.array([word in DIRECTIONS for word in numbers], np.float64)
        keys: dict[str, int] = defaultdict(count().__next__)
        self.keys = np.array([[keys[key] for key in each.keys] for each in names], np.int64).reshape(-1, 3)

    def equal(self, ours: Ids, theirs: Ids) -> tuple[Ids, Ids]:
        """The pairs of equal names among two sets."""
        found = []
        for keys in self.keys.T:
            ordered = theirs[np.argsort(keys[theirs], kind="stable")]
            first, second = join(keys[ours], keys[ordered])
            found.append(pack(ours[first], ordered[second]))
        return unpack(np.unique(np.concatenate(found)))

    def similar(self, ours: Ids, theirs: Ids) -> tuple[Ids, Ids]:
        """For each of our names, the few of theirs that share its rarest words or letters."""
        by_words = diags_array(self._rarity)
        found = [
            nearest_rows(
                unit_rows(self._reach[ours] @ by_words), unit_rows(self._weighed[theirs]), _NEAREST, _COMMON_WORD
            ),
            nearest_rows(self._trigrams[ours], self._trigrams[theirs], _NEAREST - 2, _COMMON_TRIGRAM),
        ]
        rows, columns = map(np.concatenate, zip(*found, strict=True))
        short, long = self._abbreviating(ours, theirs)
        return np.append(ours[rows], short), np.append(theirs[columns], long)

    def _abbreviating(self, ours: Ids, theirs: Ids) -> tuple[Ids, Ids]:
        """Each of our names that is one short word, with theirs whose first word it may stand for."""
        by_initial = defaultdict(list)
        for number in theirs.tolist():
            if len(content := self.names[number].content) <= 2:
                by_initial[content[0][0]].append((number, content[0]))
        shorts = [
            (n, name[0]) for n in ours.tolist() if len(name := self.names[n].content) == 1 and len(name[0]) < 5
        ]
        found = [
            (number, other)
            for number, short in shorts
            if len(by_initial[short[0]]) <= _COMMON_TRIGRAM
            for other, word in by_initial[short[0]]
            if abbreviation(short, word)
        ]
        first, second = np.array(found, np.int64).reshape(-1, 2).T
        return first, second

    def abbreviated(self, left: csr_array, right: csr_array) -> Floats:
        """Where each name has one word left over, how well one abbreviates the other."""
        found = np.zeros(len(left.indptr) - 1)
        single = np.flatnonzero((np.diff(left.indptr) == 1) & (np.diff(right.indptr) == 1))
        words = ([self._spellings[word] for word in side[single].indices.tolist()] for side in (left, right))
        found[single] = list(map(abbreviation, *words))
        return found

    def compare(self, ours: Ids, theirs: Ids) -> tuple[dict[str, Floats], csr_array, csr_array]:
        """Facts about each pair, and ones for the words that only our name has, and that only theirs has."""
        is_equal = (self.keys[ours] == self.keys[theirs]).any(axis=1)
        (shared, total, left), (back, back_total, right) = self._found(ours, theirs), self._found(theirs, ours)
        words = np.where(is_equal, 1, (shared + back) / (total + back_total))
        letters = np.where(is_equal, 1, self._trigrams[ours].multiply(self._trigrams[theirs]).sum(axis=1))
        counts = left.sum(axis=1), right.sum(axis=1)
        markers = left @ self.is_marker, right @ self.is_marker
        is_opposed = (left @ self._negates > 0) != (right @ self._negates > 0)
        # "author of" is the reverse of "author", though "reviewed by" may well be "reviewer".
        is_reversed = (left @ self._reverses > 0) != (right @ self._reverses > 0)
        is_opposed |= (
            is_reversed
            & (counts[0] + counts[1] == 1)
            & np.isclose(np.maximum(shared / total, back / back_total), 1)
        )
        is_opposed |= (np.minimum(*markers) > 0) | ((left + right) @ self._is_sign > 0)
        is_opposed &= ~is_equal
        same_bag = np.flatnonzero(is_equal & (self.keys[ours, ::2] != self.keys[theirs, ::2]).all(axis=1))
        is_opposed[same_bag] = self._are_exchanged(ours[same_bag], theirs[same_bag])
        single = np.flatnonzero((counts[0] == 1) & (counts[1] == 1) & ~is_equal)
        is_extended = (np.minimum(*counts) == 0) & (np.maximum(*counts) > 0) & ~is_equal
        further, contrasted = np.maximum(counts[0] + counts[1], 1), np.zeros(len(ours))
        contrasted[single] = self._links.are_contrasted(left[single].indices, right[single].indices)
        return (
            {
                "equal": 1.0 * (is_equal & ~is_opposed),
                "words": words,
                "letters": letters,
                "opposed": 1.0 * is_opposed,
                "numbered": 1.0 * ((np.maximum(*markers) > 0) & ~is_equal),
                "other number": 1.0 * ((left @ self._is_number > 0) & (right @ self._is_number > 0) & ~is_equal),
                "replaced": 1.0 * ((np.minimum(*counts) > 0) & ~is_equal),
                "extended": 1.0 * is_extended,
                "optional": (left + right) @ self._links.optional / further * ~is_equal,
                "qualifying": (left + right) @ self._links.qualifying / further * is_extended,
                "contrasted": contrasted,
                "variant": (counts[0] + counts[1] == 0) * ~is_equal * words**4,
                "difference": ((left @ self._marks - right @ self._marks) * ~is_equal),
            },
            left,
            right,
        )

    def _found(self, ours: Ids, theirs: Ids) -> tuple[Floats, Floats, csr_array]:
        """The weight of our words that they have, that of all our words, and ones for those that they lack."""
        own = self._weighed[ours]
        rows = np.repeat(np.arange(len(ours)), np.diff(own.indptr))
        found = entries(self._reach, theirs[rows], own.indices)
        lacking = csr_array((np.ones((found == 0).sum()), (rows[found == 0], own.indices[found == 0])), own.shape)
        return sums(rows, found * own.data, len(ours)), own.sum(axis=1), lacking

    def _are_exchanged(self, ours: Ids, theirs: Ids) -> Bits:
        """Whether the same words have changed roles: "left to right" and "right to left", or two numbers."""

        def is_exchanged(first: Wording, second: Wording) -> bool:
            markers, frames = zip(*map(_markers_and_frame, (first, second)), strict=True)
            return markers[0] != markers[1] or (frames[0] == frames[1] and any(frames[0]))

        pairs = zip(ours.tolist(), theirs.tolist(), strict=True)
        return np.array([is_exchanged(self.names[first], self.names[second]) for first, second in pairs], np.bool_)

    @cached_property
    def _trigrams(self) -> csr_array:
        numbers: dict[str, int] = defaultdict(count().__next__)
        words = {word: None for each in self.names for word in each.content}
        grams = incidence([sorted({numbers[gram] for gram in _trigrams(word)}) for word in words], None)
        counts = ones(csr_array(self.words @ grams))
        return unit_rows(counts @ diags_array(np.log(1 + (len(self.names) + 10) / counts.sum(axis=0))))


def _trigrams(word: str) -> Iterable[str]:
    padded = f" {word} "
    return (padded[at : at + 3] for at in range(len(word)))


def _head(name: Wording) -> str:
    words = name.words
    if len(words) > len(name.content):
        for word, following in pairwise(words):
            if following in FUNCTION_WORDS and word not in FUNCTION_WORDS:
                return word
    return name.content[-1]


def _markers_and_frame(name: Wording) -> tuple[list[str], list[str]]:
    """Its numbers and signs in order, and its prepositions in their places."""
    frame = [word if word in FUNCTION_WORDS and word not in ("and", "or") else "" for word in name.words]
    return [word for word in name.content if not word[0].isalpha()], frame
