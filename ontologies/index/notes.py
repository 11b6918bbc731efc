"""What a user should know about a compiled knowledge base: its faults, and the axioms that went unused."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

import numpy as np

from ..model.concepts import (
    BOTTOM,
    And,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Some,
    parts,
)
from ..model.iris import LABELS, is_reserved
from ..model.literals import BOOLEAN, CALENDAR, TIMES, UNREADABLE, Literal, is_ordered
from ..reading.axioms import Axioms
from ..reading.entities import Entities
from ..reading.triples import Triples
from ..reasoning.closure import Closed, Interpretation
from ..vocabulary import local_name
from . import Ids, Index
from .extensions import extension
from .matrices import row

_MAX_LISTED = 10
_QUANTITY = re.compile(
    r"[+$€£-]?[\d.,]*\d([eE][+-]?\d+|/\d+| ?[^\d\s]{1,3})?"
    r"|\d{4}-\d\d-\d\d([T ].*)?|\d\d?:[\d:]+|-?PT?\d[\d.YMWDTHS]+"
)
"""A number, perhaps with a unit, or a date, time or duration."""
_SAMPLE = 100


def grown_classes(classes: tuple[str, ...], smaller: Interpretation, larger: Interpretation) -> list[str]:
    differs = np.diff(smaller.types.indptr) != np.diff(larger.types.indptr)
    return [classes[number] for number in np.flatnonzero(differs[: len(classes)])]


def unused_values(index: Index) -> Iterator[str]:
    """Notes on the values that no threshold can be learned for."""
    columns = [(iri, column) for iri, own in index.columns.items() for column in own]
    if unreadable := [(iri, column) for iri, column in columns if column.space == UNREADABLE]:
        count, literal = sum(len(column.subjects) for _, column in unreadable), unreadable[0][1].literals[0]
        yield (
            f"{count:,} value{'s' * (count > 1)} could not be read, for {_listed(iri for iri, _ in unreadable)}: "
            f"{literal.lexical[:40]!r} is not a valid {local_name(literal.datatype)}. Such a value counts as "
            "present, and meets no other condition"
        )
    unordered = [
        f"{iri} ({local_name(column.space)})"
        for iri, column in columns
        if not is_ordered(column.space)
        and column.space not in (UNREADABLE, BOOLEAN)
        and len(column.literals) > 2
        and (not is_reserved(column.space) or _mostly_quantities(column.literals))
    ]
    if unordered:
        yield (
            f"no threshold can be learned for {_listed(unordered)}: their datatype has no known order. If they "
            "are numbers or dates, give them one that has, such as xsd:decimal or xsd:date"
        )


def mixed_times(index: Index) -> Iterator[str]:
    """A note on the properties whose times do not all compare with each other, such as dates and times of day."""
    kinds = {iri: [c.space for c in own if c.space in TIMES] for iri, own in index.columns.items()}
    if mixed := [
        f"{iri} ({', '.join(map(local_name, spaces))})"
        for iri, spaces in kinds.items()
        if len(spaces) > 1 and not set(spaces) <= set(CALENDAR)
    ]:
        yield (
            f"the values of {_listed(mixed)} have datatypes that do not compare with each other, so a threshold "
            "holds for only one of them; give all the values of a property the same datatype"
        )


def _mostly_quantities(literals: Sequence[Literal]) -> bool:
    sample = literals[:: 1 + len(literals) // _SAMPLE]
    return 2 * sum(bool(_QUANTITY.fullmatch(literal.lexical.strip())) for literal in sample) > len(sample)


def unused_annotations(triples: Triples, entities: Entities, read: Collection[str]) -> Iterator[str]:
    """A note on annotations that may be facts, since tools declare any property they don't know as one."""
    unused = {
        iri
        for groups in (triples.links_by_predicate, triples.values_by_predicate)
        for iri, rows in groups.items()
        if entities.annotation_properties[triples.nodes[iri]] and not (is_reserved(iri) or iri in (*LABELS, *read))
        if (entities.individuals | ~entities.schema)[rows[:, 0]].any()
    }
    if unused:
        yield (
            f"the facts stated with {_listed(sorted(unused))} were left out of learning, as annotations are; "
            "to use them, declare each as an object or data property, or read it as a type property"
        )


def _listed(names: Iterable[str]) -> str:
    names = list(names)
    more = len(names) - _MAX_LISTED
    return ", ".join(names[:_MAX_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def clashes(index: Index, model: Interpretation) -> Iterator[str]:
    populated = {Named(index.classes[number]) for number in np.flatnonzero(np.diff(index.types.indptr))}
    by_kind: dict[str, Ids] = {}
    for group in index.tbox.disjoint:
        group = [concept for concept in set(group) if concept in populated or not isinstance(concept, Named)]
        if len(group) > 1:
            shared = sum(extension(model, concept).astype(np.int32) for concept in group)
            if len(members := np.flatnonzero(np.greater(shared, 1))):
                names = sorted(_described(c) for c in group if extension(model, c)[members[0]])
                by_kind[f"in two disjoint classes, {names[0]} and {names[1]}"] = members
    for concept, number in model.hierarchy.rows.items():
        if concept == BOTTOM:
            by_kind["in a class that can have no members"] = np.sort(row(model.types, number))
        elif isinstance(concept, Not) and concept.operand in populated:
            inside = extension(model, concept.operand)
            members = np.sort(row(model.types, number))
            by_kind[f"in both {_described(concept.operand)} and its complement"] = members[inside[members]]
    found = sorted(clash for clash, members in by_kind.items() if len(members))
    for clash in found[:_MAX_LISTED]:
        first, others = index.individuals[by_kind[clash][0]], len(by_kind[clash]) - 1
        yield f"{first} is {clash}" + (f" (and {others:,} more like it)" if others else "")
    if len(found) > _MAX_LISTED:
        yield f"{len(found) - _MAX_LISTED:,} more sets of disjoint classes share members"


def _described(concept: Concept) -> str:
    return concept.iri if isinstance(concept, Named) else "an anonymous class"


def paradoxes(classes: tuple[str, ...], closed: Closed) -> Iterator[str]:
    if undecided := grown_classes(classes, closed.certain, closed.possible):
        others = f" and {len(undecided) - 1} more" if len(undecided) > 1 else ""
        yield (
            f"membership of {undecided[0]}{others} depends on its own absence; "
            "the individuals that this leaves undecided count as non-members"
        )


def unused_consequences(axioms: Axioms, model: Interpretation) -> Iterator[str]:
    """The superclasses and types that would need new individuals, merged ones, or reasoning by cases."""
    required = set(axioms.asserted.values())
    inclusions = set(axioms.tbox.inclusions)
    for sub, sup in inclusions:
        if not isinstance(sup, Named) and sup not in required:
            # The other direction of a definition is used already. This direction adds something only if some member
            # does not yet satisfy the definition.
            is_definition = (sup, sub) in inclusions
            if not is_definition or (extension(model, sub) & ~extension(model, sup)).any():
                required.add(sup)
    for concept in {part for whole in required for part in _required_parts(whole)}:
        match concept:
            case Some() | AtLeast() | DataSome():
                yield "existential and minimum restrictions as superclasses"
            case AtMost():
                yield "maximum restrictions as superclasses"
            case Or() | OneOf():
                yield "unions and enumerations as superclasses"
            case Not(DataSome()):
                yield "limits on data values as superclasses"


def _required_parts(concept: Concept) -> Iterator[Concept]:
    yield concept
    if isinstance(concept, And | Only):
        for part in parts(concept):
            yield from _required_parts(part)
