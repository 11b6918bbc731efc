"""Every command that stores a run is interrupted on its default transport, and repeated."""

import shlex
import shutil
import subprocess

import pytest

from ostend.runs.journal import Journal
from support.agents import ostend_after, result, transcript
from support.runs import command, cut
from support.stored import ANSWERS, SECOND, SECOND_COMMANDS, copied

pytestmark = pytest.mark.usefixtures("one_embedded_server")
CTRL_C = ostend_after("""
import os, signal
from ostend.runs.journal import Journal

def append(self, lines, append=Journal.append):
    append(self, lines)
    least = {"dialogue.jsonl": 3, "runs.jsonl": 2, "answers.jsonl": 2, ".checksums": 1}
    if self.path and len(self.read()) >= least.get(self.path.name, 1e9):
        Journal.append = append
        os.kill(os.getpid(), signal.SIGINT)

Journal.append = append
""")


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    monkeypatch.chdir(copied(tmp_path, f"{SECOND}/finished/teach") / "inputs")


def run(name, folder, typed="q\n"):
    ended = command(*shlex.split(SECOND_COMMANDS[name]), "--out", folder, typed=typed)
    assert ended.code == 0, (folder, ended.err)
    return {key: value for key, value in result(folder).items() if key != "resumed"}, transcript(folder)


def kills_of(name, folder, monkeypatch, typed="q\n"):
    """Runs the command, and gives what a kill would have left after each record, and the undisturbed ending."""
    left = []

    def append(self, lines, append=Journal.append):
        append(self, lines)
        if self.path and self.path.name != "trace.jsonl" and self.path.is_relative_to(folder):
            left.append(shutil.copytree(folder, folder.with_name(f"killed{len(left)}")))

    with monkeypatch.context() as patch:
        patch.setattr(Journal, "append", append)
        return left, run(name, folder, typed)


def quick(*names):
    others = sorted(set(SECOND_COMMANDS) - {*names, "interactive"})
    return [*names, *(pytest.param(name, marks=pytest.mark.slow) for name in others)]


@pytest.mark.parametrize("name", quick("teach", "align-decided", "learn", "link", "evaluate", "consensus"))
def test_a_run_killed_at_any_message_ends_as_an_undisturbed_one(tmp_path, monkeypatch, name):
    left, whole = kills_of(name, tmp_path / "whole", monkeypatch)
    assert len(left) > (len(whole[1]) if name != "society" else 0)
    for folder in left:
        assert run(name, folder) == whole, folder


def test_a_person_is_not_asked_again_after_a_kill_at_any_answer(tmp_path, monkeypatch):
    left, _ = kills_of("interactive", tmp_path / "whole", monkeypatch, "n\nn\nn\nq\n")
    labels = [run("interactive", folder)[0]["labels"] for folder in left]
    assert sorted(set(labels))[-3:] == [labels[-1] - 2, labels[-1] - 1, labels[-1]]
    assert labels[-1] == result(tmp_path / "whole")["labels"]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in SECOND_COMMANDS if "-" not in name])
def test_ctrl_c_and_the_same_command_again(tmp_path, name):
    arguments = (*shlex.split(SECOND_COMMANDS[name]), "--out", tmp_path / "run")
    stopped = subprocess.run([*CTRL_C, *arguments], input=ANSWERS, capture_output=True, text=True, timeout=120)
    assert "Traceback" not in stopped.stderr
    if name == "interactive":
        assert run(name, tmp_path / "run")[0]["labels"] == run(name, tmp_path / "whole", "n\nq\n")[0]["labels"]
        return
    assert stopped.returncode != 0 and not (tmp_path / "run/result.json").exists()
    assert run(name, tmp_path / "run") == run(name, tmp_path / "whole")


@pytest.mark.parametrize("variables", [["SERVER"], ["SERVER", "JID"]])
def test_what_is_exported_for_agents_leaves_a_society_in_memory(tmp_path, monkeypatch, variables):
    exported = {"SERVER": "127.0.0.1:1", "JID": "ann@localhost"}
    for variable in variables:
        monkeypatch.setenv(f"OSTEND_{variable}", exported[variable])
    assert run("society", tmp_path / "run")[0]["status"] == "finished"
    assert command("society", "society.toml", "--server", "127.0.0.1:1").code == 2


@pytest.mark.slow
@pytest.mark.parametrize("release", [".", SECOND], ids=["0.1.0", SECOND])
@pytest.mark.parametrize("name", ["teach", "teach-property", "align"])
def test_a_run_of_an_earlier_release_resumes_from_any_message(tmp_path, release, name):
    stored = copied(tmp_path / "stored", f"{release}/finished/{name}") / release / "finished" / name
    whole, said = result(stored), transcript(stored)
    for count in range(len(said) + 1):
        folder = tmp_path / f"cut{count}"
        folder.mkdir()
        for file in ("run.json", "result.json", "dialogue.jsonl", "trace.jsonl", "meeting.json"):
            if (stored / file).exists():
                shutil.copy(stored / file, folder)
        cut(folder, count)
        ending, messages = run(name, folder)
        assert (ending["status"], ending.get("members")) == (whole["status"], whole.get("members")), count
        assert messages[:count] == said[:count]
