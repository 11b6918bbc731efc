"""Formulas as SPARQL expressions."""

import re
from collections.abc import Mapping

from ..model.formulas import code_list, constants
from ..model.iris import XSD
from ..model.literals import Literal
from ..model.relations import Computed, Relation
from ..reading.triples import quoted_literal

_UNDEFINED = "?undefined"
"""A variable that is never bound, so that an expression which reaches it has no value."""
_MOST_NESTED = 40


class NoExpression(Exception):
    """SPARQL has no such function, so the query must list the values."""


def expression(formula: Relation, variables: Mapping[Relation, str]) -> str:
    if not isinstance(formula, Computed):
        return variables[formula]

    def quoted(text: str) -> str:
        return quoted_literal(Literal(text))

    if formula.function == "join":
        parts = (quoted(x) if isinstance(x, str) else f"STR({expression(x, variables)})" for x in formula.arguments)
        return f"CONCAT({', '.join(parts)})"
    value, given = expression(formula.operands[0], variables), constants(formula)
    text, number = f"STR({value})", f"<{XSD}decimal>({value})"
    match formula.function:
        case "scale":
            return f"({number} * {given[0]} + {given[1] if given[1:] else 0})"
        case "round" | "truncate":
            unit = f"0.{'0' * (int(given[0]) - 1)}1" if int(given[0]) > 0 else str(10 ** -int(given[0]))
            half = " + 0.5" * (formula.function == "round")
            return f"(IF({number} < 0, -1, 1) * FLOOR(ABS({number}) / {unit}{half}) * {unit})"
        case "year" | "month" | "day":
            start, length = {"year": (1, 4), "month": (6, 2), "day": (9, 2)}[formula.function]
            return f"<{XSD}integer>(SUBSTR({text}, {start}, {length}))"
        case "upper" | "lower":
            return f"{formula.function[0].upper()}CASE({text})"
        case "left":
            return f"SUBSTR({text}, 1, {given[0]})"
        case "before" | "after" | "before_last" | "after_last":
            mark, lazy = (
                re.sub(r"[\\|.?*+(){}$^\[\]-]", r"\\\g<0>", given[0]),
                "?" * ("last" not in formula.function),
            )
            kept = quoted("$1" if formula.function.startswith("before") else "$2")
            part = f'REPLACE(REPLACE({text}, {quoted(f"^(.*{lazy}){mark}(.*)$")}, {kept}, "s"), "^ +| +$", "")'
            return f'IF(CONTAINS({text}, {quoted(given[0])}) && {part} != "", {part}, {_UNDEFINED})'
        case "bands":
            found = quoted(given[0])
            for cut, label in zip(given[1::2], given[2::2], strict=True):
                found = f"IF({number} >= {cut}, {quoted(label)}, {found})"
            return found
        case "recode" | "respell" if len(given) <= 2 * _MOST_NESTED:
            found = text if formula.function == "respell" else _UNDEFINED
            for old, new in reversed(code_list(formula).items()):
                found = f"IF({text} = {quoted(old)}, {quoted(new)}, {found})"
            return found
        case _:
            raise NoExpression
