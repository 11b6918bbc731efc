"""Running an experiment, or what is left of one, and writing its tables and figures."""

import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

from ...base import plugins
from ...base.errors import InputError, located
from ...base.wording import excerpt, near_names, suggestion
from ...learner.parts import Parts
from ...runs.folder import RunFolder, claim
from ...runs.journal import Journal
from ...societies.toml_files import read_toml, validated
from ..catalogue import SHIPPED, locate
from ..results import ExperimentResult
from .design import DIALOGUE_FACTORS, MAX_RUNS, PRESENTATION, Design
from .problems import problems_of
from .schema import ExperimentSummary, TrialResult
from .societies import SocietyProblem, societies_of
from .summaries import Ended, cells_of, comparison_rows, summary_rows
from .tables import csv_files, latex_files
from .trials import DIALOGUE_MEASURES, AnyProblem, Trial
from .workers import on_cluster, on_this_machine

JOURNAL = "runs.jsonl"


def run_experiment(
    spec: str | Path | Mapping[str, Any],
    out: str | Path | None = None,
    *,
    seed: int = 0,
    changes: Mapping[str, Any] = {},
    workers: int | None = None,
    scheduler: str | None = None,
    announce: Callable[[str], None] = lambda _: None,
    progress: Callable[[int, int], None] = lambda _, __: None,
) -> ExperimentResult:
    """Run the file, the experiment that ships under that name, or a dictionary of keys.

    `changes` replace keys at the top, and may hold functions. `seed` is added to each of the file's seeds.
    `progress` is told how many runs have ended, of how many.
    """
    if isinstance(spec, Mapping):
        path = Path("the experiment")  # Errors name it so, and files are looked for in the working directory.
        design = validated(Design, {**spec, **changes}, path)
    else:
        path = spec if isinstance(spec, Path) else locate(spec, SHIPPED / "experiments", "experiment")
        design = read_toml(path, Design, changes)
    problems = _problems(design, path, announce)
    trials = _trials(design, problems, seed)
    settings = {key: value for key, value in design if key not in ("format", "title", "description", *PRESENTATION)}
    societies = (problem.spec for problem in problems.values() if isinstance(problem, SocietyProblem))
    settings = plugins.stored_settings(
        settings, [*design.parts, *([each.parts, each.members] for each in societies)]
    )
    defaults = {name: Design.model_fields[name].default for name in (*DIALOGUE_FACTORS, "society", "sweep")}
    # A list, because the order of a society's keys numbers the runs, and equal dicts may differ in order.
    settings["sweep"], defaults["sweep"] = list(settings["sweep"].items()), []
    inputs = {name: problem.files for name, problem in problems.items()}
    with claim(out, "experiment", settings, inputs, seed, defaults) as folder:
        if folder.result and _is_up_to_date(ExperimentSummary.read(folder.result), design):
            return ExperimentResult(folder.result, folder.path)
        began, journal = time.perf_counter(), folder.journal(JOURNAL)
        outcomes = _recovered(journal, len(trials))
        left = [trial for trial in trials if trial.number not in outcomes]
        progress(len(outcomes), len(trials))
        if scheduler and left:
            ending = on_cluster(problems, left, scheduler)
        else:
            ending = on_this_machine(problems, left, workers)
        with closing(ending):
            for outcome in ending:
                journal.append([json.dumps(outcome.to_json())])
                outcomes[outcome.run] = outcome
                progress(len(outcomes), len(trials))
                # A society's measures are known only once it has run, so a wrong name stops the sweep here.
                if design.society and outcome.final and "measures" not in design.varied:
                    _check_measure(design, [name for name in outcome.final if name != "status"], path)
        ended = [(trial, outcomes[trial.number]) for trial in trials]
        if design.society and (measured := {name for _, outcome in ended for name in outcome.final} - {"status"}):
            _check_measure(design, sorted(measured), path)
        return _finish(design, ended, folder, len(trials) - len(left), time.perf_counter() - began)


def _problems(design: Design, path: Path, announce: Callable[[str], None]) -> Mapping[str, AnyProblem]:
    if design.society:
        return societies_of(design, path.parent, announce)
    _check_measure(design, DIALOGUE_MEASURES, path)
    if design.main_measure.startswith("held_out") and not any(design.held_out):
        raise InputError(f"{path}: measure: {design.measure} needs individuals set aside, as with held_out = 0.2")
    for factor in ("proposers", "selector", "questions"):
        for level in design.factors[factor]:
            with located(f"{path}: {factor}"):
                Parts(**{factor: level})
    return problems_of(design.scenarios, path.parent, announce)


def _check_measure(design: Design, known: Sequence[str], path: Path) -> None:
    if (name := design.main_measure) not in known:
        hint = suggestion(near_names(name, known, 1)) or f"; the measures are {', '.join(known)}"
        raise InputError(f"{path}: measure: nothing is measured under the name {excerpt(name)}{hint}")


def _is_up_to_date(result: ExperimentSummary, design: Design) -> bool:
    """Whether no run is left to try again, and the tables and figures are those that the file asks for."""
    if result.failed:
        return False
    if result.presentation:
        return result.presentation == design.presentation
    # ostend 0.1.0 did not record what it drew. It had two measures, and no other choice.
    return design.main_measure in ("true_f1", "f1") and not design.model_fields_set & {"plot", "figures"}


def _finish(design: Design, ended: Ended, folder: RunFolder, resumed: int, seconds: float) -> ExperimentResult:
    cells = cells_of(ended)
    summary, comparisons = summary_rows(design, cells), comparison_rows(design, cells)

    @cache
    def exports() -> dict[str, str | bytes]:
        from .figures import figure_files

        tables = csv_files(design, ended, summary, comparisons) | latex_files(design, summary, comparisons)
        return {**tables, **figure_files(design, cells)}

    files = {} if folder.path is None else exports()
    errors = Counter(outcome.error for _, outcome in ended if outcome.error)
    result = ExperimentSummary(
        title=design.title,
        kind="society" if design.society else "dialogue",
        runs=len(ended),
        resumed=resumed,
        failed=errors.total(),
        statuses=dict(Counter(outcome.final.get("status", "failed") for _, outcome in ended).most_common()),
        errors=dict(errors.most_common()),
        varied=design.varied,
        summary=summary,
        comparisons=comparisons,
        presentation=design.presentation,
        files=list(files),
        seconds={"runs": round(seconds, 3)},
    ).to_json()
    folder.write(
        files, obsolete=[f"{name}*.{kind}" for name in ("curves", "by-") for kind in ("png", "svg", "pdf")]
    )
    folder.finish(result)
    return ExperimentResult(result, folder.path, files=exports)


def _trials(design: Design, problems: Mapping[str, AnyProblem], offset: int) -> list[Trial]:
    targets = [(name, target) for name, problem in problems.items() for target in problem.targets]
    if (count := len(targets) * design.runs_per_class) > MAX_RUNS:
        raise InputError(f"{count:,} runs are past the limit of {MAX_RUNS:,}")
    crossed = itertools.product(targets, design.conditions(), design.seeds)
    return [
        Trial(number, problem, target, condition, seed + offset)
        for number, ((problem, target), condition, seed) in enumerate(crossed, start=1)
    ]


def _recovered(journal: Journal, count: int) -> dict[int, TrialResult]:
    """The runs that ended well. One that failed is tried again, since its cause may have passed."""
    outcomes = {}
    for number, line in enumerate(journal.recover(), start=1):
        try:
            outcome = TrialResult.model_validate(json.loads(line))
            if not (1 <= outcome.run <= count and (outcome.final or outcome.error)):
                raise ValueError
        except ValueError as error:
            raise InputError(
                f"{journal.path}, line {number} is damaged; delete the line to run it again"
            ) from error
        if not outcome.error:
            outcomes[outcome.run] = outcome
    return outcomes
