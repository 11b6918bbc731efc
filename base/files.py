"""Reading and writing whole files, with errors that name them."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import re
import shutil
import uuid
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

from .errors import InputError, OstendError

MAX_TEXT_BYTES = 256 * 2**20
MAX_COMPRESSION_RATIO = 200
EXPANSION_ALLOWANCE = 16 * 2**20
"""Any file may grow to this size, whatever the ratio."""
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".xz", ".zip")

_ARCHIVE_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_UNSUPPORTED = {
    rb"\x28\xb5\x2f\xfd": "a Zstandard archive; unpack it first",
    rb"7z\xbc\xaf": "a 7-Zip archive; unpack it first",
    rb"Rar!\x1a": "a RAR archive; unpack it first",
    rb".{257}ustar(\0|  \0)": "a tar archive; unpack it first",
    rb"\x1f\x8b|\xfd7zXZ|PK\x03\x04|BZh\d1AY&SY": "an archive inside an archive; unpack it first",
    rb"\$HDT": "an HDT file; convert it to N-Triples",
    rb"SQLite format 3\0": "an SQLite database; export it first",
    rb"PAR1\x15": "a Parquet table; save it as CSV",
    rb"\xd0\xcf\x11\xe0": "an office document; save a table as CSV",
    rb"%PDF-": "a PDF document",
    rb"version https://git-lfs": "a Git LFS pointer; run `git lfs pull`",
}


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
        raise not_utf8(path, error) from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OstendError(f"cannot write {path}: {error.strerror or error}") from error


def read_bytes(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> bytes:
    """A user's file, which may be compressed with gzip, bzip2, xz or zip."""
    with reading(path, max_bytes):
        return decompressed(path.read_bytes(), path, max_bytes)


def read_text(path: Path, encoding: str = "utf-8-sig", max_bytes: int = MAX_TEXT_BYTES) -> str:
    return as_text(read_bytes(path, max_bytes), path, encoding)


def as_text(content: bytes, path: Path, encoding: str = "utf-8-sig") -> str:
    """The content of the file at `path`, decoded, and with each kind of line ending as a line feed."""
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeDecodeError as error:
        raise not_utf8(path, error) from error


def not_utf8(path: Path, error: UnicodeDecodeError) -> InputError:
    return InputError(f"{path} is not UTF-8 text (byte {error.start}); save it as UTF-8")


def uncompressed_name(path: Path) -> Path:
    """`links.tsv` for `links.tsv.gz`."""
    return path.with_suffix("") if path.suffix.lower() in COMPRESSED_SUFFIXES else path


def decompressed(content: bytes, path: Path, max_bytes: int = MAX_TEXT_BYTES) -> bytes:
    """The first bytes decide the compression. A binary format that no reader takes is refused by name."""
    openers: list[tuple[str, bytes, Callable[[io.BytesIO], Any]]] = [
        ("gzip", rb"\x1f\x8b", gzip.open),
        ("bzip2", rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open),
        ("xz", rb"\xfd7zXZ", lzma.open),
        ("zip", rb"PK(\x03\x04|\x05\x06)", _only_member),
    ]
    if found := next((opener for opener in openers if re.match(opener[1], content)), None):
        kind, _, opened = found
        room = min(max_bytes, max(EXPANSION_ALLOWANCE, MAX_COMPRESSION_RATIO * len(content)))
        try:
            # Measured first, so that a bomb is never held in memory.
            with opened(io.BytesIO(content)) as file:
                while file.read(2**20):
                    if file.tell() > room:
                        raise ValueError(f"it expands past the limit of {room // 2**20} MiB for a file of its size")
                file.seek(0)
                content = file.read()
        except _ARCHIVE_ERRORS as error:
            raise InputError(f"cannot read {path} as {kind}: {error}") from error
    for magic, description in _UNSUPPORTED.items():
        if re.match(magic, content, re.DOTALL):
            raise InputError(f"cannot read {path}: it is {description}")
    return content


def _only_member(stream: io.BytesIO) -> Any:
    archive = zipfile.ZipFile(stream)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        raise ValueError("it is an office document; save a table as CSV")
    # macOS adds hidden files to what it compresses.
    files = [f for f in archive.infolist() if f.file_size and not PurePosixPath(f.filename).name.startswith(".")]
    if len(files) != 1:
        raise ValueError(f"it holds {len(files)} files and not one; unpack it first")
    if files[0].flag_bits & 1:
        raise ValueError("it needs a password; unpack it first")
    return archive.open(files[0])


def local_path(address: str) -> Path | None:
    if not address.startswith("file:"):
        return None
    from urllib.request import url2pathname

    with suppress(ValueError):
        parts = urlsplit(address)
        # A host, or a path that starts like one, would be a network share.
        if parts.netloc in ("", "localhost") and not re.match(r"[/\\]{2}", unquote(parts.path)):
            return Path(url2pathname(parts.path))
    return None


def checksum(path: Path, max_bytes: int = MAX_TEXT_BYTES) -> str:
    with reading(path, max_bytes), path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_atomically(path: Path, content: str | bytes, *, durable: bool = True, private: bool = False) -> None:
    """Leave either the whole new file or the old one, whatever interrupts the write.

    Without `durable` it does not wait for the disk, which is much faster but unsafe against a power cut.
    With `private` only its owner can read the file.
    """
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    mode = 0o600 if private else 0o666
    with writing(path):
        if not path.parent.is_dir():
            path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
                file.write(content.encode() if isinstance(content, str) else content)
                if durable:
                    file.flush()
                    os.fsync(file.fileno())
            if not private:
                with suppress(OSError):  # A file that is replaced keeps its permissions.
                    shutil.copymode(path, partial)
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
