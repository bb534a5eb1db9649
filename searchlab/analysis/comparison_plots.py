"""Figures of outcomes, means and trade-offs. Each has a panel for each problem."""

from typing import Any

import numpy as np
from pandas import DataFrame

from searchlab.analysis import canvas, tables, tradeoffs
from searchlab.analysis.canvas import GREY, SMALL, Chart, Style
from searchlab.analysis.runs import tidy
from searchlab.rows.schema import STATUSES

_OUTCOME_COLOURS = "#3b8fc4 #9ccbe6 #b9bec6 #f0b142 #cc79a7 #8a6bbf #b3261e".split()


def coverage_plot(rows: DataFrame) -> Chart:
    """How each variant's runs ended."""
    found = [(title, tables.coverage(runs)) for title, runs in canvas.drawable(rows)]
    height = max((len(t) * canvas.row_height(t["variant"]) for _, t in found), default=0)
    chart, panels = canvas.panels([title for title, _ in found], 0.8 + height, columns=1)
    legend: dict[str, Style] = {}
    for axes, (_, table) in zip(panels, found, strict=False):
        left = np.zeros(len(table))
        for outcome, colour in zip(STATUSES, _OUTCOME_COLOURS, strict=True):
            if (some := np.flatnonzero(counts := table[outcome].to_numpy())).size:
                axes.barh(some, counts[some], 0.72, left[some], color=colour)
                legend[outcome.replace("_", " ")] = canvas.swatch(colour)
                left += counts
        _name_rows(axes, list(table["variant"]))
        canvas.whole_numbers(axes.xaxis)
        canvas.label(axes.xaxis, "runs")
    return canvas.finish(chart, legend)


def means_plot(rows: DataFrame, measure: str = "generated") -> Chart:
    """Each problem's geometric means side by side: a line of the figure for each problem."""
    name = canvas.measure_name(measure)
    runs = tidy(rows)
    title, runs = next(iter(canvas.drawable(runs.assign(all="all problems"), "all")), ("", runs))
    table = tables.means(runs).dropna(subset=measure)
    problems = list(table["problem"].unique())
    step = canvas.row_height(problems) + min(0.2, 0.015 * table["variant"].nunique())
    chart, (axes,) = canvas.panels([title], 0.9 + step * len(problems))
    legend: dict[str, Style] = {}
    if canvas.has_data(axes, table):
        variants = [v for v in runs["variant"].cat.categories if v in set(table["variant"])]
        for n, variant in enumerate(variants):
            own = table[table["variant"] == variant]
            shift = 0.6 * ((n + 0.5) / len(variants) - 0.5)  # so that equal means both show
            style = canvas.variant_style(runs, variant, legend, linestyle="none")
            axes.plot(own[measure], [problems.index(p) + shift for p in own["problem"]], **style)
        _name_rows(axes, problems)
        axes.hlines(np.arange(1, len(problems)) - 0.5, 0, 1, GREY, alpha=0.3, linewidth=0.6,
                    transform=axes.get_yaxis_transform())  # fmt: skip
        canvas.logarithmic(axes.xaxis, measure)
        canvas.label(axes.xaxis, f"{name} (geometric mean)")
    return canvas.finish(chart, legend)


def tradeoff_plot(rows: DataFrame) -> Chart:
    """Nodes against cost as w grows, with 95% bands and the Pareto front."""
    whole, titles = (
        tradeoffs.tradeoff(runs := tidy(rows)),
        list(runs.groupby("problem", observed=True).groups),
    )
    chart, panels = canvas.panels(titles, 4.8)
    series = list(whole["series"].unique())
    looks, legend = canvas.styles(series[: canvas.MOST_VARIANTS]), {}
    front_style = {"color": GREY, "linewidth": 6, "alpha": 0.3, "solid_capstyle": "round"}
    for axes, title in zip(panels, titles, strict=False):
        if not canvas.has_data(axes, table := whole[whole["problem"] == title]):
            continue
        front = table[table["pareto"]].sort_values("cost_ratio")
        axes.plot(front["cost_ratio"], front["generated"], drawstyle="steps-post", **front_style)
        axes.plot(front["cost_ratio"], front["generated"], "o", markersize=11, color=GREY,
                  markerfacecolor="none", markeredgewidth=0.8)  # fmt: skip
        for name, own in table.sort_values("w").groupby("series", sort=False):
            _draw_series(axes, own, looks.get(name, {"color": GREY, "marker": "."}))
        # With few instances an interval can be wide enough to squeeze all else into a line.
        least, most = table["generated"].min(), table["generated"].max()
        axes.set_ylim(
            np.nanmax([table["generated_low"].min(), least / 4]) / 1.25,
            np.nanmin([table["generated_high"].max(), most * 4]) * 1.25,
        )
        canvas.logarithmic(axes.yaxis)
        if not canvas.stretch_near_one(axes.xaxis, table["cost_ratio"]):
            axes.xaxis.set_major_formatter("{x:g}")
        proved = (table["optimum_known"] == table["instances"]).all()
        canvas.label(axes.xaxis, f"cost / {'optimum' if proved else 'best known'} (mean)")
        canvas.label(axes.yaxis, "nodes generated (geometric mean)")
        _name_weights(axes, table, looks)
        legend = looks | {"Pareto front": front_style}
        if len(series) > len(looks):
            legend[f"{len(series) - len(looks):,} others"] = {"color": GREY, "marker": "."}
    return canvas.finish(chart, legend)


def heuristic_plot(rows: DataFrame) -> Chart:
    """Nodes saved against time per node. Below the diagonal, a heuristic pays."""
    whole, found = tradeoffs.heuristic_worth(rows := tidy(rows)), canvas.drawable(rows)
    chart, panels = canvas.panels([title for title, _ in found], 3.8)
    legend: dict[str, Style] = {}
    for axes, (_, runs) in zip(panels, found, strict=False):
        table = whole[whole["problem"] == runs["problem"].iloc[0]]
        table = table[table["variant"].isin(runs["variant"].unique())]
        if not canvas.has_data(axes, table := table[table["variant"] != table["baseline"]]):
            continue
        for row in table.itertuples():
            style = canvas.variant_style(runs, row.variant, legend, linestyle="none", markersize=7)
            axes.plot(row.nodes_saved, row.node_slowdown, **style)
        right = max(table["nodes_saved"].max() ** 1.15, 2)
        low = min(table["node_slowdown"].min(), 1) / 1.3
        high = max(table["node_slowdown"].max() * 1.5, right**0.5)
        axes.plot([low, right], [low, right], color=GREY, linewidth=1)
        axes.fill_between([low, right], low, [low, right], color="#009e73", alpha=0.07, linewidth=0)
        axes.plot(1, 1, "+", color=GREY, markersize=11)
        axes.set(xlim=(right**-0.04, right), ylim=(low, high))
        for text, x, y, side in (("slower", 0.02, 0.95, "left"), ("faster", 0.98, 0.03, "right")):
            axes.text(x, y, f"{text} overall", transform=axes.transAxes, ha=side, color=GREY,
                      fontsize=SMALL)  # fmt: skip
        canvas.logarithmic(axes.xaxis)
        canvas.logarithmic(axes.yaxis)
        base = table["baseline"].iloc[0] if table["baseline"].nunique() == 1 else "the baseline"
        canvas.label(axes.xaxis, canvas.wrapped(f"times fewer nodes than {base} (+)", 60))
        canvas.label(axes.yaxis, "times the baseline's time per node")
    return canvas.finish(chart, legend)


def _name_rows(axes: Any, names: list[str]) -> None:
    canvas.name_ticks(axes.yaxis, names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")


def _draw_series(axes: Any, own: DataFrame, style: Style) -> None:
    x, y, colour = own["cost_ratio"], own["generated"], style["color"]
    low, high = own["generated_low"], own["generated_high"]
    axes.fill_between(x, low, high, color=colour, alpha=0.12, linewidth=0)
    bars = {"color": colour, "alpha": 0.45, "linewidth": 0.8}
    axes.vlines(x, low, high, **bars)
    axes.hlines(y, own["cost_ratio_low"], own["cost_ratio_high"], **bars)
    axes.plot(x, y, **style)


def _name_weights(axes: Any, table: DataFrame, looks: dict[str, Style]) -> None:
    """Beside each point of a series that has several, unless that would cover a point or a name."""
    axes.autoscale_view()
    to_inches = axes.transData + axes.figure.dpi_scale_trans.inverted()
    points = to_inches.transform(table[["cost_ratio", "generated"]].to_numpy())
    several = table.groupby("series")["w"].transform("nunique").to_numpy() > 1
    taken = [(point, np.array([0.06, 0.05])) for point in points]  # centres and half sizes
    for point, row in zip(points[several], table[several].itertuples(), strict=True):
        text = f"w={row.w:g}"
        half = np.array([0.036 * len(text), 0.055])
        for side in (1, -1):
            shift = (half + 0.06) * [1, side]
            if not any((abs(point + shift - at) < half + size).all() for at, size in taken):
                taken.append((point + shift, half))
                axes.annotate(
                    text, (row.cost_ratio, row.generated), tuple(shift * 72), ha="center",
                    va="center", textcoords="offset points", fontsize=SMALL - 1,
                    color=looks.get(row.series, {"color": GREY})["color"],
                )  # fmt: skip
                break
