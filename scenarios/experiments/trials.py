"""One dialogue of an experiment: bend the two sides, let them talk, and score each definition."""

import time
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from ...agents.api import simulate
from ...agents.teacher.syllabus import Syllabus
from ...alignments.scoring import Score
from ...base.errors import InputError, OstendError
from ...learner.validation.loop import Round
from ...ontologies.index import Bits, Index
from ...ontologies.index.extensions import extension
from ...ontologies.index.variations import without_facts
from ...ontologies.model.concepts import length
from ...ontologies.spelling import excerpt
from .design import Condition
from .problems import Problem

Row = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    problem: str
    target: str
    condition: Condition
    seed: int


@dataclass(frozen=True, slots=True)
class Outcome:
    final: Row = field(default_factory=dict)
    curve: list[Row] = field(default_factory=list)
    """A row for each new definition, with the number of labels that it was learned from."""
    error: str = ""


@dataclass(frozen=True, slots=True)
class Setting:
    """A trial's world. Its arrays have a bit for each linked individual."""

    truth: Bits
    taught: Bits
    shared: Bits
    learner: Index


def run_trial(problem: Problem, trial: Trial) -> Outcome:
    """Never raises: whatever goes wrong is the outcome of this trial alone."""
    try:
        return _dialogue(problem, trial)
    except Exception as error:
        cause = str(error) if isinstance(error, OstendError) else f"{type(error).__name__}: {error}"
        return Outcome(error=excerpt(cause, 500))


def setting_of(problem: Problem, trial: Trial) -> Setting:
    """Each change has its own random stream, so conditions that differ in one share their luck in the rest."""
    condition = trial.condition
    noise_rng, shared_rng, missing_rng = np.random.default_rng([trial.seed, 3]).spawn(3)
    truth = np.isin(problem.linked[0], problem.members(trial.target, trial.seed))
    flips = min(round(condition.noise * np.count_nonzero(truth)), np.count_nonzero(~truth))
    taught = truth.copy()
    for side in (truth, ~truth):
        taught[noise_rng.permutation(np.flatnonzero(side))[:flips]] ^= True
    shared = shared_rng.permutation(len(truth)) < round(condition.shared * len(truth))
    index = problem.learner.index
    learner = without_facts(index, condition.missing, missing_rng) if condition.missing else index
    return Setting(truth, taught, shared, learner)


def _dialogue(problem: Problem, trial: Trial) -> Outcome:
    setting, (teacher_ids, learner_ids) = setting_of(problem, trial), problem.linked
    if not (setting.taught & setting.shared).any():
        raise InputError("no member of the class is among the shared individuals")
    settings = trial.condition.settings(problem.link, trial.seed)
    syllabus = Syllabus(problem.teacher.vocabulary(), settings, knows=teacher_ids[setting.shared])
    syllabus.offer_members(problem.targets[trial.target].iri, teacher_ids[setting.taught])
    rounds: list[Round] = []
    began = time.thread_time()
    (finding,) = simulate(syllabus, problem.learner.vocabulary(setting.learner), on_round=rounds.append)
    seconds = time.thread_time() - began

    @cache
    def scores(definition: Any) -> Row:
        as_seen = extension(setting.learner, definition)[learner_ids]
        in_truth = extension(problem.learner.index, definition)[learner_ids]
        return {
            "length": length(definition),
            **_measures("", as_seen[setting.shared], setting.taught[setting.shared]),
            **_measures("true_", in_truth, setting.truth),
        }

    assert finding.expression is not None  # Only a property can be left with none.
    stages = [(round_.number, max(0, round_.labels - round_.answered), round_.definition) for round_ in rounds]
    stages.append((finding.rounds + 1, finding.labels, finding.expression))
    changes = (next(repeats) for _, repeats in groupby(stages, lambda stage: stage[2]))
    curve = [{"round": number, "labels": labels, **scores(definition)} for number, labels, definition in changes]
    final = {"status": finding.status, "labels": finding.labels, "rounds": finding.rounds}
    final |= scores(finding.expression) | {"seconds": round(seconds, 3), "definition": finding.definition}
    return Outcome(final, curve)


def _measures(prefix: str, covered: Bits, members: Bits) -> Row:
    score = Score(*(int(np.count_nonzero(bits)) for bits in (covered & members, covered, members)))
    return {prefix + name: round(getattr(score, name), 6) for name in ("precision", "recall", "f1")}
