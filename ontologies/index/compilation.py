"""From the triples of a knowledge base to its index, with notes on what the user should know."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError, located
from ..model.concepts import Concept, DataSome, DataValue, Named, Or, Role, Some, Top, sort_key
from ..model.descriptions import Description
from ..model.literals import ANY_LITERAL, Datatype
from ..model.relations import DataProperty
from ..model.tbox import TBox
from ..reading.annotations import labels_among, read_deprecated, read_descriptions, read_names, read_records
from ..reading.axioms import Axioms, read_axioms
from ..reading.entities import Entities, find_entities
from ..reading.triples import Triples
from ..reading.typing_properties import Typing, with_typing
from ..reasoning.closure import Closure, Interpretation
from ..reasoning.hermit import with_entailments
from ..reasoning.hierarchy import Hierarchy
from . import Bits, Index, Rules
from .columns import ValueTable
from .listed_facts import with_listed_facts
from .matrices import check_rows, from_pairs, from_rows, row, transitive_closure
from .notes import (
    clashes,
    grown_classes,
    mixed_times,
    paradoxes,
    unused_annotations,
    unused_consequences,
    unused_values,
)
from .numbering import number_individuals


@dataclass(frozen=True)
class Options:
    """The user's choices that change an index."""

    reasoner: str | None = None
    type_properties: tuple[str, ...] = ()
    subclass_properties: tuple[str, ...] = ()
    lenient_names: bool = False
    columns: tuple[tuple[str, str], ...] = ()
    """What some columns of a table are to be taken for."""
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.reasoner not in (None, "hermit"):
            raise InputError(f"unknown reasoner {self.reasoner!r}; the only one is hermit")


@dataclass(frozen=True)
class Compiled:
    index: Index
    labels: dict[str, tuple[str, ...]]
    descriptions: dict[str, Description]
    annotations: dict[str, dict[str, tuple[str, ...]]]
    notes: tuple[str, ...]
    unused_axioms: tuple[str, ...]


def compile_triples(triples: Triples, options: Options, name: Path, prefixes: Mapping[str, str]) -> Compiled:
    with located(f"cannot use {name}"):
        triples, typing = with_typing(
            triples, options.type_properties, options.subclass_properties, prefixes, options.lenient_names
        )
    triples, notes = with_entailments(triples, name) if options.reasoner else (triples, [])
    with located(f"cannot use {name}"):
        compiled = _compile(triples, typing)
    if not options.reasoner:
        return compiled
    # HermiT uses every axiom of OWL 2 DL, which leaves these kinds.
    unused = (kind for kind in compiled.unused_axioms if kind.startswith(("SWRL", "malformed", "statements")))
    return replace(compiled, notes=(*compiled.notes, *notes), unused_axioms=tuple(unused))


def _compile(triples: Triples, typing: Typing) -> Compiled:
    entities = find_entities(triples)
    axioms = read_axioms(triples, entities)
    numbering = number_individuals(triples, entities)
    ids, size = numbering.ids, len(numbering.individuals)
    check_rows(size, len(entities.links) + len(entities.values))
    classes = _sorted_names(triples, entities.classes)
    hierarchy = Hierarchy(classes, axioms.tbox.inclusions, axioms.asserted.values())
    table = _value_table(triples, entities, hierarchy)

    class_rows = np.full(len(triples.names), -1)
    class_rows[list(axioms.asserted)] = [hierarchy.rows[concept] for concept in axioms.asserted.values()]
    types = entities.types[class_rows[entities.types[:, 1]] >= 0]
    no_links, no_values = from_pairs([], [], (size, size)), from_pairs([], [], (size, len(table.literals)))
    nodes = np.flatnonzero(entities.individuals)
    asserted = Interpretation(
        size,
        dict(zip(map(triples.names.__getitem__, nodes.tolist()), ids[nodes].tolist(), strict=True)),
        hierarchy,
        table,
        from_pairs(class_rows[types[:, 1]], ids[types[:, 0]], (len(hierarchy.rows), size)),
        dict.fromkeys(_sorted_names(triples, entities.object_properties), no_links)
        | {iri: from_rows(ids[rows], size) for iri, rows in entities.links.items()},
        dict.fromkeys(_sorted_names(triples, entities.data_properties), no_values)
        | {iri: from_pairs(ids[rows[:, 0]], rows[:, 1], no_values.shape) for iri, rows in entities.values.items()},
    )
    closed = Closure(axioms.tbox, hierarchy).close(asserted)
    model = closed.certain
    rules = replace(_rules(axioms, model, typing), annotated=entities.annotated)

    index = Index(
        individuals=numbering.individuals,
        named_count=numbering.named_count,
        classes=classes,
        types=csr_array(model.types[: len(classes)]).sorted_indices(),
        roles={iri: _counting(matrix) for iri, matrix in model.links.items()},
        columns={iri: model.values(iri) for iri in model.data},
        superclasses=hierarchy.superclasses(),
        superproperties=_superproperties(axioms.tbox),
        aliases=numbering.aliases,
        closed_classes=frozenset(grown_classes(classes, closed.entailed, model)),
        deprecated=read_deprecated(triples),
        rules=with_listed_facts(
            rules, axioms.tbox, asserted, model, numbering.individuals[: numbering.named_count]
        ),
        tbox=axioms.tbox,
    )
    notes = [
        *typing.notes,
        *unused_values(index),
        *mixed_times(index),
        *unused_annotations(triples, entities, typing.properties),
        *clashes(index, model),
        *paradoxes(classes, closed),
    ]
    unused = axioms.unused | set(unused_consequences(axioms, model))
    names = read_names(triples, entities)
    descriptions, records = read_descriptions(triples, entities, names), read_records(triples)
    return Compiled(index, labels_among(names), descriptions, records, tuple(notes), tuple(sorted(unused)))


def _counting(matrix: csr_array) -> csr_array:
    """As float32, so that a matrix product counts fillers. The index arrays are shared, to save memory."""
    matrix.sort_indices()
    return csr_array((np.ones(matrix.nnz, dtype=np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def _sorted_names(triples: Triples, mask: Bits) -> tuple[str, ...]:
    return tuple(sorted(triples.names[node] for node in np.flatnonzero(mask).tolist()))


def _value_table(triples: Triples, entities: Entities, hierarchy: Hierarchy) -> ValueTable:
    implied = {concept.literal for concept in hierarchy.rows if isinstance(concept, DataValue)}
    in_axioms = [n for n, literal in enumerate(triples.literals) if literal in implied] if implied else []
    used = np.concatenate([in_axioms, *(rows[:, 1] for rows in entities.values.values())])
    return ValueTable(triples.literals, np.unique(used).astype(np.int64))


def _superproperties(tbox: TBox) -> dict[str, frozenset[str]]:
    edges = {
        *tbox.data_inclusions,
        *((sub.iri, sup.iri) for sub, sup in tbox.subroles if sub.inverse == sup.inverse),
    }
    iris = sorted({iri for edge in edges for iri in edge})
    numbers = {iri: number for number, iri in enumerate(iris)}
    above = transitive_closure(from_rows([numbers[iri] for edge in edges for iri in edge], len(iris)))
    found = {iri: frozenset(iris[other] for other in row(above, numbers[iri])) - {iri} for iri in iris}
    return {iri: others for iri, others in found.items() if others}


def _rules(axioms: Axioms, model: Interpretation, typing: Typing) -> Rules:
    hierarchy, table = model.hierarchy, model.table
    domains: list[tuple[Role | DataProperty, str]] = []
    definitions: list[tuple[str, Concept]] = []
    for condition in sorted(hierarchy.conditions, key=sort_key):
        for iri in hierarchy.nearest_named(condition):
            match condition:
                case Some(role, Top()):
                    domains.append((role, iri))
                case DataSome(property_, range_, 1) if range_ == Datatype(ANY_LITERAL):
                    domains.append((DataProperty(property_), iri))
                case _:
                    definitions.append((iri, condition))
    return Rules(
        domains=tuple(domains),
        definitions=tuple(definitions),
        requirements=tuple(
            (iri, concept)
            for concept in sorted(hierarchy.consequences, key=sort_key)
            for iri in hierarchy.nearest_named_below(concept)
        ),
        anonymous_types=any(not isinstance(concept, Named | Top | Or) for concept in axioms.asserted.values()),
        type_properties=typing.type_properties,
        own_members=typing.own_members,
        respelt=frozenset(iri for iri, matrix in model.data.items() if table.is_respelt(matrix)),
        mixed_zones=frozenset(iri for iri, matrix in model.data.items() if table.mixes_zones(matrix)),
    )
