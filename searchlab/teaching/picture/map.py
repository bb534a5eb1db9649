"""A timeline on a grid: its cells, with the start, the goal and the solution over them."""

from collections.abc import Iterator

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.teaching.picture.arcs import PENS
from searchlab.teaching.picture.cards import CURRENT, LOOKS, key, legends
from searchlab.teaching.picture.scene import Key, Stage, View
from searchlab.teaching.picture.shapes import (
    FAINT,
    INK,
    PAPER,
    RULE,
    Box,
    Drawing,
    Lines,
    Point,
    Shape,
    Sprite,
    Text,
    disc,
    text_width,
)
from searchlab.teaching.trace.map_frames import MapFrames
from searchlab.teaching.trace.timeline import Timeline
from searchlab.wording import counted

_RULES, _CURRENT_PATH, _SOLUTION_PATH, _FIGURES, _MEETING, _ENDS, _COSTS, _RING = range(8)
_SIDE, _LARGEST_CELL = 800, 64
_RULED, _NUMBERED = 8, 24  # the smallest cells that are ruled off, and that hold a figure
_SOLUTION, _PALE = LOOKS["solution"].cell, "#6ee7b7"
_ON_THE_WAY, _PALE_WAY = LOOKS["current path"].stroke, "#c9adfc"
# The share of red, green and blue that the costliest cells keep. Land turns brown; other statuses
# only darken, so that their colours can still be told apart.
_COSTLIEST_LAND, _COSTLIEST = (0.80, 0.64, 0.42), (0.72, 0.72, 0.72)
_COST_INK = "#431407"


def map_stage(timeline: Timeline, map_frames: MapFrames) -> Stage:
    """The view of the map in each frame, with its legend."""
    rows, columns = map_frames.ground.shape
    pixel = min(max(_SIDE // max(rows, columns), 1), _LARGEST_CELL)
    cell, size = pixel / map_frames.block, (columns * pixel, rows * pixel)
    radius, figure = max(cell * 0.36, 10), None

    def at(place: tuple[int, int], *shapes: Shape) -> Sprite:
        return Sprite((place[0] + 0.5) * cell, (place[1] + 0.5) * cell, shapes)

    views, whole = [], (0, 0, *size)
    for frame in timeline.frames:
        current = None if frame.current is None else timeline.nodes[frame.current].state
        ring = disc(0, 0, max(cell * 0.55, 7), None, CURRENT, 4)
        changes: dict[Key, Sprite | None] = {(_RING, 0): current and at(current, ring)}
        for node, mark in frame.marks.items() if cell >= _NUMBERED and not timeline.is_cut else ():
            # A node that is replaced, or was never tried, leaves the cell to another.
            if mark.caption and not LOOKS[mark.status].faded:
                x, y = timeline.nodes[node].state
                name, _, value = mark.caption[0].split()[0].partition("=")
                changes[_FIGURES, y * columns + x] = at((x, y), _figure(value, cell))
                figure = figure or name
        # A step that was skipped may have found a better meeting.
        if timeline.is_cut and not frame.step:
            changes[_MEETING, 0] = None
        for (node, _), arc in frame.arcs.items():
            if arc and arc.status == "meeting":
                changes[_MEETING, 0] = at(timeline.nodes[node].state, *_meeting(0, 0, radius * 1.2))
        spot = current and ((current[0] - 1) * cell, (current[1] - 1) * cell, 3 * cell, 3 * cell)
        views.append(View(changes, size, whole, spot or whole, spot))
    views[0].changes[_RULES, 0] = Sprite(0, 0, _rules(*size, cell))
    for n, (place, letter) in enumerate(
        ((map_frames.problem.start, "S"), (map_frames.problem.goal, "G"))
    ):
        views[0].changes[_ENDS, n] = at(place, *_end(0, 0, radius, letter))
    legend, earlier_keys = _legends(map_frames)
    colour, thickness = _PALE_WAY if figure else _ON_THE_WAY, _thickness(0, cell, bool(figure))
    current_path = Lines((((3, 9), (19, 9)),), None, colour, thickness)
    for view, changes in zip(views, _path_changes(timeline, current_path, cell), strict=True):
        view.changes.update(changes)
    earlier_keys.append(key((current_path._replace(thickness=5),), "path to the current cell"))
    if any(view.changes.get((_MEETING, 0)) for view in views):
        legend.append(key(_meeting(11, 9, 9), "meeting"))
    if (costs := map_frames.problem.terrain.costs) is not None and cell >= _NUMBERED:
        for y, x in np.argwhere(map_frames.problem.terrain.cells).tolist():
            views[0].changes[_COSTS, y * columns + x] = at((x, y), _cost(costs[y, x], cell))
        sample = Box(2, 0, 18, 18, PAPER, RULE), Text(7, 9, "3", 9, _COST_INK)
        legend.append(key(sample, "the cost of entering the cell"))
    if len(map_frames.path):
        colour = _PALE if figure else _SOLUTION
        thickness = _thickness(len(map_frames.path), cell, bool(figure))
        line = Lines((_corners(map_frames.path, cell),), None, colour, thickness)
        views[-1].changes[_SOLUTION_PATH, 0] = at((0, 0), line)
        legend.append(key((line._replace(parts=(((3, 9), (19, 9)),), thickness=5),), "solution"))
    if figure:
        legend.append(key((Text(11, 13, "12", 12, bold=True),), f"the cell's {figure}"))
    return Stage(views, legend, earlier_keys, *_notes(timeline, map_frames), map_frames)


def colours(map_frames: MapFrames) -> Array:
    """Red, green and blue, by status and shade."""
    plain = np.array([list(bytes.fromhex(LOOKS[s].cell[1:])) for s in map_frames.statuses])
    darkest = np.array(
        [_COSTLIEST_LAND if s == "land" else _COSTLIEST for s in map_frames.statuses]
    )
    tints = np.linspace(1, darkest, max(len(map_frames.cost_ranges), 1), axis=1)
    return np.array(np.rint(plain[:, None] * tints), np.uint8)


def _path_changes(
    timeline: Timeline, line: Lines, cell: float
) -> Iterator[dict[Key, Sprite | None]]:
    """For each frame, the moves that join or leave the path to the current cell."""
    nodes, before = timeline.nodes, dict[int, int]()
    for frame in timeline.frames:
        node, parents = frame.current, {}
        while node is not None and (parent := nodes[node].parent) is not None:
            parents[node], node = parent, parent
        changes: dict[Key, Sprite | None] = {
            (_CURRENT_PATH, n): None for n in before.keys() - parents
        }
        for node in parents.keys() - before:
            (x, y), (from_x, from_y) = nodes[node].state, nodes[parents[node]].state
            move = line._replace(parts=((((from_x - x) * cell, (from_y - y) * cell), (0, 0)),))
            changes[_CURRENT_PATH, node] = Sprite((x + 0.5) * cell, (y + 0.5) * cell, (move,))
        before = parents
        yield changes


def _cost(cost: float, cell: float) -> Text:
    """In the top left corner of its cell."""
    text = Text(-cell * 0.45, 0, _short(cost), 1, _COST_INK, centred=False)
    size = round(min(max(cell * 0.2, 8), cell * 0.9 / text_width(text)), 1)
    return text._replace(y=size * 0.9 - cell * 0.48, size=size)


def _short(cost: float) -> str:
    return f"{cost:.0f}" if 1000 <= cost < 1e7 else f"{cost:.4g}"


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


def _end(x: float, y: float, radius: float, letter: str, fill: str = INK) -> tuple[Shape, ...]:
    size = radius * 1.25
    return disc(x, y, radius, fill, PAPER, 1.5), Text(x, y + size * 0.36, letter, size, PAPER, True)


def _meeting(x: float, y: float, radius: float) -> tuple[Shape, ...]:
    return _end(x, y, radius, "M", PENS["meeting"].colour)


def _corners(path: Array, cell: float) -> tuple[Point, ...]:
    moves = np.diff(path, axis=0)
    turns = np.flatnonzero((moves[1:] != moves[:-1]).any(axis=1)) + 1
    return tuple(map(tuple, (path[[0, *turns, -1]] * cell).tolist()))


def _thickness(moves: int, cell: float, under_figures: bool) -> float:
    """The width of a path's line. If the path fills the map, it must be thinner than a cell."""
    return cell * 0.6 if under_figures or moves * cell > 20 * _SIDE else max(cell * 0.3, 3)


def _legends(map_frames: MapFrames) -> tuple[list[Drawing], list[Drawing]]:
    def statuses(*codes: Array) -> set[str]:
        return {map_frames.statuses[code] for some in codes for code in np.unique(some)} - {"land"}

    final, painted = (
        statuses(map_frames.pixels),
        statuses(*(codes for _, codes in map_frames.repaints)),
    )
    legend, earlier_keys = legends(
        final | painted, final, lambda it: Box(2, 0, 18, 18, it.cell, RULE)
    )
    land = colours(map_frames)[map_frames.statuses.index("land")]
    for colour, (low, high) in zip(land, map_frames.cost_ranges, strict=False):
        costs = _short(low) if low == high else f"{_short(low)} to {_short(high)}"
        legend.append(
            key((Box(2, 0, 18, 18, f"#{colour.tobytes().hex()}", RULE),), f"cost {costs}")
        )
    return [
        *legend,
        key(_end(11, 9, 9, "S"), "start"),
        key(_end(11, 9, 9, "G"), "goal"),
    ], earlier_keys


def _notes(timeline: Timeline, map_frames: MapFrames) -> tuple[str, str]:
    notes = [f"A pixel is {map_frames.block}×{map_frames.block} cells."] * (map_frames.block > 1)
    if timeline.is_cut and (map_frames.pixels == map_frames.statuses.index("forgotten")).any():
        notes.append("This search forgets cells, and not all that it visited are shown.")
    pace = (
        f"After {counted(timeline.steps, 'step')}, the frames skip ahead. "
        "The last shows the end of the search."
    )
    return " ".join(notes), pace * timeline.is_cut
