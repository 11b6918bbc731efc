"""Class expressions as WHERE clauses. A row is a member where the clause is true, and not where it is null."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...tables import sql
from ...tables.model import Field
from ..index import Index
from ..index.extensions import extension, in_range
from ..index.tabular import Tabular
from ..model.concepts import (
    TOP,
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    Top,
)
from ..model.literals import DataOneOf, DataRange, Datatype, value_space
from ..notation import manchester
from ..vocabulary import Vocabulary

TRUE, FALSE = "1 = 1", "1 = 0"


@dataclass(frozen=True)
class Rows:
    """One table's rows, somewhere in a query."""

    index: Index
    table: str
    depth: int = 0
    cleaned: dict[str, Field] | None = None
    """If given, the query has read the columns already. It collects those that are used."""

    @property
    def tabular(self) -> Tabular:
        assert self.index.tabular
        return self.index.tabular

    @property
    def alias(self) -> str:
        return f"t{self.depth or ''}"

    @property
    def source(self) -> str:
        """For FROM. With `cleaned`, ask for it last, when all the columns are known."""
        table = sql.table_name(self.tabular.tables[self.table])
        if not self.cleaned:
            return f"{table} AS {self.alias}"
        read = ",\n".join(
            f"    {sql.cell(each, sql.name(name))} AS {sql.name(name)}" for name, each in self.cleaned.items()
        )
        return f"(\n  SELECT\n{read}\n  FROM {table}\n) AS {self.alias}"

    def cell(self, field: Field) -> str:
        # Alone in a query, a column needs no alias, and the clause then fits into any other.
        column = f"{self.alias}." * bool(self.tabular.links) + sql.name(field.name)
        if self.cleaned is None:
            return sql.cell(field, column)
        self.cleaned[field.name] = field
        return column

    def field(self, property_: str) -> Field | None:
        table, field = self.tabular.fields[property_]
        return field if table == self.table and len(field.values) else None

    def joined(self, role: Role) -> tuple["Rows", str] | None:
        """The rows at the other end of a foreign key, and the condition that joins them to these."""
        own, key, target = self.tabular.links[role.iri]
        ends = [(own, key.columns), (target, key.targets)][:: -1 if role.inverse else 1]
        if ends[0][0] != self.table:
            return None
        other, tables = replace(self, table=ends[1][0], depth=self.depth + 1, cleaned=None), self.tabular.tables
        pairs = zip(*([tables[table].fields[name] for name in names] for table, names in ends), strict=True)
        return other, " AND ".join(
            f"{self.cell(a)} = {other.cell(b)}"
            if a.is_number == b.is_number
            else f"{self.text(a)} = {other.text(b)}"
            for a, b in pairs
        )

    def text(self, field: Field) -> str:
        return number_text(self.cell(field)) if field.is_number else self.cell(field)


def number_text(number: str) -> str:
    """33, and not 33.0, in every database."""
    whole = f"CAST({number} AS BIGINT)"
    return f"CASE WHEN {number} = {whole} THEN CAST({whole} AS TEXT) ELSE CAST({number} AS TEXT) END"


def definition_query(concept: Concept, vocabulary: Vocabulary) -> str:
    """A SELECT for each table that has members."""
    index = vocabulary.index
    assert index.tabular
    inside = extension(index, concept)
    tables = [table for table, ids in index.tabular.ids.items() if inside[ids].any()] or [*index.tabular.ids][:1]
    rows = [Rows(index, table) for table in tables]
    queries = (f"SELECT * FROM {each.source}\nWHERE {condition(concept, each)};\n" for each in rows)
    return sql.comment(manchester(concept, vocabulary)) + "\n" + "\n".join(queries)


def condition(concept: Concept, rows: Rows) -> str:
    match concept:
        case Top() | Bottom():
            return TRUE if concept == TOP else FALSE
        case Named(iri) if iri in rows.tabular.tables:
            return TRUE if iri == rows.table else FALSE
        case Named(iri) if iri in rows.tabular.categories:
            property_, value = rows.tabular.categories[iri]
            return _among(rows, field, [value]) if (field := rows.field(property_)) else FALSE
        case Named():  # A class from an earlier lesson.
            return _listed(rows, extension(rows.index, concept))
        case Not(operand):
            return f"({condition(operand, rows)}) IS NOT TRUE"
        case And(operands):
            return " AND ".join(condition(each, rows) for each in operands)
        case Or(operands):
            return "(" + " OR ".join(condition(each, rows) for each in operands) + ")"
        case Some(role, filler):
            return _counted(rows, role, filler, ">= 1")
        case Only(role, filler):
            return _counted(rows, role, Not(filler), "= 0")
        case AtLeast(count, role, filler) | AtMost(count, role, filler):
            return _counted(rows, role, filler, f"{'>=' if isinstance(concept, AtLeast) else '<='} {count}")
        case HasValue(role, individual):
            return condition(Some(role, OneOf((individual,))), rows)
        case HasSelf() | OneOf():
            return _listed(rows, extension(rows.index, concept))
        case DataValue(property_, literal):
            return condition(DataSome(property_, DataOneOf((literal,))), rows)
        case DataSome(property_, range_, count):
            return TRUE if not count else _in_range(rows, property_, range_) if count == 1 else FALSE


def _counted(rows: Rows, role: Role, filler: Concept, comparison: str) -> str:
    if (join := rows.joined(role)) is None:
        return f"0 {comparison}"
    other, on = join
    return f"(SELECT COUNT(*) FROM {other.source} WHERE {on} AND {condition(filler, other)}) {comparison}"


def _constant(field: Field, value: str) -> str:
    return value if field.is_number else sql.text(value)


def _among(rows: Rows, field: Field, values: Iterable[str]) -> str:
    listed = [_constant(field, value) for value in values]
    if len(listed) < 2:
        return f"{rows.cell(field)} = {listed[0]}" if listed else FALSE
    return f"{rows.cell(field)} IN ({', '.join(listed)})"


def _in_range(rows: Rows, property_: str, range_: DataRange) -> str:
    if (field := rows.field(property_)) is None:
        return FALSE
    (column,) = rows.index.values(property_)
    inside = in_range(column, range_)
    if isinstance(range_, Datatype) and not range_.facets and inside.all():
        return f"{rows.cell(field)} IS NOT NULL"
    own = (column.space, column.literals[0].datatype)
    is_plain = field.type in ("integer", "decimal", "date") and isinstance(range_, Datatype) and range_.iri in own
    if (
        is_plain
        and isinstance(range_, Datatype)
        and range_.facets
        and all(
            each.operator[0] in "<>" and value_space(each.bound.datatype) == column.space for each in range_.facets
        )
    ):
        cell = rows.cell(field)
        return " AND ".join(
            f"{cell} {each.operator} {_constant(field, each.bound.lexical.strip())}" for each in range_.facets
        )
    ranks = np.flatnonzero(inside)
    if (
        field.type == "time"
        and len(ranks) > 1
        and ranks[-1] - ranks[0] + 1 == len(ranks)
        and not any(map(_has_offset, field.values.to_pylist()))
    ):
        # ISO's text sorts as the times do.
        ends = [(">=", ranks[0])] * bool(ranks[0]) + [("<", ranks[-1] + 1)] * bool(ranks[-1] + 1 < len(inside))
        bounds = [
            f"{rows.cell(field)} {operator} {sql.text(field.values[at].as_py().rstrip('Z'))}"
            for operator, at in ends
        ]
        return " AND ".join(bounds) or f"{rows.cell(field)} IS NOT NULL"
    return _among(rows, field, field.values.take(ranks).to_pylist())


def _has_offset(time: str) -> bool:
    return time[-6] in "+-" and time[-5:] != "00:00"


def _listed(rows: Rows, members: np.ndarray) -> str:
    """By their key or, if that does not tell the rows apart, by all their cells."""
    table = rows.tabular.tables[rows.table]
    inside = np.flatnonzero(members[rows.tabular.ids[rows.table]])
    key = table.fields[table.key[0]] if table.key else None
    if key and len(key.values) == table.size:
        return _among(rows, key, key.values.take(key.ranks[inside]).to_pylist())
    fields = [field for field in table.fields.values() if len(field.values)]

    def equal(field: Field, rank: int) -> str:
        return f"{rows.cell(field)} IS NULL" if rank < 0 else _among(rows, field, [field.values[rank].as_py()])

    each = (" AND ".join(equal(field, field.ranks[row]) for field in fields) for row in inside)
    return f"({' OR '.join(dict.fromkeys(each)) or FALSE})"
