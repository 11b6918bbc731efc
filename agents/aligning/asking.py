"""Putting an alignment's rows to a judge."""

from numbers import Integral
from typing import TYPE_CHECKING

from ...alignments.entities import iri_of, minted_iri
from ...alignments.matching.candidates import RowKey
from ...alignments.matching.decisions import latest
from ...base.errors import InputError
from ...base.judges import Judge, Labeller, Question, StopAsking, TakeBack
from ...base.options import option
from ...runs.alignment_results import AlignmentResult
from ...runs.answers import Answers, judge_name
from ...runs.journal import Journal
from ...runs.row_cards import card

if TYPE_CHECKING:
    from .review import Review

USUAL_QUESTIONS = 20


def check_questions(judge: Judge | None, count: int | None) -> None:
    if judge is None and count:
        raise InputError(f"{option('ask')} needs somebody to ask; give {option('judge')}")
    if judge is not None and not callable(judge):
        raise InputError(f"{option('judge')} must be a function from a question to True, False or None")
    if count is not None and (isinstance(count, bool) or not isinstance(count, Integral) or count < 0):
        raise InputError(f"{option('ask')} must be a whole number from 0, not {count!r}")


def with_answers(result: AlignmentResult, judge: Judge | None, count: int | None) -> AlignmentResult:
    """Once the judge has given `count` answers. Those that the run has count, so a repeat asks nothing."""
    if judge is None:
        return result
    given = sum(each.count for each in result.summary.judges if each.by == judge_name(judge))
    if (wanted := (USUAL_QUESTIONS if count is None else count) - given) <= 0:
        return result
    review = result.review()
    try:
        review.ask(judge, wanted)
    finally:
        reverse, result = result.reverse, review.export()
        result.reverse = reverse
    return result


def ask_judge(review: "Review", judge: Judge, count: int) -> None:
    """The review keeps the answers, as decisions. "Cannot tell" is kept as a withdrawal in the judge's name."""
    name = judge_name(judge)
    labeller: Labeller = getattr(judge, "labeller", "function")
    asked: list[RowKey] = []
    while len(asked) < count:
        passed = {key for key, decision in latest(review.decisions).items() if decision.by == name}
        if (found := next((each for each in review.questions() if each[0] not in passed), None)) is None:
            return
        key, row, is_in = found
        question = Question((row.source, iri_of(key[2]) or minted_iri(key[2])), card(row), is_in)
        try:
            truth = Answers(Journal(), judge).ask(question)
        except StopAsking:
            return
        except TakeBack:
            if asked:
                review.record(asked.pop(), "withdrawn")
            continue
        review.record(key, "withdrawn" if truth is None else "accepted" if truth else "rejected", name, labeller)
        asked.append(key)
