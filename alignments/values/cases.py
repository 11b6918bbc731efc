"""One of the teacher's columns on the shared individuals, and how far a formula agrees with it."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ...base.values import folded
from ...ontologies.index import Bits, Floats, Index
from ...ontologies.index.formulas import Evaluator
from ...ontologies.model.formulas import constants
from ...ontologies.model.literals import DECIMAL, DOUBLE, FLOAT, value_space
from ...ontologies.model.relations import Computed, Relation
from ...ontologies.model.values import loosened
from ...tables.arrays import bits, decimals, encoded, floats, pc, texts
from .told import Told

_ROUGH = 0.1
"""Two numbers are roughly equal within this share both of their size and of their column's spread."""
_COARSEST = 0.05
"""Of a column's spread. A learner's number that is rounded more coarsely does not give the teacher's."""


@dataclass(frozen=True, eq=False)
class Agreement:
    compared: Bits
    """The cases for which the formula gives a value."""
    agreeing: Bits
    """Within rounding, letter case and punctuation."""
    exact: Bits
    chance: float
    """The share that agrees once the cases are shuffled."""

    @property
    def share(self) -> float:
        return float(self.agreeing.sum() / max(self.compared.sum(), 1))

    @property
    def beyond_chance(self) -> float:
        """Cohen's kappa."""
        return (self.share - self.chance) / max(1 - self.chance, 1e-9)

    @property
    def evidence(self) -> float:
        """In bits: how much likelier the agreement is under the formula than by chance."""
        count = int(self.compared.sum())
        return surprise(int(self.agreeing.sum()), count, max(self.chance, 1 / max(count, 2) ** 2))


def surprise(hits: int, count: int, rate: float) -> float:
    """The bits that so many hits save over a coin with this rate. It is 0 if they are no more than that gives."""
    if hits <= rate * count:
        return 0.0
    misses = count - hits
    return float(hits * np.log2(hits / count / rate) + (misses and misses * np.log2(misses / count / (1 - rate))))


def precision_of(values: pa.Array) -> int:
    """The decimals that a column of numbers is rounded to: -2 if all are hundreds."""
    numbers = floats(values)
    if not (known := ~np.isnan(numbers)).any():
        return 0
    digits = int(np.quantile(decimals(values)[known], 0.9, method="higher"))
    distinct = np.unique(numbers[known])
    while -9 < digits <= 0 and len(distinct) > 5 and np.mean(distinct % 10 ** (1 - digits) == 0) > 0.8:
        digits -= 1
    return digits


class Cases:
    def __init__(self, told: Told, index: Index) -> None:
        self.told, self.size = told, len(told.subjects)
        self.evaluator = Evaluator(index, told.subjects)
        self.texts = texts(told.texts)
        self.distinct, self.codes = encoded(self.texts)
        self.is_numeric = value_space(told.datatype) in (DECIMAL, DOUBLE, FLOAT)

    @cached_property
    def numbers(self) -> Floats:
        return floats(self.texts)

    @cached_property
    def digits(self) -> int:
        return precision_of(self.texts)

    @cached_property
    def spread(self) -> float:
        """The width of the middle four fifths of its distinct numbers, which outliers do not move."""
        low, high = np.nanquantile(np.unique(self.numbers), [0.1, 0.9])
        return float(high - low)

    def agreement(self, formula: Relation) -> Agreement:
        found = self.evaluator.values(formula)
        if self.is_numeric:
            numbers, own = floats(found), 0.5 * 10.0**-self.digits
            slack = self._slack(formula)
            slack = slack if slack <= _COARSEST * self.spread else 0
            tolerance = own + slack * (1 + (slack > own)) if isinstance(formula, Computed) else max(own, slack)
            is_long = np.abs(numbers) > 1e14  # As doubles, two long identifiers could be equal.
            exact = np.where(is_long, bits(pc.equal(found, self.texts)), numbers == self.numbers)
            # Two numbers of one precision that differ in their last digit are not the same.
            return self._near(numbers, min(tolerance, 1.99 * own) if slack <= own else tolerance, exact)
        ours, theirs = self._keys, _keys(found)
        compared = bits(found.is_valid())
        chance = self._chance(compared, lambda first, second: ours[first] == theirs[second])
        return Agreement(compared, compared & (ours == theirs), bits(pc.equal(found, self.texts)), chance)

    def rough_agreement(self, formula: Relation, share: float = _ROUGH) -> Agreement:
        """Numbers that lie close together, or texts with a rare word in common."""
        found, exact = self.evaluator.values(formula), self.agreement(formula)
        if self.is_numeric:
            tolerance = share * np.minimum(np.abs(self.numbers), self.spread / 2)
            return self._near(floats(found), tolerance, exact.exact)
        ours, theirs = self._rare_words, [_stems(text or "") for text in found.to_pylist()]

        def overlapping(first: np.ndarray, second: np.ndarray) -> Bits:
            return np.array([not ours[a].isdisjoint(theirs[b]) for a, b in zip(first, second, strict=True)], bool)

        agreeing = overlapping(np.arange(self.size), np.arange(self.size)) | exact.agreeing
        return Agreement(
            exact.compared, agreeing, exact.exact, max(exact.chance, self._chance(exact.compared, overlapping))
        )

    def _near(self, numbers: Floats, tolerance: float | Floats, exact: Bits) -> Agreement:
        limit, compared = tolerance * (1 + 1e-6) + 1e-13 * np.abs(self.numbers), ~np.isnan(numbers)

        def near(first: np.ndarray, second: np.ndarray) -> Bits:
            return np.abs(self.numbers[first] - numbers[second]) <= limit[first]

        everyone = np.arange(self.size)
        return Agreement(compared, near(everyone, everyone), exact, self._chance(compared, near))

    @staticmethod
    def _chance(compared: Bits, agree: Callable[[np.ndarray, np.ndarray], Bits]) -> float:
        cases = np.flatnonzero(compared)
        if len(cases) < 2:
            return 1.0
        first, step = np.random.default_rng(0).integers([[0], [1]], len(cases), (2, 2000))
        return float(agree(cases[first], cases[(first + step) % len(cases)]).mean())

    def _slack(self, formula: Relation) -> float:
        """How far the formula's result may be off because the learner's own numbers are rounded."""
        if not isinstance(formula, Computed):
            return 0.5 * 10.0 ** -max(precision_of(self.evaluator.values(formula)), 0)
        if formula.function not in ("scale", "round", "truncate"):
            return 0
        factor = abs(float(constants(formula)[0])) if formula.function == "scale" else 1
        return factor * self._slack(formula.operands[0])

    @cached_property
    def _keys(self) -> np.ndarray:
        return _keys(self.texts)

    @cached_property
    def _rare_words(self) -> list[set[str]]:
        stems = [_stems(text) for text in self.told.texts]
        counts = Counter(stem for each in stems for stem in each)
        return [{stem for stem in each if counts[stem] <= max(2, 0.02 * self.size)} for each in stems]


def text_key(text: str) -> str:
    """Without case, accents, or the punctuation between its words. A sign at either end stays, as in `A+`."""
    text = folded(text)
    return text[:1] + loosened(text[1:-1]) + text[1:][-1:] if len(text) <= 4 else loosened(text) or text


def _keys(values: pa.Array) -> np.ndarray:
    distinct, codes = encoded(values)
    return np.array([*map(text_key, distinct.to_pylist()), None], object)[codes]


def _stems(text: str) -> set[str]:
    return {loosened(word)[:5] for word in re.findall(r"[^\W\d_]{3,}", folded(text))}
