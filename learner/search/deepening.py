"""Tries the restrictions of depth 2 that the pool had no room for, in the outer places of a definition."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...ontologies.model.concepts import TOP, And, AtLeast, Concept, Or, Role, negation, normal_form
from ..features.atoms import MANY
from ..features.bitsets import Words, lowest, tally, transpose
from ..features.neighbourhood import holes, row_sizes
from ..problem import Problem
from ..scoring.listing import leaves
from ..scoring.score import CLOSED_WORLD, COUNT, cost, step_cost
from .refinement import edited, outcomes_by_join, replacement

_MOST_BITS = 1 << 25
"""Fillers times the pairs and examples that they are tried on, over all roles."""
_MOST_PLACES = 20
_PROPOSALS = 6
_PROBE = AtLeast(2, Role(""), TOP)
"""Stands for the restriction while the cost of its surroundings is measured."""


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a restriction may go. It decides the examples in `open_`, and `errors` are made on the rest."""

    put: Callable[[Concept], Concept]
    open_: Words
    errors: int
    cost: int


def deeper(problem: Problem, definition: Concept) -> list[Concept]:
    """The best definitions that add one such restriction to this one or to a part of it, or swap it for a part."""
    pool, scope, scoring = problem.pool, problem.scope, problem.scoring
    pairs = {role: int(row_sizes(pool.index.matrix(role), scope.individuals).sum()) for role in pool.roles}
    roles = [role for role in pool.roles if pairs[role]]
    count = min(pool.shallow, _MOST_BITS // max(1, sum(pairs.values()) + len(roles) * len(scope)))
    if not roles or count < 64:
        return []
    distinct = {(place.open_.tobytes(), place.errors): place for place in _places(definition, problem)}
    places = list(distinct.values())[:_MOST_PLACES]
    offers: list[tuple[int, int, Role, int, int, bool]] = []
    filler_costs, open_costs = pool.first_costs(count)
    for role in roles:
        if problem.clock.tick():
            break
        link = scope.passage(role)
        holding = pool.first_features(link.scope.individuals, count)
        most = min(MANY, int(link.degrees.max())) if pool.language == "full" else 1
        counted = link.up_to(most, np.hstack([holding, ~holding]))
        # One row for each word of examples, so that the sums below run along whole rows.
        verdicts = transpose(np.hstack(counted)).reshape(most, 2, -1, scoring.width)[:, :, :count]
        wrong = np.ascontiguousarray((verdicts.reshape(-1, scoring.width) ^ scoring.positives).T)
        closed = np.tile(open_costs + CLOSED_WORLD + step_cost(role), most)
        counting = np.arange(len(closed)) >= 2 * count
        plain = np.where(counting, closed + COUNT, np.tile(filler_costs + step_cost(role), most))
        negated = np.where(counting, closed + COUNT, np.roll(closed, count))
        for number, place in enumerate(places):
            errors = np.bitwise_count(wrong & place.open_[:, None]).sum(axis=0, dtype=np.int32)
            for is_negated, own, costs in ((False, errors, plain), (True, tally(place.open_) - errors, negated)):
                rows = np.flatnonzero(own <= own.min() + 1)
                scores = scoring.score(own[rows] + place.errors, costs[rows] + place.cost)
                least, side, feature = map(int, np.unravel_index(rows[scores.argmin()], (most, 2, count)))
                offers.append((int(scores.min()), number, role, least + 1, 2 * feature + side, is_negated))
    concepts = []
    for row in lowest(np.array([offer[0] for offer in offers]), _PROPOSALS):
        _, number, role, least, filler, is_negated = offers[row]
        part = normal_form(AtLeast(least, role, pool.concept(filler)))
        concepts.append(places[number].put(negation(part) if is_negated else part))
    return concepts


def _places(concept: Concept, problem: Problem) -> Iterator[_Place]:
    """The places in the concept, and in each of its three cheapest parts taken alone."""
    scoring, everyone = problem.scoring, problem.scoring.positives | problem.scoring.negatives
    for whole in dict.fromkeys((concept, *sorted(leaves(concept), key=cost)[:3])):
        for hole in holes(whole, problem.scope):
            if hole.scope is not problem.scope or not isinstance(hole.parent, And | Or | None):
                continue
            for join, (high, low) in outcomes_by_join(hole).items():
                if join is replacement or hole.parent is None:
                    open_, put = (high ^ low) & everyone, partial(edited, hole, join)
                    errors = int(tally((low ^ scoring.positives) & everyone & ~open_))
                    yield _Place(put, open_, errors, cost(put(_PROBE)) - cost(_PROBE))
