"""The choices of how to learn from labels."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Any, Literal, get_args

from ..base.errors import InputError, OstendError

Classifier = Literal[
    "default",
    "random-forest",
    "knn",
    "decision-tree",
    "mlp",
    "naive-bayes",
    "gradient-boosting",
    "logistic-regression",
    "adaboost",
]
Resampling = Literal["none", "smote", "tomek"]
FeatureSet = Literal["votes", "all"]

GRIDS: dict[Classifier, dict[str, list[Any]]] = {
    "default": {"penalty": [0.3, 1.0, 3.0]},
    "random-forest": {"n_estimators": [50, 200], "criterion": ["gini", "entropy"]},
    "knn": {"n_neighbors": [1, 3, 5], "p": [1, 2]},
    "decision-tree": {"criterion": ["gini", "entropy"], "max_depth": [4, None]},
    "mlp": {"hidden_layer_sizes": [[10], [40], [10, 10]], "alpha": [0.0001, 1.0]},
    "naive-bayes": {"var_smoothing": [1e-9, 0.01, 0.1]},
    "gradient-boosting": {"n_estimators": [50, 150], "learning_rate": [0.01, 0.1, 0.2]},
    "logistic-regression": {"C": [0.1, 0.5, 1.0, 10.0]},
    "adaboost": {"n_estimators": [50, 100, 200]},
}


@dataclass(frozen=True, slots=True)
class Recipe:
    classifier: Classifier = "default"
    resampling: Resampling = "none"
    grid: bool = False
    features: FeatureSet | None = None
    """None means the votes alone for the paper's classifiers, and everything for the default."""

    def __post_init__(self) -> None:
        allowed = {
            "classifier": get_args(Classifier),
            "resampling": get_args(Resampling),
            "features": (None, *get_args(FeatureSet)),
        }
        for name, values in allowed.items():
            if getattr(self, name) not in values:
                listed = ", ".join(filter(None, values))
                raise InputError(f"{name} must be one of {listed}, not {getattr(self, name)!r}")
        if self.classifier == "default" and self.features == "votes":
            raise InputError("the default model uses all features; for the votes alone, choose a classifier")

    def __str__(self) -> str:
        parts = (
            "default model" if self.classifier == "default" else self.classifier,
            "all features" if self.features == "all" and self.classifier != "default" else "",
            {"none": "", "smote": "SMOTE", "tomek": "Tomek links"}[self.resampling],
            "grid search" if self.grid else "",
        )
        return ", ".join(filter(None, parts))


DEFAULT = Recipe()


def require_extra() -> None:
    if not (find_spec("sklearn") and find_spec("imblearn")):
        raise OstendError(
            'learning from labels needs the consensus extra: pip install ".[consensus]" in the checkout'
        )
