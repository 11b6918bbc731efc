"""Public data: read from the folder that OSTEND_DATA names, or downloaded once into the cache."""

import logging
import os
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Annotated

from pydantic import Field, field_validator

from ..base.errors import InputError, OstendError
from ..base.files import checksum, writing
from ..ontologies.index.cache import cache_folder
from ..societies.toml_files import Section

MAX_BYTES = 2**40  # Each reader has its own limit.
TIMEOUT_SECONDS = 30


class Download(Section):
    name: str
    url: Annotated[str, Field(pattern=r"^https?://\S+$")]
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]

    @field_validator("name")
    @classmethod
    def _stays_in_the_folder(cls, name: str) -> str:
        path = PureWindowsPath(name)  # It knows both kinds of slash.
        if path.anchor or ".." in path.parts or not path.parts or not name.isprintable():
            raise ValueError("should be a relative path with no ..")
        return name


def fetch(download: Download, announce: Callable[[str], None] = lambda _: None) -> Path:
    """The checked file. With OSTEND_DATA set, nothing is downloaded and nothing is written."""
    if folder := os.environ.get("OSTEND_DATA"):
        path = Path(folder, download.name)
        if not path.exists():
            raise InputError(f"{path} is missing: save {download.url} there, or unset OSTEND_DATA to download it")
        if not _is_intact(path, download):
            raise InputError(f"{path} has another checksum than the scenario expects: replace it by {download.url}")
        return path
    path = cache_folder() / "data" / download.name
    if not (path.exists() and _is_intact(path, download)):
        announce(f"Downloading {download.url}")
        _retrieve(download, path)
    return path


def _is_intact(path: Path, download: Download) -> bool:
    return checksum(path, MAX_BYTES) == download.sha256.lower()


def _retrieve(download: Download, path: Path) -> None:
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.ERROR)
    advice = f"save it as {path}, or as {download.name} in the folder that OSTEND_DATA names"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            downloader = pooch.HTTPDownloader(timeout=TIMEOUT_SECONDS, chunk_size=2**16)
            pooch.retrieve(download.url, download.sha256, path.name, path.parent, downloader=downloader)  # type: ignore
        except requests.RequestException as error:
            cause = "no connection" if error.response is None else f"HTTP {error.response.status_code}"
            raise OstendError(f"cannot download {download.url} ({cause}): {advice}") from error
        except ValueError as error:
            raise OstendError(
                f"{download.url} has another checksum than expected: find the original, and {advice}"
            ) from error
