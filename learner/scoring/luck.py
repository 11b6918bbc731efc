"""Whether a part of a definition explains more than luck would, given how many candidates it was chosen from.

A part decides some examples. If the labels were shuffled among those that its place can reach, it would do as
well with a probability that Fisher's exact test gives. That probability, times the number of candidates, is how
many of them would do as well by luck.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.special import gammaln

from ...ontologies.index import Bits, Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    Concept,
    Named,
    Not,
    Only,
    Or,
    Some,
    depth,
    normal_form,
    parts,
    subconcepts,
)
from ..features.bitsets import fingerprints, pack_bits, tally
from ..features.holes import Hole, holes
from ..problem import Problem
from ..search.edits import editor_of
from .score import cost

LEVEL = math.log(0.02)
"""A part beats luck if, on shuffled labels, at most this many candidates are expected to do as well."""
_LEVEL_IF_ERRORLESS = math.log(0.05)
"""The test is milder for a definition with no errors, since nothing then suggests that any label is wrong."""
FEW_LABELS = 30
"""Skip the test against luck if a part fixes 1/30 of the labels. Wrong labels are rarer than that."""
_VALUES_A_PROPERTY = 16


def log_chance(said: Bits, true: Bits) -> float:
    """The logarithm of the probability that `said` would agree as well with a shuffle of `true`."""
    size, marked, drawn = len(true), int(true.sum()), int(said.sum())
    hits = np.arange((said & true).sum(), min(marked, drawn) + 1)
    ways = _log_binomial(marked, hits) + _log_binomial(size - marked, drawn - hits)
    return float(np.logaddexp.reduce(ways) - _log_binomial(size, drawn))


def _log_binomial(size: int, count: int | np.ndarray) -> np.ndarray:
    return gammaln(size + 1) - gammaln(count + 1) - gammaln(size - count + 1)


def log_choices(index: Index, concept: Concept) -> float:
    """The logarithm of the number of expressions of this shape in the index's vocabulary."""
    inner = sum(log_choices(index, part) for part in parts(concept))
    match concept:
        case Named():
            return math.log(max(len(index.classes), 1))
        case Not():
            return inner + math.log(2)
        case And(operands) | Or(operands):
            return max(inner + math.log(2) - math.lgamma(len(operands) + 1), 0)
        case Some() | Only():
            return inner + math.log(2 * max(len(index.roles), 1))
        case AtLeast() | AtMost():
            return inner + math.log(_VALUES_A_PROPERTY * max(len(index.roles), 1))
        case _:
            values = _VALUES_A_PROPERTY * max(len(index.roles) + len(index.columns), 1)
            return 0 if concept in (TOP, BOTTOM) else math.log(values)


@dataclass(frozen=True, slots=True)
class _Part:
    """A part that could be left out. `without` is what the definition then says of the examples."""

    hole: Hole
    neutral: Concept
    without: Bits
    decided: int
    mended: int
    log_chance: float


def without_accident(problem: Problem, definition: Concept) -> Concept | None:
    """Removes the weakest of the parts that luck could explain. None if the definition has no such part."""
    least = LEVEL if len(problem.mistakes(definition)) else _LEVEL_IF_ERRORLESS
    rarer = min(len(problem.examples.positives), len(problem.examples.negatives)) or len(problem.labels)
    for part in sorted(_parts(problem, definition), key=lambda part: -part.log_chance):
        # If a part fixes a large share of the rarer label's examples, they are unlikely all to be wrong labels. So
        # that share replaces the level of the test, where it is larger.
        level = max(least, math.log(part.mended / rarer)) if part.mended > 1 else least
        if part.log_chance + log_choices(problem.index, part.hole.part) <= level:
            continue
        pruned = normal_form(part.hole.put(part.neutral))
        if (
            not _is_excused(problem, part, definition, pruned)
            and part.log_chance + _log_rivals(problem, part) > level
        ):
            return pruned
    return None


def _parts(problem: Problem, definition: Concept) -> Iterator[_Part]:
    for hole in holes(definition, problem.frontier):
        if hole.parent not in (None, Not) and hole.level.frontier.size:
            now, always, never = hole.outcomes()
            neutral, without = (BOTTOM, never) if hole.parent in (Or, Only) else (TOP, always)
            decided, wrong, reach = now != without, without != problem.labels, always != never
            if decided.any():
                mended = int((decided & wrong).sum() - (decided & ~wrong).sum())
                chance = log_chance(decided[reach], wrong[reach])
                yield _Part(hole, neutral, without, int(decided.sum()), mended, chance)


def _is_excused(problem: Problem, part: _Part, definition: Concept, pruned: Concept) -> bool:
    """Whether to keep a part that luck could explain.

    It stays if it fixes too many labels for all of them to be wrong, or if later questions can still test it.
    """
    if part.mended * FEW_LABELS >= len(problem.labels):
        return True
    if not problem.tentative:
        return False
    decided = extension(problem.index, definition) != extension(problem.index, pruned)
    return decided[: problem.index.named_count].sum() > part.decided


def _log_rivals(problem: Problem, part: _Part) -> float:
    """How many candidates the part was chosen from.

    Where all that are as cheap can be listed, only those count that decide no more examples than it does. The
    others could not have done as well.
    """
    concept = part.hole.part
    is_listed = depth(concept) <= 1 and not any(isinstance(each, And | Or) for each in subconcepts(concept))
    if not (is_listed and problem.pool.ready(problem.clock)):
        return log_choices(problem.index, concept)
    outcomes = editor_of(problem).replacements(part.hole, cost(concept))
    decided = tally(outcomes ^ pack_bits(part.without))
    return math.log(max(len(np.unique(fingerprints(outcomes[(decided > 0) & (decided <= part.decided)]))), 1))
