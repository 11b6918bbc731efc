"""The built-in selector: the best score among the definitions that have no accidental part."""

from collections.abc import Sequence
from operator import attrgetter

import numpy as np

from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import TOP, Concept, Named, conjunction, disjunction, subconcepts
from ..features.atoms import MANY
from ..features.neighbourhood import row_sizes
from ..problem import Candidate, Problem
from .luck import without_accident
from .score import VALUE, is_vacuous, plainness

_MOST_GUARDS = 3


def by_score(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    """If the leader has an accidental part or too wide a negation, a corrected copy competes in its place."""
    faulty: set[Concept] = problem.cache.setdefault(by_score, set())
    running = [candidate for candidate in candidates if candidate.definition not in faulty]
    while running:
        first = leader(problem, running)
        if pruned := without_accident(problem, first.definition):
            mended = problem.enter(pruned, "prune", first.steps)
        elif guarded := _guarded(problem, first.definition):
            mended = problem.enter(guarded, "guard", first.steps)
        else:
            return first
        faulty.add(first.definition)
        running = [each for each in (*running, mended) if each and each.definition not in faulty]
    return problem.enter(TOP, "top") or candidates[0]


def leader(problem: Problem, candidates: Sequence[Candidate]) -> Candidate:
    """The winner among the candidates that make as many errors as the best one.

    That is the definition being tuned, if it is among them, and otherwise the one with the lowest `standing`.
    """
    best = min(candidates, key=attrgetter("score"))
    equals = [candidate for candidate in candidates if candidate.errors == best.errors]
    return min(equals, key=lambda each: (each.definition != problem.start, standing(problem, each)))


def standing(problem: Problem, candidate: Candidate) -> int:
    """The score, with the surcharge of `plainness` and one for each class of one or two members."""
    index, (_, *inner) = problem.index, subconcepts(candidate.definition)
    rows = [index.class_rows[p.iri] for p in inner if isinstance(p, Named) and p.iri in index.class_rows]
    sizes = row_sizes(index.types, np.array(rows, np.int64)).tolist()
    tiny = sum(VALUE // size for size in sizes if 0 < size < MANY)
    return candidate.score + plainness(candidate.definition) + tiny


def _guarded(problem: Problem, definition: Concept) -> Concept | None:
    """The definition within the positives' classes, if it takes in a kind of individual that nobody labelled.

    ¬Minor holds of every invoice. The examples say nothing of invoices, so it becomes Person ⊓ ¬Minor.
    """
    if not is_vacuous(definition):
        return None
    index, counts = problem.index, problem.frontier.class_counts
    labelled = counts(np.ones(len(problem.labels), np.bool_))
    # Sharing a class with the examples means nothing if that class holds all of them, as Entity would.
    familiar = index.types[np.flatnonzero((labelled > 0) & (labelled < len(problem.labels)))].indices
    strangers = extension(index, definition)
    strangers[familiar] = strangers[problem.individuals] = strangers[index.named_count :] = False
    if not strangers.any():
        return None
    order = problem.pool.class_order
    order = order[(index.types @ strangers.astype(np.int64))[order] < strangers.sum()]
    left, guards = problem.labels & problem.holds(definition), []
    while left.any():
        gains = counts(left)[order]
        if not gains.any() or len(guards) == _MOST_GUARDS:
            return None
        guards.append(Named(index.classes[order[np.lexsort((-labelled[order], -gains))[0]]]))
        left = left & ~problem.holds(guards[-1])
    guard = disjunction(guards)
    return conjunction((guard, definition)) if (strangers & ~extension(index, guard)).any() else None
