"""The built-in selector."""

from collections.abc import Sequence

import numpy as np

from ...ontologies.model.concepts import Concept, is_alc
from ..problem import Candidate, Problem
from .score import SYMBOL, needs_closed_world


def plainness(concept: Concept) -> tuple[bool, bool]:
    """Lower is plainer."""
    return not is_alc(concept), needs_closed_world(concept)


def by_score(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    """The best by score, unless a plainer one makes no more errors and is not much longer."""
    best = candidates[0]
    allowance = np.clip(len(problem.labels) * SYMBOL // 4, 5 * SYMBOL, 10 * SYMBOL)
    equals = [c for c in candidates if c.errors <= best.errors and c.score <= best.score + allowance]
    return min(equals, key=lambda candidate: plainness(candidate.definition))
