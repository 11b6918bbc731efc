"""Exact keys that one side derives from its own data, so that two records of one thing share some of them.

Nothing here knows the other side's columns: a key is a few values, words or linked neighbours, with no field names.
Both sides must derive keys alike, so a change here is a change to the protocol.
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np

from ..ontologies.model.iris import ROW
from ..ontologies.vocabulary import Vocabulary
from .facts import facts_of
from .texts import Texts

VALUE_ROUNDS = 3
"""The rounds after these are of linked neighbours."""
_IN_TRIPLES, _IN_PAIRS = 5, 6
"""How many of an individual's rarest values are combined."""
_BANDS, _WORDS_A_BAND = 6, 5
_ANCHORS, _ANCHORS_WITH_WORDS, _WORDS_WITH_ANCHORS = 5, 3, 3
_COMMON_SHARES, _LEAST_COMMON, _MOST_WORDS = (0.03, 0.12), 5, 8
"""A word is common if such a share of the records have it. Two shares, as the sides may differ near either one."""
_BY_CHANCE = 0.02
"""A key is too common if a graph like this one would be expected to hold this many strangers with it."""
_CLASHES, _CLASHES_OF_NEIGHBOURS = 0.02, 0.3
_MOST_REPEATED = 0.2
_FEWEST_INDIVIDUALS = 1000
"""A small graph may meet a large one, so its keys must be rare among this many."""
_NEIGHBOUR = -1


class _Item(NamedTuple):
    """A value, a word or a linked neighbour. `chance` is the probability that a stranger has it too."""

    chance: float
    text: str
    field: int


_Key = tuple[_Item, ...]
_Made = Iterator[tuple[int, _Key]]


def is_iri(key: str) -> bool:
    return key.startswith("<")


class MatchKeys:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._index, texts = vocabulary.index, Texts()
        self._facts = facts = facts_of(vocabulary, texts)
        self._spellings = list(map(str, texts.meanings))
        kept = ~facts.serial[facts.fields]
        columns = (each[kept].tolist() for each in (facts.subjects, facts.fields, facts.values))
        self._rows: list[tuple[int, int, int]] = list(zip(*columns, strict=True))
        self._size = max(self._index.named_count, _FEWEST_INDIVIDUALS)
        self._is_own = [len(path) == 1 for path in facts.paths]
        self._with_own = {individual for individual, field, _ in self._rows if self._is_own[field]}
        self._given: dict[str, frozenset[int]] = {}
        """The fields of each key of the rounds so far."""

    def of_round(self, number: int, linked: Mapping[int, int]) -> dict[str, int]:
        """The keys of the individuals that are not yet `linked`, which gives the number of each link."""
        if number < VALUE_ROUNDS:
            made = (self._triples, self._bands, self._pairs)[number]()
            keys = _telling((each for each in made if self._describes(*each)), _CLASHES)
        else:
            keys = _telling(self._with_neighbours(linked), _CLASHES_OF_NEIGHBOURS)
        if number == 0:  # A row's IRI is made from its file's name, so it identifies nothing outside it.
            iris = self._index.ids.items()
            keys |= {f"<{iri}>": (each, frozenset()) for iri, each in iris if not iri.startswith(ROW)}
        # One side's whole record may be the other's pair, so only the keys of neighbours are never repeated.
        spent = self._given if number >= VALUE_ROUNDS else ()
        fresh = {key: each for key, (each, _) in keys.items() if each not in linked and key not in spent}
        self._given |= {key: keys[key][1] for key in fresh}
        return fresh

    def properties_in_all(self, keys: Iterable[str]) -> set[str]:
        """The properties without which none of these keys could have been made."""
        paths = self._facts.paths
        used = (
            {iri for field in self._given[key] - {_NEIGHBOUR} for step in paths[field] for iri in step.split(" ")}
            for key in keys
        )
        return set.intersection(*used)

    def _triples(self) -> _Made:
        """Also all of an individual's own values, which may be only a name."""
        for individual, values in self._values.items():
            own = tuple(item for item in values if self._is_own[item.field])
            yield from ((individual, key) for key in {*combinations(values[:_IN_TRIPLES], 3), own})

    def _bands(self) -> _Made:
        """Weighted MinHash: two records share a band as often as they share their rare words, in any fields."""
        holders = Counter(word.text for words in self._words.values() for word in words)
        size = _BANDS * _WORDS_A_BAND
        digests = b"".join(hashlib.shake_128(text.encode(errors="replace")).digest(4 * size) for text in holders)
        weights = np.log1p(self._size / np.array(list(holders.values())))
        draws = -np.log((np.frombuffer(digests, "<u4").reshape(-1, size) + 0.5) / 2**32) / weights[:, None]
        rows = {text: row for row, text in enumerate(holders)}
        for individual, words in self._words.items():
            if len(words) > 2:
                winners = draws[[rows[word.text] for word in words]].argmin(axis=0).reshape(_BANDS, -1)
                bands = {frozenset(band) for band in winners.tolist()}
                yield from ((individual, tuple(words[at] for at in band)) for band in bands if len(band) > 1)

    def _pairs(self) -> _Made:
        """Also single values, of which only the likes of a phone number are rare enough."""
        yield from self._without_common_words()
        for individual, values in self._values.items():
            for size in (1, 2):
                yield from ((individual, key) for key in combinations(values[:_IN_PAIRS], size))

    def _without_common_words(self) -> _Made:
        """All of an individual's own words, but for common ones such as Ltd or Road, in which sources differ."""
        holders = Counter(word.text for words in self._words.values() for word in words)
        limits = [max(share * len(self._words), _LEAST_COMMON) for share in _COMMON_SHARES]
        for individual, words in self._words.items():
            own = [word for word in words if self._is_own[word.field]]
            keys = {tuple(word for word in own if holders[word.text] < limit) for limit in limits}
            yield from ((individual, key) for key in keys if 1 < len(key) <= _MOST_WORDS)

    def _with_neighbours(self, linked: Mapping[int, int]) -> _Made:
        """Two linked neighbours, or one and a word. Those with the fewest unlinked neighbours tell most."""
        around: dict[int, list[_Item]] = defaultdict(list)
        for anchor, number in linked.items():
            neighbours = [each for each in self._neighbours.get(anchor, ()) if each not in linked]
            for each in neighbours:
                around[each].append(_Item(len(neighbours) / self._size, f"#{number}", _NEIGHBOUR))
        for individual, anchors in around.items():
            anchors.sort()
            words = [word for word in self._words.get(individual, ()) if self._is_own[word.field]]
            yield from ((individual, pair) for pair in combinations(anchors[:_ANCHORS], 2))
            for anchor in anchors[:_ANCHORS_WITH_WORDS]:
                yield from ((individual, (anchor, word)) for word in words[:_WORDS_WITH_ANCHORS])

    def _describes(self, individual: int, key: _Key) -> bool:
        """Whether the key is rare, and is not just the key of one of the individual's parts or neighbours."""
        is_rare = math.prod(item.chance for item in key) * self._size < _BY_CHANCE
        return is_rare and (individual not in self._with_own or any(self._is_own[item.field] for item in key))

    @cached_property
    def _values(self) -> dict[int, list[_Item]]:
        letters = [text.replace(" ", "") for text in self._spellings]
        return self._items("=", ((individual, field, letters[value]) for individual, field, value in self._rows))

    @cached_property
    def _words(self) -> dict[int, list[_Item]]:
        words, borrowed = list(map(str.split, self._spellings)), self._facts.borrowed.tolist()
        rows = (row for row in self._rows if not borrowed[row[1]])
        return self._items("~", ((each, field, word) for each, field, value in rows for word in words[value]))

    def _items(self, mark: str, rows: Iterable[tuple[int, int, str]]) -> dict[int, list[_Item]]:
        """For each individual, rarest first."""
        rows = list(dict.fromkeys(rows))
        counts = Counter((field, text) for _, field, text in rows)
        seen = Counter((field, count) for (field, _), count in counts.items() if count < 3)
        items = {}
        for (field, text), count in counts.items():
            # Good and Turing's estimate of how often a value that was seen once would come again. A long one
            # hardly would, and a short one is never rare, whatever this graph suggests.
            again = min((2 * seen[field, 2] + 0.5) / (seen[field, 1] + 1), 1) * 0.05 ** max(len(text) / 8 - 1, 0)
            least = (0.1 if text.isdigit() else 0.07) ** len(text)
            items[field, text] = _Item(max((count - 1 + again) / self._size, least), mark + text, field)
        found: dict[int, dict[str, _Item]] = defaultdict(dict)
        for individual, field, text in rows:
            found[individual].setdefault(text, items[field, text])
        return {individual: sorted(own.values()) for individual, own in found.items()}

    @cached_property
    def _neighbours(self) -> dict[int, set[int]]:
        found: dict[int, set[int]] = defaultdict(set)
        for matrix in self._index.roles.values():
            for source, target in zip(*(each.tolist() for each in matrix.nonzero()), strict=True):
                if source != target and max(source, target) < self._index.named_count:
                    found[source].add(target)
                    found[target].add(source)
        return found


def _telling(made: Iterable[tuple[int, _Key]], clashes_allowed: float) -> dict[str, tuple[int, frozenset[int]]]:
    """The keys that fit one individual, with it and their fields.

    If keys of some fields often fit two individuals here, as a surname and an address do, then one that fits only
    one here may well fit a relative there. So all the keys of those fields are left out.
    """
    keys = [
        ("|".join(sorted(item.text for item in key)), individual, frozenset(item.field for item in key))
        for individual, key in made
    ]
    owners: dict[str, int] = {}
    shared = {text for text, individual, _ in keys if owners.setdefault(text, individual) != individual}
    uses = Counter(fields for _, _, fields in keys)
    clashes = Counter(fields for text, _, fields in keys if text in shared)
    # Records that are entered twice clash in all their keys, which says nothing of the fields.
    records: dict[int, set[str]] = defaultdict(set)
    for text, individual, _ in keys:
        records[individual].add(text)
    twice = sum(len(own) > 1 and own <= shared for own in records.values())
    limit = clashes_allowed + min(twice / max(len(records), 1), _MOST_REPEATED)
    return {
        text: (individual, fields)
        for text, individual, fields in keys
        if text not in shared and clashes[fields] <= limit * uses[fields] + 2
    }
