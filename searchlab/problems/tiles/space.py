"""Sliding tiles for the engine: a nibble a cell up to 16 cells, a byte a cell beyond."""

import functools
from typing import NamedTuple

import numpy as np

from searchlab.engine.blocks import block_goal, block_info, block_step, steps_in_blocks
from searchlab.engine.jit import Array, implements, inline, operation
from searchlab.engine.primitives import lowest_bit, natural, shift_down
from searchlab.engine.space import (
    applicable,
    apply,
    native_estimate,
    native_estimate_after,
    nth_move,
    step_cost,
    unpack,
    words,
)

STEPS = {"up": (-1, 0), "left": (0, -1), "right": (0, 1), "down": (1, 0)}  # of the blank
WIDE_WORDS, WIDE_BLANK = 4, 31  # a wide state's last byte is the blank's cell


class PackedTiles(NamedTuple):
    moves: Array  # see `move_table`
    estimates: Array  # by cell and tile
    pair_estimates: Array  # by byte of the state and its value
    goal: Array
    tile_costs: bool
    plain_manhattan: bool
    last_row: int
    columns: int
    row_factor: int  # 256 / columns, rounded up
    goal_word: int
    goal_rows: int  # a nibble a tile
    goal_columns: int


class WideTiles(NamedTuple):
    moves: Array
    estimates: Array
    goal: Array
    tile_costs: bool


Tiles = PackedTiles | WideTiles


@functools.cache
def move_table(rows: int, columns: int, order: tuple[str, ...]) -> Array:
    """By the blank's cell and its last cell: ten bits for each move, and their number from bit 40.

    A move is the cell that the blank goes to, and above it the cell that it leaves.
    """
    table = np.zeros((rows * columns, 32), np.int64)
    for blank, before in np.ndindex(table.shape):
        places = [(blank // columns + STEPS[n][0], blank % columns + STEPS[n][1]) for n in order]
        cells = [r * columns + c for r, c in places if 0 <= r < rows and 0 <= c < columns]
        moves = [cell | blank << 5 for cell in cells if cell != before]
        table[blank, before] = (
            sum(move << 10 * n for n, move in enumerate(moves)) | len(moves) << 40
        )
    return table


@operation
def tile_at(space: Tiles, state: Array, cell: int) -> int:
    return natural(state[0] >> 4 * cell & 15)


@implements(tile_at, WideTiles)
def _(space: WideTiles, state: Array, cell: int) -> int:
    return natural(state[natural(cell >> 3)] >> 8 * (cell & 7) & 31)


@operation
def blank_of(space: Tiles, state: Array) -> int:
    filled = state[0] | state[0] >> 1
    return natural(lowest_bit(~(filled | filled >> 2) & 0x1111111111111111) >> 2)


@implements(blank_of, WideTiles)
def _(space: WideTiles, state: Array) -> int:
    return tile_at(space, state, WIDE_BLANK)


@implements(words, WideTiles)
def _(space: WideTiles) -> int:
    return WIDE_WORDS


@implements(applicable, PackedTiles, WideTiles)
def _(space: Tiles, state: Array, parent: Array) -> tuple[int, int]:
    options = space.moves[blank_of(space, state), blank_of(space, parent)]
    return options, options >> 40


@implements(nth_move, PackedTiles, WideTiles)
def _(space: Tiles, options: int, n: int) -> int:
    return options >> 10 * n & 1023


@implements(step_cost, PackedTiles, WideTiles)
def _(space: Tiles, state: Array, move: int) -> float:
    return float(tile_at(space, state, move & 31) if space.tile_costs else 1)


@implements(apply, PackedTiles)
def _(space: PackedTiles, state: Array, move: int, child: Array) -> None:
    child[0] = _slide(state[0], move & 31, move >> 5)[0]


@implements(apply, WideTiles)
def _(space: WideTiles, state: Array, move: int, child: Array) -> None:
    cell, blank = move & 31, natural(move >> 5)
    tile = tile_at(space, state, cell)
    for word in range(WIDE_WORDS):
        child[word] = state[word]
    child[cell >> 3] ^= tile << 8 * (cell & 7)
    child[blank >> 3] ^= tile << 8 * (blank & 7)
    child[WIDE_WORDS - 1] ^= (cell ^ blank) << 56


@implements(native_estimate, PackedTiles)
def _(space: PackedTiles, state: Array) -> float:
    low = high = 0.0
    for byte in range(4):
        low += space.pair_estimates[256 * byte + (state[0] >> 8 * byte & 255)]
        high += space.pair_estimates[256 * (byte + 4) + (state[0] >> 8 * (byte + 4) & 255)]
    return low + high


@implements(native_estimate, WideTiles)
def _(space: WideTiles, state: Array) -> float:
    h = 0.0
    for cell in range(len(space.estimates)):
        h += space.estimates[cell, tile_at(space, state, cell)]
    return h


@implements(native_estimate_after, PackedTiles, WideTiles)
def _(space: Tiles, state: Array, h: float, move: int, spare: Array) -> float:
    tile = tile_at(space, state, move & 31)
    return float(h + (space.estimates[natural(move >> 5), tile] - space.estimates[move & 31, tile]))


@implements(unpack, PackedTiles, WideTiles)
def _(space: Tiles, state: Array, values: Array) -> None:
    for cell in range(len(values)):
        values[cell] = tile_at(space, state, cell)


@inline
def _slide(state: int, cell: int, blank: int) -> tuple[int, int]:
    """The state after the tile in `cell` moves, and that tile."""
    tile = shift_down(state, 4 * cell & 63) & 15
    return state ^ tile << (4 * cell & 63) ^ tile << (4 * blank & 63), tile


# For blocks, a node's info is four nibbles: the blank's cell, row and column, and the way back.
# Moves are numbered as in STEPS, so 3 - move undoes a move.


@implements(steps_in_blocks, PackedTiles)
def _(space: PackedTiles) -> bool:
    return space.plain_manhattan


@implements(block_goal, PackedTiles)
def _(space: PackedTiles) -> int:
    return space.goal_word


@implements(block_info, PackedTiles)
def _(space: PackedTiles, state: Array, parent: Array) -> int:
    blank, before = blank_of(space, state), blank_of(space, parent)
    back = 1 + (before > blank) if abs(before - blank) == 1 else 3 * (before > blank)
    row = blank * space.row_factor >> 8  # which spares a division
    column = blank - row * space.columns
    return blank | row << 4 | column << 8 | (4 if before == 16 else back) << 12


@implements(block_step, PackedTiles)
def _(space: PackedTiles, state: int, info: int, move: int) -> tuple[bool, int, int, bool]:
    vertical, step = move == 0 or move == 3, 1 if move >= 2 else -1
    line = info >> (4 if vertical else 8) & 15  # the blank's row or column
    edge = 0 if step < 0 else space.last_row if vertical else space.columns - 1
    stride = step * space.columns if vertical else step
    child, tile = _slide(state, info + stride & 15, info & 15)
    home = shift_down(space.goal_rows if vertical else space.goal_columns, 4 * tile) & 15
    falls = home <= line if step > 0 else home >= line
    moved = (info + stride + (step << (4 if vertical else 8)) & 0xFFF) | (3 - move) << 12
    return (line != edge) & (info >> 12 != move), child, moved, falls
