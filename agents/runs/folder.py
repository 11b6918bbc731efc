"""The folder that a run writes to, and the check that it holds no other run."""

import json
import platform
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ...base.errors import InputError
from ...base.files import Source, checksum, read_text, write_atomically, writing
from .journal import Journal
from .manifest import FORMAT, Input, Manifest

MAX_INPUT_BYTES = 2**40  # Each reader has its own limit; this only fingerprints.

_OUTPUTS = (
    "result.json", "dialogue.jsonl", "trace.jsonl", "answers.*", "report.html", "reverse",
    "definition.*", "ontology.ttl", "catalog-v001.xml", "model.json",
    "alignment.*", "mappings.*", "expressions.ttl", "translate.sparql", "queries",
    "runs.*", "rounds.csv", "summary.csv", "curves*",
)  # fmt: skip


def to_json(document: Mapping[str, Any]) -> str:
    # A path that is not valid in the locale holds lone surrogates, whose Python escapes are JSON's too.
    return json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace").decode() + "\n"


def read_document(path: Path, **decoding: Any) -> dict[str, Any]:
    """A run.json or a result.json."""
    try:
        document = json.loads(read_text(path), **decoding)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{path} was not written by ostend")
    if document["format"] != FORMAT:
        raise InputError(f"{path} has format {document['format']!r}, and this version of ostend reads {FORMAT}")
    return document


def read_manifest(folder: Path, **decoding: Any) -> Manifest:
    return Manifest.read(read_document(folder / "run.json", **decoding), folder / "run.json")


@dataclass(frozen=True, slots=True)
class RunFolder:
    """With no path, nothing is stored."""

    path: Path | None = None

    def journal(self, name: str) -> Journal:
        return Journal(self.path and self.path / name)

    def write(self, files: Mapping[str, str | bytes]) -> None:
        if self.path is not None:
            for name, content in files.items():
                write_atomically(self.path / name, content)

    def finish(self, result: Mapping[str, Any]) -> None:
        """Write result.json. It comes last, so a folder that has one is complete."""
        self.write({"result.json": to_json(result)})


@contextmanager
def claim(
    path: Path | None,
    command: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Iterable[Path | Source]],
    seed: int,
) -> Iterator[RunFolder]:
    """Take a folder for a run. It may hold this same run, to be resumed, but not another."""
    if path is None:
        yield RunFolder()
        return
    manifest = Manifest(
        command=command,
        seed=seed,
        settings=json.loads(json.dumps(settings)),
        inputs={name: [_fingerprint(file) for file in files] for name, files in inputs.items()},
        versions={"python": platform.python_version()}
        | {package: version(package) for package in ("ostend", "numpy", "scipy", "owlready2", "spade")},
    )
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; --out takes a folder")
    with writing(path):
        path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(path / ".lock", thread_local=False).acquire(blocking=False)
        except Timeout:
            raise InputError(f"another ostend process is writing to {path}") from None
    with lock:
        _check_vacant(path, manifest)
        write_atomically(path / "run.json", to_json(manifest.to_json()))
        yield RunFolder(path)


def _fingerprint(file: Path | Source) -> Input:
    """A Source has the checksum of what was loaded, even if the file has changed since."""
    source = file if isinstance(file, Source) else Source(file.resolve(), checksum(file, MAX_INPUT_BYTES))
    return Input(path=str(source.path), sha256=source.sha256)


def _check_vacant(path: Path, manifest: Manifest) -> None:
    advice = "choose another --out folder, or delete this one"
    if (path / "run.json").exists():
        old, new = read_manifest(path).identity(), manifest.identity()
        if differing := [key for key in new | old if old.get(key) != new.get(key)]:
            named = "command" if "command" in differing else ", ".join(differing)
            raise InputError(f"{path} holds another run (it differs in: {named}); {advice}")
    elif taken := sorted(file.name for pattern in _OUTPUTS for file in path.glob(pattern)):
        raise InputError(
            f"{path} already holds {taken[0]}, which this run could overwrite; choose another --out folder"
        )
