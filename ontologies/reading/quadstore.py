"""Everything that depends on owlready2's private quadstore, and so on its exact version.

docs/benchmarks.md compares these functions with owlready2's public loader and writer.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from itertools import chain, count, islice
from math import isfinite
from typing import Any

import numpy as np

from ..model.iris import BLANK, TYPE, is_blank
from ..model.literals import (
    BOOLEAN,
    DECIMAL,
    DOUBLE,
    FLOAT,
    INTEGER_BOUNDS,
    LANG_STRING,
    ORDERED_SPACES,
    STRING,
    Literal,
    value_of,
    value_space,
)
from .triples import Triples

_NUMBER_SPACES = (DECIMAL, DOUBLE, FLOAT)

_SQLITE_INTEGERS = 2**63
_ROWS_AT_ONCE = 100_000
_ROWS_A_STATEMENT = 200
"""Older versions of SQLite take at most 999 parameters."""


def read(world: Any, ontologies: Iterable[Any]) -> Triples:
    """The statements of some of a World's ontologies."""
    execute, within = world.graph.execute, _within(ontologies)
    blanks, last = execute("SELECT current_blank, current_resource FROM store").fetchone()
    names = [BLANK] * (last + 1) + [f"{BLANK}{number:09}" for number in range(blanks)]
    for storid, iri in execute("SELECT storid, iri FROM resources"):
        names[storid] = iri
    rows = execute(f"SELECT s, p, o FROM objs WHERE {within}")
    links = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
    positions: dict[tuple[Any, Any], int] = defaultdict(count().__next__)
    rows = ((s, p, positions[o, d]) for s, p, o, d in execute(f"SELECT s, p, o, d FROM datas WHERE {within}"))
    values = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
    literals = [_literal(value, kind, names) for value, kind in positions]
    # Blank nodes have negative ids.
    return Triples(names, literals, *(np.where(ids < 0, last - ids, ids) for ids in (links, values)))


def has_type(world: Any, ontologies: Iterable[Any], iri: str, kind: str) -> bool:
    """Whether one of the ontologies has this statement.

    owlready2's public way to ask creates a Python object, which can fail for an IRI that names two kinds of thing.
    """
    storid = "(SELECT storid FROM resources WHERE iri=?)"
    query = f"SELECT 1 FROM objs WHERE s={storid} AND p={storid} AND o={storid} AND {_within(ontologies)}"
    return world.graph.execute(query, (iri, TYPE, kind)).fetchone() is not None


def is_read_only(world: Any) -> bool:
    return world.graph.read_only


def insert(ontology: Any, triples: Triples) -> None:
    """Add statements as owlready2's loader would, but faster, and with every value kept exactly."""
    graph = ontology.world.graph
    with ontology:  # This marks it as loaded, so that `ontology.load()` downloads nothing.
        context = ontology.graph.c
    datatypes = sorted({literal.datatype for literal in triples.literals})
    storids = _storids(graph, [*triples.names, *datatypes])
    datatype_ids = dict(zip(datatypes, storids[len(triples.names) :].tolist(), strict=True))
    stored = [
        (_stored_value(literal), f"@{literal.language}" if literal.language else datatype_ids[literal.datatype])
        for literal in triples.literals
    ]
    links = storids[triples.links]
    # In the order of the quadstore's unique index, which is then filled by appending.
    links = links[np.lexsort((links[:, 0], links[:, 1], links[:, 2]))]
    values = np.column_stack([storids[triples.values[:, :2]], triples.values[:, 2]])
    with _without_lookup_indexes(graph, len(triples)):
        _insert_rows(graph, "objs", f"({context},?,?,?)", _rows(links))
        facts = ((s, p, *stored[position]) for s, p, position in _rows(values))
        _insert_rows(graph, "datas", f"({context},?,?,?,?)", facts)
    graph.analyze()  # SQLite plans owlready2's queries by these statistics.


def _stored_value(literal: Literal) -> str | int | float:
    """A value as owlready2 keeps it. A number stays text if it is ill-typed, or if SQLite would round it."""
    space = value_space(literal.datatype)
    if space not in ORDERED_SPACES and space != BOOLEAN:
        return literal.lexical
    text = literal.lexical.strip()
    if space not in (BOOLEAN, *_NUMBER_SPACES):
        return text
    try:
        value = value_of(literal)
    except ValueError:
        return text
    if space == BOOLEAN:
        return "true" if value else "false"
    if literal.datatype in INTEGER_BOUNDS:
        return int(value) if -_SQLITE_INTEGERS <= value < _SQLITE_INTEGERS else text
    number = float(text)
    return number if isfinite(number) and (space != DECIMAL or Decimal(repr(number)) == value) else text


def _literal(value: str | int | float, kind: str | int | None, names: list[str]) -> Literal:
    """`kind` is a language after `@`, the id of a datatype, or nothing."""
    if isinstance(kind, str) and kind:
        return Literal(str(value), LANG_STRING, kind[1:].lower())
    datatype = names[kind] if kind else STRING
    if datatype == DECIMAL and isinstance(value, float):
        return Literal(format(Decimal(repr(value)), "f"), DECIMAL)
    return Literal(str(value).replace("inf", "INF") if isinstance(value, float) else str(value), datatype)


def _within(ontologies: Iterable[Any]) -> str:
    # The + keeps SQLite from going through its index on c, which is slower than reading every row.
    return f"+c IN ({','.join(str(ontology.graph.c) for ontology in ontologies)})"


@contextmanager
def _without_lookup_indexes(graph: Any, new_rows: int) -> Iterator[None]:
    """Drop SQLite's indexes during a large insert. Rebuilding them is faster than updating them row by row."""
    old_rows = sum(graph.execute(f"SELECT max(rowid) FROM {name}").fetchone()[0] or 0 for name in ("objs", "datas"))
    query = "SELECT name, sql FROM sqlite_master WHERE tbl_name IN ('objs', 'datas') AND sql LIKE 'CREATE INDEX%'"
    indexes = graph.execute(query).fetchall() if new_rows > old_rows else []
    for name, _ in indexes:
        graph.execute(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        graph.execute(definition)


def _insert_rows(graph: Any, table: str, template: str, rows: Iterator[tuple[Any, ...]]) -> None:
    """Many rows to a statement, which is faster than `executemany`."""
    while batch := list(islice(rows, _ROWS_A_STATEMENT)):
        statement = f"INSERT OR IGNORE INTO {table} VALUES {','.join([template] * len(batch))}"
        graph.db.execute(statement, list(chain.from_iterable(batch)))


def _rows(table: np.ndarray) -> Iterator[tuple[int, ...]]:
    slices = (table[start : start + _ROWS_AT_ONCE] for start in range(0, len(table), _ROWS_AT_ONCE))
    return chain.from_iterable(zip(*rows.T.tolist(), strict=True) for rows in slices)


def _storids(graph: Any, names: list[str]) -> np.ndarray:
    known = dict(graph.execute("SELECT iri, storid FROM resources"))
    blanks, last = graph.execute("SELECT current_blank, current_resource FROM store").fetchone()
    new = sorted({name for name in names if name not in known and not is_blank(name)})
    known.update(zip(new, count(last + 1)))
    _insert_rows(graph, "resources", "(?,?)", zip(count(last + 1), new))
    fresh = count(-blanks - 1, -1)
    storids = np.array([known.get(name) or next(fresh) for name in names], dtype=np.int64)
    graph.execute("UPDATE store SET current_blank=?, current_resource=?", (-next(fresh) - 1, last + len(new)))
    return storids
