"""A dialogue, an alignment or a consensus as the JSON that the page draws."""

import hashlib
import json
from pathlib import Path, PurePath
from typing import Any

from ...alignments.formats.sssom import curie_in
from ...alignments.formats.sssom_reading import sssom_table
from ...alignments.matching.decision_lines import header_under
from ...base.errors import InputError
from ...base.wording import printable
from ...consensus.schema import ConsensusSummary
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary, Case
from ...runs.schema import Disclosed, RunSummary
from ..logs.runs import DIALOGUES, StoredRun
from ..logs.speech import KINDS, listing_text, title_of
from ..logs.timeline import Listed, Timeline, lessons
from ..results.alignments import TERMS, namer, terms_of, warnings_among
from ..terminal import brief, counted, disclosure_text
from .contents import Contents, NumberedNames, PageJson
from .lessons import exchanges_view, heading_view, lesson_view, offer_of
from .links import links_view

_ROW_FIELDS = {
    "id", "relation", "definition", "confidence", "support", "precision", "recall", "evidence", "closed_world",
    "doubtful", "priority", "decision", "decided_by", "reason", "sssom",
}  # fmt: skip
_CARD_FIELDS = {"source_term", "target_term", "subsumptions", "subsumption_count"}


def contents_of(run: StoredRun) -> Contents:
    contents, command = Contents(), run.manifest.command
    if command == "consensus":
        contents.index = _consensus_view(run)
    elif command == "link":
        contents.index = links_view(run)
    elif command in (*DIALOGUES, "learn"):
        directions = [_dialogue_view(each, contents) for each in (run, run.reverse()) if each]
        first = directions[0]
        is_single = first["alignment"] is None and not first["aligning"] and len(first["lessons"]) == 1
        title = first["lessons"][0]["title"] if is_single else first["cast"]
        contents.index = {"view": "lesson" if is_single else "alignment", "title": title, "directions": directions}
    else:
        raise InputError(f"{run.path} holds a run of `ostend {command}`, which has no page")
    return contents


def _dialogue_view(run: StoredRun, contents: Contents) -> PageJson:
    manifest, settings, place = run.manifest, run.settings, run.home / "result.json"
    result = run.result() or {}
    timeline = Timeline(run)
    (taught, rest), outcome = lessons(timeline.read()), timeline.outcome
    offer = offer_of(taught[0]) if taught else None
    aligning = (
        manifest.command == "align"
        or isinstance(outcome, AlignmentSummary)
        or (offer is not None and offer.remaining > 0)
    )
    headings = []
    for lesson in taught:
        headings.append(heading_view(lesson, settings) | {"number": len(contents.lessons)})
        contents.lessons.append(lesson_view(lesson, settings, contents.names, aligning=aligning))
    disclosed = result.get("disclosed") and Disclosed.read(result["disclosed"], place)
    key = hashlib.sha256(repr(manifest.identity()).encode()).hexdigest()
    if not result and timeline.conversation.next_seq:
        disclosed = timeline.disclosed()
    return _about(run, result) | {
        "key": key,
        "cast": run.cast(),
        "aligning": aligning,
        "finished": timeline.closed or run.finished,
        "has_trace": run.has_trace,
        "timed_out": timeline.timed_out,
        "disclosed": disclosed and disclosure_text(disclosed),
        "lessons": headings,
        "exchanges": exchanges_view(rest, settings, contents.names),
        "outline": [
            (title_of(each.listing.entity.iri, {}), KINDS[each.listing.entity.kind], listing_text(each.listing))
            for each in rest
            if isinstance(each, Listed)
        ],
        "alignment": _alignment_view(outcome, key, headings, contents)
        if isinstance(outcome, AlignmentSummary)
        else None,
    }


def _alignment_view(
    alignment: AlignmentSummary, key: str, headings: list[PageJson], contents: Contents
) -> PageJson:
    """Each of the teacher's entities gets a view. Its rows' examples are parsed only when it opens."""
    numbers = {heading["iri"]: heading["number"] for heading in headings}
    name, rows, taught = namer(alignment), [], set(numbers)
    stored = sssom_table(alignment.decisions_header, Path("result.json"))
    prefixes = {iri: prefix for prefix, iri in stored.prefixes.items()} if stored else {}

    def subject(iri: str) -> PageJson:
        if iri not in numbers:
            numbers[iri] = len(contents.lessons)
            contents.lessons.append({})
        # A review reorders the rows, so a view's address comes from its entity and not from its place.
        anchor = None if iri in taught else hashlib.sha256(ascii((key, iri)).encode()).hexdigest()[:12]
        names = {"iri": iri, "title": name(iri), "curie": curie_in(iri, prefixes)}
        return names | {"number": numbers[iri], "anchor": anchor}

    for position, row in enumerate((*alignment.correspondences, *alignment.rejected)):
        view = contents.lessons[subject(row.source)["number"]]
        view.setdefault("cases", {})[position] = _cases_view(row, contents.names)
        view.setdefault("cards", {})[position] = row.model_dump(include=_CARD_FIELDS)
        rows.append(
            row.model_dump(include=_ROW_FIELDS)
            | subject(row.source)
            | {"position": position, "accepted": position < len(alignment.correspondences)}
            | {"kind": KINDS[row.kind], "ties": list(map(name, row.ties)), "terms": terms_of(row)}
        )
    return alignment.model_dump(include={"status", "shared", "labels", "decisions", "stale"}) | {
        "rows": rows,
        "untaught": [row.to_json() | subject(row.iri) for row in alignment.untaught],
        "header": header_under(stored.metadata) if stored else "",
        "terms": TERMS,
    }


def _cases_view(row: AlignmentRow, names: NumberedNames) -> list[tuple[str, int, bool, list[int]]]:
    """For each group: its heading, its size, whether it speaks against the row, and some of its members."""
    sides = [
        ("In the teacher's only", row.teacher_only_count, row.relation != "broader", row.teacher_only),
        ("In the learner's only", row.learner_only_count, row.relation != "narrower", row.learner_only),
    ]
    if not row.id:  # ostend 0.1.0 did not record the sides.
        cases = [Case(iri=iri, label="") for iri in row.counterexamples]
        sides = [("In only one of the two", 0, row.relation == "equivalent", cases)]
    return [
        (heading, count, against, [names.labelled(case.label or brief(case.iri), case.iri) for case in cases])
        for heading, count, against, cases in (("In both", row.support, False, row.examples), *sides)
        if cases
    ]


def _consensus_view(run: StoredRun) -> PageJson:
    result, place = run.result(), run.home / "result.json"
    if result is None:
        raise InputError(f"{run.path} holds an unfinished run of `ostend consensus`; run its command again first")
    consensus = ConsensusSummary.read(result, place)
    numbers = {matcher.name: number for number, matcher in enumerate(consensus.matchers)}
    candidates = []
    for candidate in consensus.candidates:
        view = candidate.model_dump(exclude_none=True) | {
            "names": (brief(candidate.source), brief(candidate.target)),
            "voters": [numbers[voter] for voter in candidate.voters],
        }
        if candidate.verdict:
            view["verdict"]["counterexamples"] = list(map(brief, candidate.verdict.counterexamples))
        candidates.append(view)
    title = f"Consensus of {counted(len(numbers), 'matcher')}"
    votes = consensus.model_dump(include=set(ConsensusSummary.model_fields) - {"candidates"})
    return _about(run, result) | votes | {"view": "consensus", "title": title, "candidates": candidates}


def _about(run: StoredRun, result: dict[str, Any]) -> PageJson:
    """Files are named without their folders: pages get passed on, and a path says much about a machine."""
    manifest = run.manifest
    summary = RunSummary.read({"command": manifest.command} | result, run.home / "result.json")
    facts = {}
    for found in reversed(run.manifests()):
        for role, files in found.inputs.items():
            if files:
                facts[role] = ", ".join(dict.fromkeys(PurePath(file.path).name for file in files))
    facts["seed"] = str(manifest.seed)
    for name, value in manifest.settings.items():
        if isinstance(value, str | int | float) and value is not False and name != "aligning":
            text = value if isinstance(value, str) else json.dumps(value)
            facts.setdefault(
                name.replace("_", " "), printable(text if text.startswith("key:") else PurePath(text).name)
            )
    facts["versions"] = ", ".join(f"{name} {version}" for name, version in manifest.versions.items())
    return {
        "command": manifest.command,
        "facts": list(facts.items()),
        "warnings": (warnings := warnings_among(summary.remarks)),
        "notes": [note for note in summary.remarks if note not in warnings],
        "seconds": summary.seconds.get("learn"),
    }
