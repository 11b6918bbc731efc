"""The annotations that ostend uses: names, definitions, deprecation, and its own records of learned classes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from ..index import Bits, Ids
from ..model.descriptions import Description, Name, Scope
from ..model.iris import LABELS, OSTEND, OWL, RDF, RDFS, SCHEMA_ORG, SKOS, SKOS_XL
from .entities import Entities
from .obo import OBO_IN_OWL
from .triples import Triples

_OBO, _DCT = "http://purl.obolibrary.org/obo/", "http://purl.org/dc/terms/"
_NAMES: dict[str, Scope] = {
    **dict.fromkeys((*LABELS, SKOS_XL + "prefLabel"), "label"),
    **dict.fromkeys((SKOS + "altLabel", SKOS_XL + "altLabel", OBO_IN_OWL + "hasExactSynonym"), "exact"),
    **dict.fromkeys((_OBO + "IAO_0000118", *(each + "alternateName" for each in SCHEMA_ORG)), "exact"),
    **dict.fromkeys((SKOS + "hiddenLabel", SKOS_XL + "hiddenLabel", OBO_IN_OWL + "hasSynonym"), "related"),
    OBO_IN_OWL + "hasRelatedSynonym": "related",
    OBO_IN_OWL + "hasBroadSynonym": "broad",
    OBO_IN_OWL + "hasNarrowSynonym": "narrow",
}
_DEFINITIONS = (SKOS + "definition", _OBO + "IAO_0000115", OBO_IN_OWL + "hasDefinition")
_COMMENTS = (RDFS + "comment", SKOS + "scopeNote", _DCT + "description")
_SUPERSEDED = (_DCT + "isReplacedBy", *(each + "supersededBy" for each in SCHEMA_ORG))
_REPLACEMENTS = (_OBO + "IAO_0100001", *_SUPERSEDED)
_DECLARATIONS = (
    *(OWL + kind for kind in ("Class", "ObjectProperty", "DatatypeProperty")),
    RDFS + "Class",
    RDF + "Property",
)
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
    nodes += [node for predicate in _SUPERSEDED for node in triples.linked(predicate)[:, 0].tolist()]
    parents = triples.linked(RDFS + "subClassOf")
    nodes += parents[triples.named(_OBSOLETE_CLASS)[parents[:, 1]], 0].tolist()
    return frozenset(triples.names[node] for node in nodes if not triples.blanks[node])


def read_names(triples: Triples, entities: Entities) -> dict[str, tuple[Name, ...]]:
    """rdfs:label, the preferred labels of SKOS and SKOS-XL, and then synonyms. Within each, English comes first."""
    borrowed = {}
    for iri in (triples.names[node] for node in np.flatnonzero(entities.terms).tolist()):
        role, _, code = iri.removeprefix(_WIKIDATA).rpartition("/")
        if role in _WIKIDATA_ROLES:
            borrowed[iri] = f"{_WIKIDATA}entity/{code}", _WIKIDATA_ROLES[role]
    wanted = entities.terms | entities.individuals | triples.named(*(entity for entity, _ in borrowed.values()))
    found: dict[str, list[Name]] = defaultdict(list)
    for predicate, scope in _scopes(triples).items():
        for iri, text, language in _texts(triples, predicate, wanted & ~triples.blanks):
            found[iri].append((text, language, scope))
    for iri, (entity, form) in borrowed.items():
        if iri not in found and entity in found:
            found[iri] = [(form.format(text), language, scope) for text, language, scope in found[entity]]
    return {iri: tuple(dict.fromkeys(found[iri])) for iri in sorted(found)}


def labels_among(names: dict[str, tuple[Name, ...]]) -> dict[str, tuple[str, ...]]:
    return {
        iri: tuple(dict.fromkeys(text for text, _, scope in own if scope == "label"))
        for iri, own in names.items()
        if own[0][2] == "label"
    }


def read_descriptions(
    triples: Triples, entities: Entities, names: dict[str, tuple[Name, ...]]
) -> dict[str, Description]:
    """Of every class, property and concept, and of each individual that has a synonym."""
    terms = entities.terms

    def texts(predicates: Iterable[str]) -> dict[str, tuple[str, ...]]:
        return _grouped((iri, text) for each in predicates for iri, text, _ in _texts(triples, each, terms))

    def linked(*groups: Ids) -> dict[str, tuple[str, ...]]:
        rows = np.vstack(groups)
        rows = rows[terms[rows[:, 0]] & ~triples.blanks[rows[:, 1]]]
        return _grouped(sorted((triples.names[first], triples.names[second]) for first, second in rows.tolist()))

    definitions, comments = texts(_DEFINITIONS), texts(_COMMENTS)
    replacements = _replacements_as_text(triples, terms) | linked(*map(triples.linked, _REPLACEMENTS))
    broader = linked(triples.linked(SKOS + "broader"), triples.linked(SKOS + "narrower")[:, ::-1])
    domains, ranges = (
        linked(*(triples.linked(each + name) for each in SCHEMA_ORG))
        for name in ("domainIncludes", "rangeIncludes")
    )
    declared = triples.mask(triples.typed(*_DECLARATIONS)) | entities.concepts
    found = {iri: Description(own) for iri, own in names.items() if own[-1][2] != "label"}
    for node in np.flatnonzero(terms).tolist():
        iri = triples.names[node]
        found[iri] = Description(
            names.get(iri, ()),
            definitions.get(iri, ()),
            comments.get(iri, ()),
            replacements.get(iri, ()),
            is_declared=bool(declared[node]),
            is_concept=bool(entities.concepts[node]),
            broader=broader.get(iri, ()),
            usual_domains=domains.get(iri, ()),
            usual_ranges=ranges.get(iri, ()),
        )
    return dict(sorted(found.items()))


def _scopes(triples: Triples) -> dict[str, Scope]:
    """The properties that give names. An ontology's own subproperty of one gives synonyms."""
    scopes = dict(_NAMES)
    for sub, sup in sorted(
        (triples.names[sub], triples.names[sup]) for sub, sup in triples.linked(RDFS + "subPropertyOf").tolist()
    ):
        if sup in _NAMES:
            scopes.setdefault(sub, "exact" if _NAMES[sup] == "label" else _NAMES[sup])
    return scopes


def _texts(triples: Triples, predicate: str, wanted: Bits) -> Iterator[tuple[str, str, str]]:
    """Each subject, text and language, English first. In SKOS-XL and older OBO files, a node holds the text."""
    rows, links = (
        each[wanted[each[:, 0]]].tolist() for each in (triples.valued(predicate), triples.linked(predicate))
    )
    if links:
        held = dict(np.vstack([triples.valued(RDFS + "label"), triples.valued(SKOS_XL + "literalForm")]).tolist())
        rows += [(node, held[holder]) for node, holder in links if holder in held]
    found = []
    for node, position in rows:
        literal = triples.literals[position]
        if text := literal.lexical.strip():
            language = literal.language.partition("-")[0]
            found.append((language not in ("", "en", "mul"), literal.language, text, node, language))
    return ((triples.names[node], text, "" if tag == "mul" else tag) for _, _, text, node, tag in sorted(found))


def _replacements_as_text(triples: Triples, terms: Bits) -> dict[str, tuple[str, ...]]:
    """OBO files may give a replacement as the text GO:0005575, and not as an IRI."""
    return _grouped(
        (iri, text if "/" in text else _OBO + text.replace(":", "_"))
        for iri, text, _ in _texts(triples, _REPLACEMENTS[0], terms)
        if not text.count(" ") and (":" in text or "_" in text)
    )


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    groups: dict[str, dict[str, None]] = defaultdict(dict)
    for key, value in pairs:
        groups[key][value] = None
    return {key: tuple(values) for key, values in groups.items()}


def read_records(triples: Triples) -> dict[str, dict[str, tuple[str, ...]]]:
    """For each class, the texts of each annotation that a `Definition` gave it."""
    found: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for predicate, rows in triples.values_by_predicate.items():
        for node, position in rows.tolist() if predicate.startswith(OSTEND) else ():
            found[triples.names[node]][predicate.removeprefix(OSTEND)].add(triples.literals[position].lexical)
    return {iri: {name: tuple(sorted(texts)) for name, texts in found[iri].items()} for iri in sorted(found)}
