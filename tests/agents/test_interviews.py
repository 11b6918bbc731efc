import json

from ostend.agents import Settings
from ostend.agents.interactive import interview
from support.dialogues import lines, ostend, papers


class Scripted:
    """Answers truthfully about every third paper, except where the script says otherwise."""

    def __init__(self, kb, script):
        self.index, self.script, self.asked = kb.index, iter(script), []

    def first_members(self):
        return [self.index.ids["http://example.org/shared#x0"]]

    def show(self, definition, members, labels, errors):
        self.labels = labels

    def ask(self, individual, guess, *, settled):
        self.asked.append(individual)
        answer = next(self.script, None)
        is_member = int(self.index.individuals[individual].rpartition("x")[2]) % 3 == 0
        return ("yes" if is_member else "no") if answer == "truth" else answer


def held(kb, out, script):
    person = Scripted(kb, script)
    return interview(kb, None, None, Settings(), out, person), person


def test_a_few_answers_give_the_definition(tmp_path):
    result, _ = held(papers(tmp_path)[1], tmp_path / "run", ["truth"] * 8)
    assert (result.definition, result.finding.labels) == ("decision some Yes", 9)


def test_undo_brings_the_question_back_and_skip_does_not(tmp_path):
    result, person = held(papers(tmp_path)[1], tmp_path / "run", ["yes", "undo", "skip", "truth", "truth"])
    assert person.asked[2] == person.asked[0]
    assert person.asked[0] not in person.asked[3:]
    assert result.finding.labels == 3


def test_two_sittings_equal_one(tmp_path):
    kb = papers(tmp_path)[1]
    held(kb, tmp_path / "one", ["truth"] * 6)
    held(kb, tmp_path / "two", ["truth"] * 2)
    held(kb, tmp_path / "two", ["truth"] * 4)
    assert lines(tmp_path / "two/answers.jsonl") == lines(tmp_path / "one/answers.jsonl")


def test_in_the_terminal_answers_are_kept_without_out(tmp_path):
    papers(tmp_path)
    first = ostend(
        "learn", "learner.ttl", "--interactive", "--json", typed="x00\nx0\nx3\n\nwhat\nN\n", cwd=tmp_path
    )
    assert "did you mean" in first.stderr.lower()
    assert "Type y, n" in first.stderr
    assert "Article" in first.stderr
    assert json.loads(first.stdout)["labels"] == 3
    second = ostend("learn", "learner.ttl", "--interactive", "--json", typed="y\nq\n", cwd=tmp_path)
    assert json.loads(second.stdout)["labels"] == 4


def test_the_answers_are_cross_validated(tmp_path):
    result, _ = held(papers(tmp_path)[1], tmp_path / "run", ["truth"] * 20)
    assert result.status == "fitted"
    assert result.to_json()["cross_validation"] == {"folds": 5, "precision": 1, "recall": 1}
