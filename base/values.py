"""Reading a text as what it is: a number, a place, codes, or nothing at all. `dates` reads dates.

Nothing here knows of RDF, so a table's cells and a graph's literals are read alike.
"""

import html
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from .dates import read_dates

_PLACEHOLDER = re.compile(
    r"[#(\[<]?(?:n[/.]?a|nan|nat|null|nil|none|unknown|undefined|missing|unspecified|tb[acd]|no (?:data|value)"
    r"|not (?:available|applicable|known|given|specified|provided|stated)|inconnue?|unbekannt|desconocido|不明|未知"
    r"|(?:0000-?00-?00|0001-01-01|1753-01-01|1899-12-3[01]|1900-?01-?01|9999-?12-?31|0?1[/.]0?1[/.]1900)"
    r"(?:[t ]00:00[:.0]*)?(?:z|\+00:00)?|0(?:[- ]?0){4,}|9(?:[- ]?9){6,}|x{3,}|-9999?(?:\.0+)?)[\s.)\]>]*"
    r"|[-?._*/#\s\u2013\u2014]*|\\n",
    re.IGNORECASE,
)
_LONGEST = 48
_WHOLE = re.compile(r"[1-9][0-9]{0,30}")
_NUMBER = re.compile(
    r"(?P<sign>[-+]?) ?[$€£¥]? ?(?P<late_sign>-?)"
    r"(?P<digits>[\d.,][\d.,' ]*?)(?P<power>e[-+]?\d{1,3})? ?[$€£¥%]?",
    re.ASCII,
)
_MARKED = {
    mark: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{groups}' ]\d{{3}})+)(?:\{mark}\d*)?")
    for mark, groups in (".,", ",.")
}
_ANGLE = r"[-+]?\d{1,3}(?:\.\d+)?"
_WKT = re.compile(rf"(?:<[^>]*> *|srid=\d+;)?point ?z? ?\( *({_ANGLE}) +({_ANGLE})(?: [-\d.]+)? *\)")
_PAIR = re.compile(r"(?:geo:|[(\[])? *([-+]?\d\d?\.\d+)(?: *[,;] *| +)([-+]?\d{1,3}\.\d+) *[)\]]?")
_DEGREES = (
    r"(\d{1,3}(?:\.\d+)?) ?°? ?(?:(\d\d?(?:\.\d+)?) ?['\u2032] ?)?"
    r"(?:(\d\d?(?:\.\d+)?) ?[\"'\u2032]{1,2} ?)?([nsew])"
)
_AXIS = re.compile(r"(?<![a-z])(?:(lat)(?:itud[eo]?)?|lon(?:g|gitud[eo]?)?|lng)(?![a-z])")
_CODE = re.compile(r"[a-z0-9]+(?:[-/.][a-z0-9]+)*")


@dataclass(frozen=True, slots=True)
class Number:
    value: Decimal
    """With as many decimals as were written."""

    @property
    def step(self) -> float:
        """The unit of its last digit: 0.01 for 59.12."""
        return float(Decimal(1).scaleb(int(self.value.as_tuple().exponent)))

    def agrees(self, other: "Number") -> bool:
        """Whether the coarser could be the finer one, rounded: 59.12 agrees with 59.1207, and not with -59.12."""
        return float(abs(self.value - other.value)) <= max(self.step, other.step) / 2

    def __str__(self) -> str:
        text = f"{self.value:f}" if self.value else "0"
        return text.rstrip("0").rstrip(".") if "." in text else text


def folded(text: str) -> str:
    """Without letter case, runs of spaces, HTML entities or Unicode compatibility forms."""
    return " ".join(unicodedata.normalize("NFKC", html.unescape(text)).casefold().split())


def is_placeholder(text: str) -> bool:
    """Whether it stands for a missing value, as `n/a`, `None`, `-`, `00000` and `1900-01-01` do."""
    return len(text := text.strip()) <= _LONGEST and bool(_PLACEHOLDER.fullmatch(text))


def placeholders(column: Collection[str]) -> set[str]:
    """Those of a column. Among codes of their own length, `NA` is Namibia and `NAN` an airport."""
    found = set(filter(is_placeholder, column))
    for text in [each for each in found if each.isalpha() and len(each) <= 3]:
        alike = sum(
            len(each) == len(text) and each.isalpha() and each.isupper() == text.isupper() for each in column
        )
        if alike > max(len(column) / 2, 2):
            found.remove(text)
    return found


def read_number(text: str, *, decimal_mark: Literal[".", ","] = ".") -> Number | None:
    """`-1234.5`, `1,234.50`, `1.234,5`, `$12`, `1.2e3`. `decimal_mark` settles only what could be either: `1,234`.

    Digits with a zero in front, such as `007`, are a code and no number.
    """
    if _WHOLE.fullmatch(text):  # The commonest case, which needs none of the rest.
        return Number(Decimal(text))
    if len(text) > _LONGEST or not (match := _NUMBER.fullmatch(folded(text).replace("\u2212", "-"))):
        return None
    digits = match["digits"]
    if re.match(r"0\d", digits) or not any(map(str.isdigit, digits)):
        return None
    for mark in (decimal_mark, "," if decimal_mark == "." else "."):
        if _MARKED[mark].fullmatch(digits):
            plain = re.sub(rf"[^\d{mark}]", "", digits).replace(",", ".")
            return Number(Decimal(f"{match['late_sign'] or match['sign']}{plain}{match['power'] or ''}"))
    return None


def read_numbers(column: Sequence[str]) -> list[Number | None]:
    """A column's numbers. One such as `12,5` shows that the comma in `1,234` is a decimal mark too."""
    lead = sum(
        bool(_MARKED[","].fullmatch(digits)) - bool(_MARKED["."].fullmatch(digits))
        for digits in (text.strip("-+$€£¥% ") for text in column if len(text) <= _LONGEST and not text.isdigit())
    )
    return [read_number(text, decimal_mark="," if lead > 0 else ".") for text in column]


def read_point(text: str) -> tuple[float, float] | None:
    """Latitude and longitude, from `59.12, 18.95`, `POINT(18.95 59.12)`, `geo:59.12,18.95` or `59°7'N 18°57'E`."""
    if len(text) > 3 * _LONGEST:
        return None
    text = folded(text)
    if match := _WKT.fullmatch(text):
        point = float(match[2]), float(match[1])
    elif match := _PAIR.fullmatch(text):
        point = float(match[1]), float(match[2])
    elif (match := re.fullmatch(f"{_DEGREES}[,; ]*{_DEGREES}", text)) and match[4] in "ns" and match[8] in "ew":
        point = _degrees(*match.groups("0")[:4]), _degrees(*match.groups("0")[4:])
    else:
        return None
    return point if abs(point[0]) <= 90 and abs(point[1]) <= 180 else None


def _degrees(degrees: str, minutes: str, seconds: str, side: str) -> float:
    return (float(degrees) + float(minutes) / 60 + float(seconds) / 3600) * (-1 if side in "sw" else 1)


def axis_of(name: str) -> tuple[Literal["latitude", "longitude"], str] | None:
    """Which coordinate a column of this name holds, and the rest of the name, which its partner shares."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    if (match := _AXIS.search(spaced)) is None:
        return None
    return "latitude" if match[1] else "longitude", _AXIS.sub("", spaced)


def codes(text: str) -> list[str]:
    """Model numbers and the like, without their punctuation: `pslx350h` in `Sony turntable PS-LX350H`."""
    joined = (re.sub(r"[-/.]", "", each) for each in _CODE.findall(folded(text)))
    return [code for code in joined if len(code) >= 4 + code.isdigit() and not code.isalpha()]


def canonical(column: Sequence[str]) -> list[str | None]:
    """One spelling for each value of a column: None for a placeholder, ISO for a date, or else plain or folded."""
    missing = placeholders(column)
    days, numbers = read_dates(column), read_numbers(column)
    # An identifier of eight digits is now and then a valid date, so most of the column must be dates.
    dated = 2 * sum(day is not None for day in days) > sum(text not in missing for text in column)
    return [
        None if text in missing else str(day) if day and (dated or not number) else str(number or folded(text))
        for text, day, number in zip(column, days, numbers, strict=True)
    ]
