"""Choosing the mappings whose labels would teach the most, and keeping the answers."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from scipy.special import expit

from ..alignments.orientation import Pair, sides
from ..base.errors import InputError
from ..base.files import read_text, write_atomically
from ..base.tables import parse_rows, table_text
from ..ontologies.index import Bits, Floats, Ids
from .features import linear_features
from .label_tables import label_table
from .labels import CORRECT, UNKNOWN, UNSURE, WRONG, Labels, Truth, no_labels, truth_of
from .linear import caution, fit_correction
from .models import Model
from .priors import prior_of
from .recipes import require_extra
from .tables import Candidate, VoteTable

Reply = Literal["yes", "no", "skip", "undo", "quit"]

FORMAT = 1
_TITLE = "# ostend answers format "
_SAMPLE = 1000
_TRUTHS: dict[Reply, int] = {"yes": CORRECT, "no": WRONG, "skip": UNSURE}
_REPLIES: dict[int, Reply] = {truth: reply for reply, truth in _TRUTHS.items()}


@dataclass(frozen=True, slots=True)
class Question:
    number: int
    count: int
    candidate: Candidate
    probability: float


def ask(
    table: VoteTable,
    count: int,
    respondent: Callable[[Question], Reply] | Labels,
    *,
    labels: Labels | None = None,
    model: Model | None = None,
    path: Path | None = None,
    seed: int = 0,
) -> Labels:
    """Ask a function, or a reference, until there are `count` answers.

    Each answer is saved to `path` at once, and those already there count. A question depends only on the seed
    and the answers so far, so an interrupted run goes on as if it had never stopped.
    """
    require_extra()  # Now, not after the last answer.
    start, features = prior_of(table, labels, model), linear_features(table.votes)
    oracle = respondent.complete() if isinstance(respondent, Labels) else no_labels(table)
    askable = (start.fixed == UNKNOWN) & np.isin(np.arange(len(oracle)), list(_rows_by_pair(table).values()))
    if isinstance(respondent, Labels) and respondent.lists_wrong:
        askable &= respondent.truth != UNKNOWN
    answers = _read_answers(table, path) if path and path.exists() else {}
    while len(answers) < count:
        given = _truth(table, answers)
        if not len(open_rows := np.flatnonzero(askable & (given == UNKNOWN))):
            break
        training = np.where(given == UNKNOWN, start.training, given)
        rng = np.random.default_rng([seed, len(answers)])
        row = _most_useful(features, start.log_odds, training, open_rows, rng)
        if isinstance(respondent, Labels):
            reply = _REPLIES[int(oracle[row])]
        else:
            probability = _probability(features, start.log_odds, training, row)
            reply = respondent(Question(len(answers) + 1, count, table.candidates[row], probability))
        if reply == "quit":
            break
        if reply != "undo":
            answers[row] = _TRUTHS[reply]
        elif answers:
            answers.popitem()
        if path:
            write_atomically(path, _answers_tsv(table, answers))
    return Labels(_truth(table, answers))


def _rows_by_pair(table: VoteTable) -> dict[Pair, int]:
    """A saved answer names only its pair, so a pair that two pooled tasks share is asked about in one."""
    return {(c.source, c.target): row for row, c in enumerate(table.candidates)}


def _truth(table: VoteTable, answers: dict[int, int]) -> Truth:
    truth = no_labels(table)
    truth[list(answers)] = list(answers.values())
    return truth


def _most_useful(features: Floats, prior: Floats, training: Truth, open_rows: Ids, rng: np.random.Generator) -> int:
    """The candidate whose label would most reduce the variance of the doubtful predictions.

    That favours one that is both uncertain and like many others. A sample stands for the rest, so a question
    takes about as long on any table.
    """
    known: Bits = training >= WRONG
    weights, precision = fit_correction(features[known], prior[known], training[known] == CORRECT)
    rows = rng.choice(open_rows, min(_SAMPLE, len(open_rows)), replace=False)
    sample = features[rows]
    probabilities = expit(prior[rows] + sample @ weights)
    doubt = probabilities * (1 - probabilities)
    influence = sample @ np.linalg.inv(precision)
    stakes = (sample.T * doubt**3) @ sample
    gain = doubt * ((influence @ stakes) * influence).sum(axis=1) / (1 + doubt * (influence * sample).sum(axis=1))
    best = np.argmax((gain / gain.max()).round(9))  # Rounded, so that ties do not hang on the order of a sum.
    return int(rows[best])


def _probability(features: Floats, prior: Floats, training: Truth, row: int) -> float:
    """A candidate's probability, from the default model's linear part.

    The model is fitted again here, because the fit that chooses questions uses a smaller penalty.
    """
    known: Bits = training >= WRONG
    weights, _ = fit_correction(
        features[known], prior[known], training[known] == CORRECT, caution(int(known.sum()))
    )
    return float(expit(prior[row] + features[row] @ weights))


def _answers_tsv(table: VoteTable, answers: dict[int, int]) -> str:
    """Brackets and words keep a spreadsheet from reading an IRI or `=` as a formula."""
    rows = [("source", "relation", "target", "answer")]
    for row, truth in answers.items():
        c = table.candidates[row]
        rows.append((f"<{c.source}>", c.comparison.name.lower(), f"<{c.target}>", _REPLIES[truth]))
    return f"{_TITLE}{FORMAT}\n" + table_text(rows, "\t")


def _read_answers(table: VoteTable, path: Path) -> dict[int, int]:
    """In the order in which they were given, for undo."""
    text = read_text(path)
    title = text.partition("\n")[0].strip('"\t,; ')
    if title.startswith(_TITLE) and (found := title.removeprefix(_TITLE)) != str(FORMAT):
        raise InputError(f"{path} has format {found}, and this version of ostend reads {FORMAT}")
    rows = _rows_by_pair(table)
    saved = label_table(parse_rows(text, path), path, sides(rows))
    truth = truth_of(table.candidates, saved, path)
    answers = {}
    for cell in saved.correspondences:
        row = rows.get((str(cell.source), str(cell.target)))
        if row is None or truth[row] == UNKNOWN:
            raise InputError(f"{path} answers for {cell.source} and {cell.target}, which no matcher proposed")
        answers[row] = truth[row]
    return answers
