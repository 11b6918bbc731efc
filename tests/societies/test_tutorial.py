import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from ostend.scenarios.running import run_scenario
from support.runs import command

ROOT = Path(__file__).parents[2]


def shape(text):
    """Figures and definitions move with the learner, so the page is held to its wording."""
    return " ".join(re.sub(r"[0-9][0-9.,]*", "0", text).split())


@pytest.mark.slow
def test_each_command_of_the_tutorial_prints_what_the_page_shows(data, tmp_path, monkeypatch):
    for folder in ("examples/society", "scenarios/data/restaurant"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / "docs/society-tutorial.md").read_text("utf-8"), re.DOTALL)
    steps = [step.splitlines() for step in re.split(r"^\$ ostend ", "".join(blocks), flags=re.MULTILINE)[1:]]
    assert len(steps) == 7
    for line, *shown in steps:
        done = command(*shlex.split(line))
        assert done.code == 0, done.err
        for text in shown:
            assert all(shape(part) in shape(done.out) for part in text.split("…")), (text, done.out)
    assert (tmp_path / "runs/zoo/report.html").exists()


@pytest.mark.slow
def test_the_five_conference_ontologies_learn_words_on_demand(data):
    result = run_scenario("conference-society", changes={"games": 8})
    taught = [belief for agent in result["agents"] for belief in agent["words"].values() if belief["teachers"]]
    assert len(result["agents"]) == 5 and taught and result["f1"]["society"] > result["f1"]["alone"] == 0
