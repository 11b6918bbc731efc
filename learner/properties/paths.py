"""Which properties, and which chains of two, join given pairs."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...ontologies.index import Bits, Ids, Index, pack, unpack
from ...ontologies.model.concepts import Role
from ...ontologies.model.relations import DataProperty, expression_length
from ..features.bitsets import spaced
from ..features.neighbourhood import spans
from ..fits import NO_ITEMS

Property = Role | DataProperty

# Finding chains looks at no more edges than this, unless a single pair needs more.
_EDGES_PER_SURVEY = 50_000
_EDGES_PER_BATCH = 500_000


@dataclass(frozen=True, eq=False)
class Edges:
    """Sorted packed pairs, each with the number of its property. A pair repeats if several properties have it."""

    pairs: Ids
    labels: Ids

    @staticmethod
    def of(properties: Iterable[Ids]) -> "Edges":
        properties = list(properties)
        pairs = np.concatenate([NO_ITEMS, *properties])
        labels = np.repeat(np.arange(len(properties)), [len(own) for own in properties])
        order = np.argsort(pairs, kind="stable")
        return Edges(pairs[order], labels[order])

    @cached_property
    def reversed(self) -> "Edges":
        pairs = pack(*unpack(self.pairs)[::-1])
        order = np.argsort(pairs, kind="stable")
        return Edges(pairs[order], self.labels[order])

    def leaving(self, nodes: Ids) -> tuple[Ids, Ids]:
        """Where the edges of each node start and end."""
        return self.pairs.searchsorted(pack(nodes, 0)), self.pairs.searchsorted(pack(nodes, 2**32 - 1), "right")

    def degrees(self, nodes: Ids) -> Ids:
        starts, ends = self.leaving(nodes)
        return ends - starts

    def joining(self, pairs: Ids) -> tuple[Ids, Ids]:
        """Each edge that is one of the pairs, as the pair's position and the edge's label."""
        numbers, edges = spans(self.pairs.searchsorted(pairs), self.pairs.searchsorted(pairs, "right"))
        return numbers, self.labels[edges]


@dataclass(frozen=True, slots=True)
class Walks:
    """Walk i joins the pair at `positions[i]` through `middles[i]`, on edges with these two labels."""

    positions: Ids
    middles: Ids
    first_labels: Ids
    last_labels: Ids


def walks(first: Edges, last: Edges, pairs: Ids) -> Walks:
    """Each pair is searched from its end with fewer edges, so that a hub costs little and no chain is built."""
    starts, ends = unpack(pairs)
    leaving, arriving = first.degrees(starts), last.reversed.degrees(ends)
    batches = np.cumsum(np.minimum(leaving, arriving)) // _EDGES_PER_BATCH
    found = []
    for batch in np.split(np.arange(len(pairs)), np.flatnonzero(np.diff(batches)) + 1):
        forwards = leaving[batch] <= arriving[batch]
        found.append(_walks_from(first, last, starts, ends, batch[forwards]))
        positions, middles, *labels = _walks_from(last.reversed, first.reversed, ends, starts, batch[~forwards])
        found.append((positions, middles, *reversed(labels)))
    return Walks(*map(np.concatenate, zip(*found, strict=True)))


def _walks_from(near: Edges, far: Edges, starts: Ids, ends: Ids, chosen: Ids) -> tuple[Ids, ...]:
    numbers, edges = spans(*near.leaving(starts[chosen]))
    positions, middles = chosen[numbers], unpack(near.pairs[edges])[1]
    found, far_labels = far.joining(pack(middles, ends[positions]))
    return positions[found], middles[found], near.labels[edges[found]], far_labels


class Steps:
    """Properties with their pairs. Of those with the same pairs, it keeps the shortest and most specific."""

    def __init__(self, index: Index, pairs: Mapping[Property, Ids]) -> None:
        distinct: dict[bytes, Property] = {}
        for step in sorted(pairs, key=lambda s: (expression_length(s), -len(index.superproperties.get(s.iri, ())))):
            if len(pairs[step]):
                distinct.setdefault(pairs[step].tobytes(), step)
        self.properties = list(distinct.values())
        self.own = [Edges.of([pairs[step]]) for step in self.properties]
        self.all = Edges.of(edges.pairs for edges in self.own)

    def joining(self, pairs: Ids) -> Iterator[tuple[Property, Bits]]:
        """Each property that has some of the pairs, and which."""
        positions, labels = self.all.joining(pairs)
        for label in np.unique(labels).tolist():
            covered = np.zeros(len(pairs), np.bool_)
            covered[positions[labels == label]] = True
            yield self.properties[label], covered


def role_steps(index: Index, *, inverses: bool) -> Steps:
    pairs: dict[Property, Ids] = {}
    for iri, matrix in index.roles.items():
        subjects, objects = matrix.nonzero()
        pairs[Role(iri)] = np.sort(pack(subjects, objects))
        if inverses:
            pairs[Role(iri, True)] = np.sort(pack(objects, subjects))
    return Steps(index, pairs)


class Paths:
    """A path is one of `last`, perhaps after one of `first`."""

    def __init__(self, first: Steps, last: Steps) -> None:
        self.first = first
        self.last = last
        self._walk_counts: dict[tuple[int, int], int] = {}

    def survey(self, pairs: Ids) -> Counter[tuple[int, int]]:
        """For each chain, as the numbers of its two steps, how many of a sample of the pairs it joins."""
        starts, ends = unpack(pairs)
        cost = np.minimum(self.first.all.degrees(starts), self.last.all.reversed.degrees(ends)).sum()
        sample = spaced(pairs, max(1, len(pairs) * _EDGES_PER_SURVEY // max(1, int(cost))))
        found = walks(self.first.all, self.last.all, sample)
        width = len(self.last.properties)
        chains, _ = unpack(np.unique(pack(found.first_labels * width + found.last_labels, found.positions)))
        return Counter(divmod(chain, width) for chain in chains.tolist())

    def walk_count(self, first: int, last: int) -> int:
        """How many walks the chain has, which bounds its pairs and the work of listing them."""
        if (first, last) not in self._walk_counts:
            middles, _ = unpack(self.first.own[first].reversed.pairs)
            self._walk_counts[first, last] = int(self.last.own[last].degrees(middles).sum())
        return self._walk_counts[first, last]

    def joins(self, pairs: Ids) -> Bits:
        """Which pairs some path joins."""
        joined = np.zeros(len(pairs), np.bool_)
        joined[self.last.all.joining(pairs)[0]] = True
        rest = np.flatnonzero(~joined)
        joined[rest[walks(self.first.all, self.last.all, pairs[rest]).positions]] = True
        return joined
