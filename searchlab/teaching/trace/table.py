"""The steps of a trace as the textbook's table, for the terminal and for a notebook."""

import itertools
import re
from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from rich.cells import cell_len

from searchlab.teaching.trace.view import Row
from searchlab.wording import counted, visible

_HEADINGS = {"open": "OPEN", "closed": "CLOSED"}
_UNPRINTED = ("open_f", "open_d", "open_parents", "closed_parents", "depth")
_GUTTER, _INDENT = "  ", " " * 6
_MOST_LINES = 10  # of one list, in a terminal
Figure = Callable[[float], str]


class Column(NamedTuple):
    """A cell has one text, or one for each entry of a list, with the punctuation that follows it."""

    heading: str
    cells: list[list[str]]
    is_number: bool
    is_list: bool


def columns_of(steps: list[Row], figure: Figure, hidden: Collection[str] = ()) -> list[Column]:
    """The table's columns, without the empty ones. `figure` writes a number."""
    columns = []
    for name in dict.fromkeys(name for step in steps for name in step):
        values = [step[name] for step in steps if step.get(name) not in (None, [])]
        if values and name not in (*_UNPRINTED, *hidden):
            cells = [_cell(step, name, figure) for step in steps]
            kinds = isinstance(values[-1], int | float), isinstance(values[-1], list)
            columns.append(Column(_HEADINGS.get(name, str(name)), cells, *kinds))
    return columns


def unused_columns(heuristic: str | None) -> list[str]:
    """The columns that mean nothing for the algorithm."""
    return [] if heuristic else ["h"]


def cut_note(steps: int) -> str:
    """The note under a table that stops before the search does."""
    return f"These are the first {counted(steps, 'step')}; trace=N shows N."


def as_lines(columns: list[Column], width: float) -> Iterator[str]:
    """A line a step if that fits the width. Otherwise the lists go under their step."""
    widths = {
        column.heading: max(cell_len(" ".join(cell)) for cell in [[column.heading], *column.cells])
        for column in columns
    }

    def needed(some: list[Column]) -> int:
        return sum(widths[column.heading] + len(_GUTTER) for column in some) - len(_GUTTER)

    def aligned(column: Column, text: str) -> str:
        padding = " " * (widths[column.heading] - cell_len(text))
        return padding + text if column.is_number else text + padding

    across = [column for column in columns if not column.is_list or needed(columns) <= width]
    while needed(across) > width and len(across) > 1:
        across.remove(max(across[:0:-1], key=lambda column: widths[column.heading]))
    below = [column for column in columns if column not in across]
    labels = max((len(column.heading) for column in below), default=0)

    yield _GUTTER.join(aligned(column, column.heading) for column in across).rstrip()
    yield "─" * needed(across)
    for row in range(len(columns[0].cells)):
        yield _GUTTER.join(aligned(each, " ".join(each.cells[row])) for each in across).rstrip()
        for column in below:
            label = f"{_INDENT}{column.heading:{labels}}{_GUTTER}"
            for line in _wrapped(column.cells[row], width - len(label)):
                yield label + line
                label = " " * len(label)


def _cell(step: Row, name: str, figure: Figure) -> list[str]:
    if (value := step.get(name)) is None:
        return []
    if not isinstance(value, list):
        return [figure(value) if isinstance(value, int | float) else _one_line(value)]
    entries, unknown = list(map(_one_line, value)), [None] * len(value)
    keys = step if name == "open" else {}
    if keys.get("f") is not None:
        figures = zip(keys.get("open_f") or unknown, keys.get("open_d") or unknown, strict=True)
        for n, (f, d) in enumerate(figures):
            if f is not None:
                entries[n] += f" ({figure(f)})" if d is None else f" ({figure(f)}, d={figure(d)})"
    comma, parents = "," * any(" " in entry for entry in entries), keys.get("open_parents")
    cell = []
    # Neighbours with the same parent name it once.
    for parent, group in itertools.groupby(range(len(entries)), (parents or unknown).__getitem__):
        *others, last = group
        cell += [entries[n] + comma for n in others]
        arrow = "" if parent is None else f" ← {_one_line(parent)}"
        cell.append(entries[last] + arrow + ";" * (last + 1 < len(entries)))
    return cell


def _one_line(state: Any) -> str:
    """A board of several lines is written as the built-in boards are."""
    return visible(str(state).strip("\n").replace("\n", "/"))


def _wrapped(entries: list[str], room: float) -> list[str]:
    """Lines break between entries. What does not fit into a few lines is counted."""
    lines: list[str] = []
    for n, entry in enumerate(entries):
        longer = lines
        for piece in _pieces(entry, room):
            longer = _with(longer, piece, room)
        if n and len(longer) > _MOST_LINES:
            return _with(lines, f" … {len(entries) - n:,} more", room)
        lines = longer
    return lines


def _pieces(entry: str, room: float) -> list[str]:
    """An entry that is too long breaks before its parent, or else between rows, or else at spaces."""
    pieces = [f" {entry}"]
    for place in ("(?= ← )", "(?<=/)", "(?= )"):
        pieces = [
            part
            for piece in pieces
            for part in (re.split(place, piece) if cell_len(piece.strip()) > room else [piece])
        ]
    return pieces


def _with(lines: list[str], piece: str, room: float) -> list[str]:
    if lines and cell_len(lines[-1] + piece) <= room:
        return [*lines[:-1], lines[-1] + piece]
    return [*lines, piece.lstrip()]
