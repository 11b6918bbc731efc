import json
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from ostend.agents import align, learn
from ostend.alignments import read_alignment
from support.dialogues import papers
from support.runs import command, contents, log, result_of


def rows(document, key="correspondences"):
    return {(row["source"].split("#")[1], row["relation"], row["definition"]): row for row in document[key]}


def exported(folder):
    return {cell.source.split("#")[1] for cell in read_alignment(folder / "alignment.rdf").correspondences}


def test_answers_are_saved_and_the_exports_written_again(alignment):
    transcript = (alignment / "dialogue.jsonl").read_bytes()
    done = command("review", alignment, "--all", "--json", typed="accept\nr\nq\n")
    assert json.loads(done.out) == result_of(alignment)
    assert "the teacher's Odd is the same as the learner's Dispari" in done.err
    assert "teacher's only  x79" in done.err
    assert rows(result_of(alignment))["Even", "equivalent", "Pari"]["decision"] == "accepted"
    assert rows(result_of(alignment), "rejected")["Odd", "equivalent", "Dispari"]["decision"] == "rejected"
    assert exported(alignment) == {"Even", "next"}
    assert not list(alignment.glob("queries/*Odd*"))
    assert (alignment / "dialogue.jsonl").read_bytes() == transcript
    assert "Even ≡" not in command("review", alignment, typed="s\ns\ns\n").err


def test_going_back_changes_an_answer(alignment):
    assert command("review", alignment, "--all", typed="r\nb\na\n").code == 0
    assert "Even" in exported(alignment)


def test_an_expression_is_checked_as_it_is_typed(alignment):
    done = command("review", alignment, "--all", typed="s\ne\ne\nDisparo\nDispari or Altro\nr\nq\n")
    assert "did you mean Dispari" in done.err
    assert rows(result_of(alignment))["Odd", "equivalent", "Altro or Dispari"]["recall"] == 1


def test_a_copy_is_reviewed_and_its_decisions_carry_over(alignment, tmp_path):
    before = contents(alignment)
    assert command("review", alignment, "--all", "--out", tmp_path / "copy", typed="r\n").code == 0
    assert contents(alignment) == before
    assert log("html", alignment).code == 0
    page = (alignment / "report.html").read_bytes()
    done = command("review", alignment, "--decisions", tmp_path / "copy/decisions.sssom.tsv")
    assert (done.code, done.err) == (0, "")
    assert exported(alignment) == {"Odd", "next"}
    assert (alignment / "report.html").read_bytes() != page


def test_an_edited_export_is_kept_and_so_is_the_answer(alignment):
    (alignment / "alignment.ttl").write_text("mine")
    done = command("review", alignment, "--all", typed="r\n")
    assert done.code == 2 and "alignment.ttl has changed since ostend wrote it" in done.err
    (alignment / "alignment.ttl").rename(alignment / "mine.ttl")
    assert command("review", alignment).code == 0
    assert "Even" not in exported(alignment)


def test_what_cannot_be_reviewed(learned, alignment, tmp_path):
    assert command("review", learned).is_error(2, "no alignment to review")
    assert command("review", tmp_path / "absent").is_error(2, "there is no folder")
    assert command("review", alignment, "--decisions", tmp_path / "absent.tsv").is_error(2, "absent.tsv")
    assert command("review", alignment, "--out", learned).is_error(2, "is not empty")


def test_the_outer_result_follows_a_review_of_the_reverse_direction(tmp_path):
    align(*papers(tmp_path), transport="memory", both_ways=True, out=(run := tmp_path / "run"))
    assert log("html", run).code == 0
    before, page = result_of(run), (run / "report.html").read_text("utf-8")
    assert command("review", run / "reverse", "--all", typed="r\nq\n").code == 0
    assert result_of(run) == before | {"reverse": result_of(run / "reverse")} != before
    assert (run / "report.html").read_text("utf-8") != page


def test_what_cannot_be_reviewed_is_not_copied(tmp_path):
    learn(papers(tmp_path)[1], ["x0", "x3"], ["x1"], out=tmp_path / "run")
    assert command("review", tmp_path / "run", "--out", tmp_path / "copy").is_error(2, "no alignment to review")
    assert not (tmp_path / "copy").exists()


def test_applying_a_file_says_what_changed_in_place_of_the_table(alignment, tmp_path):
    assert command("review", alignment, "--all", typed="a\n").code == 0
    assert command("review", alignment, "--all", "--out", tmp_path / "copy", typed="r\ne\ne\nnot Pari\n").code == 0
    arguments = "review", alignment, "--decisions", tmp_path / "copy/decisions.sssom.tsv"
    older = shutil.copy(alignment / "decisions.sssom.tsv", tmp_path / "older.tsv")
    said = " ".join(command(*arguments).out.split())
    assert "Applied 2 decisions: rejected Even ≡ Pari (replaces: accepted 2" in said
    assert "went Even ≡ Pari (a reviewer rejected it)" in said
    assert "changed Odd ≡ not Pari (was ≡ Dispari)" in said and "dopo" not in said
    assert "2 more had been applied before.\nNo row came, went or changed." in command(*arguments).out
    said = " ".join(command(*arguments[:3], older).out.split())
    assert "the run has a later decision (1): accepted Even ≡ Pari (later: rejected 2" in said


def test_a_file_for_the_other_direction_names_that_folder(alignment):
    for one, other in ((alignment, alignment / "reverse"), (alignment / "reverse", alignment)):
        assert command("review", one, "--all", typed="r\n").code == 0
        before = contents(alignment)
        done = command("review", other, "--decisions", one / "decisions.sssom.tsv")
        assert done.is_error(2, f"ostend review {one} --decisions") and contents(alignment) == before


def test_a_decision_is_withdrawn_in_the_terminal(alignment):
    before = result_of(alignment)["correspondences"]
    done = command("review", alignment, "--all", typed="r\nb\nw\n")
    assert "came      Even ≡ Pari" in done.err
    assert result_of(alignment)["correspondences"] == before


@pytest.mark.slow
def test_the_exports_follow_a_review_that_is_killed(alignment):
    arguments = [Path(sys.executable).with_name("ostend"), "review", alignment, "--all"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        print("r", file=process.stdin, flush=True)
        assert any(line.startswith("2 of") for line in process.stderr)
        process.kill()
    assert exported(alignment) == {"Odd", "next"}


@pytest.mark.slow
def test_a_copy_that_ran_out_of_room_can_be_repeated(alignment, tmp_path):
    arguments = "review", alignment, "--out", tmp_path / "copy"
    done = subprocess.run(
        [Path(sys.executable).with_name("ostend"), *arguments],
        input="",
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)),
    )
    assert done.returncode and "File too large" in done.stderr and done.stderr.count("\n") == 1
    assert not any((tmp_path / "copy").iterdir())
    assert command(*arguments).code == 0 and contents(tmp_path / "copy") == contents(alignment)
