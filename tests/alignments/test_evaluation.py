import json

import pytest
from click.testing import CliRunner

from ostend.alignments.correspondences import Alignment, Comparison, Correspondence
from ostend.alignments.evaluation import evaluate
from ostend.alignments.formats.alignment_format import alignment_xml
from ostend.base.errors import InputError
from ostend.cli import ostend
from ostend.ontologies.knowledge_base import load
from ostend.ontologies.model.concepts import TOP, Named, Role, Some

A, B = "http://a.org/a#", "http://b.org/b#"
FIRST = f"""@prefix : <{A}> . :Empty a <http://www.w3.org/2002/07/owl#Class> .
:ann a :Author, :Person ; :wrote :p1 ; :born 1970 . :bob a :Person ; :born 1980 . :p1 a :Paper . :own a :Author ."""
SECOND = f"""@prefix : <{B}> . :Void a <http://www.w3.org/2002/07/owl#Class> .
:ann a :Human, :Writer ; :year "1970" . :bob a :Human ; :year "1981" . :p1 a :Work ; :by :ann . :extra a :Work ."""
WRITER = Some(Role(B + "by", inverse=True), TOP)


def cell(source, symbol, target):
    return Correspondence(A + source, B + target if isinstance(target, str) else target, Comparison(symbol))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("evaluation")
    found = [cell("Person", "=", "Human"), cell("Paper", "=", "Human"), cell("Author", "=", "Writer")]
    expected = [found[0], cell("Paper", "=", "Work"), cell("Author", "=", WRITER), cell("born", "=", "year")]
    for name, text in {
        "a.ttl": FIRST,
        "b.ttl": SECOND,
        "found.rdf": alignment_xml(Alignment(tuple(found))),
        "reference.edoal": alignment_xml(Alignment(tuple(expected)), edoal=True),
    }.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture(scope="module")
def ontologies(folder):
    return load(folder / "a.ttl").vocabulary, load(folder / "b.ttl").vocabulary


@pytest.mark.parametrize(
    ("claim", "verdict", "counterexamples"),
    [
        (("Paper", "=", "Work"), "holds", ()),
        (("Author", "=", WRITER), "holds", ()),
        (("Author", "=", "Human"), "refuted", (A + "bob",)),
        (("Author", "<", "Human"), "holds", ()),
        (("Author", ">", "Human"), "refuted", (A + "bob",)),
        (("Author", "%", "Work"), "holds", ()),
        (("Author", "%", "Human"), "refuted", (A + "ann",)),
        (("wrote", "=", Role(B + "by", inverse=True)), "holds", ()),
        (("wrote", "<", "by"), "refuted", (f"{A}ann {A}p1",)),
        (("born", "=", "year"), "refuted", (f"{A}bob 1980", f"{A}bob 1981")),
        (("Empty", "=", "Void"), "untestable", ()),
        (("Empty", "<", "Human"), "untestable", ()),
        (("Person", "=", "Hmuan"), "untestable", ()),
        (("Person", "=", Some(Role(B + "yb"), TOP)), "untestable", ()),
        (("Person", "=", "by"), "untestable", ()),
        (("Person", "?", "Human"), "untestable", ()),
    ],
)
def test_a_correspondence_is_judged_on_shared_individuals_only(ontologies, claim, verdict, counterexamples):
    (check,) = evaluate(Alignment((cell(*claim),)), ontologies=ontologies, link="local-name").checks
    assert (check.verdict, check.counterexamples) == (verdict, list(counterexamples))


@pytest.mark.parametrize("source", [B + "Writer", WRITER])
def test_a_file_that_runs_the_other_way_is_turned_round(ontologies, source):
    alignment = Alignment((Correspondence(source, Named(A + "Person"), Comparison.NARROWER),))
    (check,) = evaluate(alignment, ontologies=ontologies, link="local-name").checks
    assert (check.verdict, check.relation, check.jaccard) == ("holds", Comparison.BROADER, 0.5)


def test_no_shared_individuals_says_which_link_would_work(folder, ontologies):
    result = evaluate(folder / "found.rdf", ontologies=ontologies)
    assert result.instances.shared == 0 and "link='local-name' would match 3" in result.notes[0]


def test_the_command(folder, tmp_path, monkeypatch):
    monkeypatch.chdir(folder)
    command = "evaluate found.rdf --reference reference.edoal --ontologies a.ttl b.ttl --link local-name"
    result = json.loads(CliRunner().invoke(ostend, f"{command} --json --out {tmp_path}").stdout)
    assert result == json.loads((tmp_path / "result.json").read_text())
    scored, tested = result["reference"], result["instances"]
    assert [scored[name] for name in ("precision", "recall", "f1")] == pytest.approx([1 / 3, 1 / 4, 2 / 7])
    assert {"source": A + "Author", "relation": "=", "target": "inverse by some owl:Thing"} in scored["missed"]
    assert (tested["holds"], tested["refuted"], tested["recovered"]) == (2, 1, {"found": 2, "testable": 4})
    shown = CliRunner().invoke(ostend, command).stdout
    assert "F1         0.286" in shown
    assert "Paper  =  Human  (1 and 2 members, 0 in common; see ann)" in shown


def test_the_command_needs_something_to_compare_with(folder):
    assert CliRunner().invoke(ostend, ["evaluate", str(folder / "found.rdf")]).exit_code == 2


def test_a_run_folder_stands_for_its_fullest_alignment(folder, tmp_path):
    (run := tmp_path / "run").mkdir()
    with pytest.raises(InputError, match=r"no alignment\.edoal or alignment\.rdf"):
        evaluate(run, reference=folder / "found.rdf")
    for name, source, count in (("alignment.rdf", "found.rdf", 3), ("alignment.edoal", "reference.edoal", 4)):
        (run / name).write_bytes((folder / source).read_bytes())
        command = ["evaluate", str(run), "--reference", str(run), "--json", "--out", str(tmp_path / name)]
        assert json.loads(CliRunner().invoke(ostend, command).stdout)["reference"]["correct"] == count


def test_the_owl_export_points_to_the_file_to_use(folder, tmp_path):
    (owl := tmp_path / "alignment.ttl").write_text(FIRST)
    with pytest.raises(InputError, match=r"is Turtle.*give an alignment in XML"):
        evaluate(owl, reference=folder / "found.rdf")
    owl.with_suffix(".edoal").touch()
    with pytest.raises(InputError, match=r"is Turtle.*give .*alignment\.edoal$"):
        evaluate(owl, reference=folder / "found.rdf")
