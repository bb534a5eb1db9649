"""The open list of NBS: nodes wait in order of f, and are then ready in order of g."""

import math
from typing import Any

from searchlab.engine.compiling.kernels import in_python, kernel
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Numbers, Struct
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.queues.heap import Heap, precedes
from searchlab.engine.queues.open_list import queue_class
from searchlab.engine.runtime import events
from searchlab.engine.runtime.run import set_up
from searchlab.engine.space import exceeds


class _Stage(Struct):
    """Open nodes by priority, then tie, then the latest to come. Each comes at most once."""

    graph: SearchGraph
    queue: Heap
    node_of: Numbers  # by entry
    last: int  # the newest entry
    first: int  # it has been taken out of the queue to be looked at
    priority: float
    tie: float

    def __init__(self, graph: Any) -> None:
        queue = queue_class(graph, None)(graph.run.memory, True, 16 * graph.typical_step)
        super().__init__(graph=graph, queue=queue)
        self.columns = [*queue.columns, self.node_of]

    def add(self, node: int, priority: float, tie: float) -> None:
        self.last = entry = self.last + 1
        if unlikely(entry >= len(self.node_of)):
            self._make_room()
        self.node_of[entry] = node
        if self.first != NONE and precedes((priority, tie, 0), (self.priority, self.tie, 1)):
            entry, self.first = self.first, entry
            priority, tie, self.priority, self.tie = self.priority, self.tie, priority, tie
        self.queue.push(entry, priority, tie)

    def has_first(self) -> bool:
        """False if it is empty. If not, `take` may follow."""
        while self.first == NONE or self.is_stale(self.first):
            self.first, self.priority, self.tie = self.queue.pop(self)
            if self.first == NONE:
                return False
        return True

    def lowest(self) -> float:
        return self.priority if self.has_first() else math.inf

    def take(self) -> int:
        node, self.first = self.node_of[self.first], NONE
        return node

    def is_stale(self, entry: int) -> bool:
        return not self.graph.is_open(self.node_of[entry])

    @set_up
    @in_python
    def _make_room(self) -> None:
        if self.last >= self.graph.size:
            raise ValueError("a node was pushed twice on a ready list")
        for column in self.columns:
            self.queue.memory.resize(column, self.graph.parents.length)


class ReadyList(Struct):
    """A node that comes with an f below `limit` is ready at once. Any other waits to be admitted.

    The waiting nodes are in order of f, then h; the ready ones in order of g. Among equals the latest
    goes first. All values are in exact units.
    """

    graph: SearchGraph
    waiting: _Stage
    ready: _Stage
    limit: float

    def __init__(self, graph: Any) -> None:
        super().__init__(graph=graph, waiting=_Stage(graph), ready=_Stage(graph))
        self.columns, self.scale = self.waiting.columns + self.ready.columns, graph.unit

    @staticmethod
    def class_for(graph: Any) -> type[Struct]:
        """Its class for this class of search graph."""
        stage = _Stage.referring(graph=graph, queue=queue_class(graph, None))
        return ReadyList.referring(graph=graph, waiting=stage, ready=stage)

    def __bool__(self) -> bool:
        return self.graph.open_count > 0

    def push(self, node: Node) -> None:
        """Add a node that has just been generated. Every open node must be pushed."""
        self._push(self.graph.number_of(node))

    def pop(self) -> Node:
        """Take off the first ready node."""
        node = Node(self.graph, self._take_ready())
        events.popped(self, node)
        return node

    @kernel
    def has_ready(self) -> bool:
        """Whether `pop` has a node to give."""
        return self.ready.has_first()

    @kernel
    def lowest_g(self) -> float:
        """The lowest g of the ready nodes; infinite if there is none."""
        return self.ready.lowest()

    @kernel
    def lowest_f(self) -> float:
        """The lowest f of the waiting nodes; infinite if there is none."""
        return self.waiting.lowest()

    @kernel
    def admit(self) -> bool:
        """Make the first waiting node ready, if its f is within the limit."""
        if not self.waiting.has_first() or exceeds(self.waiting.priority, self.limit):
            return False
        node = self.waiting.take()
        self.ready.add(node, self.graph.g_of(node), 0.0)
        return True

    def clear(self) -> None:
        """Forget every node, when the search graph restarts."""
        for stage in (self.waiting, self.ready):
            stage.queue.drain(stage)
            stage.first = stage.last = NONE
        self.limit = 0.0

    @kernel
    def _push(self, node: int) -> None:
        g, h = self.graph.g_of(node), self.graph.h_of(node)
        tie = h if g + h < math.inf else g  # the cheapest first, so that none is reopened
        if exceeds(self.limit, g + h):
            self.ready.add(node, g, 0.0)
        else:
            self.waiting.add(node, g + h, tie)
        events.pushed(self, Node(self.graph, node), g + h, tie)

    @kernel
    def _take_ready(self) -> int:
        if unlikely(not self.has_ready()):
            raise IndexError("no node is ready")
        return self.ready.take()
