"""A definition from positives alone: the tightest description of them that chance would hardly explain."""

import math

import numpy as np

from ...ontologies.model.concepts import Concept, DataSome, Named, conjunction, subconcepts
from ..features.atoms import MANY
from ..features.bitsets import pack_bits, tally
from ..problem import Problem
from ..scoring.listing import names_a_value
from ..scoring.score import SYMBOL, needs_closed_world

_MOST_FACTS = 2
_BACKGROUND = 4096
_LEAST_SURPRISE = 2.0


def most_specific(problem: Problem) -> Concept:
    """The positives' most specific common classes, and up to two other facts that they share."""
    pool, index, positives = problem.pool, problem.index, problem.individuals
    parts: list[Concept] = []
    inside = np.ones(index.size, np.bool_)
    counts = problem.frontier.class_counts(problem.labels)
    for row in pool.class_order[counts[pool.class_order] == len(positives)]:
        instances = index.instances(index.classes[row])
        if not parts or (inside & ~instances).any():
            parts.append(Named(index.classes[row]))
            inside &= instances
    if not pool.ready(problem.clock) or (len(positives) > _BACKGROUND and parts):
        return conjunction(parts)
    background = np.union1d(np.arange(0, index.named_count, -(-index.named_count // _BACKGROUND)), positives)
    features = pool.features(background)
    wanted = pack_bits(np.isin(background, positives))
    shared = np.flatnonzero(tally(features.words & wanted) == len(positives))
    features = features.take(shared).distinct()
    concepts = [features.concept(row) for row in range(len(features))]
    usable = [row for row, concept in enumerate(concepts) if _is_positive_fact(concept, len(positives))]
    covered = pack_bits(inside[background])
    for _ in range(_MOST_FACTS if usable else 0):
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


def _is_positive_fact(concept: Concept, positives: int) -> bool:
    """Whether a feature may be used when there are no negatives.

    Nothing then shows where a threshold belongs, or that a missing fact matters. A value needs many positives.
    """
    return not needs_closed_world(concept) and not any(
        names_a_value(part) and (isinstance(part, DataSome) or positives < MANY) for part in subconcepts(concept)
    )
