"""What all figures share: panels, axes, styles and legends. It does not use pyplot."""

import io
import math
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.text import Text
from pandas import DataFrame, Index

from searchlab import fonts
from searchlab.analysis.measuring import TIMES
from searchlab.analysis.runs import evenly_spaced, split, tidy
from searchlab.errors import InputError
from searchlab.wording import counted, visible

WIDTH, MOST_PANELS = 8.4, 48
FEW_VARIANTS, MOST_VARIANTS = 8, 40
GREY, SMALL = "#737b86", 8
_COLOURS = "#0072b2 #d55e00 #009e73 #cc79a7 #e69f00 #56b4e9 #5b3a9b #8c564b #8a9a1b #30343b".split()
_MARKERS, _DASHES = "os^DvP<X>*", ("-", (0, (5, 1.5)), (0, (2, 1)), "-.")

Style = dict[str, Any]
HOLLOW = {"markerfacecolor": "white"}  # a mean that is only a bound, or leaves instances out
HOLLOW_KEY = {"color": GREY, "marker": "o", "linestyle": "none"} | HOLLOW


class Chart(Figure):
    """A matplotlib figure that a notebook shows without pyplot."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # For the page: a panel, its points, and for each the index of its run or runs.
        self.points: list[tuple[Any, Any, Any]] = []

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


class _Cloud(Line2D):
    """Many points. In a vector file they are one image, in a group that the page can hide."""

    def draw(self, renderer: Any) -> None:
        renderer.open_group("cloud", self.get_gid())
        renderer.start_rasterizing()
        super().draw(renderer)
        renderer.stop_rasterizing()
        renderer.close_group("cloud")


def drawable(rows: DataFrame, key: str = "problem") -> list[tuple[str, DataFrame]]:
    """The runs of each problem or family, cut to as many variants as can be told apart."""
    found = []
    for title, runs in split(tidy(rows), key).items():
        names = runs["variant"].drop_duplicates().sort_values()
        if len(names) > MOST_VARIANTS:
            chosen = evenly_spaced(names, MOST_VARIANTS)
            title = f"{title} ({MOST_VARIANTS} of {len(names):,} variants)"
            runs = runs[runs["variant"].isin(chosen)]
        found.append((title, runs))
    return found


def panels(titles: Sequence[str], height: float = 4.2, columns: int = 2) -> tuple[Chart, list[Any]]:
    """A panel for each title. `height` is that of a panel that has the whole width."""
    if len(titles) > MOST_PANELS:
        raise InputError(
            f"this figure would have {len(titles):,} panels, and {MOST_PANELS} is the most: "
            "give it the rows of fewer problems"
        )
    titles = titles or ["no runs"]
    columns = min(columns, len(titles))
    lines = math.ceil(len(titles) / columns)
    tall = height if columns == 1 else min(height, 0.45 + WIDTH / columns * 0.85)
    chart = Chart(
        (WIDTH, 0.3 + tall * lines), layout=ConstrainedLayoutEngine(w_pad=0.08, h_pad=0.06)
    )
    grid = chart.add_gridspec(lines, columns)
    found = [chart.add_subplot(grid[n]) for n in range(len(titles))]
    for axes, title in zip(found, titles, strict=True):
        axes.spines[["top", "right"]].set_visible(False)
        axes.spines[["left", "bottom"]].set_color(GREY)
        axes.tick_params(labelsize=SMALL, color=GREY, length=3)
        axes.grid(color=GREY, alpha=0.16, linewidth=0.6)
        axes.set_axisbelow(True)
        if len(set(titles)) > 1:
            axes.set_title(wrapped(title, 90 // columns), fontsize=SMALL + 1)
    if len(set(titles)) == 1:
        chart.suptitle(wrapped(titles[0], 90), fontsize=SMALL + 2)
    return chart, found


def has_data(axes: Any, data: Any) -> bool:
    """Whether there is data to draw. If not, it writes that in the panel."""
    if not len(data):
        axes.set_axis_off()
        axes.text(0.5, 0.5, "nothing to show", color=GREY, ha="center", transform=axes.transAxes)
    return bool(len(data))


def variant_style(runs: DataFrame, variant: str, used: dict[str, Style], **changes: Any) -> Style:
    """A variant's style, which is the same in every figure. It goes into `used` for the legend."""
    n = runs["variant"].cat.categories.get_loc(variant)
    used[variant] = {
        "color": _COLOURS[(n + n // 10) % 10],
        "marker": _MARKERS[(n + n // 10 * 4) % 10],
        "linestyle": _DASHES[(n // 10 + n // 100) % 4],
        "markersize": 4.5,
        "linewidth": 1.4,
        "gid": group_of(runs, variant),
    } | changes
    return used[variant]


def group_of(runs: DataFrame, *variants: str) -> str:
    """The `gid` of an artist that the page hides with any of these variants."""
    return " ".join(
        ["variants", *(str(runs["variant"].cat.categories.get_loc(v)) for v in variants)]
    )


def leaving_out(table: DataFrame) -> str:
    """A second line for the label of an axis, if the means in this table leave instances out."""
    most = table["left_out"].max()
    return f"\n† leaves out {counted(most, 'instance')}" if most else ""


def swatch(colour: str) -> Style:
    """The style of a legend's entry that is a block of colour."""
    return {"color": colour, "linewidth": 7, "solid_capstyle": "butt"}


def label(axis: Any, text: str) -> None:
    axis.set_label_text(text, fontsize=SMALL + 1)


def logarithmic(axis: Any, measure: str | None = None, most: int = 8) -> None:
    """Makes the axis logarithmic. Call it after drawing, so that the ticks suit the data."""
    least, greatest = axis.get_data_interval()
    if measure and least <= 0:  # a metric may be 0 or negative, and then the axis stays linear
        return
    if greatest < least * 1.5:  # a range of nothing has no ticks
        axis.set_data_interval(least / 1.25, greatest * 1.25)
    axis.axes.set(**{f"{axis.axis_name}scale": "log"})
    low, high = getattr(axis.axes, f"get_{axis.axis_name}lim")()
    decades = math.log10(high / low)
    if decades < 0.7:
        axis.set_major_locator(ticker.MaxNLocator(max(3, most - 2), steps=[1, 2, 5, 10]))
    else:
        steps = (1, 2, 5) if decades * 3 <= most else (1, 3) if decades * 2 <= most else (1,)
        axis.set_major_locator(ticker.LogLocator(subs=steps, numticks=most + 1))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(ticker.EngFormatter("s") if measure in TIMES else _short)


def stretch_near_one(axis: Any, values: Any) -> bool:
    """If a few of these ratios would squeeze the rest against 1, widens the scale there."""
    logs = np.log(np.asarray(values, float))
    typical = max(float(np.median(abs(logs))), 0.02)
    if logs.max() < max(6 * typical, math.log(3)):
        return False
    forward, back = (
        lambda x: np.arcsinh(np.log(np.maximum(x, 1e-9)) / typical),
        lambda y: np.exp(np.sinh(np.minimum(y, 8)) * typical),
    )
    low, high = forward(min(np.min(values), 1)), forward(np.max(values))
    getattr(axis.axes, f"set_{axis.axis_name}scale")("function", functions=(forward, back))
    ticks = [1.0]
    for tick in (1.02, 1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10, 30, 100, 1e3, 1e4, 1e6):
        if forward(tick) - forward(ticks[-1]) > (high - low) / 14:
            ticks.append(tick)
    axis.set_major_locator(ticker.FixedLocator(ticks))
    axis.set_major_formatter(_short)
    span = back(np.array([low, high]) + np.array([-0.04, 0.06]) * (high - low))
    axis.axes.set(**{f"{axis.axis_name}lim": span})
    return True


def whole_numbers(axis: Any) -> None:
    """Puts the axis's ticks only at whole numbers."""
    axis.set_major_locator(ticker.MaxNLocator(7, integer=True, steps=[1, 2, 4, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def name_ticks(axis: Any, names: Sequence[str], size: float = SMALL, **text: Any) -> None:
    """Puts a name at each of 0, 1, 2 and so on."""
    labels = [wrapped(name) for name in names]
    axis.set_ticks(range(len(names)), labels, fontsize=size, parse_math=False, **text)


def name_rows(axes: Any, names: Sequence[str], groups: Sequence[str] = ()) -> None:
    """A name for each line of the panel, from the top down."""
    name_ticks(axes.yaxis, names)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(False, axis="y")
    for text, group in zip(axes.get_yticklabels(), groups, strict=False):
        text.set_gid(group)


def row_height(names: Iterable[str]) -> float:
    """In inches: room for the longest of these names."""
    return 0.08 + 0.13 * max((wrapped(name).count("\n") + 1 for name in names), default=1)


def dots(axes: Any, points: Any, runs: Any, style: Style, cells: int) -> None:
    """Draws points. `runs` has the index of each point's run, or a pair of them.

    Of many points it draws a random sample, which shows their density. To show their whole range
    too, it divides the panel into `cells` by `cells` squares, with a faint point in each one in use.
    """
    most, style = cells**2 // 10, style | {"linestyle": "none"}
    layers = [(np.arange(len(points)), style)]
    if len(points) > most:
        x, y = (((v - v.min()) / (np.ptp(v) + 1e-12) * cells).astype(int) for v in np.log(points.T))
        outline = np.flatnonzero(~Index(x * (cells + 1) + y).duplicated())
        sample = np.random.default_rng(0).choice(len(points), most, replace=False)
        layers = [(outline, style | {"alpha": style.get("alpha", 1) / 5}), (sample, style)]
    for chosen, look in layers:
        axes.add_line((_Cloud if len(chosen) > 300 else Line2D)(*points[chosen].T, **look))
        axes.figure.points.append((axes, points[chosen], runs[chosen]))
    axes.autoscale()


def finish(chart: Chart, entries: dict[str, Style] | None = None) -> Chart:
    """Adds the legend below, and makes all text literal, in fonts that have its characters."""
    if entries:
        names = [wrapped(name) for name in entries]
        longest = max(len(line) for name in names for line in name.split("\n"))
        columns = max(1, min(len(names), int(WIDTH / (0.68 + 0.064 * longest))))
        legend = chart.legend(
            [Line2D([], [], **style) for style in entries.values()],
            ["."] * len(names),
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            fontsize=SMALL,
            handlelength=3,
            columnspacing=1.4,
        )
        keys = zip(legend.get_texts(), legend.get_lines(), names, entries.values(), strict=True)
        for text, line, name, style in keys:
            text.set_text(name)  # as a label, one that starts with _ would be dropped
            text.set_gid(style.get("gid"))
            line.set_gid(style.get("gid"))
        lines = math.ceil(len(names) / columns)
        chart.set_figheight(chart.get_figheight() + 0.1 + lines * (row_height(entries) - 0.04))
    texts = chart.findobj(Text)
    families = fonts.families("".join(text.get_text() for text in texts))
    for text in texts:
        text.set(parse_math=False, usetex=False, fontfamily=[*families, "sans-serif"])
    return chart


def wrapped(name: str, width: int = 52) -> str:
    """A name on up to four lines, with its control characters made visible."""
    text = visible(name)
    return text if len(text) <= width else textwrap.fill(text, width, max_lines=4, placeholder="…")


def _short(value: float, _: object = None) -> str:
    for size, letter in ((1e15, ""), (1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")):
        if value >= size:
            return f"{value / size:g}{letter}" if letter else f"{value:g}"
    return f"{value:g}"
