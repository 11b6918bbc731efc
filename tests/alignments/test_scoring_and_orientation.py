import pytest

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.orientation import conformed, reconciled, rewritten
from ostend.alignments.scoring import Score, score
from ostend.base.errors import InputError
from ostend.ontologies.model.concepts import Named


def alignment(text, left="http://a#", right="http://b#"):
    cells = (
        Correspondence(left + source, right + target, Comparison(sign)) for source, sign, target in text.split()
    )
    return Alignment(tuple(cells))


def test_recall_is_over_the_whole_reference_and_unsure_pairs_do_not_count():
    found = score(alignment("a=a b=b c<c d=x"), alignment("a=a b?b c=c d=d e=e"))
    assert found == Score(correct=1, found=3, expected=4)
    assert (found.precision, found.recall, found.f1) == pytest.approx((1 / 3, 1 / 4, 2 / 7))


def test_a_class_is_the_same_as_its_iri_and_a_refuted_mapping_is_not_found():
    cells = (
        Correspondence(Named("http://a#a"), "http://b#a"),
        Correspondence("http://a#b", "http://b#b", refuted=True),
    )
    assert score(Alignment(cells), alignment("a=a b=b")) == Score(1, 1, 2)


def test_nothing_scores_zero():
    assert (Score().precision, Score().recall, Score().f1) == (0, 0, 0)


def test_the_minority_is_turned_round_with_its_relations():
    swapped = alignment("x=a y<b z=c", "http://b#", "http://a#")
    first, second, _ = reconciled([swapped, alignment("a=x"), alignment("d=w")], ["one", "two", "three"])
    assert first.correspondences == alignment("a=x b>y c=z").correspondences
    assert "swapped" in first.notes[0]
    assert second == alignment("a=x")


def test_a_swap_is_seen_when_both_sides_share_a_namespace():
    straight = alignment("a=x b=y", right="http://a#")
    turned = conformed(alignment("x=a y=b", right="http://a#"), straight, "it")
    assert turned.correspondences == straight.correspondences


def test_letter_case_in_a_namespace_is_repaired():
    repaired = conformed(alignment("a=x", right="http://B#"), alignment("a=x"), "it")
    assert repaired.correspondences == alignment("a=x").correspondences
    assert repaired.notes == ("http://B# was read as http://b#",)


def test_another_namespace_is_named_with_the_rewrite_that_mends_it():
    stray = alignment("a=x b=y", right="https://b.org/")
    with pytest.raises(InputError, match=r"it uses the namespace .* rewrites={'https://b.org/': 'http://b#'}"):
        conformed(stray, alignment("a=x b=y"), "it")
    assert rewritten(stray, {"https://b.org/": "http://b#"}) == alignment("a=x b=y")


def test_a_file_of_another_task_is_refused():
    with pytest.raises(InputError, match="another task"):
        conformed(alignment("a=p", right="http://c#"), alignment("a=x"), "it")
