"""Figures of the ranking: of one problem, of several side by side, and across a parameter."""

from typing import Any

import numpy as np
import pandas
from matplotlib import ticker
from pandas import DataFrame, Series

from searchlab.analysis import canvas, formats
from searchlab.analysis.canvas import GREY, SMALL, Chart, Style
from searchlab.analysis.measuring import AVERAGES, measure_name, with_time
from searchlab.analysis.parameters import groups_of
from searchlab.analysis.ranks import ranking
from searchlab.analysis.runs import tidy

MOST_RANKED = 20  # variants in one figure
_MEANINGS = {
    formats.AT_LEAST: "≥ at least: a run with no answer counts what it used",
    formats.PARTIAL: "† leaves out instances",
}


def ranking_plot(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> Chart:
    """The variants from the best down, with their averages of the measure, time and quality."""
    runs = tidy(rows, measure)
    tables = {each: ranking(runs, each, average) for each in with_time(measure)}
    return ranking_figure(runs, tables, average)


def ranking_figure(runs: DataFrame, tables: dict[str, DataFrame], average: str) -> Chart:
    """The same figure, from the rankings by some measures. The first gives the order."""
    order = next(iter(tables.values()))
    shown = [(measure, average, table) for measure, table in tables.items()]
    shown.append(("quality", "quality", order.assign(at_least=False, left_out=0)))
    shown = [each for each in shown if each[2][each[1]].notna().any()] or shown[:1]
    problems = dict(list(order.groupby("problem", sort=False, observed=True)))
    titles = [
        problem + f" (the best {MOST_RANKED} of {len(own):,})" * (len(own) > MOST_RANKED)
        for problem, own in problems.items()
    ]
    chart, panels = canvas.panels([title for title in titles for _ in shown], 9, len(shown))
    notes: dict[str, Style] = {}
    heights = []
    for n, (problem, own) in enumerate(problems.items()):
        own = own.head(MOST_RANKED)
        names = list(own["variant"])
        if (own["answered"] < own["instances"]).any():
            names = [f"{r.variant} ({r.answered:,} of {r.instances:,})" for r in own.itertuples()]
        groups = [canvas.group_of(runs, variant) for variant in own["variant"]]
        heights.append(0.75 + len(own) * (canvas.row_height(names) + 0.06))
        for axes, (measure, column, table) in zip(panels[n * len(shown) :], shown, strict=False):
            table = table[table["problem"] == problem].set_index("variant").loc[own["variant"]]
            notes |= _draw_ranked(axes, runs, table.reset_index(), measure, column)
            canvas.name_rows(axes, names, groups)
            axes.tick_params(axis="y", length=0, labelleft=axes is panels[n * len(shown)])
    chart.set_figheight(0.3 + max(heights, default=1.5) * max(1, len(heights)))
    return canvas.finish(chart, notes)


def means_plot(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> Chart:
    """The averages of `ranking` side by side, with a line of the figure for each problem."""
    whole = tidy(rows, measure)
    title, runs = next(iter(canvas.drawable(whole.assign(all="all problems"), "all")), ("", whole))
    table = ranking(whole, measure, average).dropna(subset=average)
    table = table[table["variant"].isin(runs["variant"].unique())]
    problems = list(table["problem"].unique())
    step = canvas.row_height(problems) + min(0.2, 0.015 * table["variant"].nunique())
    chart, (axes,) = canvas.panels([title], 0.9 + step * len(problems))
    legend: dict[str, Style] = {}
    notes: dict[str, Style] = {}
    if canvas.has_data(axes, table):
        variants = runs["variant"].cat.categories.intersection(table["variant"])
        for n, variant in enumerate(variants):
            own = table[table["variant"] == variant]
            shift = 0.6 * ((n + 0.5) / len(variants) - 0.5)  # so that equal means both show
            style = canvas.variant_style(runs, variant, legend, linestyle="none")
            places = own["problem"].map(problems.index) + shift
            notes |= _plot(axes, own[average], places, own, style)
        canvas.name_rows(axes, problems)
        lines, across = np.arange(1, len(problems)) - 0.5, axes.get_yaxis_transform()
        axes.hlines(lines, 0, 1, GREY, alpha=0.3, linewidth=0.6, transform=across)
        canvas.logarithmic(axes.xaxis, measure)
        canvas.label(axes.xaxis, f"{measure_name(measure)} ({AVERAGES[average]})")
    return canvas.finish(chart, legend | notes)


def across_plot(rows: DataFrame, measure: str = "generated", average: str = "geometric") -> Chart:
    """The averages of `across` against the parameter, with a panel for each group of problems."""
    runs = tidy(rows, measure)
    groups = groups_of(runs)
    runs = runs.assign(group=runs["problem"].map(dict(groups[["problem", "group"]].to_numpy())))
    whole = groups.merge(ranking(runs, measure, average), on="problem").dropna(subset=average)
    found = canvas.drawable(runs, "group")
    chart, panels = canvas.panels([title for title, _ in found], 3.4)
    legend: dict[str, Style] = {}
    notes: dict[str, Style] = {}
    for axes, (_, own) in zip(panels, found, strict=False):
        if not canvas.has_data(axes, table := whole[whole["group"] == own["group"].iloc[0]]):
            continue
        values = list(table["value"].unique())
        numbers = pandas.to_numeric(table["value"], errors="coerce").astype(float)
        is_number = bool(numbers.notna().all())
        places = numbers if is_number else table["value"].map(values.index)
        variants = own["variant"].drop_duplicates().sort_values()
        for n, variant in enumerate(variants):
            points = table[table["variant"] == variant]
            # Names have no order to draw a line along. They leave room to set equal means apart.
            look = {} if is_number else {"linestyle": "none", "markersize": 7}
            shift = 0 if is_number else 0.4 * ((n + 0.5) / len(variants) - 0.5)
            style = canvas.variant_style(runs, variant, legend, **look)
            notes |= _plot(axes, places[points.index] + shift, points[average], points, style)
        if not is_number:
            slanted: Style = {"rotation": 30, "ha": "right"} if len("".join(values)) > 40 else {}
            canvas.name_ticks(axes.xaxis, values, **slanted)
            axes.set_xlim(-0.5, len(values) - 0.5)
        elif len(values) <= 10:
            axes.set_xticks(numbers.unique(), values)
        canvas.logarithmic(axes.yaxis, measure)
        canvas.label(axes.xaxis, table["parameter"].iloc[0])
        canvas.label(axes.yaxis, f"{measure_name(measure)} ({AVERAGES[average]})")
    return canvas.finish(chart, legend | notes)


def _plot(axes: Any, x: Any, y: Any, table: DataFrame, style: Style) -> dict[str, Style]:
    """Draws the averages of a ranking, hollow where they have a mark. Gives the legend for those."""
    marks = Series(formats.marks(table), table.index)
    axes.plot(x, y, **style)
    if (is_marked := (marks != "").to_numpy()).any():
        hollow = style | canvas.HOLLOW | {"linestyle": "none"}
        axes.plot(np.asarray(x)[is_marked], np.asarray(y)[is_marked], **hollow)
    return {_MEANINGS[mark]: canvas.HOLLOW_KEY for mark in marks if mark}


def _draw_ranked(
    axes: Any, runs: DataFrame, table: DataFrame, measure: str, column: str
) -> dict[str, Style]:
    """A dot and its number on each variant's line."""
    notes: dict[str, Style] = {}
    numbers = formats.measured(table[column], measure)
    numbers = formats.cells(table, column) if column == "quality" else numbers
    texts = formats.marked(numbers, formats.marks(table))
    for n in np.flatnonzero(np.isfinite(table[column])):
        row = table.iloc[[n]]
        style = canvas.variant_style(runs, row["variant"].item(), {}, markersize=7)
        notes |= _plot(axes, row[column], [n], row, style)
        words = {"fontsize": SMALL, "va": "center", "gid": style["gid"], "in_layout": False}
        axes.annotate(
            texts[n], (row[column].item(), n), (7, 0), textcoords="offset points", **words
        )
    if not canvas.has_data(axes, table[column].dropna()):
        return notes
    if column == "quality":
        axes.set_xlim(min(table[column].min(), 0.95), 1)
        canvas.label(axes.xaxis, "quality: best cost / cost\n(mean; higher is better)")
    else:
        canvas.logarithmic(axes.xaxis, measure, most=3)
        canvas.label(axes.xaxis, f"{measure_name(measure)}\n({AVERAGES[column]})")
    scale = axes.xaxis.get_transform()
    low, high = scale.transform(np.array(axes.get_xlim()))
    room = np.array([low, high]) + (high - low) * np.array([-0.08, 0.55])  # for the numbers
    axes.set_xlim(scale.inverted().transform(room))
    if column == "quality":
        ticks = ticker.MaxNLocator(3, steps=[1, 2, 5, 10]).tick_values(low, high)
        axes.set_xticks([tick for tick in ticks if room[0] <= tick < 1.001])
    else:
        # A second time, for ticks that suit the wider range.
        canvas.logarithmic(axes.xaxis, measure, most=3)
    return notes
