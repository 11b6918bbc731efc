"""How a column spells its dates, as a pattern such as `DD/MM/YYYY` or `Mon D, YYYY`."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import date
from itertools import product

import pyarrow as pa

from .arrays import encoded, taken, texts

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
ISO = "YYYY-MM-DD"
PART = re.compile("(YYYY|YY|Month|Mon|MON|MM|M|DD|D)")
_SAMPLE = 60


def _parts(day: date) -> dict[str, str]:
    month = MONTHS[day.month - 1]
    return {
        "YYYY": f"{day.year:04}", "YY": f"{day.year % 100:02}",
        "MM": f"{day.month:02}", "M": str(day.month), "Mon": month[:3], "Month": month, "MON": month[:3].upper(),
        "DD": f"{day.day:02}", "D": str(day.day),
    }  # fmt: skip


def spelt(day: date, pattern: str) -> str:
    parts = _parts(day)
    return PART.sub(lambda match: parts[match[0]], pattern)


def respelt(days: pa.Array, pattern: str) -> pa.Array:
    """ISO dates in the pattern's spelling. Anything else becomes a null."""

    def written(text: str) -> str | None:
        try:
            return spelt(date.fromisoformat(text[:10]), pattern)
        except ValueError:
            return None

    distinct, codes = encoded(days)
    return taken(texts([written(each) for each in distinct.to_pylist()]), codes)


def pattern_of(cells: Sequence[str], days: Sequence[date]) -> str:
    """The pattern that most of the cells follow."""
    votes = Counter[str]()
    step = 1 + len(cells) // _SAMPLE
    for cell, day in zip(cells[::step], days[::step], strict=True):
        parts = _parts(day)
        pieces = [cell[:4], cell[4:6], cell[6:]] if cell.isdigit() else re.findall(r"\d+|[A-Za-z]+|.", cell)
        readings = [[name for name, text in parts.items() if text == piece] or [piece] for piece in pieces[:16]]
        for pattern in map("".join, product(*readings)):
            if sorted(name[0] for name in PART.findall(pattern)) == ["D", "M", "Y"]:
                votes[pattern] += 1
    return votes.most_common(1)[0][0] if votes else ISO
