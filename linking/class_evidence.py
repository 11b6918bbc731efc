"""What classes say against a link. They never speak for one, so that links remain evidence for aligning classes."""

import numpy as np

from ..ontologies.index import Bits, Floats, Ids, pack, unpack
from .arrays import sums


def class_evidence(first: Ids, second: Ids, pairs: Ids, linked: Bits) -> Floats:
    """The log of how much rarer each pair's two sets of classes are among the other links than chance would be."""
    ours, theirs = first[unpack(pairs)[0]], second[unpack(pairs)[1]]
    both = np.unique(pack(ours, theirs), return_inverse=True)[1]
    together, here, there = (sums(groups, linked, 1)[groups] - linked for groups in (both, ours, theirs))
    return np.minimum(np.log((together + 1) / (here * there / max(linked.sum(), 1) + 1)), 0)
