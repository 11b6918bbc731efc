"""Sets as arrays, and sets of pairs as sparse Boolean matrices, kept within the limit on derived facts."""

from graphlib import TopologicalSorter
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, vstack
from scipy.sparse.csgraph import connected_components

from ...base.errors import InputError
from ..model.relations import TermKind
from ..reading.limits import MAX_DERIVED_FACTS, MAX_PROPERTY_ROWS

Bits = NDArray[np.bool_]
Ids = NDArray[np.int64]
Floats = NDArray[np.float64]


def bits_of(ids: Any, size: int) -> Bits:
    bits = np.zeros(size, dtype=np.bool_)
    bits[ids] = True
    return bits


def pack(firsts: Any, seconds: Any) -> Ids:
    """Pairs of ids as single integers, so that sets of pairs are sorted arrays, as sets of individuals are."""
    return np.asarray(firsts, dtype=np.int64) << 32 | np.asarray(seconds, dtype=np.int64)


def unpack(pairs: Ids) -> tuple[Ids, Ids]:
    return pairs >> 32, pairs & 0xFFFFFFFF


def from_pairs(firsts: Any, seconds: Any, shape: Any) -> csr_array:
    cells = np.asarray(firsts, dtype=np.int32), np.asarray(seconds, dtype=np.int32)
    return csr_array((np.ones(len(cells[0]), dtype=np.bool_), cells), shape=shape)


def from_rows(pairs: Any, size: int) -> csr_array:
    """A square matrix, from a table of two columns."""
    table = np.reshape(pairs, (-1, 2))
    return from_pairs(table[:, 0], table[:, 1], (size, size))


def row(matrix: csr_array, number: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[number] : matrix.indptr[number + 1]]


def product(left: csr_array, right: csr_array) -> csr_array:
    """Computed in slices if it might be large, so that an oversized result is refused before it fills memory."""
    work = np.cumsum(left @ np.diff(right.indptr).astype(np.int64))
    if not len(work) or work[-1] <= MAX_DERIVED_FACTS:
        return csr_array(left @ right)
    cuts = np.flatnonzero(np.diff(work // (MAX_DERIVED_FACTS // 4))) + 1
    slices, size = [], 0
    for start, stop in zip([0, *cuts], [*cuts, len(work)], strict=True):
        slices.append(left[start:stop] @ right)
        _check_size(size := size + slices[-1].nnz)
    return csr_array(vstack(slices))


def transitive_closure(matrix: csr_array) -> csr_array:
    """The pairs joined by a path, in time near the size of the result however long the paths are."""
    size = len(matrix.indptr) - 1
    if not matrix.nnz:
        return matrix
    count, components = connected_components(matrix, connection="strong")
    sources, targets = (components[ends] for ends in matrix.nonzero())
    graph = from_pairs(sources, targets, (count, count))
    sizes = np.bincount(components)
    successors = {node: row(graph, node).tolist() for node in np.unique(sources).tolist()}
    reached: dict[int, Ids] = {}
    total, seen = 0, np.full(count, -1)
    order = TopologicalSorter(
        {node: [n for n in nexts if n != node and n in successors] for node, nexts in successors.items()}
    )
    for node in order.static_order():
        found = [row(graph, node)]
        # Largest first, so that a successor already reached through another is skipped.
        for successor in sorted((n for n in successors[node] if n in reached), key=lambda n: -len(reached[n])):
            if seen[successor] != node:
                seen[reached[successor]] = node
                found.append(reached[successor])
        reached[node] = np.unique(np.concatenate(found)) if len(found) > 1 else found[0]
        _check_size(total := total + int(sizes[node]) * int(sizes[reached[node]].sum()))
    firsts = np.repeat(np.array(list(reached), dtype=np.int32), [len(ends) for ends in reached.values()])
    between = from_pairs(firsts, np.concatenate(list(reached.values())), (count, count))
    membership = from_pairs(np.arange(size), components, (size, count))
    return csr_array(membership @ between @ csr_array(membership.T))


def check_rows(individuals: int, properties: int) -> None:
    if individuals * properties > MAX_PROPERTY_ROWS:
        raise InputError(
            f"{individuals:,} individuals times {properties:,} properties is past the limit, {MAX_PROPERTY_ROWS:,}"
        )


def _check_size(pairs: int) -> None:
    if pairs > MAX_DERIVED_FACTS:
        raise InputError(f"the axioms derive more facts than the limit of {MAX_DERIVED_FACTS:,}")


def individuals_in(items: Ids, kind: TermKind) -> tuple[Ids, ...]:
    """The individuals that the items are about: one array, or two for a property."""
    return (items,) if kind == "class" else unpack(items)[: 2 if kind == "property" else 1]
