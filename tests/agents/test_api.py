import json

import owlready2
import pytest
import rdflib

from ostend.agents import Settings, Syllabus, align, learn, teach
from ostend.agents.in_memory import converse_in_memory
from ostend.agents.sessions import learner_session, teacher_session
from ostend.base.errors import InputError, OstendError
from ostend.learner.validation import loop
from ostend.reports.results.dialogues import show_teacher_result
from support.dialogues import LEARNER, each, iris, lines, pair, papers
from support.runs import apart, command, contents, cut, log, result_of


@pytest.fixture
def graphs(tmp_path):
    papers(tmp_path)
    return [rdflib.Graph().parse(tmp_path / f"{side}.ttl") for side in ("teacher", "learner")]


def ontology_of(graph, tmp_path):
    graph.serialize(path := tmp_path / "learner.nt", format="nt", encoding="utf-8")
    with path.open("rb") as file:
        return owlready2.World().get_ontology(LEARNER).load(fileobj=file, format="ntriples")


@pytest.mark.parametrize("whole_world", [False, True])
def test_the_learned_class_arrives_in_the_users_world(graphs, tmp_path, whole_world):
    ontology = ontology_of(graphs[1], tmp_path)
    result = teach(graphs[0], ontology.world if whole_world else ontology, "Accepted", transport="memory")
    assert result.kb.world is ontology.world
    assert ontology.world[result.new_class].equivalent_to == [ontology.decision.some(ontology.Yes)]
    assert result.kb.index.instances(result.new_class).sum() == 20
    assert set(result.members) == iris(range(0, 60, 3))


def test_graphs_are_aligned_and_learned_from(graphs, tmp_path):
    rows = align(*graphs, transport="memory", out=tmp_path / "run").to_json()["correspondences"]
    assert "decision some Yes" in [row["definition"] for row in rows]
    assert log("replay", tmp_path / "run").is_error(2, "was given an rdflib graph; save it")
    assert log("replay", tmp_path / "run", "--learner", tmp_path / "learner.ttl").code == 0
    members, others = ([f"x{n}" for n in range(start, 30, 3)] for start in (0, 1))
    assert learn(graphs[1], members, others).definition == "decision some Yes"


def test_writing_files_changes_no_state(tmp_path):
    teacher, learner = papers(tmp_path)
    result = teach(teacher, learner, "Accepted", transport="memory")
    triples = len(result.kb.world.as_rdflib_graph())
    assert result.files() == result.files()
    assert len(result.kb.world.as_rdflib_graph()) == triples
    assert result.new_class not in learner.index.class_rows


def test_another_size_of_round_breaks_no_stored_run(meals_again, monkeypatch):
    run, again = meals_again
    before, whole = contents(run), again()
    monkeypatch.setattr(loop, "QUESTIONS_A_ROUND", 6)
    assert again().to_json() == whole.to_json()
    assert contents(run) == before
    cut(run, 7)
    told = lines(run / "dialogue.jsonl")
    assert again().members == whole.members
    assert lines(run / "dialogue.jsonl")[:7] == told
    assert "Let us start again" in log("show", run).out
    assert log("html", run).code == log("replay", run).code == 0


@pytest.fixture
def meals_again(tmp_path):
    kbs = pair(
        tmp_path,
        each(range(200), "i:x{n} a :Paper .")
        + each((n for n in range(200) if n % 2 and n % 3), "i:x{n} a :Good ."),
        "".join(each((n for n in range(200) if n % k), f"i:x{{n}} a :Not{k} .") for k in (2, 3, 5, 7, 11)),
    )

    def again():
        return teach(*kbs, "Good", transport="memory", out=tmp_path / "run")

    again()
    return tmp_path / "run", again


@pytest.mark.parametrize("failure", [OstendError("the line went dead"), KeyboardInterrupt()])
def test_a_failure_writes_what_was_disclosed(tmp_path, failure):
    def break_off(teacher, learner):
        learner.receive(teacher.receive(learner.receive(teacher.last_sent)))
        raise failure

    kbs, run = papers(tmp_path), tmp_path / "run"
    with pytest.raises(type(failure)) as raised:
        teach(*kbs, "Accepted", transport=break_off, out=run)
    account = json.loads((run / "disclosed.json").read_text())
    assert account["teacher"]["labels"] == 10 and account["shared"] == 60
    assert isinstance(failure, KeyboardInterrupt) or "(labels disclosed: 10;" in str(raised.value)

    result = teach(*kbs, "Accepted", transport=converse_in_memory, out=run).to_json()
    assert json.loads((run / "disclosed.json").read_text())["teacher"]["labels"] == result["disclosed"]["teacher"]


def test_a_refused_run_goes_on_with_other_bounds(tmp_path):
    kbs, run = papers(tmp_path), tmp_path / "run"
    with pytest.raises(InputError, match="labels disclosed: 0"):
        teach(*kbs, "Accepted", Settings(least_shared=61), transport="memory", out=run)
    assert teach(*kbs, "Accepted", Settings(least_shared=60), transport="memory", out=run).status == "agreed"


def test_a_stored_run_imports_no_code_unasked(tmp_path):
    papers(tmp_path)
    sides, run = (tmp_path / "teacher.ttl", tmp_path / "learner.ttl"), tmp_path / "run"
    part = "ostend.learner.questions.committee:at_random"
    assert (
        command("teach", *sides, "Accepted", "--questions", part, "--transport", "memory", "--out", run).code == 0
    )
    assert result_of(run)["status"] == "agreed"
    assert log("replay", run).is_error(2, "add --load-parts")
    assert log("replay", run, "--load-parts").code == 0


def test_owlready2_entities_stand_for_their_names(graphs, tmp_path):
    ontology = ontology_of(graphs[1], tmp_path)
    assert teach(ontology, graphs[0], ontology.Article, transport="memory").definition == "Paper"
    individuals = [ontology.world[iri] for number in range(12) for iri in iris([number])]
    others = [each for number, each in enumerate(individuals) if number % 3]
    learned = learn(ontology, individuals[::3], others)
    assert learned.definition == "decision some Yes"
    assert learned.explain(individuals[0]).member and not learned.explain(others[0]).member


def test_files_in_the_wrong_order_are_pointed_out(tmp_path):
    teacher, learner = papers(tmp_path)
    with pytest.raises(InputError, match=r"only the learner's ontology has it.*Accepted"):
        teach(learner, teacher, "Accepted", transport="memory")


def test_one_proposer_is_not_read_letter_by_letter():
    assert Settings(proposers="beam").proposers == ("beam",)


def test_a_teacher_counts_only_the_entities_that_it_named(tmp_path, capsys):
    teacher, learner = pair(
        tmp_path, each(range(9), "i:x{n} a :Paper .") + ":own a :Draft .", each(range(9), "i:x{n} a :Text .")
    )
    syllabus = Syllabus(teacher, Settings()).offer_everything(outline="offered")
    with teacher_session(teacher, syllabus, None) as one, learner_session(learner, Settings(), None) as other:
        converse_in_memory(one.party, other.party)
        show_teacher_result(one.finish().to_json())
    assert "Named 1 class or property, and listed the shared members of 1." in capsys.readouterr().out


def test_a_class_with_no_shared_member_does_not_blame_the_link(tmp_path):
    kbs = pair(
        tmp_path, each(range(9), "i:x{n} a :Paper .") + ":own a :Draft .", each(range(9), "i:x{n} a :Text .")
    )
    with pytest.raises(InputError, match="none of the 9 shared individuals is a member"):
        apart(*kbs, "Draft", tmp_path / "run")


def test_the_query_does_not_name_the_class_that_it_defines(tmp_path):
    result = teach(*papers(tmp_path), "Paper", transport="memory")
    query = result.files()["definition.sparql"]
    assert "Article" in query and result.new_class.rpartition("#")[2] not in query
