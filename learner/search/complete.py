"""Searches that try everything within a bound, for when errors remain; and the proof that a fit is shortest."""

from collections.abc import Iterator

import numpy as np

from ...ontologies.model.concepts import Concept, length, normal_form
from ..clock import Clock
from ..features.pool import Pool
from ..fits import Examples
from ..problem import Problem, Proposal
from ..yinyang.descriptions import Algebra
from ..yinyang.representatives import Representatives
from .enumeration import shortest_fit
from .paths import DEEPEST, best_paths, needs_wide_search, sample
from .simplification import simplify_on
from .truth_tables import best_function, variables

_PATH_WORDS = 1 << 19
_TABLE_EXAMPLES_A_SIDE = 112
_EXAMPLES_A_CELL = 3
_FIT_WORK, _PROOF_WORK = 1 << 19, 1 << 23
_LONGEST = 2 * DEEPEST + 1


def by_complete_search(problem: Problem) -> Iterator[Proposal]:
    for search in (_truth_tables, _paths, _by_length):
        if problem.best.errors and needs_wide_search(problem) and problem.pool.ready(problem.clock):
            yield from search(problem)


def _is_poor(problem: Problem, share: int) -> bool:
    """Whether the best definition's errors are at least 1/`share` of the examples of the rarer label."""
    return share * problem.best.errors >= min(len(problem.examples.positives), len(problem.examples.negatives))


def _truth_tables(problem: Problem) -> Iterator[Proposal]:
    if not (problem.exact or _is_poor(problem, 8)):
        return
    shown = sample(problem, _TABLE_EXAMPLES_A_SIDE)
    is_whole, labels = len(shown) == len(problem.labels), problem.labels[shown]
    features = variables(
        problem.features if is_whole else problem.pool.features(problem.individuals[shown]), len(shown)
    )
    for arity in (2, 3, 4, 5):
        if arity > len(features) or problem.clock.tick() or (arity > 4 and not _is_poor(problem, 4)):
            return
        if len(labels) < _EXAMPLES_A_CELL << arity and not (problem.exact and arity <= 3):
            return
        errors, function = best_function(features, labels, arity)
        # Among so many functions one always mends a few errors by luck.
        if 2 * errors < (problem.holds(problem.best.definition)[shown] != labels).sum():
            yield Proposal(simplify_on(problem.frontier, function, problem.labels, problem.clock), "truth-table")


def _paths(problem: Problem) -> Iterator[Proposal]:
    """YinYang has tried the paths of ∃ along the properties. These may run against them, or have ∀."""
    if not (problem.exact or _is_poor(problem, 5)):
        return
    roles = problem.pool.roles
    forwards = [role for role in roles if not role.inverse]
    for own, negations in ((forwards, True), (roles if roles != forwards else [], False)):
        if own and problem.best.errors:
            yield from (
                Proposal(path, "path") for path in best_paths(problem, own, _PATH_WORDS, negations=negations)[:2]
            )


def _by_length(problem: Problem) -> Iterator[Proposal]:
    if problem.exact:
        found, _ = shortest_fit(
            problem.index, problem.individuals, problem.labels, _LONGEST, _FIT_WORK, problem.clock
        )
        if found:
            yield Proposal(found, "enumerate")


def shortest(pool: Pool, examples: Examples, definition: Concept, clock: Clock) -> Concept | None:
    """An errorless ALC concept that is shorter than this errorless definition, or the definition if there is none.

    Only concepts in negation normal form count. None means that the work or the time ran out first.
    """
    individuals, labels = examples.labelled()
    below = length(normal_form(definition))
    if below == 1:
        return definition
    # Each step of depth takes two symbols, and the last filler takes one.
    representatives = Representatives(Algebra(pool.index, ()), individuals)
    depth, _ = representatives.telling_depth(np.flatnonzero(labels), np.flatnonzero(~labels), below // 2, 1 << 20)
    if 2 * depth + 1 >= below:
        return definition
    found, least = shortest_fit(pool.index, individuals, labels, below - 1, _PROOF_WORK, clock)
    return found or (definition if least >= below else None)
