"""The names of a knowledge base: from what people type to IRIs, and back."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, Literal
from urllib.parse import unquote

from ..base.errors import InputError
from ..base.wording import excerpt, near_names, suggestion, with_article
from .index import Index
from .model.descriptions import Description
from .model.iris import STANDARD_PREFIXES
from .model.spelling import bracketed, is_bare_name, quoted, unquoted

EntityKind = Literal["class", "object property", "data property", "individual"]
KINDS: tuple[EntityKind, ...] = ("class", "object property", "data property", "individual")

_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?![a-z])")
_CODE = re.compile(r"\d|^R[A-Za-z]{20,22}$")
"""A digit, or the random letters that WebProtégé names things with."""
_NAME_PROPERTIES = (
    "http://schema.org/name",
    "https://schema.org/name",
    "http://xmlns.com/foaf/0.1/name",
    "http://purl.org/dc/terms/title",
    "http://purl.org/dc/elements/1.1/title",
)
_LABEL_AND_NAME = re.compile(r"(.*) \((.+)\)", re.DOTALL)
_PREFIX = re.compile(r"([^\W\d_][\w.-]*)?")
_PREFIXED_PART = re.compile(r"\w([\w.%-]*[\w-])?")


def local_name(iri: str) -> str:
    """What follows the `#`, or else the last `/`, or else the last `:`."""
    iri = iri.rstrip("/#") or iri
    for separator in "#/:":
        if (position := iri.rfind(separator)) >= 0:
            return iri[position + 1 :]
    return iri


def decoded(name: str) -> str:
    """One spelling for `Gr%C3%BCn` and both Unicode forms of `Grün`."""
    if name.isascii() and "%" not in name:
        return name
    return unicodedata.normalize("NFC", unquote(name, errors="backslashreplace"))


def _loose(name: str) -> str:
    return " ".join(decoded(name).casefold().replace("_", " ").split())


def is_opaque(name: str, label: str) -> bool:
    """Whether a name is a code, such as Q5 or DOID_1612, and not another way to write its label."""
    name, label = decoded(name), _loose(label)
    numbers = re.findall(r"\d+", name)
    if sum(len(number) for number in numbers if number not in label) > 3:  # Even if a word happens to be shared.
        return True
    shares = _loose(name) in label or any(word.lower() in label for word in _WORD.findall(name))
    return not shares and bool(_CODE.search(name))


def _grouped(entries: Iterable[tuple[str, str]]) -> dict[str, tuple[str, ...]]:
    # Few names repeat, and a list for each of the rest would keep the garbage collector busy.
    groups: dict[str, tuple[str, ...]] = {}
    repeated: dict[str, list[str]] = {}
    for name, iri in entries:
        if (first := groups.setdefault(name, (iri,))[0]) != iri:
            repeated.setdefault(name, [first]).append(iri)
    groups.update((name, tuple(dict.fromkeys(iris))) for name, iris in repeated.items())
    return groups


class _NameTables:
    """Look-up tables for some IRIs, each built only when a name needs it."""

    def __init__(self, iris: Collection[str], labels: Mapping[str, tuple[str, ...]]) -> None:
        self.iris = iris
        self.labels = labels

    @cached_property
    def by_local_name(self) -> dict[str, tuple[str, ...]]:
        return _grouped((local_name(iri), iri) for iri in self.iris)

    @cached_property
    def by_label(self) -> dict[str, tuple[str, ...]]:
        return _grouped((label, iri) for iri in self.iris for label in self.labels.get(iri, ()))

    @cached_property
    def by_loose_name(self) -> dict[str, tuple[str, ...]]:
        tables = (self.by_local_name, self.by_label)
        return _grouped((_loose(name), iri) for table in tables for name, iris in table.items() for iri in iris)

    @cached_property
    def by_decoded_local_name(self) -> dict[str, tuple[str, ...]]:
        if all(iri.isascii() and "%" not in iri for iri in self.iris):
            return self.by_local_name
        return _grouped((local_name(decoded(iri)), iri) for iri in self.iris)

    def labelled(self, text: str) -> tuple[str, ...]:
        """The IRIs that have this label, or that `label (name)` describes."""
        if text in self.by_label or not (parts := _LABEL_AND_NAME.fullmatch(text)):
            return self.by_label.get(text, ())
        named = (parts[2],) if parts[2] in self.iris else self.by_local_name.get(parts[2], ())
        return tuple(iri for iri in named if parts[1] in self.labels.get(iri, ()))

    def ending_in(self, name: str) -> tuple[str, ...]:
        """The IRIs that are `name`, or end in it after a separator, however either is percent-encoded."""
        name = decoded(name)
        endings = tuple(separator + name for separator in "#/:")
        candidates = self.by_decoded_local_name.get(local_name(name), ())
        return tuple(iri for iri in candidates if f"#{decoded(iri)}".endswith(endings))


class Vocabulary:
    def __init__(
        self,
        index: Index,
        labels: Mapping[str, tuple[str, ...]] = {},
        prefixes: Mapping[str, str] = {},
        descriptions: Mapping[str, Description] = {},
    ) -> None:
        self.index = index
        self.labels = labels
        self.prefixes = prefixes
        self._descriptions = descriptions
        self.namespaces = {name: iri for name, iri in prefixes.items() if _PREFIX.fullmatch(name)}
        self.namespaces |= STANDARD_PREFIXES
        self._unions: dict[tuple[EntityKind, ...], Collection[str]] = {}

    def with_classes(self, index: Index, labels: Mapping[str, tuple[str, ...]]) -> "Vocabulary":
        """For an index with the same individuals and other classes."""
        grown = Vocabulary(
            index, {**self.labels, **labels} if labels else self.labels, self.prefixes, self._descriptions
        )
        vars(grown)["_individuals"] = self._individuals
        return grown

    @cached_property
    def _schema(self) -> _NameTables:
        return _NameTables(
            dict.fromkeys((*self.index.classes, *self.index.roles, *self.index.columns)), self.labels
        )

    @cached_property
    def _individuals(self) -> _NameTables:
        """An individual with no label goes by the value of a property such as schema:name."""
        named: dict[str, tuple[str, ...]] = {}
        for column in (column for iri in _NAME_PROPERTIES for column in self.index.values(iri)):
            for subject, rank in zip(column.subjects.tolist(), column.ranks.tolist(), strict=True):
                if text := column.literals[rank].lexical.strip():
                    named.setdefault(self.index.individuals[subject], (text,))
        return _NameTables(self.index.ids, {**named, **self.labels} if named else self.labels)

    def entities(self, kind: EntityKind) -> Collection[str]:
        match kind:
            case "class":
                return self.index.class_rows
            case "object property":
                return self.index.roles
            case "data property":
                return self.index.columns
            case "individual":
                return self.index.ids

    def short(self, iri: str, *, individual: bool = False) -> str:
        """The shortest Manchester name that can mean nothing else. A label stands in for a code like BFO_0000050.

        `individual` says which is meant where one IRI is both an individual and a class or property.
        """
        if iri.startswith("_:"):
            return "[]"
        names = self._individuals if individual or iri not in self._schema.iris else self._schema
        if iri not in names.iris:
            return self.prefixed(iri)
        local, labels = local_name(iri), names.labels.get(iri)
        unique = names.by_local_name[local] == (iri,)
        if labels and is_opaque(local, labels[0]):
            # Where others have the same label, the code goes beside it.
            for text in (labels[0], f"{labels[0]} ({local if unique else iri})"):
                if names.labelled(text) == (iri,):
                    return quoted(text, "'")
        if unique and is_bare_name(local) and (local == iri or local not in names.iris):
            return local
        prefixed = self.prefixed(iri)
        if unique and prefixed.startswith("<") and names.by_label.get(local, (iri,)) == (iri,):
            return quoted(local, "'")
        return prefixed

    def prefixed(self, iri: str) -> str:
        """`prefix:name` if a prefix fits, and otherwise `<IRI>`."""
        spellings = [
            f"{prefix}:{iri[len(namespace) :]}"
            for prefix, namespace in self.namespaces.items()
            if iri.startswith(namespace) and _PREFIXED_PART.fullmatch(iri, len(namespace))
        ]
        return min(spellings, key=lambda name: (len(name), name), default=None) or bracketed(iri)

    def expanded(self, text: str) -> str | None:
        """The IRI that `<IRI>` or a prefixed name spells, whether or not anything has it."""
        if text.startswith("<") and text.endswith(">"):
            return unquoted(text).strip()
        prefix, colon, rest = text.partition(":")
        return self.namespaces[prefix] + rest if colon and prefix in self.namespaces else None

    def label(self, iri: str) -> str:
        """A name for people, which need not be unique."""
        return next(iter(self.labels.get(iri, ())), None) or decoded(local_name(iri))

    def describe(self, iri: str) -> Description:
        """Names, definitions and replacements. An individual with no synonym has only labels, with no language."""
        known = self._descriptions.get(iri)
        return known or Description(tuple((text, "", "label") for text in self.labels.get(iri, ())))

    def find(self, text: str, kind: EntityKind) -> str:
        """The IRI meant by an IRI, `<IRI>`, prefixed name, local name or label."""
        return self.find_among(text, (kind,))

    def find_among(self, text: str, kinds: tuple[EntityKind, ...]) -> str:
        found = self.matches(text, kinds)
        if len(found) == 1 or (found and kinds == ("individual",) and len({self.index.ids[i] for i in found}) == 1):
            return found[0]
        if found:
            choices = ", ".join(map(self.prefixed, found[:5])) + (", …" if len(found) > 5 else "")
            raise InputError(f"{excerpt(text)} is ambiguous; write one of {choices}")
        wanted = " or ".join(dict.fromkeys(kind if len(kinds) == 1 else kind.split()[-1] for kind in kinds))
        hint = suggestion(self.nearest(text, kinds))
        if other := next((kind for kind in KINDS if self.matches(text, (kind,))), None):
            raise InputError(f"{excerpt(text)} is {with_article(other)}, not {with_article(wanted)}{hint}")
        raise InputError(f"unknown {wanted} {excerpt(text)}{hint}")

    def matches(self, text: str, kinds: tuple[EntityKind, ...]) -> list[str]:
        """The IRIs that the most exact reading of a name gives. Individuals must be asked for alone."""
        known = self._known(kinds)
        for reading in self._readings(text.strip(), self._names_of(kinds)):
            if found := [iri for iri in reading if iri in known]:
                # A thesaurus's concept gives way to a class or property of the same name.
                proper = [iri for iri in found if "individual" in kinds or not self.describe(iri).is_concept]
                return sorted(proper or found)
        return []

    def names(self, kind: EntityKind) -> list[str]:
        """The local names and labels in use for individuals, or else for classes and properties."""
        names = self._names_of((kind,))
        return [*names.by_local_name, *names.by_label]

    def individuals_ending_in(self, name: str) -> tuple[str, ...]:
        return self._individuals.ending_in(name)

    def nearest(self, text: str, kinds: tuple[EntityKind, ...]) -> list[str]:
        names, known = self._names_of(kinds), self._known(kinds)
        table = {**names.by_label, **names.by_local_name}
        if names is self._schema:
            table = {name: [i for i in iris if i in known] for name, iris in table.items()}
        name = local_name(self.expanded(text) or text.strip("'"))
        iris = [iri for near in near_names(name, filter(table.get, table)) for iri in table[near]]
        # If an IRI was typed, its namespace may be the mistake, so suggestions show theirs.
        spell = self.prefixed if name != text.strip("'") else self.short
        return [spell(iri) for iri in list(dict.fromkeys(iris))[:3]]

    def _known(self, kinds: tuple[EntityKind, ...]) -> Collection[str]:
        if kinds not in self._unions:
            each = [self.entities(kind) for kind in kinds]
            self._unions[kinds] = each[0] if len(each) == 1 else set().union(*each)
        return self._unions[kinds]

    def _names_of(self, kinds: tuple[EntityKind, ...]) -> _NameTables:
        return self._individuals if "individual" in kinds else self._schema

    def _readings(self, text: str, names: _NameTables) -> Iterable[tuple[str, ...]]:
        if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            text = unquoted(text)
            yield names.labelled(text)
            yield names.by_local_name.get(text, ())
        else:
            iri = self.expanded(text) or text
            yield (iri,)
            yield (text,)
            yield names.by_local_name.get(text, ())
            yield names.labelled(text)
            if text.startswith("<") or (text.startswith(":") and "" not in self.namespaces):
                yield names.by_local_name.get(iri.removeprefix(":"), ())
            yield names.ending_in(iri)
        yield names.by_loose_name.get(_loose(text), ())


def iri_of(given: Any) -> Any:
    """An owlready2 entity's IRI. Anything else stays as it is."""
    return given.iri if hasattr(given, "storid") and hasattr(given, "iri") else given


def individual_id(vocabulary: Vocabulary, given: Any) -> int:
    """Of an individual that a user gives by IRI, local name, label or owlready2 object."""
    return vocabulary.index.ids[vocabulary.find(iri_of(given), "individual")]
