"""What definitions say of a pair. Authors often copy one from another ontology, under their own name."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from ....ontologies.index import Floats, Ids, pack
from .. import weights
from ..entity_tables import EntityTable
from . import Evidence, Pairs

_LEAST_WORDS = 3
"""A shorter text is more often a remark, such as "To do"."""


class Definitions(Evidence):
    name, weights = "definitions", weights.DEFINITIONS

    def __init__(self, teacher: EntityTable, learner: EntityTable) -> None:
        super().__init__(teacher, learner)
        ours, theirs = _by_definition(teacher), _by_definition(learner)
        found = [(number, theirs[text]) for text, number in ours.items() if text in theirs]
        self._same = np.array(found, np.int64).reshape(-1, 2).T

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._same[0], self._same[1]

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        return {
            "same definition": np.isin(pack(pairs.sources, pairs.targets), pack(*self._same)).astype(np.float64)
        }


def _by_definition(side: EntityTable) -> dict[tuple[str, ...], int]:
    """The entity that each definition belongs to, if it belongs to just one."""
    texts = {
        number: tuple(entry.definitions[0].casefold().rstrip(". \n").split())
        for number, entry in enumerate(side.entries)
        if entry.definitions and not side.inverted[number] and not entry.is_deprecated
    }
    counts = Counter(texts.values())
    return {text: number for number, text in texts.items() if counts[text] == 1 and len(text) >= _LEAST_WORDS}
