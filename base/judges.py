"""The interface through which a function, a person or a language model answers questions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Labeller = Literal["person", "model", "function"]


@dataclass(frozen=True, slots=True)
class Question:
    """One question for a judge, which answers True, False or None for "cannot tell".

    >>> def judge(question):
    ...     return "  shelf fiction (FictionShelf)" in question.text.splitlines()
    >>> ostend.teach(judge, "shop.ttl", "Novel").definition
    'shelf some FictionShelf'
    """

    iris: tuple[str, ...]
    """One individual, or the teacher's and the learner's IRI of a row or a link."""
    text: str
    """The card that a person is shown: the question, and then the facts."""
    guess: bool | None = None
    """What ostend expects. It is not on the card, so that it cannot sway a judge that reads only the text."""
    basis: str = ""
    """What the guess rests on, such as the definition so far. It is not on the card either."""
    word: str = ""
    """In a society, the word that the question is about."""


Judge = Callable[[Question], bool | None]
"""A function from a question to its answer.

It may have a `name`, and a `labeller` of "person" or "model". Both are stored with each of its answers.
"""


class StopAsking(Exception):
    """A judge raises this to end the questions. The result rests on its answers so far.

    >>> def tired(question):
    ...     raise ostend.StopAsking
    >>> ostend.teach(tired, "shop.ttl", "Novel", positives=["emma"]).status
    'budget'
    """


class TakeBack(Exception):
    """A judge raises this to withdraw its last answer, and is then asked that question again."""
