"""Formulas that give a category: a list of codes, or bands of a number."""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
from scipy.special import bdtrc, pdtr

from ...ontologies.index import Floats, pack, unpack
from ...ontologies.model.formulas import call
from ...ontologies.model.relations import Computed, Relation
from ...tables.arrays import encoded, floats, pc, texts
from .cases import Cases, precision_of, surprise, text_key

_PURE = 0.75
"""The share of a code's cases that must have one value."""
_FUNCTIONAL = 0.9
"""If the other cases of a code predict this share of all cases, even a single case of a code is believed."""
_TELLING = 12
"""Otherwise each code needs this many bits of evidence of its own."""
_FEW = 3
_MOST_NAMED = 1000
_MOST_BANDS = 30


@dataclass(frozen=True)
class _Code:
    """One of the learner's values, and the teacher's values for the cases that have it."""

    text: str
    values: Counter[str]

    @property
    def best(self) -> str:
        return self.values.most_common(1)[0][0]

    @property
    def hits(self) -> int:
        return self.values[self.best]

    @property
    def cases(self) -> int:
        return self.values.total()


def code_lists(
    cases: Cases, source: Relation, everyone: pa.Array, categories: Collection[str]
) -> Iterator[Computed]:
    """`everyone` has the source's value for the learner's individuals, shared or not."""
    codes = _codes(cases, source)
    repeated = [code for code in codes.values() if code.cases > 1]
    if not repeated:
        return
    usual = sum((code.values for code in codes.values()), Counter[str]())
    errors = 1 - sum(code.hits for code in repeated if code.hits > 1) / sum(code.cases for code in repeated)
    is_functional = errors <= min(1 - _FUNCTIONAL, (1 - max(usual.values()) / usual.total()) / 4)
    counted = pc.value_counts(everyone.drop_null())
    rows = Counter(dict(zip(counted.field(0).to_pylist(), counted.field(1).to_pylist(), strict=True)))
    if is_functional:
        listed = _believed(codes, rows)
        listed |= _named(codes, listed, rows, categories)
    else:
        listed = {
            text: code.best for text, code in codes.items() if _is_telling(code, usual[code.best] / usual.total())
        }
    covered = sum(code.cases for code in repeated if code.text in listed)
    if len(set(listed.values())) < 2 or 2 * covered < usual.total():
        return
    if cases.is_numeric:  # 0.417 is no code for 0.41699999, which is the same number in single precision.
        are_same = np.isclose(floats(texts(list(listed))), floats(texts(list(listed.values()))), 1e-7, 0)
        listed |= {old: old for old, is_same in zip(listed, are_same, strict=True) if is_same}
    changed = {old: new for old, new in listed.items() if old != new}
    if len(changed) > 0.3 * len(listed) or not is_functional:
        yield _listing("recode", source, listed)
        return
    # The rest stay as they are, so one wrong cell must not be taken for another spelling.
    if changed := {
        old: new
        for old, new in changed.items()
        if old not in codes or codes[old].hits > 1 or text_key(old) == text_key(new)
    }:
        yield _listing("respell", source, changed)


def _codes(cases: Cases, source: Relation) -> dict[str, _Code]:
    """None, if they plainly do not determine the teacher's values."""
    distinct, codes = encoded(cases.evaluator.values(source))
    known = codes >= 0
    if not 2 <= len(distinct) <= 0.8 * known.sum() or len(cases.distinct) < 2:
        return {}
    pairs, counts = np.unique(pack(codes[known], cases.codes[known]), return_counts=True)
    olds, news = unpack(pairs)
    if np.maximum.reduceat(counts, np.flatnonzero(np.diff(olds, prepend=-1))).sum() < 0.4 * known.sum():
        return {}
    found = [_Code(text, Counter()) for text in distinct.to_pylist()]
    for old, new, count in zip(olds.tolist(), cases.distinct.take(news).to_pylist(), counts.tolist(), strict=True):
        found[old].values[new] = count
    return {code.text: code for code in found}


def _believed(codes: dict[str, _Code], rows: Counter[str]) -> dict[str, str]:
    """The codes whose cases agree. A few cases may be wrong cells or wrong links, and two things give that away.

    Such a code is linked far more rarely than the rest, as where the teacher does not cover a country at all. Or it
    takes a value that another code has, in a list that is otherwise one to one.
    """
    pure = [code for code in codes.values() if code.hits >= _PURE * code.cases or (code.hits, code.cases) == (2, 3)]
    linked = sum(code.cases for code in codes.values()) / max(sum(rows[text] for text in codes), 1)
    owners = Counter(code.best for code in pure if code.hits > 1)
    is_one_to_one = len(owners) >= max(4, 0.9 * owners.total())
    return {
        code.text: code.best
        for code in pure
        if code.hits > _FEW
        or _words(code.best) <= _words(code.text)
        or not (
            pdtr(code.cases, linked * rows[code.text]) < 0.001
            or (is_one_to_one and code.hits == 1 and code.best in owners)
        )
    }


def _named(
    codes: dict[str, _Code], listed: dict[str, str], rows: Counter[str], categories: Collection[str]
) -> dict[str, str]:
    """The codes that few cases have, or none, and that name one of the teacher's categories.

    `Wind Onshore` names `Wind` only where the settled codes, such as `Fossil Gas`, show that this holds.
    """
    words = {each: own for each in categories if len(each) > 2 and not each.isdigit() and (own := _words(each))}

    def named(text: str) -> str | None:
        own = _words(text)
        found = [each for each in words if words[each] == own] or [each for each in words if words[each] < own]
        return found[0] if len(found) == 1 else None

    names = {text: name for text in (rows if len(rows) <= _MOST_NAMED else ()) if (name := named(text))}
    checks = [
        name == listed[text] for text, name in names.items() if text in listed and words[name] != _words(text)
    ]
    holds = len(checks) >= 3 and sum(checks) >= 0.9 * len(checks)
    return {
        text: name
        for text, name in names.items()
        if (holds or text_key(text) == text_key(name))
        and (text not in codes or codes[text].cases <= 2 or 2 * codes[text].values[name] >= codes[text].cases)
    }


def _is_telling(code: _Code, rate: float) -> bool:
    """Whether its cases alone show its value, which so large a share of all cases has."""
    is_pure = code.cases - code.hits <= min(0.1, (1 - rate) / 4) * code.cases
    return is_pure and surprise(code.hits, code.cases, rate) >= _TELLING


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _listing(function: str, source: Relation, codes: dict[str, str]) -> Computed:
    return call(function, source, *(text for pair in sorted(codes.items()) for text in pair))


def bands(cases: Cases, source: Relation, numbers: Floats) -> Iterator[Computed]:
    """Each value gets one interval, in the order of their medians. A few numbers are codes instead."""
    known = ~np.isnan(numbers)
    x, y = numbers[known], cases.codes[known]
    labels = np.flatnonzero(np.bincount(y) > 1).tolist() if len(y) else []
    if len(labels) < 2 or len(labels) > 4 * _MOST_BANDS or len(np.unique(x)) < 2 * len(labels):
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
    if not 2 <= len(spans) <= _MOST_BANDS:
        return
    cuts = [_roundest(float(below), float(above)) for (_, _, below), (_, above, _) in pairwise(spans)]
    order = [label for label, _, _ in spans]
    step = 10.0 ** -max(precision_of(cases.evaluator.values(source)), 0)
    if not _is_blurred(x, y, order, np.array(cuts, float), step):
        names = cases.distinct.take(order).to_pylist()
        yield call(
            "bands", source, names[0], *(text for pair in zip(cuts, names[1:], strict=True) for text in pair)
        )


def _is_blurred(x: Floats, y: np.ndarray, order: list[int], cuts: Floats, step: float) -> bool:
    """Whether the cases with the next band's value gather at the limits, where wrong cells would be spread evenly.

    Then the number only goes with the value, as longitude does with the time zone, and does not define it.
    A number within its own rounding, `step`, of a limit may fall on either side, and is left out.
    """
    clear = np.flatnonzero(np.abs(x[:, None] - cuts).min(axis=1) > step * (1 + 1e-6))
    clear = clear[np.argsort(x[clear], kind="stable")]
    offsets = np.arange(len(clear))[:, None] + 0.5 - np.searchsorted(x[clear], cuts)
    nearest = np.abs(offsets).argmin(axis=1)
    offset = offsets[np.arange(len(clear)), nearest]
    is_across = y[clear] == np.array(order)[nearest + (offset < 0)]
    if not is_across.any():
        return False
    is_near = np.abs(offset) <= np.quantile(np.abs(offset), 0.25)
    return bool(bdtrc(is_across[is_near].sum() - 1, is_across.sum(), is_near.mean()) < 0.001)


def _roundest(below: float, above: float) -> str:
    """The number with the fewest digits that is over `below` and at most `above`."""
    for digits in range(-math.ceil(math.log10(max(abs(below), abs(above)))), 15):
        for step in (1, 0.5, 0.25):
            unit = step * 10.0**-digits
            for whole in (round((below + above) / 2 / unit), math.floor(above / unit + 1e-9)):
                if below < (cut := round(whole * unit, digits + 2)) <= above:
                    return np.format_float_positional(cut + 0.0, trim="-")
    return np.format_float_positional(above, trim="-")
