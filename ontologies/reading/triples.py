"""An RDF graph as arrays of integers."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from hashlib import sha256
from itertools import chain, count
from operator import attrgetter
from typing import Any

import numpy as np
import pyoxigraph as ox

from ...base.errors import InputError
from ...base.files import EXPANSION_ALLOWANCE
from ...base.wording import excerpt
from ..index import Bits, Ids
from ..model.iris import BLANK, FIRST, NIL, RDF, REST, TYPE, is_blank, legal_iri
from ..model.literals import LANG_STRING, STRING, Literal
from .limits import MAX_IRI_LENGTH, MAX_PREFIX_RATIO

Term = str | Literal
Statement = tuple[str, str, Term]

_TRIPLE_TERM = -(2**62)


@dataclass(frozen=True, eq=False)
class Triples:
    names: list[str]
    """For each node its IRI, or a label that starts with `_:`."""
    literals: list[Literal]
    links: Ids
    """Rows of subject, predicate and object nodes."""
    values: Ids
    """Rows of subject node, predicate node and position in `literals`."""

    @classmethod
    def of(cls, statements: Iterable[Statement]) -> "Triples":
        nodes: dict[str, int] = defaultdict(count().__next__)
        literals: dict[Literal, int] = defaultdict(count().__next__)
        links, values = array("q"), array("q")
        for s, p, o in statements:
            rows, numbers = (values, literals) if isinstance(o, Literal) else (links, nodes)
            rows.extend((nodes[s], nodes[p], numbers[o]))  # pyright: ignore[reportArgumentType]
        return cls([*nodes], [*literals], *(np.array(rows, np.int64).reshape(-1, 3) for rows in (links, values)))

    def __len__(self) -> int:
        return len(self.links) + len(self.values)

    def __add__(self, other: "Triples") -> "Triples":
        """The union. Blank nodes are renamed, so that those of the two graphs stay apart."""
        added = [f"{BLANK}{len(self.names)}x{n}" if is_blank(name) else name for n, name in enumerate(other.names)]
        names, nodes = _extended(self.names, added)
        literals, positions = _extended(self.literals, other.literals)
        values = np.column_stack([nodes[other.values[:, :2]], positions[other.values[:, 2]]])
        links = np.vstack([self.links, nodes[other.links]])
        return Triples(names, literals, links, np.vstack([self.values, values]))

    @cached_property
    def nodes(self) -> dict[str, int]:
        return {name: node for node, name in enumerate(self.names)}

    @cached_property
    def blanks(self) -> Bits:
        return np.fromiter(map(is_blank, self.names), np.bool_, len(self.names))

    @cached_property
    def links_by_predicate(self) -> dict[str, Ids]:
        return self._by_predicate(self.links)

    @cached_property
    def values_by_predicate(self) -> dict[str, Ids]:
        return self._by_predicate(self.values)

    @property
    def predicates(self) -> set[str]:
        return {*self.links_by_predicate, *self.values_by_predicate}

    def linked(self, predicate: str) -> Ids:
        """Rows of subject and object."""
        return self.links_by_predicate.get(predicate, self.links[:0, :2])

    def valued(self, predicate: str) -> Ids:
        """Rows of subject and literal."""
        return self.values_by_predicate.get(predicate, self.values[:0, :2])

    def typed(self, *kinds: str) -> Ids:
        """The nodes that have one of these types."""
        types = self.linked(TYPE)
        return np.unique(types[np.isin(types[:, 1], [self.nodes.get(kind, -1) for kind in kinds]), 0])

    def mask(self, *groups: Any) -> Bits:
        """A bit for each node, set for those in the groups."""
        bits = np.zeros(len(self.names), dtype=np.bool_)
        for group in groups:
            bits[np.asarray(group, dtype=np.int64)] = True
        return bits

    def named(self, *iris: str) -> Bits:
        return self.mask([self.nodes[iri] for iri in iris if iri in self.nodes])

    def with_rows(self, predicate: str, rows: Ids) -> "Triples":
        """With more links, given as rows of subject and object."""
        names, (node,) = _extended(self.names, [predicate])
        return replace(self, names=names, links=np.vstack([self.links, np.insert(rows, 1, node, 1)]))

    def with_type(self, nodes: Ids, kind: str) -> "Triples":
        names, (node,) = _extended(self.names, [kind])
        return replace(self, names=names).with_rows(TYPE, np.column_stack([nodes, np.full(len(nodes), node)]))

    def without_subjects(self, nodes: Bits) -> "Triples":
        links, values = (rows[~nodes[rows[:, 0]]] for rows in (self.links, self.values))
        return replace(self, links=links, values=values)

    def without_predicates(self, *iris: str) -> "Triples":
        dropped = self.named(*iris)
        links, values = (rows[~dropped[rows[:, 1]]] for rows in (self.links, self.values))
        return replace(self, links=links, values=values)

    def statements(self) -> Iterator[Statement]:
        return self._spelt(self.names, self.literals)

    def ntriples(self, blank: str = "_:b{}") -> Iterator[str]:
        """A line for each statement. `blank` is the format of a blank node's number."""
        nodes = [blank.format(node) if is_blank(name) else f"<{name}>" for node, name in enumerate(self.names)]
        return (f"{s} {p} {o} .\n" for s, p, o in self._spelt(nodes, list(map(quoted_literal, self.literals))))

    def checksum(self) -> str:
        """It ignores the order of statements, and the labels of blank nodes."""
        return sha256("".join(sorted(set(self.ntriples(blank="[]")))).encode()).hexdigest()

    def _spelt(self, nodes: Sequence[str], literals: Sequence[Term]) -> Iterator[Any]:
        for rows, objects in ((self.links, nodes), (self.values, literals)):
            yield from ((nodes[s], nodes[p], objects[o]) for s, p, o in zip(*rows.T.tolist(), strict=True))

    def _by_predicate(self, rows: Ids) -> dict[str, Ids]:
        rows = rows[np.argsort(rows[:, 1], kind="stable")]
        predicates, starts = np.unique(rows[:, 1], return_index=True)
        groups = zip(predicates.tolist(), np.split(rows[:, ::2], starts[1:]), strict=False)
        return dict(sorted(((self.names[predicate], group) for predicate, group in groups), key=lambda g: g[0]))


class GraphBuilder:
    """Collects statements, with blank nodes and lists made as they are needed."""

    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self._numbers = count()

    def add(self, subject: str, predicate: str, object_: Term) -> None:
        self.statements.append((subject, predicate, object_))

    def blank(self, *statements: tuple[str, Term]) -> str:
        node = f"{BLANK}b{next(self._numbers):08}"  # Padded, because Turtle is written in the order of labels.
        self.statements += ((node, *statement) for statement in statements)
        return node

    def collection(self, items: Iterable[Term], *types: str) -> str:
        rest = NIL
        for item in reversed(list(items)):
            rest = self.blank((FIRST, item), (REST, rest), *((TYPE, kind) for kind in types))
        return rest


def _extended(terms: list[Any], more: list[Any]) -> tuple[list[Any], Ids]:
    """`terms` with the new ones among `more` appended, and where each of `more` then stands."""
    positions = dict(zip(terms, count()))
    new = [term for term in dict.fromkeys(more) if term not in positions]
    positions.update(zip(new, count(len(terms))))
    return terms + new, np.array([positions[term] for term in more], np.int64)


def reached(start: Bits, edges: Ids, allowed: Bits) -> Bits:
    """The start, and the allowed nodes that edges lead to from it."""
    found = start.copy()
    edges = edges[allowed[edges[:, 1]] & ~start[edges[:, 1]]]
    pending = edges[start[edges[:, 0]], 1].tolist()
    successors: dict[int, list[int]] = defaultdict(list)
    for source, target in edges.tolist() if pending else ():
        successors[source].append(target)
    while pending:
        if not found[node := pending.pop()]:
            found[node] = True
            pending += successors[node]
    return found


def from_graph(graph: Iterable[Any]) -> Triples:
    """From an rdflib graph or data set."""
    import rdflib

    @cache
    def converted(term: Any) -> Any:
        if isinstance(term, rdflib.Literal):
            return checked_literal(str(term), str(term.datatype or STRING), term.language)
        return BLANK + str(term) if isinstance(term, rdflib.BNode) else checked_iri(str(term))

    # rdflib's order varies from one process to the next.
    statements = ((converted(s), converted(p), converted(o)) for s, p, o, *_ in graph)
    return Triples.of(sorted(statements, key=lambda triple: (triple[0], triple[1], str(triple[2]))))


class Expansion:
    """Refuses a file whose names, with their prefixes expanded, are far longer than the file."""

    def __init__(self, source_length: int) -> None:
        self._room = max(EXPANSION_ALLOWANCE, MAX_PREFIX_RATIO * source_length)

    def counted(self, name: str) -> str:
        self._room -= len(name)
        if self._room < 0:
            raise InputError(f"its prefixes expand past the limit of {MAX_PREFIX_RATIO} times the file's size")
        return name


def intern(quads: Iterable[ox.Quad], source_length: int) -> Triples:
    """Number the terms. Named graphs are merged, and statements whose object is a triple are left out."""
    terms = _TermNumbers(Expansion(source_length))
    flat = chain.from_iterable(map(attrgetter("subject", "predicate", "object"), quads))
    rows = np.fromiter(map(terms.__getitem__, flat), np.int64).reshape(-1, 3)
    values = rows[(rows[:, 2] < 0) & (rows[:, 2] != _TRIPLE_TERM)]
    values[:, 2] = ~values[:, 2]
    return Triples(list(terms.nodes), terms.literals, rows[rows[:, 2] >= 0], values)


class _TermNumbers(dict[Any, int]):
    """Numbers terms as they are met. A node gets its position, and a literal `~position`, which is negative."""

    def __init__(self, expansion: Expansion) -> None:
        self.nodes: dict[str, int] = {}
        self.literals: list[Literal] = []
        self._expansion = expansion

    def __missing__(self, term: Any) -> int:
        kind = type(term)
        if kind is ox.Triple:
            return _TRIPLE_TERM
        if kind is ox.Literal:
            number = ~len(self.literals)
            self.literals.append(literal := from_term(term))
            name = literal.datatype
        else:
            name = checked_iri(term.value) if kind is ox.NamedNode else f"{BLANK}{len(self.nodes)}"
            number = self.nodes.setdefault(name, len(self.nodes))
        self._expansion.counted(name)
        self[term] = number
        return number


def from_term(term: ox.Literal) -> Literal:
    return checked_literal(term.value, term.datatype.value, term.language)


def checked_literal(text: str, datatype: str, language: str | None = None) -> Literal:
    if datatype == RDF + "PlainLiteral":
        datatype = STRING
        if tagged := re.fullmatch(r"(.*)@([A-Za-z0-9-]*)", text, re.DOTALL):
            text, language = tagged.groups()
    if language:
        return Literal(text, LANG_STRING, "-".join(re.findall("[a-z0-9]+", language.lower())) or "und")
    return Literal(text, STRING if datatype in (STRING, LANG_STRING) else _datatype(datatype))


@lru_cache
def _datatype(iri: str) -> str:
    return checked_iri(iri)


def quoted_literal(literal: Literal) -> str:
    """As N-Triples writes it."""
    tag = f"@{literal.language}" if literal.language else f"^^<{literal.datatype}>"
    return f"{ox.Literal(literal.lexical)}{tag}"


def checked_iri(text: str) -> str:
    """With spaces and the like percent-encoded, so that every name can be written anywhere."""
    if len(text) > MAX_IRI_LENGTH:
        raise InputError(f"an IRI is longer than the limit of {MAX_IRI_LENGTH // 2**10} KiB")
    if legal_iri(text) == text:
        return text
    if "<" in text or "\n" in text.strip():
        raise InputError(f"the IRI {excerpt(text)!r} is not closed, or holds a line break")
    return legal_iri(text.strip())
