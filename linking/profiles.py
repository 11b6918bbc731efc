"""Both sides' individuals as TF-IDF vectors, field by field and as whole records."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.sparse import csr_array, hstack

from ..base.embeddings import Embed, Vectors
from ..ontologies.index import Floats, Ids, pack, unpack
from ..ontologies.vocabulary import Vocabulary
from .arrays import distinct, lengths, maxima, ranks, row_groups, scaled, spans, sums, table
from .facts import Facts, facts_of
from .texts import Texts

MAX_VALUES = 20
"""Of one field of one individual."""
_PART_WEIGHT = 0.5
"""Without this a shop and its address, which each take in the other's values, could not be told apart."""
_MOST_CODES = 4
_MOST_HOLDERS = 3
_FEW_NAMES = 20
"""The mean of fewer names than this says more of those names than of their language."""
LENGTH_POWER = 0.5
"""A field's weight in its record grows only as this power of its length, so a long text does not drown a name."""


class Profiles:
    """One side's named individuals. An *entry* is all the values that one individual has in one field."""

    def __init__(self, vocabulary: Vocabulary, facts: Facts, texts: int) -> None:
        index = vocabulary.index
        self.size, self.paths, self.borrowed = index.named_count, facts.paths, facts.borrowed
        self.keys, entries = np.unique(pack(facts.subjects, facts.fields), return_inverse=True)
        """For each entry its individual and field, packed and sorted."""
        self.owners, self.fields = unpack(self.keys)
        entries, values = unpack(distinct(pack(entries, facts.values)))
        kept = np.arange(len(entries)) - np.searchsorted(entries, entries) < MAX_VALUES
        self.values = table(entries[kept], values[kept], (len(self.keys), texts))
        """A row for each entry, and a column for each of the `Texts`."""
        self.holders = np.bincount(self.fields, minlength=len(self.paths))
        _, same, counts = np.unique(pack(row_groups(self.values), self.fields), False, True, True)
        self.frequencies = counts[same]
        """For each entry, how many of its field are the same."""
        self.describing = np.flatnonzero(~(facts.borrowed | facts.serial)[self.fields])
        """The entries that make up the whole record."""
        self.classes = row_groups(index.types.T[: self.size])
        """For each individual, a number that is equal where all the classes are."""
        self.kinds = self._kinds()
        """For each individual, the most widely held of its own fields, which tells people from addresses."""
        self._starts = np.searchsorted(self.owners, np.arange(self.size + 1))

    def entries_of(self, individuals: Ids) -> tuple[Ids, Ids]:
        """Each entry of the individuals, after the position of the one that it belongs to."""
        return spans(self._starts[individuals], self._starts[individuals + 1])

    def entry_in(self, field: int) -> Ids:
        """For each individual, or -1."""
        found, entries = np.full(self.size, -1), np.flatnonzero(self.fields == field)
        found[self.owners[entries]] = entries
        return found

    def values_of(self, entries: Ids) -> tuple[Ids, Ids]:
        rows, places = spans(self.values.indptr[entries], self.values.indptr[entries + 1])
        return rows, self.values.indices[places].astype(np.int64)

    def gathered(self, weights: Floats | float = 1) -> csr_array:
        """The texts of each whole record, given a weight for each describing entry."""
        shape = self.size, len(self.keys)
        return csr_array(table(self.owners[self.describing], self.describing, shape, weights) @ self.values)

    def _kinds(self) -> Ids:
        own = np.flatnonzero(np.array([len(path) == 1 for path in self.paths])[self.fields])
        # An identifier tells no kinds apart.
        by_use = np.argsort(np.argsort(self.holders * (np.arange(len(self.paths)) != 1), kind="stable"))
        kinds = np.zeros(self.size, np.int64)
        np.maximum.at(kinds, self.owners[own], by_use[self.fields[own]] + 1)
        return np.unique(kinds, return_inverse=True)[1]


@dataclass(frozen=True, eq=False)
class Sides:
    profiles: tuple[Profiles, Profiles]
    texts: Texts
    embed: Embed | None

    @classmethod
    def of(cls, teacher: Vocabulary, learner: Vocabulary, embed: Embed | None = None) -> "Sides":
        texts = Texts()
        ours, theirs = facts_of(teacher, texts), facts_of(learner, texts)
        return cls((Profiles(teacher, ours, len(texts)), Profiles(learner, theirs, len(texts))), texts, embed)

    @cached_property
    def _holders(self) -> list[Floats]:
        """On each side, about how many records have each term."""
        return [side.gathered().sum(axis=0) @ self.texts.terms for side in self.profiles]

    @cached_property
    def vectors(self) -> csr_array:
        """For each text."""
        found = self.texts.terms.copy()
        rarity = np.log1p(sum(side.size for side in self.profiles) / (sum(self._holders) + 1))
        found.data = np.sqrt(found.data) * rarity[found.indices].astype(np.float32)
        return found

    @cached_property
    def records(self) -> tuple[csr_array, csr_array]:
        """A unit vector for each individual. A field counts as far as the other side has its words at all."""
        found, sizes, words = [], lengths(self.vectors), self.texts.words[0]
        for side, there in zip(self.profiles, self._holders[::-1], strict=True):
            values, fields = side.values[side.describing], side.fields[side.describing]
            known = words @ (there[: len(self.texts.words[1])] > 0) / np.diff(words.indptr)
            shared = sums(fields, values @ known / np.diff(values.indptr) / side.frequencies[side.describing], 1)
            shared = (shared + 0.01) / (sums(fields, 1 / side.frequencies[side.describing], 1) + 1)
            own = np.array([_PART_WEIGHT ** (len(path) - 1) for path in side.paths])
            weights = np.sqrt(shared[fields]) * own[fields] * (values @ sizes**2) ** ((LENGTH_POWER - 1) / 2)
            records = side.gathered(weights) @ self.vectors
            found.append(scaled(records, 1 / lengths(records)))
        return found[0], found[1]

    @cached_property
    def meanings(self) -> list[Vectors]:
        """For each individual the embedding of its name, or else of its text that is least often repeated."""
        assert self.embed is not None
        found = []
        wordy = np.array(
            [isinstance(each, str) and not any(map(str.isdigit, each[:1])) for each in self.texts.meanings]
        )
        for side in self.profiles:
            firsts = side.values.indices[side.values.indptr[:-1]]
            variety = sums(side.fields, wordy[firsts] / side.frequencies, len(side.paths)) / (side.holders + 1)
            variety[:2] = 2, 0  # The name, and the identifier.
            entries = side.describing[variety[side.fields[side.describing]] > 0.2]
            entries = entries[ranks(side.owners[entries], variety[side.fields[entries]]) == 0]
            vectors = self.embed([self.texts.spellings[text] for text in firsts[entries]])
            # What all the names of a side have in common, such as their language, tells none of them apart.
            vectors = vectors - vectors.sum(axis=0) / (len(vectors) + _FEW_NAMES)
            vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
            found.append(np.zeros((side.size, vectors.shape[1]), np.float32))
            found[-1][side.owners[entries]] = vectors
        return found

    @cached_property
    def codes(self) -> list[list[list[str]]]:
        """For each individual on each side, its rarest codes. One that many have, such as 1080p, names no model."""
        found = []
        for side in self.profiles:
            own: list[set[str]] = [set() for _ in range(side.size)]
            for individual, text in zip(*(each.tolist() for each in side.gathered().nonzero()), strict=True):
                own[individual].update(self.texts.codes[text])
            holders = Counter(chain.from_iterable(own))
            rare = ([code for code in each if holders[code] <= _MOST_HOLDERS] for each in own)
            found.append([sorted(each, key=lambda c: (holders[c], -len(c), c))[:_MOST_CODES] for each in rare])
        return found

    @cached_property
    def numbers(self) -> list[csr_array]:
        """For each individual on each side, the numbers that stand in its texts."""
        words, vocabulary = self.texts.words
        wordy = np.array([isinstance(each, str) for each in self.texts.meanings])
        numbers = scaled(words[:, np.flatnonzero([word.replace(".", "").isdigit() for word in vocabulary])], wordy)
        return [csr_array(side.gathered() @ numbers > 0, dtype=np.float32) for side in self.profiles]

    @cached_property
    def scripts(self) -> list[tuple[Floats, Floats]]:
        """On each side, the `Texts.scripts` of each entry, and of each whole record."""
        found = []
        for side in self.profiles:
            entries = np.maximum.reduceat(
                np.append(self.texts.scripts[side.values.indices], 0), side.values.indptr[:-1]
            )
            found.append((entries, maxima(side.owners[side.describing], entries[side.describing], side.size)))
        return found

    def search_terms(self, side: int) -> csr_array:
        """For each individual, the terms by which its likely partners are found."""
        phrases = csr_array(self.profiles[side].gathered() @ self.texts.phrases)
        phrases.data[:] = 0.1
        return csr_array(hstack([self.records[side], phrases], "csr"))
