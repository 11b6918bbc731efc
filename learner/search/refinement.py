"""The proposers that work by edits: a beam outside the fillers, and then refinement at any depth."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from operator import attrgetter

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Ids
from ...ontologies.model.concepts import TOP, Concept, Some, normal_form
from ..features.batches import Features, joined
from ..features.bitsets import lowest
from ..features.holes import holes
from ..features.neighbourhood import row_sizes
from ..features.numeric import centred
from ..fits import Step
from ..problem import Candidate, Problem, Proposal
from ..scoring.listing import is_valued, leaves
from ..scoring.score import NOT_OPEN_WORLD, SYMBOL, cost, plainness
from ..scoring.selector import leader
from .alternatives import alternatives
from .beam import Beam
from .covering import coverings, wide_union
from .deepening import deeper
from .edits import editor_of, evaluated
from .shortlist import shortlist
from .simplification import factored

_WIDTH = 8
_FINALISTS = 6
_ROUNDS = 6
_PARENTS, _CHILDREN = 2, 4
_FEW_ERRORS = 4
_MOST_OPENINGS = 12
_DEEPENINGS = 2
_GOOD_SCORE = 10 * SYMBOL
_LONG = 60 * SYMBOL
"""A definition with many alternatives cannot score better than this."""


def by_beam(problem: Problem) -> Iterable[Proposal]:
    """Combines the pool's features. It builds on its own candidates, so it enters them itself."""
    if problem.pool.ready(problem.clock):
        refiner = _refiner_of(problem)
        refiner.combine(refiner.shortlist, _WIDTH)
        refiner.refine()
        refiner.deepen()
    return ()


def by_polishing(problem: Problem) -> Iterator[Proposal]:
    """Edits what the other proposers found, and tries the shapes that a beam misses."""
    if problem.pool.ready(problem.clock):
        refiner = _refiner_of(problem)
        refiner.refine()
        refiner.seek_plainer()
        if problem.best.errors and (union := wide_union(problem)):
            yield Proposal(union, "union")
        for dual in (False, True):
            if problem.best.score > _LONG and (cover := alternatives(problem, refiner.shortlist, dual=dual)):
                yield Proposal(cover, "alternatives")


def centre(problem: Problem, candidate: Candidate) -> Candidate:
    """The candidate, with each threshold in the middle of its best gap."""
    if not is_valued(candidate.definition) or not problem.pool.ready(problem.clock):
        return candidate
    moved = centred(candidate.definition, problem.frontier, problem.pool.scales, problem.scoring)
    return min(problem.enter(moved, "centre", candidate.steps) or candidate, candidate, key=attrgetter("score"))


class Refiner:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._editor = problem, editor_of(problem)
        self._edited: set[Concept] = set()

    @cached_property
    def shortlist(self) -> Features:
        return shortlist(self._editor.features, self._problem.scoring)

    def combine(self, features: Features, width: int) -> None:
        """Enters the best Boolean combinations of these features."""
        problem, beam = self._problem, Beam(self._problem, features, width)
        covers = [cover for dual in (False, True) for cover in list(coverings(problem, features, dual=dual))[-3:]]
        seeds = [problem.judge(cover, (Step("cover", cover),)) for cover in covers]
        self._enter(beam.search([*seeds, *beam.singles()]), _FINALISTS)

    def refine(self) -> None:
        """Edits the best definitions, inside their fillers too, and recombines the parts, while that helps."""
        problem = self._problem
        for _ in range(_ROUNDS):
            ranking = problem.ranking()
            best = ranking[0]
            if best.score <= 3 * SYMBOL or best.definition in self._edited or problem.clock.tick():
                return
            parents = [*self._unedited(ranking)[:_PARENTS], *self._unedited(self._openings)]
            children = [child for parent in dict.fromkeys(parents) for child in self._children(parent)]
            self._recombine([best, *sorted(children, key=attrgetter("score"))])
            if best.score - problem.best.score < best.errors - _FEW_ERRORS:
                # A definition with many errors can always be improved a little, but that is not worth the time.
                self._edited.add(problem.best.definition)
                return

    def deepen(self) -> None:
        """Tries the restrictions that the pool lacks."""
        problem = self._problem
        for _ in range(_DEEPENINGS):
            if (best := problem.best).score <= _GOOD_SCORE:
                return
            for concept in deeper(problem, best.definition):
                if problem.judge(concept).score < best.score:
                    problem.enter(concept, "deepen", best.steps)
            if problem.best is best:
                return
            self.refine()

    def seek_plainer(self) -> None:
        """Looks for a match for the best definition in ALC, and for one that also does without ¬ and ∀."""
        problem = self._problem
        for open_world in (True, False):
            best = leader(problem, problem.ranking())
            if best.errors <= _FEW_ERRORS and plainness(best.definition) > NOT_OPEN_WORLD * (not open_world):
                plain = problem.features.take(problem.pool.alc_literals(open_world=open_world)).distinct()
                self.combine(shortlist(plain, problem.scoring), _WIDTH // 4)

    def _unedited(self, candidates: list[Candidate]) -> list[Candidate]:
        return [candidate for candidate in candidates if candidate.definition not in self._edited]

    @cached_property
    def _openings(self) -> list[Candidate]:
        """∃r.⊤ for the roles most typical of the positives. Another filler or count may make it the answer.

        There are more of them if the pool had no room for ∃r.A with every class.
        """
        problem, pool = self._problem, self._problem.pool
        sides = problem.examples.positives, problem.examples.negatives
        shares = [[_share(pool.index.matrix(role), side) for side in sides] for role in pool.roles]
        promise = np.reshape(shares, (-1, 2)) @ (2, -1)
        rows = lowest(-promise, _PARENTS if pool.complete else _MOST_OPENINGS)
        concepts = [Some(pool.roles[row], TOP) for row in rows if shares[row][0]]
        return [problem.judge(concept, (Step("beam", concept),)) for concept in concepts]

    def _children(self, parent: Candidate) -> list[Candidate]:
        problem, total = self._problem, cost(parent.definition)
        self._edited.add(parent.definition)
        price = problem.scoring.price(parent.errors)

        def choose(errors: Ids, costs: Ids) -> Ids:
            values = errors * price + costs
            better = np.flatnonzero((errors < parent.errors) | (values < parent.errors * price + total))
            return better[lowest(values[better], _CHILDREN // 2)]

        batches: list[Features] = []
        for hole in holes(parent.definition, problem.frontier):
            if problem.clock.tick():
                break
            batches += self._editor.requantified(hole, total, choose)
            if not hole.is_outer:  # The beam has tried the outer edits already.
                batches += self._editor.edits(hole, total, choose)
        if parent.errors and (moved := centre(problem, parent)).errors < parent.errors:
            batches.append(evaluated([moved.definition], problem.frontier))
        if not batches:
            return []
        edits = joined(batches)
        rows = lowest(problem.scoring.errors(edits.words) * price + edits.costs, _CHILDREN).tolist()
        return list(
            filter(None, (problem.enter(normal_form(edits.concept(r)), "refine", parent.steps) for r in rows))
        )

    def _recombine(self, candidates: list[Candidate]) -> None:
        """A beam from the first few, with the parts of all as further features."""
        problem = self._problem
        parts = list(dict.fromkeys(leaf for each in candidates for leaf in leaves(each.definition)))
        if len(parts) > 1:
            features = joined([evaluated(parts, problem.frontier), self.shortlist])
            self._enter(Beam(problem, features, _WIDTH // 2).search(candidates[: 1 + _FINALISTS]), _FINALISTS // 2)

    def _enter(self, found: list[Candidate], count: int) -> None:
        """Enters the best few that the problem admits."""
        entered = (
            self._problem.enter(factored(each.definition), each.steps[-1].operator, each.steps[:-1])
            for each in found[: 4 * count]
        )
        list(islice(filter(None, entered), count))


def _refiner_of(problem: Problem) -> Refiner:
    if Refiner not in problem.cache:
        problem.cache[Refiner] = Refiner(problem)
    return problem.cache[Refiner]


def _share(matrix: csr_array, individuals: Ids) -> float:
    """How many of the individuals have a filler."""
    return np.count_nonzero(row_sizes(matrix, individuals)) / max(len(individuals), 1)
