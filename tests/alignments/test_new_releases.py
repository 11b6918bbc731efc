"""Decisions outlive the releases that they were made on, and are flagged once their terms do not."""

from pathlib import Path

import pytest

import ostend
from ostend.base.errors import InputError
from support.dialogues import each, pair
from support.runs import command, result_of

INPUTS = Path(__file__).parents[1] / "inputs/obsoleted-term"
MINE, FIRST, SECOND = (INPUTS / f"{name}.obo" for name in ("mine", "theirs-1", "theirs-2"))
OBO = "http://purl.obolibrary.org/obo/"


def targets(rows):
    return sorted(row.target.removeprefix(OBO) for row in rows)


def test_a_decision_on_an_obsolete_term_is_stale_and_its_replacement_is_proposed():
    result = ostend.align(MINE, SECOND, decisions=INPUTS / "decisions.sssom.tsv")
    [stale] = result.stale
    assert (stale.term, stale.cause, stale.replaced_by) == (OBO + "BB_2", "obsolete", [OBO + "BB_20"])
    assert targets(stale.proposed) == ["BB_20"]
    assert targets(result.correspondences) == ["BB_1", "BB_20", "BB_3"]
    assert targets(row for row in result.correspondences if row.decision) == ["BB_1", "BB_3"]
    assert "BB:2\t" not in result.files()["mappings.sssom.tsv"]
    with pytest.raises(InputError, match="obsolete or gone"):
        result.review().accept(stale.id)


def test_since_shows_what_changed_and_exits_with_3_until_the_stale_decision_is_settled(tmp_path):
    ostend.align(MINE, FIRST, decisions=INPUTS / "decisions.sssom.tsv", out=tmp_path / "old")
    assert command("align", MINE, FIRST, "--since", tmp_path / "old").code == 0
    arguments = "align", MINE, SECOND, "--since", tmp_path / "old", "--out", tmp_path / "new"
    for _ in range(2):
        done = command(*arguments)
        assert done.code == 3 and "replaced by BB_20" in done.out
        assert "1 came, 2 went, 2 rows unchanged" in done.out and "asthma" not in done.out
    assert command("align", MINE, SECOND, "--since", tmp_path / "new").code == 3
    assert command("review", tmp_path / "new", typed="a\n").code == 0
    assert command(*arguments).code == 0
    assert [row["target"] for row in result_of(tmp_path / "new")["since"]["came"]] == [OBO + "BB_20"]
    assert command("align", MINE, SECOND, "--since", tmp_path).is_error(2, "an earlier `align`")


def test_a_rejection_keeps_the_replacement_out_until_it_is_decided(tmp_path):
    review = ostend.align(MINE, FIRST, out=tmp_path / "old").review()
    review.reject(next(row.id for row in review.summary().correspondences if row.target == OBO + "BB_2"))
    result = ostend.align(MINE, SECOND, since=tmp_path / "old")
    assert "BB_20" not in targets(result.correspondences)
    (review := result.review()).accept(result.stale[0].proposed[0].id)
    assert not review.summary().stale and "BB_20" in targets(review.summary().correspondences)


def test_decisions_on_terms_that_are_gone_are_kept_until_they_are_withdrawn(tmp_path):
    def sides(folder, teacher, learner):
        (tmp_path / folder).mkdir()
        return pair(tmp_path / folder, *(each(names.split(), ":{n} a owl:Class .") for names in (teacher, learner)))

    review = ostend.align(*sides("1", "Cat Dog Pet Horse", "Cat Dog Horse"), out=tmp_path / "old").review()
    for row in review.summary().correspondences:
        review.accept(row.id)
    review.write("Pet", "broader", "Cat or Dog")
    later = sides("2", "Cat Dog Pet", "Cat Horse")
    result = ostend.align(*later, since=tmp_path / "old", out=tmp_path / "new")
    stale = {(each.source_label, each.definition, each.side, each.cause) for each in result.stale}
    assert stale == {
        ("Dog", "Dog", "learner", "gone"),
        ("Horse", "Horse", "teacher", "gone"),
        ("Pet", "Cat or Dog", "learner", "gone"),
    }
    assert [row.source_label for row in result.correspondences] == ["Cat"]
    assert ostend.align(*later, since=tmp_path / "new").stale == result.stale
    assert command("review", tmp_path / "new", typed="w\nw\nw\n").code == 0
    assert ostend.align(*later, since=tmp_path / "old", out=tmp_path / "new").stale == []
