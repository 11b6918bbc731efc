"""XML made safe for the native parsers, which read only UTF-8 and would expand any entity.

Expat reads it first. It knows the encodings, and reports each entity before anything is expanded.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from xml.parsers import expat

from ...base.errors import InputError
from ...base.files import EXPANSION_ALLOWANCE
from .limits import MAX_ENTITY_LENGTH, MAX_ENTITY_RATIO, MAX_FILE_BYTES, MAX_XML_NESTING

_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\r": "&#13;"})
_REFERENCE = re.compile(r"&([^#;&\s]+);")
_PLAIN_ENTITY = re.compile(r"[\w.-]+ [\w.:/#?=+~-]+", re.ASCII)
_COMMENT_BEFORE_TAG = re.compile(rb"(?><!--.*?-->|<\?.*?\?>)\s*<", re.DOTALL)
_MAX_ENTITY_NESTING = 20


@dataclass(frozen=True)
class CheckedXml:
    """A well-formed document within the limits."""

    content: bytes
    root: str
    """The namespace and local name of the outermost element."""
    attributes: dict[str, str]
    nesting: int
    entities: dict[str, str]
    utf8_start: int | None
    """Where the outermost element starts, if the document is in UTF-8 and no comment or CDATA splits a text."""

    @property
    def prefixes(self) -> dict[str, str]:
        return _prefixes(self.attributes)

    def rewritten(self) -> str:
        """With no DTD, entity or comment, and with each attribute in double quotes."""
        pieces: list[str] = []

        def start(tag: str, attributes: dict[str, str]) -> None:
            pieces.append(f"<{tag}")
            pieces.extend(f' {name}="{value.translate(_ESCAPES)}"' for name, value in attributes.items())
            pieces.append(">")

        parser = _parser(start, lambda tag: pieces.append(f"</{tag}>"))
        parser.CharacterDataHandler = lambda text: pieces.append(text.translate(_ESCAPES))
        parser.Parse(self.content, True)
        return "".join(pieces)

    def utf8(self) -> bytes:
        """Rewriting is slow, so where possible only the DTD is replaced, by the entities that were checked."""
        if self.utf8_start is None or not all(_PLAIN_ENTITY.fullmatch(" ".join(e)) for e in self.entities.items()):
            return self.rewritten().encode()
        declarations = "".join(f'<!ENTITY {name} "{value}">' for name, value in self.entities.items())
        body = self.content[self.utf8_start :].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return f"<!DOCTYPE root [{declarations}]>".encode() + body if declarations else body


def checked_xml(content: bytes) -> CheckedXml:
    """Raises SyntaxError for XML that is not well-formed, and InputError for XML that is refused."""
    content = content.lstrip()
    entities: dict[str, str] = {}
    encodings: list[str] = []
    roots: list[tuple[str, dict[str, str], int]] = []
    depth = deepest = 0
    splits_text = b"<![CDATA[" in content

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, deepest
        depth += 1
        if depth > deepest:
            deepest = depth
            if depth == 1:
                roots.append((tag, attributes, parser.CurrentByteIndex))
            if depth > MAX_XML_NESTING:
                raise InputError(f"its elements are nested deeper than the limit of {MAX_XML_NESTING:,}")

    def end(_: str) -> None:
        nonlocal depth
        depth -= 1

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None or is_parameter:
            raise InputError(f"the entity {name} is external or a parameter, and those are never read")
        entities[name] = value

    def skip(name: str, _: object) -> None:
        raise InputError(f"the entity {name} is declared outside the file, and those are never read")

    def comment(*_: str) -> None:
        """A comment or processing instruction. The native parser fails on one that has text beside it."""
        nonlocal splits_text
        if depth and not splits_text:
            at = parser.CurrentByteIndex
            after = _COMMENT_BEFORE_TAG.match(content, at)
            splits_text = not (after and content[max(0, at - 200) : at].rstrip().endswith(b">"))

    parser = _parser(start, end)
    parser.CommentHandler = parser.ProcessingInstructionHandler = comment
    parser.EntityDeclHandler, parser.SkippedEntityHandler = declare, skip
    parser.EndDoctypeDeclHandler = lambda: _check_expansion(entities, content)
    parser.XmlDeclHandler = lambda _, encoding, __: encodings.append((encoding or "utf-8").lower())
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        # For a bare &, expat reports the end of the word that follows it.
        at = parser.ErrorByteIndex
        if re.search(rb"&[\w.:#\x80-\xff-]*\Z", content[max(0, at - 1000) : at]):
            raise SyntaxError(f"line {error.lineno} has a bare &; write it as &amp;") from error
        raise SyntaxError(str(error)) from error
    except (LookupError, ValueError) as error:
        raise SyntaxError(str(error)) from error
    ((tag, attributes, position),) = roots
    prefix, _, name = tag.rpartition(":")
    is_utf8 = b"\0" not in content[:8] and (encodings in ([], ["utf-8"]) or content.isascii())
    root = _prefixes(attributes).get(prefix, "") + name
    utf8_start = position if is_utf8 and not splits_text else None
    return CheckedXml(content, root, attributes, deepest, entities, utf8_start)


def _parser(start: Callable[[str, dict[str, str]], None], end: Callable[[str], None]) -> Any:
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    parser.StartElementHandler, parser.EndElementHandler = start, end
    return parser


def _prefixes(attributes: dict[str, str]) -> dict[str, str]:
    return {name[6:]: iri for name, iri in attributes.items() if name[:6] in ("xmlns", "xmlns:")}


def _check_expansion(entities: dict[str, str], content: bytes) -> None:
    """Measured before anything is expanded, because one attribute can hold any number of references."""
    lengths: dict[str, int] = dict.fromkeys(("amp", "lt", "gt", "quot", "apos"), 1)

    def length(name: str, level: int = 0) -> int:
        if name not in lengths and name in entities:
            if level > _MAX_ENTITY_NESTING:
                raise InputError(f"the entity {name} is defined through itself, or through too many others")
            inner = _REFERENCE.findall(entities[name])
            lengths[name] = len(entities[name]) + sum(length(part, level + 1) for part in inner)
            if lengths[name] > MAX_ENTITY_LENGTH:
                raise InputError(f"the entity {name} expands past the limit of {MAX_ENTITY_LENGTH // 2**10} KiB")
        return lengths.get(name, 0)

    room = min(MAX_FILE_BYTES, max(EXPANSION_ALLOWANCE, MAX_ENTITY_RATIO * len(content)))
    longest = max(map(length, entities), default=0)
    if longest * content.count(b"&") > room:
        text = content.replace(b"\0", b"").decode(errors="replace")  # UTF-16 too.
        if sum(lengths.get(found[1], longest) for found in _REFERENCE.finditer(text)) > room:
            raise InputError(f"its entities expand past the limit of {MAX_ENTITY_RATIO} times the file's size")
