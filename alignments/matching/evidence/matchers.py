"""Other matchers' alignments, as evidence."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from scipy.sparse import csr_array

from ....ontologies.index import Floats, Ids
from ....ontologies.model.relations import Entity, Expression
from ...correspondences import Alignment, Comparison, Correspondence
from ...entities import iri_of, readings
from .. import weights
from ..entity_tables import EntityTable
from ..sparse import entries
from . import Evidence, Pairs


class Suggestions(Evidence):
    """The alignments run from the teacher's entities to the learner's. Cells about anything else are ignored."""

    name, weights = "matchers", {"votes": 1.0}

    def __init__(self, teacher: EntityTable, learner: EntityTable, matchers: Sequence[Alignment]) -> None:
        super().__init__(teacher, learner)
        self.expressions: dict[int, list[Expression]] = defaultdict(list)
        self.bounds: dict[int, list[tuple[Comparison, Expression]]] = defaultdict(list)
        voters: dict[tuple[int, int], dict[int, float]] = defaultdict(dict)
        for matcher, alignment in enumerate(matchers):
            for cell in alignment.correspondences:
                for source, target in _readings(cell, teacher, learner):
                    if cell.comparison is Comparison.EQUIVALENT and target in learner.numbers:
                        # Matchers' confidences are on no common scale, so they change a vote only a little.
                        weight = 0.75 + min(max(cell.confidence, 0), 1) / 4
                        voters[source, learner.numbers[target]][matcher] = -1 if cell.refuted else weight
                    elif cell.comparison is Comparison.EQUIVALENT and not cell.refuted:
                        self.expressions[source].append(target)
                    elif cell.comparison in (Comparison.NARROWER, Comparison.BROADER) and not cell.refuted:
                        self.bounds[source].append((cell.comparison, target))
        self._voted = np.array(list(voters), np.int64).reshape(-1, 2).T
        odds = [_log_odds(list(votes.values()), len(matchers)) for votes in voters.values()]
        self._votes = csr_array((np.array(odds), tuple(self._voted)), shape=(len(teacher), len(learner)))

    def candidates(self, matched: csr_array) -> tuple[Ids, Ids]:
        return self._voted[0], self._voted[1]

    def measures(self, pairs: Pairs) -> Mapping[str, Floats]:
        return {"votes": entries(self._votes, pairs.sources, pairs.targets)}


def _readings(cell: Correspondence, teacher: EntityTable, learner: EntityTable) -> Iterator[tuple[int, Expression]]:
    """A file need not say what kind of entity an IRI names, so each kind that both sides have is tried."""
    targets = readings(cell.target, learner.numbers)
    for kind, source in readings(iri_of(cell.source) or "", teacher.numbers).items():
        if kind in targets and isinstance(source, Entity):
            yield teacher.numbers[source], targets[kind]


def _log_odds(votes: list[float], matchers: int) -> float:
    for_it = sorted((vote for vote in votes if vote > 0), reverse=True)
    support = weights.FIRST_VOTE * sum(for_it[:1]) + weights.FURTHER_VOTE * sum(for_it[1:3])
    silent = (matchers - len(votes)) / matchers
    return support * (1 - silent * 0.7) + weights.SILENCE * silent + weights.DENIAL * (len(votes) - len(for_it))
