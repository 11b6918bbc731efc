"""Mappings as a plain table, which a matcher may have written or a person reviewed."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import InputError
from ..base.tables import Row, looks_like_heading, words_of
from .answers import ANSWER_HEADINGS, Answer, answer_of, answered, comparison_of, confidence_of, plain
from .correspondences import Comparison, Correspondence

_HEADINGS = {
    "source": {
        "source",
        "sourceiri",
        "sourceuri",
        "sourceid",
        "entity1",
        "subject",
        "subjectid",
        "srcentity",
        "left",
    },
    "target": {
        "target",
        "targetiri",
        "targeturi",
        "targetid",
        "entity2",
        "object",
        "objectid",
        "tgtentity",
        "right",
    },
    "relation": {"relation", "relationship", "predicate", "predicateid"},
    "confidence": {"confidence", "measure", "score", "similarity", "probability"},
    "answer": ANSWER_HEADINGS,
}
_MAX_TITLE_ROWS = 10


@dataclass(frozen=True, slots=True)
class MappingRow:
    line: int | None
    source: str
    target: str
    mapping: Correspondence
    """Between the two names as they are written."""
    confirmed: bool = False
    """Whether a person marked it as right."""
    cells: Mapping[str, str] | None = None
    """By heading, if the table has a header."""


def mapping_rows(rows: Sequence[Row], path: Path, *, confidences: bool = True) -> list[MappingRow]:
    """Each column is known by its heading, or else by what it holds. Rows that lack a name are left out."""
    rows = [_spread(row) for row in rows]
    start = next((position for position, row in enumerate(rows) if len(row.cells) > 1), None)
    if rows and start is None:
        raise InputError(f"{path} has one column; a table of mappings needs a name from each side in every row")
    header, rows = _split_header(rows[start:])
    table = _Table(path, header, rows)
    return [table.read(row, confidences) for row in rows if row.cell(table.source) and row.cell(table.target)]


def _spread(row: Row) -> Row:
    """`a b` and `a = b` are rows too."""
    words = row.cells[0].split() if len(row.cells) == 1 else ()
    if len(words) == 2:
        return Row(row.line, tuple(words))
    return Row(row.line, (words[0], words[2], words[1])) if len(words) == 3 and comparison_of(words[1]) else row


def _sides(row: Row) -> tuple[int, int] | None:
    """The columns that this row heads as the two sides."""
    words = [words_of(cell) if looks_like_heading(cell) else [] for cell in row.cells]
    for found in (
        [[n for n, each in enumerate(words) if side in each] for side in ("teacher", "learner")],
        [
            [n for n, cell in enumerate(row.cells) if plain(cell) in _HEADINGS[side]]
            for side in ("source", "target")
        ],
    ):
        if all(found) and found[0][0] != found[1][0]:
            return found[0][0], found[1][0]
    return None


def _split_header(rows: list[Row]) -> tuple[Row | None, list[Row]]:
    for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
        if _sides(row):
            return row, rows[position + 1 :]
    known = {heading for headings in _HEADINGS.values() for heading in headings}
    if rows and any(plain(cell) in known and not answer_of(cell) for cell in rows[0].cells[2:]):
        return rows[0], rows[1:]
    return None, rows


class _Table:
    def __init__(self, path: Path, header: Row | None, rows: Sequence[Row]) -> None:
        self.path, self.header, self.rows = path, header, rows
        self.headings = [plain(cell) for cell in header.cells] if header else []
        self.spare = sorted({n for row in rows for n, cell in enumerate(row.cells) if cell})
        if len(self.spare) > 2 and not (header or rows[0]).cell(self.spare[0]):
            self.spare.pop(0)  # Row numbers, which pandas writes under an empty heading.
        self.relation = self._take(self._headed("relation") or self._holding(comparison_of, self.spare[1:]))
        named = (header and _sides(header)) or [*self.spare, None, None][:2]
        self.source, self.target = (self._take([column]) for column in named)
        self.confidence = self._take(self._headed("confidence"))
        self.answers = self._headed("answer") or self._unheaded_answers()
        if self.confidence is None and header is None:
            self.confidence = self._take(
                [n for n in self._holding(confidence_of, self.spare) if n not in self.answers]
            )
        # Whoever ticks the right rows has not vouched for the rest. Rows with a confidence stand until denied.
        self.ticked = [
            n for n in self.answers if self.confidence is None and "yes" in map(answer_of, self._filled(n))
        ]

    def _filled(self, column: int) -> list[str]:
        return [cell for row in self.rows if (cell := row.cell(column))]

    def _headed(self, role: str) -> list[int]:
        return [n for n, heading in enumerate(self.headings) if heading in _HEADINGS[role] and n in self.spare]

    def _holding(self, meaning: Callable[[str], object], columns: Sequence[int]) -> list[int]:
        """The columns in which most cells have a meaning of this kind."""
        meant = {
            n: [meaning(cell) not in (None, Comparison.UNSURE) for cell in self._filled(n)[:1000]] for n in columns
        }
        return [n for n in columns if 2 * sum(meant[n]) > len(meant[n])]

    def _take(self, columns: Sequence[int | None]) -> int | None:
        column = next(iter(columns), None)
        self.spare = [n for n in self.spare if n != column]
        return column

    def _unheaded_answers(self) -> list[int]:
        """Overlooking such a column would turn a no into a match."""
        columns = [
            n
            for n in self._holding(answer_of, self.spare)
            if {"no", "unsure"} & set(map(answer_of, self._filled(n)))
            and all(answer_of(cell) or confidence_of(cell) is None for cell in self._filled(n))
        ]
        if self.header and (named := [heading for n in columns if (heading := self.header.cell(n))]):
            raise InputError(
                f"{self.path}: the column {named[0]!r} holds answers such as no; "
                "head it `match` if it says whether each row is right, or else remove it"
            )
        return columns

    def read(self, row: Row, confidences: bool) -> MappingRow:
        source, target = row.cell(self.source), row.cell(self.target)
        relation, measure = row.cell(self.relation) or "=", (confidences and row.cell(self.confidence)) or "1"
        comparison, confidence = comparison_of(relation), confidence_of(measure)
        if comparison is None:
            raise self._error(
                row, f"the relation {relation[:40]!r} is not known; write =, <, > or a SKOS predicate"
            )
        if confidence is None:
            raise self._error(row, f"the confidence {measure[:40]!r} is not a number")
        mapping = Correspondence(source, target, comparison, confidence)
        answers = {self._answer(row, column) for column in self.answers}
        mapping = answered(mapping, "no" if "no" in answers else "unsure" if "unsure" in answers else "yes")
        cells = dict(zip(self.headings, row.cells, strict=False)) if self.header else None
        return MappingRow(row.line, source, target, mapping, "yes" in answers, cells)

    def _answer(self, row: Row, column: int) -> Answer | None:
        if not (text := row.cell(column)):
            return "unsure" if column in self.ticked else None
        if answer := answer_of(text):
            return answer
        name = repr(self.header.cell(column)) if self.header else column + 1
        raise self._error(row, f"the answer {text[:40]!r} in column {name} is not yes, no or ?")

    def _error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")
