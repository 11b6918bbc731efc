"""The results of an experiment and of a scenario with several steps."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..base.wording import counted
from ..runs.results import Result, frame
from .experiments.schema import ExperimentSummary
from .schema import ScenarioSummary

if TYPE_CHECKING:
    from pandas import DataFrame


class ExperimentResult(Result[ExperimentSummary]):
    """The result of `experiment`. `files()` has its tables and figures."""

    _schema = ExperimentSummary
    _exports = (
        "*.csv",
        "*.tex",
        *(f"{name}*.{kind}" for name in ("curves", "by-") for kind in ("png", "svg", "pdf")),
    )

    def to_frame(self) -> "DataFrame":
        """A row for each combination of factors, as in `summary.csv`."""
        return frame(self["summary"])

    def _headline(self) -> str:
        return f"{counted(self['runs'], 'run')}, {self['failed']:,} failed"


class ScenarioResult(Result[ScenarioSummary]):
    """The result of a `scenario` with several steps. `steps` has each one's own result."""

    _schema = ScenarioSummary

    def __init__(self, record: Mapping[str, Any], folder: Path | None, steps: Sequence[Result[Any]]) -> None:
        def files() -> dict[str, Any]:
            return {f"{step['step']}/{name}": text for step in steps for name, text in step.files().items()}

        super().__init__(record, folder, files=files)
        self.steps = list(steps)

    def to_frame(self) -> "DataFrame":
        """A row for each step."""
        return frame(self["steps"], ("step", "command", "status", "definition", "labels"))

    def _headline(self) -> str:
        return f"{self['scenario']}: {self['status']}, {counted(len(self.steps), 'step')}"
