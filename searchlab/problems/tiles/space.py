"""Sliding tiles for the engine: a nibble a cell up to 16 cells, a byte a cell beyond."""

import functools

import numpy as np

from searchlab.engine.compiling.kernels import inline
from searchlab.engine.compiling.primitives import in_register, lowest_bit, shift_down, wrapped
from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.nodes.blocks import BlockSpace
from searchlab.engine.space import Space

STEPS = {"up": (-1, 0), "left": (0, -1), "right": (0, 1), "down": (1, 0)}  # of the blank
WIDE_WORDS, WIDE_BLANK = 4, 31  # a wide state's last byte is the blank's cell


class Tiles(BlockSpace):
    """A move's low five bits are the cell that the blank enters; the next five, the one it leaves."""

    moves: Words  # see `move_table`
    estimates: Floats  # by cell and tile, 32 to a cell
    cells: int
    tile_costs: bool
    costs: Floats  # by tile
    moves_home: Words  # laid out as `estimates`

    def tile_at(self, state: Words, cell: int) -> int:
        """0 is the blank."""
        raise NotImplementedError

    def blank_of(self, state: Words) -> int:
        """Its cell; for NO_STATE, one that is off the board."""
        raise NotImplementedError

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        options = self.moves[32 * self.blank_of(state) + self.blank_of(parent)]
        return options, options >> 40

    def nth_move(self, options: int, n: int) -> int:
        return options >> 10 * n & 1023

    def step_cost(self, state: Words, move: int) -> float:
        return self.costs[self.tile_at(state, move & 31)] if self.tile_costs else 1.0

    def counts_moves(self) -> bool:
        return self.tile_costs

    def moves_to_go(self, state: Words) -> float:
        moves = 0
        for cell in range(self.cells):
            moves += self.moves_home[32 * cell + self.tile_at(state, cell)]
        return float(moves)

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        tile, estimates = self.tile_at(state, move & 31), self.estimates
        return h + (estimates[32 * (move >> 5) + tile] - estimates[32 * (move & 31) + tile])

    def unpack(self, state: Words, values: Words) -> None:
        if self.words() == 1 and len(values) == 16:  # a fixed length becomes vector instructions
            state = in_register(state)
            for cell in range(16):
                values[cell] = self.tile_at(state, cell)
        else:
            for cell in range(len(values)):
                values[cell] = self.tile_at(state, cell)


class WideTiles(Tiles):
    """For more than 16 cells: a state has a byte for each cell."""

    count_subtree, prefetch_subtrees = Space.count_subtree, Space.prefetch_subtrees  # no blocks

    def words(self) -> int:
        return WIDE_WORDS

    def tile_at(self, state: Words, cell: int) -> int:
        return state[cell >> 3] >> 8 * (cell & 7) & 31

    def blank_of(self, state: Words) -> int:
        return self.tile_at(state, WIDE_BLANK)

    def apply(self, state: Words, move: int, child: Words) -> None:
        cell, blank = move & 31, move >> 5
        tile = self.tile_at(state, cell)
        self.copy(state, child)
        child[cell >> 3] ^= tile << 8 * (cell & 7)
        child[blank >> 3] ^= tile << 8 * (blank & 7)
        child[WIDE_WORDS - 1] ^= (cell ^ blank) << 56

    def native_estimate(self, state: Words) -> float:
        h = 0.0
        for cell in range(self.cells):
            h += self.estimates[32 * cell + self.tile_at(state, cell)]
        return h


class PackedTiles(Tiles):
    """For blocks, a node's info is four nibbles: the blank's cell, row and column, and the way back.

    There, moves are numbered as in STEPS, so 3 - move undoes a move.
    """

    pair_estimates: Floats  # by byte of the state and its value
    is_plain_manhattan: bool
    last_row: int
    columns: int
    row_factor: int  # 256 / columns, rounded up
    goal_rows: int  # a nibble a tile
    goal_columns: int

    def tile_at(self, state: Words, cell: int) -> int:
        return state[0] >> 4 * cell & 15

    def blank_of(self, state: Words) -> int:
        filled = state[0] | state[0] >> 1
        return lowest_bit(~(filled | filled >> 2) & 0x1111111111111111) >> 2

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = _slide(state[0], move & 31, move >> 5)[0]

    def native_estimate(self, state: Words) -> float:
        low = high = 0.0
        for byte in range(4):
            low += self.pair_estimates[256 * byte + (state[0] >> 8 * byte & 255)]
            high += self.pair_estimates[256 * (byte + 4) + (state[0] >> 8 * (byte + 4) & 255)]
        return low + high

    def steps_in_blocks(self) -> bool:
        return self.is_plain_manhattan

    def block_info(self, state: Words, parent: Words) -> int:
        blank, before = self.blank_of(state), self.blank_of(parent)
        back = 1 + (before > blank) if abs(before - blank) == 1 else 3 * (before > blank)
        row = blank * self.row_factor >> 8  # which spares a division
        column = blank - row * self.columns
        return blank | row << 4 | column << 8 | (4 if before == 16 else back) << 12

    def block_step(self, state: int, info: int, move: int) -> tuple[bool, int, int, bool]:
        vertical, step = move == 0 or move == 3, 1 if move >= 2 else -1
        line = info >> (4 if vertical else 8) & 15  # the blank's row or column
        edge = 0 if step < 0 else self.last_row if vertical else self.columns - 1
        stride = step * self.columns if vertical else step
        child, tile = _slide(state, info + stride & 15, info & 15)
        home = shift_down(self.goal_rows if vertical else self.goal_columns, 4 * tile) & 15
        falls = home <= line if step > 0 else home >= line
        moved = (info + stride + (step << (4 if vertical else 8)) & 0xFFF) | (3 - move) << 12
        return (line != edge) & (info >> 12 != move), child, moved, falls


@functools.cache
def move_table(rows: int, columns: int, order: tuple[str, ...]) -> Array:
    """By the blank's cell and its last cell: ten bits for each move, and their number from bit 40."""
    table = np.zeros((rows * columns, 32), np.int64)
    for blank, before in np.ndindex(table.shape):
        places = [(blank // columns + STEPS[n][0], blank % columns + STEPS[n][1]) for n in order]
        cells = [r * columns + c for r, c in places if 0 <= r < rows and 0 <= c < columns]
        moves = [cell | blank << 5 for cell in cells if cell != before]
        table[blank, before] = (
            sum(move << 10 * n for n, move in enumerate(moves)) | len(moves) << 40
        )
    return table


@inline
def _slide(state: int, cell: int, blank: int) -> tuple[int, int]:
    """The state after the tile in `cell` moves, and that tile."""
    tile = shift_down(state, 4 * cell & 63) & 15
    return wrapped(state ^ tile << (4 * cell & 63) ^ tile << (4 * blank & 63)), tile
