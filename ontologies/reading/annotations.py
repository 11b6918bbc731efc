"""The annotations that ostend uses: labels, deprecation, and its own records of learned classes."""

from collections import defaultdict

import numpy as np

from ..index import Ids
from ..model.iris import LABELS, OSTEND, OWL, RDFS
from .entities import Entities
from .obo import OBO_IN_OWL
from .triples import Triples

_SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"

_OBSOLETE_CLASS = OBO_IN_OWL + "ObsoleteClass"
_WIKIDATA = "http://www.wikidata.org/"
_WIKIDATA_ROLES = {
    "prop/direct": "{}",
    "prop": "{} statement",
    "prop/statement": "{} as stated",
    "prop/qualifier": "{} qualifier",
    "prop/novalue": "no {}",
}
"""Wikidata labels only the entity wd:P17. Each namespace in which it uses P17 gets a label of its own."""


def read_deprecated(triples: Triples) -> frozenset[str]:
    marks = triples.valued(OWL + "deprecated").tolist()
    nodes = [node for node, n in marks if triples.literals[n].lexical.strip().lower() in ("true", "1")]
    nodes += triples.typed(OWL + "DeprecatedClass", OWL + "DeprecatedProperty").tolist()
    parents = triples.linked(RDFS + "subClassOf")
    nodes += parents[triples.named(_OBSOLETE_CLASS)[parents[:, 1]], 0].tolist()
    return frozenset(triples.names[node] for node in nodes if not triples.blanks[node])


def read_labels(triples: Triples, entities: Entities) -> dict[str, tuple[str, ...]]:
    """rdfs:label, then the preferred labels of SKOS and SKOS-XL. Within each, English comes first."""
    terms = entities.classes | entities.object_properties | entities.data_properties
    borrowed = {}
    for iri in (triples.names[node] for node in np.flatnonzero(terms).tolist()):
        role, _, code = iri.removeprefix(_WIKIDATA).rpartition("/")
        if role in _WIKIDATA_ROLES:
            borrowed[iri] = f"{_WIKIDATA}entity/{code}", _WIKIDATA_ROLES[role]
    wanted = terms | entities.individuals | triples.named(*(entity for entity, _ in borrowed.values()))
    wanted &= ~triples.blanks
    found: dict[str, list[tuple[int, bool, str, str]]] = defaultdict(list)
    for rank, rows in enumerate([*map(triples.valued, LABELS), _literal_forms(triples)]):
        for node, position in rows[wanted[rows[:, 0]]].tolist():
            literal = triples.literals[position]
            if text := literal.lexical.strip():
                foreign = literal.language.partition("-")[0] not in ("", "en", "mul")
                found[triples.names[node]].append((rank, foreign, literal.language, text))
    for iri, (entity, form) in borrowed.items():
        if iri not in found and entity in found:
            found[iri] = [(*entry[:-1], form.format(entry[-1])) for entry in found[entity]]
    return {iri: tuple(dict.fromkeys(entry[-1] for entry in sorted(found[iri]))) for iri in sorted(found)}


def _literal_forms(triples: Triples) -> Ids:
    """Rows of a node and the text of its SKOS-XL preferred label, which is a node of its own."""
    texts = dict(triples.valued(_SKOS_XL + "literalForm").tolist())
    labelled = triples.linked(_SKOS_XL + "prefLabel").tolist()
    return np.array([(node, texts[label]) for node, label in labelled if label in texts], np.int64).reshape(-1, 2)


def read_records(triples: Triples) -> dict[str, dict[str, tuple[str, ...]]]:
    """For each class, the texts of each annotation that a `Definition` gave it."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for predicate, rows in triples.values_by_predicate.items():
        for node, position in rows.tolist() if predicate.startswith(OSTEND) else ():
            found[triples.names[node]][predicate.removeprefix(OSTEND)].add(triples.literals[position].lexical)
    return {iri: {name: tuple(sorted(texts)) for name, texts in found[iri].items()} for iri in sorted(found)}
