"""Formulas from a number to a number: rounding, and a unit's factor and offset."""

import math
from collections.abc import Iterator

import numpy as np

from ...ontologies.index import Floats
from ...ontologies.index.formulas import rounded
from ...ontologies.model.formulas import call
from ...ontologies.model.relations import Relation
from .cases import Cases, precision_of

_UNITS = (
    1, 60, 3600, 24, 12, 7, 1.8, 1024, 1024**2, 1024**3, math.pi / 180,
    0.45359237, 28.349523125, 2.54, 0.3048, 0.9144, 1.609344, 1.852, 0.44704,
    0.09290304, 4046.8564224, 2.589988110336, 3.785411784, 4.54609, 4.184, 6.894757293168, 745.69987158,
)  # fmt: skip
"""Exact factors, up to a power of ten. Rounded data alone would leave their last digits open."""
_OFFSETS = (0, 32, -160 / 9, 273.15, -273.15, -459.67, 459.67 / 1.8)
_MOST_CASES = 2000
_MOST_DECIMALS = 10
"""A column with more was not rounded at all."""


def number_formulas(cases: Cases, source: Relation, numbers: Floats) -> Iterator[Relation]:
    known = np.flatnonzero(~np.isnan(numbers + cases.numbers))
    known = known[:: 1 + len(known) // _MOST_CASES]
    x, y = numbers[known], cases.numbers[known]
    if len(np.unique(x)) < 3 or len(np.unique(y)) < 3 or abs(np.corrcoef(_ranks(x), _ranks(y))[0, 1]) < 0.5:
        return
    own = precision_of(cases.evaluator.values(source))
    if cases.digits < min(own, _MOST_DECIMALS):
        yield from (call(function, source, cases.digits) for function in ("round", "truncate"))
    if (line := _line(x, y, cases.digits, own)) and line != (1, 0):
        written = [np.format_float_positional(each, 12, fractional=False, trim="-") for each in line]
        scaled = call("scale", source, *written[: 1 + bool(line[1])])
        yield scaled
        if cases.digits <= _MOST_DECIMALS:
            yield from (call(function, scaled, cases.digits) for function in ("round", "truncate"))


def _ranks(numbers: Floats) -> np.ndarray:
    return np.unique(numbers, return_inverse=True)[1]


def _line(x: Floats, y: Floats, digits: int, own_digits: int) -> tuple[float, float] | None:
    """The simplest factor and offset that fit as well as any."""
    order = np.argsort(x, kind="stable")
    low, high = order[: len(x) // 2], order[-(len(x) // 2) :]
    if not (apart := x[high] > x[low]).any():
        return None
    factor = float(np.median((y[high] - y[low])[apart] / (x[high] - x[low])[apart]))
    offset = float(np.median(y - factor * x))
    near = np.ones(len(x), np.bool_)
    for _ in range(3):  # Least squares on the cases near the line, which leaves out wrong cells.
        residuals = np.abs(y - factor * x - offset)
        near = residuals <= 4 * np.median(residuals) + 10.0**-digits
        if len(np.unique(x[near])) < 2:
            return None
        centre = x[near].mean()
        factor = float(np.dot(x[near] - centre, y[near] - y[near].mean()) / np.sum((x[near] - centre) ** 2))
        offset = float(y[near].mean() - factor * centre)
    if not 1e-12 < abs(factor) < 1e12:
        return None
    tolerance = 0.5 * (10.0**-digits + abs(factor) * 10.0 ** -max(own_digits, 0)) * (1 + 1e-6)

    def hits(line: tuple[float, float]) -> float:
        found = line[0] * x + line[1]
        exact = np.abs(rounded(found, digits) - y) < 10.0**-digits / 4
        return float(np.sum(np.abs(found - y) <= tolerance) + (exact.sum() if exact.mean() > 0.5 else 0))

    lines = [
        (each, shift)
        for each in _factors(factor)
        for shift in _offsets(float(np.median((y - each * x)[near])), tolerance)
    ]
    scores = np.array([hits(line) for line in lines])
    return lines[int(np.argmax(scores >= scores.max() - len(x) // 500))]


def _factors(fitted: float) -> Iterator[float]:
    """Simplest first."""
    for unit in (each for exact in _UNITS for each in (exact, 1 / exact)):
        known = math.copysign(unit * 10 ** round(math.log10(abs(fitted) / unit)), fitted)
        if abs(known / fitted - 1) < 0.002:
            yield known
    for digits in range(9):
        yield from (float(f"{fitted:.{digits}e}"), 1 / float(f"{1 / fitted:.{digits}e}"))


def _offsets(fitted: float, tolerance: float) -> Iterator[float]:
    yield from (each for each in _OFFSETS if abs(each - fitted) <= 2 * tolerance)
    yield from dict.fromkeys(round(fitted, digits) for digits in range(7))
