"""A small ontology from a table of records: an individual for each row."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

import hashlib
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import Field
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.tables import read_rows
from ..ontologies.index.cache import cache_folder
from ..ontologies.model.literals import DECIMAL, INTEGER
from ..ontologies.spelling import OWL, RDF, RDFS, STANDARD_PREFIXES, excerpt
from .documents import OneOrMore, Section

Term = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]

_TYPE, _LABEL = NamedNode(RDF + "type"), NamedNode(RDFS + "label")


class LinkColumn(Section):
    """A column that names other individuals."""

    column: str
    property: Term
    class_: Term = Field(alias="class")
    separator: Annotated[str, Field(min_length=1)] = ","


class Records(Section):
    name: str
    csv: str
    encoding: str = "utf-8-sig"
    namespace: Annotated[str, Field(pattern=r"^[a-z][a-z0-9+.-]*:[\w/:.~-]+[#/]$")]
    id: str = "id"
    class_: Term = Field("Record", alias="class")
    subclasses: OneOrMore[str] = []
    """The columns whose values become subclasses."""
    values: OneOrMore[str] = []
    """The columns that become data properties."""
    links: list[LinkColumn] = []


def build(records: Records, table: Path) -> Path:
    """Write the ontology to the cache, under a name that its content decides."""
    prefixes = {"": records.namespace, **STANDARD_PREFIXES}
    try:
        triples = sorted(set(_triples(records, _read(records, table))), key=str)
    except ValueError as error:
        raise InputError(f"cannot build {excerpt(records.name)}: {error}") from error
    turtle = serialize(triples, format=RdfFormat.TURTLE, prefixes=prefixes) or b""
    folder = cache_folder() / "records" / hashlib.sha256(turtle).hexdigest()[:16]
    path = folder / f"{_term(Path(records.name).stem)}.ttl"
    write_atomically(path, turtle)
    return path


def _read(records: Records, table: Path) -> list[dict[str, str]]:
    """The wanted columns of the rows under the header, which a title may precede."""
    wanted = [records.id, *records.subclasses, *records.values, *(link.column for link in records.links)]
    rows = iter(read_rows(table, records.encoding, verbatim=True))
    headers = ([cell.casefold() for cell in row.cells] for row in rows)
    header = next((cells for cells in headers if records.id.casefold() in cells), [])
    for column in wanted:
        if (count := header.count(column.casefold())) != 1:
            raise InputError(f"{table} has {count or 'no'} columns named {excerpt(column)}")
    places = {column: header.index(column.casefold()) for column in wanted}
    found = []
    for row in rows:
        cells = row.cells + ("",) * len(header)
        if len(row.cells) > len(header) or not cells[places[records.id]]:
            problem = "more cells than the header" if len(row.cells) > len(header) else f"no {excerpt(records.id)}"
            raise InputError(f"{table}, line {row.line}: the row has {problem}")
        # Tables exported from the web often keep their HTML entities.
        found.append({column: _unescaped(cells[place]) for column, place in places.items()})
    if not found:
        raise InputError(f"{table} has no rows under its header")
    return found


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


def _literals(values: list[str]) -> list[Literal]:
    """Numbers, if the whole column is. A code with a leading zero is not one."""
    if all(re.fullmatch(r"-?(0|[1-9][0-9]*)(\.0)?", value) for value in values):
        return [Literal(value.removesuffix(".0"), datatype=NamedNode(INTEGER)) for value in values]
    numeric = all(re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?", value) for value in values)
    return [Literal(value, datatype=NamedNode(DECIMAL) if numeric else None) for value in values]


def _triples(records: Records, rows: list[dict[str, str]]) -> Iterator[Triple]:
    base = records.namespace[:-1]

    def term(text: str) -> NamedNode:
        return NamedNode(records.namespace + _term(text))

    def declared(text: str, kind: str) -> Triple:
        return Triple(term(text), _TYPE, NamedNode(OWL + kind))

    yield Triple(NamedNode(base), _TYPE, NamedNode(OWL + "Ontology"))
    yield declared(records.class_, "Class")
    subjects = [NamedNode(f"{base}/records/{quote(row[records.id], safe='')}") for row in rows]
    yield from (Triple(subject, _TYPE, term(records.class_)) for subject in subjects)

    def filled(column: str) -> list[tuple[NamedNode, str]]:
        return [(subject, row[column]) for subject, row in zip(subjects, rows, strict=True) if row[column]]

    taken = {
        records.class_,
        *records.values,
        *(name for link in records.links for name in (link.property, link.class_)),
    }
    for column in records.subclasses:
        names = _class_names({value for _, value in filled(column)})
        if clashes := sorted(taken.intersection(names.values())):
            raise ValueError(
                f"{excerpt(clashes[0])}, in the column {excerpt(column)}, already names something else"
            )
        taken.update(names.values())
        for subject, value in filled(column):
            name = names[value]
            yield from (declared(name, "Class"), Triple(term(name), _LABEL, Literal(value)))
            yield Triple(term(name), NamedNode(RDFS + "subClassOf"), term(records.class_))
            yield Triple(subject, _TYPE, term(name))
    for column in records.values:
        yield declared(column, "DatatypeProperty")
        literals = _literals([value for _, value in filled(column)])
        for (subject, _), literal in zip(filled(column), literals, strict=True):
            yield Triple(subject, term(column), literal)
    for link in records.links:
        yield from (declared(link.property, "ObjectProperty"), declared(link.class_, "Class"))
        for subject, value in filled(link.column):
            # A name with no letter or digit, such as "?", stands for nobody.
            for name in (part.strip() for part in value.split(link.separator) if re.search(r"\w", part)):
                target = NamedNode(f"{base}/{link.class_.lower()}/{_term(name)}")
                yield from (Triple(target, _TYPE, term(link.class_)), Triple(subject, term(link.property), target))
