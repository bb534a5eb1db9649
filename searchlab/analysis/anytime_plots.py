"""The anytime profile as a figure."""

import itertools
from typing import Any

import numpy as np
from pandas import DataFrame

from searchlab.analysis import anytime, canvas
from searchlab.analysis.canvas import GREY, Chart, Style
from searchlab.analysis.measuring import measure_name
from searchlab.analysis.runs import tidy
from searchlab.wording import counted

_FAINT = {"alpha": 0.4}
_CROSS = {"marker": "x", "markersize": 7, "markeredgewidth": 1.5, "linestyle": "none"}


def anytime_plot(rows: DataFrame, measure: str | None = None, proved: bool = False) -> Chart:
    """Solution quality against time and expansions, or with `proved`, what the runs had proved.

    From the cross, where a limit or an error first stopped one of its runs, a curve is faint, and it
    ends with its last run. Only a variant whose runs all ended by themselves goes on to the edge.
    """
    runs = tidy(rows)
    return profile_plot(runs, anytime.anytime_profile(runs, measure), proved)


def profile_plot(runs: DataFrame, profile: DataFrame, proved: bool = False) -> Chart:
    """The same figure, from a profile that is at hand."""
    value = "proved" if proved else "quality"
    measures = list(profile["measure"].unique()) or ["seconds"]
    found = list(itertools.product(canvas.drawable(runs), measures))
    crowded = any(own["variant"].nunique() > canvas.FEW_VARIANTS for (_, own), _ in found)
    chart, panels = canvas.panels([title for (title, _), _ in found], 4.2, 1 if crowded else 2)
    legend: dict[str, Style] = {}
    notes: dict[str, Style] = {}
    for axes, ((_, own), measure) in zip(panels, found, strict=False):
        table = profile[(profile["problem"] == own["problem"].iloc[0]) & profile[value].notna()]
        table = table[
            (table["measure"] == measure) & table["variant"].isin(own["variant"].unique())
        ]
        if not canvas.has_data(axes, table):
            continue
        budgets = table.loc[table["budget"] > 0, "budget"] if table["budget"].any() else np.ones(1)
        edges = budgets.min() / 1.5, budgets.max() * 1.5
        for n, (variant, steps) in enumerate(table.groupby("variant", sort=False, observed=True)):
            _draw_curve(axes, steps, value, edges, canvas.variant_style(own, variant, legend), n)
        if table["cut_short"].any():
            notes["first run cut short"] = _CROSS | {"color": GREY}
            notes["at least this, as runs were cut short"] = _FAINT | {"color": GREY}
        axes.set(xlim=edges, ylim=(-0.03, 1.03))
        canvas.logarithmic(axes.xaxis, measure, most=7)
        canvas.label(axes.xaxis, measure_name(measure))
        is_known = (table["optimum_known"] == table["instances"]).all()
        least = "lower bound" if proved else "optimum" if is_known else "best known"
        instances = counted(table["instances"].iloc[0], "instance")
        canvas.label(axes.yaxis, f"{least} / cost (mean of {instances})")
    return canvas.finish(chart, legend | notes)


def _draw_curve(
    axes: Any, steps: DataFrame, value: str, edges: tuple[float, float], style: Style, n: int
) -> None:
    x, y = np.r_[edges[0], steps["budget"].clip(lower=edges[0])], np.r_[0, steps[value]]
    if steps["cut_short"].any():
        end = int(np.argmax(steps["cut_short"] > 0)) + 1
        axes.plot(x[end], y[end], zorder=3, clip_on=False, **style | _CROSS)
    else:
        x, y, end = np.r_[x, edges[1]], np.r_[y, y[-1]], len(x)
    # Markers tell curves apart, so each curve has them at budgets of its own.
    marks = edges[0] * (edges[1] / edges[0]) ** ((np.arange(5) + (0.3 + n * 0.382) % 1) / 5)
    for part, look in ((slice(end + 1), style), (slice(end, None), style | _FAINT)):
        axes.plot(x[part], y[part], drawstyle="steps-post", **look | {"marker": ""})
        at = marks[(x[part][0] <= marks) & (marks < x[part][-1])]
        axes.plot(at, y[np.searchsorted(x, at, "right") - 1], **look | {"linestyle": "none"})
