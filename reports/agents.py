"""What `ostend agent` prints."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..agents.runs.folder import to_json
from .summaries import show_alignment, show_result, show_teacher_result
from .terminal import console, plain


def notify(text: str) -> None:
    console(stderr=True).print(plain(text, "dim"))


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
        views = {"teach": show_result, "align": show_alignment, "agent teacher": show_teacher_result}
        views[result["command"]](result, folder)
