import json
import time
from dataclasses import replace

import numpy as np
import pytest

from ostend.agents import Settings, align
from ostend.agents.consensus import AgentCheck, run_merge
from ostend.alignments import Alignment, Comparison, Correspondence, alignment_xml
from ostend.alignments.coherence.merge import Merge, Schema
from ostend.alignments.coherence.repair import repair, violations
from ostend.alignments.formats.exports import alignment_files
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named, Role
from ostend.ontologies.vocabulary import local_name
from support.coherence import hermit_violations, without_facts
from support.dialogues import LEARNER, TEACHER, each, pair
from support.runs import command
from support.taxonomies import axiomatised


def restriction(role, kind, filler):
    return f"[ a owl:Restriction ; owl:onProperty :{role} ; owl:{kind} {filler} ]"


def declared(classes, roles=""):
    return each(classes, ":{n} a owl:Class .") + each(roles, ":{n} a owl:ObjectProperty .")


def same(names):
    kinds = {name: Named if name.isupper() else Role for name in names}
    return [Correspondence(kind(TEACHER + name), kind(LEARNER + name)) for name, kind in kinds.items()]


def described(found):
    return {
        " ".join([("teacher", "learner")[v.side], *(local_name(e.iri) for e in (v.entity, v.parent) if e)])
        for v in found
    }


@pytest.mark.parametrize(
    ("teacher", "learner", "expected"),
    [
        (":A rdfs:subClassOf :B .", ":A owl:disjointWith :B .", {"teacher A", "learner A"}),
        (":A rdfs:subClassOf :B .", "", {"learner A B"}),
        (":r rdfs:subPropertyOf :s .", "", {"learner r s"}),
        (
            f":A rdfs:subClassOf {restriction('r', 'someValuesFrom', ':B')} .",
            ":r rdfs:range :C . :B owl:disjointWith :C .",
            {"teacher A", "learner A"},
        ),
        (
            ":A rdfs:subClassOf [ owl:unionOf (:B :C) ] .",
            ":A owl:disjointWith :B .",
            {"teacher A C", "learner A C"},
        ),
        (
            f":A rdfs:subClassOf {restriction('r', 'someValuesFrom', ':B')}, {restriction('r', 'someValuesFrom', ':C')} .",  # noqa: E501
            ":r a owl:FunctionalProperty . :B owl:disjointWith :C .",
            {"teacher A", "learner A"},
        ),
        (":r a owl:TransitiveProperty .", ":r a owl:FunctionalProperty .", {"learner r"}),
        (":A rdfs:subClassOf :B . :A owl:disjointWith :B .", ":A rdfs:subClassOf owl:Nothing .", set()),
    ],
    ids=["disjoint", "new parent", "properties", "range", "cases", "functional", "counted", "already empty"],
)
def test_what_a_merge_violates(tmp_path, teacher, learner, expected):
    first, second = pair(tmp_path, declared("ABC", "rs") + teacher, declared("ABC", "rs") + learner)
    assert described(violations(same("ABCrs"), first.index, second.index)) == expected


def test_a_wide_union_is_not_reasoned_about_again_for_every_subclass_and_row(tmp_path):
    cases, kinds = [f"C{n}" for n in range(40)], [f"K{n}" for n in range(200)]
    union = f":A rdfs:subClassOf [ owl:unionOf ({each(cases, ':{n} ')}) ] . " + each(
        kinds, ":{n} rdfs:subClassOf :A ."
    )
    apart = each(cases, ":{n} owl:disjointWith :K0 .")
    first, second = pair(tmp_path, declared(["A", *cases]) + union, declared([*cases, "K0"]) + apart)
    merge = Merge(Schema.of(first.index), Schema.of(second.index))
    bridges = [(cell.source, cell.comparison, cell.target) for cell in same([*cases, "K0"])]
    refused = [bridge[0] for bridge in bridges if merge.admit(bridge, tolerated=np.inf).refusal]
    assert refused == [Named(TEACHER + "K0")]
    assert merge.work < len(cases) * len(kinds) / 4


def random_axioms(rng, classes, roles):
    def name():
        return f":{rng.choice(list(classes))}"

    def role():
        return rng.choice(list(roles))

    makers = [
        lambda: f"{name()} rdfs:subClassOf {name()} .",
        lambda: "{} owl:disjointWith {} .".format(*(f":{c}" for c in rng.choice(list(classes), 2, replace=False))),
        lambda: f"{name()} rdfs:subClassOf {restriction(role(), 'someValuesFrom', name())} .",
        lambda: f"{name()} rdfs:subClassOf {restriction(role(), 'allValuesFrom', name())} .",
        lambda: f"{name()} owl:equivalentClass [ a owl:Class ; owl:unionOf ({name()} {name()}) ] .",
        lambda: f":{role()} rdfs:{rng.choice(['domain', 'range'])} {name()} .",
    ]
    return declared(classes, roles) + " ".join(makers[n]() for n in rng.integers(len(makers), size=9))


@pytest.mark.parametrize("seed", range(20))
def test_a_refused_claim_leaves_no_trace(tmp_path, seed):
    rng = np.random.default_rng(seed)
    first, second = pair(tmp_path, *(random_axioms(rng, "ABCDEFGH", "rs") for _ in range(2)))
    schemas, admitted = (Schema.of(first.index), Schema.of(second.index)), []
    merge = Merge(*schemas)
    for cell in same("rABCDsEFGH"):
        claim = cell.source, Comparison.EQUIVALENT, cell.target
        is_refused = merge.admit(claim).refusal is not None
        assert is_refused == bool(Merge(*schemas).impose(*admitted, claim))
        admitted += [] if is_refused else [claim]


@pytest.mark.slow
def test_hermit_finds_the_same_violations_in_random_ontologies(tmp_path):
    rng, texts, names = np.random.default_rng(0), ["", ""], []
    for part in range(12):  # Unconnected parts share one run of HermiT.
        classes, roles = [f"C{part}{letter}" for letter in "ABCDEFG"], [f"r{part}", f"s{part}"]
        texts = [text + random_axioms(rng, classes, roles) for text in texts]
        names += [*classes[:5], roles[0]]
    first, second = pair(tmp_path, *texts)
    files = [without_facts(kb.sources[0].path, tmp_path / f"{n}.owl") for n, kb in enumerate((first, second))]
    turtle = alignment_files(Alignment(tuple(same(names))), {}, second.vocabulary)["alignment.ttl"]
    empty, moved = hermit_violations(*files, turtle, tmp_path)
    found = [v for v in violations(same(names), first.index, second.index) if isinstance(v.entity, Named)]
    assert empty and {v.entity.iri for v in found if not v.parent} == empty
    assert moved and {(v.entity.iri, v.parent.iri) for v in found if v.parent} == moved


@pytest.mark.slow
def test_hermit_finds_nothing_wrong_with_a_real_alignment(data, tmp_path):
    paths = [data / f"populated-conference/{name}_eswc.ttl" for name in ("ekaw", "cmt")]
    result = align(*paths, Settings(link="local-name"), transport="memory", conservative=True)
    files = [without_facts(path, tmp_path / f"{path.stem}.owl") for path in paths]
    assert hermit_violations(*files, result.files()["alignment.ttl"], tmp_path) == (set(), set())
    assert len(result.alignment.correspondences) > 15
    assert any(row.reason.startswith("it would") for row in result.summary.rejected)
    assert all(row.reason for row in result.summary.rejected)
    assert not [row for row in result.summary.correspondences if "Conflict" in row.definition]


def test_new_subsumptions_are_reported_and_refused_only_if_conservative(tmp_path):
    members = each(range(30), "i:c{n} a :Cat, :Animal . i:d{n} a :Dog, :Animal .")
    sides = pair(tmp_path, members + ":Cat rdfs:subClassOf :Animal . :Dog rdfs:subClassOf :Animal .", members)
    result = align(*sides, transport="memory").summary
    assert [row.relation for row in result.correspondences] == ["equivalent"] * 3
    added = {each.text for row in result.correspondences for each in row.subsumptions}
    assert added == {"the learner's Cat ⊑ Animal", "the learner's Dog ⊑ Animal"}
    summary = align(*sides, transport="memory", conservative=True).summary
    rows = {(local_name(row.source), row.relation) for row in summary.correspondences}
    assert rows == {("Cat", "equivalent"), ("Dog", "equivalent"), ("Animal", "broader")}
    assert "under Animal" in summary.rejected[0].reason


def test_a_heavy_mapping_gives_way_to_light_ones_that_weigh_more_together(tmp_path):
    first, second = pair(
        tmp_path, "".join(f":{name} rdfs:subClassOf :R ." for name in "ABCDEF"), declared("RABCDEF")
    )
    weights = {"R": 5, "A": 1, "B": 1, "C": 1, "D": 1, "E": 1, "F": 1}
    cells = [replace(cell, confidence=weights[name]) for name, cell in zip(weights, same(weights), strict=True)]
    assert list(repair(cells, first.index, second.index)) == [0]
    assert list(repair(cells[:4], first.index, second.index)) == [1, 2, 3]
    assert list(repair(cells[:4], first.index, second.index, trusted={1})) == [0]


@pytest.fixture
def clashing(tmp_path):
    pair(
        tmp_path,
        declared("ABC") + ":A rdfs:subClassOf :B . :C rdfs:subClassOf :B .",
        declared("ABC") + ":A owl:disjointWith :B .",
    )
    return tmp_path / "teacher.ttl", tmp_path / "learner.ttl"


def matcher(path, names):
    path.write_text(alignment_xml(Alignment(tuple(same(names)))))
    return path


def test_evaluate_reports_both_kinds_of_violation(clashing, tmp_path):
    arguments = "evaluate", matcher(tmp_path / "found.rdf", "ABC"), "--ontologies", *clashing
    found = json.loads(command(*arguments, "--json").out)["coherence"]
    assert {each["iri"] for each in found["unsatisfiable"]} == {TEACHER + "A", LEARNER + "A"}
    assert found["subsumptions"] == [{"ontology": 2, "kind": "class", "iri": LEARNER + "C", "under": LEARNER + "B"}]
    assert "C ⊑ B" in command(*arguments).out


def test_a_consensus_that_the_agents_test_is_repaired(clashing, tmp_path):
    files = [matcher(tmp_path / f"{n}.rdf", names) for n, names in enumerate(("ABC", "ABC", "AC"))]
    rows = run_merge(files, votes=2, agents=AgentCheck(*clashing, transport="memory"))["candidates"]
    dropped = [row for row in rows if not row["accepted"]]
    assert [(row["source"], row["decided_by"]) for row in dropped] == [(TEACHER + "B", "coherence")]
    assert dropped[0]["verdict"]["conflict"].startswith("it would")


@pytest.mark.slow
def test_the_work_grows_about_as_the_ontologies_do(tmp_path):
    def work(classes):
        first, second = (Schema.of(load(path).index) for path in axiomatised(tmp_path, classes))
        merge = Merge(first, second)
        for source, target in zip(first.entities, second.entities, strict=True):
            merge.admit((source, Comparison.EQUIVALENT, target), tolerated=100)
        return merge.work

    assert work(2000) < 8 * work(500)


def test_rows_that_the_time_limit_leaves_unchecked_are_not_exported(clashing, tmp_path, monkeypatch):
    monkeypatch.setattr("ostend.agents.aligning.concluding._LEAST_CHECK_SECONDS", 0.2)
    checked = []

    def observe(event):
        if event["event"] == "coherence":
            checked.append(event["iri"])
            time.sleep(0.3 * (len(checked) == 2))

    result = align(*clashing, Settings(time_limit=0.001), out=tmp_path / "run", observe=observe)
    assert result.status == "budget" and [row.source for row in result.correspondences] == checked[:1]
    assert result.seconds["learn"] > 0.3 and "2 rows ran out of time" in result.notes[-1]
    reviewed = result.review().export()
    assert len(reviewed.correspondences) > 1 and "ran out of time" not in str(reviewed.notes)
    found = violations(reviewed.alignment.correspondences, *(load(path).index for path in clashing))
    assert not [each for each in found if each.kind == "unsatisfiable"]


def test_a_case_is_tried_together_with_what_else_is_known(tmp_path):
    either = "[ owl:unionOf ({} {}) ]".format(*(restriction("r", "someValuesFrom", name) for name in (":B", ":C")))
    teacher = f":A rdfs:subClassOf {either} ."
    learner = f":A rdfs:subClassOf {restriction('r', 'allValuesFrom', ':D')} . :D owl:disjointWith :B, :C ."
    first, second = pair(tmp_path, declared("ABCD", "r") + teacher, declared("ABCD", "r") + learner)
    assert described(violations(same("ABCr"), first.index, second.index)) == {"teacher A", "learner A"}


def test_a_few_shared_individuals_change_no_row_that_they_do_not_bear_on(tmp_path):
    kinds = ["Pump", "Valve", "Boiler", "Chiller", "Damper", "Filter", "Fan", "Motor", "Tank", "Coil", "Meter"]
    flat = "".join(f":{kind} a owl:Class . " for kind in (*kinds, "Equipment"))
    nested = flat + "".join(f":{kind} rdfs:subClassOf :Equipment . " for kind in kinds[:3])

    def rows(more):
        result = align(*pair(tmp_path, nested + more, flat + more), transport="memory")
        return {row.source_label: row.confidence for row in result.correspondences}

    alone, with_units = rows(":Unit a owl:Class ."), rows("i:metre a :Unit . i:second a :Unit .")
    assert alone.keys() == with_units.keys() >= {"Equipment", "Pump"}
    assert all(with_units[kind] == pytest.approx(alone[kind], abs=0.005) for kind in (*kinds, "Equipment"))
