import json
from itertools import count
from types import SimpleNamespace

import pytest

from ostend.agents import Settings, align, teach
from ostend.learner import clock
from support.dialogues import LEARNER, RESTAURANT, TEACHER, each, lines, pair, papers
from support.runs import log, result_of, rewrite


@pytest.fixture
def small(tmp_path):
    teach(*papers(tmp_path), "Accepted", Settings(), transport="memory", out=tmp_path / "run")
    return tmp_path / "run"


def edited(number, change):
    def edit(old):
        message = json.loads(old[number])
        change(message["content"])
        return [*old[:number], json.dumps(message) + "\n", *old[number + 1 :]]

    return edit


def test_a_run_replays_without_the_teachers_ontology_and_is_left_as_it_was(small):
    (small.parent / "teacher.ttl").unlink()
    before = {file: file.read_bytes() for file in small.iterdir()}
    replayed = log("replay", small)
    assert (replayed.code, replayed.out) == (
        0,
        f"All {len(lines(small / 'dialogue.jsonl'))} messages are the same.\n",
    )
    assert {file: file.read_bytes() for file in small.iterdir()} == before


def test_other_kinds_of_run_replay(meals, aligned, composed):
    assert [log("replay", run).code for run in (meals, aligned, aligned / "reverse", composed)] == [0] * 4


@pytest.mark.parametrize("steps", [1, 40, 400])
def test_a_run_that_hit_its_time_limit_replays(tmp_path, monkeypatch, steps):
    sides = RESTAURANT / "owner.ttl", RESTAURANT / "dietician.ttl"
    with monkeypatch.context() as patch:
        patch.setattr(clock, "time", SimpleNamespace(monotonic=count().__next__))  # A second at every look.
        teach(*sides, "HighQuality", Settings(time_limit=steps), transport="memory", out=tmp_path)
    assert result_of(tmp_path)["status"] == "budget"
    assert log("replay", tmp_path).code == 0
    teach(*sides, "HighQuality", Settings(time_limit=steps), transport="memory", out=tmp_path)
    assert log("replay", tmp_path).code == 0, "running it again must keep the record of the limit"
    rewrite(tmp_path / "trace.jsonl", lambda old: [line for line in old if '"time-limit"' not in line])
    assert log("replay", tmp_path).code == 1


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (edited(1, lambda reply: reply.update(count=11)), "message 1 (line 2 of the transcript) differs"),
        (edited(2, lambda examples: examples.update(members=[])), "message 3 (line 4 of the transcript) differs"),
        (lambda old: old[:2] + old[3:], "message 2 is missing: line 3 of the transcript holds message 3"),
        (lambda old: old[:3] + old[4:], "message 3 is missing"),
        (lambda old: old[:1] + old[3:], "message 1 is missing"),
        (lambda old: [*old[:2], old[3], old[2], *old[4:]], "message 3 is out of turn: line 3"),
        (lambda old: old[:3] + old[2:], "message 2 is out of turn: line 4"),
        (lambda old: old + old[-1:], "is out of turn"),
        (lambda old: old[:4], "message 4 is missing: the transcript ends"),
        (lambda old: old[:-1], "is missing: the transcript ends"),
        (lambda old: [], "message 0 is missing"),
        (lambda old: [*old[:2], old[2][:50]], "line 3 of the transcript: malformed message"),
        (lambda old: edited(1, lambda reply: reply.update(count=11))(old)[:3] + old[4:], "message 1 (line 2"),
    ],
)
def test_the_first_fault_is_shown(small, change, error):
    rewrite(small / "dialogue.jsonl", change)
    assert log("replay", small).is_error(1, error)


def test_a_transcript_that_an_editor_saved_replays(small):
    file = small / "dialogue.jsonl"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().strip().replace(b"\n", b"\r\n"))
    assert log("replay", small).code == 0


def test_a_learner_on_its_own_need_not_have_heard_done(composed):
    rewrite(composed / "learner" / "dialogue.jsonl", lambda old: old[:-1])
    assert log("replay", composed).code == 0


def test_the_learners_ontology_can_move_or_be_changed(small):
    moved = (small.parent / "learner.ttl").rename(small.parent / "moved.ttl")
    assert log("replay", small).is_error(2, "name the file to use with --learner")
    assert log("replay", small, "--learner", moved).code == 0
    moved.write_text(moved.read_text().replace("i:x1", "i:z1"))
    assert log("replay", small, "--learner", moved).is_error(1, "differs")


def test_a_file_of_links_can_move_in_both_directions(tmp_path):
    sides = pair(
        tmp_path,
        each(range(6), ":t{n} a :Low .") + each(range(6, 12), ":t{n} a :High ."),
        each(range(6), ":l{n} a :Basso .") + each(range(6, 12), ":l{n} a :Alto ."),
    )
    links, out = tmp_path / "links.csv", tmp_path / "run"
    links.write_text(each(range(12), f"{TEACHER}t{{n}},{LEARNER}l{{n}}"))
    align(*sides, Settings(link=str(links)), transport="memory", both_ways=True, out=out)
    assert log("replay", out).code == 0
    moved = links.rename(tmp_path / "moved.csv")
    assert log("replay", out).is_error(2, "name the file to use with --links")
    assert [log("replay", run, "--links", moved).code for run in (out, out / "reverse")] == [0, 0]


def test_what_cannot_be_replayed(composed, learned, small):
    for run in (composed / "teacher", learned):
        assert log("replay", run).is_error(2, "needs the learner's side of a dialogue")
    assert log("replay", small, "--links", "links.csv").is_error(2, "this run used --link iri")
    rewrite(small / "run.json", lambda old: [line for line in old if '"max_rounds"' not in line])
    assert log("replay", small).code == 0  # A setting that a run predates takes its default.
    rewrite(small / "run.json", lambda old: [line for line in old if '"link"' not in line])
    assert log("replay", small).is_error(2, "run.json is damaged")
