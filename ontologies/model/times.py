"""XSD's dates, times and durations as numbers that sort in the same order, and back.

Python's own types have no year before 1 or after 9999, no 24:00:00, and no months in a duration.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

Position = int | Decimal

DAY = 86_400
MONTH = 2_629_746
"""The mean month, in seconds. Wherever XSD orders two durations, this gives the same order."""
_CYCLE_YEARS, _CYCLE_DAYS = 400, 146_097
"""The Gregorian calendar repeats after this long."""
_LEAP_YEAR = 2000
_ZONED_START = datetime.min.replace(tzinfo=UTC)

_YEAR, _MONTH, _DAY = r"(-?\d{4,})", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_ZONE = r"(Z|[+-]\d\d:\d\d)?"
_CLOCK = r"([01]\d|2[0-4]):([0-5]\d):([0-5]\d(\.\d+)?)"
_MOMENT = re.compile(r"(-?\d{4,})(-\d\d-\d\d)(?:[T ](24(?=:00:00))?(.*?)(\.\d+)?(Z|[+-][\d:]+)?)?", re.ASCII)


@dataclass(frozen=True)
class TimeLine:
    form: str
    """The lexical space, as a pattern that SPARQL can use too."""
    position: Callable[..., Position]
    """From the pattern's groups."""
    text: Callable[[Any], str]
    """From a position, with no zone."""
    round_steps: tuple[Position, ...] = ()
    """What a threshold is rounded to, coarsest first. Empty where positions are whole numbers."""


def day_number(year: int, month: int, day: int) -> int:
    cycles, within = divmod(year - 1, _CYCLE_YEARS)
    return cycles * _CYCLE_DAYS + date(within + 1, month, day).toordinal()


def date_of(days: int) -> tuple[int, int, int]:
    """The year, month and day that have this `day_number`."""
    cycles, within = divmod(days - 1, _CYCLE_DAYS)
    day = date.fromordinal(within + 1)
    return day.year + cycles * _CYCLE_YEARS, day.month, day.day


def _year_text(year: int) -> str:
    return f"{year:0{4 + (year < 0)}d}"


def _date_text(days: int) -> str:
    year, month, day = date_of(days)
    return f"{_year_text(year)}-{month:02}-{day:02}"


def _moment(text: str) -> Position:
    """In seconds, with no zone taken as UTC. Like Python, it accepts a space for the T, and a time cut short."""
    try:
        if "." not in text:  # Python would cut a fraction at microseconds.
            return _seconds(datetime.fromisoformat(text))
    except ValueError:
        pass
    if not (found := _MOMENT.fullmatch(text)):
        raise ValueError(f"{text!r} is ill-typed")
    year, month_and_day, end_of_day, clock, fraction, zone = found.groups("")
    cycles, within = divmod(int(year) - 1, _CYCLE_YEARS)
    clock = "00" + clock if end_of_day else clock or "00"
    seconds = _seconds(datetime.fromisoformat(f"{within + 1:04}{month_and_day}T{clock}{zone}"))
    seconds += (cycles * _CYCLE_DAYS + bool(end_of_day)) * DAY
    return seconds + Decimal(fraction) if fraction else seconds


def _seconds(moment: datetime) -> int:
    elapsed = moment - (_ZONED_START if moment.tzinfo else datetime.min)
    return (elapsed.days + 1) * DAY + elapsed.seconds


def _time(text: str, *_: str) -> Position:
    return _moment("0001-01-01T" + re.sub("^24(?=:00:00)", "00", text)) - DAY


def _moment_text(seconds: Decimal) -> str:
    days = int(seconds.to_integral_value("ROUND_FLOOR")) // DAY
    return f"{_date_text(days)}T{_clock_text(seconds - days * DAY)}"


def _clock_text(seconds: Decimal) -> str:
    minutes, rest = divmod(seconds, 60)
    return f"{int(minutes) // 60:02}:{int(minutes) % 60:02}:{'0' * (rest < 10)}{rest.normalize():f}"


def _duration(sign: str, *groups: str) -> Position:
    years, months, days, clock, hours, minutes, seconds = groups[:7]
    if clock == "T" or not any(groups):
        raise ValueError("a duration needs a number")
    parts = zip((years, months, days, hours, minutes, seconds), (12 * MONTH, MONTH, DAY, 3600, 60, 1), strict=True)
    return sum(Decimal(part[:-1]) * unit for part, unit in parts if part) * (-1 if sign else 1)


def _duration_text(seconds: Decimal) -> str:
    def parts(rest: Decimal, **units: int) -> str:
        text = ""
        for letter, unit in units.items():
            amount, rest = (rest, rest) if unit == 1 else divmod(rest, unit)
            text += f"{amount.normalize():f}{letter}" if amount else ""
        return text

    if not seconds:
        return "PT0S"
    sign, size = "-" * (seconds < 0), abs(seconds)
    if not size % MONTH:
        return f"{sign}P{parts(size, Y=12 * MONTH, M=MONTH)}"
    return f"{sign}P{parts(size, D=DAY)}T{parts(size % DAY, H=3600, M=60, S=1)}".removesuffix("T")


_CLOCK_STEPS = (3600, 900, 300, 60, 10, 1, Decimal("0.001"))
TIME_LINES = {
    "dateTime": TimeLine("(.*)", _moment, _moment_text, (DAY, *_CLOCK_STEPS)),
    "time": TimeLine(f"({_CLOCK}{_ZONE})", _time, _clock_text, _CLOCK_STEPS),
    "duration": TimeLine(
        r"(-?)P(\d+Y)?(\d+M)?(\d+D)?(T(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?",
        _duration,
        _duration_text,
        (12 * MONTH, MONTH, DAY, *_CLOCK_STEPS),
    ),
    # The types below ignore a zone, because people mean the day that is written.
    "date": TimeLine(
        f"{_YEAR}-{_MONTH}-{_DAY}{_ZONE}", lambda y, m, d, _: day_number(int(y), int(m), int(d)), _date_text
    ),
    "gYear": TimeLine(_YEAR + _ZONE, lambda year, _: int(year), _year_text),
    "gYearMonth": TimeLine(
        f"{_YEAR}-{_MONTH}{_ZONE}",
        lambda year, month, _: int(year) * 12 + int(month) - 1,
        lambda months: f"{_year_text(months // 12)}-{months % 12 + 1:02}",
    ),
    "gMonthDay": TimeLine(
        f"--{_MONTH}-{_DAY}{_ZONE}",
        lambda month, day, _: day_number(_LEAP_YEAR, int(month), int(day)),
        lambda days: f"-{_date_text(days)[4:]}",
    ),
    "gMonth": TimeLine(f"--{_MONTH}(--)?{_ZONE}", lambda month, *_: int(month), "--{:02}".format),
    "gDay": TimeLine(f"---{_DAY}{_ZONE}", lambda day, _: int(day), "---{:02}".format),
}
