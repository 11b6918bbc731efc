"""JSON-LD as N-Triples. The parser cannot load a context, so those that are fetched are put in place beforehand."""

import json
from typing import Any
from urllib.parse import urljoin

from ...base.errors import InputError
from .downloads import download
from .isolation import check_nesting, converted

_MAX_CONTEXTS = 32
_ACCEPTED = "application/ld+json, application/json"


def from_json_ld(text: str, base: str, fetch: bool) -> tuple[dict[str, str], bytes, list[bytes]]:
    """The prefixes, the triples, and the contexts that were fetched."""
    fetched: dict[str, bytes] = {}

    def parsed(text: str, location: str, level: int) -> Any:
        def with_context(node: dict[str, Any]) -> dict[str, Any]:
            if "@context" in node:
                contexts = node["@context"] if isinstance(node["@context"], list) else [node["@context"]]
                if any(isinstance(context, str) for context in contexts):
                    node["@context"] = [part for context in contexts for part in resolved(context, location, level)]
            return node

        check_nesting(text, r'"(?:[^"\\]++|\\.)*+"?', r"[\[{]", r"[\]}]")
        try:
            return json.loads(text, object_hook=with_context)
        except ValueError as error:
            raise SyntaxError(str(error)) from error

    def resolved(context: Any, location: str, level: int) -> list[Any]:
        if not isinstance(context, str):
            return [context]
        address = urljoin(location, context)
        if not fetch or not address.startswith(("http:", "https:")):
            raise InputError(
                f"its context {context} is another document; put the context in the file"
                + " or pass --fetch-imports" * address.startswith(("http:", "https:"))
            )
        if address not in contexts_at:
            if max(level, len(fetched)) >= _MAX_CONTEXTS:
                raise InputError(f"its contexts include themselves, or number more than {_MAX_CONTEXTS}")
            if address not in fetched:
                fetched[address] = download(address, _ACCEPTED)
            document = parsed(fetched[address].decode("utf-8-sig", errors="replace"), address, level + 1)
            if not isinstance(document, dict) or "@context" not in document:
                raise InputError(f"{address} holds no JSON-LD context")
            inner = document["@context"]
            contexts_at[address] = inner if isinstance(inner, list) else [inner]
            if len(contexts_at[address]) > _MAX_CONTEXTS:
                raise InputError(f"its contexts number more than {_MAX_CONTEXTS}")
        return contexts_at[address]

    contexts_at: dict[str, list[Any]] = {}
    document = parsed(text, base, 0)
    content = json.dumps(document) if fetched else text
    return *converted("jsonld", base, content.encode()), list(fetched.values())
