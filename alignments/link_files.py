"""Links listed in a file: two columns, owl:sameAs statements, SSSOM or an Alignment."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ..base.errors import InputError
from ..base.files import reading
from ..base.tables import Row, looks_like_heading, read_rows, words_of
from ..ontologies.spelling import excerpt
from ..ontologies.vocabulary import Vocabulary, decoded
from .correspondences import Comparison
from .keys import Keys

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab"}
_RDF_SUFFIXES = {".ttl", ".nt", ".n3", ".rdf", ".owl", ".owx", ".ofn", ".omn", ".xml", ".jsonld", ".gz"}
_CONNECTIVES = {"=", "sameas", "owl:sameas", "http://www.w3.org/2002/07/owl#sameas"}


@dataclass(frozen=True, slots=True)
class _Pair:
    teacher: str
    learner: str
    line: int | None = None

    def swapped(self) -> "_Pair":
        return _Pair(self.learner, self.teacher, self.line)


def teacher_keys(vocabulary: Vocabulary) -> Keys:
    """Plain IRIs. The learner asks by the file's spelling, which may be a prefixed or local name."""
    ids = vocabulary.index.ids

    def spellings(name: str) -> tuple[str, ...]:
        iris = vocabulary.individuals_ending_in(vocabulary.expanded(name) or name)
        iris = iris or vocabulary.individuals_ending_in(_unprefixed(name))
        return iris if len({ids[iri] for iri in iris}) == 1 else ()

    return Keys(ids.items(), spellings=spellings)


def learner_keys(vocabulary: Vocabulary, path: Path, swapped: bool) -> Keys:
    """The teacher's names for the learner's individuals."""
    pairs = _read_pairs(vocabulary, path)
    if not pairs:
        raise InputError(f"{path} holds no links")
    if swapped:
        pairs = [pair.swapped() for pair in pairs]
    # Short names may exist on both sides by chance, so the stated order gives way only if it matches nothing.
    if not any(_knows(vocabulary, pair.learner) for pair in pairs) and any(
        _knows(vocabulary, pair.teacher) for pair in pairs
    ):
        pairs = [pair.swapped() for pair in pairs]
    entries, unknown = _resolved(vocabulary, pairs)
    if not entries:
        cause = f" ({_why_unknown(vocabulary, unknown[0])})" if unknown else ""
        raise InputError(f"{path} names none of the learner's individuals{cause}")
    notes = []
    if unknown:
        cause = _why_unknown(vocabulary, unknown[0])
        notes.append(f"{path}: links that name none of the learner's individuals: {len(unknown):,} ({cause})")
    claims = Counter(individual for _, individual in entries)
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

    return Keys(entries, spellings=spellings, ambiguous=contested, notes=notes)


def _resolved(vocabulary: Vocabulary, pairs: list[_Pair]) -> tuple[list[tuple[str, int]], list[_Pair]]:
    """Each teacher's name with the learner's individual, and the pairs that name none."""
    entries: dict[tuple[str, int], None] = {}
    unknown: list[_Pair] = []
    ids = vocabulary.index.ids
    for pair in pairs:
        if (individual := _individual(vocabulary, pair.learner)) is not None:
            entries[pair.teacher, individual] = None
        elif pair.teacher in ids:
            entries[pair.learner, ids[pair.teacher]] = None
        elif entries or unknown or not looks_like_heading(f"{pair.teacher} {pair.learner}"):
            unknown.append(pair)
    return list(entries), unknown


def _unprefixed(name: str) -> str:
    return name if re.match(r"\w+://|urn:|mailto:|tag:", name) else re.sub(r"^[\w.-]*:", "", name)


def _endings(iri: str) -> Iterator[str]:
    """The IRI, then each shorter name that a table might give it by."""
    iri = decoded(iri)
    yield iri
    yield from (iri[separator.end() :] for separator in re.finditer("[#/:]", iri))


def _knows(vocabulary: Vocabulary, name: str) -> bool:
    return _individual(vocabulary, name) is not None


def _individual(vocabulary: Vocabulary, name: str) -> int | None:
    if name in vocabulary.index.ids:
        return vocabulary.index.ids[name]
    iris = vocabulary.matches(name, ("individual",))
    if not iris and vocabulary.expanded(name) is None and _unprefixed(name) != name:
        iris = vocabulary.individuals_ending_in(_unprefixed(name))
    ids = {vocabulary.index.ids[iri] for iri in iris}
    return ids.pop() if len(ids) == 1 else None


def _why_unknown(vocabulary: Vocabulary, pair: _Pair) -> str:
    place = f"line {pair.line}: " if pair.line else ""
    try:
        return place + excerpt(vocabulary.find(pair.learner, "individual"))
    except InputError as error:
        return f"{place}{error}"


def _read_pairs(vocabulary: Vocabulary, path: Path) -> list[_Pair]:
    with reading(path), path.open("rb") as file:
        start = file.read(2**16)
    if re.search(rb"<(\w+:)?(Alignment|Cell)[\s>]|\b(predicate_id|curie_map|mapping_justification)\b", start):
        return _alignment_pairs(path)
    suffix = path.suffix.lower()
    if suffix in _RDF_SUFFIXES or (suffix not in _TABLE_SUFFIXES and re.search(rb"sameAs>? .*\.\s", start)):
        return _same_as_pairs(vocabulary, path)
    return _table_pairs(path)


def _alignment_pairs(path: Path) -> list[_Pair]:
    from .reading import read_alignment

    return [
        _Pair(cell.source, cell.target)
        for cell in read_alignment(path).correspondences
        if isinstance(cell.source, str) and isinstance(cell.target, str)
        if cell.comparison == Comparison.EQUIVALENT and not cell.refuted
    ]


def _same_as_pairs(vocabulary: Vocabulary, path: Path) -> list[_Pair]:
    from ..ontologies.knowledge_base import load

    index, ours = load(path, cache=False).index, vocabulary.index.ids
    groups: dict[int, list[str]] = {}
    for alias, individual in sorted(index.aliases.items()):
        groups.setdefault(individual, [index.individuals[individual]]).append(alias)
    pairs = []
    for group in groups.values():
        own, foreign = [iri for iri in group if iri in ours], [iri for iri in group if iri not in ours]
        # Two on each side are enough to show that a group is not one to one.
        owners = list({ours[iri]: iri for iri in own}.values())[:2] or foreign[-1:]
        pairs += [_Pair(theirs, owner) for theirs in foreign[: None if own else 1] for owner in owners]
    return pairs


def _table_pairs(path: Path) -> list[_Pair]:
    rows = [row if len(row.cells) == 2 else Row(row.line, _names_in(row)) for row in read_rows(path)]
    start = next((position for position, row in enumerate(rows) if len(row.cells) > 1), None)
    if rows and start is None:
        raise InputError(f"{path} has one column; a link table needs the teacher's name, then the learner's")
    rows = rows[start:]
    first, second = _columns(rows) if rows else (0, 1)
    filled = (row for row in rows if len(row.cells) > max(first, second) and row.cells[first] and row.cells[second])
    return [_Pair(row.cells[first], row.cells[second], row.line) for row in filled]


def _names_in(row: Row) -> tuple[str, ...]:
    words = row.cells[0].split() if len(row.cells) == 1 else ()
    cells = words if len(words) == 2 or (len(words) == 3 and words[1].lower() in _CONNECTIVES) else row.cells
    return tuple(cell for cell in cells if cell.lower() not in _CONNECTIVES)


def _columns(rows: list[Row]) -> tuple[int, int]:
    """Those headed `teacher` and `learner`, and otherwise the first two that are not empty or row numbers."""
    for row in rows[:10]:
        headings = [words_of(cell) if looks_like_heading(cell) else [] for cell in row.cells]
        found = [[n for n, words in enumerate(headings) if side in words] for side in ("teacher", "learner")]
        if all(found) and found[0][0] != found[1][0]:
            return found[0][0], found[1][0]
    start = min(next((n for n, cell in enumerate(row.cells) if cell), 0) for row in rows)
    if len(rows[0].cells) > start + 2 and not rows[0].cells[start]:
        start += 1
    return start, start + 1
