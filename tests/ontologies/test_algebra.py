"""Loading, closure and evaluation against a naive evaluator, on random ontologies."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ostend.ontologies.index.extensions import extension
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Role, negation, normal_form
from ostend.ontologies.reading.triples import quoted_literal
from ostend.ontologies.writing.owl import definitions_turtle
from support.expressions import LITERALS, concepts
from support.graphs import EX, PREFIXES
from support.naive import Facts

CLASSES, ROLES, PROPERTIES, INDIVIDUALS = ([EX + name for name in names] for names in ("ABC", "rst", "de", "vwxyz"))
DECLARATIONS = "".join(
    f"<{iri}> a owl:{kind} ."
    for kind, iris in {
        "Class": CLASSES,
        "ObjectProperty": ROLES,
        "DatatypeProperty": PROPERTIES,
        "NamedIndividual": INDIVIDUALS,
    }.items()
    for iri in iris
)

class_, role, property_, individual = map(st.sampled_from, (CLASSES, ROLES, PROPERTIES, INDIVIDUALS))
some_facts = st.builds(
    Facts,
    st.sets(st.tuples(individual, class_), min_size=2, max_size=6),
    st.sets(st.tuples(individual, role, individual), min_size=4, max_size=12),
    st.sets(st.tuples(individual, property_, st.sampled_from(LITERALS)), min_size=4, max_size=16),
)
some_axioms = st.lists(
    st.tuples(class_, st.just("rdfs:subClassOf"), class_)
    | st.tuples(role, st.sampled_from(["rdfs:subPropertyOf", "owl:inverseOf"]), role)
    | st.tuples(role, st.sampled_from(["rdfs:domain", "rdfs:range"]), class_)
    | st.tuples(role, st.just("a"), st.sampled_from(["owl:SymmetricProperty", "owl:TransitiveProperty"])),
    max_size=5,
)
a_concept = concepts(CLASSES, ROLES, PROPERTIES, INDIVIDUALS)


def loaded(facts, axioms=(), more=""):
    lines = [
        *(f"<{x}> a <{name}> ." for x, name in sorted(facts.types)),
        *(f"<{s}> <{p}> <{o}> ." for s, p, o in sorted(facts.links)),
        *(f"<{s}> <{p}> {quoted_literal(value)} ." for s, p, value in sorted(facts.values)),
        *(f"<{s}> {p} {o if p == 'a' else f'<{o}>'} ." for s, p, o in axioms),
    ]
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "random.ttl")).write_text("\n".join([PREFIXES, DECLARATIONS, *lines, more]))
        return load(path, cache=False)


def close(facts, axioms):
    size = None
    while size != (size := len(facts.types) + len(facts.links)):
        for first, kind, second in axioms:
            pairs = {(s, o) for s, p, o in facts.links if p == first}
            match second if kind == "a" else kind:
                case "rdfs:subClassOf":
                    facts.types |= {(x, second) for x, name in facts.types if name == first}
                case "rdfs:domain" | "rdfs:range":
                    facts.types |= {(pair[kind == "rdfs:range"], second) for pair in pairs}
                case "rdfs:subPropertyOf":
                    facts.links |= {(s, second, o) for s, o in pairs}
                case "owl:inverseOf":
                    facts.links |= {(o, second, s) for s, o in pairs}
                    facts.links |= {(o, first, s) for s, p, o in facts.links if p == second}
                case "owl:SymmetricProperty":
                    facts.links |= {(o, first, s) for s, o in pairs}
                case "owl:TransitiveProperty":
                    facts.links |= {(s, first, end) for s, o in pairs for end in facts.fillers(o, Role(first))}


@pytest.mark.slow
@settings(max_examples=100)
@given(some_facts, some_axioms, st.lists(a_concept, min_size=4, max_size=4))
def test_the_index_agrees_with_a_naive_evaluator_and_normal_forms_keep_the_extension(facts, axioms, tried):
    index = loaded(facts, axioms).index
    close(facts, axioms)
    assert {
        (x, name) for name in CLASSES for x in INDIVIDUALS if index.instances(name)[index.ids[x]]
    } == facts.types
    assert {
        (INDIVIDUALS[s], iri, INDIVIDUALS[o])
        for iri in ROLES
        for s, o in zip(*index.roles[iri].nonzero(), strict=True)
    } == facts.links
    for concept in tried:
        expected = [facts.holds(x, concept) for x in INDIVIDUALS]
        assert extension(index, concept).tolist() == expected
        assert extension(index, normal_form(concept)).tolist() == expected
        assert (~extension(index, negation(concept))).tolist() == expected


@pytest.mark.slow
@settings(max_examples=100)
@given(some_facts, a_concept)
def test_an_exported_definition_loads_back_with_the_same_members(facts, concept):
    turtle = definitions_turtle({EX + "New": concept}, loaded(facts).vocabulary)
    index = loaded(facts, more=turtle).index
    assert index.instances(EX + "New").tolist() == [facts.holds(x, concept) for x in INDIVIDUALS]
