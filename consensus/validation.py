"""Cross-validation: each candidate is decided by a model that never saw its label."""

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Ids
from .decisions import Consensus
from .labels import CORRECT, UNKNOWN, WRONG, Labels, Truth
from .recipes import DEFAULT, Recipe
from .tables import VoteTable
from .training import DesignMatrix, fit, require_both_kinds, threshold


def cross_validate(
    table: VoteTable,
    reference: Labels,
    recipe: Recipe = DEFAULT,
    *,
    folds: int = 10,
    by_task: bool = False,
    seed: int = 0,
) -> Consensus:
    """The out-of-fold decisions. Folds are stratified; `by_task` holds out one whole task at a time instead."""
    truth = reference.complete()
    require_both_kinds(truth, recipe)
    fold_of = _task_folds(table) if by_task else stratified_folds(truth, folds, seed)
    design = DesignMatrix.of(table.votes, recipe)
    probabilities, accepted = np.zeros(len(truth)), np.zeros(len(truth), dtype=bool)
    for fold in np.unique(fold_of):
        held_out = fold_of == fold
        predicted = fit(design, np.where(held_out, UNKNOWN, truth).astype(np.int8), seed).probabilities(design)
        probabilities[held_out] = predicted[held_out]
        accepted[held_out] = predicted[held_out] > threshold(recipe, predicted)
    method = f"{recipe}, {'each task held out in turn' if by_task else f'{folds}-fold cross-validation'}"
    return Consensus(table, method, probabilities, accepted, ("model",) * len(truth))


def stratified_folds(truth: Truth, folds: int, seed: int) -> Ids:
    """Candidates marked as unsure are put in folds too, since they also need a decision."""
    correct, wrong = int((truth == CORRECT).sum()), int((truth == WRONG).sum())
    if folds < 2:
        raise InputError(f"cross-validation needs at least 2 folds, not {folds}")
    if min(correct, wrong) < 2 or correct + wrong < folds:
        raise InputError(f"{correct} correct and {wrong} wrong candidates are too few for {folds} folds")
    order = np.lexsort((np.random.default_rng(seed).random(len(truth)), truth))
    return np.argsort(order) % folds


def _task_folds(table: VoteTable) -> Ids:
    names, folds = np.unique([candidate.task for candidate in table.candidates], return_inverse=True)
    if len(names) < 2:
        raise InputError("holding out a task needs at least two task folders")
    return folds
