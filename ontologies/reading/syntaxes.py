"""One ontology file as triples. Its content decides the syntax, since Protégé saves any of them as `.owl`."""

import codecs
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pyoxigraph as ox

from ...base.errors import InputError
from ...base.files import decompressed
from ..spelling import excerpt
from .checked_xml import CheckedXml, checked_xml
from .isolation import check_nesting, converted
from .json_ld import from_json_ld
from .limits import MAX_FILE_BYTES, MAX_NESTING
from .owl_syntaxes import from_functional, from_manchester, from_owl_xml
from .terms import OWL, RDF
from .triples import Triples, intern

_COMMENTS = rb"(?:\s++|#.*+)*+"
_XML = re.compile(rb"\s*+<(?:[?!]|[\w:.-]++\s++[\w:.-]++\s*=|html>)|(?:\xff\xfe|\xfe\xff\0)<", re.IGNORECASE)
_JSON = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+["}]')
_FUNCTIONAL = re.compile(_COMMENTS + rb"(?:Prefix|Ontology)\s*\(")
_MANCHESTER = re.compile(
    _COMMENTS + rb"(?:Prefix:\s*+[^\s<]|(?:Ontology|Class|Individual|(?:Object|Data)Property):\s)"
)
TURTLE_SKIPPED = "|".join(
    [
        *(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?|{q}(?:[^{q}\\\n]++|\\.)*+{q}?" for q in "\"'"),
        r"<[^<>\s]*+>|\\.|#.*",
    ]
)


@dataclass(frozen=True)
class Document:
    triples: Triples
    prefixes: dict[str, str]
    notes: tuple[str, ...] = ()
    contexts: tuple[bytes, ...] = ()
    """The JSON-LD contexts that were fetched, on which the triples also depend."""


def parse_document(content: bytes, path: Path, base: str, fetch: bool = False) -> Document:
    content, syntax = decompressed(content, path, MAX_FILE_BYTES).removeprefix(codecs.BOM_UTF8), ""
    try:
        if _XML.match(content):
            syntax = "XML"
            return _from_xml(content, base)
        text = content.decode() if not content.isascii() else None
        for syntax, pattern, convert in (  # noqa: B007 (the error names the syntax)
            ("functional syntax", _FUNCTIONAL, from_functional),
            ("Manchester syntax", _MANCHESTER, from_manchester),
        ):
            if pattern.match(content):
                return _parsed(*convert(text or content.decode(), base), ox.RdfFormat.RDF_XML, base)
        if _JSON.match(content):
            syntax = "JSON-LD"
            prefixes, triples, contexts = from_json_ld(text or content.decode(), base, fetch)
            return replace(_parsed(prefixes, triples, ox.RdfFormat.N_TRIPLES, base), contexts=tuple(contexts))
        syntax = "N-Quads" if ".nq" in path.name.lower() and ".nq" in path.suffixes[-2:] else "Turtle"
        return _from_turtle(content, "nq" if syntax == "N-Quads" else "trig", base)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from error
    except (SyntaxError, InputError) as error:
        reason = error.msg if isinstance(error, SyntaxError) else str(error)
        raise InputError(f"cannot read {path} as {syntax}: {excerpt(' '.join(reason.split()), 300)}") from error


def _from_xml(content: bytes, base: str) -> Document:
    xml = checked_xml(content)
    if xml.root == OWL + "Ontology" and not any(name.endswith(":about") for name in xml.attributes):
        return _parsed(*from_owl_xml(xml, base), ox.RdfFormat.RDF_XML, base)
    if RDF not in xml.prefixes.values() or xml.root.lower().endswith("html"):
        raise InputError(f"its outermost element is {xml.root}, so it is neither RDF/XML nor OWL/XML")
    if xml.nesting > 2 * MAX_NESTING and 'parseType="Triple"' in xml.rewritten():
        raise InputError(f"it has triple terms, and is nested deeper than the limit of {MAX_NESTING}")
    try:
        return _parsed(xml.prefixes, xml.utf8(), ox.RdfFormat.RDF_XML, base)
    except SyntaxError:
        return _parsed(xml.prefixes, _with_modern_attributes(xml), ox.RdfFormat.RDF_XML, base)


def _with_modern_attributes(xml: CheckedXml) -> str:
    """Older tools leave out the `rdf:` of attributes, and write IDs that are not XML names. Protégé reads both."""
    rdf = next((prefix for prefix, iri in xml.prefixes.items() if prefix and iri == RDF), "rdf")

    def mended(found: re.Match[str]) -> str:
        name, value = found.groups()
        if name == "ID" and not re.fullmatch(r"[^\W\d][\w.-]*", value):
            name, value = "about", f"#{value}"
        return f' {rdf}:{name}="{"n" + value.encode().hex() if name == "nodeID" else value}"'

    attribute = f' (?:{re.escape(rdf)}:)?(about|ID|nodeID|resource|parseType|datatype)="([^"]*)"'
    return re.sub(attribute, mended, xml.rewritten())


def _from_turtle(content: bytes, extension: str, base: str) -> Document:
    """TriG includes Turtle, which includes N-Triples."""
    if content.count(b"<<") > MAX_NESTING:
        check_nesting(content.decode(), TURTLE_SKIPPED, "<<", ">>")
        return _parsed(*converted(extension, base, content), ox.RdfFormat.N_TRIPLES, base)
    format_ = ox.RdfFormat.N_QUADS if extension == "nq" else ox.RdfFormat.TRIG
    try:
        return _parsed({}, content, format_, base)
    except SyntaxError as error:
        if "should end with a ']'" not in error.msg:
            raise
        # The OWL 2 Primer has this slip, and Protégé accepts it.
        mended = re.sub(rf"(\.)(?=\s*+\])|{TURTLE_SKIPPED}", lambda m: " " if m[1] else m[0], content.decode())
        note = f"a stray full stop before ']' was ignored on line {error.lineno}"
        return replace(_parsed({}, mended, format_, base), notes=(note,))


def _parsed(prefixes: dict[str, str], content: str | bytes, format_: ox.RdfFormat, base: str) -> Document:
    # Lenient, because real files have spaces in IRIs and repeat an rdf:ID.
    parser = ox.parse(content, format_, base_iri=base, lenient=True)
    triples = intern(parser, len(content))
    return Document(triples, prefixes or parser.prefixes)
