"""Intervals of values. Where a property has one value, an interval is searched for as two thresholds, each of
which can move alone, and is only shown as one range.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import permutations

import numpy as np

from ...ontologies.index import Ids, Index
from ...ontologies.model.concepts import (
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    Only,
    Or,
    Some,
    conjunction,
    disjunction,
)
from ...ontologies.model.literals import DataOr, Datatype, value_space
from ..scoring.score import INTERVAL
from .atoms import value_counts
from .batches import Features
from .bitsets import pack_bits
from .frontiers import row_entries
from .scales import Scale, some_value
from .scopes import Scope


def interval_features(scale: Scale, scope: Scope) -> Iterator[Features]:
    """The ranges of a rising scale that lean most to the positives, and most to the negatives."""
    owners, levels = row_entries(scale.facts, scope.individuals)
    seen, places = np.unique(levels, return_inverse=True)
    spans = list(dict.fromkeys(_spans(scope.lean[owners].astype(np.int64), places))) if len(seen) > 2 else []
    spans = [(first, end) for first, end in spans if 0 < first < end < len(seen)]
    bits = np.zeros((len(spans), len(scope)), np.bool_)
    for row, (first, end) in enumerate(spans):
        bits[row, owners[(places >= first) & (places < end)]] = True

    def concept(row: int) -> Concept:
        first, end = spans[row]
        below, low, high, above = seen[[first - 1, first, end - 1, end]].tolist()
        ends = scale.threshold(below, low), scale.ceiling(high, above)
        return conjunction(ends) if _is_single_valued(scope.index, scale.property) else _joined(*ends)

    if spans:
        yield Features(pack_bits(bits), np.full(len(spans), INTERVAL), np.ones(len(spans), np.bool_), concept)


def _spans(lean: Ids, places: Ids) -> Iterator[tuple[int, int]]:
    """For each label, the run of places with the greatest lean, and the greatest that has none of the other."""
    for own in (lean, -lean):
        # Measured from the mean, or one label's greater number of values would decide.
        for weights in (own * len(own) - own.sum(), np.where(own < 0, -np.abs(own).sum(), own)):
            running = np.append(0, np.cumsum(np.bincount(places, weights)))
            end = int((running - np.minimum.accumulate(running)).argmax())
            yield int(running[: end + 1].argmin()), end


def with_ranges(index: Index, concept: Concept) -> Concept:
    """`(d some [>= a]) and (d some [<= b])` as `d some [>= a, <= b]`, where that means the same."""

    def join(part: Concept) -> Concept:
        operands = part.operands if isinstance(part, And) else ()
        for lower, upper in permutations([each for each in operands if isinstance(each, DataSome)], 2):
            if _are_ends(lower, upper) and _is_single_valued(index, lower.property):
                return join(conjunction([*(o for o in operands if o not in (lower, upper)), _joined(lower, upper)]))
        return part

    return _rewritten(concept, join)


def with_thresholds(index: Index, concept: Concept) -> Concept:
    """The reverse of `with_ranges`."""

    def split(part: Concept) -> Concept:
        if not isinstance(part, DataSome) or {len(each.facets) for each in _datatypes(part)} != {2}:
            return part
        ends = (
            some_value(part.property, [Datatype(d.iri, (d.facets[end],)) for d in _datatypes(part)])
            for end in (0, 1)
        )
        return conjunction(ends) if _is_single_valued(index, part.property) else part

    return _rewritten(concept, split)


def _datatypes(part: DataSome) -> list[Datatype]:
    """Several where numbers are mixed, and none unless it is `some` over plain datatypes."""
    operands = part.range.operands if isinstance(part.range, DataOr) else (part.range,)
    datatypes = [operand for operand in operands if isinstance(operand, Datatype)]
    distinct = len({value_space(datatype.iri) for datatype in datatypes}) == len(operands)
    return datatypes if part.count == 1 and distinct else []


def _are_ends(lower: DataSome, upper: DataSome) -> bool:
    lows, highs = ([(d.iri, *(f.operator for f in d.facets)) for d in _datatypes(end)] for end in (lower, upper))
    expected = [[(datatype.iri, operator) for datatype in _datatypes(lower)] for operator in (">=", "<=")]
    return lower.property == upper.property and bool(lows) and [lows, highs] == expected


def _joined(lower: DataSome, upper: DataSome) -> DataSome:
    pairs = zip(_datatypes(lower), _datatypes(upper), strict=True)
    return some_value(lower.property, [Datatype(low.iri, low.facets + high.facets) for low, high in pairs])


def _is_single_valued(index: Index, property_: str) -> bool:
    return value_counts(index, property_).max(initial=0) == 1


def _rewritten(concept: Concept, rewrite: Callable[[Concept], Concept]) -> Concept:
    """Applies `rewrite` from the inside out, and leaves alone what it does not change."""
    match concept:
        case And(operands) | Or(operands):
            if (changed := tuple(_rewritten(operand, rewrite) for operand in operands)) != operands:
                concept = (conjunction if isinstance(concept, And) else disjunction)(changed)
        case Some(_, filler) | Only(_, filler) | AtLeast(_, _, filler) | AtMost(_, _, filler):
            concept = replace(concept, filler=_rewritten(filler, rewrite))
    return rewrite(concept)
