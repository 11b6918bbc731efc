import re
from pathlib import Path
from typing import Any

import click

from . import options

run_folder = click.argument("run", type=options.PATH)


class _NumberRange(click.ParamType):
    name = "range"

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> range:
        found = re.fullmatch(r"([0-9]{1,9})(?:-([0-9]{1,9}))?", value.strip())
        if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]):
            self.fail(f"{value!r} is neither a number, such as 3, nor a range, such as 2-5", param, ctx)
        return range(int(found[1]), int(found[2] or found[1]) + 1)


@click.group("log", short_help="Read a run as a conversation or a page, or replay it.")
def command() -> None:
    """Look into a run. RUN is the folder that --out wrote, or the one that holds a compose run's two folders."""


@command.command(short_help="Print the dialogue, with the definition after each round.")
@run_folder
@click.option(
    "--class", "classes", multiple=True, metavar="NAME", help="Only the lesson on this class or property."
)
@click.option("--round", "rounds", type=_NumberRange(), multiple=True, metavar="N[-M]", help="Only these rounds.")
@click.option(
    "--individual", "individuals", multiple=True, metavar="NAME", help="Only what was said about it, and why."
)
@click.option("--agent", "agents", multiple=True, metavar="NAME", help="In a society, only this agent's games.")
@click.option("--word", "words", multiple=True, metavar="WORD", help="In a society, only the games about it.")
@click.option(
    "--game", "games", type=_NumberRange(), multiple=True, metavar="N[-M]", help="In a society, only these games."
)
@click.option("-f", "--follow", is_flag=True, help="Keep printing until the dialogue ends.")
@click.option("--full", is_flag=True, help="Every name as it was sent, every step and every explanation.")
def show(run: Path, follow: bool, full: bool, **filters: Any) -> None:
    """Print the dialogue in RUN as a conversation, with the definition after each round.

    A NAME is an IRI or a local name. Each filter may be repeated.

    \b
    Examples:
      ostend log show runs/dessert --round 2-4
      ostend log show runs/aligned --class Accepted_Paper --individual paper17
      ostend log show results/restaurant --follow
      ostend log show runs/zoo --agent a3 --word Mammal
    """
    from ..reports.logs.selection import LogFilter
    from ..reports.logs.show import show_log

    show_log(run, LogFilter(**filters), follow=follow, full=full)


@command.command(short_help="Write one self-contained page about a run.")
@run_folder
@click.option("-o", "--out", type=options.PATH, metavar="FILE", help="Write here, in place of RUN/report.html.")
def html(run: Path, out: Path | None) -> None:
    """Write a page about RUN that works offline, and print its path.

    The page holds the learner's definitions and facts about disputed individuals, so it is not for the peer.
    """
    from ..reports.page.writing import write_page
    from ..reports.terminal import console, plain

    console().print(plain(write_page(run, out)), soft_wrap=True)


@command.command(short_help="Run the learner again against the recorded teacher.")
@run_folder
@click.option(
    "--learner", type=options.PATH, multiple=True, metavar="FILE", help="In place of the recorded ontology files."
)
@click.option("--links", type=options.PATH, metavar="FILE", help="In place of the recorded file of links.")
@click.option("--load-parts", is_flag=True, help="Import the proposers and other parts of your own that RUN names.")
def replay(run: Path, learner: tuple[Path, ...], links: Path | None, load_parts: bool) -> None:
    """Run the learner again against the teacher recorded in RUN, with no server and no teacher's ontology.

    Exits with 0 if every message is the same. Otherwise it shows the first that differs, is missing or is out of
    turn, and exits with 1. Another version of ostend may ask other questions; then it says so, and exits with 2.
    """
    from ..agents import replay as replays
    from ..reports.logs.runs import only_run
    from ..runs.folder import read_manifest

    folder = only_run(run).home
    count = replays.replay(folder, learner, links, load_parts=load_parts)
    other = replays.other_version(read_manifest(folder))
    click.echo(f"All {count:,} messages are the same{other and f', though {other}'}.")
