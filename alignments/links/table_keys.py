"""The key that two tables have in common, for when the user names none."""

from itertools import product

import numpy as np

from ...ontologies.vocabulary import Vocabulary, local_name
from ...tables.arrays import bits, floats, pc, places
from ...tables.model import Field, Table
from .key_properties import KeyProperty

_SAMPLE = 1000


def common_key(teacher: Vocabulary, learner: Vocabulary) -> KeyProperty | None:
    """Two columns that tell rows apart and have many values in common.

    Any two tables number their rows alike, so such a key counts only if the rows that it links agree in more.
    """
    found = []
    for (ours, table, first), (theirs, other, second) in product(_distinctive(teacher), _distinctive(learner)):
        fewer, more = sorted((pc.utf8_lower(first.values), pc.utf8_lower(second.values)), key=len)
        count = int(np.sum(places(more, fewer) >= 0))
        if count >= max(3, 0.1 * min(table.size, other.size)):
            at = places(pc.utf8_lower(first.values), pc.utf8_lower(second.values))
            common = np.flatnonzero(at >= 0)[:: 1 + count // _SAMPLE]
            rows = _rows(first)[common], _rows(second)[at[common]]
            if not (_is_serial(first) and _is_serial(second)) or _agree(table, other, *rows, first, second):
                keys = ((first.name,) == table.key) + ((second.name,) == other.key)
                found.append((count * (1 + 0.1 * keys), ours, theirs))
    return KeyProperty(*max(found)[1:]) if found else None


def _distinctive(side: Vocabulary) -> list[tuple[str, Table, Field]]:
    if (tabular := side.index.tabular) is None:
        return []
    return [
        (local_name(iri) if side.matches(local_name(iri), ("data property",)) == [iri] else iri, table, field)
        for iri, (own, field) in tabular.fields.items()
        if field.type in ("integer", "text") and len(field.values) >= 0.9 * (table := tabular.tables[own]).size
    ]


def _rows(field: Field) -> np.ndarray:
    """A row with each value."""
    rows = np.zeros(len(field.values) + 1, np.int64)
    rows[field.ranks] = np.arange(len(field.ranks))
    return rows


def _is_serial(field: Field) -> bool:
    """Whether its values fill much of a range of numbers, after any prefix."""
    numbers = floats(pc.replace_substring_regex(field.values, r"^\D*0*(\d+)$", r"\1"))
    return bool(np.mean(np.isnan(numbers)) < 0.1 and np.nanmax(numbers) - np.nanmin(numbers) < 100 * len(numbers))


def _agree(table: Table, other: Table, ours: np.ndarray, theirs: np.ndarray, *keys: Field) -> bool:
    """Whether some pair of columns goes together on the linked rows, and not on rows that are one place apart."""

    def together(first: Field, second: Field, rows: np.ndarray) -> float:
        a, b = first.ranks[ours], second.ranks[rows]
        a, b = a[(a >= 0) & (b >= 0)], b[(a >= 0) & (b >= 0)]
        if len(a) < 3 or not np.ptp(a) or not np.ptp(b):
            return 0
        if first.type == second.type == "text" and not (first.is_category and second.is_category):
            return float(
                bits(pc.equal(pc.utf8_lower(first.values.take(a)), pc.utf8_lower(second.values.take(b)))).mean()
            )
        if len(a) < 20:
            return float(bits(pc.equal(first.values.take(a), second.values.take(b))).mean())
        if first.is_category and second.is_category:
            order = np.argsort(b, kind="stable")
            same = np.diff(b[order]) == 0
            return float(np.mean(np.diff(a[order])[same] == 0)) if same.sum() >= 15 else 0
        return abs(float(np.corrcoef(a, b)[0, 1]))

    return any(
        (linked := together(first, second, theirs)) > 0.8
        and linked - together(first, second, np.roll(theirs, 1)) > 0.45
        for first, second in product(table.fields.values(), other.fields.values())
        if first not in keys and second not in keys
    )
