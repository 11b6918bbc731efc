"""Data values, and the ranges that class expressions pick them by."""

import math
import re
import struct
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

XSD = "http://www.w3.org/2001/XMLSchema#"
ANY_LITERAL = "http://www.w3.org/2000/01/rdf-schema#Literal"
LANG_STRING = "http://www.w3.org/1999/02/22-rdf-syntax-ns#langString"
BOOLEAN, DATE, DATE_TIME, YEAR = XSD + "boolean", XSD + "date", XSD + "dateTime", XSD + "gYear"
DECIMAL, DOUBLE, FLOAT = XSD + "decimal", XSD + "double", XSD + "float"
INTEGER, STRING = XSD + "integer", XSD + "string"

INTEGER_BOUNDS: dict[str, tuple[float, float]] = {
    INTEGER: (-math.inf, math.inf),
    XSD + "nonNegativeInteger": (0, math.inf),
    XSD + "positiveInteger": (1, math.inf),
    XSD + "nonPositiveInteger": (-math.inf, 0),
    XSD + "negativeInteger": (-math.inf, -1),
    **{
        XSD + name: (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
        for name, bits in (("byte", 8), ("short", 16), ("int", 32), ("long", 64))
    },
    **{
        XSD + "unsigned" + name: (0, 2**bits - 1)
        for name, bits in (("Byte", 8), ("Short", 16), ("Int", 32), ("Long", 64))
    },
}
ORDERED_SPACES = frozenset({DECIMAL, DOUBLE, FLOAT, DATE, DATE_TIME, YEAR})

_ZONE = r"(Z|[+-]\d\d:\d\d)?"
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
LEXICAL_FORMS = {
    INTEGER: r"[+-]?\d+",
    DECIMAL: _DECIMAL,
    **dict.fromkeys((DOUBLE, FLOAT), _DECIMAL + r"([eE][+-]?\d+)?|[+-]?INF"),
    BOOLEAN: "true|false|1|0",
    DATE: r"(\d{4}-\d\d-\d\d)" + _ZONE,
    YEAR: r"(-?\d{4,9})" + _ZONE,
}


@dataclass(frozen=True, slots=True, order=True)
class Literal:
    lexical: str
    datatype: str = STRING
    language: str = ""


@dataclass(frozen=True, slots=True)
class Facet:
    """`operator` is one of `<`, `<=`, `>`, `>=`, `length`, `minLength` and `maxLength`."""

    operator: str
    bound: Literal


@dataclass(frozen=True, slots=True)
class Datatype:
    iri: str
    facets: tuple[Facet, ...] = ()


@dataclass(frozen=True, slots=True)
class DataOneOf:
    literals: tuple[Literal, ...]


@dataclass(frozen=True, slots=True)
class DataNot:
    operand: "DataRange"


@dataclass(frozen=True, slots=True)
class DataAnd:
    operands: tuple["DataRange", ...]


@dataclass(frozen=True, slots=True)
class DataOr:
    operands: tuple["DataRange", ...]


DataRange = Datatype | DataOneOf | DataNot | DataAnd | DataOr


def value_space(datatype: str) -> str:
    """The datatype within which values compare. As in OWL, doubles, floats and decimals stay apart."""
    if datatype in INTEGER_BOUNDS:
        return DECIMAL
    return DATE_TIME if datatype == XSD + "dateTimeStamp" else datatype


def value_of(literal: Literal) -> Any:
    """A value that sorts within the literal's value space. Raises ValueError if it is ill-typed."""
    space, text = value_space(literal.datatype), literal.lexical.strip()
    if literal.datatype in INTEGER_BOUNDS:
        low, high = INTEGER_BOUNDS[literal.datatype]
        number = Decimal(_matched(INTEGER, text)[0])
        if not low <= number <= high:
            raise ValueError(f"{text} is out of range")
        return number
    if space == DECIMAL:
        return Decimal(_matched(space, text)[0])
    if space in (DOUBLE, FLOAT):
        number = float(_matched(space, text)[0])
        return number if space == DOUBLE else _single_precision(number)
    if space == BOOLEAN:
        return _matched(space, text.lower())[0] in ("true", "1")
    if space == DATE:
        return date.fromisoformat(_matched(space, text)[1])
    if space == DATE_TIME:
        moment = datetime.fromisoformat(text)
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if space == YEAR:
        return int(_matched(space, text)[1])
    return (literal.lexical, literal.language.lower())


def has_zone(time: Literal) -> bool:
    return datetime.fromisoformat(time.lexical.strip()).tzinfo is not None


def _matched(datatype: str, text: str) -> re.Match[str]:
    match = re.fullmatch(LEXICAL_FORMS[datatype], text, re.ASCII)
    if match is None:
        raise ValueError(f"{text!r} is ill-typed")
    return match


def _single_precision(number: float) -> float:
    try:
        return struct.unpack("<f", struct.pack("<f", number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
