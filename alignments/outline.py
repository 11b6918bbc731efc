"""What a teacher tells of its vocabulary: names, definitions, named parents, disjointness, domains and ranges."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, fields, replace

from ..ontologies.model.concepts import (
    TOP,
    Concept,
    DataSome,
    Named,
    Not,
    Role,
    Some,
    conjuncts,
    disjunction,
    disjuncts,
)
from ..ontologies.model.descriptions import Name
from ..ontologies.model.literals import ANY_LITERAL, Datatype
from ..ontologies.model.relations import ENTITIES, DataProperty, Entity, TermKind
from ..ontologies.model.tbox import TBox
from ..ontologies.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class OutlineEntry:
    """One class or property. It refers only to datatypes and to entities of the same outline."""

    iri: str
    kind: TermKind
    labels: tuple[str, ...] = ()
    parents: tuple[str, ...] = ()
    """The nearest ones. Equivalent entities are each other's parents."""
    disjoint: tuple[int, ...] = ()
    """Classes that share one of these numbers are disjoint."""
    domains: tuple[tuple[str, ...], ...] = ()
    """Each is a union of classes, and all of them hold."""
    ranges: tuple[tuple[str, ...], ...] = ()
    """The same, with datatypes for a data property."""
    names: tuple[Name, ...] = ()
    """The labels again, with their languages, and the synonyms."""
    definitions: tuple[str, ...] = ()
    is_deprecated: bool = False
    replaced_by: tuple[str, ...] = ()
    is_mentioned: bool = False
    """Whether the ontology only uses it, and does not declare it."""
    is_concept: bool = False
    """Whether it is a SKOS concept, whose rows are SKOS mappings and no axioms."""
    broader: tuple[str, ...] = ()
    """A concept's broader concepts, or B where a class is within ∃r.B, as a part is. Like the next two, it is only
    evidence."""
    usual_domains: tuple[str, ...] = ()
    usual_ranges: tuple[str, ...] = ()

    @property
    def entity(self) -> Entity:
        return ENTITIES[self.kind](self.iri)


Outline = tuple[OutlineEntry, ...]


def outline_of(vocabulary: Vocabulary, only: Collection[str] | None = None) -> Outline:
    """Of every class and property, or of those in `only`, in which case no other is named.

    A comment stands in for a missing definition only in a whole outline, since it may be a private remark.
    """
    index = vocabulary.index
    kinds: dict[TermKind, Iterable[str]] = {
        "class": index.classes,
        "property": index.roles,
        "data-property": index.columns,
    }
    kept = {iri for iris in kinds.values() for iri in iris}
    if only is not None:
        kept &= set(only)
    groups, ends = _groups(index.tbox, kept), _ends(index.tbox, index.superclasses, kept)
    fillers = defaultdict(set)
    for sub, sup in index.tbox.inclusions:
        if isinstance(sub, Named) and isinstance(sup, Some) and isinstance(sup.filler, Named):
            fillers[sub.iri].add(sup.filler.iri)

    def among_kept(iris: Iterable[str]) -> tuple[str, ...]:
        return tuple(iri for iri in iris if iri in kept)

    def entry(iri: str, kind: TermKind) -> OutlineEntry:
        said = vocabulary.describe(iri)
        domains, ranges = (tuple(sorted(ends.get((ENTITIES[kind](iri), end), ()))) for end in (False, True))
        return OutlineEntry(
            iri,
            kind,
            vocabulary.labels.get(iri, ()),
            _nearest(iri, index.superclasses if kind == "class" else index.superproperties, kept),
            tuple(groups.get(iri, ())) if kind == "class" else (),
            domains,
            ranges,
            said.names,
            (said.definitions or (said.comments if only is None else ()))[:1],
            is_deprecated=iri in index.deprecated,
            replaced_by=among_kept(said.replaced_by),
            is_mentioned=not said.is_declared,
            is_concept=said.is_concept,
            broader=among_kept(said.broader or sorted(fillers.get(iri, ()))),
            usual_domains=among_kept(said.usual_domains),
            usual_ranges=among_kept(said.usual_ranges),
        )

    return tuple(entry(iri, kind) for kind, iris in kinds.items() for iri in iris if iri in kept)


def self_contained(entries: list[OutlineEntry]) -> Outline:
    """Drops references to entities that are not in the outline."""
    known = {(entry.iri, entry.kind) for entry in entries}

    def of_classes(unions: Iterable[tuple[str, ...]]) -> tuple[tuple[str, ...], ...]:
        return tuple(union for union in unions if union and all((iri, "class") in known for iri in union))

    return tuple(
        replace(
            entry,
            parents=tuple(iri for iri in entry.parents if (iri, entry.kind) in known),
            domains=of_classes(entry.domains),
            ranges=entry.ranges if entry.kind == "data-property" else of_classes(entry.ranges),
        )
        for entry in entries
    )


def tbox_of(outline: Outline, others: TBox | None = None) -> TBox:
    """The axioms that an outline states, and the `others` that came with it."""
    inclusions: list[tuple[Concept, Concept]] = []
    subroles, subproperties, datatypes = [], [], []
    groups: dict[int, list[Concept]] = defaultdict(list)
    for entry in outline:
        match entity := entry.entity:
            case Named():
                inclusions += [(entity, Named(parent)) for parent in entry.parents]
                for number in set(entry.disjoint):
                    groups[number].append(entity)
                continue
            case Role():
                subroles += [((entity,), Role(parent)) for parent in entry.parents]
                ends = [(Some(entity, TOP), entry.domains), (Some(entity.inverted(), TOP), entry.ranges)]
            case DataProperty(iri):
                subproperties += [(iri, parent) for parent in entry.parents]
                datatypes += [(iri, Datatype(union[0])) for union in entry.ranges if len(union) == 1]
                ends = [(DataSome(iri, Datatype(ANY_LITERAL)), entry.domains)]
        inclusions += [(end, disjunction(map(Named, union))) for end, unions in ends for union in unions if union]
    disjoint = tuple(tuple(groups[number]) for number in sorted(groups))
    own = TBox(tuple(inclusions), tuple(subroles), tuple(subproperties), disjoint, data_ranges=tuple(datatypes))
    both = ((*getattr(own, each.name), *getattr(others, each.name, ())) for each in fields(TBox))
    return TBox(*(tuple(dict.fromkeys(axioms)) for axioms in both))


def _nearest(iri: str, ancestors: Mapping[str, frozenset[str]], kept: set[str]) -> tuple[str, ...]:
    above = ancestors.get(iri, frozenset()) & kept
    strict = {other for other in above if iri not in ancestors.get(other, ())}
    further: set[str] = set()
    for other in sorted(strict, key=lambda other: -len(ancestors.get(other, ()))):
        if other not in further:
            further.update(top for top in ancestors.get(other, ()) if other not in ancestors.get(top, ()))
    return tuple(sorted(above - further))


def _groups(tbox: TBox, kept: set[str]) -> dict[str, list[int]]:
    negated = [(sub, sup.operand) for sub, sup in tbox.inclusions if isinstance(sup, Not)]
    named = {
        tuple(sorted({part.iri for part in group if isinstance(part, Named)} & kept))
        for group in (*tbox.disjoint, *negated)
    }
    numbers = defaultdict(list)
    for number, group in enumerate(sorted(group for group in named if len(group) > 1)):
        for iri in group:
            numbers[iri].append(number)
    return numbers


def _ends(
    tbox: TBox, ancestors: Mapping[str, frozenset[str]], kept: set[str]
) -> dict[tuple[Entity, bool], set[tuple[str, ...]]]:
    """Each property's domains and, under True, its ranges. A class outside `kept` is replaced by a parent."""
    ends: dict[tuple[Entity, bool], set[tuple[str, ...]]] = defaultdict(set)
    for iri, range_ in tbox.data_ranges:
        if isinstance(range_, Datatype) and range_.iri != ANY_LITERAL:
            ends[DataProperty(iri), True].add((range_.iri,))
    for sub, sup in tbox.inclusions:
        if isinstance(sub, Some) and sub.filler == TOP:
            end = Role(sub.role.iri), sub.role.inverse
        elif isinstance(sub, DataSome) and sub == DataSome(sub.property, Datatype(ANY_LITERAL)):
            end = DataProperty(sub.property), False
        else:
            continue
        for union in conjuncts(sup):
            parts = disjuncts(union)
            iris = [part.iri for part in parts if isinstance(part, Named)]
            shown = [(iri,) if iri in kept else _nearest(iri, ancestors, kept) for iri in iris]
            if len(iris) == len(parts) and all(shown):
                ends[end].add(tuple(sorted({options[0] for options in shown})))
    return ends
