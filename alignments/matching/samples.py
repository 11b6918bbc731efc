"""Lists of only an entity's first members in a common order. Up to the last of them, such a list is exact."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...base.order import CommonOrder, Ranks
from ...ontologies.index import Ids, unpack
from ...ontologies.model.relations import TermKind

FIRST_MEMBERS, GROWTH = 25, 2
"""A learner first asks for this many members, and then each time for so many times as many."""
NO_CUT = np.iinfo(np.uint64).max


def ranks_of(order: CommonOrder, items: Ids, kind: TermKind) -> Ranks:
    """A value has the rank of its holder."""
    if kind == "data-property":
        return order.ranks(unpack(items)[0])
    return order.ranks(items, pairs=kind == "property")


@dataclass(frozen=True, eq=False)
class Samples:
    partial: frozenset[str]
    """The entities whose lists are samples."""
    shares: tuple[str, str]
    """The teacher's and the learner's."""
    in_order: Ids
    """The shared individuals, in the order of their names."""

    @cached_property
    def order(self) -> CommonOrder:
        return CommonOrder(self.in_order, *self.shares)
