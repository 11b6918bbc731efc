"""Formulas that cut and join text. Each of a few cases suggests a template, and the common ones are tried."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ...base.dates import read_dates
from ...ontologies.index.formulas import Evaluator
from ...ontologies.model.formulas import call
from ...ontologies.model.relations import Relation
from ...tables.arrays import matching
from ...tables.dates import pattern_of
from .cases import Cases

_EXAMPLES = 40
_TEMPLATES = 6
_LONGEST = 200
_SEPARATORS = ",;|@/:(#_-. "
"""Of two that split the cases alike, the earlier is less likely to occur inside a part."""
_SPLITS = ("before", "after", "before_last", "after_last")
Template = tuple[Relation | str, ...]


def text_formulas(cases: Cases, sources: Sequence[Relation]) -> Iterator[Relation]:
    examples = np.unique(np.linspace(0, cases.size - 1, _EXAMPLES).astype(int))
    targets = [cases.told.texts[int(each)] for each in examples]
    evaluator = Evaluator(cases.evaluator.index, cases.told.subjects[examples])
    pieces: dict[Relation, list[str | None]] = {}
    for source in sources:
        yield from _dates(evaluator, source, targets)
        for piece in _pieces(evaluator, source, targets):
            values = evaluator.values(piece).to_pylist()
            inside = sum(
                bool(value) and value.lower() in text.lower() for value, text in zip(values, targets, strict=True)
            )
            if inside and 2 * inside >= sum(map(bool, values)):
                pieces[piece] = values
    # Of the pieces that fit one case, the one that fits the most cases is taken.
    fitted = {
        piece: sum(bool(v) and v.lower() in t.lower() for v, t in zip(values, targets, strict=True))
        for piece, values in pieces.items()
    }
    order = sorted(pieces, key=lambda piece: -fitted[piece])
    votes = Counter(
        _template(target, [(piece, value.lower()) for piece in order if (value := pieces[piece][at])])
        for at, target in enumerate(targets)
        if len(target) <= _LONGEST
    )
    for template, count in votes.most_common(_TEMPLATES):
        if count > 1 and not all(isinstance(part, str) for part in template):
            parts = [part if isinstance(part, str) else _cased(part, pieces[part], targets) for part in template]
            yield parts[0] if len(parts) == 1 and not isinstance(parts[0], str) else call("join", *parts)


def _dates(evaluator: Evaluator, source: Relation, targets: list[str]) -> Iterator[Relation]:
    """A table's dates are read as such already. In a graph they may be text, in any spelling."""
    values = evaluator.values(source).drop_null().to_pylist()
    days = [(text, day) for text, day in zip(targets, read_dates(targets), strict=True) if day]
    if 2 * len(days) > len(targets) and 2 * sum(map(bool, read_dates(values))) > len(values):
        yield call("date", source, pattern_of([text for text, _ in days], [day for _, day in days]))


def _pieces(evaluator: Evaluator, source: Relation, targets: list[str]) -> Iterator[Relation]:
    values = evaluator.values(source).drop_null()
    if not len(values):
        return
    yield source
    if matching(values, r"^\d{4}-\d\d-\d\d").all():
        yield from (call(function, source) for function in ("year", "month", "day"))
    elif matching(values, r"^\d+$").all():
        widths = Counter(len(run) for text in targets for run in re.findall(r"(?<!\d)0\d+", text))
        yield from (call("pad", source, width) for width, _ in widths.most_common(2) if width < 100)
    texts = values.to_pylist()
    for separator in _SEPARATORS if not matching(values, r"^-?[\d.]+$").all() else "":
        counts = [text.count(separator) for text in texts]
        if 2 * sum(map(bool, counts)) > len(texts):
            yield from (call(function, source, separator) for function in _SPLITS[: 2 if max(counts) == 1 else 4])
            rest = call("after", source, separator)
            for other in _SEPARATORS + ")":
                if 2 * sum(other in text.partition(separator)[2].strip() for text in texts) > len(texts):
                    yield call("before", rest, other)
    length, count = Counter(map(len, targets)).most_common(1)[0]
    if 1 < length < min(100, max(map(len, texts))) and 2 * count > len(targets):
        yield from (call("left", source, length), call("right", source, length))
    yield call("left", source, 1)


def _template(target: str, pieces: list[tuple[Relation, str]]) -> Template:
    """From left to right, the longest piece that fits. A short one must be a whole word, or an initial."""
    lower, parts, at = target.lower(), list[Relation | str](), 0

    def fits(value: str) -> bool:
        end = at + len(value)
        if not lower.startswith(value, at):
            return False
        is_start = not at or not isinstance(parts[-1], str) or _is_border(lower, at)
        goes_on = any(len(other) > 2 and lower.startswith(other, end) for _, other in pieces)
        return is_start and (_is_border(lower, end) or goes_on or end + 1 == len(lower))

    while at < len(target) and len(lower) == len(target):
        if fitting := [each for each in pieces if fits(each[1])]:
            piece, value = max(fitting, key=lambda each: len(each[1]))
            parts.append(piece)
            at += len(value)
        else:
            last = parts.pop() if parts and isinstance(parts[-1], str) else ""
            parts.append(f"{last}{target[at]}")
            at += 1
    return tuple(parts)


def _is_border(text: str, at: int) -> bool:
    pair = text[at - 1 : at + 1]
    return at == len(text) or not (pair.isalpha() or pair.isdigit())


def _cased(piece: Relation, values: list[str | None], targets: list[str]) -> Relation:
    def hits(function: str) -> int:
        cased = (value and (getattr(value, function)() if function else value) for value in values)
        return sum(bool(value and value in target) for value, target in zip(cased, targets, strict=True))

    function = max(("", "upper", "lower", "title"), key=hits)
    return call(function, piece) if function else piece
