import pytest

from ostend.base.errors import InputError
from ostend.base.tables import read_rows
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.reading.examples import read_examples
from ostend.ontologies.vocabulary import Vocabulary
from support.indexes import make_index

T = "http://example.org/t#"
NAMES = Vocabulary(
    make_index(
        {T + "Patient": [T + name for name in ("p1", "p2", "n1", "Paris,_Texas", "example_one", "zebra", "item7")]}
    ),
    {T + "p1": ("Lee, Ann",), T + "p2": ("Bo",)},
    {"": T, "t": T},
)


def read(folder, positives, negatives="n1"):
    for name, text in (("pos.txt", positives), ("neg.txt", negatives)):
        (folder / name).write_bytes(text.encode())
    found = read_examples(NAMES, folder / "pos.txt", folder / "neg.txt")
    return [[NAMES.index.individuals[individual].removeprefix(T) for individual in ids] for ids in found]


@pytest.mark.parametrize(
    "text",
    [
        f"{T}p1\n{T}p2",
        "\ufeffp1\r\np2\r\n",
        "p1\rp2\r",
        f"# mine\n\n <{T}p1>  # sure\n\nt:p2\n:p1\n",
        "Cohort\nIRI\np1\np2",
        "IRI\np1\np2",
        "Patients\np1\np2",
        "Positive examples, May 2024\n\npatient_id\np1\np2",
        "Ward 7 (draft)\nname\np1\np2",
        '"p1"\n"P2"',
        "'Lee, Ann'\nBo",
        "Lee, Ann\nBo",
        "p1, p2",
        "p1;\np2;\n;\n",
        "p1 p2",
        f"<{T}p1> <{T}p2>",
        "name;note\np1;seen, twice\np2;",
        'id,label\np1,"Lee, Ann"\np2,Bo',
        ",name\n0,p1\n1,p2",
        'sep=;\nnote;name\n"two\nlines";p1\nx;p2',
        "p1\t1\np2\t1",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path, text) == [["p1", "p2"], ["n1"]]


@pytest.mark.parametrize(
    "text", [f"{T}Paris,_Texas", f"<{T}Paris,_Texas>,x\n<{T}Paris,_Texas>,y", '"Paris,_Texas"']
)
def test_a_name_may_hold_a_comma(tmp_path, text):
    assert read(tmp_path, text)[0] == ["Paris,_Texas"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("p1\nzebar", "pos.txt, line 2: unknown individual zebar; did you mean zebra?"),
        ("zebar\np1", "line 1: unknown individual zebar; did you mean zebra?"),
        ("example_oen\np1", "line 1: unknown individual example_oen; did you mean example_one?"),
        ("p9\nname\np1", "line 1: unknown individual p9"),
        ("qqq\np1", "line 1: unknown individual qqq (if this is a heading, start the line with #)"),
        ("item\np1", "line 1: unknown individual item; did you mean item7?"),
        ("item_unheard_of\np1", "line 1: unknown individual item_unheard_of"),
        ("name\nqqq\np1", "line 2: unknown individual qqq"),
        (f"{T}name\np1", "line 1: unknown individual"),
        ("p1\nn1", "n1 is both a positive example"),
        ("", "names no positive example"),
        ("name\n# none yet", "names no positive example"),
        ("p1,zebra\np2,example_one", "columns 1 and 2 both name individuals"),
        ("name,label\np1,yes\np2,no", "marks both positives and negatives"),
        ('p1\n"p2\nzebra', "line 2: a quotation mark is never closed"),
        ("p\x001\x00", "not UTF-8"),
    ],
)
def test_errors(tmp_path, text, message):
    with pytest.raises(InputError) as error:
        read(tmp_path, text)
    assert message in str(error.value)


def test_negatives_may_be_empty_or_absent(tmp_path):
    assert read(tmp_path, "p1", "") == [["p1"], []]
    assert len(read_examples(NAMES, tmp_path / "pos.txt", None)[1]) == 0


def test_rows_keep_their_line_numbers(tmp_path):
    (path := tmp_path / "table.csv").write_bytes('# note\na; "b;c" ;\n\n<x:é;1>;"1\n2"\nz'.encode("latin-1"))
    rows = [(row.line, row.cells) for row in read_rows(path, "latin-1")]
    assert rows == [(2, ("a", "b;c")), (4, ("x:é;1", "1\n2")), (6, ("z",))]


def test_free_text_is_kept(tmp_path):
    (path := tmp_path / "table.csv").write_text("#12,Issue # 5,<b>")
    assert read_rows(path, verbatim=True)[0].cells == ("#12", "Issue # 5", "<b>")


@pytest.mark.parametrize(("name", "counts"), [("lymphography", (81, 67)), ("pyrimidine", (20, 20))])
def test_the_benchmarks_own_files(data, name, counts):
    folder = data / "sml-bench" / name
    found = read_examples(load(folder / f"{name}.owl").vocabulary, folder / "pos.txt", folder / "neg.txt")
    assert tuple(map(len, found)) == counts
