"""The proposers that work on the feature pool: covering, the beam, and edits inside fillers."""

from collections.abc import Iterable
from itertools import islice
from operator import attrgetter

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import TOP, And, Concept, Or, Some, depth, normal_form
from ..features.batches import Features, joined
from ..features.bitsets import Words, lowest, tally, to_words
from ..features.holes import holes
from ..features.neighbourhood import Frontier
from ..fits import Step
from ..problem import Candidate, Problem, Proposal
from ..scoring.listing import is_valued, leaves
from ..scoring.score import DEAREST_ERROR, NOT_OPEN_WORLD, SYMBOL, Scoring, cost, plainness
from ..scoring.selector import leader
from .beam import Beam
from .covering import coverings, wide_union
from .deepening import deeper
from .edits import editor_of, mergers
from .simplification import factored

_ROUNDS = 6
_WIDTH = 8
_FEW_ERRORS = 4
"""Up to this many may be a gap in the search rather than noise, and are worth more effort."""
_FINALISTS = 6
_DEEPENED = 2
_TABLE_CELLS = 1 << 19
_FEWEST_FEATURES, _MOST_FEATURES = 448, 768
_MOST_OPENED_ROLES = 12
_DEEPENINGS = 2
_FEWEST_TO_DEEPEN = 24
_GOOD_SCORE = 10 * SYMBOL
_LEAD, _LEAD_AN_ERROR = 2 * SYMBOL, 2


def by_beam(problem: Problem) -> Iterable[Proposal]:
    """Combines the pool's features. It builds on its own candidates, so it enters them itself."""
    if problem.pool.ready(problem.clock):
        search = Search(problem)
        search.combine()
        search.refine(problem.start and problem.enter(normal_form(problem.start), "start"))
        search.deepen()
        problem.cache[Search] = search, problem.best
    return ()


def by_polishing(problem: Problem) -> Iterable[Proposal]:
    """Edits what the other proposers found, and tries the shapes that a beam misses."""
    if not problem.pool.ready(problem.clock):
        return
    search, refined = problem.cache.get(Search) or (Search(problem), None)
    if problem.best is not refined:
        search.refine()
    search.seek_plainer()
    if problem.best.errors and (union := wide_union(problem)):
        yield Proposal(union, "union")


class Search:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._pool, self._clock = problem, problem.pool, problem.clock
        self._pooled = problem.features
        self._editor = editor_of(problem)
        self._shortlist = _shortlist(self._editor.features, problem.scoring)
        self._edited: set[Concept] = set()

    def combine(self, features: Features | None = None, width: int = _WIDTH) -> None:
        """Enters the best Boolean combinations of these features, or of all."""
        problem = self._problem
        features = self._shortlist if features is None else _shortlist(features, problem.scoring)
        covers = [cover for dual in (False, True) for cover in list(coverings(problem, features, dual=dual))[-3:]]
        beam = Beam(problem, features, width)
        seeds = [problem.judge(cover, (Step("cover", cover),)) for cover in covers]
        self._enter(beam.search([*seeds, *beam.singles()]), _FINALISTS)

    def _enter(self, found: list[Candidate], count: int) -> None:
        """Enters the best that the problem admits."""
        entered = (
            self._problem.enter(factored(each.definition), each.steps[-1].operator, each.steps[:-1])
            for each in found[: 4 * count]
        )
        list(islice(filter(None, entered), count))

    def refine(self, tuned: Candidate | None = None) -> None:
        """Edits the best definitions, inside their fillers too, and recombines the parts, while that helps.

        Questions aim at the faults of the `tuned` definition, so it may be nearly right and yet rank low.
        """
        problem = self._problem
        idle = 0
        for _ in range(_ROUNDS):
            ranking = problem.ranking()
            best = ranking[0]
            if (cost(best.definition) <= 3 * SYMBOL and not best.errors) or self._clock.tick():
                return
            parents = [candidate for candidate in ranking if candidate.definition not in self._edited][:_DEEPENED]
            if not self._edited:
                parents += [parent for parent in self._promising_restrictions() if parent not in parents]
            nearest = min(ranking, key=_score_without_noise)
            for parent in (tuned, nearest) if tuned else ():
                if parent.definition not in self._edited and parent not in parents:
                    parents.append(parent)
            children = [child for parent in parents for child in self._children(parent, outer=parent is best)]
            children.sort(key=attrgetter("score"))
            self._recombine([best, *children[:_FINALISTS]], [child.definition for child in children])
            # On noisy data a little can always be gained, but it is not worth the time.
            worthwhile = best.errors * self._problem.scoring.price(best.errors) // 40
            ranking = problem.ranking()
            mended = tuned and 3 * min(ranking, key=_score_without_noise).errors < 2 * nearest.errors
            idle = 0 if mended or best.score - ranking[0].score > worthwhile else idle + 1
            if idle > (0 < best.errors <= _FEW_ERRORS):
                return

    def deepen(self) -> None:
        """Tries the restrictions that the pool lacks. Among so many some fit by luck, so they must win clearly."""
        problem = self._problem
        for _ in range(_DEEPENINGS):
            best = problem.best
            if best.score <= _GOOD_SCORE or len(problem.labels) < _FEWEST_TO_DEEPEN:
                return
            for concept in deeper(problem, best.definition):
                if problem.judge(concept).score <= best.score - _LEAD - best.errors * _LEAD_AN_ERROR:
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
                self.combine(self._pooled.take(self._pool.alc_literals(open_world=open_world)).distinct(), 2)

    def _promising_restrictions(self) -> list[Candidate]:
        """Restrictions that a better filler might turn into the answer, though they are in no good formula yet."""
        problem, features = self._problem, self._shortlist
        shares = _shares(features.words, problem.scoring.positives, problem.scoring.negatives)
        promise = _promise(*shares, 2) - features.costs / 400
        concepts = [c for c in map(features.concept, lowest(-promise, 6).tolist()) if depth(c)][:_DEEPENED]
        if not self._pool.complete:
            positives = problem.individuals[problem.labels]
            starts = [self._pool.index.matrix(role).indptr for role in self._pool.roles]
            users = np.array([np.count_nonzero(own[positives + 1] > own[positives]) for own in starts], np.int64)
            concepts += [Some(self._pool.roles[r], TOP) for r in lowest(-users, _MOST_OPENED_ROLES) if users[r]]
        return [problem.judge(concept, (Step("beam", concept),)) for concept in concepts]

    def _children(self, parent: Candidate, *, outer: bool) -> list[Candidate]:
        problem, scoring, total = self._problem, self._problem.scoring, cost(parent.definition)
        self._edited.add(parent.definition)
        price = scoring.price(parent.errors)

        def choose(errors: Ids, costs: Ids) -> Ids:
            better = np.flatnonzero(
                (errors < parent.errors) | (errors * price + costs < parent.errors * price + total)
            )
            return better[lowest(errors[better] * price + costs[better], 2)]

        batches: list[Features] = []
        concepts: list[Concept] = []
        for hole in holes(parent.definition, problem.frontier):
            if self._clock.tick():
                break
            concepts += [merger for merger in mergers(hole) if problem.judge(merger).errors <= parent.errors]
            batches += self._editor.requantified(hole, total, choose)
            # The beam has tried the outer edits already, unless it had to do without some features.
            if not hole.is_outer or (outer and len(self._shortlist) < len(self._editor.features)):
                batches += self._editor.edits(hole, total, choose)
        if batches:
            edits = joined(batches)
            values = scoring.errors(edits.words) * price + edits.costs
            concepts += [normal_form(edits.concept(int(row))) for row in lowest(values, 4)]
        return list(filter(None, (problem.enter(concept, "refine", parent.steps) for concept in concepts)))

    def _recombine(self, seeds: list[Candidate], sources: Iterable[Concept]) -> None:
        problem = self._problem
        parts = dict.fromkeys(
            leaf for concept in (*(s.definition for s in seeds), *sources) for leaf in leaves(concept)
        )
        if self._clock.tick() or (len(seeds) == 1 and not isinstance(seeds[0].definition, And | Or)):
            return
        features = joined([evaluated(list(parts), problem.frontier), self._shortlist])
        self._enter(Beam(problem, features, _WIDTH // 2).search(seeds), 3)


def _score_without_noise(candidate: Candidate) -> int:
    """The score if no label were wrong, so that each error has the highest price."""
    return candidate.errors * DEAREST_ERROR + cost(candidate.definition)


def evaluated(concepts: list[Concept], frontier: Frontier) -> Features:
    return Features(
        to_words(list(map(frontier.mask, concepts)), frontier.size),
        np.array([cost(concept) for concept in concepts]),
        np.array([is_valued(concept) for concept in concepts]),
        concepts.__getitem__,
    )


def _shortlist(features: Features, scoring: Scoring) -> Features:
    """The features that the beam has room for: the cheapest, and the best alone, as conjuncts and as disjuncts.

    They are judged on all the examples, and again on those that the best conjuncts and disjunct leave open,
    because ∀r.C looks useless among individuals that have no r.
    """
    room = int(np.clip(_TABLE_CELLS // len(scoring.labels), _FEWEST_FEATURES, _MOST_FEATURES))
    if len(features) <= room:
        return features
    kept = np.arange(len(features)) < room // 3

    def keep_best(open_: Words) -> tuple[Words, Words]:
        used = np.flatnonzero(open_)
        words = features.words if len(used) == len(open_) else features.words.take(used, axis=1)
        shares = _shares(words, (scoring.positives & open_)[used], (scoring.negatives & open_)[used])
        leaders = []
        for caution in (16, 1, 1 / 16):
            promise = _promise(*shares, caution) - features.costs / 1000
            leaders.append(features.words[promise.argmax()])
            kept[lowest(np.where(kept, np.inf, -promise), room // 18)] = True
        return open_ & leaders[0], open_ & ~leaders[2]

    inside, outside = keep_best(scoring.positives | scoring.negatives)
    keep_best(outside)
    keep_best(keep_best(inside)[0])
    return features.take(np.flatnonzero(kept))


def _shares(words: Words, positives: Words, negatives: Words) -> tuple[np.ndarray, np.ndarray]:
    """For each row, the share of the positives that it keeps, and of the negatives that it shuts out."""
    kept, let_in = (tally(words & side) / max(tally(side), 1) for side in (positives, negatives))
    return kept, 1 - let_in


def _promise(kept: np.ndarray, shut_out: np.ndarray, caution: float) -> np.ndarray:
    """Keeping positives counts `caution` times as much as shutting out negatives."""
    return (caution * kept + shut_out) / min(caution, 1)
