"""Reading a date in any usual spelling."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import date

_MONTH_NAMES = (
    "january janvier januar janner enero gennaio januari janeiro",
    "february fevrier februar febrero febbraio februari fevereiro",
    "march mars marz marzo maart marco mrt",
    "april avril abril aprile",
    "may mai mayo maggio mei maio maj",
    "june juin juni junio giugno junho",
    "july juillet juli julio luglio julho",
    "august aout agosto augustus augusti",
    "september septembre septiembre settembre setembro",
    "october octobre oktober octubre ottobre outubro",
    "november novembre noviembre novembro",
    "december decembre dezember diciembre dicembre dezembro",
)
_MONTHS = {
    name[:length]: month
    for month, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in (3, 4, len(name))
    if name[:length] != "jui"  # It starts both juin and juillet.
}
_LONGEST = 48
_CLOCK = re.compile(
    r"(?:t|,? +(?:at )?)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m)? ?(?:z|utc|gmt|[+-][\d:]{2,5})?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)[日일.]?(?:z|[+-]\d\d:\d\d)?")
_COMPACT = re.compile(r"(1[5-9]\d\d|2[01]\d\d)(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|(?<=/)\d\d|(?<=\d\d\.\d\d\.)\d\d)")
_DAY, _MONTH, _GAP = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?", r"(?P<month>[a-z]{3,10})", r"[-/., ]*(?:(?:of|de) )?"
_IN_WORDS = tuple(
    re.compile(_GAP.join(parts))
    for parts in (
        (_DAY, _MONTH, r"(?P<year>\d{4}|\d\d)"),
        (_MONTH, _DAY + r"\b", r"(?P<year>\d{4})"),
        (r"(?P<year>\d{4})", _MONTH, _DAY),
    )
)
_CENTURY_TURN = 69
"""As in POSIX, a year of two digits from this one on lies in the 1900s."""


def read_date(text: str, *, day_first: bool | None = None) -> date | None:
    """`1953-08-06`, `19530806`, `6 August 1953`, `Aug 6, 1953`, `1953年8月6日` or `6.8.1953`, with any time of day.

    `06/08/1953` could be either of two days, and is None unless `day_first` says which.
    """
    return read_dates([text], day_first=day_first)[0]


def read_dates(texts: Sequence[str], *, day_first: bool | None = None) -> list[date | None]:
    """A column's dates. One such as `25/08/1953` shows the order for the rest; if none does, `day_first` holds."""
    readings = list(map(_readings, texts))
    orders = [next(iter(each)) for each in readings if len(each) == 1]
    if lead := orders.count(True) - orders.count(False):
        day_first = lead > 0
    return [
        each.get(day_first) or (next(iter(each.values())) if len({*each.values()}) == 1 else None)
        for each in readings
    ]


def _readings(text: str) -> dict[bool | None, date]:
    """The days that it can mean, by whether the day comes before the month. None if the spelling is plain."""
    if len(text) > _LONGEST:
        return {}
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
        text = unicodedata.normalize("NFC", text)
    text = _WEEKDAY.sub("", _CLOCK.sub("", text.strip().lower()))
    found: dict[bool | None, tuple[str, str | int, str]] = {}
    if match := _YEAR_FIRST.fullmatch(text) or _COMPACT.fullmatch(text):
        found[None] = match[1], match[2], match[3]
    elif match := _YEAR_LAST.fullmatch(text):
        found[None if match[2] == "." else True] = match[4], match[3], match[1]
        if match[2] != ".":  # Nobody who writes dots puts the month first.
            found[False] = match[4], match[1], match[3]
    elif (match := next(filter(None, (each.fullmatch(text) for each in _IN_WORDS)), None)) and (
        month := _MONTHS.get(match["month"])
    ):
        found[None] = match["year"], month, match["day"]
    return {order: day for order, parts in found.items() if (day := _date(*parts))}


def _date(year: str, month: str | int, day: str) -> date | None:
    century = 0 if len(year) > 2 else 1900 if int(year) >= _CENTURY_TURN else 2000
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None
