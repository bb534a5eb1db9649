"""An OPEN for spaces where priorities are many, such as maps.

A ring of narrow buckets on f is a waiting room in front of an ordinary open list. A node is put in
order only when its bucket comes up, among few others, and not at all if it has been replaced by then.
Whatever lies outside the ring goes straight to the open list, so the order is always exact.
"""

import math
from typing import NamedTuple

import numpy as np

from searchlab.engine.crowd import Crowd, deal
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
    read,
    to_heap,
    write,
)
from searchlab.engine.primitives import bits_of, equal_bytes, lowest_bit, natural, seldom

BUCKETS = 4096
_CROWDED = 96  # from this size, a bucket is too large to sort by insertion alone
_PRIORITY = np.dtype([("f", "f8"), ("tie", "f8")])
_STANDING = np.dtype([("today", "i8"), ("waiting", "i8")])  # the last bucket emptied; nodes held
_NEVER = (1 << 63) - 1


class Calendar(NamedTuple):
    near: OpenList
    heads: Array  # of each bucket's chain
    sizes: Array  # of each bucket, up to 255; then 16 empty ones, for a search to run into
    priorities: Array  # by node
    crowd: Crowd
    standing: Record
    rounder: float  # the floats just above it are a day apart

    @staticmethod
    def new(memory: Memory, near: OpenList, nodes: int, span: float) -> "Calendar":
        """The ring covers at least `span` of f."""
        ring = np.zeros(BUCKETS, np.uint32), np.zeros(BUCKETS + 16, np.uint8)
        priorities = memory.empty((nodes,), _PRIORITY)
        rounder = math.ldexp(2.0**52 / BUCKETS, min(math.frexp(span)[1], 900))
        return Calendar(near, *ring, priorities, Crowd.new(), record(_STANDING), rounder)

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
        queue.sizes[bucket] = min(queue.sizes[bucket] + 1, 255)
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
        due = _day(queue, near.heap[0].f) if near.sizes.heap else _NEVER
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
    return bits_of(f + queue.rounder)


@inline
def _next_filled_day(queue: Calendar) -> int:
    day = queue.standing.today + 1
    while True:
        filled = equal_bytes(queue.sizes, day & BUCKETS - 1, 0) ^ 0xFFFF
        if filled:
            return int(day + lowest_bit(filled))
        day = (day | 15) + 1


@inline
def _empty_bucket(queue: Calendar, nodes: Array, bucket: int) -> None:
    near, crowd, today = queue.near, queue.crowd, queue.standing.today
    node, count = natural(queue.heads[natural(bucket)]), 0
    room = len(crowd.given) if queue.sizes[natural(bucket)] >= _CROWDED else 0
    queue.heads[natural(bucket)] = queue.sizes[natural(bucket)] = NONE
    while node != NONE:
        following, priority = natural(nodes[node].link), queue.priorities[node]
        queue.standing.waiting -= 1
        if nodes[node].status != REPLACED:
            key = key_of(near, node, priority.f, priority.tie)
            if seldom(_day(queue, priority.f) != today):  # it is from before the ring turned back
                to_heap(near, nodes, node, key, False)
            elif count < room:
                write(crowd.given, count, key)
                count += 1
            else:
                insert(near, nodes, node, key, False)
        node = following
    if count:
        deal(crowd, count, near.newest_first)
        for row in range(count):
            key = read(crowd.dealt, row)
            insert(near, nodes, natural(abs(key[2])), key, False)
