"""For a class that can be expressed only in part: the definition with the best F1, and whether that is any good."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept
from ..classes import ClassLearner
from ..clock import Clock
from ..fits import D, Examples, Fit, Learner
from ..scoring.score import Scoring, cost
from .audit import Audit, Disagreement
from .evidence import Evidence, contains

WORTHWHILE = 0.01
"""The gain in F1 for which a new definition is measured on new labels."""
GOOD_F1 = 0.5
_THINNED_FITS = 3
_THINNEST = 0.15


def f1_on(evidence: Evidence, covered: Ids) -> float:
    """On the labels so far."""
    jaccard = Disagreement.of(evidence, covered).jaccard
    return 2 * jaccard / (1 + jaccard)


def may_agree(evidence: Evidence, covered: Ids, threshold: float) -> bool:
    """Chosen questions are harder than random draws, so the labels may show somewhat more errors than an audit."""
    return f1_on(evidence, covered) >= 1 - 1.5 * threshold


def closest(
    learner: Learner[D], evidence: Evidence, rivals: Sequence[Fit[D]], rng: np.random.Generator, clock: Clock
) -> Fit[D]:
    """The best of the rivals and of some wider fits, by a score whose errors are weighed as F1 weighs them.

    A fit takes in a group of individuals if over half of them are members. Where the best F1 is F, a group raises
    it if over F/2 of them are. So a missed member weighs 2 − F and a covered non-member F, and a fit to labels
    that keep only F / (2 − F) of the non-members aims at the best F1.
    """
    scoring = Scoring(evidence.examples.labelled()[1])
    covered = {fit.definition: learner.members(fit.definition) for fit in rivals}
    fits = list(rivals)

    def best_f1() -> float:
        return max(f1_on(evidence, members) for members in covered.values())

    def score(fit: Fit[D]) -> int:
        overlap, f1 = Disagreement.of(evidence, covered[fit.definition]), best_f1()
        return int(
            scoring.score(round((2 - f1) * len(overlap.missed) + f1 * len(overlap.extra)), cost(fit.definition))
        )

    for _ in range(_THINNED_FITS):
        kept = round(max(best_f1() / (2 - best_f1()), _THINNEST) * len(evidence.negatives))
        if clock.expired or best_f1() > 1 - 10 * WORTHWHILE:
            break
        thinned = np.sort(rng.permutation(evidence.negatives)[:kept])
        fits.append(wider := learner.fit(Examples(evidence.positives, thinned), rng, clock))
        covered[wider.definition] = learner.members(wider.definition)
    best = min(fits, key=score)
    return replace(best, errors=evidence.errors(covered[best.definition]))


def covering_fit(
    learner: ClassLearner, examples: Examples, rng: np.random.Generator, clock: Clock, *, exact: bool = False
) -> Fit[Concept]:
    """The fit with the fewest errors for its length, unless it misses most positives; then that with the best F1.

    Of a rare class that can be expressed only in part, a definition that covers hardly anybody makes few errors.
    """
    fit = learner.fit(examples, rng, clock, exact=exact)
    evidence = Evidence(clock)
    evidence.record(examples.positives, examples.negatives)
    is_final = exact or learner.method == "paper" or learner.parts.selector != "score"
    if is_final or 2 * len(evidence.missed(learner.members(fit.definition))) <= len(examples.positives):
        return fit
    return closest(learner, evidence, [fit], rng, clock)


def is_good(audit: Audit, covered: Ids, universe: Ids | None) -> bool:
    """Whether it is more right than wrong, and finds surely more members than as many random picks would."""
    by_chance = 0 if universe is None else contains(covered, universe).mean()
    return audit.f1 >= GOOD_F1 and audit.lower_bounds[1] > by_chance
