"""All the concepts that are one edit away from a given one, evaluated in bulk.

An edit turns a part C, at any depth, into C ⊓ F, C ⊔ F or F, or changes a quantifier or a count. F is a feature of
the pool or, in `deeper`, a restriction of depth 2 that the pool had no room for.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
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
    Role,
    Some,
    conjunction,
    disjunction,
    negation,
    normal_form,
)
from ..clock import Clock
from ..features.atoms import MANY
from ..features.batches import Features, joined
from ..features.bitsets import Words, lowest, pack_bits, spread, tally, transpose
from ..features.neighbourhood import Hole, Scope, holes, row_entries, row_sizes
from ..features.numeric import Scale, interval_features
from ..features.pool import Pool
from ..problem import Candidate, Problem
from ..scoring.listing import leaves
from ..scoring.score import CLOSED_WORLD, COUNT, JOIN, SYMBOL, VALUE, cost, step_cost

Choice = Callable[[Words, Ids], Ids]
"""Picks rows, given their costs and the words that hold the examples."""

_MOST_CUTS = 48
_MOST_ATOMS = 512
_BITS_A_HOLE = 1 << 23
_MOST_PAIRS = 1 << 17
_MOST_COUNTS = 64
_MOST_MERGERS = 10
_MOST_BITS = 1 << 25
"""Fillers times the pairs and examples that they are tried on, over all roles."""
_MOST_PLACES = 20
_PROPOSALS = 6


class Editor:
    """Edits concepts over one scope, in which the examples come first and fill `width` words of bits."""

    def __init__(self, pool: Pool, scope: Scope, width: int, pooled: Features | None = None) -> None:
        self._pool = pool
        self._scope = scope
        self._width = width
        self._inner: dict[Scope, tuple[Features, Words]] = {}
        pooled = pool.features(scope.individuals) if pooled is None else pooled
        self.features = joined([pooled, *self._local(scope, _MOST_ATOMS)])

    def edits(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        """The chosen edits at one hole of a concept that costs `total`. Their costs are estimates."""
        if isinstance(hole.parent, Not) or not len(hole.scope) or hole.pairs > _MOST_PAIRS:
            return
        if hole.scope is self._scope:
            yield from self._outer_edits(hole, total, choose)
        elif hole.scope.role in self._pool.roles:
            yield self._inner_edits(hole, total, choose)

    def replacements(self, hole: Hole, dearest: int) -> Words:
        """What the whole holds of with each feature of at most that cost in the hole."""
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
        features, width = self.features, self._width
        now, always, never = hole.outcomes()
        cases = {conjunction: (now, never), disjunction: (always, now), _last: (always, never)}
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
            features = joined([pooled, *self._local(scope, min(count // 2, _MOST_ATOMS))]).distinct()
            self._inner[scope] = features, transpose(features.words, len(scope))
        return self._inner[scope]

    def _local(self, scope: Scope, count: int) -> Iterator[Features]:
        """Features that the pool lacks: the thresholds and the rarer atoms that best separate the labels here."""
        scales = [(scale, scale.at(scope.individuals)) for scale in self._pool.scales]
        scales = [(scale, levels) for scale, levels in scales if levels.any()]
        for scale, levels in scales:
            yield _thresholds(scale, levels, scope, int(np.clip(4 * count // len(scales), 4, _MOST_CUTS)))
            if scale.rising:
                yield from interval_features(scale, scope)
        if self._pool.unpooled.any():
            yield self._rare_atoms(scope, count)

    def _rare_atoms(self, scope: Scope, count: int) -> Features:
        atoms = self._pool.atoms
        owners, held = row_entries(atoms.by_individual, scope.individuals)
        rare = self._pool.unpooled[held]
        owners = owners[rare]
        present, places, support = np.unique(held[rare], return_inverse=True, return_counts=True)
        lean = np.abs(np.bincount(places, scope.lean[owners], len(present)))
        many = max(MANY, min((scope.lean > 0).sum(), (scope.lean < 0).sum()) // 20)
        usable = np.flatnonzero(~atoms.valued[present] | (support >= many))
        chosen = np.sort(usable[lowest(-lean[usable], count)])
        rows = np.full(len(present), len(chosen))
        rows[chosen] = np.arange(len(chosen))
        bits = np.zeros((len(chosen) + 1, len(scope)), np.bool_)
        bits[rows[places], owners] = True
        ids = present[chosen]

        def concept(row: int) -> Concept:
            atom = atoms.concept(int(ids[row % len(ids)]))
            return atom if row < len(ids) else Not(atom)

        costs = np.concatenate([atoms.costs[ids], atoms.costs[ids] + SYMBOL + CLOSED_WORLD])
        words = pack_bits(np.concatenate([bits[:-1], ~bits[:-1]]))
        return Features(words, costs, np.tile(atoms.valued[ids], 2), concept)


def editor_of(problem: Problem) -> Editor:
    """The editor over the problem's examples, with one feature for each extension."""
    if Editor not in problem.cache:
        editor = problem.cache[Editor] = Editor(
            problem.pool, problem.scope, problem.scoring.width, problem.features
        )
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


def _thresholds(scale: Scale, levels: Ids, scope: Scope, count: int) -> Features:
    """Every cut if there are few; else those that part the labels best, and an even spread."""
    seen, places = np.unique(levels, return_inverse=True)
    cuts = np.arange(1 + (seen[0] == 0), len(seen))
    if len(cuts) > count:
        above = np.cumsum(np.bincount(places, scope.lean)[::-1])[::-1]
        even = np.arange(count // 2) * (len(cuts) - 1) // (count // 2 - 1)
        cuts = cuts[np.union1d(lowest(-np.abs(above[cuts]), count // 2), even)]
    return Features(
        pack_bits(levels >= seen[cuts, None]),
        np.full(len(cuts), VALUE),
        np.ones(len(cuts), np.bool_),
        lambda row: scale.threshold(int(seen[cuts[row] - 1]), int(seen[cuts[row]])),
    )


_Join = Callable[[tuple[Concept, Concept]], Concept]


def _last(parts: tuple[Concept, Concept]) -> Concept:
    return parts[1]


def _joins(hole: Hole) -> list[_Join]:
    """The edits worth trying here. Inside A ⊓ B, turning A into A ⊓ F would repeat an edit of the whole."""
    joins: list[_Join] = [_last]
    if hole.part not in (TOP, BOTTOM):
        joins += [
            join for join, kind in ((conjunction, And), (disjunction, Or)) if not isinstance(hole.parent, kind)
        ]
    return joins


def _edit_costs(hole: Hole, join: _Join, total: int, costs: Ids) -> Ids:
    if join is not _last:
        return total + JOIN + costs
    # ⊤ or ⊥ in a junction vanishes, and takes a connective with it.
    vanishing = (costs < SYMBOL) & isinstance(hole.parent, And | Or)
    return total - cost(hole.part) + np.where(vanishing, -JOIN, costs)


def _maker(hole: Hole, join: _Join, features: Features) -> Callable[[int], Concept]:
    return lambda row: hole.put(join((hole.part, features.concept(row))))


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a restriction may go. It decides the examples in `open_`, and `errors` are made on the rest."""

    put: Callable[[Concept], Concept]
    open_: Words
    errors: int
    cost: int


def deeper(pool: Pool, problem: Problem, best: Candidate, clock: Clock) -> list[Concept]:
    """The best definitions that put one restriction of depth 2 in or beside `best`, or beside one of its parts."""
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
    """Each outer part can be replaced or joined to: in the whole definition, or in one of its parts alone."""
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
