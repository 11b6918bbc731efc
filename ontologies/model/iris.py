"""The namespaces that RDF and OWL reserve, and the rules for writing an IRI."""

import re
from urllib.parse import urljoin

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SWRL = "http://www.w3.org/2003/11/swrl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
SKOS_XL = "http://www.w3.org/2008/05/skos-xl#"
SCHEMA_ORG = ("http://schema.org/", "https://schema.org/")
OSTEND = "urn:ostend:annotation#"
"""The namespace of what is recorded about a learned class."""
TABLE = "urn:ostend:table:"
"""With a table's name, the class of its rows. Its columns follow a `#`, and their categories a further `=`."""
ROW = "urn:ostend:row:"
"""The start of a row's IRI. Two tables of one name may give unrelated rows the same IRI."""

STANDARD_PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}
RESERVED = STANDARD_PREFIXES | {"swrl": SWRL}

THING, NOTHING = OWL + "Thing", OWL + "Nothing"
TYPE, FIRST, REST, NIL = RDF + "type", RDF + "first", RDF + "rest", RDF + "nil"
LABELS = (RDFS + "label", SKOS + "prefLabel")
BLANK = "_:"

SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_NOT_IN_IRIS = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f]')
_RESERVED_NAMESPACES = tuple(RESERVED.values())


def is_reserved(iri: str) -> bool:
    return iri.startswith(_RESERVED_NAMESPACES)


def is_blank(name: str) -> bool:
    return name.startswith(BLANK)


def prefixed(iri: str) -> str:
    """`owl:hasKey` for a reserved IRI, and any other as it is."""
    for prefix, namespace in RESERVED.items():
        if iri.startswith(namespace):
            return f"{prefix}:{iri.removeprefix(namespace)}"
    return iri


def legal_iri(iri: str) -> str:
    """Percent-encode what would let an IRI break out of its brackets in Turtle or SPARQL."""
    return _NOT_IN_IRIS.sub(lambda match: f"%{ord(match[0]):02X}", iri)


def absolute_iri(iri: str, base: str) -> str:
    return iri if SCHEME.match(iri) else urljoin(base, iri) + "#" * iri.endswith("#")  # urljoin drops a bare #.
