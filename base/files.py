"""Reading and writing whole files, with errors that name them."""

import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .errors import InputError, OstendError

MAX_TEXT_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Source:
    path: Path
    sha256: str
    address: str = ""
    """Where it was fetched from, if it was."""

    @property
    def base(self) -> str:
        return self.address or self.path.as_uri()


@contextmanager
def reading(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> Iterator[None]:
    """Refuse an oversized file, and turn a failure to read it into an error that names it."""
    if path.parts[:1] in (("http:",), ("https:",)) and not path.exists():
        address = "//".join((path.parts[0], "/".join(path.parts[1:])))
        raise InputError(f"{address} is an address and not a file; download it first")
    try:
        if path.stat().st_size > max_bytes:
            raise InputError(f"{path} is larger than the limit of {max_bytes // 2**20} MiB")
        if not path.is_file():
            raise InputError(f"{path} is not a file")
        yield
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OstendError(f"cannot write {path}: {error.strerror or error}") from error


def read_text(path: Path) -> str:
    with reading(path):
        return path.read_text(encoding="utf-8-sig")


def checksum(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    with reading(path, max_bytes), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: str | bytes) -> None:
    """Leave either the whole new file or the old one, whatever interrupts the write."""
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
