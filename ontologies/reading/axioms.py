"""The axioms of a graph, reduced to the few forms that the closure works with."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..model.concepts import TOP, Concept, DataSome, HasSelf, Named, Some, disjunction, normal_form, sort_key
from ..model.iris import OWL, RDF, RDFS, SWRL, TYPE, prefixed
from ..model.literals import ANY_LITERAL, Datatype
from ..model.relations import DataProperty
from ..model.tbox import TBox
from .entities import ANNOTATIONS, Entities, is_assertable
from .expressions import CONSTRUCTORS, PARTS, ExpressionReader, Unusable
from .triples import Triples

_UNUSED_TYPES = {
    OWL + "FunctionalProperty": "functional properties",
    OWL + "InverseFunctionalProperty": "inverse functional properties",
    OWL + "AsymmetricProperty": "asymmetric properties",
    OWL + "IrreflexiveProperty": "irreflexive properties",
    OWL + "AllDisjointProperties": "disjoint properties",
    OWL + "NegativePropertyAssertion": "negative property assertions",
    SWRL + "Imp": "SWRL rules",
}
_UNUSED_PREDICATES = {OWL + "hasKey": "keys", OWL + "propertyDisjointWith": "disjoint properties"}
_ACCOUNTED_FOR = PARTS | ANNOTATIONS | {
    TYPE,
    *(RDF + name for name in ("subject", "predicate", "object")),
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in (
        "equivalentProperty", "propertyChainAxiom", "disjointWith", "disjointUnionOf", "sameAs", "differentFrom",
        "members", "distinctMembers", "annotatedSource", "annotatedProperty", "annotatedTarget",
        "sourceIndividual", "assertionProperty", "targetIndividual", "targetValue", "imports",
    )),
}  # fmt: skip


@dataclass(frozen=True)
class Axioms:
    tbox: TBox
    asserted: dict[int, Concept]
    """For each node that is the object of an rdf:type, its class expression."""
    unused: set[str]


def read_axioms(triples: Triples, entities: Entities) -> Axioms:
    reader = _AxiomReader(triples, entities)
    reader.read_classes()
    reader.read_disjointness()
    reader.read_property_hierarchy()
    reader.read_property_features()
    reader.read_constraints()
    told = {kind: tuple(sorted(axioms, key=_order)) for kind, axioms in reader.told.items()}
    return Axioms(TBox(**told), reader.asserted, {*reader.unused, *_unused_kinds(triples)})


def _order(axiom: Any) -> Any:
    if type(axiom) is tuple:
        return tuple(map(_order, axiom))
    if type(axiom) is Named:
        return -2, axiom.iri
    return sort_key(axiom) if isinstance(axiom, Concept) else (-1, repr(axiom))


class _AxiomReader:
    def __init__(self, triples: Triples, entities: Entities) -> None:
        self.told: dict[str, set[Any]] = defaultdict(set)
        """The axioms for each field of a TBox."""
        self.asserted: dict[int, Concept] = {}
        self.unused: set[str] = set()
        self._triples, self._entities = triples, entities
        self._read = ExpressionReader(triples, entities)
        self._roles = entities.object_properties | triples.blanks
        self._normal: dict[Concept, Concept] = {}

    def read_classes(self) -> None:
        triples, read = self._triples, self._read
        for node in np.unique(self._entities.types[:, 1]).tolist():
            with self._if_usable():
                self.asserted[node] = self._normalised(read.concept(node))
        for predicate in (RDFS + "subClassOf", OWL + "equivalentClass"):
            for first, second in triples.linked(predicate).tolist():
                if not self._entities.datatypes[first]:
                    with self._if_usable():
                        self._include(read.concept(first), read.concept(second), predicate != RDFS + "subClassOf")
        constructed = triples.mask(*(triples.linked(constructor)[:, 0] for constructor in CONSTRUCTORS))
        for node in np.flatnonzero(constructed & self._entities.classes).tolist():
            with self._if_usable():
                self._include(Named(triples.names[node]), read.definition(node), both_ways=True)

    def read_disjointness(self) -> None:
        triples, read = self._triples, self._read
        for pair in triples.linked(OWL + "disjointWith").tolist():
            with self._if_usable():
                self._disjoint(tuple(map(read.concept, pair)))
        members = triples.linked(OWL + "members")
        for head in members[np.isin(members[:, 0], triples.typed(OWL + "AllDisjointClasses")), 1].tolist():
            with self._if_usable():
                self._disjoint(tuple(map(read.concept, read.items(head))))
        for node, head in triples.linked(OWL + "disjointUnionOf").tolist():
            with self._if_usable():
                self._disjoint(parts := tuple(map(read.concept, read.items(head))))
                self._include(read.concept(node), disjunction(parts), both_ways=True)

    def read_property_hierarchy(self) -> None:
        triples, read, data = self._triples, self._read, self._entities.data_properties
        equivalent = triples.linked(OWL + "equivalentProperty")
        for sub, sup in np.concatenate([triples.linked(RDFS + "subPropertyOf"), equivalent, equivalent[:, ::-1]]):
            if data[sub] and data[sup]:
                self.told["data_inclusions"].add((triples.names[sub], triples.names[sup]))
            if self._roles[sub] and self._roles[sup]:
                with self._if_usable():
                    self.told["role_inclusions"].add(((read.role(int(sub)),), read.role(int(sup))))
        for first, second in triples.linked(OWL + "inverseOf").tolist():
            if not triples.blanks[first]:
                with self._if_usable():
                    role, other = read.role(first), read.role(second).inverted()
                    self.told["role_inclusions"].update((((role,), other), ((other,), role)))
        for node, head in triples.linked(OWL + "propertyChainAxiom").tolist():
            with self._if_usable():
                if steps := tuple(map(read.role, read.items(head))):
                    self.told["role_inclusions"].add((steps, read.role(node)))

    def read_property_features(self) -> None:
        triples, read, entities = self._triples, self._read, self._entities
        for kind in ("Symmetric", "Transitive", "Reflexive"):
            for node in triples.typed(f"{OWL}{kind}Property").tolist():
                with self._if_usable():
                    role = read.role(node)
                    if kind == "Reflexive":
                        self._include(TOP, HasSelf(role))
                    else:
                        steps = (role.inverted(),) if kind == "Symmetric" else (role, role)
                        self.told["role_inclusions"].add((steps, role))
        for node, domain in triples.linked(RDFS + "domain").tolist():
            with self._if_usable():
                if entities.data_properties[node]:
                    self._include(DataSome(triples.names[node], Datatype(ANY_LITERAL)), read.concept(domain))
                if self._roles[node]:
                    self._include(Some(read.role(node), TOP), read.concept(domain))
        for node, range_ in triples.linked(RDFS + "range").tolist():
            if self._roles[node] and not entities.datatypes[range_]:
                with self._if_usable():
                    self._include(Some(read.role(node).inverted(), TOP), read.concept(range_))

    def read_constraints(self) -> None:
        """The axioms about properties that derive nothing, and serve only to check an alignment."""
        triples, read, entities = self._triples, self._read, self._entities
        for node in triples.typed(OWL + "FunctionalProperty").tolist():
            with suppress(Unusable):
                is_data = entities.data_properties[node] and not self._roles[node]
                self.told["functional"].add(DataProperty(triples.names[node]) if is_data else read.role(node))
        for node in triples.typed(OWL + "InverseFunctionalProperty").tolist():
            with suppress(Unusable):
                self.told["functional"].add(read.role(node).inverted())
        for node, range_ in triples.linked(RDFS + "range").tolist():
            if entities.data_properties[node] and (entities.datatypes[range_] or triples.blanks[range_]):
                with suppress(Unusable):
                    self.told["data_ranges"].add((triples.names[node], read.data_range(range_)))

    def _disjoint(self, classes: tuple[Concept, ...]) -> None:
        self.told["disjoint"].add(tuple(sorted(classes, key=_order)))

    def _include(self, sub: Concept, sup: Concept, both_ways: bool = False) -> None:
        sub, sup = self._normalised(sub), self._normalised(sup)
        self.told["inclusions"].add((sub, sup))
        if both_ways:
            self.told["inclusions"].add((sup, sub))

    def _normalised(self, concept: Concept) -> Concept:
        if type(concept) is Named:
            return concept
        if (normal := self._normal.get(concept)) is None:
            normal = self._normal[concept] = normal_form(concept)
        return normal

    @contextmanager
    def _if_usable(self) -> Iterator[None]:
        """Skip an axiom that cannot be evaluated, and record its kind."""
        try:
            yield
        except Unusable as kind:
            self.unused.add(str(kind))


def _unused_kinds(triples: Triples) -> Iterator[str]:
    yield from (kind for iri, kind in _UNUSED_TYPES.items() if len(triples.typed(iri)))
    for predicate in triples.predicates - _ACCOUNTED_FOR:
        if predicate in _UNUSED_PREDICATES:
            yield _UNUSED_PREDICATES[predicate]
        elif predicate.startswith((OWL, RDFS)) and not is_assertable(predicate):
            yield f"statements with {prefixed(predicate)}"
