"""Two ontologies, joined by correspondences one at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from ...ontologies.index import Index
from ...ontologies.model.concepts import Concept, Named, Role, normal_form
from ...ontologies.model.relations import DataProperty, Entity, Expression, Relation
from ...ontologies.model.tbox import TBox
from ...ontologies.vocabulary import decoded, local_name
from ..correspondences import Comparison
from ..entities import entities_of, imported, signature
from ..property_axioms import ends, paths, upper_bound
from .clauses import NOTHING, Clauses
from .saturation import Context, Saturation

Bridge = tuple[Expression, Comparison, Expression]
"""A bridge axiom: an expression of the first ontology, a relation, and an expression of the second."""


@dataclass(frozen=True, slots=True)
class Schema:
    """One ontology without its individuals."""

    entities: Sequence[Entity]
    tbox: TBox

    @staticmethod
    def of(index: Index) -> "Schema":
        return Schema(entities_of(index), index.tbox)


@dataclass(frozen=True, slots=True)
class Violation:
    """Side 0 is the first ontology. A subsumption is new: the entity is now under `parent`, of the same side."""

    kind: Literal["unsatisfiable", "subsumption", "counted"]
    side: int
    entity: Entity
    parent: Entity | None = None

    def effect(self, sides: Sequence[str]) -> str:
        """The end of a sentence that starts "it would". `sides` names the owner of each ontology."""
        name = f"{sides[self.side]} {decoded(local_name(self.entity.iri))}"
        if self.parent:
            return f"put {name} under {decoded(local_name(self.parent.iri))}"
        return f"make {name} {'unsatisfiable' if self.kind == 'unsatisfiable' else 'both counted and transitive'}"


@dataclass(frozen=True, slots=True)
class Effects:
    """Of one bridge. With no `refusal` it is admitted, and `subsumptions` are all that it adds."""

    refusal: Violation | None
    subsumptions: Sequence[Violation] = ()


class Merge:
    """What each ontology entails alone, or with the `given` bridges, is no violation."""

    def __init__(self, first: Schema, second: Schema, given: Sequence[Bridge] = ()) -> None:
        clauses = self._clauses = Clauses()
        self._classes: tuple[dict[int, Entity], ...] = ({}, {})
        self._properties: tuple[dict[int, Entity], ...] = ({}, {})
        self._probes: dict[Context, tuple[int, Entity]] = {}
        """For each entity, an arbitrary member of it, or an individual that has the property."""
        for side, schema in enumerate((first, second)):
            clauses.add_tbox(side, schema.tbox)
        for bridge in given:
            self._state(*bridge)
        clauses.take_changes()
        self._saturation = Saturation(clauses, len(first.entities) + len(second.entities))
        for side, schema in enumerate((first, second)):
            # Entities imported from the other side are not checked: a bridge is meant to place classes under them.
            taken = imported(schema.entities, (second, first)[side].entities)
            for entity in (each for each in schema.entities if each.iri not in taken):
                if isinstance(entity, Named):
                    self._classes[side][atom := clauses.implying(side, entity)] = entity
                else:
                    self._properties[side][role := clauses.role(side, entity)] = entity
                    atom = clauses.some(role)
                self._probes[self._saturation.context(atom)] = side, entity
        self._places = {role: place for place, role in enumerate(chain(*self._properties))}
        for _ in self._saturation.run():
            pass
        self.given = given
        clauses.trail.start()
        self.rewind()

    @property
    def work(self) -> int:
        """The steps of reasoning that the present bridges took."""
        return self._saturation.work

    def rewind(self) -> None:
        """Remove every bridge but the given ones, which is faster than merging the ontologies again."""
        self._saturation.undo_to(0)
        self._saturation.work = 0

    @property
    def mark(self) -> int:
        """The present state, for `undo_to`."""
        return len(self._clauses.trail)

    def undo_to(self, mark: int) -> None:
        """Remove the bridges that were added since the mark."""
        self._saturation.undo_to(mark)

    def admit(self, bridge: Bridge, *, tolerated: float = 0, keep: bool = True) -> Effects:
        """Add the bridge, unless it is incoherent or adds more than the `tolerated` number of subsumptions.

        Without `keep`, the bridge is only tried.
        """
        start, refusal, subsumptions = self.mark, None, []
        for violation in self._violations([bridge]):
            if violation.parent:
                subsumptions.append(violation)
            if not violation.parent or len(subsumptions) > tolerated:
                refusal = subsumptions[0] if violation.parent else violation
                break
        if refusal or not keep:
            self.undo_to(start)
        return Effects(refusal, subsumptions)

    def ancestors(self, side: int, entity: Entity) -> set[Entity]:
        """Of a class or a property in its own ontology, itself included."""
        if isinstance(entity, Role) and entity.inverse:
            return {Role(each.iri, inverse=True) for each in self.ancestors(side, entity.inverted())}
        if isinstance(entity, Named):
            above = self._saturation.context(self._clauses.implying(side, entity)).atoms
            named = self._classes[side]
        else:
            above, named = self._clauses.above(self._clauses.role(side, entity)), self._properties[side]
        return {named[number] for number in above & named.keys()}

    def impose(self, *bridges: Bridge) -> list[Violation]:
        """Add the bridges whatever follows, and give every violation."""
        found: dict[tuple[int, Entity], list[Violation]] = defaultdict(list)
        for violation in self._violations(bridges):
            found[violation.side, violation.entity].append(violation)
        ordered = []
        for probe in self._probes.values():
            unsatisfiable = [each for each in found.get(probe, ()) if each.kind == "unsatisfiable"]
            # An unsatisfiable class is under every other, which is not worth listing.
            others = [each for each in found.get(probe, ()) if not unsatisfiable or each.kind == "counted"]
            ordered += unsatisfiable + sorted(others, key=lambda each: each.parent.iri if each.parent else "")
        return ordered

    def entails(self, source: Expression, comparison: Comparison, target: Expression) -> bool:
        """Whether an inclusion between two names already follows."""
        clauses = self._clauses
        (side, sub), (other, sup) = [(0, source), (1, target)][:: 1 if comparison is Comparison.NARROWER else -1]
        if isinstance(sub, Named) and isinstance(sup, Named):
            return clauses.implying(other, sup) in self._saturation.context(clauses.implying(side, sub)).atoms
        if isinstance(sub, Role | DataProperty) and isinstance(sup, Role | DataProperty):
            return clauses.role(other, sup) in clauses.above(clauses.role(side, sub))
        return False

    def counted(self) -> frozenset[str]:
        """The first ontology's properties at or under one that is counted, where OWL 2 DL allows no chain."""
        under = self._clauses.below(role ^ inverse for role in self._clauses.counted for inverse in (0, 1))
        return frozenset(entity.iri for role, entity in self._properties[0].items() if role in under)

    def _state(self, source: Expression, comparison: Comparison, target: Expression) -> None:
        if isinstance(source, Concept) and isinstance(target, Concept):
            source, target = normal_form(source), normal_form(target)
        if comparison in (Comparison.EQUIVALENT, Comparison.NARROWER):
            self._include(0, source, 1, target)
        if comparison in (Comparison.EQUIVALENT, Comparison.BROADER):
            self._include(1, target, 0, source)
        if comparison is Comparison.DISJOINT and isinstance(source, Concept) and isinstance(target, Concept):
            self._clauses.disjoint([self._clauses.implied(0, source), self._clauses.implied(1, target)])

    def _include(self, side: int, sub: Expression, other: int, sup: Expression) -> None:
        """Add sub ⊑ sup. Between relations, add only as much of it as OWL can state."""
        clauses = self._clauses
        if isinstance(sub, Concept) and isinstance(sup, Concept):
            clauses.include(side, sub, other, sup)
        elif isinstance(sub, Role | DataProperty) and isinstance(sup, Relation):
            role = clauses.role(side, sub)
            if (bound := upper_bound(sup)) and type(bound) is type(sub):
                clauses.include_role(role, clauses.role(other, bound))
            for is_range, end in ends(sup):
                clauses.add_domain(role ^ is_range, clauses.implying(other, normal_form(end)))
        elif isinstance(sub, Relation) and isinstance(sup, Role | DataProperty):
            for steps in filter(None, paths(sub)):
                roles = tuple(step for step in steps if isinstance(step, Role))
                if len(steps) == 1 and type(steps[0]) is type(sup):
                    clauses.include_role(clauses.role(side, steps[0]), clauses.role(other, sup))
                elif isinstance(sup, Role) and len(roles) == len(steps):
                    clauses.include_ends(side, roles, other, sup)

    def _violations(self, bridges: Sequence[Bridge]) -> Iterator[Violation]:
        """Add the bridges, and yield each new violation as it is found."""
        clauses, counted = self._clauses, self._counted_composites()
        roles = {
            clauses.role(side, name)
            for source, _, target in bridges
            for side, end in enumerate((source, target))
            if isinstance(end, Relation)
            for name in signature(end)
            if not isinstance(name, Named)
        }
        below = clauses.below(role ^ inverse for role in roles for inverse in (0, 1)) & self._places.keys()
        before = {role: clauses.above(role) for role in sorted(below, key=self._places.__getitem__)}
        for bridge in bridges:
            self._state(*bridge)
        newly_counted = sorted(self._counted_composites() - counted)
        for side, properties in enumerate(self._properties):
            yield from (
                Violation("counted", side, properties[role]) for role in newly_counted if role in properties
            )
            for role in filter(properties.__contains__, before):
                for parent in sorted(properties.keys() & (clauses.above(role) - before[role])):
                    yield Violation("subsumption", side, properties[role], properties[parent])
        for context, gained in self._saturation.run():
            if context not in self._probes:
                continue
            side, entity = self._probes[context]
            if NOTHING in gained:
                yield Violation("unsatisfiable", side, entity)
            elif isinstance(entity, Named):
                for atom in sorted(self._classes[side].keys() & gained):
                    yield Violation("subsumption", side, entity, self._classes[side][atom])

    def _counted_composites(self) -> set[int]:
        """OWL 2 DL forbids counting a property that is transitive or contains a chain, and reasoners refuse it."""
        composite = {role & ~1 for each in self._clauses.composite for role in self._clauses.above(each)}
        return composite & self._clauses.counted.keys()
