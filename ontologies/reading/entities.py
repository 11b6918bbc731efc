"""Which nodes of a graph are classes, properties and individuals, and which triples are facts about individuals."""

from dataclasses import dataclass

import numpy as np

from ..index import Bits, Ids
from ..model.iris import FIRST, NIL, OWL, RDF, RDFS, REST, SCHEMA_ORG, SKOS, SWRL, TYPE, XSD, is_reserved
from ..model.literals import ANY_LITERAL, LANG_STRING
from .triples import Triples, reached

ANNOTATIONS = frozenset(
    [RDFS + name for name in ("label", "comment", "seeAlso", "isDefinedBy")]
    + [OWL + name for name in ("versionInfo", "deprecated", "priorVersion", "versionIRI")]
    + [OWL + name for name in ("backwardCompatibleWith", "incompatibleWith")]
)
_OBJECT_PROPERTY_TYPES = [
    f"{OWL}{kind}Property"
    for kind in ("Object", "Transitive", "Symmetric", "Asymmetric", "Reflexive", "Irreflexive")
]
_OTHER_PROPERTY_TYPES = [
    RDF + "Property",
    *(f"{OWL}{kind}Property" for kind in ("Functional", "InverseFunctional", "Deprecated")),
]
_RECORD_TYPES = [
    RDF + "Statement",
    *(OWL + kind for kind in ("Ontology", "Axiom", "Annotation", "NegativePropertyAssertion", "Restriction")),
    *(OWL + kind for kind in ("AllDifferent", "AllDisjointClasses", "AllDisjointProperties")),
    *(SWRL + kind for kind in ("Imp", "Variable")),
]
_BUILT_IN_DATATYPES = (
    ANY_LITERAL, LANG_STRING, RDF + "PlainLiteral", RDF + "XMLLiteral", RDF + "HTML", OWL + "real", OWL + "rational"
)  # fmt: skip
_BETWEEN_CLASSES = (RDFS + "subClassOf", OWL + "equivalentClass", OWL + "disjointWith", OWL + "complementOf")
_BETWEEN_PROPERTIES = (RDFS + "subPropertyOf", OWL + "equivalentProperty")
_SCHEMA_ORG_DATATYPES = [
    namespace + name
    for namespace in SCHEMA_ORG
    for name in ("Text", "URL", "Number", "Integer", "Float", "Boolean", "Date", "DateTime", "Time")
]


@dataclass(frozen=True)
class Entities:
    """Each mask has a bit for each node. A name used as two kinds of thing is in both."""

    classes: Bits
    concepts: Bits
    """SKOS concepts. They count as classes too, though with no members, so that thesauri can be aligned."""
    datatypes: Bits
    object_properties: Bits
    data_properties: Bits
    annotation_properties: Bits
    individuals: Bits
    schema: Bits
    """Classes, properties, datatypes, and the nodes of headers and axioms."""
    types: Ids
    """Rows of an individual and its class, which may be anonymous."""
    links: dict[str, Ids]
    values: dict[str, Ids]
    annotated: tuple[tuple[str, str], ...]
    """Each property that is left out of `links` or `values` for some named subjects, with each of those."""

    @property
    def terms(self) -> Bits:
        return self.classes | self.object_properties | self.data_properties


def is_assertable(predicate: str) -> bool:
    """Whether a predicate can state a fact about individuals. Lists and containers can hold data."""
    return (
        not is_reserved(predicate)
        or predicate in (FIRST, REST, RDF + "value", RDFS + "member")
        or predicate.startswith(RDF + "_")
    )


def find_entities(triples: Triples) -> Entities:
    reserved = np.fromiter(map(is_reserved, triples.names), np.bool_, len(triples.names))
    datatypes = _datatypes(triples, reserved)
    classes = _classes(triples, reserved) & ~datatypes
    declared_object = triples.mask(triples.typed(*_OBJECT_PROPERTY_TYPES), triples.linked(OWL + "inverseOf"))
    declared_data = triples.mask(triples.typed(OWL + "DatatypeProperty"))
    declared = declared_object | declared_data
    annotation = triples.mask(triples.typed(OWL + "AnnotationProperty")) | triples.named(*ANNOTATIONS)
    annotation = reached(annotation, triples.linked(RDFS + "subPropertyOf")[:, ::-1], ~declared) & ~declared
    properties = declared | triples.mask(
        triples.typed(*_OTHER_PROPERTY_TYPES),
        *map(triples.linked, _BETWEEN_PROPERTIES),
        *(triples.linked(p)[:, 0] for p in (RDFS + "domain", RDFS + "range", OWL + "propertyChainAxiom")),
        triples.linked(OWL + "onProperty")[:, 1],
    )
    predicates = triples.mask(triples.links[:, 1], triples.values[:, 1])
    schema = classes | datatypes | properties | annotation | predicates | reserved
    # Headers, reified statements and the nodes of axioms.
    records = triples.mask(triples.typed(*_RECORD_TYPES), triples.linked(RDF + "subject")[:, 0])
    records |= schema & triples.blanks

    types = triples.linked(TYPE)
    built_in = triples.named(OWL + "Thing", OWL + "NamedIndividual", OWL + "Nothing")
    types = types[(classes | built_in | triples.blanks)[types[:, 1]] & ~records[types[:, 0]]]
    list_types = types[:, 1] == triples.nodes.get(RDF + "List", -1)
    typed = triples.mask(types[~list_types, 0])

    annotated: set[tuple[str, str]] = set()

    def facts(groups: dict[str, Ids]) -> dict[str, Ids]:
        kept = {}
        for predicate, rows in groups.items():
            node = triples.nodes[predicate]
            if is_assertable(predicate) and not annotation[node]:
                # On a class or property that is not also an individual, an undeclared property is an annotation.
                excluded = records[rows[:, 0]]
                if not declared[node]:
                    excluded |= schema[rows[:, 0]] & ~typed[rows[:, 0]]
                kept[predicate] = rows[~excluded]
                if excluded.any() and not excluded.all():
                    subjects = rows[excluded & ~triples.blanks[rows[:, 0]], 0].tolist()
                    annotated.update((predicate, triples.names[subject]) for subject in subjects)
        return kept

    links, values = facts(triples.links_by_predicate), facts(triples.values_by_predicate)
    links = {p: rows[~(records & triples.blanks)[rows[:, 1]]] for p, rows in links.items()}
    # The cells of a list are data when a fact leads to them, and otherwise part of an axiom.
    held = typed | triples.mask(*(rows[:, 1] for p, rows in links.items() if p not in (FIRST, REST)))
    cells = reached(held, np.concatenate([triples.linked(REST), triples.linked(FIRST)]), ~records)
    for groups in (links, values):
        groups.update({p: groups[p][cells[groups[p][:, 0]]] for p in (FIRST, REST) if p in groups})
    links, values = ({p: rows for p, rows in groups.items() if len(rows)} for groups in (links, values))
    types = types[~list_types | cells[types[:, 0]]]

    individuals = triples.mask(types[:, 0], *links.values(), *(rows[:, 0] for rows in values.values()))
    individuals |= triples.mask(triples.linked(OWL + "differentFrom"), triples.linked(OWL + "hasValue")[:, 1])
    individuals |= _listed(triples, triples.linked(OWL + "oneOf")[:, 1])
    same = triples.linked(OWL + "sameAs")
    individuals |= triples.mask(same[(individuals | ~(schema | records))[same].all(axis=1)])
    individuals = reached(individuals, np.concatenate([same, same[:, ::-1]]), ~records)
    if (nil := triples.nodes.get(NIL)) is not None:
        individuals[nil] = cells[nil]

    used_object, used_data = (triples.named(*groups) for groups in (links, values))
    known_object = declared_object | used_object
    data = declared_data | used_data | (_data_valued(triples, datatypes) & ~known_object)
    related = np.concatenate([triples.linked(p) for p in _BETWEEN_PROPERTIES])
    data = reached(data, np.concatenate([related, related[:, ::-1]]), ~known_object)
    own = triples.mask([n for n in np.flatnonzero(properties | predicates) if is_assertable(triples.names[n])])
    own &= ~annotation & ~triples.blanks
    may_link, may_hold_values = _plain_properties(triples, classes, known_object | data)
    semantic = (triples.linked(SKOS + name) for name in ("broader", "narrower"))
    concepts = triples.mask(triples.typed(SKOS + "Concept"), *semantic) & ~schema & ~triples.blanks
    return Entities(
        classes=(classes | concepts) & ~triples.blanks,
        concepts=concepts,
        datatypes=datatypes,
        object_properties=(known_object | (properties & ~data & may_link)) & own,
        data_properties=(data | may_hold_values) & own,
        annotation_properties=annotation,
        annotated=tuple(sorted(annotated)),
        individuals=individuals,
        schema=schema | records,
        types=types[individuals[types[:, 0]] & (types[:, 1] != triples.nodes.get(OWL + "NamedIndividual", -1))],
        links=links,
        values=values,
    )


def _plain_properties(triples: Triples, classes: Bits, settled: Bits) -> tuple[Bits, Bits]:
    """Which properties may link individuals, and which may hold values.

    A plain rdf:Property with no facts and no range may do both, unless schema.org's rangeIncludes says which.
    """
    plain = triples.mask(triples.typed(RDF + "Property")) & ~settled
    ranges = triples.linked(RDFS + "range")
    plain &= ~triples.mask(ranges[classes[ranges[:, 1]], 0], triples.linked(OWL + "onProperty")[:, 1])
    usual = np.vstack([triples.linked(namespace + "rangeIncludes") for namespace in SCHEMA_ORG])
    is_value = triples.named(*_SCHEMA_ORG_DATATYPES)[usual[:, 1]]
    of_values, of_things = triples.mask(usual[is_value, 0]), triples.mask(usual[~is_value, 0])
    return ~plain | of_things | ~of_values, plain & (of_values | ~of_things)


def _listed(triples: Triples, heads: Ids) -> Bits:
    not_nil = ~triples.named(NIL)
    cells = reached(triples.mask(heads) & not_nil, triples.linked(REST), not_nil)
    firsts = triples.linked(FIRST)
    return triples.mask(firsts[cells[firsts[:, 0]], 1]) & not_nil


def _datatypes(triples: Triples, reserved: Bits) -> Bits:
    datatypes = triples.mask(
        triples.typed(RDFS + "Datatype", OWL + "DataRange"),
        np.flatnonzero(triples.named(*_BUILT_IN_DATATYPES)),
        [node for node in np.flatnonzero(reserved) if triples.names[node].startswith(XSD)],
        *map(triples.linked, (OWL + "onDatatype", OWL + "datatypeComplementOf")),
    )
    ranges = triples.linked(RDFS + "range")
    data_ranges = triples.mask(ranges[np.isin(ranges[:, 0], triples.typed(OWL + "DatatypeProperty")), 1])
    datatypes |= data_ranges & ~triples.mask(triples.typed(OWL + "Class"), triples.linked(TYPE)[:, 1])
    return reached(datatypes, triples.linked(OWL + "equivalentClass")[:, ::-1], ~triples.mask())


def _classes(triples: Triples, reserved: Bits) -> Bits:
    declared = triples.mask(triples.typed(OWL + "Class", RDFS + "Class", OWL + "DeprecatedClass"))
    annotations = triples.mask(triples.typed(OWL + "AnnotationProperty"))
    ends = np.concatenate([triples.linked(RDFS + "domain"), triples.linked(RDFS + "range")])
    junctions = np.concatenate([triples.linked(OWL + p) for p in ("unionOf", "intersectionOf", "disjointUnionOf")])
    used = triples.mask(
        *map(triples.linked, _BETWEEN_CLASSES),
        *(triples.linked(p)[:, 1] for p in (TYPE, OWL + "someValuesFrom", OWL + "allValuesFrom", OWL + "onClass")),
        *(triples.linked(OWL + p)[:, 0] for p in ("oneOf", "onProperty", "hasKey")),
        ends[~annotations[ends[:, 0]], 1],
        junctions[:, 0],
    )
    members = triples.linked(OWL + "members")
    disjoint = members[np.isin(members[:, 0], triples.typed(OWL + "AllDisjointClasses"))]
    classes = (declared | used | _listed(triples, np.concatenate([junctions, disjoint])[:, 1])) & ~reserved
    # Some ontologies, such as the OAEI benchmark's, adopt rdf:List as a class of their own.
    return classes | (declared & triples.named(RDF + "List"))


def _data_valued(triples: Triples, datatypes: Bits) -> Bits:
    """The properties that a range or a restriction gives data values."""
    ranges, on_property = triples.linked(RDFS + "range"), triples.linked(OWL + "onProperty")
    fillers = np.concatenate([triples.linked(OWL + p) for p in ("someValuesFrom", "allValuesFrom", "onDataRange")])
    restrictions = triples.mask(fillers[datatypes[fillers[:, 1]], 0], triples.valued(OWL + "hasValue")[:, 0])
    return triples.mask(ranges[datatypes[ranges[:, 1]], 0], on_property[restrictions[on_property[:, 0]], 1])
