"""The lines of a file of decisions, and their times, whichever ontologies they are about.

SSSOM's dates have no time of day, so the time stands under `other`, as `rejected=2026-05-04T09:30:00.000Z`.
Naming the verdict there shows when a person has changed the line since, which voids the time
and the name of any judge.
"""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from urllib.parse import quote, unquote

from ...base.errors import InputError
from ...base.files import read_text, reading
from ...base.judges import Labeller
from ...base.tables import table_text
from ..correspondences import Comparison
from ..formats.answers import comparison_of
from ..formats.sssom_reading import SssomRow, SssomTable, other_fields, sssom_table
from .decisions import Verdict

FORMAT = 2
"""Format 1 had no times and no withdrawals, and did not state its number."""
COLUMNS = (
    "subject_id", "subject_label", "predicate_id", "predicate_modifier", "object_id", "object_label",
    "mapping_justification", "reviewer_agreement", "other",
)  # fmt: skip
_VERSION = re.compile(r"decisions_format=(\d{1,9})")
_VERDICTS = ("accepted", "rejected", "withdrawn")
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_LAST_YEAR = 9000
_ANSWERS: dict[Labeller, str] = {"model": "model-labelled", "function": "computed"}


@dataclass(frozen=True, slots=True)
class DecisionLine:
    row: SssomRow
    comparison: Comparison | None
    verdict: Verdict | None
    """None if the line is unsure."""
    time: int = 0
    dated_by: str = ""
    states_time: bool = False
    by: str = ""
    labeller: Labeller = "person"


def header_under(metadata: str) -> str:
    """The top of a new file, from SSSOM's metadata block."""
    version = "" if _VERSION.search(metadata) else f"#other: decisions_format={FORMAT}\n"
    return metadata + version + "\t".join(COLUMNS) + "\n"


def time_text(milliseconds: int) -> str:
    return (_EPOCH + milliseconds * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stamp(verdict: str, milliseconds: int, dated_by: str = "", by: str = "", labeller: Labeller = "person") -> str:
    fields = {verdict: time_text(milliseconds), "dated_by": dated_by, "by": quote(by, safe=":", errors="replace")}
    fields["answer"] = _ANSWERS.get(labeller, "")
    return "|".join(f"{name}={text}" for name, text in fields.items() if text)


@dataclass(frozen=True, slots=True)
class DecisionLines:
    table: SssomTable
    lines: list[DecisionLine]

    @staticmethod
    def read(path: Path, default: str | None = None) -> "DecisionLines":
        """A line that states no time gets the file's. `default` is the text of a file that does not exist yet."""
        if default is not None and not path.exists():
            text, saved = default, 0
        else:
            with reading(path):
                text, saved = read_text(path), min(path.stat().st_mtime_ns, time.time_ns()) // 10**6
        if (table := sssom_table(text, path)) is None:
            raise InputError(f"{path} is not a file of decisions: it has no SSSOM header with predicate_id")
        if (found := _VERSION.search(table.metadata)) and int(found[1]) > FORMAT:
            raise InputError(f"{path} has format {found[1]}, and this version of ostend reads up to {FORMAT}")
        lines = [_line(row, path) for row in table.rows]
        file_id = hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]
        return DecisionLines(table, _dated(lines, max([saved, *(line.time for line in lines)]), file_id))

    def extended(self, rows: Iterable[Mapping[str, str]], namespaces: Mapping[str, str]) -> str:
        """The file's text with these rows added in its own layout. `namespaces` are those of the rows' prefixes.

        Saving changes the file's time, so each line that relied on that is given its time in writing.
        """
        header, text = self.table.header, self.table.text.split("\n")
        missing = [column for column in COLUMNS if column not in header.columns]
        columns = header.columns + missing
        text[header.place] = header.delimiter.join([text[header.place], *missing])
        for line in reversed(self.lines):
            if line.verdict and not line.states_time:
                cells = [*line.row.written, *[""] * len(columns)][: len(columns)]
                fields = cells[at := columns.index("other")].split("|")
                own = ("", "dated_by", "by", "answer", *_VERDICTS)
                kept = [each for each in fields if each.partition("=")[0] not in own]
                cells[at] = "|".join([*kept, stamp(line.verdict, line.time, line.dated_by)])
                text[line.row.span] = [table_text([cells], header.delimiter).removesuffix("\n")]
        prefixes = _Prefixes(self.table, namespaces)
        rows = [
            {**row, **{end: prefixes.restated(row[end]) for end in ("subject_id", "object_id")}} for row in rows
        ]
        added = table_text(([row.get(column) for column in columns] for row in rows), header.delimiter)
        return "\n".join(prefixes.declared_in(text)).removesuffix("\n") + "\n" + added


class _Prefixes:
    """The file may be a person's or another run's, whose curie_map lacks a prefix or gives it another IRI."""

    def __init__(self, table: SssomTable, namespaces: Mapping[str, str]) -> None:
        self._namespaces, self._own = namespaces, {iri: prefix for prefix, iri in table.prefixes.items()}
        self._taken = set(table.prefixes)
        self._block = re.search(r"^# ?curie_map: *\n(# +)", table.metadata, re.MULTILINE)
        self._added: dict[str, str] = {}

    def restated(self, curie: str) -> str:
        prefix, _, rest = curie.partition(":")
        if (namespace := self._namespaces[prefix]) not in self._own:
            if not self._block:
                return namespace + rest
            while prefix in self._taken or prefix in self._added:
                prefix += "_2"
            self._own[namespace], self._added[prefix] = prefix, namespace
        return f"{self._own[namespace]}:{rest}"

    def declared_in(self, text: list[str]) -> list[str]:
        if not self._block:
            return text
        at = self._block.string.count("\n", 0, self._block.end())
        added = [f"{self._block[1]}{prefix}: {json.dumps(iri)}" for prefix, iri in self._added.items()]
        return [*text[:at], *added, *text[at:]]


def _line(row: SssomRow, path: Path) -> DecisionLine:
    fields, comparison = other_fields(row.cells), comparison_of(row.cells["predicate_id"])
    verdict: Verdict | None = "rejected" if row.mappings[0].refuted else "accepted"
    if row.mappings[0].comparison is Comparison.UNSURE:
        verdict = "withdrawn" if "withdrawn" in fields else None
    if verdict is None or verdict not in fields:
        return DecisionLine(row, comparison, verdict)
    try:
        moment = datetime.fromisoformat(fields[verdict].strip().upper())
    except ValueError:
        moment = None
    if moment is None or not _EPOCH.year < moment.year < _LAST_YEAR:
        raise InputError(
            f"{path}, line {row.span.stop}: {fields[verdict][:40]!r} is not a time such as 2026-05-04T09:30:00Z"
        )
    milliseconds = (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MILLISECOND
    labellers: dict[str | None, Labeller] = {text: labeller for labeller, text in _ANSWERS.items()}
    judge = unquote(fields.get("by", "")), labellers.get(fields.get("answer"), "person")
    return DecisionLine(row, comparison, verdict, milliseconds, fields.get("dated_by", ""), True, *judge)


def _dated(lines: Sequence[DecisionLine], saved: int, file_id: str) -> list[DecisionLine]:
    """A line with no time is as new as the file, but gives way to any line below it about the same row."""
    below: dict[object, int] = {}
    dated = []
    for line in reversed(lines):
        first = line.row.mappings[0]
        subject = first.source, line.comparison, first.target
        if not line.states_time:
            line = replace(line, time=below.get(subject, saved), dated_by=file_id)
        if line.verdict:
            below[subject] = line.time
        dated.append(line)
    return dated[::-1]
