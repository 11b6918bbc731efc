"""Finding the files of matching tasks."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ..base.errors import InputError
from ..base.files import uncompressed_name

REFERENCE = Path("reference")
"""Stands for each task folder's own reference, whatever its suffix."""

_REFERENCE_NAMES = (REFERENCE.name, "refalign")
_RESULT_PATTERNS = ("alignment.rdf", "alignment.*.rdf", "mappings.sssom.tsv", "mappings.*.sssom.tsv", "answers.tsv")
_SUFFIXES = (".rdf", ".xml", ".edoal", ".tsv", ".csv", ".sssom")


@dataclass(frozen=True, slots=True)
class Task:
    """The matchers' files for one pair of ontologies."""

    name: str
    files: tuple[Path, ...]
    folder: Path | None = None
    notes: tuple[str, ...] = ()


def matcher_name(path: Path) -> str:
    stem = uncompressed_name(path).stem
    return stem[:-6] if stem.lower().endswith(".sssom") else stem


def find_tasks(paths: Sequence[Path], excluded: Sequence[Path] = ()) -> tuple[Task, ...]:
    """Files make one task, and folders one each. References and `excluded` files never vote."""
    folders = [path for path in paths if path.is_dir()]
    if not folders:
        return (_task("task", paths, None, excluded),)
    if stray := next((path for path in paths if not path.is_dir()), None):
        fault = (
            "is a file among task folders; give only files or only folders" if stray.exists() else "does not exist"
        )
        raise InputError(f"{stray} {fault}")
    places = [folder.resolve() for folder in folders]
    tasks = []
    for number, (folder, place) in enumerate(zip(folders, places, strict=True), 1):
        if places.count(place) > 1:
            raise InputError(f"the task folder {folder} is given twice")
        namesakes = sum(other.name.casefold() == place.name.casefold() for other in places)
        systems = folder / "systems" if (folder / "systems").is_dir() else folder
        files = _visible_files(systems)
        voting = [file for file in files if _is_alignment(file) and not _is_reference(file)]
        if not voting:
            raise InputError(f"{folder} holds no matcher's alignment, in itself or in systems/")
        task = _task(place.name + f"-{number}" * (namesakes > 1), voting, folder, excluded)
        # The task's own folder may hold anything else, such as its ontologies.
        skipped = [file for file in files if systems != folder and not _is_alignment(file)]
        notes = (
            f"{file} casts no vote; in a folder, a matcher's file ends in {', '.join(_SUFFIXES)}"
            for file in skipped
        )
        tasks.append(replace(task, notes=(*task.notes, *notes)))
    return tuple(tasks)


def _task(name: str, files: Sequence[Path], folder: Path | None, excluded: Sequence[Path]) -> Task:
    barred = {place.resolve() for path in excluded for place in (path, (folder or Path()) / path)}
    given = [file for file in files if file.resolve() not in barred]
    # A pattern such as *.rdf also catches a reference, and what an earlier run wrote among the matchers' files.
    homes = {file.resolve().parent for file in given if not _is_result(file)}
    by_matcher: dict[str, Path] = {}
    notes = []
    for file in given:
        if _is_reference(file):
            notes.append(f"{file} is named as a reference, so it casts no vote; rename it if it is a matcher's")
        elif _is_result(file) and file.resolve().parent in homes:
            notes.append(f"{file} is the result of an earlier run, so it casts no vote")
        elif other := by_matcher.get(key := matcher_name(file).casefold()):
            raise InputError(
                f"{other} and {file} both name the matcher {matcher_name(file)}; "
                "rename one, or give each task as a folder"
            )
        else:
            by_matcher[key] = file
    return Task(name, tuple(by_matcher.values()), folder, tuple(notes))


def _is_reference(file: Path) -> bool:
    return matcher_name(file).casefold() in _REFERENCE_NAMES and file.exists()


def _is_result(file: Path) -> bool:
    """Whether `ostend consensus` wrote it. What `ostend align` writes may vote."""
    if not any(map(file.match, _RESULT_PATTERNS)):
        return False
    try:
        return json.loads(file.with_name("run.json").read_bytes())["command"] == "consensus"
    except (OSError, ValueError, LookupError, TypeError):
        return False


def _visible_files(folder: Path) -> list[Path]:
    try:
        return sorted(file for file in folder.iterdir() if not file.name.startswith((".", "~$")))
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from error


def _is_alignment(file: Path) -> bool:
    return uncompressed_name(file).suffix.lower() in _SUFFIXES


def label_files(tasks: Sequence[Task], path: Path) -> list[Path]:
    """One file for each task if `path` is a bare name that their folders hold, and otherwise the one file."""
    own = [_file_named(task.folder, path.name) if task.folder and len(path.parts) == 1 else None for task in tasks]
    if all(own):
        return [file for file in own if file]
    if path.exists() and not any(own):
        return [path]
    lacking = tasks[own.index(None)]
    if lacking.folder and len(path.parts) == 1:
        raise InputError(f"{lacking.folder} holds no file named {path}")
    if path == REFERENCE:
        raise InputError("name the reference file: only a task folder has one of its own")
    raise InputError(f"{path} does not exist")


def _file_named(folder: Path, name: str) -> Path | None:
    if (folder / name).is_file():
        return folder / name
    names = _REFERENCE_NAMES if name == REFERENCE.name else (name.casefold(),)
    files = filter(_is_alignment, _visible_files(folder))
    return next((file for file in files if matcher_name(file).casefold() in names), None)
