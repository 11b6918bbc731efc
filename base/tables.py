"""Reading tables as people and spreadsheets save them, and writing tables that are safe to open in one."""

import csv
import io
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from .errors import InputError
from .files import read_text

SEPARATORS = "\t;,|"
HEADING_WORDS = frozenset(
    """name id identifier iri uri url label key individual instance entity entities item member resource subject
    object example counterexample positive negative pos neg teacher learner source target left right link""".split()  # noqa: SIM905
)

_ENCLOSED = re.compile(r'"[^"]*"|<[^<>\s]*>')
_COMMENT = re.compile(r"\s#(\s|$)")
_IRI = re.compile(r"<[^<>\s]*>|\w+://[^\s,;|]+")
_BREAKS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]+")
FORMULA = r"""(?=[\s"]*[=+@-])"""
"""Matches where a spreadsheet would take the rest of a cell for a formula."""


@dataclass(frozen=True, slots=True)
class Row:
    line: int
    cells: tuple[str, ...]
    text: str = ""
    """The line before it was split, for a list whose names may hold a separator."""

    def cell(self, column: int | None) -> str:
        """Empty if the row has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_rows(path: Path, encoding: str = "utf-8-sig", *, verbatim: bool = False) -> list[Row]:
    try:
        return parse_rows(read_text(path, encoding), path, verbatim=verbatim)
    except LookupError:
        raise InputError(f"cannot read {path}: {encoding!r} is not a known encoding") from None


def parse_rows(text: str, path: Path, *, verbatim: bool = False) -> list[Row]:
    """The rows that hold anything. Cells lose their spaces, quotes and `<…>`; a row loses its empty last cells.

    `verbatim` is for tables of free text, in which `#` starts no comment and `<…>` is no IRI.
    """
    lines = text.split("\n")
    if any("\0" in line for line in lines):
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    declared = re.fullmatch(r'"?sep=(.)"?', lines[0], re.IGNORECASE)
    if declared:
        lines[0] = ""
    lines = lines if verbatim else [_uncommented(line) for line in lines]
    separator = declared[1] if declared else separator_of(lines)
    reader = csv.reader(
        ((line if verbatim else _protected(line, separator)) + "\n" for line in lines),
        delimiter=separator,
        skipinitialspace=True,
    )
    rows, first = [], 1
    try:
        for raw in reader:
            cells = [cell.strip() if verbatim else _cleaned(cell) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if reader.line_num == len(lines) and raw and raw[-1].endswith("\n"):
                raise InputError(f"{path}, line {first}: a quotation mark is never closed")
            if cells and not lines[first - 1].startswith("```"):  # A table pasted from Markdown keeps its fence.
                rows.append(Row(first, tuple(cells), lines[first - 1].strip()))
            first = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{path}, line {first}: {error}") from error
    return rows


def _uncommented(line: str) -> str:
    if line.lstrip().startswith(("#", '"# ', "// ")):
        return ""
    comment = _COMMENT.search(line, line.rfind('"') + 1)
    return line[: comment.start()] if comment else line


def separator_of(lines: Iterable[str]) -> str:
    import clevercsv  # Slow to import, and most commands read no table.

    # Quoted text and IRIs in brackets may hold any character, so the sniffer sees neither.
    sample = "\n".join(_ENCLOSED.sub("x", line)[:2000] for line in islice(filter(str.strip, lines), 200))
    dialect = clevercsv.Detector().detect(sample, delimiters=list(SEPARATORS))
    return (dialect and dialect.delimiter) or SEPARATORS[0]


def _protected(line: str, separator: str) -> str:
    """Separate IRIs that only spaces part, and quote those in brackets that hold the separator."""
    if " " in line and all(map(_IRI.fullmatch, line.split())):
        line = separator.join(line.split())
    if "<" not in line:
        return line
    return _ENCLOSED.sub(lambda m: f'"{m[0]}"' if m[0][0] == "<" and separator in m[0] else m[0], line)


def _cleaned(cell: str) -> str:
    cell = cell.strip().strip("\ufeff\u200b")
    return cell[1:-1].strip() if len(cell) > 2 and cell[0] == "<" and cell[-1] == ">" else cell


def words_of(text: str) -> list[str]:
    """The words of `Positive examples`, `person_id` or `idACM`, in lower case."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+", text)]


def looks_like_heading(cell: str) -> bool:
    """Whether a cell could head a column of names, or be a title. It may still be a mistyped name."""
    words = words_of(cell)
    is_name = "://" in cell or (" " not in cell and (":" in cell[:-1] or any(word.isdigit() for word in words)))
    return not is_name and any(word.removesuffix("s") in HEADING_WORDS or word in HEADING_WORDS for word in words)


def table_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """None is an empty cell. Pass free text through `inert` first."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return text.getvalue()


def one_line(text: str, gap: str = " ") -> str:
    """With `gap` in place of line breaks and other control characters."""
    return _BREAKS.sub(gap, text)


def inert(text: str) -> str:
    """One line that no spreadsheet takes for a formula, even one that starts a new cell at each `,` or `;`."""
    return re.sub(f"(^|[,;]){FORMULA}", r"\1'", one_line(text).strip())


def unguarded(text: str) -> str:
    """Without the quotes that `inert` added."""
    return re.sub(f"(^|[,;])'{FORMULA}", r"\1", text)
