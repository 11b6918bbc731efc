"""Why an individual is, or is not, a member of a class expression."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from ..base.wording import with_article
from .index.extensions import extension, in_range, relation_matrix
from .index.matrices import row
from .model.concepts import (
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
)
from .model.literals import ANY_LITERAL, DataOneOf, DataRange, Datatype, Literal
from .model.relations import Chain, DataProperty, Relation, Restricted, Union
from .notation import manchester, plain_literal
from .vocabulary import Vocabulary

MAX_LINES = 60
_SHOWN = 3
_LONGEST_VALUE = 80


@dataclass(frozen=True, slots=True)
class Explanation:
    member: bool
    lines: tuple[str, ...]
    """Why it is a member, or which parts of the expression it fails. Reasons are indented under their claim."""


def explain(vocabulary: Vocabulary, concept: Concept, individual: int) -> Explanation:
    return explain_each(vocabulary, concept, [individual])[0]


def explain_each(vocabulary: Vocabulary, concept: Concept, individuals: Iterable[int]) -> list[Explanation]:
    """Explains several individuals, and evaluates the expression only once for all of them."""
    explainer = _Explainer(vocabulary)
    return [_explanation(explainer.holds(concept, each), explainer.verdict(concept, each)) for each in individuals]


def explain_pairs(
    vocabulary: Vocabulary, relation: Relation, pairs: Iterable[tuple[int, int]]
) -> list[Explanation]:
    explainer = _Explainer(vocabulary)
    return [_explanation(explainer.joins(relation, *pair), explainer.path(relation, *pair)) for pair in pairs]


def _explanation(member: bool, lines: Iterator[str]) -> Explanation:
    shown = tuple(islice(lines, MAX_LINES + 1))
    return Explanation(member, shown if len(shown) <= MAX_LINES else (*shown[:MAX_LINES], "…"))


def _indented(lines: Iterator[str]) -> Iterator[str]:
    return ("  " + line for line in lines)


class _Explainer:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.index = index = vocabulary.index
        self.extension = cache(lambda concept: extension(index, concept))
        self.matrix = cache(lambda relation: csr_array(relation_matrix(index, relation)))

    def holds(self, concept: Concept, individual: int) -> bool:
        return bool(self.extension(concept)[individual])

    def joins(self, relation: Relation, first: int, second: int) -> bool:
        return second in row(self.matrix(relation), first)

    def verdict(self, concept: Concept, individual: int) -> Iterator[str]:
        """As `reasons`, but for a non-member a line first names each restriction that it fails."""
        if self.holds(concept, individual) or isinstance(concept, Named | Bottom | OneOf):
            yield from self.reasons(concept, individual)
        elif isinstance(concept, And | Or):
            for part in concept.operands:
                if not self.holds(part, individual):
                    yield from self.verdict(part, individual)
        else:
            yield f"{self.name(individual)} fails {manchester(concept, self.vocabulary)}"
            yield from _indented(self.reasons(concept, individual))

    def reasons(self, concept: Concept, individual: int) -> Iterator[str]:
        """The facts that show that the individual is, or is not, a member."""
        holds, name = self.holds(concept, individual), self.name(individual)
        match concept:
            case Top() | Bottom() | Named():
                yield f"{name} is {'' if holds else 'not '}{with_article(manchester(concept, self.vocabulary))}"
            case OneOf():
                yield f"{name} is {'one' if holds else 'not one'} of {manchester(concept, self.vocabulary)}"
            case Not(operand):
                yield from self.reasons(operand, individual)
            case And(operands) | Or(operands):
                deciding = [part for part in operands if self.holds(part, individual) == holds]
                needed = deciding if holds == isinstance(concept, And) else deciding[:1]
                said: set[tuple[str, ...]] = set()
                for part in needed:
                    lines = self.reasons(part, individual)
                    # Both bounds of a count or of an interval can rest on the same values.
                    if isinstance(part.operand if isinstance(part, Not) else part, DataSome):
                        if (lines := tuple(lines)) in said:
                            continue
                        said.add(lines)
                    yield from lines
            case Some(role, filler):
                yield from self._fillers(individual, role, filler, 1)
            case Only(role, filler):
                yield from self._fillers(individual, role, Not(filler), 1)
            case AtLeast(count, role, filler):
                yield from self._fillers(individual, role, filler, count, counted=True)
            case AtMost(count, role, filler):
                yield from self._fillers(individual, role, filler, count + 1, counted=True)
            case HasValue(role, other):
                yield self._link(name, role, self.vocabulary.short(other, individual=True), holds)
            case HasSelf(role):
                yield self._link(name, role, name, holds)
            case DataValue(property_, literal):
                yield from self._values(individual, property_, DataOneOf((literal,)), 1)
            case DataSome(property_, range_, count):
                yield from self._values(individual, property_, range_, count)

    def _fillers(
        self, individual: int, role: Role, filler: Concept, needed: int, *, counted: bool = False
    ) -> Iterator[str]:
        """The fillers that meet the count or, if too few do, why the others fail."""
        name, property_ = self.name(individual), manchester(role, self.vocabulary)
        fillers = np.sort(row(self.index.matrix(role), individual))
        fitting = self.extension(filler)[fillers]
        if not len(fillers):
            yield f"{name} has no {property_}"
            return
        if counted:
            kind = "" if isinstance(filler, Top) else f" in {manchester(filler, self.vocabulary)}"
            yield f"{name} has {fitting.sum()} {property_}{kind}"
        fitting_first = fillers[np.argsort(~fitting, stable=True)]
        relevant = fitting_first[:needed] if fitting.sum() >= needed else fitting_first
        for other in relevant[:_SHOWN].tolist():
            yield self._link(name, role, self.name(other), True)
            if not isinstance(filler, Top):
                yield from _indented(self.reasons(filler, other))
        if len(relevant) > _SHOWN:
            yield f"… and {len(relevant) - _SHOWN:,} more {property_}"

    def _values(self, individual: int, property_: str, range_: DataRange, needed: int) -> Iterator[str]:
        name, short = self.name(individual), self.vocabulary.short(property_)
        fitting = self.values(property_, individual, range_)
        enough = fitting[:1] if needed == 1 else fitting
        relevant = enough if len(fitting) >= needed > 0 else self.values(property_, individual)
        if not relevant:
            yield f"{name} has no {short}"
        elif needed > 1:
            kind = "" if range_ == Datatype(ANY_LITERAL) else f" in {manchester(range_, self.vocabulary)}"
            yield f"{name} has {len(fitting)} {short}{kind}"
        yield from (f"{name} {short} {self.value(literal)}" for literal in relevant[:_SHOWN])
        if len(relevant) > _SHOWN:
            yield f"… and {len(relevant) - _SHOWN:,} more {short}"

    def path(self, relation: Relation, first: int, second: int) -> Iterator[str]:
        joined = self.joins(relation, first, second)
        match relation:
            case Role():
                yield self._link(self.name(first), relation, self.name(second), joined)
            case Union(operands):
                for operand in [part for part in operands if self.joins(part, first, second)][:1] or operands:
                    yield from self.path(operand, first, second)
            case Restricted(inner, domain, range_):
                if self.joins(inner, first, second) == joined:
                    yield from self.path(inner, first, second)
                for end, individual in ((domain, first), (range_, second)):
                    if not isinstance(end, Top) and self.holds(end, individual) == joined:
                        yield from self.verdict(end, individual)
            case Chain((head, *tail)) if joined:
                rest = Chain(tuple(tail)) if len(tail) > 1 else tail[0]
                middle = next(m for m in sorted(row(self.matrix(head), first)) if self.joins(rest, m, second))
                yield from self.path(head, first, middle)
                yield from self.path(rest, middle, second)
            case Chain() | DataProperty():
                steps = manchester(relation, self.vocabulary)
                yield f"no path {steps} leads from {self.name(first)} to {self.name(second)}"

    def _link(self, subject: str, role: Role, target: str, holds: bool) -> str:
        if role.inverse:
            subject, target = target, subject
        fact = f"{subject} {self.vocabulary.short(role.iri)} {target}"
        return fact if holds else f"there is no fact {fact}"

    def values(self, property_: str, individual: int, range_: DataRange | None = None) -> list[Literal]:
        found = []
        for column in self.index.values(property_):
            ranks = column.ranks[column.subjects == individual]
            if range_ is not None:
                ranks = ranks[in_range(column, range_)[ranks]]
            found += [column.literals[rank] for rank in ranks]
        return found

    def value(self, literal: Literal) -> str:
        if len(literal.lexical) > _LONGEST_VALUE:
            literal = Literal(literal.lexical[:_LONGEST_VALUE] + "…")
        return plain_literal(literal, self.vocabulary)

    def name(self, individual: int) -> str:
        iri = self.index.individuals[individual]
        return self.vocabulary.short(iri, individual=True) if individual < self.index.named_count else "[unnamed]"
