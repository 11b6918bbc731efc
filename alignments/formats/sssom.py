"""Writing SSSOM/TSV."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping

import yaml

from ...base.tables import FORMULA, inert, one_line, table_text
from ...ontologies.model.concepts import Named, Role
from ...ontologies.model.iris import SKOS, STANDARD_PREFIXES
from ...ontologies.model.relations import DataProperty
from ..correspondences import Alignment, CellEntity, Comparison, Correspondence
from ..entities import iri_of, namespace
from .extensions import extension_fields

BUILT_IN_PREFIXES = STANDARD_PREFIXES | {
    "semapv": "https://w3id.org/semapv/vocab/",
    "skos": SKOS,
    "sssom": "https://w3id.org/sssom/",
}
_UNSPECIFIED_LICENCE = "https://w3id.org/sssom/license/unspecified"
_REQUIRED = ("subject_id", "predicate_id", "object_id", "mapping_justification")
_COLUMNS = (
    "subject_id",
    "subject_label",
    "predicate_id",
    "predicate_modifier",
    "object_id",
    "object_label",
    "mapping_justification",
    "reviewer_label",
    "confidence",
    "reviewer_agreement",
    "other",
)
_PREDICATES = {
    Comparison.EQUIVALENT: "skos:exactMatch",
    Comparison.NARROWER: "skos:broadMatch",  # SKOS says what the object is.
    Comparison.BROADER: "skos:narrowMatch",
    Comparison.DISJOINT: "owl:disjointWith",
    Comparison.CLOSE: "skos:closeMatch",
    Comparison.UNSURE: "skos:relatedMatch",
    Comparison.OTHER: "skos:relatedMatch",
}
_OBO = re.compile(r"http://purl\.obolibrary\.org/obo/([A-Za-z]+)_")
_CURIE_SUFFIX = re.compile(r"(?:[A-Za-z0-9._~!$&'()*+,;=@/?-]|%[0-9A-Fa-f]{2})*")


def sssom_tsv(
    alignment: Alignment,
    *,
    justification: str | Callable[[Correspondence], str],
    labels: Mapping[str, str] = {},
    set_id: str | None = None,
    description: str = "",
) -> str:
    """Every entity must be a name. `justification` is a CURIE such as `semapv:CompositeMatching`."""
    ends = [_iri(entity) for cell in alignment.correspondences for entity in (cell.source, cell.target)]
    prefixes = prefixes_for(ends + [cell.predicate for cell in alignment.correspondences if cell.predicate])
    rows = [
        sssom_row(cell, justification if isinstance(justification, str) else justification(cell), labels, prefixes)
        for cell in alignment.correspondences
    ]
    columns = [name for name in _COLUMNS if name in _REQUIRED or any(row[name] for row in rows)]
    table = table_text([columns, *([row[name] for name in columns] for row in rows)], "\t")
    digest = hashlib.sha256(table.encode()).hexdigest()[:16]
    return metadata_block(prefixes, set_id or f"urn:ostend:mappings:{digest}", description) + table


def metadata_block(prefixes: Mapping[str, str], set_id: str, description: str = "") -> str:
    metadata = {
        "curie_map": dict(sorted((prefix, _escaped(one_line(iri, "%20"))) for iri, prefix in prefixes.items())),
        "mapping_set_id": set_id,
        "license": _UNSPECIFIED_LICENCE,
        "mapping_tool": "ostend",
    }
    if description:
        metadata["mapping_set_description"] = inert(description)
    block = yaml.safe_dump(metadata, sort_keys=False, width=2**20, allow_unicode=True)
    return "".join(f"#{line}\n" for line in block.splitlines())


def _iri(entity: CellEntity) -> str:
    if iri := iri_of(entity):
        return iri
    raise ValueError(f"SSSOM cannot hold the expression {entity}")


def _namespace(iri: str) -> str:
    """A CURIE must be ASCII, so a name such as `#Éditeur` is its own namespace: escaping would rename it."""
    start = found[0] if (found := _OBO.match(iri)) else namespace(iri)
    return start if start and _CURIE_SUFFIX.fullmatch(iri, len(start)) else iri


def prefixes_for(iris: Iterable[str]) -> dict[str, str]:
    """A prefix for each namespace, made from its last word."""
    prefixes = {iri: prefix for prefix, iri in BUILT_IN_PREFIXES.items()}
    taken = dict.fromkeys(BUILT_IN_PREFIXES, 1)
    for iri in sorted(set(map(_namespace, iris)) - prefixes.keys()):
        plain = unicodedata.normalize("NFKD", iri).encode("ascii", "ignore").decode()
        words = re.findall(r"[A-Za-z][A-Za-z0-9]*", re.sub(r"\.(owl|rdf|ttl|org|com)\b", "", plain))
        word = words[-1][:24] if words else "ns"
        taken[word.lower()] = count = taken.get(word.lower(), 0) + 1
        prefixes[iri] = word if count == 1 else f"{word}_{count}"
    return prefixes


def sssom_row(
    cell: Correspondence, justification: str, labels: Mapping[str, str], prefixes: Mapping[str, str]
) -> dict[str, str]:
    row = {
        "predicate_id": _curie(cell.predicate, prefixes) if cell.predicate else _predicate(cell),
        "predicate_modifier": "Not" if cell.refuted else "",
        "mapping_justification": justification,
        "reviewer_label": inert(cell.decided_by + " (model-labelled)" * ("model-labelled" in cell.evidence)),
        "confidence": str(round(min(max(0.0, float(cell.confidence)), 1.0), 6)),
        "reviewer_agreement": "0.0" if cell.comparison is Comparison.UNSURE else "",
        "other": "|".join(f"{name}={_escaped_list(text)}" for name, text in extension_fields(cell).items()),
    }
    for side, iri in (("subject", _iri(cell.source)), ("object", _iri(cell.target))):
        row[f"{side}_id"] = _curie(iri, prefixes)
        row[f"{side}_label"] = inert(labels.get(iri, ""))
    return row


def curie_in(iri: str, prefixes: Mapping[str, str]) -> str:
    """The whole IRI if its namespace has no prefix."""
    return _curie(iri, prefixes) if _namespace(iri) in prefixes else _escaped(iri)


def _curie(iri: str, prefixes: Mapping[str, str]) -> str:
    start = _namespace(iri)
    return f"{prefixes[start]}:{_escaped(iri[len(start) :])}"


def _predicate(cell: Correspondence) -> str:
    """OWL's predicates where the kind of entity is known, and otherwise those of SKOS."""
    match cell.source, cell.comparison:
        case _ if cell.skos_only:
            return _PREDICATES[cell.comparison]
        case Named(), Comparison.EQUIVALENT:
            return "owl:equivalentClass"
        case Role() | DataProperty(), Comparison.EQUIVALENT:
            return "owl:equivalentProperty"
        case _:
            return _PREDICATES[cell.comparison]


def _escaped(iri: str) -> str:
    """Like `inert`, for an IRI, in which a quote would be part of the name."""
    return re.sub(f"[,;]{FORMULA}", _percent, iri)


def _escaped_list(text: str) -> str:
    return re.sub(r"(?<=[,;])[+@-]", _percent, text)


def _percent(found: re.Match[str]) -> str:
    return f"%{ord(found[0]):02X}"
