"""Tries the restrictions of depth 2 that the pool had no room for, in the outer places of a definition."""

from collections.abc import Iterator

import numpy as np

from ...ontologies.model.concepts import AtLeast, Concept, Role, negation, normal_form
from ..features.atoms import MANY
from ..features.bitsets import lowest, transpose
from ..features.holes import holes
from ..features.neighbourhood import row_sizes
from ..problem import Problem
from ..scoring.listing import leaves
from ..scoring.score import CLOSED_WORLD, COUNT, cost, step_cost
from .edits import Edit, edits_at, outer_errors

_MOST_BITS = 1 << 26
"""Fillers times the pairs and examples that they are tried on, over all roles."""
_MOST_EDITS = 40
_PROPOSALS = 12


def deeper(problem: Problem, definition: Concept) -> list[Concept]:
    """The best definitions that add one such restriction to this one or to a part of it, or swap it for a part."""
    pool, frontier, scoring = problem.pool, problem.frontier, problem.scoring
    pairs = {role: int(row_sizes(pool.index.matrix(role), frontier.ids).sum()) for role in pool.roles}
    roles = [role for role in pool.roles if pairs[role]]
    count = min(pool.shallow, _MOST_BITS // max(1, sum(pairs.values()) + len(roles) * frontier.size))
    if not roles or count < 64:
        return []
    edits = list({(edit.hole.high, edit.hole.low): edit for edit in _edits(definition, problem)}.values())
    edits = edits[:_MOST_EDITS]
    offers: list[tuple[int, Edit, Role, int, int, bool]] = []
    filler_costs, open_costs = pool.first_costs(count)
    for role in roles:
        if problem.clock.tick():
            break
        hop = frontier.hop(role)
        holding = pool.first_features(hop.beyond.ids, count)
        most = min(MANY, int(hop.degrees.max())) if pool.language == "full" else 1
        counted = hop.up_to(most, np.hstack([holding, ~holding]))
        verdicts = transpose(np.hstack(counted)).reshape(most, 2, -1, scoring.width)[:, :, :count]
        disagreements = scoring.disagreements(verdicts.reshape(-1, scoring.width))
        closed = np.tile(open_costs + CLOSED_WORLD + step_cost(role), most)
        counting = np.arange(len(closed)) >= 2 * count
        plain = np.where(counting, closed + COUNT, np.tile(filler_costs + step_cost(role), most))
        negated = np.where(counting, closed + COUNT, np.roll(closed, count))
        for edit, errors in zip(edits, outer_errors(edits, disagreements, scoring), strict=True):
            # errors(F) + errors(¬F) = errors(⊤) + errors(⊥) for any filling F, so ¬F needs no evaluation.
            both = scoring.errors_of(edit.hole.high) + scoring.errors_of(edit.hole.low)
            for is_negated, own, costs in ((False, errors, plain), (True, both - errors, negated)):
                rows = np.flatnonzero(own <= own.min() + 1)
                scores = scoring.score(own[rows], costs[rows] + edit.cost)
                least, side, feature = map(int, np.unravel_index(rows[scores.argmin()], (most, 2, count)))
                offers.append((int(scores.min()), edit, role, least + 1, 2 * feature + side, is_negated))
    concepts = []
    for row in lowest(np.array([offer[0] for offer in offers]), _PROPOSALS):
        _, edit, role, least, filler, is_negated = offers[row]
        part = normal_form(AtLeast(least, role, pool.concept(filler)))
        concepts.append(edit.hole.put(negation(part) if is_negated else part))
    return concepts


def _edits(concept: Concept, problem: Problem) -> Iterator[Edit]:
    """The edits that add to the whole or replace a part.

    They are made to the concept, and also to each of its three cheapest parts on its own.
    """
    for whole in dict.fromkeys((concept, *sorted(leaves(concept), key=cost)[:3])):
        for hole in holes(whole, problem.frontier, outer=True):
            yield from edits_at(hole, cost(whole))[: 1 if hole.parent else None]
