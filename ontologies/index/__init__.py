"""The immutable, integer-indexed form of a knowledge base, on which all learning runs."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.sparse import csr_array

from ..model.concepts import Concept, Role
from ..model.literals import Literal
from ..model.relations import DataProperty
from ..model.tbox import TBox
from .columns import Column, value_columns
from .matrices import Bits, Floats, Ids, bits_of, pack, row, unpack

if TYPE_CHECKING:
    from .tabular import Tabular

__all__ = ["Bits", "Column", "Floats", "Ids", "Index", "Rules", "pack", "unpack", "value_columns"]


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
    annotated: tuple[tuple[str, str], ...] = ()
    """Each undeclared property with a class or property that it describes, which makes that no individual."""
    listed_members: tuple[tuple[str, str], ...] = ()
    """Each class with a member that a query could not derive. The next two hold the same for properties."""
    listed_links: tuple[tuple[str, str, str], ...] = ()
    listed_values: tuple[tuple[str, str, Literal], ...] = ()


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
    """The classes, properties and individuals that are marked as deprecated."""
    rules: Rules = Rules()
    tbox: TBox = field(default_factory=TBox)
    tabular: "Tabular | None" = None
    """The tables that it was built from, if any."""

    def with_classes(self, **changes: Any) -> "Index":
        """A copy with other classes. It shares the look-up tables for individuals and properties."""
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
        return {iri: number for number, iri in enumerate(self.classes)}

    @cached_property
    def _inverses(self) -> dict[str, csr_array]:
        return {}

    def instances(self, class_iri: str) -> Bits:
        number = self.class_rows.get(class_iri)
        return bits_of([] if number is None else row(self.types, number), self.size)

    def values(self, property_: str) -> tuple[Column, ...]:
        return self.columns.get(property_, ())

    def matrix(self, role: Role) -> csr_array:
        if role.iri not in self.roles:
            return csr_array((self.size, self.size), dtype=np.float32)
        if not role.inverse:
            return self.roles[role.iri]
        if role.iri not in self._inverses:
            self._inverses[role.iri] = csr_array(self.roles[role.iri].T)
        return self._inverses[role.iri]
