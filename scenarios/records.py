"""A small ontology from a table of records: an individual for each row."""

# Pydantic copies default values, so they may be lists.
# ruff: noqa: RUF012

import hashlib
import html
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from pydantic import Field
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from ..alignments.formats.answers import answer_of
from ..base.errors import InputError
from ..base.files import write_atomically
from ..base.tables import Row, read_rows
from ..base.wording import excerpt
from ..ontologies.index.cache import cache_folder
from ..ontologies.model.iris import OWL, RDF, RDFS, STANDARD_PREFIXES
from ..ontologies.model.literals import DECIMAL, INTEGER
from ..societies.toml_files import OneOrMore, Section
from .numbers import DecimalMark, UnclearCell, numbers, readings

TermName = Annotated[str, Field(pattern=r"^[A-Za-z][\w-]*$")]

_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|sum|average|mean)\W*", re.IGNORECASE)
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
    encoding: str = "utf-8-sig"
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
    decimal: DecimalMark | None = None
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


def _read(records: Records, table: Path) -> tuple[list[dict[str, str]], list[str]]:
    """The wanted columns of the rows under the header, which a title may precede; and where each row is."""
    wanted = [records.id, *records.subclasses, *records.data_properties, *records.flags]
    wanted += [link.column for link in records.links]
    rows = iter(read_rows(table, records.encoding, verbatim=True))
    headers = ([cell.casefold() for cell in row.cells] for row in rows)
    header = next((cells for cells in headers if records.id.casefold() in cells), [])
    for column in wanted:
        if (count := header.count(column.casefold())) != 1:
            raise InputError(f"{table} has {count or 'no'} columns named {excerpt(column)}")
    places = {column: header.index(column.casefold()) for column in wanted}
    found, lines, uses = [], [], Counter[str]()
    for row in _without_totals(list(rows)[records.skip :], places[records.id], table):
        cells = row.cells + ("",) * len(header)
        if len(row.cells) > len(header) or not cells[places[records.id]]:
            problem = "more cells than the header" if len(row.cells) > len(header) else f"no {excerpt(records.id)}"
            raise InputError(f"{table}, line {row.line}: the row has {problem}")
        # Tables exported from the web often keep their HTML entities.
        record = {column: _unescaped(cells[place]) for column, place in places.items()}
        uses[name := record[records.id]] += 1
        found.append(
            record | {records.id: f"{name}_{uses[name]}"} if records.numbered and uses[name] > 1 else record
        )
        lines.append(f"{table}, line {row.line}")
    if not found:
        raise InputError(f"{table} has no rows under its header")
    return found, lines


def _without_totals(rows: list[Row], id_place: int, table: Path) -> list[Row]:
    """A row named Total is left out if it sums up those above it. It could also be a company of that name."""
    kept: list[Row] = []
    start = 0
    for row in rows:
        name = next(filter(None, (*row.cells[id_place : id_place + 1], *row.cells)))
        if not _TOTAL.fullmatch(name):
            kept.append(row)
        elif _sums_up(row, kept[start:]) or _sums_up(row, kept):
            start = len(kept)
        elif row is rows[-1]:
            raise InputError(
                f"{table}, line {row.line}: the row {excerpt(name)} looks like a total, but does not add up; "
                "delete it, or move it up if it is a record"
            )
        else:
            kept.append(row)
    return kept


def _sums_up(total: Row, rows: list[Row]) -> bool:
    """Whether some cell is its column's sum or, in a row named so, its mean."""
    is_mean = any(re.match("average|mean", cell, re.IGNORECASE) for cell in total.cells)
    for place, cell in enumerate(total.cells):
        for mark, stated in readings(cell).items():
            parts = [
                found[mark] for row in rows if mark in (found := readings("".join(row.cells[place : place + 1])))
            ]
            worked_out = sum(parts, Decimal()) / (len(parts) if is_mean else 1) if len(parts) > 1 else None
            if (
                stated
                and worked_out
                and abs(worked_out - stated) <= Decimal("0.5").scaleb(int(stated.as_tuple().exponent))
            ):
                return True
    return False


def _unescaped(cell: str) -> str:
    """Only entities that end in a semicolon: html.unescape alone would change `?a=1&copy=2`."""
    return unicodedata.normalize("NFC", re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), cell).strip())


def _term(text: str) -> str:
    return quote("_".join(text.split()), safe="")


def _usual_spellings(values: list[str]) -> dict[str, str]:
    """For each value, the commonest of those that differ from it only in letter case or a final full stop."""
    folded = {value: unicodedata.normalize("NFKC", value).casefold().removesuffix(".") for value in values}
    usual = {folded[value]: value for value, _ in reversed(Counter(values).most_common())}
    return {value: usual[key] for value, key in folded.items()}


def _class_names(values: set[str]) -> dict[str, str]:
    """Each value without its punctuation, unless that is all that parts it from another, as in C and C++."""
    plain = {value: " ".join(re.findall(r"\w+", value)) for value in values}
    uses = Counter(plain.values())
    return {value: name if name and uses[name] == 1 else value for value, name in plain.items()}


def _literals(cells: list[str], mark: DecimalMark | None, *, as_text: bool) -> list[Literal | None]:
    if as_text or (column := numbers(cells, mark)) is None:
        return [Literal(cell) if cell else None for cell in cells]
    whole = all(
        number is None or (number == int(number) and int(number.as_tuple().exponent) >= -1) for number in column
    )
    datatype = NamedNode(INTEGER if whole else DECIMAL)
    return [None if n is None else Literal(str(int(n)) if whole else f"{n:f}", datatype=datatype) for n in column]


def _triples(records: Records, rows: list[dict[str, str]], lines: list[str]) -> Iterator[Triple]:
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
        *records.data_properties,
        *records.flags,
        *(name for link in records.links for name in (link.property, link.class_)),
    }
    for column in records.subclasses:
        usual = _usual_spellings([value for _, value in filled(column)])
        names = _class_names(set(usual.values()))
        if clashes := sorted(taken.intersection(names.values())):
            raise ValueError(
                f"{excerpt(clashes[0])}, in the column {excerpt(column)}, already names something else"
            )
        taken.update(names.values())
        for subject, value in filled(column):
            name = names[usual[value]]
            yield from (declared(name, "Class"), Triple(term(name), _LABEL, Literal(usual[value])))
            yield Triple(term(name), NamedNode(RDFS + "subClassOf"), term(records.class_))
            yield Triple(subject, _TYPE, term(name))
    for column in records.flags:
        yield declared(column, "Class")
        for subject, row, line in zip(subjects, rows, lines, strict=True):
            if (answer := answer_of(row[column] or "no")) is None:
                raise InputError(
                    f"{line}: {excerpt(row[column])}, in the column {excerpt(column)}, is not yes or no"
                )
            if answer == "yes":
                yield Triple(subject, _TYPE, term(column))
    for column in records.data_properties:
        yield declared(column, "DatatypeProperty")
        cells = [row[column] for row in rows]
        try:
            literals = _literals(cells, records.decimal, as_text=column in records.text)
        except UnclearCell as error:
            cell = excerpt(cells[error.position])
            raise InputError(f"{lines[error.position]}: {cell}, in the column {excerpt(column)}, {error}") from None
        yield from (Triple(s, term(column), v) for s, v in zip(subjects, literals, strict=True) if v is not None)
    for link in records.links:
        yield from (declared(link.property, "ObjectProperty"), declared(link.class_, "Class"))
        for subject, value in filled(link.column):
            # A name with no letter or digit, such as "?", stands for nobody.
            for name in (part.strip() for part in value.split(link.separator) if re.search(r"\w", part)):
                target = NamedNode(f"{base}/{link.class_.lower()}/{_term(name)}")
                yield from (Triple(target, _TYPE, term(link.class_)), Triple(subject, term(link.property), target))
