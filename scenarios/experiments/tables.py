"""An experiment's outcomes as tidy tables, and its summary and comparisons as LaTeX."""

from collections.abc import Iterable, Sequence
from itertools import chain

from ...base.tables import inert, table_text
from .design import Design, level_text, levels_of
from .schema import TableRow
from .summaries import Ended
from .trials import DIALOGUE_MEASURES, Trial

_DIALOGUE_RUN = ("status", *DIALOGUE_MEASURES, "definition")
_COMPARISON = (
    "factor", "baseline", "measure", "pairs", "difference", "difference_low", "difference_high",
    "higher", "equal", "lower", "p", "p_holm",
)  # fmt: skip
_LATEX_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    # After the end of a row, LaTeX takes a bracket or a star for part of that command.
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " ", "\r": " "}
)


def csv_files(
    design: Design, ended: Ended, summary: Sequence[TableRow], comparisons: Sequence[TableRow]
) -> dict[str, str]:
    first = ["run", "scenario", *(() if design.society else ("class",)), "seed", *design.factors]
    finals = ("status", *_keys(outcome.final for _, outcome in ended)) if design.society else _DIALOGUE_RUN
    runs = (
        _described(trial) | (outcome.final or {"status": "failed", "error": outcome.error})
        for trial, outcome in ended
    )
    rounds = (_described(trial) | point for trial, outcome in ended for point in outcome.curve)
    files = {
        "runs.csv": _csv([*first, *finals, "error"], runs),
        "rounds.csv": _csv([*first, *_keys(point for _, outcome in ended for point in outcome.curve[:1])], rounds),
        "summary.csv": _csv(_keys(summary), summary),
    }
    if design.varied:
        files["comparisons.csv"] = _csv(["scenario", *design.varied, *_COMPARISON], comparisons)
    return files


def latex_files(design: Design, summary: Sequence[TableRow], comparisons: Sequence[TableRow]) -> dict[str, str]:
    """Bare tabulars in the booktabs style, to be put inside a paper's own table and caption."""
    names, measure = ["scenario", *design.varied], design.main_measure
    usual = (
        ("success", "labels", "f1_alone", "f1_pooled") if design.society else ("agreed", "exact", "median_labels")
    )
    figures = [name for name in ("runs", "failed", *usual) if name != measure]
    if not any(row["failed"] for row in summary):
        figures.remove("failed")
    rows = [
        [*(_text(row[name]) for name in names), *(_number(row.get(name)) for name in figures), _band(row, measure)]
        for row in summary
    ]
    files = {"summary.tex": _tabular(len(names), [*names, *figures, f"{measure} (95%)"], rows)}
    if design.varied:
        rows = [
            [
                *(_text(row[name]) for name in names),
                _text(f"{row['factor']}: {level_text(row['baseline'])}"),
                _number(row["pairs"]),
                _band(row, "difference"),
                "$<0.001$" if row["p_holm"] < 0.001 else _number(row["p_holm"]),
            ]
            for row in comparisons
            if row["measure"] == measure
        ]
        header = [*names, "against", "pairs", f"difference in {measure} (95%)", "p (Holm)"]
        files["comparisons.tex"] = _tabular(len(names) + 1, header, rows)
    return files


def _keys(rows: Iterable[TableRow]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _described(trial: Trial) -> TableRow:
    names = {"run": trial.number, "scenario": trial.problem, "class": trial.target, "seed": trial.seed}
    return names | dict(levels_of(trial.condition))


def _csv(columns: Sequence[str], rows: Iterable[TableRow]) -> str:
    columns = list(dict.fromkeys(columns))
    lines = chain([columns], (map(row.get, columns) for row in rows))
    return table_text((inert(cell) if isinstance(cell, str) else cell for cell in line) for line in lines)


def _tabular(text_columns: int, header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    head, *body = (" & ".join(row) + r" \\" for row in ([_text(name.replace("_", " ")) for name in header], *rows))
    start = r"\begin{tabular}{" + "l" * text_columns + "r" * (len(header) - text_columns) + "}"
    lines = [r"% Needs \usepackage{booktabs}.", start, r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _text(level: object) -> str:
    return level_text(level).translate(_LATEX_ESCAPES)


def _number(value: float | None, decimals: int | None = None) -> str:
    if value is None:
        return "--"
    if decimals is None:
        decimals = 0 if isinstance(value, int) else 1 if value > 1 else 3
    return f"${value:z.{decimals}f}$"


def _band(row: TableRow, name: str) -> str:
    if row.get(name) is None:
        return "--"
    figures = [row[name + end] for end in ("", "_low", "_high")]
    mean, low, high = (_number(each, 3 if max(map(abs, figures)) < 10 else 1) for each in figures)
    return f"{mean} ({low}, {high})"
