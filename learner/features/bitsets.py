"""Boolean matrices packed 64 to a word, and choices among their rows that are the same on any machine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...ontologies.index import Bits, Ids

Words = NDArray[np.uint64]
Mask = int
"""One row of bits. For a single row, Python's integers are many times faster than arrays."""

ONES = np.uint64(2**64 - 1)
_SWAPS = [(1 << level, np.uint64((2**64 - 1) // (2 ** (1 << level) + 1))) for level in range(6)]
_WORDS_IN_CACHE = 1 << 15


def pack_bits(bits: Bits) -> Words:
    """Packs the last axis, and pads it with zeros."""
    packed = np.packbits(np.ascontiguousarray(bits), axis=-1, bitorder="little")
    padded = np.zeros((*bits.shape[:-1], -(-bits.shape[-1] // 64) * 8), np.uint8)
    padded[..., : packed.shape[-1]] = packed
    return padded.view(np.uint64)


def unpack_bits(words: Words, count: int | None = None) -> Bits:
    octets = np.ascontiguousarray(words).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(np.bool_)


def to_mask(words: Words) -> Mask:
    return int.from_bytes(words.tobytes(), "little")


def to_words(masks: Sequence[Mask], count: int) -> Words:
    """A row for each mask of `count` bits."""
    width = -(-count // 64)
    octets = b"".join([mask.to_bytes(8 * width, "little") for mask in masks])
    return np.frombuffer(octets, np.uint64).reshape(len(masks), width)


def spread(bits: Bits) -> Words:
    """A column of words, each all ones or all zeros."""
    return (bits * ONES)[:, None]


def tally(words: Words) -> Ids:
    """How many bits each row has set."""
    return np.einsum("...i->...", np.bitwise_count(words), dtype=np.int64)


def overlaps(rows: Words, columns: Words) -> NDArray[np.int32]:
    """How many bits each of `rows` shares with each of `columns`. `columns` is transposed: a bitset to a column."""
    counts = np.zeros((len(rows), columns.shape[1]), np.int32)
    step = max(1, _WORDS_IN_CACHE // max(columns.size, 1))
    for first in range(0, len(rows), step):
        shared = np.bitwise_count(rows[first : first + step, :, None] & columns)
        shared.sum(axis=1, dtype=np.int32, out=counts[first : first + step])
    return counts


def transpose(words: Words, count: int | None = None) -> Words:
    """The first `count` columns, as rows."""
    height, width = words.shape
    if words.size <= 512:
        return pack_bits(unpack_bits(words, count).T)
    result = np.empty((width, 64, -(-height // 64)), np.uint64)
    batch = 64 * max(8, _WORDS_IN_CACHE // (64 * width))
    for first in range(0, height, batch):
        part = words[first : first + batch]
        if len(part) % 64:
            part = np.concatenate([part, np.zeros((-len(part) % 64, width), np.uint64)])
        squares = part.reshape(-1, 64, width).transpose(1, 0, 2).copy()
        # Each 64 × 64 square is turned by swapping its off-diagonal blocks, at six scales.
        for shift, mask in _SWAPS:
            halves = squares.reshape(32 // shift, 2, -1)
            upper, lower = halves[:, 0], halves[:, 1]
            difference = ((upper >> shift) ^ lower) & mask
            lower ^= difference
            upper ^= difference << shift
        result[:, :, first // 64 : (first + batch) // 64] = squares.transpose(2, 0, 1)
    return result.reshape(width * 64, -1)[:count]


def scramble(numbers: NDArray[np.integer]) -> Words:
    """SplitMix64's one-to-one mixing function."""
    mixed = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return np.bitwise_xor(mixed, mixed >> 31)


def fingerprints(words: Words) -> Words:
    """A hash of each row. It is additive: that of a disjoint union is the sum of its parts'."""
    halves = np.ascontiguousarray(words).view(np.uint32)
    return np.einsum("ij,j->i", halves, scramble(np.arange(halves.shape[1])), dtype=np.uint64)


def firsts(keys: NDArray[np.integer]) -> Ids:
    """The position at which each distinct key first occurs, in order."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.concatenate([[True], ordered[1:] != ordered[:-1]])[: len(keys)])
    return np.sort(np.minimum.reduceat(order, starts))


def lowest(values: NDArray[np.number], count: int) -> Ids:
    """The positions of the lowest values, ties in order. `argpartition` breaks ties by processor type."""
    if len(values) <= count:
        return np.argsort(values, kind="stable")
    within = np.flatnonzero(values <= np.partition(values, count)[count])
    return within[np.argsort(values[within], kind="stable")[:count]]


def spaced(items: Ids, count: int) -> Ids:
    """At most `count` items, evenly spread."""
    return items if len(items) <= count else items[np.arange(count) * len(items) // count]
