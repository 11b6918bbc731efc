"""What ostend 0.1.0 stored still opens, shows and resumes."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from ostend.agents import Settings, Syllabus, align, teach
from ostend.agents.session.ledger import Ledger
from ostend.ontologies import load
from ostend.ontologies.manchester import parse_expression
from support.agents import Agents
from support.prosody import Prosody
from support.requirements import program
from support.runs import command, contents, log, result_of
from support.stored import AGENTS, ANSWERS, COMMANDS, copied

ACCEPTED = "Invitato or (esito some Si)"
pytestmark = pytest.mark.usefixtures("one_embedded_server")
DIALOGUES = [name for name in COMMANDS if name.startswith(("teach", "align"))]


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    root = copied(tmp_path / "stored", "finished", "unfinished", "ledger")
    monkeypatch.chdir(root / "inputs")
    return root


def repeat(name, folder, *more, typed="q\n"):
    return command(
        *shlex.split(COMMANDS[name].removesuffix(" --transport memory")), "--out", folder, *more, typed=typed
    )


def labels_in(folder):
    said = [json.loads(line) for line in (folder / "dialogue.jsonl").read_text().split("\n")[:-1]]
    return [message for message in said if message["sender"] == "teacher"]


@pytest.mark.parametrize("name", COMMANDS)
def test_a_finished_run_shows_its_result_and_is_left_as_it_is(stored, name):
    folder = stored / "finished" / name
    before = contents(folder)
    shown, printed = repeat(name, folder), repeat(name, folder, "--json")
    assert (shown.code, printed.code) == (0, 0), shown.err
    assert shown.out.strip()
    assert json.loads(printed.out) == result_of(folder)
    assert contents(folder) == before


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_an_unfinished_run_resumes(stored, name):
    folder, whole = stored / "unfinished" / name, result_of(stored / "finished" / name)
    told = labels_in(folder) if name in DIALOGUES else None
    resumed = repeat(name, folder)
    assert resumed.code == 0, resumed.err
    result = result_of(folder)
    assert result.get("status") == whole.get("status")
    for key in ("members", "accepted", "runs", "answers"):
        assert result.get(key) == whole.get(key)
    if told:
        assert labels_in(folder)[: len(told)] == told
        assert log("show", folder).code == log("html", folder).code == 0
    if name == "experiment":
        assert result["resumed"] == 2


@pytest.mark.parametrize("state", ["finished", "unfinished"])
@pytest.mark.parametrize("name", [*DIALOGUES, "learn", "interactive", "agents", "agents/teacher", "scenario/first"])
def test_a_run_is_shown(stored, state, name):
    folder = stored / state / name
    shown = log("show", folder, "--full")
    assert shown.code == log("html", folder).code == 0, shown.err
    if state == "finished" and name != "agents/teacher":
        result = result_of(folder / "learner" if name == "agents" else folder)
        assert result.get("definition", ACCEPTED) in shown.out


@pytest.mark.parametrize("name", ["consensus", "consensus-asked", "consensus-model"])
def test_a_consensus_is_shown(stored, name):
    assert "alpha" in log("show", stored / "finished" / name).out
    assert log("html", stored / "finished" / name).code == 0


def test_a_model_is_used(stored):
    merged = command(*shlex.split(COMMANDS["consensus"]), "--model", stored / "finished/consensus-model", "--json")
    assert json.loads(merged.out)["accepted"] >= 10


@pytest.mark.parametrize("name", [*DIALOGUES, "agents"])
def test_a_replay_says_that_another_version_made_the_run(stored, name):
    replayed = log("replay", stored / "finished" / name)
    assert replayed.code in (0, 2)
    assert "another version made this run (ostend 0.1.0" in replayed.out + replayed.err


@pytest.mark.slow
@pytest.mark.parametrize("state", ["finished", "unfinished"])
def test_the_agent_commands_take_up_their_folders(stored, state, tmp_path_factory):
    program("prosody")
    folder = stored / state / "agents"
    with Prosody(tmp_path_factory.mktemp("prosody")) as server, Agents(stored) as agents:
        jids, processes = {side: server.register(side) for side in AGENTS}, []
        for side, peer in (("learner", "teacher"), ("teacher", "learner")):
            file = folder / side / "conversation.json"
            file.write_text(json.dumps(json.loads(file.read_text()) | {"peer": jids[peer]}))
            arguments = (side, *AGENTS[side].split(), "--peer", jids[peer], "--out", folder / side)
            processes.append(agents.start(server, jids[side], *arguments))
        for process in processes:
            process.succeeds()
    assert result_of(folder / "learner")["definition"] == ACCEPTED
    assert ACCEPTED in processes[0].stdout and "the learner says agreed" in processes[1].stdout


def test_a_ledger_keeps_its_count(stored):
    [path] = (stored / "ledger").rglob("labels.txt")
    ledger = Ledger(len(path.read_text().splitlines()) - 1, path)
    assert ledger.grant("http://example.org/teacher#Accepted", ["http://example.org/shared#p0"]) == 1
    assert ledger.grant("http://example.org/teacher#Paper", ["http://example.org/shared#p0"]) == 0


def test_more_answers_keep_the_old_files(stored):
    folder = stored / "finished/interactive"
    before = contents(folder)
    assert repeat("interactive", folder, typed=ANSWERS).code == 0
    assert result_of(folder)["labels"] > json.loads(before["result.json"])["labels"]
    assert (folder / "result.json.bak").read_bytes() == before["result.json"]


def test_answers_are_found_in_the_default_folder(stored):
    shutil.copytree(stored / "unfinished/interactive", "runs/learn-bc33328f")
    assert command(*shlex.split(COMMANDS["interactive"]), typed="q\n").code == 0
    assert result_of(Path("runs/learn-bc33328f"))["labels"] == result_of(stored / "finished/interactive")["labels"]


def test_the_api_gives_a_finished_run_whole(stored):
    result = teach("teacher.ttl", "learner.ttl", "Accepted", transport="memory", out=stored / "finished/teach")
    assert (result.status, result.definition) == ("agreed", ACCEPTED)
    assert len(result.members) == result_of(stored / "finished/teach")["members"]
    assert result.explain(result.members[0]).member
    assert result.finding.quality.recall.lower_bound == 1
    assert result.kb.world[result.new_class] is not None

    folder = stored / "finished/align"
    aligned = align("teacher.ttl", "learner.ttl", transport="memory", both_ways=True, out=folder)
    assert len(aligned.alignment.correspondences) == len(result_of(folder)["correspondences"])


def test_an_expression_keeps_the_iri_under_which_its_runs_were_stored():
    released = {
        "Accepted or author some Person": "38787889",
        "author only Person": "7aba95fe",
        "author min 1 Person": "ad320adc",
        "author max 2 Thing": "da0463db",
        "inverse author some Paper": "6c3c5fed",
        "author value a0": "2bfd3c95",
        'code value "x"': "fa158c8a",
        "code some xsd:integer[>= 3, < 9]": "4b2e7958",
        "author o inverse author": "dc05bf3b",
    }
    syllabus = Syllabus(load("teacher.ttl"), Settings())
    minted = {text: syllabus.lesson(parse_expression(text, syllabus.vocabulary)).iri for text in released}
    assert {text: iri.removeprefix("urn:ostend:lesson:")[:8] for text, iri in minted.items()} == released
