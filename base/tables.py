"""Reading tables as people and spreadsheets save them, and writing tables that are safe to open in one."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .errors import InputError
from .files import read_text

SEPARATORS = "\t;,|"
MAX_COLUMNS = 16_384
"""As in a spreadsheet."""
MAX_MAPPING_COLUMNS = 256
HEADING_WORDS = frozenset(
    """name id identifier iri uri url label key individual instance entity entities item member resource subject
    object example counterexample positive negative pos neg teacher learner source target left right link""".split()  # noqa: SIM905
)

_ENCLOSED = re.compile(r'"[^"]*"|<[^<>\s]*>')
_SAMPLED_LINES = 200
_FILLED_LINE = re.compile(r"^(?![^\S\n]*$).+", re.MULTILINE)
_DATA_LINE = re.compile(r'^(?![^\S\n]*(?:#|"# |// |$)).+', re.MULTILINE)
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
    remark: tuple[str, ...] = ()
    """The comment on the line, split as if it were cells. If it is the whole line, there are no `cells`."""

    def cell(self, column: int | None) -> str:
        """Empty if the row has no such column."""
        return self.cells[column] if column is not None and column < len(self.cells) else ""


def read_rows(path: Path, encoding: str = "utf-8-sig", *, verbatim: bool = False) -> list[Row]:
    try:
        return parse_rows(read_text(path, encoding), path, verbatim=verbatim)
    except LookupError:
        raise InputError(f"cannot read {path}: {encoding!r} is not a known encoding") from None


def parse_rows(text: str, path: Path, *, verbatim: bool = False, mappings: bool = False) -> list[Row]:
    """The rows that hold anything. Cells lose their spaces, quotes and `<…>`; a row loses its empty last cells.

    `verbatim` is for tables of free text, in which `#` starts no comment and `<…>` is no IRI.
    With `mappings`, a line that repeats an earlier one is dropped, and one that is all comment is kept.
    """
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    declared = re.fullmatch(r'"?sep=(.)"?', text.partition("\n")[0], re.IGNORECASE)
    text = text[declared.end() :] if declared else text
    sample = [line if verbatim else _split_comment(line)[0] for line in _first_lines(text, verbatim)]
    separator = declared[1] if declared else separator_of(sample)
    width = max((_ENCLOSED.sub("x", line).rstrip(separator).count(separator) + 1 for line in sample), default=1)

    def uncommented(line: str) -> tuple[str, str]:
        """A `#` in a row that is not yet as wide as the table is text in a cell, if more cells follow."""
        kept, remark = (line, "") if verbatim else _split_comment(line)
        if not kept or separator not in remark:
            return kept, remark
        _, *later = remark.split(separator, max(0, width - len(_ENCLOSED.sub("x", kept).split(separator))))
        if later:
            comment = _COMMENT.search(later[-1])
            remark = later[-1][comment.start() :] if comment else ""
        return line[: len(line) - len(remark)], remark

    @lru_cache(1024)
    def prepared(line: str) -> str:
        return line if verbatim else _protected(uncommented(line)[0], separator)

    rows = []
    for record in csv_rows(text, path, separator, prepared, mappings=mappings):
        cells = _trimmed(cell.strip() if verbatim else _cleaned(cell) for cell in record.cells)
        kept, remark = uncommented(record.first_line)
        if (cells or (mappings and remark)) and not kept.startswith("```"):  # Markdown's fence, if it was pasted.
            remarks = _trimmed(map(_cleaned, _split_line(remark, separator))) if remark else ()
            rows.append(Row(record.span.start + 1, cells, kept.strip(), remarks))
    return rows


class CsvRow(NamedTuple):
    span: slice
    """Its place among the file's lines. A quoted cell may run over several."""
    first_line: str
    cells: list[str]


def csv_rows(
    text: str,
    path: Path,
    separator: str,
    prepared: Callable[[str], str] = str,
    *,
    start: int = 0,
    mappings: bool = False,
    strict: bool = False,
) -> Iterator[CsvRow]:
    """The rows of CSV from line `start` on. The line on which one starts goes through `prepared` first.

    With `mappings`, a row that repeats an earlier one is passed over: a small archive can hold millions of those.
    """
    widest, first = MAX_MAPPING_COLUMNS if mappings else MAX_COLUMNS, 0
    seen, taken = {"\n"}, list[str]()

    def lines() -> Iterator[str]:
        nonlocal first
        for place, line in islice(enumerate(_lines(text)), start, None):
            if taken:
                taken.append(line)
                yield line
            elif line not in seen:
                first = place
                taken.append(line)
                yield prepared(unpadded(line.removesuffix("\n"))) + "\n"
        if taken:
            raise InputError(f"{path}, line {first + 1}: a quotation mark is never closed")

    def unpadded(line: str) -> str:
        """A spreadsheet may save thousands of empty cells at the end of each row."""
        return line if line.count('"') % 2 else line.rstrip(separator)

    try:
        for cells in csv.reader(lines(), delimiter=separator, skipinitialspace=not strict, strict=strict):
            if len(cells) > widest:
                raise InputError(f"{path}, line {first + 1}: more than the limit of {widest:,} columns")
            if (row := "".join(taken)) not in seen:
                yield CsvRow(slice(first, first + len(taken)), taken[0].removesuffix("\n"), cells)
            if mappings:
                seen.add(row)
            taken.clear()
    except csv.Error as error:
        raise InputError(f"{path}, line {first + 1}: {error}") from error


def _lines(text: str) -> Iterator[str]:
    """Unlike a list of the lines, this takes no more memory than the text."""
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8", newline="\n")


def _first_lines(text: str, verbatim: bool) -> Iterator[str]:
    """Enough lines that are not comments to tell a table's layout."""
    return islice((found[0] for found in (_FILLED_LINE if verbatim else _DATA_LINE).finditer(text)), _SAMPLED_LINES)


def _split_comment(line: str) -> tuple[str, str]:
    if line.lstrip().startswith(("#", '"# ', "// ")):
        return "", line
    comment = _COMMENT.search(line, line.rfind('"') + 1)
    return (line[: comment.start()], line[comment.start() :]) if comment else (line, "")


def _split_line(line: str, separator: str) -> list[str]:
    """A comment need not be well-formed."""
    try:
        return next(csv.reader([_protected(line, separator)], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def _trimmed(cells: Iterable[str]) -> tuple[str, ...]:
    kept = list(cells)
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def separator_of(lines: Iterable[str]) -> str:
    import clevercsv  # Slow to import, and most commands read no table.

    # Quoted text and IRIs in brackets may hold any character, so the sniffer sees neither.
    sample = "\n".join(_ENCLOSED.sub("x", line)[:2000] for line in islice(filter(str.strip, lines), _SAMPLED_LINES))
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


def inert_iri(iri: str) -> str:
    """An IRI as a cell of a comma-separated table, in which it must stay as it is to match anything.

    Quoting takes care of its commas. It is altered only where a spreadsheet that splits at `;` finds a formula.
    """
    return re.sub(rf"(^|;){FORMULA}(?![+-][\d.]+(;|$))", r"\1'", one_line(iri, "%20"))


def unguarded(text: str) -> str:
    """Without the quotes that `inert` added."""
    return re.sub(f"(^|[,;])'{FORMULA}", r"\1", text)
