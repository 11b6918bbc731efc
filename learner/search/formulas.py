"""Boolean formulas over a table of features: the light form in which the beam and covering work."""

from collections.abc import Iterable, Iterator
from functools import reduce
from operator import and_, or_

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Bits, Ids
from ...ontologies.model.concepts import And, Concept, Only, Or, Role, Some, conjunction, disjunction, parts
from ..features.batches import Features
from ..features.bitsets import fingerprints, transpose, unpack_bits
from ..scoring.listing import several
from ..scoring.score import JOIN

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
        return factored(formula[0], map(self.concept, formula[1]))


def junction(is_and: bool, operands: Iterable[Formula]) -> Formula:
    flat = [
        part
        for operand in operands
        for part in (operand[1] if not isinstance(operand, int) and operand[0] == is_and else (operand,))
    ]
    return flat[0] if len(flat) == 1 else (is_and, tuple(flat))


def factored(is_and: bool, operands: Iterable[Concept]) -> Concept:
    """The junction, with ∀r.C ⊓ ∀r.D written as ∀r.(C ⊓ D), and ∃r.C ⊔ ∃r.D as ∃r.(C ⊔ D)."""
    join, kind, quantifier = (conjunction, And, Only) if is_and else (disjunction, Or, Some)
    fillers: dict[Role, list[Concept]] = {}
    others = []
    for operand in operands:
        for part in parts(operand) if isinstance(operand, kind) else (operand,):
            if isinstance(part, quantifier):
                fillers.setdefault(part.role, []).append(part.filler)
            else:
                others.append(part)
    merged = (quantifier(role, own[0] if len(own) == 1 else factored(is_and, own)) for role, own in fillers.items())
    return join((*others, *merged))


def leaves(concept: Concept) -> Iterator[Concept]:
    """The parts that the outer ⊓ and ⊔ combine."""
    if isinstance(concept, And | Or):
        for operand in concept.operands:
            yield from leaves(operand)
    else:
        yield concept


def formula_of(concept: Concept, rows: dict[Concept, int]) -> Formula:
    if isinstance(concept, And | Or):
        return junction(isinstance(concept, And), (formula_of(operand, rows) for operand in concept.operands))
    return rows[concept]
