"""Reading what a person types. Prompts go to standard error, which leaves --json clean."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

from rich.console import Console

from ...base.wording import printable
from ..terminal import plain

REPLIES = ("yes", "no", "skip", "undo", "quit")
T = TypeVar("T", bound=str)


def say_where_saved(screen: Console, out: Path) -> None:
    screen.print(plain(f"Answers are saved in {out}; the same command resumes from them.", "dim"))


def read_line(screen: Console, prompt: str) -> str | None:
    """None at the end of the input."""
    screen.print(prompt, end="")
    try:
        return input().strip()  # Unlike sys.stdin, it works in a notebook too.
    except EOFError:
        screen.print()
        return None


def read_choice(screen: Console, question: str, choices: Sequence[T]) -> T:
    """Asks until the start of a choice is typed. The end of the input gives the last one."""
    menu = " ".join(f"[{choice[0]}]{choice[1:]}" for choice in choices)
    while (typed := read_line(screen, f"{printable(question)} {menu} > ")) is not None:
        for choice in choices:
            if typed and choice.startswith(typed.lower()):
                return choice
        letters = [choice[0] for choice in choices]
        screen.print(f"Type {', '.join(letters[:-1])} or {letters[-1]}.", style="yellow")
    return choices[-1]
