"""The result of a society, in the terminal."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from shlex import quote
from typing import Any

from rich.table import Table

from ...societies.schema import Measurements, SocietySummary, WordUsage
from ..terminal import console, counted, plain, print_closing, print_table, some_of

_SHOWN_WORDS = 30
_SHOWN_MEANINGS = 2
_SHOWN_DISSENTERS = 12
_HEADLINES = (
    "success",
    "f1",
    "f1_alone",
    "f1_pooled",
    "agents",
    "labels",
    "lessons",
    "converged_at",
    "converged_labels",
)


def _share(value: float | None) -> str:
    return "–" if value is None else f"{value:.3f}"


def measures_line(values: Measurements) -> str:
    return (
        f"success {_share(values['success'])}, held-out F1 {_share(values['f1'])}, "
        f"diversity {_share(values['diversity'])}, {counted(int(values['labels'] or 0), 'label')}"
    )


def show_society(document: Mapping[str, Any], out: Path | None) -> None:
    result, screen = SocietySummary.read(document), console()
    values, converged = result.measures, result.measures.get("converged_at")
    screen.print()
    screen.print(plain(f"{counted(len(result.agents), 'agent')} after {counted(result.games, 'game')}", "bold"))
    facts = Table.grid(padding=(0, 2))
    ending = "not converged" if converged is None else f"converged at game {converged:,.0f}"
    facts.add_row("Success", f"{_share(result.success)} in the last games; {ending}")
    f1 = result.f1
    facts.add_row(
        "Held-out F1", f"{_share(f1.society)}; alone {_share(f1.alone)}, one pooled learner {_share(f1.pooled)}"
    )
    spent = (counted(int(values[name] or 0), name[:-1]) for name in ("labels", "lessons"))
    facts.add_row("Spent", "{}, {}, {:.1f} s".format(*spent, result.seconds))
    others = (f"{name} {'–' if v is None else f'{v:.3g}'}" for name, v in values.items() if name not in _HEADLINES)
    facts.add_row("Measures", plain(", ".join(others)))
    if dissent := _dissent(result):
        facts.add_row("Dissenters", plain(dissent))
    print_table(screen, facts)
    screen.print()
    words = Table("Word", "F1", "Agents", "Commonest meanings", box=None, pad_edge=False)
    for word in result.words[:_SHOWN_WORDS]:
        for rank, sense in enumerate(word.meanings[:_SHOWN_MEANINGS]):
            heading = ("", "") if rank else (plain(word.word), _share(word.f1))
            whose = f"  as {sense.by} puts it" if sense.by and len(sense.agents) > 1 else ""
            words.add_row(*heading, str(len(sense.agents)), plain(sense.definition, "cyan") + plain(whose, "dim"))
        if rest := word.meanings[_SHOWN_MEANINGS:]:
            agents = sum(len(sense.agents) for sense in rest)
            words.add_row("", "", str(agents), plain(counted(len(rest), "other meaning"), "dim"))
    print_table(screen, words)
    if len(result.words) > _SHOWN_WORDS:
        screen.print(f"and {counted(len(result.words) - _SHOWN_WORDS, 'more word')}")
    print_closing(screen, result.notes, None)
    if out is not None:
        screen.print(plain(f"Written to {out}. See it with: ostend log html {quote(str(out))}"))


def show_member(usage: Mapping[str, WordUsage], out: Path | None) -> None:
    """What a member that ran apart has come to mean."""
    screen, words = console(), Table("Word", "Taught by", "Meaning", box=None, pad_edge=False)
    for word, own in usage.items():
        words.add_row(plain(word), plain(", ".join(own.teachers)), plain(own.definition, "cyan"))
    print_table(screen, words)
    print_closing(screen, [], out)


def _dissent(result: SocietySummary) -> str:
    """The agents that most of the honest ones count as dissenters on some word."""
    honest = [agent for agent in result.agents if not agent.lying]
    votes = Counter((name, word) for a in honest for word, belief in a.words.items() for name in belief.dissenters)
    found = sorted({name for (name, _), count in votes.items() if 2 * count > len(honest)})
    return some_of(found[:_SHOWN_DISSENTERS], len(found))
