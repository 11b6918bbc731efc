"""Learning curves, and the final score against each factor. Every axis is linear, so panels can be compared."""

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ...base.wording import excerpt
from .design import Design, FactorLevel, as_cell, level_text
from .schema import TrialResult
from .societies import PLAYED
from .summaries import Cells, mean_with_band, values_of

MAX_LINES = 6
MAX_BANDS = 2
"""More shaded bands than this would merge, so more lines get a few bars each instead."""
_BARS = 5
MAX_PANELS = 12
MAX_POINTS = 200

# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^v"
_AXIS_NAMES = {
    "true_f1": "F1 against the true class",
    "f1": "F1 against the teacher's labels",
    "unlabelled_f1": "F1 on unlabelled individuals",
    "held_out_f1": "F1 on held-out individuals",
    "max_labels": "label budget",
    "seconds": "CPU seconds",
}
_SOCIETY_AXIS_NAMES = _AXIS_NAMES | {"f1": "F1 on held-out individuals"}
# Text stays text that a publisher can edit, and the same results give the same bytes.
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "",
}
_UNDATED = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

Series = dict[FactorLevel, list[TrialResult]]
"""The runs at each level of the factor on the horizontal axis."""
Panel = Mapping[str, Series]
Draw = Callable[[Axes, Panel, Sequence[str]], None]
"""Draws a panel's lines. Their places among all the figure's captions give their styles."""


def figure_files(design: Design, cells: Cells) -> dict[str, bytes]:
    files = {}
    with rc_context(_STYLE):
        for name, figure in figures(design, cells).items():
            for kind in design.figures:
                figure.savefig(image := io.BytesIO(), format=kind, metadata=_UNDATED[kind])
                figure.set_layout_engine("none")  # The next format reuses the layout, which is slow to make.
                files[f"{name}.{kind}"] = image.getvalue()
    return files


def figures(design: Design, cells: Cells) -> dict[str, Figure]:
    factors, measure = design.varied if design.plot is None else design.plot, design.main_measure
    if not design.society and "max_labels" in design.varied:
        # A dialogue's curve stops at its budget, so the budgets make the curve.
        pages = _against("curves", design, cells, "max_labels")
        factors = [factor for factor in factors if factor != "max_labels"]
    else:
        progress = PLAYED if design.society else "labels"
        tracked = {key for runs in cells.values() for run in runs for point in run.curve[:1] for key in point}
        curved = measure if measure in tracked - {progress} else design.usual_measure
        pages = _pages("curves", design, cells, None, curved, partial(_draw_curves, progress, curved))
    for factor in factors:
        pages |= _against(f"by-{factor}", design, cells, factor)
    return pages


def _against(name: str, design: Design, cells: Cells, factor: str) -> dict[str, Figure]:
    levels = dict.fromkeys([*map(as_cell, design.factors[factor]), *(dict(own)[factor] for _, own in cells)])
    draw = partial(_draw_levels, factor, list(levels), design.main_measure)
    return _pages(name, design, cells, factor, design.main_measure, draw)


def _pages(
    name: str, design: Design, cells: Cells, factor: str | None, measure: str, draw: Draw
) -> dict[str, Figure]:
    """A panel for each scenario and a line for each condition; what would crowd a panel makes more panels."""
    others = [other for other in design.varied if other != factor]
    sizes = np.cumprod([len(design.factors[other]) for other in others])
    split = max(1, int(np.searchsorted(sizes, MAX_LINES, side="right")))
    panels: dict[str, dict[str, Series]] = defaultdict(lambda: defaultdict(dict))
    for (problem, levels), outcomes in cells.items():
        condition = dict(levels)
        captions = [f"{other}: {excerpt(level_text(condition[other]), 40)}" for other in others]
        title = "\n".join(excerpt(part, 70) for part in (problem, ", ".join(captions[split:])) if part)
        panels[title][", ".join(captions[:split])][condition[factor] if factor else None] = outcomes
    label = (_SOCIETY_AXIS_NAMES if design.society else _AXIS_NAMES).get(measure, measure)
    pages, items = {}, list(panels.items())
    for number, start in enumerate(range(0, len(items), MAX_PANELS), start=1):
        page = _page(design.title, label, items[start : start + MAX_PANELS], draw)
        pages[name if number == 1 else f"{name}-{number}"] = page
    return pages


def _page(title: str, label: str, panels: Sequence[tuple[str, Panel]], draw: Draw) -> Figure:
    columns = 2 if len(panels) == 4 else min(3, len(panels))
    rows = math.ceil(len(panels) / columns)
    figure = Figure(figsize=(max(6, 3.8 * columns), 3.2 * rows + 1), dpi=130, layout="constrained")
    handles: dict[str, Any] = {}
    captions = list(dict.fromkeys(caption for _, lines in panels for caption in lines))
    for position, (heading, lines) in enumerate(panels):
        axes = figure.add_subplot(rows, columns, position + 1, sharey=figure.axes[0] if position else None)
        draw(axes, lines, captions)
        if not axes.lines:
            axes.text(0.5, 0.5, "no run has this measure", ha="center", transform=axes.transAxes)
        axes.set_title(heading, fontsize=10)
        axes.set_ylabel("" if position % columns else label)
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.25)
        axes.spines[["top", "right"]].set_visible(False)
        handles |= {caption: handle for handle, caption in zip(*axes.get_legend_handles_labels(), strict=True)}
    if title:
        figure.suptitle(textwrap.fill(excerpt(title, 100), max(55, 35 * columns)), fontsize=12, fontweight="bold")
    figure.legend(
        handles.values(),
        handles.keys(),
        loc="outside lower center",
        ncols=2 if columns > 1 or max(map(len, captions)) < 36 else 1,
        frameon=False,
        title="Means, with 95% confidence intervals",
    )
    return figure


def _style(caption: str, captions: Sequence[str]) -> dict[str, Any]:
    position = captions.index(caption)
    colour, dashes = _COLOURS[position % len(_COLOURS)], _DASHES[position % len(_DASHES)]
    return {"color": colour, "linestyle": dashes, "label": caption or "all runs"}


def curve(outcomes: Sequence[TrialResult], progress: str, measure: str) -> tuple[NDArray[np.float64], ...] | None:
    """Points in time, and the mean and its band there. It starts once every run has a value.

    A run counts with its latest value, also after it has ended.
    """
    runs = [[(p[progress], p[measure]) for p in run.curve if p.get(measure) is not None] for run in outcomes]
    if not (tables := [np.array(points, np.float64).T for points in runs if points]):
        return None
    times = np.unique(np.concatenate([own for own, _ in tables]))
    times = times[times >= max(own[0] for own, _ in tables)]
    times = times[np.unique(np.linspace(0, len(times) - 1, MAX_POINTS).round().astype(np.int64))]
    samples = [values[np.searchsorted(own, times, side="right") - 1] for own, values in tables]
    return times, *mean_with_band(np.array(samples))


def _draw_curves(progress: str, measure: str, axes: Axes, lines: Panel, captions: Sequence[str]) -> None:
    drawn = {caption: own for caption, line in lines.items() if (own := curve(line[None], progress, measure))}
    # A dialogue keeps its last definition, so its lines run on a little past the last change in any of them.
    most = max(run.final.get("labels", 0) for line in lines.values() for run in line[None])
    end = min(most, 1.2 * max((own[0][-1] for own in drawn.values()), default=0))
    for number, (caption, (times, *band)) in enumerate(drawn.items()):
        if progress != PLAYED and end > times[-1]:
            times, band = np.append(times, end), [np.append(values, values[-1]) for values in band]
        style = _style(caption, captions)
        if len(drawn) <= MAX_BANDS:
            axes.fill_between(times, band[1], band[2], color=style["color"], alpha=0.15, linewidth=0, step="post")
        else:
            # Each line has its bars at places of its own, so that no interval hides another.
            shares = (np.arange(_BARS) + 0.15 + 0.7 * number / (len(drawn) - 1)) / _BARS
            places = times[0] + shares * (times[-1] - times[0])
            at = np.searchsorted(times, places, side="right") - 1
            axes.vlines(places, band[1][at], band[2][at], color=style["color"], linewidth=1)
        axes.plot(times, band[0], drawstyle="steps-post", marker="o" if len(times) == 1 else "", **style)
    axes.set_xlabel(progress.replace("_", " "))
    axes.locator_params(axis="x", integer=True, nbins=6)


def _draw_levels(
    factor: str, levels: Sequence[FactorLevel], measure: str, axes: Axes, lines: Panel, captions: Sequence[str]
) -> None:
    numbers = sorted(level for level in levels if isinstance(level, int | float))
    is_scale = len(numbers) == len(levels)
    order = [*numbers, *(level for level in levels if level not in numbers)]
    places = np.array(numbers, np.float64) if is_scale else np.arange(len(order), dtype=np.float64)
    span = places[-1] - places[0]
    for number, (caption, line) in enumerate(lines.items()):
        samples = zip(places, (values_of(line.get(level, ()), measure) for level in order), strict=True)
        if points := [(place, *mean_with_band(values)) for place, values in samples if len(values)]:
            at, mean, low, high = np.array(points).T
            # Side by side, so that one line's intervals do not hide another's.
            at += (number - (len(lines) - 1) / 2) * (span / 100 if is_scale else 0.5 / max(len(lines), 4))
            style: dict[str, Any] = _style(caption, captions) | ({} if numbers else {"linestyle": "none"})
            axes.vlines(at, low, high, color=style["color"], linewidth=1)
            axes.plot(at, mean, marker=_MARKERS[captions.index(caption) % len(_MARKERS)], markersize=4.5, **style)
    names = [excerpt(level_text(level), 24) for level in order]
    if not is_scale:
        slant: dict[str, Any] = {"rotation": 25, "ha": "right"} if max(map(len, names)) * len(names) > 44 else {}
        axes.set_xticks(places, names, **slant)
        axes.set_xlim(-0.5, len(order) - 0.5)
    elif np.diff(places).min() >= span / 10:
        axes.set_xticks(places, names)
    axes.set_xlabel(_AXIS_NAMES.get(factor, factor))
