"""Anybody's member: classes, judges, the public check, faults, and the two baselines."""

import json
import random
import runpy
from collections import defaultdict
from functools import partial
from pathlib import Path

import pytest

import ostend
from ostend.societies import running
from ostend.societies.learning.agent import Agent
from ostend.societies.member import MemberError
from support.dialogues import lines
from support.runs import command, log
from support.societies import TRUTH, beliefs, comparable, play, society_file

ROOT = Path(__file__).parents[2]
SMALL = {"words": ["Sweet"], "agents": 3, "games": 120, "sample": 0.1}


class Parrot(ostend.Member):
    """Its state is nothing that JSON could hold."""

    def __init__(self, doubt=0.0):
        self.heard, self.doubt = defaultdict(lambda: defaultdict(bool)), doubt

    def learn(self, word, labels):
        self.heard[word].update({at: label for at, label in labels.items() if self.rng.random() >= self.doubt})

    def holds(self, word, individual):
        return self.heard.get(word, {}).get(individual)


def run(folder, out="run", **keys):
    return ostend.society(society_file(folder, **SMALL), out=folder / out, **keys)


@pytest.fixture
def saving_always(monkeypatch):
    monkeypatch.setattr(running, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(running, "PLAYING_TO_SAVING", 0)


def stop_at(last):
    def observe(game, *_):
        if game >= last:
            raise KeyboardInterrupt

    return observe


@pytest.mark.parametrize("member", [Parrot, "memoriser", "tree", pytest.param("ostend", marks=pytest.mark.slow)])
def test_sound_members_pass_the_check(member):
    ostend.check_member(member)


def broken(**methods):
    return type("Broken", (Parrot,), methods)


def learn_by_chance(self, word, labels):
    self.heard[word].update({at: label for at, label in labels.items() if random.random() < 0.7})


def hold_by_turns(self, word, individual):
    self.asked = getattr(self, "asked", 0) + 1
    return self.asked % 7 == 0


@pytest.mark.parametrize(
    ("member", "complaint"),
    [
        (ostend.Member, "write the method learn"),
        (dict, "not a subclass of ostend.Member"),
        (lambda: 3, "is a int, and not an ostend.Member"),
        (broken(holds=lambda *_: "yes"), "gave 'yes' from holds"),
        (broken(holds=lambda *_: False), "calls nothing by a word"),
        (broken(learn=lambda *_: 1 / 0), r"a\d \(Broken\) failed in <lambda>, line \d+, with ZeroDivisionError"),
        (broken(testify=lambda *_: [{49: True}]), "testified about 49, which is no individual that it can name"),
        (broken(testify=lambda *_: [{1: 0.5}]), "the label 0.5"),
        (broken(testify=lambda *_: [1]), "gave 1 from testify"),
        (broken(describe=lambda *_: 7), "gave 7 from describe"),
        (broken(extension=lambda *_: [True]), "than 50 Booleans"),
        (broken(state=lambda _: {1}), "gave a state that JSON cannot hold"),
        (broken(state=lambda _: None, restore=lambda *_: None), "otherwise after a checkpoint"),
        (broken(learn=learn_by_chance), "otherwise with the same seed"),
        (broken(holds=hold_by_turns), "changes when it is asked"),
    ],
)
def test_the_check_names_the_fault(member, complaint):
    with pytest.raises(ostend.OstendError, match=complaint):
        ostend.check_member(member)


def test_a_mixed_society_is_measured_logged_and_resumed(tmp_path, saving_always):
    keys = {"member": ["ostend", "tree", partial(Parrot, 0.2)], "network": "ring"}
    whole = run(tmp_path, **keys)
    assert [agent["member"] for agent in whole["agents"]] == ["ostend", "tree", "Parrot"]
    scores = [whole["measures"][f"f1_{kind}"] for kind in ("ostend", "tree", "Parrot")]
    assert scores == pytest.approx([agent["f1"] for agent in whole["agents"]]) and scores[0] > 0.8 > scores[2] == 0
    assert "a2 takes Sweet" in log("show", tmp_path / "run").out
    assert [name for name in whole.files() if name.endswith(".ttl")] == ["agents/a1.ttl"]
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, "again", observe=stop_at(3), **keys)
    games = []
    run(tmp_path, "again", observe=lambda game, *_: games.append(game), **keys)
    assert games[0] == 4 and comparable(tmp_path / "again") == comparable(tmp_path / "run")


def test_a_pickle_that_another_user_sealed_is_not_loaded(tmp_path, saving_always, monkeypatch):
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, member=Parrot, observe=stop_at(3))
    monkeypatch.setattr("ostend.societies.saved_state.user_state_path", lambda _: tmp_path / "stranger")
    with pytest.raises(ostend.InputError, match="sealed by another user or machine; delete it"):
        run(tmp_path, member=Parrot)


def test_a_member_that_fails_is_named_and_once_mended_goes_on(tmp_path, saving_always):
    def disagree(self, word, individual, peer):
        if len(self.heard[word]) > 45:
            raise KeyError(peer)

    with pytest.raises(
        MemberError, match=r"^the member a\d \(Broken\) failed in disagree, line \d+, with KeyError"
    ):
        run(tmp_path, member=broken(disagree=disagree))
    games = []
    run(tmp_path, member=broken(), observe=lambda game, *_: games.append(game))
    run(tmp_path, "sound", member=broken())
    assert games[0] > 1 and comparable(tmp_path / "run") == comparable(tmp_path / "sound")
    with pytest.raises(ostend.InputError, match="differs in: member_code"):
        run(tmp_path, member=broken(describe=lambda *_: "other"))


def test_the_command_gives_one_line_for_a_failing_member(tmp_path, monkeypatch):
    (tmp_path / "sulking.py").write_text(
        "import ostend\nclass Sulk(ostend.Member): learn = holds = lambda *_: 'no'"
    )
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MemberError, match=r"^the member x \(Sulk\) gave 'no' from holds"):
        play(tmp_path, groups=[{"name": "x", "member": "sulking:Sulk"}])
    assert command("society", tmp_path / "society.toml").is_error(1, "the member x (Sulk) gave 'no'")


def test_a_lesson_reaches_the_pupil_through_the_public_interface(tmp_path):
    turns = []

    class Watched(Agent):
        def learn(self, word, labels):
            turns.append((self.name, labels.teller, labels.hops))
            super().learn(word, labels)

    groups = [{"name": "seer", "sample": 1}, {"name": "pupil", "sample": 0}]
    result = run(tmp_path, agents=0, groups=groups, member=Watched, games=3)
    assert turns == [("seer", None, None), ("pupil", "seer", 0)]
    assert beliefs(result, "Sweet")["pupil"]["teachers"] == ["seer"]


def test_a_simple_member_takes_and_gives_lessons(tmp_path):
    groups = [{"name": "seer", "sample": 1, "member": "tree"}, {"name": "tree", "sample": 0, "member": "tree"}]
    result = run(tmp_path, agents=1, sample=0, groups=groups, network="chain", games=30)
    assert result["measures"]["lessons"] == 2 and result["f1"]["society"] == 1


def test_a_judge_joins_and_is_never_asked_twice(tmp_path, saving_always):
    asked = []

    def grocer(question):
        asked.append(question.iris[0])
        assert question.word == "Sweet" and "Is fruit" in question.text
        return None if question.iris[0].endswith("7") else question.iris[0] in TRUTH["Sweet"]

    keys = {"groups": [{"name": "grocer", "judge": grocer, "ask": 25}], "agents": 2, "sample": 0.02, "games": 400}
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path, observe=stop_at(40), **keys)
    (tmp_path / "run/checkpoint.json").unlink()
    result = run(tmp_path, **keys)
    assert len(asked) == len(set(asked)) == 25 and set(result["held_out"]).isdisjoint(asked)
    assert result["agents"][0]["f1"] is None and "grocer" in beliefs(result, "Sweet")["a1"]["witnesses"]
    assert result["f1"]["society"] > result["f1"]["alone"]
    (answers,) = (tmp_path / "run").glob("answers.grocer.*")
    assert [line["individual"] for line in lines(answers)[1:]] == asked


def test_a_person_joins_at_the_terminal(tmp_path):
    path = society_file(tmp_path, **SMALL, groups=[{"name": "me", "judge": "terminal"}])
    done = command("society", path, "--out", tmp_path / "run", typed="y\nn\nu\ny\nq\n")
    assert done.code == 0 and "a Sweet?" in done.err, done.err
    me = json.loads((tmp_path / "run/result.json").read_text())["agents"][0]
    assert me["words"]["Sweet"]["definition"] == "yes to 2 individuals so far"


def test_the_example_mixes_the_baselines(tmp_path, monkeypatch, capsys):
    society_file(tmp_path)
    monkeypatch.setattr("sys.argv", ["baselines.py", str(tmp_path / "orchard.ttl"), "Sweet"])
    runpy.run_path(str(ROOT / "examples/society/baselines.py"), run_name="__main__")
    assert [float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()] == [1, 1, 0]


def test_the_released_example_rules_still_work(tmp_path):
    rules = runpy.run_path(str(ROOT / "tests/stored/0.2.0/rules.py"))
    keys = {"measures": [rules["longest"]], "game": rules["by_frequency"], "repair": rules["no_gossip"]}
    current = runpy.run_path(str(ROOT / "examples/society/rules.py"))["longest"]
    frame = run(tmp_path, **keys | {"measures": [rules["longest"], current]}).to_frame()
    assert list(frame["longest"]) == list(frame["longest_2"]) and frame["longest"].iloc[-1] == 4
    with pytest.raises(ostend.OstendError, match="longest reads lexicon, which a Tree does not have"):
        run(tmp_path, "trees", member="tree", **keys)


@pytest.mark.slow
def test_a_class_from_a_notebook_runs_on_workers(tmp_path):
    cell = {"__name__": "__main__", "ostend": ostend}
    exec(
        "class Stubborn(ostend.Member):\n"
        "    def learn(self, word, labels): pass\n"
        "    def holds(self, word, individual): return f'Large_{self.name}' in self.features(individual)\n",
        cell,
    )
    sweep = {"member": ["tree", cell["Stubborn"], ["tree", cell["Stubborn"]]]}
    path = str(society_file(tmp_path, **SMALL))
    result = ostend.experiment(society=path, seeds=2, workers=1, sweep=sweep, figures=[], out=tmp_path / "out")
    assert result["failed"] == 0, result["errors"]
    rows = {row["member"]: row for row in result["summary"]}
    assert rows["tree"]["f1"] > rows["Stubborn"]["f1"] == rows["tree + Stubborn"]["f1_Stubborn"] > 0.4


@pytest.mark.slow
def test_the_shipped_comparison_runs(data, tmp_path):
    sweep = {
        "member": ["ostend", "tree", "memoriser", ["ostend", "tree", "memoriser"]],
        "agents": [3],
        "games": [600],
    }
    result = ostend.experiment("members", seeds=2, workers=1, sweep=sweep, out=tmp_path)
    assert result["failed"] == 0 and {row["measure"] for row in result["comparisons"]} >= {"f1", "labels"}
    f1 = {row["member"]: row["f1"] for row in result["summary"]}
    assert f1["memoriser"] == 0 and min(f1["ostend"], f1["tree"]) > 0.7
    assert "f1_tree" in (tmp_path / "summary.csv").read_text()


@pytest.mark.parametrize(
    ("group", "complaint"),
    [
        ({"member": "oak"}, "member: 'oak' is none of the members (ostend, tree, memoriser"),
        ({"judge": "terminal", "member": "tree"}, "member does not go with judge"),
        ({"ask": 3}, "ask needs a judge"),
        ({"jids": "x@localhost", "files": "orchard.ttl"}, "files does not go with jids"),
        ({"jids": ["x@localhost", "X@localhost"]}, "two members have the same JID"),
        ({"jids": "x@localhost"}, "needs an XMPP account"),
    ],
)
def test_a_bad_group_gets_one_line(tmp_path, group, complaint):
    done = command("society", society_file(tmp_path, groups=[{"name": "x"} | group]))
    assert done.is_error(2, complaint), done.err
