"""The terminal side of `consensus merge --ask`."""

from pathlib import Path

from rich.text import Text

from ...consensus.asking import Question, Reply
from ..terminal import brief, console, plain
from .replies import REPLIES, read_choice, say_where_saved


class TerminalRespondent:
    def __init__(self, out: Path) -> None:
        self._screen = console(stderr=True)
        self._out = out
        self._greeted = False

    def __call__(self, question: Question) -> Reply:
        screen, candidate = self._screen, question.candidate
        if not self._greeted:  # Not sooner, since a run that has all its answers asks nothing.
            self._greeted = True
            say_where_saved(screen, self._out)
        mapping = f"{brief(candidate.source)} {candidate.comparison.value} {brief(candidate.target)}"
        screen.print(Text.assemble((f"\n{question.number} of {question.count}  ", "dim"), plain(mapping, "bold")))
        for iri in (candidate.source, candidate.target):
            screen.print(plain(f"  <{iri}>", "dim"), soft_wrap=True)
        screen.print(plain(f"  proposed by {', '.join(candidate.voters)}; probability {question.probability:.2f}"))
        return read_choice(screen, "Correct?", REPLIES)
