"""`ostend review` in the terminal. Prompts go to standard error, which leaves --json clean."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from ...agents.aligning.review import Review
from ...alignments.matching.decision_format import DECISIONS
from ...base.errors import InputError
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.folder import REVERSE, copy_run, read_record
from ..logs.runs import only_run
from ..page.writing import FILE_NAME, write_page
from ..results.alignments import namer, row_facts, statement, to_review, warnings_among
from ..results.decisions import changes, show_changes, show_intake
from ..terminal import console, counted, plain, print_closing, print_facts
from .replies import read_choice, read_line, say_where_saved


def review(
    run: Path, decisions: Path | None, learner: Sequence[Path], out: Path | None, *, everything: bool
) -> tuple[dict[str, Any], Callable[[], None]]:
    """Gives the new result.json, and a function that prints what changed."""
    found = only_run(run)
    is_alignment = isinstance(found.outcome(), AlignmentSummary)  # If not, Review says so, and nothing is copied.
    folder = copy_run(found.home, out) if out and is_alignment else found.home
    session = Review(folder, learner=learner)
    before = read_record(AlignmentSummary, folder / "result.json")
    intake = session.apply(decisions) if decisions else None
    if decisions is None or everything:
        with suppress(KeyboardInterrupt):  # The answers so far count, as they do after `quit`.
            _ask(console(stderr=True), session, folder, everything)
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
        rows, doubtful = len(after.correspondences), len(to_review(after))
        screen.print(f"It has {counted(rows, 'row')}; {counted(doubtful, 'doubtful row')} left.")
        on_file = (f"{decisions.name}: ",) if decisions else ()
        print_closing(screen, [n for n in after.notes if n not in before.notes or n.startswith(on_file)], folder)

    return document, show


def _renew_page(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        with suppress(InputError):  # An edited page is the user's.
            write_page(folder)


def _ask(screen: Console, session: Review, folder: Path, everything: bool) -> None:
    result = session.summary()
    queue, name = (*result.correspondences, *result.rejected) if everything else to_review(result), namer(result)
    if not queue:
        screen.print("No doubtful row is left to decide; --all goes through every row.", style="green")
        return
    for warning in warnings_among(result.notes):
        screen.print(plain(f"Warning: {warning}", "yellow"))
    say_where_saved(screen, folder / DECISIONS)
    verdicts = {"accept": session.accept, "reject": session.reject, "withdraw": session.withdraw}
    position = 0
    while position < len(queue):
        asked = queue[position]
        row = next((row for row in (*result.correspondences, *result.rejected) if row.id == asked.id), None)
        if row is None:
            queue = [each for each in queue if each is not asked]
            continue
        screen.print(Text.assemble("\n", (f"{position + 1} of {len(queue):,}  ", "dim"), statement(row, name)))
        standing = _standing(row, any(each is row for each in result.correspondences))
        print_facts(screen, [*row_facts(row, name), ("now", standing)])
        choices = ("accept", "reject", *["withdraw"] * bool(row.decision), "expression", "skip", "back", "quit")
        reply = read_choice(screen, "Is it right?", choices)
        if reply == "quit":
            break
        if reply == "expression":
            _take_expression(screen, session, row, name)
        else:
            position = max(position - 1, 0) if reply == "back" else position + 1
        if reply in verdicts:
            verdicts[reply](row.id)
        if reply not in ("skip", "back"):
            result, before = session.summary(), result
            # The alignment stays coherent, so an answer may move other rows, or be left out itself.
            for line in changes(before, result, name, but=row.id if reply in ("accept", "reject") else ""):
                screen.print(line)
    screen.print()


def _standing(row: AlignmentRow, accepted: bool) -> str:
    parts = ("in the alignment" if accepted else "left out", row.decision and f"{row.decision} by you", row.reason)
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
