"""The readable form of a scenario and its steps."""

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from .progress import live_lessons, live_rounds
from .society import live_society, show_society
from .summaries import Document, show_alignment, show_result
from .terminal import brief, console, counted, plain, print_table


def show_catalogue(scenarios: Iterable[Document]) -> None:
    screen, grid = console(), Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column()
    for scenario in scenarios:
        source = "downloads its data" if scenario["downloads"] else "ships with ostend"
        grid.add_row(plain(scenario["name"]), plain(scenario["title"]))
        grid.add_row("", plain(f"{source}; steps: {', '.join(scenario['steps'])}", "dim"))
    print_table(screen, grid)


def show_heading(title: str, description: str, credit: str = "") -> None:
    screen = console()
    for text, style in ((title, "bold"), (description, ""), (credit and f"Data: {credit}", "dim")):
        if text:
            screen.print(plain(" ".join(text.split()), style))


def announce(text: str) -> None:
    console(stderr=True).print(plain(text, "dim"))


@contextmanager
def live_step(title: str, command: str, *, quiet: bool) -> Iterator[Any]:
    if not quiet:
        console().print(Text.assemble("\n", plain(title, "bold underline")))
    with {"align": live_lessons, "society": live_society}.get(command, live_rounds)(quiet=quiet) as observe:
        yield observe


def show_step(result: Document, out: Path | None) -> None:
    if result["command"] == "consensus":
        from .consensus import show

        show(result, out)
    elif result["command"] == "society":
        show_society(result, out)
    else:
        (show_alignment if result["command"] == "align" else show_result)(result, out)
    for name, check in result["checks"].items():
        console().print(_check_line(name, check))


def _check_line(name: str, check: Document) -> Text:
    if name == "expect":
        shared = counted(check["individuals"], "shared individual")
        if check["differing"]:
            return plain(
                f"Differs from the expected {check['definition']} on {check['differing']:,} of {shared}.", "yellow"
            )
        return plain(f"Has the expected members, checked on all {shared}.", "green")
    if name == "expect_each":
        met = f"{check['count'] - len(check['unmet']):,} of {check['count']:,} were learned as expected"
        unmet = ", ".join(map(brief, check["unmet"]))
        return plain(f"{met}; not {unmet}.", "yellow") if unmet else plain(f"{met}.", "green")
    subject = "The linker, against the true links" if name == "links" else "Against the reference"
    return plain(
        f"{subject}: precision {check['precision']:.3f} ({check['correct']:,} of {check['found']:,}), "
        f"recall {check['recall']:.3f} (of {check['expected']:,}), F1 {check['f1']:.3f}."
    )


def show_next_steps(out: Path | None) -> None:
    screen = console()
    screen.print("\nNext:", style="bold")
    if out is None:
        screen.print("  ostend demo --out runs/demo && ostend log show runs/demo   # every message that crossed")
    else:
        screen.print(plain(f"  {f'ostend log show {shlex.quote(str(out))}':<58} # every message that crossed"))
    screen.print("  ostend scenario --list                                     # more pairs of ontologies")
    screen.print("  ostend teach TEACHER LEARNER CLASS                         # your own files")
