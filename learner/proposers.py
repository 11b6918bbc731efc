"""The built-in proposers, and which of them each method runs, in order."""

from collections.abc import Iterator

from . import yinyang
from .fits import Method
from .problem import Problem, Proposal, Proposer
from .scoring.score import SYMBOL
from .search.search import FEW_ERRORS, by_beam, by_polishing


def by_yinyang(problem: Problem) -> Iterator[Proposal]:
    """YinYang fits every example, so it is of no use where the errors look like noise."""
    best, is_first = problem.best, problem.start is None
    rarer = min(len(problem.examples.positives), len(problem.examples.negatives))
    if best.errors <= FEW_ERRORS:
        wanted = best.errors > 0 or (is_first and best.score > 7 * SYMBOL)
    else:
        wanted = is_first and (problem.exact or 2 * best.errors > rarer)
    if wanted or problem.search is None:
        for fit in yinyang.propose(
            problem.index, problem.examples, problem.clock, start=problem.start, language=problem.language
        ):
            yield Proposal(fit.definition, fit.steps[-1].operator, fit.steps[:-1])


PROPOSERS: dict[str, Proposer] = {"beam": by_beam, "yinyang": by_yinyang, "polish": by_polishing}
METHODS: dict[Method, tuple[str, ...]] = {
    "default": ("beam", "yinyang", "polish"),
    "beam": ("beam", "polish"),
    "yinyang": ("yinyang",),
}
