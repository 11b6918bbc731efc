"""What changed between two definitions."""

import re
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import accumulate, groupby

from ...runs.schema import StepEvent

Marked = list[tuple[str, bool]]
"""A definition in pieces, each with whether the other definition lacks it."""

_TOKEN = re.compile(r"""\s*(?:'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[()]|[^\s()]+)""")
_NOT_NAMES = frozenset(("(", ")", "and", "or", "not", "some", "only", "min", "max", "exactly", "value", "inverse"))
MAX_TOKENS = 1000
"""Matching takes quadratic time, so a longer definition counts as replaced whole."""


def difference(old: str, new: str) -> tuple[Marked, Marked]:
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    words = [token.strip() for token in before], [token.strip() for token in after]
    lost, gained = [True] * len(before), [True] * len(after)
    if max(len(before), len(after)) <= MAX_TOKENS:
        for i, j, size in SequenceMatcher(None, *words, autojunk=False).get_matching_blocks():
            at_an_end = i == j == 0 or (i + size, j + size) == (len(before), len(after))
            # A stray bracket or keyword in common would only break a change into crumbs.
            if at_an_end or not _NOT_NAMES.issuperset(words[0][i : i + size]):
                lost[i : i + size] = gained[j : j + size] = [False] * size
    return _pieces(before, _balanced(words[0], lost)), _pieces(after, _balanced(words[1], gained))


def _balanced(words: list[str], changed: list[bool]) -> list[bool]:
    """Slide each change over repeated words until its brackets pair up: `(r some B) and`, not `B) and (r some`."""
    slid, start = list(changed), 0
    for is_changed, run in groupby(changed):
        end = start + len(list(run))
        for shift in _shifts(words, slid, start, end) if is_changed else ():
            depths = list(accumulate((word == "(") - (word == ")") for word in words[start + shift : end + shift]))
            if min(depths) >= 0 and depths[-1] == 0:
                slid[start:end] = [False] * (end - start)
                slid[start + shift : end + shift] = [True] * (end - start)
                break
        start = end
    return slid


def _shifts(words: list[str], changed: list[bool], start: int, end: int) -> Iterator[int]:
    """The moves of words[start:end] that leave the unchanged words reading the same."""
    yield 0
    for first, last in zip(range(start - 1, -1, -1), range(end - 1, -1, -1), strict=False):
        if changed[first] or words[first] != words[last]:
            break
        yield first - start
    for first, last in zip(range(start, len(words)), range(end, len(words)), strict=False):
        if changed[last] or words[first] != words[last]:
            break
        yield first - start + 1


def _pieces(tokens: list[str], changed: list[bool]) -> Marked:
    pieces: Marked = []
    for is_changed, run in groupby(zip(tokens, changed, strict=True), key=lambda pair: pair[1]):
        text = "".join(token for token, _ in run)
        if is_changed and (space := text[: len(text) - len(text.lstrip())]):
            pieces.append((space, False))
        pieces.append((text.lstrip() if is_changed else text, is_changed))
    return pieces


def operators(steps: Iterable[StepEvent]) -> list[str]:
    """In order, with a run of the same one counted."""
    runs = ((name, len(list(run))) for name, run in groupby(step.operator for step in steps))
    return [name if count == 1 else f"{name} ×{count}" for name, count in runs]
