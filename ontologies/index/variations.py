"""Altered copies of an index, for experiments."""

from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, tril

from ...base.errors import InputError
from . import Column, Index


def without_facts(index: Index, share: float, rng: np.random.Generator) -> Index:
    """Drop each type, link and value of the closed model with probability `share`. Nothing is derived again.

    The ids stay as they are, and the class hierarchy still holds: only the most specific classes of an individual
    are drawn, and it keeps the superclasses of those that survive.
    """
    if not 0 <= share <= 1:
        raise InputError(f"the share of facts to drop must be between 0 and 1, not {share}")
    return replace(
        index,
        types=_thinned_types(index, share, rng),
        roles={iri: _thinned(matrix, share, rng) for iri, matrix in index.roles.items()},
        columns={
            iri: tuple(kept for column in columns if (kept := _thinned_column(column, share, rng)).literals)
            for iri, columns in index.columns.items()
        },
    )


def _thinned(matrix: csr_array, share: float, rng: np.random.Generator) -> csr_array:
    matrix = matrix.sorted_indices()
    matrix.data[rng.random(matrix.nnz) < share] = 0
    matrix.eliminate_zeros()
    return matrix


def _thinned_types(index: Index, share: float, rng: np.random.Generator) -> csr_array:
    rows = index.class_rows
    cells = [(rows[above], rows[iri]) for iri, supers in index.superclasses.items() for above in supers]
    supers, subs = np.array(cells, dtype=np.int64).reshape(-1, 2).T
    below = csr_array((np.ones(len(cells), np.bool_), (supers, subs)), shape=(len(rows), len(rows)))
    # Among equivalent classes only the first is drawn, and the others follow it.
    strictly = (below > below.T) + csr_array(tril(below))
    specific = _thinned(csr_array(index.types > strictly @ index.types), share, rng)
    return csr_array(specific + below @ specific).sorted_indices()


def _thinned_column(column: Column, share: float, rng: np.random.Generator) -> Column:
    kept = rng.random(len(column.subjects)) >= share
    used, ranks = np.unique(column.ranks[kept], return_inverse=True)
    literals = tuple(column.literals[rank] for rank in used.tolist())
    return Column(column.space, literals, column.subjects[kept], ranks)
