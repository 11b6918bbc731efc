"""Each command's result.json in the terminal."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def show_any(result: Mapping[str, Any], out: Path | None) -> None:
    """For a caller that may be given any command's result. Only the view that it needs is imported."""
    match result.get("command"):
        case "link":
            from .linking import show_link_result as show
        case "consensus":
            from .consensus import show
        case "society":
            from .society import show_society as show
        case "align":
            from .dialogues import show_alignment as show
        case "agent teacher":
            from .dialogues import show_teacher_result as show
        case _:
            from .dialogues import show_result as show
    show(result, out)
