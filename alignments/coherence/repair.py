"""Checking and repairing any alignment of two ontologies."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import compress

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Index
from ...ontologies.index.matrices import row
from ...ontologies.model.concepts import Named
from ...ontologies.model.relations import Entity
from ..correspondences import Comparison, Correspondence
from ..entities import readings
from .merge import Bridge, Merge, Schema, Violation

_LOGICAL = (Comparison.EQUIVALENT, Comparison.NARROWER, Comparison.BROADER, Comparison.DISJOINT)


def merged(first: Schema, second: Schema, bridges: Iterable[Bridge], used: Merge | None = None) -> Merge:
    """The two ontologies before any of the bridges is added.

    An IRI that both use names one thing, unless a bridge makes it equivalent to something else.
    `used` is a merge of the same two ontologies that its owner no longer needs.
    """
    apart = {
        source for source, relation, target in bridges if relation is Comparison.EQUIVALENT and source != target
    }
    common = set(second.entities) - apart
    given: list[Bridge] = [(each, Comparison.EQUIVALENT, each) for each in first.entities if each in common]
    if used is None or used.given != given:
        return Merge(first, second, given)
    used.rewind()
    return used


def bridges_of(cells: Iterable[Correspondence], first: Schema, second: Schema) -> list[Bridge | None]:
    """None for a cell that states no axiom, or that names something which its ontology lacks."""
    known = set(first.entities), set(second.entities)
    bridges: list[Bridge | None] = []
    for cell in cells:
        sources, targets = readings(cell.source, known[0]), readings(cell.target, known[1])
        typed = [(sources[kind], cell.comparison, targets[kind]) for kind in sources if kind in targets]
        is_axiom = cell.comparison in _LOGICAL and not cell.refuted and not cell.skos_only
        bridges.append(typed[0] if typed and is_axiom else None)
    return bridges


def violations(cells: Iterable[Correspondence], first: Index, second: Index) -> list[Violation]:
    schemas = Schema.of(first), Schema.of(second)
    bridges = list(filter(None, bridges_of(cells, *schemas)))
    return merged(*schemas, bridges).impose(*bridges)


def repair(
    cells: Sequence[Correspondence], first: Index, second: Index, *, trusted: Collection[int] = ()
) -> dict[int, Violation]:
    """The places of the cells to drop, each with what it would violate.

    The `trusted` places are a person's: they go first, and may add subsumptions. Then classes go before
    properties, each by confidence.
    """
    schemas = Schema.of(first), Schema.of(second)
    bridges = {place: bridge for place, bridge in enumerate(bridges_of(cells, *schemas)) if bridge}
    merge = merged(*schemas, bridges.values())
    order = sorted(bridges, key=lambda place: -cells[place].confidence)
    late = outweighed(merge, {bridges[place]: cells[place].confidence for place in order if place not in trusted})
    order.sort(key=lambda at: (at not in trusted, not isinstance(bridges[at][0], Named), bridges[at] in late))
    found = {place: merge.admit(bridges[place], tolerated=math.inf if place in trusted else 0) for place in order}
    return {place: effects.refusal for place, effects in found.items() if effects.refusal}


def outweighed(merge: Merge, weights: Mapping[Bridge, float]) -> set[Bridge]:
    """The equivalences to try last, so that one heavy row cannot push out several that weigh more together.

    The best repair drops a minimum-weight vertex cover of the graph of clashes, which is NP-hard to find. Its
    linear relaxation drops each row by 0, 1/2 or 1, and only the halves are in doubt (Nemhauser and Trotter).
    Those are kept greedily, by their weight for each clash.
    """
    bridges = list(weights)
    if not (clashes := sorted(_clashes(merge, bridges))):
        return set()
    from scipy.optimize import linprog  # Slow to import.

    offsets = np.arange(0, 2 * len(clashes) + 1, 2)
    ends = csr_array((np.ones(offsets[-1]), np.ravel(clashes), offsets), shape=(len(clashes), len(bridges)))
    costs = np.array(list(weights.values())) * np.linspace(1, 0.999, len(bridges))  # Of equals, the earlier stays.
    shares = linprog(costs, -ends, -np.ones(len(clashes)), bounds=(0, 1)).x.round(1)
    rivals, is_dropped = csr_array(ends.T @ ends), np.zeros(len(bridges), np.bool_)
    for place in np.lexsort((-costs / (1 + rivals.diagonal()), shares)).tolist():
        if not is_dropped[place]:
            is_dropped[row(rivals, place)] = True
            is_dropped[place] = False
    return set(compress(bridges, is_dropped))


def _clashes(merge: Merge, bridges: Sequence[Bridge]) -> set[tuple[int, int]]:
    """The places of each two named equivalences of which one is under the other in just one of the ontologies."""
    named = {
        place: (source, target)
        for place, (source, comparison, target) in enumerate(bridges)
        if comparison is Comparison.EQUIVALENT and isinstance(source, Entity) and isinstance(target, Entity)
    }
    places: dict[tuple[int, Entity], list[int]] = defaultdict(list)
    for place, ends in named.items():
        for side in (0, 1):
            places[side, ends[side]].append(place)
    clashes = set()
    for place, ends in named.items():
        first, second = (
            {above for entity in merge.ancestors(side, ends[side]) for above in places.get((side, entity), ())}
            for side in (0, 1)
        )
        clashes |= {(min(place, other), max(place, other)) for other in first ^ second}
    return clashes
