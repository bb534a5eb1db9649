"""Checks a solution by walking it from the start."""

import numpy as np

from searchlab.engine.compiling.kernels import call_for, kernel
from searchlab.engine.compiling.structs import Array, Floats, Words
from searchlab.engine.space import NO_STATE, Space


def replay(space: Space, start: Array, path: Array, to_a_goal: bool = True) -> tuple[Array, Array]:
    """The moves along `path`, and their costs. Raises unless it leads from `start`, to a goal."""
    states = np.concatenate([path, start[None], path[:1], path[:1]])
    moves, costs = np.empty(len(path) - 1, np.int64), np.empty(len(path) - 1)
    vectors = Words.of(states), Words.of(moves), Floats.of(costs)
    if not call_for(len(path) * space.step_work, _walk, space, *vectors, to_a_goal):
        raise RuntimeError(
            "the solution does not lead from the start to a goal when it is replayed; "
            "a problem must give the same successors each time, and must not change a state"
        )
    return moves, costs


@kernel
def _walk(space: Space, states: Words, moves: Words, costs: Floats, to_a_goal: bool) -> bool:
    """`states` holds the path, then the start, and then two spare rows."""
    last = len(moves)
    no_parent, child = space.row(states, last + 2), space.row(states, last + 3)
    for word in range(space.words()):
        no_parent[word] = NO_STATE
    for step in range(last):
        state = space.row(states, step)
        options, count = space.applicable(state, no_parent)
        for n in range(count):
            moves[step] = space.nth_move(options, n)
            space.apply(state, moves[step], child)
            if space.same(child, space.row(states, step + 1)):
                costs[step] = space.step_cost(state, moves[step])
                break
        else:
            return False
    begins_right = space.same(space.row(states, 0), space.row(states, last + 1))
    return begins_right and (not to_a_goal or space.is_goal(space.row(states, last)))
