"""The folder that a run writes to. It holds one run, and nothing in it that a user changed is replaced."""

import hashlib
import json
import os
import platform
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import pydantic_core
from filelock import FileLock, Timeout

from ..base.errors import InputError
from ..base.files import Source, checksum, read_text, reading, write_atomically, writing
from ..base.options import option
from ..base.records import Record
from .journal import Journal
from .manifest import FORMAT, Input, Manifest, this_build

R = TypeVar("R", bound=Record)

TRANSCRIPT = "dialogue.jsonl"
TRACE = "trace.jsonl"
MAX_INPUT_BYTES = 2**40  # Each reader has its own limit; this only fingerprints.
CHECKSUMS = ".checksums"
_CHECKSUMS_HEADER = "ostend checksums 1"
_MANY_FILES = 200
REVERSE = "reverse"
"""The subfolder that holds the second direction of a run."""
OUTDATED = "outdated"
"""The subfolder that holds exports from the moment that they may be wrong until they are written again."""
PATIENCE = 120
"""The seconds for which a review waits for another to finish writing."""

_OUTPUTS = (
    "result.json", TRANSCRIPT, TRACE, "answers.*", "report.html", "reverse",
    "definition.*", "ontology.ttl", "catalog-v001.xml", "model.json",
    "alignment.*", "mappings.*", "expressions.ttl", "translate.sparql", "queries",
    "runs.*", "rounds.csv", "summary.csv", "curves*", "predictions.csv", "survey.json",
    "disclosed.json", "meeting.json", "checkpoint.json", "disputes.csv", OUTDATED,
)  # fmt: skip
_FOUND_LINKS = ("links.tsv", "doubtful.tsv", "records.json")
"""Outputs only where links are found. Another run may have such a file in its folder as an input."""


class AnotherRun(InputError):
    """The folder is sound, and the command asks for a different run."""


def to_json(document: Mapping[str, Any]) -> str:
    try:
        text = pydantic_core.to_json(document, indent=2)  # With an indent, `json` is ten times slower.
    except pydantic_core.PydanticSerializationError:
        # A path that is not valid in the locale holds lone surrogates, whose Python escapes are JSON's too.
        text = json.dumps(document, indent=2, ensure_ascii=False).encode(errors="backslashreplace")
    return text.decode() + "\n"


def read_document(path: Path, *, latest: int = FORMAT, **decoding: Any) -> dict[str, Any]:
    """One of ostend's JSON files, in a format that this version reads."""
    try:
        document = json.loads(read_text(path), **decoding)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error
    if not isinstance(document, dict) or "format" not in document:
        raise InputError(f"{path} was not written by ostend")
    if document["format"] not in range(1, latest + 1):
        raise InputError(f"{path} has format {document['format']!r}, and this version of ostend reads {latest}")
    return document


def read_record(kind: type[R], path: Path) -> R:
    return kind.read(read_document(path), path)


def write_record(path: Path, record: Record, *, private: bool = False) -> None:
    write_atomically(path, to_json(record.to_json()), private=private)


def read_manifest(folder: Path, **decoding: Any) -> Manifest:
    return Manifest.read(read_document(folder / "run.json", **decoding), folder / "run.json")


def set_aside(path: Path) -> None:
    """Rename a file to NAME.bak, where there is no checksum to tell whether it has been edited."""
    names = (path.with_name(f"{path.name}.bak{number or ''}") for number in count())
    with writing(path):
        path.rename(next(name for name in names if not name.exists()))


def _digest(name: str, content: bytes) -> str:
    """A result's timings are left out, so that the same run has the same checksums."""
    kept = re.sub(rb'"seconds": \{[^}]*\}', b"", content) if name == "result.json" else content
    return hashlib.sha256(kept).hexdigest()


def _digest_of(folder: Path, name: str) -> str:
    with reading(folder / name, MAX_INPUT_BYTES):
        return _digest(name, (folder / name).read_bytes())


def retire(folder: Path, names: Iterable[str]) -> None:
    """Move files or folders out of use, which is quick however large they are. The next `write` clears them up."""
    with writing(folder / OUTDATED):
        for name in names:
            _move(folder / name, folder / OUTDATED / name)


def _move(source: Path, target: Path) -> None:
    """Folders are merged, and a file that is in the way is kept as a backup."""
    if source.is_dir() and target.is_dir():
        for child in source.iterdir():
            _move(child, target / child.name)
        source.rmdir()
    elif source.exists():
        if target.exists():
            set_aside(target)
        target.parent.mkdir(exist_ok=True)
        source.rename(target)


def _clear_outdated(folder: Path, superseded: Collection[tuple[str, str]]) -> None:
    """Delete the retired files that have one of these names and checksums. The rest are current, or the user's."""
    outdated = folder / OUTDATED
    with writing(outdated):
        for file in list(outdated.rglob("*")):
            name = file.relative_to(outdated).as_posix()
            if file.is_file() and (name, _digest_of(outdated, name)) in superseded:
                file.unlink()
        _move(outdated, folder)


@dataclass(frozen=True, slots=True)
class RunFolder:
    """With no path, nothing is stored. `result` is the result.json that a finished run had when it was opened."""

    path: Path | None = None
    result: dict[str, Any] | None = None

    def journal(self, name: str) -> Journal:
        return Journal(self.path and self.path / name)

    def write(self, files: Mapping[str, str | bytes], obsolete: Iterable[str] = ()) -> None:
        """Write the files, and remove any others that match an `obsolete` pattern.

        If one of them has changed since ostend wrote it, this raises InputError before it touches any.
        """
        if (path := self.path) is None:
            return
        contents = {name: text.encode() if isinstance(text, str) else text for name, text in files.items()}
        wanted = {name: _digest(name, content) for name, content in contents.items()}
        journal = self.journal(CHECKSUMS)
        lines = journal.recover()
        ours = {(name, digest) for digest, _, name in (line.partition(" ") for line in lines[1:])}
        if (path / OUTDATED).is_dir() and any(name != "result.json" for name in files):
            _clear_outdated(path, ours.difference(wanted.items()))
        stale = [file.relative_to(path).as_posix() for pattern in obsolete for file in path.glob(pattern)]
        found = {name: _digest_of(path, name) for name in (*files, *stale) if (path / name).exists()}
        foreign = [
            name for name, digest in found.items() if digest != wanted.get(name) and (name, digest) not in ours
        ]
        # ostend 0.1.0 recorded no checksums, so its files cannot be told from the user's, and are kept as backups.
        is_old_run = bool(foreign) and (path / "run.json").exists() and read_manifest(path).builds[0] == "0.1.0"
        recorded = {name for name, _ in ours}
        if edited := [name for name in foreign if name in recorded or (name in files and not is_old_run)]:
            raise InputError(
                f"{path / edited[0]} has changed since ostend wrote it, or is your own, so it is not replaced; "
                "move it elsewhere, and repeat the command"
            )
        for name in foreign if is_old_run else ():
            set_aside(path / name)
        # The checksums come first, so that after a crash each written file is known to be ours.
        fresh = [f"{digest} {name}" for name, digest in wanted.items() if (name, digest) not in ours]
        journal.append(fresh if lines else [_CHECKSUMS_HEADER, *fresh])
        changed = [name for name in contents if found.get(name) != wanted[name]]
        in_bulk = len(changed) > _MANY_FILES and hasattr(os, "sync")  # One wait for the disk, not one a file.
        for name in changed:
            write_atomically(path / name, contents[name], durable=not in_bulk)
        if in_bulk:
            os.sync()
        for name in set(stale).difference(files, foreign):
            with writing(path / name):
                (path / name).unlink()

    def finish(
        self, result: Mapping[str, Any], files: Mapping[str, str] = {}, obsolete: Iterable[str] = ()
    ) -> None:
        """Write the files and result.json. That comes last, so a folder that has one is complete."""
        self.write({**files, "result.json": to_json(result)}, obsolete)


@contextmanager
def claim(
    out: str | Path | None,
    command: str,
    settings: Mapping[str, Any],
    inputs: Mapping[str, Iterable[Path | Source]],
    seed: int,
    defaults: Mapping[str, Any] = {},
) -> Iterator[RunFolder]:
    """Take a folder for a run. It may hold this same run, finished or not, but not another.

    `defaults` has the value that each setting takes when the user gives none.
    """
    if out is None:
        yield RunFolder()
        return
    manifest = Manifest(
        command=command,
        seed=seed,
        settings=json.loads(json.dumps(settings)),
        defaults=json.loads(json.dumps({name: defaults[name] for name in settings if name in defaults})),
        inputs={name: [_fingerprint(file) for file in files] for name, files in inputs.items()},
        versions={"python": platform.python_version()}
        | {package: version(package) for package in ("ostend", "numpy", "scipy", "owlready2", "spade")},
        builds=[this_build()],
    )
    outputs = _OUTPUTS + (_FOUND_LINKS if command == "link" or settings.get("link") == "auto" else ())
    with reopen(path := Path(out)) as folder:
        if stored := (path / "run.json").exists() and read_manifest(path):
            if differing := stored.differences(manifest):
                raise AnotherRun(
                    f"{path} holds another run (it differs in: {', '.join(differing)}); "
                    f"choose another {option('out')} folder, or delete this one"
                )
            builds = list(dict.fromkeys(stored.builds + manifest.builds))
            manifest = stored.model_copy(update=dict(manifest) | {"builds": builds})  # Keys that a user added stay.
        elif taken := sorted(file.name for pattern in outputs for file in path.glob(pattern)):
            raise InputError(
                f"{path} already holds {taken[0]}, which this run could overwrite; "
                f"choose another {option('out')} folder"
            )
        if folder.result is None and manifest != stored:
            write_record(path / "run.json", manifest)
        yield folder


@contextmanager
def locked(lock: Path, patience: float = 0) -> Iterator[None]:
    """Hold a lock file, after waiting up to `patience` seconds for another process to release it."""
    with writing(lock.parent):
        lock.parent.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(lock, thread_local=False).acquire(timeout=patience)
        except Timeout as error:
            raise InputError(f"another ostend process is writing to {lock.parent}") from error
    with held:
        yield


@contextmanager
def reopen(path: Path, patience: float = 0) -> Iterator[RunFolder]:
    """Take a folder whatever run it holds, and keep other processes out of it."""
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; {option('out')} takes a folder")
    with locked(path / ".lock", patience):
        finished = (path / "run.json").exists() and (path / "result.json").exists()
        yield RunFolder(path, read_document(path / "result.json") if finished else None)


def copy_run(source: Path, target: Path) -> Path:
    """Copy a run to a new folder, unless that already holds it. A copy that was cut short can be repeated."""
    if (target / "run.json").exists() and not read_manifest(target).differences(read_manifest(source)):
        return target
    partial = target / ".partial"
    if target.exists() and (target.is_file() or (any(target.iterdir()) and not partial.is_dir())):
        raise InputError(f"{target} is not empty; choose another {option('out')} folder")
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"{target} is inside {source}; choose another {option('out')} folder")
    with writing(target):
        try:
            shutil.copytree(source, partial, dirs_exist_ok=True)
        except shutil.Error as error:  # It lists a source, a target and a cause for each file that failed.
            shutil.rmtree(partial, ignore_errors=True)
            raise OSError(error.args[0][0][2]) from error
        # run.json comes last, so a folder that has one is complete.
        for file in sorted(partial.iterdir(), key=lambda file: file.name == "run.json"):
            _move(file, target / file.name)
        partial.rmdir()
    return target


def _fingerprint(file: Path | Source) -> Input:
    """A Source has the checksum of what was loaded, even if the file has changed since."""
    source = file if isinstance(file, Source) else Source(file.resolve(), checksum(file, MAX_INPUT_BYTES))
    return Input(path=str(source.path), sha256=source.sha256)
