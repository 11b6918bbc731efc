"""A table once it is read: each column typed, and its cells as ranks among its distinct values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ValueType = Literal["integer", "decimal", "date", "time", "text"]


@dataclass(frozen=True, eq=False)
class Field:
    """A column. Its values are text in one spelling: plain numbers, and ISO dates and times."""

    name: str
    type: ValueType
    values: pa.Array
    """Distinct and in order."""
    ranks: NDArray[np.int32]
    """For each row, the place of its value, or -1."""
    is_category: bool = False
    is_native: bool = False
    """Whether the source stores it as numbers or dates, and not as text."""
    missing: tuple[str, ...] = ()
    """The cells, such as n/a, that were read as empty."""
    respelt: Mapping[str, str] = field(default_factory=dict)
    """The value of each cell that neither a cast nor `spelling` gives."""
    spelling: str = ""
    """How the source writes dates, as a pattern of `dates`."""
    decimal_mark: str = "."
    ornaments: str = ""
    """The characters beside a number's digits that mean nothing, such as a currency sign or a grouping comma."""
    remark: str = ""

    @property
    def is_number(self) -> bool:
        return self.type in ("integer", "decimal")

    def cells(self) -> pa.Array:
        return self.values.take(pa.array(self.ranks, mask=self.ranks < 0))


@dataclass(frozen=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: str
    targets: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    size: int
    fields: Mapping[str, Field]
    """By heading, in the table's order."""
    key: tuple[str, ...] = ()
    """The columns that name a row. They may be blank or repeated."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    notes: tuple[str, ...] = ()
    schema: str = ""
    """Of a database, if it is not the default one."""

    def without(self, column: str) -> "Table":
        fields = {name: field for name, field in self.fields.items() if name != column}
        links = tuple(key for key in self.foreign_keys if column not in key.columns)
        return replace(self, fields=fields, foreign_keys=links)


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table as its source holds it, before the columns are typed."""

    name: str
    headings: list[str]
    columns: list[pa.Array]
    origin: str
    """What to call it in a message."""
    lines: NDArray[np.int64] | None = None
    """Where each row is in its file."""
    key: tuple[str, ...] = ()
    foreign_keys: tuple[ForeignKey, ...] = ()
    notes: tuple[str, ...] = ()
    schema: str = ""

    def place(self, row: int) -> str:
        return f"{self.origin}, row {row + 1}" if self.lines is None else f"{self.origin}, line {self.lines[row]}"
