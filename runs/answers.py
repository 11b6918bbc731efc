"""answers.jsonl: what judges have answered. Each answer is saved at once, and no question is put twice."""

import inspect
import json
import warnings
from collections import Counter
from typing import Literal, get_args

import numpy as np

from ..base.code_digests import digest
from ..base.errors import InputError, OstendError
from ..base.judges import Judge, Labeller, Question, StopAsking, TakeBack
from ..base.options import option
from ..base.plugins import stored_name
from ..base.records import Count, Record
from ..base.wording import excerpt
from .journal import Journal
from .manifest import FORMAT

ANSWERS = "answers.jsonl"
Subject = tuple[str, ...]
"""The IRIs that a question is about."""

_HEADER = json.dumps({"format": FORMAT})
_TRUTHS = {"yes": True, "no": False, "skip": None}
_WORDS: dict[bool | None, Literal["yes", "no", "skip"]] = {True: "yes", False: "no", None: "skip"}


class JudgeError(OstendError):
    """A judge failed, or gave something that is no answer."""


class Answer(Record):
    individual: str
    """The IRI, or the two of a pair with a space between."""
    answer: Literal["yes", "no", "skip", "undo"]
    by: str = "terminal"
    labeller: Labeller = "person"
    code: str = ""
    """A digest of the judge, if it is a plain function."""
    asked: bool = True
    """False for a member that the judge named of its own accord."""

    @property
    def truth(self) -> bool | None:
        return _TRUTHS[self.answer]


class AnswersBy(Record):
    """For result.json: how many of the answers one judge gave."""

    by: str
    labeller: Labeller
    count: Count

    @property
    def text(self) -> str:
        return f"{self.count:,} by {self.by}{' (model-labelled)' * (self.labeller == 'model')}"


def judge_name(judge: Judge) -> str:
    return str(getattr(judge, "name", "") or stored_name(judge))


class Answers:
    """The file keeps withdrawn answers too, so that it is only ever appended to."""

    def __init__(self, journal: Journal, judge: Judge) -> None:
        self.given: dict[Subject, Answer] = {}
        """Those that stand, oldest first."""
        self._journal, self._judge, self._name = journal, judge, judge_name(judge)
        self._labeller: Labeller = getattr(judge, "labeller", "function")
        if self._labeller not in get_args(Labeller):
            raise InputError(
                f"a judge's labeller is one of {', '.join(get_args(Labeller))}, not {self._labeller!r}"
            )
        self._code = digest(judge) if journal.path and inspect.isfunction(judge) else ""
        lines = journal.recover()
        if not lines:
            journal.append([_HEADER])
        elif lines[0] != _HEADER:
            raise InputError(f"{journal.path} is not a file of answers that this version of ostend can read")
        for number, line in enumerate(lines[1:], start=2):
            if line.strip():
                try:
                    self._apply(Answer.model_validate_json(line))
                except ValueError:
                    raise InputError(f"line {number} of {journal.path} is not an answer") from None
        if any(each.by == self._name and each.code not in ("", self._code) for each in self.given.values()):
            warnings.warn(
                f"{self._name} has changed since it gave the answers in {journal.path}, and they still stand; "
                f"to ask again, choose another {option('out')} folder",
                stacklevel=1,
            )

    def ask(self, question: Question) -> bool | None:
        """The stored answer, or else the judge's. It passes on StopAsking, and TakeBack once that is done."""
        if question.iris in self.given:
            return self.given[question.iris].truth
        try:
            truth = self._judge(question)
        except TakeBack:
            if self.given:
                self._add(next(reversed(self.given)), "undo")
            raise
        except StopAsking:
            raise
        except Exception as error:
            raise JudgeError(self._fault(question, f"failed with {type(error).__name__}: {error}")) from error
        if not (truth is None or isinstance(truth, bool | np.bool_)):
            raise JudgeError(self._fault(question, f"gave {excerpt(repr(truth))}, and not True, False or None"))
        truth = None if truth is None else bool(truth)
        self._add(question.iris, _WORDS[truth])
        return truth

    def volunteer(self, subject: Subject) -> None:
        self._add(subject, "yes", asked=False)

    def totals(self) -> list[AnswersBy]:
        counts = Counter[tuple[str, Labeller]]((answer.by, answer.labeller) for answer in self.given.values())
        return [AnswersBy(by=by, labeller=labeller, count=count) for (by, labeller), count in counts.items()]

    def _fault(self, question: Question, what: str) -> str:
        kept = f"; the answers so far are kept in {self._journal.path}" if self._journal.path else ""
        return f"asked about {' and '.join(question.iris)}, the judge {self._name} {what}{kept}"

    def _add(self, subject: Subject, word: Literal["yes", "no", "skip", "undo"], *, asked: bool = True) -> None:
        line = Answer(
            individual=" ".join(subject),
            answer=word,
            by=self._name,
            labeller=self._labeller,
            code=self._code,
            asked=asked,
        )
        self._journal.append([json.dumps(line.to_json())])
        self._apply(line)

    def _apply(self, line: Answer) -> None:
        if line.answer != "undo":
            self.given[tuple(line.individual.split(" "))] = line
        elif self.given:
            self.given.popitem()
