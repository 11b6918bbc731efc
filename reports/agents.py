"""What `ostend agent` prints."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rich.progress import BarColumn, TaskProgressColumn, TimeRemainingColumn

from ..runs.folder import to_json
from .results import show_any
from .terminal import console, counted, notify, plain, progress_bar


class MeetingView:
    """A bar while the two sides find their shared individuals, and then how many there are."""

    def __init__(self, peer: str, *, with_bar: bool) -> None:
        columns = "Finding the shared individuals", BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
        self._peer, self._bar = peer, progress_bar(*columns, quiet=not with_bar)
        self._task = self._bar.add_task("")

    def __call__(self, done: int, total: int, shared: int | None) -> None:
        if shared is None:
            self._bar.update(self._task, completed=done, total=total)
            self._bar.start()
        else:
            self.close()
            notify(f"{counted(shared, 'individual')} shared with {self._peer}")

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def show_ending(result: Mapping[str, Any], folder: Path | None, peer: str | None, *, as_json: bool) -> None:
    """`peer` is given by an agent with several conversations, whose JSON takes one line for each."""
    if as_json and peer:
        line = {"format": result["format"], "peer": peer, "folder": folder and str(folder), "result": result}
        print(json.dumps(line), flush=True)
    elif as_json:
        print(to_json(result), end="", flush=True)
    else:
        if peer:
            console().print(plain(f"With {peer}:", "bold"))
        show_any(result, folder)
