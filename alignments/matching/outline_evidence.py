"""What matching parents, children, domains and ranges say of a pair of entities."""

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Floats, Ids, pack
from ...ontologies.model.literals import value_space
from . import weights
from .entity_tables import EntityTable

_FAN_OUT = 400
"""Two matched entities propose every pair of their neighbours, up to this many."""


class OutlineEvidence:
    """`matched` holds the probability of each pair so far, with a row for each of the teacher's entities."""

    def __init__(self, teacher: EntityTable, learner: EntityTable) -> None:
        self._teacher, self._learner = teacher, learner
        self._relations: list[tuple[csr_array, csr_array, float]] = []
        for ours, theirs, forward, backward in (
            (teacher.parents, learner.parents, weights.HIERARCHY, weights.HIERARCHY),
            (teacher.domains, learner.domains, weights.ENDS, weights.USES),
            (teacher.ranges, learner.ranges, weights.ENDS, weights.USES),
        ):
            self._relations += [(ours, theirs, forward), (csr_array(ours.T), csr_array(theirs.T), backward)]
        self._value_spaces = _value_spaces(teacher), _value_spaces(learner)

    def proposals(self, matched: csr_array) -> Ids:
        """The matched pairs, and the pairs of neighbours of the likelier ones, packed."""
        likely = matched.tocoo()
        rows, columns = likely.coords
        found = [pack(rows, columns)]
        for ours, theirs, _ in self._relations if matched.nnz else ():
            kept = (likely.data > 0.3) & (ours.sum(axis=0)[rows] * theirs.sum(axis=0)[columns] <= _FAN_OUT)
            anchors = csr_array((likely.data[kept], (rows[kept], columns[kept])), shape=matched.shape)
            sources, targets = (ours @ anchors @ theirs.T).tocoo().coords
            # An entity that is already sure of its match needs no more candidates.
            found.append(pack(sources, targets)[matched.max(axis=1).toarray()[sources] < 0.9])
        return np.concatenate(found)

    def log_odds(self, sources: Ids, targets: Ids, matched: csr_array) -> Floats:
        teacher, learner = self._teacher, self._learner
        first, second = self._value_spaces[0][sources], self._value_spaces[1][targets]
        odds = weights.DATATYPE * np.where(first == second, 1.0, -1.0) * ((first != "") & (second != ""))
        if not matched.nnz:
            return odds
        for ours, theirs, weight in self._relations:
            degrees = ours.sum(axis=1)[sources] + theirs.sum(axis=1)[targets]
            common = _through(ours, matched, theirs, sources, targets)
            odds += weight * 2 * common / np.maximum(degrees, 1) * np.sqrt(np.clip(common, 1, 4))
        # Properties clash if the counterpart of one's domain is neither above nor below the other's domain.
        for ours, theirs in ((teacher.domains, learner.domains), (teacher.ranges, learner.ranges)):
            placed = np.minimum((ours @ matched.sum(axis=1))[sources], (theirs @ matched.sum(axis=0))[targets])
            near = _through(ours, matched, csr_array(theirs @ learner.lineage), sources, targets)
            odds += weights.CLASHING_ENDS * np.clip(np.minimum(placed, 1) - near, 0, 1)
        return odds


def _value_spaces(side: EntityTable) -> np.ndarray:
    """The kind of value that each data property declares; empty for any other entity."""
    ranges = [entry.ranges[0] if entry.kind == "data-property" and entry.ranges else () for entry in side.entries]
    return np.array([value_space(each[0]) if each else "" for each in ranges], object)


def _through(ours: csr_array, matched: csr_array, theirs: csr_array, sources: Ids, targets: Ids) -> Floats:
    """For each pair, how many of the source's neighbours match one of the target's."""
    return csr_array(ours @ matched)[sources].multiply(theirs[targets]).sum(axis=1)
