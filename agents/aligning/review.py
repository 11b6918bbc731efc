"""A person's review of a finished alignment. It works from the run's files, with no dialogue."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...alignments.correspondences import Comparison
from ...alignments.matching.candidates import RowKey
from ...alignments.matching.decisions import DECISIONS, Decision
from ...alignments.matching.inputs import SURVEY, Matching
from ...base.errors import InputError
from ...base.options import option
from ...ontologies.knowledge_base import KnowledgeBase
from ...runs.alignment_results import AlignmentResult
from ...runs.alignment_schema import AlignmentSummary
from ...runs.chosen_rows import ChosenRows
from ...runs.folder import RunFolder, read_document, read_manifest, reopen

REVERSE = "reverse"
"""The subfolder that holds the second direction of a run."""


def gathered_decisions(
    matching: Matching, run: Path | None, given: Path | None
) -> tuple[list[Decision], list[str]]:
    """The decisions in the run's own file and then the given ones, with notes. New ones are added to that file."""
    format_, own = matching.decision_format, run and run / DECISIONS
    known = [target for each in matching.candidates for target in (each.target, each.fallback) if target]
    decisions, notes = format_.read(own, known) if own and own.exists() else ([], [])
    if given is not None and not (own and own.exists() and given.exists() and given.samefile(own)):
        more, more_notes = format_.read(given, known)
        standing = {each.key: each for each in decisions}
        new = [each for each in {each.key: each for each in more}.values() if standing.get(each.key) != each]
        if own and new:
            format_.append(own, new)
        decisions, notes = decisions + new, notes + more_notes
    return decisions, notes


class Review:
    """Each answer is saved in the run's decisions.sssom.tsv at once. `decisions` is another file to take in.

    `learner` stands in for the recorded ontology: its files, if they have moved, or a loaded knowledge base.
    """

    def __init__(
        self,
        run: str | Path,
        decisions: str | Path | None = None,
        learner: KnowledgeBase | Sequence[Path] = (),
    ) -> None:
        from ..replay import recorded_learner

        self._run = run = Path(run)
        if not (run / "run.json").is_file() or not (run / "result.json").is_file():
            raise InputError(f"{run} holds no finished run; give the folder that `align` wrote")
        manifest, document = read_manifest(run), read_document(run / "result.json")
        if document.get("command") != "align":
            raise InputError(f"{run} holds a run of `ostend {manifest.command}`, and no alignment to review")
        if not (run / SURVEY).exists():
            cause = "is from ostend 0.1.0, which wrote" if manifest.builds[0] == "0.1.0" else "has"
            raise InputError(
                f"{run} {cause} no {SURVEY}, and a review needs one; align again, with a new {option('out')}"
            )
        self._kb = learner if isinstance(learner, KnowledgeBase) else recorded_learner(manifest, learner)
        self._matching = Matching.read(run / SURVEY, self._kb.vocabulary)
        self._decisions, notes = gathered_decisions(self._matching, run, Path(decisions) if decisions else None)
        stored = AlignmentSummary.read(document, run / "result.json")
        self._summary = stored.model_copy(update={"notes": list(dict.fromkeys(stored.notes + notes))})
        self._keys: dict[str, RowKey] = {}
        self._chosen: ChosenRows | None = None

    def document(self) -> dict[str, Any]:
        """The result.json that the decisions so far give."""
        return self._current().summary(self._summary).to_json()

    def accept(self, row: str) -> None:
        """`row` is a row's id."""
        self._decide(Decision(self._key(row), accepted=True))

    def reject(self, row: str) -> None:
        self._decide(Decision(self._key(row), accepted=False))

    def write(self, source: str, relation: str, expression: str) -> None:
        """Say that the teacher's entity is equivalent to a Manchester expression, or narrower or broader."""
        if relation not in ("equivalent", "narrower", "broader"):
            raise InputError(f"the relation must be equivalent, narrower or broader, not {relation!r}")
        key = self._matching.decision_format.typed(source, Comparison[relation.upper()], expression)
        self._decide(Decision(key, accepted=True))

    def export(self) -> dict[str, Any]:
        """Write every export and result.json again, and give the latter."""
        with reopen(self._run) as folder:
            document = self.export_to(folder).to_json()
        if (place := self._run.resolve()).name == REVERSE and (place.parent / "result.json").exists():
            with reopen(place.parent) as outer:  # Its result holds both directions.
                if outer.result and outer.result.get("reverse"):
                    outer.finish(outer.result | {"reverse": document})
        return document

    def export_to(self, folder: RunFolder, reverse: AlignmentResult | None = None) -> AlignmentResult:
        """For a caller that already holds the run's folder."""
        result = self._current().result(self._kb, self._summary, reverse)
        result.write(folder)
        return result

    def _current(self) -> ChosenRows:
        if self._chosen is None:
            self._chosen = ChosenRows(self._matching, self._decisions)
            self._keys |= {each.id: each.key for each in self._chosen.candidates}
        return self._chosen

    def _key(self, row: str) -> RowKey:
        if row not in self._keys:
            self._current()
        if row not in self._keys:
            raise InputError(f"{self._run} has no row with the id {row}")
        return self._keys[row]

    def _decide(self, decision: Decision) -> None:
        self._matching.decision_format.append(self._run / DECISIONS, [decision])
        self._decisions.append(decision)
        self._chosen = None
