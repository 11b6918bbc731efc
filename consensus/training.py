"""Fitting a recipe to labelled candidates."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Floats
from .features import competition_features, linear_features
from .labels import CORRECT, WRONG, Truth
from .linear import best_threshold
from .recipes import DEFAULT, Recipe, require_extra
from .votes import Votes
from .voting import log_odds


@dataclass(frozen=True, slots=True, eq=False)
class DesignMatrix:
    """The features that a recipe uses, with a row for each candidate."""

    recipe: Recipe
    matrix: Floats
    linear_width: int = 0

    @staticmethod
    def of(votes: Votes, recipe: Recipe, prior: Floats | None = None) -> "DesignMatrix":
        if recipe.classifier != "default":
            return DesignMatrix(
                recipe, competition_features(votes) if recipe.features == "all" else votes.cast.astype(float)
            )
        linear = linear_features(votes)
        columns = [log_odds(votes) if prior is None else prior, linear, competition_features(votes)]
        return DesignMatrix(recipe, np.column_stack(columns), linear.shape[1])


@dataclass(frozen=True, slots=True)
class Fitted:
    pipeline: Any
    parameters: Mapping[str, Any]

    def probabilities(self, design: DesignMatrix) -> Floats:
        from . import estimators

        return estimators.probabilities(self.pipeline, design.matrix)


def fit(design: DesignMatrix, truth: Truth, seed: int, parameters: Mapping[str, Any] | None = None) -> Fitted:
    """On the candidates known to be correct or wrong. `parameters` stand in for a grid search."""
    if design.recipe != DEFAULT:
        require_both_kinds(truth, design.recipe)
    require_extra()
    from . import estimators

    known = truth >= WRONG
    matrix, correct = design.matrix[known], truth[known] == CORRECT
    return Fitted(*estimators.fit(design.recipe, matrix, correct, design.linear_width, seed, parameters))


def require_both_kinds(truth: Truth, recipe: Recipe) -> None:
    correct, wrong = int((truth == CORRECT).sum()), int((truth == WRONG).sum())
    if not correct or not wrong:
        raise InputError(
            f"the labels are of one kind only ({correct} correct, {wrong} wrong), and training needs both kinds"
        )
    # SMOTE and k-NN look at five neighbours, and a grid search trains on two thirds of the labels.
    needed = 6 if recipe.resampling == "smote" or recipe.classifier == "knn" else 1
    needed = max(3, needed * 3 // 2) if recipe.grid else needed
    if min(correct, wrong) < needed:
        raise InputError(
            f"{recipe} needs {needed} labels of each kind, and has {correct} correct and {wrong} wrong"
        )


def threshold(recipe: Recipe, probabilities: Floats) -> float:
    """Only the plain default gives calibrated probabilities; resampling distorts them."""
    calibrated = recipe.classifier == "default" and recipe.resampling == "none"
    return best_threshold(probabilities) if calibrated else 0.5
