"""Class expressions as plain immutable data.

`And` and `Or` sort their operands when built, so equality and hash ignore the order of writing.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace

from .literals import DataRange, Literal


@dataclass(frozen=True, slots=True, order=True)
class Role:
    """An object property, or its inverse."""

    iri: str
    inverse: bool = False

    def inverted(self) -> "Role":
        return Role(self.iri, not self.inverse)


@dataclass(frozen=True, slots=True)
class Top:
    pass


@dataclass(frozen=True, slots=True)
class Bottom:
    pass


@dataclass(frozen=True, slots=True)
class Named:
    iri: str


@dataclass(frozen=True, slots=True)
class Not:
    operand: "Concept"


@dataclass(frozen=True, slots=True)
class And:
    operands: tuple["Concept", ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "operands", tuple(sorted(self.operands, key=sort_key)))


@dataclass(frozen=True, slots=True)
class Or:
    operands: tuple["Concept", ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "operands", tuple(sorted(self.operands, key=sort_key)))


@dataclass(frozen=True, slots=True)
class Some:
    role: Role
    filler: "Concept"


@dataclass(frozen=True, slots=True)
class Only:
    role: Role
    filler: "Concept"


@dataclass(frozen=True, slots=True)
class AtLeast:
    count: int
    role: Role
    filler: "Concept"


@dataclass(frozen=True, slots=True)
class AtMost:
    count: int
    role: Role
    filler: "Concept"


@dataclass(frozen=True, slots=True)
class HasValue:
    role: Role
    individual: str


@dataclass(frozen=True, slots=True)
class HasSelf:
    role: Role


@dataclass(frozen=True, slots=True)
class OneOf:
    individuals: tuple[str, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "individuals", tuple(sorted(set(self.individuals))))


@dataclass(frozen=True, slots=True)
class DataValue:
    property: str
    literal: Literal


@dataclass(frozen=True, slots=True)
class DataSome:
    """At least `count` values in the range. OWL's `only` and `max` on data are negations of this."""

    property: str
    range: DataRange
    count: int = 1


Concept = (
    Top | Bottom | Named | Not | And | Or
    | Some | Only | AtLeast | AtMost | HasValue | HasSelf | OneOf
    | DataValue | DataSome
)  # fmt: skip

TOP = Top()
BOTTOM = Bottom()

_READING_ORDER = (
    Top, Bottom, Named, Not, OneOf, HasValue, HasSelf, Some, AtLeast, AtMost, Only, DataValue, DataSome, And, Or
)  # fmt: skip
_RANK = {kind: rank for rank, kind in enumerate(_READING_ORDER)}


def sort_key(concept: Concept) -> tuple[object, ...]:
    """A total order that is the same in every process, with named classes first."""
    rank = _RANK[type(concept)]
    match concept:
        case Named(iri):
            return rank, iri
        case Some(role, filler) | Only(role, filler):
            return rank, role.iri, role.inverse, sort_key(filler)
        case AtLeast(count, role, filler) | AtMost(count, role, filler):
            return rank, role.iri, role.inverse, count, sort_key(filler)
        case Not() | And() | Or():
            return rank, *map(sort_key, parts(concept))
        case _:
            return rank, repr(concept)


def parts(concept: Concept) -> tuple[Concept, ...]:
    """The expressions directly inside this one."""
    match concept:
        case And(operands) | Or(operands):
            return operands
        case Not(inner) | Some(_, inner) | Only(_, inner) | AtLeast(_, _, inner) | AtMost(_, _, inner):
            return (inner,)
        case _:
            return ()


def subconcepts(concept: Concept) -> Iterator[Concept]:
    yield concept
    for part in parts(concept):
        yield from subconcepts(part)


def conjuncts(concept: Concept) -> tuple[Concept, ...]:
    return concept.operands if isinstance(concept, And) else (concept,)


def disjuncts(concept: Concept) -> tuple[Concept, ...]:
    return concept.operands if isinstance(concept, Or) else (concept,)


def class_names(concept: Concept) -> set[str]:
    return {part.iri for part in subconcepts(concept) if isinstance(part, Named)}


def substituted(concept: Concept, replacements: Mapping[str, Concept]) -> Concept:
    """With expressions in place of the named classes that have one."""
    inner = [substituted(part, replacements) for part in parts(concept)]
    match concept:
        case Named(iri):
            return replacements.get(iri, concept)
        case Not():
            return Not(inner[0])
        case And() | Or():
            return conjunction(inner) if isinstance(concept, And) else disjunction(inner)
        case Some() | Only() | AtLeast() | AtMost():
            return replace(concept, filler=inner[0])
        case _:
            return concept


def conjunction(operands: Iterable[Concept]) -> Concept:
    """C₁ ⊓ … ⊓ Cₙ, flat and with no repeats."""
    return _junction(And, operands, neutral=TOP, absorbing=BOTTOM)


def disjunction(operands: Iterable[Concept]) -> Concept:
    """C₁ ⊔ … ⊔ Cₙ, flat and with no repeats."""
    return _junction(Or, operands, neutral=BOTTOM, absorbing=TOP)


def _junction(kind: type[And | Or], operands: Iterable[Concept], neutral: Concept, absorbing: Concept) -> Concept:
    flat = {part for operand in operands for part in (parts(operand) if type(operand) is kind else (operand,))}
    flat.discard(neutral)
    if absorbing in flat:
        return absorbing
    return kind(tuple(flat)) if len(flat) > 1 else next(iter(flat), neutral)


def negation(concept: Concept) -> Concept:
    """¬C in negation normal form."""
    match concept:
        case Top():
            return BOTTOM
        case Bottom():
            return TOP
        case Not(operand):
            return normal_form(operand)
        case And(operands):
            return disjunction(map(negation, operands))
        case Or(operands):
            return conjunction(map(negation, operands))
        case Some(role, filler):
            return normal_form(Only(role, Not(filler)))
        case Only(role, filler):
            return normal_form(Some(role, Not(filler)))
        case AtLeast(count, role, filler):
            return normal_form(AtMost(count - 1, role, filler)) if count else BOTTOM
        case AtMost(count, role, filler):
            return normal_form(AtLeast(count + 1, role, filler))
        case _:
            return Not(concept)


def normal_form(concept: Concept) -> Concept:
    """Negation normal form, with nested junctions flattened. A count becomes ∃ or ∀ where that means the same."""
    match concept:
        case Not(operand):
            return negation(operand)
        case And(operands):
            return conjunction(map(normal_form, operands))
        case Or(operands):
            return disjunction(map(normal_form, operands))
        case Some(role, filler) | AtLeast(1, role, filler):
            filler = normal_form(filler)
            return BOTTOM if filler == BOTTOM else Some(role, filler)
        case Only(role, filler):
            filler = normal_form(filler)
            return TOP if filler == TOP else Only(role, filler)
        case AtLeast(count, role, filler):
            return AtLeast(count, role, normal_form(filler)) if count else TOP
        case AtMost(0, role, filler):
            return normal_form(Only(role, Not(filler)))
        case AtMost(count, role, filler):
            return AtMost(count, role, normal_form(filler))
        case _:
            return concept


def length(concept: Concept) -> int:
    """The number of symbols, as DL-Learner counts them: `A ⊓ ∃r.B` has five."""
    inner = sum(map(length, parts(concept)))
    match concept:
        case Top() | Bottom() | Named() | Not():
            return 1 + inner
        case And(operands) | Or(operands):
            return len(operands) - 1 + inner
        case Some(role) | Only(role):
            return 2 + role.inverse + inner
        case AtLeast(_, role) | AtMost(_, role) | HasValue(role) | HasSelf(role):
            return 3 + role.inverse + inner
        case OneOf(individuals):
            return len(individuals)
        case DataValue() | DataSome():
            return 3


def depth(concept: Concept) -> int:
    """How many property steps the expression takes."""
    own = isinstance(concept, Some | Only | AtLeast | AtMost | HasValue | HasSelf)
    return own + max(map(depth, parts(concept)), default=0)


def is_alc(concept: Concept) -> bool:
    return all(
        not part.role.inverse
        if isinstance(part, Some | Only)
        else isinstance(part, Top | Bottom | Named | Not | And | Or)
        for part in subconcepts(concept)
    )
