"""Mappings as a plain table, which a matcher may have written or a person reviewed."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.errors import InputError
from ...base.tables import Row, looks_like_heading, words_of
from ..correspondences import Comparison, Correspondence
from .answers import ANSWER_HEADINGS, ReviewAnswer, answer_of, answered, comparison_of, confidence_of, plain

_SOURCE = set("source sourceiri sourceuri sourceid entity1 subject subjectid srcentity left from".split())  # noqa: SIM905
_TARGET = set("target targetiri targeturi targetid entity2 object objectid tgtentity right to".split())  # noqa: SIM905
_RELATION = {"relation", "relationship", "predicate", "predicateid"}
_CONFIDENCE = {"confidence", "measure", "score", "similarity", "probability"}
_MAX_TITLE_ROWS = 10
_SAMPLED_ROWS = 1000


class MappingTable:
    """The rows below any title and header, and the columns of the two names and the relation.

    A column is known by its heading, or else by what it holds. `is_name` helps where the caller knows what
    a name looks like. `spare` lists the other columns.
    """

    def __init__(self, rows: Sequence[Row], path: Path, is_name: Callable[[str], object] | None = None) -> None:
        self.path = path
        rows = [_as_header(row) or row for row in rows]
        self.header, self.rows = _split_header([row for row in rows if row.cells], is_name)
        if self.header:
            self.rows = sorted([*self.rows, *_not_comments(rows, self.header)], key=lambda row: row.line)
        for row in self.rows:
            if denial := next((cell for cell in row.remark[1:] if answer_of(cell) in ("no", "unsure")), None):
                raise self.error(
                    row, f"{denial!r} may be an answer or part of a comment; quote the cell that has the #"
                )
        self.headings = [plain(cell) for cell in self.header.cells] if self.header else []
        self.spare = sorted({n for row in self.rows for n, cell in enumerate(row.cells) if cell})
        is_unheaded = len(self.spare) > 2 and not (self.header or self.rows[0]).cell(self.spare[0])
        if is_unheaded and all(map(str.isdecimal, self.filled(self.spare[0]))):
            self.spare.pop(0)  # Row numbers, which pandas writes under an empty heading.
        names = [n for n in self.spare if is_name and is_name(self.rows[0].cell(n))]
        ends = (self.header and _sides(self.header)) or (names[:2] if len(names) > 1 else ())
        others = [n for n in self.spare[1:] if n not in ends and not all(map(answer_of, self.filled(n)))]
        self.relation = self.take(self.headed(_RELATION) or self.holding(comparison_of, others))
        ends = ends or self.spare
        self.source, self.target = self.take(ends[:1]), self.take(ends[1:])

    def headed(self, headings: Collection[str]) -> list[int]:
        return [n for n, heading in enumerate(self.headings) if heading in headings and n in self.spare]

    def holding(self, meaning: Callable[[str], object], columns: Sequence[int]) -> list[int]:
        """The columns in which most cells have a meaning of this kind."""
        samples = {n: list(map(meaning, self.filled(n)[:_SAMPLED_ROWS])) for n in columns}
        return [
            n
            for n, found in samples.items()
            if 2 * (found.count(None) + found.count(Comparison.UNSURE)) < len(found)
        ]

    def filled(self, column: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.cell(column))]

    def take(self, columns: Sequence[int]) -> int | None:
        """The first of these, which is then no longer spare."""
        column = next(iter(columns), None)
        self.spare = [n for n in self.spare if n != column]
        return column

    def comparison(self, row: Row) -> Comparison:
        if comparison := comparison_of(text := row.cell(self.relation) or "="):
            return comparison
        raise self.error(row, f"the relation {text[:40]!r} is not known; write =, <, > or a SKOS predicate")

    def answer(self, row: Row, column: int) -> ReviewAnswer | None:
        """None for an empty cell."""
        if not (text := row.cell(column)) or answer_of(text):
            return answer_of(text)
        name = repr(self.header.cell(column)) if self.header else column + 1
        raise self.error(row, f"the answer {text[:40]!r} in column {name} is not yes, no or ?")

    def error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")


@dataclass(frozen=True, slots=True)
class MappingRow:
    line: int
    mapping: Correspondence
    """Between the two names as they are written."""
    confirmed: bool
    """Whether a person marked it as right."""
    cells: Mapping[str, str]
    """By heading, if the table has a header."""

    @property
    def names(self) -> tuple[str, str]:
        return str(self.mapping.source), str(self.mapping.target)


def mapping_rows(rows: Sequence[Row], path: Path, *, confidences: bool = True) -> list[MappingRow]:
    """A table of matches, some of which a person may have marked. Rows that lack a name are left out."""
    table = MappingTable(list(map(_spread, rows)), path)
    if any(row.cells for row in rows) and not (table.header or table.rows):
        raise InputError(f"{path} has one column; a table of mappings needs a name from each side in every row")
    measures = table.take(table.headed(_CONFIDENCE))
    marks = table.headed(ANSWER_HEADINGS) or _unheaded_answers(table)
    if table.header is None:
        measures = table.take([n for n in table.holding(confidence_of, table.spare) if n not in marks])
    # Whoever ticks the right rows has not vouched for the rest. Rows with a confidence stand until denied.
    ticked = [n for n in marks if measures is None and "yes" in map(answer_of, table.filled(n))]

    def read(row: Row) -> MappingRow:
        if (confidence := confidence_of(measure := (confidences and row.cell(measures)) or "1")) is None:
            raise table.error(row, f"the confidence {measure[:40]!r} is not a number")
        mapping = Correspondence(row.cell(table.source), row.cell(table.target), table.comparison(row), confidence)
        answers = {table.answer(row, n) or ("unsure" if n in ticked else None) for n in marks}
        mapping = answered(mapping, "no" if "no" in answers else "unsure" if "unsure" in answers else "yes")
        return MappingRow(row.line, mapping, "yes" in answers, dict(zip(table.headings, row.cells, strict=False)))

    return [read(row) for row in table.rows if row.cell(table.source) and row.cell(table.target)]


def _unheaded_answers(table: MappingTable) -> list[int]:
    """Overlooking such a column would turn a no into a match."""
    columns = [
        n
        for n in table.holding(answer_of, table.spare)
        if {"no", "unsure"} & set(map(answer_of, table.filled(n)))
        and all(answer_of(cell) or confidence_of(cell) is None for cell in table.filled(n))
    ]
    if table.header and (named := [heading for n in columns if (heading := table.header.cell(n))]):
        raise InputError(
            f"{table.path}: the column {named[0]!r} holds answers such as no; "
            "head it `match` if it says whether each row is right, or else remove it"
        )
    return columns


def _spread(row: Row) -> Row:
    """`a b` and `a = b` are rows too."""
    words = row.cells[0].split() if len(row.cells) == 1 else []
    if len(words) == 2:
        return replace(row, cells=tuple(words))
    is_statement = len(words) == 3 and comparison_of(words[1])
    return replace(row, cells=(words[0], words[2], words[1])) if is_statement else row


def _as_header(row: Row) -> Row | None:
    """A header whose first column is called `#` looks like a comment."""
    header = Row(row.line, row.remark)
    return header if not row.cells and row.remark[0] == "#" and _sides(header) else None


def _not_comments(rows: Sequence[Row], header: Row) -> list[Row]:
    """The rows that start with `#` because their first cell does. That can be so in a column of free text."""
    is_free_text = plain(header.cells[0]) not in _RELATION | _CONFIDENCE | ANSWER_HEADINGS and header.cells[0]
    if not (ends := _sides(header)) or 0 in ends or not is_free_text:
        return []
    marked = (Row(row.line, row.remark) for row in rows if not row.cells and row.line > header.line)
    return [row for row in marked if all(map(row.cell, ends))]


def _sides(row: Row) -> tuple[int, int] | None:
    """The columns that this row heads as the two sides."""
    words = [words_of(cell) if looks_like_heading(cell) else [] for cell in row.cells]
    for first, second in (
        [[n for n, each in enumerate(words) if side in each] for side in ("teacher", "learner")],
        [[n for n, cell in enumerate(row.cells) if plain(cell) in side] for side in (_SOURCE, _TARGET)],
    ):
        if first and second and first[0] != second[0]:
            return first[0], second[0]
    return None


def _split_header(rows: Sequence[Row], is_name: Callable[[str], object] | None) -> tuple[Row | None, Sequence[Row]]:
    """The header, if there is one, and the rows below it. A title is dropped."""
    start = next((at for at, row in enumerate(rows) if _may_be_mapping(row, is_name)), len(rows))
    # Where names cannot be told from other text, a title or the header may itself look like a mapping.
    for at, row in enumerate(rows[: start + (1 if is_name else _MAX_TITLE_ROWS)]):
        if _sides(row):
            return row, rows[at + 1 :]
    below, known = rows[start:], _RELATION | _CONFIDENCE | ANSWER_HEADINGS
    if below and not is_name and any(plain(cell) in known and not answer_of(cell) for cell in below[0].cells[2:]):
        return below[0], below[1:]
    return None, below


def _may_be_mapping(row: Row, is_name: Callable[[str], object] | None) -> bool:
    """A row with an answer counts even if both its names are misspelt, so that it is not dropped as a title."""
    has_answer = answer_of(row.cells[-1]) and plain(row.cells[-1]) not in ANSWER_HEADINGS
    return len(row.cells) > 1 and bool(is_name is None or has_answer or any(map(is_name, row.cells)))
