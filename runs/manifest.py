"""run.json: what a run was asked to do, with which files, and by which code."""

import hashlib
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pydantic import Field

from ..base.records import Count, Record

FORMAT = 1

_DECIDING_PACKAGES = (
    "agents",
    "alignments",
    "learner",
    "linking",
    "ontologies",
    "protocols",
    "runs",
    "societies",
    "tables",
)
_FIRST_DEFAULTS = {
    "link": "iri", "examples": "chosen", "method": "default", "language": "full", "questions": "committee",
    "threshold": None, "max_labels": None, "max_rounds": 100, "time_limit": None,
}  # fmt: skip
"""The defaults of ostend 0.1.0, whose run.json does not record them."""
_ADJUSTABLE = {"open_names", "least_shared", "most_shared", "titles"}
"""Settings that do not make a run another one: after a refusal, the same run goes on with other terms."""


@cache
def this_build() -> str:
    """A hash of the code that decides what agents say, since an edit need not change the version number."""
    digest = hashlib.sha256(f"{version('numpy')} {version('scipy')}".encode())
    for package in _DECIDING_PACKAGES:
        found = find_spec(f"ostend.{package}")
        assert found and found.origin
        for file in sorted(Path(found.origin).parent.rglob("*.py")):
            digest.update(file.read_bytes())
    return f"{version('ostend')}+{digest.hexdigest()[:12]}"


class Input(Record):
    path: str
    sha256: str


class Manifest(Record):
    format: int = FORMAT
    command: str
    seed: Count
    settings: dict[str, Any]
    defaults: dict[str, Any] = Field(default_factory=_FIRST_DEFAULTS.copy)
    inputs: dict[str, list[Input]]
    versions: dict[str, str]
    builds: list[str] = Field(default_factory=lambda: ["0.1.0"])
    """The one that began the run, and any others that resumed it."""

    def differences(self, other: "Manifest") -> list[str]:
        """What makes the other a different run. Files may move, and settings may be added or get new defaults."""
        if self.command != other.command:
            return ["command"]
        mine, theirs = self.identity(), other.identity()
        found = []
        for key in mine | theirs:
            holders = [each for each, identity in ((self, mine), (other, theirs)) if key in identity]
            if len(holders) == 2 and mine[key] == theirs[key]:
                continue
            if all(key in each.defaults for each in holders):
                differs = any(each.settings[key] != each.defaults[key] for each in holders)
            else:  # A setting with no default, which only one of two builds records, is no difference.
                differs = len(holders) == 2 or key.endswith(" files") or self.builds == other.builds
            if differs:
                found.append(key)
        return found

    def identity(self) -> dict[str, Any]:
        inputs = {f"{name} files": [file.sha256 for file in files] for name, files in self.inputs.items() if files}
        return {"seed": self.seed} | {k: v for k, v in self.settings.items() if k not in _ADJUSTABLE} | inputs
