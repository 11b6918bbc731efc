import pytest
import rdflib

from ostend.agents import Settings, align, teach
from ostend.agents.verdicts import judge
from ostend.alignments.correspondences import Comparison
from ostend.alignments.evaluation import evaluate
from ostend.alignments.formats.reading import read_alignment
from ostend.alignments.links import Link, shared
from ostend.alignments.scoring import score
from ostend.ontologies.index.extensions import extension
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import Named
from support.dialogues import LEARNER, SHARED, TEACHER, each, iris, pair


@pytest.fixture
def pets(tmp_path):
    return pair(
        tmp_path,
        each(range(20), "i:x{n} a :Cat .")
        + each(range(14), "i:x{n} a :Kitten .")
        + each(range(20, 22), "i:x{n} a :Dog .")
        + each(range(22), 'i:x{n} :owner i:p{n} ; :tag "{n}" . i:p{n} a :Human .')
        + ":nessie a :Monster . :Unicorn a owl:Class .",
        each(range(20), "i:x{n} a :Cats, :Feline .")
        + each(range(9), "i:x{n} a :Newborn .")
        + each(range(20, 22), "i:x{n} a :Hound .")
        + each(range(22), 'i:p{n} a :Person ; :keeps i:x{n} . i:x{n} :number "{n}" .'),
    )


def rows(result):
    return {
        (row["source"].removeprefix(TEACHER), row["relation"]): row for row in result.to_json()["correspondences"]
    }


@pytest.mark.parametrize("threshold", [None, 0.05])
def test_equivalences_bounds_ties_and_the_untaught(pets, threshold):
    result = align(*pets, Settings(threshold=threshold), transport="memory", allow_values=False)
    found = rows(result)
    assert {key: row["definition"] for key, row in found.items()} == {
        ("Cat", "equivalent"): "Cats",
        ("Dog", "equivalent"): "Hound",
        ("Human", "equivalent"): "Person",
        ("Kitten", "broader"): "Newborn",
        ("Kitten", "narrower"): "Cats",
        ("owner", "equivalent"): "inverse keeps",
    }
    assert {case["iri"] for case in found["Kitten", "broader"]["teacher_only"]} == iris(range(9, 14))
    assert found["Cat", "equivalent"]["ties"] == [LEARNER + "Feline"]
    assert found["Cat", "equivalent"]["confidence"] > found["Dog", "equivalent"]["confidence"]
    reasons = {row["iri"].removeprefix(TEACHER): row["reason"] for row in result.to_json()["untaught"]}
    assert reasons.keys() == {"Monster", "Unicorn", "tag"}
    assert "allow_values=True" in reasons["tag"]


def test_both_ways_with_values_writes_two_runs(pets, tmp_path):
    result = align(*pets, transport="memory", out=tmp_path / "run", both_ways=True, allow_values=True)
    assert rows(result)["tag", "equivalent"]["definition"] == "number"
    assert rows(result.reverse)[LEARNER + "keeps", "equivalent"]["definition"] == "inverse owner"
    for folder in (tmp_path / "run", tmp_path / "run/reverse"):
        for name in ("alignment.ttl", "alignment.edoal", "mappings.sssom.tsv", "ontology.ttl", "result.json"):
            assert (folder / name).stat().st_size


def test_exact_rows_on_real_data_are_refuted_by_no_shared_individual(data):
    teacher, learner = (load(data / f"populated-conference/{name}_eswc.ttl") for name in ("cmt", "confOf"))
    result = align(teacher, learner, Settings(link="local-name", threshold=0), transport="memory", properties=False)
    ours, theirs = shared(teacher.vocabulary, learner.vocabulary, Link("local-name"))
    seen = set()
    for found in result.alignment.correspondences:
        source, target = (
            extension(teacher.index, found.source)[ours],
            extension(learner.index, found.target)[theirs],
        )
        assert found.support == (source & target).sum()
        assert found.comparison is Comparison.BROADER or not (source & ~target).any()
        assert found.comparison is Comparison.NARROWER or not (target & ~source).any()
        seen.add((found.comparison, isinstance(found.target, Named)))
    assert {(Comparison.EQUIVALENT, True), (Comparison.EQUIVALENT, False)} <= seen


def test_verdicts_on_proposed_mappings(pets):
    expected = {
        ("Cat", "Feline"): "supported",
        ("Kitten", "Cats"): "narrower",
        ("Kitten", "Newborn"): "broader",
        ("Dog", "Cats"): "refuted",
        ("owner", "keeps"): "refuted",
        ("tag", "number"): "supported",
        ("Unicorn", "Cats"): "untestable",
        ("Monster", "Cats"): "untestable",
        ("Cat", "Missing"): "untestable",
    }
    verdicts = judge(*pets, [(TEACHER + a, LEARNER + b) for a, b in expected], Link(), transport="memory")
    assert [verdict.kind for verdict in verdicts.values()] == list(expected.values())
    assert verdicts[TEACHER + "Kitten", LEARNER + "Cats"].jaccard == 14 / 20
    refuted = verdicts[TEACHER + "Dog", LEARNER + "Cats"]
    assert refuted.definition == "Hound"
    assert iris([20, 21]) <= set(refuted.counterexamples)


@pytest.mark.parametrize(
    ("stars", "early", "has_axiom"),
    [(range(10, 20), (), False), (range(5), range(5), False), (range(5), (), True), ((), (), True)],
    ids=["other members", "fewer members, on which Early rests", "fewer members", "no members"],
)
def test_no_axiom_changes_what_the_learner_means_by_a_shared_iri(tmp_path, stars, early, has_axiom):
    everyone = each(range(30), "i:x{n} a :Bird .") + "i:Star a owl:Class ."
    kbs = pair(
        tmp_path,
        everyone + each(range(10), "i:x{n} a i:Star .") + each(early, "i:x{n} a :Early ."),
        everyone + each(range(10), "i:x{n} a :Owl .") + each(stars, "i:x{n} a i:Star ."),
    )
    result = align(*kbs, transport="memory", out=tmp_path / "run")
    assert rows(result)[SHARED + "Star", "equivalent"]["definition"] == "Owl"
    axiom = rdflib.URIRef(SHARED + "Star"), rdflib.OWL.equivalentClass, rdflib.URIRef(LEARNER + "Owl")
    assert (axiom in rdflib.Graph().parse(tmp_path / "run/alignment.ttl")) == has_axiom
    assert any("different senses" in note for note in result.to_json()["notes"]) != has_axiom


def test_the_2006_method_writes_no_unchecked_equivalence(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(200), "i:x{n} a :Most .") + each(range(200, 300), "i:x{n} a i:Star .") + "i:odd a :Other .",
        each(range(200), "i:x{n} a :Many, i:Star .") + each(range(200, 300), "i:x{n} a :Few .") + "i:odd a :Many .",
    )
    found = rows(align(*kbs, Settings(method="paper"), transport="memory"))
    assert found["Most", "equivalent"]["definition"] == "Star"
    assert found[SHARED + "Star", "equivalent"]["definition"] == "Few"
    assert found[SHARED + "Star", "equivalent"]["support"] == 100


def test_alc_has_no_inverse_in_a_property_either(pets):
    found = rows(align(*pets, Settings(language="alc"), transport="memory"))
    assert ("Cat", "equivalent") in found
    assert not [row for row in found.values() if "inverse" in row["definition"]]


def test_a_coarse_class_is_the_union_of_many_fine_ones(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(250), "i:x{n} a :Animal .") + each([n for n in range(250) if n % 50 < 25], "i:x{n} a :Mammal ."),
        "".join(f"i:x{n} a :Species{n % 50} ." for n in range(250)),
    )
    definition = rows(align(*kbs, transport="memory"))["Mammal", "equivalent"]["definition"]
    assert set(definition.split(" or ")) == {f"Species{n}" for n in range(25)}


def test_a_union_of_one_class_for_each_member_is_no_definition(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(50), "i:x{n} a :Animal .") + each(range(25), "i:x{n} a :Mammal ."),
        each(range(50), "i:x{n} a :Species{n} ."),
    )
    assert teach(*kbs, "Mammal", Settings(threshold=0), transport="memory").status == "stalled"


def test_evaluating_the_sssom_export_points_to_the_file_with_the_expressions(pets, tmp_path):
    align(*pets, transport="memory", out=tmp_path / "run")
    result = evaluate(tmp_path / "run/mappings.sssom.tsv", ontologies=(pets[0].vocabulary, pets[1].vocabulary))
    assert {check.reason for check in result.checks if check.verdict != "holds"} == {
        "SSSOM holds only a name for its expression; evaluate alignment.edoal instead"
    }


def test_an_export_reads_back_from_a_path_given_as_text(pets, tmp_path):
    written = align(*pets, transport="memory", out=tmp_path / "run").alignment
    read = read_alignment(str(tmp_path / "run/alignment.edoal"))
    assert score(read, written).f1 == 1


def test_one_shared_member_makes_no_claim_about_unshared_ones_unless_the_names_agree(tmp_path):
    kbs = pair(
        tmp_path,
        "i:a a :Banquet . i:b a :Venue . i:c a :Keynote .",
        "i:a a :SocialEvent . :reception a :SocialEvent . i:b a :venue . :annexe a :venue . i:c a :Talk .",
    )
    result = align(*kbs, transport="memory")
    rows = {(row["source"], row["relation"], row["definition"]) for row in result.to_json()["correspondences"]}
    assert rows == {
        (TEACHER + "Venue", "equivalent", "venue"),
        (TEACHER + "Keynote", "equivalent", "Talk"),
    }
    assert "LearnedBanquet" not in result.files()["ontology.ttl"]
