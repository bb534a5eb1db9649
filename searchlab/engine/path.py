"""The memory of a depth-first search: the current path, and the moves still to try along it.

Row 0 stands for the start's parent, so the node at depth d is in row d + 1.
"""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, inline, kernel
from searchlab.engine.memory import Memory
from searchlab.engine.primitives import lowest_bit, natural, shift_down
from searchlab.engine.space import NO_STATE, Space, exceeds, same, scramble

FRAME = np.dtype(
    [
        ("g", "f8"),
        ("h", "f8"),
        ("next", "i8"),  # its untried choices are choices[next:end]
        ("end", "i8"),
        ("conflicts", "i8"),  # the earlier moves to blame for the failures below it
        ("chain", "i8"),  # the row before it in its bucket; -1 if it is in none
    ]
)
CHOICE = np.dtype([("move", "i8"), ("cost", "f8"), ("h", "f8")])
_WORD = np.dtype(np.int64)


class Path(NamedTuple):
    states: Array
    frames: Array
    choices: Array
    buckets: Array  # a hash set of the path's states: the deepest row in each bucket


def new_path(memory: Memory, start: Array, h: float) -> Path:
    states, frames = memory.empty((128, len(start)), _WORD), memory.empty((128,), FRAME)
    states[0], states[1] = NO_STATE, start
    frames[0] = frames[1] = (0, h, 0, 0, 0, -1)
    return Path(states, frames, memory.empty((512,), CHOICE), memory.zeros((256,), _WORD))


def grown(path: Path, space: Space, memory: Memory, row: int, choices: int) -> Path:
    """`path`, with room for the children of the node in `row`."""
    frames, buckets = memory.enlarge(path.frames, row + 2), path.buckets
    if len(frames) > len(buckets):
        memory.release(buckets)
        buckets = memory.zeros((1 << len(frames).bit_length(),), _WORD)
    states = memory.enlarge(path.states, len(frames))
    larger = Path(states, frames, memory.enlarge(path.choices, choices), buckets)
    if buckets is not path.buckets:
        _remember_again(space, larger, row)
    return larger


def live_states(path: Path, row: int) -> Array:
    """Where states are numbers for objects, a move is the number of the state that it leads to."""
    return np.r_[path.states[1 : row + 1, 0], path.choices["move"][: path.frames[row]["end"]]]


@inline
def add_choice(
    choices: Array, first: int, count: int, move: int, cost: float, h: float, sorts: bool,
    per_cost: float,
) -> None:  # fmt: skip
    """To the `count` from `first`: at their end, or stably in order of h + per_cost·cost."""
    at, rank = natural(first + count), h + per_cost * cost
    while sorts and at > first:
        if not exceeds(choices[at - 1].h + per_cost * choices[at - 1].cost, rank):
            break
        choices[at] = choices[at - 1]
        at -= 1
    choices[at].move, choices[at].cost, choices[at].h = move, cost, h


@inline
def is_on_path(space: Space, path: Path, state: Array) -> bool:
    row = path.buckets[_bucket(space, path, state)]
    while row and not same(space, path.states[natural(row)], state):
        row = path.frames[natural(row)].chain
    return bool(row != 0)


@inline
def remember(space: Space, path: Path, row: int) -> None:
    bucket = _bucket(space, path, path.states[row])
    path.frames[row].chain, path.buckets[bucket] = path.buckets[bucket], row


@inline
def forget(space: Space, path: Path, row: int) -> None:
    """Rows are forgotten deepest first."""
    if path.frames[row].chain >= 0:
        path.buckets[_bucket(space, path, path.states[row])] = path.frames[row].chain
        path.frames[row].chain = -1


@inline
def _bucket(space: Space, path: Path, state: Array) -> int:
    return natural(shift_down(scramble(space, state), 64 - lowest_bit(len(path.buckets))))


@kernel
def _remember_again(space: Space, path: Path, end: int) -> None:
    for row in range(1, end):
        if path.frames[row].chain >= 0:
            remember(space, path, row)
