"""The axioms that go with an outline say as much about the offered entities as all the teacher's do."""

import json
import random
from itertools import combinations, product

import pytest

from ostend.agents import Settings, Syllabus
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.sessions import learner_session, teacher_session
from ostend.alignments.axiom_terms import tbox_from
from ostend.alignments.coherence.merge import Merge, Schema
from ostend.alignments.correspondences import Comparison
from ostend.alignments.entities import entities_of
from ostend.alignments.outline_axioms import axioms_among, unnamed_in
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import BOTTOM, TOP, Named, Not, Role, Some, conjunction
from ostend.ontologies.model.tbox import TBox
from support.coherence import hermit_violations, without_facts
from support.dialogues import TEACHER, each, pair, write

CLASSES, ROLES = [f":C{n}" for n in range(9)], [f":r{n}" for n in range(3)]


def random_ontology(rng):
    def concept(depth=1):
        if not depth or rng.random() < 0.55:
            return rng.choice(CLASSES)
        first, second, on = concept(depth - 1), concept(depth - 1), f"owl:onProperty {rng.choice(ROLES)}"
        return rng.choice(
            [
                f"[ a owl:Class ; owl:unionOf ({first} {second}) ]",
                f"[ a owl:Class ; owl:intersectionOf ({first} {second}) ]",
                f"[ a owl:Class ; owl:complementOf {first} ]",
                f"[ a owl:Restriction ; {on} ; owl:someValuesFrom {first} ]",
                f"[ a owl:Restriction ; {on} ; owl:allValuesFrom {first} ]",
                f"[ a owl:Restriction ; {on} ; owl:maxCardinality 1 ]",
                f"[ a owl:Restriction ; {on} ; owl:hasValue i:secret ]",
                '[ a owl:Restriction ; owl:onProperty :d ; owl:hasValue "secret" ]',
            ]
        )

    def axiom():
        name, (role, other) = rng.choice(CLASSES), rng.sample(ROLES, 2)
        return rng.choice(
            [
                *[f"{name} rdfs:subClassOf {concept(2)} ."] * 5,
                f"{name} owl:equivalentClass {concept()} .",
                *[f"{name} owl:disjointWith {concept()} ."] * 2,
                f"{role} rdfs:{rng.choice(['domain', 'range'])} {concept()} .",
                f"{role} {rng.choice(['rdfs:subPropertyOf', 'owl:inverseOf'])} {other} .",
                f"{role} a owl:FunctionalProperty .",
            ]
        )

    declared = [f"{name} a owl:Class ." for name in CLASSES] + [f"{role} a owl:ObjectProperty ." for role in ROLES]
    return "\n".join([*declared, ":d a owl:DatatypeProperty .", *(axiom() for _ in range(10))])


def as_heard(tbox, offered):
    text = json.dumps(axioms_among(tbox, set(offered)))
    heard = tbox_from(json.loads(text))
    return text, Schema([*offered, *unnamed_in(heard)], heard)


def is_empty(schema, concept):
    probe = Named("urn:probe")
    merge = Merge(schema, Schema([probe], TBox()))
    return any(each.side == 1 for each in merge.impose((concept, Comparison.BROADER, probe)))


def breaks(schema, first, second):
    """Whether a learner that holds the two to be disjoint makes any of the teacher's entities unsatisfiable."""
    merge = Merge(schema, Schema([], TBox()))
    return any(
        each.kind == "unsatisfiable"
        for each in merge.impose((conjunction([first, second]), Comparison.NARROWER, BOTTOM))
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_outline_entails_what_the_whole_ontology_does_among_the_offered(tmp_path, seed):
    rng = random.Random(seed)
    index = load(write(tmp_path, "teacher", random_ontology(rng))).index
    classes = [Named(iri) for iri in rng.sample(sorted(index.classes), 4)]
    role = Role(rng.choice(sorted(index.roles)))
    whole, (text, heard) = Schema.of(index), as_heard(index.tbox, [*classes, role])
    assert "secret" not in text
    assert not any(each.iri in text for each in entities_of(index) if each not in (*classes, role))
    parts = [*classes, Some(role, TOP), Some(role.inverted(), TOP), Some(role, classes[0])]
    for first, second in product(parts, [*parts, *map(Not, classes)]):
        both = conjunction([first, second])
        assert is_empty(heard, both) == is_empty(whole, both), both
    for first, second in combinations(classes, 2):
        assert breaks(heard, first, second) == breaks(whole, first, second)


def test_what_cannot_matter_to_an_alignment_is_left_out(tmp_path):
    idle = """:Target rdfs:subClassOf :Bid . :Bid rdfs:subClassOf :Firm . :Bank rdfs:subClassOf :Lender .
        :Lender rdfs:subClassOf :Firm . :price a owl:DatatypeProperty ; rdfs:domain :Firm .
        :Plot owl:disjointWith :Plan ."""
    tbox = load(write(tmp_path, "teacher", idle)).index.tbox
    offered = {Named(TEACHER + "Firm"), Named(TEACHER + "Bank")}
    assert axioms_among(tbox, offered) == [["subclass", TEACHER + "Bank", TEACHER + "Firm"]]


@pytest.mark.parametrize(
    "term",
    [["subclass", "urn:a"], ["subclass", "", 1], ["subclass", ["min", -1, 0, 1], 2], ["subproperty", [], 1], []],
)
def test_a_term_outside_the_grammar_is_refused(term):
    with pytest.raises(ValueError, match="not a"):
        tbox_from([term])


@pytest.mark.slow
def test_hermit_finds_no_unreported_fault_in_an_agent_learners_alignment(data, tmp_path):
    paths = [data / f"populated-conference/{name}_eswc.ttl" for name in ("edas", "ekaw")]
    (teacher, learner), settings = map(load, paths), Settings(link="local-name")
    syllabus = Syllabus(teacher, settings).offer_everything(outline="offered")
    with teacher_session(teacher, syllabus, None) as one, learner_session(learner, settings, None) as other:
        converse_in_memory(one.party, other.party)
        result = other.finish()
    files = [without_facts(path, tmp_path / f"{path.stem}.owl") for path in paths]
    unsatisfiable, subsumptions = hermit_violations(*files, result.files()["alignment.ttl"], tmp_path)
    assert not unsatisfiable
    assert subsumptions <= {(each.iri, each.under) for row in result.correspondences for each in row.subsumptions}
    assert len(result.alignment.correspondences) > 15


@pytest.mark.parametrize(
    ("axiom", "has_chain"),
    [
        ("", True),
        (":livesIn a owl:FunctionalProperty .", False),
        (":Hermit rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :livesIn ; owl:maxCardinality 1 ] .", False),
    ],
)
def test_an_agent_learner_puts_no_chain_under_a_property_that_the_teacher_counts(tmp_path, axiom, has_chain):
    teacher, learner = pair(
        tmp_path,
        axiom + each(range(30), "i:p{n} :livesIn i:c{n} ."),
        each(range(30), "i:p{n} :home :h{n} . :h{n} :town i:c{n} ."),
    )
    syllabus = Syllabus(teacher, Settings()).offer_everything(outline="offered")
    with teacher_session(teacher, syllabus, None) as one, learner_session(learner, Settings(), None) as other:
        converse_in_memory(one.party, other.party)
        result = other.finish()
    assert [row["definition"] for row in result["correspondences"]] == ["home o town"]
    assert ("propertyChainAxiom" in result.files()["alignment.ttl"]) == has_chain
