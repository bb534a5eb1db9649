"""Figures of outcomes and trade-offs. Each has a panel for each problem."""

from typing import Any

import numpy as np
from pandas import DataFrame

from searchlab.analysis import canvas, tables, tradeoffs
from searchlab.analysis.canvas import GREY, SMALL, Chart, Style
from searchlab.analysis.runs import tidy
from searchlab.rows.schema import STATUSES

_OUTCOME_COLOURS = "#3b8fc4 #9ccbe6 #b9bec6 #f0b142 #cc79a7 #8a6bbf #b3261e".split()
_FRONT = {"color": GREY, "linewidth": 6, "alpha": 0.2, "solid_capstyle": "round"}
_SERIES = {"color": GREY, "linewidth": 0.9}


def coverage_plot(rows: DataFrame) -> Chart:
    """How each variant's runs ended."""
    runs = tidy(rows)
    found = [(title, tables.coverage(own)) for title, own in canvas.drawable(runs)]
    height = max((len(t) * canvas.row_height(t["variant"]) for _, t in found), default=0)
    chart, panels = canvas.panels([title for title, _ in found], 0.8 + height, columns=1)
    legend: dict[str, Style] = {}
    for axes, (_, table) in zip(panels, found, strict=False):
        left = np.zeros(len(table))
        groups = [canvas.group_of(runs, variant) for variant in table["variant"]]
        for outcome, colour in zip(STATUSES, _OUTCOME_COLOURS, strict=True):
            if (some := np.flatnonzero(counts := table[outcome].to_numpy())).size:
                bars = axes.barh(some, counts[some], 0.72, left[some], color=colour)
                for bar, n in zip(bars, some, strict=True):
                    bar.set_gid(groups[n])
                legend[outcome.replace("_", " ")] = canvas.swatch(colour)
                left += counts
        canvas.name_rows(axes, list(table["variant"]), groups)
        canvas.whole_numbers(axes.xaxis)
        canvas.label(axes.xaxis, "runs")
    return canvas.finish(chart, legend)


def tradeoff_plot(rows: DataFrame) -> Chart:
    """Nodes against cost as w grows, with 95% intervals and the Pareto front."""
    runs = tidy(rows)
    return tradeoff_figure(runs, tradeoffs.tradeoff(runs))


def tradeoff_figure(runs: DataFrame, whole: DataFrame) -> Chart:
    """The same figure, from a table that is at hand."""
    found = canvas.drawable(runs)
    chart, panels = canvas.panels([title for title, _ in found], 4.8)
    legend: dict[str, Style] = {}
    notes: dict[str, Style] = {}
    for axes, (_, own) in zip(panels, found, strict=False):
        if not canvas.has_data(axes, table := whole[whole["problem"] == own["problem"].iloc[0]]):
            continue
        front = table[table["pareto"]].sort_values("cost_ratio")
        axes.plot(front["cost_ratio"], front["generated"], drawstyle="steps-post", **_FRONT)
        notes["Pareto front"] = _FRONT
        for _, series in table.sort_values("w").groupby("series", sort=False):
            for pair in (series.iloc[n : n + 2] for n in range(len(series) - 1)):
                group = canvas.group_of(runs, *pair["variant"])
                axes.plot(pair["cost_ratio"], pair["generated"], gid=group, **_SERIES)
                notes["the same but for w"] = _SERIES
        drawn = table[table["variant"].isin(own["variant"].unique())]
        for row in drawn.itertuples():
            style = canvas.variant_style(
                runs, row.variant, legend, linestyle="none", markersize=6.5
            )
            _draw_point(axes, row, style)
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
        canvas.label(axes.yaxis, f"nodes generated (geometric mean){canvas.leaving_out(table)}")
        _name_weights(axes, drawn, legend)
    return canvas.finish(chart, legend | notes)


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
            axes.text(
                x,
                y,
                f"{text} overall",
                transform=axes.transAxes,
                ha=side,
                color=GREY,
                fontsize=SMALL,
            )
        canvas.logarithmic(axes.xaxis)
        canvas.logarithmic(axes.yaxis)
        base = table["baseline"].iloc[0] if table["baseline"].nunique() == 1 else "the baseline"
        canvas.label(axes.xaxis, canvas.wrapped(f"times fewer nodes than {base} (+)", 60))
        canvas.label(axes.yaxis, f"times the baseline's time per node{canvas.leaving_out(table)}")
    return canvas.finish(chart, legend)


def _draw_point(axes: Any, row: Any, style: Style) -> None:
    x, y = row.cost_ratio, row.generated
    bars = style | {"marker": "", "linestyle": "-", "alpha": 0.5, "linewidth": 0.9}
    axes.plot([x, x], [row.generated_low, row.generated_high], **bars)
    axes.plot([row.cost_ratio_low, row.cost_ratio_high], [y, y], **bars)
    axes.plot(x, y, zorder=3, **style)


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
                    text,
                    (row.cost_ratio, row.generated),
                    tuple(shift * 72),
                    ha="center",
                    va="center",
                    textcoords="offset points",
                    fontsize=SMALL - 1,
                    color=looks[row.variant]["color"],
                    gid=looks[row.variant]["gid"],
                )
                break
