"""The teacher's first examples: members that differ from each other, and non-members that resemble them."""

from weakref import WeakKeyDictionary

import numpy as np

from ...ontologies.index import Ids, Index
from ...ontologies.model.concepts import Role
from ..features.bitsets import Words, scramble, tally
from ..fits import Examples

_WORDS = 2
_WEIGHTS = (4, 2, 1)
"""How much a difference counts in an individual's own classes, one step away and two."""
# Each example is the best of only this many random candidates. The most unusual members of the whole class, and the
# nearest misses, are too often mistakes in the teacher's own data.
_CHOICE_OF_MEMBERS, _CHOICE_OF_OTHERS = 2, 12

_sketches: WeakKeyDictionary[Index, Words] = WeakKeyDictionary()


def opening(index: Index, members: Ids, candidates: Ids, count: int, rng: np.random.Generator) -> Examples:
    """At most `count` of the candidates, half of them members if there are enough of both kinds."""
    is_member = np.isin(candidates, members)
    inside, outside = candidates[is_member], candidates[~is_member]
    wanted = min(len(inside), max(count - count // 2, count - len(outside)))
    unwanted = min(len(outside), count - wanted)
    if index not in _sketches:
        _sketches[index] = _sketch(index)
    sketches = _sketches[index]
    inside = rng.choice(inside, min(len(inside), _CHOICE_OF_MEMBERS * wanted), replace=False)
    outside = rng.choice(outside, min(len(outside), _CHOICE_OF_OTHERS * unwanted), replace=False)
    positives = inside[_varied(sketches[inside], wanted)]
    negatives = outside[_near_misses(sketches[outside], sketches[positives], unwanted)]
    return Examples(np.sort(positives), np.sort(negatives))


def _sketch(index: Index) -> Words:
    """For each individual, a Bloom filter of its classes, and of those that it reaches in one step and in two."""
    layers = np.zeros((len(_WEIGHTS), index.size, _WORDS), np.uint64)
    bits = np.arange(len(index.classes)).repeat(np.diff(index.types.indptr)) % (64 * _WORDS - 1) + 1
    np.bitwise_or.at(layers[0], (index.types.indices, bits // 64), np.uint64(1) << (bits % 64).astype(np.uint64))
    layers[0, :, 0] |= np.uint64(1)
    shifts = scramble(np.arange(len(index.roles))) % np.uint64(63) + np.uint64(1)
    for layer in range(1, len(_WEIGHTS)):
        for iri, shift in zip(index.roles, shifts, strict=True):
            matrix = index.matrix(Role(iri))
            domain = np.flatnonzero(np.diff(matrix.indptr))
            reached = np.bitwise_or.reduceat(layers[layer - 1][matrix.indices], matrix.indptr[domain])
            layers[layer][domain] |= reached << shift | reached[:, ::-1] >> (np.uint64(64) - shift)
    return np.ascontiguousarray(layers.transpose(1, 0, 2))


def _distances(sketches: Words, one: Words) -> Ids:
    return tally(sketches ^ one) @ np.array(_WEIGHTS)


def _varied(sketches: Words, count: int) -> Ids:
    """Farthest-first: each is the least like those before it."""
    nearest = np.full(len(sketches), np.iinfo(np.int64).max)
    chosen = np.zeros(count, np.int64)
    for turn in range(count):
        chosen[turn] = row = nearest.argmax()
        nearest = np.minimum(nearest, _distances(sketches, sketches[row]))
        nearest[row] = -1
    return chosen


def _near_misses(sketches: Words, members: Words, count: int) -> Ids:
    """The most like each of the members in turn."""
    free = np.ones(len(sketches), np.bool_)
    for turn in range(count):
        distances = _distances(sketches, members[turn % len(members)]) if len(members) else 0
        free[np.where(free, distances, np.inf).argmin()] = False
    return np.flatnonzero(~free)
