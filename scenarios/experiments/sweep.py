"""Running an experiment, or what is left of one, and writing its tables and curves."""

import itertools
import json
import time
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ...agents.runs.folder import FORMAT, claim
from ...agents.runs.journal import Journal
from ...base.errors import InputError
from ..documents import SHIPPED, locate, read_toml
from .design import MAX_RUNS, Design
from .problems import Problem, problems_of
from .tables import cells_of, csv_files, summary_rows
from .trials import Outcome, Trial
from .workers import available_cores, on_cluster, on_this_machine

JOURNAL = "runs.jsonl"


def run_experiment(
    spec: str | Path,
    out: str | Path | None = None,
    *,
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    announce: Callable[[str], None] = lambda _: None,
    progress: Callable[[int, int], None] = lambda _, __: None,
) -> dict[str, Any]:
    """Run the file, or the experiment that ships under that name, and give result.json.

    `seed` is added to each of the file's seeds. `progress` is told how many runs have ended, of how many.
    It starts processes, so a script must call it under `if __name__ == "__main__"`.
    """
    path = spec if isinstance(spec, Path) else locate(spec, SHIPPED / "experiments", "experiment")
    design = read_toml(path, Design)
    problems = problems_of(design.scenarios, path.parent, announce)
    trials = _trials(design, problems, seed)
    settings = design.model_dump(exclude={"format", "title", "description", "measure"})
    inputs = {name: problem.files for name, problem in problems.items()}
    with claim(None if out is None else Path(out), "experiment", settings, inputs, seed) as folder:
        began, journal = time.perf_counter(), folder.journal(JOURNAL)
        outcomes = _recovered(journal, len(trials))
        left = [trial for trial in trials if trial.number not in outcomes]
        progress(len(outcomes), len(trials))
        if scheduler and left:
            ending = on_cluster(problems, left, scheduler)
        else:
            ending = on_this_machine(problems, left, workers or available_cores())
        with closing(ending):
            for trial, outcome in ending:
                journal.append([json.dumps({"format": FORMAT, "run": trial.number, **asdict(outcome)})])
                outcomes[trial.number] = outcome
                progress(len(outcomes), len(trials))

        ended = [(trial, outcomes[trial.number]) for trial in trials]
        cells = cells_of(ended)
        errors = Counter(outcome.error for _, outcome in ended if outcome.error)
        result = {
            "format": FORMAT,
            "command": "experiment",
            "title": design.title,
            "runs": len(trials),
            "resumed": len(trials) - len(left),
            "failed": errors.total(),
            "errors": dict(errors.most_common()),
            "varied": design.varied,
            "summary": summary_rows(cells),
            "seconds": {"runs": round(time.perf_counter() - began, 3)},
        }
        if folder.path is not None:
            from .curves import curve_files

            folder.write(csv_files(ended, result["summary"]))
            folder.write(curve_files(design, cells))
        folder.finish(result)
    return result


def _trials(design: Design, problems: Mapping[str, Problem], offset: int) -> list[Trial]:
    targets = [(name, target) for name, problem in problems.items() for target in problem.targets]
    if (count := len(targets) * design.runs_a_class) > MAX_RUNS:
        raise InputError(f"{count:,} runs are past the limit of {MAX_RUNS:,}")
    crossed = itertools.product(targets, design.conditions(), design.seeds)
    return [
        Trial(number, problem, target, condition, seed + offset)
        for number, ((problem, target), condition, seed) in enumerate(crossed, start=1)
    ]


def _recovered(journal: Journal, count: int) -> dict[int, Outcome]:
    """The runs that ended well. One that failed is tried again, since its cause may have passed."""
    outcomes = {}
    for number, line in enumerate(journal.recover(), start=1):
        try:
            entry = json.loads(line)
            if entry["format"] != FORMAT or not 1 <= entry["run"] <= count:
                raise ValueError
            if not entry["error"]:
                outcomes[entry["run"]] = Outcome(dict(entry["final"]), list(entry["curve"]))
        except (ValueError, TypeError, KeyError) as error:
            raise InputError(
                f"{journal.path}, line {number} is damaged; delete the line to run it again"
            ) from error
    return outcomes
