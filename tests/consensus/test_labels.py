import numpy as np
import pytest

from ostend.base.errors import InputError
from ostend.consensus import Labels, Recipe, merge, read_labels, read_votes
from ostend.consensus.labels import CORRECT, UNKNOWN, UNSURE, WRONG
from support.matchers import LEFT, RIGHT, write_pairs, write_task

PAIRS = [("Author", "Writer"), ("Author", "Chair"), ("Paper", "Article"), ("Topic", "Subject")]


@pytest.fixture
def labelled(tmp_path):
    table = read_votes([write_pairs(tmp_path / f"{name}.rdf", PAIRS) for name in "AB"])

    def labelled(text):
        (path := tmp_path / "labels.csv").write_bytes(text.encode())
        truth = read_labels(table, path).truth
        return {
            c.target.removeprefix(RIGHT): t for c, t in zip(table.candidates, truth, strict=True) if t != UNKNOWN
        }

    return labelled


@pytest.mark.parametrize(
    "text",
    [
        f"{LEFT}Author\t{RIGHT}Writer\tyes\n{LEFT}Author\t{RIGHT}Chair\tno\n{LEFT}Paper\t{RIGHT}Article\t?\n",
        f"<{LEFT}Author>,<{RIGHT}Writer>,1\n<{LEFT}Author>,<{RIGHT}Chair>,0\nPaper,Article,skip",
        "\ufeffChecked in May;;\r\n\r\nSource;Target;Correct\r\nAuthor;Writer;TRUE\r\n;;\r\nAuthor;Chair;FALSE\r\n"
        "Paper;Article;unsure\r\nTopic;Subject;\r\n",
        "# mine\nok?,note,Entity 2,Entity 1\nY,fine,r:Writer,l:Author\nN,,r:Chair,l:Author\n?,,r:Article,l:Paper\n",
        "mine,theirs,correct\nwriter,author,yes\nchair,author,no\narticle,paper,?\nUnknown,Stranger,yes\n",
        "source,target\nAuthor,Writer,yes\nAuthor,Chair,no\nPaper,Article,?\n",
        "Author,Writer,match\nAuthor,Chair,nomatch\nAuthor,Chair,nomatch\nPaper,Article,?\n",
        "Author,=,Writer,yes\nAuthor,=,Chair,no\nPaper,=,Article,?\n",
    ],
)
def test_tables_as_people_save_them(labelled, text):
    assert labelled(text) == {"Writer": CORRECT, "Chair": WRONG, "Article": UNSURE}


def test_two_columns_list_correct_mappings(labelled):
    assert labelled("Author,Writer\nPaper,Article\n") == {"Writer": CORRECT, "Article": CORRECT}


def test_sssom_denies_with_not(labelled):
    rows = (f"{LEFT}Author\tskos:exactMatch\t{rest}\n" for rest in (f"\t{RIGHT}Writer", f"Not\t{RIGHT}Chair"))
    text = "subject_id\tpredicate_id\tpredicate_modifier\tobject_id\n" + "".join(rows)
    assert labelled(text) == {"Writer": CORRECT, "Chair": WRONG}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Author,Writer,yes\nAuthor,Chair,nein\n", "line 2: the answer 'nein'"),
        ("Author,Writer,ja\nAuthor,Chair,nein\n", "line 1: the answer 'ja'"),
        ("Author,Writer,yes\nAuthor,Writer,no\n", "both correct and wrong"),
        (",Writer,yes\nPaper,Article,yes\n", "line 1: a source and a target are needed"),
        ("Author,Writer,1,0\nAuthor,Chair,0,1\n", "several columns"),
        ("Author,Article,yes\n", "no mapping that a matcher proposed"),
        (f"http://other#Author,{RIGHT}Writer,yes\n", "rewrites="),
        ("Dear all,\nsee you soon\n", "no row of it names"),
        ("source,target,answer\n", "holds no mapping"),
        ("source,target,answer\nAuthor,Writer,\n", "holds no mapping"),
    ],
)
def test_refusals_name_the_cause(labelled, text, cause):
    with pytest.raises(InputError, match=cause):
        labelled(text)


@pytest.fixture(scope="module")
def echoing(tmp_path_factory):
    """A good matcher, and two poor ones that often outvote it together."""
    skills = {"Good": (0.9, 0.02), "Poor": (0.3, 1.6), "Worse": (0.3, 1.6)}
    table = read_votes([write_task(tmp_path_factory.mktemp("echoing"), 300, skills=skills)])
    return table, read_labels(table)


def part(reference, rows):
    return Labels(np.where(rows, reference.complete(), UNKNOWN).astype(np.int8))


@pytest.mark.parametrize("kinds", [(CORRECT, WRONG), (CORRECT,)])
def test_a_partial_reference_improves_the_rest(echoing, kinds):
    table, reference = echoing
    rows = (np.random.default_rng(0).random(len(table.candidates)) < 0.25) & np.isin(reference.complete(), kinds)
    learned, correct = merge(table, labels=part(reference, rows)), reference.truth == CORRECT
    assert (learned.accepted == correct)[rows].all()
    assert (learned.accepted != correct)[~rows].sum() < 0.5 * (merge(table).accepted != correct)[~rows].sum()


def test_a_reference_of_only_the_easy_mappings_does_not_sink_clear_winners(table, reference):
    consensus = merge(table, labels=part(reference, (table.votes.counts == 4) & (reference.truth == CORRECT)))
    assert consensus.accepted[(table.votes.counts == 3) & merge(table).accepted].all()
    assert "one kind only" in consensus.notes[0]


def test_a_few_correct_labels_settle_only_themselves(table, reference):
    rows = (table.votes.counts == 1) & (reference.truth == CORRECT)
    consensus = merge(table, labels=part(reference, rows))
    assert 0 < rows.sum() < 20
    assert (consensus.accepted == merge(table).accepted | rows).all()


def test_labels_of_one_kind_that_cannot_be_used(table, reference):
    with pytest.raises(InputError, match="one kind only"):
        merge(table, labels=part(reference, reference.truth != CORRECT))
    with pytest.raises(InputError, match="one kind only"):
        merge(table, labels=reference, recipe=Recipe("decision-tree"))


def test_a_misspelt_label_is_named_and_not_dropped_in_silence(tmp_path):
    table = read_votes([write_pairs(tmp_path / f"{name}.rdf", PAIRS) for name in "AB"])
    (path := tmp_path / "labels.csv").write_text("Author,Writer,yes\nAuthor,Chiar,no\n")
    note = f"{path}: no matcher proposed 1 of its mappings, such as {LEFT}Author to {RIGHT}Chiar"
    assert note in merge(table, labels=read_labels(table, path)).notes


def test_a_correct_mapping_that_no_matcher_proposed_is_written(tmp_path):
    table = read_votes([write_pairs(tmp_path / f"{name}.rdf", PAIRS) for name in "AB"])
    rows = (
        f"Author,Writer,yes\nTopic,Article,yes\n{LEFT}Venue,{RIGHT}Place,yes\nPaper,Chair,no\nPaper,Artikel,yes\n"
    )
    (path := tmp_path / "labels.csv").write_text(rows)
    consensus = merge(table, labels=read_labels(table, path))
    added = [(cell.source, cell.target) for cell in consensus.alignment().correspondences if not cell.voters]
    assert added == [(LEFT + "Topic", RIGHT + "Article"), (LEFT + "Venue", RIGHT + "Place")]
    assert any("written although no matcher proposed them: 2" in note for note in consensus.notes)
