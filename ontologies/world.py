"""Triples into and out of an owlready2 World.

Rows go straight into the quadstore. owlready2's own loader would download imports, import the Python module that an
annotation names, abort on one ill-typed number, and misread valid N-Triples.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from decimal import Decimal
from itertools import chain, count
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from .model.literals import (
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
from .reading.terms import BLANK, OWL, is_blank
from .reading.triples import Triples

if TYPE_CHECKING:
    from owlready2 import World

_OWLREADY_DIRECTIVES = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#"
_SQLITE_INTEGERS = 2**63
_ROWS_AT_ONCE = 100_000


def new_world() -> "World":
    from owlready2 import World

    return World()


def add_ontology(world: "World", iri: str, triples: Triples) -> None:
    graph: Any = world.graph
    context = _context(world, iri)
    datatypes = sorted({literal.datatype for literal in triples.literals})
    storids = _storids(graph, [*triples.names, *datatypes])
    datatype_ids = dict(zip(datatypes, storids[len(triples.names) :].tolist(), strict=True))
    stored = [
        (_stored_value(literal), f"@{literal.language}" if literal.language else datatype_ids[literal.datatype])
        for literal in triples.literals
    ]
    predicates = {*triples.links_by_predicate, *triples.values_by_predicate}
    unsafe = triples.mask(
        [triples.nodes[p] for p in predicates if p == OWL + "imports" or p.startswith(_OWLREADY_DIRECTIVES)]
    )
    links = storids[triples.links[~unsafe[triples.links[:, 1]]]]
    # In the order of the quadstore's unique index, which is then filled by appending.
    links = links[np.lexsort((links[:, 0], links[:, 1], links[:, 2]))]
    values = triples.values[~unsafe[triples.values[:, 1]]]
    values = np.column_stack([storids[values[:, :2]], values[:, 2]])
    with _without_lookup_indexes(graph, len(links) + len(values)):
        graph.db.executemany(f"INSERT OR IGNORE INTO objs VALUES ({context},?,?,?)", _rows(links))
        facts = ((s, p, *stored[position]) for s, p, position in _rows(values))
        graph.db.executemany(f"INSERT OR IGNORE INTO datas VALUES ({context},?,?,?,?)", facts)


def load_properties(world: "World") -> None:
    """owlready2 offers a property as an attribute of individuals only once it has made the property's object."""
    for declared in (world.object_properties, world.data_properties):
        with suppress(TypeError):  # It has no object for a property that is also a class.
            list(declared())


def stored_triples(world: "World") -> Triples:
    """Everything in the quadstore. Reading the tables is 25 times faster than walking owlready2's objects."""
    execute = world.graph.execute  # pyright: ignore[reportOptionalMemberAccess]
    blanks, last = execute("SELECT current_blank, current_resource FROM store").fetchone()
    names = [f"{BLANK}{node}" for node in range(last + blanks + 1)]
    for storid, iri in execute("SELECT storid, iri FROM resources"):
        names[storid] = iri
    links = np.fromiter(chain.from_iterable(execute("SELECT s, p, o FROM objs")), np.int64).reshape(-1, 3)
    positions: dict[tuple[Any, Any], int] = defaultdict(count().__next__)
    rows = ((s, p, positions[o, d]) for s, p, o, d in execute("SELECT s, p, o, d FROM datas"))
    values = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
    literals = [
        Literal(value, LANG_STRING, kind[1:]) if isinstance(kind, str) else _literal(value, names[kind])
        for value, kind in positions
    ]
    # Blank nodes have negative ids.
    return Triples(
        names, literals, np.where(links < 0, last - links, links), np.where(values < 0, last - values, values)
    )


def add_links(world: "World", iri: str, links: list[tuple[int, str, int]]) -> None:
    """Add an ontology of links between nodes of `stored_triples(world)`."""
    graph: Any = world.graph
    (last,) = graph.execute("SELECT current_resource FROM store").fetchone()
    predicates = sorted({predicate for _, predicate, _ in links})
    storids = dict(zip(predicates, _storids(graph, predicates).tolist(), strict=True))
    rows = ((last - s if s > last else s, storids[p], last - o if o > last else o) for s, p, o in links)
    graph.db.executemany(f"INSERT OR IGNORE INTO objs VALUES ({_context(world, iri)},?,?,?)", rows)


@contextmanager
def _without_lookup_indexes(graph: Any, new_rows: int) -> Iterator[None]:
    """Building an index afterwards is faster than keeping it up, unless the rows are few beside the old ones."""
    old_rows = sum(
        graph.execute(f"SELECT max(rowid) FROM {table}").fetchone()[0] or 0 for table in ("objs", "datas")
    )
    query = "SELECT name, sql FROM sqlite_master WHERE tbl_name IN ('objs', 'datas') AND sql LIKE 'CREATE INDEX%'"
    indexes = graph.execute(query).fetchall() if new_rows > old_rows else []
    for name, _ in indexes:
        graph.execute(f"DROP INDEX {name}")
    yield
    for _, definition in indexes:
        graph.execute(definition)


def _context(world: Any, iri: str) -> int:
    return world.get_ontology(iri).graph.c


def _rows(table: np.ndarray) -> Iterator[tuple[int, ...]]:
    slices = (table[start : start + _ROWS_AT_ONCE] for start in range(0, len(table), _ROWS_AT_ONCE))
    return chain.from_iterable(zip(*rows.T.tolist(), strict=True) for rows in slices)


def _storids(graph: Any, names: list[str]) -> np.ndarray:
    known = dict(graph.execute("SELECT iri, storid FROM resources"))
    blanks, last = graph.execute("SELECT current_blank, current_resource FROM store").fetchone()
    new = sorted({name for name in names if name not in known and not is_blank(name)})
    known.update(zip(new, count(last + 1)))
    graph.db.executemany("INSERT INTO resources VALUES (?,?)", zip(count(last + 1), new))
    fresh = count(-blanks - 1, -1)
    storids = np.array([known.get(name) or next(fresh) for name in names], dtype=np.int64)
    graph.execute("UPDATE store SET current_blank=?, current_resource=?", (-next(fresh) - 1, last + len(new)))
    return storids


def _stored_value(literal: Literal) -> str | int | float:
    """Numbers as owlready2 keeps them, where that loses nothing."""
    if literal.datatype == STRING:
        return literal.lexical
    space = value_space(literal.datatype)
    if space not in ORDERED_SPACES and space != BOOLEAN:
        return literal.lexical
    text = literal.lexical.strip()
    if space not in (BOOLEAN, DECIMAL, DOUBLE, FLOAT):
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


def _literal(value: str | int | float, datatype: str) -> Literal:
    if datatype == DECIMAL and isinstance(value, float):
        return Literal(format(Decimal(repr(value)), "f"), DECIMAL)
    return Literal(str(value), datatype)
