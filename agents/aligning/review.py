"""A person's review of a finished alignment. It needs no dialogue."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any, Self

from ...alignments.correspondences import Comparison
from ...alignments.matching.candidates import RowKey, row_id
from ...alignments.matching.decision_format import DECISIONS
from ...alignments.matching.decisions import Decision, Intake, Verdict
from ...alignments.matching.inputs import SURVEY, Matching
from ...alignments.matching.selecting import Pace
from ...base.collector import without_garbage_collection
from ...base.errors import InputError
from ...base.judges import Judge, Labeller
from ...base.options import option
from ...ontologies.knowledge_base import KnowledgeBase
from ...runs.alignment_results import AlignmentResult
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.chosen_rows import ChosenRows
from ...runs.decision_log import DecisionLog
from ...runs.folder import OUTDATED, PATIENCE, REVERSE, RunFolder, read_document, read_manifest, read_record, reopen
from ...runs.inputs import recorded_learner
from ...runs.results import Learner
from ...runs.since import compared_with
from .asking import USUAL_QUESTIONS, ask_judge, check_questions

EXPORTED_AT_ONCE = 150
"""Up to this many rows, the exports are written again after every answer. More would keep a person waiting."""
_QUICK_WORK = 5000
"""Nor are they if the check for coherence takes more steps than this."""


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
        self._stored = summary
        self._log = DecisionLog(matching, run, decisions)
        self._log.has_earlier_releases = summary.since is not None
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
        decisions = () if self._run else self.decisions

        def review() -> "Review":
            timed = summary.model_copy(update={"seconds": result.summary.seconds})
            return Review.of(kb, self._matching, timed, self._run, decisions)

        result = AlignmentResult(
            chosen.summary(summary),
            self._run,
            learner=lambda: kb,
            review=review,
            files=lambda: chosen.files(result.kb, alignment) | result.view(),
            alignment=alignment,
            reverse=reverse,
        )
        return result

    @property
    def is_exported(self) -> bool:
        """Whether the stored result has the decisions as they now are."""

        def decided(summary: AlignmentSummary) -> object:
            rows = {(row.id, row.decision) for row in (*summary.correspondences, *summary.rejected) if row.decision}
            return rows, summary.stale, summary.since

        is_outdated = self._run is not None and (self._run / OUTDATED).exists()
        return not is_outdated and decided(self._stored) == decided(self.summary())

    @property
    def is_quick(self) -> bool:
        """Whether choosing the rows again is quick enough to do after every answer."""
        is_small = sum(not each.rejected for each in self._matching.candidates) <= EXPORTED_AT_ONCE
        return is_small and (self._chosen is None or self._chosen.work <= _QUICK_WORK)

    def row(self, key: RowKey) -> AlignmentRow:
        """The row that a decision is about, even if the alignment no longer lists it."""
        return self._current().row(key)

    def accept(self, row: str, *, by: str = "") -> None:
        """`row` is a row's id. `by` names the person, if the row was put to them as a question."""
        if self._matching.releases.lost(key := self._key(row)):
            raise InputError(f"the row {row} names a term that is obsolete or gone; decide on its replacement")
        self._decide(key, "accepted", by)

    def reject(self, row: str, *, by: str = "") -> None:
        """A stale decision is withdrawn, since its row can never return."""
        key = self._key(row)
        self._decide(key, "withdrawn" if self._matching.releases.lost(key) else "rejected", by)

    def withdraw(self, row: str) -> None:
        """Take back the decision on a row, which is then judged as if nobody had reviewed it."""
        self._decide(self._key(row), "withdrawn")

    def ask(self, judge: Judge, count: int = USUAL_QUESTIONS) -> None:
        """Put up to `count` rows to the judge, each time the one whose answer should change the most.

        Each answer is a decision in the judge's name, and is saved at once. Call `export` afterwards.
        """
        check_questions(judge, count)
        ask_judge(self, judge, count)

    def questions(self, *, only_doubtful: bool = False) -> Iterator[tuple[RowKey, AlignmentRow, bool]]:
        """The undecided rows, the most useful first, each with whether it is in the alignment.

        Unless the review `is_quick`, it takes the last check for coherence to hold still.
        """
        if self._chosen is None or self.is_quick:
            chosen = self._current()
            rows = chosen.candidates
        else:
            chosen = self._chosen
            rows = chosen.as_checked(self._matching.decided(self.decisions)[0])
        priorities = chosen.priorities(rows)
        for row in sorted(rows, key=lambda row: -round(priorities[row.key], 4)):
            if chosen.is_doubtful(row) if only_doubtful else priorities[row.key] > 0:
                self._keys[row.id] = row.key
                yield row.key, chosen.row_of(row), not row.rejected

    def record(self, key: RowKey, verdict: Verdict, by: str = "", labeller: Labeller = "person") -> None:
        """Save a decision, and write no export."""
        self._log.decide(key, verdict, by, labeller)

    def carry_over(self, run: str | Path) -> None:
        """Take in the decisions of a run on earlier releases of the ontologies, and compare the rows with its."""
        self._summary = compared_with(self._summary, earlier_alignment(Path(run)), str(run))
        self._log.has_earlier_releases = True
        if (Path(run) / DECISIONS).exists():
            self.apply(Path(run) / DECISIONS)

    def write(self, source: str, relation: str, expression: str) -> None:
        """Say that the teacher's entity is equivalent to a Manchester expression, or narrower or broader."""
        if relation not in ("equivalent", "narrower", "broader"):
            raise InputError(f"the relation must be equivalent, narrower or broader, not {relation!r}")
        key = self._matching.decision_format.typed(source, Comparison[relation.upper()], expression)
        if lost := self._matching.releases.lost(key):
            raise InputError(f"{lost[0].entity.iri} is obsolete, so no row may name it")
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
        with self._log.held() if self.decisions else nullcontext(), without_garbage_collection():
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
            self._keys |= {row_id(each.key): each.key for each in decisions}
        return self._chosen

    def _key(self, row: str) -> RowKey:
        if row not in self._keys:
            self._current()
        if row not in self._keys:
            raise InputError(f"{self._run or 'the alignment'} has no row with the id {row}")
        return self._keys[row]

    def _decide(self, key: RowKey, verdict: Verdict, by: str = "") -> None:
        self.record(key, verdict, by)
        if self._run and self.is_quick:
            with suppress(InputError):  # An edited export must not end the review. The last `export` reports it.
                self.export()


def earlier_alignment(run: Path) -> AlignmentSummary:
    if not (run / "result.json").is_file() or read_document(run / "result.json").get("command") != "align":
        raise InputError(f"{option('since')} needs the folder that an earlier `align` wrote, and {run} is not one")
    return read_record(AlignmentSummary, run / "result.json")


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
