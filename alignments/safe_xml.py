"""Streaming XML that may use internal entities, as real alignments do, but no bomb and no other file."""

import io
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse

from ..base.errors import InputError
from ..ontologies.reading.checked_xml import checked_xml

MAX_DEPTH = 200  # Expressions are read by recursion.
MAX_NAMESPACE_LENGTH = 4096  # It is copied into every name that uses it.


def closed_elements(content: bytes, path: Path) -> Iterator[Element]:
    """Each element as its end tag is read."""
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
