"""Where the labels leave a choice: the tightest bound on positives alone, and names that tie with a definition."""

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
from ..features.atoms import MANY
from ..features.bitsets import pack_bits, tally
from ..features.pool import Pool
from ..fits import D
from ..scoring.listing import names_a_value
from ..scoring.score import SYMBOL, needs_closed_world
from .evidence import Evidence, contains

_PARTS = 3
_BACKGROUND = 4096
_LEAST_SURPRISE = 2.0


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
