"""A program that follows the manual of ostend 0.1.0 still runs."""

import importlib
import re
from pathlib import Path

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus, align, learn, simulate, teach
from ostend.alignments.evaluation import evaluate
from ostend.learner.classes import ClassLearner
from ostend.learner.clock import Clock
from ostend.learner.fits import Examples
from ostend.ontologies import load
from ostend.ontologies.notation import manchester
from support.dialogues import RESTAURANT

INPUTS = Path(__file__).parent / "inputs"
TEACHER, LEARNER = INPUTS / "teacher.ttl", INPUTS / "learner.ttl"
RELEASED = {
    "agents": """
        AlignmentResult Finding Result Settings Syllabus align learn simulate teach
    """,
    "ontologies": """
        And AtLeast AtMost BOTTOM Concept DataSome DataValue HasValue Index InputError KnowledgeBase Named Not
        Only Or OstendError Role Some TOP Vocabulary explain load members parse
    """,
    "learner": """
        ClassLearner Clock Examples Fit RelationLearner
    """,
    "alignments": """
        Alignment Comparison Correspondence Score alignment_files alignment_xml evaluate read_alignment score
        sssom_tsv
    """,
    "consensus": """
        Candidate Consensus Estimate Labels Model Question Recipe Reply VoteTable ask cross_validate load_model
        merge read_labels read_votes save_model train
    """,
    "scenarios": """
        run_experiment run_scenario
    """,
    "protocols": """
        Conversation LocalFault Message PeerFault State decode encode
    """,
    "agents.consensus": "run_cv run_merge run_train",
    "alignments.evaluation": "evaluate",
    "learner.classes": "ClassLearner",
    "learner.clock": "Clock",
    "learner.fits": "Examples",
    "ontologies.explanations": "explain",
    "ontologies.knowledge_base": "load",
    "ontologies.manchester": "parse",
    "ontologies.notation": "dl manchester",
    "protocols.reference": "",
}


@pytest.mark.parametrize("module", RELEASED)
def test_every_released_name_is_there(module):
    found = importlib.import_module(f"ostend.{module}")
    assert [name for name in RELEASED[module].split() if not hasattr(found, name)] == []


def test_every_import_in_todays_manual_works():
    root = Path(__file__).parents[2]
    pages = [page.read_text("utf-8") for page in (root / "README.md", *root.glob("docs/**/*.md"))]
    statements = {line for page in pages for line in re.findall(r"^from ostend\S* import [\w, ]+", page, re.M)}
    assert statements
    for statement in statements:
        exec(statement, {})


def test_the_released_calls(tmp_path):
    events = []
    settings = Settings(link="local-name", questions="committee", max_rounds=100)
    result = teach(str(TEACHER), str(LEARNER), "Accepted", settings, transport="memory", observe=events.append)
    assert (result.status, result.to_json()["definition"]) == ("agreed", result.definition)
    assert result.explain(result.members[0]).lines
    assert result.finding.quality.recall.lower_bound > 0.9
    assert {event["event"] for event in events} == {"lesson", "step", "round", "outcome"}

    teacher, learner = load(TEACHER), load([LEARNER], cache=False)
    alignment = align(teacher, learner, settings, transport="memory", out=tmp_path).alignment
    assert all(each.source and each.comparison and each.target for each in alignment.correspondences)
    found = tmp_path / "alignment.rdf"
    checked = evaluate(
        found, reference=found, ontologies=(teacher.vocabulary, learner.vocabulary), link="local-name"
    )
    assert checked.score.f1 == 1 and all(check.verdict for check in checked.checks)

    assert learn(LEARNER, ["a0", "a1", "a2"], ["p0"]).definition == "Persona"
    [finding] = simulate(Syllabus(teacher, settings).offer("Accepted"), learner.vocabulary)
    assert finding.definition == result.definition


def test_the_released_learner():
    kb = load(Path(RESTAURANT / "owner.ttl"))

    def ids(*names):
        return np.array(sorted(kb.index.ids[kb.vocabulary.find(name, "individual")] for name in names))

    examples = Examples(ids("chianti", "lager", "grappa"), ids("cola", "espresso", "paella"))
    fit = ClassLearner(kb.index).fit(examples, np.random.default_rng(0), Clock())
    assert manchester(fit.definition, kb.vocabulary) == "Alcoholic"
