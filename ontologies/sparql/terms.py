"""Names, values and tests on values in SPARQL, escaped so that data cannot alter a query."""

import math
import re
from collections.abc import Collection, Iterable
from decimal import Decimal
from weakref import WeakKeyDictionary

from ...base.wording import printable
from ..model.iris import XSD, legal_iri
from ..model.literals import (
    ANY_LITERAL,
    BOOLEAN,
    DATE,
    DATE_TIME,
    DECIMAL,
    DERIVED_TIMES,
    DOUBLE,
    DURATION,
    FLOAT,
    HEX_BINARY,
    INTEGER,
    INTEGER_BOUNDS,
    LEXICAL_FORMS,
    MOMENTS,
    NAN,
    ORDERED_SPACES,
    TIME,
    UNIT,
    YEAR,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Literal,
    is_ordered,
    is_unit,
    space_of,
    time_literal,
    value_of,
    value_space,
)
from ..model.times import DAY, MONTH
from ..vocabulary import Vocabulary

_LENGTHS = {"length": "=", "minLength": ">=", "maxLength": "<="}
_TIME_REPAIRS = (
    ("^(.{10})$", "$1 00:00"),
    (" ", "T"),
    ("(T..:..)($|[Z+-])", "$1:00$2"),
    ("(T[0-9:.]+)$", "$1+00:00"),  # Some engines would read $1Z as the name of a group.
)
"""Loading accepts a time with no hour, a space for the T, no seconds or no zone. An engine's cast does not."""
_ANY_DAY = "2000-01-01T"
_MIDNIGHT = Literal(_ANY_DAY + "00:00:00", DATE_TIME)
_CALENDAR_PARTS = {
    DATE: ("(-?[0-9]+)-(..)-(..)", (10_000, 100, 1)),
    YEAR: ("(-?[0-9]+)", (1,)),
    XSD + "gYearMonth": ("(-?[0-9]+)-(..)", (100, 1)),
    XSD + "gMonthDay": ("--(..)-(..)", (100, 1)),
    XSD + "gMonth": ("--(..)", (1,)),
    XSD + "gDay": ("---(..)", (1,)),
}
"""The groups of each pattern, with these weights, add up to a number such as 20200131."""
_DURATION_PARTS = (
    *(("[^T]*[PYM]", letter, unit) for letter, unit in (("Y", 12 * MONTH), ("M", MONTH), ("D", DAY))),
    *((".*T|.*H|.*T.*M", letter, unit) for letter, unit in (("H", 3600), ("M", 60), ("S", 1))),
)
_STRING_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def comment(text: str) -> str:
    # An engine may expand \u000A before it parses, which would end the comment.
    return "# " + printable(text).replace("\\", "＼")


def string(text: str) -> str:
    # For the same reason no backslash may stand before a u, even an escaped one.
    pieces = [f'"{piece.translate(_STRING_ESCAPES)}"' for piece in re.split(r"(?<=\\)(?=[uU])", text)]
    return pieces[0] if len(pieces) == 1 else f"CONCAT({', '.join(pieces)})"


_SPELT: "WeakKeyDictionary[Vocabulary, dict[str, tuple[str, str | None]]]" = WeakKeyDictionary()
"""Each IRI as it is written, and its prefix. An alignment's thousands of queries name the same classes."""


class TermWriter:
    """Writes terms, and remembers the prefixes that they used."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self.prefixes: set[str] = set()
        self._spelt = _SPELT.setdefault(vocabulary, {})

    def prologue(self) -> list[str]:
        namespaces = self._vocabulary.namespaces
        return [f"PREFIX {prefix}: <{legal_iri(namespaces[prefix])}>" for prefix in sorted(self.prefixes)]

    def iri(self, iri: str) -> str:
        if (known := self._spelt.get(iri)) is None:
            name = self._vocabulary.prefixed(iri)
            match = re.fullmatch(r"([A-Za-z]\w*|):\w[\w-]*", name, re.ASCII)
            known = self._spelt[iri] = (name, match[1]) if match else (f"<{legal_iri(iri)}>", None)
        if known[1] is not None:
            self.prefixes.add(known[1])
        return known[0]

    def literal(self, literal: Literal) -> str:
        if literal.language:
            return f"STRLANG({string(literal.lexical)}, {string(literal.language)})"
        return f"STRDT({string(literal.lexical)}, {self.iri(literal.datatype)})"

    def in_range(self, range_: DataRange, value: str, doubtful: Collection[str]) -> str:
        """A test that the literal in `value` lies in a range. Literals of `doubtful` datatypes may be invalid."""
        match range_:
            case DataNot(operand):
                return f"!({self.in_range(operand, value, doubtful)})"
            case DataAnd(operands) | DataOr(operands):
                junction = " && " if isinstance(range_, DataAnd) else " || "
                return junction.join(f"({self.in_range(operand, value, doubtful)})" for operand in operands)
            case DataOneOf(literals):
                tests = (
                    f"{self._in_space(x.datatype, value)} && {self._compared(value, '=', x)}" for x in literals
                )
                test = " || ".join(tests) or "false"
            case Datatype(iri, facets):
                tests = [self._in_space(iri, value)]
                if iri in INTEGER_BOUNDS:
                    tests += [f"{value} = FLOOR({value})", *_within_bounds(value, iri)]
                for facet in facets:
                    if facet.operator in _LENGTHS:
                        tests.append(f"STRLEN(STR({value})) {_LENGTHS[facet.operator]} {value_of(facet.bound)}")
                    elif space_of(facet.bound) == value_space(iri):
                        tests.append(self._compared(value, facet.operator, facet.bound))
                    else:
                        tests.append("false")
                test = " && ".join(tests)
        if not doubtful or test == f"isLiteral({value})":
            return test
        valid = " && ".join(f"({self._is_valid(value, datatype)})" for datatype in sorted(doubtful))
        return f"COALESCE(IF({valid}, {test}, false), false)"

    def _in_space(self, datatype: str, value: str) -> str:
        space = value_space(datatype)
        if space == ANY_LITERAL:
            return f"isLiteral({value})"
        if space == DECIMAL:
            return f"isNumeric({value}) && DATATYPE({value}) NOT IN ({self.iri(DOUBLE)}, {self.iri(FLOAT)})"
        datatypes = [space, *(derived for derived, base in DERIVED_TIMES.items() if base == space)]
        if len(datatypes) > 1:
            return f"DATATYPE({value}) IN ({', '.join(map(self.iri, datatypes))})"
        return f"DATATYPE({value}) = {self.iri(space)}"

    def _is_valid(self, value: str, datatype: str) -> str:
        """A test that a literal is of another datatype, or is one that `value_of` accepts."""
        space, text = value_space(datatype), f"STR({value})"
        if space in MOMENTS:
            tests = [f"isLiteral({self._comparable(value, space)})"]
        else:
            form = LEXICAL_FORMS[INTEGER if datatype in INTEGER_BOUNDS else UNIT if is_unit(space) else space]
            pattern = string(rf"^\s*({form})\s*$")
            tests = [f"REGEX({f'LCASE({text})' if space == BOOLEAN else text}, {pattern})"]
        if space == DATE:  # The cast fails on a day that its month lacks.
            day = _replaced(text, "^.*([0-9]{4}-..-..).*$", "$1")
            tests.append(f'isLiteral({self.iri(DATE_TIME)}(CONCAT({day}, "T00:00:00")))')
        if datatype in INTEGER_BOUNDS:
            tests += _within_bounds(f"{self.iri(DECIMAL)}({text})", datatype)
        return f"DATATYPE({value}) != {self.iri(datatype)} || {' && '.join(tests)}"

    def is_earlier_spelling(self, first: str, second: str, spaces: Iterable[str]) -> str:
        """A test that two literals have one value, and that the first sorts before the second."""
        same = " || ".join(
            f"{self._in_space(space, first)} && {self._in_space(space, second)} && "
            f"({self._comparable(first, space)}) = ({self._comparable(second, space)})"
            for space in spaces
            if is_ordered(space) or space in (BOOLEAN, HEX_BINARY)
        )
        spelt = [f'CONCAT(STR({value}), " ", STR(DATATYPE({value})))' for value in (first, second)]
        return f"({same or 'false'}) && {spelt[0]} < {spelt[1]}"

    def _comparable(self, value: str, space: str) -> str:
        """Of XSD's dates and times SPARQL orders only dateTime, so the rest become that, or numbers."""
        text = f"STR({value})"
        if space == BOOLEAN:
            return f'(LCASE({text}) IN ("true", "1"))'
        if space == HEX_BINARY:
            return f"UCASE({text})"
        if space in (*MOMENTS, TIME):
            text = _replaced(_replaced(text, "^24", "00"), "^(.)", _ANY_DAY + "$1") if space == TIME else text
            for pattern, replacement in _TIME_REPAIRS:
                text = _replaced(text, pattern, replacement)
            return f"{self.iri(DATE_TIME)}({text})"
        if space == DURATION:
            amounts = []
            for before, letter, unit in _DURATION_PARTS:
                digits = _replaced(text, f"^({before})([0-9.]+){letter}.*$|^.+$", "$2")
                amounts.append(f'{self.iri(DECIMAL)}(CONCAT("0", {digits})) * {unit}')
            return f'(IF(CONTAINS({text}, "-"), -1, 1) * ({" + ".join(amounts)}))'
        if space in _CALENDAR_PARTS:
            pattern, weights = _CALENDAR_PARTS[space]
            parts = (_replaced(text, f"^ *{pattern}.*$", f"${n + 1}") for n in range(len(weights)))
            terms = (f"{self.iri(INTEGER)}({part}) * {weight}" for part, weight in zip(parts, weights, strict=True))
            return f"({' + '.join(terms)})".replace(" * 1)", ")")
        if is_unit(space):
            return f"{self.iri(DOUBLE)}({text})"
        return value if space in ORDERED_SPACES else text

    def _compared(self, value: str, operator: str, literal: Literal) -> str:
        space, bound = space_of(literal), value_of(literal)
        if space == NAN:
            return f'LCASE(STR({value})) = "nan"'
        if space in (DOUBLE, FLOAT) or is_unit(space):
            written = f"{string(literal.lexical.strip())}^^{self.iri(FLOAT if space == FLOAT else DOUBLE)}"
        elif space in (DECIMAL, DURATION):
            written = f"{Decimal(bound):f}"
        elif space == BOOLEAN:
            written = str(bound).lower()
        elif space in (*MOMENTS, TIME):
            moment = time_literal(bound + (space == TIME) * value_of(_MIDNIGHT), DATE_TIME, "+00:00")
            written = f"{string(moment.lexical)}^^{self.iri(DATE_TIME)}"
        elif space in _CALENDAR_PARTS:
            pattern, weights = _CALENDAR_PARTS[space]
            parts = re.findall(f"{pattern}()", literal.lexical)[0]
            written = str(sum(int(part) * weight for part, weight in zip(parts, weights, strict=False)))
        else:
            written = string(bound if space == HEX_BINARY else literal.lexical)
        language = f" && LCASE(LANG({value})) = {string(literal.language.lower())}" if literal.language else ""
        return f"{self._comparable(value, space)} {operator} {written}{language}"


def _replaced(text: str, pattern: str, replacement: str) -> str:
    return f'REPLACE({text}, "{pattern}", "{replacement}")'


def _within_bounds(number: str, datatype: str) -> list[str]:
    bounds = zip((">=", "<="), INTEGER_BOUNDS[datatype], strict=True)
    return [f"{number} {operator} {bound}" for operator, bound in bounds if math.isfinite(bound)]
