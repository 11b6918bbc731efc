"""A society's run as text."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.text import Text

from ..base.errors import InputError
from ..ontologies.spelling import excerpt
from ..societies import schema
from .logs.runs import only_run
from .logs.selection import is_meant
from .society import measures_line, show_society
from .society_history import Exchange, Happening, History, Line, lines_of
from .terminal import brief, console, counted, plain

_LISTED = 6
_POLL_SECONDS = 0.5
_CAUSES = {"sight": "from what it sees", "repair": "after a game with {}", "lesson": "as {} taught it"}


@dataclass(frozen=True)
class _Filter:
    agents: Sequence[str]
    words: Sequence[str]
    games: Sequence[range]
    individuals: Sequence[str]

    def admits(self, happening: Happening) -> bool:
        if self.games and not any(happening.game in games for games in self.games):
            return False
        match happening:
            case Exchange():
                return self._names(happening.agents, happening.word) and self._mentions(happening)
            case _ if self.individuals:
                return False
            case schema.Revised():
                return happening.cause != "hearing" and self._names([happening.agent], happening.word)
            case schema.Drifted():
                return not self.agents and self._names([], happening.word)
            case schema.Joined() | schema.Left():
                return happening.game > 0 and self._names([happening.agent], *self.words[:1])
            case _:
                return False

    def _names(self, agents: Iterable[str], word: str = "") -> bool:
        return _matches(self.agents, agents) and _matches(self.words, [word])

    def _mentions(self, exchange: Exchange) -> bool:
        if not self.individuals:
            return True
        named = [name for line in lines_of(exchange) for name in (*line.members, *line.non_members)]
        return _matches(self.individuals, [exchange.claim.individual, *named] if exchange.claim else named)


def _matches(typed: Sequence[str], names: Iterable[str]) -> bool:
    return not typed or any(is_meant(wanted, name) for name in names for wanted in typed)


def show_society_log(
    path: Path,
    *,
    agents: Sequence[str] = (),
    words: Sequence[str] = (),
    games: Sequence[range] = (),
    individuals: Sequence[str] = (),
    follow: bool = False,
    full: bool = False,
) -> None:
    """Games that taught nobody anything are only counted, unless they are asked for by number or with `full`."""
    run, screen, chosen = only_run(path), console(), _Filter(agents, words, games, individuals)
    history, quiet, shown, measured = History(run.home), [0, 0], False, None
    while True:
        finished = run.finished
        for happening in history.read():
            measured = happening if isinstance(happening, schema.Measured) else measured
            if not chosen.admits(happening):
                continue
            shown = True
            if isinstance(happening, Exchange) and not (full or games or individuals) and _is_quiet(happening):
                quiet[happening.answer != "yes"] += 1
                continue
            for text in (*_counted(quiet), *_told(happening, full=full)):
                screen.print(text)
        for text in _counted(quiet):
            screen.print(text)
        if finished or not follow:
            break
        time.sleep(_POLL_SECONDS)
    if agents or words or games or individuals:
        if not shown:
            asked = (*agents, *words, *individuals, *(f"game {each.start}" for each in games))
            raise InputError(f"nothing in this run matches {' and '.join(map(excerpt, asked))}")
    elif result := run.result():
        show_society(result, None)
    elif measured:
        screen.print(f"Unfinished, at game {measured.game:,}: {measures_line(measured.values)}")


def _is_quiet(exchange: Exchange) -> bool:
    return exchange.answer == "yes" or sum(1 for _ in lines_of(exchange)) <= 2


def _counted(quiet: list[int]) -> Iterator[Text]:
    if any(quiet):
        yield plain(f"… {counted(sum(quiet), 'game')} with no new label, {quiet[0]:,} of them agreed", "dim")
    quiet[:] = 0, 0


def _told(happening: Happening, *, full: bool) -> Iterator[Text]:
    heading = plain(f"game {happening.game:,}  ", "dim")
    match happening:
        case Exchange():
            first, *rest = lines_of(happening)
            yield Text.assemble(heading, plain(f"{first.sender} → {happening.agents[1]}: {first.sentence}", "bold"))
            is_brief = not full and len(rest) > _LISTED
            for line in (rest[0], rest[-2]) if is_brief else rest:
                yield plain(f"    {line.sender} {line.sentence}{_listing(line, full=full)}")
        case schema.Revised(agent=agent, word=word):
            why = _CAUSES[happening.cause].format(happening.peer)
            yield Text.assemble(
                heading, plain(f"{agent} takes {word}, {why}, as "), plain(happening.definition, "cyan")
            )
        case schema.Drifted(word=word, meaning=meaning):
            yield Text.assemble(heading, plain(f"{word} now means {meaning}", "yellow"))
        case schema.Joined(agent=agent, elder=elder):
            yield Text.assemble(
                heading, plain(f"{agent} joins" + (f", to succeed {elder}" if elder else ""), "yellow")
            )
        case schema.Left(agent=agent):
            yield Text.assemble(heading, plain(f"{agent} leaves", "yellow"))
        case schema.Measured():
            pass


def _listing(line: Line, *, full: bool) -> str:
    parts = []
    for title, names in (("yes", line.members), ("no", line.non_members)):
        listed = names if full else [*map(brief, names[:_LISTED]), *["…"] * (len(names) > _LISTED)]
        parts += [f"{title}: {', '.join(listed)}"] if names else []
    return f" ({'; '.join(parts)})" if parts else ""
