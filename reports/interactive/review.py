"""`ostend review` in the terminal. Prompts go to standard error, which leaves --json clean."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from ...agents.aligning.asking import USUAL_QUESTIONS
from ...agents.aligning.review import Review
from ...alignments.matching.decision_format import DECISIONS
from ...base.errors import InputError
from ...base.judges import Judge
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.answers import JudgeError
from ...runs.folder import REVERSE, copy_run, read_record
from ..logs.runs import only_run
from ..page.writing import FILE_NAME, write_page
from ..results.alignments import SYMBOLS, namer, row_facts, show_stale, statement, to_review, warnings_among
from ..results.decisions import changes, show_changes, show_intake
from ..terminal import console, counted, plain, print_closing, print_facts
from .judge import TerminalJudge
from .replies import read_choice, read_line, say_where_saved

_PERSON = "terminal"
_DECISIONS = {"accept": "accepted", "reject": "rejected", "withdraw": None}


def review(
    run: Path,
    decisions: Path | None,
    learner: Sequence[Path],
    out: Path | None,
    *,
    everything: bool,
    judge: Judge | None = None,
    ask: int | None = None,
) -> tuple[dict[str, Any], Callable[[], None]]:
    """Gives the new result.json, and a function that prints what changed."""
    found = only_run(run)
    is_alignment = isinstance(found.outcome(), AlignmentSummary)  # If not, Review says so, and nothing is copied.
    folder = copy_run(found.home, out) if out and is_alignment else found.home
    session = Review(folder, learner=learner)
    before = read_record(AlignmentSummary, folder / "result.json")
    intake = session.apply(decisions) if decisions else None
    with suppress(KeyboardInterrupt):  # The answers so far count, as they do after `quit`.
        if judge is not None and not isinstance(judge, TerminalJudge):
            try:
                session.ask(judge, ask or USUAL_QUESTIONS)
            except JudgeError:
                session.export()
                raise
        elif decisions is None or everything or judge or ask:
            _ask(console(stderr=True), session, folder, everything, ask)
    document = session.export()
    _renew_page(folder)
    if (place := folder.resolve()).name == REVERSE:
        _renew_page(place.parent)  # That page holds both directions.

    def show() -> None:
        screen, after = console(), AlignmentSummary.read(document)
        name = namer(after)
        if intake:
            show_intake(screen, intake, session.row, name)
        show_changes(screen, list(changes(before, after, name)))
        show_stale(screen, after)
        rows, doubtful = len(after.correspondences), len(to_review(after))
        screen.print(f"It has {counted(rows, 'row')}; {counted(doubtful, 'doubtful row')} left.")
        on_file = (f"{decisions.name}: ",) if decisions else ()
        print_closing(screen, [n for n in after.notes if n not in before.notes or n.startswith(on_file)], folder)

    return document, show


def _renew_page(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        with suppress(InputError):  # An edited page is the user's.
            write_page(folder)


def _ask(screen: Console, session: Review, folder: Path, everything: bool, most: int | None) -> None:
    """With `most`, it goes on past the doubtful rows until it has asked that many."""
    result = session.summary()
    name, listed = namer(result), (*result.correspondences, *result.rejected) * everything
    _drop_stale(screen, session, result)
    seen: list[tuple[AlignmentRow, bool]] = []
    position = total = 0
    while position < (most or math.inf):
        if position == len(seen):
            shown = {row.id for row, _ in seen}
            if everything:
                ids = {row.id for row in result.correspondences}
                waiting = [(row, row.id in ids) for row in listed if row.id not in shown]
            else:
                rows = ((row, is_in) for _, row, is_in in session.questions(only_doubtful=not most))
                waiting = list(islice((each for each in rows if each[0].id not in shown), most and most - position))
            if not waiting:
                break
            if not seen:
                for warning in warnings_among(result.notes):
                    screen.print(plain(f"Warning: {warning}", "yellow"))
                say_where_saved(screen, folder / DECISIONS)
            total = min(position + len(waiting), most or math.inf)
            seen.append(waiting[0])
        row, is_in = _as_it_stands(session, result, *seen[position])
        screen.print(Text.assemble("\n", (f"{position + 1} of {total:,}  ", "dim"), statement(row, name)))
        print_facts(screen, [*row_facts(row, name), ("now", _standing(row, is_in))])
        choices = ("accept", "reject", *["withdraw"] * bool(row.decision), "expression", "skip", "back", "quit")
        reply = read_choice(screen, "Is it right?", choices)
        if reply == "quit":
            break
        if reply == "expression":
            _take_expression(screen, session, row, name)
        elif reply == "withdraw":
            session.withdraw(row.id)
        elif reply in ("accept", "reject"):
            (session.accept if reply == "accept" else session.reject)(row.id, by=_PERSON)
        if reply in _DECISIONS:
            seen[position] = row.model_copy(update={"decision": _DECISIONS[reply]}), reply == "accept"
        if reply != "expression":
            position = max(position - 1, 0) if reply == "back" else position + 1
        if reply not in ("skip", "back") and session.is_quick:
            result, before = session.summary(), result
            # The alignment stays coherent, so an answer may move other rows, or be left out itself.
            for line in changes(before, result, name, but=row.id if reply in ("accept", "reject") else ""):
                screen.print(line)
    screen.print("" if seen else "No doubtful row is left to decide; --all goes through every row.", style="green")


def _as_it_stands(
    session: Review, result: AlignmentSummary, row: AlignmentRow, is_in: bool
) -> tuple[AlignmentRow, bool]:
    """A large alignment is not chosen again until the review ends, so `result` may be behind."""
    listed = (
        (each, rows is result.correspondences)
        for rows in (result.correspondences, result.rejected)
        for each in rows
    )
    return (
        next((each for each in listed if each[0].id == row.id), (row, is_in)) if session.is_quick else (row, is_in)
    )


def _drop_stale(screen: Console, session: Review, result: AlignmentSummary) -> None:
    """A stale decision with a row to replace it is settled by the answer about that row, which comes next."""
    show_stale(screen, result)
    for stale in result.stale:
        if not stale.proposed:
            question = f"Nothing replaces {stale.source_label} {SYMBOLS[stale.relation]} {stale.definition}."
            reply = read_choice(screen, question, ("withdraw", "skip", "quit"))
            if reply == "quit":
                raise KeyboardInterrupt
            if reply == "withdraw":
                session.withdraw(stale.id)


def _standing(row: AlignmentRow, accepted: bool) -> str:
    by = "you" if row.decided_by in ("", _PERSON) else row.decided_by
    parts = ("in the alignment" if accepted else "left out", row.decision and f"{row.decision} by {by}", row.reason)
    return "; ".join(part for part in parts if part)


def _take_expression(screen: Console, session: Review, row: AlignmentRow, name: Callable[[str], str]) -> None:
    question = f"Is {name(row.source)} equivalent to your expression, narrower than it, or broader?"
    relation = read_choice(screen, question, ("equivalent", "narrower", "broader", "quit"))
    while relation != "quit" and (text := read_line(screen, "In the learner's vocabulary (none to cancel) > ")):
        try:
            session.write(row.source, relation, text)
        except InputError as error:
            screen.print(plain(error, "yellow"))
        else:
            screen.print("Saved. Now for the row itself:", style="green")
            return
