"""Class expressions and data ranges, from the triples that OWL writes them as."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, TypeVar

from ...base.errors import InputError
from ..model.concepts import (
    BOTTOM,
    TOP,
    AtLeast,
    AtMost,
    Concept,
    DataSome,
    DataValue,
    HasSelf,
    HasValue,
    Named,
    Not,
    OneOf,
    Only,
    Role,
    Some,
    conjunction,
    disjunction,
)
from ..model.iris import FIRST, NIL, OWL, RDFS, REST, XSD, is_blank, is_reserved, prefixed
from ..model.literals import (
    ANY_LITERAL,
    DECIMAL,
    DataAnd,
    DataNot,
    DataOneOf,
    DataOr,
    DataRange,
    Datatype,
    Facet,
    Literal,
    is_valid,
)
from .entities import Entities
from .limits import MAX_EXPRESSION_DEPTH, MAX_EXPRESSION_PARTS
from .triples import Triples

CONSTRUCTORS = tuple(OWL + name for name in ("intersectionOf", "unionOf", "complementOf", "oneOf", "onProperty"))
_COUNTS = {
    f"{OWL}{name}": bounds
    for bounds, names in {
        ("min",): ("minCardinality", "minQualifiedCardinality"),
        ("max",): ("maxCardinality", "maxQualifiedCardinality"),
        ("min", "max"): ("cardinality", "qualifiedCardinality"),
    }.items()
    for name in names
}
FACETS = {
    XSD + "minInclusive": ">=",
    XSD + "minExclusive": ">",
    XSD + "maxInclusive": "<=",
    XSD + "maxExclusive": "<",
    **{XSD + name: name for name in ("length", "minLength", "maxLength")},
}
FACET_IRIS = {operator: iri for iri, operator in FACETS.items()}
_OTHER_PARTS = (
    "someValuesFrom", "allValuesFrom", "hasValue", "hasSelf", "onClass", "onDataRange", "inverseOf",
    "onDatatype", "withRestrictions", "datatypeComplementOf", "equivalentClass",
)  # fmt: skip
PARTS = frozenset({FIRST, REST, *CONSTRUCTORS, *_COUNTS, *FACETS, *(OWL + name for name in _OTHER_PARTS)})

NodeOrLiteral = int | Literal
Read = TypeVar("Read")


class Unusable(Exception):
    """An expression that cannot be evaluated. The message names its kind."""


class ExpressionReader:
    def __init__(self, triples: Triples, entities: Entities) -> None:
        self._names, self._entities = triples.names, entities
        self._parts: dict[NodeOrLiteral, dict[str, Any]] = defaultdict(dict)
        for predicate in PARTS:
            for subject, target in triples.linked(predicate).tolist():
                self._parts[subject][predicate] = target
            for subject, literal in triples.valued(predicate).tolist():
                self._parts[subject][predicate] = triples.literals[literal]
        self._done: dict[tuple[str, NodeOrLiteral], tuple[Any, int, int]] = {}
        self._open: list[tuple[str, NodeOrLiteral]] = []
        self._size = self._deepest = 0

    def concept(self, term: NodeOrLiteral) -> Concept:
        name = self._names[node := _node(term)]
        if is_blank(name):
            return self.definition(node)
        self._size += 1
        if name in (OWL + "Thing", RDFS + "Resource"):
            return TOP
        if name == OWL + "Nothing":
            return BOTTOM
        if is_reserved(name) and not self._entities.classes[node]:
            raise Unusable(f"axioms that use {prefixed(name)} as a class")
        return Named(name)

    def definition(self, node: NodeOrLiteral) -> Concept:
        """The expression that is stated on the node itself. OWL 1 allows one on a named class too."""
        return self._within_limits(self._concept, node)

    def role(self, term: NodeOrLiteral) -> Role:
        node = _node(term)
        if not is_blank(name := self._names[node]):
            if not self._entities.object_properties[node]:
                raise Unusable(f"axioms that use {prefixed(name)} as an object property")
            return Role(name)
        inverted = self._parts[node].get(OWL + "inverseOf", node)
        if is_blank(self._name(inverted)):
            raise Unusable("malformed property expressions")
        return self.role(inverted).inverted()

    def items(self, head: NodeOrLiteral) -> list[NodeOrLiteral]:
        items, seen = [], set()
        while self._name(head) != NIL:
            cell = self._parts[head]
            if head in seen or FIRST not in cell or REST not in cell:
                raise Unusable("axioms with a circular or broken list")
            seen.add(head)
            items.append(cell[FIRST])
            head = cell[REST]
        return items

    def _name(self, node: NodeOrLiteral) -> str:
        return self._names[_node(node)]

    def _within_limits(self, read: Callable[[NodeOrLiteral], Read], node: NodeOrLiteral) -> Read:
        """Read each node once, but count its size at every use: shared nodes can make an exponential tree."""
        key, level = (read.__name__, node), len(self._open)
        if not level:
            self._size = self._deepest = 0
        if key in self._open:
            raise Unusable("class expressions that contain themselves")
        if key not in self._done and level < MAX_EXPRESSION_DEPTH:
            size, deepest, self._deepest = self._size, self._deepest, level
            self._open.append(key)
            try:
                self._done[key] = (read(node), self._size - size + 1, self._deepest - level + 1)
            finally:
                self._open.pop()
            self._size, self._deepest = size, deepest
        if key not in self._done or level + self._done[key][2] > MAX_EXPRESSION_DEPTH:
            raise InputError(f"a class expression is nested deeper than the limit of {MAX_EXPRESSION_DEPTH}")
        expression, size, depth = self._done[key]
        self._size, self._deepest = self._size + size, max(self._deepest, level + depth - 1)
        if self._size > MAX_EXPRESSION_PARTS:
            raise InputError(f"a class expression has more parts than the limit of {MAX_EXPRESSION_PARTS:,}")
        return expression

    def _concept(self, node: NodeOrLiteral) -> Concept:
        parts = self._parts[node]
        if OWL + "intersectionOf" in parts:
            return conjunction([self.concept(item) for item in self.items(parts[OWL + "intersectionOf"])])
        if OWL + "unionOf" in parts:
            return disjunction([self.concept(item) for item in self.items(parts[OWL + "unionOf"])])
        if OWL + "complementOf" in parts:
            return Not(self.concept(parts[OWL + "complementOf"]))
        if OWL + "oneOf" in parts:
            return OneOf(tuple(map(self._name, self.items(parts[OWL + "oneOf"]))))
        if not isinstance(parts.get(OWL + "onProperty"), int):
            raise Unusable("malformed class expressions")
        property_ = parts[OWL + "onProperty"]
        if self._entities.data_properties[property_] and not (
            self._entities.object_properties[property_] and self._restricts_individuals(parts)
        ):
            return self._data_restriction(self._names[property_], parts)
        return self._object_restriction(self.role(property_), parts)

    def _restricts_individuals(self, parts: dict[str, Any]) -> bool:
        fillers = (parts.get(OWL + name) for name in ("someValuesFrom", "allValuesFrom", "hasValue", "onDataRange"))
        return not any(f is not None and (isinstance(f, Literal) or self._entities.datatypes[f]) for f in fillers)

    def _object_restriction(self, role: Role, parts: dict[str, Any]) -> Concept:
        if OWL + "someValuesFrom" in parts:
            return Some(role, self.concept(parts[OWL + "someValuesFrom"]))
        if OWL + "allValuesFrom" in parts:
            return Only(role, self.concept(parts[OWL + "allValuesFrom"]))
        if OWL + "hasValue" in parts:
            return HasValue(role, self._name(parts[OWL + "hasValue"]))
        if OWL + "hasSelf" in parts:
            return HasSelf(role)
        filler = self.concept(parts[OWL + "onClass"]) if OWL + "onClass" in parts else TOP
        return conjunction((AtLeast if bound == "min" else AtMost)(n, role, filler) for bound, n in _counts(parts))

    def _data_restriction(self, iri: str, parts: dict[str, Any]) -> Concept:
        if OWL + "someValuesFrom" in parts:
            return DataSome(iri, self.data_range(parts[OWL + "someValuesFrom"]))
        if OWL + "allValuesFrom" in parts:
            return Not(DataSome(iri, DataNot(self.data_range(parts[OWL + "allValuesFrom"]))))
        if OWL + "hasValue" in parts:
            return DataValue(iri, _well_typed(parts[OWL + "hasValue"]))
        # Some tools write owl:onClass for a data property too.
        qualifier = parts.get(OWL + "onDataRange", parts.get(OWL + "onClass"))
        range_: DataRange = Datatype(ANY_LITERAL)
        if qualifier is not None and self._name(qualifier) != OWL + "Thing":
            range_ = self.data_range(qualifier)
        return conjunction(
            Not(DataSome(iri, range_, n + 1)) if bound == "max" else DataSome(iri, range_, n) if n else TOP
            for bound, n in _counts(parts)
        )

    def data_range(self, node: NodeOrLiteral) -> DataRange:
        return self._within_limits(self._range, node)

    def _range(self, node: NodeOrLiteral) -> DataRange:
        name, parts = self._name(node), self._parts[node]
        for constructor, kind in ((OWL + "intersectionOf", DataAnd), (OWL + "unionOf", DataOr)):
            if constructor in parts and (items := self.items(parts[constructor])):
                return kind(tuple(map(self.data_range, items)))
        for constructor in (OWL + "datatypeComplementOf", OWL + "complementOf"):
            if constructor in parts:
                return DataNot(self.data_range(parts[constructor]))
        if OWL + "oneOf" in parts:
            return DataOneOf(tuple(sorted(map(_well_typed, self.items(parts[OWL + "oneOf"])))))
        if OWL + "onDatatype" in parts and OWL + "withRestrictions" in parts:
            facets = tuple(sorted(map(self._facet, self.items(parts[OWL + "withRestrictions"])), key=repr))
            base = self.data_range(parts[OWL + "onDatatype"])
            if isinstance(base, Datatype):
                return Datatype(base.iri, base.facets + facets)
            return DataAnd((base, Datatype(ANY_LITERAL, facets)))
        if OWL + "equivalentClass" in parts and not is_reserved(name):
            return self.data_range(parts[OWL + "equivalentClass"])
        if is_blank(name):
            raise Unusable("malformed data ranges")
        return Datatype(DECIMAL if name in (OWL + "real", OWL + "rational") else name)

    def _facet(self, node: NodeOrLiteral) -> Facet:
        for predicate, bound in self._parts[node].items():
            if predicate in FACETS:
                if predicate.lower().endswith("length"):
                    bound = Literal(str(_count(bound)), XSD + "integer")
                return Facet(FACETS[predicate], _well_typed(bound))
        raise Unusable("data ranges with a pattern, digits or language facet")


def _node(term: NodeOrLiteral) -> int:
    if isinstance(term, Literal):
        raise Unusable("malformed class expressions")
    return term


def _counts(parts: dict[str, Any]) -> list[tuple[str, int]]:
    counts = [(bound, _count(parts[predicate])) for predicate in parts for bound in _COUNTS.get(predicate, ())]
    if not counts:
        raise Unusable("malformed class expressions")
    return counts


def _count(term: NodeOrLiteral) -> int:
    text = term.lexical.strip() if isinstance(term, Literal) else ""
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise Unusable("malformed class expressions")
    return int(text)


def _well_typed(term: NodeOrLiteral) -> Literal:
    if not isinstance(term, Literal):
        raise Unusable("malformed data ranges")
    if not is_valid(term):
        raise Unusable("class expressions with an ill-typed value")
    return term
