"""Real processes on Prosody, disturbed."""

import json
import os
import signal

import psutil
import pytest

from ostend.protocols.messages import Examples, Offer
from support.agents import Agents, ostend_after, transcript, until, without_secrets
from support.disturbances import PAUSING, kill_agent_at_each_step, kill_server_at_each_step
from support.peers import peer

# The system refuses to let any file grow past this size, as a full disk does.
ON_A_FULL_DISK = """
import resource, signal
import ostend.protocols.intersection  # Its library unpacks itself into a file.
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))
"""

IN_AN_ENDLESS_FIT = ostend_after("""
import sys
from ostend.learner.classes import ClassLearner

def fit(*_, **__):
    print("fitting", file=sys.stderr, flush=True)
    while True:
        pass

ClassLearner.fit = fit
""")


@pytest.fixture(scope="module")
def undisturbed(prosody, tmp_path_factory):
    with Agents(tmp_path_factory.mktemp("undisturbed")) as agents:
        pair = agents.pair(prosody).run()
    kinds = {message["content"]["type"] for message in transcript(pair.folders["teacher"])}
    assert kinds >= {"meet", "blinded", "evaluated", "shared", "offer", "examples", "validation", "sample", "done"}
    return pair.records()


@pytest.mark.slow
@pytest.mark.parametrize("order", ["teacher learner server", "teacher server learner", "server learner teacher"])
def test_they_start_in_any_order(make_prosody, agents, undisturbed, order):
    server, processes, is_up = make_prosody(), [], False
    pair = agents.pair(server)
    for part in order.split():
        if part == "server":
            server.start()
            is_up = True
        else:
            processes.append(pair.start(part, "--connect-timeout", 0))
        for process in processes:
            process.says("Logged in" if is_up else "Waiting for the XMPP server")
    for process in processes:
        process.succeeds()
    assert pair.records() == undisturbed


@pytest.mark.slow
@pytest.mark.parametrize("victim", ["teacher", "learner"])
def test_an_agent_is_killed_at_each_step(prosody, agents, undisturbed, victim):
    pair = agents.pair(prosody)
    restarts = kill_agent_at_each_step(pair, victim)
    assert pair.records() == undisturbed
    assert len(restarts) == len(transcript(pair.folders[victim]))


@pytest.mark.slow
def test_the_server_is_killed_at_each_step(make_prosody, agents, undisturbed):
    server = make_prosody()
    server.start()
    pair = agents.pair(server)
    restarts = kill_server_at_each_step(pair, server)
    assert pair.records() == undisturbed
    assert len(restarts) >= len(transcript(pair.folders["teacher"])) - 1  # The learner can do without `done`.


@pytest.mark.slow
@pytest.mark.parametrize(("side", "absent"), [("teacher", "learner"), ("learner", "teacher")])
def test_an_absent_peer_ends_in_a_time_out_that_names_it(prosody, agents, side, absent):
    pair = agents.pair(prosody)
    error = pair.start(side, "--timeout", 1).fails(1)
    assert f"timed out: no word from the {absent} {pair.jids[absent]} in 1 s" in error


@pytest.mark.slow
async def test_a_peer_that_falls_silent_is_named_too(prosody, agents):
    pair = agents.pair(prosody)
    async with peer(prosody, pair.jids["teacher"], pair.jids["learner"]) as teacher:
        learner = pair.start("learner", "--timeout", 4, "--open", "--unsealed")
        await teacher.invited()
        teacher.say("thread", 0, Offer(iri="urn:test:class"))
        await teacher.hear("thread", "reply")
    assert f"the teacher {pair.jids['teacher']} has been silent for 4 s since message 1" in learner.fails(1)


@pytest.mark.slow
async def test_messages_that_the_server_queued_do_not_derail_a_new_conversation(prosody, agents, undisturbed):
    pair = agents.pair(prosody)
    async with peer(prosody, pair.jids["teacher"], pair.jids["learner"]) as earlier:
        earlier.say("old", 0, Offer(iri="urn:test:old"))
        earlier.say("old", 2, Examples(members=("a",)))
    queue = prosody.folder / "data/localhost/offline" / f"{pair.jids['learner'].partition('@')[0]}.list"
    assert "urn:test:old" in queue.read_text()
    assert pair.run("--unsealed").records() == undisturbed


@pytest.mark.slow
def test_ctrl_c_in_a_fit_ends_the_agent_and_it_resumes(prosody, agents, undisturbed):
    pair = agents.pair(prosody)
    teacher, learner = pair.start("teacher"), pair.start("learner", launch=IN_AN_ENDLESS_FIT).says("fitting")
    assert psutil.Process(learner.popen.pid).children() == []
    learner.popen.send_signal(signal.SIGINT)
    assert learner.wait() != 0
    assert "Traceback" not in learner.stderr
    recorded = without_secrets(transcript(pair.folders["learner"]))
    assert recorded == undisturbed["learner"][0][: len(recorded)] != []
    assert not (pair.folders["learner"] / "result.json").exists()
    assert json.loads((pair.folders["learner"] / "disclosed.json").read_text())["teacher"]["labels"] > 0
    pair.start("learner").succeeds()
    teacher.succeeds()
    assert pair.records() == undisturbed


@pytest.mark.slow
def test_a_full_disk_leaves_a_readable_transcript_and_the_run_resumes(prosody, agents, undisturbed):
    pair = agents.pair(prosody)
    whole = undisturbed["teacher"][0]
    size = (agents.pair(prosody, "measured").run().folders["teacher"] / "dialogue.jsonl").stat().st_size - 500
    learner = pair.start("learner")
    error = pair.start("teacher", "--no-cache", launch=ostend_after(ON_A_FULL_DISK.format(size=size))).fails(1)
    assert f"cannot write {pair.folders['teacher'] / 'dialogue.jsonl'}" in error
    recorded = without_secrets(transcript(pair.folders["teacher"]))
    assert recorded == whole[: len(recorded)] != []
    assert {file.name for file in pair.folders["teacher"].iterdir()} <= {
        ".lock", "run.json", "conversation.json", "dialogue.jsonl", "meeting.json", "disclosed.json", ".checksums"
    }  # fmt: skip
    pair.start("teacher").succeeds()
    learner.succeeds()
    assert pair.records() == undisturbed


@pytest.mark.slow
def test_a_teacher_is_told_when_the_learner_has_lost_its_folder(prosody, agents, tmp_path):
    pair = agents.pair(prosody)
    teacher, learner = pair.start("teacher"), pair.start("learner", launch=PAUSING)
    while len(transcript(pair.folders["learner"])) < 3:
        until(lambda: learner.paused)
        if len(transcript(pair.folders["learner"])) < 3:
            learner.popen.send_signal(signal.SIGCONT)
    learner.kill()
    afresh = pair.start("learner", "--out", tmp_path / "other")
    assert "has no record of the conversation" in teacher.fails(1)
    pair.start("teacher", "--out", tmp_path / "another").succeeds()
    afresh.succeeds()


@pytest.mark.slow
def test_the_peer_of_an_agent_that_fails_does_not_wait_for_it(prosody, agents, tmp_path):
    (tmp_path / "broken.py").write_text("def select(*_):\n    raise ValueError('a private detail')")
    pair = agents.pair(prosody)
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    teacher = pair.start("teacher", "--timeout", 0)
    learner = pair.start("learner", "--selector", "broken:select", PYTHONPATH=path)
    assert "the learner cancelled the dialogue: it has failed, and cannot go on" in teacher.fails(1)
    assert learner.wait() != 0
    assert "a private detail" in learner.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "code", "cause"), [("dialogue.jsonl", 1, "of the transcript"), ("run.json", 2, "not valid JSON")]
)
def test_the_peer_of_an_agent_that_fails_to_resume_does_not_wait_for_it(prosody, agents, file, code, cause):
    pair = agents.pair(prosody)
    teacher, learner = pair.start("teacher", "--timeout", 0), pair.start("learner", launch=IN_AN_ENDLESS_FIT)
    learner.says("fitting").kill()
    assert "holds another run" in pair.start("learner", "--seed", 1).fails(2)  # The teacher waits for a retry.
    with (pair.folders["learner"] / file).open("a") as damaged:
        damaged.write("damaged\n")
    assert teacher.running
    assert cause in pair.start("learner").fails(code)
    assert "the learner cancelled the dialogue" in teacher.fails(1)
