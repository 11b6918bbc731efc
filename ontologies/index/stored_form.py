"""A compiled knowledge base as bytes: NumPy arrays and JSON, and nothing that runs when it is read."""

import io
import json
from dataclasses import fields, replace
from operator import attrgetter
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from ..model.concepts import Concept, Named
from ..model.descriptions import Description
from ..model.literals import Literal
from ..model.plain import from_plain, to_plain
from . import Column, Index, Rules
from .compilation import Compiled

_description_fields = attrgetter(*(each.name for each in fields(Description)))


def to_bytes(compiled: Compiled) -> bytes:
    index, arrays = compiled.index, []

    def placed(*parts: np.ndarray) -> int:
        arrays.extend(part.astype(np.int32) for part in parts)
        return len(arrays) - len(parts)

    def column(column: Column) -> list[Any]:
        literals = [(literal.lexical, literal.datatype, literal.language) for literal in column.literals]
        return [column.space, literals, placed(column.subjects, column.ranks)]

    # Each class once, since a large hierarchy repeats them.
    concepts: dict[Concept, int] = {}
    inclusions = [concepts.setdefault(c, len(concepts)) for pair in index.tbox.inclusions for c in pair]
    description = {
        "individuals": index.individuals,
        "named_count": index.named_count,
        "classes": index.classes,
        "types": placed(*index.types.nonzero()),
        "roles": {iri: placed(*matrix.nonzero()) if matrix.nnz else None for iri, matrix in index.roles.items()},
        "columns": {iri: list(map(column, columns)) for iri, columns in index.columns.items()},
        "superclasses": {iri: sorted(above) for iri, above in index.superclasses.items()},
        "superproperties": {iri: sorted(above) for iri, above in index.superproperties.items()},
        "aliases": index.aliases,
        "closed_classes": sorted(index.closed_classes),
        "deprecated": sorted(index.deprecated),
        "rules": to_plain(index.rules)[1:],
        "tbox": to_plain(replace(index.tbox, inclusions=())),
        "inclusions": inclusions,
        "concepts": [concept.iri if type(concept) is Named else to_plain(concept) for concept in concepts],
        "annotations": compiled.annotations,
        "labels": compiled.labels,
        "descriptions": {iri: _description_fields(each) for iri, each in compiled.descriptions.items()},
        "notes": compiled.notes,
        "unused_axioms": compiled.unused_axioms,
        "lengths": [len(array) for array in arrays],
    }
    stream = io.BytesIO()
    stream.write(json.dumps(description).encode() + b"\n")
    np.save(stream, np.concatenate(arrays), allow_pickle=False)
    return stream.getvalue()


def from_bytes(content: bytes) -> Compiled:
    stream = io.BytesIO(content)
    stored = json.loads(stream.readline())
    arrays = np.split(np.load(stream, allow_pickle=False), np.cumsum(stored["lengths"]))
    size = len(stored["individuals"])

    def matrix(place: int, rows: int, dtype: type) -> csr_array:
        return csr_array((np.ones(len(arrays[place]), dtype), tuple(arrays[place : place + 2])), shape=(rows, size))

    def column(space: str, literals: list[list[str]], place: int) -> Column:
        subjects, ranks = (array.astype(np.int64) for array in arrays[place : place + 2])
        return Column(space, tuple(Literal(*parts) for parts in literals), subjects, ranks)

    concepts = [Named(plain) if isinstance(plain, str) else from_plain(plain) for plain in stored["concepts"]]
    ends = map(concepts.__getitem__, stored["inclusions"])
    empty = csr_array((size, size), dtype=np.float32)
    index = Index(
        individuals=tuple(stored["individuals"]),
        named_count=stored["named_count"],
        classes=tuple(stored["classes"]),
        types=matrix(stored["types"], len(stored["classes"]), np.bool_),
        roles={iri: empty if at is None else matrix(at, size, np.float32) for iri, at in stored["roles"].items()},
        columns={iri: tuple(column(*parts) for parts in columns) for iri, columns in stored["columns"].items()},
        superclasses={iri: frozenset(above) for iri, above in stored["superclasses"].items()},
        superproperties={iri: frozenset(above) for iri, above in stored["superproperties"].items()},
        aliases=stored["aliases"],
        closed_classes=frozenset(stored["closed_classes"]),
        deprecated=frozenset(stored["deprecated"]),
        rules=Rules(*map(from_plain, stored["rules"])),
        tbox=replace(from_plain(stored["tbox"]), inclusions=tuple(zip(ends, ends, strict=True))),
    )
    labels = {iri: tuple(texts) for iri, texts in stored["labels"].items()}
    annotations = {
        iri: {name: tuple(texts) for name, texts in own.items()} for iri, own in stored["annotations"].items()
    }
    descriptions = {
        iri: Description(tuple(map(tuple, names)), *(tuple(v) if isinstance(v, list) else v for v in rest))  # pyright: ignore[reportArgumentType]
        for iri, (names, *rest) in stored["descriptions"].items()
    }
    return Compiled(
        index, labels, descriptions, annotations, tuple(stored["notes"]), tuple(stored["unused_axioms"])
    )
