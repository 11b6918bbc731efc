"""The result of `convert`, and the file that it is written to."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import pyoxigraph as ox

from ..base.errors import InputError
from ..base.files import uncompressed_name, write_atomically
from ..base.records import Count, Record
from ..base.wording import counted
from ..ontologies.reading.triples import Triples
from ..tables.writing import ENDINGS, separated, typed, write_table
from .alignment_results import AlignmentResult
from .conversion_graph import converted_graph
from .conversion_plan import plan_of
from .conversion_table import ColumnReport, converted_table
from .conversion_view import view_query
from .results import Result, frame

if TYPE_CHECKING:
    from pandas import DataFrame

_RDF = {
    ".ttl": ox.RdfFormat.TURTLE,
    ".nt": ox.RdfFormat.N_TRIPLES,
    ".jsonld": ox.RdfFormat.JSON_LD,
    **dict.fromkeys((".rdf", ".owl"), ox.RdfFormat.RDF_XML),
}
Form = Literal["table", "graph"]


class ConversionSummary(Record):
    command: str = "convert"
    form: Form
    size: Count
    """A table's rows, or a graph's statements."""
    columns: list[ColumnReport]
    notes: list[str]


def form_of(path: Path) -> Form:
    if path.suffix.lower() in _RDF:
        return "graph"
    if uncompressed_name(path).suffix.lower() in ENDINGS:
        return "table"
    raise InputError(
        f"cannot tell a format from the name {path.name}; end it in one of {', '.join((*ENDINGS, *_RDF))}"
    )


class Conversion(Result[ConversionSummary]):
    """The result of `convert`. `columns` says what filled each of the teacher's, and why any cell is empty.

    >>> converted = ostend.convert(ostend.align("library.ttl", "shop.ttl", link="local-name"))
    >>> converted.form, list(converted.files())
    ('graph', ['converted.ttl'])
    """

    _schema = ConversionSummary

    def __init__(self, alignment: AlignmentResult, form: Form | None = None, table: str | None = None) -> None:
        summary, learner = alignment.summary, alignment.learner.vocabulary
        self._alignment, self._wanted = alignment, table
        has_tables = learner.index.tabular is not None and any(column.table for column in summary.columns)
        notes = ["the rows rest on guessed links"] * summary.guessed_links
        if (form := form or ("table" if has_tables else "graph")) == "table":
            self._plan = plan_of(summary, learner, table)
            self._table, columns = converted_table(self._plan, learner)
            size = self._table.num_rows
            if len({column.table for column in summary.columns}) > 1 and table is None:
                notes.append(f"the teacher has several tables, and this is {self._plan.name}")
        else:
            self._statements, columns = converted_graph(summary, learner)
            size = len(self._statements)
        record = ConversionSummary(form=form, size=size, columns=columns, notes=notes)
        super().__init__(record, learner=lambda: alignment.learner, files=self._exported)

    def to_frame(self) -> "DataFrame":
        """The converted table, with a missing value in each empty cell. For a graph, its statements."""
        if self.summary.form == "table":
            return typed(self._table, self._numeric).to_pandas()
        rows = ({"subject": s, "predicate": p, "object": getattr(o, "lexical", o)} for s, p, o in self._statements)
        return frame(rows, ("subject", "predicate", "object"))

    def write(self, path: str | Path) -> None:
        """In the format of the file's ending."""
        path = Path(path)
        if any(
            path.resolve() == Path(str(each.path).partition("#")[0]) or path.resolve() == each.path
            for each in self.learner.sources
        ):
            raise InputError(f"{path} is the learner's own data; write the conversion to another file")
        if form_of(path) != self.summary.form:
            Conversion(self._alignment, form_of(path), self._wanted).write(path)
        elif self.summary.form == "table":
            write_table(path, self._plan.name, self._table, self._numeric)
        else:
            write_atomically(path, self._rdf(_RDF[path.suffix.lower()]))

    @cached_property
    def _numeric(self) -> set[str]:
        return {each.column.name for each in self._plan.columns if each.is_numeric}

    def _rdf(self, format_: ox.RdfFormat) -> bytes:
        triples = ox.parse("".join(Triples.of(self._statements).ntriples()), ox.RdfFormat.N_TRIPLES, lenient=True)
        return ox.serialize(triples, format=format_) or b""

    def _exported(self) -> dict[str, str]:
        if self.summary.form == "graph":
            return {"converted.ttl": self._rdf(ox.RdfFormat.TURTLE).decode()}
        view = {"view.sql": view_query(self._plan, self.learner.vocabulary)} if self._plan.source else {}
        return {"converted.csv": separated(self._table, ",").decode(), **view}

    def _headline(self) -> str:
        summary = self.summary
        filled = sum(bool(each.filled) for each in summary.columns)
        size, whole = ("row", "column") if summary.form == "table" else ("statement", "term")
        return f"{counted(summary.size, size)}, {filled:,} of {counted(len(summary.columns), whole)} filled"

    def _facts(self) -> list[tuple[str, str]]:
        return [
            (each.column, f"{count:,} empty: {why}")
            for each in self.summary.columns
            for why, count in each.empty.items()
        ]
