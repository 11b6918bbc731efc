"""A small ontology from a table of records: an individual for each row."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

import hashlib
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import Field
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..alignments.formats.answers import answer_of
from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.values import is_placeholder, read_number
from ..base.wording import excerpt
from ..ontologies.index.cache import cache_folder
from ..ontologies.index.tabular import DATATYPES
from ..ontologies.model.iris import OWL, RDF, RDFS, STANDARD_PREFIXES
from ..societies.toml_files import OneOrMore, Section
from ..tables.arrays import texts
from ..tables.fields import UNIT, Mark
from ..tables.files import cell_text
from ..tables.keys import occurrences
from ..tables.model import Sheet, Table
from ..tables.reading import sheets_of, table_of

TermName = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]

_TYPE, _LABEL = NamedNode(RDF + "type"), NamedNode(RDFS + "label")


class LinkColumn(Section):
    """A column that names other individuals."""

    column: str
    property: TermName
    class_: TermName = Field(alias="class")
    separator: Annotated[str, Field(min_length=1)] = ","


class Records(Section):
    name: str
    csv: str
    encoding: str | None = None
    namespace: Annotated[str, Field(pattern=r"^[a-z][a-z0-9+.-]*:[\w/:.~-]+[#/]$")]
    id: str = "id"
    class_: TermName = Field("Record", alias="class")
    subclasses: OneOrMore[str] = []
    """The columns whose values become subclasses."""
    values: OneOrMore[str] = []
    """The columns that become data properties."""
    text: OneOrMore[str] = []
    """More data properties, whose values stay text even if they look like numbers."""
    flags: OneOrMore[str] = []
    """Columns of yes and no, each of which becomes a class."""
    links: list[LinkColumn] = []
    decimal: Mark | None = None
    skip: Annotated[int, Field(ge=0)] = 0
    """How many rows under the header are not records."""
    numbered: bool = False
    """Whether rows with the same id are different individuals."""

    @property
    def data_properties(self) -> list[str]:
        return list(dict.fromkeys([*self.values, *self.text]))


def build(records: Records, table: Path) -> Path:
    """Write the ontology to the cache, under a name that its content decides."""
    prefixes = {"": records.namespace, **STANDARD_PREFIXES}
    try:
        triples = sorted(set(_triples(records, *_read(records, table))), key=str)
    except ValueError as error:
        raise InputError(f"cannot build {excerpt(records.name)}: {error}") from error
    turtle = serialize(triples, format=RdfFormat.TURTLE, prefixes=prefixes) or b""
    folder = cache_folder() / "records" / hashlib.sha256(turtle).hexdigest()[:16]
    path = folder / f"{_term(Path(records.name).stem)}.ttl"
    write_atomically(path, turtle, private=True)
    return path


def _read(records: Records, path: Path) -> tuple[Sheet, Table]:
    """The wanted columns, under the names that the scenario gives them."""
    sheets = sheets_of(path, records.encoding, records.skip)
    sheet = next((each for each in sheets if records.id.casefold() in map(str.casefold, each.headings)), sheets[0])
    header = [heading.casefold() for heading in sheet.headings]
    kinds = dict.fromkeys(records.values, "") | dict.fromkeys(records.subclasses, "category")
    kinds |= dict.fromkeys([*records.text, *records.flags, *(link.column for link in records.links)], "text")
    kinds.setdefault(records.id, "text")
    columns = []
    for name in kinds:
        if (count := header.count(name.casefold())) != 1:
            raise InputError(f"{path} has {count or 'no'} columns named {excerpt(name)}")
        # Tables exported from the web often keep their HTML entities.
        cells = [
            cell and _unescaped(cell)
            for cell in map(cell_text, sheet.columns[header.index(name.casefold())].to_pylist())
        ]
        columns.append(texts(cells))
        kinds[name] = kinds[name] or _kind_of(list(filter(None, cells)), records.decimal)
    return sheet, table_of(replace(sheet, headings=list(kinds), columns=columns), kinds)


def _kind_of(cells: list[str], mark: str | None) -> str:
    """If two thirds of the cells are numbers, all must be, unless some are codes such as 007."""
    given = [cell for cell in cells if not is_placeholder(cell)]
    strays = [cell for cell in given if read_number(UNIT.sub("", cell)) is None]
    if not given or 3 * len(strays) > len(given) or any(map(str.isdigit, strays)):
        return "text"
    return {".": "decimal-point", ",": "decimal-comma"}.get(mark or "", "number")


def _unescaped(cell: str) -> str:
    """Only entities that end in a semicolon: html.unescape alone would change `?a=1&copy=2`."""
    return unicodedata.normalize("NFC", re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), cell).strip())


def _term(text: str) -> str:
    return quote("_".join(text.split()), safe="")


def _class_names(values: set[str]) -> dict[str, str]:
    """Each value without its punctuation, unless that is all that parts it from another, as in C and C++."""
    plain = {value: " ".join(re.findall(r"\w+", value)) for value in values}
    uses = Counter(plain.values())
    return {value: name if name and uses[name] == 1 else value for value, name in plain.items()}


def _triples(records: Records, sheet: Sheet, table: Table) -> Iterator[Triple]:
    base = records.namespace[:-1]

    def term(text: str) -> NamedNode:
        return NamedNode(records.namespace + _term(text))

    def declared(text: str, kind: str) -> Triple:
        return Triple(term(text), _TYPE, NamedNode(OWL + kind))

    yield Triple(NamedNode(base), _TYPE, NamedNode(OWL + "Ontology"))
    yield declared(records.class_, "Class")
    ids = table.fields[records.id].cells()
    if ids.null_count:
        raise InputError(f"{sheet.place(ids.to_pylist().index(None))}: the row has no {excerpt(records.id)}")
    copies = zip(ids.to_pylist(), occurrences(ids).tolist(), strict=True)
    names = [f"{name}_{copy}" if records.numbered and copy > 1 else name for name, copy in copies]
    subjects = [NamedNode(f"{base}/records/{quote(name, safe='')}") for name in names]
    yield from (Triple(subject, _TYPE, term(records.class_)) for subject in subjects)

    def filled(column: str) -> list[tuple[NamedNode, str]]:
        cells = zip(subjects, table.fields[column].cells().to_pylist(), strict=True)
        return [(subject, cell) for subject, cell in cells if cell]

    taken = {
        records.class_,
        *records.data_properties,
        *records.flags,
        *(name for link in records.links for name in (link.property, link.class_)),
    }
    for column in records.subclasses:
        classes = _class_names({value for _, value in filled(column)})
        if clashes := sorted(taken.intersection(classes.values())):
            raise ValueError(
                f"{excerpt(clashes[0])}, in the column {excerpt(column)}, already names something else"
            )
        taken.update(classes.values())
        for subject, value in filled(column):
            name = classes[value]
            yield from (declared(name, "Class"), Triple(term(name), _LABEL, Literal(value)))
            yield Triple(term(name), NamedNode(RDFS + "subClassOf"), term(records.class_))
            yield Triple(subject, _TYPE, term(name))
    for column in records.flags:
        yield declared(column, "Class")
        for subject, value in filled(column):
            if (answer := answer_of(value)) is None:
                raise InputError(
                    f"{sheet.place(subjects.index(subject))}: {excerpt(value)}, "
                    f"in the column {excerpt(column)}, is not yes or no"
                )
            if answer == "yes":
                yield Triple(subject, _TYPE, term(column))
    for column in records.data_properties:
        yield declared(column, "DatatypeProperty")
        datatype = NamedNode(DATATYPES[table.fields[column].type])
        yield from (Triple(s, term(column), Literal(value, datatype=datatype)) for s, value in filled(column))
    for link in records.links:
        yield from (declared(link.property, "ObjectProperty"), declared(link.class_, "Class"))
        for subject, value in filled(link.column):
            # A name with no letter or digit, such as "?", stands for nobody.
            for name in (part.strip() for part in value.split(link.separator) if re.search(r"\w", part)):
                target = NamedNode(f"{base}/{link.class_.lower()}/{_term(name)}")
                yield from (Triple(target, _TYPE, term(link.class_)), Triple(subject, term(link.property), target))
