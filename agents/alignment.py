"""Aligning two ontologies, with both agents in one process."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from ..alignments.correspondences import Alignment
from ..alignments.formats.reading import loaded_alignment
from ..alignments.links import Link, link_advice, parse_link
from ..alignments.matching.decision_format import DECISIONS
from ..alignments.matching.evidence import Evidence
from ..alignments.matching.further_evidence import FurtherEvidence
from ..alignments.orientation import orient
from ..base.errors import InputError
from ..base.options import option
from ..ontologies.knowledge_base import KnowledgeBase, Ontology, loaded
from ..runs.alignment_results import AlignmentResult
from ..runs.folder import REVERSE, read_manifest
from ..runs.trace import Observer
from .aligning.concluding import conclude
from .aligning.review import Review, earlier_alignment, stored_alignment
from .api import Carrier, carrier, linked, local_session
from .settings import DEFAULTS, Settings, Transport
from .teacher.syllabus import Syllabus

_FEW_SHARED = 0.1


def align(
    teacher: Ontology,
    learner: Ontology,
    settings: Settings = DEFAULTS,
    *,
    transport: Transport | Carrier = "memory",
    out: str | Path | None = None,
    both_ways: bool = False,
    properties: bool = True,
    allow_values: bool | None = None,
    matchers: Sequence[Alignment | str | Path] = (),
    embeddings: bool | str = False,
    background: Sequence[Ontology] = (),
    evidence: Sequence[type[Evidence] | str] = (),
    decisions: str | Path | None = None,
    since: str | Path | None = None,
    conservative: bool = False,
    observe: Observer | None = None,
    warn: Callable[[str], None] = lambda _: None,
) -> AlignmentResult:
    """Find the counterpart of each of the teacher's classes and properties. With `both_ways`, the roles then swap.

    `matchers` are other tools' alignments, to weigh as evidence. `decisions` is the file from a review, and
    `since` the folder of a run on earlier releases.
    `warn` is told, before any work, if the link shares few individuals.
    """
    if decisions is not None and not Path(decisions).is_file():
        raise InputError(f"there is no file of decisions at {decisions}")
    earlier = earlier_alignment(Path(since)) if since is not None else None
    with carrier(transport) as converse:
        teacher, learner = loaded(teacher), loaded(learner)
        began = time.perf_counter()
        further = FurtherEvidence(embeddings, list(map(loaded, background)), evidence)
        parts = further.parts()
        others = [_oriented(each, teacher, learner) for each in matchers]
        allow_values = _compares_values(out) if allow_values is None else allow_values
        syllabus = Syllabus(teacher, linked(settings, teacher, learner)).offer_everything(
            properties=properties, allow_values=allow_values, outline="all", holders=True
        )
        if not syllabus.outline:
            raise InputError(f"the teacher's ontology has no classes{' or properties' * properties} to align")
        met = syllabus.meet(learner.vocabulary)
        on_links = _on_links(teacher, learner, syllabus.link, len(met))
        if syllabus.link.mode != parse_link(settings.link).mode:
            on_links.insert(0, f"the rows were linked as by {option('link', syllabus.link)}")
        for note in on_links:
            warn(note)
        identity = {"both_ways": both_ways} | ({"matchers": [each.digest for each in others]} if others else {})
        identity |= further.identity
        identity |= {"conservative": True} if conservative else {}
        with local_session("align", teacher, learner, syllabus, met, out, converse, observe, **identity) as session:
            reverse = None
            if both_ways:
                reverse = align(
                    learner,
                    teacher,
                    replace(settings, link=syllabus.link.reversed()),
                    transport=converse,
                    out=out and Path(out) / REVERSE,
                    properties=properties,
                    allow_values=allow_values,
                    matchers=others,
                    since=Path(since) / REVERSE if since and earlier and earlier.reverse else None,
                    embeddings=embeddings,
                    background=further.background,
                    evidence=evidence,
                    conservative=conservative,
                    observe=observe,
                )
            folder, given = session.folder, Path(decisions) if decisions else None
            if folder.result is not None and folder.path:
                # The file of decisions may have been edited by hand, or by a review that was stopped.
                if given or since or (folder.path / DECISIONS).exists():
                    review = Review(folder.path, learner=learner)
                    if since:
                        review.carry_over(since)
                    if given:
                        review.apply(given)
                    if not review.is_exported:
                        return review.export_to(folder, reverse)
                return stored_alignment(folder.result, folder.path, lambda: learner, reverse)
            iris = (teacher.index.individuals[each] for each in met.teacher.ids.tolist())
            on_matchers = [
                f"matcher {number}: {note}" for number, each in enumerate(others, 1) for note in each.notes
            ]
            heard = session.heard()
            heard = replace(
                heard,
                teacher_iris=dict(zip(met.learner.ids.tolist(), iris, strict=True)),
                notes=[*on_links, *on_matchers, *heard.notes],
                seconds=max(heard.seconds, time.perf_counter() - began),
            )
            return conclude(
                learner,
                heard,
                syllabus.settings,
                folder,
                matchers=others,
                evidence=parts,
                decisions=given,
                since=Path(since) if since else None,
                conservative=conservative,
                reverse=reverse,
                observe=observe,
            )


def _compares_values(out: str | Path | None) -> bool:
    """A process that holds both sides has nothing to hide from itself. A run that began without values stays so."""
    if out is None or not Path(out, "run.json").is_file():
        return True
    return "data-property" in read_manifest(Path(out)).settings.get("kinds", ())


def _oriented(matcher: Alignment | str | Path, teacher: KnowledgeBase, learner: KnowledgeBase) -> Alignment:
    name = "a matcher's alignment" if isinstance(matcher, Alignment) else str(matcher)
    return orient(loaded_alignment(matcher), name, teacher.index, learner.index)


def _on_links(teacher: KnowledgeBase, learner: KnowledgeBase, link: Link, shared: int) -> list[str]:
    """A note if the link shares few individuals or none, with any other that would share more."""
    most = min(teacher.index.named_count, learner.index.named_count)
    if not most:
        return ["one side or both have no individuals, so the rows rest on names and outlines alone"]
    if shared >= _FEW_SHARED * most:
        return []
    advice = link_advice(teacher.vocabulary, learner.vocabulary)
    given = option("link", link)
    if not shared:
        return [f"{given} shares no individuals, so the rows rest on names and outlines alone; {advice}"]
    is_best = advice.startswith(f"{given} ") or not advice.startswith(option("link"))
    return [] if is_best else [f"{given} shares only {shared:,} of {most:,} individuals; {advice}"]
