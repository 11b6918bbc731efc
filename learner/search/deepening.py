"""Restrictions of depth 2 that the pool had no room for, tried all at once where the examples leave a need."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...ontologies.model.concepts import (
    TOP,
    And,
    AtLeast,
    Concept,
    Or,
    Role,
    conjunction,
    disjunction,
    negation,
    normal_form,
)
from ..clock import Clock
from ..features.atoms import MANY
from ..features.bitsets import Words, lowest, tally, transpose
from ..features.neighbourhood import holes, row_sizes
from ..features.pool import Pool
from ..problem import Candidate, Problem
from ..scoring.listing import leaves
from ..scoring.score import CLOSED_WORLD, COUNT, cost, step_cost

_MOST_BITS = 1 << 25
"""Fillers times the pairs and examples that they are tried on, over all roles."""
_MOST_PLACES = 20
_PROPOSALS = 6


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a restriction may go. It decides the examples in `open_`, and `errors` are made on the rest."""

    put: Callable[[Concept], Concept]
    open_: Words
    errors: int
    cost: int


def deeper(pool: Pool, problem: Problem, best: Candidate, clock: Clock) -> list[Concept]:
    """The best definitions that put one such restriction in or beside `best`, or beside one of its parts."""
    scope, scoring = problem.scope, problem.scoring
    pairs = {role: int(row_sizes(pool.index.matrix(role), scope.individuals).sum()) for role in pool.roles}
    roles = [role for role in pool.roles if pairs[role]]
    count = min(pool.shallow, _MOST_BITS // max(1, sum(pairs.values()) + len(roles) * len(scope)))
    if not roles or count < 64:
        return []
    places = list({(p.open_.tobytes(), p.errors): p for p in _places(best.definition, problem)}.values())[
        :_MOST_PLACES
    ]
    offers: list[tuple[int, int, Role, int, int, bool]] = []
    filler_costs, open_costs = pool.first_costs(count)
    for role in roles:
        if clock.tick():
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
    """In the stead of each outer part, or joined to it: in the whole, and then in each part taken alone."""
    scoring, everyone = problem.scoring, problem.scoring.positives | problem.scoring.negatives

    def place(put: Callable[[Concept], Concept], high: Words, low: Words) -> _Place:
        open_ = (high ^ low) & everyone
        errors = int(tally((low ^ scoring.positives) & everyone & ~open_))
        return _Place(put, open_, errors, cost(put(_PROBE)) - cost(_PROBE))

    for whole in dict.fromkeys((concept, *sorted(leaves(concept), key=cost)[:3])):
        for hole in holes(whole, problem.scope):
            if hole.scope is problem.scope and (hole.parent is None or isinstance(hole.parent, And | Or)):
                now, always, never = hole.outcomes()
                yield place(hole.put, always, never)
                if hole.parent is None:
                    yield place(lambda part, hole=hole: conjunction((hole.part, part)), now, never)
                    yield place(lambda part, hole=hole: disjunction((hole.part, part)), always, now)


_PROBE = AtLeast(2, Role(""), TOP)
"""Stands for the restriction while the cost of its surroundings is measured."""
