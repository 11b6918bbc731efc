"""An experiment's summary, in the terminal."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

from rich import box
from rich.table import Table

from ...scenarios.experiments.design import level_text
from ...scenarios.experiments.schema import ExperimentSummary, TableRow
from ..terminal import console, counted, plain, print_table

MAX_ROWS = 60
MAX_ERRORS = 5
MAX_COMPARISONS = 8


def show_experiment(document: Mapping[str, Any], out: Path) -> None:
    screen, result = console(), ExperimentSummary.read(document, out / "result.json")
    if result.title:
        screen.print(plain(result.title, "bold"))
    for scenario, rows in groupby(result.summary[:MAX_ROWS], lambda row: row["scenario"]):
        screen.print(plain(scenario, "cyan"))
        print_table(screen, _table(list(rows), result))
    if len(result.summary) > MAX_ROWS:
        screen.print(f"summary.csv has all {len(result.summary):,} rows.")
    if compared := [row for row in result.comparisons if row["measure"] == result.measure]:
        clear = sorted((row for row in compared if row["p_holm"] < 0.05), key=lambda row: -abs(row["difference"]))
        among = f"{counted(len(compared), 'paired comparison')} of {result.measure}"
        screen.print(plain(f"{len(clear)} of {among} had p < 0.05, by Holm's method{':' if clear else '.'}"))
        for row in clear[:MAX_COMPARISONS]:
            screen.print(plain(f"  {_comparison(row, result.varied)}"))
    for error, count in list(result.errors.items())[:MAX_ERRORS]:
        screen.print(plain(f"{counted(count, 'run')} failed: {error}", "yellow"))
    kept = f", {result.resumed:,} of them kept from before" if result.resumed else ""
    screen.print(f"{counted(result.runs, 'run')} in {result.seconds.get('runs', 0):.1f} s{kept}.")
    endings = defaultdict(list)
    for file in map(Path, result.files):
        endings[file.stem].append(file.suffix)
    listed = ", ".join(name + "/".join(own) for name, own in endings.items())
    screen.print(plain(f"Written to {out}: {listed}", "dim"))


def _table(rows: Sequence[TableRow], result: ExperimentSummary) -> Table:
    measure = result.measure
    if result.kind == "society":
        figures = {name: name for name in ("success", "labels", "f1_alone", "f1_pooled") if name != measure}
    else:
        others = [status for status in result.statuses if status not in ("agreed", "known", "failed")]
        figures = {name: name for name in ("agreed", *others, "exact")} | {"median_labels": "labels"}
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for name in result.varied:
        table.add_column(name, overflow="fold")
    for name in ("runs", *figures.values(), f"{measure} (95%)"):
        table.add_column(plain(name), justify="right", no_wrap=True)
    for row in rows:
        levels = (plain(level_text(row[name])) for name in result.varied)
        table.add_row(
            *levels, _scored_runs(row), *(_figure(row.get(name)) for name in figures), _band(row, measure)
        )
    return table


def _scored_runs(row: TableRow) -> str:
    """The figures leave out the runs that failed."""
    return f"{row['runs'] - row['failed']} of {row['runs']}" if row["failed"] else str(row["runs"])


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    return (
        f"{value:,.0f}"
        if value >= 1000
        else f"{value:.3f}"
        if isinstance(value, float) and value <= 1
        else f"{value:g}"
    )


def _band(row: TableRow, measure: str) -> str:
    if row.get(measure) is None:
        return "all failed" if row["failed"] == row["runs"] else ""
    mean, low, high = (row[measure + end] for end in ("", "_low", "_high"))
    return f"{mean:.3f} ({low:.2f}–{high:.2f})" if high < 10 else f"{mean:,.1f} ({low:,.0f}–{high:,.0f})"


def _comparison(row: TableRow, varied: Sequence[str]) -> str:
    factor = row["factor"]
    place = ", ".join([row["scenario"], *(f"{name} {level_text(row[name])}" for name in varied if name != factor)])
    level, baseline = level_text(row[factor]), level_text(row["baseline"])
    return f"{row['difference']:+.3f} with {factor} {level}, not {baseline} ({place})"
