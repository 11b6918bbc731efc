"""The log odds of each candidate before any question is asked."""

from dataclasses import dataclass

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Floats
from .features import linear_features
from .labels import CORRECT, UNKNOWN, WRONG, Labels, Truth, no_labels
from .linear import from_confirmed, to_log_odds
from .models import Model
from .recipes import DEFAULT, Recipe
from .tables import VoteTable
from .voting import log_odds, margins

MIN_CONFIRMED = 20
_MIN_WRONG_SHARE = 0.1


@dataclass(frozen=True, slots=True, eq=False)
class Prior:
    log_odds: Floats
    learned: bool
    """Whether a model or labels have changed it from the vote's."""
    fixed: Truth
    """The labels, which no model overrules."""
    training: Truth
    """Those of them that a model is still to be trained on."""
    notes: tuple[str, ...] = ()


def prior_of(table: VoteTable, labels: Labels | None, model: Model | None, recipe: Recipe = DEFAULT) -> Prior:
    prior = to_log_odds(model.probabilities(table)) if model else log_odds(table.votes)
    notes, none = model.notes(table) if model else [], no_labels(table)
    if labels is None:
        return Prior(prior, model is not None, none, none, tuple(notes))
    confirmed = labels.truth == CORRECT
    correct, wrong = int(confirmed.sum()), int((labels.truth == WRONG).sum())
    if not correct:
        raise InputError(
            f"the labels are of one kind only (0 correct, {wrong} wrong), and training needs correct ones"
        )
    notes += labels.notes
    if labels.expected > correct:
        notes.append(f"labelled correct, but left out as no matcher proposed them: {labels.expected - correct}")
    if recipe != DEFAULT or wrong >= _MIN_WRONG_SHARE * (correct + wrong):
        return Prior(prior, model is not None, labels.truth, labels.truth, tuple(notes))
    # Nearly all these labels say "correct", so a model trained on them would accept every mapping.
    kinds = "nearly all of one kind" if wrong else "of one kind only"
    cause = f"the labels are {kinds} ({correct} correct, {wrong} wrong)"
    if correct < MIN_CONFIRMED:
        notes.append(f"{cause} and fewer than {MIN_CONFIRMED}, so they settle only their own mappings")
        return Prior(prior, model is not None, labels.truth, none, tuple(notes))
    notes.append(f"{cause}, so they were taken as a sample of the correct mappings")
    learned = from_confirmed(linear_features(table.votes), prior, confirmed)
    # A partial reference often holds only the easy mappings. So a mapping that clearly wins the vote keeps its
    # odds, even though the reference lacks it.
    clear = (margins(table.votes) >= 1) & (labels.truth == UNKNOWN)
    return Prior(np.where(clear, np.maximum(learned, prior), learned), True, labels.truth, none, tuple(notes))
