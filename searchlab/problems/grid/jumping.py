"""A grid whose successors are jump points (Harabor and Grastien 2011, 2014).

Of the equally short paths between two cells, it follows the one that makes its diagonal moves first.
Such a path turns from a straight line only just past the end of a wall beside it, at a *jump point*.
So a *jump* is some diagonal moves and then some straight ones, up to a jump point or the goal.

The map is held as rows of bits, with 1 for a wall. There is a copy for each heading (N, E, S and W),
turned so that the heading leads along its rows. *Quadrant* q lies clockwise from heading q.
"""

from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import call_for, inline, kernel
from searchlab.engine.compiling.primitives import lowest_bit, unlikely, word_at
from searchlab.engine.compiling.structs import Array, Bytes, Floats, Numbers, Words
from searchlab.engine.space import NO_STATE
from searchlab.problems.grid.space import DIAGONAL, STEPS, STRAIGHT, Grid

_EAST = 1
_SPAN = 56  # so many cells ahead are in a word, wherever in its first byte a scan starts
_CELL_BITS = 27  # a jump is its cost, and below that the cell where it lands
_CELL = (1 << _CELL_BITS) - 1


def bit_rows(walls: Array, offsets: Array) -> dict[str, Any]:
    """The fields of a `JumpGrid` that depend on the map alone."""
    padded = np.pad(walls, 1, constant_values=True)
    pitch = (max(padded.shape) + 7) // 8
    copies, frames, first_row = [], [], 0
    for heading, (dx, dy) in enumerate(list(STEPS.values())[:4]):
        rows = np.packbits(np.rot90(padded, heading - _EAST), axis=1, bitorder="little")
        copies.append(np.pad(rows, ((0, 0), (0, pitch - rows.shape[1]))).ravel())
        per_x, per_y = dx - dy * 8 * pitch, dy + dx * 8 * pitch
        # The copy begins with the corner of the map that lies behind and to the left.
        x, y = (walls.shape[1] if per_x < 0 else -1), (walls.shape[0] if per_y < 0 else -1)
        frames += [first_row * 8 * pitch - x * per_x - y * per_y, per_x, per_y]
        first_row += len(rows)
    costs = np.repeat([STRAIGHT, DIAGONAL], 4).astype(np.int64)
    return {
        "walls": Bytes.of(np.concatenate([*copies, np.zeros(8, np.uint8)])),
        "pitch": pitch,
        "frames": Words.of(np.array(frames, np.int64)),
        "steps": Words.of((costs << _CELL_BITS) + offsets),
    }


class JumpGrid(Grid):
    """A node's jumps depend on the heading by which it was reached, which its parent tells."""

    walls: Bytes
    pitch: int  # bytes a row
    frames: Words  # by heading: the bit of the cell (0, 0), and what x and y each add to it
    steps: Words  # by move on the grid: what it adds to a jump
    jumps: Words  # from the cell last expanded

    def applicable(self, state: Words, parent: Words) -> tuple[int, int]:
        """Straight on, and into the quadrant ahead on each side where a wall has just ended."""
        cell = state[0]
        x, y = self.position(cell)
        heading, quadrants, count = -1, 0b1111, 0
        if not unlikely(parent[0] == NO_STATE):
            from_x, from_y = self.position(parent[0])
            heading = _heading(x - from_x, y - from_y)
            bit = self._bit(heading, x, y)
            _, left, right = self._rows(bit - 1)
            quadrants = (_ends(left) >> 1 & 1) << (heading - 1 & 3)
            quadrants |= (_ends(right) >> 1 & 1) << heading
            count = self._add_jump(0, cell, bit, self.steps[heading])

        dx, dy = self.goal_x - x, self.goal_y - y
        goal_quadrant, reach = _quadrant(dx, dy), 0
        while quadrants:
            quadrant = lowest_bit(quadrants)
            quadrants &= quadrants - 1
            side = quadrant + (quadrant == heading) & 3
            count = self._add_jump(count, cell, self._bit(side, x, y), self.steps[side])
            count, diagonals = self._sweep(count, cell, quadrant)
            reach = diagonals if quadrant == goal_quadrant else reach
        if unlikely(min(abs(dx), abs(dy)) <= reach):
            count = self._add_goal(count, cell, dx, dy)
        return count, count

    def cheaper_moves(
        self, state: Words, g: float, options: int, node_of: Numbers, g_of: Floats
    ) -> tuple[int, int]:
        """`options` is the number of jumps."""
        count = 0
        for n in range(options):
            self.jumps[count] = jump = self.jumps[n]
            count += g + self.step_cost(state, jump) < g_of[node_of[jump & _CELL]]
        return count, count

    def nth_move(self, options: int, n: int) -> int:
        return self.jumps[n]

    def step_cost(self, state: Words, move: int) -> float:
        return float(move >> _CELL_BITS)

    def apply(self, state: Words, move: int, child: Words) -> None:
        child[0] = move & _CELL

    def native_estimate_after(self, state: Words, h: float, move: int, spare: Words) -> float:
        return self._distances(move & _CELL, 0.0, 0.0)[0]

    def _sweep(self, count: int, cell: int, quadrant: int) -> tuple[int, int]:
        """Go along its diagonal, and scan both ways from each cell. Also gives the moves made."""
        x, y = self.position(cell)
        other, row = quadrant + 1 & 3, 8 * self.pitch
        bit, other_bit = self._bit(quadrant, x, y), self._bit(other, x, y)
        step, other_step = self.steps[quadrant], self.steps[other]
        jump, diagonal, moves = cell, self.steps[4 + quadrant], 0
        ahead, _, right = self._rows(bit)
        while (ahead | right) & 3 == 0:
            jump, bit, other_bit = jump + diagonal, bit + 1 + row, other_bit + 1 - row
            ahead, _, right = self._rows(bit)
            count = self._add_jump(count, jump, bit, step)
            count = self._add_jump(count, jump, other_bit, other_step)
            moves += 1
        return count, moves

    def _add_jump(self, count: int, jump: int, bit: int, step: int) -> int:
        """Go straight on from `jump`. It counts only if it meets a jump point; that needs no branch."""
        moves, is_wall = self._scan(bit)
        self.jumps[count] = jump + moves * step
        return count + 1 - is_wall

    def _add_goal(self, count: int, cell: int, dx: int, dy: int) -> int:
        """The diagonal part of the way is known to be free."""
        heading, diagonals = _heading(dx, dy), min(abs(dx), abs(dy))
        straight = max(abs(dx), abs(dy)) - diagonals
        jump = cell + diagonals * self.steps[4 + _quadrant(dx, dy)]
        x, y = self.position(jump & _CELL)
        self.jumps[count] = jump + straight * self.steps[heading]
        return count + (straight < self._scan(self._bit(heading, x, y))[0])

    def _scan(self, bit: int) -> tuple[int, int]:
        """The moves to the next wall or jump point, and 1 if it is a wall."""
        ahead, left, right = self._rows(bit)
        stops, passed = ahead | _ends(left) | _ends(right), 0
        while unlikely(stops == 0):
            passed += _SPAN
            ahead, left, right = self._rows(bit + passed)
            stops = ahead | _ends(left) | _ends(right)
        return passed + lowest_bit(stops), ahead >> lowest_bit(stops) & 1

    def _rows(self, bit: int) -> tuple[int, int, int]:
        """From this cell on: its row, and those to its left and right. The top bit fills the rest."""
        byte, shift = bit >> 3, bit & 7
        return (
            word_at(self.walls, byte) >> shift,
            word_at(self.walls, byte - self.pitch) >> shift,
            word_at(self.walls, byte + self.pitch) >> shift,
        )

    def _bit(self, heading: int, x: int, y: int) -> int:
        frame = self.frames.part(3 * heading, 3)
        return frame[0] + x * frame[1] + y * frame[2]


@inline
def _ends(row: int) -> int:
    """The free cells that follow a wall."""
    return row << 1 & ~row


@inline
def _heading(dx: int, dy: int) -> int:
    """The heading along the longer of dx and dy: 0 to 3 for N, E, S and W. It has no branch."""
    return (abs(dx) > abs(dy)) + 2 * (dy > dx)


@inline
def _quadrant(dx: int, dy: int) -> int:
    """The quadrant that holds this offset."""
    return 3 * (dx < 0) ^ (dy > 0)


def filled_in(path: Array, stride: int) -> Array:
    """`path`, with every cell that its jumps pass over."""
    jumps = Words.of(path)
    whole = np.empty((call_for(len(path), _fill, jumps, stride, Words()), 1), np.int64)
    call_for(len(path), _fill, jumps, stride, Words.of(whole))
    return whole


@kernel
def _fill(path: Words, stride: int, whole: Words) -> int:
    """Gives the number of cells, and writes as many as there is room for."""
    y, x, count = path[0] // stride, path[0] % stride, 0
    for n in range(len(path)):
        to_y, to_x = path[n] // stride, path[n] % stride
        for _ in range(max(abs(to_x - x), abs(to_y - y), int(n == 0))):
            x, y = x + (x < to_x) - (x > to_x), y + (y < to_y) - (y > to_y)
            if count < len(whole):
                whole[count] = y * stride + x
            count += 1
    return count
