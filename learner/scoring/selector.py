"""The built-in selector."""

from collections.abc import Sequence

from ..problem import Candidate, Problem


def by_score(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    return candidates[0]
