"""Running a parser that can crash in a process of its own."""

import json
import re
import subprocess
import sys

from ...base.errors import InputError
from . import converter
from .limits import MAX_NESTING

_SECONDS, _BYTES_A_SECOND = 60, 50_000


def converted(syntax: str, base: str, content: bytes) -> tuple[dict[str, str], bytes]:
    """The prefixes and RDF that `converter` makes of a document. Raises SyntaxError with the parser's message."""
    command = [sys.executable, "-P", converter.__file__, syntax, base]
    try:
        child = subprocess.run(
            command, input=content, capture_output=True, timeout=_SECONDS + len(content) / _BYTES_A_SECOND
        )
    except subprocess.TimeoutExpired as expired:
        raise InputError(f"the parser did not finish in {expired.timeout:.0f} s") from None
    if child.returncode == converter.REFUSED:
        raise SyntaxError(child.stdout.decode(errors="replace"))
    if child.returncode:
        cause = re.search(rb"panicked at .*\n(.*)|(\w+Error.*)\s*\Z", child.stderr)
        reason = (cause[1] or cause[2]).decode(errors="replace") if cause else "it is nested or expands too much"
        raise InputError(f"the parser gave up: {reason}")
    prefixes, _, rdf = child.stdout.partition(b"\n")
    return json.loads(prefixes), rdf


def check_nesting(text: str, skipped: str, opening: str, closing: str) -> None:
    """Refuse a text whose brackets are nested past the limit. Those in text that matches `skipped` do not count."""
    depth = 0
    for token in re.finditer(f"({opening})|({closing})|{skipped}", text):
        depth += (token[1] is not None) - (token[2] is not None)
        if depth > MAX_NESTING:
            raise InputError(f"its brackets are nested deeper than the limit of {MAX_NESTING}")
