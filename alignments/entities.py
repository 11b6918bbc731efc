"""The classes and properties that a correspondence names."""

import hashlib
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from ..ontologies.index import Index
from ..ontologies.model.concepts import (
    AtLeast,
    AtMost,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Only,
    Role,
    Some,
    subconcepts,
)
from ..ontologies.model.relations import (
    ENTITIES,
    Chain,
    Computed,
    DataProperty,
    Entity,
    Expression,
    Relation,
    Restricted,
    Union,
    relates_values,
)
from .correspondences import CellEntity

MINTED_EXPRESSION = "urn:ostend:expression:"
"""The prefix of the IRI that stands for an expression in a format that holds only names."""
UNNAMED = "urn:ostend:unnamed#"
"""The prefix of the IRI that a learner gives to what the teacher's axioms mention only by a number."""
KIND_NAMES: dict[type[Entity], str] = {Named: "class", Role: "object property", DataProperty: "data property"}


def iri_of(entity: CellEntity) -> str | None:
    """The IRI of an entity that is only a name."""
    match entity:
        case str():
            return entity
        case Named(iri) | DataProperty(iri) | Role(iri, False):
            return iri
        case _:
            return None


def minted_iri(expression: Expression) -> str:
    return MINTED_EXPRESSION + hashlib.sha256(repr(expression).encode(errors="replace")).hexdigest()[:16]


def kind_of(expression: Expression) -> type[Entity]:
    """The kind of name that the expression could define."""
    if not isinstance(expression, Relation):
        return Named
    return DataProperty if relates_values(expression) else Role


def untyped(entity: CellEntity) -> CellEntity:
    """A name as its bare IRI, so that files which do and do not give its kind can be compared."""
    return iri_of(entity) or entity


def namespace(iri: str) -> str:
    """Up to the `#`, or else the last `/` or `:`."""
    return iri[: iri.find("#") + 1 or max(iri.rfind("/"), iri.rfind(":")) + 1]


def main_namespace(entities: Iterable[Entity]) -> str:
    """The namespace of most of an ontology's entities."""
    counts = Counter(namespace(entity.iri) for entity in entities if not entity.iri.startswith(UNNAMED))
    return next(iter(counts.most_common(1)), ("",))[0]


def imported(own: Sequence[Entity], other: Sequence[Entity]) -> set[str]:
    """The IRIs that one ontology takes from the other, as by importing it."""
    theirs = main_namespace(other)
    return (
        set()
        if theirs == main_namespace(own)
        else {e.iri for e in set(own) & set(other) if namespace(e.iri) == theirs}
    )


def entities_of(index: Index) -> list[Entity]:
    return [*map(Named, index.classes), *map(Role, index.roles), *map(DataProperty, index.columns)]


def signature(expression: Expression) -> Iterator[Entity]:
    """The classes and properties that an expression names."""
    match expression:
        case Role(iri) | DataProperty(iri):
            yield type(expression)(iri)
        case Chain(inner) | Union(inner) | Computed(operands=inner):
            yield from (name for part in inner for name in signature(part))
        case Restricted(inner, domain, range_):
            yield from (name for part in (inner, domain, range_) for name in signature(part))
        case _:
            for part in subconcepts(expression):
                if isinstance(part, Named):
                    yield part
                if isinstance(part, Some | Only | AtLeast | AtMost | HasValue | HasSelf):
                    yield Role(part.role.iri)
                if isinstance(part, DataSome | DataValue):
                    yield DataProperty(part.property)


def readings(entity: CellEntity, known: Container[Entity]) -> dict[type[Entity], Expression]:
    """By kind, what it can mean in an ontology that has the `known` entities. A bare IRI may name several kinds."""
    options = [kind(entity) for kind in ENTITIES.values()] if isinstance(entity, str) else [entity]
    return {kind_of(each): each for each in options if all(name in known for name in signature(each))}
