"""The yes-or-no facts that a definition may mention: classes and, in the full language, shared values."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, vstack

from ...ontologies.index import Column, Ids, Index, pack
from ...ontologies.model.concepts import Concept, DataSome, DataValue, HasSelf, HasValue, Named, Role
from ...ontologies.model.iris import XSD
from ...ontologies.model.literals import (
    ANY_LITERAL,
    BOOLEAN,
    DECIMAL,
    UNREADABLE,
    YEAR,
    Datatype,
    is_ordered,
    value_of,
)
from ..fits import Language
from ..scoring.score import cost
from .bitsets import scramble

MANY = 3
"""A value or individual may be mentioned only if this many share it. Otherwise it would just name them."""
_MOST_CODES = 16
_CODES = (DECIMAL, YEAR, XSD + "gMonth", XSD + "gDay")
_MANY_FILLERS = 5
_LONG_RUN = 100
_IDENTIFIERS = frozenset({"id", "identifier", "uid", "isbn", "issn", "serial"})
_ORDINALS = frozenset({"rank", "ranking", "position", "place", "year"})

_Group = tuple[csr_array, Callable[[int], Concept], bool]


class Atoms:
    """A row of `holders` for each atom, classes first. `valued` atoms name one value or individual."""

    def __init__(self, index: Index, language: Language) -> None:
        groups = [group for group in _groups(index, language) if len(group[0].indptr) > 1]
        sizes = [len(holders.indptr) - 1 for holders, _, _ in groups]
        empty = csr_array((0, index.size), dtype=np.bool_)
        self.holders = csr_array(vstack([empty, *(group[0] for group in groups)], format="csr", dtype=np.bool_))
        self.sizes = np.diff(self.holders.indptr)
        self.costs = np.repeat(np.array([cost(concept(0)) for _, concept, _ in groups], np.int64), sizes)
        self.valued = np.repeat(np.array([valued for _, _, valued in groups], np.bool_), sizes)
        self._starts = np.cumsum([0, *sizes]).tolist()
        self._concepts = [concept for _, concept, _ in groups]

    @cached_property
    def by_individual(self) -> csr_array:
        return csr_array(self.holders.T)

    def concept(self, atom: int) -> Concept:
        group = bisect_right(self._starts, atom) - 1
        return self._concepts[group](atom - self._starts[group])


def class_order(index: Index) -> Ids:
    """The rows of the classes that have members, most specific first: the order in which they win ties."""
    sizes = np.diff(index.types.indptr)
    ancestors = np.array([len(index.superclasses.get(iri, ())) for iri in index.classes], np.int64)
    order = np.lexsort((-ancestors, sizes))
    return order[sizes[order] > 0]


def without_deprecated(index: Index) -> Index:
    """The index with no members in deprecated classes and properties. If they have none, it is not copied."""
    current = np.array([iri not in index.deprecated for iri in index.classes], np.bool_)
    roles = {iri: pairs for iri, pairs in index.roles.items() if iri not in index.deprecated or not pairs.nnz}
    columns = {iri: own for iri, own in index.columns.items() if iri not in index.deprecated or not own}
    keeps_properties = len(roles) == len(index.roles) and len(columns) == len(index.columns)
    if keeps_properties and not np.diff(index.types.indptr)[~current].any():
        return index
    types = csr_array(index.types.multiply(current[:, None]))
    types.eliminate_zeros()
    return replace(index, types=types, roles=roles, columns=columns)


def kinds_of(index: Index) -> Ids:
    """A number for each named individual, the same for those in the same classes."""
    sums = np.zeros(index.size, np.uint64)
    np.add.at(
        sums, index.types.indices, scramble(np.arange(len(index.classes))).repeat(np.diff(index.types.indptr))
    )
    return np.unique(sums[: index.named_count], return_inverse=True)[1]


def roles_of(index: Index, language: Language) -> list[Role]:
    """The roles that have pairs, less any inverse that has the same pairs as a named property."""
    roles = [Role(iri) for iri, matrix in index.roles.items() if matrix.nnz]
    if language == "alc":
        return roles
    stated = {_fingerprint(index.matrix(role)) for role in roles}
    return roles + [role for role in map(Role.inverted, roles) if _fingerprint(index.matrix(role)) not in stated]


def popular_roles(index: Index) -> dict[Role, Role]:
    """The inverses, stated or not, that have many fillers on average, each with the role that it inverts."""
    stated = {_fingerprint(matrix): Role(iri) for iri, matrix in index.roles.items() if matrix.nnz}
    popular = {}
    for role in stated.values():
        back = index.matrix(role.inverted())
        if back.nnz >= _MANY_FILLERS * np.count_nonzero(np.diff(back.indptr)):
            popular[stated.get(_fingerprint(back), role.inverted())] = role
    return popular


def is_identifier(index: Index, property_: str) -> bool:
    """Whether the property is an identifier, so that the order of its values means nothing.

    It is one if its name says so. It is also one if it numbers many individuals one by one, unless its name says
    that it is a rank.
    """
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", re.split(r"[#/:]", property_)[-1])
    words = [word.lower() for word in words]
    if words and words[-1] in _IDENTIFIERS:
        return True
    column, *others = index.columns[property_]
    if others or column.space != DECIMAL or _ORDINALS.intersection(words):
        return False
    count = len(column.literals)
    if count < _LONG_RUN or count != len(column.subjects) or not column.whole.all():
        return False
    return value_of(column.literals[-1]) - value_of(column.literals[0]) < count + count // 10


def value_counts(index: Index, property_: str) -> Ids:
    """How many values each individual has."""
    counts = np.zeros(index.size, np.int64)
    for column in index.columns.get(property_, ()):
        counts += np.bincount(column.subjects, minlength=index.size)
    return counts


def _fingerprint(matrix: csr_array) -> int:
    return int(scramble(pack(*matrix.nonzero())).sum())


def _groups(index: Index, language: Language) -> Iterator[_Group]:
    rows = class_order(index)
    yield csr_array(index.types[rows]), lambda row: Named(index.classes[rows[row]]), False
    if language == "alc":
        return
    for property_, columns in index.columns.items():
        if columns:
            counts = value_counts(index, property_)
            for count in [1, *np.unique(counts[counts > 1])[:_MOST_CODES].tolist()]:
                concept = DataSome(property_, Datatype(ANY_LITERAL), count)
                yield _single(index, np.flatnonzero(counts >= count), concept, valued=count > MANY)
        for column in (column for column in columns if column.space != UNREADABLE):
            is_code = column.space in _CODES and len(columns) == 1 and len(column.literals) <= _MOST_CODES
            if is_code or not is_ordered(column.space):
                yield _shared_values(index, property_, column)
    for role in roles_of(index, language):
        yield _shared_individuals(index, role)
        if not role.inverse and len(loops := np.flatnonzero(index.matrix(role).diagonal())):
            yield _single(index, loops, HasSelf(role))


def _single(index: Index, holders: Ids, concept: Concept, *, valued: bool = False) -> _Group:
    bits = np.zeros((1, index.size), np.bool_)
    bits[0, holders] = True
    return csr_array(bits), lambda _: concept, valued


def _shared_values(index: Index, property_: str, column: Column) -> _Group:
    facts = (np.ones(len(column.ranks), np.bool_), (column.ranks, column.subjects))
    holders = csr_array(facts, shape=(len(column.literals), index.size))
    valued = column.space != BOOLEAN
    ranks = np.flatnonzero(np.diff(holders.indptr) >= (MANY if valued else 1))
    return csr_array(holders[ranks]), lambda row: DataValue(property_, column.literals[ranks[row]]), valued


def _shared_individuals(index: Index, role: Role) -> _Group:
    holders = index.matrix(role.inverted())
    shared = np.flatnonzero(np.diff(holders.indptr)[: index.named_count] >= MANY)
    shared = shared[[index.individuals[each] not in index.deprecated for each in shared]]
    return (
        csr_array(holders[shared], dtype=np.bool_),
        lambda row: HasValue(role, index.individuals[shared[row]]),
        True,
    )
