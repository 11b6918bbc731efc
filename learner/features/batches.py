"""A batch of concepts, with what each says of some individuals."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ...ontologies.index import Ids
from ...ontologies.model.concepts import Concept
from .bitsets import Words, fingerprints, firsts


@dataclass(frozen=True, slots=True)
class Features:
    """A row of `words` for each concept. Few of the concepts are ever built, so `concept` makes them on demand."""

    words: Words
    costs: Ids
    concept: Callable[[int], Concept]

    @staticmethod
    def unpriced(words: Words, concept: Callable[[int], Concept]) -> "Features":
        """For searches that go by length or depth."""
        return Features(words, np.zeros(len(words), np.int64), concept)

    def __len__(self) -> int:
        return len(self.costs)

    def take(self, rows: Ids) -> "Features":
        concept = self.concept
        return Features(self.words[rows], self.costs[rows], lambda row: concept(int(rows[row])))

    def distinct(self) -> "Features":
        """The cheapest with each extension, cheapest first."""
        order = np.argsort(self.costs.astype(np.int16), kind="stable")
        return self.take(order[firsts(fingerprints(self.words)[order])])


def joined(batches: Sequence[Features]) -> Features:
    starts = [0, *accumulate(map(len, batches))]
    makers = [batch.concept for batch in batches]

    def concept(row: int) -> Concept:
        batch = bisect_right(starts, row) - 1
        return makers[batch](row - starts[batch])

    return Features(
        np.concatenate([batch.words for batch in batches]),
        np.concatenate([batch.costs for batch in batches]),
        concept,
    )
