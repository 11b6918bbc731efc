"""What ostend 0.2.0 stored still opens, shows and resumes."""

import json
import shlex
import signal

import pytest

from ostend.agents.xmpp.keys import Keyring
from support.agents import Agents, transcript
from support.prosody import Prosody
from support.requirements import program
from support.runs import command, contents, log, result_of
from support.stored import CONVERSATIONS, JIDS, SECOND, SECOND_COMMANDS, copied

pytestmark = pytest.mark.usefixtures("one_embedded_server")
ACCEPTED = "Invitato or (esito some Si)"
DIALOGUES = [name for name in SECOND_COMMANDS if name.startswith(("teach", "align"))]
STATES = ["finished", "unfinished"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    """Gives a copy of one stored run. Its commands run in the folder of inputs."""

    def copy(state, name):
        also = {f"{SECOND}/{part}" for part in ("finished/teach", f"finished/{name}", "keys", "ledger")}
        part = f"{SECOND}/{state}/{name}"
        copied(tmp_path, part, *(each for each in also - {part} if name != "staying" or name not in each))
        monkeypatch.chdir(tmp_path / "inputs")
        return tmp_path / part

    return copy


def repeat(name, folder, *more):
    return command(*shlex.split(SECOND_COMMANDS[name]), "--out", folder, *more, typed="q\n")


def rows(folder):
    found = result_of(folder)["correspondences"]
    return {(row["source"].partition("#")[2], row["relation"], row["definition"]) for row in found}


@pytest.mark.parametrize("name", SECOND_COMMANDS)
def test_a_finished_run_shows_its_result_and_is_left_as_it_is(stored, name):
    folder = stored("finished", name)
    before, result = contents(folder), result_of(folder)
    shown, printed = repeat(name, folder), repeat(name, folder, "--json")
    assert (shown.code, printed.code) == (0, 0), shown.err
    assert shown.out.strip()
    assert json.loads(printed.out) == result
    assert contents(folder) == before


@pytest.mark.parametrize("name", SECOND_COMMANDS)
def test_an_unfinished_run_resumes(stored, name):
    folder = stored("unfinished", name)
    whole, said = result_of(folder.parents[1] / "finished" / name), transcript(folder)
    resumed = repeat(name, folder)
    assert resumed.code == 0, resumed.err
    result = result_of(folder)
    for key in ("status", "members", "accepted", "runs", "answers", "games"):
        assert result.get(key) == whole.get(key)
    if name in DIALOGUES:
        assert transcript(folder)[: len(said)] == said != []
        assert log("show", folder).code == log("html", folder).code == 0
    if name == "society":  # It goes on from its checkpoint, which is a little behind the transcript.
        assert transcript(folder)[:20] == said[:20]
    if name == "experiment":
        assert result["resumed"] == 2
    if name == "align-decided":
        assert ("Paper", "equivalent", "Articolo") in rows(folder)
        assert ("Person", "equivalent", "Persona") not in rows(folder)


@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", [*DIALOGUES, *CONVERSATIONS, "learn", "interactive", "reviewed", "society"])
def test_a_run_is_shown(stored, state, name):
    folder = stored(state, name)
    shown, page = log("show", folder, "--full"), log("html", folder)
    assert shown.code == page.code == 0, shown.err + page.err
    if state == "finished" and name not in ("reviewed", "society"):
        result = result_of(folder / "learner" if name in CONVERSATIONS else folder)
        assert result.get("definition", ACCEPTED) in shown.out


@pytest.mark.parametrize("name", ["link", "consensus", "consensus-asked", "consensus-model", "scenario"])
def test_a_summary_is_shown(stored, name):
    shown = log("show", stored("finished", name))
    assert shown.code == 0 and shown.out.strip()


@pytest.mark.parametrize("state", STATES)
def test_a_review_goes_on_with_every_decision(stored, state):
    folder = stored(state, "reviewed")
    decided = (folder / "decisions.sssom.tsv").read_text().splitlines()[-3:]
    reviewed = command("review", folder, typed="q\n")
    assert reviewed.code == 0, reviewed.err
    assert {("Paper", "equivalent", "Articolo"), ("Person", "broader", "Articolo and Lungo")} <= rows(folder)
    assert ("Accepted", "equivalent", ACCEPTED) not in rows(folder)
    assert all(line in (folder / "decisions.sssom.tsv").read_text() for line in decided)


def test_decisions_carry_to_a_new_run(stored, tmp_path):
    decisions = stored("finished", "reviewed") / "decisions.sssom.tsv"
    aligned = command("align", "teacher.ttl", "learner.ttl", "--decisions", decisions, "--out", tmp_path / "new")
    assert aligned.code == 0, aligned.err
    assert ("Person", "broader", "Articolo and Lungo") in rows(tmp_path / "new")
    assert ("Accepted", "equivalent", ACCEPTED) not in rows(tmp_path / "new")


def test_links_are_read(stored):
    links = stored("finished", "link") / "links.tsv"
    taught = json.loads(command("teach", "teacher.ttl", "learner.ttl", "Accepted", "--link", links, "--json").out)
    assert (taught["definition"], taught["shared"]) == (ACCEPTED, 54)


def test_a_model_is_used(stored):
    model = stored("finished", "consensus-model")
    merged = command(*shlex.split(SECOND_COMMANDS["consensus"]), "--model", model, "--json")
    assert json.loads(merged.out)["accepted"] >= 10


def test_keys_keep_their_fingerprints(stored, tmp_path):
    stored("finished", "agents")
    ann, bob = (Keyring(jid, tmp_path / SECOND / "keys") for jid in JIDS.values())
    assert (ann.expected(bob.jid), bob.expected(ann.jid)) == (bob.fingerprint, ann.fingerprint)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    program("prosody")
    with Prosody(tmp_path_factory.mktemp("prosody")) as running:
        for jid in JIDS.values():
            running.register(jid)
        yield running


@pytest.fixture
def start(server, tmp_path):
    """Starts one side, with the stored keys and ledgers."""
    state = {"OSTEND_KEYS": str(tmp_path / SECOND / "keys"), "OSTEND_LEDGER": str(tmp_path / SECOND / "ledger")}
    with Agents(tmp_path) as agents:

        def start_side(side, arguments, out):
            peer = JIDS["learner" if side == "teacher" else "teacher"]
            return agents.start(server, JIDS[side], side, *arguments.split(), "--peer", peer, "--out", out, **state)

        yield start_side


@pytest.mark.slow
@pytest.mark.parametrize("state", STATES)
@pytest.mark.parametrize("name", CONVERSATIONS)
def test_the_agents_take_up_their_folders_and_pins(stored, start, state, name):
    folder = stored(state, name)
    said = transcript(folder / "learner")
    processes = [start(side, arguments, folder / side) for side, arguments in CONVERSATIONS[name].items()]
    for process in processes:
        process.succeeds()
        assert "Pinned" not in process.stderr
    assert ACCEPTED in json.dumps(result_of(folder / "learner"))
    assert transcript(folder / "learner")[: len(said)] == said


@pytest.mark.slow
def test_a_ledger_keeps_its_count(stored, start, tmp_path):
    stored("finished", "agents")
    [ledger] = (tmp_path / SECOND).rglob("labels.txt")
    given = len(ledger.read_text().splitlines()) - 1
    teacher = start("teacher", f"teacher.ttl Person --label-cap {given}", tmp_path / "teacher")
    learner = start("learner", "learner.ttl", tmp_path / "learner")
    assert teacher.wait() == learner.wait() != 0
    assert json.loads((tmp_path / "teacher/disclosed.json").read_text())["teacher"]["labels"] == 0


@pytest.mark.slow
def test_a_staying_learner_resumes_and_remembers(stored, start, tmp_path):
    folder = stored("unfinished", "staying")
    learner = start("learner", "learner.ttl --stay", folder / "learner")
    start("teacher", "teacher.ttl Paper", folder / "teacher").succeeds()
    start("teacher", "teacher.ttl Accepted", tmp_path / "again").succeeds()
    learner.popen.send_signal(signal.SIGINT)
    learner.succeeds()
    statuses = [result_of(each)["status"] for each in (folder / "learner" / JIDS["teacher"]).iterdir()]
    assert sorted(statuses) == ["agreed", "agreed", "known"]
    assert all(
        name in (folder / "learner/ontology.ttl").read_text() for name in ("LearnedAccepted", "LearnedPaper")
    )
