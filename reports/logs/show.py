"""`ostend log show`: finds the run, and chooses the view that suits it."""

import time
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from ...base.errors import InputError
from ..results import show_any
from ..terminal import console, notify, plain
from .conversation import show_conversation
from .runs import DIALOGUES, UNEXPORTED, StoredRun, find_runs, only_run, require_runs
from .selection import LogFilter
from .society import show_games
from .tail import POLL_SECONDS


def show_log(path: Path, selection: LogFilter, *, follow: bool = False, full: bool = False) -> None:
    """`full` gives every message, every name as it was sent, every step and every explanation."""
    if follow and not find_runs(path):
        notify(f"Waiting for a run to start in {path} …")
        while not find_runs(path):
            time.sleep(POLL_SECONDS)
    if not (follow or selection) and len(runs := require_runs(path)) > 1:
        _list_runs(path, runs)
        return
    run = only_run(path)
    command = run.manifest.command
    if command == "society":
        show_games(run, selection, follow=follow, full=full)
    elif selection.agents or selection.words or selection.games:
        raise InputError(f"--agent, --word and --game are for a society, and {path} holds none")
    elif command in (*DIALOGUES, "learn"):
        show_conversation(run, selection, follow=follow, full=full)
        if run.is_behind:
            console().print(f"Warning: {UNEXPORTED}", style="yellow")
    elif command in ("consensus", "link") and not selection and (result := run.result()):
        show_any(result, run.path)
    else:
        state = "a run" if run.finished else "an unfinished run"
        raise InputError(f"{run.path} holds {state} of `ostend {command}`, which keeps no dialogue")


def _list_runs(path: Path, runs: Sequence[StoredRun]) -> None:
    screen = console()
    screen.print(plain(f"{path} holds {len(runs):,} runs. Name one to see it:"))
    width = max(len(str(run.path)) for run in runs)
    for run in runs:
        result = run.result()
        status = "unfinished" if result is None else result.get("status", "finished")
        screen.print(
            Text.assemble(plain(f"  {run.path!s:<{width}}  ", "bold"), plain(f"{run.manifest.command}, {status}"))
        )
