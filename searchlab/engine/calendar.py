"""An OPEN for spaces where few nodes share a priority, such as maps.

A ring of narrow buckets on f is a waiting room in front of an ordinary open list. A node is put in
order only when its bucket comes up, among few others, and not at all if it has been replaced by then.
Whatever lies outside the ring goes straight to the open list, so the order is always exact.
"""

from typing import NamedTuple

import numpy as np

from searchlab.engine.jit import Array, Record, implements, inline, record
from searchlab.engine.memory import Memory
from searchlab.engine.nodes import NONE, REPLACED
from searchlab.engine.open_list import (
    OpenList,
    has_room,
    insert,
    key_of,
    pop,
    push,
    to_heap,
    unsorted,
)
from searchlab.engine.primitives import low_bits, lowest_bit, natural, seldom, shift_down

BUCKETS = 4096
_WORDS = BUCKETS // 64
_PRIORITY = np.dtype([("f", "f8"), ("tie", "f8")])
_STANDING = np.dtype([("today", "i8"), ("waiting", "i8")])  # the last bucket emptied; nodes held
_NEVER = (1 << 63) - 1


class Calendar(NamedTuple):
    near: OpenList
    heads: Array  # of each bucket's chain
    filled: Array  # a bit a bucket
    priorities: Array  # by node
    standing: Record
    days_per_f: float

    @staticmethod
    def new(memory: Memory, near: OpenList, nodes: int, span: float) -> "Calendar":
        """The ring covers `span` of f."""
        ring = np.zeros(BUCKETS, np.uint32), np.zeros(_WORDS, np.int64)
        priorities = memory.empty((nodes,), _PRIORITY)
        return Calendar(near, *ring, priorities, record(_STANDING), BUCKETS / span)

    def grown(self, memory: Memory, nodes: int, pushes: int) -> "Calendar":
        near = self.near.grown(memory, nodes, pushes + int(self.standing["waiting"]))
        return self._replace(near=near, priorities=memory.enlarge(self.priorities, nodes))


@implements(has_room, Calendar)
def _(queue: Calendar, pushes: int) -> bool:
    return has_room(queue.near, pushes + queue.standing.waiting)


@implements(push, Calendar)
def _(queue: Calendar, nodes: Array, node: int, f: float, tie: float) -> None:
    day = _day(queue, f)
    if 0 <= day - queue.standing.today - 1 < BUCKETS - 1:
        bucket, priority = day & BUCKETS - 1, queue.priorities[node]
        priority.f, priority.tie = f, tie
        nodes[node].link, queue.heads[bucket] = queue.heads[bucket], node
        queue.filled[bucket >> 6] |= 1 << (bucket & 63)
        queue.standing.waiting += 1
    elif day <= queue.standing.today:
        insert(queue.near, nodes, node, key_of(queue.near, node, f, tie), True)
    else:
        to_heap(queue.near, nodes, node, key_of(queue.near, node, f, tie), False)


@implements(pop, Calendar)
def _(queue: Calendar, nodes: Array) -> tuple[int, float, float]:
    near, standing = queue.near, queue.standing
    # Nothing on the stack is later than today, but the heap's first may be.
    while near.sizes.stack == 0:
        due = _day(queue, unsorted(near.heap[0].f)) if near.sizes.heap else _NEVER
        if due <= standing.today:
            # Where f has fallen, as under a weight, the ring turns back to serve the new range.
            standing.today = max(due, 0)
            break
        if standing.waiting == 0:
            standing.today = due if near.sizes.heap else standing.today
            break
        standing.today = min(due, _next_filled_day(queue))
        _empty_bucket(queue, nodes, standing.today & BUCKETS - 1)
    return pop(near, nodes)


@inline
def _day(queue: Calendar, f: float) -> int:
    """It never falls as f rises, but for negative days, which are all in the past."""
    return low_bits(f * queue.days_per_f)


@inline
def _next_filled_day(queue: Calendar) -> int:
    day = queue.standing.today + 1
    later = shift_down(queue.filled[day >> 6 & _WORDS - 1], day & 63)
    while not later:
        day = (day | 63) + 1
        later = queue.filled[day >> 6 & _WORDS - 1]
    return int(day + lowest_bit(later))


@inline
def _empty_bucket(queue: Calendar, nodes: Array, bucket: int) -> None:
    node = natural(queue.heads[natural(bucket)])
    queue.heads[natural(bucket)] = NONE
    queue.filled[natural(bucket >> 6)] &= ~(1 << (bucket & 63))
    while node != NONE:
        following, priority = natural(nodes[node].link), queue.priorities[node]
        queue.standing.waiting -= 1
        if nodes[node].status != REPLACED:
            key = key_of(queue.near, node, priority.f, priority.tie)
            if seldom(
                _day(queue, priority.f) != queue.standing.today
            ):  # from before it turned back
                to_heap(queue.near, nodes, node, key, False)
            else:
                insert(queue.near, nodes, node, key, False)
        node = following
