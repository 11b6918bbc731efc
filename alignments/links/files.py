"""Links listed in a file: a table, RDF statements, SSSOM or an Alignment."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ...base.errors import InputError
from ...base.files import read_bytes
from ...base.tables import looks_like_heading
from ...base.values import read_number
from ...base.wording import excerpt
from ...ontologies.vocabulary import Vocabulary, decoded
from ..correspondences import Alignment, Comparison, Correspondence
from ..formats.tables import MappingRow, mapping_rows
from .individual_keys import Keys

LINKS = "links.tsv"


@dataclass(frozen=True, slots=True)
class _ListedLink:
    teacher: str
    learner: str
    line: int | None = None
    made_from: tuple[str, ...] | None = None
    """For a link that ostend guessed and nobody has confirmed, the properties that it needed."""
    confidence: float | None = None
    """For a row of ostend's own table, where several links of one individual are duplicates and no conflict."""

    def swapped(self) -> "_ListedLink":
        return replace(self, teacher=self.learner, learner=self.teacher)


@dataclass(frozen=True, slots=True)
class LinkFile:
    path: Path
    pairs: list[_ListedLink]
    left_out: int
    """How many rows are denied, doubted or of another relation."""
    denied: list[tuple[str, str]]


def read_links(path: Path, table: str | None = None) -> LinkFile:
    """From the file, unless `table` holds its text."""
    return _parse_links(read_bytes(path) if table is None else table.encode(), path)


@lru_cache(1)  # One command asks for the same links several times.
def _parse_links(content: bytes, path: Path) -> LinkFile:
    from ..formats.reading import parse_mappings  # It imports every format, which the other modes do not need.

    if isinstance(found := parse_mappings(content, path), Alignment):
        cells = [c for c in found.correspondences if isinstance(c.source, str) and isinstance(c.target, str)]
        rows = [(_ListedLink(str(cell.source), str(cell.target)), cell) for cell in cells]
    else:
        rows = [(_listed(row), row.mapping) for row in mapping_rows(found, path, confidences=False)]
    barred = {(pair.teacher, pair.learner) for pair, cell in rows if _speaks_against(cell)}
    pairs = [
        pair
        for pair, cell in rows
        if cell.comparison is Comparison.EQUIVALENT and (pair.teacher, pair.learner) not in barred
    ]
    return LinkFile(
        path, pairs, len(rows) - len(pairs), [(p.teacher, p.learner) for p, cell in rows if cell.refuted]
    )


def _listed(row: MappingRow) -> _ListedLink:
    is_guess = "reasons" in row.cells and not row.confirmed
    made_from = tuple(row.cells.get("madefrom", "").split()) if is_guess else None
    stated = read_number(row.cells.get("confidence", "")) if is_guess else None
    confidence = float(stated.value if stated else 1) if "reasons" in row.cells else None
    return _ListedLink(*row.names, row.line, made_from, confidence)


def _speaks_against(cell: Correspondence) -> bool:
    if cell.refuted:
        return cell.comparison is Comparison.EQUIVALENT
    return cell.comparison in (Comparison.DISJOINT, Comparison.UNSURE)


def check_letter_case(links: LinkFile, *sides: tuple[str, Vocabulary]) -> None:
    """Refuse a file that misses most of a side's individuals only by letter case, which counts in an IRI."""
    names = [name for pair in links.pairs for name in (pair.teacher, pair.learner) if "://" in name]
    for side, vocabulary in sides:
        ids = vocabulary.index.ids
        strangers = [name for name in names if not any(name in other.index.ids for _, other in sides)]
        spellings = {iri.casefold(): iri for iri in ids} if strangers else {}
        near = {name: spellings[name.casefold()] for name in strangers if name.casefold() in spellings}
        if len(near) > sum(name in ids for name in names):
            written, meant = next(iter(near.items()))
            raise InputError(
                f"{links.path} writes {excerpt(written, 200)} where the {side}'s ontology has "
                f"{excerpt(meant, 200)}; {len(near):,} names differ only in letter case, so correct their namespace"
            )


def teacher_keys(vocabulary: Vocabulary) -> Keys:
    """Plain IRIs. The learner asks by the file's spelling, which may be a prefixed or local name."""
    ids = vocabulary.index.ids

    def spellings(name: str) -> tuple[str, ...]:
        iris = vocabulary.individuals_ending_in(vocabulary.expanded(name) or name)
        iris = iris or vocabulary.individuals_ending_in(_unprefixed(name))
        return iris if len({ids[iri] for iri in iris}) == 1 else ()

    return Keys(ids.items(), spellings=spellings)


def learner_keys(vocabulary: Vocabulary, links: LinkFile, swapped: bool) -> Keys:
    """The teacher's names for the learner's individuals."""
    path, pairs = links.path, links.pairs
    left_out = f"rows that are denied, doubted or not an equivalence, and so link nothing: {links.left_out:,}"
    if not pairs:
        raise InputError(f"{path} holds no links" + f" ({left_out})" * bool(links.left_out))
    if swapped:
        pairs = [pair.swapped() for pair in pairs]
    # Short names may exist on both sides by chance, so the stated order gives way only if it matches nothing.
    if not any(_knows(vocabulary, pair.learner) for pair in pairs) and any(
        _knows(vocabulary, pair.teacher) for pair in pairs
    ):
        pairs = [pair.swapped() for pair in pairs]
    linked, unknown = _resolved(vocabulary, pairs)
    if not linked:
        check_letter_case(links, ("learner", vocabulary))
        cause = f" ({_why_unknown(vocabulary, unknown[0])})" if unknown else ""
        raise InputError(f"{path} names none of the learner's individuals{cause}")
    entries, duplicates = _without_duplicates(linked)
    notes = [f"{path}: {left_out}"] if links.left_out else []
    if unknown:
        cause = _why_unknown(vocabulary, unknown[0])
        notes.append(f"{path}: links that name none of the learner's individuals: {len(unknown):,} ({cause})")
    guesses = [
        (individual, pair.made_from) for (_, individual), pair in linked.items() if pair.made_from is not None
    ]
    if guesses:
        notes.append(f"the result rests on {len(guesses):,} guessed links, which nobody has reviewed")
    made_from = defaultdict(list)
    for individual, properties in guesses:
        for iri in properties:
            made_from[iri].append(individual)
    claims = Counter(individual for (_, individual), pair in linked.items() if pair.confidence is None)
    contested = [name for name, individual in entries if claims[individual] > 1]

    @cache
    def by_ending() -> dict[str, str | None]:
        found: dict[str, str | None] = {}
        for name in dict(entries):
            ending = decoded(_unprefixed(name))
            found[ending] = None if ending in found else name
        return found

    def spellings(iri: str) -> list[str]:
        written = next((by_ending()[ending] for ending in _endings(iri) if ending in by_ending()), None)
        return [written] if written else []

    return Keys(
        entries,
        spellings=spellings,
        ambiguous=contested,
        notes=notes,
        guessed=bool(guesses),
        duplicates=duplicates,
        made_from={iri: np.unique(individuals) for iri, individuals in made_from.items()},
    )


def _without_duplicates(linked: dict[tuple[str, int], _ListedLink]) -> tuple[list[tuple[str, int]], dict[int, int]]:
    """Of the learner's records of one thing, the surest stands for all. The others are given with that one."""
    surest: dict[str, int] = {}
    duplicates: dict[int, int] = {}

    def standing(individual: int) -> int:
        while individual in duplicates:
            individual = duplicates[individual]
        return individual

    for (name, individual), pair in sorted(linked.items(), key=lambda item: -(item[1].confidence or 0)):
        if pair.confidence is not None:
            first, second = standing(surest.setdefault(name, individual)), standing(individual)
            if first != second:
                duplicates[second] = first
    entries = list(dict.fromkeys((name, standing(individual)) for name, individual in linked))
    return entries, {individual: standing(individual) for individual in duplicates}


def _resolved(
    vocabulary: Vocabulary, pairs: list[_ListedLink]
) -> tuple[dict[tuple[str, int], _ListedLink], list[_ListedLink]]:
    """Each teacher's name with the learner's individual, and the pairs that name none."""
    linked: dict[tuple[str, int], _ListedLink] = {}
    unknown: list[_ListedLink] = []
    ids = vocabulary.index.ids
    for pair in pairs:
        if (individual := individual_named(vocabulary, pair.learner)) is not None:
            linked[pair.teacher, individual] = pair
        elif pair.teacher in ids:
            linked[pair.learner, ids[pair.teacher]] = pair
        elif linked or unknown or not looks_like_heading(f"{pair.teacher} {pair.learner}"):
            unknown.append(pair)
    return linked, unknown


def _unprefixed(name: str) -> str:
    return name if re.match(r"\w+://|urn:|mailto:|tag:", name) else re.sub(r"^[\w.-]*:", "", name)


def _endings(iri: str) -> Iterator[str]:
    """The IRI, then each shorter name that a table might give it by."""
    iri = decoded(iri)
    yield iri
    yield from (iri[separator.end() :] for separator in re.finditer("[#/:]", iri))


def _knows(vocabulary: Vocabulary, name: str) -> bool:
    return individual_named(vocabulary, name) is not None


def individual_named(vocabulary: Vocabulary, name: str) -> int | None:
    if name in vocabulary.index.ids:
        return vocabulary.index.ids[name]
    iris = vocabulary.matches(name, ("individual",))
    if not iris and vocabulary.expanded(name) is None and _unprefixed(name) != name:
        iris = vocabulary.individuals_ending_in(_unprefixed(name))
    ids = {vocabulary.index.ids[iri] for iri in iris}
    return ids.pop() if len(ids) == 1 else None


def _why_unknown(vocabulary: Vocabulary, pair: _ListedLink) -> str:
    place = f"line {pair.line}: " if pair.line else ""
    try:
        return place + excerpt(vocabulary.find(pair.learner, "individual"))
    except InputError as error:
        return f"{place}{error}"
