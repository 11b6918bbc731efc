"""Ordered data properties, and thresholds on them."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal, localcontext
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Column, Ids, Index
from ...ontologies.model.concepts import Concept, DataSome
from ...ontologies.model.literals import (
    DATE,
    DATE_TIME,
    DECIMAL,
    DOUBLE,
    FLOAT,
    INTEGER,
    INTEGER_BOUNDS,
    ORDERED_SPACES,
    YEAR,
    DataOr,
    Datatype,
    Facet,
    Literal,
    has_zone,
    value_of,
    value_space,
)

_NUMBERS = (DECIMAL, DOUBLE, FLOAT)


@dataclass(frozen=True, eq=False)
class Scale:
    """One property's comparable values, in the direction of `>=` (rising) or `<=` (falling).

    The values have levels from 1 up in that direction, and a threshold takes a level and all above it.
    """

    property: str
    datatypes: tuple[str, ...]
    """Several where numbers are mixed: OWL keeps decimals, doubles and floats apart, so each needs a range."""
    literals: Sequence[Literal]
    rising: bool
    subjects: Ids
    levels: Ids
    """The highest level of each of the sorted `subjects`."""
    facts: csr_array
    """A row for each individual, and a column for each of its levels on the rising scale."""

    def at(self, individuals: Ids) -> Ids:
        """Each individual's highest level, or 0 if it has no value."""
        places = np.minimum(np.searchsorted(self.subjects, individuals), len(self.subjects) - 1)
        return np.where(self.subjects[places] == individuals, self.levels[places], 0)

    def threshold(self, excluded: int, included: int) -> DataSome:
        """The restriction whose bound lies in the middle of the gap between two levels."""
        outer, inner = self._literal(max(excluded, 1)), self._literal(included)
        ranges = tuple(
            Datatype(datatype, (Facet(">=" if self.rising else "<=", _between(outer, inner, datatype)),))
            for datatype in self.datatypes
        )
        return some_value(self.property, ranges)

    def ceiling(self, included: int, excluded: int) -> DataSome:
        """The threshold that faces the other way: it takes a level and all below it."""
        top = len(self.literals) + 1
        return replace(self, rising=not self.rising).threshold(top - excluded, top - included)

    def level_of(self, concept: Concept) -> int | None:
        """The lowest level that the concept takes, if it is a threshold on this scale."""
        if not isinstance(concept, DataSome) or concept.property != self.property or concept.count != 1:
            return None
        match concept.range:
            case Datatype(iri, (Facet(operator, bound),)) | DataOr((Datatype(iri, (Facet(operator, bound),)), *_)):
                if operator != (">=" if self.rising else "<=") or iri not in self.datatypes:
                    return None
                if self.rising:
                    return bisect_left(self.literals, _magnitude(bound), key=_magnitude) + 1
                return len(self.literals) - bisect_right(self.literals, _magnitude(bound), key=_magnitude) + 1
            case _:
                return None

    def _literal(self, level: int) -> Literal:
        return self.literals[level - 1 if self.rising else -level]


def some_value(property_: str, ranges: Sequence[Datatype]) -> DataSome:
    """The restriction to a value in any of the ranges."""
    return DataSome(property_, ranges[0] if len(ranges) == 1 else DataOr(tuple(ranges)))


def scales_of(index: Index, property_: str) -> list[Scale]:
    columns = [column for column in index.columns[property_] if column.space in ORDERED_SPACES]
    groups = [[column for column in columns if column.space in _NUMBERS]]
    groups += [[column] for column in columns if column.space not in _NUMBERS]
    scales = []
    for group in filter(None, groups):
        literals, subjects, ranks = _merged(group)
        if len(literals) < 2:
            continue
        datatypes = tuple(map(_datatype, group))
        facts = csr_array((np.ones(len(ranks), np.bool_), (subjects, ranks + 1)), (index.size, len(literals) + 1))
        for rising, levels in ((True, ranks + 1), (False, len(literals) - ranks)):
            highest = np.zeros(index.size, np.int64)
            np.maximum.at(highest, subjects, levels)
            holders = np.flatnonzero(highest)
            scales.append(Scale(property_, datatypes, literals, rising, holders, highest[holders], facts))
    return scales


def _merged(columns: list[Column]) -> tuple[Sequence[Literal], Ids, Ids]:
    if len(columns) == 1:
        return columns[0].literals, columns[0].subjects, columns[0].ranks
    magnitudes = [[_magnitude(literal) for literal in column.literals] for column in columns]
    spelling = {
        m: x for c, own in zip(columns, magnitudes, strict=True) for m, x in zip(own, c.literals, strict=True)
    }
    rank = {magnitude: position for position, magnitude in enumerate(sorted(spelling))}
    ranks = [
        np.array([rank[m] for m in own], np.int64)[c.ranks] for c, own in zip(columns, magnitudes, strict=True)
    ]
    return [spelling[m] for m in rank], np.concatenate([c.subjects for c in columns]), np.concatenate(ranks)


def _datatype(column: Column) -> str:
    whole = column.space == DECIMAL and all(literal.datatype in INTEGER_BOUNDS for literal in column.literals)
    return INTEGER if whole else column.space


def _magnitude(literal: Literal) -> Any:
    """A value that compares across the kinds of number."""
    value = value_of(literal)
    if isinstance(value, float):
        # As written, so that the float 0.1 and the decimal 0.1 are one level.
        return Decimal(literal.lexical.strip()) if 0 < abs(value) < float("inf") else Decimal(value)
    return value


def _between(outer: Literal, inner: Literal, datatype: str) -> Literal:
    """A round value near the middle of the gap, that may equal `inner` but never `outer`."""
    far, near = _magnitude(outer), _magnitude(inner)
    if datatype == DATE:
        return Literal((near + timedelta(days=int((far - near).days / 2))).isoformat(), DATE)
    if datatype == YEAR:
        year = near + int((far - near) / 2)
        return Literal(f"{year:0{4 + (year < 0)}d}", YEAR)
    if datatype == DATE_TIME:
        return _moment_between(far, near, zoned=has_zone(inner))
    number = _number_between(far, near)
    if datatype == INTEGER:
        number = number.to_integral_value("ROUND_CEILING" if near >= far else "ROUND_FLOOR")
    if number.is_infinite():
        if datatype in (DOUBLE, FLOAT):
            return Literal("INF" if number > 0 else "-INF", datatype)
        number = Decimal("1e309").copy_sign(number)
    plain = datatype not in (DOUBLE, FLOAT) or abs(number.adjusted()) < 16
    bound = Literal(format(number or Decimal(0), "f" if plain else "E"), datatype)
    rounded_away = value_space(outer.datatype) == datatype == inner.datatype and value_of(bound) == value_of(outer)
    return inner if rounded_away else bound


def _number_between(far: Decimal, near: Decimal) -> Decimal:
    if far == near or far.is_infinite() or near.is_infinite():
        return near
    with localcontext(prec=1000):
        middle, slack = (far + near) / 2, abs(far - near) / 10
        for digits in range(-slack.adjusted() - 2, -slack.adjusted() + 1):
            if abs(round(middle, digits) - middle) <= slack:
                return round(middle, digits).normalize()
        return middle


def _moment_between(far: datetime, near: datetime, *, zoned: bool) -> Literal:
    middle = near + (far - near) / 2
    second = middle.replace(microsecond=0)
    choices = (second.replace(hour=0, minute=0, second=0), second, middle)
    moment = next((m for m in choices if m != far and abs(m - middle) <= abs(far - near) / 4), near)
    return Literal((moment if zoned else moment.astimezone(UTC).replace(tzinfo=None)).isoformat(), DATE_TIME)
