"""What a graph says of each individual, as text and as TF-IDF vectors of its words and their 4-grams."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np
from scipy.sparse import csr_array, hstack, vstack
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize

from ..ontologies.index import Floats, Ids, pack, unpack
from ..ontologies.model.iris import RDFS
from ..ontologies.model.values import normalised_value
from ..ontologies.vocabulary import Vocabulary, decoded, local_name
from .arrays import row_groups

NAME, IDENTIFIER = RDFS + "label", "identifier"
MAX_CHARACTERS = 300
"""Of one value. The start of a long text identifies it well enough."""
MAX_VALUES = 20
"""Of one property of one individual."""

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"[0-9]+")
_CHUNK = 50_000


@dataclass(frozen=True, slots=True, eq=False)
class Profiles:
    """One side's named individuals. An *entry* is all the values that one individual has in one field.

    A field is a data property, the name, or an object property with the values of what it points to.
    """

    size: int
    fields: tuple[str, ...]
    own_fields: int
    """The fields before this position hold an individual's own values."""
    keys: Ids
    """For each entry its individual and field, packed and sorted."""
    values: csr_array
    """A row for each entry, and a column for each distinct text of the two sides."""
    frequencies: Ids
    """For each entry, how many of its field are the same."""
    kinds: Ids
    """For each individual, the most widely held of its own fields; one more than the last if it has none."""
    classes: Ids
    """For each individual, a number that is equal where all the classes are."""
    described: csr_array
    """For each individual, the texts by which its likely partners are found."""

    @property
    def entry_fields(self) -> Ids:
        return unpack(self.keys)[1]


class Texts:
    """The distinct texts of both sides, and their vectors."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts
        split = _counter(analyzer=str.split, binary=True)
        words = csr_array(split.fit_transform(texts))
        pieces = _counter(analyzer="char_wb", ngram_range=(4, 4), lowercase=False)
        grams = words @ csr_array(pieces.fit_transform(split.get_feature_names_out()))
        weighted = TfidfTransformer(norm=cast(Any, None), sublinear_tf=True).fit_transform(
            hstack([words, grams], "csr")
        )
        self.vectors = csr_array(weighted, dtype=np.float32)
        # With many individuals every 4-gram is common, while pairs of words and whole texts stay rare.
        phrases = _counter(analyzer=_phrases, binary=True).fit_transform(texts)
        self.terms = csr_array(hstack([words, grams, phrases], "csr"))

    def unit_vectors(self, values: csr_array) -> csr_array:
        product = values @ self.vectors
        return csr_array(normalize(product, copy=False)) if product.shape[0] else product

    def cosines(self, first: csr_array, rows: Ids, second: csr_array, columns: Ids) -> Floats:
        """Between `first[rows[i]]` and `second[columns[i]]`, which each hold some texts."""
        found = np.zeros(len(rows))
        for start in range(0, len(rows), _CHUNK):
            part = slice(start, start + _CHUNK)
            sides = []
            for values, wanted in ((first, rows[part]), (second, columns[part])):
                distinct, places = np.unique(wanted, return_inverse=True)
                sides.append(self.unit_vectors(values[distinct]).sorted_indices()[places])
            found[part] = sides[0].multiply(sides[1]).sum(axis=1)
        return found


def profiles_of(teacher: Vocabulary, learner: Vocabulary) -> tuple[Profiles, Profiles, Texts]:
    numbers: dict[str, int] = {"-": 0}  # Never used; the vectorisers refuse an empty vocabulary.
    facts = [list(_facts(vocabulary, numbers)) for vocabulary in (teacher, learner)]
    first, second = (_profiles(v, f, len(numbers)) for v, f in zip((teacher, learner), facts, strict=True))
    return first, second, Texts(list(numbers))


def _counter(**options: Any) -> CountVectorizer:
    return CountVectorizer(**options, dtype=cast(Any, np.float32))


def _phrases(text: str) -> list[str]:
    words = text.split()
    return ["".join(words), *map(" ".join, zip(words, words[1:], strict=False))]  # noqa: RUF007


def _words(text: str) -> str:
    text = text[:MAX_CHARACTERS]
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return " ".join(_WORD.findall(text.casefold()))


def _facts(vocabulary: Vocabulary, numbers: dict[str, int]) -> Iterator[tuple[str, Ids, Ids]]:
    """Each own field with its individuals and the numbers of their texts."""

    def numbered(texts: Iterator[str]) -> Ids:
        return np.fromiter(
            (numbers.setdefault(words, len(numbers)) if (words := _words(t)) else 0 for t in texts), np.int64
        )

    index = vocabulary.index
    for field, named in _names(vocabulary).items():
        yield (
            field,
            np.array([individual for individual, _ in named], np.int64),
            numbered(text for _, text in named),
        )
    for iri, columns in index.columns.items():
        if columns and iri != NAME:
            texts = [numbered(map(normalised_value, column.literals))[column.ranks] for column in columns]
            yield iri, np.concatenate([column.subjects for column in columns]), np.concatenate(texts)


def _names(vocabulary: Vocabulary) -> dict[str, list[tuple[int, str]]]:
    """Labels, or else the words of the local name. A code is an identifier, and a serial number is nothing."""
    names = {iri: decoded(local_name(iri)) for iri in vocabulary.index.ids}
    serial = _serial_names(list(names.values()))
    found: dict[str, list[tuple[int, str]]] = {NAME: [], IDENTIFIER: []}
    for iri, individual in vocabulary.index.ids.items():
        labels, name = vocabulary.labels.get(iri, ()), names[iri]
        found[NAME] += [(individual, label) for label in labels]
        if name in serial:
            continue
        words = _WORD.findall(name)
        if any(map(str.isdigit, name)) and not any(
            word.isalpha() and len(word.strip("abcdef")) > 1 for word in words
        ):
            found[IDENTIFIER].append((individual, "".join(words)))
        elif not labels:
            found[NAME].append((individual, name if len(words) > 1 else _HUMP.sub(" ", name)))
    return found


def _serial_names(names: list[str]) -> set[str]:
    """Such as `item12`: two graphs that count their individuals share these names by accident."""
    series = defaultdict(list)
    for name in names:
        if numbers := _NUMBER.findall(name):
            series[_NUMBER.sub(" ", name)].append((int(numbers[-1][-18:]), name))
    return {
        name
        for stem, members in series.items()
        if len(members) > 1 and len(_WORD.findall(stem)) <= 2
        if max(members)[0] - min(members)[0] < 100 * len(members)
        for _, name in members
    }


def _profiles(vocabulary: Vocabulary, facts: list[tuple[str, Ids, Ids]], texts: int) -> Profiles:
    index, size = vocabulary.index, vocabulary.index.named_count
    tables = [
        _table(subjects[values > 0], values[values > 0], (index.size, texts)) for _, subjects, values in facts
    ]
    own = sum(tables[1:], tables[0])
    described = own[:size]
    for matrix in index.roles.values():
        subjects, objects = matrix.nonzero()
        few = _table(subjects, objects, (index.size, index.size))
        tables.append(few @ own)
        described = described + few[:size, size:] @ own[size:]  # A blank node is a part of what points to it.
    holders = [np.flatnonzero(np.diff(table.indptr)[:size]) for table in tables]
    keys = np.concatenate([pack(rows, field) for field, rows in enumerate(holders)])
    order = np.argsort(keys)
    values = csr_array(vstack([table[rows] for table, rows in zip(tables, holders, strict=True)], "csr"))[order]
    keys, kinds = keys[order], np.full(size, len(facts))
    for field in sorted(range(len(facts)), key=lambda field: len(holders[field])):
        kinds[holders[field]] = field
    _, same, counts = np.unique(pack(row_groups(values), unpack(keys)[1]), return_inverse=True, return_counts=True)
    fields = (*(field for field, _, _ in facts), *index.roles)
    return Profiles(
        size,
        fields,
        len(facts),
        keys,
        values,
        counts[same],
        kinds,
        row_groups(index.types.T[:size]),
        csr_array(described),
    )


def _table(rows: Ids, columns: Ids, shape: tuple[int, int]) -> csr_array:
    rows, columns = unpack(np.unique(pack(rows, columns)))
    kept = np.arange(len(rows)) - np.searchsorted(rows, rows) < MAX_VALUES
    return csr_array((np.ones(kept.sum(), np.float32), (rows[kept], columns[kept])), shape=shape)
