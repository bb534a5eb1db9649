"""Walks subtrees a block of nodes at a time, in loops that LLVM vectorises.

The counts of a subtree without a goal do not depend on the order in which it is walked. So IDA* walks
in order only the subtrees that `count_subtree` declines, and its counts stay exact. A* uses the same
steps to learn early which states it is about to generate.
"""

from typing import Any

from searchlab.engine.compiling.primitives import prefetch
from searchlab.engine.compiling.structs import Numbers, Words
from searchlab.engine.nodes.node import NONE
from searchlab.engine.space import Space, mix

_BLOCK, _STACK, _MOVES = 256, 30_000, 4
# The workspace holds a stack of states, one of their notes, a block, and its children by one move.
_NOTES = _STACK
_LANES, _LANE_NOTES, _CHILDREN, _CHILD_NOTES, COUNTING_WORDS = (
    2 * _STACK + n * (_BLOCK + 8) for n in range(5)
)
# Beside its state a node has a *note*, one word. From the high bits down, that holds its slack (how far
# its f is under the bound), its depth and the space's `block_info`.
_SLACK_AT, _DEPTH_AT, _FIELD = 32, 16, 0xFFFF
_MAX_SLACK = 1 << 30
_NO_EXCESS = 1 << 40  # more than any slack

IN_CACHE = 30_000  # so many of the newest nodes are likely still in the processor's cache
# For prefetching: the subtrees in a batch; how many before its end the next batch is fetched; the most
# states listed for a batch; and by how many states a look-up's second fetch trails its first.
_BATCH, _LEAD, _LISTED, _DELAY = 160, 3, 4096, 32
# The places in the workspace where `prefetch_subtrees` keeps its progress between calls.
_LATEST, _CURSOR, _DUE, _COUNT, _ROOTS = range(COUNTING_WORDS, COUNTING_WORDS + 5)
PREFETCHING_WORDS = _ROOTS + _BATCH + _LISTED


class BlockSpace(Space):
    """States are one word, there are four moves, each costs 1, and each changes h by 1."""

    def block_info(self, state: Words, parent: Words) -> int:
        """Up to 16 bits that `block_step` needs beside the state."""
        raise NotImplementedError

    def block_step(self, state: int, info: int, move: int) -> tuple[bool, int, int, bool]:
        """(exists, state, info, whether h falls), with no branch."""
        raise NotImplementedError

    def count_subtree(
        self, state: Words, parent: Words, contour: Any, limit: int, workspace: Words
    ) -> tuple[bool, int, int, int, int]:
        """Count the nodes within a contour of f, from `state` down, expanding at most `limit`.

        `contour` is (slack, fall, rise): the node's f is `slack` under the bound, and a step adds
        `fall` or `rise` to f. Returns whether it finished without meeting a goal; the nodes expanded
        and generated; the least by which one passed the bound, or 0; and the subtree's height.
        """
        (slack, fall, rise), goal = contour, self.goal[0]
        self._place(state, parent, slack, 0, workspace)
        top, expanded, generated, excess, height = 1, 0, 0, _NO_EXCESS, 0
        while top:
            size, top = self._take_block(top, workspace)
            expanded += size
            found = False
            for lane in range(size):
                found |= workspace[_LANES + lane] == goal
                height = max(height, workspace[_LANE_NOTES + lane] >> _DEPTH_AT & _FIELD)
            overflows = height == _FIELD or slack - min(fall, 0) * (height + 1) > _MAX_SLACK
            if found or expanded > limit or overflows or top + _MOVES * size >= _STACK:
                return False, expanded, 0, 0, 0
            totals = top, generated, excess
            top, generated, excess = self._step_block(workspace, size, (fall, rise), totals)
        return True, expanded, generated, 0 if excess == _NO_EXCESS else excess, height

    def prefetch_subtrees(self, graph: Any, links: Numbers, node: int) -> None:
        """A* works down a chain of old nodes, and expands all that lies below each while h falls.

        So this goes ahead along the chain, and prefetches the look-ups of those subtrees.
        """
        if node + IN_CACHE >= graph.size:
            return
        notes = graph.workspace
        if node > notes[_LATEST] or node < notes[_CURSOR]:  # another chain
            notes[_CURSOR], notes[_DUE], notes[_COUNT] = node, node, 0
        notes[_LATEST] = node
        for _ in range(2):  # faster than the search, so as to get ahead of it
            root, count = notes[_CURSOR], notes[_COUNT]
            if count < _BATCH and root != NONE:
                notes[_ROOTS + count], notes[_COUNT] = root, count + 1
                notes[_CURSOR] = following = links[root]
                prefetch(graph.states, graph.parents[root])
                graph.prefetch_node(following)
                prefetch(graph.parents, following)
                prefetch(links, following)
        if notes[_COUNT] == _BATCH and node <= notes[_DUE]:
            for n in range(_BATCH):
                root = notes[_ROOTS + n]
                self._place(graph.state_of(root), graph.state_of(graph.parents[root]), 0, n, notes)
            coming = notes.part(_ROOTS + _BATCH, _LISTED)
            for n in range(self._list_falling(_BATCH, notes, coming)):
                graph.index.prefetch_home(mix(coming[n]))
                graph.index.prefetch_candidates(graph, mix(coming[max(n - _DELAY, 0)]))
            notes[_DUE], notes[_COUNT] = notes[_ROOTS + _BATCH - _LEAD], 0

    def _list_falling(self, top: int, workspace: Words, states: Words) -> int:
        """List the stacked states, and all below them while h falls, as far as there is room."""
        count = 0
        while top and count + _BLOCK <= len(states):
            size, top = self._take_block(top, workspace)
            for lane in range(size):
                states[count + lane] = workspace[_LANES + lane]
            count += size
            top = self._step_block(workspace, size, (0, 1), (top, 0, _NO_EXCESS))[0]
        return count

    def _place(self, state: Words, parent: Words, slack: int, row: int, workspace: Words) -> None:
        workspace[row] = state[0]
        workspace[_NOTES + row] = slack << _SLACK_AT | self.block_info(state, parent)

    def _take_block(self, top: int, workspace: Words) -> tuple[int, int]:
        """Move nodes from the stack to the lanes. Returns how many, and the new top."""
        size = min(top, _BLOCK)
        top -= size
        for lane in range(size):
            workspace[_LANES + lane] = workspace[top + lane]
            workspace[_LANE_NOTES + lane] = workspace[_NOTES + top + lane]
        return size, top

    def _step_block(self, workspace: Words, size: int, steps: Any, totals: Any) -> Any:
        """Spelled out, so that each move is a constant and its loop has no branch."""
        totals = self._step_lanes(workspace, size, 0, steps, totals)
        totals = self._step_lanes(workspace, size, 1, steps, totals)
        totals = self._step_lanes(workspace, size, 2, steps, totals)
        return self._step_lanes(workspace, size, 3, steps, totals)

    def _step_lanes(self, workspace: Words, size: int, move: int, steps: Any, totals: Any) -> Any:
        """Make one move in every lane, and stack the children that are within the bound."""
        (top, generated, excess), (fall, rise) = totals, steps
        for lane in range(size):
            note = workspace[_LANE_NOTES + lane]
            exists, child, info, falls = self.block_step(
                workspace[_LANES + lane], note & _FIELD, move
            )
            slack = (note >> _SLACK_AT) - (fall if falls else rise)
            generated += exists
            excess = min(excess, -slack if exists & (slack < 0) else _NO_EXCESS)
            depth = (note & _FIELD << _DEPTH_AT) + (1 << _DEPTH_AT)
            workspace[_CHILDREN + lane] = child
            workspace[_CHILD_NOTES + lane] = slack << _SLACK_AT | depth | info if exists else -1
        for lane in range(size):
            note = workspace[_CHILD_NOTES + lane]
            workspace[top], workspace[_NOTES + top] = workspace[_CHILDREN + lane], note
            top += note >= 0
        return top, generated, excess
