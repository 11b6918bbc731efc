import pytest

from ostend.base.errors import InputError
from ostend.ontologies.vocabulary import Vocabulary, local_name
from support.indexes import make_index

T, OTHER, OBO = "http://example.org/t#", "http://example.org/other#", "http://purl.obolibrary.org/obo/"
ODD = "http://example.org/t/Gr%C3%B6%C3%9Fe%20(x)/and"
INDEX = make_index(
    {
        T + "A": [T + "p1", T + "A"],
        OTHER + "A": [T + "conf%2FX"],
        ODD: [],
        T + "%C3%89diteur": [],
        OBO + "GO_0005634": [],
    }
)
LABELS = {OBO + "GO_0005634": ("nucleus",), T + "p1": ("Ann Lee", "Anna")}
NAMES = Vocabulary(INDEX, LABELS, {"": T, "other": OTHER})


@pytest.mark.parametrize(
    ("iri", "name"),
    [("http://a/b#c/d", "c/d"), ("http://a/b/c", "c"), ("http://a/b/", "b"), ("urn:isbn:123", "123"), ("x", "x")],
)
def test_local_name(iri, name):
    assert local_name(iri) == name


def test_a_shared_local_name_is_never_printed_or_read_bare():
    assert (NAMES.short(T + "A"), NAMES.short(OTHER + "A")) == (":A", "other:A")
    assert Vocabulary(INDEX).short(OTHER + "A") == f"<{OTHER}A>"
    with pytest.raises(InputError, match="A is ambiguous; write one of other:A, :A"):
        NAMES.find("A", "class")


def test_a_pun_is_found_as_each_kind():
    assert NAMES.find("A", "individual") == NAMES.find(":A", "class") == T + "A"


def test_keywords_are_quoted_and_codes_give_way_to_labels():
    assert (NAMES.short(ODD), NAMES.short(OBO + "GO_0005634")) == ("'and'", "'nucleus'")
    assert NAMES.find("'and'", "class") == ODD


@pytest.mark.parametrize("name", [T + "p1", f"<{T}p1>", ":p1", " p1 ", "P1", "Ann Lee", "'Anna'", "ann_lee"])
def test_every_spelling_of_a_name(name):
    assert NAMES.find(name, "individual") == T + "p1"


def test_percent_encoding_need_not_be_typed():
    assert NAMES.find("Éditeur", "class") == NAMES.find(T + "E\u0301diteur", "class") == T + "%C3%89diteur"
    assert NAMES.find("conf/X", "individual") == T + "conf%2FX"
    assert NAMES.label(T + "%C3%89diteur") == "Éditeur"


def test_an_iri_in_another_namespace_is_not_taken_for_its_local_name():
    with pytest.raises(InputError, match=r"did you mean :p1\?"):
        NAMES.find(OTHER + "p1", "individual")


def test_exact_case_wins_and_a_loose_match_must_be_the_only_one():
    names = Vocabulary(make_index({T + "C": [T + "ab", T + "AB"]}))
    assert names.find("AB", "individual") == T + "AB"
    with pytest.raises(InputError, match="ambiguous"):
        names.find("Ab", "individual")


@pytest.mark.parametrize(
    ("local", "label", "expected"),
    [
        ("Q5", "human", "'human'"),
        ("DOID_1612", "leaf spot", "'leaf spot'"),
        ("R8xK3mQz", "leaf spot", "'leaf spot'"),
        ("Q90", "Paris", "'Paris (Q90)'"),
        ("E21_Person", "Person", "E21_Person"),
        ("p1", "Shop p1", "p1"),
        ("Truck", "lorry", "Truck"),
    ],
)
@pytest.mark.parametrize("kind", ["class", "individual"])
def test_a_label_stands_for_a_code_and_parses_back(local, label, expected, kind):
    iri, other = T + local, T + "Q830149"
    index = make_index({iri: [T + "x"], other: []} if kind == "class" else {T + "C": [iri, other]})
    names = Vocabulary(index, {iri: (label,), other: ("Paris",)})
    assert names.short(iri) == expected
    assert names.find(expected, kind) == iri
