"""What matching parents, children, domains and ranges say of a pair."""

from collections.abc import Mapping

import numpy as np
from scipy.sparse import csr_array

from ....ontologies.index import Floats, Ids
from ....ontologies.model.literals import value_space
from .. import weights
from ..entity_tables import EntityTable
from ..sparse import through
from . import NO_PAIRS, Evidence, Pairs

_FAN_OUT = 400
"""Two matched entities propose every pair of their neighbours, up to this many."""


class Outlines(Evidence):
    name, weights = "outline", weights.OUTLINE

    def __init__(self, teacher: EntityTable, learner: EntityTable) -> None:
        super().__init__(teacher, learner)
        self._relations: list[tuple[csr_array, csr_array, str]] = []
        for ours, theirs, forward, backward in (
            (teacher.broader, learner.broader, "parents", "children"),
            (teacher.domains, learner.domains, "ends", "uses"),
            (teacher.ranges, learner.ranges, "ends", "uses"),
        ):
            if ours.nnz and theirs.nnz:
                self._relations += [(ours, theirs, forward), (csr_array(ours.T), csr_array(theirs.T), backward)]
        self._value_spaces = _value_spaces(teacher), _value_spaces(learner)

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        """The pairs of neighbours of likely matches, unless one of the two is already sure of its match."""
        if not matched.nnz or not self._relations:
            return NO_PAIRS
        likely, found = matched.tocoo(), []
        rows, columns = likely.coords
        for ours, theirs, _ in self._relations:
            kept = (likely.data > 0.3) & (ours.sum(axis=0)[rows] * theirs.sum(axis=0)[columns] <= _FAN_OUT)
            anchors = csr_array((likely.data[kept], (rows[kept], columns[kept])), shape=matched.shape)
            found.append((ours @ anchors @ theirs.T).tocoo().coords)
        sources, targets = map(np.concatenate, zip(*found, strict=True))
        is_open = (matched.max(axis=1).toarray()[sources] < 0.9) & (matched.max(axis=0).toarray()[targets] < 0.9)
        return sources[is_open], targets[is_open]

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        teacher, learner, sources, targets = self.teacher, self.learner, pairs.sources, pairs.targets
        found = {name: np.zeros(len(sources)) for name in self.weights}
        first, second = self._value_spaces[0][sources], self._value_spaces[1][targets]
        found["datatype"] += np.where(first == second, 1.0, -1.0) * ((first != "") & (second != ""))
        if not pairs.matched.nnz:
            return found
        for ours, theirs, name in self._relations:
            degrees = ours.sum(axis=1)[sources] + theirs.sum(axis=1)[targets]
            common = through(ours, pairs.matched, theirs, sources, targets)
            found[name] += 2 * common / np.maximum(degrees, 1) * np.sqrt(np.clip(common, 1, 4))
        # Properties clash if the counterpart of one's domain is neither above nor below the other's domain.
        for ours, theirs in ((teacher.domains, learner.domains), (teacher.ranges, learner.ranges)):
            if ours.nnz and theirs.nnz:
                near = through(ours, pairs.matched, csr_array(theirs @ learner.lineage), sources, targets)
                back = through(csr_array(ours @ teacher.lineage), pairs.matched, theirs, sources, targets)
                have_ends = (ours.sum(axis=1)[sources] > 0) & (theirs.sum(axis=1)[targets] > 0)
                placed = np.minimum(np.maximum(*_placed(ours, theirs, pairs)), 1)
                found["other ends"] += have_ends * np.maximum(placed - np.maximum(near, back), 0)
        ends = ((teacher.domains, learner.domains), (teacher.ranges, learner.ranges))
        found["both ends"] += np.prod(
            [np.minimum(through(a, pairs.matched, b, sources, targets), 1) for a, b in ends], axis=0
        )
        # Both have matched ancestors, and none of them match each other.
        placed = np.minimum(np.minimum(*_placed(teacher.branches, learner.branches, pairs)), 1)
        common = through(teacher.branches, pairs.matched, learner.branches, sources, targets)
        found["apart"] += np.maximum(placed - common, 0)
        found["branch"] += np.minimum(common, 1)
        return found


def _value_spaces(side: EntityTable) -> np.ndarray:
    """The kind of value that each data property declares; empty for any other entity."""
    ranges = [entry.ranges[0] if entry.kind == "data-property" and entry.ranges else () for entry in side.entries]
    return np.array([value_space(each[0]) if each else "" for each in ranges], np.str_)


def _placed(ours: csr_array, theirs: csr_array, pairs: Pairs) -> tuple[Floats, Floats]:
    """For each pair, how many of the source's neighbours have a match, and how many of the target's."""
    matched = pairs.matched
    return (ours @ matched.sum(axis=1))[pairs.sources], (theirs @ matched.sum(axis=0))[pairs.targets]
