"""A society in the terminal: its progress, and its result."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn
from rich.table import Table
from rich.text import Text

from ..societies.running import GameObserver
from ..societies.schema import Measurements, SocietyResult
from .terminal import console, counted, plain, print_table

_SHOWN_WORDS = 30
_SHOWN_MEANINGS = 2
_BUILT_IN = ("success", "f1", "f1_alone", "f1_pooled", "agents", "labels", "lessons", "converged_at")


def share(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def measures_line(values: Measurements) -> str:
    return (
        f"success {share(values['success'])}, held-out F1 {share(values['f1'])}, "
        f"diversity {share(values['diversity'])}, {counted(int(values['labels'] or 0), 'label')}"
    )


@contextmanager
def live_society(*, quiet: bool = False) -> Iterator[GameObserver]:
    """A line at each tenth of the run and, on a terminal, a bar with the latest measures."""
    screen, tenths = console(stderr=True), -1
    columns = BarColumn(20), TextColumn("{task.description}", markup=False), TimeRemainingColumn()
    with Progress(*columns, console=screen, transient=True, disable=quiet or not screen.is_terminal) as progress:
        task = progress.add_task("loading", total=None)

        def observe(game: int, last: int, values: Measurements) -> None:
            nonlocal tenths
            progress.update(task, total=last, completed=game, description=measures_line(values))
            measured = int(values["game"] or 0)
            if not quiet and 10 * measured // max(last, 1) > tenths:
                tenths = 10 * measured // max(last, 1)
                screen.print(
                    Text.assemble((f"  game {measured:<{len(f'{last:,}')},}  ", "dim"), measures_line(values))
                )

        yield observe


def show_society(document: Mapping[str, Any], out: Path | None) -> None:
    result, screen = SocietyResult.read(document), console()
    values, converged = result.measures, result.measures.get("converged_at")
    screen.print()
    screen.print(plain(f"{counted(len(result.agents), 'agent')} after {counted(result.games, 'game')}", "bold"))
    facts = Table.grid(padding=(0, 2))
    ending = "not converged" if converged is None else f"converged at game {converged:,.0f}"
    facts.add_row("Success", f"{share(result.success)} in the last games; {ending}")
    f1 = result.f1
    facts.add_row(
        "Held-out F1", f"{share(f1.society)}; alone {share(f1.alone)}, one pooled learner {share(f1.pooled)}"
    )
    spent = (counted(int(values[name] or 0), name[:-1]) for name in ("labels", "lessons"))
    facts.add_row("Spent", "{}, {}, {:.1f} s".format(*spent, result.seconds))
    others = (f"{name} {'–' if v is None else f'{v:.3g}'}" for name, v in values.items() if name not in _BUILT_IN)
    facts.add_row("Measures", plain(", ".join(others)))
    if dissent := _dissent(result):
        facts.add_row("Dissenters", plain(dissent))
    print_table(screen, facts)
    screen.print()
    words = Table("Word", "F1", "Agents", "Commonest meanings", box=None, pad_edge=False)
    for word in result.words[:_SHOWN_WORDS]:
        for rank, sense in enumerate(word.meanings[:_SHOWN_MEANINGS]):
            heading = ("", "") if rank else (plain(word.word), share(word.f1))
            words.add_row(*heading, str(len(sense.agents)), plain(sense.definition, "cyan"))
        if rest := word.meanings[_SHOWN_MEANINGS:]:
            agents = sum(len(sense.agents) for sense in rest)
            words.add_row("", "", str(agents), plain(counted(len(rest), "other meaning"), "dim"))
    print_table(screen, words)
    if len(result.words) > _SHOWN_WORDS:
        screen.print(f"and {counted(len(result.words) - _SHOWN_WORDS, 'more word')}")
    for note in result.notes:
        screen.print(plain(f"Note: {note}", "dim"))
    if out is not None:
        screen.print(plain(f"\nWritten to {out}. See it with: ostend log html {out}".strip()))


def _dissent(result: SocietyResult) -> str:
    """The agents that most of the honest ones hold to dissent on some word."""
    honest = [agent for agent in result.agents if not agent.lying]
    votes = Counter((name, word) for a in honest for word, belief in a.words.items() for name in belief.dissenters)
    found = sorted({name for (name, _), count in votes.items() if 2 * count > len(honest)})
    return ", ".join(found[:12]) + (f" and {len(found) - 12:,} more" if len(found) > 12 else "")
