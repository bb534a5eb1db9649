"""Open lists: the nodes of a search graph in order of priority.

While nodes are pushed in order of age, as in A*, a node's number is its entry in the queue, and
nothing more is stored. Once a node is pushed again or removed, or the length is asked for, the list
gives out entries of its own, and keeps a map between those and the nodes.
"""

import math
from typing import Any

import numpy as np

from searchlab.engine.compiling.kernels import in_python, inline, kernel, rarely_called
from searchlab.engine.compiling.primitives import nearest_whole, unlikely
from searchlab.engine.compiling.structs import Array, Floats, Numbers, Struct
from searchlab.engine.evaluation import Evaluation
from searchlab.engine.nodes import prefetching
from searchlab.engine.nodes.graph import SearchGraph
from searchlab.engine.nodes.node import MAX_NODES, NONE, Node
from searchlab.engine.nodes.table import REPLACED
from searchlab.engine.queues.buckets import Buckets
from searchlab.engine.queues.calendar import Calendar
from searchlab.engine.queues.heap import Heap
from searchlab.engine.queues.lowest_f import BLOCK, lowest_f
from searchlab.engine.runtime import events
from searchlab.engine.runtime.memory import MemoryLimitError
from searchlab.engine.runtime.run import set_up


class _NewestFirstBuckets(Buckets):
    newest_first = True


class _NewestFirstCalendar(Calendar):
    newest_first = True


def queue_class(graph: Any, f: Any) -> Any:
    """The queue for these classes of search graph and evaluation.

    Puzzles have few different priorities, and get buckets. Maps have many, and get a calendar.
    """
    is_hashed = graph.targets["index"].is_hashed
    if f is None or f.newest_first is True:  # the class has it as a constant
        return _NewestFirstBuckets if is_hashed else _NewestFirstCalendar
    return Buckets if is_hashed else Calendar


@inline
def without_round_off(value: float) -> float:
    """The nearest whole number, if `value` differs from it only by round-off; or else `value`."""
    whole = nearest_whole(value)
    return (whole if abs(value - whole) <= 1e-14 * abs(value) else value) + 0.0  # never -0.0


class NodeQueue(Struct):
    """What both kinds of open list can do. A node that has been replaced is in no list."""

    graph: SearchGraph
    queue: Heap
    last: int  # the newest entry
    first: int  # the next entry, if it has been taken out of the queue to be looked at
    first_priority: float
    first_tie: float
    is_mapped: bool  # it gives out entries of its own
    node_of: Numbers  # by entry
    entry_of: Numbers  # by node; NONE if it is not here
    size: int  # its nodes, counting those that were replaced after `replacements_seen`
    replacements_seen: int
    scale: float  # the priority that stands for a cost of 1

    def __init__(self, graph: Any, f: Evaluation | None, scale: float, weight: float) -> None:
        """`weight` is about how much a priority changes for each unit of g and h together."""
        span = 8 * graph.typical_step / graph.unit * scale * weight
        queue = queue_class(graph, f and type(f))(graph.run.memory, not f or f.newest_first, span)
        super().__init__(graph=graph, queue=queue, scale=scale)
        self.columns = queue.columns
        graph.make_tables()  # here, which spares a short search two more calls into Python
        self._make_room(0)

    @kernel
    def __bool__(self) -> bool:
        if self.first != NONE and self.is_stale(self.first):
            self.first = NONE
        while self.first == NONE:
            entry, self.first_priority, self.first_tie = self.queue.pop(self)
            if entry == NONE:
                return False
            if not (self.is_mapped and self.is_stale(entry)):
                self.first = entry if self.graph.is_current(self._node(entry)) else NONE
        return True

    @kernel
    def __len__(self) -> int:
        self._require_map()
        graph = self.graph
        for n in range(self.replacements_seen, graph.replaced_count):
            self._forget(graph.replacements[n].old)
        self.replacements_seen = graph.replaced_count
        return self.size

    def peek(self) -> Node:
        """The node that `pop` would give."""
        return Node(self.graph, self._first_node())

    def pop(self) -> Node:
        """Take off the node with the lowest priority, then the lowest tie, then the newest."""
        node = Node(self.graph, self._take_first())
        events.popped(self, node)
        return node

    def remove(self, node: Node) -> None:
        """Take off this node, if it is here."""
        self._remove(self.graph.number_of(node))
        events.removed(self, node)

    def is_stale(self, entry: int) -> bool:
        """Whether the entry no longer stands for a node."""
        if unlikely(self.is_mapped) and self.entry_of[self.node_of[entry]] != entry:
            return True
        return self.graph.statuses[self._node(entry)] == REPLACED

    def insert(self, node: int, priority: float, tie: float) -> None:
        """Add a node, with a priority in this list's scale."""
        entry = node
        is_unusual = (node <= self.last) | (node >= len(self.queue.links))
        if unlikely(is_unusual | self.is_mapped | (self.first != NONE)):
            entry = self._entry_for(node)
        self.last = entry
        self.queue.push(entry, priority, tie)
        events.pushed(self, Node(self.graph, node), priority, tie)

    def _node(self, entry: int) -> int:
        return self.node_of[entry] if unlikely(self.is_mapped) else entry

    @kernel
    def _first_node(self) -> int:
        if unlikely(self.first == NONE or self.is_stale(self.first)):
            self._require_first()
        return self._node(self.first)

    @rarely_called
    def _require_first(self) -> None:
        if not self:
            raise IndexError("the open list is empty")

    @kernel
    def _take_first(self) -> int:
        node = self._first_node()
        self.first = NONE
        if unlikely(self.is_mapped):
            self._forget(node)
        else:
            prefetching.fetch_following(self.graph, self.queue.links, node)
        return node

    @kernel
    def _remove(self, node: int) -> None:
        if not self.is_mapped and node == self.first:  # `peek` then `remove` needs no map
            self.first = NONE
            return
        self._require_map()
        self._forget(node)

    def _forget(self, node: int) -> None:
        if node < len(self.entry_of) and self.entry_of[node] != NONE:
            self.entry_of[node] = NONE
            self.size -= 1

    @rarely_called
    def _entry_for(self, node: int) -> int:
        if self.first != NONE:
            self.queue.push(self.first, self.first_priority, self.first_tie)
            self.first = NONE
        if node <= self.last:
            self._require_map()
        entry = self.last + 1 if self.is_mapped else node
        if entry >= len(self.queue.links) or (self.is_mapped and node >= len(self.entry_of)):
            self._make_room(entry)
        if self.is_mapped:
            self._forget(node)
            self.node_of[entry] = node
            if self.graph.statuses[node] != REPLACED:
                self.entry_of[node] = entry
                self.size += 1
        return entry

    def _require_map(self) -> None:
        if unlikely(not self.is_mapped):
            self._map()

    @set_up
    @in_python
    def _make_room(self, entry: int) -> None:
        if entry >= MAX_NODES:
            raise MemoryLimitError
        memory, rows = self.queue.memory, self.graph.parents.length
        if not self.is_mapped:
            for column in self.queue.columns:
                memory.resize(column, rows)
            return
        memory.enlarge(entry + 1, *self.queue.columns)
        if (known := self.entry_of.length) < rows:
            memory.resize(self.entry_of, rows)
            self.entry_of.array[known:] = NONE

    @in_python
    def _map(self) -> None:
        entries = self.take_all()
        self.graph.keep_replacements()
        self.is_mapped, self.replacements_seen = True, self.graph.replaced_count
        self.queue.memory.resize(self.node_of, self.queue.links.length)
        self.queue.columns.append(self.node_of)
        self.put_all(*entries)

    def clear(self) -> None:
        """Take off every node, and give back the memory."""
        self.take_all()
        self.replacements_seen = 0
        for column in self.queue.columns:
            self.queue.memory.release(column)

    def take_all(self) -> tuple[Array, Array, Array, Array]:
        """Empty the list. Gives its nodes in order, with their priorities, ties and ages."""
        count = self.last + 1
        ages, priorities, ties = np.empty(count, np.uint32), np.empty(count), np.empty(count)
        count = self._drain(Numbers.of(ages), Floats.of(priorities), Floats.of(ties))
        nodes = self.node_of.array[ages[:count]] if self.is_mapped else ages[:count]
        self.entry_of.array[:], self.size, self.last = NONE, 0, 0
        self.replacements_seen = self.graph.replaced_count
        return nodes, priorities[:count], ties[:count], ages[:count]

    def put_all(self, nodes: Array, priorities: Array, ties: Array, ages: Array) -> None:
        """The reverse of `take_all`. It sends no events."""
        order = np.argsort(ages)
        with events.listening(None):
            self._fill(
                Numbers.of(nodes[order]), Floats.of(priorities[order]), Floats.of(ties[order])
            )

    @kernel
    def _drain(self, entries: Numbers, priorities: Floats, ties: Floats) -> int:
        count, entry, priority, tie = 0, self.first, self.first_priority, self.first_tie
        self.first = NONE
        while True:
            if entry != NONE and not self.is_stale(entry):
                entries[count], priorities[count], ties[count] = entry, priority, tie
                count += 1
            entry, priority, tie = self.queue.pop(self)
            if entry == NONE:
                return count

    @kernel
    def _fill(self, nodes: Numbers, priorities: Floats, ties: Floats) -> None:
        for n in range(len(nodes)):
            self.insert(nodes[n], priorities[n], ties[n])


class OpenList(NodeQueue):
    """An open list that is given each node's priority, in the problem's units."""

    def __init__(self, graph: Any, denominator: float, w: float) -> None:
        """Priorities are likely to be whole multiples of the smallest cost over `denominator`."""
        super().__init__(graph, None, graph.unit * denominator, 1 + abs(w))

    def push(self, node: Node, priority: float, tie: float = 0.0) -> None:
        """Add a node, or give it a new priority. Values that differ only by round-off are equal."""
        self._push(self.graph.number_of(node), float(priority), float(tie))

    @kernel
    def _push(self, node: int, priority: float, tie: float) -> None:
        if unlikely(math.isnan(priority) or math.isnan(tie)):
            raise ValueError("a priority or a tie is NaN")
        priority = without_round_off(priority * self.scale)
        self.insert(node, priority, without_round_off(tie * self.graph.unit))

    @property
    def lowest(self) -> float:
        """The lowest priority."""
        self._first_node()
        return self.first_priority / self.scale


class OrderedList(NodeQueue):
    """An open list that orders its nodes by an evaluation function and its tie rule."""

    f: Evaluation
    keeps_bound: bool
    f_of: Floats  # by node: g + h, if it keeps the bound

    def __init__(self, graph: Any, f: Evaluation) -> None:
        scale = f.scale(graph.unit)
        super().__init__(graph, f, scale, (f.per_g + f.per_h) / (f.per_g or 1))
        self.f, graph.run.f_scale = f, scale

    def push(self, node: Node) -> None:
        """Add a node."""
        self._push(self.graph.number_of(node))

    def pop(self) -> Node:
        """Take off the node with the lowest f."""
        node = Node(self.graph, self._take_first())
        self.graph.run.note_f(self.first_priority)
        if self.f.tie_per_h and abs(self.first_priority) < math.inf:
            self.graph.selected, self.graph.selected_h = node.number, self.first_tie
        events.popped(self, node)
        return node

    @property
    def lowest(self) -> float:
        """The lowest f."""
        self._first_node()
        return self.first_priority

    @kernel
    def _push(self, node: int) -> None:
        g, h, depth = self.graph.g_of(node), self.graph.h_of(node), self.graph.depths[node]
        tie = self.graph.run.random() if self.f.ties_at_random else self.f.tie(g, h, depth)
        self.insert(node, self.f.value(g, h, depth), tie)
        if unlikely(self.keeps_bound):
            if unlikely(node >= len(self.f_of)):
                self._make_room_for_f()
            self.f_of[node] = g + h

    @in_python
    def keep_lower_bound(self) -> None:
        """From now on, the run's lower bound is the lowest g + h of the open nodes.

        Each node must be pushed on this list, or pruned, before the next is expanded.
        """
        self.keeps_bound, self._block_minima, self._scanned = True, Floats(), 0
        self.columns = [*self.columns, self.f_of]
        self.graph.run.lowest_f = lambda: self.lowest_g_plus_h() / self.graph.unit

    @in_python
    def lowest_g_plus_h(self) -> float:
        """In exact units, after `keep_lower_bound`. It is infinite if no node is open."""
        graph, scanned, self._scanned = self.graph, self._scanned, self.graph.size
        self._make_room_for_f()
        graph.run.memory.enlarge(graph.size // BLOCK + 1, self._block_minima)
        return lowest_f(graph, self.f_of, self._block_minima, scanned)

    @set_up
    @in_python
    def _make_room_for_f(self) -> None:
        if self.f_of.length < self.graph.parents.length:
            self.graph.run.memory.resize(self.f_of, self.graph.parents.length)

    @kernel
    def refill(self) -> None:
        """Push every open node of the graph again, as is needed when f has changed."""
        self.graph.run.look_at_limits()
        if not self.is_mapped:
            self.queue.drain(self)
            self.first = self.last = NONE
        for node in range(1, self.graph.size):
            if self.graph.is_open(node):
                self._push(node)
