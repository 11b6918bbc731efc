"""Checking and repairing any alignment of two ontologies."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...ontologies.index import Index
from ...ontologies.outline import Entity
from ..correspondences import Comparison, Correspondence
from ..entities import readings
from .merge import Bridge, Merge, Schema, Violation

_LOGICAL = (Comparison.EQUIVALENT, Comparison.NARROWER, Comparison.BROADER, Comparison.DISJOINT)


def merged(first: Schema, second: Schema, bridges: Iterable[Bridge]) -> Merge:
    """The two ontologies before any of the bridges is added.

    An IRI that both use names one thing, unless a bridge makes it equivalent to something else.
    """
    apart = {
        source for source, relation, target in bridges if relation is Comparison.EQUIVALENT and source != target
    }
    common = set(second.entities) - apart
    return Merge(first, second, [(each, Comparison.EQUIVALENT, each) for each in first.entities if each in common])


def bridges_of(cells: Iterable[Correspondence], first: Schema, second: Schema) -> list[Bridge | None]:
    """None for a cell that states no axiom, or that names something which its ontology lacks."""
    known = set(first.entities), set(second.entities)
    bridges: list[Bridge | None] = []
    for cell in cells:
        sources, targets = readings(cell.source, known[0]), readings(cell.target, known[1])
        typed = [(sources[kind], cell.comparison, targets[kind]) for kind in sources if kind in targets]
        bridges.append(typed[0] if typed and cell.comparison in _LOGICAL and not cell.refuted else None)
    return bridges


def violations(cells: Iterable[Correspondence], first: Index, second: Index) -> list[Violation]:
    schemas = Schema.of(first), Schema.of(second)
    bridges = list(filter(None, bridges_of(cells, *schemas)))
    return merged(*schemas, bridges).impose(*bridges)


def repair(
    cells: Sequence[Correspondence], first: Index, second: Index, *, trusted: int = 0
) -> dict[int, Violation]:
    """The places of the cells to drop, each with what it would violate. Earlier cells are preferred.

    The first `trusted` ones are a person's, and may add subsumptions.
    """
    schemas = Schema.of(first), Schema.of(second)
    bridges = {place: bridge for place, bridge in enumerate(bridges_of(cells, *schemas)) if bridge}
    merge = merged(*schemas, bridges.values())
    late = hubs(merge, {bridge: cells[place].confidence for place, bridge in bridges.items() if place >= trusted})
    order = sorted(bridges, key=lambda place: place >= trusted and bridges[place] in late)
    found = {place: merge.admit(bridges[place], conservative=place >= trusted) for place in order}
    return {place: violation for place, violation in found.items() if violation}


def hubs(merge: Merge, weights: Mapping[Bridge, float]) -> set[Bridge]:
    """Equivalences that clash with others of more weight in all, as a root does when one side is flat."""
    named = [
        bridge
        for bridge in weights
        if bridge[1] is Comparison.EQUIVALENT and isinstance(bridge[0], Entity) and isinstance(bridge[2], Entity)
    ]
    ends = [bridge[0] for bridge in named], [bridge[2] for bridge in named]
    above = [[merge.ancestors(side, entity) for entity in ends[side]] for side in (0, 1)]
    clashes: dict[int, set[int]] = defaultdict(set)
    for side in (0, 1):
        numbers = defaultdict(list)
        for number, entity in enumerate(ends[side]):
            numbers[entity].append(number)
        for below in range(len(named)):
            for top in (top for entity in above[side][below] for top in numbers.get(entity, ())):
                if ends[1 - side][top] not in above[1 - side][below]:
                    clashes[below].add(top)
                    clashes[top].add(below)

    def loss(number: int) -> float:
        return weights[named[number]] - sum(weights[named[other]] for other in sorted(clashes[number]))

    found, heap = set(), sorted((loss(number), -number) for number in list(clashes))
    while heap and heap[0][0] < 0:
        stale, key = heapq.heappop(heap)
        if stale < loss(-key):
            heapq.heappush(heap, (loss(-key), key))
        else:
            found.add(named[-key])
            for other in clashes.pop(-key):
                clashes[other].discard(-key)
    return found
