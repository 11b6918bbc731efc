"""The immutable, integer-indexed form of a knowledge base, on which all learning runs."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..model.concepts import Concept, Role
from ..model.literals import Literal, space_of, value_of
from ..model.relations import DataProperty
from ..model.tbox import TBox

Bits = NDArray[np.bool_]
Ids = NDArray[np.int64]
Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """One data property's values in one value space.

    Individual `subjects[i]` has the value `literals[ranks[i]]`. The literals are distinct and sorted by
    value, and the facts by rank, so a threshold is a comparison of integers and loses no precision.
    """

    space: str
    literals: tuple[Literal, ...]
    subjects: Ids
    ranks: Ids

    @cached_property
    def values(self) -> list[Any]:
        return [value_of(literal) for literal in self.literals]

    @cached_property
    def whole(self) -> Bits:
        """In a column of decimals, which values are integers."""
        fractions = (literal.lexical.strip().partition(".")[2] for literal in self.literals)
        return np.array([not fraction.strip("0") for fraction in fractions], bool)

    def cut(self, value: Any, after: bool) -> int:
        """Where a value falls among the ranks: before any equal value or, with `after`, behind it."""
        return (bisect_right if after else bisect_left)(self.literals, value, key=value_of)


@dataclass(frozen=True)
class Rules:
    """The inferences made in loading, which an exported query must repeat since it runs on the original files."""

    domains: tuple[tuple[Role | DataProperty, str], ...] = ()
    """A range is the domain of the inverse."""
    definitions: tuple[tuple[str, Concept], ...] = ()
    """Pairs of a named class and an anonymous class that is directly under it."""
    requirements: tuple[tuple[str, Concept], ...] = ()
    """Each class, or owl:Thing, with an `only`, `value` or `Self` restriction that adds facts about its members."""
    anonymous_types: bool = False
    """Whether an individual is typed with an anonymous class that can add facts about it."""
    type_properties: tuple[str, ...] = ()
    """The properties that were read as rdf:type too."""
    own_members: frozenset[str] = frozenset()
    """The classes that are members of themselves, as the concepts of a thesaurus are."""
    respelt: frozenset[str] = frozenset()
    """The data properties for which some individual has one value in two spellings."""
    mixed_zones: frozenset[str] = frozenset()
    """The data properties that have times both with and without a zone."""


@dataclass(frozen=True, eq=False)
class Index:
    """The stated and derived facts of a knowledge base. An individual's id is its position in `individuals`."""

    individuals: tuple[str, ...]
    """Sorted IRIs, then blank nodes (`_:…`), which are fillers and never examples."""
    named_count: int
    classes: tuple[str, ...]
    """Sorted IRIs, with or without members, and without owl:Thing and owl:Nothing."""
    types: csr_array
    """Booleans: a row for each class, a column for each individual."""
    roles: Mapping[str, csr_array]
    """For each object property in IRI order, float32 ones: a row for each subject."""
    columns: Mapping[str, tuple[Column, ...]]
    """For each data property in IRI order, a column for each value space that it uses."""
    superclasses: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Transitive, with equivalent classes and without the class itself. A class with none may be absent."""
    superproperties: Mapping[str, frozenset[str]] = field(default_factory=dict)
    aliases: Mapping[str, int] = field(default_factory=dict)
    """The further IRIs of individuals that owl:sameAs merged."""
    closed_classes: frozenset[str] = frozenset()
    """The classes whose members were derived through ¬, ∀ or a count."""
    deprecated: frozenset[str] = frozenset()
    """The classes, properties and individuals that their authors have retired."""
    axioms: Rules = Rules()
    tbox: TBox = field(default_factory=TBox)

    def with_classes(self, **changes: Any) -> "Index":
        """A copy that differs only in its classes, and so shares the tables made for individuals and properties."""
        copy = replace(self, **changes)
        vars(copy).update(ids=self.ids, _inverses=self._inverses)
        return copy

    @property
    def size(self) -> int:
        return len(self.individuals)

    @cached_property
    def ids(self) -> Mapping[str, int]:
        """Every IRI of a named individual, aliases included."""
        return {**dict(zip(self.individuals, range(self.named_count), strict=False)), **self.aliases}

    @cached_property
    def subclasses(self) -> Mapping[str, list[str]]:
        """The inverse of `superclasses`, sorted."""
        below = defaultdict(list)
        for iri in sorted(self.superclasses):
            for above in self.superclasses[iri]:
                below[above].append(iri)
        return dict(below)

    @cached_property
    def class_rows(self) -> Mapping[str, int]:
        return {iri: row for row, iri in enumerate(self.classes)}

    @cached_property
    def _inverses(self) -> dict[str, csr_array]:
        return {}

    def instances(self, class_iri: str) -> Bits:
        bits = np.zeros(self.size, dtype=np.bool_)
        if (row := self.class_rows.get(class_iri)) is not None:
            bits[self.types.indices[self.types.indptr[row] : self.types.indptr[row + 1]]] = True
        return bits

    def matrix(self, role: Role) -> csr_array:
        if role.iri not in self.roles:
            return csr_array((self.size, self.size), dtype=np.float32)
        if not role.inverse:
            return self.roles[role.iri]
        if role.iri not in self._inverses:
            self._inverses[role.iri] = csr_array(self.roles[role.iri].T)
        return self._inverses[role.iri]


def value_columns(facts: Iterable[tuple[int, Literal]]) -> tuple[Column, ...]:
    """One data property's columns, from its well-typed (subject id, literal) facts."""
    subjects_of: dict[Literal, list[int]] = defaultdict(list)
    for subject, literal in facts:
        subjects_of[literal].append(subject)
    spellings: dict[str, dict[Any, list[Literal]]] = defaultdict(lambda: defaultdict(list))
    for literal in subjects_of:
        spellings[space_of(literal)][value_of(literal)].append(literal)
    columns = []
    for space in sorted(spellings):
        groups = [spellings[space][value] for value in sorted(spellings[space])]
        holders = [sorted({subject for literal in group for subject in subjects_of[literal]}) for group in groups]
        subjects = np.fromiter((subject for group in holders for subject in group), np.int64)
        ranks = np.repeat(np.arange(len(groups)), [len(group) for group in holders])
        columns.append(Column(space, tuple(min(group) for group in groups), subjects, ranks))
    return tuple(columns)


def pack(firsts: Any, seconds: Any) -> Ids:
    """Pairs of ids as single integers, so that sets of pairs are sorted arrays, as sets of individuals are."""
    return np.asarray(firsts, dtype=np.int64) << 32 | np.asarray(seconds, dtype=np.int64)


def unpack(pairs: Ids) -> tuple[Ids, Ids]:
    return pairs >> 32, pairs & 0xFFFFFFFF
