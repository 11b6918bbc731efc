"""Tables as an index, built straight from their columns.

A row is an individual, a column a data property, a foreign key a link, and each category a class.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from hashlib import sha256
from typing import Any
from urllib.parse import quote

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from ...tables.arrays import bits, encoded, matching, pc, texts
from ...tables.keys import key_cells, name_field, occurrences, referred_rows
from ...tables.model import Field, ForeignKey, Table
from ...tables.reading import described
from ..model.concepts import TOP, Concept, DataSome, Named, Role, Some
from ..model.iris import LABELS, OWL, RDFS, TABLE, TYPE
from ..model.literals import ANY_LITERAL, DATE, DATE_TIME, DECIMAL, INTEGER, STRING, Datatype, Literal, value_space
from ..model.relations import DataProperty
from ..model.tbox import TBox
from ..reading.triples import Statement
from . import Column, Ids, Index
from .compilation import Compiled
from .matrices import from_pairs

DATATYPES = {"integer": INTEGER, "decimal": DECIMAL, "date": DATE, "time": DATE_TIME, "text": STRING}


class Literals(Sequence[Literal]):
    """A column's values, made into literals on demand: as objects, millions of them would fill gigabytes."""

    def __init__(self, lexicals: pa.Array, datatype: str) -> None:
        self.lexicals, self.datatype = lexicals, datatype

    def __len__(self) -> int:
        return len(self.lexicals)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return Literals(self.lexicals[at], self.datatype)
        return Literal(self.lexicals[int(at)].as_py(), self.datatype)

    def __iter__(self) -> Iterator[Literal]:
        return (Literal(text, self.datatype) for text in self.lexicals.to_pylist())


@dataclass(frozen=True, eq=False)
class Tabular:
    """Where an index's entities are in its tables. Every mapping is by IRI, in the tables' own order."""

    tables: Mapping[str, Table]
    """By the IRI of the class of all its rows."""
    ids: Mapping[str, Ids]
    """For each table, its rows' individuals."""
    fields: Mapping[str, tuple[str, Field]]
    """Each data property's table and column."""
    categories: Mapping[str, tuple[str, str]]
    """Each category's data property and value."""
    links: Mapping[str, tuple[str, ForeignKey, str]]
    """Each object property's table, its key, and the table that it refers to."""


def _slug(text: str) -> str:
    return re.sub(r"[^\w.-]", lambda match: quote(match[0], safe=""), text.replace(" ", "_"))


def _fresh(iri: str, taken: Mapping[str, object]) -> str:
    while iri in taken:
        iri += "_"
    return iri


def _row_iris(table: Table) -> pa.Array:
    """By the key. A repeated key gets a number, as in `frog_2`, and a row with none is `row-7`."""
    numbered = pc.binary_join_element_wise("row-", pa.array(np.arange(1, table.size + 1)).cast(pa.string()), "")
    if not table.key:
        # The seventh rows of two files are not one thing, even if the files have the same name.
        digest = sha256(b"".join(field.ranks.tobytes() for field in table.fields.values())).hexdigest()[:8]
        return pc.binary_join_element_wise(f"urn:ostend:row:{_slug(table.name)}:{digest}/", numbered, "")
    names = key_cells(table, table.key)
    if (odd := matching(names, r"[^A-Za-z0-9_.~-]")).any():
        escaped = [quote(name, safe="") for name in names.filter(odd).to_pylist()]
        names = pc.replace_with_mask(names, pa.array(odd), texts(escaped))
    names = pc.coalesce(names, numbered)
    while len(encoded(names)[0]) < table.size:
        copies = pa.array(occurrences(names))
        names = pc.if_else(
            pc.greater(copies, 1), pc.binary_join_element_wise(names, copies.cast(pa.string()), "_"), names
        )
    return pc.binary_join_element_wise(f"urn:ostend:row:{_slug(table.name)}/", names, "")


def _entities(tables: Mapping[str, Table], ids: Mapping[str, Ids]) -> tuple[Tabular, dict[str, tuple[str, ...]]]:
    """With their labels."""
    labels: dict[str, tuple[str, ...]] = {iri: (table.name,) for iri, table in tables.items()}
    fields, categories, links = {}, {}, {}
    by_name = {table.name: iri for iri, table in tables.items()}
    for own, table in tables.items():
        for name, field in table.fields.items():
            iri = _fresh(f"{own}#{_slug(name)}", labels)
            fields[iri], labels[iri] = (own, field), (name,)
            for value in field.values.to_pylist() if field.is_category else ():
                category = _fresh(f"{iri}={_slug(value)}", labels)
                # Alone, a value such as `yes` or `2` names nothing.
                is_word = len(value) > 1 and not re.fullmatch(
                    r"(?i)yes|no|true|false|other|none|unknown|[\d.-]+", value
                )
                categories[category], labels[category] = (iri, value), (value if is_word else f"{name} = {value}",)
        for key in table.foreign_keys:
            name = re.sub(r"(?i:[ _-](id|key|code|no))$|(?<=[a-z])I[dD]$", "", key.columns[0])
            name = f"has {key.table}" if len(key.columns) > 1 else f"has {name}" if name in table.fields else name
            iri = _fresh(f"{own}#{_slug(name)}", labels)
            links[iri], labels[iri] = (own, key, by_name[key.table]), (name,)
    return Tabular(tables, ids, fields, categories, links), labels


def compile_tables(given: Sequence[Table]) -> Compiled:
    tables: dict[str, Table] = {}
    for table in given:
        tables[_fresh(TABLE + _slug(table.name), tables)] = table
    iris = pa.concat_arrays([_row_iris(table) for table in given])
    order = pc.sort_indices(iris).to_numpy()
    individuals, size = tuple(iris.take(order).to_pylist()), len(iris)
    numbers = np.empty(size, np.int64)
    numbers[order] = np.arange(size)
    ids = dict(zip(tables, np.split(numbers, np.cumsum([table.size for table in given])[:-1]), strict=True))
    tabular, labels = _entities(tables, ids)

    columns = {iri: _columns(field, ids[own]) for iri, (own, field) in sorted(tabular.fields.items())}
    members = {iri: np.sort(own) for iri, own in ids.items()}
    counted = dict.fromkeys(columns, 0)
    for iri, (property_, _) in tabular.categories.items():
        column, rank = columns[property_][0], counted[property_]
        members[iri] = column.subjects[slice(*np.searchsorted(column.ranks, [rank, rank + 1]))]
        counted[property_] += 1
    classes = tuple(sorted(members))
    starts = np.cumsum([0, *(len(members[iri]) for iri in classes)]).astype(np.int32)
    inside = np.concatenate([members[iri] for iri in classes], dtype=np.int32)
    roles = {}
    for iri, (own, key, target) in sorted(tabular.links.items()):
        rows = referred_rows(tables[own], key, tables[target])
        roles[iri] = csr_array(
            from_pairs(ids[own][rows >= 0], ids[target][rows[rows >= 0]], (size, size)), dtype=np.float32
        )
    for own, table in tables.items():
        if (field := name_field(table)) and (field.name,) != table.key:
            cells = field.cells()
            named = zip(ids[own][bits(cells.is_valid())].tolist(), cells.drop_null().to_pylist(), strict=True)
            labels.update((individuals[each], (name,)) for each, name in named)
    index = Index(
        individuals=individuals,
        named_count=size,
        classes=classes,
        types=csr_array((np.ones(len(inside), np.bool_), inside, starts), shape=(len(classes), size)),
        roles=roles,
        columns=columns,
        superclasses={iri: frozenset({tabular.fields[own][0]}) for iri, (own, _) in tabular.categories.items()},
        tbox=_tbox(tabular),
        tabular=tabular,
    )
    return Compiled(index, labels, {}, {}, tuple(note for table in given for note in described(table)), ())


def _columns(field: Field, ids: Ids) -> tuple[Column, ...]:
    if not len(field.values):
        return ()
    facts = np.sort((field.ranks.astype(np.int64) << 32 | ids)[field.ranks >= 0])
    datatype = DATATYPES[field.type]
    return (Column(value_space(datatype), Literals(field.values, datatype), facts & 0xFFFFFFFF, facts >> 32),)


def _tbox(tabular: Tabular) -> TBox:
    """A column has one value, so its categories are disjoint."""
    inclusions: list[tuple[Concept, Concept]] = []
    groups: dict[str, list[Concept]] = {}
    for iri, (property_, _) in sorted(tabular.categories.items()):
        inclusions.append((Named(iri), Named(tabular.fields[property_][0])))
        groups.setdefault(property_, []).append(Named(iri))
    for iri, (own, _) in tabular.fields.items():
        inclusions.append((DataSome(iri, Datatype(ANY_LITERAL)), Named(own)))
    for iri, (own, _, target) in tabular.links.items():
        inclusions += [(Some(Role(iri), TOP), Named(own)), (Some(Role(iri, True), TOP), Named(target))]
    return TBox(
        inclusions=tuple(inclusions),
        disjoint=tuple(tuple(group) for group in groups.values() if len(group) > 1),
        functional=(*map(Role, tabular.links), *map(DataProperty, tabular.fields)),
    )


def statements(compiled: Compiled) -> Iterator[Statement]:
    """The tables as RDF, for a World or an export."""
    index, tabular = compiled.index, compiled.index.tabular
    assert tabular
    names = index.individuals
    yield next(iter(tabular.tables)) + "#", TYPE, OWL + "Ontology"
    yield from ((iri, LABELS[0], Literal(label)) for iri, (label,) in compiled.labels.items())
    yield from ((name, TYPE, OWL + "NamedIndividual") for name in names)
    for iri in index.classes:
        yield iri, TYPE, OWL + "Class"
        yield from ((iri, RDFS + "subClassOf", above) for above in index.superclasses.get(iri, ()))
        yield from ((names[each], TYPE, iri) for each in np.flatnonzero(index.instances(iri)).tolist())
    for iri, matrix in index.roles.items():
        yield iri, TYPE, OWL + "ObjectProperty"
        yield from ((names[first], iri, names[second]) for first, second in zip(*matrix.nonzero(), strict=True))
    for iri, columns in index.columns.items():
        yield iri, TYPE, OWL + "DatatypeProperty"
        for column in columns:
            literals, facts = (
                list(column.literals),
                zip(column.subjects.tolist(), column.ranks.tolist(), strict=True),
            )
            yield from ((names[subject], iri, literals[rank]) for subject, rank in facts)
