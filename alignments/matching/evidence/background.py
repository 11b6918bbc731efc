"""What a third ontology says of a pair: whether one of its entities has a name of each."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

import numpy as np
from scipy.sparse import csr_array, diags_array

from ....ontologies.index import Floats, Ids
from ...outline import OutlineEntry
from .. import weights
from ..name_tables import NameTable
from ..sparse import entries, incidence, places
from . import Evidence, Pairs, weighted
from .names import Names

_MOST_MEANINGS = 3
"""A name that more of one ontology's entities have bridges nothing."""


class Background(Evidence):
    """Labels in two languages are synonyms too, so a multilingual thesaurus translates."""

    name, weights = "background", weights.BACKGROUND

    def __init__(self, names: Names, third: Sequence[OutlineEntry]) -> None:
        super().__init__(teacher := names.teacher, learner := names.learner)
        self._names = names
        numbers: dict[tuple[str, str], int] = defaultdict(count().__next__)
        tables = teacher.names, learner.names, NameTable([each for each in third if not each.is_deprecated])
        rows = [
            _keys(table, other, numbers) for table, other in zip(tables, (*tables[2:] * 2, tables[0]), strict=True)
        ]
        ours, theirs, bridges = (_unambiguous(incidence(each, len(numbers))) for each in rows)
        first, second = (csr_array(side @ bridges.T).minimum(1) for side in (ours, theirs))
        self._bridged = csr_array(csr_array(first @ second.T).minimum(1))

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return places(self._bridged)

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        """A bridge makes up what the names lack of being equal, and adds nothing to equal ones."""
        names = weighted(self._names.measures(pairs), self._names.weights, len(pairs.sources))
        lacking = np.maximum(1 - names / self.weights["bridged"], 0)
        return {"bridged": entries(self._bridged, pairs.sources, pairs.targets) * lacking}


def _keys(table: NameTable, other: NameTable, numbers: dict[tuple[str, str], int]) -> list[list[int]]:
    untagged = table.untagged_language(other)
    return [sorted({numbers[each.keys[0], each.language or untagged] for each in own}) for own in table.of]


def _unambiguous(names: csr_array) -> csr_array:
    """Each name's weight is shared among the entities that have it."""
    counts = np.maximum(names.sum(axis=0), 1)
    return csr_array(names @ diags_array((counts <= _MOST_MEANINGS) / np.sqrt(counts)))
