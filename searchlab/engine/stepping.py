"""The protocol's operations, one state at a time, for Python."""

import numpy as np

from searchlab.engine.jit import Array, kernel
from searchlab.engine.space import (
    NO_STATE,
    Space,
    applicable,
    apply,
    is_dead_end,
    is_goal,
    nth_move,
    step_cost,
)
from searchlab.engine.task import Task


class Stepper:
    def __init__(self, task: Task) -> None:
        self._space, self._nobody = task.space, np.full_like(task.start, NO_STATE)

    def is_goal(self, state: Array) -> bool:
        return bool(_test(self._space, state, True))

    def is_dead_end(self, state: Array) -> bool:
        return bool(_test(self._space, state, False))

    def successors(self, state: Array) -> tuple[Array, Array, Array]:
        """The children, the moves to them, and their costs."""
        room, count = 0, 8
        while count > room:
            room = count
            arcs = np.empty((room, len(state)), np.int64), np.empty(room, np.int64), np.empty(room)
            count = _list(self._space, state, self._nobody, *arcs)
        return arcs[0][:count], arcs[1][:count], arcs[2][:count]


@kernel
def _test(space: Space, state: Array, for_goal: bool) -> bool:
    return is_goal(space, state) if for_goal else is_dead_end(space, state)


@kernel
def _list(
    space: Space, state: Array, nobody: Array, children: Array, moves: Array, costs: Array
) -> int:
    options, count = applicable(space, state, nobody)
    for n in range(min(count, len(moves))):
        moves[n] = nth_move(space, options, n)
        costs[n] = step_cost(space, state, moves[n])
        apply(space, state, moves[n], children[n])
    return count
