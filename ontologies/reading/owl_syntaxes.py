"""Functional syntax and OWL/XML as RDF/XML, through py-horned-owl.

The library is stricter than Protégé, so each text is first rewritten, line for line, into the form that it takes.
"""

import re
from html import escape
from urllib.parse import urljoin

from ...base.errors import InputError
from ..model.iris import SCHEME, STANDARD_PREFIXES, absolute_iri, legal_iri
from .checked_xml import CheckedXml, checked_xml
from .isolation import check_nesting, converted
from .limits import MAX_NESTING
from .old_owl_xml import DRAFT_NAMESPACES, upgraded

_SKIPPED = r'"(?:[^"\\]++|\\[\s\S])*+"?|#.*|<[^<>"\n]*+>'
_PREFIX = re.compile(r"Prefix\s*\(\s*([\w.-]*):\s*=\s*<([^<>]*)>")


def from_functional(text: str, base: str) -> tuple[dict[str, str], bytes]:
    def whole_iri(found: re.Match[str]) -> str:
        """The library takes no relative IRI, and no prefixed name that ends in a dot."""
        if found[2] and found[1] in prefixes:
            return f"<{legal_iri(absolute_iri(prefixes[found[1]] + found[2], base))}>"
        return f"<{legal_iri(absolute_iri(found[0][1:-1], base))}>" if found[0].startswith("<") else found[0]

    check_nesting(text, _SKIPPED, r"\(", r"\)")
    prefixes = dict(_PREFIX.findall(text))
    standard = "".join(f"Prefix({prefix}:=<{iri}>) " for prefix, iri in STANDARD_PREFIXES.items())
    names = rf"{_SKIPPED}|(?<![^\s(^])([\w.-]*+):([\w.-]++)(?<=\.)"
    return _converted("ofn", standard + re.sub(names, whole_iri, text))


def from_owl_xml(xml: CheckedXml, base: str) -> tuple[dict[str, str], bytes]:
    if xml.nesting > MAX_NESTING:
        raise InputError(f"its elements are nested deeper than the limit of {MAX_NESTING}")
    if xml.root.startswith(DRAFT_NAMESPACES):
        xml = checked_xml(upgraded(xml.rewritten()))
    root, _, body = xml.rewritten().partition(">")
    own = xml.attributes.get("xml:base") or xml.attributes.get("ontologyIRI") or base

    def absolute(found: re.Match[str]) -> str:
        iri = found[2].strip()
        if found[1].endswith("Import>"):
            iri = iri if SCHEME.match(iri) else escape(urljoin(base, iri))
        elif not SCHEME.match(iri):
            # As Protégé reads it: joined to the base, not resolved against it.
            iri = escape(own.partition("#")[0] if iri.startswith("#") else own) + iri
        return found[1] + legal_iri(iri)

    body = re.sub(r'( IRI="|<(?:\w+:)?(?:IRI|Import)>)([^"<]*)', absolute, body)
    qualifier = root[1:].partition(" ")[0].removesuffix("Ontology")
    standard = "".join(
        f'<{qualifier}Prefix name="{prefix}" IRI="{iri}"/>' for prefix, iri in STANDARD_PREFIXES.items()
    )
    return _converted("owx", f"{root}>{standard}{body}")


def _converted(syntax: str, text: str) -> tuple[dict[str, str], bytes]:
    content = text.encode()
    try:
        return converted(syntax, "", content)
    except SyntaxError as error:
        # The library gives the reason and place only in a dump of its own structures, so pyproject.toml caps its
        # version. If the dump changes, only the wording of our error suffers.
        message = str(error).removeprefix("Failed to open ontology: ")
        reason = re.match(r'\w+\("((?:[^"\\]|\\.)*)"', message)
        reason = reason[1] if reason else message if syntax == "owx" else "unexpected text"
        place = re.search(r"Byte(?:Position|Span)\((\d+)[.\d]*\)\)$", message)
        if not place or syntax == "owx":
            raise SyntaxError(reason) from error
        line, rest = content.count(b"\n", 0, int(place[1])) + 1, content[int(place[1]) :][:40].partition(b"\n")[0]
        raise SyntaxError(f"{reason} on line {line}, at {rest.decode(errors='replace').strip()!r}") from error
