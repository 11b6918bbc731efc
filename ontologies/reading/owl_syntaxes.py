"""Functional syntax, Manchester syntax and OWL/XML as RDF/XML, through py-horned-owl.

The library is stricter than Protégé, so each text is first rewritten, line for line, into the form that it takes.
"""

import re
from html import escape
from urllib.parse import urljoin

from ...base.errors import InputError
from ..spelling import STANDARD_PREFIXES, legal_iri
from .checked_xml import CheckedXml
from .isolation import check_nesting, converted
from .limits import MAX_NESTING

_STRING_OR_COMMENT = r'"(?:[^"\\]++|\\[\s\S])*+"?|#.*'
_IRI = r'<(?![=\d\s"+-]|\.\d)[^<>"\n]*+>'  # Not a facet, as in [<3, >1].
_SKIPPED = f"{_STRING_OR_COMMENT}|{_IRI}"
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_MANCHESTER_GAPS = re.compile(
    rf"{_SKIPPED}"
    r"|(?P<count>(?<![\w:.-])(?:min|max|exactly)\s++\d++)(?=\s++(?:and|or)\s)"
    r"|(?P<datatype>(?<![\w:.-])(?:integer|decimal|float|string)(?![\w:.-]))"
)


def from_functional(text: str, base: str) -> tuple[dict[str, str], bytes]:
    standard = "".join(f"Prefix({prefix}:=<{iri}>) " for prefix, iri in STANDARD_PREFIXES.items())
    return _converted("ofn", standard + _with_absolute_iris(text, base))


def from_manchester(text: str, base: str) -> tuple[dict[str, str], bytes]:
    def filled(found: re.Match[str]) -> str:
        """The library takes the `and` after a bare count for a class, and `integer` for a name of the ontology."""
        if found["count"]:
            return f"{found[0]} owl:Thing"
        return f"xsd:{found[0]}" if found["datatype"] and found[0] not in own_names else found[0]

    own_names = set(
        re.findall(r"(?:Class|Property|Individual):\s*+(integer|decimal|float|string)(?![\w:.-])", text)
    )
    standard = "".join(f"Prefix: {prefix}: <{iri}> " for prefix, iri in STANDARD_PREFIXES.items())
    return _converted("omn", standard + _MANCHESTER_GAPS.sub(filled, _with_absolute_iris(text, base)))


def from_owl_xml(xml: CheckedXml, base: str) -> tuple[dict[str, str], bytes]:
    if xml.nesting > MAX_NESTING:
        raise InputError(f"its elements are nested deeper than the limit of {MAX_NESTING}")
    root, _, body = xml.rewritten().partition(">")
    own = xml.attributes.get("xml:base") or xml.attributes.get("ontologyIRI") or base

    def absolute(found: re.Match[str]) -> str:
        iri = found[2].strip()
        if found[1].endswith("Import>"):
            iri = iri if _SCHEME.match(iri) else escape(urljoin(base, iri))
        elif not _SCHEME.match(iri):
            # As Protégé reads it: joined to the base, not resolved against it.
            iri = escape(own.partition("#")[0] if iri.startswith("#") else own) + iri
        return found[1] + legal_iri(iri)

    body = re.sub(r'( IRI="|<(?:\w+:)?(?:IRI|Import)>)([^"<]*)', absolute, body)
    qualifier = root[1:].partition(" ")[0].removesuffix("Ontology")
    standard = "".join(
        f'<{qualifier}Prefix name="{prefix}" IRI="{iri}"/>' for prefix, iri in STANDARD_PREFIXES.items()
    )
    return _converted("owx", f"{root}>{standard}{body}")


def _with_absolute_iris(text: str, base: str) -> str:
    def absolute(found: re.Match[str]) -> str:
        if not found[0].startswith("<"):
            return found[0]
        iri = legal_iri(found[0][1:-1])
        if not _SCHEME.match(iri):
            iri = urljoin(base, iri) + "#" * iri.endswith("#")  # urljoin drops an empty fragment.
        return f"<{iri}>"

    check_nesting(text, _SKIPPED, r"[(\[{]", r"[)\]}]")
    return re.sub(_SKIPPED, absolute, text)


def _converted(syntax: str, text: str) -> tuple[dict[str, str], bytes]:
    content = text.encode()
    try:
        return converted(syntax, "", content)
    except SyntaxError as error:
        # The library's message is a dump of its own structures.
        message = str(error).removeprefix("Failed to open ontology: ")
        reason = re.match(r'\w+\("((?:[^"\\]|\\.)*)"', message)
        reason = reason[1] if reason else message if syntax == "owx" else "unexpected text"
        place = re.search(r"Byte(?:Position|Span)\((\d+)[.\d]*\)\)$", message)
        if not place or syntax == "owx":
            raise SyntaxError(reason) from error
        line, rest = content.count(b"\n", 0, int(place[1])) + 1, content[int(place[1]) :][:40].partition(b"\n")[0]
        raise SyntaxError(f"{reason} on line {line}, at {rest.decode(errors='replace').strip()!r}") from error
