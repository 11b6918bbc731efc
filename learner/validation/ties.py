"""The names that no label can tell from a definition."""

from collections.abc import Sequence

import numpy as np

from ...ontologies.index import Ids
from ..fits import D
from .evidence import Evidence, contains


def ties(named: Sequence[tuple[D, Ids]], covered: Ids, evidence: Evidence) -> list[D]:
    """The names whose members differ from the covered ones only where the teacher has no such individual."""
    shared = covered[~contains(evidence.unknown, covered)]
    if not len(shared):
        return []
    return [
        name
        for name, members in named
        if len(shared) <= len(members) <= len(shared) + len(evidence.unknown)
        and contains(members, shared[:1])[0]  # This quick test rules out most names.
        and np.array_equal(members[~contains(evidence.unknown, members)], shared)
    ]
