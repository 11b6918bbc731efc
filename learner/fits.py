"""What every kind of learner takes and gives. An item is an individual's id, or a packed pair."""

from dataclasses import dataclass
from typing import Generic, Literal, Protocol, TypeVar

import numpy as np

from ..ontologies.index import Bits, Ids
from ..ontologies.model.relations import Expression
from .clock import Clock

Language = Literal["alc", "full"]
Method = Literal["default", "paper", "yinyang", "beam"]
D = TypeVar("D", bound=Expression)
NO_ITEMS: Ids = np.empty(0, np.int64)


@dataclass(frozen=True, slots=True)
class Examples:
    """Two sorted, disjoint arrays of items."""

    positives: Ids
    negatives: Ids
    complete: bool = False
    """Whether every member that the teacher shares is among the positives."""

    def labelled(self) -> tuple[Ids, Bits]:
        """The items in order, which does not depend on their labels, and those labels."""
        items = np.concatenate([self.positives, self.negatives]).astype(np.int64)
        order = np.argsort(items, kind="stable")
        return items[order], order < len(self.positives)


@dataclass(frozen=True, slots=True)
class Step:
    """The definition that an operator, such as `counterfactual` or `beam`, left behind."""

    operator: str
    definition: Expression


@dataclass(frozen=True, slots=True)
class Fit(Generic[D]):
    definition: D
    errors: int
    """How many examples it gets wrong."""
    steps: tuple[Step, ...] = ()
    rivals: tuple[D, ...] = ()
    """Other definitions that score about as well, best first. They are for asking about, and may be accidents."""
    score: float = 0
    """Lower is better, among fits to the same examples."""


class Learner(Protocol[D]):
    """Finds definitions over one index. Earlier calls never change a result."""

    def members(self, definition: D) -> Ids:
        """The sorted items, all of named individuals, that the definition covers."""
        ...

    def fit(
        self,
        examples: Examples,
        rng: np.random.Generator,
        clock: Clock,
        *,
        start: D | None = None,
        exact: bool = False,
        tentative: bool = False,
    ) -> Fit[D]:
        """The best definition found in the time, tuned from `start` if that helps.

        With `exact`, having no errors outranks shortness. If the fit is `tentative`, questions will follow, so it
        may keep a part that has not yet beaten luck.
        """
        ...

    def questions(
        self,
        fit: Fit[D],
        examples: Examples,
        unknown: Ids,
        count: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> Ids:
        """At most `count` unlabelled items, none of them `unknown`; empty when no rival disputes the fit."""
        ...

    def lookalikes(self, examples: Examples, clock: Clock) -> list[Examples]:
        """Groups of positives and negatives that no definition in the language can tell apart.

        A group with no negatives holds positives that no definition covers.
        """
        ...

    def named(self) -> list[D]:
        """The definitions that are a single name."""
        ...
