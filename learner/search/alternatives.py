"""Unions of many short rules, such as the eight lines of tic-tac-toe.

A beam grows a rule from its best first parts, and so finds mixtures that cover more than any true rule. Here every
nearly pure rule of up to three features is listed, and a cover is chosen from the list.
"""

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept, conjunction, disjunction
from ..features.batches import Features
from ..features.bitsets import Words, lowest, overlaps, tally
from ..problem import Problem
from ..scoring.score import JOIN, SYMBOL
from .shortlist import shortlist

_FEATURES, _MOST_WORDS = 80, 1 << 20
_MOST_RULES, _MOST_CANDIDATES = 64, 4096
_LEAST_HITS = 5
_MOST_STRAYS_A_HIT = 4
"""A pair that lets in more is seldom made pure by a third feature."""
_STRAY = 8
"""A rule must cover this many wanted examples for each other one that it lets in."""
_EXAMPLE = 3 * SYMBOL
"""What covering one more example is worth."""


def alternatives(problem: Problem, features: Features, *, dual: bool) -> Concept | None:
    """A union of conjunctions or, with `dual`, a conjunction of unions."""
    wanted, unwanted = (problem.scoring.positives, problem.scoring.negatives)[:: -1 if dual else 1]
    features = shortlist(features, problem.scoring, _FEATURES)
    words = ~features.words if dual else features.words
    rules = _pure_rules(words, wanted, unwanted)
    if not len(rules):
        return None
    covers = np.bitwise_and.reduce(words[rules], axis=1)
    is_new = np.diff(rules, prepend=-1) != 0
    costs = ((features.costs[rules] + JOIN) * is_new).sum(axis=1) + tally(covers & unwanted) * 2 * _EXAMPLE
    chosen = _cover(covers & wanted, costs)
    missed = int(tally(wanted & ~np.bitwise_or.reduce(covers[chosen])))
    if len(chosen) < 2 or problem.scoring.score(missed, int(costs[chosen].sum()) // 2) >= problem.best.score:
        return None
    outer, inner = (disjunction, conjunction)[:: -1 if dual else 1]
    return outer([inner(map(features.concept, rule)) for rule in rules[chosen].tolist()])


def _pure_rules(words: Words, wanted: Words, unwanted: Words) -> Ids:
    """Three features in rising order for each rule. A shorter rule repeats one."""
    pairs = np.transpose(np.triu_indices(len(words)))
    covers = words[pairs[:, 0]] & words[pairs[:, 1]]
    hits, strays = tally(covers & wanted), tally(covers & unwanted)
    kept = np.flatnonzero((hits >= _LEAST_HITS) & (strays <= hits * _MOST_STRAYS_A_HIT))
    kept = kept[lowest((np.sqrt(strays) - 2 * np.sqrt(hits))[kept], _MOST_WORDS // words.size)]
    columns, pairs, covers = np.ascontiguousarray(words.T), pairs[kept], covers[kept]
    hits, strays = overlaps(covers & wanted, columns), overlaps(covers & unwanted, columns)
    worth = hits.astype(np.int64) - _STRAY * strays.astype(np.int64)
    pair, third = np.nonzero((worth >= _LEAST_HITS) & (np.arange(len(words)) >= pairs[:, 1:]))
    best = lowest(-worth[pair, third], _MOST_CANDIDATES)
    return np.column_stack([pairs[pair[best]], third[best]])


def _cover(covers: Words, costs: Ids) -> list[int]:
    """Greedily, while a rule pays for itself. Then each gives way to the cheapest that covers what only it does."""
    chosen: list[int] = []
    left = np.bitwise_or.reduce(covers)
    while len(chosen) < _MOST_RULES:
        worth = tally(covers & left) * _EXAMPLE - costs
        if worth[row := int(worth.argmax())] <= 0:
            break
        chosen.append(row)
        left = left & ~covers[row]
    for row in chosen.copy():
        chosen.remove(row)
        own = covers[row] & ~np.bitwise_or.reduce(covers[chosen])
        lost = tally(own & ~covers) * 2 * _EXAMPLE + costs
        if lost.min() < tally(own) * 2 * _EXAMPLE:
            chosen.append(int(lost.argmin()))
    return chosen
