"""What a graph says of each individual: its values, and those of its parts and neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base.values import axis_of, read_numbers
from ..ontologies.index import Bits, Ids, Index, pack, unpack
from ..ontologies.model.iris import RDFS, ROW
from ..ontologies.vocabulary import Vocabulary, decoded, local_name
from .arrays import NO_IDS, among, distinct, join, ranks, sums
from .texts import Texts

NAME, IDENTIFIER = RDFS + "label", "identifier"
MAX_DEPTH = 3
"""How many steps lead from an individual to the furthest part whose values describe it."""

Path = tuple[str, ...]
"""The object properties that lead to a value, and then the property that holds it, or the two of a place."""

_LABEL_TEXT = "http://www.w3.org/2008/05/skos-xl#literalForm"
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_NUMBER = re.compile(r"[0-9]+")
_MOST_FACTS = 30
"""Parts and neighbours add at most this many times as many facts as the graph has, whatever its shape."""


@dataclass(frozen=True, slots=True, eq=False)
class Facts:
    """Individual `subjects[i]` has the value `values[i]` at `paths[fields[i]]`."""

    paths: list[Path]
    subjects: Ids
    fields: Ids
    values: Ids
    borrowed: Bits
    """For each path, whether it ends at a neighbour that is a thing of its own, and no part."""
    serial: Bits
    """For each path, whether it only numbers the rows."""


def facts_of(vocabulary: Vocabulary, texts: Texts) -> Facts:
    index = vocabulary.index
    own = [
        (path, subjects[values >= 0], values[values >= 0], serial)
        for path, subjects, values, serial in _own_facts(vocabulary, texts)
    ]
    named = pack(*own[0][1:3])
    if any(np.isin(named, pack(*each[1:3])).all() for each in own[2:] if len(each[1]) >= len(named)):
        own[0] = (NAME,), NO_IDS, NO_IDS, False  # A property such as skos:prefLabel holds them all.
    paths, serial = [path for path, *_ in own], [flag for *_, flag in own]
    subjects, values = (np.concatenate([NO_IDS, *(each[n] for each in own)]) for n in (1, 2))
    fields = np.repeat(np.arange(len(own)), [len(each[1]) for each in own])
    labels = np.concatenate([NO_IDS, *(column.subjects for column in index.values(_LABEL_TEXT))])
    kept = ~np.isin(subjects, labels)  # A label's node is no individual to link.
    layers = [(subjects[kept], fields[kept], values[kept])]
    borrowed, roles = [False] * len(paths), tuple(index.roles)
    sources, by_role, targets = _edges(index)
    to_part = _leads_to_part(index, (sources, by_role, targets), unpack(named)[0], subjects[fields != 1])
    budget = _MOST_FACTS * (len(subjects) + len(sources))
    for depth in range(MAX_DEPTH):
        subjects, fields, values = layers[-1]
        order = np.flatnonzero(~np.array(serial)[fields] & (fields != 1))
        order = order[np.argsort(subjects[order], kind="stable")]
        usable = np.flatnonzero(to_part | (depth == 0))
        if np.bincount(subjects[order], minlength=index.size)[targets[usable]].sum() > budget:
            break
        edges, rows = join(targets[usable], subjects[order])
        edges, rows = usable[edges], order[rows]
        if depth:  # A path that comes round to a value that the individual has already says nothing new.
            had = distinct(*(pack(layer[0], layer[2]) for layer in layers))
            new = ~among(pack(sources[edges], values[rows]), had)
            edges, rows = edges[new], rows[new]
        steps, numbers = np.unique((by_role[edges] * len(paths) + fields[rows]) * 2 + to_part[edges], False, True)
        count = len(paths)
        layers.append((sources[edges], count + numbers, values[rows]))
        for step in steps.tolist():
            role, field = divmod(step // 2, count)
            paths.append((roles[role], *paths[field]))
            borrowed.append(step % 2 == 0)
            serial.append(False)
    subjects, fields, values = map(np.concatenate, zip(*layers, strict=True))
    named = subjects < index.named_count
    return Facts(paths, subjects[named], fields[named], values[named], np.array(borrowed), np.array(serial))


def _edges(index: Index) -> tuple[Ids, Ids, Ids]:
    """Where several properties join two individuals, only the rarest: the others are mostly its superproperties."""
    ends = [matrix.nonzero() for matrix in index.roles.values()]
    sources, targets = (np.concatenate([NO_IDS, *(each[n] for each in ends)]) for n in (0, 1))
    uses = np.array([len(each[0]) for each in ends], np.int64)
    roles = np.repeat(np.arange(len(ends)), uses)
    kept = (ranks(pack(sources, targets), -uses[roles]) == 0) & (sources != targets)
    return sources[kept], roles[kept], targets[kept]


def _leads_to_part(index: Index, edges: tuple[Ids, Ids, Ids], named: Ids, valued: Ids) -> Bits:
    """A blank node is a part of what points to it. So is a nameless node that is not shared, such as an address.

    Of two that point to each other, the part is the one with fewer values, so that the two stay unlike.
    """
    sources, roles, targets = edges
    _, same, counts = np.unique(pack(roles, targets), return_inverse=True, return_counts=True)
    values = np.bincount(valued, minlength=index.size)
    upwards = among(pack(targets, sources), distinct(pack(sources, targets))) & (values[targets] >= values[sources])
    private = (counts[same] == 1) & ~np.isin(targets, named) & ~upwards
    mostly = sums(roles, private, 1) >= 0.7 * np.bincount(roles, minlength=1)
    return (targets >= index.named_count) | mostly[roles]


def _own_facts(vocabulary: Vocabulary, texts: Texts) -> Iterator[tuple[Path, Ids, Ids, bool]]:
    """The name and the identifier come first."""
    for field, named in _names(vocabulary).items():
        yield (field,), np.array([i for i, _ in named], np.int64), texts.read([text for _, text in named]), False
    columns: dict[str, tuple[Ids, Ids, list[str]]] = {}
    for iri, each in vocabulary.index.columns.items():
        if each and iri != NAME:
            starts = np.cumsum([0, *(len(column.literals) for column in each)])
            columns[iri] = (
                np.concatenate([column.subjects for column in each]),
                np.concatenate([column.ranks + start for column, start in zip(each, starts, strict=False)]),
                [literal.lexical for column in each for literal in column.literals],
            )
    axes = {axis_of(vocabulary.label(iri)): iri for iri in columns}
    for (axis, rest), iri in [(key, iri) for key, iri in axes.items() if key]:
        if axis == "latitude" and (other := axes.get(("longitude", rest))):
            subjects, points = _places(columns[iri], columns[other])
            if 2 * len(points) > len(columns[iri][0]):
                yield (f"{iri} {other}",), subjects, texts.read(points), False
                del columns[iri], columns[other]
    for iri, (subjects, positions, spellings) in columns.items():
        serial = len(spellings) == len(subjects) and _counts_rows(spellings)
        yield (iri,), subjects, texts.read(spellings)[positions], serial


def _places(*axes: tuple[Ids, Ids, list[str]]) -> tuple[Ids, list[str]]:
    """The individuals that have both coordinates, and those as one text. 0, 0 is a placeholder."""
    north, east = (
        {
            i: float(n.value)
            for i, at in zip(subjects.tolist(), positions.tolist(), strict=True)
            if (n := numbers[at])
        }
        for subjects, positions, numbers in ((s, p, read_numbers(spellings)) for s, p, spellings in axes)
    )
    both = [i for i in north if i in east and (north[i] or east[i]) and abs(north[i]) <= 90 and abs(east[i]) <= 180]
    return np.array(both, np.int64), [f"{round(north[i], 6):f}, {round(east[i], 6):f}" for i in both]


def _counts_rows(spellings: list[str]) -> bool:
    """Whether values such as 1, 2, 3 or C001, C002 leave few gaps, so that any two tables would share them."""
    stem = _NUMBER.sub("0", spellings[0])
    return stem.count("0") == 1 and 2 * len(_serial_names(spellings, 5)) > len(spellings)


def _names(vocabulary: Vocabulary) -> dict[str, list[tuple[int, str]]]:
    """Labels, or else the words of the local name. A code is an identifier, and a serial number is nothing.

    A table's row has neither, since its label and its key are among its columns.
    """
    names = {iri: decoded(local_name(iri)) for iri in vocabulary.index.ids if not iri.startswith(ROW)}
    serial = _serial_names(list(names.values()), 100)
    found: dict[str, list[tuple[int, str]]] = {NAME: [], IDENTIFIER: []}
    for iri, name in names.items():
        labels, individual = vocabulary.labels.get(iri, ()), vocabulary.index.ids[iri]
        known = vocabulary.describe(iri).names if labels else ()
        found[NAME] += [(individual, text) for text, _, scope in known if scope in ("label", "exact")]
        if name in serial:
            continue
        words = _WORD.findall(name)
        if any(map(str.isdigit, name)) and name.isascii() and not any(map(_is_word, words)):
            found[IDENTIFIER].append((individual, "".join(words)))
        elif not labels:
            found[NAME].append((individual, name.replace("_", " ") if words[1:] else _HUMP.sub(" ", name)))
    return found


def _is_word(text: str) -> bool:
    return text.isalpha() and len(text.strip("abcdef")) > 1


def _serial_names(names: list[str], spread: int) -> set[str]:
    """Such as `item12`: two graphs that count their individuals share these names by accident.

    A series may skip numbers, so long as it uses one in `spread`.
    """
    series = defaultdict(list)
    for name in names:
        if numbers := _NUMBER.findall(name):
            series[_NUMBER.sub(" ", name)].append((int(numbers[-1][-18:]), name))
    return {
        name
        for stem, members in series.items()
        if len(members) > 1 and len(_WORD.findall(stem)) <= 2 and stem.isascii()
        if max(members)[0] - min(members)[0] < spread * len(members)
        for _, name in members
    }
