"""The features that the beam has room for."""

import numpy as np

from ..features.batches import Features
from ..features.bitsets import lowest, tally
from ..scoring.score import Scoring

_CELLS = 1 << 19
_FEWEST, _MOST = 448, 768
_CAUTIONS = (16, 1, 1 / 16)
"""How much more it counts to keep positives than to shut out negatives: for a conjunct, a whole, a disjunct."""


def shortlist(features: Features, scoring: Scoring, room: int | None = None) -> Features:
    """The features worth trying: the cheapest ones, and those that do best as a conjunct, alone or as a disjunct.

    `features` must come cheapest first.
    """
    room = room or int(np.clip(_CELLS // len(scoring.labels), _FEWEST, _MOST))
    if len(features) <= room:
        return features
    kept = np.arange(len(features)) < room // 3
    let_in, strays = (
        tally(features.words & side) / max(tally(side), 1) for side in (scoring.positives, scoring.negatives)
    )
    for caution in _CAUTIONS:
        promise = (caution * let_in - strays) / min(caution, 1) - features.costs / 1000
        kept[lowest(np.where(kept, np.inf, -promise), room // 5)] = True
    return features.take(np.flatnonzero(kept))
