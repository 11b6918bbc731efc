"""Learning from very many examples through a window: a sample, widened by what its definition gets wrong."""

from collections.abc import Callable, Iterator
from typing import TypeVar

import numpy as np

from ...ontologies.index import Ids
from ..features.bitsets import spaced
from ..fits import Examples

T = TypeVar("T")

_SIDE = 4096
_MISTAKES = 512
_WINDOWS = 4


def window(examples: Examples, mistakes: Ids | None = None) -> Examples:
    """All the examples if they are few enough; else some of each label, and some of the mistakes."""
    if len(examples.positives) + len(examples.negatives) <= 3 * _SIDE:
        return examples
    first = Examples(spaced(examples.positives, _SIDE), spaced(examples.negatives, _SIDE))
    return first if mistakes is None else _widened(first, examples, mistakes)


def through_windows(
    examples: Examples, first: Examples, solve: Callable[[Examples], T], mistakes_of: Callable[[T], Ids]
) -> Iterator[T]:
    """Solves for a growing sample of the examples, until a solution makes no mistake outside that sample."""
    shown = first
    for _ in range(_WINDOWS):
        yield (solution := solve(shown))
        if shown is examples:
            return
        unseen = np.setdiff1d(mistakes_of(solution), np.concatenate([shown.positives, shown.negatives]))
        if not len(unseen):
            return
        shown = _widened(shown, examples, unseen)


def _widened(shown: Examples, examples: Examples, mistakes: Ids) -> Examples:
    added = spaced(mistakes, _MISTAKES)
    is_positive = np.isin(added, examples.positives)
    return Examples(
        np.union1d(shown.positives, added[is_positive]), np.union1d(shown.negatives, added[~is_positive])
    )
