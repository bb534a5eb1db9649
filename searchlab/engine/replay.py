"""Checks a solution by walking it from the start, and lists a state's successors for Python."""

import numpy as np

from searchlab.engine.jit import Array, kernel
from searchlab.engine.space import (
    NO_STATE,
    Space,
    applicable,
    apply,
    is_goal,
    nth_move,
    same,
    step_cost,
)


def replay(space: Space, start: Array, path: Array, to_a_goal: bool = True) -> tuple[Array, Array]:
    """The moves along `path`, and their costs. Raises unless it leads from `start`, to a goal."""
    moves, costs = np.empty(len(path) - 1, np.int64), np.empty(len(path) - 1)
    if not _walk(space, start, path, to_a_goal, np.empty((2, len(start)), np.int64), moves, costs):
        raise RuntimeError(
            "the solution does not lead from the start to a goal when it is replayed; "
            "a problem must give the same successors each time, and must not change a state"
        )
    return moves, costs


@kernel
def _walk(
    space: Space,
    start: Array,
    path: Array,
    to_a_goal: bool,
    spare: Array,
    moves: Array,
    costs: Array,
) -> bool:
    nobody, child = spare[0], spare[1]
    for word in range(len(nobody)):
        nobody[word] = NO_STATE
    for step in range(len(moves)):
        options, count = applicable(space, path[step], nobody)
        for n in range(count):
            moves[step] = nth_move(space, options, n)
            apply(space, path[step], moves[step], child)
            if same(space, child, path[step + 1]):
                costs[step] = step_cost(space, path[step], moves[step])
                break
        else:
            return False
    return same(space, start, path[0]) and (not to_a_goal or is_goal(space, path[len(moves)]))
