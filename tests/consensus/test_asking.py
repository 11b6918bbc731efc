import numpy as np
import pytest

from ostend.base.errors import InputError
from ostend.consensus import Labels, ask, merge, read_labels, read_votes
from ostend.consensus.labels import CORRECT, UNKNOWN, UNSURE, WRONG


def truthful(question):
    source, target = (iri.partition("#")[2] for iri in (question.candidate.source, question.candidate.target))
    return "yes" if source[1:] == target[1:] else "no"


def scripted(*replies, seen=None):
    remaining = iter(replies)

    def respond(question):
        if seen is not None:
            seen.append(question)
        return next(remaining, "quit")

    return respond


def test_an_interrupted_run_loses_nothing_and_goes_on_the_same(table, reference, tmp_path):
    def interrupted(question):
        if question.number == 8:
            raise KeyboardInterrupt
        return truthful(question)

    def resumed(question):
        assert question.number >= 8
        return truthful(question)

    with pytest.raises(KeyboardInterrupt):
        ask(table, 15, interrupted, path=tmp_path / "cut.tsv")
    ask(table, 15, resumed, path=tmp_path / "cut.tsv")
    ask(table, 15, reference, path=tmp_path / "whole.tsv")
    assert (tmp_path / "cut.tsv").read_text() == (tmp_path / "whole.tsv").read_text()


def test_undo_asks_again_also_after_a_restart(table, tmp_path):
    seen, path = [], tmp_path / "answers.tsv"
    ask(table, 5, scripted("undo", "skip", "yes", seen=seen), path=path)
    answers = ask(table, 5, scripted("undo", "no", seen=seen), path=path)
    assert seen[2] == seen[5]
    assert sorted(answers.truth[answers.truth != UNKNOWN]) == [UNSURE, WRONG]


def test_answers_survive_a_spreadsheet_and_serve_as_labels(table, reference, tmp_path):
    answers = ask(table, 12, reference, path=(path := tmp_path / "answers.tsv"))
    path.write_bytes(path.read_text().replace("\t", ";").replace("\n", "\r\n").strip().encode("utf-8-sig"))
    assert (ask(table, 12, scripted(), path=path).truth == answers.truth).all()
    assert (read_labels(table, path).truth == answers.truth).all()


def test_answers_of_another_format_are_left_alone(table, tmp_path):
    (path := tmp_path / "answers.tsv").write_text("# ostend answers format 2\n")
    with pytest.raises(InputError, match="has format 2"):
        ask(table, 1, truthful, path=path)


def test_nothing_is_asked_twice_or_when_it_is_known(table, reference):
    known = np.arange(len(table.candidates)) >= 4
    labels = Labels(np.where(known, reference.complete(), UNKNOWN).astype(np.int8))
    answers = ask(table, 1000, reference, labels=labels)
    assert ((answers.truth != UNKNOWN) == ~known).all()
    assert (merge(table, labels=labels, answers=answers).accepted == (reference.truth == CORRECT)).all()


def test_answers_of_one_kind_still_give_a_result(table):
    answers = ask(table, 3, scripted("no", "no", "no"))
    accepted = merge(table, answers=answers).accepted
    assert not accepted[answers.truth == WRONG].any()
    assert accepted[(table.votes.counts == 4) & (answers.truth == UNKNOWN)].all()


def test_chosen_questions_beat_random_ones_on_anatomy(data):
    table = read_votes([data / "matcher-votes/anatomy"])
    reference = read_labels(table)

    def f1(answers):
        return reference.score(merge(table, answers=answers).accepted).f1

    def at_random(seed):
        rows = np.random.default_rng(seed).permutation(len(table.candidates)) < 100
        return Labels(np.where(rows, reference.complete(), UNKNOWN).astype(np.int8))

    chosen = np.mean([f1(ask(table, 100, reference, seed=seed)) for seed in range(3)])
    assert chosen > max(0.94, np.mean([f1(at_random(seed)) for seed in range(3)]))


@pytest.mark.parametrize("replies", [(), ("yes", "yes"), ("no", "yes", "no")])
def test_a_question_shows_the_probability_that_quitting_would_give(table, replies):
    seen = []
    answers = ask(table, 5, scripted(*replies, seen=seen))
    row = table.candidates.index(seen[-1].candidate)
    assert seen[-1].probability == pytest.approx(merge(table, answers=answers).probabilities[row])
