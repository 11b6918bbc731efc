"""Sparse matrices of which entity has what."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, diags_array

from ...ontologies.index import Floats, Ids

_ROWS_AT_ONCE = 2_000
_LEAST_COSINE = 0.25


def incidence(rows: Sequence[Sequence[int]], width: int | None) -> csr_array:
    """Ones, in the given columns of each row. With no `width`, the last column is the highest given."""
    columns = np.fromiter(chain.from_iterable(rows), np.int64)
    shape = len(rows), int(columns.max(initial=-1)) + 1 if width is None else width
    return csr_array((np.ones(len(columns)), columns, np.cumsum([0, *map(len, rows)])), shape=shape)


def ones(matrix: csr_array) -> csr_array:
    """1 wherever the matrix is not 0."""
    return csr_array(matrix != 0, dtype=np.float64)


def places(matrix: csr_array) -> tuple[Ids, Ids]:
    """The row and the column of each stored value, in the order of `matrix.data`."""
    rows, columns = matrix.tocoo().coords
    return rows.astype(np.int64), columns.astype(np.int64)


def unit_rows(matrix: csr_array) -> csr_array:
    norms = np.sqrt(matrix.multiply(matrix).sum(axis=1))
    return csr_array(diags_array(1 / np.maximum(norms, 1e-9)) @ matrix)


def nearest_rows(ours: csr_array, theirs: csr_array, count: int, common: int) -> tuple[Ids, Ids]:
    """For each of our unit rows, their nearest few. A column that over `common` of theirs have is ignored."""
    is_rare = ones(theirs).sum(axis=0) <= common
    columns, found = csr_array((theirs @ diags_array(1.0 * is_rare)).T), [np.zeros((2, 0), np.int64)]
    for start in range(0, len(ours.indptr) - 1, _ROWS_AT_ONCE):
        cosines = csr_array(ours[start : start + _ROWS_AT_ONCE] @ columns)
        cosines.data[cosines.data < _LEAST_COSINE] = 0
        cosines.eliminate_zeros()
        rows, nearest = best_in_rows(cosines, count)
        found.append(np.array([rows + start, nearest]))
    rows, nearest = np.hstack(found)
    return rows, nearest


def overlaps(first: Sequence[Ids], second: Sequence[Ids]) -> csr_array:
    """How many items each of the first sets shares with each of the second."""
    sets = [*first, *second]
    items, numbers = np.unique(np.concatenate([np.zeros(0, np.int64), *sets]), return_inverse=True)
    offsets = np.cumsum([0, *map(len, sets)])
    both = csr_array((np.ones(len(numbers)), numbers, offsets), shape=(len(sets), len(items)))
    return csr_array(both[: len(first)] @ both[len(first) :].T).sorted_indices()


def best_in_rows(scores: csr_array, count: int) -> tuple[Ids, Ids]:
    """The rows and columns of each row's highest scores."""
    rows, columns = places(scores)
    order = np.lexsort((columns, np.negative(scores.data), rows))
    kept = order[(np.arange(len(order)) - scores.indptr[rows] < count) & (scores.data[order] > 0)]
    return rows[kept], columns[kept]


def entries(matrix: csr_array, rows: Ids, columns: Ids) -> Floats:
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns], np.float64) if len(rows) else np.zeros(0)


def through(ours: csr_array, matched: csr_array, theirs: csr_array, sources: Ids, targets: Ids) -> Floats:
    """For each pair, how many of the source's neighbours match one of the target's."""
    return csr_array(ours @ matched)[sources].multiply(theirs[targets]).sum(axis=1)
