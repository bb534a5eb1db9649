"""OPEN: nodes in order of (f, tie, age), for any priorities.

A node's number is its age. Three things keep the heap small and mostly idle:

- Nodes with equal (f, tie) form a *run*, chained by `link`, which takes one heap entry.
- `recent` remembers the latest run for each key. A key that it has forgotten starts a new run.
- A node that is better than all others, as the next to be selected often is, waits on a stack.
"""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, Record, inline, record
from searchlab.engine.memory import Memory
from searchlab.engine.primitives import bits_of, natural, prefetch, shift_down

NONE = 0  # no node has this number
Key = tuple[float, float, int]  # f, tie, and the node's number, negated if the newest goes first
_ENTRY = np.dtype([("f", "f8"), ("tie", "f8"), ("age", "i8")])
_SIZES = np.dtype([("heap", "i8"), ("stack", "i8")])
_RECENT_BITS = 11


class OpenList(NamedTuple):
    heap: Array  # of runs. An entry names its run's oldest node
    stack: Array
    recent: Array  # here `age` is the node to chain to
    sizes: Record
    newest_first: bool


def new_open_list(memory: Memory, newest_first: bool) -> OpenList:
    recent = np.zeros(_ENTRY.itemsize << _RECENT_BITS, np.uint8).view(_ENTRY)
    heap, stack = memory.empty((1024,), _ENTRY), np.empty(128, _ENTRY)
    return OpenList(heap, stack, recent, record(_SIZES), newest_first)


def with_room(queue: OpenList, memory: Memory, pushes: int) -> OpenList:
    return queue._replace(heap=memory.enlarge(queue.heap, int(queue.sizes["heap"]) + pushes))


@inline
def has_room(queue: OpenList, pushes: int) -> bool:
    return queue.sizes.heap + pushes <= len(queue.heap)


@inline
def push(queue: OpenList, nodes: Array, node: int, f: float, tie: float) -> None:
    key = (f, tie, -node if queue.newest_first else node)
    stack, height = queue.stack, natural(queue.sizes.stack)
    if (
        (queue.sizes.heap == 0 or _precedes(key, _read(queue.heap, 0)))
        and (height == 0 or _precedes(key, _read(stack, height - 1)))
        and height < len(stack)
    ):
        _write(stack, height, key)
        queue.sizes.stack = height + 1
        return
    run = queue.recent[_recent_slot(f, tie)]
    if run.f == f and run.tie == tie and run.age != NONE:
        # Newest first, the oldest node points at the newest; else each node points at the next.
        chained = nodes[natural(run.age)]
        nodes[node].link, chained.link = chained.link, node
        if not queue.newest_first:
            run.age = node
    else:
        run.f, run.tie, run.age = f, tie, node
        nodes[node].link = NONE
        queue.sizes.heap += 1
        _sift_up(queue.heap, queue.sizes.heap - 1, key)


@inline
def pop(queue: OpenList, nodes: Array) -> tuple[int, float, float]:
    """The first node, its f and its tie; NONE if there is none."""
    height, first = queue.sizes.stack, (np.inf, np.inf, 1 << 62)
    if queue.sizes.heap:
        f, tie, age = first = _read(queue.heap, 0)
        if queue.newest_first and nodes[abs(age)].link != NONE:
            first = (f, tie, -np.int64(nodes[abs(age)].link))  # type: ignore[assignment]
    if height and _precedes(_read(queue.stack, height - 1), first):
        queue.sizes.stack = height - 1
        f, tie, age = _read(queue.stack, height - 1)
        return abs(age), f, tie
    if queue.sizes.heap == 0:
        return NONE, np.inf, np.inf
    _leave_first_run(queue, nodes, abs(first[2]))
    return abs(first[2]), first[0], first[1]


@inline
def _leave_first_run(queue: OpenList, nodes: Array, node: int) -> None:
    f, tie, age = _read(queue.heap, 0)
    oldest, following = abs(age), nodes[node].link
    prefetch(nodes, following)
    if node != oldest:
        nodes[oldest].link = following
    elif following != NONE:
        queue.heap[0].age = following
    else:
        run = queue.recent[_recent_slot(f, tie)]
        if run.age == node:
            run.age = NONE
        queue.sizes.heap -= 1
        _remove_root(queue.heap, queue.sizes.heap)


@inline
def _recent_slot(f: float, tie: float) -> int:
    mixed = bits_of(f) ^ shift_down(bits_of(tie), 20)
    return shift_down((mixed ^ mixed >> 32) * -0x61C8864680B583EB, 64 - _RECENT_BITS)


@inline
def _precedes(a: Key, b: Key) -> bool:
    # Without branches, since heap comparisons cannot be predicted.
    return (a[0] < b[0]) | (a[0] == b[0]) & ((a[1] < b[1]) | (a[1] == b[1]) & (a[2] < b[2]))


@inline
def _read(entries: Array, index: int) -> Key:
    entry = entries[natural(index)]
    return entry.f, entry.tie, entry.age


@inline
def _write(entries: Array, index: int, key: Key) -> None:
    entry = entries[natural(index)]
    entry.f, entry.tie, entry.age = key


@inline
def _sift_up(heap: Array, hole: int, key: Key) -> None:
    while hole and _precedes(key, _read(heap, (hole - 1) >> 1)):
        _write(heap, hole, _read(heap, (hole - 1) >> 1))
        hole = (hole - 1) >> 1
    _write(heap, hole, key)


@inline
def _remove_root(heap: Array, last: int) -> None:
    """Sink the hole to a leaf, then fill it with the last entry, which seldom rises far."""
    hole, child = 0, 1
    while child < last:
        child += _precedes(_read(heap, child + 1), _read(heap, child))
        _write(heap, hole, _read(heap, child))
        hole, child = child, 2 * child + 1
    _sift_up(heap, hole, _read(heap, last))
