"""Sparse matrices of which entity has what."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Floats, Ids


def incidence(rows: Sequence[Sequence[int] | Ids], width: int) -> csr_array:
    """Ones, in the given columns of each row."""
    columns = np.concatenate([np.zeros(0, np.int64), *(np.asarray(row, np.int64) for row in rows)])
    offsets = np.cumsum([0, *map(len, rows)])
    return csr_array((np.ones(len(columns)), columns, offsets), shape=(len(rows), width))


def overlaps(first: Sequence[Ids], second: Sequence[Ids]) -> csr_array:
    """How many items each of the first sets shares with each of the second."""
    sets = [*first, *second]
    items, numbers = np.unique(np.concatenate([np.zeros(0, np.int64), *sets]), return_inverse=True)
    offsets = np.cumsum([0, *map(len, sets)])
    both = csr_array((np.ones(len(numbers)), numbers, offsets), shape=(len(sets), len(items)))
    return csr_array(both[: len(first)] @ both[len(first) :].T).sorted_indices()


def best_in_rows(scores: csr_array, count: int) -> tuple[Ids, Ids]:
    """The rows and columns of each row's highest scores."""
    rows, columns = (ids.astype(np.int64) for ids in scores.tocoo().coords)
    order = np.lexsort((columns, np.negative(scores.data), rows))
    kept = order[(np.arange(len(order)) - scores.indptr[rows] < count) & (scores.data[order] > 0)]
    return rows[kept], columns[kept]


def entries(matrix: csr_array, rows: Ids, columns: Ids) -> Floats:
    matrix.sort_indices()
    return np.asarray(matrix[rows, columns], np.float64) if len(rows) else np.zeros(0)
