"""Sheets from a database, which is only ever read. No password gets past this module."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pyarrow as pa
import sqlalchemy
from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError

from ..base.errors import InputError
from ..base.files import reading
from ..base.wording import excerpt
from .arrays import texts
from .files import cell_text, check_size, chosen, column_of
from .model import ForeignKey, Sheet

_SECRET = re.compile("pass|pwd|secret|token|key|credential|odbc_connect|dsn", re.IGNORECASE)
_BATCH = 20_000
_READ_ONLY: dict[str, str] = dict.fromkeys(
    ("postgresql", "mysql", "mariadb", "oracle"), "SET TRANSACTION READ ONLY"
)


def sqlite_sheets(path: Path, wanted: str) -> list[Sheet]:
    with reading(path, 2**40):
        address = f"{path.resolve().as_uri()}?mode=ro"
    engine = sqlalchemy.create_engine("sqlite://", creator=lambda: sqlite3.connect(address, uri=True))
    try:
        return _sheets(engine, wanted, str(path))
    finally:
        engine.dispose()


def parsed_url(text: str) -> tuple[sqlalchemy.URL, str]:
    """The URL, and the table that follows any `#`."""
    match = re.fullmatch(r"(.*)#([^#@/]*)", text, re.DOTALL)
    try:
        url = sqlalchemy.make_url(match[1] if match else text)
    except (SQLAlchemyError, ValueError):
        url = None
    if url is None or "@" in f"{url.host}{url.database if url.host else ''}":
        raise InputError(
            "cannot read the database's URL; write it as postgresql://user:password@host:port/name, "
            "with any @ in the password as %40"
        )
    return url, match[2] if match else ""


def public_url(url: sqlalchemy.URL) -> str:
    query = {name: value for name, value in url.query.items() if not _SECRET.search(name)}
    return sqlalchemy.URL.create(
        url.drivername, url.username, None, url.host, url.port, url.database, query
    ).__str__()


def url_sheets(url: sqlalchemy.URL, wanted: str) -> list[Sheet]:
    url = url.set(drivername="postgresql") if url.drivername == "postgres" else url
    with _explained(url, public_url(url)):
        engine = sqlalchemy.create_engine(url)
    try:
        return engine_sheets(engine, wanted)
    finally:
        engine.dispose()


def engine_sheets(engine: sqlalchemy.Engine, wanted: str = "") -> list[Sheet]:
    return _sheets(engine, wanted, public_url(engine.url))


@contextmanager
def _explained(url: sqlalchemy.URL, origin: str) -> Iterator[None]:
    """The driver's own error is dropped, since its text or its frames may hold the password."""
    try:
        yield
    except (ImportError, NoSuchModuleError) as error:
        raise InputError(f"cannot read {origin}: its driver is not installed ({error})") from None
    except (SQLAlchemyError, sqlite3.Error) as error:
        reason = " ".join(str(getattr(error, "orig", error)).split())
        secrets = [url.password, *(str(value) for name, value in url.query.items() if _SECRET.search(name))]
        for secret in filter(None, secrets):
            reason = reason.replace(secret, "***").replace(quote(secret, safe=""), "***")
        raise InputError(f"cannot read {origin}: {excerpt(reason, 300)}") from None


def _sheets(engine: sqlalchemy.Engine, wanted: str, origin: str) -> list[Sheet]:
    """Every table of the default schema, or the wanted table or view with the tables that it refers to."""
    with _explained(engine.url, origin), engine.connect() as connection:
        if statement := _READ_ONLY.get(engine.dialect.name):
            connection.exec_driver_sql(statement)
        inspector, schema = sqlalchemy.inspect(connection), None
        if "." in wanted and wanted.partition(".")[0] in inspector.get_schema_names():
            schema, _, wanted = wanted.partition(".")
        names = sorted(inspector.get_table_names(schema))
        queue = [chosen(wanted, names + inspector.get_view_names(schema), origin)] if wanted else list(names)
        sheets = []
        for name in queue:
            sheets.append(sheet := _sheet(connection, inspector, name, schema, origin))
            queue += sorted({key.table for key in sheet.foreign_keys if key.table in names} - set(queue))
    if not (sheets := [sheet for sheet in sheets if sheet.columns and len(sheet.columns[0])]):
        raise InputError(f"{origin} has no table with rows")
    return sheets


def _sheet(connection: sqlalchemy.Connection, inspector: Any, name: str, schema: str | None, origin: str) -> Sheet:
    key = tuple(inspector.get_pk_constraint(name, schema)["constrained_columns"])
    headings = [column["name"] for column in inspector.get_columns(name, schema)]
    table = sqlalchemy.table(name, *map(sqlalchemy.column, headings), schema=schema)
    query = sqlalchemy.select(table)
    if connection.dialect.name != "sqlite":  # Only SQLite gives rows in the same order each time.
        query = query.order_by(*(table.c[column] for column in key))
    batches, count = [], 0
    for rows in connection.execute(query, execution_options={"yield_per": _BATCH}).partitions(_BATCH):
        check_size(f"{origin}, table {excerpt(name)}", count := count + len(rows), len(headings))
        batches.append([column_of(column) for column in zip(*rows, strict=True)])
    links = tuple(
        ForeignKey(tuple(each["constrained_columns"]), each["referred_table"], tuple(each["referred_columns"]))
        for each in inspector.get_foreign_keys(name, schema)
    )
    columns = [_joined(parts) for parts in zip(*batches, strict=True)]
    return Sheet(name, headings, columns, f"{origin}, table {excerpt(name)}", None, key, links, schema=schema or "")


def _joined(parts: tuple[pa.Array, ...]) -> pa.Array:
    try:
        return pa.concat_tables([pa.table([part], ["a"]) for part in parts], promote_options="permissive").column(0)
    except pa.ArrowException:
        return texts([cell_text(value) for part in parts for value in part.to_pylist()])
