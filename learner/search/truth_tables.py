"""Every Boolean function of a few features at once. It finds parity, where no feature says anything by itself."""

from itertools import combinations
from math import comb

import numpy as np

from ...ontologies.index import Bits
from ...ontologies.model.concepts import BOTTOM, TOP, Concept, conjunction, disjunction, negation
from ..features.batches import Features
from ..features.bitsets import fingerprints, firsts, spread, tally, unpack_bits

_MOST_CELLS = 5000
_MOST_FEATURES = 64


def variables(features: Features, count: int) -> Features:
    """The cheapest features on `count` examples, the most even first, without the negation of any."""
    features = features.take(np.argsort(features.costs, kind="stable")[: 8 * _MOST_FEATURES])
    held = tally(features.words)
    order = np.lexsort((np.abs(2 * held - count), features.costs))
    features = features.take(order[(held[order] > 0) & (held[order] < count)])
    everyone = np.bitwise_or.reduce(features.words)
    signless = (features.words ^ spread(features.words[:, 0] & np.uint64(1) > 0)) & everyone
    return features.take(firsts(fingerprints(signless))[:_MOST_FEATURES])


def best_function(features: Features, labels: Bits, arity: int) -> tuple[int, Concept]:
    """The fewest errors that any function of `arity` features makes, and that function.

    The best function of given features takes the majority in each cell of their truth table, so only the sets of
    features are enumerated. All but one of a set come from the first 50, 16 or 10, for 3, 4 or 5 features.
    """
    bits = unpack_bits(features.words, len(labels))
    room = max(n for n in range(arity - 1, len(bits) + 1) if comb(n, arity - 1) << (arity - 1) <= _MOST_CELLS)
    sets = np.array(list(combinations(range(room), arity - 1)))
    cells = np.where(labels, 1, -1).astype(np.int8)[None, None]
    for column in sets.T:
        cells = np.concatenate([cells * bits[column], cells * ~bits[column]])
    # For each cell, count the positives minus the negatives: among the examples that have each possible last
    # feature, and, in the final column, among all.
    sums = cells.reshape(-1, len(labels)).astype(np.float32) @ np.vstack([bits, np.ones_like(labels)]).T.astype("f")
    margins = (np.abs(sums[:, :-1]) + np.abs(sums[:, -1:] - sums[:, :-1])).reshape(len(cells), -1).sum(axis=0)
    first, last = divmod(int(margins.argmax()), len(bits))
    chosen = [(features.concept(row), bits[row]) for row in (*sets[first].tolist(), last)]
    return (len(labels) - int(margins.max())) // 2, _expansion(chosen, labels, np.ones_like(labels)) or BOTTOM


def _expansion(features: list[tuple[Concept, Bits]], labels: Bits, cell: Bits) -> Concept | None:
    """The Shannon expansion (F ⊓ f₁) ⊔ (¬F ⊓ f₀).

    None stands for a cell with no example, where any value will do.
    """
    if not cell.any():
        return None
    if not features:
        return TOP if 2 * labels[cell].sum() >= cell.sum() else BOTTOM
    (feature, held), *rest = features
    inside, outside = _expansion(rest, labels, cell & held), _expansion(rest, labels, cell & ~held)
    if inside is None or outside is None or inside == outside:
        return inside or outside
    return disjunction((conjunction((feature, inside)), conjunction((negation(feature), outside))))
