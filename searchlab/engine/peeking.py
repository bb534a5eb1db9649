"""Looks into OPEN from Python, for traces."""

import copy

import numpy as np

from searchlab.engine.frontier import Frontier, select
from searchlab.engine.jit import Array, kernel
from searchlab.engine.nodes import NONE, OPEN
from searchlab.engine.open_list import Queue, pop


@kernel
def next_node(frontier: Frontier) -> int:
    """The node that the next step will deal with; NONE if OPEN is empty."""
    return select(frontier)


def open_entries(frontier: Frontier) -> list[tuple[int, float, float]]:
    """(node, f, tie), in the order in which they would be selected."""
    nodes = frontier.nodes[: frontier.tally["size"]].copy()
    keys = np.empty((len(nodes), 3))
    count = _drain(copy.deepcopy(frontier.queue), nodes, keys)
    entries = ((int(node), f, tie) for node, f, tie in keys[:count].tolist())
    return [entry for entry in entries if nodes[entry[0]]["status"] == OPEN]


@kernel
def _drain(queue: Queue, nodes: Array, keys: Array) -> int:
    count = 0
    while True:
        keys[count, 0], keys[count, 1], keys[count, 2] = pop(queue, nodes)
        if keys[count, 0] == NONE:
            return count
        count += 1
