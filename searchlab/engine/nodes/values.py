"""A number for each state of a search graph, for an algorithm's own use."""

from typing import Any

from searchlab.engine.compiling.kernels import in_python, kernel
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.compiling.structs import Floats, Struct
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import Node
from searchlab.engine.runtime.run import set_up


class StateValues(Struct):
    """`values[node]` is 0 until it is set. A node that replaces another takes over its value."""

    graph: SearchGraph
    values: Floats  # by node
    known: int  # the older nodes have a value
    replacements_seen: int

    def __init__(self, graph: Any) -> None:
        super().__init__(graph=graph, replacements_seen=graph.replaced_count)
        self.columns = [self.values]

    def __getitem__(self, node: Node) -> float:
        self._catch_up()
        return self.values[self.graph.number_of(node)]

    def __setitem__(self, node: Node, value: float) -> None:
        self._catch_up()
        self.values[self.graph.number_of(node)] = value

    def clear(self) -> None:
        """Forget every value, when the search graph restarts."""
        self.known = self.replacements_seen = 0

    @kernel
    def _catch_up(self) -> None:
        graph = self.graph
        if unlikely(len(self.values) < graph.size):
            self._make_room()
        for node in range(self.known, graph.size):
            self.values[node] = 0.0
        for n in range(self.replacements_seen, graph.replaced_count):
            self.values[graph.replacements[n].new] = self.values[graph.replacements[n].old]
        self.known, self.replacements_seen = graph.size, graph.replaced_count

    @set_up
    @in_python
    def _make_room(self) -> None:
        self.graph.keep_replacements()
        self.graph.run.memory.resize(self.values, self.graph.parents.length)
