"""Drift, turnover and generations, and runs that go on after a stop."""

import pytest

from ostend.societies import running
from ostend.societies.running import run_society
from support.dialogues import lines
from support.runs import command, contents
from support.societies import beliefs, comparable, play, society_file

EVENTFUL = {
    "agents": 4,
    "liars": 1,
    "groups": [{"name": "pupil", "sample": 0}],
    "sample": 0.15,
    "network": "ring",
    "games": 200,
    "words": ["Sweet"],
    "generations": 2,
    "changes": [{"at": 60, "word": "Sweet", "meaning": "Round and Red"}, {"at": 100, "join": 1, "leave": 1}],
}


def test_a_society_follows_a_meaning_that_drifts_there_and_back(tmp_path):
    change = {"at": 400, "every": 400, "word": "Sweet", "meaning": ["Large and Waxy and not Wild", "Sweet"]}
    groups = [{"name": "pupil", "sample": 0}]
    result = play(tmp_path, words=["Sweet"], games=1200, sample=0.1, changes=[change], groups=groups)
    f1 = {point["game"]: point["f1"] for point in result["curves"]}
    assert f1[396] == f1[792] == f1[1200] == 1 and f1[408] < 0.9
    assert not any(belief["dissenters"] for name, belief in beliefs(result, "Sweet").items() if name != "pupil")


def test_agents_join_and_leave_and_the_network_stays_whole(tmp_path):
    changes = [{"at": 100, "leave": 3}, {"at": 200, "every": 100, "join": 1}]
    result = play(tmp_path, network="chain", changes=changes, games=500, words=["Sweet"], sample=0.15)
    assert [point["agents"] for point in result["curves"][::20]] == [6, 6, 3, 4, 5, 6]
    left = {event["agent"] for event in lines(tmp_path / "run/trace.jsonl") if event["event"] == "leave"}
    late = {line["sender"] for line in lines(tmp_path / "run/dialogue.jsonl") if line["game"] > 400}
    assert late == {agent["name"] for agent in result["agents"]} and len(left) == 3 and left.isdisjoint(late)


def test_generations_keep_what_their_elders_knew(tmp_path):
    keys = {"groups": [{"name": "kin", "count": 3}], "agents": None, "words": ["Sweet"], "sample": 0.08}
    result = play(tmp_path, generations=3, **keys)
    assert [agent["name"] for agent in result["agents"]] == ["kin7", "kin8", "kin9"]
    assert [belief["teachers"] for belief in beliefs(result, "Sweet").values()] == [["kin4"], ["kin5"], ["kin6"]]
    assert result["f1"]["society"] == 1


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    play(folder, **EVENTFUL)
    return folder


def interrupt(path, out, at):
    games = []

    def observe(game, *_):
        games.append(game)
        if game >= at:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_society(path, out=out, observe=observe)
    return games


def test_an_interrupted_run_goes_on_and_ends_as_an_undisturbed_one(undisturbed, tmp_path, monkeypatch):
    path = undisturbed / "society.toml"
    monkeypatch.setattr(running, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(running, "PLAYING_TO_SAVING", 0)
    for stopped, stop in ((0, 60), (60, 104)):
        assert interrupt(path, tmp_path, stop)[0] == stopped + 2
    monkeypatch.undo()  # The last stop comes long after a checkpoint.
    assert interrupt(path, tmp_path, 150)[0] == 106
    assert "Unfinished, at game 150" in command("log", "show", tmp_path).out
    run_society(path, out=tmp_path)
    assert comparable(tmp_path) == comparable(undisturbed / "run")


@pytest.mark.parametrize("log", ["dialogue.jsonl", "trace.jsonl"])
@pytest.mark.parametrize("line", ["odd from here on", '{"event":"measures","game":1,"values":{},"by":"me"}\n'])
def test_resuming_cuts_a_torn_line_but_never_a_users(undisturbed, tmp_path, log, line):
    path = undisturbed / "society.toml"
    interrupt(path, tmp_path, 4)
    ours = (tmp_path / log).read_text()
    (tmp_path / log).write_text(ours + line)
    before, number = contents(tmp_path), ours.count("\n") + 1
    assert command("society", path, "--out", tmp_path).is_error(
        2, f"{log}, line {number} is not as ostend wrote it"
    )
    assert contents(tmp_path) == before
    (tmp_path / log).write_text(ours + ours[:20])
    interrupt(path, tmp_path, 4)
    assert (tmp_path / log).read_text() == ours


def test_a_damaged_checkpoint_is_named(undisturbed, tmp_path, monkeypatch):
    monkeypatch.setattr(running, "CHECKPOINT_SECONDS", 0)
    interrupt(undisturbed / "society.toml", tmp_path, 1)
    (file := tmp_path / "checkpoint.json").write_text(file.read_text().replace('"accounts"', '"other"'))
    assert command("society", undisturbed / "society.toml", "--out", tmp_path).is_error(
        2, "checkpoint.json is damaged"
    )


def test_a_finished_run_is_left_as_it_is_and_another_is_refused(undisturbed):
    before, arguments = contents(undisturbed / "run"), (undisturbed / "society.toml", "--out", undisturbed / "run")
    assert "Held-out F1" in command("society", *arguments).out
    assert command("society", *arguments, "--set", "sample=0.3").is_error(2, "it differs in: sample")
    assert contents(undisturbed / "run") == before


@pytest.mark.slow
def test_spade_agents_over_xmpp_give_the_same_run(undisturbed, tmp_path):
    done = command("society", undisturbed / "society.toml", "--transport", "xmpp", "--out", tmp_path)
    assert done.code == 0, done.err
    assert comparable(tmp_path) == comparable(undisturbed / "run")


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ({"agent": 3}, "unknown key agent"),
        ({"agents": 1}, "agents: a society needs at least 2"),
        ({"agents": "many"}, "agents: should be a valid integer"),
        ({"agents": 10**9}, "agents: should be less"),
        ({"games": None}, "games is missing"),
        ({"world": None}, "world is missing"),
        ({"world": "absent.ttl"}, "world: "),
        ({"words": None}, "words is missing"),
        ({"words": ["Ripe", "Swete"]}, "words: unknown class Swete"),
        ({"words": ["Ripe", "Ripe"]}, "words: Ripe is given twice"),
        ({"meanings": {"Odd": "Red and"}}, "meanings: "),
        ({"meanings": {"Odd": "Red and not Red"}}, "meanings: Odd has no member"),
        ({"about": "Vegetable"}, "about: "),
        ({"sample": 20}, "sample: should be less than or equal to 1"),
        ({"sample": 0}, "sample: no agent sees anything"),
        ({"held_out": 0.999}, "held_out: that leaves none"),
        ({"liars": 7}, "liars: 7 is more"),
        ({"network": "star"}, "network: should be"),
        ({"network": [["a1", "a9"]]}, "edges 1: no agent is named a9"),
        ({"network": [["a1", "a2"]]}, "edges: a3 meets nobody"),
        ({"repair": "magic"}, "repair: 'magic' is none of"),
        ({"game": "absent:game"}, "game: cannot load"),
        ({"measures": ["joy"]}, "measures: 'joy' is none of"),
        ({"selector": "luck"}, "selector"),
        ({"groups": [{"name": "a"}]}, "groups, name: two groups"),
        ({"groups": [{"name": "x", "files": "absent.ttl"}]}, "groups 1, files: "),
        ({"changes": [{"at": 700, "join": 1}]}, "changes 1, at: "),
        ({"changes": [{"at": 5, "word": "Ripe"}]}, "changes 1: word and meaning go together"),
        ({"changes": [{"at": 5, "word": "Red", "meaning": "Soft"}]}, "changes 1: word: no agent sees Red"),
        ({"changes": [{"at": 5, "word": "Ripe", "meaning": "Blue"}]}, "changes 1: meaning: "),
        ({"changes": [{"at": 5, "leave": 5}]}, "changes 1: leave: too few"),
        ({"changes": [{"at": 1, "every": 1, "join": 100}]}, "join: a run may have at most"),
    ],
)
def test_a_bad_file_gets_one_line_that_names_the_key(tmp_path, keys, complaint):
    done = command("society", society_file(tmp_path, **keys), "--out", tmp_path / "run")
    assert done.is_error(2, complaint), done.err
    assert "society.toml" in done.err and not (tmp_path / "run").exists()
