"""The memory of a game search: the line of play that is being looked at, and the best lines so far."""

import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import in_python
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Array, Record, Vector, Words
from searchlab.engine.nodes.node import Node
from searchlab.engine.nodes.path import Path
from searchlab.engine.runtime import events


class Position(Record):
    """A node on the line of play. Its values are for MAX."""

    value: float
    alpha: float
    beta: float
    maximises: bool
    begin: int  # its best line so far is lines[begin:end], the deepest state first
    end: int

    @property
    def has_value(self) -> bool:
        """Whether a child's value has come up to it."""
        return self.begin != self.end


class Positions(Vector[Position]):
    item = Position


class LineOfPlay(Path):
    """It begins at the root. A `Position` is valid until the next `expand`."""

    positions: Positions
    lines: Words
    options: int  # the current node's moves, as the space gave them
    count: int

    def __init__(self, search: Any) -> None:
        super().__init__(search, row=1)
        self.after_growing()
        self.run.memory.resize(self.lines, self.states.length)
        root = self.positions[1]
        root.value, root.alpha, root.beta = math.nan, -math.inf, math.inf
        root.begin = root.end = 0

    @property
    def depth(self) -> int:
        """The depth of the current node."""
        return self.row - 1

    @property
    def position(self) -> Position:
        """The values of the current node."""
        return self.positions[self.row]

    @property
    def has_untried_move(self) -> bool:
        """Whether the current node has a move left to try."""
        return self.frames[self.row].next < self.frames[self.row].end

    def is_over(self) -> bool:
        """Whether the game has ended at the current node. Ask this before `expand`."""
        state, self.count = self.state_of(self.row), 0
        if not self.space.is_goal(state):
            self.options, self.count = self.space.applicable(state, self.state_of(0))
        return self.count == 0

    def score(self) -> None:
        """Give a finished game its utility."""
        self._make_leaf(self.space.utility(self.state_of(self.row)), "game over")

    def estimate(self) -> None:
        """Give the current node the heuristic's value."""
        self._make_leaf(self.estimator.estimate(self.state_of(self.row)), "at the depth bound")

    def expand(self, sorts: bool, width: int) -> None:
        """List at most `width` moves. With `sorts`, those whose estimates suit the mover come first."""
        space, row = self.space, self.row
        self.run.count_expansion()
        self.require_room(row, self.count)
        state, frame, child = self.state_of(row), self.frames[row], self.state_of(row + 1)
        self.position.maximises = space.max_moves(state, row - 1)
        for n in range(self.count):
            move, h = space.nth_move(self.options, n), 0.0
            if sorts:
                space.apply(state, move, child)
                h = self.estimator.estimate(child)
            self.add_choice(
                frame.end, n, (move, 0.0, -h if self.position.maximises else h), sorts, 0.0
            )
        frame.end += min(self.count, width)
        events.expanded(Node(self, row))

    def descend(self) -> None:
        """Make the next untried move. The child gets its parent's α and β."""
        row, frame, above = self.row, self.frames[self.row], self.position
        self.space.apply(self.state_of(row), self.choices[frame.next].move, self.state_of(row + 1))
        frame.next += 1
        self.row = row + 1
        child, below = self.frames[row + 1], self.position
        child.next = child.end = frame.end
        below.alpha, below.beta = above.alpha, above.beta
        below.begin = below.end = above.end
        self.run.generated += 1
        self.run.peak_stored = max(self.run.peak_stored, row + 1)
        events.entered(Node(self, row + 1))

    def ascend(self) -> float:
        """Undo the last move, and give the value of the node that it led to."""
        self.row -= 1
        return self.positions[self.row + 1].value

    def choose_last_move(self) -> None:
        """The move just undone is the best so far: the current node takes its value and its line."""
        space, here, below = self.space, self.position, self.positions[self.row + 1]
        if unlikely((below.end + 1) * space.words() > len(self.lines)):
            self._grow_lines(below.end + 1)
        here.value, here.end = below.value, here.begin + below.end - below.begin + 1
        space.copy(self.state_of(self.row + 1), space.row(self.lines, below.end))
        for n in range(here.end - here.begin):
            space.copy(
                space.row(self.lines, below.begin + n), space.row(self.lines, here.begin + n)
            )

    def finish_backing_up(self, cuts_off: bool) -> None:
        """With `cuts_off`, the current node's other moves are not tried."""
        if cuts_off and self.has_untried_move:
            self.frames[self.row].next = self.frames[self.row].end
            events.pruned(Node(self, self.row), "cut off")
        else:
            events.revised(Node(self, self.row))

    @in_python
    def report(self) -> None:
        """Report the root's value and best line as the answer."""
        root, start = self.positions[1], self.task.start
        line = self.lines.array[: root.end * len(start)].reshape(-1, len(start))[::-1]
        self.run.more_columns["value"] = root.value + 0.0  # never -0.0
        self.run.report(0.0, lambda: np.concatenate([start[None], line]))
        events.solution(self.root, None)

    def _make_leaf(self, value: float, reason: str) -> None:
        self.position.value = value
        self.run.leaves += 1
        events.pruned(Node(self, self.row), reason)

    @in_python
    def _grow_lines(self, rows: int) -> None:
        self.run.memory.enlarge(rows * len(self.task.start), self.lines)

    def after_growing(self) -> None:
        self.run.memory.resize(self.positions, self.frames.length)

    def live_states(self) -> Array:
        return np.concatenate([super().live_states(), self.lines.array[: self.position.end]])
