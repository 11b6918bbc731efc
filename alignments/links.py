"""Deciding which of the teacher's individuals is which of the learner's."""

import hmac
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from ..base.errors import InputError
from ..ontologies.index import Ids
from ..ontologies.model.literals import Literal as Value
from ..ontologies.spelling import RDFS, excerpt, near_names, printable, suggestion
from ..ontologies.vocabulary import Vocabulary, decoded, local_name
from .keys import Keys
from .link_files import learner_keys, teacher_keys
from .values import normalised_value

__all__ = ["Keys", "Link", "keys", "link_advice", "normalised_value", "parse_link", "shared"]

Side = Literal["teacher", "learner"]

_LABEL = RDFS + "label"
_HASH_DIGITS = 32


@dataclass(frozen=True, slots=True)
class Link:
    mode: Literal["iri", "local-name", "key", "file"] = "iri"
    teacher_property: str = ""
    learner_property: str = ""
    path: Path | None = None
    swapped: bool = False
    """Whether the file gives the learner's names first."""

    def __str__(self) -> str:
        if self.path is not None:
            text = str(self.path)
            if self.swapped:
                return f"swapped:{text}"
            return f"./{text}" if _mode_named(text) or text.lower().startswith(("key:", "swapped:")) else text
        return f"key:{self.teacher_property}={self.learner_property}" if self.mode == "key" else self.mode

    def reversed(self) -> "Link":
        """The same link, for when teacher and learner change places."""
        swapped = self.path is not None and not self.swapped
        return Link(self.mode, self.learner_property, self.teacher_property, self.path, swapped)


def parse_link(text: str | Path) -> Link:
    """`iri`, `local-name`, `key:TEACHER_PROPERTY=LEARNER_PROPERTY` or a file, which is not opened yet."""
    if isinstance(text, Path):
        return Link("file", path=text)
    if mode := _mode_named(text):
        return Link(mode)
    if text.lower().startswith("key:"):
        match = re.fullmatch(r"\s*(<[^>]*>|[^=]*[^=\s])\s*(?:=\s*(\S.*?)\s*)?", text[4:])
        if match is None:
            raise InputError(f"cannot read the link {excerpt(text)}; write key:TEACHER_PROPERTY=LEARNER_PROPERTY")
        return Link("key", match[1], match[2] or match[1])
    if text.lower().startswith("swapped:"):
        return Link("file", path=Path(text.partition(":")[2]), swapped=True)
    if not re.search(r"[./\\]", text) and not os.path.isfile(text):  # noqa: PTH113 (never raises)
        hint = suggestion(near_names(text, ("iri", "local-name"), 1))
        raise InputError(f"the link {excerpt(text)} is not iri, local-name, key:PROPERTY=PROPERTY or a file{hint}")
    return Link("file", path=Path(text))


def _mode_named(text: str) -> Literal["iri", "local-name"] | None:
    word = re.sub(r"[\s_-]", "", text.lower())
    return "iri" if word == "iri" else "local-name" if word == "localname" else None


def keys(vocabulary: Vocabulary, link: Link, side: Side, salt: str) -> Keys:
    """One side's keys. It looks only at its own property, and only the learner reads a link file."""
    ids = vocabulary.index.ids
    if link.path is not None:
        return teacher_keys(vocabulary) if side == "teacher" else learner_keys(vocabulary, link.path, link.swapped)
    if link.mode == "local-name":
        return Keys((printable(decoded(local_name(iri))), individual) for iri, individual in ids.items())
    if link.mode == "key":
        values = _key_values(vocabulary, _key_property(vocabulary, link, side))
        return Keys((_hashed(value, salt), individual) for value, individual in values)
    return Keys(ids.items())


def _hashed(value: str, salt: str) -> str:
    return hmac.digest(salt.encode(), value.encode(errors="replace"), "sha256").hex()[:_HASH_DIGITS]


def _key_property(vocabulary: Vocabulary, link: Link, side: Side) -> str:
    name = link.teacher_property if side == "teacher" else link.learner_property
    kinds = ("data property", "object property")
    if not vocabulary.matches(name, kinds) and (vocabulary.expanded(name) or name) in (_LABEL, "label"):
        return _LABEL
    try:
        return vocabulary.find_among(name, kinds)
    except InputError as error:
        raise InputError(f"the {side}'s key: {error}") from None


def _key_values(vocabulary: Vocabulary, property_: str) -> Iterator[tuple[str, int]]:
    """The normalised values, labels or IRIs that a property gives to named individuals."""
    index = vocabulary.index
    for column in index.columns.get(property_, ()):
        texts = [normalised_value(literal) for literal in column.literals]
        for subject, rank in zip(column.subjects.tolist(), column.ranks.tolist(), strict=True):
            if subject < index.named_count and texts[rank]:
                yield texts[rank], subject
    if property_ in index.roles:
        for subject, target in np.transpose(index.roles[property_].nonzero()).tolist():
            if max(subject, target) < index.named_count:
                yield normalised_value(Value(index.individuals[target])), subject
    if property_ == _LABEL:
        for iri in sorted(vocabulary.labels.keys() & index.ids.keys()):
            texts = [normalised_value(Value(label)) for label in vocabulary.labels[iri]]
            yield from ((text, index.ids[iri]) for text in texts if text)


def shared(teacher: Vocabulary, learner: Vocabulary, link: Link) -> tuple[Ids, Ids]:
    """The linked individuals as parallel arrays of ids, one to one and in the teacher's order."""
    return keys(teacher, link, "teacher", "").matched(keys(learner, link, "learner", ""))


def link_advice(teacher: Vocabulary, learner: Vocabulary) -> str:
    """Which modes would link how many individuals, as the end of a sentence."""
    counts = {mode: len(shared(teacher, learner, Link(mode))[0]) for mode in ("iri", "local-name")}
    if counts["local-name"] <= counts["iri"]:
        del counts["local-name"]
    best = max(counts.values())
    # A pair of properties is worth naming only if it clearly beats names, which are safer.
    counts |= {str(link): count for link, count in _promising_keys(teacher, learner) if count > 2 * best}
    ranked = sorted((mode for mode in counts if counts[mode]), key=lambda mode: -counts[mode])
    advice = [f"--link {shlex.quote(mode)} would match {counts[mode]:,}" for mode in ranked]
    return ", and ".join(advice) or "no IRI, local name or value matches, so give --link a file of pairs"


def _promising_keys(teacher: Vocabulary, learner: Vocabulary, limit: int = 2) -> list[tuple[Link, int]]:
    ours, theirs = _identifying_values(teacher), _identifying_values(learner)
    overlaps = Counter({(t, u): len(ours[t] & theirs[u]) for t in ours for u in theirs})
    links = [Link("key", teacher.short(t), learner.short(u)) for (t, u), _ in overlaps.most_common(limit)]
    return [(link, len(shared(teacher, learner, link)[0])) for link in links]


def _identifying_values(vocabulary: Vocabulary) -> dict[str, set[str]]:
    """For each property whose values mostly belong to one individual each, those values."""
    found = {}
    for property_ in (*vocabulary.index.columns, _LABEL):
        holders = Counter(value for value, _ in set(_key_values(vocabulary, property_)))
        unique = {value for value, count in holders.items() if count == 1}
        if 2 * len(unique) > holders.total():
            found[property_] = unique
    return found
