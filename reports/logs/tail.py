"""Reading a log that may still be growing."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ...base.errors import InputError
from ...base.files import reading
from ...protocols.errors import PeerFault
from ...runs.journal import MAX_JOURNAL_BYTES

POLL_SECONDS = 0.2


class Tail:
    """A file of JSON lines, which need not exist yet.

    With `restarts`, a file that no longer has the last line read is read again from its start. Otherwise one that
    was cut back, as a resumed society's logs are, is read on once it has grown past that line again.
    """

    def __init__(self, path: Path, *, restarts: bool = False, max_bytes: int = MAX_JOURNAL_BYTES) -> None:
        self._path, self._restarts, self._max_bytes = path, restarts, max_bytes
        self._offset, self._count, self._last = 0, 0, b""

    def read(self) -> Iterator[tuple[str, str]]:
        """The lines that are new since the last call, each after its place for an error message."""
        if not self._path.exists():
            return
        with reading(self._path, self._max_bytes), self._path.open("rb") as file:
            file.seek(self._offset - len(self._last))
            if file.read(len(self._last)) != self._last and self._restarts:
                self._offset, self._count, self._last = 0, 0, b""
            file.seek(self._offset)
            for line in file:
                if not line.endswith(b"\n") and not _is_json(line):
                    return  # It is still being written, or a crash cut it short.
                self._offset += len(line)
                self._count, self._last = self._count + 1, line
                if text := line.decode().removeprefix("\ufeff").strip():
                    yield f"line {self._count} of {self._path}", text


@contextmanager
def damaged_at(place: str) -> Iterator[None]:
    """In a stored log, a message that breaks the protocol is damage to the file."""
    try:
        yield
    except PeerFault as fault:
        raise InputError(f"{place} is damaged: {fault}") from None


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True
