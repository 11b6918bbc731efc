"""Append-only files of lines, which stay readable whatever interrupts a write."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from ..base.files import reading, write_atomically, writing

MAX_JOURNAL_BYTES = 4 * 2**30


def read_lines(path: Path) -> list[str]:
    """The whole lines. A last line that was cut short, or is still being written, is left out."""
    with reading(path, MAX_JOURNAL_BYTES):
        return _whole(path.read_bytes()).decode("utf-8-sig").splitlines()


def _whole(content: bytes) -> bytes:
    """A last line with no line feed counts if it is valid JSON, since editors may save a file that way."""
    end = max(content.rfind(b"\n"), content.rfind(b"\r")) + 1
    with suppress(ValueError, RecursionError):
        if isinstance(json.loads(content[end:]), dict):
            return content + b"\n"
    return content[:end]


class Journal:
    """With no path, it starts from `lines` and keeps nothing more."""

    def __init__(self, path: Path | None = None, lines: Iterable[str] = ()) -> None:
        self.path, self._lines = path, list(lines)

    def read(self) -> list[str]:
        return read_lines(self.path) if self.path and self.path.exists() else self._lines

    def recover(self) -> list[str]:
        """The lines so far. Call it before appending, as it cuts off a line that a crash left unfinished."""
        lines = self.read()
        if self.path and self.path.exists():
            with writing(self.path), self.path.open("r+b") as file:
                whole = _whole(content := file.read())
                file.write(whole[len(content) :])
                file.truncate(len(whole))
        return lines

    def append(self, lines: Iterable[str]) -> None:
        if self.path is None or not (text := _joined(lines)):
            return
        with writing(self.path), self.path.open("ab", buffering=0) as file:
            end, rest = file.seek(0, os.SEEK_END), memoryview(text.encode())
            try:
                while rest:
                    rest = rest[file.write(rest) :]
            except BaseException:
                file.truncate(end)
                raise

    def replace(self, lines: Iterable[str]) -> None:
        if self.path is not None:
            write_atomically(self.path, _joined(lines))


def _joined(lines: Iterable[str]) -> str:
    return "".join(line + "\n" for line in lines)
