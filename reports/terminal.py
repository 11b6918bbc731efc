"""What every view in the terminal is made of. Names from files and peers always stay plain text."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, ProgressColumn
from rich.table import Table
from rich.text import Text

from ..base.wording import counted, printable
from ..ontologies.vocabulary import decoded, local_name
from ..runs.schema import Disclosed


def console(*, stderr: bool = False) -> Console:
    """Off a terminal, lines are not wrapped, so that a definition can be found in a log."""
    screen = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not screen.is_terminal:
        screen.width = 4000
    return screen


def plain(text: object, style: str = "") -> Text:
    return Text(printable(str(text)), style=style)


def notify(text: str) -> None:
    """A remark on standard error, which leaves --json clean."""
    console(stderr=True).print(plain(text, "dim"))


def progress_bar(*columns: ProgressColumn | str, quiet: bool) -> Progress:
    """On standard error, if that is a terminal. It vanishes when the work is done."""
    screen = console(stderr=True)
    return Progress(*columns, console=screen, transient=True, disable=quiet or not screen.is_terminal)


def brief(iri: str) -> str:
    """The local name of an IRI, or of each IRI of a pair."""
    return " → ".join(decoded(local_name(part)) or part for part in iri.split(" "))


def some_of(shown: Sequence[str], total: int, joint: str = ", ") -> str:
    """The first few of `total` names, and how many more there are."""
    return joint.join(shown) + (f" and {total - len(shown):,} more" if 0 < len(shown) < total else "")


def fixed(value: float, digits: int = 2) -> str:
    """Halves go up, as they do on the page. Python's own formats round them to the even digit."""
    return str(Decimal(value).quantize(Decimal(10) ** -digits, ROUND_HALF_UP))


def disclosure_text(disclosed: Disclosed) -> str:
    labels, guesses = counted(disclosed.teacher, "label"), counted(disclosed.learner, "guess", "guesses")
    if disclosed.implied is None:
        labels += " and a complete list of members"
    elif disclosed.implied:
        labels += f" stated and {disclosed.implied:,} implied"
    return f"{labels} by the teacher, {guesses} by the learner"


def effort_text(labels: int, rounds: int) -> str:
    return f"{counted(labels, 'label')}, {counted(rounds, 'round')}"


def print_closing(screen: Console, notes: Iterable[str], out: Path | None) -> None:
    for note in notes:
        screen.print(plain(f"Note: {note}", "dim"))
    if out is not None:
        screen.print(plain(f"Written to {out}", "dim"))


def print_facts(screen: Console, facts: Iterable[tuple[str, str]]) -> None:
    """Each text beside its heading. Empty ones are left out."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for heading, text in facts:
        if text:
            grid.add_row(f"  {heading}", plain(text, "bold cyan" if heading == "definition" else ""))
    print_table(screen, grid)


def print_table(screen: Console, table: Table) -> None:
    """Without the spaces that pad each row to the table's width."""
    for segments in screen.render_lines(table, pad=False):
        line = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        line.rstrip()
        screen.print(line)
