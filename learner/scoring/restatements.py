"""A better way to put an agreed definition, which was found on few labels and kept while it made no error."""

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.relations import Expression, end_classes, expression_length
from ..clock import Clock
from ..fits import D, Examples, Fit, Learner
from .selector import plainness

_HARD_TO_BETTER = 5
_MOST_GROWTH = 10


def restatement(
    learner: Learner[D], definition: D, covered: Ids, examples: Examples, rng: np.random.Generator, clock: Clock
) -> Fit[D] | None:
    """A fresh fit that is plainer or shorter and has the same members, so that the audit holds for it too."""
    if _clumsiness(definition) <= ((False, False), _HARD_TO_BETTER):
        return None
    fresh = learner.fit(examples, rng, clock)
    is_better = (
        _clumsiness(fresh.definition) < _clumsiness(definition)
        and expression_length(fresh.definition) <= expression_length(definition) + _MOST_GROWTH
    )
    return fresh if is_better and np.array_equal(learner.members(fresh.definition), covered) else None


def _clumsiness(expression: Expression) -> tuple[tuple[bool, bool], int]:
    return max(map(plainness, end_classes(expression)), default=(False, False)), expression_length(expression)
