"""From what a teacher told of its ontology to the finished alignment."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ...alignments.correspondences import Alignment, Correspondence
from ...alignments.links import parse_link
from ...alignments.matching.candidates import CandidateRow
from ...alignments.matching.extents import Extents
from ...alignments.matching.inputs import SURVEY, Matching, extents_of
from ...alignments.matching.matcher import Proposed, propose_rows
from ...alignments.matching.pairs import MakePart
from ...alignments.matching.selecting import Pace
from ...alignments.matching.survey import TeacherSurvey
from ...alignments.outline import OutlineEntry, tbox_of
from ...alignments.values.told import teacher_columns
from ...learner.clock import Clock
from ...ontologies.index import Ids
from ...ontologies.knowledge_base import KnowledgeBase
from ...ontologies.vocabulary import Vocabulary
from ...runs.alignment_results import AlignmentResult
from ...runs.alignment_schema import AlignmentSummary
from ...runs.chosen_rows import ChosenRows
from ...runs.folder import RunFolder
from ...runs.schema import Disclosed, LessonResult
from ...runs.trace import Observer
from ..settings import Settings
from .review import Review

_SEARCH_SHARE = 0.75
"""Of a time limit. The rest is kept for the check for coherence, since only checked rows are exported."""
_LEAST_CHECK_SECONDS = 1.0


@dataclass(frozen=True)
class Found:
    extents: Extents
    proposed: Proposed
    is_out_of_time: bool


@dataclass(frozen=True, kw_only=True)
class Heard:
    """What the learner has from the teacher, however it came."""

    survey: TeacherSurvey
    found: Found | None = None
    """The candidates, if they were searched for during the conversation."""
    teacher: KnowledgeBase | None = None
    """Where one process holds both sides."""
    teacher_iris: Mapping[int, str] = field(default_factory=dict)
    """The teacher's IRI for each shared individual, if the learner knows them."""
    made_from: Mapping[str, Ids] = field(default_factory=dict)
    """For a property, the individuals that were linked by its facts."""
    guessed_links: bool = False
    lessons: Sequence[LessonResult] = ()
    disclosed: Disclosed = field(default_factory=Disclosed)
    notes: Sequence[str] = ()
    load_seconds: float = 0
    seconds: float = 0


def search_rows(
    survey: TeacherSurvey,
    learner: Vocabulary,
    made_from: Mapping[str, Ids],
    settings: Settings,
    matchers: Sequence[Alignment] = (),
    evidence: Sequence[MakePart] = (),
    observe: Observer | None = None,
) -> Found:
    def progress(entry: OutlineEntry, remaining: int) -> None:
        if observe:
            observe({"event": "lesson", "iri": entry.iri, "kind": entry.kind, "remaining": remaining})

    limit = settings.time_limit
    extents, clock = extents_of(survey, learner, made_from), Clock(limit and _SEARCH_SHARE * limit)
    proposed = propose_rows(
        extents,
        clock,
        language=settings.language,
        method=settings.method,
        parts=settings.parts,
        threshold=settings.threshold,
        matchers=matchers,
        evidence=evidence,
        progress=progress,
    )
    return Found(extents, proposed, clock.expired)


def accepted_rows(found: Found) -> tuple[Correspondence, ...]:
    """Those that `conclude` will give, before any review."""
    survey = found.extents.survey
    return ChosenRows(
        Matching(found.extents, tbox_of(survey.outline, survey.axioms), found.proposed.candidates)
    ).cells


def conclude(
    kb: KnowledgeBase,
    heard: Heard,
    settings: Settings,
    folder: RunFolder,
    *,
    matchers: Sequence[Alignment] = (),
    evidence: Sequence[MakePart] = (),
    decisions: Path | None = None,
    since: Path | None = None,
    conservative: bool = False,
    reverse: AlignmentResult | None = None,
    observe: Observer | None = None,
) -> AlignmentResult:
    """Choose the rows, and write them."""
    began, survey, teacher = time.perf_counter(), heard.survey, heard.teacher
    limit = settings.time_limit
    found = heard.found or search_rows(
        survey, kb.vocabulary, heard.made_from, settings, matchers, evidence, observe
    )
    extents, proposed = found.extents, found.proposed
    matching = Matching(
        extents,
        teacher.index.tbox if teacher else tbox_of(survey.outline, survey.axioms),
        proposed.candidates,
        [heard.teacher_iris[each] for each in survey.shared.tolist()] if heard.teacher_iris else (),
        conservative,
    )
    on_cap = ["the teacher's cap on labels kept back some classes or properties"] * survey.is_cut
    ran_out = found.is_out_of_time or survey.withheld or survey.is_cut or (reverse and reverse.status == "budget")
    run = AlignmentSummary(
        status="budget" if ran_out else "aligned",
        teacher_ontology=teacher.ontology_iris[0] if teacher else "",
        correspondences=[],
        untaught=[],
        lessons=list(heard.lessons),
        shared=len(survey.shared),
        guessed_links=heard.guessed_links,
        noise=proposed.noise,
        columns=teacher_columns(survey.outline, survey.values, kb.vocabulary, parse_link(settings.link).properties),
        labels=heard.disclosed.teacher,
        disclosed=heard.disclosed,
        reverse=reverse.summary if reverse else None,
        notes=[*heard.notes, *kb.notes, *proposed.notes, *on_cap],
        unused_axioms=list(kb.unused_axioms),
    )
    if folder.path is not None:
        folder.write({SURVEY: matching.to_text()})
    review = Review.of(kb, matching, run, folder.path, pace=_pace(limit, began, observe))
    if since:
        review.carry_over(since)
    if decisions:
        review.apply(decisions)

    def seconds() -> dict[str, float]:
        return {
            "load": round(heard.load_seconds, 3),
            "learn": round(heard.seconds + time.perf_counter() - began, 3),
        }

    result = review.export_to(folder, reverse, seconds)
    _ = result.kb  # The new classes arrive in the learner's World now.
    return result


def _pace(limit: float | None, began: float, observe: Observer | None) -> Pace:
    """However long the search took, the check gets its own share of the limit."""
    deadline = None

    def pace(row: CandidateRow, remaining: int) -> bool:
        nonlocal deadline
        if observe:
            observe({"event": "coherence", "iri": row.source.iri, "remaining": remaining})
        if limit is None:
            return True
        now = time.perf_counter()
        deadline = deadline or max(began + limit, now + max((1 - _SEARCH_SHARE) * limit, _LEAST_CHECK_SECONDS))
        return now < deadline

    return pace
