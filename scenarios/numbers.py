"""Columns of numbers as people type them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal

DecimalMark = Literal[".", ","]

_MISSING = re.compile(r"#?n[/.]?a\.?|nan|null|none|unknown|missing|[-–—?.]*", re.IGNORECASE)
_UNIT = re.compile(r"^[$€£¥]\s*|\s*[$€£¥%]$|(?<=[0-9])\s+[^\W\d_]{1,3}$")
_GROUPING: dict[DecimalMark, str] = {".": ",", ",": "."}
_FORMS: dict[DecimalMark, re.Pattern[str]] = {
    mark: re.compile(
        rf"[-+−]?(0|[1-9][0-9]*|[1-9][0-9]{{0,2}}([{group}'\s][0-9]{{3}})+)([{mark}][0-9]+)?([eE][-+]?[0-9]{{1,3}})?"
    )
    for mark, group in _GROUPING.items()
}


class UnclearCell(ValueError):
    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def readings(cell: str) -> dict[DecimalMark, Decimal]:
    """The number that a cell is, under each decimal mark that makes it one."""
    return {
        mark: Decimal(re.sub(rf"[^-0-9eE{mark}]", "", cell.replace("−", "-")).replace(mark, "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(cell)
    }


def numbers(cells: Sequence[str], mark: DecimalMark | None) -> list[Decimal | None] | None:
    """Each cell's number, or None for one such as `n/a`. None for a column of text, or of codes such as 007."""
    given = {position: cell for position, cell in enumerate(cells) if not _MISSING.fullmatch(cell)}
    # One unit throughout, as in $5 or 12 kg, is only how the column was formatted.
    if len({"".join(_UNIT.findall(cell)).strip() for cell in given.values()}) == 1:
        given = {position: _UNIT.sub("", cell) for position, cell in given.items()}
    filled = {position: readings(cell) for position, cell in given.items()}
    strays = [position for position, found in filled.items() if not found]
    if not filled or 3 * len(strays) > len(filled) or any(cells[at].isdigit() for at in strays):
        return None
    if strays:
        raise UnclearCell(strays[0], "is not a number, as the rest are; mend it, or list the column under `text`")
    marks = {mark} if mark else {only for found in filled.values() if len(found) == 1 for only in found}
    column: list[Decimal | None] = [None] * len(cells)
    for position, found in filled.items():
        # With nothing to go by, 1.250 has a decimal point, but 1,250 could be either.
        allowed = marks or ({".", ","} if "," in cells[position] else {"."})
        values = {value for each, value in found.items() if each in allowed}
        if len(values) != 1:
            raise UnclearCell(position, 'has no clear decimal mark; set decimal = "." or decimal = ","')
        column[position] = values.pop()
    return column
