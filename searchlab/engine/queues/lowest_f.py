"""Finds the lowest g + h among the open nodes, for a search that asks only now and then.

One that asks after every expansion uses `frontier.py`, which keeps the nodes in a queue.
Each block of nodes remembers its lowest value. Nodes only ever close, so a block need be scanned
again only if that value is below the lowest found so far.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import kernel
from searchlab.engine.compiling.structs import Floats

BLOCK = 256


@kernel
def lowest_f(graph: Any, f_of: Floats, block_minima: Floats, scanned: int) -> float:
    """The lowest `f_of` of an open node. The nodes from `scanned` on are new since the last call."""
    lowest = math.inf
    for block in range((graph.size + BLOCK - 1) // BLOCK):
        begin, end = block * BLOCK, (block + 1) * BLOCK
        if end > scanned or block_minima[block] < lowest:
            least = math.inf
            for node in range(begin, min(end, graph.size)):
                least = min(least, f_of[node] if graph.is_open(node) else math.inf)
            block_minima[block], lowest = least, min(lowest, least)
    return lowest
