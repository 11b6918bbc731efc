import itertools
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ostend.agents import Settings, Syllabus, simulate
from ostend.base.errors import InputError
from ostend.learner import ClassLearner, Clock, Parts
from ostend.learner.checks import check_proposer, check_question_strategy, check_selector
from ostend.learner.parts import PartError
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import TOP, And, Named, Or, Role, Some
from ostend.scenarios.generated import generate_index
from support.indexes import make_index
from support.lessons import NEGATIVES, POSITIVES, examples_of, labelled_by

EXAMPLES = Path(__file__).parents[2] / "examples" / "parts"
ADULTS = Path(__file__).parents[1] / "inputs" / "unguarded-not"
A, B = Named("A"), Named("B")


@pytest.fixture(autouse=True)
def examples_folder(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)


def fit_with(index, examples, language="full", **parts):
    return ClassLearner(index, language=language, parts=Parts(**parts)).fit(
        examples, np.random.default_rng(0), Clock()
    )


@pytest.mark.parametrize(
    ("check", "name"),
    [
        (check_proposer, "tree:propose"),
        (check_selector, "cautious:select"),
        (check_question_strategy, "disputed:ask"),
        (check_question_strategy, "random"),
    ],
)
def test_the_shipped_parts_keep_the_rules(check, name):
    check(name)


def test_the_tree_alone_finds_a_definition():
    index, target = generate_index(400, 0, ""), And((Named("T1"), Some(Role("r1"), Named("T2"))))
    found = fit_with(index, labelled_by(index, target), proposers=("tree:propose",))
    assert (found.definition, found.steps[0].operator) == (target, "tree:propose")


def test_the_cautious_selector_gives_up_recall_for_precision():
    names = [f"i{number:02}" for number in range(24)]
    index = make_index({"Item": names, "A": names[:14], "B": names[:8]})
    examples = examples_of(index, names[:12], names[12:])
    assert fit_with(index, examples).definition == A
    assert fit_with(index, examples, selector="cautious:select").definition == B


def test_a_dialogue_runs_on_all_three_examples():
    settings = Settings(proposers=("tree:propose",), selector="cautious:select", questions="disputed:ask")
    teacher, learner = (load(ADULTS / f"{side}.ttl") for side in ("teacher", "learner"))
    [finding] = simulate(Syllabus(teacher, settings).offer("Adult"), learner.vocabulary)
    assert (finding.status, finding.definition) == ("agreed", "Person and not Minor")


@pytest.mark.slow
def test_the_command_finds_a_part_in_the_working_directory(tmp_path):
    (tmp_path / "pos.txt").write_text("p0\np1\np2\np3\n")
    minors = [line.split()[0][2:] for line in (ADULTS / "learner.ttl").read_text().splitlines() if ":Minor" in line]
    (tmp_path / "neg.txt").write_text("\n".join(minors[:4]))
    files = [ADULTS / "learner.ttl", "--pos", tmp_path / "pos.txt", "--neg", tmp_path / "neg.txt"]
    command = [sys.executable, "-P", "-m", "ostend.cli", "learn", *files, "--proposer", "tree:propose", "--json"]
    done = subprocess.run([*command, "--out", tmp_path / "run"], cwd=EXAMPLES, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["status"] == "fitted"
    assert "tree:propose" in (tmp_path / "run" / "trace.jsonl").read_text()


def test_a_package_offers_a_part_by_an_entry_point(tmp_path, monkeypatch):
    (info := tmp_path / "forest-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: forest\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[ostend.proposers]\noak = tree:propose\n")
    monkeypatch.syspath_prepend(tmp_path)
    index = make_index({"A": POSITIVES[:2], "B": POSITIVES[1:], "C": NEGATIVES[:1], "Item": POSITIVES + NEGATIVES})
    found = fit_with(index, examples_of(index), proposers=("oak",))
    assert (found.definition, found.steps[0].operator) == (Or((A, B)), "oak")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("oak", "none of the proposers"),
        ("nowhere:f", "No module"),
        ("tree:grow", "no attribute"),
        ("math:pi", "not a function"),
    ],
)
def test_a_bad_name_is_refused_at_once(name, message):
    with pytest.raises(InputError, match=message):
        Parts(proposers=(name,))


def test_a_proposal_outside_the_language_is_ignored():
    index = make_index({"Item": POSITIVES + NEGATIVES}, {"r": [("x", p) for p in POSITIVES]})
    proposers = (lambda _: [Some(Role("r", inverse=True), TOP)],)
    assert [
        fit_with(index, examples_of(index), language, proposers=proposers).errors for language in ("full", "alc")
    ] == [0, 3]


def unseeded(problem, fit, askable, count, calls=itertools.count()):  # noqa: B008
    return [askable[next(calls) % len(askable)]]


@pytest.mark.parametrize(
    ("check", "part", "message"),
    [
        (check_proposer, lambda problem: ["A and B"], "no class expression"),
        (check_proposer, lambda problem: 1 / 0, "ZeroDivisionError"),
        (check_selector, lambda problem, candidates: candidates[0].definition, "none of the candidates"),
        (check_question_strategy, lambda problem, fit, askable, count: askable, "at most 3"),
        (check_question_strategy, lambda problem, fit, askable, count: problem.individuals[:1], "askable"),
        (check_question_strategy, unseeded, "problem.rng"),
    ],
)
def test_a_check_names_the_fault(check, part, message):
    with pytest.raises(PartError, match=message):
        check(part)
