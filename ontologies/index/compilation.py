"""From the triples of a knowledge base to its index, with notes on what the user should know."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from ...base.errors import InputError
from ..model.concepts import Concept, DataSome, DataValue, Named, Or, Role, Some, Top, sort_key
from ..model.iris import LABELS, OSTEND, OWL, RDFS
from ..model.literals import ANY_LITERAL, Datatype
from ..model.relations import DataProperty
from ..model.tbox import TBox
from ..reading.axioms import Axioms, read_axioms
from ..reading.entities import Entities, find_entities
from ..reading.triples import Triples
from ..reading.typing_properties import Typing, with_typing
from ..reasoning.closure import Closure, Model
from ..reasoning.hermit import with_entailments
from ..reasoning.hierarchy import Hierarchy
from . import Bits, Index, Rules
from .matrices import check_rows, from_pairs, from_rows, row, transitive_closure
from .notes import clashes, grown_classes, paradoxes, unused_annotations, unused_consequences, unused_values
from .numbering import number_individuals
from .value_table import ValueTable

_OBSOLETE_CLASS = "http://www.geneontology.org/formats/oboInOwl#ObsoleteClass"
_WIKIDATA = "http://www.wikidata.org/"
_WIKIDATA_ROLES = {
    "prop/direct": "{}",
    "prop": "{} statement",
    "prop/statement": "{} as stated",
    "prop/qualifier": "{} qualifier",
    "prop/novalue": "no {}",
}
"""Wikidata labels only the entity wd:P17. Each namespace in which it uses P17 gets a label of its own."""


@dataclass(frozen=True)
class Options:
    """The user's choices that change an index."""

    reasoner: str | None = None
    type_properties: tuple[str, ...] = ()
    subclass_properties: tuple[str, ...] = ()
    lenient_names: bool = False

    def __post_init__(self) -> None:
        if self.reasoner not in (None, "hermit"):
            raise InputError(f"unknown reasoner {self.reasoner!r}; the only one is hermit")


@dataclass(frozen=True)
class Compiled:
    index: Index
    labels: dict[str, tuple[str, ...]]
    annotations: dict[str, dict[str, tuple[str, ...]]]
    notes: tuple[str, ...]
    unused_axioms: tuple[str, ...]


def compile_triples(triples: Triples, options: Options, name: Path, prefixes: Mapping[str, str]) -> Compiled:
    try:
        triples, typing = with_typing(
            triples, options.type_properties, options.subclass_properties, prefixes, options.lenient_names
        )
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from error
    triples, notes = with_entailments(triples, name) if options.reasoner else (triples, [])
    try:
        compiled = _compile(triples, typing)
    except InputError as error:
        raise InputError(f"cannot use {name}: {error}") from error
    if not options.reasoner:
        return compiled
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
    asserted = Model(
        from_pairs(class_rows[types[:, 1]], ids[types[:, 0]], (len(hierarchy.rows), size)),
        dict.fromkeys(_sorted_names(triples, entities.object_properties), no_links)
        | {iri: from_rows(ids[rows], size) for iri, rows in entities.links.items()},
        dict.fromkeys(_sorted_names(triples, entities.data_properties), no_values)
        | {iri: from_pairs(ids[rows[:, 0]], rows[:, 1], no_values.shape) for iri, rows in entities.values.items()},
    )
    nodes = np.flatnonzero(entities.individuals)
    id_of = dict(zip(map(triples.names.__getitem__, nodes.tolist()), ids[nodes].tolist(), strict=True))
    closure = Closure(axioms.tbox, hierarchy, id_of, size, table)
    closed = closure.close(asserted)
    model = closed.certain

    index = Index(
        individuals=numbering.individuals,
        named_count=numbering.named_count,
        classes=classes,
        types=csr_array(model.types[: len(classes)]).sorted_indices(),
        roles={iri: _counting(matrix) for iri, matrix in model.links.items()},
        columns={iri: table.columns(matrix) for iri, matrix in model.values.items()},
        superclasses=hierarchy.superclasses(),
        superproperties=_superproperties(axioms.tbox),
        aliases=numbering.aliases,
        closed_classes=frozenset(grown_classes(classes, closed.entailed, model)),
        deprecated=_deprecated(triples),
        axioms=_rules(axioms, hierarchy, table, model, typing),
        tbox=axioms.tbox,
    )
    notes = [
        *typing.notes,
        *unused_values(index),
        *unused_annotations(triples, entities, typing.properties),
        *clashes(index, hierarchy, closure, closed),
        *paradoxes(classes, closed),
    ]
    unused = axioms.unused | set(unused_consequences(axioms, closure, model))
    return Compiled(index, _labels(triples, entities), _annotations(triples), tuple(notes), tuple(sorted(unused)))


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


def _rules(axioms: Axioms, hierarchy: Hierarchy, table: ValueTable, model: Model, typing: Typing) -> Rules:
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
        respelt=frozenset(iri for iri, matrix in model.values.items() if table.is_respelt(matrix)),
        mixed_zones=frozenset(iri for iri, matrix in model.values.items() if table.mixes_zones(matrix)),
    )


def _deprecated(triples: Triples) -> frozenset[str]:
    marks = triples.valued(OWL + "deprecated").tolist()
    nodes = [node for node, n in marks if triples.literals[n].lexical.strip().lower() in ("true", "1")]
    nodes += triples.typed(OWL + "DeprecatedClass", OWL + "DeprecatedProperty").tolist()
    parents = triples.linked(RDFS + "subClassOf")
    nodes += parents[triples.named(_OBSOLETE_CLASS)[parents[:, 1]], 0].tolist()
    return frozenset(triples.names[node] for node in nodes if not triples.blanks[node])


def _labels(triples: Triples, entities: Entities) -> dict[str, tuple[str, ...]]:
    """rdfs:label before skos:prefLabel, and within each, English first, then text for any language."""
    terms = entities.classes | entities.object_properties | entities.data_properties
    borrowed = {}
    for iri in _sorted_names(triples, terms):
        role, _, code = iri.removeprefix(_WIKIDATA).rpartition("/")
        if role in _WIKIDATA_ROLES:
            borrowed[iri] = f"{_WIKIDATA}entity/{code}", _WIKIDATA_ROLES[role]
    wanted = terms | entities.individuals | triples.named(*(entity for entity, _ in borrowed.values()))
    wanted &= ~triples.blanks
    found: dict[str, list[tuple[int, bool, str, str]]] = defaultdict(list)
    for rank, predicate in enumerate(LABELS):
        rows = triples.valued(predicate)
        for node, position in rows[wanted[rows[:, 0]]].tolist():
            literal = triples.literals[position]
            if text := literal.lexical.strip():
                foreign = literal.language.partition("-")[0] not in ("", "en", "mul")
                found[triples.names[node]].append((rank, foreign, literal.language, text))
    for iri, (entity, form) in borrowed.items():
        if iri not in found and entity in found:
            found[iri] = [(*entry[:-1], form.format(entry[-1])) for entry in found[entity]]
    return {iri: tuple(dict.fromkeys(entry[-1] for entry in sorted(found[iri]))) for iri in sorted(found)}


def _annotations(triples: Triples) -> dict[str, dict[str, tuple[str, ...]]]:
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for predicate, rows in triples.values_by_predicate.items():
        for node, position in rows.tolist() if predicate.startswith(OSTEND) else ():
            found[triples.names[node]][predicate.removeprefix(OSTEND)].add(triples.literals[position].lexical)
    return {iri: {name: tuple(sorted(texts)) for name, texts in found[iri].items()} for iri in sorted(found)}
