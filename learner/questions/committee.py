"""Chooses questions: the individuals on which plausible rivals disagree with a definition, and with each other."""

import math

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.index.extensions import extension
from ...ontologies.model.concepts import Concept
from ..features.bitsets import Words, fingerprints, firsts, lowest, pack_bits, unpack_bits
from ..features.holes import holes
from ..features.neighbourhood import Frontier, row_entries
from ..features.numeric import with_thresholds
from ..fits import NO_ITEMS, Fit
from ..problem import Problem
from ..scoring.score import SYMBOL, cost
from ..search.edits import Editor, evaluated

MARGIN = 9 * SYMBOL
"""A rival that scores this much worse than the best is not plausible."""
_HALVING = 12
"""A rival's vote halves with each such step by which it scores worse."""
_DOUBT = 0.04
"""An individual is disputed if this share of the votes goes against the definition."""
_SEATS = 256
_STRATUM = 320
_STRANGERS = 3


def at_random(problem: Problem, fit: Fit[Concept], askable: Ids, count: int) -> Ids:
    """Random individuals, until a batch leaves the definition as it was."""
    unchanged = [step.operator for step in fit.steps] == ["start"]
    return problem.rng.choice(askable, 0 if unchanged else min(count, len(askable)), replace=False)


def by_committee(problem: Problem, fit: Fit[Concept], askable: Ids, count: int) -> Ids:
    """Where the definitions one edit away disagree with the fit's."""
    pool = problem.pool
    if not pool.ready(problem.clock):
        return NO_ITEMS
    open_ = np.bincount(askable, minlength=pool.index.named_count) > 0
    definition = with_thresholds(pool.index, fit.definition)
    best = problem.judge(definition).score
    sample = _sample(problem, definition, open_)
    known, lean = len(problem.labels), np.append(problem.frontier.lean, np.zeros(len(sample)))
    frontier = Frontier(pool.index, np.append(problem.individuals, sample), lean)
    verdicts, scores = _committee(problem, frontier, definition, best)
    if problem.clock.expired:
        return NO_ITEMS
    disputes = unpack_bits(verdicts ^ pack_bits(frontier.holds(definition)), frontier.size)[:, known:]
    return np.sort(sample[_splitting(disputes, scores, count)])


def askable(index: Index, kinds: Ids, labelled: Ids, unknown: Ids) -> Bits:
    """The unlabelled individuals, except those of a class or kind for which the teacher keeps saying "unknown"."""
    open_ = np.ones(index.named_count, np.bool_)
    if len(unknown):
        # If a class has this many unknown answers and no label, the teacher probably has none of its members.
        telling = max(_STRANGERS, round(math.log(0.01) / math.log(len(unknown) / (len(unknown) + len(labelled)))))
        known, strange = (np.bincount(kinds[ids], minlength=kinds.max() + 1) for ids in (labelled, unknown))
        open_ = ((known > 0) | (strange < telling))[kinds]
        known, strange = (
            Frontier(index, ids).class_counts(np.ones(len(ids), np.bool_)) for ids in (labelled, unknown)
        )
        foreign = row_entries(index.types, np.flatnonzero((known == 0) & (strange >= telling)))[1]
        open_[foreign[foreign < index.named_count]] = False
    open_[labelled] = open_[unknown] = False
    return open_


def _sample(problem: Problem, definition: Concept, open_: Bits) -> Ids:
    """A sample to vote on: members, others of the positives' kinds, and the rest."""
    pool, kinds, rng = problem.pool, problem.pool.kinds, problem.rng
    inside = extension(pool.index, definition)[: len(open_)]
    akin = np.isin(kinds, kinds[problem.individuals[problem.labels]])
    strata = [(inside, _STRATUM), (~inside & akin, _STRATUM), (~inside & ~akin, _STRATUM // 3)]
    groups = [(np.flatnonzero(bits & open_), size) for bits, size in strata]
    drawn = [group if len(group) <= size else rng.choice(group, size, replace=False) for group, size in groups]
    return rng.permutation(np.unique(np.concatenate(drawn)))


def _committee(problem: Problem, frontier: Frontier, definition: Concept, best: int) -> tuple[Words, Ids]:
    """The verdicts and scores of the definition, then of its best edits with distinct verdicts."""
    scoring = problem.scoring

    def plausible(errors: Ids, costs: Ids) -> Ids:
        return np.flatnonzero(scoring.score(errors, costs) <= best + MARGIN)

    editor, total = Editor(problem.pool, frontier, scoring), cost(definition)
    batches = [evaluated([definition], frontier)]
    for hole in holes(definition, frontier):
        if problem.clock.tick():
            break
        batches += editor.edits(hole, total, plausible)
    verdicts = np.concatenate([batch.words for batch in batches])
    scores = scoring.score(scoring.errors(verdicts), np.concatenate([batch.costs for batch in batches]))
    order = np.append(0, np.argsort(scores, kind="stable"))
    seats = order[firsts(fingerprints(verdicts)[order])[:_SEATS]]
    # A shorter rival may give the same verdicts as the definition. The definition's vote then gets that rival's
    # better score.
    scores[0] = scores[(verdicts == verdicts[0]).all(axis=1)].min()
    return verdicts[seats], scores[seats]


def _splitting(disputes: Bits, scores: Ids, count: int) -> list[int]:
    """Disputed individuals, chosen greedily: each splits the most pairs of voters that still agree."""
    behind = np.minimum(scores - scores.min(), 14 * _HALVING)
    votes = ((2 * _HALVING - behind % _HALVING) * 512 >> behind // _HALVING).astype(np.float32)
    matrix = disputes.astype(np.float32)
    against = votes @ matrix
    if against.max(initial=0) < _DOUBT * votes.sum():
        return []
    columns = np.sort(lowest(-against, 512))
    matrix = matrix[:, columns]
    camps = np.zeros(len(votes), np.int64)
    chosen: list[int] = []
    while len(chosen) < count:
        members = (camps == np.arange(camps.max() + 1)[:, None]) * votes
        ayes = (members @ matrix).astype(np.int64)
        parted = (ayes * (members.sum(axis=1).astype(np.int64)[:, None] - ayes)).sum(axis=0)
        column = int(parted.argmax())
        if not parted[column]:
            break
        chosen.append(int(columns[column]))
        camps = np.unique(2 * camps + matrix[:, column].astype(np.int64), return_inverse=True)[1]
    return chosen
