"""Names, values and tests on values, as SPARQL text that stays text."""

import math
import re
from collections.abc import Iterable

from ..model.literals import (
    ANY_LITERAL,
    BOOLEAN,
    DATE,
    DATE_TIME,
    DECIMAL,
    DOUBLE,
    FLOAT,
    INTEGER,
    INTEGER_BOUNDS,
    LEXICAL_FORMS,
    ORDERED_SPACES,
    XSD,
    YEAR,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Literal,
    value_of,
    value_space,
)
from ..spelling import legal_iri, printable
from ..vocabulary import Vocabulary

_LENGTHS = {"length": "=", "minLength": ">=", "maxLength": "<="}
_TIME_REPAIRS = (
    ("^(.{10})$", "$1 00:00"),
    (" ", "T"),
    ("(T..:..)($|[Z+-])", "$1:00$2"),
    ("(T[0-9:.]+)$", "$1+00:00"),  # Some engines would read $1Z as the name of a group.
)
"""Loading accepts a time with no hour, a space for the T, no seconds or no zone. An engine's cast does not."""
_STRING_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"})


def comment(text: str) -> str:
    # An engine may expand \u000A before it parses, which would end the comment.
    return "# " + printable(text).replace("\\", "＼")


def string(text: str) -> str:
    # For the same reason no backslash may stand before a u, even an escaped one.
    pieces = [f'"{piece.translate(_STRING_ESCAPES)}"' for piece in re.split(r"(?<=\\)(?=[uU])", text)]
    return pieces[0] if len(pieces) == 1 else f"CONCAT({', '.join(pieces)})"


class Terms:
    """Writes terms, and remembers the prefixes that they used."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._prefixes: set[str] = set()

    def prologue(self) -> list[str]:
        namespaces = self._vocabulary.namespaces
        return [f"PREFIX {prefix}: <{legal_iri(namespaces[prefix])}>" for prefix in sorted(self._prefixes)]

    def iri(self, iri: str) -> str:
        name = self._vocabulary.prefixed(iri)
        if match := re.fullmatch(r"([A-Za-z]\w*|):\w[\w-]*", name, re.ASCII):
            self._prefixes.add(match[1])
            return name
        return f"<{legal_iri(iri)}>"

    def literal(self, literal: Literal) -> str:
        if literal.language:
            return f"STRLANG({string(literal.lexical)}, {string(literal.language)})"
        return f"STRDT({string(literal.lexical)}, {self.iri(literal.datatype)})"

    def in_range(self, range_: DataRange, value: str) -> str:
        """A test that the literal in the variable `value` lies in a range."""
        match range_:
            case DataNot(operand):
                return f"!({self.in_range(operand, value)})"
            case DataAnd(operands):
                return " && ".join(f"({self.in_range(operand, value)})" for operand in operands)
            case DataOr(operands):
                return " || ".join(f"({self.in_range(operand, value)})" for operand in operands)
            case DataOneOf(literals):
                tests = (
                    f"{self._in_space(x.datatype, value)} && {self._compared(value, '=', x)}" for x in literals
                )
                return " || ".join(tests) or "false"
            case Datatype(iri, facets):
                tests = [self._in_space(iri, value)]
                if iri in INTEGER_BOUNDS:
                    tests += [f"{value} = FLOOR({value})", *_within_bounds(value, iri)]
                for facet in facets:
                    if facet.operator in _LENGTHS:
                        tests.append(f"STRLEN(STR({value})) {_LENGTHS[facet.operator]} {value_of(facet.bound)}")
                    elif value_space(facet.bound.datatype) == value_space(iri):
                        tests.append(self._compared(value, facet.operator, facet.bound))
                    else:
                        tests.append("false")
                return " && ".join(tests)

    def _in_space(self, datatype: str, value: str) -> str:
        space = value_space(datatype)
        if space == ANY_LITERAL:
            return f"isLiteral({value})"
        if space == DECIMAL:
            return f"isNumeric({value}) && DATATYPE({value}) NOT IN ({self.iri(DOUBLE)}, {self.iri(FLOAT)})"
        if space == DATE_TIME:
            return f"DATATYPE({value}) IN ({self.iri(DATE_TIME)}, {self.iri(XSD + 'dateTimeStamp')})"
        return f"DATATYPE({value}) = {self.iri(space)}"

    def is_readable(self, value: str, datatype: str) -> str:
        """A test that a literal is of another datatype, or is one that `value_of` accepts."""
        space, text = value_space(datatype), f"STR({value})"
        if space == DATE_TIME:
            tests = [f"isLiteral({self._comparable(value, space)})"]
        else:
            form = LEXICAL_FORMS[INTEGER if datatype in INTEGER_BOUNDS else space]
            pattern = string(rf"^\s*({form})\s*$")
            tests = [f"REGEX({f'LCASE({text})' if space == BOOLEAN else text}, {pattern})"]
        if space == DATE:  # The cast fails on a day that its month lacks.
            tests.append(f'isLiteral({self.iri(DATE_TIME)}(CONCAT(SUBSTR({text}, 1, 10), "T00:00:00")))')
        if datatype in INTEGER_BOUNDS:
            tests += _within_bounds(f"{self.iri(DECIMAL)}({text})", datatype)
        return f"!isLiteral({value}) || DATATYPE({value}) != {self.iri(datatype)} || {' && '.join(tests)}"

    def is_earlier_spelling(self, first: str, second: str, spaces: Iterable[str]) -> str:
        """A test that two literals have one value, and that the first sorts before the second."""
        same = " || ".join(
            f"{self._in_space(space, first)} && {self._in_space(space, second)} && "
            f"({self._comparable(first, space)}) = ({self._comparable(second, space)})"
            for space in spaces
            if space in ORDERED_SPACES or space == BOOLEAN
        )
        spelt = [f'CONCAT(STR({value}), " ", STR(DATATYPE({value})))' for value in (first, second)]
        return f"({same or 'false'}) && {spelt[0]} < {spelt[1]}"

    def _comparable(self, value: str, space: str) -> str:
        """SPARQL has no order on dates and years, so those are compared by their digits."""
        text = f"STR({value})"
        if space == BOOLEAN:
            return f'(LCASE({text}) IN ("true", "1"))'
        if space == DATE:
            return f"SUBSTR({text}, 1, 10)"
        if space == YEAR:
            return f'{self.iri(INTEGER)}(REPLACE({text}, "^ *(-?[0-9]+).*$", "$1"))'
        if space == DATE_TIME:
            for pattern, replacement in _TIME_REPAIRS:
                text = f'REPLACE({text}, "{pattern}", "{replacement}")'
            return f"{self.iri(DATE_TIME)}({text})"
        return value if space in ORDERED_SPACES else text

    def _compared(self, value: str, operator: str, literal: Literal) -> str:
        space, bound = value_space(literal.datatype), value_of(literal)
        if space in (DOUBLE, FLOAT):
            written = f"{string(literal.lexical.strip())}^^{self.iri(space)}"
        elif space == DECIMAL:
            written = f"{bound:f}"
        elif space in (BOOLEAN, YEAR):
            written = str(bound).lower()
        elif space == DATE:
            written = string(bound.isoformat())
        elif space == DATE_TIME:
            written = f"{string(bound.isoformat())}^^{self.iri(DATE_TIME)}"
        else:
            written = string(literal.lexical)
        language = f" && LCASE(LANG({value})) = {string(literal.language.lower())}" if literal.language else ""
        return f"{self._comparable(value, space)} {operator} {written}{language}"


def _within_bounds(number: str, datatype: str) -> list[str]:
    bounds = zip((">=", "<="), INTEGER_BOUNDS[datatype], strict=True)
    return [f"{number} {operator} {bound}" for operator, bound in bounds if math.isfinite(bound)]
