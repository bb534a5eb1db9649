"""Additive pattern databases (Korf and Felner 2002): which tiles go together, and the look-up."""

import functools
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array, Bytes, Floats, Words
from searchlab.engine.estimator import Term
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


class Patterns(Term):
    """What the databases add to the Manhattan distance: the larger of the plain and reflected look-up."""

    extra: Bytes  # all the tables, end to end
    offsets: Words  # of each group's table
    ends: Words  # of each group in a row of `tiles`
    ways: int
    tiles: Words  # by way to look: the tiles of each group
    cells: Words  # by way to look: where each cell appears
    costs: Floats  # by way to look and group: the cheapest move
    where: Words  # scratch: each tile's cell

    def evaluate(self, state: Words, board: Words) -> float:
        size, groups, best = len(board), len(self.ends), 0.0
        for cell in range(size):
            self.where[board[cell]] = cell
        for way in range(self.ways):
            tiles, cells = (
                self.tiles.part(way * (size - 1), size - 1),
                self.cells.part(way * size, size),
            )
            total, begin = 0.0, 0
            for group in range(groups):
                rank = taken = 0
                for n in range(begin, self.ends[group]):
                    rank, taken = rank_step(
                        rank, taken, cells[self.where[tiles[n]]], size - n + begin
                    )
                total += self.costs[way * groups + group] * self.extra[self.offsets[group] + rank]
                begin = self.ends[group]
            best = max(best, total)
        return best


def patterns(puzzle: Puzzle, large: bool = False) -> Patterns:
    """The look-up for a puzzle. It builds the tables if the cache lacks them."""
    return Patterns(where=np.zeros(len(puzzle.goal), np.int64), **_patterns(puzzle, large))


def is_built(puzzle: Puzzle, large: bool = False) -> bool:
    """Whether the cache has this puzzle's tables."""
    _, blank, groups = _canonical(puzzle, large)
    return pattern_tables.is_built(puzzle.rows, puzzle.columns, blank, groups)


def large_incompatibility(puzzle: Puzzle) -> str | None:
    return None if (puzzle.rows, puzzle.columns, True) in _LAYOUTS else "needs a 4x4 or 5x5 board"


@functools.lru_cache(maxsize=16)
def _patterns(puzzle: Puzzle, large: bool) -> dict[str, Any]:
    views, blank, groups = _canonical(puzzle, large)
    extra = pattern_tables.load(puzzle.rows, puzzle.columns, blank, groups)
    sizes = [pattern_tables.size(len(puzzle.goal), group) for group in groups]
    ends = np.cumsum([len(group) for group in groups])
    goals = [np.array(puzzle.goal)[np.argsort(view)] for view in views]
    tiles = np.array([goal[np.concatenate(groups)] for goal in goals])
    costs = np.array([[puzzle.costs[goal[list(g)]].min() for g in groups] for goal in goals])
    offsets = np.cumsum([0, *sizes[:-1]])
    tables = {"extra": Bytes.of(extra), "costs": Floats.of(costs), "ways": len(views)}
    words = {"offsets": offsets, "ends": ends, "tiles": tiles, "cells": np.array(views)}
    return tables | {name: Words.of(np.ascontiguousarray(each)) for name, each in words.items()}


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
