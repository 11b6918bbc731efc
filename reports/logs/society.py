"""A society's games as text."""

import time
from collections.abc import Iterable, Iterator, Sequence

from rich.text import Text

from ...base.errors import InputError
from ...base.wording import excerpt
from ...societies import schema
from ..results.society import measures_line, show_society
from ..terminal import console, counted, plain
from .games import Exchange, Happening, History
from .runs import StoredRun
from .selection import LogFilter, is_meant
from .speech import names_text
from .tail import POLL_SECONDS

_LONGEST_GAME = 6
"""Of an exchange with more lines, which is a lesson, only the start and the outcome are shown."""
_CAUSES = {
    "sight": "from what it sees",
    "repair": "after a game with {}",
    "lesson": "after a lesson from {}",
    "answer": "in answer to {}",
}


def show_games(run: StoredRun, selection: LogFilter, *, follow: bool, full: bool) -> None:
    """Games that taught nobody anything are only counted, unless `full`, a game or an individual asks for them."""
    if selection.rounds:
        raise InputError("a society has games and no rounds; use --game")
    screen, history, is_empty, measured = console(), History(run.home), True, None
    shows_all = full or selection.games or selection.individuals
    skipped: list[bool] = []
    while True:
        finished = run.finished
        for happening in history.read():
            measured = happening if isinstance(happening, schema.Measured) else measured
            if not _passes(happening, selection):
                continue
            is_empty = False
            if isinstance(happening, Exchange) and not shows_all and _taught_nothing(happening):
                skipped.append(happening.answer == "yes")
            else:
                screen.print(*_count_of(skipped), *_lines(happening, full=full), sep="\n")
                skipped.clear()
        if skipped:
            screen.print(*_count_of(skipped))
            skipped.clear()
        if finished or not follow:
            break
        time.sleep(POLL_SECONDS)
    if selection:
        if is_empty:
            games = (f"game {each.start}" for each in selection.games)
            asked = (*selection.agents, *selection.words, *selection.classes, *selection.individuals, *games)
            raise InputError(f"nothing in this run matches {' and '.join(map(excerpt, asked))}")
    elif result := run.result():
        show_society(result, None)
    elif measured:
        screen.print(f"Unfinished, at game {measured.game:,}: {measures_line(measured.values)}")


def _passes(happening: Happening, selection: LogFilter) -> bool:
    if selection.games and not any(happening.game in games for games in selection.games):
        return False
    agents, words = selection.agents, selection.words + selection.classes
    match happening:
        case Exchange():
            is_wanted = _matches(agents, happening.agents) and _matches(words, [happening.word])
            return is_wanted and (not selection.individuals or _mentions(happening, selection))
        case _ if selection.individuals:
            return False
        case schema.Revised(agent=agent, word=word):
            return happening.cause != "hearing" and _matches(agents, [agent]) and _matches(words, [word])
        case schema.Drifted(word=word):
            return not agents and _matches(words, [word])
        case schema.Joined(agent=agent) | schema.Left(agent=agent):
            return happening.game > 0 and _matches(agents, [agent])
        case schema.Measured():
            return False


def _matches(typed: Sequence[str], names: Iterable[str]) -> bool:
    return not typed or any(is_meant(wanted, name) for name in names for wanted in typed)


def _mentions(exchange: Exchange, selection: LogFilter) -> bool:
    named = [name for _, speech in exchange.speeches() for group in speech.groups for name in group.names]
    return any(map(selection.wants_name, [exchange.claim.individual, *named] if exchange.claim else named))


def _taught_nothing(exchange: Exchange) -> bool:
    return exchange.answer == "yes" or len(list(exchange.speeches())) <= 2


def _count_of(agreements: list[bool]) -> list[Text]:
    """A line for games that were skipped, if there were any."""
    text = f"… {counted(len(agreements), 'game')} with no new label, {sum(agreements):,} of them agreed"
    return [plain(text, "dim")] if agreements else []


def _lines(happening: Happening, *, full: bool) -> Iterator[Text]:
    heading = plain(f"game {happening.game:,}  ", "dim")
    match happening:
        case Exchange():
            (_, opening), *rest = happening.speeches()
            yield heading + plain(f"{' → '.join(happening.agents)}: {opening.sentence}", "bold")
            for speaker, speech in rest if full or len(rest) <= _LONGEST_GAME else (rest[0], rest[-2]):
                groups = "; ".join(f"{g.heading}: {names_text(g.names, full=full)}" for g in speech.groups)
                yield plain(f"    {speaker}: {speech.sentence}") + plain(groups and f" ({groups})", "dim")
        case schema.Revised(agent=agent, word=word):
            why = _CAUSES[happening.cause].format(happening.peer)
            yield heading + plain(f"{agent} takes {word}, {why}, as ") + plain(happening.definition, "cyan")
        case schema.Drifted(word=word, meaning=meaning):
            yield heading + plain(f"{word} now means {meaning}, for {_groups(happening.groups)}", "yellow")
        case schema.Joined(agent=agent, elder=elder):
            yield heading + plain(f"{agent} joins" + (f", to succeed {elder}" if elder else ""), "yellow")
        case schema.Left(agent=agent):
            yield heading + plain(f"{agent} {'falls silent, and ' * happening.silent}leaves", "yellow")


def _groups(names: Sequence[str]) -> str:
    return f"the group{'s' * (len(names) > 1)} {', '.join(names)}"
