"""The literals of a knowledge base, sorted once by value."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..model.literals import DATE_TIME, UNREADABLE, Literal, has_zone, space_of, value_of
from . import Column, Ids, pack, unpack


class ValueTable:
    """Turns a matrix of individuals and literals into columns."""

    def __init__(self, literals: Sequence[Literal], used: Ids) -> None:
        self.literals = literals
        entries: dict[str, list[tuple[Any, str, str, int]]] = defaultdict(list)
        for position in used.tolist():
            literal = literals[position]
            try:
                value, space = value_of(literal), space_of(literal)
            except ValueError:
                value, space = literal, UNREADABLE
            entries[space].append((value, literal.lexical, literal.datatype, position))
        self._spaces = sorted(entries)
        order, spaces, new_value = [], [], []
        for number, space in enumerate(self._spaces):
            values, _, _, positions = zip(*sorted(entries[space]), strict=True)
            order += positions
            spaces += [number] * len(values)
            new_value += [True, *(first != second for first, second in pairwise(values))]
        self._order, self._space_at = np.array(order, dtype=np.int64), np.array(spaces, dtype=np.int64)
        self._value_at = np.cumsum(new_value, dtype=np.int64)
        self._places = np.full(len(literals), -1)
        """Each used literal's place in the sorted order."""
        self._places[self._order] = np.arange(len(order))
        self._columns: dict[int, tuple[csr_array, tuple[Column, ...]]] = {}

    @cached_property
    def positions(self) -> dict[Literal, int]:
        return {literal: position for position, literal in enumerate(self.literals)}

    def columns(self, matrix: csr_array) -> tuple[Column, ...]:
        if id(matrix) not in self._columns:
            subjects, positions = matrix.nonzero()
            places = self._places[positions]
            spaces = self._space_at[places]
            columns = (self._column(n, subjects[spaces == n], places[spaces == n]) for n in np.unique(spaces))
            self._columns[id(matrix)] = matrix, tuple(columns)  # Holding the matrix keeps its id from reuse.
        return self._columns[id(matrix)][1]

    def is_respelt(self, matrix: csr_array) -> bool:
        """Whether some individual has one value in two spellings."""
        return matrix.nnz > sum(len(column.subjects) for column in self.columns(matrix))

    def mixes_zones(self, matrix: csr_array) -> bool:
        """Whether some of its times have a zone and some have none."""
        if DATE_TIME not in self._spaces:
            return False
        places = self._places[matrix.nonzero()[1]]
        places = places[self._space_at[places] == self._spaces.index(DATE_TIME)]
        return len({has_zone(self.literals[n]) for n in self._order[np.unique(places)].tolist()}) > 1

    def _column(self, space: int, subjects: Ids, places: Ids) -> Column:
        spellings = np.unique(places)
        values, firsts = np.unique(self._value_at[spellings], return_index=True)
        ranks, subjects = unpack(np.unique(pack(np.searchsorted(values, self._value_at[places]), subjects)))
        literals = tuple(self.literals[position] for position in self._order[spellings[firsts]].tolist())
        return Column(self._spaces[space], literals, subjects, ranks)
