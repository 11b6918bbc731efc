"""A selector that prefers precision: a non-member taken in counts as much as five members missed.

From this folder: ostend learn ONTOLOGY --pos FILE --neg FILE --selector cautious:select
"""

from collections.abc import Sequence

from ostend.learner.parts import Candidate, Problem, by_score


def select(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    def harm(candidate: Candidate) -> int:
        return candidate.errors + 4 * int((problem.holds(candidate.definition) & ~problem.labels).sum())

    least = min(map(harm, candidates))
    # The built-in selector breaks the tie, and drops any part that luck would explain.
    return by_score(problem, [candidate for candidate in candidates if harm(candidate) == least])
