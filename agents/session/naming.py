"""Translates between an agent's own items and the names that its peer gives them."""

from collections.abc import Iterator
from itertools import product

from ...alignments.links import Keys
from ...protocols.messages import LessonKind, Name
from .shared import SharedNames

NameTable = SharedNames | Keys
"""After a meeting, one name for each shared individual. In the open mode, all the keys of any individual."""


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
