"""The result of a dialogue or of `learn`, in the terminal."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from shlex import quote
from typing import Any

from rich.text import Text

from ...runs.alignment_schema import AlignmentSummary
from ...runs.row_cards import STANDINGS
from ...runs.schema import CrossValidation, Disclosed, LessonSummary, Seen, TeacherSummary
from ..terminal import (
    brief,
    console,
    counted,
    disclosure_text,
    effort_text,
    fixed,
    plain,
    print_closing,
    print_facts,
    some_of,
)
from .alignments import SYMBOLS, show_rows, to_review

FEW_INDIVIDUALS = 10
SHOWN = 3
_STYLES = {"agreed": "bold green", "known": "bold green", "fitted": "bold green"}


def show_result(document: Mapping[str, Any], out: Path | None = None) -> None:
    """Of `teach` or `learn`."""
    screen, result = console(), LessonSummary.read(document)
    effort = (
        counted(result.labels, "example")
        if result.command == "learn" and not result.judges
        else effort_text(result.labels, result.rounds)
    )
    status = plain(result.status, _STYLES.get(result.status, "bold yellow"))
    reason = plain(f": {result.reason}" if result.reason else "")
    screen.print(Text.assemble("\n", status, reason, f" ({effort}, {result.learn_seconds:.2f} s)"))
    print_facts(screen, _facts(result, document.get("explanations", {})))
    print_closing(screen, result.remarks, out)


def _facts(result: LessonSummary, explanations: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    names = result.names
    noun = "individual" if result.kind == "class" else "pair"
    yield "definition", result.definition or "none: no shared member was seen"
    if result.dl != result.definition:
        yield "in DL", result.dl
    yield "members", f"{counted(result.members, noun)}: {result.members_text}"
    for name in ("precision", "recall"):
        yield name, getattr(result.quality, name).text
    if held_out := result.cross_validation:
        yield "held out", cross_validation_text(held_out)
    if result.shortest:
        yield "shortest", "no shorter ALC definition in negation normal form fits the examples"
    if result.ties:
        tied = ", ".join(names[iri] for iri in result.ties)
        yield "ties", f"{result.definition} ties with {tied}, on {counted(result.support, noun)}"
    if 0 < result.support < FEW_INDIVIDUALS and result.command != "learn":
        yield "evidence", f"only {counted(result.support, 'shared member')}, which is weak even when all agree"
    related = [other for other in result.related if names[other.iri] != result.definition]
    for position, other in enumerate(related[:SHOWN]):
        standing = f"{STANDINGS[other.relation]} {names[other.iri]} (similarity {fixed(other.similarity)})"
        yield "" if position else "related", standing
    for position, group in enumerate(result.indistinguishable[:SHOWN]):
        members, others = (", ".join(map(brief, side[:SHOWN])) for side in (group.members, group.non_members))
        yield "" if position else "alike", f"{others} (out) is indistinguishable from {members} (in)"
    for position, item in enumerate(result.disputed[:SHOWN]):
        fault = "is a member, but is left out" if item.member else "is not a member, but is covered"
        yield "" if position else "disputed", f"{brief(item.individual)} {fault}"
    for name, explanation in explanations.items():
        yield "why", f"{name} is {'a member' if explanation['member'] else 'not a member'}"
        yield from (("", f"  {line}") for line in explanation["lines"])
    if result.closed_world:
        yield "semantics", "depends on the closed world: an OWL reasoner may confirm fewer members"
    yield "answers", ", ".join(each.text for each in result.judges)
    if result.shared is not None:
        yield "shared", counted(result.shared, "individual")
    if result.disclosed:
        yield "disclosed", disclosure_text(Disclosed.read(result.disclosed))


def cross_validation_text(held_out: CrossValidation) -> str:
    precision, recall = (
        "not measured" if share is None else f"{share:.3f}" for share in (held_out.precision, held_out.recall)
    )
    return f"precision {precision}, recall {recall}, by {held_out.folds}-fold cross-validation"


def show_alignment(document: Mapping[str, Any], out: Path | None = None) -> None:
    screen, result = console(), getattr(document, "summary", None) or AlignmentSummary.read(document)
    show_rows(screen, result)
    if result.reverse:
        screen.print("\nWith the roles swapped:", style="bold")
        show_rows(screen, result.reverse)
    print_closing(screen, result.remarks, out)
    if out is None:
        screen.print("Add --out DIR to write this as OWL, EDOAL, SSSOM and SPARQL.", style="dim")
        return
    for direction, folder in ((result, out), (result.reverse, out / "reverse")):
        if direction and (doubtful := len(to_review(direction))):
            advice = f"To decide {counted(doubtful, 'doubtful row')}: ostend review {quote(str(folder))}"
            screen.print(plain(advice, "dim"))


def show_teacher_result(document: Mapping[str, Any], out: Path | None = None) -> None:
    screen, result = console(), TeacherSummary.read(document)
    if result.outlined:
        listed = sum(lesson.status == "surveyed" for lesson in result.lessons)
        named = counted(result.outlined, "class or property", "classes and properties")
        screen.print(f"Named {named}, and listed the shared members of {listed:,}.")
        if result.named:
            names = [brief(iri) for iri in result.named[:SHOWN]]
            screen.print(plain(f"They are {some_of(names, len(result.named))}."))
    # A lesson always names its subject. Older results do not list what was named.
    is_survey = result.outlined or document.get("named") == []
    if is_survey and (kept := [lesson.title for lesson in result.lessons if lesson.status == "budget"]):
        screen.print(plain(f"Kept back the members of {some_of(kept[:SHOWN], len(kept))}.", "yellow"))
    for lesson in result.lessons:
        if not is_survey and lesson.status != "surveyed":
            claim = plain(lesson.status, _STYLES.get(lesson.status, "yellow"))
            effort = f" ({effort_text(lesson.labels, lesson.rounds)})"
            screen.print(
                Text.assemble(plain(lesson.title), ": the learner says ", claim, effort, _seen_text(lesson.seen))
            )
    if result.correspondences or result.rejected:
        screen.print(f"The learner sent its rows, and {len(result.correspondences):,} are coherent here:")
    for row in (*result.correspondences, *result.rejected):
        refusal = plain(f"  (left out: {row.reason})" * bool(row.reason), "yellow")
        screen.print(
            Text.assemble(plain(f"  {brief(row.source)} {SYMBOLS[row.relation]} {row.definition}"), refusal)
        )
    if result.shared is not None:
        screen.print(f"The two have {counted(result.shared, 'individual')} in common.")
    screen.print(f"Disclosed {disclosure_text(result.disclosed)}.")
    print_closing(screen, result.remarks, out)


def _seen_text(seen: Seen | None) -> str:
    if seen is None:
        return ""
    if not seen.guesses:
        return "; the teacher could check no guess"
    guesses = f"; the teacher saw {counted(seen.guesses, 'guess', 'guesses')}"
    if not seen.wrong:
        return f"{guesses}, all right"
    return f"{guesses}, {seen.wrong:,} wrong, and the last {seen.right_in_a_row:,} right"
