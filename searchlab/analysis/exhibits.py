"""The pieces of a report: sections of parts, and the tables and figures in each."""

import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import matplotlib.style
import pandas
from pandas import DataFrame

from searchlab.analysis import formats
from searchlab.analysis.canvas import Chart

MOST_ROWS, MOST_COLUMNS = 500, 40  # on the page and in LaTeX; the CSV has all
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
    name: str
    data: DataFrame  # what the CSV holds
    header: list[str]
    body: list[list[str]]
    labels: int  # the columns of text, which come first
    caption: str


@dataclass
class Picture:
    name: str
    draw: Callable[[DataFrame], Chart]
    runs: DataFrame

    def rendered(self) -> dict[str, bytes]:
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
        svg = found["svg"][found["svg"].index(b"<svg") :]
        return found | {"svg": re.sub(rb'<style.*?</style>|(?<=<g) id="[^"]*"', b"", svg)}


@dataclass
class Part:
    title: str
    method: str
    exhibits: list[Table | Picture]


@dataclass
class Section:
    title: str
    facts: str
    parts: list[Part]
    notices: list[Any] = field(default_factory=list)  # rows of `notices`
    nested: bool = False  # under its family


def table(name: str, data: DataFrame, hide: Sequence[str] = (), caption: str = "") -> Table:
    """Shown without the columns in `hide`, and those that are empty."""
    names = [c for c in data if c not in hide and data[c].notna().any()]
    texts = [c for c in names if not pandas.api.types.is_numeric_dtype(data[c])]
    names = [*texts, *(c for c in names if c not in texts)]
    columns = [formats.cells(data.head(MOST_ROWS), c) for c in names]
    if len(data) > MOST_ROWS:
        caption += f" The first {MOST_ROWS} of {len(data):,} rows; the CSV has all."
    body = [list(row) for row in zip(*columns, strict=True)]
    return Table(name, data, list(map(formats.heading, names)), body, len(texts), caption.strip())


def crossed(
    name: str, data: DataFrame, by: str, keys: list[str], *values: str, caption: str
) -> Table:
    """Variants against `keys`, whichever are fewer across. A second value goes in brackets."""
    shown = [formats.cells(data, value) for value in values]
    texts = [a + "".join(f" ({b})" for b in rest if b) for a, *rest in zip(*shown, strict=True)]
    long = DataFrame({by: keys, "variant": formats.cells(data, "variant"), "text": texts})
    down, across = by, "variant"
    if long["variant"].nunique() > max(6, long[by].nunique()):
        down, across = across, down
    grid = long.drop_duplicates([down, across]).pivot(index=down, columns=across, values="text")
    grid = grid.reindex(index=long[down].unique(), columns=long[across].unique()).fillna("")
    if len(grid) > MOST_ROWS or len(grid.columns) > MOST_COLUMNS:
        caption += " Only a part fits here; the CSV has all."
    grid = grid.iloc[:MOST_ROWS, :MOST_COLUMNS]
    corner = down if across == "variant" else f"variant / {by}"
    body = [[key, *row] for key, row in zip(grid.index, grid.to_numpy().tolist(), strict=True)]
    return Table(name, data, [corner, *grid.columns], body, 1, caption)
