"""What the runs of an experiment say: means with intervals, counts of each status, and paired comparisons."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median
from typing import get_args

import numpy as np
from numpy.typing import NDArray

from ...learner.validation.loop import Status
from .design import Design, FactorLevel, as_cell, levels_of
from .schema import TableRow, TrialResult
from .trials import Trial

RESAMPLES = 1000
_DIALOGUE_SCORES = ("f1", "true_f1", "unlabelled_f1", "held_out_f1")

Ended = Sequence[tuple[Trial, TrialResult]]
Cells = dict[tuple[str, tuple[tuple[str, FactorLevel], ...]], list[TrialResult]]
"""The outcomes of each scenario under each condition. All cells of a scenario have its runs in one order."""


def cells_of(ended: Ended) -> Cells:
    cells: Cells = defaultdict(list)
    for trial, outcome in ended:
        cells[trial.problem, levels_of(trial.condition)].append(outcome)
    return dict(cells)


def mean_with_band(samples: NDArray[np.float64]) -> tuple[NDArray[np.float64], ...]:
    """Down the rows: the mean, and its 95% bootstrap interval. F1 piles up at 1, so a normal one would not do."""
    rng, count = np.random.default_rng(0), len(samples)
    means = [
        np.bincount(rng.integers(count, size=count), minlength=count) @ samples / count for _ in range(RESAMPLES)
    ]
    return samples.mean(axis=0), *np.quantile(means, (0.025, 0.975), axis=0)


def values_of(outcomes: Sequence[TrialResult], measure: str) -> NDArray[np.float64]:
    """Of the runs that have the measure. One that failed has none."""
    return np.array([value for each in outcomes if (value := each.final.get(measure)) is not None], np.float64)


def _estimate(name: str, values: NDArray[np.float64]) -> TableRow:
    figures = [round(float(each), 4) for each in mean_with_band(values)] if len(values) else [None] * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), figures, strict=True))


def summary_rows(design: Design, cells: Cells) -> list[TableRow]:
    rows = []
    for (problem, levels), outcomes in cells.items():
        finals = [outcome.final for outcome in outcomes if not outcome.error]
        row = {"scenario": problem, **dict(levels), "runs": len(outcomes), "failed": len(outcomes) - len(finals)}
        if finals and design.society:
            for measure in (name for name in finals[0] if name not in ("status", "seconds")):
                row |= _estimate(measure, values_of(outcomes, measure))
            row["converged_runs"] = len(values_of(outcomes, "converged_at"))
        elif finals:
            row |= _counts(finals, row["threshold"])
            for measure in _DIALOGUE_SCORES:
                row |= _estimate(measure, values_of(outcomes, measure))
        if finals and design.main_measure not in row:
            row |= _estimate(design.main_measure, values_of(outcomes, design.main_measure))
        rows.append(row)
    return rows


def _counts(finals: list[TableRow], threshold: float) -> TableRow:
    agreed = [final for final in finals if final["status"] in ("agreed", "known")]
    statuses = Counter(final["status"] for final in finals)
    return {status: statuses[status] for status in get_args(Status)} | {
        "agreed": len(agreed),
        "wrongly_agreed": sum(min(run["precision"], run["recall"]) < round(1 - threshold, 6) for run in agreed),
        "exact": sum(final["true_f1"] == 1 for final in finals),
        "median_labels": median(final["labels"] for final in finals),
        "mean_length": round(fmean(final["length"] for final in finals), 2),
    }


def comparison_rows(design: Design, cells: Cells) -> list[TableRow]:
    """Each level of a factor against its first level, all else being equal, with runs paired by class and seed."""
    rows = []
    for measure in dict.fromkeys((design.main_measure, "labels", *["converged_labels"] * bool(design.society))):
        own = list(_comparisons(design, cells, measure))
        # Holm's correction: the smallest p is multiplied by the number of tests, the next by one less, and so on.
        highest = 0.0
        for rank, row in enumerate(sorted(own, key=lambda row: row["p"])):
            highest = max(highest, min(1.0, (len(own) - rank) * row["p"]))
            row["p"], row["p_holm"] = (float(f"{p:.3g}") for p in (row["p"], highest))
        rows += own
    return rows


def _comparisons(design: Design, cells: Cells, measure: str) -> Iterator[TableRow]:
    for problem in dict.fromkeys(problem for problem, _ in cells):
        for factor in design.varied:
            baseline, compared = design.factors[factor][0], set()
            for condition in design.crossed():
                pair = tuple(levels_of(design.in_effect({**condition, **own})) for own in ({}, {factor: baseline}))
                if pair[0] == pair[1] or pair in compared:
                    continue
                compared.add(pair)
                runs = zip(*(cells[problem, levels] for levels in pair), strict=True)
                values = (values_of(both, measure) for both in runs)
                if len(differences := np.array([both[0] - both[1] for both in values if len(both) == 2])):
                    names = {"scenario": problem, **{name: as_cell(condition[name]) for name in design.varied}}
                    names |= {"factor": factor, "baseline": as_cell(baseline), "measure": measure}
                    yield names | _paired(differences.round(6))


def _paired(differences: NDArray[np.float64]) -> TableRow:
    from scipy.stats import wilcoxon

    higher, lower = int((differences > 0).sum()), int((differences < 0).sum())
    unequal = differences[differences != 0]
    return {
        "pairs": len(differences),
        **_estimate("difference", differences),
        "higher": higher,
        "equal": len(differences) - higher - lower,
        "lower": lower,
        "p": float(wilcoxon(unequal)[1]) if len(unequal) > 1 else 1.0,  # pyright: ignore[reportArgumentType]
    }
