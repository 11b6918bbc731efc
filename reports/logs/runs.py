"""What a folder holds: one run, the two agents' halves of one, or several."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from pydantic import Field

from ...base.errors import InputError
from ...base.records import Record, Share
from ...base.wording import printable
from ...runs.alignment_schema import AlignmentSummary
from ...runs.folder import OUTDATED, TRACE, TRANSCRIPT, read_document, read_manifest
from ...runs.manifest import Manifest
from ...runs.schema import LessonSummary

SIDES = ("learner", "teacher")
DIALOGUES = ("teach", "align", "agent learner", "agent teacher")
_VERBATIM = "decisions_header"
"""The one field that keeps its tabs and line breaks: the page copies it into the file that it saves."""
UNEXPORTED = "a review has saved decisions that these rows lack; `ostend review` on this run takes them in"
_DEEPEST = 3
"""An agent with --stay writes to OUT/peer/conversation, and OUT may lie in a folder of runs."""


def made_printable(value: Any) -> Any:
    """A JSON object hook that escapes control characters, since a run's files may come from anybody.

    The decoder calls it for each object, innermost first, so nested objects are left as they are."""
    match value:
        case str():
            return printable(value)
        case list():
            return [each if isinstance(each, dict) else made_printable(each) for each in value]
        case dict():
            return {
                printable(key): each if isinstance(each, dict) or key == _VERBATIM else made_printable(each)
                for key, each in value.items()
            }
        case _:
            return value


class DisplaySettings(Record):
    """The settings that change how a dialogue is shown."""

    method: str = "default"
    threshold: Share | None = None
    titles: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class StoredRun:
    """`folders` is the run's one folder, or the learner's and the teacher's. Either of those may be yet to come."""

    path: Path
    folders: tuple[Path, ...]

    @property
    def home(self) -> Path:
        """The learner's folder if there is one, as only that has the definitions."""
        return next((folder for folder in self.folders if (folder / "run.json").exists()), self.folders[0])

    @property
    def manifest(self) -> Manifest:
        return _manifest(self.home)

    @property
    def settings(self) -> DisplaySettings:
        merged = {}
        for manifest in reversed(self.manifests()):
            merged |= manifest.settings
        return DisplaySettings.read(merged, self.home / "run.json")

    @property
    def has_trace(self) -> bool:
        return self.manifest.command != "agent teacher"

    @property
    def finished(self) -> bool:
        return (self.home / "result.json").exists()

    @property
    def is_behind(self) -> bool:
        """Whether a review has saved decisions since result.json was written."""
        return (self.home / OUTDATED).is_dir()

    def manifests(self) -> list[Manifest]:
        return [_manifest(folder) for folder in self.folders if (folder / "run.json").exists()]

    def result(self) -> dict[str, Any] | None:
        if not self.finished:
            return None
        result = read_document(self.home / "result.json", object_hook=made_printable)
        if self.is_behind and isinstance(result.get("notes"), list):
            result["notes"].append(UNEXPORTED)
        return result

    def outcome(self) -> AlignmentSummary | LessonSummary | None:
        """The learner's result of a dialogue or of `learn`, once there is one."""
        if not self.has_trace or (result := self.result()) is None:
            return None
        kind = AlignmentSummary if result.get("command") == "align" else LessonSummary
        return kind.read(result, self.home / "result.json")

    def file_names(self, role: str) -> list[str]:
        return [PurePath(file.path).name for found in self.manifests() for file in found.inputs.get(role, ())]

    def cast(self) -> str:
        """A heading that says who taught whom."""
        teacher, learner = (", ".join(self.file_names(side)) for side in ("teacher", "learner"))
        if self.manifest.command == "learn":
            return f"Learned from examples in {learner}"
        return f"{teacher or 'A remote teacher'} teaches {learner or 'a remote learner'}"

    def reverse(self) -> "StoredRun | None":
        """The second half of `align --both-ways`."""
        return _run_at(self.path / "reverse")


def find_runs(path: Path) -> list[StoredRun]:
    """The run in this folder or, failing that, those below it. A run's own file stands for its folder."""
    if path.is_file() and path.name in ("run.json", "result.json", TRANSCRIPT, TRACE):
        path = path.parent
    if path.exists() and not path.is_dir():
        raise InputError(f"{path} is a file; name the folder that a run's --out wrote")
    return list(_runs_under(path, _DEEPEST)) if path.is_dir() else []


def require_runs(path: Path) -> list[StoredRun]:
    if runs := find_runs(path):
        return runs
    if not path.exists():
        raise InputError(f"there is no folder {path}")
    raise InputError(f"{path} holds no run, as it has no run.json; name the folder that a run's --out wrote")


def only_run(path: Path) -> StoredRun:
    runs = require_runs(path)
    if len(runs) > 1:
        names = ", ".join(str(run.path) for run in runs[:5]) + (", …" if len(runs) > 5 else "")
        raise InputError(f"{path} holds {len(runs):,} runs; name one of them: {printable(names)}")
    return runs[0]


def _runs_under(path: Path, depth: int) -> Iterator[StoredRun]:
    if run := _run_at(path):
        yield run
    elif depth:
        for below in sorted(path.glob("[!.]*/")):
            yield from _runs_under(below, depth - 1)


def _run_at(path: Path) -> StoredRun | None:
    if (command := _command(path)) is not None:
        return None if command == "scenario" else StoredRun(path, (path,))
    commands = {side: _command(path / side) for side in SIDES}
    if any(commands.values()) and all(found in (None, f"agent {side}") for side, found in commands.items()):
        return StoredRun(path, tuple(path / side for side in SIDES))
    return None


def _command(folder: Path) -> str | None:
    return _manifest(folder).command if (folder / "run.json").exists() else None


def _manifest(folder: Path) -> Manifest:
    return read_manifest(folder, object_hook=made_printable)
