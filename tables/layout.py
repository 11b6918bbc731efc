"""Finding the table in a grid of cells: below any title, and without blank rows, repeated headers or totals."""

import re
from decimal import Decimal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ..base.dates import read_date
from ..base.errors import InputError
from ..base.values import read_number, read_numbers
from ..base.wording import counted, excerpt
from .arrays import bits, matching, pc, whole
from .model import Sheet

_TOP = 200
"""The rows among which the header is looked for."""
_TOTAL = r"(?i)^(grand |sub-? ?)?(totals?|sum|average|mean)\W*$"
_ORANGE_TYPE = re.compile(r"[cdst]|continuous|discrete|string|time|text|\S+( \S+)+")
_ORANGE_ROLE = re.compile(r"((class|meta|ignore|weight|[cmiw]|\w+=\S+) ?)*")
_MOST_TOTALS = 1000


def sheet_of(
    name: str, origin: str, grid: list[pa.Array], lines: NDArray[np.int64], notes: list[str], skip: int = 0
) -> Sheet:
    """`grid` is columns of text, with nulls past a line's end. `skip` rows under the header are no records."""
    written = [whole(column) for column in grid]
    grid = [pc.utf8_trim(column.fill_null(""), " \t\r\n\xa0\ufeff\u200b") for column in written]
    filled = [bits(pc.not_equal(column, "")) for column in grid]
    written, grid, filled = (
        [each for each, cells in zip(columns, filled, strict=True) if cells.any()]
        for columns in (written, grid, filled)
    )
    if not grid:
        raise InputError(f"{origin} is empty")
    widths = np.asarray(np.sum(filled, axis=0, dtype=np.int32))
    rows = np.flatnonzero(widths)
    top = [list(row) for row in zip(*(column.take(rows[:_TOP]).to_pylist() for column in grid), strict=True)]
    at = _header_row(top)
    if at:
        notes.append(f"the header is on line {lines[rows[at]]}, and what is above it was left out")
    headings = top[at]
    is_past_header = [not column[int(rows[at])].is_valid for column in written]
    del written
    if _is_record(headings, top[at + 1 :]):
        notes.append("its first row is no header, so the columns are numbered")
        headings, rows = [""] * len(grid), rows[at:]
    else:
        rows = rows[at + 1 + (skip or _orange_rows(top[at + 1 : at + 3])) :]
        if not skip and len(rows) and _are_units(_cells(grid, rows[0]), top[at + 2 :]):
            notes.append(f"line {lines[rows[0]]} was taken for the columns' units, and left out")
            rows = rows[1:]
        first = next(place for place, heading in enumerate(headings) if heading)
        again = np.flatnonzero(bits(pc.equal(grid[first], headings[first])))
        rows = rows[~np.isin(rows, [row for row in again[:_MOST_TOTALS] if _cells(grid, row) == headings])]
    rows = _without_footer(grid, rows, widths, lines, notes)
    rows = _without_totals(grid, rows, lines, origin, notes)
    if not len(rows):
        raise InputError(f"{origin} has no rows under its header")
    kept = [place for place, cells in enumerate(filled) if headings[place] or cells[rows].any()]
    for place in kept:
        # A blank heading over a full column is only unnamed. Where the header ends early, the cells may be shifted.
        is_stray = is_past_header[place] or 2 * filled[place][rows].sum() < len(rows)
        if any(headings) and not any(headings[place:]) and is_stray:
            line = lines[rows[filled[place][rows].argmax()]]
            raise InputError(f"{origin}, line {line}: the row has more cells than the header")
    is_run = rows[-1] - rows[0] + 1 == len(rows)
    columns = [grid[place][rows[0] : rows[-1] + 1] if is_run else grid[place].take(rows) for place in kept]
    return Sheet(name, [headings[place] for place in kept], columns, origin, lines[rows], notes=tuple(notes))


def _cells(grid: list[pa.Array], row: int) -> list[str]:
    return [column[row].as_py() for column in grid]


def _header_row(top: list[list[str]]) -> int:
    """The first row that is about as wide as those below it. A title fills few cells, or one merged cell."""
    widths = [len(set(filter(None, row))) for row in top]
    filled = [sum(map(bool, row)) for row in top]
    usual = sorted(filled)[3 * (len(filled) - 1) // 4]
    for at, row in enumerate(top[:-1]):
        is_remark = filled[at] < usual and next(filter(None, row)).startswith("#")
        is_title = (widths[at] == 1 and usual > 1) or (filled[at] < usual and 3 * filled[at] <= 2 * usual)
        if not (is_remark or is_title):
            return at
    return 0


def _kind(cell: str) -> str:
    if re.fullmatch(r"(19|20)\d\d", cell):
        return "year"
    return "number" if read_number(cell) else "date" if read_date(cell) else "text"


def _is_record(first: list[str], rest: list[list[str]]) -> bool:
    """Whether every column of numbers or dates starts with another such. Headings may be years, days or 0, 1, 2."""
    below = [{_kind(row[at]) for row in rest[:20] if row[at]} for at in range(len(first))]
    starts = [
        (cell, kinds) for cell, kinds in zip(first, below, strict=True) if cell and kinds and "text" not in kinds
    ]
    numbers = [int(cell) for cell, _ in starts if cell.isdecimal()]
    is_run = len(numbers) == len(starts) > 1 and {*np.diff(numbers)} == {1}
    return bool(starts) and all(_kind(cell) in kinds for cell, kinds in starts) and not is_run


def _are_units(row: list[str], rest: list[list[str]]) -> bool:
    """Whether it has words such as `kg` over the numbers, and over text nothing, unless in brackets."""
    is_text = [2 * sum(_kind(each[at]) == "text" for each in rest[:20]) >= len(rest[:20]) for at in range(len(row))]
    filled = [(cell, over_text) for cell, over_text in zip(row, is_text, strict=True) if cell]
    are_words = all(_kind(cell) == "text" for cell, over_text in filled if not over_text)
    is_bare = all(cell[0] in "([-" for cell, over_text in filled if over_text)
    return len(rest) > 1 and are_words and is_bare and not all(over_text for _, over_text in filled)


def _orange_rows(rows: list[list[str]]) -> int:
    """Under the header, Orange's files have a row of types and a row of roles, which may be blank."""
    if not rows or not all(_ORANGE_TYPE.fullmatch(cell) for cell in rows[0]):
        return 0
    if len(rows) > 1 and all(_ORANGE_ROLE.fullmatch(cell) for cell in rows[1]) and not all(rows[1]):
        return 2
    return int(set(rows[0]) <= {"continuous", "discrete", "string", "time"})


def _without_footer(
    grid: list[pa.Array], rows: np.ndarray, widths: np.ndarray, lines: np.ndarray, notes: list[str]
) -> np.ndarray:
    """A remark under a table is a sentence in one cell, where the records fill several."""
    end = len(rows)
    while end > max(1, len(rows) - 20) and widths[rows[end - 1]] == 1:
        end -= 1
    if end == len(rows) or widths[rows[:end]].min() == 1:
        return rows
    is_apart = lines[rows[end]] > lines[rows[end - 1]] + 1
    if not is_apart and not all(
        re.match(r"[#*(]|.*: |(\S+ ){3}", "".join(_cells(grid, row))) for row in rows[end:]
    ):
        return rows
    notes.append(f"the remarks from line {lines[rows[end]]} on were left out")
    return rows[:end]


def _without_totals(
    grid: list[pa.Array], rows: np.ndarray, lines: np.ndarray, origin: str, notes: list[str]
) -> np.ndarray:
    """A row named Total is left out if it sums up those above it. It could also be a company of that name."""
    named = np.flatnonzero(np.any([matching(column, _TOTAL) for column in grid[:2]], axis=0)[rows])
    kept, start = np.ones(len(rows), bool), 0
    for at in named.tolist() if len(named) <= _MOST_TOTALS else ():
        total = _cells(grid, rows[at])
        name = next(filter(None, total))
        if not re.match(_TOTAL, name):
            continue
        if any(_sums_up(total, grid, rows[first:at][kept[first:at]]) for first in {start, 0}):
            kept[at], start = False, at + 1
        elif at == len(rows) - 1 and kept[named].sum() == 1:
            raise InputError(
                f"{origin}, line {lines[rows[at]]}: the row {excerpt(name)} looks like a total, "
                "but does not add up; delete it, or move it up if it is a record"
            )
    if not kept.all():
        notes.append(f"left out {counted(int((~kept).sum()), 'row')} of totals")
    return rows[kept]


def _sums_up(total: list[str], grid: list[pa.Array], rows: np.ndarray) -> bool:
    """Whether some cell is its column's sum or, in a row named so, its mean."""
    is_mean = any(re.match("average|mean", cell, re.IGNORECASE) for cell in total)
    for cell, column in zip(total, grid, strict=True):
        if read_number(cell):
            stated, *parts = read_numbers([cell, *column.take(rows).to_pylist()])
            values = [part.value for part in parts if part]
            if stated and stated.value and len(values) > 1:
                worked_out = sum(values, Decimal()) / (len(values) if is_mean else 1)
                if abs(worked_out - stated.value) <= max(stated.step / 2, abs(float(stated.value)) * 1e-12):
                    return True
    return False
