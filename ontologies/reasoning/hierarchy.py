"""The stated hierarchy of classes, named and anonymous."""

from collections.abc import Iterable

from scipy.sparse import csr_array

from ..index.matrices import from_pairs, from_rows, row, transitive_closure
from ..model.concepts import TOP, And, Concept, DataValue, HasSelf, HasValue, Named, Only, Or, disjuncts
from ..model.iris import THING


class Hierarchy:
    """Each class has a row number, and the named ones come first."""

    def __init__(
        self, classes: tuple[str, ...], inclusions: Iterable[tuple[Concept, Concept]], asserted: Iterable[Concept]
    ) -> None:
        self.classes = classes
        self.rows: dict[Concept, int] = {Named(iri): number for number, iri in enumerate(classes)}
        self._edges: list[tuple[int, int]] = []
        self.conditions: dict[Concept, int] = {}
        """The anonymous classes that are sufficient for another, so that their members must be found."""
        self._add(TOP)
        for concept in asserted:
            self._add(concept)
        for sub, sup in inclusions:
            self._edges.append((self._add(sub), self._add(sup)))
            for condition in disjuncts(sub):
                if not isinstance(condition, Named):
                    self.conditions[condition] = self.rows[condition]
        self.consequences = {
            concept: number
            for concept, number in self.rows.items()
            if isinstance(concept, Only | HasValue | HasSelf | DataValue)
        }
        """The restrictions that add facts about their members: `only`, `value` and `Self`."""
        size = len(self.rows)
        self._told = from_rows(self._edges, size)
        self._told_below = csr_array(self._told.T)
        self._above = transitive_closure(self._told)
        self.below = csr_array(self._above.T + from_pairs(range(size), range(size), (size, size)))
        """For each class, itself and its subclasses."""

    def superclasses(self) -> dict[str, frozenset[str]]:
        named = csr_array(self._above[: len(self.classes), : len(self.classes)])
        found = {
            iri: frozenset(self.classes[other] for other in row(named, number).tolist() if other != number)
            for number, iri in enumerate(self.classes)
        }
        return {iri: above for iri, above in found.items() if above}

    def nearest_named(self, condition: Concept) -> list[str]:
        """The direct named superclasses of an anonymous class, other than its own conjuncts."""
        own = condition.operands if isinstance(condition, And) else ()
        return self._nearest(self._told, condition, {self.rows[operand] for operand in own})

    def nearest_named_below(self, consequence: Concept) -> list[str]:
        """The direct named subclasses of an anonymous class, or owl:Thing if it holds of everything."""
        if self.rows[TOP] in row(self.below, self.rows[consequence]):
            return [THING]
        return self._nearest(self._told_below, consequence, set())

    def _nearest(self, edges: csr_array, start: Concept, skipped: set[int]) -> list[str]:
        pending = [self.rows[start]]
        found: list[int] = []
        seen = {*pending, *skipped}
        while pending:
            for number in set(row(edges, pending.pop()).tolist()) - seen:
                seen.add(number)
                (found if number < len(self.classes) else pending).append(number)
        return [self.classes[number] for number in sorted(found)]

    def _add(self, concept: Concept) -> int:
        if (number := self.rows.get(concept)) is None:
            number = self.rows[concept] = len(self.rows)
            match concept:
                case And(operands):  # C ⊓ D ⊑ C
                    self._edges += [(number, self._add(operand)) for operand in operands]
                case Or(operands):  # C ⊑ C ⊔ D
                    self._edges += [(self._add(operand), number) for operand in operands]
                case Only(_, filler):
                    self._add(filler)
        return number
