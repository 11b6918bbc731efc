"""The decisions on one alignment: in the run's own file, which several reviews may share, or only in memory."""

import shlex
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..alignments.matching.candidates import RowKey
from ..alignments.matching.decision_format import DECISIONS
from ..alignments.matching.decision_lines import DecisionLines
from ..alignments.matching.decisions import Decision, Intake, Verdict, intake, next_time
from ..alignments.matching.inputs import Matching
from ..base.errors import InputError
from ..base.files import reading, write_atomically
from ..base.judges import Labeller
from ..base.options import option
from .folder import PATIENCE, REVERSE, locked, retire

EXPORTS = (
    "alignment.ttl", "alignment.edoal", "alignment.rdf", "mappings.sssom.tsv", "expressions.ttl", "queries",
    "translate.sparql", "translate-individuals.sparql", "ontology.ttl",
)  # fmt: skip
"""The files that state rows, and that a new decision may therefore make wrong."""


class DecisionLog:
    """`decisions` are those so far, for an alignment that has no `run` folder."""

    def __init__(self, matching: Matching, run: Path | None = None, decisions: Sequence[Decision] = ()) -> None:
        self.has_earlier_releases = False
        """Whether a line about an unknown term is a stale decision, and not a mistake."""
        self._format, self._run = matching.decision_format, run
        self._known = [target for each in matching.candidates for target in (each.target, each.fallback) if target]
        self._decisions = tuple(decisions)
        self._content: bytes | None = None
        self._own_notes: list[str] = []
        self._given_notes: list[str] = []

    @property
    def notes(self) -> list[str]:
        return list(dict.fromkeys(self._own_notes + self._given_notes))

    def current(self) -> tuple[Decision, ...]:
        """Every decision so far, with any that another review or an editor has added to the file."""
        if self._run and (content := _content(self._run / DECISIONS)) != self._content:
            decisions, self._own_notes = self._format.decisions(
                self._own_lines(self._run), self._run / DECISIONS, self._known, with_gone=self.has_earlier_releases
            )
            self._decisions, self._content = tuple(decisions), content
        return self._decisions

    def decide(self, key: RowKey, verdict: Verdict, by: str = "", labeller: Labeller = "person") -> None:
        with self.held():
            labels = next((each.labels for each in self.current() if each.key == key), ("", ""))
            self._add([Decision(key, verdict, next_time(self.current()), "", by, labeller, labels)])

    def take_in(self, path: Path) -> Intake:
        """Add those of another file's decisions that are later than the run's own."""
        file = DecisionLines.read(path)
        if self._format.is_reversed(file):
            raise InputError(f"{path} is for the other direction of this alignment; {self._other_way(path)}")
        given, self._given_notes = self._format.decisions(
            file, path, self._known, with_gone=self.has_earlier_releases
        )
        with self.held():
            found = intake(self.current(), given)
            self._add([decision for decision, _ in found.taken])
        return found

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other reviews from deciding. The lock is beside the file itself, which two runs may link to."""
        if self._run is None:
            yield
            return
        path = (self._run / DECISIONS).resolve()
        with locked(path.with_name(f".{path.name}.lock"), PATIENCE):
            yield

    def _add(self, decisions: Sequence[Decision]) -> None:
        if self._run and decisions:
            text = self._format.extended(self._own_lines(self._run), decisions)
            # In this order, no interruption leaves an export that contradicts a saved decision.
            retire(self._run, EXPORTS)
            write_atomically((self._run / DECISIONS).resolve(), text)
            self._content = text.encode()
        self._decisions += tuple(decisions)

    def _own_lines(self, run: Path) -> DecisionLines:
        return DecisionLines.read(run / DECISIONS, default=self._format.header)

    def _other_way(self, path: Path) -> str:
        run = self._run or Path("RUN")
        is_reverse = run.resolve().name == REVERSE
        other = (run.parent if run.name == REVERSE else run.resolve().parent) if is_reverse else run / REVERSE
        command = f"ostend review {shlex.quote(str(other))} --decisions {shlex.quote(str(path))}"
        if (other / "run.json").exists():
            return f"apply it with `{command}`"
        return f"swap the two ontologies, or align with {option('both_ways', True)} and apply it to {other}"


def _content(path: Path) -> bytes | None:
    if path.is_symlink() and not path.resolve().parent.is_dir():
        raise InputError(f"{path} is a link to {path.resolve()}, whose folder does not exist")
    if not path.exists():
        return None
    with reading(path):
        return path.read_bytes()
