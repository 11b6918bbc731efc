"""The keys by which one side's individuals are matched with the other's."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping

import numpy as np

from ...ontologies.index import Ids, pack, unpack

MAX_KEY_LENGTH = 2000


class Keys:
    """A key that several individuals share is dropped, and so is one that is empty or too long."""

    def __init__(
        self,
        entries: Iterable[tuple[str, int]],
        *,
        spellings: Callable[[str], Iterable[str]] = lambda key: (),
        ambiguous: Iterable[str] = (),
        notes: Iterable[str] = (),
        guessed: bool = False,
        made_from: Mapping[str, Ids] = {},
        duplicates: Mapping[int, int] = {},
    ) -> None:
        """`spellings` gives the keys to try, in order, for one that is not found as it stands.

        `made_from` holds, for a property, the individuals whose links are no evidence for aligning it.
        `duplicates` holds, for an individual with no key, the one with a key that it is another record of.
        """
        self.guessed, self.made_from, self.duplicates = guessed, made_from, duplicates
        self._owners: dict[str, int] = {}
        self._spellings = spellings
        self.ambiguous = set(ambiguous)
        for key, individual in entries:
            if 0 < len(key) <= MAX_KEY_LENGTH and self._owners.setdefault(key, individual) != individual:
                self.ambiguous.add(key)
        for key in self.ambiguous:
            self._owners.pop(key, None)
        self._first: dict[int, str] = {}
        self._further: dict[int, list[str]] = {}
        for key, individual in self._owners.items():
            if self._first.setdefault(individual, key) != key:
                self._further.setdefault(individual, []).append(key)
        self.linkable: Ids = np.sort(np.fromiter(self._first, np.int64))
        self.notes = tuple(notes)
        if self.ambiguous:
            self.notes += (f"keys that fit several individuals, and so link none: {len(self.ambiguous):,}",)

    def of(self, individual: int) -> tuple[str, ...]:
        return (self._first[individual], *self._further.get(individual, ())) if individual in self._first else ()

    def entries(self) -> Iterable[tuple[str, int]]:
        return self._owners.items()

    def matched(self, learner: "Keys") -> tuple[Ids, Ids]:
        """The linked individuals' ids on each side, in our order. One that matches several is linked to none."""
        theirs = np.array([-1 if found is None else found for found in map(learner.find, self._owners)], np.int64)
        ours = np.fromiter(self._owners.values(), np.int64)
        ours, theirs = unpack(np.unique(pack(ours, theirs)[theirs >= 0]))
        single = (np.bincount(ours)[ours] == 1) & (np.bincount(theirs)[theirs] == 1)
        return ours[single], theirs[single]

    def find(self, key: str) -> int | None:
        return self._owners.get(self._own_spelling(key))

    def found_among(self, others: Mapping[str, int]) -> dict[str, int]:
        """Our individual for each of the other side's keys. A short name that fits several of theirs finds none."""
        spelt = {key: own for key in others if (own := self._own_spelling(key)) in self._owners}
        fitting = Counter(own for own, _ in {(own, others[key]) for key, own in spelt.items()})
        return {key: self._owners[own] for key, own in spelt.items() if own == key or fitting[own] == 1}

    def _own_spelling(self, key: str) -> str:
        if key in self._owners or key in self.ambiguous or len(key) > MAX_KEY_LENGTH:
            return key
        return next((other for other in self._spellings(key) if other in self._owners), key)
