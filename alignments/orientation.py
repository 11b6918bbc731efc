"""Bringing alignments of the same two ontologies into line: which side is which, and how namespaces are spelt."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from ..base.errors import InputError
from ..base.options import option
from ..ontologies.index import Index
from .correspondences import Alignment, CellEntity, Comparison, Correspondence
from .entities import entities_of, iri_of, namespace

Pair = tuple[str, str]
Rewrites = Mapping[str, str]
"""From the start of an IRI to what replaces it."""

_REVERSED = {Comparison.NARROWER: Comparison.BROADER, Comparison.BROADER: Comparison.NARROWER}


class Signature:
    """The IRIs known to belong to one ontology."""

    def __init__(self, iris: Iterable[str] = ()) -> None:
        self.iris: set[str] = set()
        self.namespaces = Counter[str]()
        self.add(iris)

    def add(self, iris: Iterable[str]) -> None:
        new = sorted(set(iris) - self.iris)
        self.iris.update(new)
        self.namespaces.update(map(namespace, new))

    @property
    def main_namespace(self) -> str:
        return self.namespaces.most_common(1)[0][0] if self.namespaces else ""

    def likeness(self, other: "Signature") -> int:
        shared_namespace = sum(count for name, count in self.namespaces.items() if name in other.namespaces)
        return len(self.iris & other.iris) + shared_namespace


@dataclass(frozen=True, slots=True)
class Correction:
    swapped: bool
    rewrites: Rewrites

    def pair(self, source: str, target: str) -> Pair:
        source, target = rewrite(source, self.rewrites), rewrite(target, self.rewrites)
        return (target, source) if self.swapped else (source, target)

    def notes(self) -> tuple[str, ...]:
        swapped = ("its two sides were swapped, so it was turned round",) if self.swapped else ()
        return (*swapped, *(f"{old} was read as {new}" for old, new in self.rewrites.items()))

    def apply(self, alignment: Alignment) -> Alignment:
        result = rewritten(alignment, self.rewrites)
        if self.swapped:
            cells = tuple(map(turned, result.correspondences))
            result = Alignment(cells, result.target_ontology, result.source_ontology)
        return replace(result, notes=alignment.notes + self.notes())


def rewrite(iri: str, rewrites: Rewrites) -> str:
    """The longest start that fits is replaced."""
    old = max((old for old in rewrites if iri.startswith(old)), key=len, default=None)
    return iri if old is None else rewrites[old] + iri[len(old) :]


def rewritten(alignment: Alignment, rewrites: Rewrites) -> Alignment:
    def renamed(entity: CellEntity) -> CellEntity:
        iri = iri_of(entity)
        return entity if iri is None or (new := rewrite(iri, rewrites)) == iri else new

    if not rewrites:
        return alignment
    cells = (replace(c, source=renamed(c.source), target=renamed(c.target)) for c in alignment.correspondences)
    return replace(alignment, correspondences=tuple(cells))


def turned(cell: Correspondence) -> Correspondence:
    """The same statement, with source and target exchanged."""
    comparison = _REVERSED.get(cell.comparison, cell.comparison)
    return replace(cell, source=cell.target, target=cell.source, comparison=comparison)


def named_pairs(alignment: Alignment) -> list[Pair]:
    ends = ((iri_of(cell.source), iri_of(cell.target)) for cell in alignment.correspondences)
    return [(source, target) for source, target in ends if source and target]


def sides(pairs: Collection[Pair]) -> tuple[Signature, Signature]:
    return Signature(source for source, _ in pairs), Signature(target for _, target in pairs)


def correction(pairs: Collection[Pair], known: tuple[Signature, Signature], name: str, others: str) -> Correction:
    """The swap and the changes of letter case that make `pairs` fit the `known` source and target entities.

    A namespace that matches nothing is an error, in which `name` and `others` say where the two came from.
    """
    if not pairs or not known[0].iris:
        return Correction(False, {})
    own = sides(pairs)
    namespaces = known[0].namespaces + known[1].namespaces
    by_spelling = {name.casefold(): name for name, _ in reversed(namespaces.most_common())}
    rewrites = {
        old: by_spelling[old.casefold()]
        for old in sorted(own[0].namespaces.keys() | own[1].namespaces.keys())
        if old not in namespaces and old.casefold() in by_spelling
    }
    first, second = sides([Correction(False, rewrites).pair(*pair) for pair in pairs]) if rewrites else own
    straight = first.likeness(known[0]) + second.likeness(known[1])
    swapped = first.likeness(known[1]) + second.likeness(known[0]) > straight
    for side, expected in zip((second, first) if swapped else (first, second), known, strict=True):
        _check_namespace(side, expected, name, others)
    return Correction(swapped, rewrites)


def _check_namespace(side: Signature, expected: Signature, name: str, others: str) -> None:
    main = side.main_namespace
    if main in expected.namespaces:
        return
    names = {iri[len(main) :] for iri in side.iris if namespace(iri) == main}
    homes = Counter(start for iri in sorted(expected.iris) if iri[len(start := namespace(iri)) :] in names)
    home, found = homes.most_common(1)[0] if homes else (expected.main_namespace, 0)
    # Mappings may bring in a further ontology, but not the same names under another namespace.
    if not side.likeness(expected) or 2 * found > len(names):
        rewrite = option("rewrites", {main: home})
        remedy = f"; if they are the same, add {rewrite}" if found else "; is it for another task?"
        raise InputError(f"{name} uses the namespace {main or '(none)'}, where {others} use {home}{remedy}")


def orient(alignment: Alignment, name: str, first: Index, second: Index) -> Alignment:
    """Corrected so that its sources are in the first ontology, and its targets in the second."""
    pairs = named_pairs(alignment)
    mentioned = {iri for pair in pairs for iri in pair}
    ours, theirs = (
        Signature([*(each.iri for each in entities_of(index)), *(iri for iri in mentioned if iri in index.ids)])
        for index in (first, second)
    )
    return correction(pairs, (ours, theirs), name, "the ontologies").apply(alignment)


def conformed(alignment: Alignment, like: Alignment, name: str, others: str = "the other mappings") -> Alignment:
    """Corrected so that it runs the same way as `like`, and spells namespaces as that does."""
    return correction(named_pairs(alignment), sides(named_pairs(like)), name, others).apply(alignment)


def reconciled(alignments: Sequence[Alignment], names: Sequence[str]) -> list[Alignment]:
    """The same alignments, all written the way that most of them are."""
    pairs = [named_pairs(alignment) for alignment in alignments]
    styles = [tuple(side.main_namespace for side in sides(each)) for each in pairs]
    usual = Counter(style for style, each in zip(styles, pairs, strict=True) if each).most_common(1)
    known, result = (Signature(), Signature()), list(alignments)
    for at in sorted(range(len(pairs)), key=lambda at: (not usual or styles[at] != usual[0][0], -len(pairs[at]))):
        result[at] = correction(pairs[at], known, names[at], "the other matchers").apply(alignments[at])
        for side, iris in zip(known, zip(*named_pairs(result[at]), strict=True), strict=False):
            side.add(iris)
    return result
