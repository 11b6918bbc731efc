"""Between an agent's own items and their names on the wire."""

import hashlib
from itertools import islice, product

from ...alignments.links import Keys, Link, normalised_value
from ...ontologies.model.literals import Literal
from ...protocols.messages import Kind, Name

MAX_SPELLINGS = 8
"""Of one item, when owl:sameAs or a key gives its individuals several names."""


def wire_link(link: Link) -> str:
    """A file of links is the learner's affair: on the wire it looks like plain IRIs."""
    return "iri" if link.mode == "file" else link.mode


def value_hash(literal: Literal, salt: str) -> str:
    return hashlib.sha256(f"{salt}:{normalised_value(literal)}".encode(errors="replace")).hexdigest()[:8]


def value_code(literal: Literal, salt: str) -> int:
    """32 bits are enough, as a value need only differ from the same individual's other values."""
    return int(value_hash(literal, salt), 16)


class Naming:
    """For one kind of lesson. An item is an individual's id or, for a property, a packed pair."""

    def __init__(self, keys: Keys, kind: Kind) -> None:
        self._keys = keys
        self._kind = kind

    def names(self, item: int) -> tuple[Name, ...]:
        if self._kind == "class":
            return self._keys.of(item)[:MAX_SPELLINGS]
        first, second = divmod(item, 2**32)
        seconds = self._keys.of(second) if self._kind == "property" else (f"{second:08x}",)
        return tuple(islice(product(self._keys.of(first), seconds), MAX_SPELLINGS))

    def item(self, name: Name) -> int | None:
        """None if this agent does not have the individual, or one of the two."""
        if isinstance(name, str):
            return self._keys.find(name)
        first = self._keys.find(name[0])
        second = self._keys.find(name[1]) if self._kind == "property" else _hexadecimal(name[1])
        return None if first is None or second is None else first << 32 | second


def _hexadecimal(text: str) -> int | None:
    return int(text, 16) if len(text) == 8 and set(text) <= set("0123456789abcdef") else None
