"""How each domain's states are drawn: centred on x = 0, and down from y = 0."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

from searchlab.teaching.picture.shapes import (
    FAINT,
    INK,
    PAPER,
    Box,
    Drawing,
    Lines,
    Shape,
    Text,
    widest,
)

_TILE = 19
_MOST_QUEENS, _MOST_CAKES, _MOST_DISCS = 16, 20, 16  # more are written out
_LINE, _MOST_LINES, _LONGEST_TIP = 28, 8, 1000
_CROWN = (-7, 7), (-9, -5), (-3.5, 0), (0, -8), (3.5, 0), (9, -5), (7, 7)  # in a square of 22
_ATTACKED, _DARK_SQUARE, _CAKE, _CRUST = "#dc2626", "#d5dce6", "#fcd9a0", "#b9772a"


def face(problem: Any, state: Any) -> Drawing | None:
    """A drawing of the state, or None if it is better written as text."""
    return _FACES[problem.kind](problem, state) if problem.kind in _FACES else None


def written(text: str) -> Drawing:
    """A text of several lines is taken for a board, and keeps its columns."""
    is_board, head = "\n" in text, text[:_LONGEST_TIP]
    lines = head.split("\n") if is_board else [head]
    if not is_board and len(text) > _LINE:
        lines = textwrap.wrap(head, _LINE) or [""]
    shown = [line[:_LINE] + "…" * (len(line) > _LINE) for line in lines[:_MOST_LINES]]
    shown[-1] += "…" * (len(lines) > _MOST_LINES)
    if is_board:
        shown = [line.ljust(max(map(len, shown))) for line in shown]
    tip = head * any(line.rstrip().endswith("…") for line in shown)
    texts = tuple(
        Text(0, 15 + 18 * n, line, 15, monospace=is_board, tip=tip) for n, line in enumerate(shown)
    )
    return Drawing(max(widest(texts), 20), 18 * len(texts) + 2, texts)


def _tiles(problem: Any, board: tuple[int, ...]) -> Drawing:
    return _board([str(tile) if tile else None for tile in board], problem.puzzle.columns)


def _tictactoe(problem: Any, marks: str) -> Drawing:
    return _board([mark.strip(".") for mark in marks], 3)


def _board(board: Sequence[str | None], columns: int) -> Drawing:
    """A grid with a text in each cell. None makes a dark cell."""
    rows = len(board) // columns
    side = _TILE + 3 * (len(board) > 10)
    width, height, left = side * columns, side * rows, -side * columns / 2
    across = [((left, side * n), (-left, side * n)) for n in range(1, rows)]
    down = [((left + side * n, 0), (left + side * n, height)) for n in range(1, columns)]
    shapes: list[Shape] = [
        Box(left, 0, width, height, PAPER, FAINT),
        Lines((*across, *down), None, "#a8b3c4"),
    ]
    for at, tile in enumerate(board):
        x, y = left + at % columns * side, at // columns * side
        if tile is None:
            shapes.append(Box(x, y, side, side, FAINT))
        else:
            shapes.append(Text(x + side / 2, y + side / 2 + 5, tile, 14))
    return Drawing(width, height, tuple(shapes))


def _queens(problem: Any, columns: tuple[int, ...]) -> Drawing | None:
    if (size := problem.size) > _MOST_QUEENS:
        return None
    side = 15 if size < 7 else 11 if size < 11 else 8
    width, left = side * size, -side * size / 2

    def placed(row: int, column: int, outline: Any) -> tuple[tuple[float, float], ...]:
        x, y = left + (column + 0.5) * side, (row + 0.5) * side
        return tuple((x + dx * side / 22, y + dy * side / 22) for dx, dy in outline)

    square = (-11, -11), (11, -11), (11, 11), (-11, 11)
    dark = [placed(r, c, square) for r in range(size) for c in range(size) if (r + c) % 2]
    shapes: list[Shape] = [
        Box(left, 0, width, width, PAPER),
        Lines(tuple(dark), _DARK_SQUARE),
        Box(left, 0, width, width, None, FAINT),
    ]
    for row, column in enumerate(columns):
        attacked = any(
            abs(column - other) in (0, abs(row - n)) for n, other in enumerate(columns) if n != row
        )
        shapes.append(Lines((placed(row, column - 1, _CROWN),), _ATTACKED if attacked else INK))
    return Drawing(width, width, tuple(shapes))


def _pancakes(problem: Any, stack: tuple[int, ...]) -> Drawing | None:
    if len(stack) > _MOST_CAKES:
        return None
    thick, step, sizes = 12, min(10, 70 / len(stack)), sorted(stack)
    width, bottom = 20 + step * len(stack), thick * len(stack) + 2
    shapes: list[Shape] = [Lines((((-width / 2, bottom), (width / 2, bottom)),), None, FAINT, 2)]
    for at, cake in enumerate(stack):
        across = 20 + step * sizes.index(cake)
        shapes.append(Box(-across / 2, at * thick, across, thick, _CAKE, _CRUST, 0.8, 5))
        shapes.append(Text(0, at * thick + 9.7, str(cake), 10))
    return Drawing(width, bottom + 1, tuple(shapes))


def _towers(problem: Any, state: str) -> Drawing | None:
    if len(state) > _MOST_DISCS:
        return None
    thick, step = min(7, 50 / len(state)), min(6, 26 / len(state))
    apart, bottom = 11 + step * len(state), thick * len(state) + 4
    width = apart * problem.pegs
    pegs = [(n + 0.5) * apart - width / 2 for n in range(problem.pegs)]
    base = (-width / 2, bottom), (width / 2, bottom)
    shapes: list[Shape] = [Lines((base, *(((x, 0), (x, bottom)) for x in pegs)), None, FAINT, 1.5)]
    for x, discs in zip(pegs, problem.towers(state), strict=True):
        for level, disc in enumerate(discs, 1):
            across, y = 7 + step * disc, bottom - 1 - level * thick
            shapes.append(Box(x - across / 2, y, across, thick, _CAKE, _CRUST, 0.8, 2))
    return Drawing(width, bottom + 1, tuple(shapes))


def _facts(problem: Any, state: frozenset[str]) -> Drawing:
    """A fact a line. Those that are not as at the start come first, since there may be too many."""
    facts = sorted(state, key=lambda fact: (fact in problem.start, fact))
    facts = sorted(facts) if len(facts) <= _MOST_LINES else facts
    shown = [
        *facts[:_MOST_LINES],
        *[f"and {len(facts) - _MOST_LINES} more"] * (len(facts) > _MOST_LINES),
    ]
    tip = problem.show(state)[:_LONGEST_TIP] * (len(facts) > _MOST_LINES)
    texts = tuple(Text(0, 13 + 16 * n, line, 13, tip=tip) for n, line in enumerate(shown or ["()"]))
    return Drawing(widest(texts), 16 * len(texts) + 2, texts)


_FACES: dict[str, Callable[[Any, Any], Drawing | None]] = {
    "tiles": _tiles,
    "tictactoe": _tictactoe,
    "queens": _queens,
    "pancake": _pancakes,
    "hanoi": _towers,
    "pddl": _facts,
}
