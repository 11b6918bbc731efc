"""Data values, and the ranges that class expressions pick them by."""

import math
import re
import struct
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from .iris import RDF, RDFS, XSD
from .times import TIME_LINES, Position

ANY_LITERAL = RDFS + "Literal"
LANG_STRING = RDF + "langString"
BOOLEAN, DATE, DATE_TIME, YEAR = XSD + "boolean", XSD + "date", XSD + "dateTime", XSD + "gYear"
DECIMAL, DOUBLE, FLOAT = XSD + "decimal", XSD + "double", XSD + "float"
INTEGER, STRING = XSD + "integer", XSD + "string"
DURATION, TIME, HEX_BINARY = XSD + "duration", XSD + "time", XSD + "hexBinary"
NAN, UNREADABLE = "NaN", "unreadable"
"""Value spaces for what cannot be compared with any other value: NaN, and ill-typed literals."""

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
MOMENTS = (DATE_TIME, *(f"{s}://schema.org/{name}" for s in ("http", "https") for name in ("Date", "DateTime")))
"""schema.org's own datatypes are used for dates with or without a time, whichever of the two is named."""
CALENDAR = (YEAR, XSD + "gYearMonth", DATE, *MOMENTS)
"""The datatypes that place something in history, coarsest first."""
TIMES = {XSD + name: line for name, line in TIME_LINES.items()} | dict.fromkeys(MOMENTS, TIME_LINES["dateTime"])
ORDERED_SPACES = frozenset({DECIMAL, DOUBLE, FLOAT, *TIMES})
DERIVED_TIMES = {
    XSD + "dateTimeStamp": DATE_TIME,
    XSD + "dayTimeDuration": DURATION,
    XSD + "yearMonthDuration": DURATION,
}

OWL_DATATYPES = {
    *(*INTEGER_BOUNDS, DECIMAL, DOUBLE, FLOAT, BOOLEAN, DATE_TIME, STRING, HEX_BINARY),
    *(XSD + name for name in ("dateTimeStamp", "anyURI", "base64Binary")),
    *(XSD + name for name in ("normalizedString", "token", "language", "Name", "NCName", "NMTOKEN")),
}
"""The XSD datatypes that OWL 2 has."""

UNIT = "any unit"
_DECIMAL = r"[+-]?(\d+\.?\d*|\.\d+)"
LEXICAL_FORMS = {
    INTEGER: r"[+-]?\d+",
    DECIMAL: _DECIMAL,
    **dict.fromkeys((DOUBLE, FLOAT), _DECIMAL + r"([eE][+-]?\d+)?|[+-]?INF|NaN"),
    UNIT: _DECIMAL + r"([eE][+-]?\d+)?",
    BOOLEAN: "true|false|1|0",
    **{datatype: line.form for datatype, line in TIMES.items()},
}
_PATTERNS = {datatype: re.compile(form, re.ASCII) for datatype, form in LEXICAL_FORMS.items()}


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
    return DERIVED_TIMES.get(datatype, datatype)


def is_unit(datatype: str) -> bool:
    """Whether it is one of DBpedia's units or currencies. Their values are doubles, compared within one unit."""
    unit = datatype.removeprefix("http://dbpedia.org/datatype/")
    return unit not in (datatype, "engineConfiguration", "fuelType", "valvetrain")


def is_ordered(space: str) -> bool:
    return space in ORDERED_SPACES or is_unit(space)


def space_of(literal: Literal) -> str:
    """The space within which a valid literal compares."""
    space = value_space(literal.datatype)
    return NAN if NAN in literal.lexical and space in (DOUBLE, FLOAT) and literal.lexical.strip() == NAN else space


def value_of(literal: Literal) -> Any:
    """A value that sorts within the literal's value space. Raises ValueError if it is ill-typed."""
    space, text = space_of(literal), literal.lexical.strip()
    if line := TIMES.get(space):
        return line.position(*_matched(space, text).groups(""))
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
    if is_unit(space):
        return float(_matched(UNIT, text)[0])
    if space == HEX_BINARY:
        return text.upper()
    return literal.datatype if space == NAN else (literal.lexical, literal.language.lower())


def is_valid(literal: Literal) -> bool:
    try:
        value_of(literal)
    except ValueError:
        return False
    return True


def time_literal(position: Position, space: str, zone: str = "") -> Literal:
    """The date, time or duration that has this value. A time of day is in UTC."""
    line = TIMES[space]
    return Literal(line.text(Decimal(position) if line.round_steps else position) + zone, space)


def has_zone(time: Literal) -> bool:
    clock = time.lexical.partition(":")[2]
    return "Z" in clock or "+" in clock or "-" in clock


def _matched(datatype: str, text: str) -> re.Match[str]:
    if not (match := _PATTERNS[datatype].fullmatch(text)):
        raise ValueError(f"{text!r} is ill-typed")
    return match


def _single_precision(number: float) -> float:
    try:
        return struct.unpack("<f", struct.pack("<f", number))[0]
    except OverflowError:
        return math.copysign(math.inf, number)
