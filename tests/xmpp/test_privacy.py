"""What a peer learns, with real agents on a real server."""

import json
import signal
from pathlib import Path

import pytest

from ostend.agents import align
from support.agents import DIETICIAN, OWNER, result, transcript, until, without_secrets
from support.dialogues import each, ostend, write

pytestmark = pytest.mark.slow
INPUTS = Path(__file__).parents[1] / "inputs/privacy"


def account(folder):
    return json.loads((folder / "disclosed.json").read_text())


@pytest.mark.parametrize("taught", [(), ("--outline", "all"), ("Insolvent",)], ids=["survey", "outline", "class"])
def test_past_the_cap_a_member_and_a_non_member_get_the_same_answers(prosody, agents, tmp_path, taught):
    files, jid, peer = INPUTS / "cap-bypass", prosody.register("teacher"), prosody.register("learner")
    staying = ("--stay", "--peer", peer, "--label-cap", 1, "--out", tmp_path / "teacher")
    agents.start(prosody, jid, "teacher", files / "teacher.ttl", *taught, *staying)

    def hear(firm):
        out = tmp_path / firm
        code = agents.start(prosody, peer, "learner", files / f"{firm}.ttl", "--peer", jid, "--out", out).wait()
        return code, without_secrets(transcript(out)), account(out)["teacher"]

    first = hear("initech")[2]
    assert first["labels"] + first["implied"] == 1
    code, _, told = heard = hear("globex")
    assert (code, told["labels"], told["implied"]) == (3, 0, 0)
    assert hear("acme") == heard


@pytest.mark.parametrize("taught", [(), ("Customer", "TakeoverTarget_ProjectFalcon")], ids=["survey", "classes"])
def test_a_class_with_no_shared_member_is_not_named(prosody, agents, taught):
    files = INPUTS / "unshared-class-named"
    pair = agents.pair(prosody, teaches=(files / "t.ttl", *taught), learns=(files / "l.ttl",)).run()
    assert [account(folder)["teacher"]["named"] for folder in pair.folders.values()] == [
        ["http://t.example/o#Customer"]
    ] * 2
    written = "".join(file.read_text() for file in pair.folders["learner"].rglob("*") if file.is_file())
    assert "Customer" in written
    assert "Falcon" not in written
    assert "Globex" not in written


def test_an_agent_learner_gives_the_coherent_rows_that_align_does(prosody, agents):
    teacher, learner = (INPUTS / "agent-alignment-incoherent" / name for name in ("t.ttl", "l.ttl"))
    pair = agents.pair(prosody, teaches=(teacher,), learns=(learner,)).run()

    def rows(document):
        return {(row["source"], row["relation"], row["definition"]) for row in document["correspondences"]}

    heard = result(pair.folders["learner"])
    assert rows(heard) == rows(align(teacher, learner, transport="memory").to_json())
    assert any("Ghostwriter unsatisfiable" in row["reason"] for row in heard["rejected"])


def test_the_account_the_terminal_and_the_page_count_what_a_complete_list_implies(prosody, agents, tmp_path):
    everybody = each(range(300), "i:x{n} a owl:NamedIndividual .")
    teacher, learner = (write(tmp_path, side, everybody + each(range(4), "i:x{n} a :Rare .")) for side in "tl")
    pair = agents.pair(prosody, teaches=(teacher, "Rare"), learns=(learner,))
    for side, process in {side: pair.start(side) for side in pair.folders}.items():
        process.succeeds()
        told = account(pair.folders[side])["teacher"]
        assert (told["labels"], told["implied"]) == (4, 296)
        assert "4 labels stated and 296 implied" in process.stdout
    ostend("log", "html", pair.folders["learner"])
    assert "4 labels stated and 296 implied" in (pair.folders["learner"] / "report.html").read_text()


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL])
def test_the_account_is_current_after_a_kill(prosody, agents, ending):
    pair = agents.pair(prosody, teaches=(OWNER, "HighQuality"), learns=(DIETICIAN,))
    processes = [pair.start(side) for side in pair.folders]
    until(lambda: any(said["content"]["type"] == "validation" for said in transcript(pair.folders["learner"])))
    for process in processes:
        process.popen.send_signal(ending)
    for process, folder in zip(processes, pair.folders.values(), strict=True):
        process.wait()
        told, contents = set(), [message["content"] for message in transcript(folder)]
        for asked, answer in zip(contents[1::2], contents[2::2], strict=False):
            labelled = asked if answer["type"] == "validation" else answer
            told.update(labelled.get("members", ()), labelled.get("non_members", ()))
        # It may be one message ahead of the transcript, and is never behind.
        assert account(folder)["teacher"]["labels"] >= len(told) > 10
        assert len(account(folder)["teacher"]["named"]) == 1
