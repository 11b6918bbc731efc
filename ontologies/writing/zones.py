"""Bounds on times. ostend takes a time with no zone as UTC, but OWL cannot order it against a nearby zoned one."""

from dataclasses import replace

from ..index import Index
from ..model.literals import (
    DATE_TIME,
    DataAnd,
    DataNot,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
    has_zone,
    time_literal,
    value_of,
    value_space,
)


def in_both_zones(range_: DataRange, property_: str, index: Index) -> DataRange:
    """The range with its bounds given both with and without a zone, if the property's values need both."""
    match range_:
        case Datatype(iri, facets) if iri == DATE_TIME and facets and all(_is_time(f.bound) for f in facets):
            times = [c.literals[0] for c in index.values(property_) if c.space == DATE_TIME]
            times += [facet.bound for facet in facets]
            if property_ not in index.rules.mixed_zones and len(set(map(has_zone, times))) == 1:
                return range_
            return DataOr(tuple(Datatype(iri, tuple(_in_utc(f, zone) for f in facets)) for zone in ("Z", "")))
        case DataNot(operand):
            return DataNot(in_both_zones(operand, property_, index))
        case DataAnd(operands) | DataOr(operands):
            return replace(range_, operands=tuple(in_both_zones(operand, property_, index) for operand in operands))
        case _:
            return range_


def _is_time(literal: Literal) -> bool:
    return value_space(literal.datatype) == DATE_TIME


def _in_utc(facet: Facet, zone: str) -> Facet:
    return Facet(facet.operator, time_literal(value_of(facet.bound), DATE_TIME, zone))
