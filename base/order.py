"""A random order of the shared individuals, or of their pairs, that both sides work out from a share of each.

docs/protocol.md specifies it.
"""

import hashlib

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
Ranks = NDArray[np.uint64]


def new_share(rng: np.random.Generator) -> str:
    return rng.bytes(16).hex()


class CommonOrder:
    def __init__(self, in_order: Ids, teachers_share: str, learners_share: str) -> None:
        """`in_order` is this side's shared individuals, in the order of their names."""
        digest = hashlib.sha256(f"ostend-3 order {teachers_share} {learners_share}".encode()).digest()
        self._keys = np.frombuffer(digest, ">u8").astype(np.uint64)
        self._places = np.zeros(int(in_order.max(initial=0)) + 1, np.uint64)
        self._places[in_order] = np.arange(len(in_order))

    def ranks(self, items: Ids, *, pairs: bool = False) -> Ranks:
        """The lowest comes first. No two shared items have the same rank, and that of any other means nothing."""
        numbers = self._places.take(items & 0xFFFFFFFF, mode="clip")
        if pairs:
            numbers += self._places.take(items >> 32, mode="clip") << np.uint64(32)
        for key in self._keys[:2]:
            numbers = _mixed(numbers ^ key)
        return numbers

    def arranged(self, items: Ids, *, pairs: bool = False) -> Ids:
        return items[np.argsort(self.ranks(items, pairs=pairs), kind="stable")]


def pairs_up_to(rank: int, individuals: int) -> int:
    """How many pairs are expected to have at most this rank. There are too many to count them."""
    return (rank + 1) * individuals**2 >> 64


def _mixed(numbers: Ranks) -> Ranks:
    """The output function of SplitMix64, which is one to one."""
    numbers = (numbers ^ numbers >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    numbers = (numbers ^ numbers >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return numbers ^ numbers >> np.uint64(31)
