"""Counts the nodes of an IDA* subtree a block at a time, in loops that LLVM vectorises.

The counts of a subtree without a goal do not depend on the order in which it is walked. So IDA*
walks in order only the subtrees that this helper declines, and its counts stay exact.
"""

from typing import NamedTuple


from searchlab.engine.jit import Array, inline, operation
from searchlab.engine.primitives import natural
from searchlab.engine.space import Space

BLOCK = 256
_STACK = 1 << 15
WORKSPACE_SHAPE = (2 * _STACK + 4 * BLOCK,)
_MOVES = 4
# Beside its state a node has a note: from the top, its slack, its depth and the space's info.
_SLACK_AT, _DEPTH_AT, _FIELD = 32, 16, 0xFFFF
_MAX_SLACK = 1 << 30
_NOTHING = 1 << 40  # more than any slack


class Count(NamedTuple):
    complete: bool  # False if the subtree holds a goal or is too large
    expanded: int
    generated: int
    excess: int  # the least by which a node passed the bound; 0 if none did
    height: int  # how far below its root the subtree was expanded


@operation
def steps_in_blocks(space: Space) -> bool:
    """Whether states are one word, moves cost 1, and the two operations below exist."""
    return False


@operation
def block_info(space: Space, state: Array, parent: Array) -> int:
    """Up to 16 bits that `block_step` needs beside the state."""
    return 0


@operation
def block_step(space: Space, state: int, info: int, move: int) -> tuple[bool, int, int, bool]:
    """(exists, state, info, whether h falls by 1 and does not rise by 1), with no branch or load."""
    return False, state, info, False


@operation
def block_goal(space: Space) -> int:
    return 0


@inline
def count_subtree(
    space: Space, state: Array, parent: Array, slack: int, fall: int, rise: int, limit: int,
    workspace: Array,
) -> Count:  # fmt: skip
    """Count below a node whose f is `slack` under the bound. A step adds `fall` or `rise` to f."""
    states, notes = workspace[:_STACK], workspace[_STACK : 2 * _STACK]
    lanes = workspace[2 * _STACK :]
    states[0], notes[0] = state[0], slack << _SLACK_AT | block_info(space, state, parent)
    top, expanded, generated, excess, height = 1, 0, 0, _NOTHING, 0
    while top:
        size = min(top, BLOCK)
        top = natural(top - size)
        expanded += size
        found = False
        for lane in range(size):
            lanes[lane], lanes[BLOCK + lane] = states[top + lane], notes[top + lane]
            found |= lanes[lane] == block_goal(space)
            height = max(height, lanes[BLOCK + lane] >> _DEPTH_AT & _FIELD)
        overflows = height == _FIELD or slack - min(fall, 0) * (height + 1) > _MAX_SLACK
        if found or expanded > limit or overflows or top + _MOVES * size >= _STACK:
            return Count(False, expanded, 0, 0, 0)
        for move in range(_MOVES):
            children, nearest = _step_all(space, lanes, size, move, fall, rise)
            generated, excess = generated + children, min(excess, nearest)
            for lane in range(size):
                note = lanes[3 * BLOCK + lane]
                states[natural(top)], notes[natural(top)] = lanes[2 * BLOCK + lane], note
                top += note >= 0
    return Count(True, expanded, generated, 0 if excess == _NOTHING else excess, height)


@inline
def _step_all(
    space: Space, lanes: Array, size: int, move: int, fall: int, rise: int
) -> tuple[int, int]:
    """Make one move in every lane. A child that is missing or past the bound gets a negative note."""
    children, excess = 0, _NOTHING
    for lane in range(size):
        note = lanes[BLOCK + lane]
        exists, child, info, falls = block_step(space, lanes[lane], note & _FIELD, move)
        slack = (note >> _SLACK_AT) - (fall if falls else rise)
        children += exists
        excess = min(excess, -slack if exists & (slack < 0) else _NOTHING)
        lanes[2 * BLOCK + lane] = child
        depth = (note & _FIELD << _DEPTH_AT) + (1 << _DEPTH_AT)
        lanes[3 * BLOCK + lane] = slack << _SLACK_AT | depth | info if exists else -1
    return children, excess
