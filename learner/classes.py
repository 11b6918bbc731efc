"""The learner of class expressions."""

from dataclasses import replace
from functools import partial

import numpy as np

from ..ontologies.index import Ids, Index, extensions
from ..ontologies.model.concepts import BOTTOM, TOP, Concept, Named, is_alc, length
from . import yinyang
from .clock import Clock
from .features.atoms import without_deprecated
from .features.bitsets import lowest
from .features.numeric import with_ranges, with_thresholds
from .features.pool import Pool
from .fits import NO_ITEMS, Examples, Fit, Language, Method, Step
from .parts import Parts
from .problem import Problem
from .questions.committee import MARGIN, askable
from .scoring.selector import standing
from .search.positives import most_specific
from .search.refinement import centre
from .search.simplification import simplify
from .search.windows import through_windows, window
from .validation.bisimulation import lookalikes

_RIVALS = 8
_SURELY_SIMPLE = 11
"""Up to this length, simplifying seldom finds anything that the proposers have not."""


class ClassLearner:
    """Implements `Learner[Concept]`. It keeps the feature pool, so use one for all the classes of an index."""

    def __init__(
        self, index: Index, *, language: Language = "full", method: Method = "default", parts: Parts | None = None
    ) -> None:
        self.index = index
        self.language: Language = "alc" if method == "paper" else language
        self.method: Method = method
        self.parts = parts or Parts()
        self.pool = Pool(index, self.language)
        current = without_deprecated(index)
        self._current = self.pool if current is index else Pool(current, self.language)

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
        tentative: bool = False,
    ) -> Fit[Concept]:
        if self.method == "paper":
            return yinyang.paper(self.index, examples, clock, start=start)
        if start is not None and self.language == "alc" and not is_alc(start):
            start = None
        working = start and with_thresholds(self.index, start)
        problem_in = partial(
            Problem, examples=examples, rng=rng, clock=clock, start=working, exact=exact, tentative=tentative
        )
        fit = self._fit(problem_in(self._current))
        if self._current is not self.pool and (
            fit.errors or (isinstance(start, Named) and start.iri in self.index.deprecated)
        ):
            # Deprecated terms are the last resort, unless the definition being tuned is one.
            other = self._fit(problem_in(self.pool))
            fit = other if other.definition == start or other.errors < fit.errors else fit
        if start is not None and start != working and fit.definition == working:
            return replace(fit, definition=start, steps=(Step("start", start),))
        if fit.definition != start and (shown := with_ranges(self.index, fit.definition)) != fit.definition:
            return replace(fit, definition=shown, steps=(*fit.steps, Step("simplify", shown)))
        return fit

    def _fit(self, problem: Problem) -> Fit[Concept]:
        examples, start = problem.examples, problem.start
        if not len(examples.positives):
            return Fit(BOTTOM if start is None or len(problem.mistakes(start)) else start, 0)
        if not len(examples.negatives) and (start in (None, TOP) or len(problem.mistakes(start))):
            described = most_specific(problem)
            return Fit(described, 0, (Step("describe", described),))
        kept = start and problem.enter(start, "start")
        best = kept and not kept.errors and self.parts.select(problem)
        if not best or best is not kept:
            self._enter_names(problem)
            if problem.best.errors or not isinstance(problem.best.definition, Named):
                self._propose(problem)
            best = self.parts.select(problem)
        best = best if best is kept else centre(problem, best)
        rivals = [c.definition for c in problem.ranking() if c is not best and c.score <= best.score + MARGIN]
        return Fit(best.definition, best.errors, best.steps, tuple(rivals[:_RIVALS]), standing(problem, best))

    def _propose(self, problem: Problem) -> None:
        """Runs the proposers, on a window of the examples if there are very many."""
        examples, start = problem.examples, problem.start

        def solve(shown: Examples) -> Problem:
            part = (
                problem
                if shown is examples
                else Problem(problem.pool, shown, problem.rng, problem.clock, start=start, exact=problem.exact)
            )
            self._enter_names(part)
            self.parts.propose(part, self.method)
            if length((best := part.best).definition) > _SURELY_SIMPLE:
                part.enter(simplify(problem.index, best.definition, shown, part.clock), "simplify", best.steps)
            return part

        first = window(examples, None if start is None else problem.mistakes(start))
        for part in through_windows(examples, first, solve, lambda part: problem.mistakes(part.best.definition)):
            for candidate in part.ranking()[:_RIVALS]:
                problem.enter(candidate.definition, candidate.steps[-1].operator, candidate.steps[:-1])
            if problem.clock.expired:
                break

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
            return NO_ITEMS
        open_ = np.flatnonzero(askable(self.index, self.pool.kinds, labelled, unknown))
        if not len(open_):
            return NO_ITEMS
        return self.parts.ask(Problem(self.pool, window(examples), rng, clock), fit, open_, count)

    def lookalikes(self, examples: Examples, clock: Clock) -> list[Examples]:
        return lookalikes(self.pool, examples, clock) if self.pool.ready(clock) else []

    def _enter_names(self, problem: Problem) -> None:
        """⊤ and the best classes, which need no pool, so that there is an answer however little time is left."""
        problem.enter(TOP, "top")
        hits = problem.frontier.class_counts(problem.labels)
        harm = problem.frontier.class_counts(~problem.labels) - hits
        rows = problem.pool.class_order[hits[problem.pool.class_order] > 0]
        for row in rows[lowest(harm[rows], 3)]:
            problem.enter(Named(problem.index.classes[row]), "named")
