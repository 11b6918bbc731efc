"""No command replaces a file that has changed since ostend wrote it."""

import json
from pathlib import Path

import pytest

from ostend.agents import Settings, learn, teach
from ostend.base.errors import InputError
from ostend.runs.folder import claim, read_manifest, reopen
from support.dialogues import papers
from support.runs import command, contents, cut, log, result_of, rewrite

INPUTS = Path(__file__).parent / "inputs"
BOOKS = [Path(__file__).parents[2] / "examples/tutorial" / name for name in ("library.ttl", "shop.ttl")]


def edit(path):
    path.write_text(path.read_text("utf-8") + "# mine\n", "utf-8")


@pytest.fixture
def folder(tmp_path):
    with claim(tmp_path / "run", "align", {}, {}, 0) as run:
        run.write({"a.ttl": "a", "queries/1": "1", "queries/2": "2"})
        run.finish({"format": 1})
    return tmp_path / "run"


def test_repeating_a_command_leaves_an_edit(tmp_path):
    kbs, run = papers(tmp_path), tmp_path / "run"
    first = teach(*kbs, "Accepted", transport="memory", out=run)
    edit(run / "definition.ttl")
    before = contents(run)
    again = teach(*kbs, "Accepted", transport="memory", out=run)
    assert (again.to_json(), again.members) == (first.to_json(), first.members)
    assert contents(run) == before

    (run / "result.json").unlink()
    with pytest.raises(InputError, match=r"definition\.ttl has changed since ostend wrote it"):
        teach(*kbs, "Accepted", transport="memory", out=run)
    (run / "definition.ttl").rename(run / "mine.ttl")
    assert teach(*kbs, "Accepted", transport="memory", out=run).definition == first.definition


def test_a_file_put_into_an_unfinished_run_is_kept(tmp_path):
    with claim(tmp_path, "align", {}, {}, 0) as run:
        (tmp_path / "a.ttl").write_text("mine")
        with pytest.raises(InputError, match="or is your own"):
            run.write({"b.ttl": "b", "a.ttl": "a"})
    assert (tmp_path / "a.ttl").read_text() == "mine" and not (tmp_path / "b.ttl").exists()


def test_only_our_own_obsolete_files_are_removed(folder):
    (folder / "queries/mine").write_text("mine")
    with reopen(folder) as run:
        run.write({"a.ttl": "b", "queries/1": "one"}, obsolete=["queries/*"])
    assert {file.name: file.read_text() for file in folder.glob("queries/*")} == {"1": "one", "mine": "mine"}


def test_an_edited_obsolete_file_stops_the_writing(folder):
    edit(folder / "queries/2")
    before = contents(folder)
    with reopen(folder) as run, pytest.raises(InputError, match="has changed"):
        run.write({"a.ttl": "b"}, obsolete=["queries/*"])
    assert contents(folder) == before


def test_an_edited_page_is_not_replaced(tmp_path):
    learn(papers(tmp_path)[1], ["x0", "x3"], ["x1"], out=(run := tmp_path / "run"))
    assert log("html", run).code == log("html", run).code == 0
    edit(run / "report.html")
    assert log("html", run).is_error(2, "is not a page as ostend wrote it")

    (run / "report.html").write_text(old := '<meta name="generator" content="ostend"> of the first release')
    assert log("html", run).code == 0
    assert (run / "report.html.bak").read_text() == old


@pytest.mark.parametrize(
    ("settings", "defaults", "same"),
    [
        ({"rounds": 200, "limit": 7}, {"rounds": 200}, True),
        ({"rounds": 100, "limit": 7}, {"rounds": 200}, True),
        ({"rounds": 300, "limit": 7}, {"rounds": 200}, False),
        ({"rounds": 100, "limit": 7, "new": 1}, {"rounds": 100, "new": 1}, True),
        ({"rounds": 100, "limit": 7, "new": 2}, {"rounds": 100, "new": 1}, False),
        ({"rounds": 100, "limit": None}, {"rounds": 100, "limit": None}, False),
        ({"limit": 7}, {}, True),
    ],
)
def test_only_what_the_user_chose_makes_another_run(tmp_path, settings, defaults, same):
    with claim(tmp_path, "teach", {"rounds": 100, "limit": 7}, {}, 0, {"rounds": 100, "limit": None}):
        pass
    try:
        with claim(tmp_path, "teach", settings, {"new input": []}, 0, defaults):
            assert same
    except InputError as error:
        assert not same and "another run" in str(error)


def test_a_run_records_each_build_that_worked_on_it(tmp_path):
    kbs, run = papers(tmp_path), tmp_path / "run"
    teach(*kbs, "Accepted", Settings(), transport="memory", out=run)
    assert log("replay", run).out.endswith("are the same.\n")
    cut(run, 4)
    manifest = json.loads((run / "run.json").read_text())
    (run / "run.json").write_text(json.dumps(manifest | {"builds": ["0.2.0+edited"]}))
    teach(*kbs, "Accepted", Settings(), transport="memory", out=run)
    assert read_manifest(run).builds == ["0.2.0+edited", *manifest["builds"]]
    assert "another version made this run" in log("replay", run).out


def test_a_repeated_command_says_that_it_changed_nothing(tmp_path):
    arguments = ("teach", *BOOKS, "Novel", "--link", "local-name", "--transport", "memory", "--out", tmp_path)
    assert "an earlier run" not in command(*arguments).out
    assert "an earlier run" in command(*arguments).out


def test_found_links_do_not_replace_the_users_own(tmp_path):
    assert (linked := command("link", *BOOKS, "--out", tmp_path / "found")).code == 0
    assert log("show", tmp_path / "found").out == linked.out
    (mine := tmp_path / "mine").mkdir()
    (mine / "links.tsv").write_bytes((tmp_path / "found/links.tsv").read_bytes())
    teaching = ("teach", *BOOKS, "Novel", "--transport", "memory", "--out", mine, "--link")
    for arguments in (("link", *BOOKS, "--out", mine), (*teaching, "auto")):
        assert command(*arguments).is_error(2, "already holds links.tsv")
    assert command(*teaching, mine / "links.tsv").code == 0


def test_resuming_keeps_an_edited_trace_and_a_note_in_the_manifest(tmp_path):
    kbs, run = papers(tmp_path), tmp_path / "run"
    teach(*kbs, "Accepted", transport="memory", out=run)
    cut(run, 6)
    teach(*kbs, "Accepted", transport="memory", out=run)
    assert not list(run.glob("*.bak"))

    cut(run, 6)
    rewrite(run / "trace.jsonl", lambda lines: [*lines, '{"event": "mine"}\n'])
    rewrite(run / "run.json", lambda lines: [lines[0], '"note": "mine",', *lines[1:]])
    edited = (run / "trace.jsonl").read_text()
    teach(*kbs, "Accepted", Settings(least_shared=1), transport="memory", out=run)
    assert (run / "trace.jsonl.bak").read_text() == edited
    assert (read_manifest(run).note, read_manifest(run).settings["least_shared"]) == ("mine", 1)


@pytest.mark.parametrize("name", ["trace.jsonl", "result.json", "definition.ttl"])
def test_more_answers_replace_no_file_if_one_was_edited(tmp_path, name):
    arguments = ("learn", INPUTS / "learner.ttl", "--pos", INPUTS / "pos.txt", "--interactive", "--out", tmp_path)
    assert command(*arguments, typed="n\nq\n").code == 0
    rewrite(tmp_path / name, lambda lines: [*lines, "\n"])
    before = contents(tmp_path)
    refused = command(*arguments, typed="n\nn\nq\n")
    assert refused.code == 2 and f"{name} has changed" in refused.err
    assert [file for file, content in contents(tmp_path).items() if content != before[file]] == ["answers.jsonl"]


@pytest.mark.parametrize("line_end", ["\r\n", "\r", "\n \n"])
def test_answers_that_an_editor_saved_in_its_own_way_are_all_kept(tmp_path, line_end):
    arguments = ("learn", INPUTS / "learner.ttl", "--pos", INPUTS / "pos.txt", "--interactive", "--out", tmp_path)
    command(*arguments, typed="n\nn\nq\n")
    labels, file = result_of(tmp_path)["labels"], tmp_path / "answers.jsonl"
    file.write_bytes(file.read_text().strip().replace("\n", line_end).encode("utf-8-sig"))
    assert command(*arguments, typed="n\nq\n").code == 0
    assert result_of(tmp_path)["labels"] == labels + 1


def test_an_answer_that_was_corrected_in_the_file_changes_the_result(tmp_path):
    arguments = ("learn", INPUTS / "learner.ttl", "--pos", INPUTS / "pos.txt", "--interactive", "--out", tmp_path)
    command(*arguments, typed="n\nn\nq\n")
    members = result_of(tmp_path)["quality"]["recall"]["draws"]
    rewrite(tmp_path / "answers.jsonl", lambda lines: [*lines[:-1], lines[-1].replace('"no"', '"yes"')])
    assert command(*arguments, typed="q\n").code == 0
    assert result_of(tmp_path)["quality"]["recall"]["draws"] == members + 1
