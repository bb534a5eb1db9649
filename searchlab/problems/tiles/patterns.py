"""Additive pattern databases (Korf and Felner 2002): which tiles go together, and the look-up."""

import functools
from typing import NamedTuple

import numpy as np

from searchlab.engine.estimator import evaluate
from searchlab.engine.jit import Array, implements
from searchlab.engine.primitives import natural
from searchlab.problems.tiles import pattern_tables
from searchlab.problems.tiles.pattern_tables import Groups, rank_step
from searchlab.problems.tiles.puzzle import Puzzle

# A letter a goal cell, row by row, for a blank at the top left.
_LAYOUTS: dict[tuple[int, ...], str] = {
    (4, 4, False): ".abb aabb aabb accc",
    (4, 4, True): ".aaa aaaa bbbb bbbb",
    (5, 5, False): ".aabb aabbb ccddd ccdde ceeee",
    (5, 5, True): ".aabb aaabb cadbb ccddd cccdd",
}


class Patterns(NamedTuple):
    """What the databases add to the Manhattan distance: the larger sum of two ways to look."""

    extra: Array  # all the tables, end to end
    offsets: Array  # of each group's table
    ends: Array  # of each group in a row of `tiles`
    tiles: Array  # by way to look: the tiles of each group
    cells: Array  # by way to look: where each cell appears
    costs: Array  # by way to look and group: the cheapest move
    where: Array  # scratch: each tile's cell


@implements(evaluate, Patterns)
def _(patterns: Patterns, state: Array, board: Array) -> float:
    for cell in range(len(board)):
        patterns.where[natural(board[cell])] = cell
    best = 0.0
    for way in range(len(patterns.tiles)):
        total, begin = 0.0, 0
        for group in range(len(patterns.ends)):
            rank = taken = 0
            for n in range(begin, patterns.ends[group]):
                tile = natural(patterns.tiles[way, natural(n)])
                cell = patterns.cells[way, natural(patterns.where[tile])]
                rank, taken = rank_step(rank, taken, cell, len(board) - n + begin)
            total += (
                patterns.costs[way, group] * patterns.extra[natural(patterns.offsets[group] + rank)]
            )
            begin = patterns.ends[group]
        best = max(best, total)
    return best


def patterns(puzzle: Puzzle, large: bool = False) -> Patterns:
    return _patterns(puzzle, large)._replace(where=np.zeros(len(puzzle.goal), np.int64))


def is_built(puzzle: Puzzle, large: bool = False) -> bool:
    _, blank, groups = _canonical(puzzle, large)
    return pattern_tables.path(puzzle.rows, puzzle.columns, blank, groups).exists()


def large_misfit(puzzle: Puzzle) -> str | None:
    return None if (puzzle.rows, puzzle.columns, True) in _LAYOUTS else "needs a 4x4 or 5x5 board"


@functools.lru_cache(maxsize=16)
def _patterns(puzzle: Puzzle, large: bool) -> Patterns:
    views, blank, groups = _canonical(puzzle, large)
    extra = pattern_tables.load(puzzle.rows, puzzle.columns, blank, groups)
    sizes = [pattern_tables.size(len(puzzle.goal), group) for group in groups]
    ends = np.cumsum([len(group) for group in groups])
    goals = [np.array(puzzle.goal)[np.argsort(view)] for view in views]
    tiles = np.array([goal[np.concatenate(groups)] for goal in goals])
    costs = np.array([[puzzle.costs[goal[list(g)]].min() for g in groups] for goal in goals])
    offsets = np.cumsum([0, *sizes[:-1]])
    return Patterns(
        extra, offsets, ends, np.ascontiguousarray(tiles), np.array(views), costs, offsets
    )


@functools.lru_cache(maxsize=64)
def _canonical(puzzle: Puzzle, large: bool) -> tuple[list[Array], int, Groups]:
    """The mirror images that bring the goal's blank nearest the top left, its cell there, and the groups.

    So goals that mirror each other share their tables. Two images tie where the blank lies on a
    diagonal, and the second is the reflected look-up.
    """
    grid = np.arange(len(puzzle.goal)).reshape(puzzle.rows, puzzle.columns)
    turns = [grid, grid.T] if puzzle.rows == puzzle.columns else [grid]
    views = [
        turn[::down, ::right].ravel() for down in (1, -1) for right in (1, -1) for turn in turns
    ]
    blank = min(int(view[puzzle.homes[0]]) for view in views)
    # The corner takes the place of the blank's cell in its group.
    layout = _layout(grid, large)
    groups = tuple(
        tuple(sorted(0 if cell == blank else cell for cell in group)) for group in layout
    )
    return [view for view in views if view[puzzle.homes[0]] == blank][:2], blank, groups


def _layout(grid: Array, large: bool) -> list[list[int]]:
    if letters := _LAYOUTS.get((*grid.shape, large), "").replace(" ", ""):
        return [
            [n for n, mark in enumerate(letters) if mark == key]
            for key in sorted(set(letters) - {"."})
        ]
    cells = (grid if grid.shape[0] >= grid.shape[1] else grid.T).ravel()[1:]  # short lines first
    most = 4 if grid.size <= 9 else 6 if grid.size <= 16 else 5
    return [group.tolist() for group in np.array_split(cells, -(-len(cells) // most))]
