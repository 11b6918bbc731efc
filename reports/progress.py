"""Live views of a running dialogue, society or experiment, on standard error."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from rich.progress import BarColumn, MofNCompleteColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn
from rich.text import Text

from ..base.wording import printable
from ..runs.memory import name_of
from ..runs.schema import RoundEvent
from ..runs.trace import Observer
from ..societies.schema import GameObserver, Measurements
from .results.society import measures_line
from .terminal import brief, console, counted, plain, progress_bar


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
            round_ = RoundEvent.read(event)
            if round_.definition != shown:
                shown, verb = round_.definition, "ends on" if round_.is_last_fit else "tries"
                screen.print(Text.assemble((f"  {verb:<9}", "dim"), plain(shown, "cyan")))
            if not round_.is_last_fit:
                screen.print(_round_line(round_))

    yield None if quiet else observe


def _round_line(round_: RoundEvent) -> Text:
    outcome = (f"{round_.wrong:,} wrong", "yellow") if round_.wrong else ("all right", "green")
    found = (counted(round_.answered, "new label") + ", ", outcome) if round_.answered else ("no new labels",)
    # Once the teacher has named all its members, the other individuals have labels that nobody told.
    told = f", {round_.labels:,} of them told" if round_.labels < round_.known else ""
    total = (f"  ({round_.known:,} in all{told})", "dim")
    return Text.assemble((f"  round {round_.round:<3}", "dim"), f"{round_.phase}: ", *found, total)


@contextmanager
def live_lessons(*, quiet: bool = False) -> Iterator[Observer | None]:
    """A bar over the classes and properties of an alignment, and then over the check of its rows."""
    name = TextColumn("{task.description}", markup=False)
    with progress_bar(BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), name, quiet=quiet) as bar:
        task, done, stage = bar.add_task("loading", total=None), 0, ""

        def observe(event: Mapping[str, Any]) -> None:
            nonlocal done, stage
            if event["event"] in ("lesson", "coherence"):
                done, stage = done * (event["event"] == stage), event["event"]
                subject = "coherence of " * (stage == "coherence") + printable(brief(event["iri"]))[:40]
                bar.update(task, total=done + event["remaining"] + 1, completed=done, description=subject)
                done += 1

        yield None if bar.disable else observe


@contextmanager
def live_society(*, quiet: bool = False) -> Iterator[GameObserver]:
    """A line at each tenth of the run and, on a terminal, a bar with the latest measures."""
    with progress_bar(BarColumn(20), "{task.description}", TimeRemainingColumn(), quiet=quiet) as bar:
        task, tenths = bar.add_task("loading", total=None), -1

        def observe(game: int, last: int, values: Measurements) -> None:
            nonlocal tenths
            line, measured = measures_line(values), int(values["game"] or 0)
            bar.update(task, total=last, completed=game, description=line)
            if not quiet and 10 * measured // max(last, 1) > tenths:
                tenths = 10 * measured // max(last, 1)
                bar.console.print(Text.assemble((f"  game {measured:<{len(f'{last:,}')},}  ", "dim"), line))

        yield observe


@contextmanager
def live_runs(*, quiet: bool = False) -> Iterator[Callable[[int, int], None]]:
    """A bar over the runs of an experiment."""
    columns = BarColumn(), MofNCompleteColumn(), "runs", TimeElapsedColumn(), "gone,", TimeRemainingColumn(), "left"
    with progress_bar(*columns, quiet=quiet) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
