"""The pieces of a report: sections of parts, and the tables and figures in each."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
import pandas
from pandas import DataFrame

from searchlab.analysis import formats
from searchlab.analysis.canvas import Chart
from searchlab.analysis.measuring import AVERAGES
from searchlab.analysis.runs import natural
from searchlab.wording import visible

MOST_ROWS, MOST_COLUMNS = 500, 40  # on the page and in LaTeX; the CSV has all
# Columns that are no average over instances, and so never get a mark.
_UNMARKED = (
    "rank instances answered solved optimum_known exact_known compared bound breaches repeats seeds "
    "wins losses ties undecided p p_holm noise significant left_out quality"
).split()
_SAVING = {
    "svg.fonttype": "none",
    "svg.hashsalt": "searchlab",
    "pdf.fonttype": 42,  # publishers refuse the usual Type 3
    "text.hinting": "no_hinting",  # so that text is as wide in all three formats
}
_NO_METADATA = {
    "svg": dict.fromkeys(["Creator", "Date", "Format", "Type"]),
    "pdf": {"CreationDate": None},
    "png": {},
}


@dataclass
class Table:
    """A table as the page and LaTeX show it, with its data in full for the CSV."""

    name: str
    data: DataFrame  # what the CSV holds
    header: list[str]
    body: list[list[str]]
    labels: int  # the columns of text, which come first
    caption: str
    row_variants: list[list[str]]  # the page hides a row or a column with any of its variants
    column_variants: list[list[str]]
    runs: list[list[int | None]] = field(default_factory=list)  # the index of each cell's run

    @property
    def note(self) -> str:
        """What the marks in its cells mean."""
        signs = {cell[:1] for row in self.body for cell in row[self.labels :]}
        return " ".join(text for sign, text in formats.MEANINGS.items() if sign in signs)


class Drawing(NamedTuple):
    """A rendered figure: for the page, and as files."""

    svg: str
    files: dict[str, bytes]  # by suffix
    points: list[list[float]]  # x and y as shares of the figure, from top left; then its runs


@dataclass
class Picture:
    """A figure that is yet to be drawn, perhaps by another process."""

    name: str
    draw: Callable[[DataFrame], Chart]
    runs: DataFrame

    def rendered(self) -> Drawing:
        """As SVG, PDF and PNG. The SVG keeps its text as text, so the browser's fonts draw it."""
        found = {}
        with matplotlib.style.context(["default", _SAVING]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            chart = self.draw(self.runs)
            for kind, metadata in _NO_METADATA.items():
                image = io.BytesIO()
                chart.savefig(image, format=kind, dpi=150, metadata=metadata)
                chart.set_layout_engine(None)  # one layout serves all three
                found[kind] = image.getvalue()
        svg = "<svg" + found.pop("svg").decode().partition("<svg")[2]
        svg = re.sub(r'(?<=<g) id="variants ([\d ]+)"', r' data-variants="\1"', svg)
        return Drawing(
            re.sub(r'<style.*?</style>|(?<=<g) id="[^"]*"', "", svg), found, _points(chart)
        )


def _points(chart: Chart) -> list[list[float]]:
    found = []
    for axes, points, runs in chart.points:
        places = (axes.transData + chart.transFigure.inverted()).transform(points)
        places = np.round(places * [1, -1] + [0, 1], 4)
        pairs = zip(places.tolist(), np.c_[runs].tolist(), strict=True)
        found += [place + keys for place, keys in pairs if np.isfinite(place).all()]
    return found


@dataclass
class Part:
    """A heading, a note on the method, and the tables and figures under them."""

    title: str
    method: str
    exhibits: list[Table | Picture]
    findings: list[tuple[str, str]] = field(default_factory=list)  # topics, and their sentences


@dataclass
class Section:
    """The parts about one problem, or about several together."""

    title: str
    facts: str
    parts: list[Part]
    notices: list[Any] = field(default_factory=list)  # rows of `notices`
    nested: bool = False  # under its family


def table(
    name: str, data: DataFrame, hide: Sequence[str] = (), caption: str = "", measure: str = ""
) -> Table:
    """Shown without the columns in `hide`, and those that are empty. A ranking needs its `measure`."""
    hide = [*hide, "at_least", "left_out"]  # the marks stand for them
    names = [c for c in data if c not in hide and data[c].notna().any()]
    texts = [c for c in names if not pandas.api.types.is_numeric_dtype(data[c])]
    names = [*texts, *(c for c in names if c not in texts)]
    shown = data.head(MOST_ROWS)
    columns = {c: formats.cells(shown, c) for c in names}
    if measure:  # together, so that they have one unit
        together = formats.measured(shown[list(AVERAGES)].to_numpy().ravel().tolist(), measure)
        columns |= {c: together[n :: len(AVERAGES)] for n, c in enumerate(AVERAGES) if c in names}
    for c in set(names) - {*texts, *_UNMARKED}:
        columns[c] = formats.marked(columns[c], _marks(shown, c))
    if len(data) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(data):,} rows; the CSV has all."
    body = [list(row) for row in zip(*columns.values(), strict=True)]
    variants = shown[shown.columns.intersection(["variant", "first", "second"])].to_numpy().tolist()
    header = list(map(formats.heading, names))
    return Table(name, data, header, body, len(texts), caption.strip(), variants, [[]] * len(names))


def _marks(data: DataFrame, column: str) -> list[str]:
    if column == "branching" and "optimum_known" in data:  # it needs the optimal length
        lacking = (data["instances"] - data["optimum_known"]).where(data["optimum_known"] > 0, 0)
        data = data.assign(left_out=data["left_out"] + lacking)
    return formats.marks(data)


def crossed(
    name: str, data: DataFrame, by: str, keys: list[str], *values: list[str], caption: str
) -> Table:
    """Variants against `keys`, whichever are fewer across. A second value goes in brackets."""
    texts = [a + "".join(f" ({b})" for b in rest if b) for a, *rest in zip(*values, strict=True)]
    texts = formats.marked(texts, formats.marks(data))
    long = DataFrame({"key": keys, "variant": data["variant"].tolist(), "text": texts})
    grid = long.drop_duplicates(["key", "variant"]).pivot(index="key", columns="variant")["text"]
    variants = sorted(long["variant"].unique(), key=natural)
    grid = grid.reindex(index=long["key"].unique(), columns=variants).fillna("")
    if is_turned := len(variants) > max(4, len(grid)):
        grid = grid.T
    if len(grid) > MOST_ROWS or len(grid.columns) > MOST_COLUMNS:
        caption += " Only a part fits here; the CSV has all."
    grid = grid.iloc[:MOST_ROWS, :MOST_COLUMNS]
    header = [f"variant / {by}" if is_turned else by, *map(visible, grid.columns)]
    body = [[visible(key), *row] for key, *row in grid.itertuples(name=None)]
    down = [[key] * is_turned for key in grid.index]
    across = [[], *([key] * (not is_turned) for key in grid.columns)]
    return Table(name, data, header, body, 1, caption, down, across)
