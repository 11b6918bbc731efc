"""The teacher's axioms as they go with an outline, with a number in place of every name that it does not offer.

What follows among the offered entities may pass through others, and cannot always be said without them: from
A ⊑ ∃r.B and B ⊑ ∃r.B, A has r-paths of every length. Renaming changes no entailment, so the others stay, unnamed,
unless they can be dropped with no loss.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ..ontologies.model.concepts import (
    TOP,
    AtMost,
    Concept,
    DataSome,
    Named,
    Not,
    Some,
    class_names,
    conjuncts,
    normal_form,
    subconcepts,
    substituted,
)
from ..ontologies.model.literals import ANY_LITERAL, Datatype
from ..ontologies.model.relations import DataProperty, Entity
from ..ontologies.model.tbox import TBox
from .axiom_terms import terms_of
from .entities import UNNAMED, signature

_Inclusion = tuple[Concept, Concept]


def axioms_among(tbox: TBox, offered: Collection[Entity]) -> list[list[Any]]:
    """Terms that entail the same about the offered entities, and give an alignment the same chances to clash."""
    inclusions = list(dict.fromkeys((sub, part) for sub, sup in tbox.inclusions for part in conjuncts(sup)))
    tbox = _without_idle_properties(replace(tbox, inclusions=tuple(inclusions)), offered)
    return terms_of(_connected(_without_idle_classes(tbox, offered), offered), offered)


def unnamed_in(tbox: TBox) -> list[Entity]:
    names = (name for axioms in _names_by_axiom(tbox).values() for names in axioms for name in names)
    return list(dict.fromkeys(name for name in names if name.iri.startswith(UNNAMED)))


def _names_by_axiom(tbox: TBox) -> dict[str, Iterator[list[Entity]]]:
    """For each field of the TBox, the entities in each of its axioms."""

    def names(expressions: Iterable[Concept | Entity]) -> list[Entity]:
        return [name for each in expressions for name in signature(each)]

    return {
        "inclusions": map(names, tbox.inclusions),
        "role_inclusions": (names([*steps, head]) for steps, head in tbox.role_inclusions),
        "data_inclusions": (names(map(DataProperty, pair)) for pair in tbox.data_inclusions),
        "disjoint": map(names, tbox.disjoint),
        "functional": (names([each]) for each in tbox.functional),
        "data_ranges": (names([DataProperty(iri)]) for iri, _ in tbox.data_ranges),
    }


def _keeping(tbox: TBox, wanted: Collection[Entity]) -> TBox:
    """The axioms whose names are all wanted."""
    kept = {
        field: tuple(
            axiom
            for axiom, names in zip(getattr(tbox, field), by_axiom, strict=True)
            if all(name in wanted for name in names)
        )
        for field, by_axiom in _names_by_axiom(tbox).items()
    }
    return TBox(**kept)


def _without_idle_properties(tbox: TBox, offered: Collection[Entity]) -> TBox:
    """Nothing follows from a property that nothing is required to have, and that has one domain and one range."""
    by_axiom = {field: list(axioms) for field, axioms in _names_by_axiom(tbox).items()}
    ends = Counter(sub for sub, _ in tbox.inclusions)
    busy = set(offered)
    for field in ("role_inclusions", "data_inclusions", "disjoint"):
        busy.update(chain.from_iterable(by_axiom[field]))
    for (sub, sup), names in zip(tbox.inclusions, by_axiom["inclusions"], strict=True):
        if not (_is_end(sub) and ends[sub] == 1 and isinstance(sup, Named)):
            busy.update(names)
    classes = (name for names in by_axiom["inclusions"] for name in names if isinstance(name, Named))
    return _keeping(tbox, busy.union(classes))


def _is_end(concept: Concept) -> bool:
    """Whether it holds all the subjects, or all the objects, of a property."""
    if isinstance(concept, DataSome):
        return concept == DataSome(concept.property, Datatype(ANY_LITERAL))
    return isinstance(concept, Some) and concept.filler == TOP


def _without_idle_classes(tbox: TBox, offered: Collection[Entity]) -> TBox:
    """If all that follows from being in a class is being in one parent, the parent can take its place.

    This is Ackermann's lemma. A class with two parents stays, since an alignment could make those disjoint.
    """
    inclusions: Sequence[_Inclusion] = tbox.inclusions
    in_groups = {iri for group in tbox.disjoint for concept in group for iri in class_names(concept)}
    while replacements := _idle_classes(inclusions, in_groups, offered):
        changed = (
            (sub, part)
            for sub, sup in inclusions
            if not (isinstance(sub, Named) and sub.iri in replacements)
            for part in conjuncts(normal_form(substituted(sup, replacements)))
        )
        inclusions = list(dict.fromkeys((sub, sup) for sub, sup in changed if sup not in (sub, TOP)))
    return replace(tbox, inclusions=tuple(inclusions))


def _idle_classes(
    inclusions: Sequence[_Inclusion], busy: set[str], offered: Collection[Entity]
) -> dict[str, Concept]:
    busy, mentioned = set(busy), set[str]()
    above: dict[str, list[Concept]] = defaultdict(list)
    for sub, sup in inclusions:
        if isinstance(sub, Named):
            above[sub.iri].append(sup)
        else:
            busy |= class_names(sub)
        mentioned |= class_names(sup)
        busy.update(iri for part in subconcepts(sup) if isinstance(part, Not | AtMost) for iri in class_names(part))
    parents: dict[str, Concept] = {}
    for iri in sorted((mentioned | above.keys()) - busy):
        parent, *others = above.get(iri, [TOP])
        if Named(iri) not in offered and not others and (parent == TOP or isinstance(parent, Named)):
            parents[iri] = parent

    def nearest_busy(iri: str) -> Concept:
        seen, parent = {iri}, parents[iri]
        while isinstance(parent, Named) and parent.iri in parents:
            if parent.iri in seen:  # Idle classes that are equivalent, and have nothing else above them.
                return TOP
            seen.add(parent.iri)
            parent = parents[parent.iri]
        return parent

    return {iri: nearest_busy(iri) for iri in parents}


def _connected(tbox: TBox, offered: Collection[Entity]) -> TBox:
    """The axioms from which a chain of shared names leads to an offered entity."""
    numbers: dict[Entity, int] = {}
    edges = [
        (numbers.setdefault(names[0], len(numbers)), numbers.setdefault(name, len(numbers)))
        for names in chain.from_iterable(_names_by_axiom(tbox).values())
        for name in names
    ]
    if not edges:
        return TBox()
    graph = coo_array((np.ones(len(edges)), np.array(edges).T), shape=(len(numbers), len(numbers)))
    components = connected_components(graph, directed=False)[1].tolist()
    reached = {components[number] for name, number in numbers.items() if name in offered}
    return _keeping(tbox, {name for name, number in numbers.items() if components[number] in reached})
