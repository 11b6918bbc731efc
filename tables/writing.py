"""Writing a table in the format of its file's ending. In a spreadsheet, text stays text."""

import gzip
import io
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa

from ..base.errors import InputError
from ..base.files import uncompressed_name, write_atomically
from ..base.tables import one_line
from . import sql
from .arrays import NUMBER, matching, only, pc, whole

SEPARATORS = {".csv": ",", ".tsv": "\t", ".tab": "\t", ".psv": "|"}
ENDINGS = (*SEPARATORS, ".xlsx", ".parquet", ".sqlite", ".sqlite3", ".db")
_FORMULA = r"""(^|;)([\s"]*[=+@-])"""
"""A spreadsheet that splits at `;` starts a new cell there, even inside quotes."""
_EXCEL_ROWS, _EXCEL_TEXT = 2**20 - 1, 32_767


def write_table(path: Path, name: str, table: pa.Table, numeric: set[str]) -> None:
    """Every column is text, and those in `numeric` hold numbers."""
    ending = uncompressed_name(path).suffix.lower()
    if ending in SEPARATORS and path.suffix.lower() in (ending, ".gz"):
        content = separated(table, SEPARATORS[ending])
        content = content if path.suffix.lower() == ending else gzip.compress(content, 6, mtime=0)
    elif path.suffix.lower() == ".xlsx":
        content = _workbook(name, typed(table, numeric, digits=15))
    elif path.suffix.lower() == ".parquet":
        from pyarrow import parquet

        parquet.write_table(typed(table, numeric), stream := io.BytesIO())
        content = stream.getvalue()
    elif path.suffix.lower() in ENDINGS:
        if path.exists():
            raise InputError(f"{path} exists, and a database is never replaced; give a new file")
        content = _database(name, typed(table, numeric))
    else:
        raise InputError(f"cannot write {path}: only separated text can be compressed, and only as .gz")
    write_atomically(path, content)


def typed(table: pa.Table, numeric: set[str], digits: int = 18) -> pa.Table:
    """An integer of more than so many digits would be rounded, so its column stays text."""

    def column(name: str) -> pa.Array:
        values = whole(table.column(name))
        filled = values.drop_null()
        if (
            name not in numeric
            or not matching(filled, NUMBER).all()
            or matching(filled, rf"^-?\d{{{digits + 1}}}").any()
        ):
            return values
        return values.cast(pa.float64() if matching(filled, r"\.").any() else pa.int64())

    return pa.table({name: column(name) for name in table.column_names})


def separated(table: pa.Table, separator: str) -> bytes:
    """Arrow's own writer quotes either every text or none."""

    def written(cells: pa.Array) -> pa.Array:
        formulas = matching(cells, _FORMULA)
        if formulas.any() and (formulas := formulas & ~matching(cells, NUMBER + r"|^[+-]$")).any():
            cells = pc.coalesce(pc.replace_substring_regex(only(cells, formulas), _FORMULA, r"\1'\2"), cells)
        if (special := matching(cells, f'["\r\n{re.escape(separator)}]')).any():
            doubled = pc.replace_substring(only(cells, special), '"', '""')
            cells = pc.coalesce(pc.binary_join_element_wise('"', doubled, '"', ""), cells)
        return cells.fill_null('""' if table.num_columns == 1 else "")

    parts = [separator.join(written(pa.array(table.column_names, pa.string())).to_pylist())]
    for batch in table.to_batches(100_000):
        parts.append("\n".join(pc.binary_join_element_wise(*map(written, batch.columns), separator).to_pylist()))
    return b"".join(part.encode() + b"\n" for part in parts)


def _workbook(name: str, table: pa.Table) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if table.num_rows > _EXCEL_ROWS:
        raise InputError(f"a worksheet holds at most {_EXCEL_ROWS:,} rows; write .csv or .parquet")
    book = Workbook(write_only=True)
    sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]']", "_", one_line(name))[:31])

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        if len(value) > _EXCEL_TEXT:
            raise InputError(f"a worksheet's cell holds at most {_EXCEL_TEXT:,} characters; write .csv or .parquet")
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub("\ufffd", value))
        text.data_type = "s"  # Or one that starts with = would be a formula.
        return text

    for row in (table.column_names, *zip(*(column.to_pylist() for column in table.columns), strict=True)):
        sheet.append([cell(value) for value in row])
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def _database(name: str, table: pa.Table) -> bytes:
    types = {pa.int64(): "INTEGER", pa.float64(): "REAL"}
    columns = ", ".join(f"{sql.name(each.name)} {types.get(each.type, 'TEXT')}" for each in table.schema)
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute(f"CREATE TABLE {sql.name(name)} ({columns})")
        except sqlite3.Error as error:
            raise InputError(f"SQLite cannot hold this table: {error}") from error
        insert = f"INSERT INTO {sql.name(name)} VALUES ({', '.join('?' * table.num_columns)})"
        for batch in table.to_batches(100_000):
            database.executemany(insert, zip(*(column.to_pylist() for column in batch.columns), strict=True))
        database.commit()
        return database.serialize()
