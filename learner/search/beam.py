"""Beam search for Boolean combinations of features, by the edits outside fillers."""

from collections.abc import Iterable, Iterator
from functools import cache, partial
from operator import attrgetter

import numpy as np

from ...ontologies.model.concepts import BOTTOM, TOP, And, Concept
from ..features.batches import Features
from ..features.bitsets import Mask, lowest, to_mask
from ..features.holes import Hole, holes
from ..fits import Step
from ..problem import Candidate, Problem
from ..scoring.score import DEAREST_ERROR, JOIN, cost
from .edits import Edit, edits_at, outer_errors

_STEPS = 8


class Beam:
    def __init__(self, problem: Problem, features: Features, width: int) -> None:
        self._problem, self._features, self._width = problem, features, width
        self._disagreements = problem.scoring.disagreements(features.words)
        self._feature = cache(partial(_remembered, problem, features))
        self._cheapest: dict[Mask, int] = {}
        self._found: list[Candidate] = []

    def singles(self) -> list[Candidate]:
        """The features that are best alone."""
        values = self._problem.scoring.errors(self._features.words) * DEAREST_ERROR + self._features.costs
        concepts = map(self._feature, lowest(values, self._width + self._width // 2).tolist())
        return [self._problem.judge(concept, (Step("beam", concept),)) for concept in concepts]

    def search(self, seeds: Iterable[Candidate]) -> list[Candidate]:
        """Every definition that is met on the way from the seeds, best first."""
        mask = self._problem.frontier.mask
        parents = [seed for seed in seeds if self._is_new(mask(seed.definition), cost(seed.definition))]
        for _ in range(_STEPS):
            self._found += parents
            if not parents or self._problem.clock.tick():
                break
            parents = [child for _, child in zip(range(self._width), self._children(parents), strict=False)]
        else:
            self._found += parents
        return sorted(self._found, key=attrgetter("score"))

    def _is_new(self, mask: Mask, price: int) -> bool:
        """Whether nothing so far covered this as cheaply."""
        if is_new := price < self._cheapest.get(mask, price + 1):
            self._cheapest[mask] = price
        return is_new

    def _children(self, parents: list[Candidate]) -> Iterator[Candidate]:
        """Each edit with its two best features, and each removal, the most promising first."""
        problem, features = self._problem, self._features
        best = min(self._found, key=attrgetter("score"))
        price = problem.scoring.price(best.errors)
        options = [(parent, edit) for parent in parents for edit in self._edits(parent) if edit.cost < best.score]
        if not options:
            return
        edits = [edit for _, edit in options]
        before, costs, adds = np.array([(p.errors, e.cost, e.hole.part in (TOP, BOTTOM)) for p, e in options]).T
        errors = outer_errors(edits, self._disagreements, problem.scoring)
        # An added feature must mend errors; a replacement need not.
        useless = errors >= np.where(adds, before, 2**30).astype(np.int32)[:, None]
        values = errors * price + features.costs.astype(np.int32)
        np.putmask(values, useless, 2**30)
        offers: list[tuple[int, int, int]] = []
        numbers = np.arange(len(edits))
        for _ in range(2):
            rows = values.argmin(axis=1)
            kept = np.flatnonzero((values[numbers, rows] < 2**30) & (costs + features.costs[rows] <= best.score))
            offers += zip(
                (values[numbers, rows] + costs)[kept].tolist(), kept.tolist(), rows[kept].tolist(), strict=True
            )
            values[numbers, rows] = 2**30
        for number in np.flatnonzero(adds == 0).tolist():
            hole, rest = edits[number]
            offers.append((problem.scoring.errors_of(_without(hole)) * price + rest - JOIN, number, -1))
        for value, number, row in sorted(offers):
            parent, (hole, rest) = options[number]
            if not adds[number] and value >= parent.errors * price + cost(parent.definition):
                continue
            if row < 0 and self._is_new(_without(hole), rest - JOIN):
                yield self._child(parent, hole.put(TOP if hole.parent is And else BOTTOM))
            elif row >= 0 and self._is_new(
                hole.filled(to_mask(features.words[row])), rest + int(features.costs[row])
            ):
                yield self._child(parent, hole.put(self._feature(row)))

    def _edits(self, parent: Candidate) -> Iterator[Edit]:
        total = cost(parent.definition)
        for hole in holes(parent.definition, self._problem.frontier, outer=True):
            # Skip the edit that replaces the whole definition, which would only start the search again. If there
            # are no errors, also skip the edits that add a feature.
            for edit in edits_at(hole, total)[hole.parent is None : None if parent.errors else 1]:
                if edit.hole.high != edit.hole.low:
                    yield edit

    def _child(self, parent: Candidate, definition: Concept) -> Candidate:
        before = parent.steps[:-1] if parent.steps[-1].operator == "beam" else parent.steps
        return self._problem.judge(definition, (*before, Step("beam", definition)))


def _without(hole: Hole) -> Mask:
    return hole.high if hole.parent is And else hole.low


def _remembered(problem: Problem, features: Features, row: int) -> Concept:
    problem.frontier.remember(concept := features.concept(row), to_mask(features.words[row]))
    return concept
