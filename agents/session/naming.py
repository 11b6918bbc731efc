"""Between an agent's own items and their names on the wire."""

import hashlib
from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Protocol

from ...alignments.links import normalised_value
from ...ontologies.index import Ids, unpack
from ...ontologies.model.literals import Literal
from ...protocols.messages import Kind, Name


class Names(Protocol):
    """After a meeting a shared individual has one name, and the others none. In the open, any has all its keys."""

    def of(self, individual: int) -> tuple[str, ...]: ...

    def find(self, key: str) -> int | None: ...


def individuals_in(items: Ids, kind: Kind) -> tuple[Ids, ...]:
    """Those that each item is about: one, or the two ends of a pair."""
    return (items,) if kind == "class" else unpack(items)[: 2 if kind == "property" else 1]


def value_hash(literal: Literal, salt: str) -> str:
    return hashlib.sha256(f"{salt}:{normalised_value(literal)}".encode(errors="replace")).hexdigest()[:8]


def value_code(literal: Literal, salt: str) -> int:
    """32 bits are enough, as a value need only differ from the same individual's other values."""
    return int(value_hash(literal, salt), 16)


class Naming:
    """For one kind of lesson. An item is an individual's id or, for a property, a packed pair."""

    def __init__(self, keys: Names, kind: Kind) -> None:
        self._keys = keys
        self._kind = kind

    def names(self, item: int) -> Iterator[Name]:
        parts = self._parts(item)
        return iter(parts[0]) if len(parts) == 1 else product(parts[0], parts[1])

    def count(self, item: int) -> int:
        return prod(map(len, self._parts(item)))

    def _parts(self, item: int) -> list[tuple[str, ...]]:
        if self._kind == "class":
            return [self._keys.of(item)]
        first, second = divmod(item, 2**32)
        return [self._keys.of(first), self._keys.of(second) if self._kind == "property" else (f"{second:08x}",)]

    def item(self, name: Name) -> int | None:
        """None if this agent does not have the individual, or one of the two."""
        if isinstance(name, str):
            return self._keys.find(name)
        first = self._keys.find(name[0])
        second = self._keys.find(name[1]) if self._kind == "property" else _hexadecimal(name[1])
        return None if first is None or second is None else first << 32 | second


def _hexadecimal(text: str) -> int | None:
    return int(text, 16) if len(text) == 8 and set(text) <= set("0123456789abcdef") else None
