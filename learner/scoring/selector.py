"""The built-in selector."""

from collections.abc import Sequence

from ..problem import Candidate, Problem


def by_score(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    """The lowest score, but the definition being tuned is not changed for one that makes as many errors."""
    best = candidates[0]
    return next((c for c in candidates if c.definition == problem.start and c.errors == best.errors), best)
