"""A sliding-tile puzzle apart from its start: shape, goal, rules and costs."""

import functools
from dataclasses import astuple, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from searchlab.engine.compiling.structs import Array
from searchlab.problems.boards import Board
from searchlab.problems.problem import pack_bytes
from searchlab.problems.tiles import costs
from searchlab.problems.tiles.space import (
    STEPS,
    WIDE_BLANK,
    PackedTiles,
    Tiles,
    WideTiles,
    move_table,
)

_VALUES = bytes.maketrans(b"0123456789abcdef", bytes(range(16)))


@dataclass(frozen=True)
class Puzzle:
    rows: int
    columns: int
    goal: Board
    order: tuple[str, ...] = tuple(STEPS)
    cost_rule: str = "unit"

    def __reduce__(self) -> tuple[Any, ...]:
        return puzzle_of, astuple(self)

    @cached_property
    def homes(self) -> Array:
        """Each tile's cell in the goal."""
        return np.argsort(self.goal)

    @cached_property
    def costs(self) -> Array:
        """The cost of moving each tile, in the engine's units; 0 for the blank."""
        return costs.scaled(self.cost_rule, len(self.goal))

    @cached_property
    def steps(self) -> tuple[float, float, float]:
        """The engine's costs for a cost of 1, for the cheapest move and for a usual move."""
        return float(self.costs[1]), float(self.costs[1:].min()), float(self.costs[1:].mean())

    @cached_property
    def tile_costs(self) -> bool:
        """Whether a move's cost depends on its tile."""
        return self.cost_rule != "unit"

    @cached_property
    def manhattan(self) -> Array:
        return self.distances[:, self.homes] * self.costs

    @cached_property
    def misplaced(self) -> Array:
        return (self.distances[:, self.homes] > 0) * self.costs

    @cached_property
    def distances(self) -> Array:
        """The Manhattan distance between each two cells."""
        rows, columns = np.divmod(np.arange(len(self.goal)), self.columns)
        return abs(rows - rows[:, None]) + abs(columns - columns[:, None])

    @cached_property
    def move_names(self) -> Array:
        """The name of each move, such as `up`."""
        names = np.empty(1024, object)
        for name, (down, right) in STEPS.items():
            blanks = np.arange(32)
            cells = blanks + down * self.columns + right
            names[(cells | blanks << 5)[(cells >= 0) & (cells < 32)]] = name
        return names

    def encode(self, board: Board) -> Array:
        if len(board) > 16:
            return pack_bytes([*board, *bytes(WIDE_BLANK - len(board)), board.index(0)])
        return np.array([_nibbles(board)], np.int64)

    def decode(self, words: Array) -> Board:
        if len(self.goal) > 16:
            return tuple(words.tobytes()[: len(self.goal)])
        return tuple(
            (b"%016x" % (words.item() % 2**64)).translate(_VALUES)[: -len(self.goal) - 1 : -1]
        )

    def is_solvable(self, board: Board) -> bool:
        """A move is one swap, and takes the blank one cell further from or nearer to its home."""
        homes = self._home_list
        targets, swaps = [homes[tile] for tile in board], 0
        for cell in range(len(targets)):
            while (target := targets[cell]) != cell:
                targets[cell], targets[target] = targets[target], target
                swaps += 1
        return bool(swaps % 2 == self.distances[board.index(0), homes[0]] % 2)

    def space(self, estimates: Array | None) -> Tiles:
        key = b"" if estimates is None else estimates.tobytes()
        if key not in self._spaces:
            self._spaces[key] = self._new_space(
                0 * self.manhattan if estimates is None else estimates
            )
        return self._spaces[key]

    def _new_space(self, estimates: Array) -> Tiles:
        cells, moves_home = len(self.goal), self.distances[:, self.homes] * (self.costs > 0)
        fields = {
            "goal": self.encode(self.goal),
            "moves": move_table(self.rows, self.columns, self.order),
            "estimates": np.ascontiguousarray(np.pad(estimates, (0, 32 - cells))),
            "cells": cells,
            "tile_costs": self.tile_costs,
            "costs": self.costs,
            "moves_home": np.ascontiguousarray(np.pad(moves_home, (0, 32 - cells))),
        }
        if cells > 16:
            return WideTiles(**fields)
        padded = np.pad(estimates, (0, 16 - cells))
        rows, columns = (
            _nibbles(tuple(each.tolist())) for each in np.divmod(self.homes, self.columns)
        )
        return PackedTiles(
            pair_estimates=(padded[1::2, :, None] + padded[::2, None, :]).ravel(),
            is_plain_manhattan=not self.tile_costs and np.array_equal(estimates, self.manhattan),
            last_row=self.rows - 1,
            columns=self.columns,
            row_factor=-(-256 // self.columns),
            goal_rows=rows,
            goal_columns=columns,
            **fields,
        )

    @cached_property
    def _spaces(self) -> dict[bytes, Tiles]:
        return {}

    @cached_property
    def _home_list(self) -> list[int]:
        return list(self.homes.tolist())


@functools.lru_cache(maxsize=256)
def puzzle_of(*fields: Any) -> Puzzle:
    """Equal puzzles are one object, so that its tables are built once."""
    return Puzzle(*fields)


def _nibbles(values: Board) -> int:
    """As a signed 64-bit word, the first value lowest."""
    word = int(bytes(tuple(values)[::-1]).hex()[1::2], 16)
    return word - (word >> 63 << 64)
