"""From votes, and whatever else is known, to decisions."""

import numpy as np
from scipy.special import expit

from ..base.errors import InputError
from ..base.options import option
from .decisions import Consensus, Ground
from .labels import CORRECT, UNKNOWN, WRONG, Labels, no_labels
from .models import Model
from .priors import prior_of
from .recipes import DEFAULT, Recipe
from .tables import VoteTable
from .training import DesignMatrix, fit, threshold
from .voting import Quorum, log_odds, plain_vote, quorums


def merge(
    table: VoteTable,
    *,
    votes: Quorum | None = None,
    labels: Labels | None = None,
    answers: Labels | None = None,
    model: Model | None = None,
    recipe: Recipe = DEFAULT,
    seed: int = 0,
) -> Consensus:
    """With nothing but the table, the competition-aware vote. `answers` are what `ask` returned."""
    check_choices(votes, bool(labels or answers), model is not None, recipe)
    if votes is not None:
        method = "majority" if votes == "majority" else f"at least {votes} vote{'s' * (votes > 1)}"
        accepted = plain_vote(table.votes, votes)
        return Consensus(table, method, expit(log_odds(table.votes)), accepted, ("votes",) * len(accepted))
    start = prior_of(table, labels, model, recipe)
    answered = answers.truth if answers else no_labels(table)
    fixed, training = (np.where(answered == UNKNOWN, truth, answered) for truth in (start.fixed, start.training))
    known, trained = fixed >= WRONG, bool((training >= WRONG).any())
    probabilities = expit(start.log_odds)
    if trained:
        design = DesignMatrix.of(table.votes, recipe, start.log_odds)
        probabilities = fit(design, training, seed).probabilities(design)
    probabilities = np.where(known, fixed == CORRECT, probabilities)
    used = model.recipe if model and not trained else recipe
    learned = trained or start.learned
    accepted = probabilities > (threshold(used, probabilities) if learned else 0.5)
    grounds = tuple[Ground, ...]("label" if given else "model" if learned else "votes" for given in known)
    method = f"saved model ({model.recipe})" if model else str(recipe) if learned else _vote_name(table)
    method += f", with {known.sum():,} label{'s' * (int(known.sum()) > 1)}" if known.any() else ""
    said = {row: bool(fixed[row] == CORRECT) for row in np.flatnonzero(known).tolist()}
    added, notes = labels.unproposed if labels else (), start.notes
    if added:
        _, first = added[0]
        notes += (
            f"mappings that are labelled correct, and so are written although no matcher proposed them: "
            f"{len(added):,}, such as {first.source} to {first.target}",
        )
    return Consensus(table, method, probabilities, accepted, grounds, notes, said, added=added)


def check_choices(votes: Quorum | None, labelled: bool, has_model: bool, recipe: Recipe) -> None:
    if votes is not None and (labelled or has_model):
        raise InputError(
            "{} is a plain count, and cannot be combined with {}, {} or {}".format(
                *map(option, ("votes", "labels", "ask", "model"))
            )
        )
    if recipe != DEFAULT and (has_model or not labelled):
        reason = "a saved model brings its own" if has_model else f"give {option('labels')} or {option('ask')}"
        names = ", ".join(map(option, ("classifier", "resample", "grid")))
        raise InputError(f"{names} and {option('features')} say how to learn from labels; {reason}")


def _vote_name(table: VoteTable) -> str:
    usual, when_beaten = quorums(len(table.matchers))
    return (
        f"competition-aware vote ({usual} votes{f', or {when_beaten} if a rival has more' * (when_beaten > usual)})"
    )
