"""Counts the nodes of an IDA* subtree a block at a time, in loops that LLVM vectorises.

The counts of a subtree without a goal do not depend on the order in which it is walked. So IDA*
walks in order only the subtrees that this helper declines, and its counts stay exact.
"""

from typing import NamedTuple

from searchlab.engine.jit import Array, inline, operation
from searchlab.engine.primitives import natural
from searchlab.engine.space import Space

BLOCK = 256
_STACK = 30_000
# The workspace holds a stack of states, one of their notes, a block, and its children by one move.
_NOTES = _STACK
_LANES, _LANE_NOTES, _CHILDREN, _CHILD_NOTES, _END = (
    2 * _STACK + n * (BLOCK + 8) for n in range(5)
)
WORKSPACE_SHAPE = (_END,)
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
    place(space, state, parent, slack, natural(0), workspace)
    top, expanded, generated, excess, height = 1, 0, 0, _NOTHING, 0
    while top:
        size, top = _take_block(top, workspace)
        expanded += size
        found = False
        for lane in range(size):
            found |= workspace[_LANES + lane] == block_goal(space)
            height = max(height, workspace[_LANE_NOTES + lane] >> _DEPTH_AT & _FIELD)
        overflows = height == _FIELD or slack - min(fall, 0) * (height + 1) > _MAX_SLACK
        if found or expanded > limit or overflows or top + _MOVES * size >= _STACK:
            return Count(False, expanded, 0, 0, 0)
        # Spelled out, so that each move is a constant and its loop has no branch.
        totals = _step_all(space, workspace, size, 0, fall, rise, (top, generated, excess))
        totals = _step_all(space, workspace, size, 1, fall, rise, totals)
        totals = _step_all(space, workspace, size, 2, fall, rise, totals)
        top, generated, excess = _step_all(space, workspace, size, 3, fall, rise, totals)
    return Count(True, expanded, generated, 0 if excess == _NOTHING else excess, height)


@inline
def list_falling(space: Space, top: int, workspace: Array, states: Array) -> int:
    """List the stacked states, and all below them while h falls, as far as there is room.

    `states` has at most a quarter of the stack's length. Returns how many there are.
    """
    count = 0
    while top and count + BLOCK <= len(states):
        size, top = _take_block(top, workspace)
        for lane in range(size):
            states[natural(count + lane)] = workspace[_LANES + lane]
        count += size
        totals = _step_all(space, workspace, size, 0, 0, 1, (top, 0, _NOTHING))
        totals = _step_all(space, workspace, size, 1, 0, 1, totals)
        totals = _step_all(space, workspace, size, 2, 0, 1, totals)
        top = _step_all(space, workspace, size, 3, 0, 1, totals)[0]
    return count


@inline
def place(
    space: Space, state: Array, parent: Array, slack: int, row: int, workspace: Array
) -> None:
    """Put a node in this row of the stack."""
    workspace[natural(row)] = state[0]
    workspace[natural(_NOTES + row)] = slack << _SLACK_AT | block_info(space, state, parent)


@inline
def _take_block(top: int, workspace: Array) -> tuple[int, int]:
    """Move nodes from the stack to the lanes. Returns how many, and the new top."""
    size = min(top, BLOCK)
    top = natural(top - size)
    for lane in range(size):
        workspace[_LANES + lane] = workspace[top + lane]
        workspace[_LANE_NOTES + lane] = workspace[_NOTES + top + lane]
    return size, top


@inline
def _step_all(
    space: Space, workspace: Array, size: int, move: int, fall: int, rise: int,
    totals: tuple[int, int, int],
) -> tuple[int, int, int]:  # fmt: skip
    """Make one move in every lane, and stack the children that are within the bound."""
    top, generated, excess = totals
    for lane in range(size):
        note = workspace[_LANE_NOTES + lane]
        exists, child, info, falls = block_step(
            space, workspace[_LANES + lane], note & _FIELD, move
        )
        slack = (note >> _SLACK_AT) - (fall if falls else rise)
        generated += exists
        excess = min(excess, -slack if exists & (slack < 0) else _NOTHING)
        depth = (note & _FIELD << _DEPTH_AT) + (1 << _DEPTH_AT)
        workspace[_CHILDREN + lane] = child
        workspace[_CHILD_NOTES + lane] = slack << _SLACK_AT | depth | info if exists else -1
    for lane in range(size):
        note = workspace[_CHILD_NOTES + lane]
        workspace[natural(top)], workspace[natural(_NOTES + top)] = (
            workspace[_CHILDREN + lane],
            note,
        )
        top += note >= 0
    return top, generated, excess
