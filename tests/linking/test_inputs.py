"""Small inputs that are easy to link wrongly, under the default settings."""

import re
from pathlib import Path

import pytest

import ostend
from ostend.alignments.links import parse_link, shared

INPUTS = Path(__file__).parents[1] / "inputs"


def linked(name):
    links = ostend.link(INPUTS / name / "a.ttl", INPUTS / name / "b.ttl").links
    return {(link.teacher.rpartition("/")[2], link.learner.rpartition("/")[2]) for link in links}


def alike(name, spelling):
    """The pairs whose quoted values are the same once `spelling` has rewritten them."""
    ours, theirs = (
        {
            tuple(map(spelling, re.findall('"(.*?)"', line))): line.split()[0][1:]
            for line in (INPUTS / name / file).read_text(encoding="utf-8").splitlines()
            if line.startswith(":")
        }
        for file in ("a.ttl", "b.ttl")
    )
    return {(ours[values], theirs[values]) for values in ours.keys() & theirs.keys()}


@pytest.mark.parametrize(
    ("name", "count", "ignored"),
    [
        ("relatives-and-editions", 25, "$"),
        ("placeholder-values", 20, "$"),
        ("shared-word-links", 16, "$"),
        ("compact-dates", 24, "-"),
        ("unspaced-names", 24, "株式会社|㈱"),
        ("skos-labels-link", 12, "$"),
    ],
)
def test_only_the_same_records_link(name, count, ignored):
    right = alike(name, lambda text: re.sub(ignored, "", text))
    assert len(right) == count
    assert linked(name) == right


def test_each_site_links_to_the_one_beside_it():
    assert linked("link-coordinates") == {(f"a{n}", f"b{99 - n}") for n in range(40)}


@pytest.mark.parametrize("field", [":lat", ":x"])
def test_a_sign_counts(tmp_path, field):
    text = (INPUTS / "link-coordinates/a.ttl").read_text().replace(":latitude", field)
    (tmp_path / "a.ttl").write_text(text)
    mirrored = re.sub(r"(:a3\d .*?) (\d+\.\d+ ; :longitude) ", r"\1 -\2 -", text)
    (tmp_path / "b.ttl").write_text(mirrored.replace("a.example", "b.example"))
    links = ostend.link(tmp_path / "a.ttl", tmp_path / "b.ttl").links
    assert {link.learner for link in links} == {f"http://b.example/a{n}" for n in range(30)}


def test_a_placeholder_is_no_key():
    sides = [ostend.load(INPUTS / "placeholder-values" / file).vocabulary for file in ("a.ttl", "b.ttl")]
    for key in ("street", "postcode", "born"):
        assert len(shared(*sides, parse_link(f"key:{key}"))[0]) == 20
