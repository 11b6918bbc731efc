"""Joins and group sums over integer arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..ontologies.index import Floats, Ids


def spans(starts: Ids, ends: Ids) -> tuple[Ids, Ids]:
    """Every position in each range, and the number of the range that it is in."""
    sizes = ends - starts
    owners = np.repeat(np.arange(len(sizes)), sizes)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(sizes) - sizes - starts, sizes)


def join(wanted: Ids, keys: Ids) -> tuple[Ids, Ids]:
    """Every position in `wanted` with each position of the same value in the sorted `keys`."""
    return spans(np.searchsorted(keys, wanted), np.searchsorted(keys, wanted, "right"))


def ranks(groups: Ids, scores: NDArray[np.number]) -> Ids:
    """Each row's place in its group, from 0 for the highest score. Of equals, the earlier row comes first."""
    order = np.lexsort((-scores, groups))
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return places


def sums(groups: Ids, values: NDArray[np.number] | NDArray[np.bool_], size: int) -> Floats:
    return np.bincount(groups, values, size).astype(np.float64)


def row_groups(matrix: Any) -> Ids:
    """A number for each row of a sparse matrix, equal for rows with the same columns."""
    # Under random weights, different sets of columns all but never have the same sum.
    marks = (matrix != 0).astype(np.int64) @ np.random.default_rng(0).integers(2**44, size=matrix.shape[1])
    return np.unique(marks, return_inverse=True)[1]


def sample(count: int, most: int, rng: np.random.Generator) -> Ids:
    return np.arange(count) if count <= most else np.sort(rng.choice(count, most, replace=False))
