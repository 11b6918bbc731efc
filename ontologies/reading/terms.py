"""The namespaces that RDF and OWL reserve."""

from ..spelling import OWL as OWL
from ..spelling import RDF as RDF
from ..spelling import RDFS as RDFS
from ..spelling import STANDARD_PREFIXES

SWRL = "http://www.w3.org/2003/11/swrl#"
RESERVED = STANDARD_PREFIXES | {"swrl": SWRL}

TYPE, FIRST, REST, NIL = RDF + "type", RDF + "first", RDF + "rest", RDF + "nil"
BLANK = "_:"
SKOS = "http://www.w3.org/2004/02/skos/core#"
LABELS = (RDFS + "label", SKOS + "prefLabel")
OSTEND = "urn:ostend:annotation#"
"""The namespace of what is recorded about a learned class."""

_NAMESPACES = tuple(RESERVED.values())


def is_reserved(iri: str) -> bool:
    return iri.startswith(_NAMESPACES)


def is_blank(name: str) -> bool:
    return name.startswith(BLANK)


def prefixed(iri: str) -> str:
    """`owl:hasKey` for a reserved IRI, and any other as it is."""
    for prefix, namespace in RESERVED.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri
