"""Labels as a table of source, target and answer, which a person may have typed or a spreadsheet saved."""

from collections.abc import Sequence
from pathlib import Path

from ..alignments.correspondences import Alignment, Correspondence
from ..alignments.entities import namespace
from ..alignments.formats.answers import ANSWER_HEADINGS, answer_of, answered
from ..alignments.formats.reading import is_iri
from ..alignments.formats.tables import MappingTable
from ..alignments.orientation import Signature
from ..base.errors import InputError
from ..base.tables import Row


class _EntityNames:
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
        if not name:
            raise ValueError("a source and a target are needed")
        found = self.matches(name)
        if len(found) > 1:
            raise ValueError(f"{name!r} may be {' or '.join(found[:3])}; give the whole IRI")
        return found[0] if found else name if is_iri(name) else self.side.main_namespace + name.rpartition(":")[2]


def label_table(rows: Sequence[Row], path: Path, known: tuple[Signature, Signature]) -> Alignment:
    """A wrong mapping is returned as refuted. With no column of answers, every row is a correct mapping."""
    first, second = _EntityNames(known[0]), _EntityNames(known[1])
    table = MappingTable(rows, path, lambda cell: is_iri(cell) or first.matches(cell) or second.matches(cell))
    if any(row.cells for row in rows) and not (table.header or table.rows):
        raise InputError(
            f"{path} is not an alignment, and no row of it names a source and a target of the matchers"
        )

    def fit(sources: _EntityNames, targets: _EntityNames) -> int:
        ends = ((sources, table.source), (targets, table.target))
        return sum(bool(names.matches(row.cell(at))) for row in table.rows for names, at in ends)

    if fit(second, first) > fit(first, second):
        first, second = second, first  # The caller turns the result round, and says so.
    column, cells = _answer_column(table), []
    for row in table.rows:
        if answer := "yes" if column is None else table.answer(row, column):
            try:
                source, target = first.iri(row.cell(table.source)), second.iri(row.cell(table.target))
            except ValueError as error:
                raise table.error(row, str(error)) from error
            cells.append(answered(Correspondence(source, target, table.comparison(row)), answer))
    return Alignment(tuple(cells))


def _answer_column(table: MappingTable) -> int | None:
    """The column of answers: the one with a known heading, or else any further column.

    Without such a column every row counts as correct, so overlooking one could turn a no into a yes.
    """
    headed = [n for n, heading in enumerate(table.headings) if heading in ANSWER_HEADINGS | {"label"}]
    unused = {n for n, heading in enumerate(table.headings) if heading} - {
        table.source,
        table.target,
        table.relation,
    }
    counts = {n: sum(map(bool, map(answer_of, table.filled(n)))) for n in sorted({*table.spare, *unused})}
    best = headed or [n for n, count in counts.items() if count == max(counts.values())]
    if len(best) > 1 and (headed or counts[best[0]]):
        raise InputError(f"{table.path}: several columns could hold the answers; head only the right one `answer`")
    return next(iter(best), None)
