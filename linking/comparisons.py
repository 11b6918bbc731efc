"""The ways to compare two values. Each gives 1 for the same, 0 for nothing alike, and NaN where it does not apply.

None is tied to a field. For each pair of fields, the model takes the one that best tells links from chance.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any

import numpy as np
from rapidfuzz.distance import OSA
from rapidfuzz.process import cpdist

from ..base import plugins
from ..base.errors import InputError
from ..base.wording import excerpt
from ..ontologies.index import Floats, Ids, pack, unpack
from .arrays import lengths, maxima, row_products, scaled, spans
from .profiles import Sides
from .texts import Texts

_LONGEST_SPELLING = 40
_EARTH_KM = 6371.0
_NEAR_KM, _FAR_KM = 0.1, 300.0


@dataclass(frozen=True, slots=True)
class Comparison:
    name: str
    compare: Callable[[Sides, Ids, Ids], Floats]
    """It takes entries of the two sides or, if it compares whole records, individuals."""
    is_own: bool = False
    """A user's own comparison is used beside the best built-in one, and need not beat it."""
    slip: float = 0.002
    """The least share of true links at each level of likeness. The first links are easy, and hide the rest."""
    least_worth: float = 0.1
    """A comparison of whole records is used only if it adds this much to the log odds of an average first link."""


def of_values(name: str, compare: Callable[[Texts, Ids, Ids], Floats], *, is_own: bool = False) -> Comparison:
    """Two entries are as alike as their most alike values."""

    def best(sides: Sides, left: Ids, right: Ids) -> Floats:
        rows, ours = sides.profiles[0].values_of(left)
        places, theirs = sides.profiles[1].values_of(right[rows])
        pairs, same = np.unique(pack(ours[places], theirs), return_inverse=True)
        return maxima(rows[places], compare(sides.texts, *unpack(pairs))[same], len(left), np.nan)

    return Comparison(name, best, is_own)


def words(sides: Sides, left: Ids, right: Ids) -> Floats:
    """The cosine of all the words of each entry, so that three authors can match one line that lists them."""
    vectors = []
    for side, entries in zip(sides.profiles, (left, right), strict=True):
        wanted, places = np.unique(entries, return_inverse=True)
        found = side.values[wanted] @ sides.vectors
        vectors += [scaled(found, 1 / lengths(found)), places]
    return _readable(row_products(*vectors), sides.scripts[0][0][left], sides.scripts[1][0][right])


def _readable(likeness: Floats, our_scripts: Floats, their_scripts: Floats) -> Floats:
    """That two names in different scripts have no letters in common says nothing against them."""
    return np.where((our_scripts * their_scripts == 2) & (likeness < 0.3), np.nan, likeness)


def spelling(texts: Texts, ours: Ids, theirs: Ids) -> Floats:
    """For short values, such as a surname or a phone number with a slip in it."""
    short = np.flatnonzero(np.minimum(texts.sizes[ours], texts.sizes[theirs]) <= _LONGEST_SPELLING)
    found = np.full(len(ours), np.nan)
    found[short] = cpdist(
        texts.letters[ours[short]], texts.letters[theirs[short]], scorer=OSA.normalized_similarity
    )
    found = np.clip((found - 0.3) / 0.7, 0, 1)  # Unrelated words have about this much in common.
    return _readable(found, texts.scripts[ours], texts.scripts[theirs])


def number(texts: Texts, ours: Ids, theirs: Ids) -> Floats:
    """The same within the rounding of the coarser, or else by how many leading digits agree."""
    (first, first_step), (second, second_step) = texts.numbers[ours].T, texts.numbers[theirs].T
    with np.errstate(all="ignore"):
        gap = np.abs(first - second)
        digits = -np.log10(gap / np.maximum(np.abs(first), np.abs(second)))
        # Two whole numbers are never roundings of each other, and 0 is the rounding of too much.
        rounded = (gap <= np.maximum(first_step, second_step) / 2 * (1 + 1e-9)) & (first * second > 0)
    return np.where(
        gap == 0, 1, np.where(rounded, np.clip(digits, 0.5, 1), 0.95 * np.clip(digits / 3, 0, 1) ** 0.7)
    )


def day(texts: Texts, ours: Ids, theirs: Ids) -> Floats:
    """A year alone fits any day in it, and a day and month may have changed places."""
    first, second = texts.days[ours], texts.days[theirs]
    same, years = first == second, np.abs(first[:, 0] - second[:, 0])
    vague = np.isnan(first[:, 1]) | np.isnan(second[:, 1])
    swapped = same[:, 0] & (first[:, 1:] == second[:, :0:-1]).all(axis=1)
    cases = np.isnan(years), ours == theirs, swapped | (vague & same[:, 0]), same.sum(axis=1) == 2, vague
    return np.select(cases, [np.nan, 1, 0.85, 0.6, 0.8 / (1 + years)], 0.15 * same[:, 0])


def distance(texts: Texts, ours: Ids, theirs: Ids) -> Floats:
    """Along the Earth's surface, on a scale of logarithms."""
    (north, east), (other_north, other_east) = np.radians(texts.points[ours].T), np.radians(texts.points[theirs].T)
    across = np.cos(north) * np.cos(other_north) * np.sin((east - other_east) / 2) ** 2
    km = 2 * _EARTH_KM * np.arcsin(np.sqrt(np.minimum(np.sin((north - other_north) / 2) ** 2 + across, 1)))
    return np.clip(1 - np.log1p(km / _NEAR_KM) / np.log1p(_FAR_KM / _NEAR_KM), 0, 1)


def record(sides: Sides, ours: Ids, theirs: Ids) -> Floats:
    """All the values together, which finds those that stand in the wrong field."""
    filled = [np.diff(each.indptr) > 0 for each in sides.records]
    cosines = row_products(sides.records[0], ours, sides.records[1], theirs)
    cosines = _readable(cosines, sides.scripts[0][1][ours], sides.scripts[1][1][theirs])
    return np.where(filled[0][ours] & filled[1][theirs], cosines, np.nan)


def code(sides: Sides, ours: Ids, theirs: Ids) -> Floats:
    """The most alike of the two records' codes, wherever they stand. One may be the other with more added."""
    starts = [np.cumsum([0, *map(len, each)]) for each in sides.codes]
    rows, left = spans(starts[0][ours], starts[0][ours + 1])
    places, right = spans(starts[1][theirs[rows]], starts[1][theirs[rows] + 1])
    first, second = (
        np.array([code for each in side for code in each], np.dtypes.StringDType())[chosen]
        for side, chosen in zip(sides.codes, (left[places], right), strict=True)
    )
    alike = cpdist(first.tolist(), second.tolist(), scorer=OSA.normalized_similarity)
    within = (np.strings.find(first, second) >= 0) | (np.strings.find(second, first) >= 0)
    return maxima(rows[places], np.where(within, 0.6 + 0.4 * alike, 0.6 * alike), len(ours), np.nan)


def numbers(sides: Sides, ours: Ids, theirs: Ids) -> Floats:
    """Of the numbers inside the texts of the record that has fewer, the share that the other has too.

    A house number or a size is a common word, and so counts for little as one. Yet it tells neighbours apart.
    """
    first, second = sides.numbers
    fewer = np.minimum(np.diff(first.indptr)[ours], np.diff(second.indptr)[theirs])
    found, both = np.full(len(ours), np.nan), np.flatnonzero(fewer)
    found[both] = row_products(first, ours[both], second, theirs[both]) / fewer[both]
    return found


def meaning(sides: Sides, ours: Ids, theirs: Ids) -> Floats:
    cosines = row_products(sides.meanings[0], ours, sides.meanings[1], theirs)
    named = [np.count_nonzero(each, axis=1) > 0 for each in sides.meanings]
    return np.where(named[0][ours] & named[1][theirs], np.clip(cosines, 0, 1) ** 2, np.nan)


DISTANCE = of_values("distance", distance)
OF_FIELDS = (
    DISTANCE,
    of_values("date", day),
    of_values("number", number),
    Comparison("words", words),
    of_values("spelling", spelling),
)
RECORD, CODE, NUMBERS, MEANING = (
    Comparison("all values", record),
    Comparison("code", code),
    Comparison("numbers in texts", numbers, slip=0.1, least_worth=1),
    Comparison("meaning", meaning, slip=0.1),
)


def own_comparisons(parts: Sequence[Any]) -> list[Comparison]:
    """Each is a function from two texts to how alike they are, from 0 to 1, or to None if it does not apply."""
    return [_own(plugins.short_name(part), plugins.load("comparisons", part, {})) for part in parts]


def _own(name: str, function: Callable[[str, str], object]) -> Comparison:
    @cache
    def checked(first: str, second: str) -> float:
        given = f"given {excerpt(first)} and {excerpt(second)}, the comparison {name}"
        try:
            found = function(first, second)
        except ValueError:  # It meets the values of every field, and most are not its kind.
            return np.nan
        except Exception as error:
            raise InputError(f"{given} failed with {type(error).__name__}: {error}") from error
        if found is not None and not (isinstance(found, Real | np.bool_) and 0 <= float(found) <= 1):
            raise InputError(f"{given} gave {excerpt(repr(found))}, and not a number from 0 to 1 or None")
        return np.nan if found is None else float(found)

    def compare(texts: Texts, ours: Ids, theirs: Ids) -> Floats:
        return np.array(
            [checked(texts.spellings[a], texts.spellings[b]) for a, b in zip(ours, theirs, strict=True)]
        )

    return of_values(name, compare, is_own=True)
