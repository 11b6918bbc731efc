"""`ostend review` in the terminal. Prompts go to standard error, which leaves --json clean."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.text import Text

from ...agents.aligning.review import REVERSE, Review
from ...alignments.matching.decision_format import DECISIONS
from ...base.errors import InputError
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ...runs.folder import copy_run
from ..logs.runs import only_run
from ..page.writing import FILE_NAME, write_page
from ..results.alignments import namer, row_facts, statement, to_review
from ..terminal import console, counted, plain, print_facts
from .replies import read_choice, read_line, say_where_saved


def review(
    run: Path, decisions: Path | None, learner: Sequence[Path], out: Path | None, *, everything: bool
) -> tuple[Path, dict[str, Any]]:
    """Gives the folder that was reviewed, and its new result.json."""
    found = only_run(run)
    is_alignment = isinstance(found.outcome(), AlignmentSummary)  # If not, Review says so, and nothing is copied.
    folder = copy_run(found.home, out) if out and is_alignment else found.home
    session, screen = Review(folder, decisions, learner), console(stderr=True)
    if decisions is None or everything:
        with suppress(KeyboardInterrupt):  # The answers so far count, as they do after `quit`.
            _ask(screen, session, folder, everything)
    document = session.export()
    _renew_page(folder)
    if (place := folder.resolve()).name == REVERSE:
        _renew_page(place.parent)  # That page holds both directions.
    return folder, document


def _renew_page(folder: Path) -> None:
    if (folder / FILE_NAME).exists():
        with suppress(InputError):  # An edited page is the user's.
            write_page(folder)


def _ask(screen: Console, session: Review, folder: Path, everything: bool) -> None:
    result = AlignmentSummary.read(session.document())
    queue, name = (*result.correspondences, *result.rejected) if everything else to_review(result), namer(result)
    if not queue:
        screen.print("No doubtful row is left to decide; --all goes through every row.", style="green")
        return
    say_where_saved(screen, folder / DECISIONS)
    position = 0
    while position < len(queue):
        asked = queue[position]
        row = next((row for row in (*result.correspondences, *result.rejected) if row.id == asked.id), None)
        if row is None:
            queue = [each for each in queue if each is not asked]
            continue
        screen.print(Text.assemble("\n", (f"{position + 1} of {len(queue):,}  ", "dim"), statement(row, name)))
        print_facts(screen, [*row_facts(row, name), ("now", _standing(row, row in result.correspondences))])
        reply = read_choice(screen, "Is it right?", ("accept", "reject", "expression", "skip", "back", "quit"))
        if reply == "quit":
            break
        if reply == "expression":
            _take_expression(screen, session, row, name)
        else:
            position = max(position - 1, 0) if reply == "back" else position + 1
        if reply in ("accept", "reject"):
            (session.accept if reply == "accept" else session.reject)(row.id)
        if reply not in ("skip", "back"):
            result, before = AlignmentSummary.read(session.document()), result
            _show_effects(screen, before, result, name)
    screen.print(f"\n{counted(len(to_review(result)), 'doubtful row')} left.")


def _show_effects(
    screen: Console, before: AlignmentSummary, after: AlignmentSummary, name: Callable[[str], str]
) -> None:
    """The alignment stays coherent, so an answer may push other rows out, or be left out itself."""
    accepted = {row.id for row in before.correspondences}
    decided = {row.id for row in before.rejected if row.decision in ("accepted", "written")}
    for row in after.rejected:
        is_wanted = row.decision in ("accepted", "written") and row.id not in decided
        if is_wanted or (row.id in accepted and row.decision != "rejected"):
            screen.print(Text.assemble(statement(row, name), plain(f" is left out: {row.reason}", "yellow")))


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
