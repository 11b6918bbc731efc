"""Finds examples that no definition can tell apart, by refining a partition until it is a bisimulation."""

import numpy as np

from ...ontologies.index import Ids, Index
from ...ontologies.model.concepts import Role
from ...ontologies.model.literals import is_ordered
from ..clock import Clock
from ..features.atoms import value_counts
from ..features.bitsets import Words, scramble
from ..features.neighbourhood import row_entries
from ..features.pool import Pool
from ..fits import Examples

_MOST_ROUNDS = 200


def lookalikes(pool: Pool, examples: Examples, clock: Clock) -> list[Examples]:
    """The groups that hold both a positive and a negative. Empty, too, if the proof could not be finished.

    A block's colour is a 64-bit hash of its atoms, its ordered values and the colours of its fillers: their set
    for ALC, and with counts their multiset.
    """
    index = pool.index
    individuals, labels = examples.labelled()
    colours = _first_colours(pool)
    suspects = _mixed(colours[individuals], labels)
    individuals, labels = individuals[suspects], labels[suspects]
    reached = _reach(index, pool.roles, individuals, clock)
    places = np.zeros(index.size, np.int64)
    places[reached] = np.arange(len(reached))
    links = [
        (owners, places[fillers]) for owners, fillers in (row_entries(index.matrix(r), reached) for r in pool.roles)
    ]
    colours, blocks = colours[reached], 0
    for _ in range(_MOST_ROUNDS):
        own = colours[places[individuals]]
        suspects = _mixed(own, labels)
        if not suspects.any():
            break
        distinct, numbers = np.unique(colours, return_inverse=True)
        if len(distinct) == blocks:
            return _groups(individuals[suspects], labels[suspects], own[suspects])
        blocks, colours = len(distinct), scramble(numbers)
        for number, (owners, targets) in enumerate(links, start=1):
            if clock.tick():
                return []
            fillers = numbers[targets]
            if pool.language == "alc":
                owners, fillers = np.divmod(np.unique(owners * blocks + fillers), blocks)
            np.add.at(colours, owners, scramble(number * blocks + fillers))
    return []


def _first_colours(pool: Pool) -> Words:
    colours = np.zeros(pool.index.size, np.uint64)
    np.add.at(
        colours, pool.atoms.holders.indices, scramble(np.arange(len(pool.atoms.sizes))).repeat(pool.atoms.sizes)
    )
    # This is a proof, so it counts what the search may not reach: every count, and every value that has an order.
    for number, (property_, columns) in enumerate(pool.index.columns.items() if pool.language == "full" else ()):
        colours += scramble(scramble(value_counts(pool.index, property_)) + np.uint64(number))
        for place, column in enumerate(columns):
            if is_ordered(column.space):
                salt = np.uint64(number << 16 | place)
                np.add.at(colours, column.subjects, scramble(scramble(column.ranks + (1 << 32)) + salt))
    return colours


def _reach(index: Index, roles: list[Role], start: Ids, clock: Clock) -> Ids:
    seen = np.zeros(index.size, np.bool_)
    seen[start] = True
    frontier = start
    for _ in range(_MOST_ROUNDS):
        if not len(frontier) or not roles:
            return np.flatnonzero(seen)
        if clock.tick():
            break
        before = seen.copy()
        for role in roles:
            seen[row_entries(index.matrix(role), frontier)[1]] = True
        frontier = np.flatnonzero(seen & ~before)
    return np.arange(index.size)


def _mixed(colours: Words, labels: np.ndarray) -> np.ndarray:
    return np.isin(colours, np.intersect1d(colours[labels], colours[~labels]))


def _groups(individuals: Ids, labels: np.ndarray, colours: Words) -> list[Examples]:
    order = np.argsort(colours, kind="stable")
    blocks = np.split(order, np.flatnonzero(np.diff(colours[order])) + 1)
    blocks.sort(key=lambda block: block[0])
    return [Examples(individuals[block][labels[block]], individuals[block][~labels[block]]) for block in blocks]
