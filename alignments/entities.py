"""Telling a correspondence between two names from a complex one."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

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
    Chain,
    DataProperty,
    Expression,
    Relation,
    Restricted,
    Union,
    relates_values,
)
from ..ontologies.vocabulary import Kind
from .correspondences import Entity

MINTED_EXPRESSION = "urn:ostend:expression:"
"""Starts the name that an expression gets in a format that holds only names."""


def iri_of(entity: Entity) -> str | None:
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


def kind_of(expression: Expression) -> type[Named | Role | DataProperty]:
    """The kind of name that the expression could define."""
    if not isinstance(expression, Relation):
        return Named
    return DataProperty if relates_values(expression) else Role


def identity(entity: Entity) -> Entity:
    """One value for a name, whether or not its file says what kind of thing it names."""
    return iri_of(entity) or entity


def namespace(iri: str) -> str:
    """Up to the `#`, or else the last `/` or `:`."""
    return iri[: iri.find("#") + 1 or max(iri.rfind("/"), iri.rfind(":")) + 1]


def home(entities: Iterable[Named | Role | DataProperty]) -> str:
    """The namespace of most of an ontology's entities."""
    return next(iter(Counter(namespace(entity.iri) for entity in entities).most_common(1)), ("",))[0]


def copies(own: Sequence[Named | Role | DataProperty], other: Sequence[Named | Role | DataProperty]) -> set[str]:
    """The IRIs that one ontology takes from the other, as by importing it."""
    theirs = home(other)
    return set() if theirs == home(own) else {e.iri for e in set(own) & set(other) if namespace(e.iri) == theirs}


def signature(expression: Expression) -> Iterator[tuple[Kind, str]]:
    match expression:
        case Role(iri) | DataProperty(iri):
            yield "object property" if isinstance(expression, Role) else "data property", iri
        case Chain(inner) | Union(inner):
            yield from (name for part in inner for name in signature(part))
        case Restricted(inner, domain, range_):
            yield from (name for part in (inner, domain, range_) for name in signature(part))
        case _:
            for part in subconcepts(expression):
                if isinstance(part, Named):
                    yield "class", part.iri
                if isinstance(part, Some | Only | AtLeast | AtMost | HasValue | HasSelf):
                    yield "object property", part.role.iri
                if isinstance(part, DataSome | DataValue):
                    yield "data property", part.property
