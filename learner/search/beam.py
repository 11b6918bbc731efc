"""Beam search for Boolean combinations of features. One matrix product scores every edit of every formula.

Its edits are those of `refinement.py`, outside fillers only. There a feature decides each example by itself, so an
edit's errors are a sum, and neither its concept nor its extension has to be built. Inside a filler that is not so.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import and_, attrgetter, or_

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Bits, Ids
from ...ontologies.model.concepts import And, Concept, Or, conjunction, disjunction
from ..clock import Clock
from ..features.batches import Features
from ..features.bitsets import fingerprints, lowest, transpose, unpack_bits
from ..scoring.listing import several
from ..scoring.score import DEAREST_ERROR, JOIN, Scoring
from .simplification import factored

Formula = int | tuple[bool, tuple["Formula", ...]]
"""A row of the table, or whether the junction is ⊓, with its operands."""
Weights = NDArray[np.float32]

_FEW_EXAMPLES = 128


class Table:
    """Features by cases, where a case stands for all the examples that the features cannot tell apart.

    Its floats hold whole numbers only, so that products are exact whatever the BLAS and its threads.
    """

    def __init__(self, features: Features, labels: Bits) -> None:
        self.features = features
        self.costs = features.costs.astype(np.float32)
        self.cases: Ids = np.arange(len(labels))
        words, size = features.words, len(labels)
        if size > _FEW_EXAMPLES:
            by_example = transpose(words, size)
            _, examples, self.cases = np.unique(fingerprints(by_example), return_index=True, return_inverse=True)
            words, size = transpose(by_example[examples], len(features)), len(examples)
        self._words = words
        self._covers: dict[int, int] = {}
        self.matrix = unpack_bits(words, size).astype(np.float32)
        self.everyone = (1 << size) - 1
        self.least_gain = np.where(features.valued, min(several(labels), several(~labels)), 1).astype(np.float32)
        """How many examples a feature must set right to be worth a place."""

    def weights(self, counts: NDArray[np.number] | Bits) -> Weights:
        """A number for each example, summed by case."""
        return np.bincount(self.cases, counts, self.matrix.shape[1]).astype(np.float32)

    def cover(self, formula: Formula) -> int:
        """A bit for each case. Python's integers beat arrays at this size."""
        if not isinstance(formula, int):
            return reduce(and_ if formula[0] else or_, map(self.cover, formula[1]))
        if formula not in self._covers:
            self._covers[formula] = int.from_bytes(self._words[formula].tobytes(), "little")
        return self._covers[formula]

    def rows(self, covers: list[int]) -> Weights:
        size = 8 * self._words.shape[1]
        words = np.frombuffer(b"".join([cover.to_bytes(size, "little") for cover in covers]), np.uint64)
        return unpack_bits(words.reshape(len(covers), -1), self.matrix.shape[1]).astype(np.float32)

    def cost(self, formula: Formula) -> int:
        if isinstance(formula, int):
            return int(self.features.costs[formula])
        return sum(map(self.cost, formula[1])) + JOIN * (len(formula[1]) - 1)

    def concept(self, formula: Formula) -> Concept:
        if isinstance(formula, int):
            return self.features.concept(formula)
        return factored((conjunction if formula[0] else disjunction)(map(self.concept, formula[1])))


def junction(is_and: bool, operands: Iterable[Formula]) -> Formula:
    flat = [
        part
        for operand in operands
        for part in (operand[1] if not isinstance(operand, int) and operand[0] == is_and else (operand,))
    ]
    return flat[0] if len(flat) == 1 else (is_and, tuple(flat))


def formula_of(concept: Concept, rows: dict[Concept, int]) -> Formula:
    if isinstance(concept, And | Or):
        return junction(isinstance(concept, And), (formula_of(operand, rows) for operand in concept.operands))
    return rows[concept]


_STEPS = 8
_Path = tuple[int, ...]
_Offer = tuple[Formula, int | None]


@dataclass(frozen=True, slots=True)
class Entry:
    formula: Formula
    errors: int
    cost: int
    score: int
    seed: int | None
    """The position of the seed that it grew from, if any."""


@dataclass(frozen=True, slots=True)
class _Edit:
    """With a feature F at `path`, the formula covers `high` where F holds and `low` elsewhere."""

    entry: Entry
    path: _Path
    is_and: bool | None
    """How F joins what is there, or None if it replaces it."""
    high: int
    low: int
    cost: int


class Beam:
    def __init__(self, table: Table, scoring: Scoring, positives: Weights, negatives: Weights) -> None:
        self._table = table
        self._scoring = scoring
        self._harm = negatives - positives
        self._missed = int(positives.sum())
        self._cheapest: dict[int, int] = {}
        self._found: list[Entry] = []

    def search(self, seeds: list[Formula], clock: Clock, *, width: int, afresh: bool = True) -> list[Entry]:
        """Every formula met, best first, from the seeds and, if `afresh`, from the best single features."""
        table = self._table
        starts: list[_Offer] = [(seed, position) for position, seed in enumerate(seeds)]
        if afresh:
            errors = table.matrix @ self._harm + self._missed
            starts += [(int(row), None) for row in lowest(errors * DEAREST_ERROR + table.costs, width + width // 2)]
        frontier = self._admit(starts, len(starts))
        for _ in range(_STEPS):
            if not frontier or clock.tick():
                break
            frontier = self._admit(self._children(frontier), width)
        return sorted(self._found, key=attrgetter("score"))

    def _admit(self, offers: Iterable[_Offer], count: int) -> list[Entry]:
        """The first offers that cover something new, or cover it more cheaply."""
        table, fresh = self._table, []
        for formula, seed in offers:
            cover, cost = table.cover(formula), table.cost(formula)
            if cost < self._cheapest.get(cover, cost + 1):
                self._cheapest[cover] = cost
                fresh.append((formula, cover, cost, seed))
                if len(fresh) == count:
                    break
        if not fresh:
            return []
        errors = (table.rows([cover for _, cover, _, _ in fresh]) @ self._harm).astype(int) + self._missed
        scores = self._scoring.score(errors, [cost for _, _, cost, _ in fresh])
        entries = [
            Entry(formula, wrong, cost, score, seed)
            for (formula, _, cost, seed), wrong, score in zip(fresh, errors.tolist(), scores.tolist(), strict=True)
        ]
        self._found += entries
        return entries

    def _children(self, frontier: list[Entry]) -> Iterator[_Offer]:
        """The best feature for each edit, and the removals, most promising first."""
        table = self._table
        best = min(self._found, key=attrgetter("score"))
        ceiling = best.score
        price = self._scoring.price(best.errors)
        edits = [
            edit
            for entry in frontier
            for edit in self._edits(entry, entry.formula, (), table.everyone, 0, None)
            if edit.high != edit.low and edit.cost < ceiling
        ]
        if not edits:
            return
        highs, lows = table.rows([edit.high for edit in edits]), table.rows([edit.low for edit in edits])
        before, costs, replaces = np.array(
            [(e.entry.errors, e.cost, e.is_and is None) for e in edits], np.float32
        ).T
        never, always = (rows @ self._harm + self._missed - before for rows in (lows, highs))
        changes = ((highs - lows) * self._harm) @ table.matrix.T
        changes += never[:, None]
        # An added feature must mend errors; a replacement need only do no harm.
        useless = changes + table.least_gain > np.where(replaces, np.inf, 0).astype(np.float32)[:, None]
        changes *= price
        changes += table.costs
        np.putmask(changes, useless, np.inf)
        offers: list[tuple[float, int, int]] = []
        numbers = np.arange(len(edits))
        for _ in range(2):
            rows = changes.argmin(axis=1)
            values = changes[numbers, rows] + before * price + costs
            values[costs + table.costs[rows] > ceiling] = np.inf
            offers += zip(values.tolist(), numbers.tolist(), rows.tolist(), strict=True)
            changes[numbers, rows] = np.inf
        for number, edit in enumerate(edits):
            if edit.is_and is None and edit.path:
                change = always if _parent_is_and(edit.entry.formula, edit.path) else never
                offers.append((float(change[number] + before[number]) * price + edit.cost - JOIN, number, -1))
        for value, number, row in sorted(offers):
            edit = edits[number]
            if value == np.inf:
                return
            if edit.is_and is not None or value < edit.entry.errors * price + edit.entry.cost:
                yield _edited(edit.entry.formula, edit.path, edit.is_and, row), edit.entry.seed

    def _edits(
        self, entry: Entry, part: Formula, path: _Path, always: int, never: int, in_and: bool | None
    ) -> Iterator[_Edit]:
        """The edits at and below `part`, given what the formula covers when that part is ⊤ and when it is ⊥."""
        table = self._table
        now = never | always & table.cover(part)
        if entry.errors and in_and is not True:
            yield _Edit(entry, path, True, now, never, entry.cost + JOIN)
        if entry.errors and in_and is not False:
            yield _Edit(entry, path, False, always, now, entry.cost + JOIN)
        if path:
            yield _Edit(entry, path, None, always, never, entry.cost - table.cost(part))
        if not isinstance(part, int):
            is_and, operands = part
            covers = [table.cover(operand) for operand in operands]
            for position, operand in enumerate(operands):
                others = never | always & reduce(
                    and_ if is_and else or_, covers[:position] + covers[position + 1 :]
                )
                high, low = (others, never) if is_and else (always, others)
                yield from self._edits(entry, operand, (*path, position), high, low, is_and)


def _parent_is_and(formula: Formula, path: _Path) -> bool:
    assert not isinstance(formula, int)
    return formula[0] if len(path) == 1 else _parent_is_and(formula[1][path[0]], path[1:])


def _edited(formula: Formula, path: _Path, is_and: bool | None, row: int) -> Formula:
    """The formula with a feature put at the path, or without what is there if the row is -1."""
    if not path:
        return row if is_and is None else junction(is_and, (formula, row))
    assert not isinstance(formula, int)
    kind, operands = formula
    middle = () if row < 0 and len(path) == 1 else (_edited(operands[path[0]], path[1:], is_and, row),)
    return junction(kind, (*operands[: path[0]], *middle, *operands[path[0] + 1 :]))
