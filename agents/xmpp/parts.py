"""A message as compressed parts, each small enough for any server. docs/sealing.md gives the format."""

import json
import zlib

from ...protocols.codec import MAX_BODY_BYTES

PART_BYTES = 6144
"""A server may refuse a stanza above 10,000 bytes (RFC 6120, section 13.12). In base64 a part takes about 8,300."""
PADDING = 256
"""Lengths are multiples of this, so that once sealed they do not tell one short message from another."""
MAX_PLAIN_BYTES = MAX_BODY_BYTES + 4096
"""Decompression stops here, past the longest body with its thread."""


def split(thread: str | None, body: str) -> list[bytes]:
    """Each part starts with its place and the number of parts, a byte each."""
    packed = zlib.compress(f"{json.dumps(thread)}\n{body}".encode(), 9)
    packed += bytes(-len(packed) % PADDING)
    starts = range(0, len(packed), PART_BYTES)
    return [bytes([place, len(starts)]) + packed[at : at + PART_BYTES] for place, at in enumerate(starts)]


class Joiner:
    """Puts one sender's parts together. If one is lost, so is the message, which the sender then repeats whole."""

    def __init__(self) -> None:
        self._held: list[bytes] = []

    def add(self, part: bytes) -> bytes | None:
        """The compressed message, if this part completes it."""
        if part[:1] == b"\0":
            self._held = []
        if not 2 < len(part) <= 2 + PART_BYTES or part[0] != len(self._held):
            self._held = []
            return None
        self._held.append(part[2:])
        if len(self._held) < part[1]:
            return None
        packed, self._held = b"".join(self._held), []
        return packed


def expanded(packed: bytes) -> tuple[str | None, str] | None:
    """The thread and the body; None if they are damaged."""
    try:
        plain = zlib.decompressobj().decompress(packed, MAX_PLAIN_BYTES).decode(errors="replace")
        head, _, body = plain.partition("\n")
        thread = json.loads(head)
    except (ValueError, zlib.error, RecursionError):
        return None
    return thread if isinstance(thread, str) else None, body
