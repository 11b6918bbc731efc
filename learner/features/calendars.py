"""One order for dates of any precision. A year, a month or a day stands at its first instant."""

from collections.abc import Sequence
from decimal import Decimal

from ...ontologies.model.literals import CALENDAR, MOMENTS, Literal, time_literal, value_of, value_space
from ...ontologies.model.times import DAY, Position, date_of, day_number

YEAR, MONTH, DATE = CALENDAR[:3]


def instant(literal: Literal) -> Position:
    """In seconds, on the line of xsd:dateTime."""
    return _start(value_of(literal), value_space(literal.datatype))


def bounds_between(low: Position, high: Position, spaces: Sequence[str], rising: bool, zone: str) -> list[Literal]:
    """For each datatype, the bound that takes its values from a cut on or, if not `rising`, those before the cut.

    The cut lies after `low` and no later than `high`, as in `>= 1950-01-01` and `>= 1950`.
    """
    cut = _round_cut(low, high) if low < high else low + (not rising)
    last = max(cut - 1, low)

    def bound(space: str) -> Literal:
        if space in MOMENTS:
            return time_literal(cut if rising else last, space, zone)
        position = _containing(cut if rising else last, space)
        return time_literal(position + (rising and _start(position, space) < cut), space)

    return list(map(bound, spaces))


def _round_cut(low: Position, high: Position) -> Position:
    """The start of a year near the middle of the gap; failing that, of a month or a day."""
    middle = Decimal(low + high) / 2
    for space in (YEAR, MONTH, DATE):
        starts = (_start(_containing(middle, space) + step, space) for step in (0, 1))
        if inside := [start for start in starts if low < start <= high]:
            return min(inside, key=lambda start: abs(start - middle))
    return high


def _start(position: Position, space: str) -> Position:
    if space in MOMENTS:
        return position
    if space == DATE:
        return position * DAY
    year, month = (int(position), 0) if space == YEAR else divmod(int(position), 12)
    return day_number(year, month + 1, 1) * DAY


def _containing(seconds: Position, space: str) -> int:
    """The position of the year, month or day in which an instant falls."""
    days = int(Decimal(seconds).to_integral_value("ROUND_FLOOR")) // DAY
    year, month, _ = date_of(days)
    return {YEAR: year, MONTH: 12 * year + month - 1, DATE: days}[space]
