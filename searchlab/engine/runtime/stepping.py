"""A space's operations, one state at a time, for Python."""

import numpy as np

from searchlab.engine.compiling.kernels import call_for, kernel
from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.space import NO_STATE, Space
from searchlab.engine.task import Task


class Stepper:
    """Calls a task's space from Python. States are rows of words."""

    def __init__(self, task: Task) -> None:
        self._space, self._state = task.space, task.start.copy()
        self._work = task.space.step_work
        self._no_parent = Words.of(np.full_like(task.start, NO_STATE))
        self._current = Words.of(self._state)
        self._make_room(8)

    def is_goal(self, state: Array) -> bool:
        """The goal test."""
        self._state[:] = state
        return bool(call_for(self._work, _test, self._space, self._current, True))

    def is_dead_end(self, state: Array) -> bool:
        """Whether no search would expand it."""
        self._state[:] = state
        return bool(call_for(self._work, _test, self._space, self._current, False))

    def successors(self, state: Array) -> tuple[Array, Array, Array]:
        """The children, the moves to them, and their costs."""
        self._state[:] = state
        count = call_for(
            self._work, _list, self._space, self._current, self._no_parent, *self._vectors
        )
        children, moves, costs = self._arcs
        if count > len(moves):
            self._make_room(count)
            return self.successors(state)
        return children[:count].copy(), moves[:count].copy(), costs[:count].copy()

    def _make_room(self, count: int) -> None:
        children, moves = np.empty((count, len(self._state)), np.int64), np.empty(count, np.int64)
        self._arcs = children, moves, np.empty(count)
        self._vectors = Words.of(children), Words.of(moves), Floats.of(self._arcs[2])


@kernel
def _test(space: Space, state: Words, for_goal: bool) -> bool:
    return space.is_goal(state) if for_goal else space.is_dead_end(state)


@kernel
def _list(
    space: Space, state: Words, no_parent: Words, children: Words, moves: Words, costs: Floats
) -> int:
    options, count = space.applicable(state, no_parent)
    for n in range(min(count, len(moves))):
        moves[n] = space.nth_move(options, n)
        costs[n] = space.step_cost(state, moves[n])
        space.apply(state, moves[n], space.row(children, n))
    return count
