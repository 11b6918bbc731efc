"""Two ways to run the operators: as the 2006 paper did, and within bounds as proposals for the default learner."""

from collections.abc import Iterator

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.model.concepts import TOP, Concept, disjunction, is_alc, length
from ..clock import Clock
from ..features.neighbourhood import Frontier, row_sizes
from ..fits import Examples, Fit, Language, Step
from ..properties.paths import spaced
from ..search.simplification import simplify_on
from .descriptions import Algebra, Width
from .operators import Induction
from .representatives import Representatives

MAX_CONTRAST_DEPTH = 8
"""Examples that agree on everything within this many steps count as indistinguishable."""

_PAPER_WIDTHS = (Width(12, 32), Width(4, 10), Width(2, 4))
_PROPOSAL_WIDTHS = (Width(6, 16), Width(3, 6), Width(2, 3))
_PROPOSAL_EXAMPLES = 100
_PROPOSAL_EDGES = 10_000
_WORK_PER_RUN = 1200
_WORK_IN_ALL = 2400
_SHORT = 3


def paper(index: Index, examples: Examples, clock: Clock, *, start: Concept | None = None) -> Fit[Concept]:
    """An ALC definition that is right about every example, but for the minority among indistinguishable ones.

    It is not simplified. A `start` outside ALC is ignored.
    """
    ids, labels = _labelled(examples.positives, examples.negatives)
    representatives = Representatives(Algebra(index, _PAPER_WIDTHS), ids)
    kept = _majority(representatives, 1, labels)
    for reach in range(2, MAX_CONTRAST_DEPTH + 1):
        if kept.all() or clock.tick() or not representatives.reaches(reach):
            break
        kept = _majority(representatives, reach, labels)
    positives, negatives = kept & labels, kept & ~labels
    depth = _telling_depth(representatives, positives, negatives, clock)
    induction = Induction(representatives, depth, clock)
    if not kept.all() and not clock.expired:
        alike = representatives.algebra.concept(representatives.describe(int(np.argmin(kept)), depth))
        induction.steps.append(Step("indistinguishable", alike))
    if start is not None and is_alc(start):
        definition = disjunction(induction.tune(start, positives, negatives))
    else:
        definition = disjunction(induction.learn(positives, negatives))
    steps = (*induction.steps, Step("union", definition))
    return Fit(definition, _errors(representatives.examples, definition, labels), steps)


def propose(
    index: Index, examples: Examples, clock: Clock, *, start: Concept | None = None, language: Language = "full"
) -> list[Fit[Concept]]:
    """Simplified definitions, fewest errors first, from a bounded amount of work on a sample of the examples."""
    everyone, all_labels = _labelled(examples.positives, examples.negatives)
    judged = Frontier(index, everyone)
    if start is not None and language == "alc" and not is_alc(start):
        start = None
    wrong = everyone[:0] if start is None else everyone[judged.holds(start) != all_labels]
    ids, labels = _labelled(_sample(examples.positives, wrong), _sample(examples.negatives, wrong))
    algebra = Algebra(index, _PROPOSAL_WIDTHS)
    fits: dict[Concept, Fit[Concept]] = {}
    for representatives, depth, origin in _runs(algebra, ids, start, language):
        kept = _majority(representatives, depth, labels)
        sides = kept & labels, kept & ~labels
        induction = Induction(representatives, depth, clock, min(_WORK_PER_RUN, _WORK_IN_ALL - algebra.work))
        disjuncts = induction.learn(*sides) if origin is None else induction.tune(origin, *sides)
        for union in _unions(representatives.examples, disjuncts, labels):
            algebra.work += 8 * length(union)
            definition = simplify_on(representatives.examples, union, labels, clock)
            steps = (*induction.steps, Step("union", union), Step("simplify", definition))
            fits.setdefault(definition, Fit(definition, _errors(judged, definition, all_labels), steps))
        solved = any(not fit.errors and length(fit.definition) <= _SHORT for fit in fits.values())
        if clock.tick() or solved or algebra.work >= _WORK_IN_ALL:
            break
    return sorted(fits.values(), key=lambda fit: (fit.errors, length(fit.definition)))


def _runs(
    algebra: Algebra, ids: Ids, start: Concept | None, language: Language
) -> Iterator[tuple[Representatives, int, Concept | None]]:
    """What to describe, how deeply, and which definition to tune, the likeliest to help first."""
    forwards = Representatives(algebra, ids, max_edges=_PROPOSAL_EDGES)
    if start is not None:
        yield forwards, 2, start
    yield forwards, 2, None
    # Tuning ⊤ is one counterfactual over all the negatives, which finds definitions that are mostly ¬ and ∀.
    yield forwards, 2, TOP
    if language == "full" and any(
        row_sizes(algebra.index.matrix(r), ids).any() for r in algebra.roles if r.inverse
    ):
        both_ways = Representatives(algebra, ids, inverses=True, max_edges=_PROPOSAL_EDGES)
        yield both_ways, 1, None
        yield both_ways, 2, None
    if forwards.reaches(3):
        yield forwards, 3, None


def _labelled(positives: Ids, negatives: Ids) -> tuple[Ids, Bits]:
    ids = np.concatenate([positives, negatives]).astype(np.int64)
    return ids, np.arange(len(ids)) < len(positives)


def _errors(frontier: Frontier, definition: Concept, labels: Bits) -> int:
    return int(np.count_nonzero(frontier.holds(definition) != labels))


def _majority(representatives: Representatives, depth: int, labels: Bits) -> Bits:
    """The examples whose label is the commoner one among those of their colour. Positives win a tie."""
    _, groups = np.unique(representatives.colours(depth), return_inverse=True)
    return (np.bincount(groups, weights=np.where(labels, 1, -1)) >= 0)[groups] == labels


def _telling_depth(representatives: Representatives, positives: Bits, negatives: Bits, clock: Clock) -> int:
    """Deepen while a positive and a negative have the same description; stay shallow if that does not help."""
    deepest, alike = len(_PAPER_WIDTHS), {}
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


def _sample(items: Ids, wrong: Ids) -> Ids:
    """Evenly spaced items, with room kept for those that the definition being tuned gets wrong."""
    if len(items) <= _PROPOSAL_EXAMPLES:
        return items
    mistaken = items[np.isin(items, wrong)]
    return np.union1d(spaced(items, _PROPOSAL_EXAMPLES), spaced(mistaken, _PROPOSAL_EXAMPLES // 4))


def _unions(frontier: Frontier, disjuncts: list[Concept], labels: Bits) -> list[Concept]:
    """All the disjuncts, and all but those that add so few positives that they may be fitting noise."""
    gains, left = {}, labels
    for disjunct in sorted(disjuncts, key=lambda disjunct: -np.count_nonzero(frontier.holds(disjunct) & labels)):
        gains[disjunct] = gains.get(disjunct, 0) + np.count_nonzero(frontier.holds(disjunct) & left)
        left = left & ~frontier.holds(disjunct)
    strong = [disjunct for disjunct, gain in gains.items() if 2 * gain > length(disjunct)]
    return [disjunction(disjuncts), *([disjunction(strong)] if 0 < len(strong) < len(gains) else [])]
