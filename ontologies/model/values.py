"""One spelling for values that two ontologies write differently."""

import hashlib
import math
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal

import numpy as np

from ...base.values import Number, folded
from .literals import (
    DATE_TIME,
    FLOAT,
    LANG_STRING,
    STRING,
    TIME,
    TIMES,
    YEAR,
    Literal,
    time_literal,
    value_of,
    value_space,
)

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:\d\d)?", re.ASCII)


def normalised_value(literal: Literal) -> str:
    """Numbers and dates by value, whatever their datatype; text without case, spacing, entities or language."""
    if _MOMENT.fullmatch(literal.lexical.strip()):
        literal = Literal(literal.lexical, DATE_TIME)
    space = value_space(literal.datatype)
    try:
        match value_of(literal):
            case bool(truth):
                return str(truth).lower()
            case float(number) if math.isfinite(number):
                return _plain(Decimal(str(np.float32(number)) if literal.datatype == FLOAT else repr(number)))
            case Decimal() | int() as position if space in TIMES and space not in (YEAR, TIME):
                return time_literal(position, space, "Z" * (space == DATE_TIME)).lexical.lower()
            case Decimal() | int() as number if space != TIME:
                return _plain(Decimal(number))
            case _:
                return folded(literal.lexical)
    except (ValueError, OverflowError):
        return folded(literal.lexical)


def loosened(text: str) -> str:
    """Only the letters and digits, without accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text)))


def _plain(number: Decimal) -> str:
    return str(Number(number))


def value_code(literal: Literal, salt: str) -> int:
    """A 32-bit hash, which is enough to tell a value from the same individual's other values."""
    return int(hashlib.sha256(f"{salt}:{normalised_value(literal)}".encode(errors="replace")).hexdigest()[:8], 16)


def single_texts(facts: Iterable[tuple[int, Literal]]) -> dict[int, str]:
    """For each individual with exactly one value: a text as it is, and a number or date in its one spelling."""
    found: dict[int, str] = {}
    for holder, literal in facts:
        is_text = literal.datatype in (STRING, LANG_STRING)
        text = literal.lexical.strip() if is_text else normalised_value(literal)
        text = text.upper() if literal.datatype in TIMES else text
        found[holder] = text if found.get(holder, text) == text else ""
    return {holder: text for holder, text in found.items() if text}
