"""The values of data properties, sorted so that a threshold is a comparison of ranks."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..model.literals import DATE_TIME, UNREADABLE, Literal, has_zone, space_of, value_of
from .matrices import Bits, Ids, from_pairs, pack, unpack


@dataclass(frozen=True)
class Column:
    """One data property's values in one value space.

    Individual `subjects[i]` has the value `literals[ranks[i]]`. The literals are distinct and sorted by
    value, and the facts by rank, so a threshold is a comparison of integers and loses no precision.
    """

    space: str
    literals: Sequence[Literal]
    subjects: Ids
    ranks: Ids

    @cached_property
    def values(self) -> list[Any]:
        return [value_of(literal) for literal in self.literals]

    @cached_property
    def whole(self) -> Bits:
        """In a column of decimals, which values are integers."""
        fractions = (literal.lexical.strip().partition(".")[2] for literal in self.literals)
        return np.array([not fraction.strip("0") for fraction in fractions], bool)

    def cut(self, value: Any, after: bool) -> int:
        """Where a value falls among the ranks: before any equal value or, with `after`, behind it."""
        return (bisect_right if after else bisect_left)(self.literals, value, key=value_of)


class ValueTable:
    """A knowledge base's literals, sorted once. It turns a matrix of individuals and literals into columns."""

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


def value_columns(facts: Iterable[tuple[int, Literal]]) -> tuple[Column, ...]:
    """One data property's columns, from its (subject id, literal) facts."""
    positions: dict[Literal, int] = {}
    cells = [(subject, positions.setdefault(literal, len(positions))) for subject, literal in facts]
    subjects, literals = np.reshape(cells, (-1, 2)).T
    matrix = from_pairs(subjects, literals, (int(subjects.max(initial=0)) + 1, len(positions)))
    return ValueTable(list(positions), np.arange(len(positions))).columns(matrix)
