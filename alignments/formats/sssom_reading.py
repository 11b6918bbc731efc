"""Reading SSSOM/TSV, also as a spreadsheet saves it."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import yaml

from ...base.errors import InputError
from ...base.files import read_text
from ...base.tables import csv_rows
from ..correspondences import Alignment, Comparison, Correspondence
from .answers import ANSWER_HEADINGS, ReviewAnswer, answer_of, answered, comparison_of, confidence_of, plain
from .extensions import with_extension_fields
from .sssom import BUILT_IN_PREFIXES

MAX_METADATA_CHARACTERS = 2 * 2**20

_HEADER = re.compile(
    r"""^(?![ "]*#)(?:.*?([\t,;]))?[ "]*predicate[_ ]id[ "]*(?:([\t,;]).*)?$""", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True, slots=True)
class SssomHeader:
    place: int
    """Among the lines."""
    delimiter: str
    columns: list[str]


def sssom_header(text: str, path: Path) -> SssomHeader | None:
    """None if the text is not SSSOM."""
    if (found := _HEADER.search(text)) is None:
        return None
    line, place = found[0], text.count("\n", 0, found.start())
    delimiter = found[1] or found[2] or "\t"
    try:
        return SssomHeader(place, delimiter, _columns(next(csv.reader([line], delimiter=delimiter))))
    except (ValueError, csv.Error) as error:
        raise InputError(f"{path}, line {place + 1}: {error}") from error


@dataclass(frozen=True, slots=True)
class SssomRow:
    span: slice
    """Its place among the file's lines."""
    written: list[str]
    cells: Mapping[str, str]
    """By column, without spaces around them."""
    mappings: list[Correspondence]
    """One, unless a cell lists several ids."""


@dataclass(frozen=True, slots=True)
class SssomTable:
    text: str
    header: SssomHeader
    prefixes: Mapping[str, str]
    rows: list[SssomRow]
    notes: tuple[str, ...]

    @property
    def metadata(self) -> str:
        return "\n".join([*self.text.split("\n", self.header.place)[:-1], ""])


def parse_sssom(text: str, path: Path) -> Alignment | None:
    """None if it is not SSSOM."""
    table = sssom_table(text, path, distinct=True)
    return table and Alignment(tuple(cell for row in table.rows for cell in row.mappings), notes=table.notes)


def sssom_table(text: str, path: Path, *, distinct: bool = False) -> SssomTable | None:
    """None if it is not SSSOM. The metadata is the block above the header, or a YAML file of the same name."""
    if "predicate" not in text.lower() or not (header := sssom_header(text, path)):
        return None
    start, columns, rows, skipped = header.place + 1, header.columns, [], Counter[str]()
    try:
        prefixes = {**_curie_map(path, text.split("\n", start)[:start], header.delimiter), **BUILT_IN_PREFIXES}
    except csv.Error as error:
        raise InputError(f"{path}: {error}") from error
    for span, _, written in csv_rows(text, path, header.delimiter, start=start, mappings=distinct, strict=True):
        cells = dict(zip(columns, map(str.strip, written), strict=False))
        try:
            if not "".join(written).strip():
                continue
            if _is_remark(written, columns):
                skipped["skipped: it starts with # in place of an id"] += bool(cells.get("predicate_id"))
            elif "".join(written[len(columns) :]).strip():
                raise ValueError("the row has more cells than the header")
            elif mappings := _read_row(cells, prefixes, skipped):
                rows.append(SssomRow(span, written, cells, mappings))
        except ValueError as error:
            raise InputError(f"{path}, line {span.stop}: {error}") from error
    notes = tuple(f"{count} row{'s' * (count > 1)} {fault}" for fault, count in skipped.items() if count)
    return SssomTable(text, header, prefixes, rows, notes)


def other_fields(cells: Mapping[str, str]) -> dict[str, str]:
    return dict(pair.split("=", 1) for pair in cells.get("other", "").split("|") if "=" in pair)


def _is_remark(written: Sequence[str], columns: Sequence[str]) -> bool:
    """SSSOM has no comments below its header, so a `#` is text, unless the line cannot be a row with it."""
    is_id = columns[0] in ("subject_id", "predicate_id", "object_id")
    return _is_comment(written[0]) and (is_id or not "".join(written[1:]).strip())


def _is_comment(line: str) -> bool:
    return line.lstrip(' "').startswith("#")


def _columns(header: list[str]) -> list[str]:
    columns = [name.strip().lower().replace(" ", "_") for name in header]
    for side in ("subject", "object"):
        if f"{side}_id" not in columns and f"{side}_label" not in columns:
            raise ValueError(f"the header has no column {side}_id")
    if repeated := [name for name, count in Counter(columns).items() if name and count > 1]:
        raise ValueError(f"the header repeats the column {repeated[0]!r}")
    return columns


def _curie_map(path: Path, above: list[str], delimiter: str) -> dict[str, str]:
    # A spreadsheet pads these lines with separators, and quotes those that hold a quote or a separator.
    comments = [line.rstrip(f"{delimiter} ").lstrip() for line in above if _is_comment(line)]
    unquoted = [
        delimiter.join(next(csv.reader([line], delimiter=delimiter))) if line[0] == '"' else line
        for line in comments
    ]
    block = _curie_block([line.lstrip()[1:] for line in unquoted])
    for beside in (path.with_suffix(".yml"), path.with_suffix(".yaml")):
        if not block and beside.is_file():
            block = _curie_block(read_text(beside).splitlines())
    if len(block) > MAX_METADATA_CHARACTERS:
        raise InputError(
            f"{path}: the curie_map is larger than the limit of {MAX_METADATA_CHARACTERS // 2**20} MiB"
        )
    try:
        found = yaml.load(block or "curie_map:", Loader=yaml.BaseLoader)["curie_map"] or {}
    except (yaml.YAMLError, RecursionError, TypeError, KeyError) as error:
        raise InputError(f"{path}: the curie_map is not valid YAML ({str(error).splitlines()[0]})") from error
    if not isinstance(found, dict) or not all(isinstance(iri, str) for iri in found.values()):
        raise InputError(f"{path}: the curie_map must give one IRI for each prefix")
    return found


def _curie_block(lines: list[str]) -> str:
    """Only the curie_map is parsed, so that a remark among the metadata does no harm."""
    lines = [line for line in lines if line.strip()]
    start = next((at for at, line in enumerate(lines) if line.lstrip().startswith("curie_map:")), None)
    if start is None:
        return ""
    margin = len(lines[start]) - len(lines[start].lstrip())
    ends = (at for at in range(start + 1, len(lines)) if lines[at][: margin + 1].strip(" }"))
    return "\n".join(lines[start : next(ends, len(lines))])


def _read_row(row: Mapping[str, str], prefixes: Mapping[str, str], skipped: Counter[str]) -> list[Correspondence]:
    subjects, objects = row.get("subject_id", ""), row.get("object_id", "")
    if not subjects or not objects or "sssom:NoTermFound" in (subjects, objects):
        skipped["skipped: one side is a literal, or no term"] += 1
        return []
    if not row.get("predicate_id"):
        raise ValueError("the predicate_id is empty")
    if "|" in subjects and "|" in objects:
        raise ValueError("both the subject_id and the object_id hold several ids")
    known, confidence = comparison_of(row["predicate_id"]), _number(row, "confidence")
    predicate = "" if known else _expand(row["predicate_id"], prefixes, strict=False)
    cell = Correspondence("", "", known or Comparison.OTHER, confidence, predicate=predicate)
    label = row.get("object_label", "")
    for answer in _answers(row):
        cell = answered(cell, answer)
    cell = with_extension_fields(cell, other_fields(row))
    return [
        replace(cell, source=_expand(source, prefixes), target=_expand(target, prefixes), target_label=label)
        for source in subjects.split("|")
        for target in objects.split("|")
    ]


def _answers(row: Mapping[str, str]) -> Iterator[ReviewAnswer]:
    """What the modifier says of the mapping, and then what a reviewer says of the row."""
    if modifier := row.get("predicate_modifier"):
        if answer_of(modifier) != "no":
            raise ValueError(f"the predicate_modifier {modifier[:40]!r} is not Not")
        yield "no"
    if (mark := row.get("match")) and not answer_of(mark):
        raise ValueError(f"the answer {mark[:40]!r} in column 'match' is not yes, no or ?")
    agreement = _number(row, "reviewer_agreement")
    marks = {answer_of(text) for column, text in row.items() if text and plain(column) in ANSWER_HEADINGS}
    if agreement < 0 or "no" in marks:
        yield "no"
    elif agreement == 0 or "unsure" in marks:
        yield "unsure"


def _number(row: Mapping[str, str], column: str) -> float:
    if (value := confidence_of(row.get(column) or "1")) is None:
        raise ValueError(f"the {column} {row[column][:40]!r} is not a number")
    return value


def _expand(curie: str, prefixes: Mapping[str, str], *, strict: bool = True) -> str:
    curie = curie.strip().removeprefix("<").removesuffix(">")
    if not curie.isprintable():
        raise ValueError(f"the id {curie[:80]!r} holds a line break or a control character")
    prefix, colon, rest = curie.partition(":")
    if colon and prefix in prefixes:
        return prefixes[prefix] + rest
    if rest.startswith("//") or prefix == "urn":
        return curie
    if strict:
        raise ValueError(f"the prefix of {curie[:80]!r} is not in the curie_map")
    return ""
