"""Grids for the engine. A state is a cell's number, row by row.

Two empty rows lie above the map and two below, so every cell has eight neighbours in the arrays.
"""

import functools
import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.primitives import (
    Lanes,
    count_bits,
    greater_bits,
    larger,
    magnitude,
    plus,
    put,
    smaller,
    times,
)
from searchlab.engine.compiling.structs import Bytes, Floats, Numbers, Words
from searchlab.engine.estimator import Term
from searchlab.engine.space import NO_STATE, Space

STEPS = {
    "N": (0, -1), "E": (1, 0), "S": (0, 1), "W": (-1, 0),
    "NE": (1, -1), "SE": (1, 1), "SW": (-1, 1), "NW": (-1, -1),
}  # fmt: skip
# A convergent of √2's continued fraction. Sums of these are whole numbers, so they tie exactly, and
# they compare as the true lengths do until two paths differ by 470,832 diagonal steps.
STRAIGHT, DIAGONAL = 470_832.0, 665_857.0
MARGIN = 2
DIVISION_BITS = 44
_COSTS = (STRAIGHT,) * 4 + (DIAGONAL,) * 4
LENGTHS = Floats.of(np.array(_COSTS))
_RIGHT, _DOWN = zip(*STEPS.values(), strict=True)


class Grid(Space):
    """A move is an index into `STEPS`."""

    exits: Bytes  # by cell: a bit for each move that is possible
    listings: Words  # by such bits: the moves in order, a nibble each; then the bits
    offsets: Words  # by move
    lengths: Floats  # by move
    bit_towards: Words  # by the last six bits of such an offset: the move's bit
    stride: int  # cells a row
    per_stride: int  # 2**DIVISION_BITS / stride, rounded up
    has_diagonals: bool
    goal_x: int
    goal_y: int
    per_long: float  # the estimate's price for the longer of dx and dy
    per_short: float
    ahead: Floats  # by move: the estimates around the cell last expanded

    def fields(self) -> dict[str, Any]:
        """The arguments that it was made with."""
        return self._given

    def position(self, cell: int) -> tuple[int, int]:
        """Its x and y."""
        row = cell * self.per_stride >> DIVISION_BITS
        return cell - row * self.stride, row - MARGIN

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        put(self.ahead, self._distances(state[0], _RIGHT, _DOWN))
        exits = self.exits[state[0]]
        if parent[0] != NO_STATE:
            exits &= ~self.bit_towards[parent[0] - state[0] & 63]
        return self.listings[exits], count_bits(exits)

    def filters_moves(self) -> bool:
        return True

    def cheaper_moves(
        self, state: Words, g: float, options: int, node_of: Numbers, g_of: Floats
    ) -> tuple[int, int]:
        """It tests all eight neighbours at once, because a branch for each would be mispredicted."""
        here = state[0]
        north, south = here - self.stride, here + self.stride
        known = (
            g_of[node_of[north]],
            g_of[node_of[here + 1]],
            g_of[node_of[south]],
            g_of[node_of[here - 1]],
            g_of[node_of[north + 1]],
            g_of[node_of[south + 1]],
            g_of[node_of[south - 1]],
            g_of[node_of[north - 1]],
        )
        exits = greater_bits(known, plus(g, _COSTS)) & options >> 32
        return self.listings[exits], count_bits(exits)

    def nth_move(self, options: int, n: int) -> int:
        return options >> 4 * n & 7

    def step_cost(self, state: Words, move: int) -> float:
        return self.lengths[move]

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = state[0] + self.offsets[move]

    def native_estimate(self, state: Words) -> float:
        return self._distances(state[0], 0.0, 0.0)[0]

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        return self.ahead[move]

    def counts_moves(self) -> bool:
        return True

    def moves_to_go(self, state: Words) -> float:
        x, y = self.position(state[0])
        dx, dy = abs(x - self.goal_x), abs(y - self.goal_y)
        return float(max(dx, dy) if self.has_diagonals else dx + dy)

    def unpack(self, state: Words, values: Words) -> None:
        values[0], values[1] = self.position(state[0])

    def _distances(self, cell: int, right: Lanes | float, down: Lanes | float) -> Lanes:
        x, y = self.position(cell)
        dx, dy = magnitude(plus(x - self.goal_x, right)), magnitude(plus(y - self.goal_y, down))
        return plus(times(self.per_long, larger(dx, dy)), times(self.per_short, smaller(dx, dy)))


class WeightedGrid(Grid):
    """A move costs its length times the cost of the cell that it enters."""

    weights: Floats  # by cell
    is_backward: bool  # on a reversed arc, that is the cell that it leaves

    def filters_moves(self) -> bool:
        return False

    def step_cost(self, state: Words, move: int) -> float:
        paid = state[0] if self.is_backward else state[0] + self.offsets[move]
        return self.lengths[move] * self.weights[paid]


def aligned_lanes() -> Floats:
    """For `ahead`. A vector written across two cache lines would stall its readers."""
    lanes = Floats.of(np.empty(2 * len(STEPS)))
    lanes.address, lanes.length = lanes.address + 63 & -64, len(STEPS)
    return lanes


@functools.cache
def listings(order: tuple[str, ...]) -> Words:
    """For each set of exits, its moves in this order."""
    moves = [list(STEPS).index(name) for name in order]
    table = np.arange(256, dtype=np.int64) << 32
    for exits in range(256):
        possible = [move for move in moves if exits >> move & 1]
        table[exits] |= sum(move << 4 * n for n, move in enumerate(possible))
    return Words.of(table)


class Euclidean(Term):
    """The straight-line distance to the goal."""

    goal_x: int
    goal_y: int
    price: float  # 1, unless the cells have costs

    def evaluate(self, state: Words, values: Words) -> float:
        dx, dy = values[0] - self.goal_x, values[1] - self.goal_y
        length = int(STRAIGHT * math.sqrt(dx * dx + dy * dy))  # whole, and still consistent
        return self.price * length
