"""The terminal side of `learn --interactive`."""

from pathlib import Path

from rich.text import Text

from ...agents.interactive import Answer
from ...base.errors import InputError
from ...ontologies.explanations import main_facts
from ...ontologies.model.concepts import Concept
from ...ontologies.notation import manchester
from ...ontologies.vocabulary import Vocabulary
from ..terminal import console, counted, plain
from .replies import REPLIES, read_choice, read_line, say_where_saved


class TerminalTeacher:
    def __init__(self, vocabulary: Vocabulary, out: Path) -> None:
        self._vocabulary = vocabulary
        self._screen = console(stderr=True)
        self._shown: Concept | None = None
        self._said_settled = False
        say_where_saved(self._screen, out)

    def first_members(self) -> list[int]:
        self._screen.print("Name a few members of the class, one a line, then an empty line.")
        members = []
        while name := read_line(self._screen, "member> "):
            try:
                members.append(self._vocabulary.index.ids[self._vocabulary.find(name, "individual")])
            except InputError as error:
                self._screen.print(plain(error, "yellow"))
        return members

    def show(self, definition: Concept, members: int, labels: int, errors: int) -> None:
        if definition != self._shown:
            self._shown, self._said_settled = definition, False
            standing = f"  ({counted(members, 'member')}; fits {labels - errors:,} of {counted(labels, 'label')})"
            text = plain(manchester(definition, self._vocabulary), "bold cyan")
            self._screen.print(Text.assemble("\nDefinition: ", text, (standing, "dim")))

    def ask(self, individual: int, guess: bool, *, settled: bool) -> Answer | None:
        if settled and not self._said_settled:
            self._said_settled = True
            self._screen.print("No rival definition is left. Quit now, or go on with spot checks.", style="green")
        iri = self._vocabulary.index.individuals[individual]
        self._screen.print(
            Text.assemble("\n", plain(self._vocabulary.label(iri), "bold"), plain(f"  <{iri}>", "dim"))
        )
        for fact in main_facts(self._vocabulary, individual):
            self._screen.print(plain(f"  {fact}"))
        reply = read_choice(self._screen, f"A member? The definition says {'yes' if guess else 'no'}.", REPLIES)
        return None if reply == "quit" else reply
