"""Linking by the values of properties that identify individuals."""

import hmac
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from ...base.errors import InputError
from ...base.values import placeholders
from ...ontologies.model.iris import RDFS
from ...ontologies.model.literals import Literal
from ...ontologies.model.values import loosened, normalised_value
from ...ontologies.vocabulary import Vocabulary
from .individual_keys import Keys

_LABEL = RDFS + "label"
_KINDS = ("data property", "object property")
_HASH_DIGITS = 32
_MAX_COMBINATIONS = 64
_KeyValues = dict[int, list[str]]


@dataclass(frozen=True, slots=True)
class KeyProperty:
    """Each side's property, or several joined by `+` that must all agree."""

    teacher: str
    learner: str
    loose: bool = False
    """Whether punctuation, spaces and accents are ignored."""

    def __str__(self) -> str:
        return f"{'loose-' * self.loose}key:{self.teacher}={self.learner}"

    def reversed(self) -> "KeyProperty":
        return KeyProperty(self.learner, self.teacher, self.loose)


def property_keys(vocabulary: Vocabulary, properties: Sequence[KeyProperty], side: str, salt: str) -> Keys:
    """Any one key links. All of them together are a further key, for individuals that share each single one."""
    iris = [_iris(vocabulary, getattr(key, side), side) for key in properties]
    tables = [
        _combined([_values(vocabulary, iri, key.loose) for iri in parts])
        for key, parts in zip(properties, iris, strict=True)
    ]
    if len(tables) > 1:
        tables.append(_combined(tables))
    entries = (
        # Each key has a salt of its own, so that a year is never taken for an equal house number.
        (_hashed(value, f"{salt}{'+' * position}"), individual)
        for position, table in enumerate(tables)
        for individual, values in table.items()
        for value in values
    )
    holders = {
        iri: np.array(sorted(table), np.int64) for parts, table in zip(iris, tables, strict=False) for iri in parts
    }
    return Keys(entries, made_from=holders)


def promising_keys(teacher: Vocabulary, learner: Vocabulary, limit: int = 2) -> list[KeyProperty]:
    """The pairs of properties that have the most identifying values in common."""
    ours, theirs = _identifying_values(teacher), _identifying_values(learner)
    overlaps = Counter({(t, u): len(ours[t] & theirs[u]) for t in ours for u in theirs})
    return [
        KeyProperty(teacher.short(t), learner.short(u), loose=True) for (t, u), _ in overlaps.most_common(limit)
    ]


def _identifying_values(vocabulary: Vocabulary) -> dict[str, set[str]]:
    """For each property whose values mostly belong to one individual each, those values."""
    found = {}
    for iri in (*vocabulary.index.columns, _LABEL):
        holders = Counter(value for values in _values(vocabulary, iri, loose=True).values() for value in values)
        unique = {value for value, count in holders.items() if count == 1}
        if 2 * len(unique) > holders.total():
            found[iri] = unique
    return found


def _hashed(value: str, salt: str) -> str:
    return hmac.digest(salt.encode(), value.encode(errors="replace"), "sha256").hex()[:_HASH_DIGITS]


def _iris(vocabulary: Vocabulary, name: str, side: str) -> list[str]:
    if "+" in name and not vocabulary.matches(name, _KINDS):
        return [iri for part in name.split("+") for iri in _iris(vocabulary, part.strip(), side)]
    if not vocabulary.matches(name, _KINDS) and (vocabulary.expanded(name) or name) in (_LABEL, "label"):
        return [_LABEL]
    try:
        return [vocabulary.find_among(name, _KINDS)]
    except InputError as error:
        raise InputError(f"the {side}'s key: {error}") from None


def _combined(tables: Sequence[_KeyValues]) -> _KeyValues:
    if len(tables) == 1:
        return tables[0]
    choices = {individual: product(*(table.get(individual, ()) for table in tables)) for individual in tables[0]}
    return {
        individual: list(map("\n".join, islice(each, _MAX_COMBINATIONS))) for individual, each in choices.items()
    }


def _values(vocabulary: Vocabulary, iri: str, loose: bool) -> _KeyValues:
    found: _KeyValues = defaultdict(list)
    facts = list(_facts(vocabulary, iri))
    missing = placeholders({text for text, _ in facts})
    for value, individual in dict.fromkeys(
        (loosened(text) if loose else text, i) for text, i in facts if text not in missing
    ):
        if value:
            found[individual].append(value)
    return found


def _facts(vocabulary: Vocabulary, iri: str) -> Iterator[tuple[str, int]]:
    """The normalised values, labels or IRIs that a property gives to named individuals."""
    index = vocabulary.index
    for column in index.columns.get(iri, ()):
        texts = [normalised_value(literal) for literal in column.literals]
        for subject, rank in zip(column.subjects.tolist(), column.ranks.tolist(), strict=True):
            if subject < index.named_count:
                yield texts[rank], subject
    if iri in index.roles:
        for subject, target in np.transpose(index.roles[iri].nonzero()).tolist():
            if max(subject, target) < index.named_count:
                yield normalised_value(Literal(index.individuals[target])), subject
    if iri == _LABEL:
        for name in sorted(vocabulary.labels.keys() & index.ids.keys()):
            yield from ((normalised_value(Literal(label)), index.ids[name]) for label in vocabulary.labels[name])
