"""The Alignment format, in which OAEI matchers and references are exchanged."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, iterparse, tostring

from ...base.errors import InputError
from ...ontologies.model.iris import OWL, RDF
from ...ontologies.model.literals import FLOAT
from ...ontologies.reading.checked_xml import checked_xml
from ..correspondences import Alignment, CellEntity, Comparison, Correspondence
from ..entities import iri_of
from .answers import comparison_of, confidence_of
from .edoal import entity_element
from .edoal_reading import read_entity
from .extensions import EXTENSIONS, extension_fields, with_extension_fields

MAX_DEPTH = 200  # Expressions are read by recursion.
MAX_NAMESPACE_LENGTH = 4096  # It is copied into every name that uses it.

_NAMESPACES = {
    "xmlns": "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#",
    "xmlns:rdf": RDF,
    "xmlns:edoal": "http://ns.inria.org/edoal/1.0/#",
    "xmlns:ostend": EXTENSIONS,
}
_EXTENSION_TAG = "{" + EXTENSIONS
_OWN_SPACES = ("{http://knowledgeweb.semanticweb.org/heterogeneity/alignment", _EXTENSION_TAG)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def parse_alignment(content: bytes, path: Path) -> Alignment:
    """Elements are known by local name, since real files misspell the namespace or leave it out."""
    correspondences: list[Correspondence] = []
    faults: Counter[str] = Counter()
    header: dict[str, Element] | None = None
    for element in _closed_elements(content, path):
        if (name := _split(element.tag)[1]) == "Cell":
            try:
                correspondences.append(_read_cell(element, faults))
            except ValueError as reason:
                faults[f"skipped: {reason}"] += 1
            element.clear()
        elif name == "Alignment":
            header = _children(element)
    if header is None:
        raise InputError(f"{path} is XML but has no Alignment element; is it an ontology?")
    notes = tuple(f"{count} cell{'s' * (count > 1)} {fault}" for fault, count in faults.items())
    return Alignment(tuple(correspondences), _ontology(header, "1"), _ontology(header, "2"), notes)


def _closed_elements(content: bytes, path: Path) -> Iterator[Element]:
    """Each element as its end tag is read. Internal entities are allowed, as real alignments use them."""
    try:
        checked = checked_xml(content)
        if checked.nesting > MAX_DEPTH:
            raise InputError(f"its elements are nested deeper than the limit of {MAX_DEPTH}")
        for _, item in iterparse(io.BytesIO(checked.utf8()), ("end", "start-ns")):
            if not isinstance(item, tuple):
                yield item
            elif len(item[1]) > MAX_NAMESPACE_LENGTH:
                raise InputError(f"a namespace is longer than the limit of {MAX_NAMESPACE_LENGTH} characters")
    except SyntaxError as error:
        raise InputError(f"{path} is not well-formed XML: {error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


@lru_cache(256)  # A large file repeats a dozen tags.
def _split(tag: str) -> tuple[str, str]:
    """The namespace, with its opening brace, and the local name."""
    space, _, name = tag.rpartition("}")
    return space, name


def _children(element: Element) -> dict[str, Element]:
    """Without foreign elements, such as dc:relation, which could be taken for standard ones."""
    own, children = (_split(element.tag)[0], ""), {}
    for child in element:
        space, name = _split(child.tag)
        if space in own or space.startswith(_OWN_SPACES):
            children[name] = child
    return children


def _text(element: Element | None) -> str:
    return "" if element is None else (element.text or "").strip()


def _reference(element: Element) -> str:
    return next((value.strip() for key, value in element.items() if _split(key)[1] in ("resource", "about")), "")


def _ontology(header: dict[str, Element], side: str) -> str:
    names = [_text(header.get(f"uri{side}"))]
    if (element := header.get(f"onto{side}")) is not None:
        names = [*map(_reference, element), _reference(element), *names, _text(element)]
    return next((name for name in names if name not in ("", "null")), "")


def _read_cell(cell: Element, faults: Counter[str]) -> Correspondence:
    parts = _children(cell)
    source, target = _read_entity(parts.get("entity1")), _read_entity(parts.get("entity2"))
    # The Alignment API may write its Java class, such as fr.inrialpes.exmo.align.impl.rel.EquivRelation.
    relation = _text(parts.get("relation")).rpartition(".")[2].removesuffix("Relation") or "="
    if (confidence := confidence_of(_text(parts.get("measure")) or "1")) is None:
        faults["had a measure that is no number, taken as 1"] += 1
        confidence = 1.0
    fields = {name: _text(part) for name, part in parts.items() if part.tag.startswith(_EXTENSION_TAG)}
    comparison = comparison_of(relation) or Comparison.OTHER
    return with_extension_fields(Correspondence(source, target, comparison, confidence), fields)


def _read_entity(element: Element | None) -> CellEntity:
    if element is None:
        raise ValueError("an entity is missing")
    if len(element):
        return read_entity(element[0])
    if iri := _reference(element) or _text(element):
        return iri
    raise ValueError("an entity is a blank node")


def alignment_xml(alignment: Alignment, *, edoal: bool = False) -> str:
    """Refuted correspondences are left out: the format cannot deny one. Expressions need `edoal`."""
    root = Element("rdf:RDF", _NAMESPACES)
    body = SubElement(root, "Alignment")
    for tag, text in (("xml", "yes"), ("level", "2EDOAL" if edoal else "0"), ("type", "**")):
        SubElement(body, tag).text = text
    for tag, iri in (("onto1", alignment.source_ontology), ("onto2", alignment.target_ontology)):
        if iri or edoal:
            _write_ontology(SubElement(body, tag), iri or f"urn:ostend:{tag}")
    for correspondence in alignment.correspondences:
        if not correspondence.refuted:
            _write_cell(SubElement(SubElement(body, "map"), "Cell"), correspondence, edoal)
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _write_ontology(parent: Element, iri: str) -> None:
    ontology = SubElement(parent, "Ontology", {"rdf:about": iri})
    SubElement(ontology, "location").text = iri
    formalism = SubElement(SubElement(ontology, "formalism"), "Formalism")
    SubElement(formalism, "name").text = "OWL2.0"
    SubElement(formalism, "uri").text = OWL


def _write_cell(cell: Element, correspondence: Correspondence, edoal: bool) -> None:
    for tag, entity in (("entity1", correspondence.source), ("entity2", correspondence.target)):
        if edoal and not isinstance(entity, str):
            SubElement(cell, tag).append(entity_element(entity))
        elif iri := iri_of(entity):
            SubElement(cell, tag, {"rdf:resource": iri})
        else:
            raise ValueError(f"only EDOAL can hold the expression {entity}")
    SubElement(cell, "relation").text = correspondence.comparison.value
    SubElement(cell, "measure", {"rdf:datatype": FLOAT}).text = str(round(float(correspondence.confidence), 6))
    for name, text in extension_fields(correspondence).items():
        SubElement(cell, f"ostend:{name}").text = text
