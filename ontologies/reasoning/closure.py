"""The facts that axioms derive about the individuals of a knowledge base.

Axioms without ¬, ∀ or counts on their left are applied to a fixed point. The others are read under the closed
world, by the well-founded semantics: a class is complete before its complement is taken, and a membership that
depends on its own negation is left out. Nothing depends on the order of the axioms.
"""

import operator
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError
from ..index import Bits
from ..index.extensions import count_values
from ..index.matrices import check_rows, from_pairs, product, row, transitive_closure
from ..index.value_table import ValueTable
from ..model.concepts import (
    BOTTOM,
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    subconcepts,
)
from ..model.literals import DataOneOf
from ..model.tbox import TBox
from ..reading.limits import MAX_CLOSURE_ROUNDS
from .hierarchy import Hierarchy


@dataclass(frozen=True)
class Model:
    """Boolean matrices, which are replaced and never changed, so that models can share them."""

    types: csr_array
    """A row for each class of the hierarchy."""
    links: dict[str, csr_array]
    values: dict[str, csr_array]
    """A row for each individual, and a column for each literal of the value table."""

    @property
    def facts(self) -> int:
        return sum(matrix.nnz for matrix in (self.types, *self.links.values(), *self.values.values()))

    def matrix(self, role: Role) -> csr_array:
        return self.links[role.iri].T if role.inverse else self.links[role.iri]  # pyright: ignore[reportReturnType]


@dataclass(frozen=True)
class Closed:
    entailed: Model
    """What holds under the open world too."""
    certain: Model
    """What holds under the closed world."""
    possible: Model
    """Those facts, and the undecided ones, such as x in Odd where Odd ≡ ¬Even and Even ≡ ¬Odd."""


class Closure:
    def __init__(
        self, tbox: TBox, hierarchy: Hierarchy, ids: Mapping[str, int], size: int, table: ValueTable
    ) -> None:
        self._tbox, self._hierarchy, self._ids, self._size, self._table = tbox, hierarchy, ids, size, table
        self._readers: dict[str, list[Concept]] = defaultdict(list)
        for condition in hierarchy.conditions:
            for name in set(_names_in(condition)):
                self._readers[name].append(condition)
        self._closed_world = {
            condition
            for condition in hierarchy.conditions
            if any(isinstance(part, Not | Only | AtLeast | AtMost) for part in subconcepts(condition))
        }
        self._role_readers: dict[str, list[tuple[tuple[Role, ...], Role]]] = defaultdict(list)
        for steps, head in tbox.role_inclusions:
            for iri in {step.iri for step in steps}:
                self._role_readers[iri].append((steps, head))
        self._rounds = 0

    def close(self, asserted: Model) -> Closed:
        start = replace(asserted, types=product(self._hierarchy.below, asserted.types))
        conditions = set(self._hierarchy.conditions) - self._closed_world
        entailed = self._saturate(start, None, conditions, {*start.links, *start.values})
        certain = possible = entailed
        while self._closed_world:
            possible = self._saturate(certain, certain, self._closed_world, set())
            if possible.facts == certain.facts:
                break
            previous, certain = certain, self._saturate(certain, possible, self._closed_world, set())
            if certain.facts in (previous.facts, possible.facts):
                break
        return Closed(entailed, certain, possible)

    def holds(self, concept: Concept, model: Model, assumed: Model) -> Bits:
        """The members of a class. Negated facts are looked up in `assumed`, and the others in `model`."""
        match concept:
            case Named():
                number = self._hierarchy.rows.get(concept)
                return self._bits([] if number is None else row(model.types, number))
            case Not(operand):
                return ~self.holds(operand, assumed, model)
            case And(operands) | Or(operands):
                combine = operator.and_ if isinstance(concept, And) else operator.or_
                return reduce(combine, (self.holds(operand, model, assumed) for operand in operands))
            case Some(role, filler):
                return model.matrix(role) @ self.holds(filler, model, assumed)
            case Only(role, filler):
                return ~(assumed.matrix(role) @ ~self.holds(filler, model, assumed))
            case AtLeast(count, role, filler):
                return model.matrix(role) @ self.holds(filler, model, assumed).astype(np.int32) >= count
            case AtMost(count, role, filler):
                return ~self.holds(AtLeast(count + 1, role, filler), assumed, model)
            case HasValue(role, individual):
                return self.holds(Some(role, OneOf((individual,))), model, assumed)
            case HasSelf(role):
                return model.links[role.iri].diagonal() > 0
            case OneOf(individuals):
                return self._bits([self._ids[iri] for iri in individuals if iri in self._ids])
            case DataValue(iri, literal):
                return self.holds(DataSome(iri, DataOneOf((literal,))), model, assumed)
            case DataSome(iri, range_, count):
                return count_values(self._table.columns(model.values[iri]), range_, self._size) >= count
            case _:
                return np.full(self._size, concept != BOTTOM)

    def _saturate(self, model: Model, assumed: Model | None, due: set[Concept], changed: set[str]) -> Model:
        """Apply axioms until nothing is new, looking again only at those that mention what has changed."""
        model = replace(model, links=dict(model.links), values=dict(model.values))
        while True:
            self._rounds += 1
            if self._rounds > MAX_CLOSURE_ROUNDS:
                raise InputError(f"recursive axioms need more steps than the limit of {MAX_CLOSURE_ROUNDS:,}")
            due = due | {condition for name in changed for condition in self._readers.get(name, ())}
            if assumed is None:
                due -= self._closed_world
            found = [
                (self._hierarchy.conditions[condition], self.holds(condition, model, assumed or model).nonzero()[0])
                for condition in due
            ]
            before = model.facts
            changed, due = self._apply_property_axioms(model, changed), set()
            for concept, number in self._hierarchy.consequences.items():
                if len(members := row(model.types, number)):
                    if isinstance(concept, Only):  # ∀r.C(x), r(x, y) → C(y)
                        fillers = model.matrix(concept.role.inverted()) @ self._bits(members)
                        found.append((self._hierarchy.rows[concept.filler], fillers.nonzero()[0]))
                    else:
                        changed.update(self._assert_value(model, concept, members))
            if found:
                numbers = np.repeat([number for number, _ in found], [len(members) for _, members in found])
                direct = from_pairs(numbers, np.concatenate([members for _, members in found]), model.types.shape)
                types = csr_array(model.types + product(self._hierarchy.below, csr_array(direct > model.types)))
                grown = (np.diff(types.indptr) != np.diff(model.types.indptr))[: len(self._hierarchy.classes)]
                changed.update(self._hierarchy.classes[number] for number in np.flatnonzero(grown).tolist())
                model = replace(model, types=types)
            if model.facts == before:
                return model

    def _apply_property_axioms(self, model: Model, changed: set[str]) -> set[str]:
        grown: set[str] = set()
        for steps, head in sorted({rule for iri in changed for rule in self._role_readers.get(iri, ())}):
            if steps == (head, head):
                derived = transitive_closure(model.links[head.iri])
            else:
                derived = reduce(product, (csr_array(model.matrix(step)) for step in steps))
                derived = derived.T if head.inverse else derived
            grown.update(_extend(model.links, head.iri, derived))
            check_rows(self._size, len(grown))
        for sub, sup in self._tbox.data_inclusions:
            if sub in changed:
                grown.update(_extend(model.values, sup, model.values[sub]))
                check_rows(self._size, len(grown))
        return grown

    def _assert_value(self, model: Model, concept: Concept, members: np.ndarray) -> list[str]:
        match concept:
            case DataValue(iri, literal):
                literals = np.full(len(members), self._table.positions[literal])
                return _extend(model.values, iri, from_pairs(members, literals, model.values[iri].shape))
            case HasSelf(role):
                ends = members, members
            case HasValue(role, individual) if individual in self._ids:
                ends = members, np.full(len(members), self._ids[individual])
            case _:
                return []
        subjects, objects = reversed(ends) if role.inverse else ends
        return _extend(model.links, role.iri, from_pairs(subjects, objects, (self._size, self._size)))

    def _bits(self, members: np.ndarray | list[int]) -> Bits:
        bits = np.zeros(self._size, dtype=np.bool_)
        bits[members] = True
        return bits


def _extend(matrices: dict[str, csr_array], iri: str, facts: csr_array) -> list[str]:
    """Add facts to a property. Returns its IRI in a list if any was new, and otherwise an empty list."""
    if not facts.nnz or (extended := csr_array(matrices[iri] + facts)).nnz == matrices[iri].nnz:
        return []
    matrices[iri] = extended
    return [iri]


def _names_in(concept: Concept) -> Iterator[str]:
    for part in subconcepts(concept):
        match part:
            case Named(iri) | DataValue(iri) | DataSome(iri):
                yield iri
            case Some(role) | Only(role) | AtLeast(_, role) | AtMost(_, role) | HasValue(role) | HasSelf(role):
                yield role.iri
