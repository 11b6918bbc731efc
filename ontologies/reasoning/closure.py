"""The facts that axioms derive about the individuals of a knowledge base.

Axioms without ¬, ∀ or counts on their left are applied to a fixed point. The others are read under the closed
world, by the well-founded semantics: a class is complete before its complement is taken, and a membership that
depends on its own negation is left out. Nothing depends on the order of the axioms.
"""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError
from ..index import Bits, Column
from ..index.columns import ValueTable
from ..index.extensions import extension
from ..index.matrices import bits_of, check_rows, from_pairs, product, row, transitive_closure
from ..model.concepts import (
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    Only,
    Role,
    Some,
    subconcepts,
)
from ..model.tbox import TBox
from ..reading.limits import MAX_CLOSURE_ROUNDS
from .hierarchy import Hierarchy


@dataclass(frozen=True)
class Interpretation:
    """The facts so far, as Boolean matrices. These are replaced and never changed, so that they can be shared."""

    size: int
    ids: Mapping[str, int]
    hierarchy: Hierarchy
    table: ValueTable
    types: csr_array
    """A row for each class of the hierarchy."""
    links: dict[str, csr_array]
    data: dict[str, csr_array]
    """A row for each individual, and a column for each literal of the table."""

    @property
    def facts(self) -> int:
        return sum(matrix.nnz for matrix in (self.types, *self.links.values(), *self.data.values()))

    def instances(self, class_iri: str) -> Bits:
        number = self.hierarchy.rows.get(Named(class_iri))
        return bits_of([] if number is None else row(self.types, number), self.size)

    def matrix(self, role: Role) -> csr_array:
        return self.links[role.iri].T if role.inverse else self.links[role.iri]  # pyright: ignore[reportReturnType]

    def values(self, property_: str) -> tuple[Column, ...]:
        return self.table.columns(self.data[property_])


@dataclass(frozen=True)
class Closed:
    entailed: Interpretation
    """What holds under the open world too."""
    certain: Interpretation
    """What holds under the closed world."""
    possible: Interpretation
    """Those facts, and the undecided ones, such as x in Odd where Odd ≡ ¬Even and Even ≡ ¬Odd."""


class Closure:
    def __init__(self, tbox: TBox, hierarchy: Hierarchy, skipped: Container[Concept] = ()) -> None:
        """`skipped` are restrictions that are to add no facts about their members."""
        self._tbox, self._hierarchy = tbox, hierarchy
        self._consequences = {each: row for each, row in hierarchy.consequences.items() if each not in skipped}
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

    def close(self, asserted: Interpretation) -> Closed:
        start = replace(asserted, types=product(self._hierarchy.below, asserted.types))
        conditions = set(self._hierarchy.conditions) - self._closed_world
        entailed = self._saturate(start, None, conditions, {*start.links, *start.data})
        certain = possible = entailed
        while self._closed_world:
            possible = self._saturate(certain, certain, self._closed_world, set())
            if possible.facts == certain.facts:
                break
            previous, certain = certain, self._saturate(certain, possible, self._closed_world, set())
            if certain.facts in (previous.facts, possible.facts):
                break
        return Closed(entailed, certain, possible)

    def _saturate(
        self, model: Interpretation, assumed: Interpretation | None, due: set[Concept], changed: set[str]
    ) -> Interpretation:
        """Apply axioms until nothing is new, looking again only at those that mention what has changed.

        Negation is read against `assumed`. Without it, the axioms that need the closed world are not applied.
        """
        model = replace(model, links=dict(model.links), data=dict(model.data))
        while True:
            self._rounds += 1
            if self._rounds > MAX_CLOSURE_ROUNDS:
                raise InputError(f"recursive axioms need more steps than the limit of {MAX_CLOSURE_ROUNDS:,}")
            due = due | {condition for name in changed for condition in self._readers.get(name, ())}
            if assumed is None:
                due -= self._closed_world
            found = [
                (self._hierarchy.conditions[condition], extension(model, condition, assumed).nonzero()[0])
                for condition in due
            ]
            before = model.facts
            changed, due = self._apply_property_axioms(model, changed), set()
            for concept, number in self._consequences.items():
                if len(members := row(model.types, number)):
                    if isinstance(concept, Only):  # ∀r.C(x), r(x, y) → C(y)
                        fillers = model.matrix(concept.role.inverted()) @ bits_of(members, model.size)
                        found.append((self._hierarchy.rows[concept.filler], fillers.nonzero()[0]))
                    else:
                        changed.update(_assert_value(model, concept, members))
            if found:
                numbers = np.repeat([number for number, _ in found], [len(members) for _, members in found])
                direct = from_pairs(numbers, np.concatenate([members for _, members in found]), model.types.shape)
                types = csr_array(model.types + product(self._hierarchy.below, csr_array(direct > model.types)))
                grown = (np.diff(types.indptr) != np.diff(model.types.indptr))[: len(self._hierarchy.classes)]
                changed.update(self._hierarchy.classes[number] for number in np.flatnonzero(grown).tolist())
                model = replace(model, types=types)
            if model.facts == before:
                return model

    def _apply_property_axioms(self, model: Interpretation, changed: set[str]) -> set[str]:
        grown: set[str] = set()
        for steps, head in sorted({rule for iri in changed for rule in self._role_readers.get(iri, ())}):
            if steps == (head, head):
                derived = transitive_closure(model.links[head.iri])
            else:
                derived = reduce(product, (csr_array(model.matrix(step)) for step in steps))
                derived = derived.T if head.inverse else derived
            grown.update(_extend(model.links, head.iri, derived))
            check_rows(model.size, len(grown))
        for sub, sup in self._tbox.data_inclusions:
            if sub in changed:
                grown.update(_extend(model.data, sup, model.data[sub]))
                check_rows(model.size, len(grown))
        return grown


def _assert_value(model: Interpretation, concept: Concept, members: np.ndarray) -> list[str]:
    """Give the members of a `value` or `Self` restriction the fact that it requires. Returns as `_extend`."""
    match concept:
        case DataValue(iri, literal):
            literals = np.full(len(members), model.table.positions[literal])
            return _extend(model.data, iri, from_pairs(members, literals, model.data[iri].shape))
        case HasSelf(role):
            ends = members, members
        case HasValue(role, individual) if individual in model.ids:
            ends = members, np.full(len(members), model.ids[individual])
        case _:
            return []
    subjects, objects = reversed(ends) if role.inverse else ends
    return _extend(model.links, role.iri, from_pairs(subjects, objects, (model.size, model.size)))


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
