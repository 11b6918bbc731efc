"""An agent's owlready2 World.

Learned classes go in through owlready2's own loader. The rows of files go straight into the quadstore, because that
loader is slower, imports the Python module that an annotation names, and aborts on one ill-typed number.
"""

import io
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from decimal import Decimal
from itertools import chain, count
from math import isfinite
from typing import TYPE_CHECKING, Any

import numpy as np

from .model.iris import BLANK, OWL, is_blank, legal_iri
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
from .reading.triples import Triples

if TYPE_CHECKING:
    from owlready2 import Ontology, World

_OWLREADY_DIRECTIVES = "http://www.lesfleursdunormal.fr/static/_downloads/owlready_ontology.owl#"
_SQLITE_INTEGERS = 2**63
_ROWS_AT_ONCE = 100_000


class Store:
    """A World that is filled on first use, so that a cache hit reads no file."""

    def __init__(self, contents: Callable[[], Iterable[tuple[str, Triples]]]) -> None:
        self._contents = contents
        self._world: Any = None
        self._loaded: list[str] = []
        """The base IRIs of the ontologies that the index is compiled from."""
        self._pending: dict[str, Callable[[], Triples]] = {}
        self._users_own = self._in_use = False

    @classmethod
    def around(cls, given: Any) -> "Store":
        """A user's World, or one of its ontologies with what that imports."""
        store, world = cls(list), given.world
        store._world, store._users_own, store._in_use = world, True, True
        ontologies = world.ontologies.values() if given is world else given.indirectly_imported_ontologies()
        store._loaded = [ontology.base_iri for ontology in ontologies]
        return store

    def world(self) -> "World":
        world = self._filled()
        if not self._in_use:
            self._in_use = True
            # owlready2 offers a property as an attribute of individuals only after making its object.
            for declared in (world.object_properties, world.data_properties, world.annotation_properties):
                with suppress(TypeError):  # It has no object for a property that is also a class.
                    list(declared())
        while self._pending:
            iri = next(iter(self._pending))
            _replace_ontology(world, _home(iri), self._pending.pop(iri)())
        return world

    def define(self, iri: str, triples: Callable[[], Triples]) -> None:
        """Give a learned class an ontology of its own, in place of any earlier one."""
        self._pending[iri] = triples
        if self._in_use:
            self.world()

    def has_learned(self, iri: str) -> bool:
        """Whether a user's World was loaded with this class from an earlier lesson."""
        return self._users_own and _home(iri) in self._loaded

    def including(self, learned: Iterable[str]) -> "Store":
        """On the same World, with these learned classes counted as loaded."""
        store = copy(self)
        store._loaded = [*self._loaded, *map(_home, learned)]
        return store

    def triples(self) -> Triples:
        """What was loaded, without the learned classes."""
        world = self._filled()
        triples = stored_triples(world, [world.get_ontology(iri) for iri in self._loaded])
        return replace(triples, names=list(map(legal_iri, triples.names))) if self._users_own else triples

    def prefixes(self) -> dict[str, str]:
        return {self._world.get_ontology(iri).name: iri for iri in reversed(self._loaded)}

    def _filled(self) -> Any:
        if self._world is None:
            from owlready2 import World

            world = World()
            self._loaded = [_add_ontology(world, iri, triples).base_iri for iri, triples in self._contents()]
            self._world = world
        return self._world


def _home(learned: str) -> str:
    """The base IRI of a learned class's own ontology."""
    return uuid.uuid5(uuid.NAMESPACE_URL, learned).urn + "#"


def _replace_ontology(world: Any, iri: str, triples: Triples) -> None:
    from owlready2 import OwlReadyOntologyParsingError

    world.get_ontology(iri).destroy()
    try:
        with suppress(TypeError):  # A property that is also a class. The triples are in by then.
            world.get_ontology(iri).load(fileobj=io.BytesIO(triples.ntriples().encode()), format="ntriples")
    except (OwlReadyOntologyParsingError, OverflowError):  # An integer of more than 64 bits.
        world.get_ontology(iri).destroy()
        _add_ontology(world, iri, triples)


def _add_ontology(world: Any, iri: str, triples: Triples) -> "Ontology":
    # owlready2 reads `ontology.Name` as the base IRI plus the name, so the base must end in the right / or #.
    slashed = not iri.endswith(("/", "#")) and any(name.startswith(iri + "/") for name in triples.names)
    hashed = slashed and any(name.startswith(iri + "#") for name in triples.names)
    graph, ontology = world.graph, world.get_ontology(iri + "/" * (slashed and not hashed))
    with ontology:  # This marks it as loaded, so that `ontology.load()` downloads nothing.
        context = ontology.graph.c
    datatypes = sorted({literal.datatype for literal in triples.literals})
    storids = _storids(graph, [*triples.names, *datatypes])
    datatype_ids = dict(zip(datatypes, storids[len(triples.names) :].tolist(), strict=True))
    stored = [
        (_stored_value(literal), f"@{literal.language}" if literal.language else datatype_ids[literal.datatype])
        for literal in triples.literals
    ]
    unsafe = triples.named(OWL + "imports", *(p for p in triples.predicates if p.startswith(_OWLREADY_DIRECTIVES)))
    links = storids[triples.links[~unsafe[triples.links[:, 1]]]]
    # In the order of the quadstore's unique index, which is then filled by appending.
    links = links[np.lexsort((links[:, 0], links[:, 1], links[:, 2]))]
    values = triples.values[~unsafe[triples.values[:, 1]]]
    values = np.column_stack([storids[values[:, :2]], values[:, 2]])
    with _without_lookup_indexes(graph, len(links) + len(values)):
        graph.db.executemany(f"INSERT OR IGNORE INTO objs VALUES ({context},?,?,?)", _rows(links))
        facts = ((s, p, *stored[position]) for s, p, position in _rows(values))
        graph.db.executemany(f"INSERT OR IGNORE INTO datas VALUES ({context},?,?,?,?)", facts)
    return ontology


def stored_triples(world: "World", ontologies: Iterable[Any]) -> Triples:
    """Reading the quadstore's tables is 25 times faster than walking owlready2's objects."""
    # The + keeps SQLite from going through its index on c, which is slower than reading every row.
    within = f"WHERE +c IN ({','.join(str(ontology.graph.c) for ontology in ontologies)})"
    execute = world.graph.execute  # pyright: ignore[reportOptionalMemberAccess]
    blanks, last = execute("SELECT current_blank, current_resource FROM store").fetchone()
    names = [f"{BLANK}{node}" for node in range(last + blanks + 1)]
    for storid, iri in execute("SELECT storid, iri FROM resources"):
        names[storid] = iri
    links = np.fromiter(chain.from_iterable(execute(f"SELECT s, p, o FROM objs {within}")), np.int64).reshape(-1, 3)
    positions: dict[tuple[Any, Any], int] = defaultdict(count().__next__)
    rows = ((s, p, positions[o, d]) for s, p, o, d in execute(f"SELECT s, p, o, d FROM datas {within}"))
    values = np.fromiter(chain.from_iterable(rows), np.int64).reshape(-1, 3)
    literals = [_literal(value, kind, names) for value, kind in positions]
    # Blank nodes have negative ids.
    return Triples(names, literals, *(np.where(ids < 0, last - ids, ids) for ids in (links, values)))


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


def _literal(value: str | int | float, kind: str | int | None, names: list[str]) -> Literal:
    """`kind` is a language after `@`, the id of a datatype, or nothing."""
    if isinstance(kind, str) and kind:
        return Literal(str(value), LANG_STRING, kind[1:].lower())
    datatype = names[kind] if kind else STRING
    if datatype == DECIMAL and isinstance(value, float):
        return Literal(format(Decimal(repr(value)), "f"), DECIMAL)
    return Literal(str(value).replace("inf", "INF") if isinstance(value, float) else str(value), datatype)
