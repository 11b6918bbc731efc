"""The kinds of evidence that two named entities are equivalent. Each is one part, behind one interface."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array

from ....ontologies.index import Floats, Ids
from ..entity_tables import EntityTable

NO_PAIRS = np.zeros(0, np.int64), np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False)
class Pairs:
    """The pairs to judge. An entity's number is its place in its side's `entries`."""

    sources: Ids
    """The teacher's entity of each pair."""
    targets: Ids
    """The learner's."""
    matched: csr_array
    """Each pair's probability after the last round, with a row for each of the teacher's entities."""


class Evidence:
    """A part of the evidence for an alignment. Give a subclass to `align`, as `evidence=[MyPart]`.

    `self.teacher.entries` and `self.learner.entries` list each side's classes and properties, with their `iri`,
    `labels`, `names`, `definitions` and `parents`. Each measure, times its weight, adds to a pair's log odds.

    Examples:
        >>> class SameDefinition(ostend.Evidence):
        ...     name, weights = "definition", {"same": 6.0}
        ...
        ...     def measures(self, pairs):
        ...         ours = (self.teacher.entries[each].definitions for each in pairs.sources)
        ...         theirs = (self.learner.entries[each].definitions for each in pairs.targets)
        ...         return {"same": [bool(first) and first == second for first, second in zip(ours, theirs)]}
    """

    name = "other"
    """What a row that rests on this part lists as its evidence."""
    weights: Mapping[str, float] = {}
    """The log odds for one unit of each measure. For scale, an equal label adds about 7."""

    def __init__(self, teacher: EntityTable, learner: EntityTable) -> None:
        self.teacher, self.learner = teacher, learner

    def candidates(self, matched: csr_array) -> tuple[ArrayLike, ArrayLike]:
        """The sources and targets of pairs that are worth judging, besides those that other parts propose."""
        return NO_PAIRS

    def measures(self, pairs: Pairs) -> Mapping[str, ArrayLike]:
        """For each of the `weights`, a number for each pair. It is called once in each round."""
        raise NotImplementedError


def weighted(measures: Mapping[str, ArrayLike], weights: Mapping[str, float], size: int) -> Floats:
    total = np.zeros(size)
    for name, values in measures.items():
        total += weights[name] * np.asarray(values, np.float64)
    return total
