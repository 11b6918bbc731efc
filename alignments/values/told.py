"""The values that a teacher told, and the columns that a conversion has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from ...base.records import Record
from ...ontologies.index import Ids
from ...ontologies.model.iris import TABLE
from ...ontologies.model.literals import STRING
from ...ontologies.vocabulary import Vocabulary, local_name
from ..links.key_properties import KeyProperty
from ..outline import Outline, OutlineEntry
from ..overlap import NONE


@dataclass(frozen=True, eq=False)
class Told:
    """One data property, with a text for each of some shared individuals, who are in order."""

    subjects: Ids
    texts: Sequence[str]
    datatype: str = STRING
    spelling: str = ""
    """For a column of dates, their pattern."""

    @staticmethod
    def of(subjects: Ids, texts: Sequence[str], datatype: str, spelling: str) -> "Told":
        order: list[int] = subjects.argsort().tolist()
        return Told(subjects[order], [texts[at] for at in order], datatype, spelling)


_UNTOLD = Told(NONE, ())


class TeacherColumn(Record):
    iri: str
    name: str
    table: str = ""
    """The class of its table's rows."""
    datatype: str = STRING
    spelling: str = ""
    cases: int = 0
    """How many of its values the learner was told."""
    categories: dict[str, str] = {}  # noqa: RUF012 (Pydantic copies it.)
    """The value that each class stands for."""
    key: str | None = None
    """The learner's property that rows were linked by, if this is the teacher's."""


def column_of(category: str) -> str | None:
    """The column in which a class is a value, if it is a category of a table."""
    return category.rpartition("=")[0] or None if category.startswith(TABLE) else None


def teacher_columns(
    outline: Outline, told: Mapping[str, Told], learner: Vocabulary, keys: Sequence[KeyProperty] = ()
) -> list[TeacherColumn]:
    """In the teacher's order, as far as it told that. A category gives its column away, and so does a key."""
    entries = {entry.iri: entry for entry in outline}
    categories: dict[str, list[str]] = {iri: [] for iri in told}
    for entry in outline:
        if entry.kind == "data-property":
            categories.setdefault(entry.iri, [])
        elif entry.kind == "class" and (column := column_of(entry.iri)):
            categories.setdefault(column, []).append(entry.iri)
    columns = []
    for iri, own in categories.items():
        name = _label(entries.get(iri), local_name(iri))
        values = {each: _label(entries[each], each.rpartition("=")[2]).removeprefix(f"{name} = ") for each in own}
        known = told.get(iri, _UNTOLD)
        table = iri.partition("#")[0] if iri.startswith(TABLE) else ""
        columns.append(
            TeacherColumn(
                iri=iri,
                name=name,
                table=table,
                datatype=known.datatype,
                spelling=known.spelling,
                cases=len(known.texts),
                categories=values,
            )
        )
    for key in keys:
        if len(found := learner.matches(key.learner, ("data property",))) == 1:
            names = [{each.casefold() for each in (c.iri, local_name(c.iri), c.name)} for c in columns]
            at = next((at for at, each in enumerate(names) if key.teacher.casefold() in each), None)
            if at is not None:
                columns[at] = columns[at].model_copy(update={"key": found[0]})
            elif tables := [column.table for column in columns if column.table]:
                columns.insert(0, TeacherColumn(iri="", name=key.teacher, table=tables[0], key=found[0]))
    return columns


def _label(entry: OutlineEntry | None, slug: str) -> str:
    return entry.labels[0] if entry and entry.labels else unquote(slug)
