"""The words by which files state a mapping's relation, and a person's answer to it."""

import math
import re
from dataclasses import replace
from typing import Literal

from ..correspondences import Comparison, Correspondence

ReviewAnswer = Literal["yes", "no", "unsure"]

ANSWER_HEADINGS = frozenset(
    """answer correct iscorrect verdict decision accept accepted match matches ismatch valid ok keep same review
    reviewed status checked confirmed approved""".split()  # noqa: SIM905
)
_ANSWERS: dict[ReviewAnswer, str] = {
    "yes": "yes y true t 1 1.0 1,0 + correct right accept accepted match ok keep same confirmed approved",
    "no": "no n false f 0 0.0 0,0 -1 - wrong incorrect reject rejected not nomatch denied deny different",
    "unsure": "? skip skipped unsure unknown maybe doubt doubted doubtful uncertain pending",
}
_RELATIONS = {
    Comparison.EQUIVALENT: "≡ equivalence equiv exactmatch equivalentclass equivalentproperty sameas",
    Comparison.NARROWER: "⊑ subsumed subsumedby broadmatch subclassof subpropertyof",
    Comparison.BROADER: "⊒ subsume subsumes narrowmatch superclassof",
    Comparison.DISJOINT: (
        "!= incompat incompatible disjointfrom disjointwith propertydisjointwith differentfrom nomatch"
    ),
    Comparison.CLOSE: "closematch",
    Comparison.OTHER: "relatedmatch",
}
_ANSWER_OF: dict[str, ReviewAnswer] = {word: answer for answer, words in _ANSWERS.items() for word in words.split()}
_COMPARISON_OF = {word: each for each, words in _RELATIONS.items() for word in words.split()} | {
    word: each for each in Comparison for word in (each.value, each.name.lower())
}


def plain(text: str) -> str:
    """A heading or a word, without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", text).casefold()


def answer_of(text: str) -> ReviewAnswer | None:
    return _ANSWER_OF.get(text.casefold()) or _ANSWER_OF.get(plain(text) if text[:1].isalpha() else "")


def comparison_of(text: str) -> Comparison | None:
    """From a symbol, a word, or a predicate such as skos:exactMatch."""
    text = text.lstrip("'")  # A spreadsheet keeps `=` from being a formula this way.
    return _COMPARISON_OF.get(text) or _COMPARISON_OF.get(plain(re.split("[:#/]", text)[-1]))


def confidence_of(text: str) -> float | None:
    try:
        value = float(text.replace(",", ".").removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def answered(cell: Correspondence, answer: ReviewAnswer) -> Correspondence:
    """Saying no to a denial does not make it a match, so that is only doubt."""
    if answer == "yes":
        return cell
    if answer == "no" and not cell.refuted:
        return replace(cell, refuted=True)
    return replace(cell, comparison=Comparison.UNSURE, refuted=False)
