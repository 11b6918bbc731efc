"""The exports follow the latest decision on each row, however it arrives, and no decision is lost."""

import os
import random
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from ostend.agents import align
from ostend.agents.aligning.review import Review
from ostend.alignments import read_alignment
from ostend.base.errors import InputError
from support.dialogues import TEACHER, each, pair
from support.runs import command, log

INPUTS = Path(__file__).parents[1] / "inputs"
DECISIONS = "decisions.sssom.tsv"
HEADER = "#curie_map:\n#  t: http://t.example/o#\n#  l: http://l.example/o#\n"
HEADER += "subject_id\tpredicate_id\tpredicate_modifier\tobject_id\n"
ACCEPT, REJECT = (f"t:Author\towl:equivalentClass\t{modifier}\tl:Author\n" for modifier in ("", "Not"))


def aligned(folder, *options):
    done = command(
        "align", folder / "t.ttl", folder / "l.ttl", "--transport", "memory", "--out", folder / "run", *options
    )
    assert done.code == 0, done.err
    return folder / "run"


@pytest.fixture
def inputs(tmp_path):
    return shutil.copytree(INPUTS / "rerun-undoes-rejection", tmp_path / "inputs")


@pytest.fixture
def run(inputs):
    return aligned(inputs)


def exported(run):
    return {cell.source.split("#")[1] for cell in read_alignment(run / "alignment.rdf").correspondences}


def row_id(review, source):
    document = review.document()
    rows = document["correspondences"] + document["rejected"]
    return next(row["id"] for row in rows if row["source_label"] == row["definition"] == source)


def applied(run, file):
    Review(run, file).export()
    return exported(run)


def written(path, text):
    """With the exact time, as a file system's own clock is coarse."""
    time.sleep(0.003)
    path.write_text(text)
    os.utime(path, ns=(time.time_ns(),) * 2)
    return path


def test_repeating_the_command_does_not_undo_a_rejection(inputs):
    run = aligned(inputs, "--decisions", old := inputs / "old.sssom.tsv")
    assert command("review", run, "--all", typed="r\n").code == 0
    assert exported(aligned(inputs, "--decisions", old)) == {"Firm"}
    assert applied(run, written(inputs / "copy.tsv", old.read_text())) == {"Firm"}


def test_a_file_with_no_times_is_as_old_as_its_last_change(run, inputs):
    review = Review(run)
    review.reject(row_id(review, "Author"))
    assert applied(run, inputs / "old.sssom.tsv") == {"Firm"}
    for line, rows in ((ACCEPT, {"Author", "Firm"}), (REJECT, {"Firm"}), (ACCEPT, {"Author", "Firm"})):
        assert applied(run, written(inputs / "mine.tsv", HEADER + line)) == rows


def test_a_line_that_a_person_changed_is_a_new_decision(run, inputs):
    review = Review(run)
    review.reject(row_id(review, "Author"))
    edited = (run / DECISIONS).read_text().replace("\tNot\t", "\t\t")
    assert applied(run, written(inputs / "edited.tsv", edited)) == {"Author", "Firm"}


def test_a_file_of_the_last_release_keeps_its_order_and_gives_way_to_later_answers(run, inputs):
    old = shutil.copy(written(run / DECISIONS, HEADER + ACCEPT + REJECT), inputs / "backup.tsv")
    assert applied(run, None) == {"Firm"}
    review = Review(run)
    review.accept(row_id(review, "Firm"))
    assert exported(run) == {"Firm"}
    review.accept(row_id(review, "Author"))
    os.utime(old)
    assert applied(run, old) == {"Author", "Firm"}
    written(run / DECISIONS, (run / DECISIONS).read_text() + REJECT)
    assert applied(run, None) == {"Firm"}


def test_files_applied_in_any_order_end_at_the_latest_decisions(run, inputs):
    rng, fresh, review, files, last = random.Random(0), shutil.copytree(run, inputs / "fresh"), Review(run), [], {}
    for number in range(10):
        source, verdict = rng.choice(["Author", "Firm"]), rng.choice(["accept", "reject", "withdraw"])
        getattr(review, verdict)(row_id(review, source))
        last[source] = verdict
        files.append(shutil.copy(run / DECISIONS, inputs / f"{number}.tsv"))
    other = Review(fresh)
    for file in rng.choices(files, k=10) + rng.sample(files, len(files)):
        other.apply(file)
    assert other.export()["correspondences"] == review.document()["correspondences"]
    assert exported(fresh) == {source for source, verdict in last.items() if verdict != "reject"}


def test_two_reviews_keep_each_others_answers(run):
    reviews = Review(run), Review(run)
    rows = [row_id(reviews[0], source) for source in ("Author", "Firm")]

    def answer(review, row):
        for decide in (review.reject, review.accept) * 2 + (review.reject,):
            decide(row)

    with ThreadPoolExecutor() as pool:
        list(pool.map(answer, reviews, rows))
    assert [review.export()["correspondences"] for review in reviews] == [[], []]
    assert len(Review(run).decisions) == 10 and exported(run) == set()


def test_a_large_alignment_has_no_export_that_contradicts_an_answer(tmp_path):
    facts = each(range(160), "i:x{n} a :Kind{n} . i:y{n} a :Kind{n} .")
    align(*pair(tmp_path, facts, facts), transport="memory", out=(run := tmp_path / "run"))
    (run / "queries/mine.txt").write_text("mine")
    review = Review(run)
    review.reject(row_id(review, "Kind7"))
    assert not [*run.glob("alignment.*"), *run.glob("*.sparql"), *run.glob("mappings.*"), *run.glob("queries")]
    assert log("html", run).code == 0
    for view in (log("show", run).out, (run / "report.html").read_text("utf-8")):
        assert "a review has saved decisions that these rows lack" in view
    assert command("evaluate", run, "--reference", run).is_error(2, "run `ostend review`")
    assert command("review", run).code == 0
    assert len(exported(run)) == 159 and not list(run.glob("queries/*Kind7-*")) and not (run / "outdated").exists()
    assert (run / "queries/mine.txt").read_text() == "mine"


def test_a_linked_file_stays_linked_and_keeps_its_prefixes_and_permissions(run, inputs):
    (shared := written(inputs / "shared.tsv", HEADER + ACCEPT)).chmod(0o640)
    (run / DECISIONS).symlink_to(shared)
    review = Review(run)
    review.reject(row_id(review, "Firm"))
    assert (run / DECISIONS).is_symlink() and shared.stat().st_mode & 0o777 == 0o640
    assert "t:Firm\towl:equivalentClass\tNot\tl:Firm" in shared.read_text()


def test_a_row_that_starts_with_a_hash_is_a_row(tmp_path):
    inputs = shutil.copytree(INPUTS / "sssom-row-starting-with-hash", tmp_path / "inputs")
    assert exported(aligned(inputs, "--decisions", inputs / "d.sssom.tsv")) == {"Firm"}


def test_a_row_that_is_commented_out_is_noted(run, inputs):
    document = Review(run, written(inputs / "d.tsv", HEADER + "# Ask Ann\n#" + REJECT)).export()
    assert exported(run) == {"Author", "Firm"}
    assert "d.tsv: 1 row skipped: it starts with # in place of an id" in document["notes"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER[:-1] + "\tother\n" + REJECT[:-1] + "\trejected=today\n", "line 5: 'today' is not a time"),
        ("#other: decisions_format=3\n" + HEADER, "has format 3"),
    ],
)
def test_a_bad_time_or_a_later_format_is_named(run, inputs, text, cause):
    with pytest.raises(InputError, match=cause):
        Review(run, written(inputs / "d.tsv", text))


def test_rejecting_a_left_out_equivalence_keeps_the_row_that_stands_in_for_it(tmp_path):
    teacher = ":Member rdfs:subClassOf :Reviewer ." + each(range(20), "i:x{n} a :Member .")
    learner = each(range(20), "i:x{n} a :Member .") + each(range(1, 40), "i:x{n} a :Reviewer .")
    sides = pair(tmp_path, teacher + each(range(20, 40), "i:x{n} a :Reviewer ."), learner)
    align(*sides, transport="memory", out=tmp_path / "run", conservative=True)
    review = Review(tmp_path / "run")
    before = review.document()
    [weaker] = [row for row in before["correspondences"] if row["reason"].startswith("as a plain equivalence")]
    review.reject(next(row["id"] for row in before["rejected"] if row["target"] == weaker["target"]))
    assert weaker["source"].startswith(TEACHER)
    assert review.document()["correspondences"] == before["correspondences"]
    assert Review(tmp_path / "run").document() == review.document()


@pytest.mark.slow
def test_sssom_validate_accepts_every_kind_of_line(run):
    top = "#mapping_set_id: urn:x:mine\n#license: https://example.org/licence\n"
    own = HEADER[:-1] + "\tmapping_justification\n" + ACCEPT[:-1] + "\tsemapv:ManualMappingCuration\n"
    written(run / DECISIONS, top + own)
    review = Review(run)
    review.reject(row_id(review, "Firm"))
    review.withdraw(row_id(review, "Firm"))
    review.write("Firm", "narrower", "not Author")
    validator = Path(sys.executable).with_name("sssom")
    done = subprocess.run([validator, "validate", run / DECISIONS], capture_output=True, text=True)
    assert done.returncode == 0 and "not well-formed" not in done.stderr, done.stderr
