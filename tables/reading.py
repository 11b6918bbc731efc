"""From a user's sources to typed tables, with a note on what each column was taken for."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from hashlib import sha256
from os import PathLike
from pathlib import Path
from typing import Any

from ..base.errors import InputError
from ..base.files import Source, checksum
from ..base.options import option
from ..base.tables import one_line
from ..base.wording import counted, excerpt, near_names, suggestion
from .arrays import pc
from .fields import Cells, typed
from .files import check_size, frame_sheet, parquet_sheet, text_sheet, workbook_sheets
from .keys import implied_keys, key_cells, key_of
from .model import ForeignKey, Sheet, Table
from .sources import TableFile, is_database_url, table_file

KINDS = (
    "key",
    "category",
    "text",
    "number",
    "decimal-point",
    "decimal-comma",
    "date",
    "day-first",
    "month-first",
    "ignore",
)
_LISTED = 30


def read_tables(
    given: Sequence[Any], columns: Mapping[str, str], encoding: str | None, lenient: bool
) -> tuple[list[Table], list[Source]]:
    """`columns` corrects what columns are taken for. With `lenient`, it may name some that these tables lack."""
    for name, kind in columns.items():
        if kind not in KINDS and not kind.startswith("link:"):
            raise InputError(
                f"the column {excerpt(name)} cannot be {excerpt(kind)}; give {', '.join(KINDS)} or link:TABLE"
            )
    tables: dict[str, Table] = {}
    sources, headings, stated = [], {}, {}
    for each in given:
        sheets, name = _sheets(each, encoding)
        own = []
        while sheets:  # Each is let go as soon as it is typed.
            sheet = sheets.pop(0)
            if sheet.name in tables:
                raise InputError(f"two tables are named {excerpt(sheet.name)}; rename one")
            kinds = stated[sheet.name] = {}
            for heading in unique_headings(sheet.headings):
                spellings = (heading.casefold(), f"{sheet.name}.{heading}".casefold())
                headings |= dict.fromkeys(spellings, heading)
                kinds.update((heading, kind) for key, kind in columns.items() if key.casefold() in spellings)
            own.append(table := table_of(sheet, kinds))
            tables[sheet.name] = table
        sources.append(_source(name, own))
    for name in () if lenient else columns:
        if name.casefold() not in headings:
            raise InputError(
                f"there is no column {excerpt(name)}{suggestion(near_names(name, {*headings.values()}))}"
            )
    return [_linked(table, tables, stated[name]) for name, table in tables.items()], sources


def sheets_of(path: Path, encoding: str | None, skip: int) -> list[Sheet]:
    """Of a file that is known to be a table, whatever its ending. `skip` is for the rows of separated text."""
    file = table_file(path)
    return _sheets(path, encoding)[0] if file and file.format != "text" else [text_sheet(path, encoding, skip)]


def _sheets(source: Any, encoding: str | None) -> tuple[list[Sheet], TableFile | str]:
    """With the file, or else a description that holds no password."""
    if is_database_url(source):
        from .databases import parsed_url, public_url, url_sheets

        url, wanted = parsed_url(source)
        if url.get_backend_name() != "sqlite":
            return url_sheets(url, wanted), f"database {public_url(url)}{'#' * bool(wanted)}{wanted}"
        file = TableFile(Path(url.database or ""), "sqlite", wanted)
    elif isinstance(source, str | PathLike):
        file = table_file(source)
        assert file
    elif hasattr(source, "dialect"):
        from .databases import engine_sheets, public_url

        return engine_sheets(source), f"database {public_url(source.url)}"
    else:
        return [frame_sheet(source)], "in-memory table"
    if file.format == "sqlite":
        from .databases import sqlite_sheets

        return sqlite_sheets(file.path, file.table), file
    if file.format == "workbook":
        return workbook_sheets(file.path, file.table), file
    return [text_sheet(file.path, encoding) if file.format == "text" else parquet_sheet(file.path)], file


def _source(name: TableFile | str, tables: Sequence[Table]) -> Source:
    """A database goes by its content, so that it stays the same run's input when a view is added to it."""
    if isinstance(name, TableFile) and name.format != "sqlite" and not name.table:
        return Source(name.path.resolve(), checksum(name.path, 2**40))
    digest = sha256()
    for table in tables:
        for field in table.fields.values():
            digest.update(repr((table.name, field.name, field.values.to_pylist())).encode())
            digest.update(field.ranks.astype("<i4").tobytes())
    path = f"<{name}>" if isinstance(name, str) else f"{name.path.resolve()}{'#' * bool(name.table)}{name.table}"
    return Source(Path(path), digest.hexdigest())


def unique_headings(headings: Sequence[str]) -> list[str]:
    """A blank heading is named by its place, and a repeated one gets a number."""
    found: dict[str, None] = {}
    for place, heading in enumerate(headings, start=1):
        name = base = heading if heading.strip() else f"column_{place}"
        copy = 1
        while name in found:
            name = f"{base}_{(copy := copy + 1)}"
        found[name] = None
    return list(found)


def table_of(sheet: Sheet, kinds: Mapping[str, str]) -> Table:
    """It empties the sheet's list of columns as it goes, which halves the memory that a large table takes."""
    size = len(sheet.columns[0]) if sheet.columns else 0
    if not size:
        raise InputError(f"{sheet.origin} has no rows")
    check_size(sheet.origin, size, len(sheet.columns))
    columns = []
    for name in unique_headings(sheet.headings):
        column = sheet.columns.pop(0)
        if kinds.get(name) != "ignore":
            columns.append(Cells(sheet, name, column))
    marks = {mark for cells in columns for mark in cells.marks}
    fields = {}
    while columns:
        cells = columns.pop(0)
        kind = kinds.get(cells.name)
        fields[cells.name] = typed(cells, kind if kind in KINDS[1:] else None, marks)
    key = tuple(name for name in fields if kinds.get(name) == "key") or sheet.key
    if not key or not set(key) <= set(fields):
        key = key_of([field for field in fields.values() if kinds.get(field.name) in (None, "text")])
    return Table(sheet.name, size, fields, key, sheet.foreign_keys, sheet.notes, sheet.schema)


def _linked(table: Table, tables: Mapping[str, Table], kinds: Mapping[str, str]) -> Table:
    keys = {}
    for key in table.foreign_keys or implied_keys(table, tables):
        if (target := tables.get(key.table)) and not kinds.keys() & key.columns:
            key = replace(key, targets=key.targets or target.key)
            if set(key.targets) <= set(target.fields) and set(key.columns) <= set(table.fields):
                keys[key.columns] = key
    for name, kind in kinds.items():
        if kind.startswith("link:"):
            target = tables.get(kind.removeprefix("link:"))
            if target is None or len(target.key) != 1:
                raise InputError(
                    f"{option('columns', {name: kind})} needs a table of that name, with one key column"
                )
            keys[name,] = ForeignKey((name,), target.name, target.key)
    plain = {name for columns in (*keys, table.key[:1] * (len(table.key) == 1)) for name in columns}
    fields = {
        name: replace(field, is_category=False) if name in plain else field for name, field in table.fields.items()
    }
    return replace(table, fields=fields, foreign_keys=tuple(keys.values()))


def described(table: Table) -> list[str]:
    """What each column was taken for, and whatever was left out."""
    groups: dict[str, list[str]] = defaultdict(list)
    links = {name: key.table for key in table.foreign_keys for name in key.columns}
    nouns = {"integer": "numbers", "decimal": "numbers", "date": "dates", "time": "times", "text": "text"}
    for name, field in table.fields.items():
        if name in links:
            groups["links"].append(f"{name} (to {links[name]})")
        elif name not in table.key:
            noun = "categories" if field.is_category else nouns[field.type]
            groups[noun if len(field.values) else "empty"].append(name)
    parts = [counted(table.size, "row"), _on_key(table)]
    for noun, names in groups.items():
        more = f" and {len(names) - _LISTED:,} more" * (len(names) > _LISTED)
        parts.append(f"{noun}: {', '.join(names[:_LISTED])}{more}")
    remarks = [f"the column {field.name} has {field.remark}" for field in table.fields.values() if field.remark]
    return [one_line(f"{table.name}: {note}") for note in ("; ".join(parts), *table.notes, *remarks)]


def _on_key(table: Table) -> str:
    if not table.key:
        return "no key, so the rows are numbered"
    cells = key_cells(table, table.key)
    odd = {"blank": cells.null_count, "repeated": table.size - cells.null_count - pc.count_distinct(cells).as_py()}
    faults = ", ".join(f"{count:,} {fault}" for fault, count in odd.items() if count)
    return f"key: {' + '.join(table.key)}" + f" ({faults})" * bool(faults)
