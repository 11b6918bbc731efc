"""One run of an experiment. For a dialogue: alter the two sides, let them talk, and score each definition."""

import time
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from ...agents.api import simulate
from ...agents.settings import Settings
from ...agents.teacher.syllabus import Syllabus
from ...alignments.scoring import Score
from ...base.errors import InputError, OstendError
from ...base.wording import excerpt
from ...learner.validation.loop import Round
from ...ontologies.index import Bits, Index
from ...ontologies.index.extensions import extension
from ...ontologies.index.variations import without_facts
from ...ontologies.model.concepts import length
from ...ontologies.vocabulary import Vocabulary
from ...societies.environment.views import renamed
from .design import Condition
from .problems import DialogueProblem
from .schema import TableRow, TrialResult
from .societies import SocietyProblem

AnyProblem = DialogueProblem | SocietyProblem

DIALOGUE_MEASURES = (
    "labels", "rounds", "length", "precision", "recall", "f1", "true_precision", "true_recall", "true_f1",
    "unlabelled_f1", "held_out_precision", "held_out_recall", "held_out_f1", "seconds",
)  # fmt: skip


@dataclass(frozen=True, slots=True)
class Trial:
    number: int
    problem: str
    target: str
    condition: Condition
    seed: int


@dataclass(frozen=True, slots=True)
class TrialSides:
    """The two sides as a trial's condition alters them. The arrays have a bit for each linked individual."""

    truth: Bits
    taught: Bits
    shared: Bits
    held_out: Bits
    learner: Index


def run_trial(problem: AnyProblem, trial: Trial) -> TrialResult:
    """Never raises: whatever goes wrong is the outcome of this trial alone."""
    try:
        if isinstance(problem, SocietyProblem):
            final, curve = problem.run(trial.condition, trial.seed)
        else:
            final, curve = _dialogue(problem, trial)
        return TrialResult(run=trial.number, final=final, curve=curve)
    except Exception as error:
        cause = str(error) if isinstance(error, OstendError) else f"{type(error).__name__}: {error}"
        return TrialResult(run=trial.number, error=excerpt(cause, 500))


def sides_of(problem: DialogueProblem, trial: Trial) -> TrialSides:
    """Each factor draws from its own random stream, so changing one leaves the others' draws as they were."""
    condition = trial.condition
    noise_rng, shared_rng, missing_rng, gaps_rng, held_rng = np.random.default_rng([trial.seed, 3]).spawn(5)
    truth = np.isin(problem.linked[0], problem.members(trial.target, trial.seed))
    flips = min(round(condition["noise"] * np.count_nonzero(truth)), np.count_nonzero(~truth))
    taught = truth.copy()
    for side in (truth, ~truth):
        taught[noise_rng.permutation(np.flatnonzero(side))[:flips]] ^= True
    shared = shared_rng.permutation(len(truth)) < round(condition["shared"] * len(truth))
    index = problem.learner.index
    learner = without_facts(index, condition["missing"], missing_rng) if condition["missing"] else index
    learner = with_gaps(learner, condition["gaps"], gaps_rng) if condition["gaps"] else learner
    held_out = np.zeros_like(truth)
    for side in map(np.flatnonzero, (truth, ~truth)):
        held_out[held_rng.permutation(side)[: round(condition["held_out"] * len(side))]] = True
    return TrialSides(truth, taught, shared & ~held_out, held_out, learner)


def with_gaps(index: Index, share: float, rng: np.random.Generator) -> Index:
    """Without that share of the classes and properties that have facts. A larger share loses those, and more."""
    terms = [iri for iri, size in zip(index.classes, np.diff(index.types.indptr), strict=True) if size]
    terms += [iri for iri, matrix in index.roles.items() if matrix.nnz]
    terms += [iri for iri, columns in index.columns.items() if columns]
    lost = {terms[at] for at in rng.permutation(len(terms))[: round(share * len(terms))]}
    return renamed(index, {iri: iri for iri in (*index.classes, *index.roles, *index.columns) if iri not in lost})


def settings_of(condition: Condition, link: str, seed: int) -> Settings:
    method, proposers = condition["learner"], tuple(condition["proposers"])
    names = ("examples", "questions", "language", "max_labels", "threshold", "selector")
    return Settings(
        link=link, seed=seed, method=method, proposers=proposers, **{name: condition[name] for name in names}
    )


def _dialogue(problem: DialogueProblem, trial: Trial) -> tuple[TableRow, list[TableRow]]:
    """The scores at the end, and those of each new definition on the way."""
    sides, (teacher_ids, learner_ids) = sides_of(problem, trial), problem.linked
    if not (sides.taught & sides.shared).any():
        raise InputError("no member of the class is among the shared individuals")
    settings = settings_of(trial.condition, problem.link, trial.seed)
    syllabus = Syllabus(problem.teacher, settings, knows=teacher_ids[sides.shared])
    syllabus.offer_members(problem.targets[trial.target].iri, teacher_ids[sides.taught])
    learner = Vocabulary(sides.learner, problem.learner.labels, problem.learner.prefixes)
    rounds: list[Round] = []
    began = time.thread_time()
    (finding,) = simulate(syllabus, learner, on_round=rounds.append)
    seconds = time.thread_time() - began
    labelled = np.concatenate([finding.evidence.positives, finding.evidence.negatives])
    unlabelled = ~np.isin(learner_ids, labelled)

    @cache
    def scores(definition: Any) -> TableRow:
        as_seen = extension(sides.learner, definition)[learner_ids]
        in_truth = extension(problem.learner.index, definition)[learner_ids]
        return {
            "length": length(definition),
            **_measures("", as_seen[sides.shared], sides.taught[sides.shared]),
            **_measures("true_", in_truth, sides.truth),
            "unlabelled_f1": _measures("", in_truth[unlabelled], sides.truth[unlabelled])["f1"],
            **_measures("held_out_", in_truth[sides.held_out], sides.truth[sides.held_out]),
        }

    assert finding.expression is not None  # Only a property can be left with none.
    stages = [(round_.number, max(0, round_.labels - round_.answered), round_.definition) for round_ in rounds]
    stages.append((finding.rounds + 1, finding.labels, finding.expression))
    changes = (next(repeats) for _, repeats in groupby(stages, lambda stage: stage[2]))
    curve = [{"round": number, "labels": labels, **scores(definition)} for number, labels, definition in changes]
    final = {"status": finding.status, "labels": finding.labels, "rounds": finding.rounds}
    final |= scores(finding.expression) | {"seconds": round(seconds, 3), "definition": finding.definition}
    return final, curve


def _measures(prefix: str, covered: Bits, members: Bits) -> TableRow:
    """With no member among the individuals there is nothing to find, and so no score."""
    score = Score(*(int(np.count_nonzero(bits)) for bits in (covered & members, covered, members)))
    return {
        prefix + name: round(getattr(score, name), 6) if members.any() else None
        for name in ("precision", "recall", "f1")
    }
