"""SQLite, DuckDB and a PostgreSQL of the tests' own on loopback, each holding a CSV file as a table."""

import csv
import os
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

from .requirements import missing

PASSWORD = "s3cret-Pw"


@contextmanager
def postgresql():
    """Gives its URL. The server refuses to run as root, so there it runs as the user that Debian made for it."""
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [*filter(None, [shutil.which("initdb")])]
    programs = Path(found[-1]).parent if found else missing("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port, data = probe.getsockname()[1], f"{folder}/data"
        probe.close()
        Path(folder, "password").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)

        def run(program, *arguments):
            subprocess.run(
                [programs / program, "-D", data, *arguments],
                user=user,
                cwd=folder,
                check=True,
                stdout=subprocess.DEVNULL,
            )

        run(
            "initdb",
            "-U",
            "ann",
            "--pwfile=password",
            "--auth=scram-sha-256",
            "-E",
            "UTF8",
            "--locale=C",
            "--no-sync",
        )
        options = f"-p {port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c fsync=off"
        run("pg_ctl", "-w", "-l", "log", "-o", options, "start")
        try:
            yield f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


@contextmanager
def connected(engine, url=None):
    """Whatever it creates is gone afterwards."""
    if engine == "sqlite":
        connection = sqlite3.connect(":memory:")
    elif engine == "duckdb":
        import duckdb

        connection = duckdb.connect(
            config={"autoinstall_known_extensions": False, "autoload_known_extensions": False}
        )
    else:
        import psycopg

        connection = psycopg.connect(url)
    try:
        yield connection
    finally:
        connection.close()


def quoted(text, mark):
    return mark + text.replace(mark, 2 * mark) + mark


def import_csv(connection, path, types=None):
    """As text, unless `types` says otherwise. An empty cell is a null in every other row, as imports differ."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    name, types = quoted(path.stem, '"'), types or {}
    columns = ", ".join(" ".join((quoted(each, '"'), types.get(each, "TEXT"))) for each in header)
    connection.execute(f"CREATE TABLE {name} ({columns})")
    values = (
        ", ".join(
            quoted(cell, "'") if cell or (at % 2 and each not in types) else "NULL"
            for each, cell in zip(header, row, strict=True)
        )
        for at, row in enumerate(rows)
    )
    connection.execute(f"INSERT INTO {name} VALUES ({'), ('.join(values)})")


def plain(value):
    """So that cells compare across databases."""
    if isinstance(value, int | float | Decimal):
        return None if value != value else float(f"{value:.12g}")
    return value
