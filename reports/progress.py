"""Live views of a running dialogue, on standard error."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.text import Text

from ..agents.learner.memory import name_of
from ..agents.runs.trace import Observer
from ..ontologies.notation import printable
from .terminal import brief, console, counted, plain


@contextmanager
def live_rounds(*, quiet: bool = False) -> Iterator[Observer | None]:
    """A line for each round, with the definition whenever it changes."""
    screen = console(stderr=True)
    shown = None

    def observe(event: Mapping[str, Any]) -> None:
        nonlocal shown
        if event["event"] == "lesson":
            shown = None
            subject = name_of(event["iri"]) or "an unnamed lesson"
            screen.print(Text.assemble("The teacher offers ", plain(subject, "bold"), "."))
        elif event["event"] == "round":
            is_last = event["phase"] == "last fit"
            if event["definition"] != shown:
                shown = event["definition"]
                screen.print(
                    Text.assemble(("  ends on  " if is_last else "  tries    ", "dim"), plain(shown, "cyan"))
                )
            if not is_last:
                screen.print(round_line(event))

    yield None if quiet else observe


def round_line(event: Mapping[str, Any]) -> Text:
    outcome = (f"{event['wrong']:,} wrong", "yellow") if event["wrong"] else ("all right", "green")
    found = (counted(event["answered"], "new label") + ", ", outcome) if event["answered"] else ("no new labels",)
    # Once the teacher has named all its members, the other individuals have labels that nobody told.
    told = f", {event['labels']:,} of them told" if event["labels"] < event["known"] else ""
    return Text.assemble(
        (f"  round {event['round']:<3}", "dim"),
        f"{event['phase']}: ",
        *found,
        (f"  ({event['known']:,} in all{told})", "dim"),
    )


@contextmanager
def live_lessons(*, quiet: bool = False) -> Iterator[Observer | None]:
    """A bar over the classes and properties of an alignment."""
    screen = console(stderr=True)
    columns = (
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    with Progress(*columns, console=screen, transient=True, disable=quiet or not screen.is_terminal) as progress:
        task, done = progress.add_task("loading", total=None), 0

        def observe(event: Mapping[str, Any]) -> None:
            nonlocal done
            if event["event"] == "lesson":
                name = printable(brief(event["iri"]))[:40]
                progress.update(task, total=done + event["remaining"] + 1, completed=done, description=name)
                done += 1

        yield None if progress.disable else observe
