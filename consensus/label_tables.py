"""Labels as a table of source, target and answer, which a person may have typed or a spreadsheet saved."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..alignments.answers import ANSWER_HEADINGS, answer_of, answered, comparison_of, plain
from ..alignments.correspondences import Alignment, Correspondence
from ..alignments.entities import namespace
from ..alignments.orientation import Signature
from ..alignments.reading import is_iri
from ..base.errors import InputError
from ..base.tables import Row, read_rows

_HEADINGS = {
    "source": {"source", "sourceiri", "sourceid", "entity1", "subject", "subjectid", "srcentity", "left", "from"},
    "target": {"target", "targetiri", "targetid", "entity2", "object", "objectid", "tgtentity", "right", "to"},
    "answer": ANSWER_HEADINGS | {"label"},
    "relation": {"relation"},
}


@dataclass(frozen=True, slots=True)
class _Columns:
    source: int = 0
    target: int = 1
    answer: int | None = None
    relation: int | None = None


class _Names:
    """The entities of one side, by IRI or by local name, with or without a prefix."""

    def __init__(self, side: Signature) -> None:
        self.side = side
        self.by_local_name: dict[str, list[str]] = {}
        for iri in sorted(side.iris):
            self.by_local_name.setdefault(iri[len(namespace(iri)) :].casefold(), []).append(iri)

    def matches(self, name: str) -> list[str]:
        if name in self.side.iris or is_iri(name):
            return [name] if name in self.side.iris else []
        prefix, _, local = name.rpartition(":")
        found = self.by_local_name.get(local.casefold()) or self.by_local_name.get(
            f"{prefix}_{local}".casefold(), []
        )
        found = [iri for iri in found if iri.endswith(local)] or found
        return [iri for iri in found if prefix.casefold() in iri.casefold()] or found

    def iri(self, name: str) -> str:
        found = self.matches(name)
        if len(found) > 1:
            raise ValueError(f"{name!r} may be {' or '.join(found[:3])}; give the whole IRI")
        return found[0] if found else name if is_iri(name) else self.side.main_namespace + name.rpartition(":")[2]


def read_label_table(path: Path, known: tuple[Signature, Signature]) -> Alignment:
    """A wrong mapping is returned as refuted. With no column of answers, every row is a correct mapping."""
    first, second = _Names(known[0]), _Names(known[1])
    columns, rows = _layout(path, read_rows(path), first, second)

    def fit(sources: _Names, targets: _Names) -> int:
        ends = ((sources, columns.source), (targets, columns.target))
        return sum(bool(names.matches(row.cell(at))) for row in rows for names, at in ends)

    if fit(second, first) > fit(first, second):
        first, second = second, first  # The caller turns the result round, and says so.
    cells = []
    for row in rows:
        try:
            cells += _read_row(row, columns, first, second)
        except ValueError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error
    return Alignment(tuple(cells))


def _layout(path: Path, rows: Sequence[Row], first: _Names, second: _Names) -> tuple[_Columns, Sequence[Row]]:
    """The columns, and the rows below any title and header."""
    for at, row in enumerate(rows):
        headings = [plain(cell) for cell in row.cells]
        found = {role: [n for n, text in enumerate(headings) if text in words] for role, words in _HEADINGS.items()}
        if found["source"] and found["target"]:
            if len(found["answer"]) > 1:
                raise InputError(f"{path}, line {row.line}: several columns could hold the answers; keep one")
            columns = {role: places[0] for role, places in found.items() if places}
            spare = [n for n, text in enumerate(headings) if text and n not in columns.values()]
            if "answer" not in columns and spare:
                columns["answer"] = _answer_column(path, rows[at + 1 :], spare)
            return _Columns(**columns), rows[at + 1 :]
        names = [
            n for n, cell in enumerate(row.cells) if is_iri(cell) or first.matches(cell) or second.matches(cell)
        ]
        if len(row.cells) > 1 and (names or (answer_of(row.cells[-1]) and headings[-1] not in ANSWER_HEADINGS)):
            source, target = names[:2] if len(names) > 1 else (0, 1)
            used = {n for below in rows[at:] for n, cell in enumerate(below.cells) if cell}
            spare = sorted(used - {source, target})
            relation = next((n for n in spare if row.cells[n : n + 1] in [("=",), ("<",), (">",)]), None)
            spare = [n for n in spare if n != relation]
            answer = _answer_column(path, rows[at:], spare) if spare else None
            return _Columns(source, target, answer, relation), rows[at:]
    if rows:
        raise InputError(
            f"{path} is not an alignment, and no row of it names a source and a target of the matchers"
        )
    return _Columns(), rows


def _answer_column(path: Path, rows: Sequence[Row], spare: Sequence[int]) -> int:
    """The column that holds answers most often. Guessing that there is none could turn a no into a yes."""
    counts = Counter(n for row in rows for n, cell in enumerate(row.cells) if answer_of(cell))
    best = max(spare, key=counts.__getitem__)
    if counts[best] and sum(counts[column] == counts[best] for column in spare) > 1:
        raise InputError(f"{path}: several columns could hold the answers; head the right one `answer`")
    return best


def _read_row(row: Row, columns: _Columns, sources: _Names, targets: _Names) -> list[Correspondence]:
    source, target = row.cell(columns.source), row.cell(columns.target)
    answer = "yes" if columns.answer is None else row.cell(columns.answer).casefold()
    if not answer:
        return []
    if not source or not target:
        raise ValueError("a source and a target are needed")
    if (meaning := answer_of(answer)) is None:
        raise ValueError(f"the answer {answer[:40]!r} is not yes, no or ?")
    relation = row.cell(columns.relation) or "="
    if (comparison := comparison_of(relation)) is None:
        raise ValueError(f"the relation {relation[:40]!r} is not equivalent, narrower or broader")
    return [answered(Correspondence(sources.iri(source), targets.iri(target), comparison), meaning)]
