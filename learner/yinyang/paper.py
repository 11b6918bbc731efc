"""The 2006 method, which `--paper` runs."""

import numpy as np

from ...ontologies.index import Bits, Index
from ...ontologies.model.concepts import Concept, disjunction, is_alc
from ..clock import Clock
from ..fits import Examples, Fit, Step
from .descriptions import Algebra, Width
from .operators import StrictInduction
from .representatives import Representatives

MAX_CONTRAST_DEPTH = 8
"""Examples that agree on everything within this many steps count as indistinguishable."""

_WIDTHS = (Width(12, 32), Width(4, 10), Width(2, 4))


def paper(index: Index, examples: Examples, clock: Clock, *, start: Concept | None = None) -> Fit[Concept]:
    """An ALC definition that is right about every example, but for the minority among indistinguishable ones.

    It is not simplified. A `start` outside ALC is ignored.
    """
    ids = np.concatenate([examples.positives, examples.negatives]).astype(np.int64)
    labels = np.arange(len(ids)) < len(examples.positives)
    representatives = Representatives(Algebra(index, _WIDTHS), ids)
    kept = _majority(representatives, 1, labels)
    for reach in range(2, MAX_CONTRAST_DEPTH + 1):
        if kept.all() or clock.tick() or not representatives.reaches(reach):
            break
        kept = _majority(representatives, reach, labels)
    positives, negatives = kept & labels, kept & ~labels
    depth = _telling_depth(representatives, positives, negatives, clock)
    induction = StrictInduction(representatives, depth, clock)
    if not kept.all() and not clock.expired:
        alike = representatives.algebra.concept(representatives.describe(int(np.argmin(kept)), depth))
        induction.steps.append(Step("indistinguishable", alike))
    if start is not None and is_alc(start):
        definition = disjunction(induction.tune(start, positives, negatives))
    else:
        definition = disjunction(induction.learn(positives, negatives))
    steps = (*induction.steps, Step("union", definition))
    return Fit(definition, int((representatives.examples.holds(definition) != labels).sum()), steps)


def _majority(representatives: Representatives, depth: int, labels: Bits) -> Bits:
    """The examples whose label is the commoner one among those of their colour. Positives win a tie."""
    _, groups = np.unique(representatives.colours(depth), return_inverse=True)
    return (np.bincount(groups, weights=np.where(labels, 1, -1)) >= 0)[groups] == labels


def _telling_depth(representatives: Representatives, positives: Bits, negatives: Bits, clock: Clock) -> int:
    """Deepen while a positive and a negative have the same description; stay shallow if that does not help."""
    deepest, alike = len(_WIDTHS), {}
    for depth in range(1, deepest + 1):
        if clock.tick() or (depth == deepest and not alike):
            return depth
        # Equal colours mean equal descriptions, and are far cheaper to compare.
        colours = representatives.colours(depth)
        if depth < deepest and np.isin(colours[positives], colours[negatives]).any():
            continue
        of_positives, of_negatives = (
            [representatives.describe(at, depth) for at in np.flatnonzero(side).tolist() if not clock.tick()]
            for side in (positives, negatives)
        )
        shared = set(of_positives) & set(of_negatives)
        if not shared:
            return depth
        alike[depth] = sum(description in shared for description in of_positives + of_negatives)
    return min(alike, key=alike.__getitem__)
