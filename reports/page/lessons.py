"""One lesson as the JSON that the page draws."""

from collections.abc import Sequence
from dataclasses import asdict

from ...agents.settings import DEFAULT_THRESHOLD
from ...base.wording import printable
from ...protocols.messages import Offer, Outcome
from ...runs.schema import DisputedIndividual, LessonResult, Quality, RoundEvent, StepEvent
from ..logs.changes import difference, operators
from ..logs.runs import DisplaySettings
from ..logs.speech import KINDS, speech_of, title_of
from ..logs.timeline import Attempt, Conclusion, LogEntry, Turn
from ..results.dialogues import cross_validation_text
from ..terminal import brief
from .contents import NumberedNames, PageJson


def offer_of(lesson: Sequence[LogEntry]) -> Offer | None:
    """None for `learn`, which has no messages."""
    return next((entry.offer for entry in lesson if isinstance(entry, Turn) and entry.offer), None)


def heading_view(lesson: Sequence[LogEntry], settings: DisplaySettings) -> PageJson:
    """What a list of lessons shows."""
    offer = offer_of(lesson)
    view = {
        "iri": printable(offer.iri) if offer else "",
        "title": title_of(offer.iri, settings.titles) if offer else "A class from examples",
        "kind": KINDS[offer.kind] if offer else "class",
        "status": "unfinished",
        "definition": "",
        "labels": 0,
        "rounds": 0,
    }
    for entry in lesson:
        match entry:
            case Attempt(round=round_):
                view |= {"definition": round_.definition, "labels": round_.labels}
                view["rounds"] = max(round_.round - round_.is_last_fit, 1)
            case Turn() if isinstance(outcome := entry.message.content, Outcome):
                view |= outcome.model_dump(exclude={"type"})
            case Conclusion():
                view |= {"status": entry.end.status, "definition": entry.end.definition}
    return view


def lesson_view(
    lesson: Sequence[LogEntry], settings: DisplaySettings, names: NumberedNames, *, aligning: bool
) -> PageJson:
    rounds = [entry.round for entry in lesson if isinstance(entry, Attempt)]
    finding = next((entry.finding for entry in lesson if isinstance(entry, Conclusion)), None)
    quality = finding.quality if finding else next((r.audit for r in reversed(rounds) if r.audit), None)
    return {
        "finding": finding and _finding_view(finding),
        "rounds": _round_views(lesson),
        "exchanges": exchanges_view(lesson, settings, names),
        "disputes": _dispute_views(rounds, finding),
        "unlisted": sum(max(round_.wrong - len(round_.disputed), 0) for round_ in rounds),
        "quality": quality and _quality_view(quality),
        "goal": _goal(offer_of(lesson), settings, aligning),
    }


def _goal(offer: Offer | None, settings: DisplaySettings, aligning: bool) -> float | None:
    """The precision and recall that agreement takes."""
    if offer is None or settings.method == "paper":
        return None
    usual = 0 if aligning else DEFAULT_THRESHOLD
    return 1 if offer.kind == "data-property" else 1 - (usual if settings.threshold is None else settings.threshold)


def _finding_view(finding: LessonResult) -> PageJson:
    return finding.model_dump(include={"reason", "dl", "length", "members", "closed_world", "shortest"}) | {
        "checked": finding.members_text,
        "held_out": finding.cross_validation and cross_validation_text(finding.cross_validation),
        "unlisted": finding.unlisted,
        "ties": [finding.names.get(iri, brief(iri)) for iri in finding.ties],
        "related": [
            asdict(other) | {"name": finding.names.get(other.iri, brief(other.iri))} for other in finding.related
        ],
        "alike": [
            [list(map(brief, g.members)), list(map(brief, g.non_members))] for g in finding.indistinguishable
        ],
    }


def _quality_view(quality: Quality) -> PageJson:
    measures = {"precision": quality.precision, "recall": quality.recall}
    return {
        "basis": quality.basis,
        "measures": [each.to_json() | {"name": name, "text": each.text} for name, each in measures.items()],
    }


def _round_views(lesson: Sequence[LogEntry]) -> list[PageJson]:
    """A definition that came after the last round gets an entry with no number."""
    views, previous = [], None
    for entry in lesson:
        if isinstance(entry, Attempt):
            round_ = entry.round
            counts = round_.model_dump(include={"round", "phase", "labels", "answered", "wrong", "errors", "known"})
            counts["round"] = None if round_.is_last_fit else round_.round
            audit = {"audit": round_.audit and _quality_view(round_.audit)}
            views.append(counts | audit | _change_view(previous, round_.definition, entry.derivation))
            previous = round_.definition
        elif isinstance(entry, Conclusion) and entry.derivation:
            views.append(
                {"round": None, "errors": views[-1]["errors"] if views else 0}
                | _change_view(previous, entry.end.definition, entry.derivation)
            )
    return views


def _change_view(old: str | None, new: str, steps: Sequence[StepEvent]) -> PageJson:
    if old == new:
        return {"now": None}
    was, now = (None, [(new, False)]) if old is None else difference(old, new)
    return {
        "was": was,
        "now": now,
        "operators": operators(steps),
        "steps": [(step.operator, step.definition) for step in steps],
    }


def exchanges_view(lesson: Sequence[LogEntry], settings: DisplaySettings, names: NumberedNames) -> list[PageJson]:
    """The messages, each with its round if it has one."""
    views: list[PageJson] = []
    placed = 0
    for entry in lesson:
        if isinstance(entry, Turn) and not entry.routine:
            message, speech = entry.message, speech_of(entry.message, entry.previous, settings.titles)
            link = entry.offer.link if entry.offer else "iri"
            groups = [
                (group.heading, group.tone, [names.number(name, link) for name in group.names])
                for group in speech.groups
            ]
            fields = message.content.model_dump(
                exclude={"members", "non_members", "wrong", "unknown", "points", "tags", "data"}
            )
            views.append(
                message.model_dump(exclude={"version", "content"})
                | ({} if entry.offer else {"round": 0})
                | {"sentence": speech.sentence, "groups": groups}
                | {"fields": {key: printable(v) if isinstance(v, str) else v for key, v in fields.items()}}
            )
        elif isinstance(entry, Attempt) and not entry.round.is_last_fit:
            for view in views[placed:]:
                view.setdefault("round", entry.round.round)
            placed = len(views)
    return views


def _dispute_views(rounds: Sequence[RoundEvent], finding: LessonResult | None) -> list[PageJson]:
    """Those that the final definition gets wrong come first, with the round that found them."""
    final = {dispute.individual: dispute for dispute in finding.disputed} if finding else {}
    met = [(dispute, round_.round) for round_ in rounds if not round_.is_last_fit for dispute in round_.disputed]
    first = {dispute.individual: number for dispute, number in reversed(met)}

    def view(dispute: DisputedIndividual, number: int | None) -> PageJson:
        when = {"round": number, "lasts": dispute.individual in final, "name": brief(dispute.individual)}
        return dispute.to_json() | when

    lasting = [view(dispute, first.get(name)) for name, dispute in final.items()]
    return lasting + [view(dispute, number) for dispute, number in met if dispute.individual not in final]
