"""How far a definition that was fitted to examples can be trusted beyond them."""

import math
from dataclasses import dataclass

import numpy as np

from ...ontologies.index import Bits
from ...ontologies.model.concepts import TOP, And, Concept, Or, length, normal_form, subconcepts
from ..classes import ClassLearner
from ..clock import Clock
from ..features.neighbourhood import Frontier
from ..fits import Examples
from ..scoring.luck import FEW_LABELS, LEVEL, log_chance, log_choices
from ..search.complete import shortest
from .approximation import covering_fit

FOLDS = 5
_HELD_OUT_LEVEL = math.log(0.002)
"""Folds share their training examples, so Fisher's test on their predictions overstates, and must be strict."""


@dataclass(frozen=True, slots=True)
class Assessment:
    folds: int
    """0 if a label has fewer than two examples, or time ran out."""
    precision: float | None
    recall: float | None
    beats_chance: bool
    shortest: bool
    """It makes no error, and no shorter ALC definition in negation normal form does so."""


def assess(
    learner: ClassLearner,
    examples: Examples,
    definition: Concept,
    rng: np.random.Generator,
    clock: Clock,
    *,
    exact: bool = False,
) -> Assessment:
    """Stratified cross-validation of the learner, and whether its definition is better than chance."""
    individuals, labels = examples.labelled()
    frontier = Frontier(learner.index, individuals)
    folds = min(FOLDS, len(examples.positives), len(examples.negatives))
    fold_of = np.zeros(len(labels), np.int64)
    for side in (labels, ~labels):
        fold_of[side] = rng.permutation(side.sum()) % max(folds, 1)
    predicted = np.zeros(len(labels), np.bool_)
    for fold in range(folds if folds > 1 else 0):
        held_out = fold_of == fold
        training = Examples(individuals[labels & ~held_out], individuals[~labels & ~held_out])
        fit = covering_fit(learner, training, rng, clock, exact=exact)
        predicted[held_out] = frontier.holds(fit.definition)[held_out]
    is_validated = folds > 1 and not clock.expired
    covered = frontier.holds(definition)
    beats_chance = not len(examples.negatives) or (
        definition != TOP
        and (
            log_chance(covered, labels) + log_choices(learner.index, definition) <= LEVEL
            or (is_validated and log_chance(predicted, labels) <= _HELD_OUT_LEVEL)
            or (np.array_equal(covered, labels) and _is_too_small_to_doubt(definition, predicted, labels))
        )
    )
    is_shortest = False
    if learner.method != "paper" and len(examples.negatives) and np.array_equal(covered, labels):
        proved = shortest(learner.pool, examples, definition, clock)
        is_shortest = proved is not None and length(normal_form(definition)) <= length(proved)
    if not is_validated:
        return Assessment(0, None, None, beats_chance, is_shortest)
    hits = int((predicted & labels).sum())
    precision = hits / int(predicted.sum()) if predicted.any() else None
    return Assessment(folds, precision, hits / len(examples.positives), beats_chance, is_shortest)


def _is_too_small_to_doubt(definition: Concept, predicted: Bits, labels: Bits) -> bool:
    """Whether a definition with no errors can be accepted on a handful of examples.

    They are too few for any test, so it is accepted unless it does badly on the held-out folds.
    """
    if len(labels) > FEW_LABELS:
        return False
    is_one_part = not any(isinstance(part, And | Or) for part in subconcepts(definition))
    is_informed = predicted[labels].mean() > predicted[~labels].mean()
    return bool(is_one_part or is_informed or log_chance(labels, labels) > _HELD_OUT_LEVEL)
