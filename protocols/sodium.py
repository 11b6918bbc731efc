"""rbcl, the binding to libsodium's ristretto255, loaded even where the temporary folder is mounted `noexec`.

On import, rbcl writes libsodium to a temporary file, loads it from there, and leaves it behind.
"""

import os
import sysconfig
import tempfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

from platformdirs import user_cache_dir

from ..base.errors import OstendError


def _import_from(place: Path) -> ModuleType:
    place.mkdir(parents=True, exist_ok=True)
    folder, usual = Path(tempfile.mkdtemp(prefix="ostend-", dir=place)), tempfile.tempdir
    tempfile.tempdir = str(folder)
    try:
        return import_module("rbcl")
    finally:
        tempfile.tempdir = usual
        with suppress(OSError):  # Windows keeps a loaded library locked, and another thread may have a file here.
            for library in folder.glob("*.so"):
                library.unlink()
            folder.rmdir()


def _load() -> ModuleType:
    """The last place is the folder of installed packages, from which libraries can surely be loaded."""
    cache = os.environ.get("OSTEND_CACHE") or user_cache_dir("ostend")
    places = (tempfile.gettempdir(), cache, sysconfig.get_path("platlib"))
    failures = []
    for place in places:
        try:
            return _import_from(Path(place).absolute())
        except OSError as error:
            failures.append(f"{place}: {error.strerror or 'it does not allow programs to run'}")
    raise OstendError(
        f"libsodium cannot be unpacked and loaded ({'; '.join(failures)}); "
        "set OSTEND_CACHE to a folder that is writable and not mounted noexec"
    )


rbcl = _load()
