"""Thresholds and intervals on ordered data properties."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, localcontext
from itertools import permutations
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ...ontologies.index import Column, Ids, Index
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
    subconcepts,
)
from ...ontologies.model.literals import (
    CALENDAR,
    DECIMAL,
    DOUBLE,
    DURATION,
    FLOAT,
    INTEGER,
    INTEGER_BOUNDS,
    TIMES,
    DataOr,
    Datatype,
    Facet,
    Literal,
    has_zone,
    is_ordered,
    is_valid,
    time_literal,
    value_of,
    value_space,
)
from ...ontologies.model.times import MONTH
from ..scoring.score import INTERVAL, Scoring
from .atoms import value_counts
from .batches import Features
from .bitsets import pack_bits
from .calendars import bounds_between, instant
from .holes import Hole, holes
from .neighbourhood import Frontier, row_entries

_NUMBERS = (DECIMAL, DOUBLE, FLOAT)


@dataclass(frozen=True, eq=False)
class Scale:
    """One property's comparable values, in the direction of `>=` (rising) or `<=` (falling).

    The values have levels from 1 up in that direction, and a threshold takes a level and all above it.
    """

    property: str
    datatypes: tuple[str, ...]
    """Several where kinds of number or of date are mixed: OWL keeps them apart, so each needs a range."""
    literals: Sequence[Literal]
    rising: bool
    subjects: Ids
    levels: Ids
    """The highest level of each of the sorted `subjects`."""
    facts: csr_array
    """A row for each individual, and a column for each of its levels on the rising scale."""
    zone: str
    """How the zone of a bound is written, where times of day are mixed with dates."""

    def at(self, individuals: Ids) -> Ids:
        """Each individual's highest level, or 0 if it has no value."""
        places = np.minimum(np.searchsorted(self.subjects, individuals), len(self.subjects) - 1)
        return np.where(self.subjects[places] == individuals, self.levels[places], 0)

    def threshold(self, excluded: int, included: int) -> DataSome:
        """The restriction whose bound lies in the middle of the gap between two levels."""
        outer, inner = self._literal(max(excluded, 1)), self._literal(included)
        if len(self.datatypes) > 1 and self.datatypes[0] in CALENDAR:
            low, high = sorted(map(instant, (outer, inner)))
            bounds = bounds_between(low, high, self.datatypes, self.rising, self.zone)
        else:
            bounds = [_between(outer, inner, datatype) for datatype in self.datatypes]
        pairs = zip(self.datatypes, bounds, strict=True)
        return some_value(self.property, [Datatype(iri, (Facet(self._operator(), bound),)) for iri, bound in pairs])

    def ceiling(self, included: int, excluded: int) -> DataSome:
        """The threshold that faces the other way: it takes a level and all below it."""
        top = len(self.literals) + 1
        return replace(self, rising=not self.rising).threshold(top - excluded, top - included)

    def level_of(self, concept: Concept) -> int | None:
        """The lowest level that the concept takes, if it is a threshold on this scale."""
        if not isinstance(concept, DataSome) or concept.property != self.property or concept.count != 1:
            return None
        ranges = _datatypes(concept)
        shapes = {(each.iri in self.datatypes, *(facet.operator for facet in each.facets)) for each in ranges}
        if shapes != {(True, self._operator())}:
            return None
        # A coarser datatype, such as a year among dates, has its bound rounded inwards. So the outermost bound is
        # the one that marks the real cut.
        bounds = [_magnitude(each.facets[0].bound) for each in ranges]
        if self.rising:
            return bisect_left(self.literals, min(bounds), key=_magnitude) + 1
        return len(self.literals) - bisect_right(self.literals, max(bounds), key=_magnitude) + 1

    def _operator(self) -> str:
        return ">=" if self.rising else "<="

    def _literal(self, level: int) -> Literal:
        return self.literals[level - 1 if self.rising else -level]


def some_value(property_: str, ranges: Sequence[Datatype]) -> DataSome:
    """The restriction to a value in any of the ranges."""
    return DataSome(property_, ranges[0] if len(ranges) == 1 else DataOr(tuple(ranges)))


def scales_of(index: Index, property_: str) -> list[Scale]:
    columns = [column for column in index.columns[property_] if is_ordered(column.space)]
    groups = [[column for column in columns if column.space in kinds] for kinds in (_NUMBERS, CALENDAR)]
    groups += [[column] for column in columns if column.space not in (*_NUMBERS, *CALENDAR)]
    scales = []
    for group in filter(None, groups):
        literals, subjects, ranks = _merged(group)
        if len(literals) < 2:
            continue
        datatypes = tuple(map(_datatype, group))
        zone = "+00:00" * any(has_zone(column.literals[0]) for column in group)
        facts = csr_array((np.ones(len(ranks), np.bool_), (subjects, ranks + 1)), (index.size, len(literals) + 1))
        for rising, levels in ((True, ranks + 1), (False, len(literals) - ranks)):
            highest = np.zeros(index.size, np.int64)
            np.maximum.at(highest, subjects, levels)
            holders = np.flatnonzero(highest)
            scales.append(Scale(property_, datatypes, literals, rising, holders, highest[holders], facts, zone))
    return scales


def _merged(columns: list[Column]) -> tuple[Sequence[Literal], Ids, Ids]:
    if len(columns) == 1:
        return columns[0].literals, columns[0].subjects, columns[0].ranks
    magnitudes = [[_magnitude(literal) for literal in column.literals] for column in columns]
    spelling = {
        m: x for c, own in zip(columns, magnitudes, strict=True) for m, x in zip(own, c.literals, strict=True)
    }
    rank = {magnitude: position for position, magnitude in enumerate(sorted(spelling))}
    ranks = [
        np.array([rank[m] for m in own], np.int64)[c.ranks] for c, own in zip(columns, magnitudes, strict=True)
    ]
    return [spelling[m] for m in rank], np.concatenate([c.subjects for c in columns]), np.concatenate(ranks)


def _datatype(column: Column) -> str:
    whole = column.space == DECIMAL and all(literal.datatype in INTEGER_BOUNDS for literal in column.literals)
    return INTEGER if whole else column.space


def _magnitude(literal: Literal) -> Any:
    """A value that compares across the kinds of number, or of date."""
    if value_space(literal.datatype) in CALENDAR:
        return instant(literal)
    value = value_of(literal)
    if isinstance(value, float):
        # Use the text as written, so that the float 0.1 and the decimal 0.1 are the same level.
        return Decimal(literal.lexical.strip()) if 0 < abs(value) < float("inf") else Decimal(value)
    return value


def _between(outer: Literal, inner: Literal, datatype: str) -> Literal:
    """A round value near the middle of the gap, that may equal `inner` but never `outer`."""
    if datatype in TIMES:
        return _time_between(value_of(outer), value_of(inner), inner)
    far, near = _magnitude(outer), _magnitude(inner)
    number = _number_between(far, near)
    if datatype == INTEGER:
        number = number.to_integral_value("ROUND_CEILING" if near >= far else "ROUND_FLOOR")
    if number.is_infinite():
        if datatype in (DOUBLE, FLOAT):
            return Literal("INF" if number > 0 else "-INF", datatype)
        number = Decimal("1e309").copy_sign(number)
    plain = datatype not in (DOUBLE, FLOAT) or abs(number.adjusted()) < 16
    bound = Literal(format(number or Decimal(0), "f" if plain else "E"), datatype)
    rounded_away = value_space(outer.datatype) == datatype == inner.datatype and value_of(bound) == value_of(outer)
    return inner if rounded_away else bound


def _number_between(far: Decimal, near: Decimal) -> Decimal:
    if far == near or far.is_infinite() or near.is_infinite():
        return near
    with localcontext(prec=1000):
        middle, slack = (far + near) / 2, abs(far - near) / 10
        for digits in range(-slack.adjusted() - 2, -slack.adjusted() + 1):
            if abs(round(middle, digits) - middle) <= slack:
                return round(middle, digits).normalize()
        return middle


def _time_between(far: Any, near: Any, inner: Literal) -> Literal:
    space, half = value_space(inner.datatype), Decimal(far - near) / 2
    steps = TIMES[space].round_steps
    if not steps:
        return time_literal(near + int(half), space)
    if space == DURATION and far % MONTH and near % MONTH:  # A month has no fixed number of days.
        steps = [step for step in steps if step < MONTH]
    rounded = (round((near + half) / step) * step for step in steps)
    position = next((p for p in rounded if abs(p - near - half) <= abs(half) / 2), near)
    bound = time_literal(position, space, "+00:00" * has_zone(inner))
    # A zone can put a time of day before midnight or after the next.
    return bound if is_valid(bound) and value_of(bound) == position else inner


def interval_features(scale: Scale, frontier: Frontier) -> Iterator[Features]:
    """The intervals of a rising scale that best pick out the positives, and the negatives."""
    owners, levels = row_entries(scale.facts, frontier.ids)
    seen, places = np.unique(levels, return_inverse=True)
    spans = list(dict.fromkeys(_spans(frontier.lean[owners].astype(np.int64), places))) if len(seen) > 2 else []
    spans = [(first, end) for first, end in spans if 0 < first < end < len(seen)]
    bits = np.zeros((len(spans), frontier.size), np.bool_)
    for row, (first, end) in enumerate(spans):
        bits[row, owners[(places >= first) & (places < end)]] = True

    def concept(row: int) -> Concept:
        first, end = spans[row]
        below, low, high, above = seen[[first - 1, first, end - 1, end]].tolist()
        ends = scale.threshold(below, low), scale.ceiling(high, above)
        return conjunction(ends) if _is_single_valued(frontier.index, scale.property) else _joined(*ends)

    if spans:
        yield Features(pack_bits(bits), np.full(len(spans), INTERVAL), concept)


def _spans(lean: Ids, places: Ids) -> Iterator[tuple[int, int]]:
    """For each label, two runs of values (maximum subarrays): the best overall, and the best with no error."""
    for own in (lean, -lean):
        # The first weights are centred on their mean. Otherwise the label with more values would dominate.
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
    """The datatypes of `d some (T₁ or T₂ …)`, if their value spaces differ. Otherwise none."""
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


_REACH = 128
"""How far a threshold may move, counted in the examples' distinct values."""


def centred(concept: Concept, frontier: Frontier, scales: list[Scale], scoring: Scoring | None = None) -> Concept:
    """Move each threshold to the middle of its gap or, given a `scoring`, of the nearest with fewest errors."""
    for position in range(sum(isinstance(part, DataSome) for part in subconcepts(concept))):
        places = [hole for hole in holes(concept, frontier) if isinstance(hole.part, DataSome)]
        for scale in scales if position < len(places) else ():
            if (level := scale.level_of(places[position].part)) is not None:
                concept = _moved(places[position], scale, level, scoring) or concept
    return concept


def _moved(hole: Hole, scale: Scale, level: int, scoring: Scoring | None) -> Concept | None:
    levels = scale.at(hole.level.frontier.ids)
    seen = np.unique(levels[levels > 0])
    now = int(np.searchsorted(seen, level))
    if not 0 < now < len(seen):
        return None
    cuts = np.arange(max(1, now - _REACH), min(len(seen), now + _REACH))
    outcomes = hole.evaluate(pack_bits(levels[:, None] >= seen[cuts]), len(cuts))
    best = np.lexsort((np.abs(cuts - now), scoring.errors(outcomes)))[0] if scoring else now - cuts[0]
    alike = cuts[(outcomes == outcomes[best]).all(axis=1)]
    return hole.put(scale.threshold(int(seen[alike[0] - 1]), int(seen[alike[-1]])))
