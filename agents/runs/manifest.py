"""run.json: what a run was asked to do, and with which files."""

from typing import Any

from ...base.records import Count, Record

FORMAT = 1


class Input(Record):
    path: str
    sha256: str


class Manifest(Record):
    format: int = FORMAT
    command: str
    seed: Count
    settings: dict[str, Any]
    inputs: dict[str, list[Input]]
    versions: dict[str, str]

    def identity(self) -> dict[str, Any]:
        """What must match for a run to be the same one. Files may move."""
        inputs = {f"{name} files": [file.sha256 for file in files] for name, files in self.inputs.items()}
        return {"command": self.command, "seed": self.seed, **self.settings, **inputs}
