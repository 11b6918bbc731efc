import gzip
import tracemalloc
from pathlib import Path

import pytest

from ostend.agents import Settings, align
from ostend.alignments.links.files import read_links
from ostend.base.errors import InputError
from support.dialogues import pair
from support.runs import command, result_of


def links(text):
    return [(pair.teacher, pair.learner) for pair in read_links(Path("links.csv"), text).pairs]


def test_a_hash_in_a_cell_does_not_turn_a_no_into_a_link(tmp_path):
    inputs = Path(__file__).parents[1] / "inputs/hash-in-cell-turns-no-into-link"
    options = "--link", inputs / "links.csv", "--transport", "memory", "--out", tmp_path
    assert command("align", inputs / "t.ttl", inputs / "l.ttl", *options).code == 0
    assert result_of(tmp_path)["shared"] == 1


@pytest.mark.parametrize(
    "text",
    [
        "a1,b1 # checked, twice\n# a2,b2\n",
        "teacher,learner,note,match\na1,b1,# 3,yes # so # is it, really\na2,b2,see # 4 and # 5,no\n",
        "teacher,learner\n#a2,b2\na1,b1\n",
        "note,teacher,learner,match\n#7,a1,b1,yes\n# a remark\nfine,a2,b2,yes\n#12 says,a2,b2,no\n",
        "confidence,teacher,learner\n#0.9,a2,b2\n0.8,a1,b1\n",
        "#,teacher,learner\n1,a1,b1\n",
        'teacher,learner,note,match\na1,b1,"one\n# two",yes\n',
    ],
)
def test_comments_are_told_from_cells(text):
    assert links(text) == [("a1", "b1")]


def test_an_answer_that_may_be_in_a_comment_is_an_error():
    with pytest.raises(InputError, match="line 2: 'no' may be an answer or part of a comment"):
        links("a1,b1,fine\na2,b2,see # 4,no\n")


@pytest.mark.slow
@pytest.mark.parametrize("header", ["", "subject_id,object_id,predicate_id\n"])
def test_a_small_archive_of_repeated_rows_takes_little_memory(tmp_path, header):
    text = header + "urn:a,urn:b,owl:sameAs\n" * 200_000
    (path := tmp_path / "links.csv.gz").write_bytes(gzip.compress(text.encode()))
    links("a,b\n")  # The imports are not measured.
    tracemalloc.start()
    found, (_, peak) = read_links(path), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(found.pairs) == 1 and peak < 8 * len(text)


def test_a_row_that_is_too_wide_is_refused():
    with pytest.raises(InputError, match="line 2: more than the limit of 256 columns"):
        links("a,b" + "," * 1000 + "\n" + "a," * 300)


def test_a_short_name_that_fits_two_of_the_teachers_individuals_links_neither(tmp_path):
    teacher = "<http://a.example/x> a :A . <http://b.example/x> a :B . <http://a.example/y> a :A ."
    teacher, learner = pair(tmp_path, teacher, "i:p a :C . i:q a :C .")
    (table := tmp_path / "links.csv").write_text("x,p\ny,q\n")
    settings = Settings(link=str(table))
    assert align(teacher, learner, settings, transport="memory").summary.shared == 1
