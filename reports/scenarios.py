"""What `ostend scenario` and `ostend demo` print."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.table import Table
from rich.text import Text

from ..alignments.scoring import Score
from ..scenarios.catalogue import Scenario, ScenarioFile, ScenarioStep
from ..scenarios.schema import Checks
from .progress import live_lessons, live_rounds, live_society
from .results import show_any
from .terminal import brief, console, counted, plain, print_table


def show_catalogue(scenarios: Iterable[Scenario]) -> None:
    screen, grid = console(), Table.grid(padding=(0, 2))
    grid.add_column(style="bold", no_wrap=True)
    grid.add_column()
    for scenario in scenarios:
        source = "downloads its data" if scenario.content.downloads else "ships with ostend"
        grid.add_row(plain(scenario.name), plain(scenario.content.title))
        grid.add_row("", plain(f"{source}; steps: {', '.join(step.name for step in scenario.steps())}", "dim"))
    print_table(screen, grid)


def show_heading(file: ScenarioFile) -> None:
    screen = console()
    for text, style in (
        (file.title, "bold"),
        (file.description, ""),
        (file.credit and f"Data: {file.credit}", "dim"),
    ):
        if text:
            screen.print(plain(" ".join(text.split()), style))


@contextmanager
def live_step(step: ScenarioStep, *, quiet: bool) -> Iterator[Any]:
    if not quiet:
        console().print(Text.assemble("\n", plain(step.title or step.name, "bold underline")))
    with {"align": live_lessons, "society": live_society}.get(step.command, live_rounds)(quiet=quiet) as observe:
        yield observe


def show_step(result: Mapping[str, Any], out: Path | None) -> None:
    show_any(result, out)
    for line in _check_lines(Checks.read(result.get("checks", {}))):
        console().print(line)


def _check_lines(checks: Checks) -> Iterator[Text]:
    if checks.links:
        yield _score_line("The linker, against the true links", checks.links)
    if check := checks.expect:
        shared = counted(check.individuals, "shared individual")
        if check.differing:
            yield plain(
                f"Differs from the expected {check.definition} on {check.differing:,} of {shared}.", "yellow"
            )
        else:
            yield plain(f"Has the expected members, checked on all {shared}.", "green")
    if check := checks.expect_each:
        met = f"{check.count - len(check.unmet):,} of {check.count:,} were learned as expected"
        unmet = ", ".join(map(brief, check.unmet))
        yield plain(f"{met}; not {unmet}.", "yellow") if unmet else plain(f"{met}.", "green")
    if checks.reference:
        yield _score_line("Against the reference", checks.reference)


def _score_line(subject: str, score: Score) -> Text:
    return plain(
        f"{subject}: precision {score.precision:.3f} ({score.correct:,} of {score.found:,}), "
        f"recall {score.recall:.3f} (of {score.expected:,}), F1 {score.f1:.3f}."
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
