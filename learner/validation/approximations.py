"""Definitions for one-sided evidence: with no negatives, or with errors allowed on one side only."""

import math
from collections.abc import Iterator

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    And,
    AtMost,
    Concept,
    DataSome,
    Named,
    Not,
    Only,
    Or,
    Top,
    conjunction,
    subconcepts,
)
from ..clock import Clock
from ..features.atoms import MANY
from ..features.batches import Features
from ..features.bitsets import pack_bits, tally
from ..features.pool import Pool
from ..scoring.listing import lists_examples, names_a_value
from ..scoring.score import SYMBOL, cost, needs_closed_world
from ..scoring.selector import Contest
from ..search.covering import coverings
from ..search.formulas import Table
from ..search.search import shortlist

_LONGEST = 13 * SYMBOL
_FULL_OVERLAP = 24 * SYMBOL
"""What it is worth to go from no overlap with the class to all of it."""
_PARTS = 3
_LEAST_SHARE = 0.1
_BACKGROUND = 4096
_LEAST_SURPRISE = 2.0


def one_sided(features: Features, contest: Contest, clock: Clock, *, broader: bool) -> Concept | None:
    """A short definition with no false negatives if `broader`, else with no false positives."""
    labels = contest.labels
    least = min(max(2, math.ceil(_LEAST_SHARE * labels.sum())), int((labels != broader).sum()))
    best, best_value = None, math.inf
    # Classes go first, so that a sharper but far-fetched rule does not hide them.
    for dearest in (SYMBOL, _LONGEST):
        usable = np.flatnonzero((features.costs >= SYMBOL) & (features.costs <= dearest))
        if not len(usable):
            continue
        table = Table(shortlist(features.take(usable), contest.scoring), labels)
        sides = table.weights(labels), table.weights(~labels)
        formulas = coverings(
            table, *sides, clock, dual=broader, pure=True, rules=_PARTS, conjuncts=_PARTS, least=least
        )
        for concept in map(table.concept, formulas):
            fewer, more = sorted((int(contest.scope.holds(concept).sum()), int(labels.sum())))
            value = cost(concept) - _FULL_OVERLAP * fewer / more
            if value < best_value and _is_meaningful(concept, fewer, more, contest):
                best, best_value = concept, value
    return best


def enclosures(features: Features, contest: Contest) -> Iterator[Concept]:
    """Ever tighter conjunctions that hold of all the positives."""
    positives, left = contest.scoring.positives, contest.scoring.negatives
    shared = features.take(
        np.flatnonzero((tally(features.words & positives) == tally(positives)) & ~features.valued)
    )
    parts: list[Concept] = []
    for _ in range(_PARTS if len(shared) else 0):
        row = int(np.argmin(contest.scoring.score(tally(shared.words & left), shared.costs)))
        parts.append(shared.concept(row))
        left = left & shared.words[row]
        yield conjunction(parts)


def _is_meaningful(concept: Concept, fewer: int, more: int, contest: Contest) -> bool:
    """A class always is. Anything else must overlap well, and have more support than it has symbols."""
    return isinstance(concept, Named) or (
        cost(concept) <= min(_LONGEST, SYMBOL * (fewer + 2))
        and fewer >= _LEAST_SHARE * more
        and not _is_vacuous(concept)
        and not lists_examples(concept, contest.scope, contest.labels)
    )


def _is_vacuous(concept: Concept) -> bool:
    """Whether it holds of an individual of which nothing is known."""
    match concept:
        case And(operands):
            return all(map(_is_vacuous, operands))
        case Or(operands):
            return any(map(_is_vacuous, operands))
        case _:
            return isinstance(concept, Top | Not | Only | AtMost)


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
