"""The parts of a relation that OWL's property axioms can speak of."""

from collections.abc import Iterator
from itertools import product

from ..ontologies.model.concepts import TOP, Concept, Role
from ..ontologies.model.relations import Chain, Computed, DataProperty, Relation, Restricted, Union


def upper_bound(relation: Relation) -> Role | DataProperty | None:
    """The one property that holds all the pairs, if there is one."""
    while isinstance(relation, Restricted):
        relation = relation.relation
    return relation if isinstance(relation, Role | DataProperty) else None


def ends(relation: Relation) -> Iterator[tuple[bool, Concept]]:
    """The classes that restrict it, each with whether it is a range."""
    while isinstance(relation, Restricted):
        yield from (end for end in ((False, relation.domain), (True, relation.range)) if end[1] != TOP)
        relation = relation.relation


def paths(relation: Relation) -> list[tuple[Role | DataProperty, ...] | None]:
    """The relation as a union of chains. None stands for one with a restricted end, or for a formula."""
    match relation:
        case Role() | DataProperty():
            return [(relation,)]
        case Union(operands):
            return [path for operand in operands for path in paths(operand)]
        case Chain(steps):
            choices = product(*map(paths, steps))
            return [tuple(s for path in paths if path for s in path) if all(paths) else None for paths in choices]
        case Computed():
            return [None]
        case Restricted():
            return paths(relation.relation) if relation.domain == relation.range == TOP else [None]
