"""Features that the pool lacks: the thresholds and rare atoms that best separate the labels of one frontier."""

from collections.abc import Iterator

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept, Not
from ..scoring.score import CLOSED_WORLD, SYMBOL, VALUE
from .atoms import MANY
from .batches import Features
from .bitsets import lowest, pack_bits
from .neighbourhood import Frontier, row_entries
from .numeric import Scale, interval_features
from .pool import Pool

_MOST_CUTS = 48


def local_features(pool: Pool, frontier: Frontier, count: int) -> Iterator[Features]:
    scales = [(scale, levels) for scale in pool.scales if (levels := scale.at(frontier.ids)).any()]
    for scale, levels in scales:
        yield _thresholds(scale, levels, frontier, int(np.clip(4 * count // len(scales), 4, _MOST_CUTS)))
        if scale.rising:
            yield from interval_features(scale, frontier)
    if pool.unpooled.any():
        yield _rare_atoms(pool, frontier, count)


def _thresholds(scale: Scale, levels: Ids, frontier: Frontier, count: int) -> Features:
    """Every cut, if there are few. Otherwise those that best separate the labels, and some evenly spaced ones."""
    seen, places = np.unique(levels, return_inverse=True)
    cuts = np.arange(1 + (seen[0] == 0), len(seen))
    if len(cuts) > count:
        above = np.cumsum(np.bincount(places, frontier.lean)[::-1])[::-1]
        even = np.arange(count // 2) * (len(cuts) - 1) // (count // 2 - 1)
        cuts = cuts[np.union1d(lowest(-np.abs(above[cuts]), count // 2), even)]
    return Features(
        pack_bits(levels >= seen[cuts, None]),
        np.full(len(cuts), VALUE),
        lambda row: scale.threshold(int(seen[cuts[row] - 1]), int(seen[cuts[row]])),
    )


def _rare_atoms(pool: Pool, frontier: Frontier, count: int) -> Features:
    atoms = pool.atoms
    owners, held = row_entries(atoms.by_individual, frontier.ids)
    rare = pool.unpooled[held]
    owners = owners[rare]
    present, places, support = np.unique(held[rare], return_inverse=True, return_counts=True)
    lean = np.abs(np.bincount(places, frontier.lean[owners], len(present)))
    many = max(MANY, min((frontier.lean > 0).sum(), (frontier.lean < 0).sum()) // 20)
    usable = np.flatnonzero(~atoms.valued[present] | (support >= many))
    chosen = np.sort(usable[lowest(-lean[usable], count)])
    rows = np.full(len(present), len(chosen))
    rows[chosen] = np.arange(len(chosen))
    bits = np.zeros((len(chosen) + 1, frontier.size), np.bool_)
    bits[rows[places], owners] = True
    ids = present[chosen]

    def concept(row: int) -> Concept:
        atom = atoms.concept(int(ids[row % len(ids)]))
        return atom if row < len(ids) else Not(atom)

    costs = np.concatenate([atoms.costs[ids], atoms.costs[ids] + SYMBOL + CLOSED_WORLD])
    words = pack_bits(np.concatenate([bits[:-1], ~bits[:-1]]))
    return Features(words, costs, concept)
