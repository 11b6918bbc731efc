"""`ostend consensus` on four tasks, and the experiments of Lima and others (2020).

    OSTEND_DATA=... python benchmarks/consensus.py [defaults] [partial] [agents] [speed] [paper] [--grid]

With no part named, all run. `--grid` adds the paper's grid search, which takes many times as long.
"""

import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import get_args

import numpy as np

from ostend.agents.consensus import AgentCheck, run_merge
from ostend.alignments.formats.alignment_format import alignment_xml
from ostend.alignments.formats.reading import read_alignment
from ostend.alignments.scoring import Score
from ostend.consensus import Labels, Recipe, VoteTable, ask, cross_validate, merge, read_labels, read_votes, train
from ostend.consensus.labels import CORRECT, UNKNOWN
from ostend.consensus.recipes import Classifier
from ostend.consensus.voting import baselines

DATA = Path(os.environ["OSTEND_DATA"])
VOTES = DATA / "matcher-votes"
TASKS = ANATOMY, NCI, SNOMED, CONFERENCE = ("anatomy", "fma-nci-whole", "fma-snomed-whole", "conference")
POPULATED = ("cmt", "conference", "confOf", "edas", "ekaw")
GRID = "--grid" in sys.argv

# The best F1 that the paper gives for 10-fold cross-validation with SMOTE.
IN_THE_PAPER = {NCI: 0.933, SNOMED: 0.885}

# From hyperparameters.csv in the authors' repository, liseda-lab/ML4ReferenceAlignment, at commit f5b2a74.
# It covers these four classifiers, with Tomek links.
REPORTED: tuple[Classifier, ...] = ("decision-tree", "gradient-boosting", "logistic-regression", "adaboost")
WITHIN = {
    ANATOMY: (0.937, 0.945, 0.944, 0.945),
    NCI: (0.796, 0.846, 0.849, 0.852),
    SNOMED: (0.575, 0.581, 0.607, 0.649),
    CONFERENCE: (0.630, 0.689, 0.708, 0.696),
}
ACROSS = {
    ((NCI,), (SNOMED,)): (0.702, 0.694, 0.756, 0.748),
    ((SNOMED,), (NCI,)): (0.784, 0.794, 0.792, 0.789),
    ((ANATOMY,), (NCI, SNOMED)): (0.201, 0.783, 0.738, 0.732),
    ((NCI, SNOMED), (ANATOMY,)): (0.954, 0.868, 0.109, 0.105),
    ((CONFERENCE,), (NCI, SNOMED)): (0.728, 0.762, 0.727, 0.762),
    ((NCI, SNOMED), (CONFERENCE,)): (0.651, 0.651, 0.660, 0.660),
}


@cache
def task(*names: str) -> tuple[VoteTable, Labels]:
    table = read_votes([folder for name in names for folder in sorted(VOTES.glob(f"{name}*"))])
    return table, read_labels(table)


def markdown(title: str, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(f"\n### {title}\n\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}")
    for row in rows:
        print(f"| {' | '.join(f'{x:.4f}' if isinstance(x, float) else str(x) for x in row)} |", flush=True)


def across_tasks(label: str, measure: Callable[[VoteTable, Labels], object]) -> list[object]:
    return [label, *(measure(*task(name)) for name in TASKS)]


def asked(name: str, seed: int) -> float:
    table, reference = task(name)
    return reference.score(merge(table, answers=ask(table, 100, reference, seed=seed), seed=seed).accepted).f1


def within(name: str, recipe: Recipe, by_task: bool = False) -> float:
    table, reference = task(name)
    return reference.score(cross_validate(table, reference, recipe, by_task=by_task).accepted).f1


def across(source: tuple[str, ...], target: tuple[str, ...], recipe: Recipe) -> float:
    table, reference = task(*target)
    return reference.score(merge(table, model=train(*task(*source), recipe)).accepted).f1


def precision_error(table: VoteTable, reference: Labels) -> float:
    pairs = zip(merge(table).estimates(), table.votes.cast.T, strict=True)
    return float(np.mean([abs(estimate.precision - reference.score(cast).precision) for estimate, cast in pairs]))


def defaults() -> None:
    with ProcessPoolExecutor() as pool:
        answers = [pool.map(asked, [name] * 20, range(20)) for name in TASKS]
        folds = pool.map(within, TASKS, [Recipe()] * len(TASKS))
    rows: list[Sequence[object]] = [
        across_tasks("Matchers, candidates", lambda table, _: f"{len(table.matchers)}, {len(table.candidates):,}"),
        across_tasks("Agreement", lambda table, _: table.votes.mean_agreement()),
        across_tasks("Majority", lambda table, truth: truth.score(merge(table, votes="majority").accepted).f1),
        across_tasks(
            "Best single matcher", lambda table, truth: max(truth.score(c).f1 for c in table.votes.cast.T)
        ),
        across_tasks("Three votes", lambda table, truth: truth.score(merge(table, votes=3).accepted).f1),
        across_tasks("No labels", lambda table, truth: truth.score(merge(table).accepted).f1),
        ["100 asked labels, mean of 20 seeds", *(float(np.mean(list(scores))) for scores in answers)],
        ["10-fold", *folds],
        across_tasks("Mean error of the estimated precision, no labels", precision_error),
    ]
    markdown("F1 as OAEI scores it, default configuration", ("", *TASKS), rows)


def partial() -> None:
    def measure(choose: Callable[[VoteTable, Labels, np.random.Generator], np.ndarray]) -> Callable[..., float]:
        def mean_f1(table: VoteTable, reference: Labels) -> float:
            kept = (choose(table, reference, np.random.default_rng(seed)) for seed in range(5))
            parts = (Labels(np.where(rows, reference.complete(), UNKNOWN).astype(np.int8)) for rows in kept)
            return float(np.mean([reference.score(merge(table, labels=part).accepted).f1 for part in parts]))

        return mean_f1

    def easy(table: VoteTable) -> np.ndarray:
        return table.votes.cast[:, table.matchers.index("LogMapLt")]

    samples = {
        "A fifth of the candidates, correct and wrong": lambda _, r, rng: rng.random(len(r.truth)) < 0.2,
        "A fifth of the correct mappings": lambda _, r, rng: (
            (r.truth == CORRECT) & (rng.random(len(r.truth)) < 0.2)
        ),
        "Only the correct mappings that LogMapLt finds": lambda t, r, _: (r.truth == CORRECT) & easy(t),
    }
    rows = (across_tasks(label, measure(choose)) for label, choose in samples.items())
    markdown("F1 with --labels, mean of 5 samples", ("", *TASKS), rows)


def checked(first: str, second: str) -> dict:
    ontologies = (DATA / "populated-conference" / f"{name}_eswc.ttl" for name in (first, second))
    check = AgentCheck(*ontologies, link="local-name", transport="memory")
    return run_merge([VOTES / f"conference-{first}-{second}".lower()], agents=check, reference=Path("reference"))


def agents() -> None:
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(checked, *zip(*itertools.combinations(POPULATED, 2), strict=True)))
    parts = {name: [result["baselines"][name] for result in results] for name in results[0]["baselines"]}
    parts["with the agents"] = [result["score"] for result in results]
    pooled = {
        name: sum((Score(s["correct"], s["found"], s["expected"]) for s in scores), Score())
        for name, scores in parts.items()
    }
    tested = [
        candidate["verdict"]["kind"] != "untestable" for result in results for candidate in result["candidates"]
    ]
    title = f"Ten populated Conference pairs: {sum(tested)} of {len(tested)} candidates are testable"
    markdown(
        title,
        ("", "Precision", "Recall", "F1"),
        ((name, s.precision, s.recall, s.f1) for name, s in pooled.items()),
    )


def clocks() -> np.ndarray:
    """Wall time, and the CPU time of child processes."""
    times = os.times()
    return np.array([time.perf_counter(), times.children_user + times.children_system])


def speed() -> None:
    def seconds(*arguments: object) -> np.ndarray:
        with tempfile.TemporaryDirectory() as out:
            command = [sys.executable, "-m", "ostend.cli", "consensus", "merge", *map(str, arguments), "--out", out]
            started = clocks()
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            return clocks() - started

    with tempfile.TemporaryDirectory() as larger:
        for file in (VOTES / SNOMED / "systems").iterdir():
            alignment = read_alignment(file)
            copies = tuple(
                replace(cell, source=f"{cell.source}_{copy}", target=f"{cell.target}_{copy}")
                for copy in range(10)
                for cell in alignment.correspondences
            )
            (Path(larger) / file.name).write_text(
                alignment_xml(replace(alignment, correspondences=copies)), "utf-8"
            )
        once, tenfold = seconds(VOTES / SNOMED), seconds(larger)
    timings = (
        ("No labels", once, "s"),
        ("100 labels from an oracle", seconds(VOTES / SNOMED, "--ask", 100, "--oracle"), "s"),
        ("No labels, ten times the candidates", tenfold / once, "times"),
    )
    rows = ((label, *(f"{figure:.1f} {unit}" for figure in figures)) for label, figures, unit in timings)
    markdown(f"The whole `merge` command on {SNOMED}", ("", "Wall time", "CPU time"), rows)


def paper() -> None:
    def beside(figure: float, recipe: Recipe, published: Sequence[float]) -> str:
        known = recipe.resampling == "tomek" and recipe.classifier in REPORTED
        return f"{figure:.3f}" + (f" ({published[REPORTED.index(recipe.classifier)]:.3f})" if known else "")

    def baseline_rows(columns: Sequence[tuple[VoteTable, Labels]]) -> list[list[str]]:
        scores = [{name: truth.score(rows).f1 for name, rows in baselines(t.votes).items()} for t, truth in columns]
        return [[name, *(f"{column[name]:.3f}" for column in scores)] for name in scores[0]]

    names = get_args(Classifier)[1:]
    recipes = [*(Recipe(name, resampling, GRID) for resampling in ("smote", "tomek") for name in names), Recipe()]
    transferred = [recipe for recipe in recipes if recipe.resampling != "smote"]
    tested = [task(*target) for _, target in ACROSS]
    with ProcessPoolExecutor() as pool:
        inside = {r: [pool.submit(within, name, r) for name in TASKS] for r in recipes}
        outside = {r: [pool.submit(across, *ends, r) for ends in ACROSS] for r in transferred}
        held_out = {r: pool.submit(within, CONFERENCE, r, True) for r in transferred}
        rows = [
            [r, *(beside(job.result(), r, WITHIN[name]) for job, name in zip(jobs, TASKS, strict=True))]
            for r, jobs in inside.items()
        ]
        rows.append(
            ["the paper's best, SMOTE", *(f"({IN_THE_PAPER.get(name, 'not available')})" for name in TASKS)]
        )
        rows += baseline_rows([task(name) for name in TASKS])
        markdown("Experiment 1: 10-fold within a task (the authors' figure)", ("", *TASKS), rows)
        rows = [
            [
                r,
                f"{held_out[r].result():.3f}",
                *(beside(job.result(), r, figures) for job, figures in zip(jobs, ACROSS.values(), strict=True)),
            ]
            for r, jobs in outside.items()
        ]
    headings = (f"{' + '.join(source)} → {' + '.join(target)}".replace("-whole", "") for source, target in ACROSS)
    markdown(
        "Experiments 2 and 3: across tasks and domains (the authors' figure, which also involves SNOMED-NCI)",
        ("", "20 conference pairs → the other", *headings),
        rows + baseline_rows([task(CONFERENCE), *tested]),
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (defaults, partial, agents, speed, paper)}
    chosen = [argument for argument in sys.argv[1:] if argument != "--grid"]
    if set(chosen) - parts.keys():
        sys.exit(__doc__)
    for part in chosen or parts:
        parts[part]()
