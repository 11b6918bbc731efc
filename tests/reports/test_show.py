import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ostend.agents import Settings, teach
from ostend.ontologies.vocabulary import local_name
from ostend.protocols import messages as wire
from ostend.reports.logs.runs import only_run
from ostend.reports.logs.timeline import Timeline
from ostend.runs.folder import claim
from support.dialogues import lines, ostend, papers
from support.runs import ESCAPES, MARKUP, apart, cut, log, recorded, result_of, rewrite

STORED = Path(__file__).parents[1] / "stored/finished"


def numbers(text):
    return [int(number) for number in re.findall(r"^ *(\d+) (?:teacher|learner)  ", text, re.MULTILINE)]


def rounds_of(folder):
    return [event for event in lines(folder / "trace.jsonl") if event["event"] == "round" and event["answered"]]


def test_every_message_is_shown_and_each_round_ends_with_its_definition(meals):
    shown = log("show", meals)
    assert shown.code == 0
    assert numbers(shown.out) == list(range(len(lines(meals / "dialogue.jsonl"))))
    for round_ in rounds_of(meals):
        before, after = shown.out.split(f" round {round_['round']}  ")
        assert numbers(before)[-1] == round_["seq"] - 1
        assert round_["definition"] in after.splitlines()[1]
    assert f"agreed  {result_of(meals)['definition']}" in shown.out
    assert "with 95% confidence" in shown.out


def test_full_gives_every_name_and_step(meals):
    text = log("show", meals, "--full").out
    for message in lines(meals / "dialogue.jsonl"):
        assert all(name in text for name in message["content"].get("members", ()))
    for event in lines(meals / "trace.jsonl"):
        assert event["event"] != "step" or f"{event['operator']}: {event['definition']}" in text


def test_filter_by_round(meals):
    first, _, third = rounds_of(meals)[:3]
    text = log("show", meals, "--round", "2-3").out
    assert numbers(text) == [0, *range(first["seq"], third["seq"])]
    assert re.findall(r" round (\d+)  ", text) == ["2", "3"]
    assert log("show", meals, "--round", 999).is_error(2, f"the last is {rounds_of(meals)[-1]['round']}")
    assert log("show", meals, "--round", "3-1").code == 2


def test_filter_by_individual_explains_a_dispute(meals):
    dispute = next(dispute for round_ in rounds_of(meals) for dispute in round_["disputed"])
    name = local_name(dispute["individual"])
    text = log("show", meals, "--individual", name.upper()).out
    assert text == log("show", meals, "--individual", f"<{dispute['individual']}>").out
    assert all(line in text for line in dispute["explanation"])
    assert set(re.findall(r"members: (.*)", text)) == {name}
    assert f"in fact {'members' if dispute['member'] else 'non-members'}: {name}" in text
    assert log("show", meals, "--individual", f"http://elsewhere.example/#{name}").is_error(
        2, "nothing in this run"
    )


def test_filter_by_class(aligned):
    text = log("show", aligned, "--class", "lucky", "--class", "next").out
    assert re.findall(r"(?:class|property)  (\w+): (\d+) shared", text) == [("Lucky", "3"), ("next", "40")]
    assert "members: x0, x4, x8" in text and "x10 → y10" in text and "≡ dopo" in text
    assert re.findall(r"class  (\w+):", log("show", aligned, "--individual", "x4").out) == ["Even", "Lucky"]
    assert log("show", aligned, "--class", "Evan").is_error(2, "did you mean Even?")
    assert log("show", aligned, "--round", 1).is_error(2, "this run has no rounds")


def test_filter_lessons_by_class():
    text = log("show", STORED / "align", "--class", "accepted", "--class", "author").out
    assert re.findall(r"Do you know the (.*)\?", text) == ["class Accepted", "property author"]
    assert re.search(r"members: p\d+ → a\d+", text)


def test_the_reverse_of_an_alignment(aligned):
    assert str(aligned / "reverse") in log("show", aligned).out
    text = log("show", aligned / "reverse", "--class", "Pari").out
    assert text.startswith("learner.ttl teaches teacher.ttl") and "≡ Even" in text


def test_a_meeting_and_what_an_unfinished_run_has_disclosed(composed):
    assert "We have 60 individuals in common." in log("show", composed).out
    cut(composed / "teacher", 9)
    assert "Disclosed so far: 10 labels by the teacher, 0 guesses" in log("show", composed / "teacher").out


def test_an_expression_goes_by_its_title(tmp_path):
    teach(*papers(tmp_path), "Paper and not Accepted", Settings(), transport="memory", out=tmp_path / "run")
    assert "\nPaper and not Accepted  class urn:ostend:" in log("show", tmp_path / "run").out


def test_a_run_of_learn(learned):
    assert f"fitted  {result_of(learned)['definition']}" in log("show", learned).out


def test_a_consensus(merged):
    run = merged({"one": "abc", "two": "abd", "three": "ae"})
    assert "of 5 candidates" in log("show", run).out
    (run / "result.json").write_text('{"format": 1}')
    assert log("show", run).is_error(2, "result.json is damaged")


@pytest.mark.parametrize(("teachers", "learners"), [(5, 4), (3, 4), (0, 4), (3, 0)])
def test_two_agents_logs_merge_whichever_is_ahead(composed, teachers, learners):
    cut(composed / "teacher", teachers)
    cut(composed / "learner", learners)
    text = log("show", composed, "--full").out
    assert numbers(text) == list(range(max(teachers, learners)))
    assert f"the learner's ({learners} messages) and the teacher's ({teachers} messages)" in text
    assert "unfinished" in text


def test_logs_of_different_dialogues_are_not_merged(composed):
    rewrite(composed / "teacher" / "dialogue.jsonl", lambda old: [line.replace("#x", "#z") for line in old])
    assert log("show", composed).is_error(2, "they part at line 9 of")


def test_the_teacher_alone_has_no_definition(composed):
    definition = result_of(composed / "learner")["definition"]
    assert definition in log("show", composed).out
    shutil.rmtree(composed / "learner")
    for folder in (composed, composed / "teacher"):
        text = log("show", folder).out
        assert "We agree" in text and "never sees a definition" in text and definition not in text
        assert log("show", folder, "--round", 1).is_error(2, "only the learner knows the rounds")


def test_a_folder_of_runs_lists_them(meals, tmp_path):
    with claim(tmp_path, "scenario", {}, {}, 0):
        shutil.copytree(meals, tmp_path / "first")
    assert log("show", tmp_path).out == log("show", meals).out
    cut(shutil.copytree(meals, tmp_path / "second"), 3)
    listed = log("show", tmp_path)
    assert listed.code == 0
    assert re.search(r"first +teach, agreed\n.*second +teach, unfinished", listed.out)
    for command in ("html", "replay"):
        assert log(command, tmp_path).is_error(2, "holds 2 runs; name one of them")


def test_a_line_that_is_still_being_written_waits(run):
    (run / "result.json").unlink()
    whole = (run / "dialogue.jsonl").read_bytes()
    expected = list(Timeline(only_run(run)).read())
    timeline, entries = Timeline(only_run(run)), []
    for end in [*range(0, len(whole), 97), len(whole) - 1, len(whole)]:
        (run / "dialogue.jsonl").write_bytes(whole[:end])
        entries += timeline.read()
    assert entries == expected


def test_follow_waits_for_a_run_and_ends_with_it(tmp_path):
    command = [sys.executable, "-m", "ostend.cli", "log", "show", tmp_path / "live", "--follow"]
    finished = apart(*papers(tmp_path), "Accepted", tmp_path / "finished")
    started = shutil.copytree(finished, tmp_path / "started")
    for side in ("teacher", "learner"):
        cut(started / side, 2)
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as follower:
        try:
            assert "Waiting" in follower.stderr.readline()
            started.rename(tmp_path / "live")
            early = "".join(follower.stdout.readline() for _ in range(3))
            assert numbers(early) == [0, 1] and follower.poll() is None
            apart(*papers(tmp_path), "Accepted", tmp_path / "live")
            assert follower.wait(60) == 0
            text = early + follower.stdout.read()
        finally:
            follower.kill()
    assert text.split("Merged")[0] == log("show", finished).out.split("Merged")[0]


def test_a_peers_text_stays_text_on_a_terminal(tmp_path):
    name = f"[bold red]:smile:{ESCAPES}"
    said = [
        wire.Offer(iri=f"urn:x:{ESCAPES}", link="local-name"),
        wire.Reply(known=False, count=2),
        wire.Examples(members=(name,)),
        wire.MoreExamples(count=1),
        wire.Refusal(reason=MARKUP + ESCAPES + "\nforged"),
    ]
    shown = ostend("log", "show", recorded(tmp_path, said), FORCE_COLOR="1", COLUMNS="300", TERM="xterm")
    text = re.sub(r"\x1b\[[0-9;]*m", "", shown.stdout)
    assert text != shown.stdout and text.replace("\n", "").isprintable()
    assert "[bold red]:smile:\\u001b]0;title" in text and MARKUP in text and "\nforged" not in text


def replaced(number, text):
    return lambda old: [*old[: number - 1], text + "\n", *old[number:]]


@pytest.mark.parametrize("command", ["show", "html"])
@pytest.mark.parametrize(
    ("file", "change", "error"),
    [
        ("dialogue.jsonl", replaced(3, "{oops"), "line 3 of"),
        ("dialogue.jsonl", lambda old: old[:2] + old[3:], "message 3 is out of turn"),
        ("dialogue.jsonl", lambda old: old[:5], "ends before the dialogue does"),
        ("trace.jsonl", replaced(2, "[" * 100_000), "line 2 of"),
        ("trace.jsonl", replaced(2, '{"event": "round", "round": "one"}'), "is damaged: round"),
        ("trace.jsonl", replaced(1, '{"event": "start", "format": 99}'), "is not in format 1"),
        ("run.json", lambda _: ["[]"], "was not written by ostend"),
        ("run.json", lambda _: ['{"format": 1, "command": "teach"}'], "run.json is damaged"),
        ("result.json", lambda old: old[:5], "is not valid JSON"),
        ("result.json", lambda old: [json.dumps(json.loads("".join(old)) | {"quality": 3})], "is damaged: quality"),
    ],
)
def test_a_damaged_file_gives_one_line(run, command, file, change, error):
    rewrite(run / file, change)
    assert log(command, run).is_error(2, error)
    assert not (run / "report.html").exists()


@pytest.mark.parametrize("file", ["dialogue.jsonl", "trace.jsonl"])
def test_a_finished_run_that_has_lost_a_file_says_so(run, file):
    (run / file).unlink()
    assert log("show", run).is_error(2, f"{file} is missing")


def test_files_that_an_editor_saved_read_the_same(run):
    expected = log("show", run).out
    for file in (run / "dialogue.jsonl", run / "trace.jsonl"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().strip().replace(b"\n", b"\r\n\r\n"))
    assert log("show", run).out == log("show", run / "dialogue.jsonl").out == expected


def test_what_is_not_a_run(tmp_path):
    (tmp_path / "notes.txt").write_text("hello")
    assert log("show", tmp_path / "absent").is_error(2, "there is no folder")
    assert log("show", tmp_path).is_error(2, "holds no run")
    assert log("show", tmp_path / "notes.txt").is_error(2, "is a file")
    with claim(tmp_path, "experiment", {}, {}, 0):
        assert log("show", tmp_path).is_error(2, "keeps no dialogue")
        assert log("html", tmp_path).is_error(2, "has no page")
