"""`ostend agent` with several peers, staying up, aligning and capping labels."""

import json
import os
import re
import signal

import pytest

from ostend.agents import align
from ostend.agents.xmpp.folders import peer_folder
from support.agents import DIETICIAN, ENGLISH, ITALIAN, OSTEND, OWNER, result, transcript, until
from support.disturbances import PAUSING

MARKING_SELECTOR = """
import sys
from ostend.learner.parts import by_score

def select(*arguments):
    print("selecting", file=sys.stderr)
    return by_score(*arguments)
"""


@pytest.mark.slow
def test_with_no_class_two_agents_align_everything(prosody, agents, tmp_path):
    pair = agents.pair(prosody, teaches=(ENGLISH,), learns=(ITALIAN,))
    for process in [pair.start("learner"), pair.start("teacher").says("With no CLASS, it will name")]:
        process.succeeds()
    align(ENGLISH, ITALIAN, transport="memory", out=tmp_path / "alone")
    learned, from_every_member = (
        {(row["source"], row["relation"], row["definition"]) for row in result(folder)["correspondences"]}
        for folder in (pair.folders["learner"], tmp_path / "alone")
    )
    assert len(learned) >= 20
    assert learned == from_every_member
    assert (pair.folders["learner"] / "alignment.edoal").exists()


@pytest.mark.slow
def test_a_teacher_offers_only_the_classes_given_and_all_can_come_from_the_environment(prosody, agents):
    pair = agents.pair(prosody, teaches=(ENGLISH, "Thesis", "Seminar"))
    teacher = pair.start("teacher", "--json")
    variables = {"OSTEND_ONTOLOGY": str(ITALIAN), "OSTEND_PEER": pair.jids["teacher"], "OSTEND_MAX_LABELS": "500"}
    learner = agents.start(prosody, pair.jids["learner"], "learner", "--json", **variables)
    teacher.succeeds()
    learner.succeeds()
    assert [lesson["title"] for lesson in json.loads(teacher.stdout)["lessons"]] == ["Thesis", "Seminar"]
    assert [row["definition"] for row in json.loads(learner.stdout)["correspondences"]] == ["Tesi", "Seminario"]


@pytest.mark.slow
def test_a_difference_in_linking_is_bad_input_on_both_sides(prosody, agents):
    pair = agents.pair(prosody)
    for process in [pair.start("teacher", "--link", "local-name"), pair.start("learner")]:
        assert "the teacher links individuals by local-name, and the learner by iri" in process.fails(2)


@pytest.mark.slow
def test_a_finished_folder_is_replayed_and_is_kept_from_another_peer(prosody, agents):
    pair = agents.pair(prosody).run()
    before = pair.records()
    pair.start("learner").succeeds()
    pair.jids["learner"] = prosody.register("other")
    assert "holds a conversation with learner" in pair.start("teacher").fails(2)
    assert pair.records() == before


@pytest.mark.slow
def test_a_teacher_teaches_several_peers_and_one_that_is_absent_fails_alone(prosody, agents, tmp_path):
    jid, (*present, absent) = prosody.register("teacher"), [prosody.register("learner") for _ in range(3)]
    learners = [agents.start(prosody, each, "learner", DIETICIAN, "--peer", jid) for each in present]
    for learner in learners:
        learner.says("Logged in")
    arguments = ("--peer", " ".join([*present, absent]), "--out", tmp_path / "out", "--timeout", 8, "--json")
    teacher = agents.start(prosody, jid, "teacher", OWNER, "HighQuality", *arguments)
    assert teacher.fails(1) == f"Error: 1 of 3 conversations failed, with {absent}"
    assert {json.loads(line)["peer"] for line in teacher.stdout.splitlines()} == set(present)
    for each, learner in zip(present, learners, strict=True):
        learner.succeeds()
        assert result(peer_folder(tmp_path / "out", each))["status"] == "agreed"


@pytest.mark.slow
def test_a_staying_teacher_caps_each_peer_across_conversations_and_restarts(prosody, agents, tmp_path):
    jid, greedy, other = (prosody.register(name) for name in ("teacher", "greedy", "other"))

    def start_teacher(out, seed):
        arguments = ("--stay", "--peer", greedy, "--peer", other, "--label-cap", 25, "--seed", seed)
        return agents.start(prosody, jid, "teacher", OWNER, "HighQuality", *arguments, "--out", tmp_path / out)

    def labels_won(learner, out):
        process = agents.start(prosody, learner, "learner", DIETICIAN, "--peer", jid, "--out", tmp_path / out)
        process.wait()
        told, contents = set(), [message["content"] for message in transcript(tmp_path / out)]
        for asked, answer in zip(contents[1::2], contents[2::2], strict=True):
            labelled = asked if answer["type"] == "validation" else answer
            told.update(labelled.get("members", ()), labelled.get("non_members", ()))
        return told

    teacher = start_teacher("first", 0)
    won = labels_won(greedy, "a")
    assert len(won) > 15
    teacher.popen.send_signal(signal.SIGTERM)
    teacher.succeeds()
    start_teacher("second", 1)
    won |= labels_won(greedy, "b") | labels_won(greedy, "c")
    assert len(won) <= 25
    assert len(labels_won(other, "d")) > 15
    assert len(list(peer_folder(tmp_path / "second", greedy).iterdir())) == 2


@pytest.mark.slow
def test_two_staying_agents_find_each_other_and_resume_after_being_killed(prosody, agents):
    pair = agents.pair(prosody)
    processes = {side: pair.start(side, "--stay", launch=PAUSING) for side in ("teacher", "learner")}

    def conversations(side):
        return sorted(pair.folders[side].glob("*/*"))

    def is_under_way():
        if any(len(transcript(folder)) >= 3 for folder in conversations("learner")):
            return True
        for process in processes.values():
            if process.paused:
                process.popen.send_signal(signal.SIGCONT)
        return False

    until(is_under_way)
    for process in processes.values():
        process.kill()
    for side in processes:
        pair.start(side, "--stay")
    for side in processes:
        (folder,) = conversations(side)
        until((folder / "result.json").exists)
        assert result(folder)["status"] == "agreed"
        assert conversations(side) == [folder]


@pytest.mark.slow
def test_staying_needs_a_folder(agents):
    command = (*OSTEND, "agent", "learner", DIETICIAN, "--stay", "--jid", "a@localhost", "--peer", "b@localhost")
    assert "--stay needs --out" in agents.run(*command).fails(2)


@pytest.mark.slow
def test_only_the_first_line_of_a_password_file_counts(prosody, agents, tmp_path_factory):
    pair = agents.pair(prosody)
    file = tmp_path_factory.mktemp("secret") / "password"
    file.write_bytes(f"{prosody.passwords[pair.jids['teacher']]}\r\n  \r\nchanged in May\r\n".encode())
    teacher = pair.start("teacher", "--password-file", file, OSTEND_PASSWORD="")
    pair.start("learner").succeeds()
    teacher.succeeds()
    assert result(pair.folders["learner"])["status"] == "agreed"


@pytest.mark.slow
def test_too_few_shared_individuals_end_both_sides_before_any_label(prosody, agents):
    pair = agents.pair(prosody)
    for process in [pair.start("teacher"), pair.start("learner", "--least-shared", 100_000)]:
        assert "labels disclosed: 0; guesses disclosed: 0" in process.fails(2)
    for folder in pair.folders.values():
        assert "Student" not in (folder / "dialogue.jsonl").read_text()
        assert json.loads((folder / "disclosed.json").read_text())["refusal"]["by"] == "learner"


@pytest.mark.slow
def test_a_learner_caps_its_guesses_and_uses_its_owners_parts(prosody, agents, tmp_path):
    (tmp_path / "mine.py").write_text(MARKING_SELECTOR)
    pair = agents.pair(prosody)
    teacher = pair.start("teacher", FORCE_COLOR="1", TERM="xterm")
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    learner = pair.start("learner", "--guess-cap", 3, "--selector", "mine:select", PYTHONPATH=path)
    assert (learner.wait(), teacher.wait()) == (3, 3), learner.stderr
    assert "selecting" in learner.stderr
    assert "Finding the shared individuals" in teacher.stderr
    assert 0 < result(pair.folders["teacher"])["disclosed"]["learner"] <= 3
    for process in (teacher, learner):
        assert re.search(r"\d+ individuals shared with", process.stderr)


@pytest.mark.slow
def test_a_staying_teacher_takes_up_a_refused_conversation_on_other_terms(prosody, agents):
    pair = agents.pair(prosody)
    teacher = pair.start("teacher", "--stay")
    pair.start("learner", "--least-shared", 100_000).fails(2)
    teacher.says("failed")
    pair.start("learner").succeeds()
    assert result(pair.folders["learner"])["status"] == "agreed"


@pytest.mark.slow
def test_a_teacher_does_not_wait_for_a_learner_that_fails_while_aligning(prosody, agents, tmp_path):
    (tmp_path / "broken.py").write_text("def propose(*_):\n    raise ValueError('broken')")
    pair = agents.pair(prosody, teaches=(OWNER, "--timeout", 0), learns=(DIETICIAN, "--proposer", "broken:propose"))
    path = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    teacher, learner = pair.start("teacher"), pair.start("learner", PYTHONPATH=path)
    assert learner.wait() != 0
    teacher.succeeds()


@pytest.mark.slow
def test_with_no_key_both_agents_get_links_and_the_rows(prosody, agents):
    pair = agents.pair(prosody, teaches=(ENGLISH, "--members", 20), learns=(ITALIAN, "--return-rows"))
    pair.run("--link", "auto")
    taught, learned = (result(pair.folders[side])["correspondences"] for side in ("teacher", "learner"))
    assert len(taught) == len(learned) >= 20
    for folder in pair.folders.values():
        assert (folder / "links.tsv").exists() and (folder / "alignment.edoal").exists()
