"""Figures that take in every run, solved or not."""

import itertools
import math
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from pandas import DataFrame

from searchlab.analysis import canvas, paired
from searchlab.analysis.averaging import by_instance
from searchlab.analysis.canvas import GREY, SMALL, Chart, Style
from searchlab.analysis.measuring import floored, is_positive, measure_name
from searchlab.analysis.runs import is_measured, subset, tidy
from searchlab.errors import InputError, one_of

ALL_PAIRS_UP_TO = 4  # variants
_DARK, _RED, _BLANK = "#24405e", "#b3261e", "#e4e7eb"  # no variant has these colours
_VERDICTS = {"vmin": -1, "vmax": 1, "cmap": ListedColormap([_RED, _BLANK, _DARK])}
_VERDICTS |= {"edgecolors": "white", "linewidth": 0.8}


def cactus_plot(rows: DataFrame, measure: str | None = None) -> Chart:
    """How many instances each variant answers within a budget: of nodes and of time, by default."""
    measures = ["generated", "seconds"] if measure is None else [measure]
    found = list(itertools.product(canvas.drawable(by_instance(rows, measures[0])), measures))
    crowded = any(runs["variant"].nunique() > canvas.FEW_VARIANTS for (_, runs), _ in found)
    chart, panels = canvas.panels([title for (title, _), _ in found], 4.2, 1 if crowded else 2)
    legend: dict[str, Style] = {}
    for axes, ((_, runs), each) in zip(panels, found, strict=False):
        efforts = floored(runs, each).where(runs["answered"])[is_measured(runs, each)]
        if not canvas.has_data(axes, efforts.dropna()):
            continue
        for n, (variant, own) in enumerate(efforts.groupby(runs["variant"], observed=True)):
            ranked = own.dropna().sort_values()
            budgets = ranked.to_numpy()
            # On each curve, enough points to draw it; its ends bend most, and have them closest.
            at = (1 - np.cos(np.linspace(0, np.pi, 400))) / 2 * (len(budgets) - 1)
            at = np.unique(at.round().astype(int))[: len(budgets)]
            marked = list(range(len(at) - 1, -1, -max(1, len(at) // (4 + n % 3))))
            style = canvas.variant_style(runs, variant, legend)
            axes.plot(at + 1, budgets[at], markevery=marked or None, **style)
            chart.points.append((axes, np.c_[at + 1, budgets[at]], ranked.index.to_numpy()[at]))
        axes.set_xlim(0, runs["case"].nunique() * 1.03)
        canvas.whole_numbers(axes.xaxis)
        canvas.logarithmic(axes.yaxis, each)
        proofs = " or proved unsolvable" * bool((runs["answered"] > runs["solved"]).any())
        canvas.label(axes.xaxis, f"instances solved{proofs}")
        canvas.label(axes.yaxis, f"{measure_name(each)}, at most")
    return canvas.finish(chart, legend)


def scatter_plot(
    rows: DataFrame, measure: str = "generated", baseline: str | None = None, most: int = 40
) -> Chart:
    """A point for each instance that two variants ran, on the edge if one has no answer.

    Up to 4 variants give every pair. Of more, the `most` best are each set against `baseline`,
    which by default is the one that answered most, with least effort.
    """
    name, whole = measure_name(measure), by_instance(rows, measure)
    if not is_positive(whole, measure):
        raise InputError(f"{measure} is 0 or less in some runs, and this figure is logarithmic")
    found = []
    for title, runs in canvas.drawable(whole):
        efforts = floored(runs, measure).where(runs["answered"], np.inf)
        cells = runs[["case", "variant"]].assign(effort=efforts, run=runs.index.astype(float))
        cells = subset(cells, is_measured(runs, measure))
        if len(grid := cells.pivot(index="case", columns="variant")):
            found += [(title, grid, x, y) for x, y in _pairs(grid["effort"], baseline, most)]
    columns = 2 if len(found) in (2, 4) else 3 if len(found) <= 6 else 4 if len(found) <= 16 else 5
    titles = [title for title, *_ in found]
    chart, panels = canvas.panels(titles, 4.6, columns)
    # Many panels against one variant have no room to name it in each.
    if compact := columns > 3 and len(set(titles)) == 1:
        across = f"across: {found[0][2]}; up: the variant named"
        lines = (canvas.wrapped(line, 90) for line in (titles[0], across))
        chart.suptitle("\n".join(lines), fontsize=SMALL + 2)
    if not found:
        canvas.has_data(panels[0], found)
    for axes, (_, grid, x, y) in zip(panels, found, strict=False):
        axes.set_gid(canvas.group_of(whole, x, y))
        points, index = (grid[each][[x, y]].dropna().to_numpy() for each in ("effort", "run"))
        if canvas.has_data(axes, points):
            span = _range_of(grid["effort"])
            _draw_pair(axes, points, index.astype(int), span, measure, small=columns > 2)
        if compact:
            axes.set_title(canvas.wrapped(y, 115 // columns), fontsize=SMALL - 1)
        else:
            for axis, variant in ((axes.xaxis, x), (axes.yaxis, y)):
                text = canvas.wrapped(variant, 52 if len(found) == 1 else 100 // columns)
                axis.set_label_text(text, fontsize=SMALL - (columns > 3))
    dot = {"linestyle": "none", "markersize": 5}
    legend = {
        f"{name} on one instance": dot | {"color": _DARK, "marker": "o"},
        "on the edge: no answer": dot | {"color": _RED, "marker": "x"},
    }
    return canvas.finish(chart, legend if found else None)


def significance_plot(rows: DataFrame, measure: str = "generated") -> Chart:
    """The verdicts of `significance` as a matrix, from the variant with most wins down."""
    name, rows = measure_name(measure), tidy(rows, measure)
    whole = paired.significance(rows, measure)  # Holm's correction is for all pairs, drawn or not
    found = canvas.drawable(rows)
    shown = [list(runs["variant"].drop_duplicates().sort_values()) for _, runs in found]
    height = max((len(names) * canvas.row_height(names) for names in shown), default=0)
    chart, panels = canvas.panels([title for title, _ in found], 0.7 + height, columns=1)
    for axes, (_, runs), names in zip(panels, found, shown, strict=False):
        won = whole[(whole["problem"] == runs["problem"].iloc[0]) & whole["significant"]]
        beats = won.pivot(index="first", columns="second", values="significant")
        beats = beats.reindex(index=names, columns=names).notna().to_numpy().astype(float)
        verdicts = beats - beats.T
        order = np.argsort(-verdicts.sum(axis=1), kind="stable")
        np.fill_diagonal(verdicts, np.nan)
        edges = np.arange(len(names) + 1) - 0.5
        groups = [canvas.group_of(runs, names[n]) for n in order]
        for n, line in enumerate(verdicts[np.ix_(order, order)]):
            axes.pcolormesh(edges, edges[n : n + 2], [line], gid=groups[n], **_VERDICTS)
        canvas.name_rows(axes, [names[n] for n in order], groups)
        numbers = [str(n + 1) for n in range(len(names))]
        canvas.name_ticks(axes.xaxis, numbers, SMALL - 1)
        for n, text in enumerate(numbers):
            axes.text(n, n, text, ha="center", va="center", fontsize=SMALL - 1, gid=groups[n])
        axes.grid(False)
        axes.spines[:].set_visible(False)
        canvas.label(axes.xaxis, f"{name}, against the variant with this number")
    words = {"the row needs less": _DARK, "no verdict": _BLANK, "the row needs more": _RED}
    return canvas.finish(chart, {text: canvas.swatch(colour) for text, colour in words.items()})


def _pairs(grid: DataFrame, baseline: str | None, most: int) -> list[tuple[str, str]]:
    names = list(grid.columns)
    if baseline is None and len(names) <= ALL_PAIRS_UP_TO:
        return list(itertools.combinations(names, 2))
    finite = grid.where(np.isfinite(grid))
    scores = DataFrame({"missed": finite.isna().sum(), "effort": np.log(finite).mean()})
    ranked = list(scores.sort_values(["missed", "effort"]).index)
    first = ranked[0] if baseline is None else one_of("baseline", baseline, names)
    rivals = [name for name in ranked if name != first][:most]
    return [(first, name) for name in names if name in rivals]


def _range_of(grid: DataFrame) -> tuple[float, float]:
    finite = grid.to_numpy()[np.isfinite(grid.to_numpy())]
    return (finite.min(), max(finite.max(), finite.min() * 2)) if len(finite) else (1, 10)


def _draw_pair(
    axes: Any, points: Any, runs: Any, span: tuple[float, float], measure: str, small: bool
) -> None:
    step = math.exp(math.log(span[1] / span[0]) * 0.05)
    low, edge, high = span[0] / step, span[1] * step**2, span[1] * step**3
    axes.plot([low, edge], [low, edge], color=GREY, linewidth=0.8)
    rim = edge / step
    corners = [(low, rim), (rim, rim), (rim, low), (high, low), (high, high), (low, high)]
    axes.fill(*np.transpose(corners), color="#fbeee4", linewidth=0)
    answered = np.isfinite(points).all(axis=1)
    size, cells = (2.8, 60) if small else (4, 120)
    style = {"color": _DARK, "marker": "o", "markersize": size, "markeredgewidth": 0, "alpha": 0.6}
    canvas.dots(axes, points[answered], runs[answered], style, cells)
    style = {"color": _RED, "marker": "x", "markersize": size + 1}
    canvas.dots(axes, np.minimum(points[~answered], edge), runs[~answered], style, cells)
    axes.set(xlim=(low, high), ylim=(low, high), box_aspect=1)
    for axis in (axes.xaxis, axes.yaxis):
        canvas.logarithmic(axis, measure, most=4 if small else 7)
        axis.set_ticks([tick for tick in axis.get_majorticklocs() if low <= tick <= rim])
