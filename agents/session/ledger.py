"""A cap on the labels or guesses that an agent gives one peer, which holds across lessons and restarts."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate, chain, product
from math import prod
from pathlib import Path

import numpy as np
from filelock import FileLock

from ...base.errors import InputError
from ...base.files import writing
from ...ontologies.index import Ids, Index
from ...protocols.messages import LessonKind
from ...runs.journal import Journal

HEADER = "ostend ledger 2"
_FIRST_HEADER = "ostend ledger 1"
"""That version has only single labels, in the same form."""


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:24]


class Population:
    """The individuals that a complete list is about."""

    def __init__(self, iris: Iterable[str]) -> None:
        self.iris = {_hashed(iri): iri for iri in iris}
        self.hashes = " ".join(sorted(self.iris))
        self.id = _hashed(self.hashes)


class Ledger:
    """Holds a hash of each label given, so that giving one again, as a resumed dialogue does, is free.

    A line is `LABEL`, `population ID INDIVIDUAL…` or `list LESSON POPULATION COST`, in hashes but for the cost.
    """

    def __init__(self, cap: int, path: Path) -> None:
        self.cap = cap
        self._path = path
        self._journal = Journal(path)
        self._size_when_read = -1
        self._read([])

    @property
    def spent(self) -> int:
        with self._up_to_date():
            return self.cap - self._left

    def grant(self, lesson: str, subjects: Iterable[str], *, whole: bool = False) -> int:
        """Count labels in order while the cap allows, and say how many; with `whole`, all or none.

        A subject is an IRI, or an IRI, a space and either another IRI or the code of a value.
        """
        with self._up_to_date():
            fresh: dict[str, None] = {}
            granted = 0
            for subject in subjects:
                entry = _hashed(f"{lesson} {subject}")
                if entry not in self._given and entry not in fresh and not self._is_listed(lesson, subject):
                    if len(fresh) >= self._left:
                        if whole:
                            return 0
                        break
                    fresh[entry] = None
                granted += 1
            self._append(list(fresh))
            return granted

    def grant_list(self, lesson: str, population: Population, arity: int) -> bool:
        """Count a label for every individual or, with an arity of 2, for every pair, if the cap allows them all."""
        with self._up_to_date():
            key, everybody = _hashed(f"{lesson} {arity}"), population.iris.keys()
            earlier = [self._populations[each] for each in self._lists.get(key, ())]
            if arity == 2:
                cost = len(everybody) ** 2 - max((len(everybody & each) for each in earlier), default=0) ** 2
            else:
                unlisted = everybody - set().union(*earlier) if earlier else everybody
                cost = len(unlisted)
                if self._given and cost - len(self._given) <= self._left:
                    cost -= sum(_hashed(f"{lesson} {population.iris[each]}") in self._given for each in unlisted)
            if cost > max(self._left, 0):
                return False
            if cost:
                is_new = population.id not in self._populations
                self._append([f"population {population.id} {population.hashes}"] if is_new else [])
                self._append([f"list {key} {population.id} {cost}"])
            return True

    @property
    def _left(self) -> int:
        return self.cap - len(self._given) - self._cost_of_lists

    def _is_listed(self, lesson: str, subject: str) -> bool:
        ends = subject.split(" ")
        lists = self._lists.get(_hashed(f"{lesson} {len(ends)}"), ())
        return any(self._populations[each].issuperset(map(_hashed, ends)) for each in lists)

    def _append(self, lines: list[str]) -> None:
        self._journal.append(lines)
        self._take_in(lines)

    def _read(self, lines: list[str]) -> None:
        self._lines: list[str] = []
        self._given: set[str] = set()
        self._populations: dict[str, frozenset[str]] = {}
        self._lists: dict[str, list[str]] = defaultdict(list)
        self._cost_of_lists = 0
        self._take_in(lines)

    def _take_in(self, lines: list[str]) -> None:
        self._lines += lines
        for line in lines:
            match line.split():
                case []:
                    pass
                case [label]:
                    self._given.add(label)
                case ["population", name, *individuals]:
                    self._populations[name] = frozenset(individuals)
                case ["list", key, name, cost] if name in self._populations and cost.isdecimal():
                    self._lists[key].append(name)
                    self._cost_of_lists += int(cost)
                case _:
                    raise InputError(f"{self._path} is damaged, so the count under the cap is not known")

    @contextmanager
    def _up_to_date(self) -> Iterator[None]:
        """Other conversations with the same peer, in this process or another, draw on the same cap."""
        with writing(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(f"{self._path}.lock"):
                if not self._path.exists():
                    self._journal.replace([HEADER, *self._lines])
                if self._path.stat().st_size != self._size_when_read:
                    lines = self._journal.recover()
                    if lines[:1] == [_FIRST_HEADER]:
                        self._journal.replace([HEADER, *lines[1:]])
                    elif lines[:1] != [HEADER]:
                        raise InputError(f"{self._path} is not a ledger that this version of ostend can read")
                    self._read(lines[1:])
                yield
                self._size_when_read = self._path.stat().st_size


class Allowance:
    """A ledger as one conversation draws on it.

    `representatives` gives the individual that stands for each of this side's, or -1 if it cannot be named. A peer
    may declare several to be the same, and a label on such a group is counted for each of them.
    """

    def __init__(self, ledger: Ledger, index: Index, representatives: Ids) -> None:
        self.ledger = ledger
        self._iris, self._representatives = index.individuals, representatives
        self._others: dict[int, list[int]] = defaultdict(list)
        merged = (representatives >= 0) & (representatives != np.arange(len(representatives)))
        for individual in np.flatnonzero(merged).tolist():
            self._others[int(representatives[individual])].append(individual)

    def grant(self, lesson: str, kind: LessonKind, items: Sequence[int], *, whole: bool = False) -> int:
        """How many of the items may be labelled, from the first on."""
        ends = [self._ends(kind, item) for item in items]
        subjects = chain.from_iterable(map(" ".join, product(*each)) for each in ends)
        granted = self.ledger.grant(lesson, subjects, whole=whole)
        return sum(total <= granted for total in accumulate(prod(map(len, each)) for each in ends))

    def grant_list(self, lesson: str, kind: LessonKind) -> bool:
        """Whether the cap allows a complete list. Its cost does not depend on what is in it."""
        return self.ledger.grant_list(lesson, self._population, 2 if kind == "property" else 1)

    @cached_property
    def _population(self) -> Population:
        return Population(self._iris[each] for each in np.flatnonzero(self._representatives >= 0).tolist())

    def _ends(self, kind: LessonKind, item: int) -> list[list[str]]:
        """Names that depend neither on the link nor on the order of a file."""
        if kind == "class":
            return [self._group(item)]
        first, second = divmod(item, 2**32)
        return [self._group(first), self._group(second) if kind == "property" else [str(second)]]

    def _group(self, individual: int) -> list[str]:
        return [self._iris[each] for each in (individual, *self._others.get(individual, ()))]
