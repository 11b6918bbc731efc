"""What a review changed, in the terminal."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime

from rich.console import Console
from rich.text import Text

from ...alignments.matching.candidates import RowKey
from ...alignments.matching.decisions import Decision, Intake
from ...runs.alignment_schema import AlignmentRow, AlignmentSummary
from ..terminal import counted, plain
from .alignments import SYMBOLS, statement

LINES_SHOWN = 40
Namer = Callable[[str], str]


def show_intake(screen: Console, intake: Intake, row_of: Callable[[RowKey], AlignmentRow], name: Namer) -> None:
    """Which of a file's decisions were applied, and what they replaced."""

    def line(decision: Decision, remark: str) -> Text:
        return _line(decision.verdict, statement(row_of(decision.key), name), remark)

    def dated(decision: Decision) -> str:
        return f"{decision.verdict} {datetime.fromtimestamp(decision.time / 1000):%Y-%m-%d %H:%M:%S}"

    known = f"; {len(intake.known):,} more had been applied before" if intake.known else ""
    taken = [
        line(new, f"replaces: {dated(old)}" if old and old.verdict != new.verdict else "")
        for new, old in intake.taken
    ]
    screen.print(f"Applied {counted(len(taken), 'decision')}{known}{':' if taken else '.'}", style="bold")
    _print_some(screen, taken)
    if intake.outdated:
        screen.print(
            f"Not applied, as the run has a later decision ({len(intake.outdated):,}):", style="bold yellow"
        )
        _print_some(screen, [line(old, f"later: {dated(new)}") for old, new in intake.outdated])


def show_changes(screen: Console, changes: Sequence[Text]) -> None:
    screen.print("In the alignment:" if changes else "No row came, went or changed.", style="bold")
    _print_some(screen, changes)


def changes(before: AlignmentSummary, after: AlignmentSummary, name: Namer, but: str = "") -> Iterator[Text]:
    """The rows that came, went or changed, and the accepted ones that cannot stand.

    `but` is the id of a row whose coming or going needs no mention.
    """
    old, new = ({row.id: row for row in each.correspondences} for each in (before, after))
    reasons = {row.id: row.reason for row in after.rejected}
    came, went = defaultdict(list), defaultdict(list)
    for rows, others, found in ((new, old, came), (old, new, went)):
        for row in rows.values():
            if row.id not in others and row.id != but:
                found[row.source].append(row)
    for source in sorted({*came, *went}, key=name):
        if len(came[source]) == len(went[source]) == 1:
            [now], [was] = came[source], went[source]
            yield _line("changed", statement(now, name), f"was {SYMBOLS[was.relation]} {was.definition}")
        else:
            yield from (_line("came", statement(row, name), row.reason) for row in came[source])
            yield from (_line("went", statement(row, name), reasons.get(row.id, "")) for row in went[source])
    times = [{each.row: each.time for each in summary.decisions} for summary in (before, after)]
    for row in after.rejected:
        is_new = times[0].get(row.id) != times[1].get(row.id) and (row.id not in old or row.id == but)
        if row.decision in ("accepted", "written") and is_new:
            yield _line("left out", statement(row, name), f"accepted, but {row.reason}")


def _line(heading: str, row: Text, remark: str) -> Text:
    return Text.assemble(f"  {heading:<10}", row, plain(f"  ({remark})" if remark else "", "dim"))


def _print_some(screen: Console, lines: Sequence[Text]) -> None:
    for line in lines[:LINES_SHOWN]:
        screen.print(line)
    if len(lines) > LINES_SHOWN:
        screen.print(f"  and {len(lines) - LINES_SHOWN:,} more; --json gives every row and decision", style="dim")
