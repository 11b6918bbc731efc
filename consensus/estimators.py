"""The scikit-learn estimators. This module alone needs the extra."""

import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
from imblearn import FunctionSampler
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import Pipeline
from imblearn.under_sampling import TomekLinks
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import (
    AdaBoostClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import ThreadpoolController

from ..base.errors import InputError
from ..ontologies.index import Bits, Floats
from .linear import caution, fit_correction
from .recipes import GRIDS, Classifier, Recipe

INNER_FOLDS = 3
_TREES_FROM = 300
_TREES_EQUAL_AT = 1000
_THREADS = ThreadpoolController()


class _Binary(ClassifierMixin, BaseEstimator):
    classes_ = np.array([False, True])

    def predict_proba(self, matrix: Floats) -> Floats:
        raise NotImplementedError

    def predict(self, matrix: Floats) -> Bits:
        return self.predict_proba(matrix)[:, 1] > 0.5


class Blend(_Binary):
    """The default: a linear correction of the vote, joined by boosted trees as labels become plentiful.

    Column 0 holds the prior log-odds, the next `width` the linear features, and the rest those for the trees.
    """

    def __init__(self, width: int, seed: int, penalty: float = 1.0) -> None:
        self.width, self.seed, self.penalty = width, seed, penalty

    def fit(self, matrix: Floats, correct: Bits) -> Self:
        penalty = self.penalty * caution(len(correct))
        self.weights_, _ = fit_correction(matrix[:, 1 : 1 + self.width], matrix[:, 0], correct, penalty)
        self.trees_, self.share_ = None, len(correct) / (len(correct) + _TREES_EQUAL_AT)
        if len(correct) >= _TREES_FROM and correct.any() and not correct.all():
            self.trees_ = HistGradientBoostingClassifier(
                learning_rate=0.06,
                max_leaf_nodes=16,
                max_features=0.4,
                l2_regularization=1,
                early_stopping=False,  # pyright: ignore[reportArgumentType]
                random_state=self.seed,
            ).fit(self._for_trees(matrix), correct)
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        probabilities = expit(self._log_odds(matrix))
        if self.trees_ is not None:
            probabilities += self.share_ * (
                self.trees_.predict_proba(self._for_trees(matrix))[:, 1] - probabilities
            )
        return np.column_stack([1 - probabilities, probabilities])

    def _log_odds(self, matrix: Floats) -> Floats:
        return matrix[:, 0] + matrix[:, 1 : 1 + self.width] @ self.weights_

    def _for_trees(self, matrix: Floats) -> Floats:
        return np.column_stack([matrix[:, 1 + self.width :], self._log_odds(matrix)])


class Collapsed(_Binary):
    """Handles each distinct row once, weighted by its repeats: 20,000 candidates have some 150 vote patterns."""

    def __init__(self, inner: Any) -> None:
        self.inner = inner

    def fit(self, matrix: Floats, correct: Bits) -> Self:
        self.fitted_: Any = clone(self.inner)
        if isinstance(self.inner, KNeighborsClassifier | RandomForestClassifier):  # These count or draw rows.
            self.fitted_.fit(matrix, correct)
        else:
            first, _, repeats = _distinct(np.column_stack([matrix, correct.astype(float)]))
            self.fitted_.fit(matrix[first], correct[first], sample_weight=repeats)
        return self

    def predict_proba(self, matrix: Floats) -> Floats:
        first, pattern, _ = _distinct(matrix)
        return self.fitted_.predict_proba(matrix[first])[pattern]


def _distinct(matrix: Floats) -> tuple[Any, Any, Any]:
    rows = np.ascontiguousarray(matrix).view(f"V{matrix.itemsize * matrix.shape[1]}").ravel()
    return np.unique(rows, return_index=True, return_inverse=True, return_counts=True)[1:]


def without_tomek_links(matrix: Floats, correct: Bits) -> tuple[Floats, Bits]:
    """A link is two rows that are each other's nearest, so a search among two copies of each row finds them all."""
    _, pattern, _ = _distinct(matrix)
    order = np.argsort(pattern, kind="stable")
    copy = np.arange(len(order)) - np.searchsorted(pattern[order], pattern[order])
    searched = np.sort(order[copy < 2])
    if correct[searched].all() or not correct[searched].any():
        return matrix, correct
    links = TomekLinks(sampling_strategy=[correct.mean() > 0.5])  # pyright: ignore[reportArgumentType]
    links.fit_resample(matrix[searched], correct[searched])
    kept = np.ones(len(correct), dtype=bool)
    kept[np.delete(searched, links.sample_indices_)] = False
    return matrix[kept], correct[kept]


def _classifier(name: Classifier, width: int, seed: int) -> _Binary:
    if name == "default":
        return Blend(width, seed)
    papers = {
        "random-forest": RandomForestClassifier(50, random_state=seed),
        "knn": KNeighborsClassifier(algorithm="brute"),
        "decision-tree": DecisionTreeClassifier(random_state=seed),
        "mlp": MLPClassifier([40], solver="lbfgs", random_state=seed),
        "naive-bayes": GaussianNB(),
        "gradient-boosting": GradientBoostingClassifier(random_state=seed),
        "logistic-regression": LogisticRegression(max_iter=1000),
        "adaboost": AdaBoostClassifier(random_state=seed),
    }
    return Collapsed(papers[name])


@contextmanager
def _steady() -> Iterator[None]:
    """One thread: results then do not depend on the machine, and tables this small gain nothing from more."""
    with _THREADS.limit(limits=1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def fit(
    recipe: Recipe, matrix: Floats, correct: Bits, width: int, seed: int, parameters: Mapping[str, Any] | None
) -> tuple[Any, dict[str, Any]]:
    """The fitted pipeline and its parameters. Resampling is a step of it, so it never sees a test row."""
    seed %= 2**32
    samplers = {
        "none": "passthrough",
        "smote": SMOTE(random_state=seed),
        "tomek": FunctionSampler(func=without_tomek_links),
    }
    steps = [("resample", samplers[recipe.resampling]), ("model", _classifier(recipe.classifier, width, seed))]
    pipeline = Pipeline(steps)
    prefix = "model__" if recipe.classifier == "default" else "model__inner__"
    try:
        with _steady():
            if parameters is None and recipe.grid:
                grid = {prefix + name: values for name, values in GRIDS[recipe.classifier].items()}
                folds = StratifiedKFold(INNER_FOLDS, shuffle=True, random_state=seed)
                search = GridSearchCV(pipeline, grid, scoring="f1", cv=folds, refit=False, error_score="raise")  # pyright: ignore[reportArgumentType]
                best = search.fit(matrix, correct).best_params_
                parameters = {name.removeprefix(prefix): value for name, value in best.items()}
            chosen = dict(parameters or {})
            pipeline.set_params(**{prefix + name: value for name, value in chosen.items()})
            return pipeline.fit(matrix, correct), chosen
    except ValueError as error:
        raise InputError(f"{recipe} cannot be fitted to these labels: {error}") from error


def probabilities(pipeline: Any, matrix: Floats) -> Floats:
    with _steady():
        # Naive Bayes divides by zero when no feature varies.
        return np.nan_to_num(pipeline[-1].predict_proba(matrix)[:, 1], nan=0.5)
