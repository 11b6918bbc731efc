"""The individuals that both sides have, and what a side stores of a meeting."""

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...alignments.links import Keys
from ...alignments.links.files import LINKS
from ...base.files import write_atomically
from ...base.records import Record
from ...ontologies.index import Ids, Index
from ...protocols.messages import LinkMode
from ...runs.folder import read_record, write_record

MEETING_FILE = "meeting.json"


class SharedNames:
    """One side's shared individuals, with the one name that each goes by."""

    def __init__(
        self, keys: list[str], ids: Ids, naming: Ids | None = None, duplicates: Mapping[int, int] = {}
    ) -> None:
        """`keys` are those that both sides have, and `ids` this side's individual for each.

        `naming` is from `name_places`. Without it, each key is a name. `duplicates` are those of `Keys`.
        """
        naming = np.arange(len(keys)) if naming is None else naming
        kept = np.flatnonzero(naming == np.arange(len(keys)))
        self.names = keys if len(kept) == len(keys) else [keys[place] for place in kept.tolist()]
        self.ids = ids[kept]
        self._merged = ids[naming >= 0], ids[naming[naming >= 0]]
        self._duplicates = duplicates

    def representatives(self, count: int) -> Ids:
        """For each of this side's individuals, the shared one that it is or is the same as; otherwise -1."""
        found = np.full(count, -1)
        found[self._merged[0]] = self._merged[1]
        found[list(self._duplicates)] = found[list(self._duplicates.values())]
        return found

    def __len__(self) -> int:
        return len(self.names)

    def of(self, individual: int) -> tuple[str, ...]:
        place = int(self._places[individual]) if individual < len(self._places) else -1
        return (self.names[place],) if place >= 0 else ()

    def find(self, key: str) -> int | None:
        return self._ids.get(key)

    @cached_property
    def in_order(self) -> Ids:
        """The ids in the order of their names, which both sides can work out."""
        return self.ids[np.array(sorted(range(len(self)), key=self.names.__getitem__), dtype=np.int64)]

    @cached_property
    def _places(self) -> Ids:
        places = np.full(int(self.ids.max(initial=-1)) + 1, -1)
        places[self.ids] = np.arange(len(self))
        return places

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(zip(self.names, self.ids.tolist(), strict=True))


def name_places(keys: Sequence[str], ours: Ids, theirs: Ids, link: LinkMode) -> Ids:
    """For each key, the position of the key that serves as its individual's name.

    Key i links `ours[i]` to `theirs[i]`, and each connected group of individuals is named by its least key. A group
    may hold several individuals of one side, which are the same if owl:sameAs joined them. Equal values of a key
    property prove no such thing, so such a group is not shared, and its keys get -1.
    """
    if not len(keys) or np.bincount(ours).max() == np.bincount(theirs).max() == 1:
        return np.arange(len(keys))
    offset = int(ours.max()) + 1
    size = offset + int(theirs.max()) + 1
    links = coo_array((np.ones(len(keys)), (ours, offset + theirs)), shape=(size, size))
    count, node_groups = connected_components(links, directed=False)
    groups, in_order = node_groups[ours], np.array(sorted(range(len(keys)), key=keys.__getitem__))
    present, firsts = np.unique(groups[in_order], return_index=True)
    least = np.full(count, -1)
    least[present] = in_order[firsts]
    if link == "key":
        least[np.bincount(node_groups) > 2] = -1
    return least[groups]


@dataclass(frozen=True, slots=True)
class Met:
    """The outcome of a meeting that one process held for both sides."""

    teacher: SharedNames
    learner: SharedNames
    learner_keys: Keys

    def __len__(self) -> int:
        return len(self.teacher)

    @classmethod
    def of(cls, teacher: dict[str, int], learner: Keys, link: LinkMode) -> "Met":
        found = learner.found_among(teacher)
        keys = list(found)
        ours, theirs = np.fromiter(map(teacher.get, keys), np.int64), np.fromiter(found.values(), np.int64)
        naming = name_places(keys, ours, theirs, link)
        return cls(SharedNames(keys, ours, naming), SharedNames(keys, theirs, naming, learner.duplicates), learner)


class _MeetingRecord(Record):
    format: Literal[1] = 1
    secret: Annotated[str, Field(pattern="^[0-9a-f]{64}$")] | None = None
    shared: list[str] | None = None
    iris: list[str] | None = None
    """After a meeting by match keys, this side's IRI for each of the shared names."""


class MeetingFile:
    """What the transcript cannot hold: this side's secret, and the shared individuals' names.

    Only its owner may read it. With no folder, nothing is stored.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._path = folder and folder / MEETING_FILE
        self._unsaved: _MeetingRecord | None = None
        self._links: str | None = None

    def secret(self) -> bytes:
        """It comes from the system, never from the seed."""
        secret = self._stored.secret
        if secret is None:
            self._stored = self._unsaved = _MeetingRecord(secret=(secret := secrets.token_hex(32)))
        return bytes.fromhex(secret)

    def shared(self, keys: Keys) -> SharedNames | None:
        """For a replay of `teach` or `align`, whose transcripts hold no meeting: the names that were stored."""
        if self._stored.shared is None or self._stored.secret is not None:
            return None
        found = {name: individual for name in self._stored.shared if (individual := keys.find(name)) is not None}
        return SharedNames(list(found), np.fromiter(found.values(), np.int64), None, keys.duplicates)

    def linked(self, index: Index) -> Keys:
        """The names that the last meeting by match keys agreed on."""
        pairs = zip(self._stored.shared or (), self._stored.iris or (), strict=False)
        return Keys(((name, index.ids[iri]) for name, iri in pairs if iri in index.ids), guessed=True)

    def keep(self, shared: SharedNames) -> None:
        self._unsaved = self._stored.model_copy(update={"shared": shared.names})

    def keep_links(self, shared: SharedNames, index: Index, table: str) -> None:
        """After a meeting by match keys. `table` is the text of links.tsv."""
        iris = [index.individuals[each] for each in shared.ids.tolist()]
        self._stored, self._links = self._stored.model_copy(update={"iris": iris}), table

    def save(self) -> None:
        if self._path is not None and self._unsaved is not None:
            write_record(self._path, self._unsaved, private=True)
        if self._path is not None and self._links is not None:
            write_atomically(self._path.with_name(LINKS), self._links)
        self._unsaved = self._links = None

    @cached_property
    def _stored(self) -> _MeetingRecord:
        if self._path is None or not self._path.exists():
            return _MeetingRecord()
        return read_record(_MeetingRecord, self._path)
