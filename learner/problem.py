"""One learning problem, as proposers, selectors and question strategies see it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np

from ..ontologies.index import Bits, Ids
from ..ontologies.model.concepts import TOP, Concept
from .clock import Clock
from .features.batches import Features
from .features.bitsets import unpack_bits
from .features.neighbourhood import Frontier
from .features.pool import Pool
from .fits import Examples, Fit, Step
from .scoring.listing import counts_the_sample, lists_examples
from .scoring.score import Scoring, cost


@dataclass(frozen=True, slots=True)
class Proposal:
    """A definition with its history for the trace: the `operator` that made it, and the steps `before` that."""

    definition: Concept
    operator: str
    before: tuple[Step, ...] = ()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A proposal that has been scored. Lower is better."""

    definition: Concept
    errors: int
    score: int
    steps: tuple[Step, ...]


Proposer = Callable[["Problem"], Iterable[Concept | Proposal]]
"""Yields definitions. Each is scored at once, so that `problem.best` is up to date after every yield."""
Selector = Callable[["Problem", Sequence[Candidate]], Candidate]
"""Chooses one of the candidates, which come best score first."""
QuestionStrategy = Callable[["Problem", Fit[Concept], Ids, int], Iterable[int]]
"""Chooses at most so many of the askable individuals. Choosing none starts the audit."""


class Problem:
    """The examples of one fit, and the definitions proposed for them so far."""

    def __init__(
        self,
        pool: Pool,
        examples: Examples,
        rng: np.random.Generator,
        clock: Clock,
        *,
        start: Concept | None = None,
        exact: bool = False,
        tentative: bool = False,
    ) -> None:
        self.pool, self.index, self.language = pool, pool.index, pool.language
        self.examples, self.rng, self.clock, self.start, self.exact = examples, rng, clock, start, exact
        self.tentative = tentative
        """Whether more labels will follow. If so, a part that is not yet proved may be kept until they test it."""
        self.individuals, self.labels = examples.labelled()
        balanced = np.where(self.labels, len(examples.negatives), -len(examples.positives))
        self.frontier = Frontier(self.index, self.individuals, balanced.astype(np.float64))
        self.scoring = Scoring(self.labels, exact=exact)
        self.cache: dict[Any, Any] = {}
        """For whatever a part wants to keep while this problem lasts."""
        self._candidates: dict[Concept, Candidate | None] = {}

    def holds(self, definition: Concept) -> Bits:
        """Which of `individuals` the definition covers."""
        return self.frontier.holds(definition)

    def mistakes(self, definition: Concept) -> Ids:
        return self.individuals[self.holds(definition) != self.labels]

    @cached_property
    def features(self) -> Features:
        """The pool's features on `individuals`. They exist once `pool.ready(clock)` is true."""
        return self.pool.features(self.individuals)

    def table(self, count: int) -> tuple[list[Concept], Bits]:
        """The `count` cheapest features that differ on `individuals`, and a column of truth values for each."""
        if not self.pool.ready(self.clock):
            return [TOP], np.ones((len(self.labels), 1), np.bool_)
        features = self.features.distinct()
        concepts = [features.concept(row) for row in range(min(count, len(features)))]
        return concepts, unpack_bits(features.words[:count], len(self.labels)).T

    def judge(self, definition: Concept, steps: tuple[Step, ...] = ()) -> Candidate:
        """Scores a definition without proposing it."""
        errors = self.scoring.errors_of(self.frontier.mask(definition))
        return Candidate(definition, errors, int(self.scoring.score(errors, cost(definition))), steps)

    def enter(self, definition: Concept, operator: str, before: tuple[Step, ...] = ()) -> Candidate | None:
        """Makes a definition a candidate, unless it covers no positive, or memorises the examples."""
        if definition not in self._candidates:
            fair = (
                (self.holds(definition) & self.labels).any()
                and not lists_examples(definition, self.frontier, self.labels)
                and not counts_the_sample(definition, self.pool.popular)
            )
            steps = (*before, Step(operator, definition))
            self._candidates[definition] = self.judge(definition, steps) if fair else None
        return self._candidates[definition]

    def ranking(self) -> list[Candidate]:
        return sorted(filter(None, self._candidates.values()), key=attrgetter("score"))

    @property
    def best(self) -> Candidate:
        return min(filter(None, self._candidates.values()), key=attrgetter("score"))
