import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

import ostend
from ostend.base.judges import TakeBack
from ostend.ontologies.cards import Cards
from ostend.ontologies.manchester import parse
from support.dialogues import SHARED, each, lines, papers, write
from support.dialogues import ostend as command

ROOT = Path(__file__).parents[2]
CARD = ROOT / "tests/inputs/interactive-card"


class Scripted:
    """Every third paper is accepted. It tells the truth, except where the script has something else."""

    def __init__(self, *script, stop_after=None, name="", labeller="function"):
        self.script, self.asked, self.stop_after = list(script), [], stop_after
        self.name, self.labeller = name, labeller

    def __call__(self, question):
        if len(self.asked) == self.stop_after:
            raise ostend.StopAsking
        self.asked.append(question.iris[0])
        answer = self.script.pop(0) if self.script else "truth"
        if answer is TakeBack:
            raise answer
        return int(question.iris[0].rpartition("x")[2]) % 3 == 0 if answer == "truth" else answer


@pytest.fixture(scope="module")
def kb(tmp_path_factory):
    return papers(tmp_path_factory.mktemp("papers"), 900)[1]


def test_a_function_teaches_through_the_audit_and_is_never_asked_twice(kb):
    result = ostend.teach(judge := Scripted(), kb, "Accepted")
    assert (result.status, result.definition, result.quality.basis) == ("agreed", "decision some Yes", "audit")
    assert min(result.quality.precision.lower_bound, result.quality.recall.lower_bound) >= 0.95
    assert len(set(judge.asked)) == len(judge.asked) == result.labels < 400
    assert result.kb.vocabulary.labels[result.new_class] == ("Accepted",)


def test_the_audit_finds_members_that_the_vocabulary_cannot_reach(kb):
    def judge(question):
        number = int(question.iris[0].rpartition("x")[2])
        return number % 3 == 0 or number % 10 == 1

    result = ostend.teach(judge, kb, "Accepted")
    assert result.status in ("approximate", "inexpressible") and result.quality.recall.estimate < 0.95


def test_any_sittings_by_any_judges_equal_one(kb, tmp_path):
    whole = ostend.teach(once := Scripted(), kb, "Accepted")
    judges = [Scripted(stop_after=7, name="first"), Scripted(stop_after=90, name="second"), Scripted(name="third")]
    results = [ostend.teach(judge, kb, "Accepted", out=tmp_path) for judge in judges]
    assert [each.status for each in results] == ["budget", "budget", "agreed"]
    assert [iri for judge in judges for iri in judge.asked] == once.asked
    assert results[-1].quality == whole.quality
    assert [(each.by, each.count) for each in results[-1].judges][:2] == [("first", 7), ("second", 90)]
    assert ostend.teach(Scripted(stop_after=0), kb, "Accepted", out=tmp_path) == results[-1]


def test_a_larger_budget_goes_on(kb, tmp_path):
    judge = Scripted()
    for budget in (10, 10, 25):
        assert ostend.teach(judge, kb, "Accepted", max_labels=budget, out=tmp_path).labels == budget
    assert len(judge.asked) == 25


def test_a_failing_judge_is_named_and_loses_nothing(kb, tmp_path):
    with pytest.raises(ostend.OstendError, match="judge sloppy gave 'yes', and not True, False or None"):
        ostend.teach(Scripted("truth", "truth", "yes", name="sloppy"), kb, "Accepted", out=tmp_path)
    assert [line["by"] for line in lines(tmp_path / "answers.jsonl")[1:]] == ["sloppy"] * 2
    with pytest.raises(ostend.OstendError, match="failed with ZeroDivisionError"):
        ostend.teach(lambda _: 1 / 0, kb, "Accepted", out=tmp_path)


def test_a_corrected_function_is_told_that_its_old_answers_stand(books, recwarn):
    for shelf in ("fiction", "fiction", "verse"):
        assert not recwarn
        result = ostend.teach(lambda q, shelf=shelf: f"\n  shelf {shelf}" in q.text, "shop.ttl", "Kind", out="run")
    assert result.definition == "shelf some FictionShelf"
    assert "has changed since it gave the answers" in str(recwarn.pop().message)


def test_undo_brings_the_question_back_and_cannot_tell_does_not(kb):
    judge = Scripted(True, TakeBack, None, stop_after=12)
    result = ostend.teach(judge, kb, "Accepted", positives=["x0"])
    assert judge.asked[2] == judge.asked[0] not in judge.asked[3:]
    assert result.labels == 1 + 9


def test_a_judge_that_knows_no_member_is_told_what_helps(books):
    with pytest.raises(ostend.InputError, match=r"none of the 32 answers found a member; .* positives="):
        ostend.teach(lambda _: False, "shop.ttl", "Atlas")


def test_a_rare_kind_is_found_early(tmp_path):
    kb = write(tmp_path, "learner", each(range(2000), "i:x{n} a :Common .") + each(range(6), "i:y{n} a :Rare ."))
    result = ostend.teach(lambda question: "#y" in question.iris[0], kb, "Few", max_labels=12)
    assert result.definition == "Rare"


def test_the_card_has_the_name_and_first_the_facts_that_matter():
    asked = []

    def judge(question):
        asked.append(question)
        return '"Coal"' in question.text

    ostend.teach(judge, CARD / "kb.ttl", "CoalPlant", positives=CARD / "pos.txt", negatives=CARD / "neg.txt")
    heading, _, kind, first, *_ = asked[0].text.split("\n  ")
    assert heading.startswith("Is Plant ") and heading.endswith(" a CoalPlant?")
    assert kind == "a Plant" and first.startswith("primary_fuel ")


def test_the_card_follows_links_as_far_as_the_definitions_do(tmp_path):
    facts = 'i:x :cites i:y . i:y a :Book ; :by i:z ; :year 1990 . i:z a :Poet ; :name "Zoe" . i:w :prize i:y .'
    vocabulary = ostend.load(write(tmp_path, "learner", facts)).vocabulary
    cards, x = Cards(vocabulary), vocabulary.index.ids[SHARED + "x"]
    assert cards.facts(x) == ["cites y (Book)"]
    definitions = [parse(text, vocabulary) for text in ("cites some (by some Poet)", "prize some Book")]
    assert cards.facts(x, definitions) == ["cites y (Book)", "  by Zoe (Poet)", "no prize"]


@pytest.mark.slow
def test_in_the_terminal_answers_are_kept_without_out(tmp_path):
    papers(tmp_path)

    def sitting(typed):
        return command("learn", "learner.ttl", "--interactive", "--json", typed=typed, cwd=tmp_path)

    first = sitting("x00\nx0\nx3\n\nwhat\nN\n")
    assert "did you mean" in first.stderr.lower() and "Type y, n" in first.stderr and "Article" in first.stderr
    assert (first.returncode, json.loads(first.stdout)["labels"]) == (0, 3)
    result = json.loads(sitting("y\nq\n").stdout)
    assert result["status"] == "fitted"
    assert result["judges"] == [{"by": "terminal", "labeller": "person", "count": 4}]


@pytest.mark.slow
def test_a_command_takes_a_judge_and_shows_its_run(books):
    Path("mine.py").write_text("def novel(question):\n    return '\\n  shelf fiction' in question.text\n")
    done = command("learn", "shop.ttl", "--judge", "mine:novel", "--name", "Novel", "--out", "run")
    assert done.returncode == 0 and "agreed" in done.stdout and "32 by mine:novel" in done.stdout
    assert "shelf some FictionShelf" in command("log", "show", "run").stdout
    assert command("log", "html", "run").returncode == 0
    assert "no effect" in command("learn", "shop.ttl", "--pos", "mine.py", "--ask", "3").stderr


@pytest.fixture
def chat_server():
    """It answers as a chat model would, from the card alone."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"]))
            card = request["messages"][-1]["content"]
            text = "**Yes.**" if "\n  shelf fiction" in card else "Not sure" if "Is keats" in card else "no"
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(
                json.dumps({"choices": [{"message": {"role": "assistant", "content": text}}]}).encode()
            )

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


@pytest.mark.slow
def test_the_language_model_example(books, chat_server, monkeypatch):
    address, requests = chat_server
    monkeypatch.setenv("OPENAI_BASE_URL", address)
    monkeypatch.setenv("OPENAI_API_KEY", "the-users-own")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    script = shutil.copy(ROOT / "examples/judges/language_model.py", ".")

    def run(*more):
        arguments = sys.executable, script, "shop.ttl", "Novel", "--model", "tiny", "--out", "run", *more
        return subprocess.run(arguments, capture_output=True, text=True, timeout=120)

    assert run("--address", "").returncode == 1 and not requests
    for _ in range(2):
        assert run("--address", address).stdout == "agreed: shelf some FictionShelf (32 by tiny (model-labelled))\n"
    assert requests == [("/v1/chat/completions", "Bearer none")] * 32
    answers = lines(Path("run/answers.jsonl"))[1:]
    assert {each["labeller"] for each in answers} == {"model"}
    assert [each["answer"] for each in answers].count("skip") == 1
