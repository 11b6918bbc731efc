"""Formulas as SQL expressions."""

from typing import NamedTuple

from ...tables import sql
from ...tables.arrays import bits, pc
from ..model.concepts import Role
from ..model.formulas import code_list, constants, inputs
from ..model.relations import Chain, Computed, DataProperty, Relation, Restricted, Union
from .conditions import Rows, condition, number_text


class Value(NamedTuple):
    sql: str
    is_number: bool = False

    @property
    def text(self) -> str:
        return number_text(self.sql) if self.is_number else self.sql

    @property
    def number(self) -> str:
        return self.sql if self.is_number else f"CAST({self.sql} AS DOUBLE PRECISION)"


_NULL = Value("CAST(NULL AS TEXT)")


def value(relation: Relation, rows: Rows) -> Value:
    match relation:
        case DataProperty(iri):
            return Value(rows.cell(field), field.is_number) if (field := rows.field(iri)) else _NULL
        case Chain((Role() as role, *rest)) if join := rows.joined(role):
            found = value(rest[0] if len(rest) == 1 else Chain(tuple(rest)), join[0])
            only = f"CASE WHEN COUNT(*) = 1 THEN MIN({found.sql}) END"
            return Value(f"(SELECT {only} FROM {join[0].source} WHERE {join[1]})", found.is_number)
        case Restricted(inner, domain):
            found = value(inner, rows)
            return Value(f"CASE WHEN {condition(domain, rows)} THEN {found.sql} END", found.is_number)
        case Union(operands):
            texts = [value(each, rows).text for each in operands]
            first = f"COALESCE({', '.join(texts)})"
            agreed = " AND ".join(f"({each} <> {first}) IS NOT TRUE" for each in texts)
            return Value(f"CASE WHEN {agreed} THEN {first} END")
        case Computed("join", arguments):
            parts = (sql.text(each) if isinstance(each, str) else value(each, rows).text for each in arguments)
            return Value(f"({' || '.join(parts)})")
        case Computed():
            return _applied(relation, value(relation.operands[0], rows), rows)
        case _:
            return _NULL


def _applied(formula: Computed, operand: Value, rows: Rows) -> Value:
    function, given = formula.function, constants(formula)
    match function:
        case "scale":
            shift = f" + {given[1]}" if given[1:] else ""
            return Value(f"(CAST({operand.sql} AS DOUBLE PRECISION) * {given[0]}{shift})", True)
        case "round" | "truncate":
            # The tiny amounts keep a half from falling short as a double. ROUND alone differs between databases.
            unit = f"1e{given[0]}"
            nudge = "1e-9" if function == "round" else "1e-9 - 0.5"
            scaled = f"ABS(CAST({operand.sql} AS DOUBLE PRECISION)) * {unit} + {nudge}"
            return Value(f"(SIGN({operand.number}) * ABS(ROUND({scaled})) / {unit})", True)
        case "year" | "month" | "day":
            start, length = {"year": (1, 4), "month": (6, 2), "day": (9, 2)}[function]
            return Value(f"CAST(SUBSTR({operand.text}, {start}, {length}) AS INTEGER)", True)
        case "upper" | "lower" | "title":
            return Value(_cased(operand.text, function, _other_letters(formula, rows)))
        case "before" | "after" | "before_last" | "after_last":
            return Value(sql.split(operand.text, given[0], function))
        case "left":
            return Value(f"SUBSTR({operand.text}, 1, {given[0]})")
        case "right":
            return Value(sql.right(operand.text, int(given[0])))
        case "pad":
            return Value(f"(SUBSTR('{'0' * int(given[0])}', LENGTH({operand.text}) + 1) || {operand.text})")
        case "date":
            return Value(sql.spelt_date(operand.text, given[0]))
        case "bands":
            steps = [
                f"WHEN {operand.number} < {cut} THEN {sql.text(label)}"
                for label, cut in zip(given[::2], given[1::2], strict=False)
            ]
            return Value(
                f"CASE {' '.join(steps)} WHEN {operand.number} >= {given[-2]} THEN {sql.text(given[-1])} END"
            )
        case _:
            codes = {old: sql.text(new) for old, new in code_list(formula).items()}
            return Value(sql.looked_up(operand.text, codes, operand.text if function == "respell" else "NULL"))


def _other_letters(formula: Computed, rows: Rows) -> list[str]:
    """The letters outside ASCII in the formula's columns, whose case SQLite does not change."""
    found: set[str] = set()
    for source in inputs(formula):
        last = source.steps[-1] if isinstance(source, Chain) else source
        if isinstance(last, DataProperty):
            values = rows.tabular.fields[last.iri][1].values
            found.update("".join(values.filter(~bits(pc.string_is_ascii(values))).to_pylist()))
    return sorted(letter for letter in found if not letter.isascii() and letter.upper() != letter.lower())


def _cased(text: str, function: str, letters: list[str]) -> str:
    if function != "title" and not letters:
        return f"{function.upper()}({text})"

    def changed(letter: str, case: str) -> str:
        spelt = {each: sql.text(getattr(each, case)()) for each in letters}
        return sql.looked_up(letter, spelt, f"{'LOWER' if case == 'lower' else 'UPPER'}({letter})")

    letter = "SUBSTR(rest, 1, 1)"
    if function == "title":
        is_inside = f"{changed('previous', 'upper')} <> {changed('previous', 'lower')}"
        written = f"CASE WHEN {is_inside} THEN {changed(letter, 'lower')} ELSE {changed(letter, 'title')} END"
    else:
        written = changed(letter, function)
    return (
        "(WITH RECURSIVE letters(done, previous, rest) AS (\n"
        f"    SELECT CAST('' AS TEXT), CAST('' AS TEXT), CAST({text} AS TEXT)\n"
        f"    UNION ALL SELECT done || {written}, {letter}, SUBSTR(rest, 2) FROM letters WHERE rest <> ''\n"
        "  ) SELECT done FROM letters WHERE rest = '')"
    )
