"""Moves a definition's thresholds to the middle of the best gap between examples."""

import numpy as np

from ...ontologies.model.concepts import Concept, DataSome, subconcepts
from ..scoring.score import Scoring
from .bitsets import pack_bits, transpose
from .scales import Scale
from .scopes import Hole, Scope, holes

_REACH = 128
"""How many of the examples' values a threshold may pass, each way."""


def centred(concept: Concept, scope: Scope, scales: list[Scale], scoring: Scoring | None = None) -> Concept:
    """With a `scoring`, a threshold may pass examples to mend errors. Without, it stays in its gap."""
    for position in range(_count(concept)):
        places = [hole for hole in holes(concept, scope) if isinstance(hole.part, DataSome)]
        for scale in scales if position < len(places) else ():
            if (level := scale.level_of(places[position].part)) is not None:
                concept = _moved(places[position], scale, level, scoring) or concept
    return concept


def _count(concept: Concept) -> int:
    return sum(isinstance(part, DataSome) for part in subconcepts(concept))


def _moved(hole: Hole, scale: Scale, level: int, scoring: Scoring | None) -> Concept | None:
    levels = scale.at(hole.scope.individuals)
    seen = np.unique(levels[levels > 0])
    now = int(np.searchsorted(seen, level))
    if not 0 < now < len(seen):
        return None
    cuts = np.arange(max(1, now - _REACH), min(len(seen), now + _REACH))
    outcomes = transpose(hole.lift(pack_bits(levels[:, None] >= seen[cuts])), len(cuts))
    best = np.lexsort((np.abs(cuts - now), scoring.errors(outcomes)))[0] if scoring else now - cuts[0]
    alike = cuts[(outcomes == outcomes[best]).all(axis=1)]
    return hole.put(scale.threshold(int(seen[alike[0] - 1]), int(seen[alike[-1]])))
