"""An RDF graph as arrays of integers."""

import re
import sys
from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyoxigraph as ox

from ...base.errors import InputError
from ..index import Bits, Ids
from ..model.literals import LANG_STRING, STRING, Literal
from ..spelling import excerpt, legal_iri
from .limits import EXPANSION_ALLOWANCE, MAX_IRI_LENGTH, MAX_PREFIX_RATIO
from .terms import BLANK, RDF, is_blank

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

    def linked(self, predicate: str) -> Ids:
        """Rows of subject and object."""
        return self.links_by_predicate.get(predicate, self.links[:0, :2])

    def valued(self, predicate: str) -> Ids:
        """Rows of subject and literal."""
        return self.values_by_predicate.get(predicate, self.values[:0, :2])

    def typed(self, *kinds: str) -> Ids:
        """The nodes that have one of these types."""
        types = self.linked(RDF + "type")
        return np.unique(types[np.isin(types[:, 1], [self.nodes.get(kind, -1) for kind in kinds]), 0])

    def mask(self, *groups: Any) -> Bits:
        """A bit for each node, set for those in the groups."""
        bits = np.zeros(len(self.names), dtype=np.bool_)
        for group in groups:
            bits[np.asarray(group, dtype=np.int64)] = True
        return bits

    def _by_predicate(self, rows: Ids) -> dict[str, Ids]:
        rows = rows[np.argsort(rows[:, 1], kind="stable")]
        predicates, starts = np.unique(rows[:, 1], return_index=True)
        groups = zip(predicates.tolist(), np.split(rows[:, ::2], starts[1:]), strict=False)
        return dict(sorted(((self.names[predicate], group) for predicate, group in groups), key=lambda g: g[0]))


def intern(quads: Iterable[ox.Quad], source_length: int) -> Triples:
    """Number the terms. Named graphs are merged, and statements whose object is a triple are left out."""
    terms = _Terms(room=max(EXPANSION_ALLOWANCE, MAX_PREFIX_RATIO * source_length))
    flat = array("q")
    for quad in quads:
        flat.extend((terms[quad.subject], terms[quad.predicate], terms[quad.object]))
    rows = np.frombuffer(flat, dtype=np.int64).reshape(-1, 3)
    values = rows[(rows[:, 2] < 0) & (rows[:, 2] != _TRIPLE_TERM)]
    values[:, 2] = ~values[:, 2]
    return Triples(list(terms.nodes), terms.literals, rows[rows[:, 2] >= 0], values)


class _Terms(dict[Any, int]):
    """Gives each term a number when it is first met: a node's own, or the complement of a literal's position."""

    def __init__(self, room: int) -> None:
        self.nodes: dict[str, int] = {}
        self.literals: list[Literal] = []
        self._room = room

    def __missing__(self, term: Any) -> int:
        kind = type(term)
        if kind is ox.Triple:
            return _TRIPLE_TERM
        if kind is ox.Literal:
            number = ~len(self.literals)
            self.literals.append(literal := from_term(term))
            name = literal.datatype
        else:
            name = _iri(term.value) if kind is ox.NamedNode else f"{BLANK}{len(self.nodes)}"
            number = self.nodes.setdefault(name, len(self.nodes))
        self._room -= len(name)
        if self._room < 0:
            raise InputError(f"its prefixes expand past the limit of {MAX_PREFIX_RATIO} times the file's size")
        self[term] = number
        return number


def from_term(term: ox.Literal) -> Literal:
    text, language, datatype = term.value, term.language, term.datatype.value
    if datatype == RDF + "PlainLiteral":
        datatype = STRING
        if tagged := re.fullmatch(r"(.*)@([A-Za-z0-9-]*)", text, re.DOTALL):
            text, language = tagged.groups()
    if language:
        return Literal(text, LANG_STRING, "-".join(re.findall("[a-z0-9]+", language.lower())) or "und")
    return Literal(text, STRING if datatype in (STRING, LANG_STRING) else sys.intern(_iri(datatype)))


def quoted_literal(literal: Literal) -> str:
    """As N-Triples writes it."""
    tag = f"@{literal.language}" if literal.language else f"^^<{literal.datatype}>"
    return f"{ox.Literal(literal.lexical)}{tag}"


def _iri(text: str) -> str:
    """With spaces and the like percent-encoded, so that every name can be written anywhere."""
    if len(text) > MAX_IRI_LENGTH:
        raise InputError(f"an IRI is longer than the limit of {MAX_IRI_LENGTH // 2**10} KiB")
    if legal_iri(text) == text:
        return text
    if "<" in text or "\n" in text.strip():
        raise InputError(f"the IRI {excerpt(text)!r} is not closed, or holds a line break")
    return legal_iri(text.strip())
