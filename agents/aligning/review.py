"""A person's review of a finished alignment. It needs no dialogue."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, Self

from ...alignments.correspondences import Comparison
from ...alignments.matching.candidates import RowKey, row_id
from ...alignments.matching.decisions import Decision, Intake, Verdict
from ...alignments.matching.inputs import SURVEY, Matching
from ...alignments.matching.selecting import Pace
from ...base.errors import InputError
from ...base.options import option
from ...ontologies.knowledge_base import KnowledgeBase
from ...runs.alignment_results import AlignmentResult
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.chosen_rows import ChosenRows
from ...runs.decision_log import DecisionLog
from ...runs.folder import OUTDATED, PATIENCE, REVERSE, RunFolder, read_document, read_manifest, reopen
from ...runs.inputs import recorded_learner
from ...runs.results import Learner

EXPORTED_AT_ONCE = 150
"""Up to this many rows, the exports are written again after every answer. More would keep a person waiting."""


class Review:
    """Decisions on the rows of an alignment. `AlignmentResult.review()` gives one, and so does a run folder.

    Each answer is saved in the run's decisions.sssom.tsv at once. `decisions` is another file to take in. `learner`
    stands in for the recorded ontology: its files, if they have moved, or a loaded knowledge base.

    >>> review = ostend.align("library.ttl", "shop.ttl", link="local-name").review()
    >>> rows = review.result().to_frame().set_index("source_label")
    >>> review.reject(rows.loc["Poet", "id"])
    >>> review.write("GothicNovel", "narrower", "shelf some FictionShelf")
    >>> review.result().to_frame().set_index("source_label").loc["GothicNovel", "decision"]
    'written'
    """

    def __init__(
        self,
        run: str | Path,
        decisions: str | Path | None = None,
        learner: KnowledgeBase | Sequence[Path] = (),
    ) -> None:
        run = Path(run)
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
        kb = learner if isinstance(learner, KnowledgeBase) else recorded_learner(manifest, learner)
        matching = Matching.read(run / SURVEY, kb.vocabulary)
        self._start(kb, matching, AlignmentSummary.read(document, run / "result.json"), run)
        if decisions:
            self.apply(decisions)

    @classmethod
    def of(
        cls,
        kb: KnowledgeBase,
        matching: Matching,
        summary: AlignmentSummary,
        run: Path | None = None,
        decisions: Sequence[Decision] = (),
        pace: Pace | None = None,
    ) -> Self:
        """Of an alignment that is at hand. With no `run` folder, decisions stay in memory."""
        review = cls.__new__(cls)
        review._start(kb, matching, summary, run, decisions)
        review._pace = pace
        return review

    def _start(
        self,
        kb: KnowledgeBase,
        matching: Matching,
        summary: AlignmentSummary,
        run: Path | None,
        decisions: Sequence[Decision] = (),
    ) -> None:
        self._kb, self._matching, self._summary, self._run = kb, matching, summary, run
        self._log = DecisionLog(matching, run, decisions)
        self._keys = {row_id(each.key): each.key for each in (*matching.candidates, *self._log.current())}
        self._chosen: ChosenRows | None = None
        self._pace: Pace | None = None

    @property
    def decisions(self) -> tuple[Decision, ...]:
        """All so far, including those that later ones have replaced."""
        return self._log.current()

    def summary(self) -> AlignmentSummary:
        """The rows that the decisions so far give."""
        return self._current().summary(self._noted())

    def document(self) -> dict[str, Any]:
        """The result.json that the decisions so far give."""
        return self.summary().to_json()

    def result(self, reverse: AlignmentResult | None = None) -> AlignmentResult:
        """The alignment that the decisions so far give. It writes nothing."""
        chosen, kb, summary = self._current(), self._kb, self._noted()
        alignment = chosen.alignment(summary, kb)
        result = AlignmentResult(
            chosen.summary(summary),
            self._run,
            learner=lambda: kb,
            review=partial(Review.of, kb, self._matching, summary, self._run, () if self._run else self.decisions),
            files=lambda: chosen.files(result.kb, alignment),
            alignment=alignment,
            reverse=reverse,
        )
        return result

    @property
    def is_exported(self) -> bool:
        """Whether the stored result has the decisions as they now are."""

        def decided(summary: AlignmentSummary) -> set[tuple[str, str]]:
            return {(row.id, row.decision) for row in (*summary.correspondences, *summary.rejected) if row.decision}

        is_outdated = self._run is not None and (self._run / OUTDATED).exists()
        return not is_outdated and decided(self._summary) == decided(self.summary())

    def row(self, key: RowKey) -> AlignmentRow:
        """The row that a decision is about, even if the alignment no longer lists it."""
        return self._current().row(key)

    def accept(self, row: str) -> None:
        """`row` is a row's id."""
        self._decide(self._key(row), "accepted")

    def reject(self, row: str) -> None:
        self._decide(self._key(row), "rejected")

    def withdraw(self, row: str) -> None:
        """Take back the decision on a row, which is then judged as if nobody had reviewed it."""
        self._decide(self._key(row), "withdrawn")

    def write(self, source: str, relation: str, expression: str) -> None:
        """Say that the teacher's entity is equivalent to a Manchester expression, or narrower or broader."""
        if relation not in ("equivalent", "narrower", "broader"):
            raise InputError(f"the relation must be equivalent, narrower or broader, not {relation!r}")
        key = self._matching.decision_format.typed(source, Comparison[relation.upper()], expression)
        self._decide(key, "accepted")

    def apply(self, decisions: str | Path) -> Intake:
        """Take in those of a file's decisions that are later than the run's own."""
        return self._log.take_in(Path(decisions))

    def export(self) -> AlignmentResult:
        """Write every export and result.json again, if there is a run folder, and give the result."""
        if self._run is None:
            return self.result()
        with reopen(self._run, PATIENCE) as folder:
            result = self.export_to(folder)
        if (place := self._run.resolve()).name == REVERSE and (place.parent / "result.json").exists():
            with reopen(place.parent, PATIENCE) as outer:  # Its result holds both directions.
                if outer.result and outer.result.get("reverse"):
                    outer.finish(outer.result | {"reverse": read_document(place / "result.json")})
        return result

    def export_to(
        self,
        folder: RunFolder,
        reverse: AlignmentResult | None = None,
        seconds: Callable[[], dict[str, float]] | None = None,
    ) -> AlignmentResult:
        """For a caller that already holds the run's folder."""
        # Another review may have changed the other direction since this one began.
        stored = folder.result and folder.result.get("reverse")
        if stored:
            self._summary = self._summary.model_copy(update={"reverse": AlignmentSummary.read(stored)})
        with self._log.held() if self.decisions else nullcontext():
            result = self.result(reverse)
            result.write(folder, seconds)
        return result

    def _noted(self) -> AlignmentSummary:
        notes = dict.fromkeys(self._summary.notes + self._log.notes)
        return self._summary.model_copy(update={"notes": list(notes)})

    def _current(self) -> ChosenRows:
        decisions = self._log.current()
        if self._chosen is None or self._chosen.decisions != decisions:
            self._chosen = ChosenRows(self._matching, decisions, self._chosen, self._pace)
            self._keys |= {each.id: each.key for each in self._chosen.candidates}
        return self._chosen

    def _key(self, row: str) -> RowKey:
        if row not in self._keys:
            self._current()
        if row not in self._keys:
            raise InputError(f"{self._run or 'the alignment'} has no row with the id {row}")
        return self._keys[row]

    def _decide(self, key: RowKey, verdict: Verdict) -> None:
        self._log.decide(key, verdict)
        if self._run and len(self._summary.correspondences) <= EXPORTED_AT_ONCE:
            with suppress(InputError):  # An edited export must not end the review. The last `export` reports it.
                self.export()


def stored_alignment(
    document: Mapping[str, Any], run: Path, learner: Learner, reverse: AlignmentResult | None = None
) -> AlignmentResult:
    """From the result.json of a finished run, whichever version wrote it. It writes nothing."""
    learner = cache(learner)
    if (run / OUTDATED).exists():  # A review was stopped before it had written its last decisions out.
        return Review(run, learner=learner()).result(reverse)
    return AlignmentResult(
        document, run, learner=learner, review=lambda: Review(run, learner=learner()), reverse=reverse
    )
