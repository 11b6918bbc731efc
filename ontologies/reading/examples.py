"""Files that list examples by name."""

from collections import Counter
from functools import cache
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.tables import HEADING_WORDS, Row, looks_like_heading, read_rows, words_of
from ...base.wording import excerpt, near_names
from ..index import Ids
from ..vocabulary import Vocabulary, local_name

_YES, _NO = {"1", "+", "yes", "true", "pos", "positive"}, {"0", "-1", "-", "no", "false", "neg", "negative"}
_LABEL_HEADINGS = {"label", "class", "member", "example", "positive", "target", "y"}
_NAME_WORDS = {"name", "names", "id", "ids", "iri", "iris", "uri", "uris", "url", "label"}
_TYPO_SIMILARITY = 75
_MAX_TITLE_ROWS = 10


def read_examples(vocabulary: Vocabulary, positives: Path, negatives: Path | None) -> tuple[Ids, Ids]:
    """The sorted ids of the positive and of the negative examples."""
    members = _ExampleFile(vocabulary, positives).lines()
    if not members:
        raise InputError(f"{positives} names no positive example; at least one is needed")
    others = _ExampleFile(vocabulary, negatives).lines() if negatives else {}
    if both := [individual for individual in members if individual in others]:
        name = vocabulary.short(vocabulary.index.individuals[both[0]], individual=True)
        raise InputError(
            f"{name} is both a positive example ({positives}, line {members[both[0]]}) "
            f"and a negative one ({negatives}, line {others[both[0]]})"
            + (f"; so are {len(both) - 1} more" if len(both) > 1 else "")
        )
    return np.array(sorted(members), np.int64), np.array(sorted(others), np.int64)


class _ExampleFile:
    def __init__(self, vocabulary: Vocabulary, path: Path) -> None:
        self.vocabulary = vocabulary
        self.path = path
        self.matches = cache(lambda name: vocabulary.matches(name, ("individual",)) if name else [])

    def lines(self) -> dict[int, int]:
        """For each individual, the first line that names it."""
        rows = [self._rejoined(row) for row in read_rows(self.path)]
        self._refuse_classes(rows)
        start = self._first_example(rows)
        header, rows = rows[start - 1] if start else None, rows[start:]
        column = self._name_column(rows, header)
        lines: dict[int, int] = {}
        for row in rows:
            for name in filter(None, row.cells) if column is None else row.cells[column : column + 1] or ("",):
                if not name:
                    raise self._error(row, "the column of names is empty")
                try:
                    iri = self.vocabulary.find(name, "individual")
                except InputError as error:
                    advice = " (if this is a heading, start the line with #)" if row is rows[0] else ""
                    raise self._error(row, f"{error}{advice}") from None
                lines.setdefault(self.vocabulary.index.ids[iri], row.line)
        return lines

    def _refuse_classes(self, rows: list[Row]) -> None:
        """One class name may be a heading. Several, or a lone IRI, mean that classes were given as examples."""
        names = [row.text for row in rows[:_MAX_TITLE_ROWS] if not any(map(self.matches, row.cells))]
        classes = {iris[0]: name for name in names if (iris := self.vocabulary.matches(name, ("class",)))}
        if len(classes) > 1 or (classes and len(rows) == 1 and ":" in rows[0].text):
            raise InputError(
                f"{self.path} names classes, such as {excerpt(next(iter(classes.values())))}, "
                "but examples must be individuals; list members of the classes"
            )

    def _rejoined(self, row: Row) -> Row:
        """A name with a comma in it is one name, and names with only spaces between them are several."""
        if len(row.cells) > 1 and self.matches(row.text):
            return Row(row.line, (row.text,))
        words = row.text.split()
        if len(row.cells) == 1 < len(words) and all(map(self.matches, words)) and not self.matches(row.text):
            return Row(row.line, tuple(words))
        return row

    def _first_example(self, rows: list[Row]) -> int:
        """The position after the last heading. A row that may be a mistyped name is never taken for one."""
        start = 0
        for position, row in enumerate(rows[:_MAX_TITLE_ROWS]):
            cells = [cell for cell in row.cells if cell]
            if any(map(self.matches, cells)) or any(map(self._is_mistyped, cells)):
                break
            if any(map(self._is_heading, cells)):
                start = position + 1
            elif " " not in row.text and not cells[0].isalpha():
                break
        return start

    def _is_heading(self, cell: str) -> bool:
        words = words_of(cell)
        if looks_like_heading(cell) and (" " in cell or words[0] in _NAME_WORDS or words[-1] in _NAME_WORDS):
            return True
        return self._is_generic(cell)

    def _is_generic(self, cell: str) -> bool:
        """Whether the cell has only words such as `name` and `id`, or names a class such as `Patient`."""
        words = words_of(cell)
        if words and all(word in HEADING_WORDS or word.removesuffix("s") in HEADING_WORDS for word in words):
            return True
        singular = cell.removesuffix("s")
        return ":" not in cell and any(self.vocabulary.matches(name, ("class",)) for name in (cell, singular))

    def _is_mistyped(self, cell: str) -> bool:
        if cell.lower() in _NAME_WORDS:
            return False
        if "://" in cell and " " not in cell:
            return True
        near = near_names(local_name(cell), self.vocabulary.names("individual"), 1, similarity=_TYPO_SIMILARITY)
        if self._is_generic(cell):  # `Patient` is a heading, unless it is `Patient1` with a digit lost.
            return any(name[:-1] == cell for name in near)
        return bool(near)

    def _name_column(self, rows: list[Row], header: Row | None) -> int | None:
        """The column that holds the names, or None if every cell does."""
        if all(len(row.cells) == 1 for row in rows):
            return 0
        hits = Counter(column for row in rows for column, cell in enumerate(row.cells) if self.matches(cell))
        best = max(sorted(hits), key=hits.__getitem__, default=0)
        rival = next((column for column in sorted(hits) if self._names_others(rows, column, best)), None)
        headed = header is not None and len(header.cells) > 1
        if not headed and (len(rows) == 1 or (rival is not None and len({len(row.cells) for row in rows}) > 1)):
            return None
        if rival is not None:
            first, second = sorted((best + 1, rival + 1))
            raise InputError(f"{self.path}: columns {first} and {second} both name individuals; keep only one")
        self._refuse_mixed_labels(rows, header, best)
        return best

    def _names_others(self, rows: list[Row], column: int, best: int) -> bool:
        filled = [row.cells for row in rows if len(row.cells) > max(column, best) and row.cells[column]]
        others = sum(self.matches(cells[column]) not in ([], self.matches(cells[best])) for cells in filled)
        return 2 * others > len(filled)

    def _refuse_mixed_labels(self, rows: list[Row], header: Row | None, names: int) -> None:
        for column in range(names + 1, min(len(row.cells) for row in rows)):
            marks = {row.cells[column].lower() for row in rows}
            heading = header.cells[column] if header and column < len(header.cells) else "label"
            if marks & _YES and marks & _NO and marks <= _YES | _NO and _LABEL_HEADINGS & set(words_of(heading)):
                raise InputError(
                    f"{self.path}: column {column + 1} marks both positives and negatives "
                    f"({excerpt(', '.join(sorted(marks)))}); put them in two files"
                )

    def _error(self, row: Row, problem: str) -> InputError:
        return InputError(f"{self.path}, line {row.line}: {problem}")
