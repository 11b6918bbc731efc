"""The distinct values of both sides, each read once as a place, a date, a number or words."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property, lru_cache
from itertools import chain, count, pairwise

import numpy as np
from scipy.sparse import csr_array, hstack

from ..base import names
from ..base.dates import read_dates
from ..base.values import Number, codes, folded, placeholders, read_numbers, read_point
from ..ontologies.index import Floats, Ids

MAX_CHARACTERS = 600
"""Of one value. The start of a long text identifies it well enough."""

Point = tuple[float, float]
_GRAM = 3
_CELL_DEGREES = (0.004, 0.016, 0.064, 0.256)
_LEAST_CODE = 10_000
"""A whole number this large may be an identifier, with a slip in its digits."""
_PROBES = 80
_DIGIT = re.compile(r"\d")
_OTHER_SCRIPT = re.compile(r"[^\W\x00-\u036f\u1e00-\u1eff]")
_words = lru_cache(2**17)(names.terms)


class Texts:
    """A value is known by its position here. Equal values have the same one, however they were spelt."""

    def __init__(self) -> None:
        self.spellings: list[str] = []
        """As each was first written."""
        self.meanings: list[str | Number | date | Point] = []
        self._positions: dict[str, int] = {}

    def __len__(self) -> int:
        return len(self.spellings)

    def read(self, column: Sequence[str]) -> Ids:
        """The position of each of a column's values, or -1 for a placeholder."""
        column = [text[:MAX_CHARACTERS] for text in column]
        missing = placeholders(column)
        present = [text for text in column if text not in missing]
        probes = present[:: len(present) // _PROBES + 1]
        meanings: Sequence[object] = [None] * len(present)
        for reader in (_points, _dates, read_numbers):
            # An identifier of eight digits is now and then a valid date, so most of a column must read alike.
            if 2 * sum(each is not None for each in reader(probes)) > len(probes):
                meanings = reader(present)
                break
        found = {text: self._position(text, meaning) for text, meaning in zip(present, meanings, strict=True)}
        return np.array([found.get(text, -1) for text in column], np.int64)

    def _position(self, text: str, meaning: object) -> int:
        if not isinstance(meaning, Number | date | tuple):
            meaning = " ".join(chain.from_iterable(map(_words, folded(text).split())))
        if not (key := str(meaning)):
            return -1
        if (position := self._positions.setdefault(key, len(self))) == len(self):
            self.spellings.append(text)
            self.meanings.append(meaning)
        elif isinstance(self.meanings[position], str):
            self.meanings[position] = meaning
        return position

    @cached_property
    def letters(self) -> np.ndarray:
        """Each value as one string with no spaces, for comparing spellings."""
        keys = (key.replace(" ", "") for key in self._positions)
        found = (
            key.replace("-", "") if isinstance(m, date) else key for key, m in zip(keys, self.meanings, strict=True)
        )
        return np.array(list(found), object)

    @cached_property
    def scripts(self) -> Floats:
        """For each value: 0 if it has no letters, 1 if they are Latin, and 2 if any is not."""
        found = (
            (2 if _OTHER_SCRIPT.search(m) else any(map(str.isalpha, m))) if isinstance(m, str) else 0
            for m in self.meanings
        )
        return np.fromiter(found, float)

    @cached_property
    def sizes(self) -> Ids:
        return np.fromiter(map(len, self.letters), np.int64)

    @cached_property
    def numbers(self) -> Floats:
        """Each value's number and the unit of its last digit, or NaN."""
        found = ((float(m.value), m.step) if isinstance(m, Number) else (np.nan, np.nan) for m in self.meanings)
        return np.fromiter(chain.from_iterable(found), float).reshape(-1, 2)

    @cached_property
    def days(self) -> Floats:
        """Each value's year, month and day, or NaN. A number that could be a year has that alone."""
        found = np.full((len(self), 3), np.nan)
        value, step = self.numbers.T
        found[:, 0] = np.where((step == 1) & (value >= 1000) & (value < 2200), value, np.nan)
        for position, meaning in enumerate(self.meanings):
            if isinstance(meaning, date):
                found[position] = meaning.year, meaning.month, meaning.day
        return found

    @cached_property
    def points(self) -> Floats:
        """Each value's latitude and longitude, or NaN."""
        found = (meaning if isinstance(meaning, tuple) else (np.nan, np.nan) for meaning in self.meanings)
        return np.fromiter(chain.from_iterable(found), float).reshape(-1, 2)

    @cached_property
    def codes(self) -> list[list[str]]:
        """The model numbers and the like in each text."""
        return [
            codes(text) if isinstance(meaning, str) and _DIGIT.search(text) else []
            for text, meaning in zip(self.spellings, self.meanings, strict=True)
        ]

    @cached_property
    def words(self) -> tuple[csr_array, list[str]]:
        """A row for each value and a column for each word, and those words."""
        return _counts(map(_terms, self.meanings, self.codes))

    @cached_property
    def terms(self) -> csr_array:
        """The columns of `words`, and then one for each run of three letters."""
        words, vocabulary = self.words
        return csr_array(hstack([words, words @ _counts(map(_grams, vocabulary))[0]], "csr"))

    @cached_property
    def phrases(self) -> csr_array:
        """Whole values and pairs of words. Among many individuals they stay rare, when every word is common."""
        split = (meaning.split() if isinstance(meaning, str) else [] for meaning in self.meanings)
        return _counts(["".join(each), *map(" ".join, pairwise(each))] if each[1:] else [] for each in split)[0]


def _points(column: Sequence[str]) -> list[Point | None]:
    return list(map(read_point, column))


def _dates(column: Sequence[str]) -> list[date | None]:
    return read_dates(column, day_first=True)


def _terms(meaning: str | Number | date | Point, own_codes: list[str]) -> Iterable[str]:
    """A term that starts with a space is matched only as a whole."""
    match meaning:
        case str():
            return meaning.split() + own_codes
        case date():
            return f" {meaning}", f" {meaning.year}", f" {meaning.year}-{meaning.month}", f" {meaning:%m-%d}"
        case Number() if meaning.step == 1 and meaning.value >= _LEAST_CODE:
            return (str(meaning),)
        case Number():
            value = float(meaning.value)
            return f" {meaning}", *(f" {value:.{digits}g}" for digits in (2, 3, 4) if value % 1)
        case _:
            return _cells(*meaning)


def _cells(latitude: float, longitude: float) -> Iterator[str]:
    """Its cell in grids of several sizes. Each has a shifted twin, for neighbours on two sides of an edge."""
    for size in _CELL_DEGREES:
        for shift in (0.17, 0.5, 0.83):
            yield f" {size} {shift} {math.floor(latitude / size + shift)} {math.floor(longitude / size + shift)}"


def _grams(word: str) -> Iterable[str]:
    if word[0] == " ":
        return ()
    padded = f" {word} "
    return [padded[start : start + _GRAM] for start in range(len(word))] if len(word) >= _GRAM else ()


def _counts(rows: Iterable[Iterable[str]]) -> tuple[csr_array, list[str]]:
    """A column for each distinct term, and those terms. A term counts once in its row."""
    numbers: dict[str, int] = defaultdict(count().__next__)
    columns: list[int] = []
    ends = [0]
    for row in rows:
        columns += map(numbers.__getitem__, row)
        ends.append(len(columns))
    parts = np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(ends, np.int32)
    found = csr_array(parts, shape=(len(ends) - 1, len(numbers)))
    found.sum_duplicates()
    found.data[:] = 1
    return found, list(numbers)
