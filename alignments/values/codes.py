"""Formulas that give a category: a list of codes, or bands of a number."""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa

from ...ontologies.index import Floats, pack, unpack
from ...ontologies.model.formulas import call
from ...ontologies.model.relations import Computed, Relation
from ...tables.arrays import encoded, floats, pc
from .cases import Cases, surprise, text_key

_PURE = 0.75
"""The share of a code's cases that must have one value."""
_FUNCTIONAL = 0.9
"""If the other cases of a code predict this share of all cases, even a single case of a code is believed."""
_TELLING = 12
"""Otherwise each code needs this many bits of evidence of its own."""
_MOST_BANDS = 30


def code_lists(
    cases: Cases, source: Relation, everyone: pa.Array, categories: Collection[str]
) -> Iterator[Computed]:
    """`everyone` has the source's value for each of the learner's individuals, shared or not."""
    distinct, codes = encoded(cases.evaluator.values(source))
    known = codes >= 0
    if len(distinct) < 2 or len(distinct) > 0.8 * known.sum() or len(cases.distinct) < 2:
        return
    pairs, counts = np.unique(pack(codes[known], cases.codes[known]), return_counts=True)
    olds, news = unpack(pairs)
    order = np.lexsort((-counts, olds))
    best = order[np.searchsorted(olds[order], np.arange(len(distinct)))]
    totals, hits = np.bincount(codes[known]), counts[best]
    repeated = totals > 1
    share = hits[repeated & (hits > 1)].sum() / totals[repeated].sum()
    if share < 0.4:
        return
    usual = np.bincount(cases.codes[known], minlength=len(cases.distinct)) / known.sum()
    baseline = usual.max()
    is_functional = share >= _FUNCTIONAL and 1 - share <= (1 - baseline) / 4
    kept = (hits >= _PURE * totals) | ((totals == 3) & (hits == 2))
    if not is_functional:
        rates = usual[news[best]]
        evidence = np.array(list(map(surprise, hits.tolist(), totals.tolist(), rates.tolist())))
        kept &= (evidence >= _TELLING) & (totals - hits <= np.minimum(0.15, (1 - rates) / 4) * totals)
    texts, targets = distinct.to_pylist(), cases.distinct.take(news[best]).to_pylist()
    listed = {old: new for old, new, is_kept in zip(texts, targets, kept, strict=True) if is_kept}
    if is_functional and np.isnan(floats(distinct)).all():
        # A code that no case settles still means the teacher's category of the same name.
        by_key = {text_key(each): each for each in categories if len(each) > 3}
        settled = {text for text, total in zip(texts, totals, strict=True) if total > 2}
        for text in pc.unique(everyone.drop_null()).to_pylist():
            if text not in settled and text_key(text) in by_key:
                listed[text] = by_key[text_key(text)]
    covered = pc.sum(pc.is_in(everyone, pa.array(list(listed), pa.string()))).as_py() or 0
    if len(set(listed.values())) < 2 or 2 * covered < len(everyone) - everyone.null_count:
        return
    changed = {old: new for old, new in listed.items() if old != new}
    if len(changed) > 0.3 * len(listed) or not is_functional:
        yield _listing("recode", source, listed)
    # The rest stay as they are, so one wrong cell must not be taken for another spelling.
    elif changed := {
        old: new
        for old, new in changed.items()
        if text_key(old) == text_key(new) or (old in texts and hits[texts.index(old)] > 1)
    }:
        yield _listing("respell", source, changed)


def _listing(function: str, source: Relation, codes: dict[str, str]) -> Computed:
    return call(function, source, *(text for pair in sorted(codes.items()) for text in pair))


def bands(cases: Cases, source: Relation, numbers: Floats) -> Iterator[Computed]:
    """Each value gets one interval, in the order of their medians."""
    known = ~np.isnan(numbers)
    x, y = numbers[known], cases.codes[known]
    labels = np.flatnonzero(np.bincount(y) > 1).tolist() if len(y) else []
    if len(labels) < 2 or len(labels) > 4 * _MOST_BANDS or len(np.unique(x)) <= len(labels):
        return
    labels.sort(key=lambda label: np.median(x[y == label]))
    points, at = np.unique(x, return_inverse=True)
    # best[i] is the most cases that the labels so far get right among the first i points.
    best, starts = np.zeros(len(points) + 1), []
    for number, label in enumerate(labels):
        inside = np.append(0, np.cumsum(np.bincount(at[y == label], minlength=len(points))))
        gain = best - inside if number else np.append(0, np.full(len(points), -np.inf))
        peak = np.maximum.accumulate(gain)
        starts.append(np.maximum.accumulate(np.where(gain >= peak, np.arange(len(gain)), 0)))
        best = peak + inside
    if best[-1] < 0.7 * len(x):
        return
    spans, end = [], len(points)
    for label, own in zip(labels[::-1], starts[::-1], strict=True):
        inside = np.unique(at[(y == label) & (at >= own[end]) & (at < end)])
        if np.sum((y == label) & np.isin(at, inside)) > 1:
            spans.insert(0, (label, points[inside[0]], points[inside[-1]]))
        end = own[end]
    if 2 <= len(spans) <= _MOST_BANDS:
        arguments = [cases.distinct[spans[0][0]].as_py()]
        for (_, _, below), (label, above, _) in pairwise(spans):
            arguments += [_roundest(float(below), float(above)), cases.distinct[label].as_py()]
        yield call("bands", source, *arguments)


def _roundest(below: float, above: float) -> str:
    """The number with the fewest digits that is over `below` and at most `above`."""
    for digits in range(-math.ceil(math.log10(max(abs(below), abs(above)))), 15):
        for step in (1, 0.5, 0.25):
            unit = step * 10.0**-digits
            for whole in (round((below + above) / 2 / unit), math.floor(above / unit + 1e-9)):
                if below < (cut := round(whole * unit, digits + 2)) <= above:
                    return np.format_float_positional(cut + 0.0, trim="-")
    return np.format_float_positional(above, trim="-")
