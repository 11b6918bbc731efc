"""Joins and group sums over integer arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from ..ontologies.index import Bits, Floats, Ids

Singles = NDArray[np.float32]
"""Half the memory of `Floats`, for tables with a column for each pair."""
NO_IDS: Ids = np.zeros(0, np.int64)
_PRODUCTS_AT_ONCE = 50_000


def spans(starts: NDArray[np.signedinteger], ends: NDArray[np.signedinteger]) -> tuple[Ids, Ids]:
    """Every position in each range, and the number of the range that it is in."""
    sizes = ends - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes - starts, sizes)


def join(wanted: Ids, keys: Ids) -> tuple[Ids, Ids]:
    """Every position in `wanted` with each position of the same value in the sorted `keys`."""
    return spans(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right"))


def distinct(*parts: Ids) -> Ids:
    """Their union, sorted. On large arrays this is several times as fast as `np.unique`, which hashes."""
    values = np.sort(np.concatenate([NO_IDS, *parts]))
    return values[np.diff(values, prepend=-1) != 0]


def among(values: Ids, keys: Ids) -> Bits:
    """Which values are in the sorted `keys`."""
    return np.append(keys, -1)[np.searchsorted(keys, values)] == values


def ranking(groups: Ids, scores: NDArray[np.number]) -> tuple[Ids, Ids]:
    """The rows by group and then by falling score, and the place in its group of each row in that order."""
    if groups.max(initial=0) >= 2**24:  # Packed pairs, say.
        groups = np.unique(groups, return_inverse=True)[1]
    bits = (0.0 - scores).astype(np.float32).view(np.int32).astype(np.int64)
    falling = np.where(bits < 0, ~bits, bits + 2**31)  # Integers in the order of the floats, for a single sort.
    order = np.argsort(groups.astype(np.int64) << 32 | falling, kind="stable")
    sizes = np.bincount(groups)
    return order, np.arange(len(order)) - np.repeat(np.cumsum(sizes) - sizes, sizes)


def ranks(groups: Ids, scores: NDArray[np.number]) -> Ids:
    """Each row's place in its group, from 0 for the highest score. Of equals, the earlier row comes first."""
    order, in_order = ranking(groups, scores)
    places = np.empty(len(order), np.int64)
    places[order] = in_order
    return places


def sums(groups: Ids, values: NDArray[np.number] | NDArray[np.bool_], size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)


def maxima(groups: Ids, values: Floats | Singles, size: int, empty: float = 0.0) -> Floats:
    """Each group's greatest value, and at least `empty`. NaN counts as no value."""
    found = np.full(size, empty)
    np.fmax.at(found, groups, values.astype(np.float64))
    return found


def is_best(groups: Ids, scores: Floats) -> Bits:
    """The same as `ranks(groups, scores) == 0`, with no sort."""
    size = int(groups.max(initial=0)) + 1
    leaders = np.flatnonzero(scores >= maxima(groups, scores, size, -np.inf)[groups])[::-1]
    firsts = np.full(size, -1)
    firsts[groups[leaders]] = leaders
    return firsts[groups] == np.arange(len(groups))


def table(rows: Ids, columns: Ids, shape: tuple[int, int], values: Any = 1) -> csr_array:
    """Values at the same place are added."""
    data = np.broadcast_to(np.asarray(values, np.float32), len(rows))
    return csr_array((data, (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)


def row_products(first: Any, rows: Ids, second: Any, columns: Ids) -> Floats:
    """The dot product of `first[rows[i]]` and `second[columns[i]]`, in sparse or dense arrays."""
    found = np.zeros(len(rows))
    for start in range(0, len(rows), _PRODUCTS_AT_ONCE):
        part = slice(start, start + _PRODUCTS_AT_ONCE)
        found[part] = (first[rows[part]] * second[columns[part]]).sum(axis=1)
    return found


def lengths(matrix: Any) -> Floats:
    """Of its rows, and never quite zero, so that they can be divided by."""
    return np.sqrt(matrix.power(2).sum(axis=1)) + 1e-9


def scaled(matrix: Any, factors: Floats) -> csr_array:
    """With each row multiplied by its factor."""
    found = csr_array(matrix, dtype=np.float32, copy=True)
    found.data *= np.repeat(factors.astype(np.float32), np.diff(found.indptr))
    found.sort_indices()
    return found


def row_groups(matrix: Any) -> Ids:
    """A number for each row of a sparse matrix, equal for rows with the same columns."""
    # Under random weights, different sets of columns all but never have the same sum.
    marks = (matrix != 0).astype(np.int64) @ np.random.default_rng(0).integers(2**44, size=matrix.shape[1])
    return np.unique(marks, return_inverse=True)[1]


def sample(count: int, most: int, rng: np.random.Generator) -> Ids:
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))
