"""The concepts that are one edit away from a given one, evaluated in bulk.

An edit turns a part C, at any depth, into F, C ⊓ F or C ⊔ F for a feature F, or changes a quantifier or a count.
The search, the committee and the test against luck all take their edits from here.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Ids
from ...ontologies.model.concepts import (
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    Not,
    Only,
    Or,
    Some,
    Top,
    negation,
    normal_form,
)
from ..features.batches import Features, joined
from ..features.bitsets import Words, overlaps, pack_bits, to_words, transpose
from ..features.holes import Hole, Level
from ..features.local import local_features
from ..features.neighbourhood import Frontier
from ..features.pool import Pool
from ..problem import Problem
from ..scoring.score import CLOSED_WORLD, COUNT, JOIN, SYMBOL, Scoring, cost

Choice = Callable[[Ids, Ids], Ids]
"""Picks rows, given their errors and their costs."""

_MOST_ATOMS = 512
_BITS_A_HOLE = 1 << 23
_MOST_PAIRS = 1 << 17
_MOST_COUNTS = 64


class Edit(NamedTuple):
    """A hole for a feature, with an estimate of what the rest of the concept costs."""

    hole: Hole
    cost: int

    def costs(self, features: Features) -> Ids:
        """The cost with each feature in the hole.

        C ⊓ ⊤ = C and C ⊔ ⊥ = C, so for ⊤ and ⊥ in a junction, refund the connective. They are the only features
        that cost less than a symbol.
        """
        vanishing = (features.costs < SYMBOL) & (self.hole.parent in (And, Or))
        return self.cost + np.where(vanishing, -JOIN, features.costs)


def edits_at(hole: Hole, total: int) -> list[Edit]:
    """The edits at a hole of a concept that costs `total`: replace the part, or join a feature to it.

    Inside A ⊓ B, turning A into A ⊓ F is left out, since joining F to the whole gives the same.
    """
    kinds = () if isinstance(hole.part, Top | Bottom) else (And, Or)
    joins = [Edit(hole.beside(kind), total + JOIN) for kind in kinds if kind is not hole.parent]
    return [Edit(hole, total - cost(hole.part)), *joins]


def outer_errors(edits: Sequence[Edit], disagreements: Words, scoring: Scoring) -> NDArray[np.int32]:
    """The errors of each edit outside the fillers with each feature, found without evaluating any of them.

    Where the hole decides an example, the edit is wrong exactly if the feature is. On the other examples it gives
    the same answer whatever the feature.
    """
    opens = [(edit.hole.high ^ edit.hole.low) & scoring.labelled for edit in edits]
    settled = [
        ((edit.hole.low ^ scoring.members) & scoring.labelled & ~open_).bit_count()
        for edit, open_ in zip(edits, opens, strict=True)
    ]
    errors = overlaps(to_words(opens, len(scoring.labels)), disagreements)
    errors += np.array(settled, np.int32)[:, None]
    return errors


class Editor:
    """Edits concepts over one frontier, in which the examples come first."""

    def __init__(self, pool: Pool, frontier: Frontier, scoring: Scoring) -> None:
        self._pool, self._frontier, self._scoring = pool, frontier, scoring
        self._inner: dict[Frontier, tuple[Features, Words]] = {}
        batches = [pool.features(frontier.ids), *local_features(pool, frontier, _MOST_ATOMS)]
        self.features = joined(batches).distinct()
        self._disagreements = scoring.disagreements(self.features.words)

    def edits(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        """The chosen edits at one hole of a concept that costs `total`. Their costs are estimates."""
        if hole.parent is Not or not self._is_workable(hole.level):
            return
        edits = edits_at(hole, total)
        if hole.is_outer:
            for edit, errors in zip(edits, outer_errors(edits, self._disagreements, self._scoring), strict=True):
                chosen = self.features.take(choose(errors, edit.costs(self.features)))
                yield _edited(edit, chosen, _outer_outcomes(edit.hole, chosen))
            return
        features, columns = self._fillers(hole.level)
        outcomes = transpose(hole.level.lift(np.hstack([edit.hole.columns(columns) for edit in edits])))
        for edit, words in zip(edits, np.split(outcomes, len(edits)), strict=True):
            yield self._chosen(_edited(edit, features, words[: len(features)]), choose)

    def replacements(self, hole: Hole, dearest: int) -> Words:
        """What the whole concept covers when each feature that costs at most `dearest` fills the hole."""
        if hole.is_outer:
            return _outer_outcomes(hole, self.features.take(np.flatnonzero(self.features.costs <= dearest)))
        if hole.level.role not in self._pool.roles:
            return pack_bits(hole.outcomes()[:1])
        features, columns = self._fillers(hole.level)
        return hole.evaluate(columns, len(features))[features.costs <= dearest]

    def requantified(self, hole: Hole, total: int, choose: Choice) -> Iterator[Features]:
        """The restriction in the hole with another quantifier or count, and the same filler."""
        part = hole.part
        if not isinstance(part, Some | Only | AtLeast | AtMost) or not self._is_workable(hole.level):
            return
        hop = hole.level.frontier.hop(part.role)
        counts = hop.counts(part.filler)
        may_count = self._pool.language == "full" and (hole.is_outer or part.role not in self._pool.popular)
        seen = np.unique(counts) if may_count else np.zeros(0, np.int64)
        cuts = ((seen[:-1] + seen[1:] + 1) // 2)[:_MOST_COUNTS]
        cuts = np.append(1, cuts[cuts > 1])
        bits = np.column_stack([counts[:, None] >= cuts, counts[:, None] < cuts, counts == hop.degrees])
        own = COUNT * isinstance(part, AtLeast | AtMost) + CLOSED_WORLD * (not isinstance(part, Some))
        extra = (COUNT + CLOSED_WORLD) * (cuts > 1)
        costs = total - own + np.concatenate([extra, np.maximum(extra, SYMBOL + CLOSED_WORLD), [CLOSED_WORLD]])

        def concept(row: int) -> Concept:
            if row == 2 * len(cuts):
                return hole.put(Only(part.role, part.filler))
            counted = normal_form(AtLeast(int(cuts[row % len(cuts)]), part.role, part.filler))
            return hole.put(counted if row < len(cuts) else negation(counted))

        yield self._chosen(Features(hole.evaluate(pack_bits(bits), len(costs)), costs, concept), choose)

    def _chosen(self, edited: Features, choose: Choice) -> Features:
        return edited.take(choose(self._scoring.errors(edited.words), edited.costs))

    def _is_workable(self, level: Level) -> bool:
        is_pooled = level.role is None or level.role in self._pool.roles
        return is_pooled and level.frontier.size > 0 and level.pairs <= _MOST_PAIRS

    def _fillers(self, level: Level) -> tuple[Features, Words]:
        """The features to try inside a filler.

        Each is evaluated on every pair, so with more pairs fewer are tried.
        """
        frontier = level.frontier
        if frontier not in self._inner:
            assert level.role is not None
            count = max(64, _BITS_A_HOLE // max(level.pairs, self._frontier.size))
            local = local_features(self._pool, frontier, min(count // 2, _MOST_ATOMS))
            features = joined([self._pool.fillers(level.role, frontier.ids, count), *local]).distinct()
            self._inner[frontier] = features, transpose(features.words, frontier.size)
        return self._inner[frontier]


def editor_of(problem: Problem) -> Editor:
    if Editor not in problem.cache:
        problem.cache[Editor] = Editor(problem.pool, problem.frontier, problem.scoring)
    return problem.cache[Editor]


def evaluated(concepts: list[Concept], frontier: Frontier) -> Features:
    words = to_words(list(map(frontier.mask, concepts)), frontier.size)
    return Features(words, np.array(list(map(cost, concepts))), concepts.__getitem__)


def _outer_outcomes(hole: Hole, features: Features) -> Words:
    high, low = to_words([hole.high, hole.low], hole.level.frontier.size)
    return features.words & (high ^ low) ^ low


def _edited(edit: Edit, features: Features, outcomes: Words) -> Features:
    return Features(outcomes, edit.costs(features), lambda row: edit.hole.put(features.concept(row)))
