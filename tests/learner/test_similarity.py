import pytest

from ostend.base.names import similarity, words
from ostend.learner.validation.similarity import Neighbour, neighbours, rank_ties
from ostend.ontologies.model.concepts import BOTTOM, Named
from support.indexes import make_index

EX = "http://example.org/learner#"


def test_each_overlapping_class_is_compared_on_named_members():
    types = {"New": "abcd", "Same": [*"abcd", "_:x"], "Wide": "abcdef", "Part": "ab", "Cross": "de", "Apart": "fg"}
    assert neighbours(make_index(types), Named("New")) == [
        Neighbour("New", "equivalent", 1),
        Neighbour("Same", "equivalent", 1),
        Neighbour("Wide", "narrower", 4 / 6),
        Neighbour("Part", "broader", 2 / 4),
        Neighbour("Cross", "overlapping", 1 / 5),
    ]
    assert neighbours(make_index(types), BOTTOM) == []


def name_similarity(first, second):
    return similarity(words(first), words(second))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("AcceptedPaper", "accepted_paper"),
        ("PCMember", "Member-PC"),
        ("Éditeur", "editeur"),
        ("hasAuthor", "author"),
        ("Web site", "website"),
        ("Статья", "статья"),
    ],
)
def test_spellings_of_one_name_are_the_same(first, second):
    assert name_similarity(first, second) > 0.9


def test_near_names_score_between_equal_and_unrelated_ones():
    assert 1 > name_similarity("Organisation", "Organization") > name_similarity("Paper", "RegularPaper") > 0
    assert name_similarity("Institution", "Éditeur") == name_similarity("", "A") == name_similarity("_", "_") == 0


def ranked(taught, tied, labels=None):
    index = make_index({EX + "Éditeur": "ab"}, superclasses={EX + "Éditeur": [EX + "Institution"]})
    return [iri.removeprefix(EX) for iri in rank_ties(index, taught, [EX + name for name in tied], labels or {})]


def test_ties_go_to_the_nearest_name_and_then_to_the_most_specific_class():
    tied = ["Institution", "Éditeur"]
    assert ranked("http://example.org/teacher/Institution", tied) == ["Institution", "Éditeur"]
    assert ranked("http://example.org/teacher#Publisher", tied) == ["Éditeur", "Institution"]
    assert ranked("urn:x:%C3%89diteur", ["A", "editeur"]) == ["editeur", "A"]


def test_labels_stand_in_for_opaque_names():
    assert ranked("urn:x:Publisher", ["Éditeur", "c17"], {EX + "c17": ("publisher",)}) == ["c17", "Éditeur"]
    assert ranked("urn:x:c1", ["Éditeur", "Institution"], {"urn:x:c1": ("institution",)})[0] == "Institution"
