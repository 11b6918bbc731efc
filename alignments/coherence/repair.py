"""Checking and repairing any alignment of two ontologies."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from ...ontologies.index import Index
from ...ontologies.outline import ENTITIES, Entity
from ..correspondences import Comparison, Correspondence
from ..entities import kind_of
from .merge import Claim, Merge, Schema, Violation

_LOGICAL = (Comparison.EQUIVALENT, Comparison.NARROWER, Comparison.BROADER, Comparison.DISJOINT)


def merged(first: Schema, second: Schema, claims: Iterable[Claim]) -> Merge:
    """Ready for the claims. An IRI that both use names one thing, unless a claim gives it another equivalent."""
    apart = {
        source for source, relation, target in claims if relation is Comparison.EQUIVALENT and source != target
    }
    common = set(second.entities) - apart
    return Merge(first, second, [(each, Comparison.EQUIVALENT, each) for each in first.entities if each in common])


def claims_of(cells: Iterable[Correspondence], first: Schema, second: Schema) -> list[Claim | None]:
    """None for a cell that states no axiom, or that names something which its ontology lacks."""
    known = set(first.entities), set(second.entities)
    claims: list[Claim | None] = []
    for cell in cells:
        sources, targets = (
            [name for kind in ENTITIES.values() if (name := kind(end)) in names] if isinstance(end, str) else [end]
            for end, names in zip((cell.source, cell.target), known, strict=True)
        )
        readings = [(s, cell.comparison, t) for s in sources for t in targets if kind_of(s) is kind_of(t)]
        claims.append(readings[0] if readings and cell.comparison in _LOGICAL and not cell.refuted else None)
    return claims


def violations(cells: Iterable[Correspondence], first: Index, second: Index) -> list[Violation]:
    schemas = Schema.of(first), Schema.of(second)
    claims = list(filter(None, claims_of(cells, *schemas)))
    return merged(*schemas, claims).impose(*claims)


def repair(
    cells: Sequence[Correspondence], first: Index, second: Index, *, trusted: int = 0
) -> dict[int, Violation]:
    """The places of the cells to drop, each with what it would violate. Earlier cells are preferred.

    The first `trusted` ones are a person's, and may add subsumptions.
    """
    schemas = Schema.of(first), Schema.of(second)
    claims = {place: claim for place, claim in enumerate(claims_of(cells, *schemas)) if claim}
    merge = merged(*schemas, claims.values())
    late = hubs(merge, {claim: cells[place].confidence for place, claim in claims.items() if place >= trusted})
    order = sorted(claims, key=lambda place: place >= trusted and claims[place] in late)
    found = {place: merge.admit(claims[place], conservative=place >= trusted) for place in order}
    return {place: violation for place, violation in found.items() if violation}


def hubs(merge: Merge, weights: Mapping[Claim, float]) -> set[Claim]:
    """Equivalences that clash with others of more weight in all, as a root does when one side is flat."""
    named = [
        claim
        for claim in weights
        if claim[1] is Comparison.EQUIVALENT and isinstance(claim[0], Entity) and isinstance(claim[2], Entity)
    ]
    ends = [claim[0] for claim in named], [claim[2] for claim in named]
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
