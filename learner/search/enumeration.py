"""Every ALC concept in negation normal form, in order of length, with one kept for each extension.

A part can be replaced by any that is no longer and has the same extension on all that the examples reach. So
if no concept that is built from the kept ones fits, then none of that length does.
"""

from collections.abc import Callable, Iterator

import numpy as np

from ...ontologies.index import Bits, Ids, Index
from ...ontologies.model.concepts import Concept, Role, Some, conjunction, disjunction, negation
from ..clock import Clock
from ..features.batches import Features, joined
from ..features.bitsets import Words, pack_bits, transpose
from .paths import Ball

_ROW_WORK = 16
"""Looking a row up costs about as much as this many of its words."""
_JUNCTIONS = (conjunction, np.bitwise_and), (disjunction, np.bitwise_or)


def shortest_fit(
    index: Index, individuals: Ids, labels: Bits, longest: int, work: int, clock: Clock
) -> tuple[Concept | None, int]:
    """A shortest concept with no errors and its length, or None and the least length that is not ruled out.

    It tries lengths up to `longest`, as far as `work`, in words, goes.
    """
    ball = Ball(index, individuals, [Role(iri) for iri in index.roles], work // 64, (longest - 1) // 2)
    if not ball.closed:
        longest = min(longest, 2 * len(ball.ends))
    size, count = ball.individuals.size, len(labels)
    if size * np.count_nonzero(np.bincount(ball.individuals.types[1])) > 16 * work:
        return None, 1
    positives, everyone = pack_bits(labels), pack_bits(np.ones(count, np.bool_))
    levels: dict[int, Features] = {}
    seen: set[bytes] = set()
    for length in range(1, longest + 1):
        # A concept's parts are at least two symbols shorter, so the two longest levels are never kept.
        if length > 2:
            work -= _count(ball, levels, length - 2) * (_ROW_WORK + size // 64)
            if work < 0 or clock.tick():
                return None, length
            levels[length - 2] = _new(joined(list(_concepts(ball, levels, length - 2, size))), seen)
        operands = {
            join: {own: _operands(level, join, positives, everyone) for own, level in levels.items()}
            for join, _ in _JUNCTIONS
        }
        work -= sum(_pairs(own, length) for own in operands.values()) * (1 + len(everyone))
        if work < 0:
            return None, length
        for batch in _concepts(ball, levels, length, count, operands):
            if len(fits := np.flatnonzero(~((batch.words[:, : len(everyone)] ^ positives) & everyone).any(axis=1))):
                return batch.concept(int(fits[0])), length
    return None, longest + 1


def _concepts(
    ball: Ball,
    levels: dict[int, Features],
    length: int,
    size: int,
    operands: dict[Callable, dict[int, Features]] | None = None,
) -> Iterator[Features]:
    """The concepts of this length on the first `size` individuals. Junctions may have fewer `operands` to try."""
    whole = pack_bits(np.ones(ball.individuals.size, np.bool_))
    if length <= 2:
        names = ball.classes(len(ball.individuals.index.classes))
        # ¬⊤ is written ⊥, which is one symbol.
        yield from (names, _negated(names.take(np.arange(1)), whole)) if length == 1 else (_negated(names, whole),)
        return
    if ball.edges and len(fillers := levels[length - 2]):
        yield _restrictions(ball, fillers, size)
        yield _negated(_restrictions(ball, _negated(fillers, whole), size), pack_bits(np.ones(size, np.bool_)))
    for join, merge in _JUNCTIONS:
        own = operands[join] if operands else levels
        for left in range(1, (length + 1) // 2):
            yield _junctions(own[left], own[length - 1 - left], join, merge)


def _restrictions(ball: Ball, fillers: Features, size: int) -> Features:
    """∃r.F for each role and filler, on the first `size` individuals."""
    roles, count, filler, by_individual = list(ball.edges), len(fillers), fillers.concept, transpose(fillers.words)
    words = np.concatenate([transpose(ball.some(role, by_individual, size), count) for role in roles])
    return Features.unpriced(words, lambda row: Some(roles[row // count], filler(row % count)))


def _count(ball: Ball, levels: dict[int, Features], length: int) -> int:
    return 2 * (len(ball.edges) * len(levels[length - 2]) + _pairs(levels, length)) if length > 2 else 0


def _pairs(levels: dict[int, Features], length: int) -> int:
    lefts = range(1, (length + 1) // 2)
    return sum(len(levels[left]) * len(levels[length - 1 - left]) + _ROW_WORK for left in lefts)


def _operands(level: Features, join: Callable, positives: Words, everyone: Words) -> Features:
    """On the examples alone. A conjunct of a fit covers every positive, and a disjunct covers no negative."""
    words = level.words[:, : len(everyone)] & everyone
    wrong = positives & ~words if join is conjunction else words & ~positives
    return Features.unpriced(words, level.concept).take(np.flatnonzero(~wrong.any(axis=1)))


def _junctions(lefts: Features, rights: Features, join: Callable, merge: np.ufunc) -> Features:
    words = merge(lefts.words[:, None], rights.words).reshape(-1, lefts.words.shape[1])
    left, right, each = lefts.concept, rights.concept, len(rights)
    return Features.unpriced(words, lambda row: join((left(row // each), right(row % each))))


def _negated(features: Features, everyone: Words) -> Features:
    concept = features.concept
    return Features.unpriced(features.words ^ everyone, lambda row: negation(concept(row)))


def _new(features: Features, seen: set[bytes]) -> Features:
    """Rows are compared whole, not by a hash, since a proof rests on it."""
    rows = np.ascontiguousarray(features.words).view(f"V{8 * features.words.shape[1]}").ravel().tolist()
    new = {row: number for number, row in enumerate(rows) if row not in seen}
    seen.update(new)
    return features.take(np.fromiter(new.values(), np.int64))
