"""The learner of class expressions."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from ..ontologies.index import Ids, Index, extensions
from ..ontologies.model.concepts import (
    BOTTOM,
    TOP,
    Concept,
    Named,
    conjunction,
    disjunction,
    is_alc,
    length,
)
from . import yinyang
from .clock import Clock
from .features.atoms import MANY, class_order
from .features.bitsets import lowest
from .features.neighbourhood import Frontier
from .features.numeric import centred, with_ranges, with_thresholds
from .features.pool import Pool
from .fits import Examples, Fit, Language, Method, Step
from .parts import Parts
from .problem import Candidate, Problem
from .questions.committee import MARGIN, askable
from .scoring.listing import is_valued
from .search.search import Search
from .search.windows import through_windows, window
from .validation.bisimulation import lookalikes
from .validation.bounds import enclosures, most_specific, one_sided

_RIVALS = 8
_WIDEST_UNION = 200
_NONE = np.zeros(0, np.int64)


class ClassLearner:
    """Implements `Learner[Concept]`. It keeps the feature pool, so use one for all the classes of an index."""

    def __init__(
        self, index: Index, *, language: Language = "full", method: Method = "default", parts: Parts | None = None
    ) -> None:
        self.index = index
        self.language: Language = "alc" if method in ("paper", "yinyang") else language
        self.method: Method = method
        self.parts = parts or Parts()
        self._pool = Pool(index, self.language)

    def members(self, definition: Concept) -> Ids:
        return extensions.members(self.index, definition)

    def named(self) -> list[Concept]:
        return [Named(iri) for iri in self.index.classes]

    def fit(
        self,
        examples: Examples,
        rng: np.random.Generator,
        clock: Clock,
        *,
        start: Concept | None = None,
        exact: bool = False,
    ) -> Fit[Concept]:
        if self.method == "paper":
            return yinyang.paper(self.index, examples, clock, start=start)
        if start is not None and self.language == "alc" and not is_alc(start):
            start = None
        working = start and with_thresholds(self.index, start)
        fit = self._fit(examples, rng, clock, working, exact=exact)
        if start is not None and start != working and fit.definition == working:
            return replace(fit, definition=start, steps=(Step("start", start),))
        if fit.definition != start and (shown := with_ranges(self.index, fit.definition)) != fit.definition:
            return replace(fit, definition=shown, steps=(*fit.steps, Step("simplify", shown)))
        return fit

    def _fit(
        self, examples: Examples, rng: np.random.Generator, clock: Clock, start: Concept | None, *, exact: bool
    ) -> Fit[Concept]:
        problem = Problem(self._pool, examples, rng, clock, start=start, exact=exact)
        kept = None if start is None else problem.judge(start, (Step("start", start),))
        if kept and not kept.errors and (start != TOP or len(examples.negatives)):
            return Fit(kept.definition, 0, kept.steps)
        if not len(examples.positives):
            return Fit(BOTTOM, 0)
        if not len(examples.negatives):
            return self._describe(examples.positives, clock)
        self._enter_names(problem)

        def solve(shown: Examples) -> Problem:
            part = (
                problem if shown is examples else Problem(self._pool, shown, rng, clock, start=start, exact=exact)
            )
            self._enter_names(part)
            self.parts.propose(part, self.method)
            return part

        if problem.best.errors:
            first = window(examples, None if start is None else problem.mistakes(start))
            for part in through_windows(
                examples, first, solve, lambda part: problem.mistakes(part.best.definition)
            ):
                for candidate in part.ranking()[:_RIVALS] if part is not problem else ():
                    problem.enter(candidate.definition, candidate.steps[-1].operator, candidate.steps[:-1])
                if clock.expired:
                    break
            if self.method == "default" and problem.best.errors:
                self._enter_union(problem, clock)
                # Around very few positives, the search is drawn to formulas that cover none, which cannot enter.
                if problem.best.errors > len(examples.positives) and self._pool.ready(clock):
                    for concept in enclosures(problem.features, problem):
                        problem.enter(concept, "enclose")
        ranking = problem.ranking()
        best = self._centred(self.parts.select(problem), problem, clock)
        if kept and (kept.score <= best.score or kept.errors == best.errors):
            best = kept
        rivals = [
            c.definition for c in ranking if c.definition != best.definition and c.score <= best.score + MARGIN
        ]
        shortest = not best.errors and length(best.definition) <= problem.shortest_possible
        return Fit(best.definition, best.errors, best.steps, tuple(rivals[:_RIVALS]), shortest)

    def questions(
        self,
        fit: Fit[Concept],
        examples: Examples,
        unknown: Ids,
        count: int,
        rng: np.random.Generator,
        clock: Clock,
    ) -> Ids:
        labelled = np.concatenate([examples.positives, examples.negatives])
        if count < 1 or not len(labelled):
            return _NONE
        open_ = np.flatnonzero(askable(self.index, self._pool.kinds, labelled, unknown))
        return (
            self.parts.ask(Problem(self._pool, window(examples), rng, clock), fit, open_, count)
            if len(open_)
            else _NONE
        )

    def narrower(self, examples: Examples, clock: Clock) -> Concept | None:
        return self._one_sided(examples, clock, broader=False)

    def broader(self, examples: Examples, clock: Clock) -> Concept | None:
        return self._one_sided(examples, clock, broader=True)

    def lookalikes(self, examples: Examples, clock: Clock) -> list[Examples]:
        return lookalikes(self._pool, examples, clock) if self._pool.ready(clock) else []

    def _enter_names(self, problem: Problem) -> None:
        """⊤ and the best classes, which need no pool, so that there is an answer however little time is left."""
        problem.enter(TOP, "top")
        hits = problem.frontier.class_counts(problem.labels)
        harm = problem.frontier.class_counts(~problem.labels) - hits
        rows = self._class_order[hits[self._class_order] > 0]
        for row in rows[lowest(harm[rows], 3)]:
            problem.enter(Named(self.index.classes[row]), "named")

    def _enter_union(self, problem: Problem, clock: Clock) -> None:
        """A coarse class may be the union of more classes than a search can afford. It must make no error."""
        counts, left = problem.frontier.class_counts, problem.labels.copy()
        pure = self._class_order[counts(~left)[self._class_order] == 0]
        parts: list[Concept] = []
        # With fewer positives to a class, the union would be a list of the examples.
        while len(pure) and left.any() and len(parts) < min(_WIDEST_UNION, problem.labels.sum() // MANY):
            gains = counts(left)[pure]
            if not gains.any() or clock.expired:
                return
            parts.append(Named(self.index.classes[pure[gains.argmax()]]))
            left &= ~problem.scope.holds(parts[-1])
        if not left.any():
            problem.enter(disjunction(parts), "union")

    def _centred(self, best: Candidate, problem: Problem, clock: Clock) -> Candidate:
        if self.method == "yinyang" or not is_valued(best.definition) or not self._pool.ready(clock):
            return best
        moved = centred(best.definition, problem.scope, self._pool.scales, problem.scoring)
        candidate = problem.enter(moved, "centre", best.steps)
        return candidate if candidate and candidate.score <= best.score else best

    def _describe(self, positives: Ids, clock: Clock) -> Fit[Concept]:
        counts = Frontier(self.index, positives).class_counts(np.ones(len(positives), np.bool_))
        classes: list[Named] = []
        covered = np.ones(self.index.size, np.bool_)
        for row in self._class_order[counts[self._class_order] == len(positives)]:
            instances = self.index.instances(self.index.classes[row])
            if not classes or (covered & ~instances).any():
                classes.append(Named(self.index.classes[row]))
                covered &= instances
        concept = most_specific(self._pool, positives, classes) if self._pool.ready(clock) else conjunction(classes)
        return Fit(concept, 0, (Step("describe", concept),))

    def _one_sided(self, examples: Examples, clock: Clock, *, broader: bool) -> Concept | None:
        def solve(shown: Examples) -> Concept | None:
            problem = Problem(self._pool, shown, np.random.default_rng(0), clock)
            features = Search(problem).features
            found = one_sided(features, problem, clock, broader=broader)
            return found and centred(found, problem.scope, self._pool.scales)

        def mistakes(concept: Concept | None) -> Ids:
            side = examples.positives if broader else examples.negatives
            return _NONE if concept is None else side[extensions.extension(self.index, concept)[side] != broader]

        if not (len(examples.positives) and len(examples.negatives) and self._pool.ready(clock)):
            return None
        *_, last = through_windows(examples, window(examples), solve, mistakes)
        return None if len(mistakes(last)) else last

    @cached_property
    def _class_order(self) -> Ids:
        return class_order(self.index)
