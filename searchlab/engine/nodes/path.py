"""The memory of a depth-first search: the current path, and the moves still to try along it.

Row 0 stands for the start's parent, so the node at depth d is in row d + 1.
"""

from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import in_python, kernel
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Array, Record, Struct, Vector, Words
from searchlab.engine.estimator import Estimator
from searchlab.engine.nodes.node import Node
from searchlab.engine.runtime.run import Run
from searchlab.engine.space import NO_STATE, Space, exceeds


class Frame(Record):
    """What is stored of a node on the path, apart from its state."""

    g: float
    h: float
    next: int  # its untried choices are choices[next:end]
    end: int
    conflicts: int  # the earlier moves that caused the failures below it
    chain: int  # the row before it in its bucket; -1 if it is in none
    value: float  # in a best-first walk, its F
    limit: float  # and the F past which the walk leaves it


class Choice(Record):
    """A move out of a node on the path, with its cost and the child's h."""

    move: int
    cost: float
    h: float
    value: float  # in a best-first walk, the child's F


class Frames(Vector[Frame]):
    item = Frame


class Choices(Vector[Choice]):
    item = Choice


class Path(Struct):
    """Its nodes are numbered by their rows. One is valid only while it is on the path."""

    run: Run
    space: Space
    estimator: Estimator
    states: Words
    frames: Frames
    choices: Choices
    row: int  # of the current node
    unit: float
    typical_step: float

    def __init__(self, search: Any, **fields: Any) -> None:
        task, run = search.task, search.run
        super().__init__(run=run, space=task.space, estimator=task.estimator, **fields)
        self.task, self.unit, self.typical_step = task, task.unit, task.typical_step
        run.memory.allocate(self.frames, 128)
        run.memory.resize(self.choices, 512)
        run.memory.resize(self.states, 128 * (words := len(task.start)))
        self.states.array[:words], self.states.array[words : 2 * words] = NO_STATE, task.start
        run.parts.append(self)
        run.drops_states, run.peak_stored = True, max(run.peak_stored, 1)

    @property
    def root(self) -> Node:
        """The start."""
        return Node(self, 1)

    def at(self, row: int) -> Node:
        """The node in this row."""
        return Node(self, row)

    def state_of(self, row: int) -> Words:
        """The node's state. The view is valid only until the path grows."""
        return self.space.row(self.states, row)

    def g_of(self, row: int) -> float:
        """The node's g, in exact units."""
        return self.frames[row].g

    def h_of(self, row: int) -> float:
        """The node's h, in exact units."""
        return self.frames[row].h

    def depth_of(self, row: int) -> int:
        """The number of moves from the root."""
        return row - 1

    def parent_of(self, row: int) -> int:
        """The parent's row; NONE for the root."""
        return row - 1

    @kernel
    def is_goal_at(self, row: int) -> bool:
        """The goal test."""
        return self.space.is_goal(self.state_of(row))

    @kernel
    def is_dead_end_at(self, row: int) -> bool:
        """The problem's test for dead ends."""
        return self.space.is_dead_end(self.state_of(row))

    def require_room(self, row: int, count: int) -> None:
        """Make sure that there is room for `count` children of the node in `row`."""
        end = self.frames[row].end + count
        if unlikely((row + 1 >= len(self.frames)) | (end > len(self.choices))):
            self.grow(row + 2, end)

    def add_choice(self, first: int, count: int, choice: Any, sorts: bool, per_cost: float) -> None:
        """Add a (move, cost, h) to the `count` from `first`: last, or stably by h + per_cost·cost."""
        choices, place, rank = self.choices, first + count, choice[2] + per_cost * choice[1]
        while sorts and place > first:
            before, later = choices[place - 1], choices[place]
            if not exceeds(before.h + per_cost * before.cost, rank):
                break
            later.move, later.cost, later.h = before.move, before.cost, before.h
            place -= 1
        choices[place].move, choices[place].cost, choices[place].h = choice

    @in_python
    def grow(self, rows: int, choices: int) -> None:
        """Make room for so many rows and so many choices."""
        memory = self.run.memory
        memory.enlarge(choices, self.choices)
        if rows > self.frames.length:
            memory.enlarge(rows, self.frames)
            memory.resize(self.states, self.frames.length * len(self.task.start))
            self.after_growing()

    def after_growing(self) -> None:
        """Called when there are more rows, for a subclass to grow its own vectors."""

    def path_to(self, row: int) -> Array:
        """The states from the root."""
        self.run.peak_stored = max(self.run.peak_stored, row)
        return self.states.array.reshape(self.frames.length, -1)[1 : row + 1].copy()

    def live_states(self) -> Array:
        """The states that are still needed, for `Task.forget`.

        In such a task, states are numbers for objects, and a move is the number of the state that
        it leads to.
        """
        moves = [self.choices[n].move for n in range(self.frames[self.row].end)]
        return np.array([*self.states.array[1 : self.row + 2], *moves], np.int64)

    def close(self) -> None:
        """It holds nothing that another search could use."""
