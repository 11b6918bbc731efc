"""A judge's answers about rows: which are asked, what is learned, and how they are recorded."""

import pytest

import ostend
from ostend.alignments.correspondences import Comparison
from ostend.alignments.matching.answer_model import AnswerModel, expected_changes
from ostend.alignments.matching.candidates import CandidateRow
from ostend.alignments.matching.decisions import Decision
from ostend.alignments.outline import OutlineEntry
from ostend.base.errors import InputError
from ostend.base.judges import TakeBack
from ostend.ontologies.model.concepts import Named
from support.dialogues import each, pair
from support.runs import command, result_of


def row(name, confidence, rejected=None, part="names"):
    rejected = confidence < 0.4 if rejected is None else rejected
    source, target = (Named(f"urn:{letter}") for letter in name.split("="))
    return CandidateRow(source, Comparison.EQUIVALENT, target, confidence, rejected=rejected, odds=((part, 5.0),))


def after(rows, answers, outlines=((), ()), by="judge"):
    keys = {name: row(name, 0).key for name in answers}
    standing = {
        keys[name]: Decision(keys[name], "accepted" if truth else "rejected", 1, by=by)
        for name, truth in answers.items()
    }
    found = AnswerModel(rows, lambda: outlines).reweighed(standing)
    return {f"{each.source.iri[4:]}={each.target.iri[4:]}": each for each in found}


def test_an_answer_is_passed_on_to_rivals():
    rows = [row("a=x", 0.6), row("a=y", 0.3), row("b=y", 0.2), row("c=x", 0.3)]
    assert not after(rows, {"a=x": False}, by="")["a=y"].rejected
    found = after(rows, {"c=x": True}, by="")
    assert found["a=x"].rejected and found["b=y"] == rows[2]


def test_an_answer_is_passed_on_to_neighbours():
    rows = [row("a=x", 0.1), row("b=y", 0.3), row("c=z", 0.3)]
    outlines = [[OutlineEntry(f"urn:{child}", "class", parents=(f"urn:{top}",))] for child, top in ("ba", "yx")]
    found = after(rows, {"a=x": True}, outlines, by="")
    assert not found["b=y"].rejected and found["c=z"] == rows[2]


def test_weights_are_learned_from_questions_and_not_from_rows_that_a_person_picked():
    rows = [row(f"{part}{n}=x{part}{n}", 0.5, part=part) for part in ("names", "outline") for n in range(5)]
    answers = {f"{part}{n}=x{part}{n}": part == "names" for part in ("names", "outline") for n in range(4)}
    found = after(rows, answers)
    assert found["names4=xnames4"].confidence > 0.7 and found["outline4=xoutline4"].rejected
    assert list(after(rows, answers, by="").values()) == rows


def test_the_rows_nearest_the_threshold_matter_most():
    rows = [row("a=x", 0.99), row("b=y", 0.45), row("c=z", 0.3), row("d=w", 0.03)]
    changes = expected_changes(rows)
    assert sorted(rows, key=lambda each: -changes[each.key])[:2] == rows[1:3]


@pytest.fixture
def sides(tmp_path):
    said = ":Cat rdfs:subClassOf :{} ; rdfs:label '{}' ; rdfs:comment '{}' ."
    names = each(["Dog", "Horse", "Sheep"], ":{n} a owl:Class .")
    pair(tmp_path, names + said.format("Pet", "cat", "It purrs."), names + said.format("Beast", "Cat", "A feline."))
    return tmp_path / "teacher.ttl", tmp_path / "learner.ttl"


class Model:
    name, labeller = "oracle|9000", "model"

    def __init__(self):
        self.questions = []

    def __call__(self, question):
        self.questions.append(question)
        name = question.iris[0].split("#")[1]
        return None if name == "Sheep" else name != "Dog" and question.iris[1].endswith(name)


def test_a_model_s_answers_are_decisions_in_its_name_and_are_not_asked_again(sides, tmp_path):
    result = ostend.align(*sides, judge=(model := Model()), ask=2, out=tmp_path / "run")
    assert len(model.questions) == 2 and result.seconds["learn"] > 0
    assert ostend.align(*sides, judge=model, ask=2, out=tmp_path / "run") == result
    result = ostend.align(*sides, judge=model, ask=20, out=tmp_path / "run")
    assert len({each.iris for each in model.questions}) == len(model.questions) == result.judges[0].count
    rows = result.to_frame().set_index("source_label")
    assert "Dog" not in rows.index and rows.loc["Sheep", "decided_by"] == ""
    assert rows.loc["Horse", ["decision", "decided_by"]].tolist() == ["accepted", "oracle|9000"]
    for name in ("decisions.sssom.tsv", "mappings.sssom.tsv"):
        text = (tmp_path / "run" / name).read_text()
        assert "model-labelled" in text and "9000" in text and "ManualMappingCuration" not in text
    again = ostend.align(*sides, decisions=tmp_path / "run/decisions.sssom.tsv")
    assert again.judges == result.judges and again.judges[0].labeller == "model"
    [card] = [
        each.text for each in model.questions if each.iris[0].endswith("Cat") and each.iris[1].endswith("Cat")
    ]
    assert all(text in card for text in ("It purrs.", "A feline.", "under: Pet", "under: Beast"))


def test_a_judge_may_take_back_stop_or_fail(sides, tmp_path):
    replies, asked = [False, TakeBack, True, ostend.StopAsking, False, ZeroDivisionError], []

    def judge(question):
        asked.append(question.iris)
        if not isinstance(reply := replies.pop(0), bool):
            raise reply
        return reply

    result = ostend.align(*sides, judge=judge, out=tmp_path / "run")
    assert asked[0] == asked[2] and [each.count for each in result.judges] == [1]
    with pytest.raises(ostend.OstendError, match="ZeroDivisionError"):
        ostend.align(*sides, judge=judge, out=tmp_path / "run")
    assert result_of(tmp_path / "run")["judges"][0]["count"] == 2
    with pytest.raises(InputError, match="needs somebody to ask"):
        ostend.align(*sides, ask=3)


def test_the_commands_take_a_judge_or_ask_in_the_terminal(sides, tmp_path, monkeypatch):
    (tmp_path / "row_judges.py").write_text("def doubter(question):\n    return False\n")
    monkeypatch.chdir(tmp_path)
    assert command("align", *sides, "--judge", "row_judges:doubter", "--ask", 1, "--out", "run").code == 0
    assert command("review", "run", "--judge", "row_judges:doubter", "--ask", 1).code == 0
    done = command("review", "run", "--ask", 1, typed="a\na\n")
    assert "1 of 1" in done.err and "2 of" not in done.err
    judges = [(each["by"], each["labeller"], each["count"]) for each in result_of(tmp_path / "run")["judges"]]
    assert judges == [("row_judges:doubter", "function", 2), ("terminal", "person", 1)]
    card = " ".join(command("review", "run", "--all", typed="s\n" * 9).err.split())
    assert "teacher's cat means It purrs. under Pet learner's Cat means A feline. under Beast" in card
