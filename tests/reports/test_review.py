import json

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
