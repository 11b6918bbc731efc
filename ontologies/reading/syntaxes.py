"""One ontology file as triples. Its content decides the syntax, since Protégé saves any of them as `.owl`."""

import codecs
import re
from dataclasses import dataclass, replace
from pathlib import Path

import pyoxigraph as ox

from ...base.errors import InputError
from ...base.files import decompressed, not_utf8
from ...base.wording import excerpt
from ..model.iris import OWL, RDF
from .checked_xml import CheckedXml, checked_xml
from .isolation import check_nesting, converted
from .json_ld import from_json_ld
from .limits import MAX_FILE_BYTES, MAX_NESTING
from .obo import with_individuals, with_instances_as_terms
from .old_owl_xml import DRAFT_NAMESPACES
from .owl_syntaxes import from_functional, from_owl_xml
from .triples import Triples, intern

_COMMENTS = rb"(?:\s++|#[^\r\n]*+)*+"
_XML = re.compile(rb"\s*+<(?:[?!]|[\w:.-]++\s++[\w:.-]++\s*=|html>)|(?:\xff\xfe|\xfe\xff\0)<", re.IGNORECASE)
_JSON = re.compile(rb'\s*+(?:\[\s*+)?\{\s*+["}]')
_FUNCTIONAL = re.compile(_COMMENTS + rb"(?:Prefix|Ontology)\s*\(")
_MANCHESTER = re.compile(
    _COMMENTS + rb"(?:Prefix:\s*+[^\s<]|(?:Ontology|Class|Individual|(?:Object|Data)Property):\s)"
)
_OBO = re.compile(
    rb"(?:\s++|![^\r\n]*+)*+"
    rb"(?:\[(?:Term|Typedef|Instance)\]|(?:[a-z]++-[a-z-]++|ontology|date|remark|import|idspace|subsetdef):\s)"
)
_UNSUPPORTED = {
    rb"\s*+\((define-|def[a-z]+ |in-knowledge-base|implies )": "KRSS",
    rb"\s*+\\documentclass": "LaTeX",
    rb"(---\s|[a-z_]+: )": "YAML",
    rb"BRDF": "binary RDF",
    rb".*\xe2\x8a\x91": "DL notation",
    rb"[^\s<@#][^\n,;\t]*+([,;\t])[^\n]*+\n[^\n]*?\1": "a table",
}
"""Formats to name in the error, if a file fails as Turtle on its first line."""
TURTLE_SKIPPED = "|".join(
    [
        *(rf"{q * 3}(?:[^{q}\\]++|\\.|{q}(?!{q * 2}))*+(?:{q * 3})?|{q}(?:[^{q}\\\n]++|\\.)*+{q}?" for q in "\"'"),
        r"<[^<>\s]*+>|\\.|#.*",
    ]
)
"""Strings, IRIs, escapes and comments, inside which brackets and dots mean nothing."""
_SLIPS = rf"\.(?=\s*+\])|{TURTLE_SKIPPED}"


@dataclass(frozen=True)
class ParsedFile:
    triples: Triples
    prefixes: dict[str, str]
    notes: tuple[str, ...] = ()
    contexts: tuple[bytes, ...] = ()
    """The JSON-LD contexts that were fetched, on which the triples also depend."""


def parse_document(content: bytes, path: Path, base: str, fetch: bool = False) -> ParsedFile:
    content, syntax = decompressed(content, path, MAX_FILE_BYTES).removeprefix(codecs.BOM_UTF8), ""
    try:
        if _XML.match(content):
            syntax = "XML"
            return _from_xml(content, base)
        if not content.isascii():
            content.decode()  # Checks the encoding, for an error clearer than a parser's.
        if _FUNCTIONAL.match(content):
            syntax = "functional syntax"
            return _parsed(*from_functional(content.decode(), base), ox.RdfFormat.RDF_XML, base)
        if _MANCHESTER.match(content):
            from .manchester_document import from_manchester

            syntax = "Manchester syntax"
            prefixes, triples = from_manchester(content.decode(), base)
            return ParsedFile(triples, prefixes)
        if _OBO.match(content):
            syntax = "OBO"
            return _from_obo(content, base)
        if _JSON.match(content):
            syntax = "JSON-LD"
            prefixes, triples, contexts = from_json_ld(content.decode(), base, fetch)
            return replace(_parsed(prefixes, triples, ox.RdfFormat.N_TRIPLES, base), contexts=tuple(contexts))
        syntax = "Turtle"
        return _from_turtle_or_quads(content, base)
    except UnicodeDecodeError as error:
        raise not_utf8(path, error) from error
    except (SyntaxError, InputError) as error:
        fails_at_once = syntax == "Turtle" and isinstance(error, SyntaxError) and error.lineno == 1
        for pattern, name in _UNSUPPORTED.items() if fails_at_once else ():
            if re.match(pattern, content):
                raise InputError(f"cannot read {path}: it is {name}, and not a supported syntax") from None
        reason = error.msg if isinstance(error, SyntaxError) else str(error)
        raise InputError(f"cannot read {path} as {syntax}: {excerpt(' '.join(reason.split()), 300)}") from error


def _from_obo(content: bytes, base: str) -> ParsedFile:
    terms, instances = with_instances_as_terms(content)
    prefixes, rdf = converted("obo", base, terms)
    triples = _from_xml(rdf, base).triples
    return ParsedFile(with_individuals(triples, instances) if instances else triples, prefixes)


def _from_xml(content: bytes, base: str) -> ParsedFile:
    if re.match(rb"\s*<(!doctype html|html|script)\b", content, re.IGNORECASE):
        raise InputError(
            "it is a web page, so neither RDF/XML nor OWL/XML; save the data that it holds or links to"
        )
    xml = checked_xml(content)
    is_owl_xml = xml.root.removesuffix("Ontology") in (OWL, *DRAFT_NAMESPACES)
    if is_owl_xml and not any(name.endswith(":about") for name in xml.attributes):
        return _parsed(*from_owl_xml(xml, base), ox.RdfFormat.RDF_XML, base)
    if xml.root.endswith("TriX"):
        raise InputError("it is TriX, which is not supported; save it as TriG or RDF/XML")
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


def _from_turtle_or_quads(content: bytes, base: str) -> ParsedFile:
    """N-Quads looks like Turtle up to the first statement that has a fourth term."""
    try:
        return _from_either(content, base)
    except SyntaxError as error:
        text = content.decode()
        mended = re.sub(_SLIPS, _as_turtle, text)
        if mended == text:
            raise _with_advice(error, content) from None
    try:
        parsed = _from_either(mended.encode(), base)
    except SyntaxError as error:
        raise _with_advice(error, mended.encode()) from None
    stop = next((token.start() for token in re.finditer(_SLIPS, text) if token[0] == "."), None)
    if stop is None:
        return parsed
    line = text.count("\n", 0, stop) + 1
    return replace(parsed, notes=(f"a stray full stop before ']' was ignored on line {line}",))


def _from_either(content: bytes, base: str) -> ParsedFile:
    """If both fail, the error is that of the syntax that got further."""
    try:
        return _from_turtle(content, "trig", base)
    except SyntaxError as error:
        try:
            return _from_turtle(content, "nq", base)
        except SyntaxError as later:
            raise max(error, later, key=lambda fault: fault.lineno or 0) from None


def _from_turtle(content: bytes, extension: str, base: str) -> ParsedFile:
    """TriG includes Turtle, which includes N-Triples."""
    if content.count(b"<<") > MAX_NESTING:
        check_nesting(content.decode(), TURTLE_SKIPPED, "<<", ">>")
        return _parsed(*converted(extension, base, content), ox.RdfFormat.N_TRIPLES, base)
    return _parsed({}, content, ox.RdfFormat.N_QUADS if extension == "nq" else ox.RdfFormat.TRIG, base)


def _with_advice(error: SyntaxError, content: bytes) -> SyntaxError:
    """In `:Acme_Inc. a :Firm` or `:ann :owns :Acme_Inc. .`, the name's dot ends the statement too soon."""
    if error.lineno and error.offset:
        line = b"".join(content.splitlines()[error.lineno - 1 : error.lineno]).decode()
        if re.search(r':[^\s<>"]+\.(\s*[.;,])?$', line[: error.offset][-200:]):
            error.msg += "; if a prefixed name ends in a dot, write its whole IRI"
    return error


def _as_turtle(token: re.Match[str]) -> str:
    """Mend what even the lenient parser refuses: a backslash in an IRI, and the OWL 2 Primer's `. ]`."""
    if token[0].startswith("<"):
        return re.sub(r"\\(?!u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8})", "%5C", token[0])
    return " " if token[0] == "." else token[0]


def _parsed(prefixes: dict[str, str], content: str | bytes, format_: ox.RdfFormat, base: str) -> ParsedFile:
    # Lenient, because real files have spaces in IRIs and repeat an rdf:ID.
    parser = ox.parse(content, format_, base_iri=base, lenient=True)
    triples = intern(parser, len(content))
    return ParsedFile(triples, prefixes or parser.prefixes)
