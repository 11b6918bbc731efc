import json
import subprocess
import sys
from typing import get_args

import pytest
from click.testing import CliRunner

from ostend.alignments.formats.reading import read_alignment
from ostend.base.errors import InputError
from ostend.cli import consensus
from ostend.consensus.recipes import Classifier
from support.matchers import LEFT, RIGHT, write_pairs, write_task


def run(*arguments, typed=None):
    return CliRunner().invoke(consensus.command, list(map(str, arguments)), input=typed, catch_exceptions=False)


def result(*arguments, typed=None):
    done = run(*arguments, "--json", typed=typed)
    assert done.exit_code == 0, done.stderr
    return json.loads(done.stdout)


def test_merge_writes_the_same_mappings_in_every_form(folder, tmp_path):
    document = result("merge", *(folder / "systems").iterdir(), "--out", tmp_path)
    assert document == json.loads((tmp_path / "result.json").read_text())
    assert (document["format"], document["command"], document["action"]) == (1, "consensus", "merge")
    rows = [row for row in document["candidates"] if row["accepted"]]
    listed = [(row["source"], row["target"], row["probability"], tuple(row["voters"])) for row in rows]
    assert len(listed) == document["accepted"] > 100
    for name in ("alignment.rdf", "mappings.sssom.tsv"):
        cells = read_alignment(tmp_path / name).correspondences
        assert [(cell.source, cell.target, cell.confidence, cell.voters) for cell in cells] == listed
    with pytest.raises(InputError, match="holds another run"):
        run("merge", folder, "--votes", "majority", "--out", tmp_path)


def test_a_reference_scores_but_neither_votes_nor_decides(folder):
    files = [*(folder / "systems").iterdir(), folder / "reference.rdf"]
    scored = result("merge", *files, "--reference", folder / "reference.rdf")
    assert scored["score"] == scored["baselines"]["competition-aware vote"]
    assert scored["accepted"] == result("merge", folder)["accepted"]


def test_a_reference_caught_by_a_pattern_casts_no_vote(folder):
    alone = result("merge", folder)
    caught = result("merge", *sorted((folder / "systems").iterdir()), folder / "reference.rdf")
    assert (caught["matchers"], caught["accepted"]) == (alone["matchers"], alone["accepted"])
    assert "reference.rdf is named as a reference, so it casts no vote" in caught["notes"][0]
    with pytest.raises(InputError, match=r"at least two matchers.*reference\.rdf is named as a reference"):
        run("merge", next((folder / "systems").iterdir()), folder / "reference.rdf")


def test_a_result_among_the_matchers_files_casts_no_vote(tmp_path):
    task = tmp_path / "task"
    task.mkdir()
    for name, pairs in (("A", ["ax", "by"]), ("B", ["ax", "cz"]), ("C", ["ax"])):
        write_pairs(task / f"{name}.rdf", pairs)
    first = result("merge", task, "--votes", 1, "--out", task)
    assert result("merge", task, "--votes", 1, "--out", task)["candidates"] == first["candidates"]
    again = result("merge", *task.glob("*.rdf"))
    assert ([matcher["name"] for matcher in again["matchers"]], again["accepted"]) == (["A", "B", "C"], 1)
    on_purpose = result("merge", task / "alignment.rdf", write_pairs(tmp_path / "D.rdf", ["by", "cz"]))
    assert on_purpose["accepted"] == 2


def test_asking_in_the_terminal_and_again_for_more(folder, tmp_path):
    first = result("merge", folder, "--ask", 5, "--out", tmp_path, typed="Y\nwhat\n\nno\n")
    assert first["answers"] == {"wanted": 5, "given": 2, "correct": 1, "wrong": 1, "unsure": 0}
    more = run("merge", folder, "--ask", 6, "--out", tmp_path, typed="s\nq\n")
    assert "3 of 6" in more.stderr and "2 of 6" not in more.stderr
    assert "3 of 6 questions answered: 1 yes, 1 no, 1 skipped" in more.stdout


def test_pooled_folders_through_every_command(tmp_path):
    tasks = [write_task(tmp_path / name, 60, left=f"http://{name}#") for name in ("one", "two")]
    assert result("merge", *tasks, "--ask", 10, "--oracle")["answers"]["given"] == 10
    assert result("cv", *tasks, "--folds", 3, "--out", tmp_path / "cv")["score"]["expected"] == 120
    parts = [read_alignment(tmp_path / "cv" / f"alignment{task}.rdf") for task in ("", ".one", ".two")]
    assert parts[0].correspondences == parts[1].correspondences + parts[2].correspondences
    assert "Trained on" in run("train", tasks[0], "--out", tmp_path / "model").stdout
    assert result("merge", tasks[1], "--model", tmp_path / "model", "--reference")["score"]["f1"] > 0.88


def test_a_rewrite_mends_a_namespace(tmp_path):
    files = [write_pairs(tmp_path / "A.rdf", ["ax", "by"]), write_pairs(tmp_path / "B.rdf", ["ax"], "http://old#")]
    with pytest.raises(InputError, match=f"rewrites=.'http://old#': '{LEFT}'"):
        run("merge", *files)
    assert result("merge", *files, "--rewrite", f"http://old#={LEFT}")["accepted"] == 1


def test_names_stay_text(tmp_path):
    files = [write_pairs(tmp_path / f"{name}.rdf", [("[red]a\x9b2J", "x")]) for name in ("[bold]A", "B\x1b[2J")]
    done = run("merge", *files, "--ask", 1, "--out", tmp_path / "out", typed="s\n")
    for text in (done.stdout, done.stderr):
        assert "[bold]A" in text and "[red]a" in text
        assert "\x1b" not in text and "\x9b" not in text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("merge", "--votes", 2, "--labels", "reference"), "cannot be combined"),
        (("merge", "--oracle"), "ask=100"),
        (("merge", "--grid"), "give labels= or ask="),
        (("merge", "--labels", "absent.csv"), "holds no file named absent.csv"),
        (("cv", "--by-task"), "two task folders"),
        (("cv", "--folds", 5000), "too few for 5000 folds"),
    ],
)
def test_bad_options_leave_no_folder(folder, tmp_path, arguments, cause):
    with pytest.raises(InputError, match=cause):
        run(arguments[0], folder, *arguments[1:], "--out", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_the_help_lists_every_classifier():
    assert get_args(Classifier) == consensus._CLASSIFIERS


@pytest.mark.slow
def test_only_learning_needs_the_extra(folder):
    program = "import sys; sys.modules.update(sklearn=None, imblearn=None); from ostend.cli import main; main()"
    merged, validated = (
        subprocess.run([sys.executable, "-c", program, "consensus", action, folder], capture_output=True, text=True)
        for action in ("merge", "cv")
    )
    assert (merged.returncode, validated.returncode) == (0, 1)
    assert validated.stderr.endswith('pip install ".[consensus]" in the checkout\n')


MEMBERS = {
    LEFT: {"Same": range(6), "Most": range(5), "Few": range(2), "Low": range(4), "Empty": ()},
    RIGHT: {"Same": range(6), "All": range(8), "High": range(3, 8), "First": range(4), "Void": ()},
}
PROPOSED = {"A": "Same,Same Most,All Few,All Low,High Empty,Void", "B": "Few,All Low,High Empty,Void Most,Void"}


def ontology(path, namespace):
    owl = "http://www.w3.org/2002/07/owl#"
    lines = [f"<{namespace}{name}> a <{owl}Class> ." for name in MEMBERS[namespace]]
    lines += [f"<urn:i:{n}> a <{owl}NamedIndividual> ." for n in range(8)]
    lines += [f"<urn:i:{n}> a <{namespace}{name}> ." for name, ids in MEMBERS[namespace].items() for n in ids]
    path.write_text("\n".join(lines))
    return path


@pytest.fixture
def checked(tmp_path):
    files = [
        write_pairs(tmp_path / f"{m}.rdf", [p.split(",") for p in text.split()]) for m, text in PROPOSED.items()
    ]
    return files, [ontology(tmp_path / "left.ttl", LEFT), ontology(tmp_path / "right.ttl", RIGHT)]


def outcomes(document):
    return {
        f"{row['source'].removeprefix(LEFT)},{row['target'].removeprefix(RIGHT)}": (
            row["verdict"]["kind"], row["accepted"], row["decided_by"],
        )
        for row in document["candidates"]
    }  # fmt: skip


@pytest.mark.parametrize(("order", "transport"), [(1, "xmpp"), (-1, "memory")])
def test_the_agents_decide_what_they_can_test(checked, order, transport):
    files, ontologies = checked
    document = result("merge", *files, "--agents", *ontologies[::order], "--transport", transport)
    assert outcomes(document) == {
        "Same,Same": ("supported", True, "overlap"),
        "Most,All": ("narrower", True, "overlap"),
        "Few,All": ("narrower", False, "overlap"),
        "Low,High": ("refuted", False, "overlap"),
        "Empty,Void": ("untestable", True, "votes"),
        "Most,Void": ("untestable", False, "votes"),
    }


@pytest.mark.parametrize("order", [1, -1])
def test_a_refutation_shows_individuals_and_a_definition(checked, order):
    files, ontologies = checked
    arguments = ("merge", *files, "--agents", *ontologies[::order], "--transport", "memory", "--overlap", 0.9)
    document = result(*arguments)
    (verdict,) = (row["verdict"] for row in document["candidates"] if row["verdict"]["kind"] == "refuted")
    assert (verdict["definition"], verdict["jaccard"]) == ("First", 0.125)
    assert "urn:i:0" in verdict["counterexamples"] and "urn:i:3" not in verdict["counterexamples"]
    assert outcomes(document)["Most,All"] == ("narrower", False, "overlap")
    assert "Low ≡ First" in run(*arguments).stdout


def test_a_key_follows_the_order_in_which_the_ontologies_are_given(tmp_path):
    files = [write_pairs(tmp_path / f"{name}.rdf", ["AB"]) for name in ("one", "two")]
    for name, base, kind, key in (("left", LEFT, "A", "code"), ("right", RIGHT, "B", "serial")):
        facts = (
            f'<urn:{name}:{n}> a <{base}{kind if n < 4 else "Other"}> ; <{base}{key}> "k{n}" .' for n in range(9)
        )
        (tmp_path / f"{name}.ttl").write_text("\n".join(facts))
    agents = ("--agents", tmp_path / "right.ttl", tmp_path / "left.ttl", "--link", "key:serial=code")
    verdict = result("merge", *files, *agents, "--transport", "memory")["candidates"][0]["verdict"]
    assert (verdict["kind"], verdict["support"]) == ("supported", 4)


def test_an_ontology_of_another_task_is_named(checked, tmp_path):
    files, (left, _) = checked
    (other := tmp_path / "other.ttl").write_text(f"<urn:i:0> a <{RIGHT}Unrelated> .")
    with pytest.raises(InputError, match=r"other\.ttl has none of the matchers' classes"):
        run("merge", *files, "--agents", left, other, "--transport", "memory")


def test_an_ontology_that_only_mentions_the_right_one_is_named(checked, tmp_path):
    files, (left, _) = checked
    (other := tmp_path / "other.ttl").write_text(f"<urn:i:0> a <{RIGHT}Same> .")
    notes = result("merge", *files, "--agents", left, other, "--transport", "memory")["notes"]
    assert any(note.startswith(f"{other} lacks 3 of the 4 ") and note.endswith(f"{RIGHT}All") for note in notes)


def test_a_mapping_that_would_merge_two_classes_is_dropped_with_its_reason(tmp_path):
    pairs = [("Paper", "Text"), ("Document", "Text")]
    files = [write_pairs(tmp_path / f"{name}.rdf", pairs[:count]) for name, count in (("A", 2), ("B", 1))]
    below = f"<{LEFT}Paper> <http://www.w3.org/2000/01/rdf-schema#subClassOf> <{LEFT}Document> ."
    for name, kind, axiom in (("left", f"{LEFT}Paper", below), ("right", f"{RIGHT}Text", "")):
        (tmp_path / f"{name}.ttl").write_text("\n".join([axiom, *(f"<urn:i:{n}> a <{kind}> ." for n in range(8))]))
    arguments = (
        "merge",
        *files,
        "--agents",
        tmp_path / "left.ttl",
        tmp_path / "right.ttl",
        "--transport",
        "memory",
    )
    assert outcomes(result(*arguments)) == {
        "Paper,Text": ("supported", True, "overlap"),
        "Document,Text": ("supported", False, "coherence"),
    }
    (line,) = (line for line in run(*arguments).stdout.splitlines() if "dropped for coherence: it would" in line)
    assert "Document" in line and "Paper" in line


def test_a_labelled_mapping_that_the_repair_drops_keeps_its_label(tmp_path):
    pairs = [("Paper", "Text"), ("Review", "Text")]
    *files, labels = (write_pairs(tmp_path / f"{name}.rdf", pairs) for name in ("A", "B", "labels"))
    apart = f"<{LEFT}Paper> <http://www.w3.org/2002/07/owl#disjointWith> <{LEFT}Review> ."
    for name, kind, axiom in (("left", f"{LEFT}Paper", apart), ("right", f"{RIGHT}Text", "")):
        (tmp_path / f"{name}.ttl").write_text("\n".join([axiom, *(f"<urn:i:{n}> a <{kind}> ." for n in range(8))]))
    agents = ("--agents", tmp_path / "left.ttl", tmp_path / "right.ttl", "--transport", "memory")
    rows = result("merge", *files, *agents, "--labels", labels)["candidates"]
    assert sorted((row["decided_by"], row["label"]) for row in rows) == [("coherence", True), ("label", True)]
