"""A table's columns in SQL, read as ostend read them. It is the SQL that SQLite, DuckDB and PostgreSQL share."""

from collections.abc import Iterable, Mapping

from ..base.tables import one_line
from .dates import ISO, MONTHS, PART
from .model import Field, Table

_TRUTHS = {"true": ("yes", "true", "t", "y"), "false": ("no", "false", "f", "n")}


def name(identifier: str) -> str:
    return '"' + identifier.replace('"', '""').replace("\0", "") + '"'


def text(value: str) -> str:
    return "'" + value.replace("'", "''").replace("\0", "") + "'"


def comment(line: str) -> str:
    return f"-- {one_line(line)}"


def table_name(table: Table) -> str:
    return ".".join(map(name, filter(None, (table.schema, table.name))))


def looked_up(value: str, results: Mapping[str, str], otherwise: str = "NULL") -> str:
    """`results` gives SQL for some texts."""
    if not results:
        return otherwise
    gap = "\n    " if len(results) > 3 else " "
    cases = "".join(f"{gap}WHEN {text(old)} THEN {new}" for old, new in results.items())
    return f"CASE {value}{cases}{f'{gap}ELSE {otherwise}' * (otherwise != 'NULL')}{gap}END"


def split(value: str, separator: str, part: str) -> str:
    """The text `before`, `after`, `before_last` or `after_last` a character, or NULL if that does not occur.

    The three databases have no common function for a character's position. Trimming all the others finds it.
    """
    others = f"REPLACE({value}, {text(separator)}, '')"
    tail, head = f"LTRIM({value}, {others})", f"RTRIM({value}, {others})"
    found = {
        "before": f"SUBSTR({value}, 1, LENGTH({value}) - LENGTH(NULLIF({tail}, '')))",
        "after": f"SUBSTR({tail}, 2)",
        "before_last": f"SUBSTR({value}, 1, LENGTH(NULLIF({head}, '')) - 1)",
        "after_last": f"SUBSTR({value}, LENGTH(NULLIF({head}, '')) + 1)",
    }[part]
    return f"NULLIF(TRIM({found}), '')"


def right(value: str, length: int) -> str:
    return f"SUBSTR({value}, CASE WHEN LENGTH({value}) > {length} THEN LENGTH({value}) - {length - 1} ELSE 1 END)"


def cell(field: Field, column: str) -> str:
    """A number, or else text: a date in ISO's spelling. It works whether the column is stored typed or as text."""
    if field.is_native and field.is_number:
        return column
    raw = f"TRIM(CAST({column} AS TEXT))"
    known = dict.fromkeys(field.missing, "NULL") | {old: text(new) for old, new in field.respelt.items()}
    if field.is_category and len(field.values) <= 2 and not field.is_number:
        # A database may have imported yes and no as Booleans.
        values = field.values.to_pylist()
        for truth, words in _TRUTHS.items():
            known |= (
                dict.fromkeys({truth} - {*values}, text(own[0]))
                if (own := [v for v in values if v.lower() in words])
                else {}
            )
    value = f"NULLIF({raw}, '')"
    if field.is_number:
        for ornament in field.ornaments:
            value = f"REPLACE({value}, {text(ornament)}, '')"
        value = f"REPLACE({value}, ',', '.')" if field.decimal_mark == "," else value
        is_long = field.type == "integer" and any(len(field.values[at].as_py()) > 15 for at in (0, -1))
        return f"CAST({looked_up(raw, known, value)} AS {'DECIMAL(38, 0)' if is_long else 'DOUBLE PRECISION'})"
    if field.type == "date" and field.spelling != ISO:
        is_iso = f"{raw} LIKE '____-__-__%'"
        value = f"CASE WHEN {is_iso} THEN SUBSTR({raw}, 1, 10) ELSE {_iso_date(value, field.spelling)} END"
    elif field.type == "date":
        value = f"SUBSTR({value}, 1, 10)"
    elif field.type == "time":
        value = f"REPLACE({value}, ' ', 'T')"
    return looked_up(raw, known, value)


def _months(part: str) -> Iterable[tuple[str, str]]:
    for number, month in enumerate(MONTHS, start=1):
        yield f"{number:02}", {"Month": month, "Mon": month[:3], "MON": month[:3].upper()}[part]


def _iso_date(value: str, pattern: str) -> str:
    """Each part is cut from the whole text, since SQLite's parser takes few levels of nesting."""
    pieces, parts = PART.split(pattern), {}
    start, shift = len(pieces[0]) + 1, ""
    for part, gap in zip(pieces[1::2], pieces[2::2], strict=True):
        width = {"D": 2, "M": 2, "Month": 3}.get(part, len(part))
        found = f"SUBSTR({value}, {start}{shift}, {width})"
        if part in ("D", "M"):
            is_long = f"SUBSTR({value}, {start + 1}{shift}, 1) BETWEEN '0' AND '9'"
            found = f"CASE WHEN {is_long} THEN {found} ELSE '0' || SUBSTR({value}, {start}{shift}, 1) END"
            start, shift = start - 1, f"{shift} + CASE WHEN {is_long} THEN 1 ELSE 0 END"
        elif part == "YY":
            found = f"CASE WHEN {found} >= '69' THEN '19' ELSE '20' END || {found}"
        elif part.upper().startswith("MON"):
            short = dict(_months("Mon" if part == "Month" else part))
            if part == "Month":
                shift += " + " + looked_up(found, {month[:3]: str(len(month) - 3) for month in MONTHS})
            found = looked_up(found, {month: text(number) for number, month in short.items()})
        parts[part[0]], start = found, start + width + len(gap)
    return " || '-' || ".join(parts[each] for each in "YMD")


def spelt_date(value: str, pattern: str) -> str:
    """From ISO's spelling."""

    def written(part: str) -> str:
        start, width = {"Y": (5 - len(part), len(part)), "M": (6, 2), "D": (9, 2)}[part[0]]
        digits = f"SUBSTR({value}, {start}, {width})"
        if part.upper().startswith("MON"):
            return looked_up(digits, {number: text(month) for number, month in _months(part)})
        return f"LTRIM({digits}, '0')" if len(part) == 1 else digits

    pieces = PART.split(pattern)
    return (
        "(" + " || ".join(written(each) if at % 2 else text(each) for at, each in enumerate(pieces) if each) + ")"
    )
