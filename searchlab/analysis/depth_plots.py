"""Figures by solution depth. Problems that differ only in depth share a panel."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from pandas import DataFrame, Series

from searchlab.analysis import canvas, depths
from searchlab.analysis.branching import tree_size
from searchlab.analysis.canvas import GREY, SMALL, Chart, Style
from searchlab.analysis.measuring import AVERAGES, measure_name
from searchlab.analysis.runs import subset, tidy

_CURVE = {"color": GREY, "linewidth": 0.7, "alpha": 0.7, "zorder": 1}
_CURVE_NAME = {"fontsize": SMALL - 1, "color": GREY, "ha": "center", "va": "center", "zorder": 1.5}
_CURVE_NAME["bbox"] = {"facecolor": "white", "linewidth": 0, "pad": 1}
_PREDICTED = {"linestyle": (0, (1, 2)), "linewidth": 1, "marker": "none"}


def depth_plot(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> Chart:
    """The averages of `by_depth`. Geometric means of nodes go on as predicted, a quarter deeper."""
    found = canvas.drawable(tidy(rows, measure), "family")
    chart, panels = canvas.panels([title for title, _ in found], 4.6)
    legend: dict[str, Style] = {}
    notes: dict[str, Style] = {}
    for axes, (_, runs) in zip(panels, found, strict=False):
        table = depths.by_depth(runs, measure, average).dropna(subset=measure)
        if not canvas.has_data(axes, table):
            continue
        for variant in runs["variant"].cat.categories.intersection(table["variant"]):
            own = table[table["variant"] == variant]
            style = canvas.variant_style(runs, variant, legend)
            axes.plot(own["depth"], own[measure], **style)
            if len(partial := own[own["left_out"] > 0]):
                hollow = style | canvas.HOLLOW | {"linestyle": "none"}
                axes.plot(partial["depth"], partial[measure], **hollow)
                notes["† leaves out instances"] = canvas.HOLLOW_KEY
        if (measure, average) == ("generated", "geometric"):
            for row in depths.predicted_nodes(runs).drop_duplicates("variant").itertuples():
                ahead = np.linspace(row.deepest, row.depth, 12)
                style = canvas.variant_style(runs, row.variant, {}) | _PREDICTED
                axes.plot(ahead, tree_size(row.branching, ahead), **style)
                notes["predicted"] = {"color": GREY} | _PREDICTED
        canvas.whole_numbers(axes.xaxis)
        canvas.logarithmic(axes.yaxis, measure)
        canvas.label(axes.xaxis, "solution depth")
        canvas.label(axes.yaxis, f"{measure_name(measure)} ({AVERAGES[average]})")
    return canvas.finish(chart, legend | notes)


def branching_plot(rows: DataFrame) -> Chart:
    """The curves of B against T for several L, where B + B² + … + B^L = T, with the solved runs."""
    return _runs_on_curves(rows, "generated", "branching", _branching_curves)


def penetrance_plot(rows: DataFrame) -> Chart:
    """The curves of penetrance L/T against L for several B, with the solved runs."""
    return _runs_on_curves(rows, "length", "penetrance", _penetrance_curves)


def _runs_on_curves(
    rows: DataFrame, x: str, y: str, curves: Callable[[Any, DataFrame], None]
) -> Chart:
    found = canvas.drawable(rows, "family")
    chart, panels = canvas.panels([title for title, _ in found], 4.6)
    legend: dict[str, Style] = {}
    for axes, (_, runs) in zip(panels, found, strict=False):
        runs = runs[["variant", "generated", "length", "depth", "ebf", y]]
        if not canvas.has_data(axes, runs := subset(runs, (runs[x] > 0) & (runs[y] > 0))):
            continue
        size = 6 if len(runs) <= 60 else 4 if len(runs) <= 1500 else 2.8
        many = runs["variant"].nunique() > canvas.FEW_VARIANTS
        for variant, own in runs.groupby("variant", observed=True):
            style = canvas.variant_style(runs, variant, legend, linestyle="none", markersize=6)
            faint = {"markersize": size, "alpha": 0.22 if many else 0.75, "markeredgewidth": 0}
            points, index = own[[x, y]].to_numpy(), own.index.to_numpy()
            canvas.dots(axes, points, index, style | faint, cells=35 if many else 70)
            if many:
                clear = {"markersize": 8, "markeredgecolor": "white", "markeredgewidth": 0.6}
                axes.plot(*np.exp(np.log(own[[x, y]]).mean()), zorder=3, **style | clear)
        curves(axes, runs)
    return canvas.finish(chart, legend)


def _branching_curves(axes: Any, runs: DataFrame) -> None:
    low, high = min(runs["branching"].min(), 1), max(runs["branching"].max(), 1.05)
    margin = (high - low) * 0.06
    left, right = runs["generated"].min() / 2, runs["generated"].max() * 3
    axes.set(xlim=(left, right), ylim=(max(low - margin, low / 2), high + 2 * margin))
    canvas.logarithmic(axes.xaxis)
    canvas.stretch_near_one(axes.yaxis, runs["branching"])
    lengths = _lengths_to_draw(runs["depth"].fillna(runs["length"]))
    bottom, top = np.cbrt(np.log(axes.get_ylim()))
    factors = np.exp(np.linspace(bottom, top, 600) ** 3)  # dense near 1
    _draw_curves(axes, {f"L={n:g}": (tree_size(factors, n), factors) for n in lengths})
    canvas.label(axes.xaxis, "T, nodes generated")
    canvas.label(axes.yaxis, "B, effective branching factor")


def _lengths_to_draw(lengths: Series) -> list[float]:
    """Those that the runs have, the commonest first. One or two get a neighbour on each side."""
    found = lengths.value_counts().index.tolist()
    if len(found) > depths.MOST_DEPTHS:
        ranked = np.sort(found)
        steps = np.geomspace(ranked[0], ranked[-1], 12)
        found = ranked[np.searchsorted(ranked, steps).clip(max=len(ranked) - 1)].tolist()
    elif 0 < len(found) < 3:
        found += [math.ceil(min(found) * 0.75), math.ceil(max(found) * 1.5)]
    return list(dict.fromkeys(found))


def _penetrance_curves(axes: Any, runs: DataFrame) -> None:
    longest = runs["length"].max()
    axes.set_ylim(runs["penetrance"].min() / 3, max(1.0, runs["penetrance"].max()) * 1.4)
    canvas.logarithmic(axes.yaxis)
    if longest > 20 * runs["length"].quantile(0.25):  # as when depth-first search is among them
        axes.set_xlim(max(1, runs["length"].min() / 2) * 0.9, longest * 2)
        canvas.logarithmic(axes.xaxis)
    else:
        axes.set_xlim(0, longest * 1.2 + 1)
        canvas.whole_numbers(axes.xaxis)
    lengths = np.geomspace(1, axes.get_xlim()[1], 600)
    most = max(runs["ebf"].quantile(0.98) - 1, 1 / longest)
    least = np.clip(runs["ebf"].quantile(0.02) - 1, 0.5 / longest, most / 8)
    factors = {1 + float(f"{excess:.1g}") for excess in np.geomspace(least, most * 1.3, 7)}
    _draw_curves(
        axes, {f"B={b:.7g}": (lengths, lengths / tree_size(b, lengths)) for b in sorted(factors)}
    )
    canvas.label(axes.xaxis, "L, length of the solution found")
    canvas.label(axes.yaxis, "penetrance, L / T")


def _draw_curves(axes: Any, curves: dict[str, tuple[Any, Any]]) -> None:
    """Each is named where it leaves the panel, or further in if another's name is there."""
    (left, right), (bottom, top) = axes.get_xlim(), axes.get_ylim()
    to_panel, named = axes.transData + axes.transAxes.inverted(), list[Any]()
    for name, (x, y) in curves.items():
        near = (x < right * 1e3) & (y > bottom / 1e3)
        axes.plot(x[near], y[near], **_CURVE)
        inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
        places = to_panel.transform(np.c_[x[inside], y[inside]]).clip(0.03, [0.96, 0.97])
        for place in places[::-1]:
            if all((abs(place - other) > [0.055, 0.04]).any() for other in named):
                named.append(place)
                axes.text(*place, name, transform=axes.transAxes, **_CURVE_NAME)
                break
