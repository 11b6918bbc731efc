"""Opening a finished run, whichever command and version wrote it."""

from pathlib import Path
from typing import Any

from .agents.aligning.review import stored_alignment
from .base.errors import InputError
from .base.wording import excerpt
from .ontologies.knowledge_base import KnowledgeBase, Ontology, load
from .reports.logs.runs import only_run
from .runs.alignment_results import AlignmentResult
from .runs.definition_results import DefinitionResult
from .runs.folder import REVERSE, read_document, read_manifest
from .runs.inputs import recorded_learner
from .runs.memory import with_memory
from .runs.other_results import ConsensusResult, EvaluationResult, TeacherResult
from .runs.results import Result


def open_run(run: str | Path, *, learner: "Ontology | None" = None) -> Result[Any]:
    """The result of a finished run, equal to the one that made the folder. It changes nothing there.

    Args:
        run: The folder that `out=` or `--out` wrote.
        learner: The learner's ontology, if its files have moved or it was given in memory. Otherwise they are
            loaded when something first needs them; an alignment's table and any run's `files()` do not.

    Examples:
        >>> made = ostend.align("library.ttl", "shop.ttl", link="local-name", out="books")
        >>> ostend.open_run("books") == made
        True
    """
    folder = Path(run) if Path(run, "run.json").exists() else only_run(Path(run)).home
    manifest = read_manifest(folder)
    if not (folder / "result.json").exists():
        raise InputError(f"{folder} holds an unfinished run of `{manifest.command}`; repeat that to resume it")
    document = read_document(folder / "result.json")

    def kb() -> KnowledgeBase:
        if isinstance(learner, KnowledgeBase):
            return learner
        if learner is None or isinstance(learner, str | Path):
            return with_memory(recorded_learner(manifest, () if learner is None else [learner]), folder)
        return load(learner)

    # The kinds that are slow to import wait until a folder holds one.
    match document.get("command"):
        case "teach" | "learn":
            return DefinitionResult(document, folder, learner=kb)
        case "align":
            reverse = open_run(folder / REVERSE) if document.get("reverse") else None
            return stored_alignment(document, folder, kb, reverse if isinstance(reverse, AlignmentResult) else None)
        case "link":
            from .agents.linking import LinkResult

            return LinkResult(document, folder, learner=kb)
        case "society":
            from .societies.results.result import SocietyResult

            return SocietyResult(document, folder)
        case "experiment":
            from .scenarios.results import ExperimentResult

            return ExperimentResult(document, folder)
        case "scenario":
            from .scenarios.results import ScenarioResult

            return ScenarioResult(document, folder, [open_run(folder / step["step"]) for step in document["steps"]])
        case "evaluate":
            return EvaluationResult(document, folder)
        case "consensus":
            return ConsensusResult(document, folder)
        case "agent teacher":
            return TeacherResult(document, folder)
        case "member":
            raise InputError(f"{folder} holds one member's files; the society's run is in its convener's folder")
        case other:
            raise InputError(f"{folder} holds a run of `{excerpt(str(other))}`, which this version does not know")
