"""Which column names a table's rows, and which columns refer to another table's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from ..base.tables import words_of
from .arrays import encoded, pc, places
from .model import Field, ForeignKey, Table

_ID_WORDS = frozenset({"id", "idnr", "key", "identifier", "uuid", "guid", "iri", "uri", "code", "no", "nr", "sku"})
_NAME_WORDS = frozenset({"name", "title", "label"})
_NEARLY_ALL = 0.9
_LONGEST_KEY = 100


def key_of(fields: Sequence[Field]) -> tuple[str, ...]:
    """A column that tells nearly all rows apart, and is named as an identifier or is the first such text."""

    def rank(place: int, field: Field) -> tuple[bool, float, int] | None:
        words, share = words_of(field.name), len(field.values) / len(field.ranks)
        is_named = bool(_ID_WORDS.intersection(words[-1:] + words[:1]))
        if not len(field.values) or field.type not in ("integer", "text"):
            return None
        if (share < _NEARLY_ALL and words != ["id"]) or pc.max(
            pc.binary_length(field.values)
        ).as_py() > _LONGEST_KEY:
            return None
        if not is_named and field.type == "integer" and (place or share < 1):
            return None
        # An identifier at the far left is the key even if a few rows lack it.
        return not is_named, 0 if is_named and place <= 1 else 1 - share, place

    ranked = [(found, field.name) for place, field in enumerate(fields) if (found := rank(place, field))]
    return (min(ranked)[1],) if ranked else ()


def name_field(table: Table) -> Field | None:
    """The column by which people know a row."""
    named = (field for field in table.fields.values() if _NAME_WORDS.intersection(words_of(field.name)))
    found = [field for field in named if field.type == "text" and 2 * len(field.values) > table.size]
    return max(found, key=lambda field: len(words_of(field.name)) == 1, default=None)


def key_cells(table: Table, columns: Sequence[str]) -> pa.Array:
    return pc.binary_join_element_wise(*(table.fields[name].cells() for name in columns), "-")


def occurrences(cells: pa.Array) -> np.ndarray:
    """For each cell, 1 if it is the first with its value, 2 if it is the second, and so on."""
    codes = encoded(cells)[1]
    order = np.argsort(codes, kind="stable")
    found = np.empty(len(codes), np.int64)
    found[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order]) + 1
    return found


def referred_rows(table: Table, key: ForeignKey, target: Table) -> np.ndarray:
    """For each row, the row of the other table that it refers to, or -1."""
    return places(key_cells(table, key.columns), key_cells(target, key.targets))


def implied_keys(table: Table, tables: Mapping[str, Table]) -> tuple[ForeignKey, ...]:
    """A column refers to a table if it is named after that or its key, and nearly all its values are keys there."""
    found = []
    for field in table.fields.values():
        words = [word.removesuffix("s") for word in words_of(field.name)]
        for other in tables.values():
            if other is table or len(other.key) != 1 or (field.name,) == table.key or not len(field.values):
                continue
            key, own = other.fields[other.key[0]], [word.removesuffix("s") for word in words_of(other.name)]
            is_named = words[: len(own)] == own or (field.name == key.name and words != ["id"])
            is_unique = len(key.values) == other.size
            if is_named and is_unique and np.mean(places(field.values, key.values) >= 0) >= _NEARLY_ALL:
                found.append(ForeignKey((field.name,), other.name, other.key))
                break
    return tuple(found)
