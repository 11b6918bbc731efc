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
    normal_form,
)
from . import yinyang
from .clock import Clock
from .features.atoms import MANY, class_order
from .features.batches import Features
from .features.bitsets import lowest
from .features.frontiers import Frontier
from .features.intervals import with_ranges, with_thresholds
from .features.pool import Pool
from .features.thresholds import centred
from .fits import Examples, Fit, Language, Method, Step
from .questions.committee import MARGIN, askable, choose_questions, kinds_of, resampled_fits
from .scoring.listing import is_valued
from .scoring.score import SYMBOL
from .scoring.selector import Candidate, Contest
from .search.search import FEW_ERRORS, Search
from .search.simplification import simplify
from .search.windows import through_windows, window
from .validation.approximations import enclosures, most_specific, one_sided
from .validation.bisimulation import lookalikes

_RIVALS = 8
_WIDEST_UNION = 200
_HARD_TO_BEAT = 7 * SYMBOL
_SURELY_SIMPLE = 11
"""Up to this length, simplifying seldom finds anything that the search has not."""
_NONE = np.zeros(0, np.int64)


class ClassLearner:
    """Implements `Learner[Concept]`. It keeps the feature pool, so use one for all the classes of an index."""

    def __init__(self, index: Index, *, language: Language = "full", method: Method = "default") -> None:
        self.index = index
        self.language: Language = "alc" if method == "paper" else language
        self.method: Method = method
        self._pool = Pool(index, self.language)
        self._last_pooled: tuple[Ids, Features] | None = None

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
        fit = self._fit(examples, clock, working, exact=exact)
        if start is not None and start != working and fit.definition == working:
            return replace(fit, definition=start, steps=(Step("start", start),))
        if fit.definition != start and (shown := with_ranges(self.index, fit.definition)) != fit.definition:
            return replace(fit, definition=shown, steps=(*fit.steps, Step("simplify", shown)))
        return fit

    def _fit(self, examples: Examples, clock: Clock, start: Concept | None, *, exact: bool) -> Fit[Concept]:
        contest = Contest(self.index, examples, exact=exact)
        kept = None if start is None else contest.judge(start, (Step("start", start),))
        if kept and not kept.errors and (start != TOP or len(examples.negatives)):
            return Fit(kept.concept, 0, kept.steps)
        if not len(examples.positives):
            return Fit(BOTTOM, 0)
        if not len(examples.negatives):
            return self._describe(examples.positives, clock)
        self._enter_names(contest)
        if contest.ranking()[0].errors:
            first = window(examples, None if start is None else contest.mistakes(start))
            for ranking in through_windows(
                examples,
                first,
                lambda shown: self._search(
                    contest if shown is examples else Contest(self.index, shown, exact=exact), clock, start
                ),
                lambda ranking: contest.mistakes(ranking[0].concept),
            ):
                for candidate in ranking[:_RIVALS] if first is not examples else ():
                    contest.enter(candidate.concept, candidate.steps[-1].operator, candidate.steps[:-1])
                if clock.expired:
                    break
            if self.method == "default" and contest.ranking()[0].errors:
                self._enter_union(contest, clock)
                # Around very few positives, the search is drawn to formulas that cover none, which cannot enter.
                if contest.ranking()[0].errors > len(examples.positives) and self._pool.ready(clock):
                    for concept in enclosures(self._pooled(contest), contest):
                        contest.enter(concept, "enclose")
        ranking = contest.ranking()
        best = self._centred(contest.winner(), contest, clock)
        if kept and (kept.score <= best.score or kept.errors == best.errors):
            best = kept
        rivals = [c.concept for c in ranking if c.concept != best.concept and c.score <= best.score + MARGIN]
        return Fit(best.concept, best.errors, best.steps, tuple(rivals[:_RIVALS]))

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
        if count < 1 or not len(labelled) or not self._pool.ready(clock):
            return _NONE
        open_ = askable(self.index, self._kinds, labelled, unknown)
        if not open_.any():
            return _NONE
        contest = Contest(self.index, window(examples))
        table = Search(self._pool, self._pooled(contest), contest, clock).table()
        rivals = [*fit.rivals, *resampled_fits(table, contest, rng, clock)]
        definition = with_thresholds(self.index, fit.definition)
        return choose_questions(self._pool, contest, definition, rivals, self._kinds, open_, count, rng, clock)

    def narrower(self, examples: Examples, clock: Clock) -> Concept | None:
        return self._one_sided(examples, clock, broader=False)

    def broader(self, examples: Examples, clock: Clock) -> Concept | None:
        return self._one_sided(examples, clock, broader=True)

    def lookalikes(self, examples: Examples, clock: Clock) -> list[Examples]:
        return lookalikes(self._pool, examples, clock) if self._pool.ready(clock) else []

    def _enter_names(self, contest: Contest) -> None:
        """⊤ and the best classes, which need no pool, so that there is an answer however little time is left."""
        contest.enter(TOP, "top")
        hits = contest.frontier.class_counts(contest.labels)
        harm = contest.frontier.class_counts(~contest.labels) - hits
        rows = self._class_order[hits[self._class_order] > 0]
        for row in rows[lowest(harm[rows], 3)]:
            contest.enter(Named(self.index.classes[row]), "named")

    def _enter_union(self, contest: Contest, clock: Clock) -> None:
        """A coarse class may be the union of more classes than a search can afford. It must make no error."""
        counts, left = contest.frontier.class_counts, contest.labels.copy()
        pure = self._class_order[counts(~left)[self._class_order] == 0]
        parts: list[Concept] = []
        # With fewer positives to a class, the union would be a list of the examples.
        while len(pure) and left.any() and len(parts) < min(_WIDEST_UNION, contest.labels.sum() // MANY):
            gains = counts(left)[pure]
            if not gains.any() or clock.expired:
                return
            parts.append(Named(self.index.classes[pure[gains.argmax()]]))
            left &= ~contest.scope.holds(parts[-1])
        if not left.any():
            contest.enter(disjunction(parts), "union", any_length=True)

    def _search(self, contest: Contest, clock: Clock, start: Concept | None) -> list[Candidate]:
        self._enter_names(contest)
        tuned = start and contest.enter(normal_form(start), "start")
        search = None
        if self.method != "yinyang" and self._pool.ready(clock):
            search = Search(self._pool, self._pooled(contest), contest, clock)
            search.combine()
            search.refine(tuned)
            search.deepen()
        best = contest.ranking()[0]
        wanted = search is None or _needs_yinyang(contest, best, is_first=start is None)
        if self.method != "beam" and wanted and not clock.tick():
            for proposal in yinyang.propose(
                self.index, contest.examples, clock, start=start, language=self.language
            ):
                *before, last = proposal.steps
                contest.enter(normal_form(proposal.definition), last.operator, tuple(before))
            if search and contest.ranking()[0] is not best:
                search.refine()
        if search:
            search.seek_plainer()
        if self.method == "default" and length((best := contest.winner()).concept) > _SURELY_SIMPLE:
            contest.enter(simplify(self.index, best.concept, contest.examples, clock), "simplify", best.steps)
        return [contest.winner(), *contest.ranking()]

    def _centred(self, best: Candidate, contest: Contest, clock: Clock) -> Candidate:
        if self.method == "yinyang" or not is_valued(best.concept) or not self._pool.ready(clock):
            return best
        moved = centred(best.concept, contest.scope, self._pool.scales, contest.scoring)
        candidate = contest.enter(moved, "centre", best.steps)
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
            contest = Contest(self.index, shown)
            features = Search(self._pool, self._pooled(contest), contest, clock).features
            found = one_sided(features, contest, clock, broader=broader)
            return found and centred(found, contest.scope, self._pool.scales)

        def mistakes(concept: Concept | None) -> Ids:
            side = examples.positives if broader else examples.negatives
            return _NONE if concept is None else side[extensions.extension(self.index, concept)[side] != broader]

        if not (len(examples.positives) and len(examples.negatives) and self._pool.ready(clock)):
            return None
        *_, last = through_windows(examples, window(examples), solve, mistakes)
        return None if len(mistakes(last)) else last

    def _pooled(self, contest: Contest) -> Features:
        """The pool on the examples. An alignment labels the same individuals for class after class."""
        individuals, last = contest.scope.individuals, self._last_pooled
        if last is None or not np.array_equal(last[0], individuals):
            last = self._last_pooled = individuals, self._pool.features(individuals)
        return last[1]

    @cached_property
    def _class_order(self) -> Ids:
        return class_order(self.index)

    @cached_property
    def _kinds(self) -> Ids:
        return kinds_of(self.index)


def _needs_yinyang(contest: Contest, best: Candidate, *, is_first: bool) -> bool:
    """YinYang fits every example, so it is of no use where the errors look like noise."""
    if best.errors <= FEW_ERRORS:
        return best.errors > 0 or (is_first and best.score > _HARD_TO_BEAT)
    rarer = min(len(contest.examples.positives), len(contest.examples.negatives))
    return is_first and (contest.scoring.exact or 2 * best.errors > rarer)
