"""Sheets from separated text, workbooks, Parquet files and frames."""

import codecs
import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from datetime import datetime, time
from hashlib import sha256
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from ..base.errors import InputError
from ..base.files import EXPANSION_ALLOWANCE, MAX_COMPRESSION_RATIO, read_bytes, reading, uncompressed_name
from ..base.options import option
from ..base.tables import MAX_COLUMNS, csv_rows, separator_of
from ..base.wording import excerpt
from .arrays import texts, whole
from .layout import sheet_of
from .model import Sheet

MAX_TABLE_BYTES = 2**30
MAX_CELLS = 200_000_000
_SAMPLE_BYTES = 2**18
_Place = tuple[int, int]


def check_size(origin: object, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        raise InputError(f"{origin} is past the limit of {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")


def text_sheet(path: Path, encoding: str | None = None, skip: int = 0) -> Sheet:
    notes: list[str] = []
    content = _as_utf8(read_bytes(path, MAX_TABLE_BYTES), path, encoding, notes)
    if b"\0" in content:
        line = content.count(b"\n", 0, content.index(b"\0")) + 1
        raise InputError(f"{path}, line {line}: it holds a NUL character, so it is damaged or is no text")
    if content.startswith(b"```"):  # Markdown's fence, if it was pasted.
        content = re.sub(rb"\A```[^\r\n]*|```\s*\Z", b"", content)
    if declared := re.match(rb'"?sep=(.)"?[,;\t]*(?=[\r\n])', content, re.IGNORECASE):
        content, separator = content[declared.end() :], declared[1].decode()
    else:
        sample = content[:_SAMPLE_BYTES].decode(errors="ignore").splitlines()
        separator = _separator(sample[: -1 if len(content) > _SAMPLE_BYTES else None])
    grid, lines = _regular_grid(content, separator, path) or _ragged_grid(content, separator, path)
    del content
    return sheet_of(uncompressed_name(path).stem, str(path), grid, lines, notes, skip)


def _separator(lines: list[str]) -> str:
    """Commas inside cells can outnumber the separators, but a header's own separator is in nearly every line."""
    lines = [line for line in lines[:200] if line.strip()]
    if fitting := [
        each
        for each in "\t|;"
        if lines
        and lines[0].count(each)
        and sum(line.count(each) == lines[0].count(each) for line in lines) > 0.9 * len(lines)
    ]:
        return fitting[0]
    return separator_of(lines)


def _as_utf8(content: bytes, path: Path, encoding: str | None, notes: list[str]) -> bytes:
    if encoding is None:
        if b"\0" not in content[:4] and _is_utf8(content):
            return content.removeprefix(codecs.BOM_UTF8)
        import chardet

        # A table is mostly digits and codes, so only its words outside ASCII are evidence. With little of that,
        # the likeliest source is a Western spreadsheet.
        words = islice(re.finditer(rb"(?<![A-Za-z])[A-Za-z ]{0,30}[\x80-\xff][^\n,;\t]*", content), 2000)
        sample = content[:_SAMPLE_BYTES] if b"\0" in content[:4] else b" ".join(word[0] for word in words)
        guess = chardet.detect(sample, prefer_superset=True)
        if not (encoding := guess["encoding"]):
            raise InputError(f"{path} is not text in any known encoding")
        encoding = encoding if guess["confidence"] >= 0.1 else "Windows-1252"
        notes.append(f"it was read as {encoding}; if its letters look wrong, set {option('encoding')}")
    try:
        return content.decode(encoding).removeprefix("\ufeff").encode()
    except LookupError:
        raise InputError(f"cannot read {path}: {encoding!r} is not a known encoding") from None
    except UnicodeError as error:
        raise InputError(f"{path} is not {encoding} text ({error}); set {option('encoding')}") from None


def _is_utf8(content: bytes) -> bool:
    try:
        content.isascii() or content.decode()  # pyright: ignore[reportUnusedExpression]
    except UnicodeDecodeError:
        return False
    return True


def _regular_grid(content: bytes, separator: str, path: Path) -> tuple[list[pa.Array], np.ndarray] | None:
    """Arrow reads a large file many times faster, but only if all its rows are equally long."""
    if len(content) < _SAMPLE_BYTES or content.count(b'"') % 2 or f'{separator} "'.encode() in content:
        return None
    width = content[: content.find(b"\n")].count(separator.encode()) + 1
    check_size(path, content.count(b"\n"), width)
    try:
        table = csv.read_csv(
            pa.BufferReader(content),
            csv.ReadOptions(column_names=[*map(str, range(width))], block_size=2**24),
            csv.ParseOptions(delimiter=separator, newlines_in_values=True, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(map(str, range(width)), pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return table.columns, np.arange(1, table.num_rows + 1)


def _ragged_grid(content: bytes, separator: str, path: Path) -> tuple[list[pa.Array], np.ndarray]:
    text = io.TextIOWrapper(io.BytesIO(content), "utf-8").read()
    lines, batches, rows = [], [], []
    for row in csv_rows(text, path, separator):
        lines.append(row.span.start + 1)
        rows.append(row.cells)
        if len(rows) == 10_000:  # As Python's strings, a whole file would take ten times the memory.
            batches.append(_columns(rows))
            rows = []
    batches.append(_columns(rows))
    width = max(map(len, batches))
    check_size(path, len(lines), width)
    padded = [batch + [pa.nulls(len(batch[0]), pa.string())] * (width - len(batch)) for batch in batches if batch]
    return [pa.concat_arrays(parts) for parts in zip(*padded, strict=True)], np.array(lines, np.int64)


def _columns(rows: Iterable[Sequence[str | None]]) -> list[pa.Array]:
    return [texts(column) for column in zip_longest(*(row or [None] for row in rows))]


def workbook_sheets(path: Path, wanted: str) -> list[Sheet]:
    """Each visible sheet that holds a table. A workbook of one is named after its file."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    with reading(path, MAX_TABLE_BYTES):
        try:
            if zipfile.is_zipfile(path):
                with zipfile.ZipFile(path) as archive:
                    size = sum(member.file_size for member in archive.infolist())
                if size > min(
                    2 * MAX_TABLE_BYTES, max(EXPANSION_ALLOWANCE, MAX_COMPRESSION_RATIO * path.stat().st_size)
                ):
                    raise InputError(f"{path} expands past the limit for a file of its size")
            book = CalamineWorkbook.from_path(path)
            visible = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            grids = {}
            for name in [chosen(wanted, book.sheet_names, path)] if wanted else visible:
                has_merges = path.suffix.lower() != ".ods"  # The library cannot tell those of OpenDocument.
                sheet = book.get_sheet_by_name(name, load_merged_cells=has_merges)
                rows, start = [[*map(cell_text, row)] for row in sheet.to_python()], sheet.start or (0, 0)
                _fill_merged(rows, start, sheet.merged_cell_ranges if has_merges else [])
                grids[name] = start[0], _columns(rows)
        except (CalamineError, zipfile.BadZipFile) as error:
            raise InputError(f"cannot read {path} as a workbook: {excerpt(str(error))}") from error
    grids = {name: each for name, each in grids.items() if each[1] and len(each[1][0]) > 1}
    # A sheet of one column beside wider ones is a cover or a page of notes.
    grids = {name: each for name, each in grids.items() if len(each[1]) > 1} or grids
    if not grids:
        raise InputError(f"{path} has no sheet with rows under a header")
    return [
        sheet_of(
            name if wanted or len(grids) > 1 else path.stem,
            f"{path}, sheet {excerpt(name)}",
            grid,
            np.arange(len(grid[0])) + first + 1,
            [],
        )
        for name, (first, grid) in grids.items()
    ]


def _fill_merged(rows: list[list[str | None]], start: _Place, ranges: list[tuple[_Place, _Place]]) -> None:
    """A cell that is merged down a column stands for each of its rows. One that is wider is a title."""
    for (top, left), (bottom, right) in ranges:
        first, column = top - start[0], left - start[1]
        if left == right and 0 <= first < len(rows) and 0 <= column < len(rows[first]):
            for row in rows[first + 1 : bottom - start[0] + 1]:
                row[column] = rows[first][column]


def chosen(wanted: str, names: Sequence[str], origin: object) -> str:
    found = [name for name in names if name == wanted] or [n for n in names if n.casefold() == wanted.casefold()]
    if not found:
        raise InputError(f"{origin} has no table {excerpt(wanted)}; it has {excerpt(', '.join(names)) or 'none'}")
    return found[0]


def cell_text(value: Any) -> str | None:
    match value:
        case None | str():
            return value
        case bool():
            return str(value).lower()
        case float():
            return None if value != value else f"{value:.15g}"  # As many digits as a spreadsheet shows.
        case datetime() if value.time() == time() and not value.tzinfo:
            return value.date().isoformat()
        case bytes() | memoryview():
            return value.hex()
        case _:
            return str(value)


def column_of(values: Any) -> pa.Array:
    """Of Python's objects. A column that mixes types becomes text."""
    try:
        return whole(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError):
        return texts([cell_text(value) for value in values])


def parquet_sheet(path: Path) -> Sheet:
    from pyarrow import parquet

    with reading(path, MAX_TABLE_BYTES):
        try:
            file = parquet.ParquetFile(path)
            check_size(path, file.metadata.num_rows, file.metadata.num_columns)
            table = file.read()
        except pa.ArrowException as error:
            raise InputError(f"cannot read {path} as Parquet: {excerpt(str(error))}") from error
    kept = [at for at, name in enumerate(table.column_names) if not name.startswith("__index_level_")]
    return Sheet(path.stem, [table.column_names[at] for at in kept], [table.column(at) for at in kept], str(path))


def frame_sheet(frame: Any) -> Sheet:
    """Of pandas, Polars or Arrow. It is named by `attrs["name"]`, or else by a hash of its headings."""
    name, key = getattr(frame, "attrs", {}).get("name"), ()
    if hasattr(frame, "iloc"):
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            levels = frame.index.nlevels
            frame = frame.reset_index(allow_duplicates=True)
            key = tuple(map(str, frame.columns[:levels]))
        headings = [" ".join(map(str, each)).strip() if isinstance(each, tuple) else str(each) for each in frame]
        columns = [column_of(frame.iloc[:, at]) for at in range(len(headings))]
    else:
        table = pa.table(frame)
        headings, columns = table.column_names, table.columns
    name = str(name or f"frame_{sha256(repr(headings).encode()).hexdigest()[:6]}")
    return Sheet(name, headings, columns, "the DataFrame", key=key)
