"""An open list with FOCAL, the nodes whose cost is within a factor w of the lowest."""

import math
from typing import Any

from searchlab.engine.compiling.kernels import kernel, not_inlined
from searchlab.engine.compiling.primitives import unlikely
from searchlab.engine.nodes.node import NONE, Node
from searchlab.engine.queues.calendar import Calendar
from searchlab.engine.queues.grouped import GroupedList
from searchlab.engine.queues.heap import Heap
from searchlab.engine.queues.open_list import without_round_off
from searchlab.engine.runtime import events
from searchlab.engine.space import exceeds

_BY_COST, _PLACED = 1, 2


class FocalList(GroupedList):
    """Each node has a cost and a distance. FOCAL gives the lowest distance, then cost, then the newest.

    The lowest cost may rise and fall. A group changes heaps only when it is first in the wrong one.
    """

    by_cost: Heap  # every group
    focal: Heap  # by distance
    waiting: Heap  # by cost: the groups that are not in `focal`
    w: float
    limit: float  # on the cost, when it was last looked at
    seen: int  # newer groups join `focal` or `waiting` only when FOCAL is next asked for

    def __init__(self, graph: Any, w: float) -> None:
        memory, span = graph.run.memory, 16 * graph.typical_step
        by_cost = Heap(memory, True) if graph.index.is_hashed else Calendar(memory, True, span)
        focal, waiting = Heap(memory, True), Heap(memory, True)
        super().__init__(graph, w=w, by_cost=by_cost, focal=focal, waiting=waiting)

    @classmethod
    def class_for(cls, search: Any, *_: Any) -> Any:
        """Its class for this class of search. Maps have many groups, so they get a calendar queue."""
        by_cost = Heap if search.targets["index"].is_hashed else Calendar
        return cls.referring(graph=search, by_cost=by_cost, focal=Heap, waiting=Heap)

    @kernel
    def __bool__(self) -> bool:
        by_cost = self.by_cost
        while True:
            by_cost.settle(self)
            if not (by_cost.has_entries() and self.is_stale(by_cost.first_entry())):
                return by_cost.has_entries()
            by_cost.take_first()

    def is_stale(self, number: int) -> bool:
        """Whether a group is empty. Then it must leave `by_cost`."""
        is_empty = self.newest_of(number) == NONE
        self.groups[number].places &= ~(_BY_COST * is_empty)
        return is_empty

    def push(self, node: Node, cost: float, distance: float) -> None:
        """Add a node that has just been generated."""
        self._push(self.graph.number_of(node), float(cost), float(distance))

    def pop(self) -> Node:
        """Take off the first node of FOCAL."""
        return self.take_from(self._first_in_focal())

    def peek(self) -> Node:
        """The node that `pop` would give."""
        return Node(self.graph, self.groups[self._first_in_focal()].newest)

    @property
    def first_cost(self) -> float:
        """The cost of that node."""
        return self.groups[self._first_in_focal()].first_key / self.scale

    def pop_cheapest(self) -> Node:
        """Take off the node with the lowest cost, then the lowest distance, then the newest."""
        return self.take_from(self._cheapest())

    @property
    def lowest(self) -> float:
        """The cost of that node."""
        return self.groups[self._cheapest()].first_key / self.scale

    def clear(self) -> None:
        for heap in (self.by_cost, self.focal, self.waiting):
            if self.group_count:
                heap.drain(self)
        self.seen = 0
        super().clear()

    def after_growing(self) -> None:
        for heap in (self.by_cost, self.focal, self.waiting):
            for column in heap.columns:
                heap.memory.resize(column, self.groups.length)

    @kernel
    def _push(self, node: int, cost: float, distance: float) -> None:
        if unlikely(math.isnan(cost) or math.isnan(distance)):
            raise ValueError("a cost or a distance is NaN")
        cost, distance = without_round_off(cost * self.scale), without_round_off(distance)
        number = self.add(node, cost, distance)
        group = self.groups[number]
        if not group.places & _BY_COST:
            self.by_cost.push(number, cost, distance, False)
        if number <= self.seen and not group.places & _PLACED:
            self._place(number)
        group.places = _BY_COST | _PLACED
        events.pushed(self, Node(self.graph, node), cost, distance)

    @not_inlined
    def _place(self, number: int) -> None:
        cost, distance = self.groups[number].first_key, self.groups[number].second_key
        if exceeds(cost, self.limit):
            self.waiting.insert(number, (cost, distance, -number), False)
        else:
            self.focal.insert(number, (distance, cost, -number), False)

    @kernel
    def _cheapest(self) -> int:
        if unlikely(not self):
            raise IndexError("the open list is empty")
        return self.by_cost.first_entry()

    @kernel
    def _first_in_focal(self) -> int:
        lowest, waiting, focal = self.groups[self._cheapest()].first_key, self.waiting, self.focal
        self.limit = limit = max(lowest, self.w * lowest) if self.w > 1 else lowest
        for number in range(self.seen + 1, self.group_count + 1):
            self._place_unless_empty(number)
        self.seen = self.group_count
        while waiting.has_entries() and not exceeds(waiting.first_key()[0], limit):
            self._place_unless_empty(waiting.take_first()[0])
        while self.newest_of(focal.first_entry()) == NONE or exceeds(focal.first_key()[1], limit):
            self._place_unless_empty(focal.take_first()[0])
        return focal.first_entry()

    def _place_unless_empty(self, number: int) -> None:
        if self.newest_of(number) == NONE:
            self.groups[number].places &= ~_PLACED
        else:
            self._place(number)
