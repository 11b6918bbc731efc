import pytest

from ostend.base.names import similarity, terms, words


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("CD4+ TCells, type II", "cd 4 + t cells type 2"),
        ("CD4− T-cell", "cd 4 - t cell"),
        ("(-)-menthol", "- menthol"),
        ("pre- and post-op", "pre and post op"),
        ("tumour > 1,5 cm at -20", "tumour > 1.5 cm at -20"),
        ("1,000 URLs", "1000 urls"),
        ("hasPCMember_2nd", "has pc member 2"),
        ("Hodgkin's fifth", "hodgkin 5"),
        ("ÉditeurСтатья", "editeur статья"),
        ("chromosome X", "chromosome x"),
        ("Xi Jinping", "xi jinping"),
        ("كِتَاب ٣", "كتاب 3"),
        ("㈱梅西食品ABC", "株 梅西食品 abc"),
        ("हिन्दी भाषा", "हिन्दी भाषा"),
    ],
)
def test_a_name_is_read_as_words_numbers_and_signs(name, expected):
    assert words(name) == tuple(expected.split())


@pytest.mark.parametrize(
    ("first", "second"),
    [("दिन", "दान"), ("ข้าว", "ข่าว"), ("パン", "バン"), ("мой", "мои"), ("C++", "C#"), ("1.5 mg", "15 mg")],
)
def test_marks_and_signs_that_change_the_meaning_are_kept(first, second):
    assert words(first) != words(second)


def test_a_script_with_no_spaces_gives_pairs_of_letters():
    assert terms("林南食品 Ltd") == ("林南", "南食", "食品", "ltd")
    assert terms("水") == ("水",)


def test_names_with_different_numbers_are_not_alike():
    assert similarity(words("Room101"), words("Room102")) == 0
