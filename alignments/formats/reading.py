"""Reading an alignment, whichever of the formats it is in."""

import re
from dataclasses import replace
from pathlib import Path

from ...base.errors import InputError
from ...base.files import as_text, read_bytes, uncompressed_name
from ...base.tables import Row, parse_rows
from ...base.wording import excerpt
from ...ontologies.model.iris import OWL, RDFS, SKOS
from ...ontologies.reading.syntaxes import parse_document
from ..correspondences import Alignment, Comparison, Correspondence
from .alignment_format import parse_alignment
from .answers import comparison_of
from .extensions import EXTENSIONS
from .sssom_reading import parse_sssom
from .tables import mapping_rows

_RDF_SUFFIXES = {".ttl", ".nt", ".nq", ".n3", ".trig", ".owl", ".ofn", ".omn", ".jsonld"}
_STATEMENT = re.compile(rb"(sameAs|Match)>? \S+ ?\.\s")
_AXIOMS = OWL + "equivalentClass", OWL + "equivalentProperty", RDFS + "subClassOf", RDFS + "subPropertyOf"
_PREDICATES = (
    OWL + "sameAs",
    OWL + "differentFrom",
    *(f"{SKOS}{kind}Match" for kind in ("exact", "close", "broad", "narrow", "related", "no")),
)
_OF_A_RUN = ("alignment.edoal", "alignment.rdf")  # EDOAL first, as only it has the complex correspondences.


def alignment_file(path: Path) -> Path:
    """The path itself, or the fullest alignment in a run folder."""
    if not path.is_dir():
        return path
    if found := next((path / name for name in _OF_A_RUN if (path / name).is_file()), None):
        return found
    if (path / "decisions.sssom.tsv").exists():
        raise InputError(f"{path} has decisions that are not yet exported; run `ostend review` on it first")
    raise InputError(f"{path} is a folder with no {' or '.join(_OF_A_RUN)}; name the alignment's file")


def loaded_alignment(given: Alignment | str | Path) -> Alignment:
    """From a file or a run folder, unless it is an alignment already."""
    return given if isinstance(given, Alignment) else read_alignment(alignment_file(Path(given)))


def read_alignment(path: str | Path) -> Alignment:
    """Alignment format, EDOAL, SSSOM, SKOS or a plain table. Of repeats, the most confident is kept."""
    path = Path(path)
    found = parse_mappings(read_bytes(path), path)
    alignment = found if isinstance(found, Alignment) else _plain_table(found, path)
    kept: dict[object, Correspondence] = {}
    for cell in alignment.correspondences:
        key = (cell.source, cell.target, cell.comparison, cell.refuted)
        if key not in kept or cell.confidence > kept[key].confidence:
            kept[key] = cell
    repeats = len(alignment.correspondences) - len(kept)
    notes = (f"{repeats} repeat{'s' * (repeats > 1)} of a mapping dropped",) if repeats else ()
    return replace(alignment, correspondences=tuple(kept.values()), notes=alignment.notes + notes)


def parse_mappings(content: bytes, path: Path) -> Alignment | list[Row]:
    """A file's mappings, in whichever format its content shows. For a plain table, its rows."""
    suffix = uncompressed_name(path).suffix.lower()
    if not content.strip():
        raise InputError(f"{path} is empty")
    if _is_xml(content):
        if re.search(rb"<(\w+:)?Cell\b", content) or not re.search(rb"sameAs|SameIndividual|Match\b", content):
            return parse_alignment(content.lstrip(), path)
    elif suffix not in _RDF_SUFFIXES:
        if sssom := parse_sssom(text := as_text(content, path), path):
            return sssom
        if not _STATEMENT.search(content[: 2**16]):
            return parse_rows(text, path, mappings=True)
    twin = path.with_suffix(".edoal")
    if cells := _mapping_triples(content, path):
        return Alignment(tuple(cells))
    remedy = f"give {twin}" if twin.is_file() else "give an alignment in XML (Alignment format, EDOAL) or SSSOM"
    fault = (
        "states its rows as OWL axioms" if EXTENSIONS.encode() in content else "holds no owl:sameAs or SKOS mapping"
    )
    syntax = "Turtle" if suffix == ".ttl" else "RDF"
    raise InputError(f"{path} is {syntax} that {fault}; {remedy}")


def _mapping_triples(content: bytes, path: Path) -> list[Correspondence]:
    triples = parse_document(content, path, path.resolve().as_uri()).triples
    if EXTENSIONS.encode() in content and any(len(triples.linked(predicate)) for predicate in _AXIOMS):
        return []  # It is an alignment.ttl, whose few SKOS mappings would pass for the whole alignment.
    return [
        Correspondence(triples.names[source], triples.names[target], comparison_of(predicate) or Comparison.OTHER)
        for predicate in _PREDICATES
        for source, target in triples.linked(predicate).tolist()
        if not triples.blanks[source] and not triples.blanks[target]
    ]


def _plain_table(table: list[Row], path: Path) -> Alignment:
    rows = mapping_rows(table, path)
    if rows and not any(map(is_iri, rows[0].names)):
        rows = rows[1:]  # A header that uses none of the known headings.
    if not rows:
        raise InputError(f"{path} is neither Alignment XML nor SSSOM, and no row of it holds two IRIs")
    for row in rows:
        if name := next((name for name in row.names if not is_iri(name)), None):
            raise InputError(f"{path}, line {row.line}: {excerpt(name)} is not a whole IRI, as a plain table needs")
    return Alignment(tuple(row.mapping for row in rows))


def is_iri(name: str) -> bool:
    return "://" in name or name.startswith("urn:")


def _is_xml(content: bytes) -> bool:
    """Whether a tag comes first. A table of `<http://…>` names does not count."""
    start = content[:4096].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff \t\r\n")
    return start.startswith(b"<") and not start.startswith((b"<http:", b"<https:", b"<urn:"))
