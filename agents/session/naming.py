"""Translates between an agent's own items and the names that its peer or its user gives them."""

import hashlib
from collections.abc import Iterator
from itertools import product
from typing import Any

from ...alignments.links import Keys
from ...linking.values import normalised_value
from ...ontologies.index import Ids, unpack
from ...ontologies.model.literals import Literal
from ...ontologies.vocabulary import Vocabulary
from ...protocols.messages import LessonKind, Name
from .shared import SharedNames

NameTable = SharedNames | Keys
"""After a meeting, one name for each shared individual. In the open mode, all the keys of any individual."""


def iri_of(given: Any) -> Any:
    """An owlready2 entity's IRI. Anything else stays as it is."""
    return given.iri if hasattr(given, "storid") and hasattr(given, "iri") else given


def individual_id(vocabulary: Vocabulary, given: Any) -> int:
    """Of an individual that a user gives by IRI, local name, label or owlready2 object."""
    return vocabulary.index.ids[vocabulary.find(iri_of(given), "individual")]


def individuals_in(items: Ids, kind: LessonKind) -> tuple[Ids, ...]:
    """The individuals that the items are about: one array, or two for a property."""
    return (items,) if kind == "class" else unpack(items)[: 2 if kind == "property" else 1]


def value_code(literal: Literal, salt: str) -> int:
    """A 32-bit hash, which is enough to tell a value from the same individual's other values."""
    return int(hashlib.sha256(f"{salt}:{normalised_value(literal)}".encode(errors="replace")).hexdigest()[:8], 16)


class Naming:
    """For one kind of lesson. An item is an individual's id or, for a property, a packed pair."""

    def __init__(self, keys: NameTable, kind: LessonKind) -> None:
        self._keys = keys
        self._kind = kind

    def names(self, item: int) -> Iterator[Name]:
        if self._kind == "class":
            return iter(self._keys.of(item))
        first, second = divmod(item, 2**32)
        seconds = self._keys.of(second) if self._kind == "property" else (f"{second:08x}",)
        return product(self._keys.of(first), seconds)

    def item(self, name: Name) -> int | None:
        """None if this agent does not have the individual, or one of the two."""
        if isinstance(name, str):
            return self._keys.find(name)
        first = self._keys.find(name[0])
        second = self._keys.find(name[1]) if self._kind == "property" else _hexadecimal(name[1])
        return None if first is None or second is None else first << 32 | second


def _hexadecimal(text: str) -> int | None:
    return int(text, 16) if len(text) == 8 and set(text) <= set("0123456789abcdef") else None
