"""Telling a table from an ontology, without importing any library that reads one."""

import re
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Literal

from ..base.files import uncompressed_name

Format = Literal["text", "workbook", "parquet", "sqlite"]

FORMATS: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "text"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"), "workbook"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".sqlite", ".sqlite3", ".db"), "sqlite"),
}
_DATABASE = re.compile(r"(?!(?:https?|ftp|file):)[a-z][a-z0-9]+(?:\+\w+)?://", re.IGNORECASE)
_IN_MEMORY = {"pandas": "DataFrame", "polars": "DataFrame", "pyarrow": "Table", "sqlalchemy": "Engine"}


@dataclass(frozen=True)
class TableFile:
    path: Path
    format: Format
    table: str = ""
    """The one sheet or table to read, as in `shop.db#orders`."""


def is_database_url(source: object) -> bool:
    return isinstance(source, str) and bool(_DATABASE.match(source))


def table_file(source: str | PathLike[str]) -> TableFile | None:
    path, table = Path(source), ""
    if "#" in path.name and not path.exists():
        name, _, table = fspath(source).rpartition("#")
        path = Path(name)
    suffix = uncompressed_name(path).suffix.lower()
    format_ = FORMATS.get(suffix) or ("text" if suffix == ".txt" and _is_separated(path) else None)
    return TableFile(path, format_, table) if format_ else None


def is_table(source: object) -> bool:
    """Whether it is a file of tables, a database's URL or engine, or a frame."""
    if isinstance(source, str | PathLike):
        return is_database_url(source) or table_file(source) is not None
    return any(_IN_MEMORY.get(kind.__module__.partition(".")[0]) == kind.__name__ for kind in type(source).__mro__)


def _is_separated(path: Path) -> bool:
    """Spreadsheets save tab-separated text as .txt, and so do some ontology editors their own syntaxes."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(re.match(rb"[^<@#{(:\n]*[\t;,|]", file.readline(2**16)))
