"""The results of `link`, `evaluate`, a consensus, and a teacher on its own."""

from typing import TYPE_CHECKING

from ..alignments.evaluation_schema import Evaluation
from ..base.wording import counted
from ..consensus.schema import ConsensusSummary
from .results import Result, frame
from .schema import ReturnedRow, TeacherSummary

if TYPE_CHECKING:
    from pandas import DataFrame


class EvaluationResult(Result[Evaluation]):
    """The result of `evaluate`."""

    _schema = Evaluation

    def to_frame(self) -> "DataFrame":
        """Each correspondence's verdict on the individuals. With no ontologies, the wrong and the missed."""
        cells = ("source", "relation", "target", "verdict")
        if instances := self.summary.instances:
            return frame(map(dict, instances.checks), (*cells, "jaccard", "reason", "counterexamples"))
        faults = {"wrong": self["reference"]["wrong"], "missed": self["reference"]["missed"]}
        return frame((cell | {"verdict": fault} for fault, each in faults.items() for cell in each), cells)

    def _headline(self) -> str:
        summary = self.summary
        parts = [counted(summary.correspondences, "correspondence")]
        if score := summary.score:
            parts.append(f"precision {score.precision:.3f}, recall {score.recall:.3f}, F1 {score.f1:.3f}")
        if instances := summary.instances:
            parts.append(f"{instances.holds:,} hold, {instances.refuted:,} refuted")
        return "; ".join(parts)


class ConsensusResult(Result[ConsensusSummary]):
    """The result of `merge`."""

    _schema = ConsensusSummary
    _exports = ("alignment.*", "mappings.*", "*/alignment.*", "*/mappings.*", "model.json")

    def to_frame(self) -> "DataFrame":
        """Each mapping that any matcher proposed, and whether it is `accepted`."""
        columns = "task", "source", "relation", "target", "accepted", "probability", "decided_by", "voters", "label"
        return frame(map(dict, self.summary.candidates), columns)

    def _headline(self) -> str:
        summary = self.summary
        matchers = counted(len(summary.matchers), "matcher")
        if summary.accepted is None:
            return f"a model of {matchers}"
        scored = f", F1 {summary.score.f1:.3f}" if summary.score else ""
        return f"{summary.accepted:,} of {counted(len(summary.candidates), 'mapping')} from {matchers}{scored}"


class TeacherResult(Result[TeacherSummary]):
    """The result of `ostend agent teacher`. It has exports only if the learner sent its rows back."""

    _schema = TeacherSummary
    _exports = ("alignment.*", "mappings.*", "expressions.ttl", "translate.sparql", "queries/*")

    def to_frame(self) -> "DataFrame":
        """The rows that the learner sent back and the teacher accepted or, if it sent none, each lesson."""
        if self.summary.correspondences or self.summary.rejected:
            columns = [name for name in ReturnedRow.model_fields if name != "reason"]
            return frame(map(dict, self.summary.correspondences), columns)
        return frame(map(dict, self.summary.lessons), ("iri", "title", "kind", "status", "labels", "rounds"))

    def _headline(self) -> str:
        summary = self.summary
        told = f"{counted(len(summary.lessons), 'lesson')}, {counted(summary.labels, 'label')}"
        rows = len(summary.correspondences)
        return f"{summary.status}: {told}" + f", {counted(rows, 'row')} sent back" * bool(rows)
