"""What a column holds: numbers, dates, categories or text. Each distinct cell is read once."""

import re
import unicodedata
from collections import Counter
from dataclasses import replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ..base.dates import read_dates
from ..base.errors import InputError
from ..base.options import option
from ..base.values import folded, is_placeholder, placeholders, read_number
from ..base.wording import counted, excerpt
from .arrays import NUMBER, bits, encoded, floats, matching, only, pc, places, texts, whole
from .dates import ISO, pattern_of, spelt
from .files import cell_text
from .model import Field, Sheet, ValueType

Mark = Literal[".", ","]
MAX_CATEGORIES = 300
_LONGEST_CATEGORY = 80
_SAMPLE = 500
_STRAYS = 0.05
"""The share of a column's cells that may be something else than its numbers or dates."""
_ISO_DAY = r"^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])"
_ISO_TIME = _ISO_DAY + r"[T ]([01][0-9]|2[0-3]):[0-5][0-9](:[0-5][0-9](\.[0-9]+)?)?(Z|[+-][0-9]{2}(:?[0-9]{2})?)?$"
UNIT = re.compile(r"(?<=[0-9])\s+[^\W\d_]{1,3}$|(?<=[0-9])\s*°[CF]?$")
_NEGATIVE = re.compile(r"^\((.+)\)$|^(.*[0-9])-$")
_FAILED = re.compile(r"#[A-Z/0]+[!?]|(?i:[-+]?inf(inity)?)")
"""What a spreadsheet or a program writes where its arithmetic failed."""
_DAY_ZERO = date(1899, 12, 30)
"""From which spreadsheets count days."""
_ANSWERS = {"none", "unknown", "unspecified", "undefined", "not applicable"}
"""Words that mean a missing number, but are a category like any other."""


class Cells:
    """A column's distinct cells, and how often each occurs."""

    def __init__(self, sheet: Sheet, name: str, column: pa.Array) -> None:
        self.sheet, self.name = sheet, name
        column = whole(column)
        if pa.types.is_dictionary(column.type):
            column = column.dictionary_decode()
        self.is_native = any(test(column.type) for test in _NATIVE)
        column = _as_text(column)
        self.distinct, self.codes = encoded(only(column, bits(pc.not_equal(column, ""))))
        self.counts = np.bincount(self.codes[self.codes >= 0], minlength=len(self.distinct))

    @cached_property
    def sample(self) -> list[str]:
        """Cells from all over the column, without placeholders."""
        spread = self.distinct.take(np.arange(0, len(self.distinct), 1 + len(self.distinct) // _SAMPLE))
        return [cell for cell in spread.to_pylist() if not is_placeholder(cell)]

    @cached_property
    def marks(self) -> set[Mark]:
        """The decimal marks that its numbers show. 1,250 shows none, and 1,25 a comma."""
        if self.is_native or 2 * sum(read_number(UNIT.sub("", cell)) is None for cell in self.sample) > len(
            self.sample
        ):
            return set()
        rivals: dict[Mark, str] = {".": ",", ",": "."}
        forms: dict[Mark, str] = {
            mark: rf"\{mark}(\d\d?|\d{{4,}})(\D|$)|(^\D*0|\d{{4}}|\{other}\d{{3}})\{mark}\d|\{other}\d{{3}}\{other}"
            for mark, other in rivals.items()
        }
        return {mark for mark, form in forms.items() if matching(self.distinct, form).any()}

    def fault(self, cell: int, problem: str) -> InputError:
        place, text = self.sheet.place(int(np.argmax(self.codes == cell))), self.distinct[cell].as_py()
        return InputError(f"{place}: {excerpt(text)}, in the column {excerpt(self.name)}, {problem}")

    def remedy(self, *kinds: str) -> str:
        return " or ".join(option("columns", {self.name: kind}) for kind in kinds)

    def field(self, type_: ValueType, values: pa.Array, **more: Any) -> Field:
        """`values` has one for each distinct cell, or a null."""
        distinct, codes = encoded(values)
        keys = {"text": distinct}
        if type_ in ("integer", "decimal"):
            # Doubles cannot tell long integers apart, so their digits break ties.
            numbers = floats(distinct)
            digits = pc.rank(distinct).to_numpy().astype(np.int64) if np.abs(numbers).max() > 1e15 else numbers
            keys = {"number": numbers, "digits": np.sign(numbers) * digits}
        elif type_ == "time" and matching(distinct, r"(Z|[+-]\d\d:\d\d)$").any():
            zoned = pc.replace_substring_regex(distinct, r"(T[0-9:.]+)$", r"\1Z")
            keys = {"moment": zoned.cast(pa.timestamp("us", "UTC"), safe=False)}
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys]).to_numpy()
        rank_of = np.full(len(order) + 1, -1, np.int32)  # The last is for the code -1, of an empty cell.
        rank_of[order] = np.arange(len(order))
        distinct, ranks = distinct.take(order), rank_of[np.append(codes, -1)[self.codes]]
        missing = tuple(sorted(self.distinct.filter(values.is_null()).to_pylist()))
        return Field(self.name, type_, distinct, ranks, is_native=self.is_native, missing=missing, **more)

    def strays(self, unread: np.ndarray, noun: str, is_stated: bool) -> str | None:
        """A remark on the cells that are neither read nor placeholders. None if they are too many."""
        cells = self.distinct.take(unread).to_pylist()
        blank = np.array([is_placeholder(cell) or bool(_FAILED.fullmatch(cell)) for cell in cells], bool)
        odd, filled = unread[~blank], self.counts.sum() - self.counts[unread[blank]].sum()
        if not len(odd):
            return "" if filled else None
        if is_stated:
            raise self.fault(int(odd[0]), f"is not a {noun}; mend it, or set {self.remedy('text')}")
        count = int(self.counts[odd].sum())
        is_code = any(re.fullmatch(r"0\d+|(?=.*\d)[A-Z\d-]+", cell) for cell in cells if not is_placeholder(cell))
        if count > max(_STRAYS * filled, filled >= 10) or (is_code and noun == "number"):
            return None
        return f"{counted(count, 'other cell')} read as empty, such as {excerpt(self.distinct[odd[0]].as_py(), 30)}"


_NATIVE = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal, pa.types.is_date, pa.types.is_timestamp)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type):
        column = only(column, bits(pc.is_finite(column)))
    try:
        return pc.utf8_trim_whitespace(column.cast(pa.string()))
    except pa.ArrowException:
        return texts([cell_text(value) for value in column.to_pylist()])


def typed(cells: Cells, kind: str | None, marks: set[Mark]) -> Field:
    """`kind` is what the user says that it is. `marks` are the decimal marks that the whole table shows."""
    found = None
    if kind in (None, "date", "day-first", "month-first"):
        found = _dates(cells, kind)
    if found is None and (
        kind in (None, "number", "decimal-point", "decimal-comma") or (kind == "category" and cells.is_native)
    ):
        stated: dict[str | None, set[Mark]] = {"number": set(), "decimal-point": {"."}, "decimal-comma": {","}}
        found = _numbers(cells, stated.get(kind) or cells.marks or marks, kind in stated)
    if found is None:
        return _text(cells, kind)
    is_flag = kind is None and len(found.values) == 2 and found.values.to_pylist() == ["0", "1"]
    return replace(found, is_category=is_flag or kind == "category")


def _numbers(cells: Cells, marks: set[Mark], is_stated: bool) -> Field | None:
    units = {"".join(UNIT.findall(cell)).strip() for cell in cells.sample}
    unit = units.pop() if len(units) == 1 else ""  # One unit throughout is only how the column was formatted.
    has_bare = any(read_number(cell.removesuffix(unit).strip()) for cell in cells.sample)

    def bared(cell: str) -> str:
        """Beside other numbers, (12) and 12- are how accountants write -12."""
        cell = cell.removesuffix(unit).strip()
        return _NEGATIVE.sub(r"-\1\2", cell) if has_bare else cell

    sample = [*map(bared, cells.sample)]
    if not is_stated and 2 * sum(read_number(cell) is None for cell in sample) >= len(sample):
        return None
    if not is_stated and any(re.fullmatch(r"\+\d{8,}", cell) for cell in sample):
        return None  # Telephone numbers.
    mark: Mark = "," if marks == {","} and not cells.is_native else "."
    values = pc.replace_substring(cells.distinct, ",", ".") if mark == "," else cells.distinct
    is_plain = matching(values, NUMBER) & ~(matching(cells.distinct, r"\.") if mark == "," else np.False_)
    is_plain &= ~_sentinels(cells)
    others = np.flatnonzero(~is_plain)
    written = cells.distinct.take(others).to_pylist()
    read = [None if is_placeholder(cell) else read_number(bared(cell), decimal_mark=mark) for cell in written]
    remark = cells.strays(others[[each is None for each in read]], "number", is_stated)
    if remark is None:
        return None
    if len(marks) != 1 and (unclear := matching(cells.distinct, r"^\D*[1-9]\d{0,2},\d{3}\D*$")).any():
        raise cells.fault(
            int(unclear.argmax()),
            f"has no clear decimal mark; set {cells.remedy('decimal-point', 'decimal-comma')}",
        )
    values = pc.replace_with_mask(values, pa.array(~is_plain), texts([each and str(each) for each in read]))
    if matching(values, r"\.[0-9]*0$|^-0$").any():
        values = pc.replace_substring_regex(values, r"\.0*$|(\.[0-9]*[1-9])0+$", r"\1")
        values = pc.replace_substring_regex(values, "^-0$", "0")
    numbers = {cell: each for cell, each in zip(written, read, strict=True) if each and not cells.is_native}
    ornaments = "".join(sorted(set("".join(numbers)) - set(f"0123456789-+eE{mark}")))
    bare = str.maketrans({mark: "."} | dict.fromkeys(ornaments))
    return cells.field(
        "decimal" if matching(values, r"\.").any() else "integer",
        values,
        decimal_mark=mark,
        ornaments=ornaments,
        respelt={
            cell: str(each) for cell, each in numbers.items() if _cast(cell.translate(bare)) != float(each.value)
        },
        remark=remark,
    )


def _cast(text: str) -> float | None:
    try:
        return float(text)
    except ValueError:
        return None


def _sentinels(cells: Cells) -> np.ndarray:
    """-999 stands for a missing value, unless other numbers are far below zero too."""
    low = matching(cells.distinct, r"^-[0-9]{3}")
    if cells.is_native or not low.any():
        return np.zeros_like(low)
    sentinels = matching(cells.distinct, r"^-9999?([.,]0+)?$")
    return sentinels & (low == sentinels).all()


def _dates(cells: Cells, kind: str | None) -> Field | None:
    if kind is None and 2 * sum(day is None for day in read_dates(cells.sample, day_first=True)) >= len(
        cells.sample
    ):
        return None
    if (
        kind is None
        and any(map(str.isdigit, cells.sample))
        and (cells.is_native or None in read_dates(cells.sample))
    ):
        return None  # An identifier of eight digits is now and then a valid date.
    is_timed = matching(cells.distinct, r"\d:\d\d") & ~matching(
        cells.distinct, r"[T ]0?0:00(:00(\.0+)?)?(Z|\+00:?(00)?)?$"
    )
    if is_timed.any() and kind is None:
        return _times(cells)
    written = cells.distinct.to_pylist()
    days = read_dates(written, day_first={"day-first": True, "month-first": False}.get(kind or ""))
    if kind is not None:
        serials = [re.fullmatch(r"\d{5}", cell) and _DAY_ZERO + timedelta(int(cell)) for cell in written]
        days = [day or serial for day, serial in zip(days, serials, strict=True)]
    for at in (at for at, day in enumerate(days) if day is None):
        if read_dates([written[at]], day_first=True)[0]:
            raise cells.fault(at, f"could be either of two days; set {cells.remedy('day-first', 'month-first')}")
    days = [
        None if is_placeholder(cell) and not cells.is_native else day
        for cell, day in zip(written, days, strict=True)
    ]
    remark = cells.strays(np.flatnonzero([day is None for day in days]), "date", kind is not None)
    if remark is None:
        return None
    read = {cell: day for cell, day in zip(written, days, strict=True) if day}
    pattern = ISO if cells.is_native else pattern_of(list(read), list(read.values()))
    others = {cell: str(day) for cell, day in read.items() if cell[:10] != str(day) and cell != spelt(day, pattern)}
    values = texts([day and str(day) for day in days])
    return cells.field("date", values, spelling=pattern, respelt=others, remark=remark)


def _times(cells: Cells) -> Field | None:
    """Only ISO's spelling. Any other stays text, which loses nothing."""
    values = pc.replace_substring_regex(cells.distinct, f"({_ISO_DAY})$", r"\1T00:00")
    is_time = matching(values, _ISO_TIME)
    days = pc.utf8_slice_codeunits(values, 0, 10)
    valid = [day for day in pc.unique(days.filter(is_time)).to_pylist() if read_dates([day])[0]]
    is_time = is_time & (places(days, texts(valid)) >= 0)
    if (remark := cells.strays(np.flatnonzero(~is_time), "time", False)) is None:
        return None
    for old, new in (
        (" ", "T"), (r"(T\d\d:\d\d)($|[Z+-])", r"\1:00\2"), (r"\.0+($|[Z+-])", r"\1"), (r"(\.\d{6})\d+", r"\1"),
        (r"(\.\d*[1-9])0+", r"\1"), (r"([+-]\d\d)(\d\d)$", r"\1:\2"), (r"(:.*[+-]\d\d)$", r"\1:00"),
    ):  # fmt: skip
        values = pc.replace_substring_regex(values, old, new)
    return cells.field("time", only(values, is_time), remark=remark)


def _text(cells: Cells, kind: str | None) -> Field:
    values = cells.distinct
    if not bits(pc.string_is_ascii(values)).all():
        values = texts([unicodedata.normalize("NFC", cell) for cell in values.to_pylist()])
    if kind == "text":
        return cells.field("text", values, respelt=_changed(cells.distinct, values))
    # In a long column of names, a placeholder is among the cells that repeat most.
    common = np.argsort(-cells.counts, kind="stable")[: None if kind == "category" else 10 * _SAMPLE]
    frequent = values.take(common).to_pylist()
    missing = placeholders(frequent)
    usual: dict[str, str] = {}
    for cell in frequent:
        usual.setdefault(_category_key(cell), cell)
    is_category = kind == "category" or (
        0 < len(usual) <= min(MAX_CATEGORIES, cells.counts.sum() / 2) and max(map(len, usual)) <= _LONGEST_CATEGORY
    )
    if is_category:
        missing = {cell for cell in missing if cell.casefold() not in _ANSWERS}
        signs = Counter(cell.strip("+-") for cell in frequent)[""]
        missing -= {"-", "--"} if signs > 1 and "+" in frequent else set()
    values = only(values, places(values, texts(sorted(missing))) < 0)
    if is_category:
        values = texts([cell and usual.get(_category_key(cell), cell) for cell in values.to_pylist()])
    return cells.field("text", values, is_category=is_category, respelt=_changed(cells.distinct, values))


def _category_key(cell: str) -> str:
    """`Tea`, `TEA` and `tea.` are one category, but the grades `a` and `A` are two."""
    return cell if len(cell) == 1 else folded(cell).removesuffix(".")


def _changed(cells: pa.Array, values: pa.Array) -> dict[str, str]:
    differs = pa.array(bits(pc.not_equal(cells, values)))
    return dict(zip(cells.filter(differs).to_pylist(), values.filter(differs).to_pylist(), strict=True))
