"""The lines of a file of decisions, and their times, whichever ontologies they are about.

SSSOM's dates have no time of day, so the time stands under `other`, as `rejected=2026-05-04T09:30:00.000Z`.
Naming the verdict there shows when a person has changed the line since, which voids the time.
"""

import hashlib
import re
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from ...base.errors import InputError
from ...base.files import read_text, reading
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
_VERDICTS = ("accepted", "rejected", "withdrawn")
_EPOCH, _MILLISECOND = datetime(1970, 1, 1, tzinfo=UTC), timedelta(milliseconds=1)
_LAST_YEAR = 9000


@dataclass(frozen=True, slots=True)
class DecisionLine:
    row: SssomRow
    comparison: Comparison | None
    verdict: Verdict | None
    """None if the line is unsure."""
    time: int = 0
    dated_by: str = ""
    states_time: bool = False


def time_text(milliseconds: int) -> str:
    return (_EPOCH + milliseconds * _MILLISECOND).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def stamp(verdict: str, milliseconds: int, dated_by: str = "") -> str:
    return f"{verdict}={time_text(milliseconds)}" + f"|dated_by={dated_by}" * bool(dated_by)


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
        if (found := re.search(r"decisions_format=(\d{1,9})", table.metadata)) and int(found[1]) > FORMAT:
            raise InputError(f"{path} has format {found[1]}, and this version of ostend reads up to {FORMAT}")
        lines = [_line(row, path) for row in table.rows]
        file_id = hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]
        return DecisionLines(table, _dated(lines, max([saved, *(line.time for line in lines)]), file_id))

    def extended(self, rows: Iterable[Mapping[str, str]]) -> str:
        """The file's text with these rows added in its own layout.

        Saving changes the file's time, so each line that relied on that is given its time in writing.
        """
        header, text = self.table.header, list(self.table.text)
        missing = [column for column in COLUMNS if column not in header.columns]
        columns = header.columns + missing
        text[header.place] = header.delimiter.join([text[header.place], *missing])
        for line in reversed(self.lines):
            if line.verdict and not line.states_time:
                cells = [*line.row.written, *[""] * len(columns)][: len(columns)]
                fields = cells[at := columns.index("other")].split("|")
                kept = [each for each in fields if each.partition("=")[0] not in ("", "dated_by", *_VERDICTS)]
                cells[at] = "|".join([*kept, stamp(line.verdict, line.time, line.dated_by)])
                text[line.row.span] = [table_text([cells], header.delimiter).removesuffix("\n")]
        added = table_text(([row.get(column) for column in columns] for row in rows), header.delimiter)
        return "\n".join(text).removesuffix("\n") + "\n" + added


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
    return DecisionLine(row, comparison, verdict, milliseconds, fields.get("dated_by", ""), states_time=True)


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
