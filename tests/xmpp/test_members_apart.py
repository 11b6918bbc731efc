"""Members of a society as processes of their own, on Prosody."""

import json
import signal

import pytest

import ostend
from ostend.societies import running
from ostend.societies.member import MemberError
from support.agents import OSTEND, result
from support.dialogues import lines
from support.runs import log
from support.societies import FRUITS, TRUTH, WORLD, society_file

pytestmark = pytest.mark.slow
SIDES = {"north": ("Ripe", 7), "south": ("Sweet", 5), "east": (None, 11)}
"""Each side's word, and which of the fruits it lacks: every seventh, and so on."""
KEYS = {"link": "local-name", "games": 150, "sample": 0.5, "measure_every": 10}


class Orchards:
    def __init__(self, agents, server, folder):
        self.agents, self.server, self.folder = agents, server, folder
        self.jids = {side: server.register(side) for side in (*SIDES, "society")}
        for side, (word, lacking) in SIDES.items():
            facts = [f"@prefix : <http://{side}.example/#> .", f":secret_of_{side} a :Fruit, :{side}Large ."]
            for iri, traits in (fruit for number, fruit in enumerate(FRUITS.items()) if number % lacking):
                classes = ["Fruit", *(side + trait for trait in traits), *[word] * (iri in TRUTH.get(word, ()))]
                facts += (f":{iri.removeprefix(WORLD)} a :{name} ." for name in classes)
            (folder / f"{side}.ttl").write_text("\n".join(facts))

    def groups(self, apart):
        return [
            {"name": side, "words": [word] if word else []}
            | ({"jids": self.jids[side]} if side in apart else {"files": str(self.folder / f"{side}.ttl")})
            for side, (word, _) in SIDES.items()
        ]

    def start(self, side, *more):
        arguments = ("member", self.folder / f"{side}.ttl", *more, "--peer", self.jids["society"])
        return self.agents.start(self.server, self.jids[side], *arguments, "--out", self.folder / side)

    def play(self, apart, out="run", timeout=60, **more):
        given = self.server.environment(self.jids["society"])
        login = {key: given[f"OSTEND_{key.upper()}"] for key in ("jid", "password", "server", "ca_file")}
        login |= {"keys": self.folder / "keys", "timeout": timeout}
        return ostend.society(groups=self.groups(apart), login=login, out=self.folder / out, **KEYS | more)


@pytest.fixture
def orchards(agents, prosody, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(running, "PLAYING_TO_SAVING", 0)
    return Orchards(agents, prosody, tmp_path)


def at_game(game, deed):
    return lambda now, *_: now == game and deed()


def interrupt():
    raise KeyboardInterrupt


def test_members_apart_mean_the_same_as_in_one_process_even_after_a_stop(orchards, tmp_path):
    together, members = orchards.play((), "together"), [orchards.start(side) for side in ("north", "east")]
    with pytest.raises(KeyboardInterrupt):
        orchards.play(("north", "east"), observe=at_game(20, interrupt))
    members[0].kill()
    members[0] = orchards.start("north")
    apart = orchards.play(("north", "east"))
    for member in members:
        member.succeeds()
    assert apart["words"] == together["words"] and apart["agents"] == together["agents"]
    assert apart["measures"] == together["measures"] | {"f1_pooled": None} and apart["f1"]["society"] > 0.9
    assert (tmp_path / "east/agents/east.ttl").read_text() == (tmp_path / "together/agents/east.ttl").read_text()
    assert result(tmp_path / "east")["words"] == apart["agents"][2]["words"]
    assert "eastLarge and not eastSour" in members[1].stdout
    assert log("show", tmp_path / "run").code == log("html", tmp_path / "run").code == 0

    stored = "".join(file.read_text() for file in (tmp_path / "run").glob("*.json*"))
    assert "secret_of_north" not in stored and "secret_of_east" not in stored and "east.example" not in stored
    for line in lines(tmp_path / "run/dialogue.jsonl"):
        lacking = (f"fruit{number:03}" for number in range(0, 240, SIDES[line["receiver"]][1]))
        assert not any(map(json.dumps(line).__contains__, lacking))


def test_a_member_that_dies_or_stays_silent_has_left_and_the_rest_go_on(orchards, tmp_path):
    members = {side: orchards.start(side).says("Logged in") for side in SIDES}
    extra = [{"name": "absent", "jids": orchards.server.register("absent"), "words": ["Odd"]}]
    groups = orchards.groups(SIDES) + extra
    orchards.groups = lambda _: groups

    def observe(game, *_):
        if game == 30:
            members["south"].popen.send_signal(signal.SIGSTOP)
        if game == 60:
            interrupt()

    with pytest.raises(KeyboardInterrupt):
        orchards.play(SIDES, timeout=8, network="ring", observe=observe)
    members["south"].kill()
    done = orchards.play(SIDES, timeout=8, network="ring")
    assert [agent["name"] for agent in done["agents"]] == ["north", "east"] and done["games"] == 150
    left = [
        (e["agent"], e["game"] // 10, e["silent"]) for e in lines(tmp_path / "run/trace.jsonl") if "silent" in e
    ]
    assert left == [("absent", 0, True), ("south", 3, True)] and len(done["notes"]) == 2
    assert lines(tmp_path / "run/dialogue.jsonl")[-1]["game"] == 150
    assert "south falls silent, and leaves" in log("show", tmp_path / "run").out
    assert log("html", tmp_path / "run").code == 0
    members["north"].succeeds()


def test_a_member_that_fails_or_refuses_is_named_and_the_run_resumes(orchards, tmp_path, monkeypatch):
    (tmp_path / "mute.py").write_text("import ostend\nclass Mute(ostend.Member):\n    pass\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    member = orchards.start("north", "northRed")
    with pytest.raises(MemberError, match=r"^the member north \(.*\) has stopped: it offers no class named Ripe"):
        orchards.play(["north"])
    assert "offers no class" in member.fails(2)
    member = orchards.start("north", "--member", "mute:Mute")
    with pytest.raises(MemberError, match=r"^the member north .* its code failed"):
        orchards.play(["north"])
    assert "the member north (Mute) failed" in member.fails(1)
    member = orchards.start("north", "Ripe", "--member", "tree")
    assert orchards.play(["north"])["agents"][0]["member"] == "tree"
    member.succeeds()


def test_the_command_seals_and_refuses_a_changed_key(orchards, tmp_path):
    path = society_file(tmp_path, world=None, agents=None, words=None, groups=orchards.groups(["east"]), **KEYS)
    member, login = orchards.start("east"), orchards.server.environment(orchards.jids["society"])

    def convene(*more):
        return orchards.agents.run(*OSTEND, "society", path, "--out", tmp_path / "run", *more, **login)

    assert "has changed" in convene("--fingerprint", "0" * 40).fails(1)
    assert "expects another key" in member.fails(1)
    member = orchards.start("east")
    convene().says("north and east have met in private").succeeds()
    assert len(result(tmp_path / "run")["agents"]) == 3 and "Pinned the key" in member.stderr
