"""From the end of a conversation about a whole ontology to its alignment."""

import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ...alignments.correspondences import Alignment
from ...alignments.matching.candidates import CandidateRow
from ...alignments.matching.entity_tables import KINDS
from ...alignments.matching.extents import NONE
from ...alignments.matching.inputs import SURVEY, Matching, extents_of
from ...alignments.matching.proposing import RowProposer
from ...alignments.matching.search import ExpressionSearch
from ...alignments.matching.survey import TeacherSurvey
from ...alignments.outline import Outline, OutlineEntry, outline_of, tbox_of
from ...learner.clock import Clock
from ...ontologies.index.matrices import individuals_in
from ...runs.alignment_results import AlignmentResult
from ...runs.alignment_schema import AlignmentSummary
from ...runs.chosen_rows import ChosenRows
from ...runs.findings import Finding
from ...runs.schema import Disclosed
from ...runs.trace import Observer
from .review import gathered_decisions

if TYPE_CHECKING:
    from ..session.sessions import LearnerSession


def conclude(
    session: "LearnerSession",
    *,
    teacher_iris: Mapping[int, str] = {},
    matchers: Sequence[Alignment] = (),
    decisions: Path | None = None,
    reverse: AlignmentResult | None = None,
    observe: Observer | None = None,
    notes: Sequence[str] = (),
) -> AlignmentResult:
    """Choose the rows, and write them."""
    kb, role, folder, conversation = session.kb, session.role, session.folder, session.party.conversation
    teacher = None if isinstance(session.teacher, str) else session.teacher
    began, findings, settings = time.perf_counter(), role.findings(), role.settings
    told, offer = conversation.disclosure.totals, conversation.offer
    survey = role.survey or _survey_of(
        findings, offer.salt if offer else "", outline_of(teacher.vocabulary) if teacher else ()
    )
    if not teacher_iris and role.shared and role.link.is_table:
        teacher_iris = dict(zip(role.shared.ids.tolist(), role.shared.names, strict=True))
    extents, clock = extents_of(survey, kb.vocabulary, role.keys.made_from), Clock(settings.time_limit)
    inverses = settings.language != "alc"
    proposer = RowProposer(extents, threshold=settings.threshold, matchers=matchers, inverses=inverses)
    search = ExpressionSearch(extents, clock, settings.language, settings.method, settings.parts)
    matching = Matching(
        extents,
        teacher.index.tbox if teacher else tbox_of(survey.outline),
        _candidates(proposer, search, observe),
        [teacher_iris[each] for each in survey.shared.tolist()] if teacher_iris else (),
    )
    decided, on_decisions = gathered_decisions(matching, folder.path, decisions)
    on_search = [
        f"most searches for an expression failed, so the {search.skipped:,} smallest unmatched entities got only "
        "names and unions of names; `ostend teach` searches for any one of them"
    ] * bool(search.skipped)
    ran_out = clock.expired or survey.withheld or (reverse and reverse.status == "budget")
    seconds = {"load": session.load_seconds, "learn": role.seconds + time.perf_counter() - began}
    run = AlignmentSummary(
        status="budget" if ran_out else "aligned",
        teacher_ontology=teacher.ontology_iris[0] if teacher else "",
        correspondences=[],
        untaught=[],
        lessons=[finding.record() for finding in findings if finding.status != "unshared"],
        shared=len(survey.shared),
        guessed_links=role.keys.guessed,
        noise={kind: round(noise.rate, 4) for kind, noise in zip(KINDS, proposer.noise, strict=True)},
        labels=told["teacher"],
        disclosed=Disclosed(**told),
        reverse=reverse and reverse.summary,
        notes=[*notes, *session.notes, *kb.notes, *on_decisions, *on_search],
        unused_axioms=list(kb.unused_axioms),
        seconds={name: round(value, 3) for name, value in seconds.items()},
    )
    result = ChosenRows(matching, decided).result(kb, run, reverse)
    if folder.path is not None:
        folder.write({SURVEY: matching.to_text()})
        result.write(folder)
    return result


def _candidates(proposer: RowProposer, search: ExpressionSearch, observe: Observer | None) -> list[CandidateRow]:
    """The largest entities go first, in case the search runs out of time or stops after many failures."""
    teacher, candidates = proposer.teacher, []
    for done, number in enumerate(np.argsort(-teacher.sizes, kind="stable").tolist(), start=1):
        if observe:
            entry = teacher.entries[number]
            observe({"event": "lesson", "iri": entry.iri, "kind": entry.kind, "remaining": len(teacher) - done})
        candidates += proposer.candidates(number, search)
    return candidates


def _survey_of(findings: Sequence[Finding], salt: str, outline: Outline) -> TeacherSurvey:
    """A survey made from single lessons, for a teacher that sent none.

    Where its list of members was incomplete, an agreed definition supplies the rest.
    """
    judged = [NONE]
    for finding in findings:
        items = np.concatenate([finding.evidence.positives, finding.evidence.negatives])
        judged += individuals_in(items, finding.kind)
    shared, members, withheld = np.unique(np.concatenate(judged)), {}, set()
    for finding in findings:
        evidence, covered = finding.evidence, finding.covered
        if evidence.complete or finding.status == "unshared":
            members[finding.iri] = evidence.positives
        elif finding.status in ("agreed", "known"):
            ends = individuals_in(covered, finding.kind)
            covered = covered[np.all([np.isin(end, shared) for end in ends], axis=0)]
            members[finding.iri] = np.union1d(evidence.positives, np.setdiff1d(covered, evidence.negatives))
        else:
            withheld.add(finding.iri)
    outlined = {entry.iri for entry in outline}
    bare = tuple(OutlineEntry(finding.iri, finding.kind) for finding in findings if finding.iri not in outlined)
    told = {iri: items for iri, items in members.items() if len(items)}
    return TeacherSurvey(outline + bare, shared, told, withheld=frozenset(withheld), salt=salt)
