"""All the concepts that are one edit away from a given one, evaluated in bulk.

An edit turns a part C, at any depth, into C ⊓ F, C ⊔ F or F for a feature F, or changes a quantifier or a count.
The beam makes the same edits outside fillers, but gives only their error counts: see `beam.py`.
"""

from collections.abc import Callable, Iterator
from itertools import combinations, islice

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    BOTTOM,
    TOP,
    And,
    AtLeast,
    AtMost,
    Concept,
    Not,
    Only,
    Or,
    Some,
    conjunction,
    disjunction,
    negation,
    normal_form,
)
from ..features.atoms import MANY
from ..features.batches import Features, joined
from ..features.bitsets import Words, pack_bits, spread, transpose
from ..features.local import local_features
from ..features.neighbourhood import Hole, Scope
from ..features.pool import Pool
from ..problem import Problem
from ..scoring.score import CLOSED_WORLD, COUNT, JOIN, SYMBOL, cost

Choice = Callable[[Words, Ids], Ids]
"""Picks rows, given their costs and the words that hold the examples."""
_Join = Callable[[tuple[Concept, Concept]], Concept]

_MOST_ATOMS = 512
_BITS_A_HOLE = 1 << 23
_MOST_PAIRS = 1 << 17
_MOST_COUNTS = 64
_MOST_MERGERS = 10


class Editor:
    """Edits concepts over one scope, in which the examples come first and fill `width` words of bits."""

    def __init__(self, pool: Pool, scope: Scope, width: int) -> None:
        self._pool = pool
        self._scope = scope
        self._width = width
        self._inner: dict[Scope, tuple[Features, Words]] = {}
        self.features = joined([pool.features(scope.individuals), *local_features(pool, scope, _MOST_ATOMS)])

    def edits(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        """The chosen edits at one hole of a concept that costs `total`. Their costs are estimates."""
        if isinstance(hole.parent, Not) or not len(hole.scope) or hole.pairs > _MOST_PAIRS:
            return
        if hole.scope is self._scope:
            yield from self._outer_edits(hole, total, choose)
        elif hole.scope.role in self._pool.roles:
            yield self._inner_edits(hole, total, choose)

    def replacements(self, hole: Hole, dearest: int) -> Words:
        """What the whole concept covers when each feature that costs at most `dearest` fills the hole."""
        if hole.scope is self._scope:
            _, always, never = hole.outcomes()
            return self.features.words[self.features.costs <= dearest] & (always ^ never) ^ never
        if hole.scope.role not in self._pool.roles:
            return hole.outcomes()[:1]
        features, columns = self._candidates(hole)
        return transpose(hole.lift(columns), len(features))[features.costs <= dearest]

    def requantified(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        """The restriction in the hole with another quantifier or count, and the same filler."""
        part = hole.part
        if not isinstance(part, Some | Only | AtLeast | AtMost) or hole.pairs > _MOST_PAIRS or not len(hole.scope):
            return
        link = hole.scope.passage(part.role)
        counts = link.counts(part.filler)
        may_count = self._pool.language == "full" and (
            hole.scope is self._scope or part.role not in self._pool.popular
        )
        seen = np.unique(counts) if may_count else np.zeros(0, np.int64)
        cuts = ((seen[:-1] + seen[1:] + 1) // 2)[:_MOST_COUNTS]
        cuts = np.append(1, cuts[cuts > 1])
        bits = np.column_stack([counts[:, None] >= cuts, counts[:, None] < cuts, counts == link.degrees])
        words = transpose(hole.lift(pack_bits(bits)), bits.shape[1])
        own = COUNT * isinstance(part, AtLeast | AtMost) + CLOSED_WORLD * (not isinstance(part, Some))
        extra = (COUNT + CLOSED_WORLD) * (cuts > 1)
        costs = total - own + np.concatenate([extra, np.maximum(extra, SYMBOL + CLOSED_WORLD), [CLOSED_WORLD]])

        def concept(row: int) -> Concept:
            if row == 2 * len(cuts):
                return hole.put(Only(part.role, part.filler))
            counted = normal_form(AtLeast(int(cuts[row % len(cuts)]), part.role, part.filler))
            return hole.put(counted if row < len(cuts) else negation(counted))

        valued = np.concatenate([cuts > MANY, cuts > MANY, [False]])
        yield Features(words, costs, valued, concept).take(choose(words[:, : self._width], costs))

    def _outer_edits(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        features, width, cases = self.features, self._width, outcomes_by_join(hole)
        for join in _joins(hole):
            high, low = cases[join]
            costs = _edit_costs(hole, join, total, features.costs)
            rows = choose(features.words[:, :width] & (high ^ low)[:width] ^ low[:width], costs)
            chosen = features.take(rows)
            yield Features(
                chosen.words & (high ^ low) ^ low, costs[rows], chosen.valued, _maker(hole, join, chosen)
            )

    def _inner_edits(self, hole: Hole, total: int, choose: Choice) -> Features:
        features, columns = self._candidates(hole)
        now, joins = spread(hole.scope.holds(hole.part)), _joins(hole)
        trials = [
            columns & now if j is conjunction else columns | now if j is disjunction else columns for j in joins
        ]
        outcomes = transpose(hole.lift(np.concatenate(trials, axis=1)))
        batches = [
            Features(
                words[: len(features)],
                _edit_costs(hole, join, total, features.costs),
                features.valued,
                _maker(hole, join, features),
            )
            for join, words in zip(joins, outcomes.reshape(len(joins), -1, outcomes.shape[1]), strict=True)
        ]
        edits = joined(batches)
        return edits.take(choose(edits.words[:, : self._width], edits.costs))

    def _candidates(self, hole: Hole) -> tuple[Features, Words]:
        """The features to try inside a filler. The more pairs they must be evaluated on, the fewer there are."""
        scope = hole.scope
        if scope not in self._inner:
            assert scope.role is not None
            count = max(64, _BITS_A_HOLE // max(hole.pairs, len(self._scope)))
            pooled = self._pool.fillers(scope.role, scope.individuals, count)
            features = joined([pooled, *local_features(self._pool, scope, min(count // 2, _MOST_ATOMS))]).distinct()
            self._inner[scope] = features, transpose(features.words, len(scope))
        return self._inner[scope]


def editor_of(problem: Problem) -> Editor:
    """The editor over the problem's examples, with one feature for each extension."""
    if Editor not in problem.cache:
        editor = problem.cache[Editor] = Editor(problem.pool, problem.scope, problem.scoring.width)
        editor.features = editor.features.distinct()
    return problem.cache[Editor]


def mergers(hole: Hole) -> Iterator[Concept]:
    """∃r.C ⊓ ∃r.D as ∃r.(C ⊓ D), and ∀r.C ⊔ ∀r.D as ∀r.(C ⊔ D): shorter, and seldom told apart by an example."""
    if not isinstance(hole.part, And | Or):
        return
    join, kind = (conjunction, Some) if isinstance(hole.part, And) else (disjunction, Only)
    restrictions = [operand for operand in hole.part.operands if isinstance(operand, kind)]
    for first, second in islice(combinations(restrictions, 2), _MOST_MERGERS):
        if first.role == second.role:
            others = [operand for operand in hole.part.operands if operand not in (first, second)]
            yield hole.put(join((*others, kind(first.role, join((first.filler, second.filler))))))


def replacement(parts: tuple[Concept, Concept]) -> Concept:
    return parts[1]


def outcomes_by_join(hole: Hole) -> dict[_Join, tuple[Words, Words]]:
    """For each way to put a feature in the hole: what the whole covers if the feature holds, and if not."""
    now, always, never = hole.outcomes()
    return {replacement: (always, never), conjunction: (now, never), disjunction: (always, now)}


def _joins(hole: Hole) -> list[_Join]:
    """The edits worth trying here. Inside A ⊓ B, turning A into A ⊓ F would repeat an edit of the whole."""
    joins: list[_Join] = [replacement]
    if hole.part not in (TOP, BOTTOM):
        joins += [
            join for join, kind in ((conjunction, And), (disjunction, Or)) if not isinstance(hole.parent, kind)
        ]
    return joins


def _edit_costs(hole: Hole, join: _Join, total: int, costs: Ids) -> Ids:
    if join is not replacement:
        return total + JOIN + costs
    # ⊤ or ⊥ in a junction vanishes, and takes a connective with it.
    vanishing = (costs < SYMBOL) & isinstance(hole.parent, And | Or)
    return total - cost(hole.part) + np.where(vanishing, -JOIN, costs)


def edited(hole: Hole, join: _Join, feature: Concept) -> Concept:
    return hole.put(join((hole.part, feature)))


def _maker(hole: Hole, join: _Join, features: Features) -> Callable[[int], Concept]:
    return lambda row: edited(hole, join, features.concept(row))
