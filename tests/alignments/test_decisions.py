import json
from pathlib import Path

import pytest
import rdflib

from ostend.agents import Settings, align
from ostend.agents.aligning.review import Review
from ostend.alignments import read_alignment
from ostend.alignments.coherence.repair import violations
from ostend.base.errors import InputError
from support.dialogues import LEARNER, TEACHER, each, pair

DECISIONS = "decisions.sssom.tsv"


@pytest.fixture
def sides(tmp_path):
    return pair(
        tmp_path,
        ":Paper rdfs:subClassOf :Document . :Review rdfs:subClassOf :Document ; owl:disjointWith :Paper ."
        ":Senior a owl:Class ." + each(range(9), "i:x{n} a :Paper . i:p{n} a :Person . i:r{n} a :Review ."),
        each(range(9), "i:x{n} a :Contribution . i:p{n} a :Person ; :age {n}0 ."),
    )


@pytest.fixture
def run(sides, tmp_path):
    align(*sides, transport="memory", out=tmp_path / "run")
    return tmp_path / "run"


def rows(document, key="correspondences"):
    return {(row["source"].removeprefix(TEACHER), row["relation"], row["definition"]): row for row in document[key]}


def test_a_review_with_no_answers_changes_nothing(run):
    before = {file: file.read_bytes() for file in run.rglob("*") if file.is_file()}
    Review(run).export()
    assert {file: file.read_bytes() for file in run.rglob("*") if file.is_file()} == before


def test_a_review_of_the_reverse_direction_renews_the_outer_result(sides, tmp_path):
    align(*sides, transport="memory", out=tmp_path / "run", both_ways=True)
    review = Review(tmp_path / "run/reverse")
    review.reject(review.document()["correspondences"][0]["id"])
    inner = review.export()
    assert any(row["decision"] == "rejected" for row in inner["rejected"])
    assert json.loads((tmp_path / "run/result.json").read_text())["reverse"] == inner


def test_a_run_of_the_first_release_says_why_it_cannot_be_reviewed():
    with pytest.raises(InputError, match=r"is from ostend 0\.1\.0.*align again"):
        Review(Path(__file__).parents[1] / "stored/finished/align")


def test_an_edited_result_stops_a_review_before_any_export_is_replaced(run):
    review = Review(run)
    review.reject(rows(review.document())["Person", "equivalent", "Person"]["id"])
    (run / "result.json").write_text((run / "result.json").read_text() + " ")
    before = (run / "alignment.rdf").read_bytes()
    with pytest.raises(InputError, match="has changed since ostend wrote it"):
        review.export()
    assert (run / "alignment.rdf").read_bytes() == before


def test_answers_are_saved_at_once_and_reach_every_export(run):
    review = Review(run)
    review.reject(rows(review.document())["Person", "equivalent", "Person"]["id"])
    review.write(TEACHER + "Senior", "equivalent", "age some xsd:integer[>= 65]")
    assert [cell.refuted for cell in read_alignment(run / DECISIONS).correspondences] == [True, False]

    document = Review(run).export()
    assert document == json.loads((run / "result.json").read_text())
    written = next(row for key, row in rows(document).items() if key[0] == "Senior")
    assert (written["decision"], written["confidence"], written["evidence"]) == ("written", 1, ["reviewer"])
    assert rows(document, "rejected")["Person", "equivalent", "Person"]["decision"] == "rejected"
    for name in ("alignment.ttl", "alignment.edoal", "mappings.sssom.tsv", "translate.sparql", "ontology.ttl"):
        assert "Senior" in (run / name).read_text() and "Person" not in (run / name).read_text()
    assert not list(run.glob("queries/*Person*"))


def test_a_decision_displaces_a_row_and_makes_an_earlier_one_a_skos_mapping(run, sides):
    review = Review(run)
    paper = rows(review.document())["Paper", "equivalent", "Contribution"]["id"]
    review.accept(rows(review.document(), "rejected")["Document", "equivalent", "Contribution"]["id"])
    assert "a rival" in rows(review.document(), "rejected")["Paper", "equivalent", "Contribution"]["reason"]
    review.accept(paper)
    assert ("Paper", "equivalent", "Contribution") in rows(review.document())
    kept = rows(review.document())["Document", "equivalent", "Contribution"]
    assert kept["skos_only"] and "Review unsatisfiable" in kept["reason"]
    graph = rdflib.Graph().parse(run / "alignment.ttl")
    assert [str(each) for each in graph.subjects(rdflib.SKOS.exactMatch)] == [TEACHER + "Document"]
    assert not list(graph.objects(rdflib.URIRef(TEACHER + "Document"), rdflib.OWL.equivalentClass))
    assert "Document\tskos:exactMatch" in (run / "mappings.sssom.tsv").read_text()
    assert "Document" not in (run / "translate.sparql").read_text() + (run / "ontology.ttl").read_text()
    with pytest.raises(InputError, match="as OWL axioms"):
        read_alignment(run / "alignment.ttl")
    for name in ("alignment.rdf", "mappings.sssom.tsv"):
        assert violations(read_alignment(run / name).correspondences, *(side.index for side in sides)) == []


def test_decisions_carry_to_a_later_run(sides, run, tmp_path):
    Review(run).write(TEACHER + "Senior", "narrower", "Person and (age some xsd:integer[>= 60])")
    later = align(*sides, Settings(seed=3), transport="memory", out=tmp_path / "later", decisions=run / DECISIONS)
    assert [row.decision for row in later.summary.correspondences if "Senior" in row.source] == ["written"]
    assert (tmp_path / "later" / DECISIONS).read_text() == (run / DECISIONS).read_text()


def test_a_file_from_a_spreadsheet_is_read_and_kept(sides, run):
    own = (
        "Subject_ID,predicate_id,object_id,comment\r\n"
        f"{TEACHER}Senior,skos:broadMatch,{LEARNER}Person,ask Ann\r\n{TEACHER}Gone,skos:exactMatch,{LEARNER}Person,"
    )
    (run / DECISIONS).write_text(own, newline="")
    review = Review(run)
    review.reject(rows(review.document())["Paper", "equivalent", "Contribution"]["id"])
    document = Review(run).export()
    assert "ask Ann" in (run / DECISIONS).read_text()
    assert ("Senior", "narrower", "Person") in rows(document)
    assert ("Paper", "equivalent", "Contribution") not in rows(document)
    assert any("Gone" in note for note in document["notes"])


def test_bad_answers_and_files_are_named(run):
    review = Review(run)
    with pytest.raises(InputError, match="Persn"):
        review.write(TEACHER + "Senior", "equivalent", "Persn")
    with pytest.raises(InputError, match="needs an expression for a class"):
        review.write(TEACHER + "Senior", "equivalent", "age")
    with pytest.raises(InputError, match="no class or property Senoir; did you mean Senior"):
        review.write("Senoir", "equivalent", "Person")
    assert not (run / DECISIONS).exists()
    (run / "survey.json").write_text('{"format": 1}')
    with pytest.raises(InputError, match=r"survey\.json is damaged"):
        Review(run)


def test_translation_can_give_individuals_the_teachers_iris(tmp_path):
    facts = each(range(8), ":p{n} a :Person ; :owns :x{n} . :x{n} a :Cat .")
    sides = pair(tmp_path, facts, facts + ":p0 :owns :stray .")
    files = align(*sides, Settings(link="local-name"), transport="memory").files()
    data, teacher = rdflib.Graph().parse(tmp_path / "learner.ttl"), rdflib.Graph().parse(tmp_path / "teacher.ttl")
    stray = tuple(map(rdflib.URIRef, (TEACHER + "p0", TEACHER + "owns", LEARNER + "stray")))
    assert set(data.query(files["translate-individuals.sparql"])) == {*teacher, stray}
    assert all(subject.startswith(LEARNER) for subject, _, _ in data.query(files["translate.sparql"]))
