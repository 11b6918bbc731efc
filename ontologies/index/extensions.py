"""What class and property expressions denote in an index, under the closed world."""

import operator
from functools import reduce
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array, diags_array

from ..model.concepts import (
    And,
    AtLeast,
    AtMost,
    Bottom,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Or,
    Role,
    Some,
    Top,
    subconcepts,
)
from ..model.literals import (
    ANY_LITERAL,
    INTEGER_BOUNDS,
    NAN,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
    space_of,
    value_of,
    value_space,
)
from ..model.relations import Chain, Computed, DataProperty, Expression, Relation, Restricted, Union, end_classes
from . import Bits, Column, Ids, Index, pack
from .matrices import bits_of, row

_LENGTH_TESTS = {"length": operator.eq, "minLength": operator.ge, "maxLength": operator.le}


class Facts(Protocol):
    """What an expression is evaluated on: an index, or the facts that are still being derived for one."""

    @property
    def size(self) -> int: ...
    @property
    def ids(self) -> Any: ...  # A mapping from IRIs. To Pyright, a cached property would not match that type.
    def instances(self, class_iri: str) -> Bits: ...
    def matrix(self, role: Role) -> csr_array: ...
    def values(self, property_: str) -> tuple[Column, ...]: ...


def extension(facts: Facts, concept: Concept, negated: Facts | None = None) -> Bits:
    """A bit for each individual, blank nodes included.

    Whether a fact is absent is looked up in `negated`, if that is given.
    """
    negated = negated or facts
    match concept:
        case Top() | Bottom():
            return np.full(facts.size, isinstance(concept, Top))
        case Named(iri):
            return facts.instances(iri)
        case Not(operand):
            return ~extension(negated, operand, facts)
        case And(operands):
            return reduce(operator.and_, (extension(facts, operand, negated) for operand in operands))
        case Or(operands):
            return reduce(operator.or_, (extension(facts, operand, negated) for operand in operands))
        case Some(role, filler):
            return _filler_counts(facts, role, filler, negated) > 0
        case Only(role, filler):
            return _filler_counts(negated, role, Not(filler), facts) == 0
        case AtLeast(count, role, filler):
            return _filler_counts(facts, role, filler, negated) >= count
        case AtMost(count, role, filler):
            return _filler_counts(negated, role, filler, facts) <= count
        case HasValue(role, individual):
            return extension(facts, Some(role, OneOf((individual,))))
        case HasSelf(role):
            return facts.matrix(role).diagonal() > 0
        case OneOf(individuals):
            return bits_of([facts.ids[iri] for iri in individuals if iri in facts.ids], facts.size)
        case DataValue(property_, literal):
            return extension(facts, DataSome(property_, DataOneOf((literal,))))
        case DataSome(property_, range_, count):
            return _value_counts(facts, property_, range_) >= count


def _filler_counts(facts: Facts, role: Role, filler: Concept, negated: Facts) -> np.ndarray:
    return facts.matrix(role) @ extension(facts, filler, negated).astype(np.float32)


def _value_counts(facts: Facts, property_: str, range_: DataRange) -> Ids:
    counts = np.zeros(facts.size, dtype=np.int64)
    for column in facts.values(property_):
        inside = slice(None) if range_ == Datatype(ANY_LITERAL) else in_range(column, range_)[column.ranks]
        counts += np.bincount(column.subjects[inside], minlength=facts.size)
    return counts


def members(index: Index, concept: Concept) -> Ids:
    """The sorted ids of the named members."""
    return np.flatnonzero(extension(index, concept)[: index.named_count])


def in_range(column: Column, range_: DataRange) -> Bits:
    """A bit for each of the column's distinct values."""
    bits = np.zeros(len(column.literals), dtype=np.bool_)
    match range_:
        case DataNot(operand):
            return ~in_range(column, operand)
        case DataAnd(operands):
            return reduce(operator.and_, (in_range(column, operand) for operand in operands))
        case DataOr(operands):
            return reduce(operator.or_, (in_range(column, operand) for operand in operands))
        case DataOneOf(literals):
            for literal in literals:
                if space_of(literal) == column.space:
                    value = value_of(literal)
                    bits[column.cut(value, after=False) : column.cut(value, after=True)] = True
            return bits
        case Datatype(iri, ()) if column.space == NAN:
            return np.array([iri in (literal.datatype, ANY_LITERAL) for literal in column.literals])
        case Datatype(iri, facets):
            if iri != ANY_LITERAL and value_space(iri) != column.space:
                return bits
            bits = reduce(operator.and_, (_satisfying(column, facet) for facet in facets), ~bits)
            if iri in INTEGER_BOUNDS:
                low, high = INTEGER_BOUNDS[iri]
                bits[: column.cut(low, after=False)] = bits[column.cut(high, after=True) :] = False
                bits &= column.whole
            return bits


def _satisfying(column: Column, facet: Facet) -> Bits:
    bound = value_of(facet.bound)
    if test := _LENGTH_TESTS.get(facet.operator):
        return np.array([test(len(literal.lexical), bound) for literal in column.literals], np.bool_)
    if space_of(facet.bound) != column.space:
        return np.zeros(len(column.literals), dtype=np.bool_)
    cut = column.cut(bound, after=facet.operator in ("<=", ">"))
    below = np.arange(len(column.literals)) < cut
    return below if facet.operator in ("<", "<=") else ~below


def relation_matrix(index: Index, relation: Relation) -> csr_array:
    """The pairs of a relation between individuals, as the non-zero entries of a matrix."""
    match relation:
        case Role():
            return index.matrix(relation)
        case Chain(steps):
            return reduce(operator.matmul, (relation_matrix(index, step) for step in steps))
        case Union(operands):
            return reduce(operator.add, (relation_matrix(index, operand) for operand in operands))
        case Restricted(inner, domain, range_):
            first, second = (diags_array(extension(index, end).astype(np.float32)) for end in (domain, range_))
            return csr_array(first @ relation_matrix(index, inner) @ second)
        case DataProperty() | Computed():
            return csr_array((index.size, index.size), dtype=np.float32)


def pairs(index: Index, relation: Relation) -> Ids:
    """The sorted, packed pairs of named individuals."""
    firsts, seconds = relation_matrix(index, relation).nonzero()
    named = (firsts < index.named_count) & (seconds < index.named_count)
    return np.sort(pack(firsts[named], seconds[named]))


def value_pairs(index: Index, relation: Relation) -> set[tuple[int, Literal]]:
    """The (individual, value) pairs of a relation that ends in a data property, blank nodes included."""
    match relation:
        case DataProperty(iri):
            return {
                (subject, literals[rank])
                for column in index.values(iri)
                for literals in [tuple(column.literals)]
                for subject, rank in zip(column.subjects.tolist(), column.ranks.tolist(), strict=True)
            }
        case Chain(steps):
            sources = csr_array(relation_matrix(index, Chain(steps[:-1])).T)
            return {
                (first, literal)
                for last, literal in value_pairs(index, steps[-1])
                for first in row(sources, last).tolist()
            }
        case Union(operands):
            return {pair for operand in operands for pair in value_pairs(index, operand)}
        case Restricted(inner, domain):
            allowed = extension(index, domain)
            return {pair for pair in value_pairs(index, inner) if allowed[pair[0]]}
        case Computed():
            from .formulas import computed_pairs  # It imports Arrow, which is slow.

            return computed_pairs(index, relation)
        case Role():
            return set()


def depends_on_closed_world(index: Index, expression: Expression) -> bool:
    """Whether an OWL reasoner, which assumes an open world, may confirm fewer members."""
    return any(
        isinstance(part, Not | Only | AtLeast | AtMost)
        or (isinstance(part, Named) and part.iri in index.closed_classes)
        for concept in end_classes(expression)
        for part in subconcepts(concept)
    )
