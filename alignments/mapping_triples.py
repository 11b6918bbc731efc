"""Mappings as RDF statements: owl:sameAs, owl:differentFrom and SKOS's mapping properties."""

from pathlib import Path

from ..ontologies.model.iris import OWL
from ..ontologies.reading.syntaxes import parse_document
from .answers import comparison_of
from .correspondences import Comparison, Correspondence

_SKOS = "http://www.w3.org/2004/02/skos/core#"
_PREDICATES = (
    OWL + "sameAs",
    OWL + "differentFrom",
    *(f"{_SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related", "no")),
)


def mapping_triples(content: bytes, path: Path) -> list[Correspondence]:
    triples = parse_document(content, path, path.resolve().as_uri()).triples
    return [
        Correspondence(triples.names[source], triples.names[target], comparison_of(predicate) or Comparison.OTHER)
        for predicate in _PREDICATES
        for source, target in triples.linked(predicate).tolist()
        if not triples.blanks[source] and not triples.blanks[target]
    ]
