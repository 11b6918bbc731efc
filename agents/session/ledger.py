"""A cap on the labels or guesses that an agent gives one peer, which holds across lessons and restarts."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from ...base.errors import InputError
from ...base.files import writing
from ...ontologies.index import Index
from ...protocols.messages import LessonKind
from ...runs.journal import Journal

HEADER = "ostend ledger 1"


def subjects(index: Index, kind: LessonKind, items: list[int]) -> list[str]:
    """Names for labelled items, in a form that depends neither on the link nor on the order of a file."""
    iris = index.individuals
    if kind == "class":
        return [iris[item] for item in items]
    pairs = (divmod(item, 2**32) for item in items)
    return [f"{iris[first]} {iris[second] if kind == 'property' else second}" for first, second in pairs]


class Ledger:
    """Holds a hash of each label given, so that giving one again, as a resumed dialogue does, is free."""

    def __init__(self, cap: int, path: Path) -> None:
        self.cap = cap
        self._path = path
        self._journal = Journal(path)
        self._given: set[str] = set()
        self._size_when_read = -1

    def grant(self, lesson: str, subjects: list[str], *, whole: bool = False) -> int:
        """Count labels in order while the cap allows, and say how many; with `whole`, all or none."""
        entries = [
            hashlib.sha256(f"{lesson} {subject}".encode(errors="replace")).hexdigest()[:24] for subject in subjects
        ]
        with self._up_to_date():
            fresh: dict[str, None] = {}
            granted = 0
            for entry in entries:
                if entry not in self._given and entry not in fresh:
                    if len(self._given) + len(fresh) >= self.cap:
                        break
                    fresh[entry] = None
                granted += 1
            if whole and granted < len(entries):
                return 0
            self._journal.append(fresh)
            self._given.update(fresh)
            return granted

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        """Other conversations with the same peer, in this process or another, draw on the same cap."""
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._path}.lock"):
                if not self._path.exists():
                    self._journal.replace([HEADER, *sorted(self._given)])
                if self._path.stat().st_size != self._size_when_read:
                    lines = self._journal.recover()
                    if lines[:1] != [HEADER]:
                        raise InputError(f"{self._path} is not a ledger that this version of ostend can read")
                    self._given = set(lines[1:])
                yield
                self._size_when_read = self._path.stat().st_size
