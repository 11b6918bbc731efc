import numpy as np
import pytest
import rdflib
from rdflib import OWL

from ostend.agents import Settings, Syllabus, learn, simulate, teach
from ostend.base.errors import InputError
from ostend.ontologies.index.extensions import members
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.manchester import parse
from ostend.ontologies.model.concepts import is_alc
from ostend.runs.findings import Quality
from support.dialogues import LEARNER, RESTAURANT, SHARED, TEACHER, each, iris, lines, pair, papers


def taught(teacher, learner, subject, out=None, allow_values=False, **settings):
    return teach(
        teacher, learner, subject, Settings(**settings), transport="memory", out=out, allow_values=allow_values
    )


def members_of(kb, text):
    return {kb.index.individuals[i] for i in members(kb.index, parse(text, kb.vocabulary))}


@pytest.mark.parametrize("roles", [("owner", "dietician"), ("dietician", "owner")])
def test_the_restaurant_pair_agree_on_the_exact_members(roles):
    teacher, learner = (load(RESTAURANT / f"{role}.ttl") for role in roles)
    result = taught(teacher, learner, "HighQuality")
    assert result.status == "agreed"
    assert set(result.members) == members_of(teacher, "HighQuality")
    assert result.finding.quality.precision.lower_bound >= 0.95
    assert result.finding.quality.recall.lower_bound >= 0.95


@pytest.mark.slow
def test_an_agreed_definition_is_restated_in_plain_alc():
    teacher, learner = (load(RESTAURANT / f"{role}.ttl") for role in ("owner", "dietician"))
    for seed in range(4):
        finding = taught(teacher, learner, "HighQuality", seed=seed)
        assert is_alc(finding.expression), finding.definition
        assert finding.quality.basis == "audit"


def test_a_run_folder_holds_the_documented_files(tmp_path):
    teacher, learner = papers(tmp_path)
    result = taught(teacher, learner, "Accepted", tmp_path / "run").to_json()
    assert (result["status"], result["definition"], result["length"]) == ("agreed", "decision some Yes", 3)
    assert result["related"] == [{"iri": LEARNER + "Article", "relation": "narrower", "similarity": 1 / 3}]
    assert not result["closed_world"]
    graph = rdflib.Graph().parse(tmp_path / "run/definition.ttl")
    assert [str(subject) for subject in graph.subjects(OWL.equivalentClass)] == [result["new_class"]]
    assert members_of(load(tmp_path / "run/ontology.ttl"), f"<{result['new_class']}>") == iris(range(0, 60, 3))
    assert {event["operator"] for event in lines(tmp_path / "run/trace.jsonl") if event["event"] == "step"}


def test_the_transcript_holds_only_names_and_accounts_for_every_label(tmp_path):
    result = taught(*papers(tmp_path), "Accepted", tmp_path / "run").to_json()
    text = (tmp_path / "run/dialogue.jsonl").read_text()
    assert LEARNER not in text
    assert text.count(TEACHER) == 1
    contents = [message["content"] for message in lines(tmp_path / "run/dialogue.jsonl")]
    named = {name for content in contents for name in content.get("members", []) + content.get("non_members", [])}
    assert result["labels"] == result["disclosed"]["teacher"] == len(named)


def test_an_expression_is_taught_under_an_opaque_name(tmp_path):
    result = taught(*papers(tmp_path), "Paper and not Accepted", tmp_path / "run")
    assert set(result.members) & iris(range(60)) == iris(n for n in range(60) if n % 3)
    assert result.to_json()["closed_world"]
    assert "Accepted" not in (tmp_path / "run/dialogue.jsonl").read_text()


def test_individuals_that_the_teacher_lacks_are_not_counterexamples(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(10), "i:x{n} a :Cat .") + each(range(50, 60), "i:x{n} a :Dog ."),
        each(range(40), "i:x{n} a :Gatto .") + each(range(50, 90), "i:x{n} a :Cane ."),
    )
    result = taught(teacher, learner, "Cat")
    assert (result.status, result.definition, len(result.members)) == ("agreed", "Gatto", 40)
    assert result.finding.labels <= 20


def test_in_the_open_the_learner_asks_for_more_when_it_owns_too_few(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(900), "i:x{n} a :Cat .") + each(range(900, 920), "i:x{n} a :Dog ."),
        each(range(400, 405), "i:x{n} a :Gatto .") + each(range(900, 905), "i:x{n} a :Cane ."),
    )
    assert taught(teacher, learner, "Cat", tmp_path / "run", open_names=True).definition == "Gatto"
    assert "more-examples" in (tmp_path / "run/dialogue.jsonl").read_text()


def test_same_as_links_individuals_under_either_name(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(6), ":a{n} a :Cat ; owl:sameAs i:x{n} .")
        + each(range(6, 12), ":a{n} a :Dog ; owl:sameAs i:x{n} ."),
        each(range(6), "i:x{n} a :Gatto .") + each(range(6, 12), "i:x{n} a :Cane ."),
    )
    result = taught(teacher, learner, "Cat")
    assert (result.status, result.definition, result.support) == ("agreed", "Gatto", 6)


@pytest.mark.parametrize(
    ("own_members", "method", "status", "covered"),
    [(10, "default", "known", 10), (20, "default", "agreed", 10), (20, "paper", "known", 20)],
)
def test_a_class_that_the_learner_has_is_checked_except_by_the_paper(
    tmp_path, own_members, method, status, covered
):
    teacher, learner = pair(
        tmp_path,
        each(range(10), "i:x{n} a :Cat .") + each(range(40), "i:x{n} a :Animal ."),
        each(range(own_members), "i:x{n} a t:Cat .")
        + each([*range(10), *range(20, 40)], "i:x{n} a :Small .")
        + each(range(40), "i:x{n} a :Pet ."),
    )
    result = taught(teacher, learner, "Cat", tmp_path / "run", method=method)
    assert (result.status, set(result.members)) == (status, iris(range(covered)))
    assert lines(tmp_path / "run/dialogue.jsonl")[1]["performative"] == "confirm"


@pytest.mark.parametrize("threshold", [0, 0.05])
def test_lookalikes_prove_a_class_inexpressible(tmp_path, threshold):
    teacher, learner = pair(
        tmp_path,
        each(range(10), "i:x{n} a :Kitten .") + each(range(30), "i:x{n} a :Animal ."),
        each(range(14), "i:x{n} a :Gatto .") + each(range(14, 30), "i:x{n} a :Cane ."),
    )
    result = taught(teacher, learner, "Kitten", threshold=threshold).to_json()
    assert (result["status"], result["definition"]) == ("inexpressible", "Gatto")
    assert result["quality"]["precision"]["estimate"] == pytest.approx(10 / 14)
    assert set(result["indistinguishable"][0]["non_members"]) == iris(range(10, 14))
    assert result["disputed"][0]["explanation"]


@pytest.mark.parametrize("budget", [1, 7, 25, 60])
def test_the_label_budget_is_never_passed(tmp_path, budget):
    result = taught(*papers(tmp_path, 900), "Accepted", tmp_path / "run", max_labels=budget)
    assert (result.status, result.finding.labels) == ("budget", budget)
    assert (tmp_path / "run/definition.ttl").exists()


@pytest.mark.parametrize("limit", [{"max_rounds": 1}, {"time_limit": 1e-9}])
def test_rounds_and_time_run_out_with_a_definition_written(tmp_path, limit):
    teacher, learner = (load(RESTAURANT / f"{role}.ttl") for role in ("owner", "dietician"))
    assert taught(teacher, learner, "HighQuality", tmp_path / "run", **limit).status == "budget"
    assert (tmp_path / "run/definition.ttl").exists()


@pytest.mark.parametrize(("flips", "statuses"), [(5, {"agreed"}), (200, {"approximate"})])
def test_a_noisy_teacher_is_agreed_with_only_under_the_threshold(tmp_path, flips, statuses):
    teacher, learner = papers(tmp_path, 1500)
    accepted = members(teacher.index, parse("Accepted", teacher.vocabulary))
    noisy = np.setxor1d(accepted, np.random.default_rng(0).choice(1500, flips, replace=False))
    [finding] = simulate(Syllabus(teacher, Settings()).offer_members("urn:noisy", noisy), learner.vocabulary)
    assert finding.status in statuses
    assert finding.definition == "decision some Yes"
    assert finding.quality == Quality.of_audit(finding.audit)


@pytest.mark.slow
def test_a_hundred_thousand_names_are_paged(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(100_000), "i:x{n} a :Cat .") + "i:rex a :Dog .",
        each(range(100_000), "i:x{n} a :Gatto .") + "i:rex a :Cane .",
    )
    result = taught(teacher, learner, "Cat", tmp_path / "run", threshold=0)
    assert (result.definition, result.support) == ("Gatto", 100_000)
    assert max(map(len, (tmp_path / "run/dialogue.jsonl").read_text().splitlines())) < 60_000


def test_a_lesson_leaves_no_trace_on_the_next(tmp_path):
    teacher, learner = papers(tmp_path)
    taught(teacher, learner, "Accepted", tmp_path / "first")
    later = taught(teacher, learner, "Paper and not Accepted")
    alone = taught(*papers(tmp_path), "Paper and not Accepted")
    assert later == alone


@pytest.mark.parametrize("threshold", [0, 0.05])
def test_a_property_is_taught_by_pairs(tmp_path, threshold):
    teacher, learner = pair(
        tmp_path,
        each(range(20), "i:x{n} :grandparent i:z{n} ."),
        each(range(20), "i:x{n} :parent i:y{n} . i:y{n} :parent i:z{n} ."),
    )
    result = taught(teacher, learner, "grandparent", tmp_path / "run", threshold=threshold)
    assert (result.status, result.definition) == ("agreed", "parent o parent")
    assert (tmp_path / "run/definition.sparql").exists()


def test_a_query_is_taught_in_place_of_a_class(tmp_path):
    query = tmp_path / "accepted.sparql"
    query.write_text(f"SELECT ?paper WHERE {{ ?paper a <{TEACHER}Accepted> }}")
    assert taught(*papers(tmp_path), str(query)).definition == "decision some Yes"


def test_values_are_taught_only_if_allowed_and_never_in_the_clear(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(8), 'i:x{n} :title "Secret {n}" .'),
        each(range(12), 'i:x{n} :name "secret {n}" ; :code "private {n}" .'),
    )
    with pytest.raises(InputError, match="allow_values=True"):
        taught(teacher, learner, "title")
    result = taught(teacher, learner, "title", tmp_path / "run", allow_values=True, open_names=True)
    assert (result.status, result.definition) == ("agreed", "name")
    assert "ecret" not in (tmp_path / "run/dialogue.jsonl").read_text()
    proposals = [m["content"] for m in lines(tmp_path / "run/dialogue.jsonl") if m["performative"] == "propose"]
    assert {name for proposal in proposals for name in proposal["members"]} == iris(range(8, 12))


def test_keys_link_individuals_without_showing_names_or_values(tmp_path):
    teacher, learner = pair(
        tmp_path,
        each(range(6), ':a{n} a :Cat ; :tag "Pet {n}" .') + each(range(6, 12), ':a{n} a :Dog ; :tag "Pet {n}" .'),
        each(range(6), ':b{n} a :Gatto ; :id "pet {n}" .') + each(range(6, 12), ':b{n} a :Cane ; :id "pet {n}" .'),
    )
    assert taught(teacher, learner, "Cat", tmp_path / "run", link="key:tag=id").definition == "Gatto"
    text = (tmp_path / "run/dialogue.jsonl").read_text()
    assert "et " not in text
    assert "#a" not in text


def test_learn_takes_names_in_lists_and_explains(tmp_path):
    _, learner = papers(tmp_path)
    result = learn(learner, ["x0", "x3", SHARED + "x6"], ["x1", "x2", "x4"])
    assert (result.status, result.definition) == ("fitted", "decision some Yes")
    assert result.explain("x9").member
    assert not result.explain("x10").member
    with pytest.raises(InputError, match="x0 is both"):
        learn(learner, ["x0"], ["x0"])


def test_oaei_institution_ties_with_editeur_on_two_individuals(data):
    folder = data / "oaei-benchmark"
    result = taught(folder / "101/onto.rdf", folder / "206/onto.rdf", "Institution", link="local-name")
    assert (result.status, result.definition, len(result.members)) == ("agreed", "Institution", 2)
    assert any(iri.endswith("diteur") for iri in result.finding.ties)


def test_ekaw_teaches_cmt_its_accepted_papers(data):
    teacher, learner = (load(data / f"populated-conference/{name}_eswc.ttl") for name in ("ekaw", "cmt"))
    result = taught(teacher, learner, "Accepted_Paper", link="local-name")
    assert result.status == "agreed"
    assert set(result.members) == members_of(learner, "hasDecision some Acceptance")


def test_the_approximation_is_refitted_after_the_last_counterexamples(data):
    folder = data / "oaei-benchmark"
    result = taught(folder / "101/onto.rdf", folder / "233/onto.rdf", "Reference", link="local-name", threshold=0)
    assert result.status == "inexpressible"
    assert result.support / (result.support + result.quality.precision.errors + result.quality.recall.errors) > 0.8


def test_a_lone_member_gets_its_tightest_description(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(60), "i:x{n} a :Animal .") + "i:x0 a :Mascot .",
        "".join(f"i:x{n} a :Species{n % 6}, :Pen{n % 5} ." for n in range(60)),
    )
    result = taught(*kbs, "Mascot", tmp_path / "run")
    assert set(result.members) == iris([0, 30])
    assert result.status == "inexpressible"


@pytest.mark.parametrize("threshold", [0, 0.05])
@pytest.mark.parametrize("seed", range(4))
def test_an_individual_is_a_member_if_any_of_its_names_is(tmp_path, threshold, seed):
    kbs = pair(
        tmp_path,
        each(range(12), "i:x{n} a :Cat .") + each(range(12, 18), "i:x{n} a :Dog ."),
        each(range(8), "i:x{n} a :Gatto, :Micio .")
        + each(range(8, 12), "i:x{n} a :Micio .")
        + each(range(16, 18), "i:x{n} a :Cane .")
        + "".join(f"i:x{n} owl:sameAs i:x{n + 4} ." for n in range(8, 12)),
    )
    result = taught(*kbs, "Cat", threshold=threshold, seed=seed)
    assert (result.status, result.definition, result.support) == ("agreed", "Micio", 12)


@pytest.mark.parametrize("threshold", [0, 0.05])
def test_a_class_that_cannot_be_learned_gets_the_expression_that_overlaps_it_most(tmp_path, threshold):
    chosen = np.random.default_rng(0).choice(300, 80, replace=False)
    kbs = pair(
        tmp_path,
        each(range(500), "i:x{n} a :Item .") + each([*chosen, *range(300, 310)], "i:x{n} a :Chosen ."),
        each(range(310), "i:x{n} a :Article .")
        + each(range(300, 310), "i:x{n} a :Keynote .")
        + each(range(310, 500), "i:x{n} a :Person ."),
    )
    result = taught(*kbs, "Chosen", threshold=threshold)
    assert result.status in ("stalled", "inexpressible")
    assert result.definition == "Article"
    quality = result.finding.quality
    assert (quality.basis, quality.recall.estimate) == ("audit", 1)
    assert quality.precision.estimate == pytest.approx(90 / 310, abs=0.12)


@pytest.mark.parametrize(("fewer", "facts"), [(1, 'i:x{n} :alias "{n}.{k}" .'), (12, "i:x{n} :juror [] .")])
def test_members_that_have_one_value_or_filler_more_are_told_apart(tmp_path, fewer, facts):
    kbs = pair(
        tmp_path,
        each(range(60), "i:x{n} a :Item .") + each(range(20), "i:x{n} a :Large ."),
        "".join(facts.format(n=n, k=k) for n in range(60) for k in range(fewer + (n < 20))),
    )
    result = taught(*kbs, "Large", tmp_path / "run")
    assert (result.status, set(result.members)) == ("agreed", iris(range(20)))
    assert f" min {fewer + 1} " in result.definition
    assert members_of(load(tmp_path / "run/ontology.ttl"), f"<{result.to_json()['new_class']}>") == iris(range(20))


def test_a_link_file_may_be_given_as_a_path(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(4), ":a{n} a :Cat .") + each(range(4, 8), ":a{n} a :Dog ."),
        each(range(4), ":b{n} a :Gatto .") + each(range(4, 8), ":b{n} a :Cane ."),
    )
    (tmp_path / "links.csv").write_text(each(range(8), "a{n},b{n}"))
    assert taught(*kbs, "Cat", tmp_path / "run", link=tmp_path / "links.csv").definition == "Gatto"
