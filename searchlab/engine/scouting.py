"""Hides the wait for memory in a large search, by fetching early. It changes nothing but the time."""

import numpy as np

from searchlab.engine import blocks
from searchlab.engine.frontier import Frontier
from searchlab.engine.index import fetch_rivals, home_slot
from searchlab.engine.jit import Array, inline
from searchlab.engine.nodes import NONE
from searchlab.engine.primitives import natural, prefetch
from searchlab.engine.space import Space, apply, mix, nth_move, scramble

IN_CACHE = 30_000  # the newest nodes
NO_WORKSPACE = np.zeros(0, np.int64)
_BATCH, _LEAD = 160, 3
_LISTED, _DELAY = 4096, 32
# The scout's own notes follow the blocks' workspace.
_LATEST, _CURSOR, _DUE, _COUNT, _ROOTS = range(
    *blocks.WORKSPACE_SHAPE, blocks.WORKSPACE_SHAPE[0] + 5
)


def new_workspace() -> Array:
    return np.zeros(_ROOTS + _BATCH + _LISTED, np.int64)


@inline
def fetch_children(space: Space, frontier: Frontier, node: int, options: int, count: int) -> None:
    """Their look-ups all at once; that of the next node in the chain; and the node after it."""
    states, nodes, index = frontier.states, frontier.nodes, frontier.lookup
    following = natural(nodes[node].link)
    prefetch(index.slots, home_slot(index, scramble(space, states[following])))
    prefetch(states, nodes[following].parent)
    prefetch(nodes, nodes[following].link)
    prefetch(states, nodes[following].link)
    for n in range(count):
        child = states[natural(frontier.tally.size)]
        apply(space, states[node], nth_move(space, options, n), child)
        prefetch(index.slots, home_slot(index, scramble(space, child)))


@inline
def fetch_subtrees(space: Space, frontier: Frontier, node: int, workspace: Array) -> None:
    """A* works down a chain of old nodes, whose numbers fall, and expands all that lies below each
    while h falls. So a scout can go ahead, and walk those subtrees a block at a time."""
    if node + IN_CACHE >= frontier.tally.size:
        return
    states, nodes, index = frontier.states, frontier.nodes, frontier.lookup
    if node > workspace[_LATEST] or node < workspace[_CURSOR]:  # another chain
        workspace[_CURSOR], workspace[_DUE], workspace[_COUNT] = node, node, 0
    workspace[_LATEST] = node
    for _ in range(2):  # faster than the search, so as to get ahead of it
        root, count = natural(workspace[_CURSOR]), natural(workspace[_COUNT])
        if count < _BATCH and root != NONE:
            workspace[_ROOTS + count], workspace[_COUNT] = root, count + 1
            workspace[_CURSOR] = following = nodes[root].link
            prefetch(states, nodes[root].parent)
            prefetch(states, following)
            prefetch(nodes, following)
    if workspace[_COUNT] == _BATCH and node <= workspace[_DUE]:
        for n in range(_BATCH):
            root = natural(workspace[_ROOTS + n])
            blocks.place(space, states[root], states[nodes[root].parent], 0, n, workspace)
        coming = workspace[_ROOTS + _BATCH :]
        for n in range(blocks.list_falling(space, _BATCH, workspace, coming)):
            prefetch(index.slots, home_slot(index, mix(coming[n])))
            fetch_rivals(index, states, nodes, mix(coming[max(n - _DELAY, 0)]))
        workspace[_DUE], workspace[_COUNT] = workspace[_ROOTS + _BATCH - _LEAD], 0
