"""A person at the terminal, or in a notebook, as a judge."""

from rich.text import Text

from ...base.errors import InputError
from ...base.judges import Question, StopAsking, TakeBack
from ...ontologies.vocabulary import Vocabulary
from ..terminal import console, plain
from .replies import REPLIES, read_choice, read_line


class TerminalJudge:
    """The judge that shows each card and reads a person's reply: yes, no, skip, undo or quit.

    >>> ostend.teach(ostend.TerminalJudge(), "shop.ttl", "Novel", out="novels")  # doctest: +SKIP
    """

    labeller = "person"

    def __init__(self, name: str = "terminal") -> None:
        """`name` is stored with each answer."""
        self.name = name
        self._screen = console(stderr=True)
        self._basis = ""

    def __call__(self, question: Question) -> bool | None:
        if question.basis and question.basis != self._basis:
            self._basis = question.basis
            self._screen.print(Text.assemble("\nSo far: ", plain(question.basis, "bold cyan")))
        heading, *facts = question.text.split("\n")
        self._screen.print(Text.assemble("\n", plain(heading, "bold")))
        for fact in facts:
            self._screen.print(plain(fact))
        guess = "Your answer?" if question.guess is None else f"The guess is {'yes' if question.guess else 'no'}."
        match read_choice(self._screen, guess, REPLIES):
            case "quit":
                raise StopAsking
            case "undo":
                raise TakeBack
            case reply:
                return None if reply == "skip" else reply == "yes"

    def first_members(self, vocabulary: Vocabulary) -> list[str]:
        """A person can name members, which saves the questions that would find some."""
        self._screen.print("Name a few members of the class, one a line, then an empty line.")
        members = []
        while name := read_line(self._screen, "member> "):
            try:
                members.append(
                    vocabulary.index.individuals[vocabulary.index.ids[vocabulary.find(name, "individual")]]
                )
            except InputError as error:
                self._screen.print(plain(error, "yellow"))
        return members
