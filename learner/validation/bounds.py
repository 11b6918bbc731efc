"""Definitions that err on one side only, and names that tie with a definition."""

import math
from collections.abc import Sequence

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    Concept,
    DataSome,
    Named,
    conjunction,
    subconcepts,
)
from ..clock import Clock
from ..features.atoms import MANY
from ..features.batches import Features
from ..features.bitsets import pack_bits, tally
from ..features.pool import Pool
from ..fits import D, Learner
from ..problem import Problem
from ..scoring.listing import lists_examples, names_a_value
from ..scoring.score import SYMBOL, cost, is_vacuous, needs_closed_world
from ..search.beam import Table
from ..search.covering import coverings
from ..search.search import shortlist
from .audit import MAX_AUDITS, RISK, Overlap, clean_draws_needed, refute
from .evidence import Evidence, Oracle, Talk, contains

_LONGEST = 13 * SYMBOL
_FULL_OVERLAP = 24 * SYMBOL
"""What it is worth to go from no overlap with the class to all of it."""
_PARTS = 3
_LEAST_SHARE = 0.1
_BACKGROUND = 4096
_LEAST_SURPRISE = 2.0


def one_sided(features: Features, problem: Problem, clock: Clock, *, broader: bool) -> Concept | None:
    """A short definition with no false negatives if `broader`, else with no false positives."""
    labels = problem.labels
    least = min(max(2, math.ceil(_LEAST_SHARE * labels.sum())), int((labels != broader).sum()))
    best, best_value = None, math.inf
    # Classes go first, so that a sharper but far-fetched rule does not hide them.
    for dearest in (SYMBOL, _LONGEST):
        usable = np.flatnonzero((features.costs >= SYMBOL) & (features.costs <= dearest))
        if not len(usable):
            continue
        table = Table(shortlist(features.take(usable), problem.scoring), labels)
        sides = table.weights(labels), table.weights(~labels)
        formulas = coverings(
            table, *sides, clock, dual=broader, pure=True, rules=_PARTS, conjuncts=_PARTS, least=least
        )
        for concept in map(table.concept, formulas):
            fewer, more = sorted((int(problem.scope.holds(concept).sum()), int(labels.sum())))
            value = cost(concept) - _FULL_OVERLAP * fewer / more
            if value < best_value and _is_meaningful(concept, fewer, more, problem):
                best, best_value = concept, value
    return best


def _is_meaningful(concept: Concept, fewer: int, more: int, problem: Problem) -> bool:
    """A class always is. Anything else must overlap well, and have more support than it has symbols."""
    return isinstance(concept, Named) or (
        cost(concept) <= min(_LONGEST, SYMBOL * (fewer + 2))
        and fewer >= _LEAST_SHARE * more
        and not is_vacuous(concept)
        and not lists_examples(concept, problem.scope, problem.labels)
    )


def most_specific(pool: Pool, positives: Ids, classes: list[Named]) -> Concept:
    """The positives' most specific common `classes`, and what else they share that would hardly be chance."""
    named = pool.index.named_count
    background = np.arange(0, named, -(-named // _BACKGROUND))
    if len(positives) > _BACKGROUND and classes:
        return conjunction(classes)
    background = np.union1d(background, positives)
    features = pool.features(background)
    wanted = pack_bits(np.isin(background, positives))
    shared = np.flatnonzero(tally(features.words & wanted) == len(positives))
    features = features.take(shared[~features.valued[shared] | (len(positives) >= MANY)]).distinct()
    concepts = [features.concept(row) for row in range(len(features))]
    usable = [row for row, concept in enumerate(concepts) if _is_positive_fact(concept)]
    inside = np.ones(len(background), np.bool_)
    for concept in classes:
        inside &= pool.index.instances(concept.iri)[background]
    parts: list[Concept] = [*classes]
    covered = pack_bits(inside)
    for _ in range(_PARTS - 1 if usable else 0):
        before, sizes = int(tally(covered)), tally(features.words[usable] & covered).tolist()
        # A part that keeps a share s of the individuals holds of n random ones with probability sⁿ.
        surprises = [round(len(positives) * math.log(before / size), 6) for size in sizes]
        telling = [
            i for i, surprise in enumerate(surprises) if surprise >= _LEAST_SURPRISE or (surprise and not parts)
        ]
        if not telling:
            break
        best = max(telling, key=lambda i: surprises[i] - features.costs[usable[i]] / (2 * SYMBOL))
        parts.append(concepts[usable[best]])
        covered &= features.words[usable[best]]
    return conjunction(parts)


def _is_positive_fact(concept: Concept) -> bool:
    """Thresholds need a negative to place them, and so do claims about what is absent."""
    return not needs_closed_world(concept) and not any(
        isinstance(part, DataSome) and names_a_value(part) for part in subconcepts(concept)
    )


ATTEMPTS = 8


def ties(named: Sequence[tuple[D, Ids]], covered: Ids, evidence: Evidence) -> list[D]:
    """The names whose members differ from the covered ones only where the teacher has no such individual."""
    shared = covered[~contains(evidence.unknown, covered)]
    return [
        name
        for name, members in _sharing_first(named, shared)
        if len(shared) <= len(members) <= len(shared) + len(evidence.unknown)
        and np.array_equal(members[~contains(evidence.unknown, members)], shared)
    ]


def _sharing_first(named: Sequence[tuple[D, Ids]], items: Ids) -> list[tuple[D, Ids]]:
    """The names that hold the first item. This quick test rules out most of them."""
    return [
        (name, members)
        for first in items[:1]
        for name, members in named
        if (place := members.searchsorted(first)) < len(members) and members[place] == first
    ]


def narrower(
    learner: Learner[D], oracle: Oracle, threshold: float, rng: np.random.Generator, clock: Clock
) -> Talk[tuple[D, Overlap] | None]:
    """An expression in which the teacher denies no member."""
    enough = clean_draws_needed(threshold, RISK / ATTEMPTS) if threshold else None
    for _ in range(ATTEMPTS):
        definition = learner.narrower(oracle.evidence.examples, clock)
        if definition is None:
            break
        covered = learner.members(definition)
        if not (yield from refute(oracle, covered, rng, enough)):
            overlap = Overlap.of(oracle.evidence, covered)
            return (definition, overlap) if overlap.both and not len(overlap.extra) else None
    return None


def broader(
    learner: Learner[D], oracle: Oracle, threshold: float, rng: np.random.Generator, clock: Clock
) -> Talk[tuple[D, Overlap] | None]:
    """An expression that misses none of the teacher's members."""
    evidence = oracle.evidence
    for attempt in range(1, ATTEMPTS + 1):
        definition = learner.broader(evidence.examples, clock)
        if definition is None:
            break
        covered, drawn = learner.members(definition), 0
        enough = clean_draws_needed(threshold, RISK / ATTEMPTS) if threshold else 0
        while drawn < enough and not evidence.complete:
            drawn += len((yield from oracle.sample(MAX_AUDITS + attempt, enough)))
        if len(evidence.missed(covered)):
            continue
        # A first expression was chosen on few non-members, and a tighter one may show once they are known.
        if attempt == 1 and (yield from refute(oracle, covered, rng, enough or None)):
            continue
        if not threshold:
            yield from oracle.check(covered, covered)
        return definition, Overlap.of(oracle.evidence, covered)
    return None
