"""The examples as YinYang sees them: approximate most specific concepts, and what tells two examples apart."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Bits, Ids
from ...ontologies.model.concepts import BOTTOM, Concept, Named, Not, Some, conjunction, negation
from ..features.bitsets import scramble
from ..features.neighbourhood import Frontier, Hop, row_sizes
from .descriptions import Algebra, Description

Colours = NDArray[np.uint64]

# A hub has too many fillers to describe. For each ∃ that the description may keep, it takes this many kinds of
# filler, and the first filler of each kind.
_KINDS_PER_EDGE = 3


@dataclass(frozen=True, slots=True)
class _Edges:
    """The edges from one layer to the next: by role, and all together in the order of their subjects."""

    hops: dict[int, Hop]
    subjects: Ids
    roles: Ids
    fillers: Ids


class Representatives:
    """Layer 0 is the examples, and layer n + 1 the fillers of layer n."""

    def __init__(self, algebra: Algebra, ids: Ids, most_contrasts: float = np.inf) -> None:
        self.algebra = algebra
        self.examples = Frontier(algebra.index, ids)
        self._contrasts_left = most_contrasts
        self._layers = [self.examples]
        self._steps: list[_Edges] = []
        self._colours: dict[tuple[int, int], Colours] = {}
        self._described: dict[tuple[int, int, int], Description] = {}
        self._covered: dict[tuple[Description, int], Bits] = {}

    def reaches(self, depth: int) -> bool:
        """Whether any example has a path of this many edges."""
        return self._layer(depth).size > 0

    def _layer(self, level: int) -> Frontier:
        while len(self._layers) <= level:
            last, roles, index = self._layers[-1], self.algebra.roles, self.algebra.index
            kept = [number for number, role in enumerate(roles) if row_sizes(index.matrix(role), last.ids).any()]
            self._layers.append(last.follow([roles[number] for number in kept]))
            hops = {number: last.hop(roles[number]) for number in kept}
            subjects = np.concatenate([last.ids[:0], *(hop.subjects for hop in hops.values())])
            fillers = np.concatenate([last.ids[:0], *(hop.fillers for hop in hops.values())])
            numbers = np.repeat(np.array(kept, dtype=np.int64), [len(hop.subjects) for hop in hops.values()])
            order = np.argsort(subjects, kind="stable")
            self._steps.append(_Edges(hops, subjects[order], numbers[order], fillers[order]))
        return self._layers[level]

    def _step(self, level: int) -> _Edges:
        self._layer(level + 1)
        return self._steps[level]

    def colours(self, depth: int, level: int = 0) -> Colours:
        """A hash for each individual, equal for two when no ALC concept of this depth tells them apart."""
        if (depth, level) not in self._colours:
            layer = self._layer(level)
            if depth:
                step = self._step(level)
                subjects, marks = (
                    step.subjects,
                    _mixed(self.colours(depth - 1, level + 1)[step.fillers], step.roles),
                )
                _, distinct = np.unique(marks + subjects.astype(np.uint64), return_index=True)
                colours, subjects, marks = self.colours(0, level).copy(), subjects[distinct], marks[distinct]
            else:
                subjects, rows = layer.types
                colours, marks = np.zeros(layer.size, np.uint64), _mixed(np.ones(len(rows), np.uint64), rows)
            np.add.at(colours, subjects, marks)
            self._colours[depth, level] = colours
        return self._colours[depth, level]

    def describe(self, position: int, depth: int, level: int = 0) -> Description:
        """msc₀(a) = a's classes, and mscₖ(a) = msc₀(a) ⊓ ∃r.mscₖ₋₁(b) for each r(a, b)"""
        key = int(self.colours(depth, level)[position]), depth, level
        if key not in self._described:
            edges = []
            if depth:
                limit = _KINDS_PER_EDGE * self.algebra.widths[level].role
                for role, kinds in self._fillers(position, depth, level).items():
                    edges += [(role, self.describe(f, depth - 1, level + 1)) for f in list(kinds.values())[:limit]]
            types = sum(1 << row for row in self._types(position, level))
            self._described[key] = self.algebra.reduced(types, edges, level)
        return self._described[key]

    def _types(self, position: int, level: int) -> list[int]:
        positions, rows = self._layers[level].types
        return rows[positions.searchsorted(position) : positions.searchsorted(position + 1)].tolist()

    def _fillers(self, position: int, depth: int, level: int) -> dict[int, dict[int, int]]:
        """For each role, one filler of each colour."""
        step = self._step(level)
        own = slice(step.subjects.searchsorted(position), step.subjects.searchsorted(position + 1))
        colours = self.colours(depth - 1, level + 1)[step.fillers[own]]
        kinds: dict[int, dict[int, int]] = {}
        for role, colour, filler in zip(
            step.roles[own].tolist(), colours.tolist(), step.fillers[own].tolist(), strict=True
        ):
            kinds.setdefault(role, {}).setdefault(colour, filler)
        return kinds

    def covers(self, description: Description, level: int = 0) -> Bits:
        """Which individuals of the layer are instances of a description that was made from its individuals."""
        if (bits := self._covered.get((description, level))) is None:
            layer = self._layers[level]
            if len(description.edges) == 1 and not description.types:
                role, filler = description.edges[0]
                hop = self._steps[level].hops[role]
                bits = layer.marked(hop.subjects[self.covers(filler, level + 1)[hop.fillers]])
            else:
                classes = [layer.instances(row) for row in self.algebra.most_specific(description.types)]
                edges = [self.covers(self.algebra.make(0, [edge]), level) for edge in description.edges]
                bits = reduce(np.logical_and, classes + edges, np.ones(layer.size, np.bool_))
            self._covered[description, level] = bits
        return bits

    def telling_depth(self, firsts: Ids, seconds: Ids, deepest: int, most_work: int) -> tuple[int, bool]:
        """A depth below which ALC cannot tell all the firsts from all the seconds, and whether it can there."""
        for depth in range(deepest + 1):
            if not np.isin(self.colours(depth)[firsts], self.colours(depth)[seconds]).any():
                return depth, True
            most_work -= sum(layer.size + 100 for layer in self._layers)
            if most_work < 0 or not self.reaches(depth + 1):
                return depth + 1, False
        return deepest + 1, False

    def apart(self, member: int, others: Ids, level: int = 0) -> Concept:
        """What holds of `member` and of none of the `others`, whose colours differ from its own."""
        conjuncts = []
        while len(others):
            conjuncts.append(self.contrast(member, int(others[0]), level))
            others = others[self._layers[level].holds(conjuncts[-1])[others]]
        return conjunction(conjuncts)

    def contrast(self, member: int, other: int, level: int = 0) -> Concept:
        """What holds of `member` and not of `other`, whose colour differs. It may say what is absent.

        This can grow exponentially with the depth, so past `most_contrasts` calls it gives up, with ⊥.
        """
        self._contrasts_left -= 1
        if self._contrasts_left < 0:
            return BOTTOM
        own, others = set(self._types(member, level)), set(self._types(other, level))
        classes = self.algebra.index.classes
        if own != others:
            return Named(classes[min(own - others)]) if own - others else Not(Named(classes[min(others - own)]))
        depth = 1
        while self.colours(depth, level)[member] == self.colours(depth, level)[other]:
            depth += 1
        return self._unmatched(member, other, depth, level) or negation(
            self._unmatched(other, member, depth, level) or conjunction([])
        )

    def _unmatched(self, member: int, other: int, depth: int, level: int) -> Concept | None:
        """∃r.C, where C holds of a filler of `member` and of no filler of `other`."""
        others = self._fillers(other, depth, level)
        for role, kinds in self._fillers(member, depth, level).items():
            rivals = others.get(role, {})
            for filler in (filler for colour, filler in kinds.items() if colour not in rivals):
                left = np.array(list(rivals.values()), dtype=np.int64)
                return Some(self.algebra.roles[role], self.apart(filler, left, level + 1))
        return None


def _mixed(colours: Colours, numbers: Ids) -> Colours:
    """A 64-bit hash of each pair."""
    return scramble(colours + scramble(numbers))
