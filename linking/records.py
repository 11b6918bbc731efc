"""Two individuals' records side by side, for a judge's card and for the page."""

from functools import cache
from itertools import zip_longest

import numpy as np

from ..base.wording import printable
from ..ontologies.cards import Cards
from .linker import Linker
from .reasons import field_name

Line = tuple[str, str, str, str]
"""The teacher's field and value, then the learner's. One side is empty where it has fewer fields."""

_MOST_UNPAIRED = 15
_LONGEST = 240


class Records:
    def __init__(self, linker: Linker) -> None:
        self._linker, self._cards = linker, [Cards(each) for each in linker.vocabularies]
        self._name = cache(
            lambda side, field: field_name(linker.vocabularies[side], linker.sides.profiles[side].paths[field])
        )

    def lines(self, ours: int, theirs: int) -> list[Line]:
        """The fields that are compared come first."""
        left, right = self._values(0, ours), self._values(1, theirs)
        measures = self._linker.values.measures if self._linker.weighing else ()
        found: list[Line] = []
        for first, second in (each.fields for each in measures if each.fields):
            if first in left and second in right:
                found.append((*left.pop(first), *right.pop(second)))
        rest = (list(each.values())[:_MOST_UNPAIRED] for each in (left, right))
        return found + [(*first, *second) for first, second in zip_longest(*rest, fillvalue=("", ""))]

    def card(self, ours: int, theirs: int) -> str:
        lines, parts = self.lines(ours, theirs), ["Are these two the same?"]
        for side, (role, individual) in enumerate((("teacher", ours), ("learner", theirs))):
            parts.append(f"The {role}'s {self._cards[side].name(individual)}")
            parts += [f"  {line[2 * side]} {line[2 * side + 1]}" for line in lines if line[2 * side]]
        return "\n".join(map(printable, parts))

    def _values(self, side: int, individual: int) -> dict[int, tuple[str, str]]:
        profiles, spellings = self._linker.sides.profiles[side], self._linker.sides.texts.spellings
        starts, texts, found = profiles.values.indptr, profiles.values.indices, {}
        for entry in profiles.entries_of(np.array([individual]))[1].tolist():
            field = int(profiles.fields[entry])
            value = " / ".join(spellings[text] for text in texts[starts[entry] : starts[entry + 1]])
            found[field] = self._name(side, field), value[:_LONGEST]
        return found
