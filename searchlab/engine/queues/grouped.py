"""The base of the lists that order whole groups of equal nodes, and not single nodes.

On a puzzle, millions of open nodes have a few hundred different pairs of g and h. So reordering
the groups costs next to nothing.
"""

import math
from typing import Any

from searchlab.engine.compiling.kernels import in_python
from searchlab.engine.compiling.primitives import bits_of, shift_down, unlikely
from searchlab.engine.compiling.structs import Numbers, Record, Struct, Vector
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.runtime import events
from searchlab.engine.runtime.run import set_up
from searchlab.engine.space import mix

_RECENT_BITS = 13


class Group(Record):
    """The open nodes that have the same two keys."""

    first_key: float
    second_key: float
    newest: int  # its nodes are chained from here by `links`
    places: int  # bits, for the list to note where it has put the group


class Groups(Vector[Group]):
    item = Group


class GroupedList(Struct):
    """It holds only open nodes: one that is expanded, pruned or replaced leaves by itself.

    Groups are numbered from 1. If two have the same keys, the higher number has the newer nodes.
    """

    graph: SearchGraph
    links: Numbers  # by node
    last: int  # the newest node
    groups: Groups
    group_count: int
    recent: Numbers  # the latest group for each hash of the keys
    scale: float  # the key that stands for a cost of 1

    def __init__(self, graph: Any, **fields: Any) -> None:
        super().__init__(graph=graph, scale=graph.unit, **fields)
        self.columns = [self.links]
        self.clear()

    def clear(self) -> None:
        """Take off every node."""
        self.last = self.group_count = 0
        self.graph.run.memory.allocate(self.recent, 1 << _RECENT_BITS)
        self.make_room(0)
        self.groups[NONE].first_key, self.groups[NONE].newest = math.nan, NONE  # equal to no key

    def add(self, node: int, first_key: float, second_key: float) -> int:
        """Put a node into its group, and give the group's number."""
        if unlikely(node <= self.last):
            raise ValueError("this list takes each node once, in the order of generation")
        if unlikely((node >= len(self.links)) | (self.group_count + 1 >= len(self.groups))):
            self.make_room(node)
        hashed = mix(mix(bits_of(first_key)) ^ bits_of(second_key))
        slot = shift_down(hashed, 64 - _RECENT_BITS)
        group = self.groups[self.recent[slot]]
        if group.first_key != first_key or group.second_key != second_key:
            self.recent[slot] = self.group_count = self.group_count + 1
            group = self.groups[self.group_count]
            group.first_key, group.second_key = first_key, second_key
            group.newest = group.places = NONE
        self.links[node], group.newest, self.last = group.newest, node, node
        return self.recent[slot]

    def newest_of(self, number: int) -> int:
        """The group's newest node that is still open, or NONE."""
        group = self.groups[number]
        while group.newest != NONE and not self.graph.is_open(group.newest):
            group.newest = self.links[group.newest]
        return group.newest

    def take_from(self, number: int) -> Node:
        """Select the node that `newest_of` has just given."""
        group = self.groups[number]
        node = Node(self.graph, group.newest)
        group.newest = self.links[node.number]
        self.graph.prefetch_node(group.newest)
        events.popped(self, node)
        return node

    @set_up
    @in_python
    def make_room(self, node: int) -> None:
        """Make room for this node, and for one more group."""
        memory = self.graph.run.memory
        if node >= self.links.length and self.graph.parents.length:
            memory.resize(self.links, self.graph.parents.length)
        if self.group_count + 1 >= self.groups.length:
            memory.enlarge(max(self.group_count + 2, 1024), self.groups)
            self.after_growing()

    def after_growing(self) -> None:
        """Called when `groups` has grown, for a subclass to grow its own vectors."""
