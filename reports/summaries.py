"""The readable form of a result.json."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from ..agents.runs.alignment_schema import AlignmentSummary
from ..agents.runs.schema import CrossValidation, Disclosed, LessonSummary, Measure, RunSummary, TeacherSummary
from .terminal import brief, console, counted, plain, print_table

Document = Mapping[str, Any]

FEW_INDIVIDUALS = 10
SHOWN = 3
_STYLES = {"agreed": "bold green", "known": "bold green", "fitted": "bold green"}
_SYMBOLS = {"equivalent": "≡", "narrower": "⊑", "broader": "⊒"}
_STANDINGS = {
    "equivalent": "the same as",
    "narrower": "narrower than",
    "broader": "broader than",
    "overlapping": "overlaps",
}


def show_result(document: Document, out: Path | None = None) -> None:
    """Of `teach` or `learn`."""
    screen, result = console(), LessonSummary.read(document)
    effort = (
        counted(result.labels, "example")
        if result.command == "learn"
        else (f"{counted(result.labels, 'label')}, {counted(result.rounds, 'round')}")
    )
    status = plain(result.status, _STYLES.get(result.status, "bold yellow"))
    reason = plain(f": {result.reason}" if result.reason else "")
    screen.print(Text.assemble("\n", status, reason, f" ({effort}, {result.learn_seconds:.2f} s)"))
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for heading, text in _facts(result, document.get("explanations", {})):
        grid.add_row(f"  {heading}", plain(text, "bold cyan" if heading == "definition" else ""))
    print_table(screen, grid)
    _show_closing(screen, result, out)


def _facts(result: LessonSummary, explanations: Document) -> Iterator[tuple[str, str]]:
    names = result.names
    noun = "individual" if result.kind == "class" else "pair"
    yield "definition", result.definition or "none: no shared member was seen"
    if result.dl != result.definition:
        yield "in DL", result.dl
    yield "members", f"{counted(result.members, noun)}, of which {result.support:,} confirmed"
    for name in ("precision", "recall"):
        yield name, measure_text(getattr(result.quality, name))
    if held_out := result.cross_validation:
        yield "held out", cross_validation_text(held_out)
    if result.shortest:
        yield "shortest", "no shorter ALC definition fits the examples"
    if result.ties:
        tied = ", ".join(names[iri] for iri in result.ties)
        yield "ties", f"{result.definition} ties with {tied}, on {counted(result.support, noun)}"
    if 0 < result.support < FEW_INDIVIDUALS and result.command != "learn":
        yield "evidence", f"only {counted(result.support, 'shared member')}, which is weak even when all agree"
    for position, other in enumerate(
        [row for row in result.related if names[row.iri] != result.definition][:SHOWN]
    ):
        standing = f"{_STANDINGS[other.relation]} {names[other.iri]} (similarity {other.similarity:.2f})"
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
    if result.disclosed:
        yield "disclosed", disclosure_text(Disclosed(**result.disclosed))


def measure_text(measure: Measure) -> str:
    if measure.estimate is None:
        return "not measured"
    right = f"{measure.estimate:.3f}, {measure.draws - measure.errors:,} of"
    if measure.exact:
        return f"{right} all {measure.draws:,}"
    if measure.lower_bound is None:
        return f"{right} {measure.draws:,} labelled examples"
    rounded_down = int(measure.lower_bound * 1000) / 1000
    return f"{right} {measure.draws:,} draws; at least {rounded_down:.3f} with 95% confidence"


def cross_validation_text(held_out: CrossValidation) -> str:
    precision, recall = (
        "not measured" if share is None else f"{share:.3f}" for share in (held_out.precision, held_out.recall)
    )
    return f"precision {precision}, recall {recall}, by {held_out.folds}-fold cross-validation"


def disclosure_text(disclosed: Disclosed) -> str:
    labels, guesses = counted(disclosed.teacher, "label"), counted(disclosed.learner, "guess", "guesses")
    return f"{labels} by the teacher, {guesses} by the learner"


def show_alignment(document: Document, out: Path | None = None) -> None:
    screen, result = console(), AlignmentSummary.read(document)
    _show_correspondences(screen, result)
    if result.reverse:
        screen.print("\nWith the roles swapped:", style="bold")
        _show_correspondences(screen, result.reverse)
    _show_closing(screen, result, out)
    if out is None:
        screen.print("Add --out DIR to write this as OWL, EDOAL, SSSOM and SPARQL.", style="dim")


def _show_correspondences(screen: Console, result: AlignmentSummary) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column("teacher's", overflow="fold")
    table.add_column("")
    table.add_column("learner's", overflow="fold", max_width=None if screen.is_terminal else 100)
    table.add_column("support", justify="right")
    table.add_column("conf.", justify="right")
    names = {iri: name for lesson in result.lessons for iri, name in lesson.names.items()}
    namesakes = Counter(map(brief, {row.source for row in result.correspondences}))
    for row in result.correspondences:
        ties = plain(f"  (ties: {', '.join(names[iri] for iri in row.ties)})" if row.ties else "", "dim")
        definition = Text.assemble(plain(row.definition, "cyan" if row.relation == "equivalent" else ""), ties)
        table.add_row(
            plain(brief(row.source) if namesakes[brief(row.source)] == 1 else row.source),
            _SYMBOLS[row.relation],
            definition,
            f"{row.support:,}",
            f"{row.confidence:.2f}",
        )
    print_table(screen, table)
    by_reason = defaultdict(list)
    for row in result.untaught:
        by_reason[row.reason].append(brief(row.iri))
    for reason, names in by_reason.items():
        listed = ", ".join(names[:8]) + (f" and {len(names) - 8:,} more" if len(names) > 8 else "")
        screen.print(Text.assemble(plain(f"Not taught ({reason}): ", "dim"), plain(listed)))
    relations = Counter(row.relation for row in result.correspondences)
    bounds = counted(relations["narrower"] + relations["broader"], "narrower or broader expression")
    status = plain(result.status, "bold green" if result.status == "aligned" else "bold yellow")
    totals = f": {counted(relations['equivalent'], 'equivalence')} and {bounds} in {result.learn_seconds:.1f} s"
    screen.print(Text.assemble(status, totals, f"; disclosed {disclosure_text(result.disclosed)}"))


def show_teacher_result(document: Document, out: Path | None = None) -> None:
    screen, result = console(), TeacherSummary.read(document)
    for lesson in result.lessons:
        effort = f" ({counted(lesson.labels, 'label')}, {counted(lesson.rounds, 'round')})"
        screen.print(
            Text.assemble(
                plain(lesson.title),
                ": ",
                plain(lesson.status, _STYLES.get(lesson.status, "yellow")),
                effort,
            )
        )
    screen.print(f"Disclosed {disclosure_text(result.disclosed)}.")
    _show_closing(screen, result, out)


def _show_closing(screen: Console, result: RunSummary, out: Path | None) -> None:
    for note in result.notes:
        screen.print(plain(f"Note: {note}", "dim"))
    if result.unused_axioms:
        screen.print(plain(f"Note: axioms not used: {', '.join(result.unused_axioms)}", "dim"))
    if out is not None:
        screen.print(plain(f"Written to {out}", "dim"))
