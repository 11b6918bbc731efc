"""JSON-LD as N-Triples. The parser cannot load a context from elsewhere, so each is inlined first."""

import json
import re
from typing import Any
from urllib.parse import urljoin

from ...base.errors import InputError
from ...base.files import local_path, read_bytes
from ...base.options import option
from .downloads import download
from .isolation import check_nesting, converted

_MAX_CONTEXTS = 32
_ACCEPTED = "application/ld+json, application/json"
_SCHEMA_ORG = re.compile(r"https?://(www\.)?schema\.org/?(docs/jsonldcontext\.json(ld)?)?")
_SCHEMA_ORG_LINKS = ("url", "sameAs", "image", "logo", "mainEntityOfPage", "contentUrl", "thumbnailUrl", "license")
_SCHEMA_ORG_DATES = (
    "birthDate", "dateCreated", "dateIssued", "dateModified", "datePosted", "datePublished", "deathDate",
    "dissolutionDate", "endDate", "expires", "foundingDate", "orderDate", "priceValidUntil", "productionDate",
    "purchaseDate", "releaseDate", "startDate", "uploadDate", "validFrom", "validThrough", "validUntil",
)  # fmt: skip
_SCHEMA_ORG_CONTEXT = {
    **dict.fromkeys(("@vocab", "schema"), "http://schema.org/"),
    **{"id": "@id", "type": "@type"},
    **{name: {"@id": f"schema:{name}", "@type": "@id"} for name in _SCHEMA_ORG_LINKS},
    **{name: {"@id": f"schema:{name}", "@type": "schema:Date"} for name in _SCHEMA_ORG_DATES},
}
"""Stands in for the published context. All its terms are in one namespace, so `@vocab` gives the same IRIs."""


def from_json_ld(text: str, base: str, fetch: bool) -> tuple[dict[str, str], bytes, list[bytes]]:
    """The prefixes, the triples, and the other documents that were read."""
    contexts = _Contexts(fetch)
    document = contexts.parsed(text, base)
    _refuse_other_json(document)
    content = json.dumps(document) if contexts.resolved else text
    return *converted("jsonld", base, content.encode()), contexts.read


def _refuse_other_json(document: Any) -> None:
    """The JSON-LD parser would read these as nothing, or as nonsense."""
    document = document[0] if isinstance(document, list) and len(document) else document
    if isinstance(document, dict) and document and not any(key.startswith("@") for key in document):
        if "graphs" in document:
            raise InputError("it is OBO Graphs JSON, which is not supported; use the .obo or .owl file")
        if all(":" in key and isinstance(value, dict) for key, value in document.items()):
            raise InputError("it is RDF/JSON, which is not supported; save it as JSON-LD or Turtle")
        if not any(":" in key for key in document):
            raise InputError("it is plain JSON, with no @context")


class _Contexts:
    def __init__(self, fetch: bool) -> None:
        self._fetch = fetch
        self.read: list[bytes] = []
        self.resolved: dict[str, list[Any]] = {}

    def parsed(self, text: str, location: str) -> Any:
        def with_contexts(node: dict[str, Any]) -> dict[str, Any]:
            if isinstance(node.get("@import"), str):
                parts = (*self._context(node.pop("@import"), location), node)
                node = {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}
            contexts = _as_list(node.get("@context"))
            if any(isinstance(context, str) for context in contexts):
                node["@context"] = [part for context in contexts for part in self._context(context, location)]
            return node

        check_nesting(text, r'"(?:[^"\\]++|\\.)*+"?', r"[\[{]", r"[\]}]")
        try:
            return json.loads(text, object_hook=with_contexts)
        except ValueError as error:
            at = error.pos if isinstance(error, json.JSONDecodeError) else 0
            is_second_document = text.startswith("{", at) and text[:at].rstrip(" \t\r").endswith("}\n")
            advice = "; if each line is a document, put them in one array" * is_second_document
            raise SyntaxError(f"{error}{advice}") from error

    def _context(self, context: Any, location: str) -> list[Any]:
        if not isinstance(context, str):
            return [context]
        address = urljoin(location, context)
        if _SCHEMA_ORG.fullmatch(address):
            self.resolved[address] = [_SCHEMA_ORG_CONTEXT]
        if address not in self.resolved:
            if len(self.read) >= _MAX_CONTEXTS:
                raise InputError(f"its contexts include themselves, or number more than {_MAX_CONTEXTS}")
            self.read.append(content := self._content(address, location))
            document = self.parsed(content.decode("utf-8-sig", errors="replace"), address)
            if not isinstance(document, dict) or "@context" not in document:
                raise InputError(f"{address} holds no JSON-LD context")
            self.resolved[address] = _as_list(document["@context"])
            if len(self.resolved[address]) > _MAX_CONTEXTS:
                raise InputError(f"its contexts number more than {_MAX_CONTEXTS}")
        return self.resolved[address]

    def _content(self, address: str, location: str) -> bytes:
        # What was downloaded may not read local files.
        if (path := local_path(address)) and local_path(location):
            return read_bytes(path)
        remote = address.startswith(("http:", "https:"))
        if remote and self._fetch:
            return download(address, _ACCEPTED)
        raise InputError(
            f"its context {address} is another document; save the context beside the file and name that"
            + f", or pass {option('fetch_imports', True)}" * remote
        )


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
