"""What `ostend agent` prints."""

import json
from collections.abc import Mapping
from typing import Any

from ..agents.runs.folder import FORMAT
from ..agents.xmpp.seats import Concluded
from .summaries import show_alignment, show_result, show_teacher_result
from .terminal import console, plain


def notify(text: str) -> None:
    console(stderr=True).print(plain(text, "dim"))


def show_concluded(concluded: Concluded, *, named: bool) -> None:
    if named:
        console().print(plain(f"With {concluded.peer}:", "bold"))
    views = {"teach": show_result, "align": show_alignment, "agent teacher": show_teacher_result}
    views[concluded.result["command"]](concluded.result, concluded.folder)


def json_line(concluded: Concluded) -> str:
    """For an agent with several conversations, which prints one line as each ends."""
    folder = concluded.folder and str(concluded.folder)
    line: Mapping[str, Any] = {
        "format": FORMAT,
        "peer": concluded.peer,
        "folder": folder,
        "result": concluded.result,
    }
    return json.dumps(line)
