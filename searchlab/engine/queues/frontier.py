"""All the open nodes of a search graph in order of f, for lower bounds and stopping rules.

It suits a search that asks after every expansion. One that asks only now and then uses
`lowest_f.py`, which needs no queue operation for each node.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import in_python, kernel
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Struct
from searchlab.engine.estimator import weighted
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.queues.heap import Heap, precedes
from searchlab.engine.queues.open_list import queue_class
from searchlab.engine.runtime.run import set_up


class Frontier(Struct):
    """It keeps itself up to date: a node joins when it is generated, and leaves when it is closed.

    The order is by f = g + w·h, then by h, then the newest first. It does no work until it is asked.
    """

    graph: SearchGraph
    queue: Heap
    w: float
    seen: int  # the older nodes have joined, if they were open
    first: int  # it has been taken out of the queue to be looked at
    first_f: float
    first_h: float

    def __init__(self, graph: Any, w: float) -> None:
        queue = queue_class(graph, None)(graph.run.memory, True, 8 * graph.typical_step * (1 + w))
        super().__init__(graph=graph, queue=queue, w=w)
        self.columns = queue.columns

    @property
    def lowest(self) -> float:
        """The lowest f. It is infinite if no node is open."""
        return self.exact_lowest / self.graph.unit

    @property
    def exact_lowest(self) -> float:
        """`lowest`, in exact units."""
        return math.inf if self._first_node() == NONE else self.first_f

    def peek(self) -> Node:
        """The node with the lowest f."""
        if self._first_node() == NONE:
            raise IndexError("no node is open")
        return Node(self.graph, self.first)

    def is_stale(self, node: int) -> bool:
        """Whether the node is no longer open."""
        return not self.graph.is_open(node)

    def clear(self) -> None:
        """Forget every node, when the search graph restarts."""
        self.queue.drain(self)
        self.seen = self.first = NONE

    @kernel
    def _first_node(self) -> int:
        graph = self.graph
        if unlikely(len(self.queue.links) < graph.size):
            self._make_room()
        if self.is_stale(self.first):
            self.first = NONE
        for node in range(self.seen, graph.size):
            if graph.is_open(node):
                self._join(node)
        self.seen = graph.size
        while self.first == NONE:
            node, self.first_f, self.first_h = self.queue.pop(self)
            if node == NONE:
                break
            self.first = node if graph.is_open(node) else NONE
        return self.first

    def _join(self, node: int) -> None:
        h = self.graph.h_of(node) if self.w else 0.0
        f = self.graph.g_of(node) + weighted(self.w, h)
        if self.first != NONE and precedes((f, h, 0), (self.first_f, self.first_h, 1)):
            self.queue.push(self.first, self.first_f, self.first_h)
            self.first = NONE
        self.queue.push(node, f, h)

    @set_up
    @in_python
    def _make_room(self) -> None:
        for column in self.columns:
            self.queue.memory.resize(column, self.graph.parents.length)
