"""A model to use on other tasks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Floats
from .labels import Labels, Truth
from .recipes import DEFAULT, Recipe
from .tables import VoteTable
from .training import DesignMatrix, fit, require_both_kinds
from .votes import Votes


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A recipe, its tuned parameters and its labelled votes.

    The estimator is fitted when it is used, to the matchers that the new task also has. One that was fitted
    to all of them would take an absent matcher for a vote against every mapping.
    """

    votes: Votes
    truth: Truth
    recipe: Recipe
    parameters: Mapping[str, Any]
    seed: int

    @property
    def matchers(self) -> tuple[str, ...]:
        return self.votes.matchers

    def shared_matchers(self, table: VoteTable) -> tuple[str, ...]:
        own = {name.casefold() for name in self.matchers}
        shared = tuple(name for name in table.matchers if name.casefold() in own)
        if len(shared) < 2:
            raise InputError(
                f"the model's matchers are missing: it needs at least two of {', '.join(self.matchers)}, "
                f"and the files are from {', '.join(table.matchers)} (a matcher is known by its file's name)"
            )
        return shared

    def notes(self, table: VoteTable) -> list[str]:
        shared = {name.casefold() for name in self.shared_matchers(table)}
        groups = {
            "the model was refitted without its missing matchers": self.matchers,
            "the model does not know these matchers, so their votes do not count": table.matchers,
        }
        left = {text: [name for name in names if name.casefold() not in shared] for text, names in groups.items()}
        return [f"{text}: {', '.join(names)}" for text, names in left.items() if names]

    def probabilities(self, table: VoteTable) -> Floats:
        """For each candidate; 0 if none of the model's matchers proposed it."""
        shared = self.shared_matchers(table)
        (learned, learned_rows), (new, new_rows) = self.votes.of(shared), table.votes.of(shared)
        require_both_kinds(self.truth[learned_rows], self.recipe)
        fitted = fit(DesignMatrix.of(learned, self.recipe), self.truth[learned_rows], self.seed, self.parameters)
        probabilities = np.zeros(len(table.candidates))
        probabilities[new_rows] = fitted.probabilities(DesignMatrix.of(new, self.recipe))
        return probabilities


def train(table: VoteTable, reference: Labels, recipe: Recipe = DEFAULT, *, seed: int = 0) -> Model:
    truth = reference.complete()
    require_both_kinds(truth, recipe)
    fitted = fit(DesignMatrix.of(table.votes, recipe), truth, seed)
    return Model(table.votes, truth, recipe, fitted.parameters, seed)
