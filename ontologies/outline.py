"""What a teacher tells of its vocabulary: labels, named parents, disjointness, domains and ranges."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from .vocabulary import Vocabulary

Kind = Literal["class", "property", "data-property"]


@dataclass(frozen=True, slots=True)
class Entry:
    """One class or property. Datatypes aside, it names only entities of the same outline."""

    iri: str
    kind: Kind
    labels: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """The nearest ones. Equivalent entities are each other's parents."""
    disjoint: tuple[int, ...] = ()
    """Classes that share one of these numbers are disjoint."""
    domains: tuple[tuple[str, ...], ...] = ()
    """Each is a union of classes, and all of them hold."""
    ranges: tuple[tuple[str, ...], ...] = ()
    """The same, with datatypes for a data property."""


Outline = tuple[Entry, ...]


def outline_of(vocabulary: Vocabulary, only: Collection[str] | None = None) -> Outline:
    """Of every class and property, or of those in `only`, in which case no other is named."""
    index = vocabulary.index
    kinds: dict[Kind, Iterable[str]] = {
        "class": index.classes,
        "property": index.roles,
        "data-property": index.columns,
    }
    kept = {iri for iris in kinds.values() for iri in iris if only is None or iri in only}
    return tuple(
        Entry(
            iri,
            kind,
            vocabulary.labels.get(iri, ()),
            _nearest(iri, index.superclasses if kind == "class" else index.superproperties, kept),
        )
        for kind, iris in kinds.items()
        for iri in iris
        if iri in kept
    )


def _nearest(iri: str, ancestors: Mapping[str, frozenset[str]], kept: set[str]) -> tuple[str, ...]:
    above = ancestors.get(iri, frozenset()) & kept
    strict = {other for other in above if iri not in ancestors.get(other, ())}
    further = {top for other in strict for top in ancestors.get(other, ()) if other not in ancestors.get(top, ())}
    return tuple(sorted(above - further))
