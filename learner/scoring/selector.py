"""The definitions proposed for one set of examples, and their scores."""

from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.model.concepts import Concept, is_alc
from ..features.frontiers import Frontier
from ..features.scopes import Scope
from ..fits import Examples, Step
from .listing import lists_examples
from .score import SYMBOL, Scoring, cost, needs_closed_world

_LEAST_ALLOWANCE, _MOST_ALLOWANCE = 5 * SYMBOL, 10 * SYMBOL


@dataclass(frozen=True, slots=True)
class Candidate:
    concept: Concept
    errors: int
    score: int
    steps: tuple[Step, ...]


def plainness(concept: Concept) -> tuple[bool, bool]:
    """Lower is plainer."""
    return not is_alc(concept), needs_closed_world(concept)


def labelled(examples: Examples) -> tuple[Ids, Bits]:
    """The examples in order of id, which does not depend on their labels, and those labels."""
    individuals = np.concatenate([examples.positives, examples.negatives]).astype(np.int64)
    order = np.argsort(individuals, kind="stable")
    return individuals[order], order < len(examples.positives)


def leaning(labels: Bits) -> np.ndarray:
    """Weights under which the positives and the negatives balance."""
    return np.where(labels, (~labels).sum(), -labels.sum()).astype(np.float64)


class Contest:
    """The definitions proposed for one set of examples."""

    def __init__(self, index: Index, examples: Examples, *, exact: bool = False) -> None:
        individuals, self.labels = labelled(examples)
        self.examples = examples
        self.frontier = Frontier(index, individuals)
        self.scope = Scope(self.frontier, leaning(self.labels))
        self.scoring = Scoring(self.labels, exact=exact)
        self._entered: dict[Concept, Candidate | None] = {}

    def judge(self, concept: Concept, steps: tuple[Step, ...] = ()) -> Candidate:
        errors = len(self.mistakes(concept))
        return Candidate(concept, errors, int(self.scoring.score(errors, cost(concept))), steps)

    def mistakes(self, concept: Concept) -> Ids:
        return self.scope.individuals[self.scope.holds(concept) != self.labels]

    def enter(
        self, concept: Concept, operator: str, before: tuple[Step, ...] = (), *, any_length: bool = False
    ) -> Candidate | None:
        """Scores a definition, unless it is too long, covers no positive or lists its examples."""
        if concept not in self._entered or (any_length and self._entered[concept] is None):
            total = cost(concept)
            fair = (
                (any_length or total <= self.scoring.longest)
                and (self.scope.holds(concept) & self.labels).any()
                and not lists_examples(concept, self.scope, self.labels)
            )
            self._entered[concept] = self.judge(concept, (*before, Step(operator, concept))) if fair else None
        return self._entered[concept]

    def ranking(self) -> list[Candidate]:
        return sorted(filter(None, self._entered.values()), key=attrgetter("score"))

    def winner(self) -> Candidate:
        """The best by score, unless a plainer one makes no more errors and is not much longer."""
        ranking = self.ranking()
        best = ranking[0]
        # The more examples there are, the less likely it is that a longer definition fits them by chance.
        allowance = np.clip(len(self.labels) * SYMBOL // 4, _LEAST_ALLOWANCE, _MOST_ALLOWANCE)
        equals = [c for c in ranking if c.errors <= best.errors and c.score <= best.score + allowance]
        return min(equals, key=lambda candidate: plainness(candidate.concept))
