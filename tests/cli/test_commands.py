import json
import random
import subprocess
import sys

import pytest

from ostend.cli import COMMANDS
from ostend.ontologies import load
from support.dialogues import RESTAURANT, each, ostend, papers, write
from support.runs import command


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    papers(folder)
    with (folder / "teacher.ttl").open("a") as file:
        file.write(":Withdrawn a owl:Class . :lonely a :Local .")
    (folder / "broken.ttl").write_text("@prefix : <http://example.org/> .\n:a :b")
    (folder / "other").mkdir()
    write(folder / "other", "learner", each(range(60), ":x{n} a :Article ."))
    return folder


@pytest.mark.slow
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("gone.ttl learner.ttl Accepted", "gone.ttl"),
        ("https://example.org/a.owl learner.ttl Accepted", "https://example.org/a.owl is an address"),
        ("other learner.ttl Accepted", "other is not a file"),
        ("teacher.ttl broken.ttl Accepted", "broken.ttl"),
        ("teacher.ttl learner.ttl Acepted", "Accepted"),
        ("teacher.ttl learner.ttl Withdrawn", "Withdrawn has no members"),
        ("teacher.ttl learner.ttl Local", "none of the 1 members"),
        ("teacher.ttl learner.ttl gone.sparql", "gone.sparql"),
        ("teacher.ttl other/learner.ttl Accepted", "--link local-name would match 60"),
        ("teacher.ttl learner.ttl Accepted --threshold nan", "threshold"),
        ("teacher.ttl learner.ttl Accepted --out teacher.ttl", "takes a folder"),
    ],
)
def test_bad_input_gives_one_line_and_exit_code_2(folder, arguments, cause):
    done = ostend("teach", *arguments.split(), "--transport", "memory", "--json", cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert len(done.stderr.splitlines()) == 1
    assert cause in done.stderr


def test_explaining_a_property_is_refused_before_the_dialogue(tmp_path):
    pair = RESTAURANT / "owner.ttl", RESTAURANT / "dietician.ttl"
    meal = load(pair[1]).index.individuals[0]
    done = ostend(
        "teach", *pair, "hasCourse", "--explain", meal, "--transport", "memory", "--out", tmp_path / "run"
    )
    assert done.returncode == 2
    assert done.stderr.splitlines() == ["Error: only a class has individuals to explain, and this is a property"]
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
def test_json_is_result_json_and_nothing_else(folder, tmp_path):
    done = ostend("teach", "teacher.ttl", "learner.ttl", "Accepted", "--json", "--out", tmp_path, cwd=folder)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout == (tmp_path / "result.json").read_text("utf-8")
    assert json.loads(done.stdout)["seconds"].keys() == {"load", "learn"}


def test_the_summary_shows_rounds_and_explanations_and_a_spent_budget_exits_with_3(folder):
    options = "--max-labels 15 --explain x3 --transport memory"
    done = ostend("teach", "teacher.ttl", "learner.ttl", "Accepted", *options.split(), cwd=folder)
    assert done.returncode == 3
    assert "round 1" in done.stderr
    assert "decision some Yes" in done.stdout
    assert "x3 is a member" in done.stdout


@pytest.mark.slow
def test_the_same_seed_gives_the_same_files_in_any_process(tmp_path):
    def files(name):
        pair = RESTAURANT / "dietician.ttl", RESTAURANT / "owner.ttl"
        ostend("align", *pair, "--transport", "memory", "--out", tmp_path / name, PYTHONHASHSEED=name)
        paths = (path for path in (tmp_path / name).rglob("*.*") if path.name != "result.json")
        return {path.name: path.read_bytes() for path in paths}

    first = files("1")
    assert "alignment.ttl" in first
    assert first == files("2")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_help(command):
    done = ostend(command, "--help")
    assert done.returncode == 0
    assert f"Usage: ostend {command}" in done.stdout


def test_help_imports_no_heavy_library():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "ostend.cli", "-h"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "rich", "rdflib", "pydantic", "spade"}


@pytest.mark.slow
def test_a_locale_that_is_not_utf_8_gets_escapes_and_utf_8_json(tmp_path):
    folder = tmp_path / "données"
    folder.mkdir()
    papers(folder)
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["teach", "teacher.ttl", "learner.ttl", "Accepted", "--transport", "memory", "--out", "run"]
    shown = ostend(*arguments, cwd=folder, **ascii_only)
    assert shown.returncode == 0
    assert r"\u2203decision.Yes" in shown.stdout
    assert json.loads(ostend(*arguments, "--json", cwd=folder, **ascii_only).stdout)["dl"] == "∃decision.Yes"
    assert ostend("log", "replay", "run", cwd=folder, **ascii_only).returncode == 0


@pytest.mark.slow
def test_summaries_tell_classes_with_one_local_name_apart(tmp_path):
    others = each(range(20, 30), "i:x{n} a :Rest .")
    write(
        tmp_path, "teacher", each(range(10), "i:x{n} a :Cat .") + each(range(10, 20), "i:x{n} a i:Cat .") + others
    )
    learner = each(range(10), "i:x{n} a i:Pet, t:Pet .") + each(range(10, 20), "i:x{n} a :Pet .")
    write(tmp_path, "learner", learner + others)
    files = ["teacher.ttl", "learner.ttl", "--transport", "memory"]
    taught = ostend("teach", *files, ":Cat", cwd=tmp_path).stdout
    assert "i:Pet ties with t:Pet" in taught
    assert "the same as t:Pet" in taught
    assert "the same as Pet" not in taught
    aligned = ostend("align", *files, cwd=tmp_path).stdout
    assert "http://example.org/teacher#Cat" in aligned
    assert "(ties: t:Pet)" in aligned


def test_learn_claims_nothing_on_random_labels(tmp_path):
    rng = random.Random(0)
    facts = "".join(f"i:x{n} a :Thing, :F{k} .\n" for n in range(80) for k in range(20) if rng.random() < 0.5)
    shuffled = rng.sample(range(80), 80)
    for name, numbers in (("pos", shuffled[:40]), ("neg", shuffled[40:])):
        (tmp_path / name).write_text(each(numbers, "x{n}"))
    done = command("learn", write(tmp_path, "learner", facts), "--pos", tmp_path / "pos", "--neg", tmp_path / "neg")
    assert done.code == 3
    assert "stalled: the best definition is no better than chance" in done.out
    assert "by 5-fold cross-validation" in done.out
