"""How single names and values are written, which the printer and the parser must agree on."""

import re
from collections.abc import Collection, Iterable
from urllib.parse import urljoin

from .model.literals import BOOLEAN, DECIMAL, DOUBLE, FLOAT, INTEGER, XSD, Literal

OWL = "http://www.w3.org/2002/07/owl#"
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
STANDARD_PREFIXES = {"owl": OWL, "rdf": RDF, "rdfs": RDFS, "xsd": XSD}
THING, NOTHING = OWL + "Thing", OWL + "Nothing"
PREFIX = r"([A-Za-z][A-Za-z0-9]*)?"
"""The prefixes that every Turtle parser takes."""
SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")

_RESERVED = re.compile(
    r"(?i:and|or|not|that|some|only|value|min|max|exactly|self|inverse|true|false|thing|nothing)|o|from|to"
)
_NUMERALS = (
    (INTEGER, re.compile(r"([+-]?[0-9]+)")),
    (DECIMAL, re.compile(r"([+-]?(?:[0-9]+\.[0-9]*|\.[0-9]+))")),
    (DOUBLE, re.compile(r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)[eE][+-]?[0-9]+)")),
    (FLOAT, re.compile(r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)[fF]")),
)
_ESCAPE = re.compile(r"""\\(?:u([0-9a-fA-F]{4})|U(00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{4})|(["'\\]))""")
_NOT_IN_IRIS = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f]')


def printable(text: str) -> str:
    """The text on one line, with control and invisible characters written as escapes."""
    return text if text.isprintable() else "".join(c if c.isprintable() else _escape(c) for c in text)


def excerpt(text: str, limit: int = 200) -> str:
    """Someone's text, made fit for an error message."""
    return printable(text if len(text) <= limit else text[:limit] + "…")


def quoted(text: str, mark: str) -> str:
    return mark + printable(text.replace("\\", "\\\\").replace(mark, "\\" + mark)) + mark


def bracketed(iri: str) -> str:
    return "<" + printable(re.sub(r"[<>\\]", lambda match: _escape(match[0]), iri)) + ">"


def unquoted(token: str) -> str:
    """The inverse of `quoted` and of `bracketed`."""
    return _ESCAPE.sub(lambda match: match[3] or chr(int(match[1] or match[2], 16)), token[1:-1])


def legal_iri(iri: str) -> str:
    """Percent-encode what would let an IRI break out of its brackets in Turtle or SPARQL."""
    return _NOT_IN_IRIS.sub(lambda match: f"%{ord(match[0]):02X}", iri)


def absolute_iri(iri: str, base: str) -> str:
    return iri if SCHEME.match(iri) else urljoin(base, iri) + "#" * iri.endswith("#")  # urljoin drops a bare #.


def _escape(character: str) -> str:
    return f"\\u{ord(character):04x}" if ord(character) < 0x10000 else f"\\U{ord(character):08x}"


def is_bare_name(name: str) -> bool:
    """Whether a name can stand without quotes, and not be taken for a keyword or a value."""
    return (
        bool(re.fullmatch(r"\w([\w.%-]*[\w-])?", name)) and not _RESERVED.fullmatch(name) and not bare_literal(name)
    )


def bare_literal(word: str, spaces: Collection[str] = ()) -> Literal | None:
    """The number or boolean that an unquoted word stands for.

    `spaces` are the value spaces expected there. They make `1.5` a double where only doubles could match it.
    """
    if word.lower() in ("true", "false"):
        return Literal(word.lower(), BOOLEAN)
    for datatype, pattern in _NUMERALS:
        if match := pattern.fullmatch(word):
            floating = [space for space in (DOUBLE, FLOAT) if space in spaces]
            if floating and (datatype == DOUBLE or (datatype != FLOAT and DECIMAL not in spaces)):
                return Literal(match[1], floating[0])
            return Literal(match[1], datatype)
    return None


def near_names(text: str, names: Iterable[str], limit: int = 3, similarity: int = 50) -> list[str]:
    """The names most like `text`, best first. `similarity` is the least that counts, out of 100."""
    from rapidfuzz import fuzz, process

    def folded(name: str) -> str:
        return name.casefold().replace("_", " ")

    choices, text = list(names), text[:200]
    found = process.extract(
        text, choices, scorer=fuzz.ratio, processor=folded, limit=limit, score_cutoff=similarity
    )
    if found or similarity > 50:
        return [name for name, score, _ in found if score >= found[0][1] - 15]
    part = folded(text)
    return sorted((name for name in choices if part in folded(name)), key=len)[:limit] if len(part) > 2 else []


def suggestion(names: list[str]) -> str:
    return f"; did you mean {' or '.join(names)}?" if names else ""


def with_article(noun: str) -> str:
    return f"an {noun}" if noun[0].lower() in "aeio" else f"a {noun}"
