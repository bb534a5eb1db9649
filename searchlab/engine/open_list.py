"""OPEN: nodes in order of (f, tie, age), for any priorities.

A node's number is its age. Three things keep the heap small and mostly idle:

- The best few nodes, among which the next to be selected usually is, wait on a sorted stack.
  All of them precede the whole heap.
- Nodes with equal (f, tie) form a *run*, chained by `link`, which takes one heap entry.
- `recent` remembers the latest run for each key. A key that it has forgotten starts a new run.
"""

from typing import Any, NamedTuple

import numpy as np

from searchlab.engine.jit import Array, Record, inline, operation, record
from searchlab.engine.memory import Memory
from searchlab.engine.nodes import MAX_NODES, NONE
from searchlab.engine.primitives import bits_of, natural, seldom, shift_down

Queue = Any  # an `OpenList`, or whatever else implements its operations
Key = tuple[float, float, int]  # f, tie and the node, negated if the newest go first
ENTRY = np.dtype([("f", "f8"), ("tie", "f8"), ("age", "i8")])
LAST = (np.inf, np.inf, MAX_NODES)  # follows every key
_SIZES = np.dtype([("heap", "i8"), ("stack", "i8")])
STACK = 2048
_RECENT_BITS, _STACK_REACH = 11, 96


class OpenList(NamedTuple):
    heap: Array  # of runs, each named by its oldest node. If there is none, the first is LAST
    stack: Array  # from row 1; row 0 repeats the heap's first
    recent: Array  # here `age` is the node to chain to
    sizes: Record
    newest_first: bool

    @staticmethod
    def new(memory: Memory, newest_first: bool, rows: int = 1024) -> "OpenList":
        recent = np.zeros(1 << _RECENT_BITS, ENTRY)
        heap, stack = memory.empty((rows,), ENTRY), np.empty(STACK, ENTRY)
        heap[0] = stack[0] = LAST
        return OpenList(heap, stack, recent, record(_SIZES), newest_first)

    def grown(self, memory: Memory, nodes: int, pushes: int) -> "OpenList":
        rows = int(self.sizes["heap"] + self.sizes["stack"]) + pushes + 1
        return self._replace(heap=memory.enlarge(self.heap, rows))


@operation
def has_room(queue: Queue, pushes: int) -> bool:
    return queue.sizes.heap + queue.sizes.stack + pushes < len(queue.heap)


@operation
def push(queue: Queue, nodes: Array, node: int, f: float, tie: float) -> None:
    insert(queue, nodes, node, key_of(queue, node, f, tie), True)


@operation
def pop(queue: Queue, nodes: Array) -> tuple[int, float, float]:
    """The first node, its f and its tie; NONE if there is none."""
    f, tie, age = first_key(queue)
    if queue.sizes.stack:
        queue.sizes.stack -= 1
        return natural(abs(age)), f, tie
    return _take_from_first_run(queue, nodes) if queue.sizes.heap else NONE, f, tie


@inline
def first_key(queue: OpenList) -> Key:
    """With the f and tie of the first node."""
    return read(queue.stack, queue.sizes.stack)


@inline
def key_of(queue: OpenList, node: int, f: float, tie: float) -> Key:
    return f, tie, -node if queue.newest_first else node


@inline
def precedes(a: Key, b: Key) -> bool:
    """The hints keep these as branches, which are cheaper where they can be foreseen."""
    if seldom(a[0] < b[0]):
        return True
    if seldom(a[0] > b[0]):
        return False
    return not seldom(a[1] >= b[1]) or (a[1] <= b[1] and a[2] < b[2])


@inline
def _precedes_unforeseeably(a: Key, b: Key) -> bool:
    return (a[0] < b[0]) | (a[0] <= b[0]) & ((a[1] < b[1]) | (a[1] <= b[1]) & (a[2] < b[2]))


@inline
def insert(queue: OpenList, nodes: Array, node: int, key: Key, in_turn: bool) -> None:
    """`in_turn` says that the node is the newest, and that no older one of its f is still to come."""
    stack, height = queue.stack, natural(queue.sizes.stack)
    place = height
    if not precedes(key, read(stack, place)):
        if not precedes(key, read(stack, 0)):
            to_heap(queue, nodes, node, key, in_turn)
            return
        while True:
            write(stack, place + 1, read(stack, place))
            place -= 1
            if precedes(key, read(stack, place)):
                break
    write(stack, place + 1, key)
    queue.sizes.stack = height + 1
    if seldom(height - place > _STACK_REACH or height + 2 == STACK):
        _spill(queue, nodes, in_turn)


@inline
def _spill(queue: OpenList, nodes: Array, in_turn: bool) -> None:
    """The stack has become too tall, or too slow to keep in order."""
    for row in range(1, queue.sizes.stack + 1):
        key = read(queue.stack, row)
        to_heap(queue, nodes, natural(abs(key[2])), key, in_turn and queue.newest_first)
    queue.sizes.stack = 0


@inline
def to_heap(queue: OpenList, nodes: Array, node: int, key: Key, in_turn: bool) -> None:
    run = queue.recent[_recent_slot(key)]
    if run.f == key[0] and run.tie == key[1] and run.age != NONE and in_turn:
        # Newest first, the oldest node points at the newest; else each node points at the next.
        chained = nodes[natural(run.age)]
        nodes[node].link, chained.link = chained.link, node
        if not queue.newest_first:
            run.age = node
    else:
        run.f, run.tie, run.age = key[0], key[1], node if in_turn else NONE
        nodes[node].link = NONE
        queue.sizes.heap += 1
        _sift_up(queue.heap, queue.sizes.heap - 1, key)
        write(queue.stack, 0, read(queue.heap, 0))


@inline
def _first_of_run(queue: OpenList, nodes: Array, age: int) -> int:
    newest = natural(nodes[natural(abs(age))].link)
    return -newest if queue.newest_first and newest != NONE else age


@inline
def _take_from_first_run(queue: OpenList, nodes: Array) -> int:
    key = read(queue.heap, 0)
    oldest, node = natural(abs(key[2])), natural(abs(_first_of_run(queue, nodes, key[2])))
    following = nodes[node].link
    if node != oldest:
        nodes[oldest].link = following
    elif following != NONE:
        queue.heap[0].age = following
    else:
        run = queue.recent[_recent_slot(key)]
        if run.age == node:
            run.age = NONE
        queue.sizes.heap -= 1
        _remove_root(queue.heap, queue.sizes.heap)
    write(queue.stack, 0, read(queue.heap, 0))
    return node


@inline
def _recent_slot(key: Key) -> int:
    f, tie = bits_of(key[0]), bits_of(key[1])
    mixed = shift_down(f, 24) ^ f << 40 ^ shift_down(tie, 44)
    return natural(shift_down(mixed * -0x61C8864680B583EB, 64 - _RECENT_BITS))


@inline
def read(entries: Array, index: int) -> Key:
    entry = entries[natural(index)]
    return entry.f, entry.tie, entry.age


@inline
def write(entries: Array, index: int, key: Key) -> None:
    entry = entries[natural(index)]
    entry.f, entry.tie, entry.age = key


@inline
def _sift_up(heap: Array, hole: int, key: Key) -> None:
    while hole and precedes(key, read(heap, (hole - 1) >> 1)):
        write(heap, hole, read(heap, (hole - 1) >> 1))
        hole = (hole - 1) >> 1
    write(heap, hole, key)


@inline
def _remove_root(heap: Array, last: int) -> None:
    """Sink the hole to a leaf, then fill it with the last entry, which seldom rises far."""
    hole, child = 0, 1
    while child < last:
        child += _precedes_unforeseeably(read(heap, child + 1), read(heap, child))
        write(heap, hole, read(heap, child))
        hole, child = child, 2 * child + 1
    _sift_up(heap, hole, read(heap, last) if last else LAST)
