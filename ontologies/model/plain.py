"""Expressions and axioms as lists that JSON can hold, each headed by the name of its type."""

from dataclasses import fields
from functools import cache
from typing import Any, get_args

from .concepts import Concept
from .literals import DataRange, Facet, Literal
from .relations import Relation
from .tbox import TBox

_TYPES = {
    kind.__name__: kind
    for kind in (*get_args(Concept), *get_args(Relation), *get_args(DataRange), Facet, Literal, TBox)
}


def to_plain(value: Any) -> Any:
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, tuple):
        return ["tuple", *map(to_plain, value)]
    if isinstance(value, frozenset):
        return ["frozenset", *sorted(value)]
    return [type(value).__name__, *(to_plain(getattr(value, name)) for name in _field_names(type(value)))]


def from_plain(value: Any) -> Any:
    """Raises LookupError or TypeError for what `to_plain` did not make."""
    if not isinstance(value, list):
        return value
    kind, items = value[0], map(from_plain, value[1:])
    return tuple(items) if kind == "tuple" else frozenset(items) if kind == "frozenset" else _TYPES[kind](*items)


@cache
def _field_names(kind: type) -> list[str]:
    return [field.name for field in fields(kind)]
