"""The cache on disk. An entry is named by a hash of its inputs, and may be missing or damaged."""

import hashlib
import json
import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from ...base.errors import OstendError
from ...base.files import write_atomically

MAX_CACHE_BYTES = 2 * 2**30

_CHECKSUM_BYTES = 32
_OWN_NAME = re.compile(r"\.?[0-9a-f]{64}\.(entry|owl)(\.\w+\.partial)?")


def digest(*parts: str) -> str:
    """A cache key. It includes a hash of this package, so that changed code never reads an old entry."""
    return hashlib.sha256(json.dumps([_code_digest(), *parts]).encode()).hexdigest()


@cache
def _code_digest() -> str:
    modules = sorted(path for path in Path(__file__).parents[1].rglob("*") if path.suffix in (".py", ".lark"))
    return hashlib.sha256(b"".join(module.read_bytes() for module in modules)).hexdigest()


class Cache:
    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._folder = cache_folder() / "knowledge-bases" if enabled else None

    def read(self, key: str) -> bytes | None:
        """None if the entry is missing or fails its checksum."""
        if self._folder:
            with suppress(OSError):
                path = self._folder / f"{key}.entry"
                stored = path.read_bytes()
                if stored[:_CHECKSUM_BYTES] == _checksum(key, content := stored[_CHECKSUM_BYTES:]):
                    with suppress(OSError):
                        path.touch()
                    return content
        return None

    def write(self, key: str, content: bytes) -> None:
        self.write_file(f"{key}.entry", _checksum(key, content) + content)

    def write_file(self, name: str, content: bytes) -> Path | None:
        """The path written, or None if the cache is off or cannot be written."""
        if self._folder:
            with suppress(OSError, OstendError):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # Entries hold private facts.
                write_atomically(self._folder / name, content)
                return self._folder / name
        return None

    def trim(self) -> None:
        """Delete the entries that were used longest ago, until the rest fit."""
        if self._folder:
            with suppress(OSError):
                files = ((path, path.stat()) for path in self._folder.iterdir() if _OWN_NAME.fullmatch(path.name))
                size = 0
                for path, status in sorted(files, key=lambda file: -file[1].st_mtime):
                    if (size := size + status.st_size) > MAX_CACHE_BYTES:
                        path.unlink()


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("OSTEND_CACHE") or user_cache_dir("ostend")).absolute()


def _checksum(key: str, content: bytes) -> bytes:
    checksum = hashlib.sha256(key.encode())
    checksum.update(content)
    return checksum.digest()
