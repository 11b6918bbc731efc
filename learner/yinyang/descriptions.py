"""Descriptions `A₁ ⊓ … ⊓ ∃r.D₁ ⊓ …`, and the structural operators on them. Nothing here looks at an individual."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from ...ontologies.index import Index
from ...ontologies.model.concepts import And, Concept, Named, Role, Some, conjunction

Edge = tuple[int, "Description"]
"""∃r.D, with the role given by its position in `Algebra.roles`."""


@dataclass(frozen=True, slots=True, eq=False)
class Description:
    """Made once by an `Algebra`, so equal descriptions are one object and compare in constant time."""

    types: int
    """A bit for the row of each class, superclasses included."""
    edges: tuple[Edge, ...]
    size: int
    serial: int


@dataclass(frozen=True, slots=True)
class Width:
    """How many ∃ a description keeps at one level of nesting: for one role, and in all."""

    role: int
    total: int


def set_bits(mask: int) -> Iterator[int]:
    while mask:
        yield (mask & -mask).bit_length() - 1
        mask &= mask - 1


class Algebra:
    """Makes, compares and weakens descriptions. One that would be too wide is approximated from above."""

    def __init__(self, index: Index, widths: tuple[Width, ...]) -> None:
        self.index = index
        self.roles = [Role(iri) for iri in index.roles]
        self.widths = widths
        self._made: dict[tuple[int, tuple[Edge, ...]], Description] = {}
        self._subsumed: dict[tuple[Description, Description], bool] = {}
        self._joined: dict[tuple[Description, Description, int], Description] = {}
        self._concepts: dict[Description, Concept] = {}
        self._restrictions: dict[Edge, Concept] = {}
        self._above: dict[int, int] = {}
        self._specific: dict[int, tuple[int, ...]] = {}

    def make(self, types: int, edges: Iterable[Edge] = ()) -> Description:
        """For edges that are in order and not redundant, such as some of a description's."""
        key = types, tuple(edges)
        if (description := self._made.get(key)) is None:
            size = 1 + types.bit_count() + sum(filler.size for _, filler in key[1])
            description = self._made[key] = Description(*key, size, len(self._made))
        return description

    def reduced(self, types: int, edges: Iterable[Edge], level: int) -> Description:
        """∃r.C ⊓ ∃r.D ≡ ∃r.C when C ⊑ D. Past the width, roles take turns to keep their largest fillers."""
        fillers: dict[int, set[Description]] = defaultdict(set)
        for role, filler in edges:
            fillers[role].add(filler)
        if not fillers:
            return self.make(types)
        width, turns = self.widths[level], []
        for role, candidates in fillers.items():
            kept: list[Description] = []
            for filler in sorted(candidates, key=lambda candidate: (-candidate.size, candidate.serial)):
                if len(kept) < width.role and not any(self.subsumes(filler, other) for other in kept):
                    turns.append((len(kept), role, filler))
                    kept.append(filler)
        return self.make(types, [(role, filler) for _, role, filler in sorted(turns)[: width.total]])

    def subsumes(self, general: Description, specific: Description) -> bool:
        """specific ⊑ general"""
        if general.types & ~specific.types:
            return False
        if general is specific or not general.edges:
            return True
        if (known := self._subsumed.get((general, specific))) is None:
            known = self._subsumed[general, specific] = all(self._implies(specific, edge) for edge in general.edges)
        return known

    def _implies(self, description: Description, edge: Edge) -> bool:
        return any(role == edge[0] and self.subsumes(edge[1], filler) for role, filler in description.edges)

    def lcs(self, first: Description, second: Description, level: int = 0) -> Description:
        """lcs(A ⊓ ∃r.C, B ⊓ ∃r.D) = the superclasses of both A and B ⊓ ∃r.lcs(C, D)"""
        if not (first.edges and second.edges):
            return self.make(first.types & second.types)
        if first is second:
            return first
        if (joined := self._joined.get((first, second, level))) is None:
            edges = [
                (role, self.lcs(filler, other, level + 1))
                for role, filler in first.edges
                for other_role, other in second.edges
                if role == other_role
            ]
            joined = self._joined[first, second, level] = self.reduced(first.types & second.types, edges, level)
        return joined

    def residual(self, description: Description, hypothesis: Description) -> Description:
        """The conjuncts of the description that the hypothesis does not imply: (A ⊓ ∃r.B) − A = ∃r.B"""
        own = [row for row in self.most_specific(description.types) if not hypothesis.types >> row & 1]
        edges = [edge for edge in description.edges if not self._implies(hypothesis, edge)]
        return self.make(self._closed(own), edges)

    def conjuncts(self, description: Description) -> list[Description]:
        classes = [self.make(self._closed([row])) for row in self.most_specific(description.types)]
        return classes + [self.make(0, [edge]) for edge in description.edges]

    def dropped(self, description: Description) -> Iterator[Description]:
        """C ⊓ D ⇝ C, at the top level first, then inside each ∃."""
        rows, edges = self.most_specific(description.types), description.edges
        for row in rows:
            yield self.make(self._closed(other for other in rows if other != row), edges)
        for position in range(len(edges)):
            yield self.make(description.types, edges[:position] + edges[position + 1 :])
        for position, (_, filler) in enumerate(edges):
            yield from (self._with_filler(description, position, weaker) for weaker in self.dropped(filler))

    def climbed(self, description: Description) -> Iterator[Description]:
        """A ⇝ B where A ⊑ B, at the top level first, then inside each ∃."""
        for row in self.most_specific(description.types):
            equivalents = sum(
                1 << other for other in set_bits(self._ancestors(row)) if self._ancestors(other) >> row & 1
            )
            if self._ancestors(row) != equivalents:
                yield self.make(description.types & ~equivalents, description.edges)
        for position, (_, filler) in enumerate(description.edges):
            yield from (self._with_filler(description, position, weaker) for weaker in self.climbed(filler))

    def _with_filler(self, description: Description, position: int, filler: Description) -> Description:
        """The weakened ∃ goes altogether if another now implies it."""
        before, after = description.edges[:position], description.edges[position + 1 :]
        edge, without = (description.edges[position][0], filler), self.make(description.types, before + after)
        return without if self._implies(without, edge) else self.make(description.types, (*before, edge, *after))

    def most_specific(self, types: int) -> tuple[int, ...]:
        """The rows of the classes that imply the rest; the first one, of classes that are equivalent."""
        if types not in self._specific:
            rows, implied = [], 0
            for row in sorted(set_bits(types), key=lambda row: -self._ancestors(row).bit_count()):
                if not implied >> row & 1:
                    rows.append(row)
                    implied |= self._ancestors(row)
            self._specific[types] = tuple(rows)
        return self._specific[types]

    def _ancestors(self, row: int) -> int:
        if row not in self._above:
            rows, above = self.index.class_rows, self.index.superclasses.get(self.index.classes[row], ())
            self._above[row] = 1 << row | sum(1 << rows[iri] for iri in above if iri in rows)
        return self._above[row]

    def _closed(self, rows: Iterable[int]) -> int:
        types = 0
        for row in rows:
            types |= self._ancestors(row)
        return types

    def concept(self, description: Description) -> Concept:
        if description not in self._concepts:
            classes = [Named(self.index.classes[row]) for row in self.most_specific(description.types)]
            for edge in description.edges:
                if edge not in self._restrictions:
                    self._restrictions[edge] = Some(self.roles[edge[0]], self.concept(edge[1]))
            self._concepts[description] = conjunction(
                [*classes, *map(self._restrictions.__getitem__, description.edges)]
            )
        return self._concepts[description]

    def implied_by(self, concept: Concept) -> Description:
        """The classes and ∃ that a concept states outright."""
        rows, edges = [], []
        for part in concept.operands if isinstance(concept, And) else (concept,):
            if isinstance(part, Named) and part.iri in self.index.class_rows:
                rows.append(self.index.class_rows[part.iri])
            elif isinstance(part, Some) and part.role in self.roles:
                edges.append((self.roles.index(part.role), self.implied_by(part.filler)))
        return self.make(self._closed(rows), edges)
