"""A story on a grid: the film's cells, with the start, the goal and the solution over them."""

import numpy as np

from searchlab.engine.jit import Array
from searchlab.teaching.picture_cards import CURRENT, LOOKS, key
from searchlab.teaching.picture_scene import Key, Stage, View
from searchlab.teaching.picture_shapes import (
    FAINT,
    INK,
    PAPER,
    RULE,
    Box,
    Drawing,
    Lines,
    Shape,
    Sprite,
    Text,
    disc,
    text_width,
)
from searchlab.teaching.trace_film import Film
from searchlab.teaching.trace_story import Story
from searchlab.teaching.trace_watcher import counted

_RULES, _PATH, _FIGURES, _ENDS, _RING = range(5)
_SIDE, _LARGEST_CELL = 800, 64
_RULED, _NUMBERED = 8, 24  # the smallest cells that are ruled off, and that hold a figure
_SOLUTION = LOOKS["solution"].stroke


def map_stage(story: Story, film: Film) -> Stage:
    rows, columns = film.ground.shape
    pixel = min(max(_SIDE // max(rows, columns), 1), _LARGEST_CELL)
    cell, size = pixel / film.block, (columns * pixel, rows * pixel)
    radius, figure = max(cell * 0.36, 10), None

    def at(place: tuple[int, int], *shapes: Shape) -> Sprite:
        return Sprite((place[0] + 0.5) * cell, (place[1] + 0.5) * cell, shapes)

    views = []
    for frame in story.frames:
        current = None if frame.current is None else story.nodes[frame.current].state
        ring = disc(0, 0, max(cell * 0.55, 7), None, CURRENT, 4)
        changes: dict[Key, Sprite | None] = {(_RING, 0): current and at(current, ring)}
        for node, mark in frame.marks.items() if cell >= _NUMBERED and not story.is_cut else ():
            # A node that is replaced, or was never tried, leaves the cell to another.
            if mark.caption and not LOOKS[mark.status].faded:
                (x, y), (name, _, value) = story.nodes[node].state, mark.caption[0].partition("=")
                changes[_FIGURES, y * columns + x] = at((x, y), _figure(value, cell))
                figure = figure or name
        views.append(View(changes, size, (0, 0, *size)))
    views[0].changes[_RULES, 0] = Sprite(0, 0, _rules(*size, cell))
    for n, (place, letter) in enumerate(((film.problem.start, "S"), (film.problem.goal, "G"))):
        views[0].changes[_ENDS, n] = at(place, *_end(0, 0, radius, letter))
    if len(film.path):
        views[-1].changes[_PATH, 0] = at((0, 0), *_route(film.path, cell, figure is not None))
    return Stage(views, _legend(film, figure), _note(story, film), film)


def colours(film: Film) -> Array:
    """Red, green and blue for each status."""
    return np.array([list(bytes.fromhex(LOOKS[s].cell[1:])) for s in film.statuses], np.uint8)


def _figure(value: str, cell: float) -> Text:
    text = Text(0, 0, value, 1)
    size = round(min(cell * 0.32, cell * 0.86 / text_width(text)), 1)
    return text._replace(y=size * 0.36, size=size)


def _rules(width: float, height: float, cell: float) -> tuple[Shape, ...]:
    border = Box(0, 0, width, height, None, FAINT)
    if cell < _RULED:
        return (border,)
    lines = [((x, 0), (x, height)) for x in np.arange(cell, width, cell).tolist()]
    lines += [((0, y), (width, y)) for y in np.arange(cell, height, cell).tolist()]
    return Lines(tuple(lines), None, "#aab4c3", 0.5), border


def _end(x: float, y: float, radius: float, letter: str) -> tuple[Shape, ...]:
    size = radius * 1.25
    return disc(x, y, radius, INK, PAPER, 1.5), Text(x, y + size * 0.36, letter, size, PAPER, True)


def _route(path: Array, cell: float, under_figures: bool) -> tuple[Shape, ...]:
    moves = np.diff(path, axis=0)
    turns = np.flatnonzero((moves[1:] != moves[:-1]).any(axis=1)) + 1
    points = (tuple(map(tuple, (path[[0, *turns, -1]] * cell).tolist())),)
    if under_figures:
        return Lines(points, None, _SOLUTION, cell * 0.5), Lines(
            points, None, "#a7f3d0", cell * 0.42
        )
    # A path that fills the map has to be thinner than its cells.
    thickness = cell * 0.6 if len(path) * cell > 20 * _SIDE else max(cell * 0.3, 3)
    return (Lines(points, None, _SOLUTION, thickness),)


def _legend(film: Film, figure: str | None) -> list[Drawing]:
    codes = np.unique(np.concatenate([film.ground.ravel(), *(codes for _, codes in film.shots)]))
    used = {film.statuses[code] for code in codes} - {"land"}
    keys = [
        key((Box(2, 0, 18, 18, look.cell, RULE),), status)
        for status, look in LOOKS.items()
        if status in used
    ]
    keys += [key(_end(11, 9, 9, "S"), "start"), key(_end(11, 9, 9, "G"), "goal")]
    if len(film.path):
        keys.append(key((Lines((((2, 9), (20, 9)),), None, _SOLUTION, 4),), "solution"))
    return keys + ([key((Text(11, 13, "12", 12),), figure)] if figure else [])


def _note(story: Story, film: Film) -> str:
    notes = []
    if story.is_cut:
        notes.append(
            f"The first {counted(story.steps, 'step')} have a frame each, and later frames skip "
            "ahead. The last shows the end of the search."
        )
        if (film.pixels == film.statuses.index("forgotten")).any():
            notes.append("Cells that came and went between two frames are not shown.")
    if film.block > 1:
        notes.append(f"A pixel is {film.block}×{film.block} cells.")
    return " ".join(notes)
